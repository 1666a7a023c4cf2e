"""An exercise's numbers, worked as on paper: each result is rounded, and the next starts from that."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

import numpy as np

from gdviz.formulas.parser import Formula
from gdviz.formulas.tree import Node, evaluator

Numbers = tuple[Decimal, ...]

LOSSES: dict[str, tuple[Decimal | int, bool]] = {
    "mse": (1, True),
    "half-mse": (Decimal("0.5"), True),
    "sse": (1, False),
    "half-sse": (Decimal("0.5"), False),
    "mae": (1, True),
    "log-loss": (1, True),
}
"""The factor on the sum over the rows, and whether that is divided by their count."""


class UnsuitableError(ArithmeticError):
    """These numbers would make a poor exercise."""


def rounded(value: Decimal | float, digits: int) -> Decimal:
    """To so many significant digits, but never to tens."""
    number = value if isinstance(value, Decimal) else Decimal(repr(float(value)))
    if not number.is_finite() or abs(number) > 1e15 or 0 < abs(number) < 1e-15:
        raise UnsuitableError
    return (
        number.quantize(Decimal(1).scaleb(min(0, number.adjusted() + 1 - digits)), ROUND_HALF_UP).normalize()
        + 0
    )


class RowWorking(NamedTuple):
    score: Decimal
    prediction: Decimal
    residual: Decimal
    loss: Decimal
    slopes: Numbers
    """What the row adds to the sum in each derivative."""


class Point(NamedTuple):
    """All that is worked out at some parameters."""

    theta: Numbers
    loss: Decimal
    gradient: Numbers
    rows: Sequence[RowWorking] = ()
    sums: Numbers = ()
    """Over the rows: of their losses, and then of their slopes."""


class Loss(ABC):
    @abstractmethod
    def at(self, theta: Numbers, digits: int) -> Point: ...

    def after_a_step(self, point: Point, eta: Decimal, digits: int) -> Point:
        pairs = zip(point.theta, point.gradient, strict=True)
        return self.at(tuple(rounded(old - eta * slope, digits) for old, slope in pairs), digits)


@dataclass(frozen=True)
class LossOnRows(Loss):
    name: str
    inputs: Sequence[Numbers]
    """For each row, what each descended parameter multiplies. That is 1 for an intercept."""
    fixed: Numbers
    """For each row, the part of its prediction that a held parameter gives."""
    y: Numbers

    def at(self, theta: Numbers, digits: int) -> Point:
        rows = [self._row(theta, *row, digits) for row in zip(self.inputs, self.fixed, self.y, strict=True)]
        columns = zip(*((row.loss, *row.slopes) for row in rows), strict=True)
        total, *slopes = sums = tuple(rounded(sum(column, Decimal()), digits) for column in columns)
        factor, is_a_mean = LOSSES[self.name]
        count, outer = len(rows) if is_a_mean else 1, -1 if self.name in ("mae", "log-loss") else -2 * factor
        gradient = tuple(rounded(outer * each / count, digits) for each in slopes)
        return Point(theta, rounded(factor * total / count, digits), gradient, rows, sums)

    def _row(self, theta: Numbers, inputs: Numbers, fixed: Decimal, y: Decimal, digits: int) -> RowWorking:
        prediction = score = rounded(sum((a * b for a, b in zip(theta, inputs, strict=True)), fixed), digits)
        if self.name == "log-loss":
            if (
                abs(score) > 12
            ):  # A calculator would show a probability of 1, whose complement has no logarithm.
                raise UnsuitableError
            prediction = rounded(1 / (1 + (-score).exp()), digits)
        pull = residual = rounded(y - prediction, digits)
        if self.name == "log-loss":
            loss = -(prediction if y else 1 - prediction).ln()
        elif self.name == "mae":
            if not residual:  # At a corner there is no derivative.
                raise UnsuitableError
            loss, pull = abs(residual), Decimal(1).copy_sign(residual)
        else:
            loss = residual**2
        slopes = tuple(rounded(pull * each, digits) for each in inputs)
        return RowWorking(score, prediction, residual, rounded(loss, digits), slopes)


@dataclass(frozen=True)
class LossOfAFormula(Loss):
    formula: Formula
    derivatives: Sequence[Node]

    def at(self, theta: Numbers, digits: int) -> Point:
        evaluate = evaluator([self.formula.tree, *self.derivatives], self.formula.variables)
        loss, *gradient = (rounded(each, digits) for each in evaluate(list(np.array(theta, float))))
        return Point(theta, loss, tuple(gradient))
