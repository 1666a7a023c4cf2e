"""The landscape that is descended: in general, and as a loss on a model."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.losses import Absolute, Huber, Loss, OfMeanSquare, Squared
from gdviz.optim.minima import least_absolute, least_huber
from gdviz.optim.model import Coordinates, LinearModel
from gdviz.optim.piecewise import Piecewise

_RESIDUALS_AT_ONCE, _MANY_ROWS = 500_000, 5000


class Objective(ABC):
    name: str
    coordinates: Coordinates
    domain: Array | None = None
    """Two corners of the part that is drawn, for a landscape that is not a bowl."""
    reads_every_row = False
    has_bounded_slope = False
    is_convex = False
    has_true_zero = False
    """Whether a height of zero means something, as it does for a loss: no error at all."""

    @abstractmethod
    def values(self, positions: Array) -> Array:
        """The heights at many positions, which lie along the last axis."""

    @abstractmethod
    def gradient(self, position: Array) -> Array: ...

    def value(self, position: Array) -> float:
        return float(self.values(position))

    @cached_property
    @abstractmethod
    def minimum(self) -> Array: ...

    @cached_property
    @abstractmethod
    def baseline(self) -> float:
        """A yardstick for what counts as a small difference in height."""

    @cached_property
    def least(self) -> float:
        return self.value(self.minimum)

    @cached_property
    def local_minima(self) -> list[Array]:
        """Every local minimum, the lowest first."""
        return [self.minimum]

    @property
    def reference_loss(self) -> float:
        """The height from which tolerances are measured. A function's own zero means nothing."""
        return 0.0

    @property
    def rounding_error(self) -> float:
        """A height up to this is zero, but for the limits of floating point."""
        return 0.0

    def leaves(self, positions: Array) -> int | None:
        """The first of some positions that is outside the domain."""
        if self.domain is None:
            return None
        outside = np.flatnonzero(((positions < self.domain[0]) | (positions > self.domain[1])).any(axis=1))
        return int(outside[0]) if outside.size else None

    def is_lowest(self, floor: Array) -> bool:
        return self.value(floor) <= self.least + 1e-9 * self.baseline

    @cached_property
    def optima(self) -> list[Array]:
        """The minima that nothing is lower than. A saddle has none, and some functions have several."""
        return [floor for floor in self.local_minima if self.is_lowest(floor)]

    def local_minimum_near(self, position: Array) -> Array | None:
        """The local minimum that a point would be taken to be approaching."""
        return _nearest(self.local_minima, position)

    def goal_near(self, position: Array) -> Array | None:
        floor = self.local_minimum_near(position)
        return floor if floor is not None and self.is_lowest(floor) else _nearest(self.optima, position)

    @cached_property
    def named_etas(self) -> dict[str, float]:
        """Values of η by name, where the landscape brings its own."""
        return {}

    @cached_property
    def curvatures(self) -> Array | None:
        """The Hessian's eigenvalues, largest first, where they are the same everywhere."""
        return None

    @property
    def eta_limit(self) -> float | None:
        """The η above which descent on all rows diverges, where the curvature is constant."""
        return None if self.curvatures is None else float(2 / self.curvatures[0])


def _nearest(points: list[Array], position: Array) -> Array | None:
    return min(points, key=lambda point: float(np.abs(point - position).max()), default=None)


class DataObjective(Objective):
    is_convex = has_true_zero = True

    def __init__(self, model: LinearModel, loss: Loss) -> None:
        self.model = self.coordinates = model
        self.loss, self.name = loss, loss.name
        self.reads_every_row = not isinstance(loss, OfMeanSquare)
        self.has_bounded_slope = not isinstance(loss, Squared)

    def values(self, positions: Array) -> Array:
        if isinstance(self.loss, OfMeanSquare):
            return self.loss.outer(self._mean_square(positions))
        flat = positions.reshape(-1, self.model.dimensions)
        # Sums about a far centre would round away the loss of a position near the data.
        if self.model.rows >= _MANY_ROWS and np.abs(flat @ self.model.root.T).max(initial=0) < self._far:
            return (self._pieces.values(flat) / self.model.rows).reshape(positions.shape[:-1])
        batches = np.array_split(flat, min(len(flat), len(flat) * self.model.rows // _RESIDUALS_AT_ONCE) or 1)
        found = [self.loss.value(self.model.residuals(batch)) for batch in batches]
        return np.concatenate(found).reshape(positions.shape[:-1])

    def gradient(self, position: Array) -> Array:
        model = self.model
        if isinstance(self.loss, OfMeanSquare):
            offset = model.root @ (position - model.least_squares)
            slope = self.loss.outer_slope(model.least_mean_square + float(offset @ offset))
            return 2 * slope * (offset @ model.root)
        if model.rows < _MANY_ROWS:
            return -self.loss.derivative(model.residuals(position)) @ model.design
        offset = position - self.minimum
        near = (pieces for reach, pieces in self._near_the_minimum if (np.abs(offset) <= reach).all())
        return (
            pieces.gradient(offset) if (pieces := next(near, None)) else self._pieces.gradient(position)
        ) / model.rows

    @cached_property
    def _pieces(self) -> Piecewise:
        delta = self.loss.delta if isinstance(self.loss, Huber) else 0.0
        return Piecewise.of_all_rows(delta, np.ascontiguousarray(self.model.design.T), self.model.target)

    @cached_property
    def _far(self) -> float:
        return float(1e3 * np.sqrt(self.model.least_mean_square))

    @cached_property
    def _near_the_minimum(self) -> list[tuple[Array, Piecewise]]:
        """Where runs spend most of their steps: ever wider surroundings, each with its reach."""
        unit = np.sqrt(self.model.least_mean_square) / np.linalg.norm(self.model.root, axis=0)
        return [
            (share * unit, self._pieces.near(self.minimum, share * unit)) for share in (0.005, 0.03, 0.15)
        ]

    def _mean_square(self, positions: Array) -> Array:
        offset = (positions - self.model.least_squares) @ self.model.root.T
        return np.asarray(self.model.least_mean_square + (offset * offset).sum(axis=-1))

    @cached_property
    def minimum(self) -> Array:
        model = self.model
        if isinstance(self.loss, Absolute):
            return least_absolute(model.design, model.target, model.least_squares)
        if isinstance(self.loss, Huber):
            return least_huber(model.design, model.target, self.loss.delta, model.least_squares)
        return model.least_squares

    @cached_property
    def baseline(self) -> float:
        """The loss of always guessing the mean of y."""
        y = self.model.y
        return float(self.loss.value(y - y.mean() if np.ptp(y) else y))

    @property
    def rounding_error(self) -> float:
        return float(self.loss.value(1e-13 * self.model.y))

    @cached_property
    def curvatures(self) -> Array | None:
        return 2 * self.loss.factor * self.model.moments if isinstance(self.loss, Squared) else None
