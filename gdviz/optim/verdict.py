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


def near_minimum(objective: Objective, minimum: Array, start: Array, positions: Array, losses: Array) -> Mask:
    """Both tests are needed: along a narrow valley the loss is low far from its minimum."""
    least = objective.least if minimum is objective.minimum else objective.value(minimum)
    size = abs(least - objective.reference_loss)
    low = np.abs(losses - least) <= LOSS_TOLERANCE * size + PERFECT_FIT_TOLERANCE * objective.baseline
    way = max(np.abs(start - minimum).max(), np.abs(minimum).max())
    close = np.abs(positions - minimum).max(axis=-1) <= DISTANCE_TOLERANCE * way
    # A bottom can be flat. But on a function, a slope may pass through the same height elsewhere.
    on_the_flat = np.array((np.abs(losses - least) <= ROUNDING * size) & ~close)
    for index in () if objective.is_convex else map(tuple, np.argwhere(on_the_flat)):
        on_the_flat[index] = not objective.gradient(positions[index]).any()
    return np.asarray(low & (close | on_the_flat))


def minimum_reached(objective: Objective, start: Array, position: Array, loss: float) -> Array | None:
    """The local minimum that a point is at."""
    minimum = objective.local_minimum_near(position)
    return (
        minimum
        if minimum is not None and near_minimum(objective, minimum, start, position, np.array(loss))
        else None
    )


def begins_at_rest(objective: Objective, start: Array) -> bool:
    return minimum_reached(objective, start, start, objective.value(start)) is not None


def ends_far_higher(objective: Objective, losses: Array) -> bool:
    first, last = losses[[0, -1]] - objective.reference_loss
    return bool(last / 20 > max(first, objective.baseline))


def is_blowing_up(objective: Objective, losses: Array, above_limit: bool | None) -> bool:
    """`above_limit` says whether the last η was above its limit, and is None where no limit applies."""
    if objective.has_bounded_slope or len(losses) < 2:
        return False
    is_far_higher, losses = ends_far_higher(objective, losses), losses - objective.reference_loss
    # On a function, a run that is thrown high and stays at that height is only bouncing.
    has_levelled = above_limit is None and not objective.is_convex and len(losses) > 8
    has_levelled = has_levelled and bool(losses[-2:].max() <= 1.01 * losses[: -len(losses) // 4].max())
    if is_far_higher and not has_levelled:
        return True
    # Above the limit of η, a squared loss that has begun to rise never falls again.
    return bool(above_limit and losses[-1] - losses[-2] > ROUNDING * max(losses[-2], objective.baseline))


def turns_back(first: Array, second: Array) -> bool:
    """Whether two gradients point against each other, so that the step between them overshot."""
    sizes = np.abs(first).max(), np.abs(second).max()
    return bool(min(sizes) > 0 and np.isfinite(sizes).all() and (first / sizes[0]) @ (second / sizes[1]) < 0)


def judge(objective: Objective, positions: Array, losses: Array, noisy: bool) -> Verdict:
    """The verdict on a run that is not blowing up."""
    if (minimum := minimum_reached(objective, positions[0], positions[-1], losses[-1])) is not None:
        return "at-minimum" if objective.is_lowest(minimum) else "in-another-valley"
    if objective.has_true_zero and losses[-1] <= ROUNDING**2 * objective.baseline:
        return "at-minimum"
    if noisy and len(positions) >= 8:
        return "on-its-way" if drifts_down(positions, losses) else "oscillating"
    if len(positions) > 1:
        overshot = turns_back(objective.gradient(positions[-2]), objective.gradient(positions[-1]))
        recent = losses[-10:]
        if overshot or (np.diff(recent) > ROUNDING * np.abs(recent[:-1])).any():
            return "oscillating"
    return "on-its-way"


def drifts_down(positions: Array, losses: Array) -> bool:
    """Whether the last quarter of a noisy run lies clear of the one before, and lower.

    Steady travel puts their centres √12 standard deviations apart; jitter, seldom over 2.
    """
    before, last = np.array_split(positions / np.abs(positions).max(initial=1e-300), 4)[2:]
    moved = np.linalg.norm(last.mean(axis=0) - before.mean(axis=0))
    earlier, later = (np.median(quarter) for quarter in np.array_split(losses, 4)[2:])
    return bool(moved >= 2.2 * np.linalg.norm(last.std(axis=0)) and later <= earlier)
