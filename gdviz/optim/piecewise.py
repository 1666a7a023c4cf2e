"""MAE and Huber's loss on many rows, without reading every row at every position.

Both are made of pieces, linear or quadratic in the residual. Near a centre, most rows stay on one piece,
and their sum is a single quadratic. Only the rows near a join have to be read. The result is exact.
"""

from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Array

_RESIDUALS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Piecewise:
    """The loss, summed over the rows, as a function of the offset from a centre."""

    delta: float
    """Where Huber's loss turns linear; 0 for MAE."""
    features: Array
    """A row for each parameter, and a column for each data row that still has to be read."""
    residuals: Array
    """Of those rows, at the centre."""
    constant: float
    slope: Array
    hessian: Array
    """With `constant` and `slope`, the quadratic that stands for all other rows."""

    @classmethod
    def of_all_rows(cls, delta: float, features: Array, residuals: Array) -> "Piecewise":
        count = len(features)
        return cls(delta, features, residuals, 0.0, np.zeros(count), np.zeros((count, count)))

    def near(self, offset: Array, reach: Array) -> "Piecewise":
        """The same about a new centre, for offsets from it of up to `reach` on each axis."""
        residuals = self.residuals - offset @ self.features
        sizes = np.abs(residuals)
        near_a_join = np.abs(sizes - self.delta) <= reach @ np.abs(self.features)
        inner = (sizes < self.delta) & ~near_a_join
        derivatives = self._derivatives(residuals) * ~near_a_join
        smooth = self.features.compress(inner, axis=1)
        return Piecewise(
            self.delta,
            self.features.compress(near_a_join, axis=1),
            residuals[near_a_join],
            float(
                self._quadratic_part(offset)
                + derivatives @ residuals
                - (derivatives @ derivatives / 2 if self.delta else 0)
            ),
            self.slope + self.hessian @ offset - self.features @ derivatives,
            self.hessian + smooth @ smooth.T,
        )

    def _derivatives(self, residuals: Array) -> Array:
        return np.asarray(np.clip(residuals, -self.delta, self.delta) if self.delta else np.sign(residuals))

    def _quadratic_part(self, offsets: Array) -> Array:
        return np.asarray(self.constant + ((self.slope + offsets @ self.hessian / 2) * offsets).sum(axis=-1))

    def gradient(self, offset: Array) -> Array:
        derivatives = self._derivatives(self.residuals - offset @ self.features)
        return np.asarray(self.slope + self.hessian @ offset - self.features @ derivatives)

    def values(self, offsets: Array) -> Array:
        """Many offsets are halved, again and again, into groups that lie close together."""
        if len(offsets) <= 6 or len(offsets) * len(self.residuals) <= _RESIDUALS_AT_ONCE:
            read = np.concatenate(list(map(self._sum_over_rows, self._batches(offsets))))
            return np.asarray(self._quadratic_part(offsets) + read)
        low, high = offsets.min(axis=0), offsets.max(axis=0)
        centre, found = (low + high) / 2, np.empty(len(offsets))
        closer, order = self.near(centre, (high - low) / 2), np.argsort(offsets[:, (high - low).argmax()])
        for half in np.array_split(order, 2):
            found[half] = closer.values(offsets[half] - centre)
        return found

    def _batches(self, offsets: Array) -> list[Array]:
        count = -(-len(offsets) * len(self.residuals) // _RESIDUALS_AT_ONCE)
        return np.array_split(offsets, max(1, min(count, len(offsets))))

    def _sum_over_rows(self, offsets: Array) -> Array:
        residuals = self.residuals - offsets @ self.features
        if not self.delta:
            return np.asarray(np.abs(residuals, out=residuals).sum(axis=1))
        derivatives = self._derivatives(residuals)
        return np.asarray(
            np.einsum("ij,ij->i", derivatives, residuals)
            - np.einsum("ij,ij->i", derivatives, derivatives) / 2
        )
