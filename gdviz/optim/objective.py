"""The landscape that is descended."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.model import Coordinates


class Objective(ABC):
    name: str
    coordinates: Coordinates
    domain: Array | None = None
    """Two corners of the part that is drawn, for a landscape that is not a bowl."""
    reads_every_row = False
    """Whether each evaluation is a pass over the data, which is slow on a large table."""
    has_bounded_slope = False
    is_convex = False
    has_true_zero = False
    """Whether a height of zero means something, as it does for a loss: no error at all."""
    latest_descent: tuple[Hashable, Array, Array] | None = None
    """Its start and η, its positions and its gradients. A longer trial of the same run goes on from it."""

    @abstractmethod
    def values(self, positions: Array) -> Array:
        """The heights at many positions, which lie along the last axis."""

    @abstractmethod
    def gradient(self, position: Array) -> Array: ...

    def value(self, position: Array) -> float:
        return float(self.values(position))

    def landing(self, position: Array, gradient: Array, move: Array) -> Array:
        """Where a step ends."""
        return position + move

    @cached_property
    @abstractmethod
    def minimum(self) -> Array: ...

    @cached_property
    @abstractmethod
    def baseline(self) -> float:
        """A typical difference in height. Tolerances are shares of it."""

    @cached_property
    def least(self) -> float:
        """The height at the minimum."""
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
        """The index of the first position that is outside the domain."""
        if self.domain is None:
            return None
        outside = np.flatnonzero(((positions < self.domain[0]) | (positions > self.domain[1])).any(axis=1))
        return int(outside[0]) if outside.size else None

    @property
    def knows_its_lowest(self) -> bool:
        """Whether a minimum that `is_lowest` is known to be so, and not merely the lowest that was found."""
        return True

    def is_lowest(self, minimum: Array) -> bool:
        return self.value(minimum) <= self.least + 1e-9 * self.baseline

    @cached_property
    def optima(self) -> list[Array]:
        """The global minima. A saddle has none, and some functions have several."""
        return [minimum for minimum in self.local_minima if self.is_lowest(minimum)]

    def local_minimum_near(self, position: Array) -> Array | None:
        """The local minimum that a point would be taken to be approaching."""
        return _nearest(self.local_minima, position)

    def goal_near(self, position: Array) -> Array | None:
        """The global minimum that a point is approaching, or else the nearest one."""
        minimum = self.local_minimum_near(position)
        return minimum if minimum is not None and self.is_lowest(minimum) else _nearest(self.optima, position)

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
