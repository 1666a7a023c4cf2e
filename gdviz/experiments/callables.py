"""A Python function as heights and gradients, whichever way it takes its arguments."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.optim.local_minima import Field

_Call = Callable[[Callable[..., Any], Array], Any]
_CALL_STYLES: tuple[_Call, ...] = (
    lambda f, position: f(*position.tolist()),
    lambda f, position: f(position.copy()),
)
"""As f(x, y), and as f(array)."""
_TEST_POINT = np.array([0.37, 0.61])


def wrap_callable(
    function: Callable[..., Any],
    gradient: Callable[..., Any] | None,
    start: Array | None,
    counts: Sequence[int],
) -> tuple[Field, Field, tuple[str, ...], list[str]]:
    """Its heights, its gradient, its variables' names, and notes. It may be f(x), f(x, y) or f(array)."""
    points = (
        [_TEST_POINT[:count] for count in (*counts, 1, 2)] if start is None or len(start) > 2 else [start]
    )
    point, height = _first_working_call(function, points, lambda point: 1, "function")

    def values(positions: Array) -> Array:
        flat = positions.reshape(-1, len(point))
        return np.array([height(position) for position in flat]).reshape(positions.shape[:-1])

    def differences(position: Array) -> Array:
        nudges = np.diag(6e-6 * np.maximum(np.abs(position), 1))
        with np.errstate(all="ignore"):
            return np.asarray(
                (values(position + nudges) - values(position - nudges)) / (2 * nudges.diagonal())
            )

    names = ("x", "y")[: len(point)]
    if gradient is None:
        return (
            values,
            differences,
            names,
            ["the gradient comes from central differences. Pass gradient= for an exact one."],
        )
    slope = _first_working_call(gradient, [point], len, "gradient")[1]
    estimate = differences(point)
    disagrees = np.abs(slope(point) - estimate).max() > 1e-3 * np.abs(estimate).max() + 1e-6
    note = f"at {point} the gradient gives {slope(point)}, but the function's slope is {estimate}."
    return values, slope, names, [note] if disagrees else []


def _first_working_call(
    function: Callable[..., Any], points: list[Array], size: Callable[[Array], int], name: str
) -> tuple[Array, Field]:
    failure: Exception | None = None
    for point in points:
        for call in _CALL_STYLES:
            field = _guarded(function, call, size(point))
            try:
                if field(point).size == size(point):
                    return point, field
            except (AttributeError, IndexError, TypeError, ValueError) as error:
                failure = failure or error
    raise GdvizError(
        f"{name} has to take one or two numbers, or an array of them, and return "
        f"{'a number' if name == 'function' else 'a slope for each'}. {failure or ''}".strip()
    ) from failure


def _guarded(function: Callable[..., Any], call: _Call, size: int) -> Field:
    """Where Python raises an error for what is undefined, or turns complex, NumPy's NaN stands in."""

    def field(position: Array) -> Array:
        with np.errstate(all="ignore"), suppress(ArithmeticError):
            try:
                if not np.iscomplexobj(result := call(function, position)):
                    return np.array(np.ravel(result).tolist(), float)
            except ValueError as error:
                if "domain" not in str(error) and "expected a" not in str(error):
                    raise
        return np.full(size, np.nan)

    return field
