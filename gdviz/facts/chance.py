"""Tests against chance: whether two models' losses differ, and whether a table has a pattern."""

import numpy as np

from gdviz.arrays import Array

_CONFIDENCE, _LEAST_RATIO = 0.9, 1.05
_CONFIDENCE_OF_A_SMALL_GAIN = 0.999
_NEIGHBOURS, _MOST_ROWS = 3, 500
ONE_IN_TWENTY, ONE_IN_A_HUNDRED = 1.65, 2.33
"""The standard deviations that chance exceeds so often."""


def is_clearly_lower(own: Array, other: Array, negligible: float) -> bool:
    """Each has a loss for every row. The mean must pass one of two tests.

    A paired t-test sees a steady gain, and must be far surer of one under a twentieth.
    An F-test sees a huge one that comes from a row or two.
    """
    from scipy.special import fdtri, stdtrit

    low, high, rows = own.mean(), other.mean(), len(own)
    if not high > 1.01 * low + negligible:
        return False
    is_small = high <= _LEAST_RATIO * low + negligible
    if not is_small and high > fdtri(rows, rows, _CONFIDENCE) * low:
        return True
    t = stdtrit(rows - 1, _CONFIDENCE_OF_A_SMALL_GAIN if is_small else _CONFIDENCE)
    return rows > 1 and bool(high - low > t * (other - own).std(ddof=1) / rows**0.5)


def f_by_chance(added: int, spare: int) -> float:
    """The F statistic that further terms reach on noise one time in a hundred."""
    from scipy.special import fdtri

    return float(fdtri(added, spare, 0.99))


def gain_on_noise(weights: int, deviations: float = ONE_IN_TWENTY) -> float:
    """The log-likelihood that so many weights seldom gain on noise: half of Wilson and Hilferty's χ²."""
    variance = 2 / (9 * max(weights, 1))
    return float(weights / 2 * (1 - variance + deviations * np.sqrt(variance)) ** 3)


def has_a_trend(x: Array, y: Array, deviations: float = ONE_IN_TWENTY) -> bool:
    """Whether a straight fit beats chance: on the values, or on their ranks, which no outlier spoils."""
    if not np.ptp(y):
        return False
    table = np.column_stack([x, y])
    explained = max(map(_share_explained, (table, np.apply_along_axis(_ranks, 0, table))))
    return len(y) * explained / 2 > gain_on_noise(x.shape[1], deviations)


def neighbours_agree(x: Array, y: Array, deviations: float = ONE_IN_TWENTY) -> bool:
    """Whether rows that lie close together have a like y, as under a smooth pattern of any shape.

    This is Moran's test, by default at 95%, on each row's nearest three. y may have several columns.
    """
    some = slice(None, None, -(-len(x) // _MOST_ROWS))
    x, y = (x[some] - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-300), y[some] - y[some].mean(axis=0)
    distances = np.square(x).sum(axis=1) - 2 * x @ x.T  # Each row's lack a constant.
    np.fill_diagonal(distances, np.inf)
    y = y.reshape(len(y), -1) / (np.abs(y).max() or 1)  # The misses of a diverged run would overflow.
    pairs = (y[:, None] * y[distances.argsort(axis=1)[:, :_NEIGHBOURS]]).sum(axis=2)
    agreement = pairs.mean(axis=1).sum()
    spread = np.sqrt(1.7 / (_NEIGHBOURS * len(x)))  # Seven neighbours in ten are mutual, and count twice.
    # The test takes y to be normal. Where a few pairs make all of the agreement, it is far less certain.
    is_widespread = agreement > deviations / 2 * spread * len(x) * np.sqrt(np.square(pairs).mean())
    return bool(is_widespread and agreement > (deviations * spread - 1 / len(x)) * np.square(y).sum())


def _ranks(column: Array) -> Array:
    """Equal values share theirs."""
    ordered = np.sort(column)
    return (ordered.searchsorted(column, "left") + ordered.searchsorted(column, "right")) / 2


def _share_explained(table: Array) -> float:
    """R² of a straight fit of its last column to the others."""
    centred = table - table.mean(axis=0)
    x, y = centred[:, :-1], centred[:, -1]
    return float(y @ x @ np.linalg.lstsq(x, y)[0] / (y @ y))
