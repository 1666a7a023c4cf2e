"""Rows that lie far from the others. Among fewer than a dozen, none counts as that."""

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.data.dataset import Dataset

_LEAST_ROWS, _MOST_OUTLIERS = 12, 10


def has_far_values(columns: Array) -> bool:
    """In a column of more than two values, one row makes half the spread, or a tenth make nearly all."""
    spreads = np.sort((columns - np.median(columns, axis=0)) ** 2, axis=0)[::-1]
    is_far = 2 * spreads[0] > spreads.sum(axis=0)
    is_far |= spreads[: len(columns) // 10].sum(axis=0) > 0.9 * spreads.sum(axis=0)
    return len(columns) >= _LEAST_ROWS and any(len(np.unique(column)) > 2 for column in columns.T[is_far])


def has_a_lone_miss(x: Array, y: Array, misses: Array) -> bool:
    """Whether one row makes half the spread of y, and half the squared error.

    The top of a peak, or the end of a steep rise, is none: the row next to it leans the same way.
    """
    spreads, errors = (y - y.mean()) ** 2, misses**2
    row = spreads.argmax()
    if len(y) < _LEAST_ROWS or not (2 * spreads[row] > spreads.sum() and 2 * errors[row] > errors.sum()):
        return False
    distances = _squared_distances(x, x[row])
    distances[row] = np.inf
    own, next_to_it = y[[row, distances.argmin()]] - np.median(y)
    return bool(next_to_it / own < 0.24)


def held_out_outliers(training: Dataset, held: Dataset, predictions: Array) -> Mask:
    """The few held-out rows that are missed by far, where the nearest training rows side with the model."""
    misses, x = np.abs(held.y - predictions), training.x
    is_inside = ((x.min(axis=0) <= held.x) & (held.x <= x.max(axis=0))).all(axis=1)
    is_outlier = is_inside & (misses > max(6 * np.median(misses), training.y.std()))
    is_outlier[misses.argsort()[:-_MOST_OUTLIERS]] = False
    for row in np.flatnonzero(is_outlier):
        distances = _squared_distances(x, held.x[row])
        around = training.y[distances.argsort()[:3]]
        # At a jump, the nearest rows can all lie on its other side.
        sides = np.column_stack([x <= held.x[row], x >= held.x[row]])
        on_each_side = training.y[np.where(sides, distances[:, None], np.inf).argmin(axis=0)]
        is_outlier[row] = (
            np.abs(np.append(around, on_each_side) - held.y[row]).min()
            > 0.65 * misses[row]
            > 2 * abs(np.median(around) - predictions[row])
        )
    return np.asarray(is_outlier)


def _squared_distances(x: Array, point: Array) -> Array:
    """From each row to the point, in standardized features."""
    return np.asarray(np.square((x - point) / np.maximum(x.std(axis=0), 1e-300)).sum(axis=1))
