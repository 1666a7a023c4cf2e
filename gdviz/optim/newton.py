"""The exact minimum of a linear model's smooth loss and its penalty, by Newton's method."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from gdviz.arrays import Array, Mask

if TYPE_CHECKING:
    from gdviz.optim.fitting import ModelObjective

_MOST_ROUNDS, _MOST_HALVINGS = 400, 50


class Solution(NamedTuple):
    """A minimum, or the reason that there is none. If it has neither, nothing is known."""

    minimum: Array | None = None
    separation: Literal["complete", "quasi-complete"] | None = None
    """A boundary separates the classes. That is quasi-complete if rows of both lie on it."""


def hessian_root(objective: "ModelObjective", position: Array) -> Array | None:
    """A triangle R, of which RᵀR is the Hessian, or near it. None for a loss with corners."""
    model = objective.model
    if (
        second_derivatives := objective.loss.second_derivatives(model.target, model.design @ position)
    ) is None:
        return None
    penalty = [objective.penalty.root] if objective.penalty else []
    return np.asarray(
        np.linalg.qr(np.vstack([np.sqrt(second_derivatives)[:, None] * model.design, *penalty]), mode="r")
    )


def solve(objective: "ModelObjective") -> Solution:
    model, penalty = objective.model, objective.penalty
    position, signs = np.zeros(model.dimensions), 2 * model.target - 1
    has_corner = penalty.weighing > 0 if penalty and penalty.l1 else np.zeros(model.dimensions, bool)
    for _ in range(_MOST_ROUNDS):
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
                has_rows_on_it = (signs * changes).min() <= 1e-8 * gain
                return Solution(separation="quasi-complete" if has_rows_on_it else "complete")
        if np.abs(changes).max() <= 1e-10 * max(np.abs(outputs).max(), np.abs(model.target).max()):
            return Solution(objective.landing(position, gradient, move))
        position = _line_search(objective, position, gradient, move, has_corner)
    return Solution()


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


def _line_search(
    objective: "ModelObjective", position: Array, gradient: Array, move: Array, has_corner: Mask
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
