"""Losses as functions of the residuals r = y − ŷ, which lie along an array's last axis."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Array

LOSS_NAMES = ("mse", "half-mse", "mae", "rmse", "huber")


@dataclass(frozen=True)
class Loss(ABC):
    name: str

    @abstractmethod
    def value(self, residuals: Array) -> Array: ...

    @abstractmethod
    def derivative(self, residuals: Array) -> Array:
        """∂L/∂r for one vector of residuals."""


class OfMeanSquare(Loss):
    """A loss that depends on the mean squared residual alone, and so needs no pass over the rows."""

    @abstractmethod
    def outer(self, mean_square: Array) -> Array: ...

    @abstractmethod
    def outer_slope(self, mean_square: float) -> float: ...

    def value(self, residuals: Array) -> Array:
        return self.outer(np.mean(residuals**2, axis=-1))

    def derivative(self, residuals: Array) -> Array:
        return self.outer_slope(float(np.mean(residuals**2))) * 2 * residuals / len(residuals)


@dataclass(frozen=True)
class Squared(OfMeanSquare):
    """L = factor · mean(r²)."""

    factor: float = 1.0

    def outer(self, mean_square: Array) -> Array:
        return self.factor * mean_square

    def outer_slope(self, mean_square: float) -> float:
        return self.factor


class RootSquared(OfMeanSquare):
    """L = √mean(r²). At a perfect fit, where it has a corner, the gradient is taken as zero."""

    def outer(self, mean_square: Array) -> Array:
        return np.sqrt(mean_square)

    def outer_slope(self, mean_square: float) -> float:
        return 0.5 / float(np.sqrt(mean_square)) if mean_square else 0.0


class Absolute(Loss):
    """L = mean(|r|). A residual of zero adds nothing to the gradient."""

    def value(self, residuals: Array) -> Array:
        return np.asarray(np.mean(np.abs(residuals), axis=-1))

    def derivative(self, residuals: Array) -> Array:
        return np.sign(residuals) / len(residuals)


@dataclass(frozen=True)
class Huber(Loss):
    """The mean of r²/2 where |r| ≤ δ, and of δ(|r| − δ/2) beyond (Huber, 1964)."""

    delta: float = 1.0

    def value(self, residuals: Array) -> Array:
        size = np.abs(residuals)
        inner = np.minimum(size, self.delta)
        return np.asarray(np.mean(inner * (size - inner / 2), axis=-1))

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
