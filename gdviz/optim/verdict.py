"""What a run shows at its end, judged with stated tolerances."""

import math

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.optim.model import Coordinates
from gdviz.optim.objective import Objective
from gdviz.optim.trace import Verdict

DISTANCE_TOLERANCE = 5e-3
"""Of the way from the start to the minimum, or of the minimum's own size if that is larger."""
LOSS_TOLERANCE = 1e-3
"""Of the least loss."""
PERFECT_FIT_TOLERANCE = 1e-7
"""Of the loss of guessing the mean; it takes over where the least loss is next to zero."""
ROUNDING = 1e-12
PARAMETER_DIGITS = 4


def near_floor(objective: Objective, floor: Array, start: Array, positions: Array, losses: Array) -> Mask:
    """Both tests are needed: along a narrow valley the loss is low far from its floor."""
    least = objective.least if floor is objective.minimum else objective.value(floor)
    size = abs(least - objective.reference_loss)
    low = np.abs(losses - least) <= LOSS_TOLERANCE * size + PERFECT_FIT_TOLERANCE * objective.baseline
    way = max(np.abs(start - floor).max(), np.abs(floor).max())
    close = np.abs(positions - floor).max(axis=-1) <= DISTANCE_TOLERANCE * way
    # A bottom can be flat. But on a function, a slope may pass through the same height elsewhere.
    on_the_flat = np.array((np.abs(losses - least) <= ROUNDING * size) & ~close)
    for index in () if objective.is_convex else map(tuple, np.argwhere(on_the_flat)):
        on_the_flat[index] = not objective.gradient(positions[index]).any()
    return np.asarray(low & (close | on_the_flat))


def decimals_shown(size: float, digits: int) -> int:
    """Enough for `digits` digits of a number of this size, and at least two unless it is in the thousands."""
    return max(digits - 1 - math.floor(math.log10(size or 1.0)), 2 if size < 1000 else 0)


def parameter_sizes(best: Array, values: Array) -> Array:
    """Those by which their digits are counted. A best value next to zero takes that of the first steps."""
    early = np.abs(values[:3]).max(axis=0)
    return np.where(np.abs(best) > 1e-7 * np.minimum(early, np.abs(best).max()), np.abs(best), early)


def shown_alike(coordinates: Coordinates, floor: Array, positions: Array) -> Mask:
    """Where the parameters read as the floor's do, both as descended and in the data's units."""
    best, values = (np.concatenate([each, coordinates.theta(each)], axis=-1) for each in (floor, positions))
    units = [
        # From ten million on, a number is written with a power of ten.
        10.0 ** (math.floor(math.log10(size)) - 3 if size >= 1e7 else -decimals_shown(size, PARAMETER_DIGITS))
        for size in parameter_sizes(best, values)
    ]
    with np.errstate(all="ignore"):
        same = (np.round(values / units) == np.round(best / units)) | (np.abs(values - best) / units < 1e-3)
    return np.asarray(same.all(axis=1))


def loss_shown_alike(objective: Objective, losses: Array) -> Mask:
    """A fit that is nearly perfect has a least loss whose digits settle later than the parameters'."""
    has_digits = objective.has_true_zero and objective.least > 1e-16 * objective.baseline
    return losses <= ((1 + 2 * LOSS_TOLERANCE) * objective.least if has_digits else np.inf)


def floor_reached(objective: Objective, start: Array, position: Array, loss: float) -> Array | None:
    """The local minimum that a point is at."""
    floor = objective.local_minimum_near(position)
    return (
        floor if floor is not None and near_floor(objective, floor, start, position, np.array(loss)) else None
    )


def begins_at_rest(objective: Objective, start: Array) -> bool:
    return floor_reached(objective, start, start, objective.value(start)) is not None


def ends_far_higher(objective: Objective, losses: Array) -> bool:
    first, last = losses[[0, -1]] - objective.reference_loss
    return bool(last / 20 > max(first, objective.baseline))


def is_blowing_up(objective: Objective, losses: Array, above_limit: bool | None) -> bool:
    """`above_limit` tells of the last η, and is None where no limit applies."""
    if objective.has_bounded_slope or len(losses) < 2:
        return False
    is_far_higher, losses = ends_far_higher(objective, losses), losses - objective.reference_loss
    # On a function, a run that is thrown high and stays at that height is only bouncing.
    has_levelled = above_limit is None and not objective.is_convex and len(losses) > 8
    has_levelled = has_levelled and losses[-2:].max() <= 1.01 * losses[: -len(losses) // 4].max()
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
    if (floor := floor_reached(objective, positions[0], positions[-1], losses[-1])) is not None:
        return "at-minimum" if objective.is_lowest(floor) else "in-another-valley"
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
