"""From a table to a dataset: which of its columns to use."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from gdviz.data.cells import Table
from gdviz.data.dataset import Dataset
from gdviz.data.values import Values
from gdviz.errors import GdvizError

MOST_FEATURES = 200
_INDEX_NAME = re.compile(
    r"|#|id|idx|index|indice|rows?|rownames?|row\.names|linha|fila|obs|no\.|unnamed: \d+"
)


def dataset_from(table: Table, x: tuple[str, ...], y: str | None, decimal: str | None) -> Dataset:
    x_columns, y_column = _choose(table, x, y)
    reader = Values(table, decimal)
    values = np.column_stack([reader.of(column) for column in (*x_columns, y_column)])
    missing = np.isnan(values).any(axis=1)
    if len(complete := values[~missing]) < 2:
        found = "one complete row" if len(complete) else "no complete row"
        raise GdvizError(f"{table.source} has {found}. A fit needs two or more.")
    said = [
        f"x is {', '.join(map(table.label, x_columns))}",
        f"y is {table.label(y_column)}",
        *reader.guesses,
    ]
    if count := int(missing.sum()):
        lines = _listed([table.lines[index] for index in np.flatnonzero(missing)[:6]])
        said.append(f"left out {count} row{'s' if count > 1 else ''} with a missing value ({lines})")
    if table.skipped:
        said.append(f"skipped {_listed(table.skipped)}, taken for a title, units, a total or a footnote")
    wordy = [name for column, name in enumerate(table.names or []) if name and column not in table.numeric]
    if wordy and not (x and y):
        said.append(f"ignored {', '.join(map(repr, wordy))}, with few or no numbers")
    if table.names:
        x_names = tuple(table.names[column] or f"x{column + 1}" for column in x_columns)
        y_name = table.names[y_column] or "y"
    else:
        x_names = ("x",) if len(x_columns) == 1 else tuple(f"x{column + 1}" for column in x_columns)
        y_name = "y"
    form = ", ".join([*table.form, *reader.form])
    note = f"read {len(complete)} rows of {table.source}{f' ({form})' if form else ''}: {'; '.join(said)}."
    return Dataset(complete[:, :-1], complete[:, -1], x_names, y_name, notes=(note,))


def value_columns(table: Table) -> list[int]:
    """The numeric columns that are not an index."""
    return [
        column
        for column in table.numeric
        if not (table.names and _INDEX_NAME.fullmatch(_plain(table.names[column])))
    ]


def _listed(lines: Sequence[int]) -> str:
    word, more = "lines" if len(lines) > 1 else "line", ", …" if len(lines) > 5 else ""
    return f"{word} {', '.join(map(str, lines[:5]))}{more}"


def _plain(name: str) -> str:
    """A name without its case, its accents and its stray spaces."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return " ".join("".join(letters).casefold().split())


def _choose(table: Table, x: tuple[str, ...], y: str | None) -> tuple[list[int], int]:
    x_columns = [_find(table, wanted, "--x") for wanted in x]
    free = [column for column in value_columns(table) if column not in x_columns]
    y_column = _find(table, y, "--y") if y is not None else next(reversed(free), None)
    x_columns = x_columns or [column for column in free if column != y_column]
    if y_column is None or not x_columns:
        found = ", ".join(map(table.label, table.numeric)) or "none"
        raise GdvizError(
            f"{table.source} needs two columns of numbers besides an index (found: {found}). "
            "Check its values, or give --separator, --x and --y."
        )
    if len({*x_columns, y_column}) <= len(x_columns):
        raise GdvizError("a column is named twice by --x and --y. Use each column once.")
    if len(x_columns) > MOST_FEATURES:
        raise GdvizError(
            f"{table.source} has over {MOST_FEATURES} features, the limit. Choose some with --x."
        )
    return x_columns, y_column


def _find(table: Table, wanted: str, flag: str) -> int:
    names, width = table.names or [], len(table.columns)
    matches = [index for index, name in enumerate(names) if name == wanted]
    matches = matches or [index for index, name in enumerate(names) if _plain(name) == _plain(wanted)]
    if len(matches) > 1:
        raise GdvizError(
            f"{table.source} has several columns named '{wanted}'. Give {flag} a column's number."
        )
    if matches:
        return matches[0]
    if re.fullmatch(r"\d{1,9}", wanted.strip()) and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    named = f"one of {', '.join(repr(name) for name in names if name)}, or " if names else ""
    raise GdvizError(
        f"{table.source} has no column '{wanted}'. Give {flag} {named}a number from 1 to {width}."
    )
