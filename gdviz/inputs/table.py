"""A text file as a table of cells: its separator, its header and its rows of data."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import clevercsv

from gdviz.errors import GdvizError
from gdviz.files import read_text
from gdviz.inputs.numerals import decimal_marks, is_missing

MOST_MEGABYTES = 100
_SAMPLE_ROWS = 200
_SUMMARY = re.compile(
    r"(?i)(grand |sub)?(totals?|totais|totales|sum|soma|suma|mean|average|m[eé]dia|promedio)\b"
)


_UNIT = re.compile(r"(?i)|[(\[].*[)\]]|.*[$€£%°²³/].*|[kcm]?[mgl]|s|h|min|usd|eur|brl|un(it|idade?)s?")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    source: str
    separator: str
    names: list[str] | None
    """None when the file has no header."""
    rows: list[Row]
    """A row that was cut short has only empty cells, because nothing says which of them is absent."""
    numeric: list[int]
    """The columns that hold mostly numbers."""
    skipped: list[int]
    """The lines that were taken for a title, units, a total or a footnote."""


def read_table(path: Path) -> Table:
    separator, rows = _split(path.name, _text(path))
    if not rows:
        raise GdvizError(
            f"{path.name} is empty. It needs rows of numbers, with a column for x and one for y."
        )
    sample = [row for row in _sample(rows) if _has_number(row.cells)]
    if not sample:
        raise GdvizError(f"{path.name} has no rows of numbers. It needs a column for x and one for y.")
    width = Counter(len(row.cells) for row in reversed(sample)).most_common(1)[0][0]
    columns = zip(*(row.cells for row in sample if len(row.cells) == width), strict=True)
    numeric = [index for index, cells in enumerate(columns) if _mostly_numbers(cells)]
    names, header, first = _header(path.name, rows, width, numeric)
    last = len(rows)
    while last > first and _is_footer(rows[last - 1].cells, numeric):
        last -= 1
    body = [_fitted(path.name, row, width) for row in rows[first:last]]
    skipped = [rows[index].line for index in (*range(first), *range(last, len(rows))) if index != header]
    return Table(path.name, separator, names, body, numeric, skipped)


def _text(path: Path) -> str:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise GdvizError(f"{path.name} is a workbook. Save the sheet as CSV and give that file.")
    return read_text(path, MOST_MEGABYTES)


def _split(source: str, text: str) -> tuple[str, list[Row]]:
    lines = io.StringIO(text, newline=None).readlines()
    if lines and (declared := re.match(r'(?i)"?sep=(.)', lines[0])):
        separator, lines[0] = declared[1], "\n"
    else:
        # The last lines, because a title at the top is not part of the table.
        filled = [line[:2000] for line in lines[-_SAMPLE_ROWS:] if re.search(r"\d", line)]
        sample = filled[len(filled) // 4 :][-40:]
        candidates = _candidates(sample)
        dialect = clevercsv.Sniffer().sniff("".join(sample), delimiters=candidates) if sample else None
        separator = dialect.delimiter if dialect and dialect.delimiter else candidates[0]
    if separator == " ":
        lines = [line.strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
        return separator, [row for row in rows if any(row.cells)]
    except csv.Error as error:
        raise GdvizError(f"{source}, line {reader.line_num}: {error}. Look for an unclosed quote.") from error


def _candidates(sample: list[str]) -> list[str]:
    """The marks that may be the separator. Where another one is on most lines, commas are decimal."""
    unquoted = [re.sub(r'"[^"]*"', "", line).strip("\n") for line in sample]
    if common := [mark for mark in ";\t|" if 2 * sum(mark in line for line in unquoted) > len(sample)]:
        return common
    spaced_numbers = sum(
        bool(re.fullmatch(r"\s*(?:[-+\d.,eE]*\d\s+)+[-+\d.,eE]*\d\s*", line)) for line in unquoted
    )
    return [" "] if 2 * spaced_numbers > len(sample) else [",", " "]


def _sample(rows: list[Row]) -> list[Row]:
    return rows[:: max(1, len(rows) // _SAMPLE_ROWS)]


def _has_number(cells: list[str]) -> bool:
    return any(map(decimal_marks, cells))


def _mostly_numbers(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return bool(filled) and 2 * sum(bool(decimal_marks(cell)) for cell in filled) >= len(filled)


def _header(
    source: str, rows: list[Row], width: int, numeric: list[int]
) -> tuple[list[str] | None, int | None, int]:
    """The columns' names, the index of their row, and that of the first row of data."""
    if rows[0].cells == ["", *map(str, range(width - 1))]:  # What pandas writes for unnamed columns.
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
            "Put a letter in every column's name, or correct the value."
        )
    if names is None:
        _refuse_misfit_header(source, rows[:index], width)
        return None, None, index
    if len(names) < width:
        body = rows[first:]
        if not any(any(row.cells[width - 1 :]) for row in body):  # Each row ends in a separator.
            return [*names, ""], header, first
        if len({row.cells[0] for row in body}) < len(body):
            _refuse_misfit_header(source, rows[:first], width)
        return ["", *names], header, first  # R leaves out the name of its row labels.
    return names, header, first


def _could_be_names(cells: list[str], width: int, numeric: list[int]) -> bool:
    named = sum(map(bool, cells))
    return len(cells) in (width, width - 1) and named >= max(2, len(numeric) - 1) and not _has_number(cells)


def _are_units(cells: list[str], above: list[str]) -> bool:
    """Whether a second row of words belongs to the header above it, which is then no title."""
    return sum(map(bool, above)) > 2 or all(_UNIT.fullmatch(cell) for cell in cells)


def _refuse_misfit_header(source: str, above: list[Row], width: int) -> None:
    if above and (named := sum(map(bool, above[-1].cells))) > 1:
        raise GdvizError(
            f"{source}, line {above[-1].line} has {named} names, but the rows have {width} fields. "
            "Name each column once; with decimal commas, separate the columns with ';'."
        )


def _is_footer(cells: list[str], numeric: list[int]) -> bool:
    label = next(cell for cell in cells if cell)
    footnote = sum(map(bool, cells)) == 1 and not decimal_marks(label) and not is_missing(label)
    return footnote or (bool(numeric) and _SUMMARY.match(label) is not None)


def _fitted(source: str, row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    if any(row.cells[width:]):
        raise GdvizError(
            f"{source}, line {row.line} has {len(row.cells)} fields, and the other rows have {width}. "
            "Look for a stray separator, or a decimal comma without quotes."
        )
    return Row(row.line, row.cells[:width] if len(row.cells) > width else [""] * width)
