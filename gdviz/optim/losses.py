"""Losses as functions of the residuals r = y − ŷ, which lie along an array's last axis."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from gdviz.arrays import Array

Size = TypeVar("Size", float, Array)


@dataclass(frozen=True)
class Loss(ABC):
    name: str

    @abstractmethod
    def value(self, residuals: Array) -> Array: ...

    @abstractmethod
    def derivative(self, residuals: Array) -> Array:
        """∂L/∂r for one vector of residuals."""

    def on_batch(self, design: Array, target: Array, position: Array) -> tuple[float, Array]:
        """The loss on some rows, and its gradient."""
        residuals = target - design.dot(position)
        return float(self.value(residuals)), -self.derivative(residuals).dot(design)


class OfMeanSquare(Loss):
    """A loss that depends on the mean squared residual alone, and so needs no pass over the rows."""

    @abstractmethod
    def outer(self, mean_square: Size) -> Size: ...

    @abstractmethod
    def outer_slope(self, mean_square: float) -> float: ...

    def value(self, residuals: Array) -> Array:
        return self.outer(np.asarray(np.mean(residuals**2, axis=-1), dtype=float))

    def derivative(self, residuals: Array) -> Array:
        return self.outer_slope(float(np.mean(residuals**2))) * 2 * residuals / len(residuals)

    def on_batch(self, design: Array, target: Array, position: Array) -> tuple[float, Array]:
        residuals = target - design.dot(position)
        mean_square = float(residuals.dot(residuals)) / len(target)
        gradient = residuals.dot(design) * (-2 * self.outer_slope(mean_square) / len(target))
        return self.outer(mean_square), gradient


@dataclass(frozen=True)
class Squared(OfMeanSquare):
    """L = factor · mean(r²)."""

    factor: float = 1.0

    def outer(self, mean_square: Size) -> Size:
        return self.factor * mean_square

    def outer_slope(self, mean_square: float) -> float:
        return self.factor


class RootSquared(OfMeanSquare):
    """L = √mean(r²). At a perfect fit, where it has a corner, the gradient is taken as zero."""

    def outer(self, mean_square: Size) -> Size:
        root: Size = mean_square**0.5
        return root

    def outer_slope(self, mean_square: float) -> float:
        return 0.5 / float(np.sqrt(mean_square)) if mean_square else 0.0


class Absolute(Loss):
    """L = mean(|r|). A residual of zero adds nothing to the gradient."""

    def value(self, residuals: Array) -> Array:
        return np.asarray(np.abs(residuals).sum(axis=-1) / residuals.shape[-1])

    def derivative(self, residuals: Array) -> Array:
        return np.sign(residuals) / len(residuals)


@dataclass(frozen=True)
class Huber(Loss):
    """The mean of r²/2 where |r| ≤ δ, and of δ(|r| − δ/2) beyond (Huber, 1964)."""

    delta: float = 1.0

    def value(self, residuals: Array) -> Array:
        size = np.abs(residuals)
        inner = np.minimum(size, self.delta)
        return np.asarray((inner * (size - inner / 2)).sum(axis=-1) / residuals.shape[-1])

    def derivative(self, residuals: Array) -> Array:
        return np.clip(residuals, -self.delta, self.delta) / len(residuals)


def loss_named(name: str, huber_delta: float = 1.0) -> Loss:
    return {
        "mse": Squared(name),
        "half-mse": Squared(name, 0.5),
        "mae": Absolute(name),
        "rmse": RootSquared(name),
        "huber": Huber(name, huber_delta),
    }[name]
