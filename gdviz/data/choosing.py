"""Which of a table's columns are x and y, and why the others are not."""

import re
from collections.abc import Iterator

import numpy as np

from gdviz.data.cells import Table, folded
from gdviz.data.dataset import AS_IN_RELEASE_0_2, Columns
from gdviz.data.numerals import UnsavedFormula, counts_rows, decimal_marks, is_missing
from gdviz.errors import GdvizError

MOST_FEATURES = 200
_INDEX_NAME = re.compile(
    r"|#|id|idx|index|indice|rows?|rownames?|row\.names|linha|fila|obs|no\.|unnamed: \d+"
)
_COUNTER_NAME = re.compile(
    r"(.*[_ .])?(id|no|n[°r]|nro|num|numero|number)\.?|n\.?o?|i|pos(ition|icao|icion)?\.?|ite?m|cas[eo]|"
    r"ord(er|em|en)|seq|serial|sn|line|linea|obs(\.|ervation|ervacao|ervacion)|sample|amostra|muestra|"
    r"student|aluno|alumno|subject|sujeito|sujeto|record|registro|cod(e|igo|\.)?|id[_ ].*"
)


def choose(table: Table, given: Columns, remembered: Columns | None) -> tuple[list[int], int]:
    """The x columns and the y column. Those not given come from the recipe, if the table still has them."""
    x_columns = [_find(table, wanted, "--x") for wanted in given.x]
    y_column = None if given.y is None else _find(table, given.y, "--y")
    usable = _as_in_release_0_2(table) if remembered == AS_IN_RELEASE_0_2 else _features(table)
    if remembered and has_columns(table, remembered):
        *earlier_x, earlier_y = (
            _find(table, wanted, "--x") for wanted in (*remembered.x, remembered.y or "")
        )
        if y_column is None and earlier_y not in x_columns:
            y_column = earlier_y
        x_columns = x_columns or [column for column in earlier_x if column != y_column]
    free = [column for column in usable if column not in x_columns]
    y_column = next(reversed(free), None) if y_column is None else y_column
    x_columns = x_columns or [column for column in free if column != y_column]
    # With no other feature, x is a date, or else a column that counts the rows.
    spare = [column for column in (*table.dates, *value_columns(table)) if column != y_column]
    if y_column is None or not (x_columns := x_columns or spare[:1]):
        found = ", ".join(map(table.label, table.numeric)) or "none"
        raise GdvizError(
            f"{table.source} needs two columns of numbers besides an index (found: {found}). "
            f"{_examples_of_non_numbers(table)}Check its values, or give --separator, --x and --y. "
            "A column of words is used only if --x or --y names it."
        )
    if len({*x_columns, y_column}) <= len(x_columns):
        raise GdvizError("a column is named twice by --x and --y. Use each column once.")
    if len(x_columns) > MOST_FEATURES:
        raise GdvizError(
            f"{table.source} has over {MOST_FEATURES} features, the limit. Choose some with --x."
        )
    return x_columns, y_column


def _examples_of_non_numbers(table: Table) -> str:
    others = (column for column in range(len(table.columns)) if column not in (*table.numeric, *table.dates))
    samples = [(column, str(table.columns[column][0])[:30]) for column in others if len(table.lines)]
    return "".join(
        f"'{cell}' in {table.label(column)} is not a number. "
        for column, cell in [sample for sample in samples if re.search(r"\d", sample[1])][:2]
    )


def has_columns(table: Table, columns: Columns) -> bool:
    return columns.y is not None and all(len(_matches(table, each)) == 1 for each in (*columns.x, columns.y))


def as_remembered(table: Table, x_columns: list[int], y_column: int) -> Columns:
    def spelled(column: int) -> str:
        name = table.name(column)
        return name if name and _matches(table, name) == [column] else str(column + 1)

    return Columns(tuple(map(spelled, x_columns)), spelled(y_column))


def value_columns(table: Table) -> list[int]:
    """The numeric columns that are not named as an index."""
    return [
        column
        for column in table.numeric
        if not (table.names and _INDEX_NAME.fullmatch(folded(table.name(column))))
    ]


def unused_columns(table: Table, used: list[int]) -> Iterator[tuple[int, str]]:
    """Each unused column that is not empty, with the reason."""
    values, features = value_columns(table), _features(table)
    for column, cells in enumerate(table.columns):
        if column in used or not (table.name(column) or isinstance(cells, np.ndarray) or any(cells)):
            continue
        if column in table.dates:
            yield column, "dates"
        elif column not in table.numeric:
            yield column, "few or no numbers"
        elif column in features:
            yield column, "not chosen"
        elif column in values or counts_rows(cells):
            yield column, "counts the rows"
        else:
            yield column, "an index" if table.name(column) else "no name"


def _features(table: Table) -> list[int]:
    values = value_columns(table)

    def is_counter(column: int) -> bool:
        name = re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", table.name(column))
        is_first = column == table.numeric[0] or column == values[0]
        return is_first and bool(_COUNTER_NAME.fullmatch(folded(name))) and counts_rows(table.columns[column])

    return [column for column in values if column not in table.dates and not is_counter(column)]


def _as_in_release_0_2(table: Table) -> list[int]:
    """The columns that release 0.2.0 took for features, so that its recipes make the same clips.

    It took counters and months too, and did not read a dash, `$ -` or an unsaved formula.
    """

    def was_numeric(column: int) -> bool:
        filled = [cell for cell in table.columns[column][:200] if not is_missing(cell)]
        unread = sum(not decimal_marks(cell) or not re.search(r"^[^–—‐‑]*\d", cell) for cell in filled)
        return 2 * unread <= len(filled) and not any(isinstance(cell, UnsavedFormula) for cell in filled[:1])

    return list(filter(was_numeric, value_columns(table)))


def _matches(table: Table, wanted: str) -> list[int]:
    names = table.names or []
    matches = [index for index, name in enumerate(names) if name == wanted]
    matches = matches or [index for index, name in enumerate(names) if folded(name) == folded(wanted)]
    is_number = re.fullmatch(r"\d{1,9}", wanted.strip()) and 1 <= int(wanted) <= len(table.columns)
    return matches or ([int(wanted) - 1] if is_number else [])


def _find(table: Table, wanted: str, flag: str) -> int:
    if len(matches := _matches(table, wanted)) > 1:
        raise GdvizError(
            f"{table.source} has several columns named '{wanted}'. Give {flag} a column's number."
        )
    if not matches:
        named = f"one of {', '.join(repr(name) for name in table.names if name)}, or " if table.names else ""
        raise GdvizError(
            f"{table.source} has no column '{wanted}'. Give {flag} {named}a number from 1 to "
            f"{len(table.columns)}."
        )
    return matches[0]
