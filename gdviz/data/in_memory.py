"""Arrays and data frames as a table."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.data.cells import MOST_ROWS, Table
from gdviz.data.dates import mostly_dates
from gdviz.data.numerals import StoredNumber, mostly_numbers


def table_of(data: Any) -> Table:
    """A data frame, a mapping of columns, a pair (x, y), or rows. Raises ValueError with the cure."""
    if isinstance(data, tuple) and len(data) == 2:
        features, target = map(_named_columns, data)
        if len(target) != 1:
            raise ValueError("In a pair (x, y), y has to be one column.")
        lone = len(features) == 1
        named = [
            (name or ("x" if lone else f"x{number}"), cells)
            for number, (name, cells) in enumerate(features, 1)
        ]
        named.append((target[0][0] or "y", target[0][1]))
    else:
        named = _named_columns(data)
    lengths = {len(cells) if cells.ndim == 1 else -1 for _, cells in named}
    if len(lengths) != 1 or not 0 <= (rows := lengths.pop()) <= MOST_ROWS:
        raise ValueError(f"Give columns of one length, of at most {MOST_ROWS} rows.")
    columns = [_cells(cells) for _, cells in named]
    numeric = [
        index
        for index, cells in enumerate(columns)
        if isinstance(cells, np.ndarray) or mostly_numbers(cells[:200])
    ]
    names = [name for name, _ in named]
    dates = [
        index
        for index, cells in enumerate(columns)
        if index not in numeric and mostly_dates(list(cells[:200]), names[index], is_numeric=False)
    ]
    return Table("the data", names if any(names) else None, columns, range(1, rows + 1), numeric, dates)


def _named_columns(data: Any) -> list[tuple[str, np.ndarray]]:
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        names = list(data if isinstance(data, Mapping) else data.columns)
        # A frame's numbered columns have no names, and so are counted from 1 like any others.
        return [(name if isinstance(name, str) else "", np.asarray(data[name])) for name in names]
    if np.ma.isMaskedArray(data):
        data = np.ma.filled(data.astype(float), np.nan)
    try:
        array = np.asarray(data)
    except (RuntimeError, TypeError, ValueError):
        array = np.empty(())
    if array.dtype.names:
        return [(name, array[name]) for name in array.dtype.names]
    if array.ndim not in (1, 2):
        raise ValueError("Give a file's path, a data frame, rows of numbers, or a pair (x, y).")
    name = getattr(data, "name", None)
    return (
        [(name if isinstance(name, str) else "", array)]
        if array.ndim == 1
        else [("", cells) for cells in array.T]
    )


def _cells(column: np.ndarray) -> Sequence[str] | Array:
    if column.dtype.kind in "biuf":
        return column.astype(float)
    cells = column.astype(str) if column.dtype.kind in "mM" else column
    return [StoredNumber(float(cell)) if isinstance(cell, Real) else str(cell).strip() for cell in cells]
