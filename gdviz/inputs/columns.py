"""From a table of cells to a dataset: which columns to use, and how to read their numbers."""

import re
import unicodedata
from pathlib import Path

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.inputs.dataset import Dataset
from gdviz.inputs.numerals import decimal_marks, is_missing, settled_mark, to_number
from gdviz.inputs.table import Table, read_table

MOST_FEATURES = 200
LARGEST_VALUE = 1e30
_INDEX_NAME = re.compile(
    r"|#|id|idx|index|indice|rows?|rownames?|row\.names|linha|fila|obs|no\.|unnamed: \d+"
)


def read_dataset(path: Path, x: tuple[str, ...], y: str | None) -> Dataset:
    table = read_table(path)
    x_columns, y_column = _choose(table, x, y)
    notes: list[str] = []
    values = np.column_stack([_numbers(table, column, notes) for column in (*x_columns, y_column)])
    complete = values[~np.isnan(values).any(axis=1)]
    if len(complete) < 2:
        found = "one complete row" if len(complete) else "no complete row"
        raise GdvizError(f"{table.source} has {found}. A fit needs two or more.")
    if left_out := np.flatnonzero(np.isnan(values).any(axis=1)).tolist():
        lines = _listed([table.rows[index].line for index in left_out])
        notes.append(
            f"left out {len(left_out)} row{'s' * (len(left_out) > 1)} with a missing value ({lines})."
        )
    if table.skipped:
        notes.append(f"skipped {_listed(table.skipped)}, taken for a title, units, a total or a footnote.")
    wordy = [name for column, name in enumerate(table.names or []) if name and column not in table.numeric]
    if wordy and not (x and y):
        notes.append(f"passed over {', '.join(map(repr, wordy))}, with few or no numbers.")
    if table.names:
        x_names = tuple(table.names[column] or f"x{column + 1}" for column in x_columns)
        y_name = table.names[y_column] or "y"
    else:
        x_names = ("x",) if len(x_columns) == 1 else tuple(f"x{column + 1}" for column in x_columns)
        y_name = "y"
    used = f"x is {', '.join(_label(table, column) for column in x_columns)}; y is {_label(table, y_column)}"
    summary = (
        f"read {len(complete)} rows of {table.source}{'' if table.names else ', with no header'}: {used}."
    )
    return Dataset(complete[:, :-1], complete[:, -1], x_names, y_name, notes=(summary, *notes))


def _listed(lines: list[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{', …' * (len(lines) > 5)}"


def _label(table: Table, column: int) -> str:
    return f"'{table.names[column]}'" if table.names and table.names[column] else f"column {column + 1}"


def _plain(name: str) -> str:
    """A name without its case, its accents and its stray spaces."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return " ".join("".join(letters).casefold().split())


def _choose(table: Table, x: tuple[str, ...], y: str | None) -> tuple[list[int], int]:
    x_columns = [_find(table, wanted, "--x") for wanted in x]
    free = [
        column
        for column in table.numeric
        if column not in x_columns
        and not (table.names and _INDEX_NAME.fullmatch(_plain(table.names[column])))
    ]
    y_column = _find(table, y, "--y") if y is not None else next(reversed(free), None)
    x_columns = x_columns or [column for column in free if column != y_column]
    if y_column is None or not x_columns:
        found = ", ".join(_label(table, column) for column in table.numeric) or "none"
        raise GdvizError(
            f"{table.source} needs two columns of numbers besides an index (found: {found}). "
            "Check its separator and its values, or name the columns with --x and --y."
        )
    if len({*x_columns, y_column}) <= len(x_columns):
        raise GdvizError("a column is named twice by --x and --y. Use each column once.")
    if len(x_columns) > MOST_FEATURES:
        raise GdvizError(
            f"{table.source} has over {MOST_FEATURES} features, the limit. Choose some with --x."
        )
    return x_columns, y_column


def _find(table: Table, wanted: str, flag: str) -> int:
    names, width = table.names or [], len(table.rows[0].cells) if table.rows else 0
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


def _cells(table: Table, column: int) -> list[str]:
    return [row.cells[column] for row in table.rows]


def _numbers(table: Table, column: int, notes: list[str]) -> Array:
    """A column's values, with NaN where one is missing."""
    cells = _cells(table, column)
    mark = _decimal_mark(table, column, cells, notes)
    values = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells):
        number = to_number(cell, mark)
        if number is not None and (number == 0 or 1 / LARGEST_VALUE <= abs(number) <= LARGEST_VALUE):
            values[index] = number
        elif not is_missing(cell):
            if number is not None:
                fault = f"is beyond the sizes 1e-30 to {LARGEST_VALUE:g}. Change the column's unit"
            elif decimal_marks(cell):
                fault = f"does not have the decimal mark '{mark}' of earlier rows. Use one mark in a column"
            else:
                fault = "is not a number. Correct it, or empty the cell to leave the row out"
            where = f"{table.source}, line {table.rows[index].line}"
            raise GdvizError(f"{where}: '{cell[:40]}' in {_label(table, column)} {fault}.")
    return values


def _decimal_mark(table: Table, column: int, cells: list[str], notes: list[str]) -> str:
    """A column's own values come first; where all could be read two ways, the other columns decide."""
    if own := next((marks for marks in map(decimal_marks, cells) if len(marks) == 1), None):
        return own
    doubtful = next((cell for cell in cells if to_number(cell, ".") != to_number(cell, ",")), None)
    if doubtful is None:
        return "."
    others = {mark for other in table.numeric if (mark := settled_mark(_cells(table, other)))}
    if len(others) == 1:
        mark, reason = others.pop(), "as the other columns suggest"
    elif "," in doubtful and table.separator != ";":
        raise GdvizError(
            f"{table.source}: '{doubtful}' in {_label(table, column)} could have a decimal comma or a "
            "thousands mark. Save the numbers without thousands marks, and with a decimal point."
        )
    else:
        mark, reason = "," if "," in doubtful else ".", "with nothing else to go by"
    notes.append(
        f"read '{doubtful}' in {_label(table, column)} as {to_number(doubtful, mark):.12g}, {reason}."
    )
    return mark
