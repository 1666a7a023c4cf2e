"""A file as a table. Each of its lines is the header, a row of data, or skipped for a reason."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gdviz.data.cells import (
    ROWS_OF_KNOWN_FORMAT,
    WORKBOOK_SUFFIXES,
    Grid,
    Overrides,
    Row,
    Table,
    folded,
    lines_in_words,
)
from gdviz.data.dates import mostly_dates
from gdviz.data.header import Header, find_header, given_header
from gdviz.data.names import NUMBER_AND_UNIT
from gdviz.data.numerals import (
    StoredNumber,
    UnsavedFormula,
    decimal_marks,
    has_number,
    is_missing,
    mostly_numbers,
)
from gdviz.data.separated import read_separated
from gdviz.data.summaries import SUMMARY, summary_label
from gdviz.errors import GdvizError, question

_SAMPLE_ROWS = 200
_REMARK = re.compile(r"(?i)# |\*+ ?[a-z]|(sources?|fontes?|fuentes?|notes?|notas?|obs\.?) ?:")
_SOURCE = re.compile(r"(?i)(sources?|fontes?|fuentes?) ?(:|$)")
_TIME = re.compile(r"(\d{1,3}):(?:([0-5]\d):)?([0-5]\d(?:[.,]\d+)?)")
_TITLE, _TOO_SHORT = "a title or units", "a row with too few fields"


def read_table(path: Path, overrides: Overrides, *, is_confirmed: bool = False) -> Table:
    """`is_confirmed` means that a clip has been made of this table, so a doubt is no reason to ask."""
    grid = _grid(path, overrides)
    grid = grid if overrides.header or overrides.read_as else _upright(grid)
    if not (rows := grid.rows):
        raise GdvizError(
            f"{path.name} is empty. It needs rows of numbers, with a column for x and one for y."
        )
    below = overrides.header if isinstance(overrides.header, int) else 0
    sample = [row.cells for row in _sample(rows) if row.line > below and has_number(row.cells)]
    # A table may hold only words.
    sample = sample or [row.cells for row in _sample(rows)[1:] if row.line > below and len(row.cells) > 1]
    if len(sample) < 1:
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
            may_ask=not overrides.read_as,
        )
    else:
        header = given_header(grid, width, overrides.header)
    header = _with_names_from_above(rows, header)
    dates = date_columns(header.names or [""] * width)
    body, skipped = _body(grid, header, width, numeric, dates)
    if not is_confirmed:
        _check_what_is_skipped(grid, len(body), skipped, header_is_given=overrides.header is not None)
    described = [
        row for row in rows[:12] if body and row.line < body[0].line and sum(map(bool, row.cells)) == 2
    ]
    if width == 2 and len(described) > 3 and not (overrides.header or overrides.read_as):
        raise question(
            f"{path.name} begins with {lines_in_words([row.line for row in described])} that describe it, "
            "of which none is plainly the header.",
            {"if it has none": ("--header", "none"), "for the last": ("--header", str(described[-1].line))},
        )
    body = _without_hidden_rows(grid, body, skipped, overrides)
    columns = [[row.cells[column] for row in body] for column in range(width)]
    suffixes = {
        index: suffix
        for index, cells in enumerate(columns)
        if index not in (*numeric, *dates) and (suffix := _take_off_suffix(cells))
    }
    first = list(enumerate(row.line for row in body[:ROWS_OF_KNOWN_FORMAT]))
    percent = {
        index: shown
        for index, shown in grid.percent.items()
        if 0 <= index < width
        and sum(
            1 if line in shown else -1 for row, line in first if isinstance(columns[index][row], StoredNumber)
        )
        > 0
    }
    units = dict.fromkeys(() if overrides.read_as else percent, "%") | header.units | suffixes
    scores = {index: "a score" for index, suffix in suffixes.items() if suffix.startswith("/")}
    for index in (index for index in range(width) if index not in (*numeric, *dates, *suffixes)):
        if unit := _times_as_numbers(columns[index], header.names[index] if header.names else ""):
            suffixes[index], units[index], scores[index] = unit, unit, "times"
    return Table(
        path.name,
        None if header.names is None else [" ".join(name.split()) for name in header.names],
        columns,
        [row.line for row in body],
        sorted([*numeric, *suffixes]),
        dates,
        grid.separator,
        (grid.form, "no header" if header.row is None else f"header on line {rows[header.row].line}"),
        skipped,
        percent,
        units,
        suffixes.keys(),
        scores | dict.fromkeys(grid.hidden_columns, "hidden"),
    )


def _with_names_from_above(rows: list[Row], header: Header) -> Header:
    """In a header of two rows, a name that is merged down stands in the upper one."""
    if not (header.row and header.names) or rows[header.row - 1].line + 1 != rows[header.row].line:
        return header
    above = rows[header.row - 1].cells
    if len(above) < len(header.names) or sum(map(bool, above)) < 2:
        return header
    return header._replace(names=[name or upper for name, upper in zip(header.names, above, strict=False)])


def _without_hidden_rows(
    grid: Grid, body: list[Row], skipped: dict[int, str], answers: Overrides
) -> list[Row]:
    hidden = [row.line for row in body if row.line in grid.hidden_lines] if grid.hidden_lines else []
    if not hidden or answers.hidden_rows == "keep" or (answers.read_as and not answers.hidden_rows):
        return body
    if not answers.hidden_rows:
        raise question(
            f"{grid.source} hides {lines_in_words(hidden)}, by a filter or by hand.",
            {
                f"for the {len(body) - len(hidden)} rows that it shows": ("--hidden-rows", "skip"),
                f"for all {len(body)}": ("--hidden-rows", "keep"),
            },
        )
    skipped |= dict.fromkeys(hidden, "a hidden row")
    return [row for row in body if row.line not in grid.hidden_lines]


def _take_off_suffix(cells: list[str]) -> str:
    """If all values end in one unit, as in 12 kg or 7 / 10, leave only their numbers and return it."""
    found, unit = {}, ""
    for row, cell in enumerate(cells):
        if match := NUMBER_AND_UNIT.fullmatch(cell):
            found[row], unit = match[1], unit or match[2]
            if folded(match[2]).rstrip("s") != folded(unit).rstrip("s"):
                return ""
        elif not (is_missing(cell) or (found and decimal_marks(cell))):
            return ""
    for row, number in found.items():
        cells[row] = number
    return unit


def _times_as_numbers(cells: list[str], name: str) -> str:
    """If all values are times, write 6:18 as 6.3, which it is in minutes or in hours. Return the unit."""
    found = {}
    for row, cell in enumerate(cells):
        if match := _TIME.fullmatch(cell):
            found[row] = [float(part.replace(",", ".")) for part in match.groups() if part]
        elif not is_missing(cell):
            return ""
    if len(lengths := set(map(len, found.values()))) != 1:
        return ""
    is_short = lengths == {3} and not any(parts[0] for parts in found.values())
    for row, parts in found.items():
        cells[row] = StoredNumber(sum(part / 60**place for place, part in enumerate(parts[is_short:])))
    if is_short or re.search(r"(?i)\bm+:s|\bmin", name):
        return "min"
    return "h" if lengths == {3} or re.search(r"(?i)\bh+:m", name) else "min / h"


def _grid(path: Path, overrides: Overrides) -> Grid:
    if (suffix := path.suffix.lower()) in (".numbers", ".xlsb"):
        raise GdvizError(
            f"{path.name} is a kind of workbook that gdviz does not read. Save it as .xlsx or CSV."
        )
    if suffix in WORKBOOK_SUFFIXES:
        from gdviz.data.workbook import read_workbook

        return read_workbook(path, overrides.worksheet)
    return read_separated(path, overrides)


def _upright(grid: Grid) -> Grid:
    """A textbook's table may run sideways: two or three rows, each a name and then many numbers."""
    rows = [row.cells for row in grid.rows[:7] if sum(map(bool, row.cells)) > 1]
    if len(grid.rows) > 6 or len(rows) not in (2, 3) or len(set(map(len, rows))) > 1:
        return grid
    if len(rows[0]) <= 2 * len(rows) or not all(
        mostly_numbers(cells[1:]) and not decimal_marks(cells[0]) for cells in rows
    ):
        return grid
    turned = [Row(number, cells) for number, cells in enumerate(zip(*rows, strict=True), 1) if any(cells)]
    return replace(grid, rows=turned, form=f"{grid.form}, sideways, with each column as a line", percent={})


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
    # A legend under the source may have lines that begin with a number.
    for count, row in enumerate(reversed(rows[-40:]), 1):
        if sum(bool(decimal_marks(cell)) for cell in row.cells) > 1:
            break
        if _SOURCE.match(row.cells[0]):
            skipped |= dict.fromkeys((each.line for each in rows[-count:]), "a footnote")
            del rows[-count:]
            break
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
    has_its_values = bool(numeric) and all(
        column < len(cells) and decimal_marks(cells[column]) for column in numeric
    )
    is_a_remark = _REMARK.match(first) and not (has_its_values and first[0] in "*#")
    # As in "Pass rate, 62%" under a column of words.
    lacks_values = bool(numeric) and not any(cells[column] for column in numeric if column < len(cells))
    is_a_result = lacks_values and has_number(cells) and 2 * sum(map(bool, cells)) <= len(cells) + 1
    return "a footnote" if is_lone_text or is_a_remark or is_a_result else None


def _reason_to_skip(grid: Grid, row: Row, width: int, value_columns: list[int]) -> str | None:
    """Why a row among the data is not data, if that shows without reading its numbers."""
    cells = row.cells
    if _REMARK.match(cells[0]) and not has_number(cells[1:]):
        return "a remark"
    values = [
        cells[column] for column in value_columns if column < len(cells) and not is_missing(cells[column])
    ]
    if values and summary_label(values[0]):
        return SUMMARY
    if values and len(value_columns) > 1 and not re.search(r"[\d=#]", "".join(values)):
        return "a remark"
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
