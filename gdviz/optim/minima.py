"""Exact minima of the losses that least squares does not solve.

SciPy's `linprog` finds the same least absolute error, but takes four to ten times as long, and importing
`scipy.optimize` takes longer than all of `gdviz trace`.
"""

from typing import Literal, NamedTuple, Protocol

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.optim.losses import Loss
from gdviz.optim.model import Model
from gdviz.optim.penalty import Penalty

_MOST_ROUNDS = 2000
_MOST_NEWTON_STEPS, _MOST_HALVINGS = 400, 50


def least_absolute(design: Array, target: Array, guess: Array) -> Array:
    """Minimize mean |r| by walking the edges of its polyhedron, as the simplex method does.

    A minimum fits as many rows exactly as there are parameters. Each round frees one of those
    rows and moves along that edge to its lowest point, a weighted median, where another row joins.
    """
    rows, dimensions = design.shape
    residuals = target - design @ guess
    if not residuals.any():
        return guess
    # Ties make corners at which no edge descends. A tiny jitter breaks them; it only picks the rows.
    jittered = residuals + 1e-9 * np.abs(residuals).mean() * np.random.default_rng(0).standard_normal(rows)
    basis = np.linalg.qr(design)[0]
    exact = _independent_rows(basis)
    for _ in range(_MOST_ROUNDS):
        edges = basis @ np.linalg.inv(basis[exact])
        left = jittered - edges @ jittered[exact]
        left[exact] = 0
        pull = np.abs(np.sign(left) @ edges)
        freed = int(pull.argmax())
        if pull[freed] <= 1 + 1e-9:
            break
        rate = edges[:, freed]
        moving = np.flatnonzero(np.abs(rate) > 1e-12)
        order = moving[np.argsort(left[moving] / rate[moving])]
        weight = np.cumsum(np.abs(rate[order]))
        exact[freed] = int(order[np.searchsorted(weight, weight[-1] / 2)])
    return np.asarray(np.linalg.solve(design[exact], target[exact]).reshape(dimensions), dtype=float)


def _independent_rows(basis: Array) -> list[int]:
    chosen = []
    for _ in range(basis.shape[1]):
        lengths = np.linalg.norm(basis, axis=1)
        chosen.append(int(lengths.argmax()))
        direction = basis[chosen[-1]] / lengths.max()
        basis = basis - np.outer(basis @ direction, direction)
    return chosen


def least_huber(design: Array, target: Array, delta: float, guess: Array) -> Array:
    """Minimize the Huber loss by Newton steps, each with a line search on the slope's sign."""
    basis, triangle = np.linalg.qr(design)
    position = triangle @ least_absolute(design, target, guess)
    for _ in range(_MOST_ROUNDS):
        residuals = target - basis @ position
        downhill = np.clip(residuals, -delta, delta) @ basis
        inner = basis[np.abs(residuals) <= delta]
        move = np.linalg.solve(inner.T @ inner + 1e-12 * np.eye(len(position)), downhill)
        change = basis @ move
        short, long = 0.0, 2.0
        for _ in range(60):
            middle = (short + long) / 2
            still_falling = np.clip(residuals - middle * change, -delta, delta) @ change > 0
            short, long = (middle, long) if still_falling else (short, middle)
        position = position + short * move
        if short * np.linalg.norm(move) <= 1e-13 * np.linalg.norm(position):
            break
    return np.asarray(np.linalg.solve(triangle, position), dtype=float)


class SmoothFit(Protocol):
    """What Newton's method needs of a model's loss."""

    model: Model
    loss: Loss
    penalty: Penalty | None

    def value(self, position: Array) -> float: ...
    def gradient(self, position: Array) -> Array: ...
    def landing(self, position: Array, gradient: Array, move: Array) -> Array: ...


class Solution(NamedTuple):
    """A minimum, or the reason that there is none. If it has neither, nothing is known."""

    minimum: Array | None = None
    separation: Literal["complete", "quasi-complete"] | None = None
    """A boundary separates the classes. That is quasi-complete if rows of both lie on it."""
    floor: float | None = None
    """Where no minimum was found, the lowest loss that the search reached."""


def hessian_root(objective: SmoothFit, position: Array) -> Array | None:
    """A triangle R, of which RᵀR is the Hessian, or near it. None for a loss with corners."""
    model = objective.model
    if (
        second_derivatives := objective.loss.second_derivatives(model.target, model.design @ position)
    ) is None:
        return None
    penalty = [objective.penalty.root] if objective.penalty else []
    if objective.penalty and not objective.penalty.l2 and model.rows < model.dimensions:
        # The error is level along some directions. A slight curve there lets a step run on to a corner of L1.
        penalty = [1e-6 * np.diag(np.linalg.norm(model.design, axis=0))]
    return np.asarray(
        np.linalg.qr(np.vstack([np.sqrt(second_derivatives)[:, None] * model.design, *penalty]), mode="r")
    )


def solve(objective: SmoothFit) -> Solution:
    model, penalty = objective.model, objective.penalty
    position, signs = np.zeros(model.dimensions), 2 * model.target - 1
    has_corner = penalty.weighing > 0 if penalty and penalty.l1 else np.zeros(model.dimensions, bool)
    found, has_stalled = Solution(), False
    for _ in range(_MOST_NEWTON_STEPS):
        gradient, root = objective.gradient(position), hessian_root(objective, position)
        if (
            root is None
            or not np.isfinite(move := _newton_step(root, gradient, has_corner & (position == 0))).all()
        ):
            break
        outputs, changes = model.design @ position, model.design @ move
        if model.classifies and not penalty:
            if (signs * outputs > 0).all():
                return Solution(separation="complete")
            # Along a direction that makes no row less likely, the loss falls for ever.
            if (gain := (signs * changes).max()) > 0.1 and (signs * changes).min() >= -1e-8 * gain:
                if (signs * changes).min() > 1e-8 * gain:
                    return Solution(separation="complete")
                # The rows that seem to lie on the boundary may only be far nearer to it than others are.
                found = Solution(separation="quasi-complete")
        if found.separation and -gradient @ move < 1e-9:
            return found._replace(floor=objective.value(position))
        # Where terms nearly cancel, rounding hides the last gains from the line search, which then stalls.
        tolerance = 1e-5 if has_stalled else 1e-10
        if np.abs(changes).max() <= tolerance * max(np.abs(outputs).max(), np.abs(model.target).max()):
            return Solution(objective.landing(position, gradient, move))
        landing = line_search(objective, position, gradient, move, has_corner)
        position, has_stalled = landing, objective.value(landing) >= objective.value(position)
    return found


def _newton_step(root: Array, gradient: Array, at_a_corner: Mask) -> Array:
    """Newton's step in the parameters that L1 does not hold at zero."""
    free = ~(at_a_corner & (gradient == 0))
    while True:
        move, triangle = np.zeros_like(gradient), np.asarray(np.linalg.qr(root[:, free], mode="r"))
        try:
            move[free] = -np.linalg.solve(triangle, np.linalg.solve(triangle.T, gradient[free]))
        except np.linalg.LinAlgError:
            return np.full_like(gradient, np.nan)
        if not (uphill := at_a_corner & (move * gradient > 0)).any():
            return move
        free &= ~uphill


def line_search(
    objective: SmoothFit, position: Array, gradient: Array, move: Array, has_corner: Mask
) -> Array:
    """Halve the move until the loss does not rise. Under L1 it ends where a weight first reaches zero."""
    crossing = has_corner & (position * move < 0)
    share = min(1.0, (1 + 1e-12) * float((-position[crossing] / move[crossing]).min(initial=1)))
    ceiling = objective.value(position) * (1 + 1e-13)
    for _ in range(_MOST_HALVINGS):
        if objective.value(landing := objective.landing(position, gradient, share * move)) <= ceiling:
            return landing
        share /= 2
    return position
