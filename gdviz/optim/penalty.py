"""A penalty on a model's weights, which is added to its loss."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array


@dataclass(frozen=True, eq=False)
class Penalty:
    """l1 · Σ|w| + l2 · Σw²."""

    l1: float
    l2: float
    weighing: Array
    """A factor for each parameter, which is 0 for an intercept or a bias; or, for L2 alone, a matrix."""

    @property
    def name(self) -> str:
        return "+".join(name for name in ("l1", "l2") if getattr(self, name))

    def weights(self, positions: Array) -> Array:
        return positions * self.weighing if self.weighing.ndim == 1 else positions @ self.weighing.T

    def values(self, positions: Array) -> Array:
        weights = self.weights(positions)
        return np.asarray((self.l1 * np.abs(weights) + self.l2 * weights**2).sum(axis=-1))

    def added_to(self, gradient: Array, position: Array) -> Array:
        """The gradient of loss and penalty together.

        |w| has a corner at zero, where L1 holds a weight unless the loss pulls harder than λ.
        """
        if self.l2:
            l2_slope = 2 * self.l2 * self.weights(position)
            gradient = gradient + (
                l2_slope * self.weighing if self.weighing.ndim == 1 else l2_slope @ self.weighing
            )
        if not self.l1:
            return gradient
        l1_slope = self.l1 * self.weighing
        held = np.minimum(np.maximum(gradient, -l1_slope), l1_slope)  # np.clip is slower on small arrays.
        return gradient + np.where(position == 0, -held, l1_slope * np.sign(position))

    def landing(self, position: Array, gradient: Array, move: Array) -> Array:
        """Under L1 a weight that would cross zero stops there, and it leaves zero only downhill."""
        landing = position + move
        if not self.l1:
            return landing
        side = np.sign(np.where(position == 0, -gradient, position))
        return np.where((self.weighing > 0) & (np.sign(landing) != side) & np.isfinite(landing), 0.0, landing)

    @cached_property
    def root(self) -> Array:
        """R, of which RᵀR is the penalty's second derivative."""
        matrix = np.diag(self.weighing) if self.weighing.ndim == 1 else self.weighing
        return np.asarray(np.sqrt(2 * self.l2) * matrix)
