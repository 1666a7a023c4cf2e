"""The rows that a picture of the fit draws, and the axes that they need."""

from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array, Indices
from gdviz.data.dataset import Dataset
from gdviz.experiments.run import Run
from gdviz.graphics.scale import Scale, padded
from gdviz.narration.notation import Notation
from gdviz.narration.quotes import MOST_ROWS_DRAWN
from gdviz.phrases import plain

_LARGEST_RADIUS = 46
_OUTLYING, _MOST_OUTLIERS = 7, 20
"""An outlier misses by so many median misses, which normal noise does once in 400,000 rows."""


class DrawnRows(NamedTuple):
    x: Array
    y: Array
    counts: Indices
    """How many rows are on each spot."""


def drawn_rows(data: Dataset, most: int = MOST_ROWS_DRAWN) -> DrawnRows:
    """The different rows, from left to right. Of too many: the extremes, and a fixed random sample."""
    table = np.column_stack([data.x, data.y])
    drawn = np.random.default_rng(0).choice(len(table), min(len(table), most), replace=False)
    if len(drawn) < len(table):
        extremes = _extreme_rows(table)[: most // 4]
        drawn = np.append(extremes, drawn[~np.isin(drawn, extremes)])[:most]
    sample = table[drawn]
    rows, counts = np.unique(sample, axis=0, return_counts=True)
    if len(sample) < len(table) and 4 * len(rows) < most:
        rows, counts = np.unique(table, axis=0, return_counts=True)
        commonest = np.sort(np.argsort(-counts, kind="stable")[:most])
        rows, counts = rows[commonest], counts[commonest]
    return DrawnRows(rows[:, :-1], rows[:, -1], counts)


def _extreme_rows(table: Array) -> Indices:
    """Those far from a straight fit, the furthest first, and those at the ends of each column."""
    centred = table - table.mean(axis=0)
    x, y = centred[:, :-1] / (np.ptp(table[:, :-1], axis=0) + 1e-300), centred[:, -1]
    misses = np.abs(y - x @ np.linalg.lstsq(x.T @ x, x.T @ y)[0])
    outliers = np.flatnonzero(misses > _OUTLYING * np.median(misses))
    furthest = outliers[np.argsort(-misses[outliers], kind="stable")[:_MOST_OUTLIERS]]
    ends = np.append(table.argmin(axis=0)[::-1], table.argmax(axis=0)[::-1])
    return np.array(list(dict.fromkeys([*furthest, *ends])))


def dot_radius(count: int) -> float:
    return float(np.clip(24 / count**0.25, 5, 15))


def radii(counts: Indices, radius: float) -> Array:
    """A dot's area grows with the rows that it stands for, as far as the largest dot allows."""
    growth = min(1.0, (_LARGEST_RADIUS / radius) ** 2 / counts.max(initial=1))
    return np.asarray(np.round(radius * np.sqrt(1 + growth * (counts - 1)), 1))


def column_scale(notation: Notation, column: str, low: float, high: float) -> Scale:
    """A category's axis has the names of its values, and a whole number's has whole ticks."""
    meaning, mark = notation.run.data.meaning(column), notation.language.decimal_mark
    if not meaning.value:
        return Scale(low, high, notation.column(column), mark, whole=meaning.kind in ("whole number", "date"))
    names = (meaning.other_value or f"≠ {meaning.value}", meaning.value)
    name = plain(notation.symbols.name(meaning._replace(value="")))
    return Scale(low, high, name, mark, whole=True, value_names=tuple(text[:16] for text in names))


def column_range(values: Array, share: float) -> tuple[float, float]:
    """With more room beside a few values, on which large dots may stand."""
    count = len(np.unique(values))
    return padded(values, max(share, 0.4 / (count - 1)) if 1 < count < 6 and len(values) > count else share)


def y_range(run: Run, y: Array, corners: Array, positions: Array, most_growth: float) -> tuple[float, float]:
    """A range that holds the data, the best fit, and the fits at `positions` within `most_growth`."""
    near = np.concatenate([y, run.problem.model.predict(run.goal, corners)])
    low, high = padded(near, most_growth)
    fits = [np.clip(run.problem.model.predict(position, corners), low, high) for position in positions]
    return padded(np.concatenate([near, *fits]), 0.06)
