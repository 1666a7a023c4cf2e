"""Rounding, and whether a run matches its minimum in the digits that are shown."""

import math

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.optim.model import Coordinates
from gdviz.optim.objective import Objective
from gdviz.optim.verdict import LOSS_TOLERANCE

PARAMETER_DIGITS = 4


def two_digits(values: Array) -> Array:
    return np.array([float(f"{value:.2g}") for value in values.flat]).reshape(values.shape)


def decimals_shown(size: float, digits: int) -> int:
    """Enough for `digits` digits of a number of this size, and at least two unless it is in the thousands."""
    return max(digits - 1 - math.floor(math.log10(size or 1.0)), 2 if size < 1000 else 0)


def parameter_sizes(best: Array, values: Array) -> Array:
    """The size from which each one's digits are counted: its best value, or if that is zero, its first."""
    early = np.abs(values[:3]).max(axis=0)
    return np.where(np.abs(best) > 1e-7 * np.minimum(early, np.abs(best).max()), np.abs(best), early)


def shown_alike(coordinates: Coordinates, minimum: Array, positions: Array) -> Mask:
    """The positions that print as the minimum does, both as descended and in the data's units."""
    best, values = (np.concatenate([each, coordinates.theta(each)], axis=-1) for each in (minimum, positions))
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
