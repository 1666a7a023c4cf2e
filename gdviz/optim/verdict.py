"""What a run shows at its end, judged with stated tolerances."""

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.objective import Objective
from gdviz.optim.trace import Verdict

DISTANCE_TOLERANCE = 5e-3
"""Of the way from the start to the minimum, or of the minimum's own size if that is larger."""
LOSS_TOLERANCE = 1e-3
"""Of the least loss."""
PERFECT_FIT_TOLERANCE = 1e-7
"""Of the loss of guessing the mean; it takes over where the least loss is next to zero."""
ROUNDING = 1e-12


def at_minimum(objective: Objective, start: Array, position: Array, loss: float) -> bool:
    """Both tests are needed: along a narrow valley the loss is low far from the minimum."""
    excess, minimum = loss - objective.least, objective.minimum
    if excess > LOSS_TOLERANCE * objective.least + PERFECT_FIT_TOLERANCE * objective.baseline:
        return False
    if excess <= ROUNDING * objective.least:  # An absolute loss can have a flat bottom.
        return True
    way = max(np.abs(start - minimum).max(), np.abs(minimum).max())
    return bool(np.abs(position - minimum).max() <= DISTANCE_TOLERANCE * way)


def is_blowing_up(objective: Objective, eta: float, losses: Array) -> bool:
    """Above the limit of η a squared loss that has begun to rise never falls again."""
    limit = objective.eta_limit
    if limit is None or eta <= limit or len(losses) < 2:
        return False
    return bool(losses[-1] - losses[-2] > ROUNDING * max(losses[-2], objective.baseline))


def turns_back(first: Array, second: Array) -> bool:
    """Whether two gradients point against each other, so that the step between them overshot."""
    sizes = np.abs(first).max(), np.abs(second).max()
    return bool(min(sizes) > 0 and (first / sizes[0]) @ (second / sizes[1]) < 0)


def judge(objective: Objective, positions: Array, losses: Array, diverged: bool) -> Verdict:
    if diverged:
        return "diverging"
    if at_minimum(objective, positions[0], positions[-1], losses[-1]):
        return "at-minimum"
    if len(positions) > 1:
        overshot = turns_back(objective.gradient(positions[-2]), objective.gradient(positions[-1]))
        recent = losses[-10:]
        if overshot or (np.diff(recent) > ROUNDING * recent[:-1]).any():
            return "oscillating"
    return "on-its-way"
