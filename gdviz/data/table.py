"""A file as a table: which of its rows is the header, and which hold the data."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gdviz.data.cells import WORKBOOK_SUFFIXES, Overrides, Row, Table
from gdviz.data.numerals import decimal_marks, is_missing, mostly_numbers
from gdviz.data.separated import read_separated
from gdviz.errors import GdvizError

_SAMPLE_ROWS = 200
_SUMMARY = re.compile(
    r"(?i)(grand |sub)?(totals?|totais|totales|sum|soma|suma|mean|average|m[eé]dia|promedio)\b"
)


_UNIT = re.compile(r"(?i)|[(\[].*[)\]]|.*[$€£%°²³/].*|[kcm]?[mgl]|s|h|min|usd|eur|brl|un(it|idade?)s?")


def read_table(path: Path, overrides: Overrides) -> Table:
    separator, form, rows = _rows(path, overrides)
    if not rows:
        raise GdvizError(
            f"{path.name} is empty. It needs rows of numbers, with a column for x and one for y."
        )
    below = overrides.header if isinstance(overrides.header, int) else 0
    sample = [row for row in _sample(rows) if row.line > below and _has_number(row.cells)]
    if not sample:
        raise GdvizError(f"{path.name} has no rows of numbers. It needs a column for x and one for y.")
    width = Counter(len(row.cells) for row in reversed(sample)).most_common(1)[0][0]
    columns = zip(*(row.cells for row in sample if len(row.cells) == width), strict=True)
    numeric = [index for index, cells in enumerate(columns) if mostly_numbers(cells)]
    if overrides.header is None:
        names, header, first = _header(path.name, rows, width, numeric)
    else:
        names, header, first = _given_header(path.name, rows, width, overrides.header)
    last = len(rows)
    while last > first and _is_footer(rows[last - 1].cells, numeric):
        last -= 1
    body = [
        row.cells if len(row.cells) == width else _fitted(path.name, row, width) for row in rows[first:last]
    ]
    return Table(
        path.name,
        None if names is None else list(names),
        [[cells[column] for cells in body] for column in range(width)],
        [row.line for row in rows[first:last]],
        numeric,
        separator,
        (form, "no header" if header is None else f"header on line {rows[header].line}"),
        [rows[index].line for index in (*range(first), *range(last, len(rows))) if index != header],
    )


def _rows(path: Path, overrides: Overrides) -> tuple[str, str, list[Row]]:
    """The separator, a few words on what was read, and the rows."""
    if (suffix := path.suffix.lower()) in (".xls", ".ods", ".numbers"):
        raise GdvizError(
            f"{path.name} is a kind of workbook that gdviz does not read. Save it as .xlsx or CSV."
        )
    if suffix in WORKBOOK_SUFFIXES:
        from gdviz.data.workbook import read_workbook

        sheet, rows = read_workbook(path, overrides.worksheet)
        return "", f"worksheet '{sheet}'", rows
    separator, rows = read_separated(path, overrides)
    return separator, "separated by " + {"\t": "tabs", " ": "spaces"}.get(separator, f"'{separator}'"), rows


def _sample(rows: list[Row]) -> list[Row]:
    return rows[:: max(1, len(rows) // _SAMPLE_ROWS)]


def _has_number(cells: Sequence[str]) -> bool:
    return any(map(decimal_marks, cells))


_Header = tuple[Sequence[str] | None, int | None, int]
"""The columns' names, the index of their row, and that of the first row of data."""


def _given_header(source: str, rows: list[Row], width: int, line: int | str) -> _Header:
    if line == "none":
        return None, None, 0
    if (index := next((index for index, row in enumerate(rows) if row.line == line), None)) is None:
        raise GdvizError(f"{source}, line {line} is empty. Give --header the line of the columns' names.")
    names = rows[index].cells
    if len(names) < width - 1 or any(names[width:]):
        raise _header_mismatch(source, rows[index], width)
    return _with_every_name(source, rows, width, index, index + 1)


def _header(source: str, rows: list[Row], width: int, numeric: list[int]) -> _Header:
    if list(rows[0].cells) == ["", *map(str, range(width - 1))]:  # What pandas writes for unnamed columns.
        return rows[0].cells, 0, 1
    names, header, first, mixed = None, 0, 0, None
    for index, row in enumerate(rows):
        cells = row.cells
        if len(cells) >= width and not any(cells[width:]):
            cells = cells[:width]
            filled = [cells[column] for column in numeric if not is_missing(cells[column])]
            numbers = sum(bool(decimal_marks(cell)) for cell in filled)
            if filled and numbers == len(filled) and (names or len(filled) > 1 or len(numeric) < 3):
                break
            if numbers and len(filled) > 1:
                mixed = mixed or row
                continue
        if _could_be_names(cells, width, numeric):
            under_header = names is not None and row.line == rows[first - 1].line + 1
            if not (names and under_header and _are_units(cells, names)):
                names, header = cells, index
            first, mixed = index + 1, None
    else:
        index = 0
    if names is None and mixed:
        raise GdvizError(
            f"{source}, line {mixed.line} mixes numbers and text, so it could be the header or a row. "
            f"Give --header {mixed.line} if it is the header, or correct the value."
        )
    if names is None:
        if index and sum(map(bool, rows[index - 1].cells)) > 1:
            raise _header_mismatch(source, rows[index - 1], width)
        return None, None, index
    return _with_every_name(source, rows, width, header, first)


def _with_every_name(source: str, rows: list[Row], width: int, header: int, first: int) -> _Header:
    names, body = list(rows[header].cells[:width]), rows[first:]
    names[0] = names[0].removeprefix("# ")  # NumPy writes its header as a comment.
    if len(names) == width:
        return names, header, first
    if not any(any(row.cells[width - 1 :]) for row in body):  # Each row ends in a separator.
        return [*names, ""], header, first
    if len({row.cells[0] for row in body}) < len(body):
        raise _header_mismatch(source, rows[header], width)
    return ["", *names], header, first  # R leaves out the name of its row labels.


def _could_be_names(cells: Sequence[str], width: int, numeric: list[int]) -> bool:
    named = sum(map(bool, cells))
    return len(cells) in (width, width - 1) and named >= max(2, len(numeric) - 1) and not _has_number(cells)


def _are_units(cells: Sequence[str], above: Sequence[str]) -> bool:
    """Whether a second row of words belongs to the header above it, which is then no title."""
    return sum(map(bool, above)) > 2 or all(_UNIT.fullmatch(cell) for cell in cells)


def _header_mismatch(source: str, row: Row, width: int) -> GdvizError:
    return GdvizError(
        f"{source}, line {row.line} has {sum(map(bool, row.cells))} names, but the rows have {width} fields. "
        "Name each column once; with decimal commas, separate the columns with ';'."
    )


def _is_footer(cells: Sequence[str], numeric: list[int]) -> bool:
    label = next(cell for cell in cells if cell)
    footnote = sum(map(bool, cells)) == 1 and not decimal_marks(label) and not is_missing(label)
    return footnote or (bool(numeric) and _SUMMARY.match(label) is not None)


def _fitted(source: str, row: Row, width: int) -> Sequence[str]:
    """A row that was cut short gets only empty cells, because nothing says which of them is absent."""
    if any(row.cells[width:]):
        raise GdvizError(
            f"{source}, line {row.line} has {len(row.cells)} fields, and the other rows have {width}. "
            "Look for a stray separator, or a decimal comma without quotes."
        )
    return row.cells[:width] if len(row.cells) > width else [""] * width
