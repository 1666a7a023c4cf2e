"""A file as a table. Each of its lines is the header, a row of data, or skipped for a reason."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gdviz.data.cells import WORKBOOK_SUFFIXES, Grid, Overrides, Row, Table, lines_in_words
from gdviz.data.dates import mostly_dates
from gdviz.data.header import Header, find_header, given_header
from gdviz.data.numerals import UnsavedFormula, decimal_marks, has_number, is_missing, mostly_numbers
from gdviz.data.separated import read_separated
from gdviz.data.summaries import SUMMARY, summary_label
from gdviz.errors import GdvizError

_SAMPLE_ROWS = 200
_REMARK = re.compile(r"(?i)# |\*+ ?[a-z]|(sources?|fontes?|fuentes?|notes?|notas?|obs\.?) ?:")
_TITLE, _TOO_SHORT = "a title or units", "a row with too few fields"


def read_table(path: Path, overrides: Overrides, *, is_confirmed: bool = False) -> Table:
    """`is_confirmed` means that a clip has been made of this table, so a doubt is no reason to ask."""
    grid = _grid(path, overrides)
    if not (rows := grid.rows):
        raise GdvizError(
            f"{path.name} is empty. It needs rows of numbers, with a column for x and one for y."
        )
    below = overrides.header if isinstance(overrides.header, int) else 0
    sample = [row.cells for row in _sample(rows) if row.line > below and has_number(row.cells)]
    if not sample:
        raise GdvizError(f"{path.name} has no rows of numbers. It needs a column for x and one for y.")
    width = _width(rows, sample)
    sampled = list(zip(*(cells for cells in sample if len(cells) == width), strict=True))
    numeric = [index for index, cells in enumerate(sampled) if mostly_numbers(cells)]

    def date_columns(names: Sequence[str]) -> list[int]:
        return [
            index
            for index, cells in enumerate(sampled)
            if mostly_dates(cells, names[index], is_numeric=index in numeric)
        ]

    if overrides.header is None:
        # Stray cells beside the table need no names.
        full = [index for index in numeric if 2 * sum(map(bool, sampled[index])) > len(sampled[index])]
        header = find_header(
            grid,
            width,
            full if len(full) > 1 else numeric,
            date_columns([""] * width),
            is_confirmed=is_confirmed,
        )
    else:
        header = given_header(grid, width, overrides.header)
    dates = date_columns(header.names or [""] * width)
    body, skipped = _body(grid, header, width, numeric, dates)
    if not is_confirmed:
        _check_what_is_skipped(grid, len(body), skipped, header_is_given=overrides.header is not None)
    return Table(
        path.name,
        None if header.names is None else list(header.names),
        [[row.cells[column] for row in body] for column in range(width)],
        [row.line for row in body],
        numeric,
        dates,
        grid.separator,
        (grid.form, "no header" if header.row is None else f"header on line {rows[header.row].line}"),
        skipped,
        grid.percent,
    )


def _grid(path: Path, overrides: Overrides) -> Grid:
    if (suffix := path.suffix.lower()) in (".numbers", ".xlsb"):
        raise GdvizError(
            f"{path.name} is a kind of workbook that gdviz does not read. Save it as .xlsx or CSV."
        )
    if suffix in WORKBOOK_SUFFIXES:
        from gdviz.data.workbook import read_workbook

        return read_workbook(path, overrides.worksheet)
    return read_separated(path, overrides)


def _sample(rows: list[Row]) -> list[Row]:
    return rows[:: max(1, len(rows) // _SAMPLE_ROWS)]


def _width(rows: list[Row], sample: list[Sequence[str]]) -> int:
    """The number of fields in most rows; or in the header, if it names a last column of remarks."""
    usual = Counter(map(len, reversed(sample))).most_common(1)[0][0]
    named = {len(row.cells) for row in rows[:20] if all(row.cells) and not has_number(row.cells)}
    longer = [cells for cells in sample if len(cells) > usual]
    if longer and len(longer[0]) in named and not any(has_number(cells[usual:]) for cells in longer):
        return len(longer[0])
    return usual


def _body(
    grid: Grid, header: Header, width: int, numeric: list[int], dates: list[int]
) -> tuple[list[Row], dict[int, str]]:
    above, rows = grid.rows[: header.first_of_data], grid.rows[header.first_of_data :]
    skipped = {row.line: _TITLE for index, row in enumerate(above) if index != header.row}
    while rows and (reason := _reason_to_skip_last_row(rows[-1].cells, numeric)):
        skipped[rows.pop().line] = reason
    body, value_columns = [], sorted({*numeric, *dates})
    names = None if header.row is None else tuple(grid.rows[header.row].cells)
    for row in rows:
        cells = row.cells
        # Most rows begin their values with a digit, and need no closer look.
        if (
            len(cells) == width
            and value_columns
            and cells[value_columns[0]].lstrip("-")[:1].isdigit()
            and cells != names
        ):
            body.append(row)
        elif cells == names:
            skipped[row.line] = "the header again"
        elif reason := _reason_to_skip(grid, row, width, value_columns):
            skipped[row.line] = reason
        else:
            body.append(Row(row.line, (*cells, *[""] * width)[:width]))
    return body, dict(sorted(skipped.items()))


def _reason_to_skip_last_row(cells: Sequence[str], numeric: list[int]) -> str | None:
    first = next(cell for cell in cells if cell)
    if numeric and summary_label(first) and any(isinstance(cell, UnsavedFormula) for cell in cells):
        return SUMMARY
    is_lone_text = sum(map(bool, cells)) == 1 and not decimal_marks(first) and not is_missing(first)
    return "a footnote" if is_lone_text or _REMARK.match(first) else None


def _reason_to_skip(grid: Grid, row: Row, width: int, value_columns: list[int]) -> str | None:
    """Why a row among the data is not data, if that shows without reading its numbers."""
    cells = row.cells
    if _REMARK.match(cells[0]) and not has_number(cells[1:]):
        return "a remark"
    if any(summary_label(cells[column]) for column in value_columns[:1] if column < len(cells)):
        return SUMMARY
    if any(cells[width:]):
        raise GdvizError(
            f"{grid.source}, line {row.line} has {len(cells)} fields, and the other rows have {width}. "
            "Look for a stray separator, or a decimal comma without quotes."
        )
    # Nothing tells which field a short row lacks, unless all that is absent is text at its end.
    return _TOO_SHORT if len(cells) <= max(value_columns, default=-1) else None


def _check_what_is_skipped(grid: Grid, kept: int, skipped: dict[int, str], *, header_is_given: bool) -> None:
    def holding_numbers(reason: str, least: int) -> list[int]:
        rows = (row for row in grid.rows if skipped.get(row.line) == reason) if skipped else ()
        return [row.line for row in rows if sum(bool(decimal_marks(cell)) for cell in row.cells) >= least]

    if len(short := holding_numbers(_TOO_SHORT, 1)) > max(2, kept / 4):
        raise GdvizError(
            f"{grid.source} has too few fields on {lines_in_words(short)}. If a record is wrapped over "
            "several lines, join them; otherwise give each row a field for every column."
        )
    if not header_is_given and len(above := holding_numbers(_TITLE, 2)) > max(2, kept / 4):
        raise GdvizError(
            f"{grid.source} has other rows of numbers above its table ({lines_in_words(above)}). "
            "Give --header the line of the names of the table that you mean, or delete the other one."
        )
