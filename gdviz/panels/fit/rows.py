"""The rows that a picture of the fit draws, and the range of y that it needs."""

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.graphics.scale import padded
from gdviz.narration.quotes import MOST_ROWS_DRAWN


def drawn_rows(run: Run) -> tuple[Array, Array]:
    """x and y of every row, or of a fixed random sample, from left to right."""
    x, y = run.data.x, run.data.y
    rows = np.random.default_rng(0).choice(len(y), min(len(y), MOST_ROWS_DRAWN), replace=False)
    rows = rows[np.argsort(x[rows, 0], kind="stable")]
    return x[rows], y[rows]


def dot_radius(count: int) -> float:
    return float(np.clip(24 / count**0.25, 5, 15))


def y_range(run: Run, y: Array, corners: Array, positions: Array, most_growth: float) -> tuple[float, float]:
    """A range that holds the data, the best fit, and the fits at `positions` within `most_growth`."""
    near = np.concatenate([y, run.problem.model.predict(run.goal, corners)])
    low, high = padded(near, most_growth)
    fits = [np.clip(run.problem.model.predict(position, corners), low, high) for position in positions]
    return padded(np.concatenate([near, *fits]), 0.06)
