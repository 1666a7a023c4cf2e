"""A linear model of some data, and the coordinates in which it is descended.

`theta` is always in the data's own units, the intercept first. A `position` is the point that
gradient descent moves: it lacks a centred intercept, and belongs to the scaled features.
"""

from functools import cached_property

import numpy as np

from gdviz.arrays import Array


class Coordinates:
    """Parameters that are descended as they are."""

    intercept = "none"
    standardized = False

    def __init__(self, dimensions: int, rows: int = 0) -> None:
        self.dimensions, self.rows = dimensions, rows

    def theta(self, positions: Array) -> Array:
        return positions

    def position(self, start: Array) -> Array:
        return start


class LinearModel(Coordinates):
    """ŷ = θ₀ + θ·x, where θ₀ is learned, solved by centring the data, or absent."""

    def __init__(self, x: Array, y: Array, intercept: str = "none", standardized: bool = False) -> None:
        self.x, self.y, self.intercept, self.standardized = x, y, intercept, standardized
        # Without an intercept a shift would change the model, so standardizing only divides.
        shifted = intercept == "center" or (standardized and intercept == "learn")
        self._shift = x.mean(axis=0) if shifted else np.zeros(x.shape[1])
        moved = x - self._shift
        self._spread = np.sqrt(np.mean(moved**2, axis=0)) if standardized else np.ones(x.shape[1])
        self._level = float(y.mean()) if intercept == "center" else 0.0
        features = moved / self._spread
        self.design = np.column_stack([np.ones(len(y)), features]) if intercept == "learn" else features
        self.target = y - self._level
        self.features = int(x.shape[1])
        super().__init__(self.design.shape[1], len(y))

    def theta(self, positions: Array) -> Array:
        slopes = positions[..., -self.features :] / self._spread
        if self.intercept == "none":
            return slopes
        level = positions[..., 0] if self.intercept == "learn" else self._level
        return np.concatenate([np.asarray(level - slopes @ self._shift)[..., None], slopes], axis=-1)

    def position(self, start: Array) -> Array:
        """The position of the descended parameters, given in the data's own units."""
        slopes = start[-self.features :]
        level = [start[0] + slopes @ self._shift] if self.intercept == "learn" else []
        return np.concatenate([level, slopes * self._spread])

    def predict(self, position: Array, x: Array) -> Array:
        level = position[0] if self.intercept == "learn" else self._level
        return np.asarray(level + ((x - self._shift) / self._spread) @ position[-self.features :])

    def residuals(self, positions: Array) -> Array:
        return self.target - positions @ self.design.T

    @cached_property
    def _factors(self) -> tuple[Array, Array]:
        orthogonal, triangle = np.linalg.qr(self.design)
        return triangle, orthogonal.T @ self.target

    @cached_property
    def root(self) -> Array:
        """R with RᵀR = XᵀX/n. Raw second moments would cancel on data such as years."""
        return np.asarray(self._factors[0] / np.sqrt(self.rows))

    @cached_property
    def has_one_best_fit(self) -> bool:
        lengths = np.linalg.norm(self.root, axis=0)
        if self.rows < self.dimensions or not lengths.all():
            return False
        return bool(np.linalg.cond(self.root / lengths) < 1e12)

    @cached_property
    def least_squares(self) -> Array:
        return np.asarray(np.linalg.solve(*self._factors), dtype=float)

    @cached_property
    def least_mean_square(self) -> float:
        return float(np.mean(self.residuals(self.least_squares) ** 2))

    @cached_property
    def moments(self) -> Array:
        """The eigenvalues of XᵀX/n, largest first."""
        return np.asarray(np.linalg.svd(self.root, compute_uv=False) ** 2, dtype=float)

    @property
    def condition(self) -> float:
        return float(self.moments[0] / max(self.moments[-1], self.moments[0] * 1e-100))
