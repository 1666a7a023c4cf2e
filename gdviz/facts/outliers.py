"""Rows that lie far from the others. Among fewer than a dozen, none counts as that."""

import numpy as np

from gdviz.arrays import Array

_LEAST_ROWS = 12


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
    distances = np.square((x - x[row]) / np.maximum(x.std(axis=0), 1e-300)).sum(axis=1)
    distances[row] = np.inf
    own, next_to_it = y[[row, distances.argmin()]] - np.median(y)
    return bool(next_to_it / own < 0.24)
