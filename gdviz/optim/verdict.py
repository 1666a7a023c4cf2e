"""What a run shows at its end, judged with stated tolerances."""

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.optim.objective import Objective
from gdviz.optim.trace import Verdict

DISTANCE_TOLERANCE = 5e-3
"""Of the way from the start to the minimum, or of the minimum's own size if that is larger."""
LOSS_TOLERANCE = 1e-3
"""Of the least loss."""
PERFECT_FIT_TOLERANCE = 1e-7
"""Of the loss of guessing the mean; it takes over where the least loss is next to zero."""
ROUNDING = 1e-12


def near_minimum(
    objective: Objective, start: Array, positions: Array, losses: Array, valley: int = 0
) -> Mask:
    """Both tests are needed: along a narrow valley the loss is low far from the minimum."""
    minimum = objective.valleys[valley]
    least = objective.value(minimum) if valley else objective.least
    low = np.abs(losses - least) <= LOSS_TOLERANCE * least + PERFECT_FIT_TOLERANCE * objective.baseline
    way = max(np.abs(start - minimum).max(), np.abs(minimum).max())
    close = np.abs(positions - minimum).max(axis=-1) <= DISTANCE_TOLERANCE * way
    # An absolute loss can have a flat bottom.
    return np.asarray(low & (close | (np.abs(losses - least) <= ROUNDING * least)))


def at_minimum(objective: Objective, start: Array, position: Array, loss: float, valley: int = 0) -> bool:
    return bool(near_minimum(objective, start, position, np.array(loss), valley))


def is_blowing_up(objective: Objective, etas: Array, losses: Array, noisy: bool) -> bool:
    if objective.has_bounded_slope or len(losses) < 2:
        return False
    if noisy or objective.eta_limit is None:
        earlier = max(losses[0], objective.baseline, losses[len(losses) // 2])
        return bool(losses[-1] / 20 > max(losses[0], objective.baseline) and losses[-1] > earlier)
    # Above the limit of η, a squared loss that has begun to rise never falls again.
    rising = losses[-1] - losses[-2] > ROUNDING * max(losses[-2], objective.baseline)
    return bool(rising and etas[-1] > objective.eta_limit)


def turns_back(first: Array, second: Array) -> bool:
    """Whether two gradients point against each other, so that the step between them overshot."""
    sizes = np.abs(first).max(), np.abs(second).max()
    return bool(min(sizes) > 0 and (first / sizes[0]) @ (second / sizes[1]) < 0)


def judge(objective: Objective, positions: Array, losses: Array, noisy: bool) -> Verdict:
    """The verdict on a run that is not blowing up."""
    for valley in range(len(objective.valleys)):
        if at_minimum(objective, positions[0], positions[-1], losses[-1], valley):
            return "in-another-valley" if valley else "at-minimum"
    if noisy and len(positions) >= 8:
        return "on-its-way" if _drifts_down(positions, losses) else "oscillating"
    if len(positions) > 1:
        overshot = turns_back(objective.gradient(positions[-2]), objective.gradient(positions[-1]))
        recent = losses[-10:]
        if overshot or (np.diff(recent) > ROUNDING * recent[:-1]).any():
            return "oscillating"
    return "on-its-way"


def _drifts_down(positions: Array, losses: Array) -> bool:
    """Whether the last quarter of a noisy run lies clear of the one before, and lower.

    Steady travel puts their centres √12 standard deviations apart; jitter, seldom over 2.
    """
    before, last = np.array_split(positions / np.abs(positions).max(initial=1e-300), 4)[2:]
    moved = np.linalg.norm(last.mean(axis=0) - before.mean(axis=0))
    earlier, later = (np.median(quarter) for quarter in np.array_split(losses, 4)[2:])
    return bool(moved >= 2.2 * np.linalg.norm(last.std(axis=0)) and later <= earlier)
