"""Showing that a formula goes no lower than a value, by interval arithmetic over ever smaller boxes."""

from collections.abc import Sequence

import numpy as np

from gdviz.arrays import Array
from gdviz.formulas.parser import Formula
from gdviz.formulas.tree import CONSTANTS, FUNCTIONS, Node, evaluator, in_order

Interval = tuple[Array, Array]
"""For each box, a value's least and greatest. Both are NaN where it is undefined throughout."""

REACH = 1e15
"""Nothing is known of where a variable is larger than this."""
_MOST_BOXES, _MOST_ROUNDS = 60_000, 130
_DOMAINS = {"ln": (0, np.inf), "log10": (0, np.inf), "log2": (0, np.inf), "sqrt": (0, np.inf)}
_DOMAINS |= {"arcsin": (-1, 1), "arccos": (-1, 1)}


def goes_below(formula: Formula, level: float) -> bool | None:
    """True if it is lower somewhere, False if it is nowhere, and None if neither could be shown."""
    count, values = len(formula.variables), evaluator([formula.tree], formula.variables)
    # Boxes are halved in asinh, which is even near zero and by powers of ten far from it.
    low, size = np.full((1, count), -np.arcsinh(REACH)), np.full(count, 2 * np.arcsinh(REACH))
    with np.errstate(all="ignore"):
        for turn in range(_MOST_ROUNDS):
            # Off the middle, which rounder formulas would have on a pole.
            if (values(list(np.sinh(low + 0.4871 * size).T))[0] < level).any():
                return True
            sides = list(zip(np.sinh(low).T, np.sinh(low + size).T, strict=True))
            low = low[np.broadcast_to(_interval(formula, sides)[0] < level, len(low))]
            if not len(low):
                return False
            if len(low) > _MOST_BOXES:
                break
            size[turn % count] /= 2
            low = np.vstack([low, low + size * (np.arange(count) == turn % count)])
    return None


def _interval(formula: Formula, sides: Sequence[Interval]) -> Interval:
    found: dict[Node, Interval] = {}
    for node in in_order([formula.tree]):
        if node.kind == "variable":
            found[node] = sides[formula.variables.index(node.value)]
        elif not node.parts:
            found[node] = (np.array([CONSTANTS.get(node.value, node.value)], float),) * 2
        else:
            parts = [found[part] for part in node.parts]
            least, greatest = _operation(node.kind, *parts)
            is_undefined = np.isnan(parts[0][0]) | np.isnan(parts[-1][0])
            if node.kind in _DOMAINS:
                is_undefined |= (parts[0][1] < _DOMAINS[node.kind][0]) | (
                    parts[0][0] > _DOMAINS[node.kind][1]
                )
            # Any other NaN, as from ∞ − ∞, bounds nothing.
            ends = np.where(np.isnan(least), -np.inf, least), np.where(np.isnan(greatest), np.inf, greatest)
            found[node] = np.where(is_undefined, np.nan, ends[0]), np.where(is_undefined, np.nan, ends[1])
    return found[formula.tree]


def _operation(kind: str, first: Interval, second: Interval | None = None) -> Interval:
    (a, b), (c, d) = first, second or first
    if kind in ("+", "max", "min"):
        combine = np.add if kind == "+" else FUNCTIONS[kind]
        return combine(a, c), combine(b, d)
    if kind in ("-", "negative"):
        return (a - d, b - c) if second else (-b, -a)
    if kind == "*":  # 0 × ∞ is 0 here, since an end at ∞ is never reached.
        return _hull(*(np.where(np.isnan(end), 0, end) for end in (a * c, a * d, b * c, b * d)))
    if kind == "/":
        return _operation("*", first, _reciprocal(c, d))
    if kind == "^":
        return _power(first, (c, d))
    if kind in ("abs", "cosh"):
        sizes = np.maximum(np.maximum(a, -b), 0), np.maximum(-a, b)
        return FUNCTIONS[kind](sizes[0]), FUNCTIONS[kind](sizes[1])
    if kind in ("sin", "cos"):
        least, greatest = _hull(FUNCTIONS[kind](a), FUNCTIONS[kind](b))
        peak = np.pi / 2 * (kind == "sin")
        return np.where(_meets(a, b, peak + np.pi, 2 * np.pi), -1, least), np.where(
            _meets(a, b, peak, 2 * np.pi), 1, greatest
        )
    if kind == "tan":
        has_pole = _meets(a, b, np.pi / 2, np.pi)
        return np.where(has_pole, -np.inf, np.tan(a)), np.where(has_pole, np.inf, np.tan(b))
    domain = _DOMAINS.get(kind, (-np.inf, np.inf))  # The other functions only rise, or only fall.
    return _hull(FUNCTIONS[kind](np.clip(a, *domain)), FUNCTIONS[kind](np.clip(b, *domain)))


def _hull(*values: Array) -> Interval:
    stacked = np.array(np.broadcast_arrays(*values))
    return stacked.min(axis=0), stacked.max(axis=0)


def _meets(low: Array, high: Array, point: float, period: float) -> Array:
    """Whether an interval holds the point, or one that is whole periods from it."""
    return np.asarray(~(np.ceil((low - point) / period) > np.floor((high - point) / period)))


def _reciprocal(low: Array, high: Array) -> Interval:
    holds_zero = (low < 0) & (high > 0)
    return np.where(holds_zero | (high == 0), -np.inf, 1 / high), np.where(
        holds_zero | (low == 0), np.inf, 1 / low
    )


def _power(base: Interval, exponent: Interval) -> Interval:
    low, high = exponent
    if low.size == 1 and low == high and low % 1 == 0:
        ends = _operation("abs", base) if low % 2 == 0 else base
        raised = ends[0] ** abs(low), ends[1] ** abs(low)
        return _reciprocal(*raised) if low < 0 else raised
    # A negative base has a value only where the exponent is whole, and that is left unbounded.
    logarithm = np.log(np.maximum(base[0], 0)), np.log(np.maximum(base[1], 0))
    least, greatest = _operation("exp", _operation("*", logarithm, exponent))
    may_be_whole = (base[0] < 0) & (np.ceil(low) <= high)
    return np.where(may_be_whole, -np.inf, least), np.where(may_be_whole, np.inf, greatest)
