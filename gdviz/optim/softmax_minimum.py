"""The minimum of softmax regression's loss, by Newton's method, or the reason that it has none."""

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.minima import SmoothFit, Solution, line_search

_MOST_STEPS, _MOST_WORK = 60, 2e9
"""The second limits rows × parameters², the cost of one step."""


def solve_softmax(objective: SmoothFit) -> Solution:
    """Nothing is known under L1, or of a model that is too large."""
    model, penalty = objective.model, objective.penalty
    if (penalty and penalty.l1) or model.rows * model.dimensions**2 > _MOST_WORK:
        return Solution()
    position, no_corner = np.zeros(model.dimensions), np.zeros(model.dimensions, bool)
    for _ in range(_MOST_STEPS):
        scores, gradient = model.outputs(position, model.design), objective.gradient(position)
        if not penalty and position.any() and model.output.accuracy(model.target, scores) == 1:
            return Solution(separation="complete")
        hessian = _hessian(model.design, model.output.predictions(scores))
        hessian += penalty.root.T @ penalty.root if penalty else 0
        if not np.isfinite(hessian).all():
            break
        # One number added to every class's score changes nothing, so the Hessian is singular.
        hessian += np.diag(1e-11 * np.tile(np.mean(model.design**2, axis=0), model.output.units) + 1e-300)
        move = -np.linalg.solve(hessian, gradient)
        move = (by_class := move.reshape(model.output.units, -1)).ravel() - np.tile(
            by_class.mean(axis=0), len(by_class)
        )
        if -gradient @ move < 1e-11:
            # With no loss left to gain, scores that would still grow are those of rows that can be separated.
            still_grows = not penalty and np.abs(model.outputs(move, model.design)).max() > 0.02
            return (
                Solution(None, "quasi-complete", objective.value(position))
                if still_grows
                else Solution(position + move)
            )
        position = line_search(objective, position, gradient, move, no_corner)
    return Solution(floor=objective.value(position))


def _hessian(design: Array, chances: Array) -> Array:
    weighted = (chances[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    hessian, width = -weighted.T @ weighted, design.shape[1]
    for first in range(0, len(hessian), width):
        own = slice(first, first + width)
        hessian[own, own] += weighted[:, own].T @ design
    return np.asarray(hessian / len(design))
