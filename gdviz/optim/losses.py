"""A loss compares y with a model's outputs. Both are shaped as `output.py` says."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.output import QUANTITY, Output, log_softmax, sigmoid

Size = TypeVar("Size", float, Array)


@dataclass(frozen=True)
class Loss(ABC):
    name: str

    @abstractmethod
    def compare(self, target: Array, outputs: Array) -> Array: ...

    @abstractmethod
    def slopes(self, target: Array, outputs: Array) -> Array:
        """Its derivative with respect to each row's output."""

    def second_derivatives(self, target: Array, outputs: Array) -> Array | None:
        """One for each row, or a little more than that, for Newton's method. None if it has corners."""
        return None


class LogLoss(Loss):
    """The mean of −ln p, where p is the probability that the model gives to a row's true class.

    It takes the scores z, and not ŷ = σ(z), which rounds to 1 when z is large.
    """

    def compare(self, target: Array, outputs: Array) -> Array:
        return np.asarray(np.logaddexp(0, (1 - 2 * target) * outputs).mean(axis=-1))

    def slopes(self, target: Array, outputs: Array) -> Array:
        """That is (ŷ − y) / n."""
        signs = 1 - 2 * target
        return signs * sigmoid(signs * outputs) / len(target)

    def second_derivatives(self, target: Array, outputs: Array) -> Array:
        return sigmoid(outputs) * sigmoid(-outputs) / len(target)


class CrossEntropy(Loss):
    """The same loss for a softmax, whose targets have a 1 for each row's class."""

    def compare(self, target: Array, outputs: Array) -> Array:
        return np.asarray(-(target * log_softmax(outputs)).sum(axis=-1).mean(axis=-1))

    def slopes(self, target: Array, outputs: Array) -> Array:
        return np.asarray((np.exp(log_softmax(outputs)) - target) / len(target))


class OfResiduals(Loss):
    """A loss that depends on the residuals r = y − ŷ alone."""

    @abstractmethod
    def value(self, residuals: Array) -> Array: ...

    @abstractmethod
    def derivative(self, residuals: Array) -> Array:
        """∂L/∂r for one vector of residuals."""

    def compare(self, target: Array, outputs: Array) -> Array:
        return self.value(target - outputs)

    def slopes(self, target: Array, outputs: Array) -> Array:
        return -self.derivative(target - outputs)

    def on_batch(self, design: Array, target: Array, position: Array) -> tuple[float, Array]:
        """A linear model's loss on some rows, and its gradient."""
        residuals = target - design.dot(position)
        return float(self.value(residuals)), -self.derivative(residuals).dot(design)


class OfMeanSquare(OfResiduals):
    """A loss that depends on the mean squared residual alone, and so needs no pass over the rows."""

    @abstractmethod
    def outer(self, mean_square: Size, rows: int) -> Size:
        """The loss, as a function of the mean squared residual."""

    @abstractmethod
    def outer_slope(self, mean_square: float, rows: int) -> float:
        """The derivative of `outer`."""

    def value(self, residuals: Array) -> Array:
        return self.outer(np.asarray(np.mean(residuals**2, axis=-1), dtype=float), residuals.shape[-1])

    def derivative(self, residuals: Array) -> Array:
        rows = len(residuals)
        return self.outer_slope(float(residuals.dot(residuals)) / rows, rows) * 2 * residuals / rows

    def second_derivatives(self, target: Array, outputs: Array) -> Array:
        rows = len(target)
        return np.full(rows, 2 * self.outer_slope(float(np.mean((target - outputs) ** 2)), rows) / rows)

    def on_batch(self, design: Array, target: Array, position: Array) -> tuple[float, Array]:
        residuals, rows = target - design.dot(position), len(target)
        mean_square = float(residuals.dot(residuals)) / rows
        gradient = residuals.dot(design) * (-2 * self.outer_slope(mean_square, rows) / rows)
        return self.outer(mean_square, rows), gradient


@dataclass(frozen=True)
class Squared(OfMeanSquare):
    """L = factor · mean(r²)."""

    factor: float = 1.0

    def outer(self, mean_square: Size, rows: int) -> Size:
        return self.outer_slope(0.0, rows) * mean_square

    def outer_slope(self, mean_square: float, rows: int) -> float:
        return self.factor


class SumOfSquares(Squared):
    """L = factor · Σ r², over the rows that it is given."""

    def outer_slope(self, mean_square: float, rows: int) -> float:
        return self.factor * rows


class RootSquared(OfMeanSquare):
    """L = √mean(r²). At a perfect fit, where it has a corner, the gradient is taken as zero."""

    def outer(self, mean_square: Size, rows: int) -> Size:
        root: Size = mean_square**0.5
        return root

    def outer_slope(self, mean_square: float, rows: int) -> float:
        return 0.5 / float(np.sqrt(mean_square)) if mean_square else 0.0


class Absolute(OfResiduals):
    """L = mean(|r|). A residual of zero adds nothing to the gradient."""

    def value(self, residuals: Array) -> Array:
        return np.asarray(np.abs(residuals).sum(axis=-1) / residuals.shape[-1])

    def derivative(self, residuals: Array) -> Array:
        return np.sign(residuals) / len(residuals)


@dataclass(frozen=True)
class Huber(OfResiduals):
    """The mean of r²/2 where |r| ≤ δ, and of δ(|r| − δ/2) beyond (Huber, 1964)."""

    delta: float = 1.0

    def value(self, residuals: Array) -> Array:
        size = np.abs(residuals)
        inner = np.minimum(size, self.delta)
        return np.asarray((inner * (size - inner / 2)).sum(axis=-1) / residuals.shape[-1])

    def derivative(self, residuals: Array) -> Array:
        return np.clip(residuals, -self.delta, self.delta) / len(residuals)

    def second_derivatives(self, target: Array, outputs: Array) -> Array:
        sizes = np.maximum(np.abs(target - outputs) / self.delta, 1)
        return np.asarray(np.where(sizes > 1, 0.01 / sizes, 1.0) / len(target))


@dataclass(frozen=True)
class ThroughOutput(Loss):
    """A loss of residuals, on predictions that are bent by an activation, or are several and add up."""

    inner: OfResiduals
    output: Output

    def _residuals(self, target: Array, outputs: Array) -> Array:
        """With a row for each unit."""
        residuals = target - self.output.predictions(outputs)
        return residuals.swapaxes(-1, -2) if self.output.units > 1 else residuals[..., None, :]

    def compare(self, target: Array, outputs: Array) -> Array:
        return np.asarray(self.inner.value(self._residuals(target, outputs)).sum(axis=-1))

    def slopes(self, target: Array, outputs: Array) -> Array:
        slopes = -np.array([self.inner.derivative(each) for each in self._residuals(target, outputs)]).T
        return self.output.passed_back(outputs, slopes.reshape(outputs.shape))


def loss_named(name: str, huber_delta: float = 1.0, output: Output = QUANTITY) -> Loss:
    if name == "log-loss":
        return CrossEntropy(name) if output.activation == "softmax" else LogLoss(name)
    loss = {
        "mse": Squared(name),
        "half-mse": Squared(name, 0.5),
        "sse": SumOfSquares(name),
        "half-sse": SumOfSquares(name, 0.5),
        "mae": Absolute(name),
        "rmse": RootSquared(name),
        "huber": Huber(name, huber_delta),
    }[name]
    return loss if output == QUANTITY else ThroughOutput(name, loss, output)
