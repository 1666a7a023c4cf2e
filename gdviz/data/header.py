"""Which of a file's rows is its header, and which name belongs to which column."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gdviz.data.cells import Grid, Row
from gdviz.data.dates import is_date
from gdviz.data.numerals import counts_rows, decimal_marks, has_number, is_missing
from gdviz.errors import GdvizError, question

_UNIT = re.compile(r"(?i)|[(\[].*[)\]]|.*[$€£%°²³/].*|[kcm]?[mgl]|s|h|min|usd|eur|brl|un(it|idade?)s?")
_YEAR = re.compile(r"19[5-9]\d|20[0-4]\d")
_SPLIT_NUMBER = re.compile(r"[-+R$€£ ]*\d+(\.\d{3})*,(\d+|\d{3}\.\d+)[%$€ ]*")


class Header(NamedTuple):
    names: Sequence[str] | None
    row: int | None
    first_of_data: int
    units: dict[int, str] = {}
    """From a row under it."""


def given_header(grid: Grid, width: int, line: int | str) -> Header:
    rows = grid.rows
    if line == "none":
        fitting = (
            index
            for index, row in enumerate(rows)
            if len(row.cells) >= width and not any(row.cells[width:]) and has_number(row.cells)
        )
        return Header(None, None, next(fitting, 0))
    if (index := next((index for index, row in enumerate(rows) if row.line == line), None)) is None:
        raise GdvizError(
            f"{grid.source}, line {line} is empty. Give --header the line of the columns' names."
        )
    names = rows[index].cells
    if len(names) < width - 1 or any(names[width:]):
        raise _mismatch(grid, rows[index], width)
    return _header_at(grid, width, index, index + 1, is_confirmed=True)


def find_header(
    grid: Grid, width: int, numeric: list[int], dates: list[int], *, is_confirmed: bool, may_ask: bool
) -> Header:
    """`is_confirmed` accepts a first field that counts the rows as their index, if there is a doubt."""
    rows = grid.rows
    if list(rows[0].cells) == ["", *map(str, range(width - 1))]:  # What pandas writes for unnamed columns.
        return Header(rows[0].cells, 0, 1)
    if not (numeric or dates):  # In a table of words, nothing but its place tells the header.
        full = (index for index, row in enumerate(rows) if len(row.cells) == width and any(row.cells[1:]))
        first = next(full, 0)
        return _header_at(grid, width, first, first + 1, is_confirmed=True)
    # The loop stops at the first row of data, and the last row of names before it is the header.
    names, header, first, mixed = None, 0, 0, None
    for index, row in enumerate(rows):
        cells = row.cells
        if names is None and cells[0].endswith(":") and has_number(cells) and index < len(rows) // 3:
            continue  # As in "Group: 3" on a worksheet.
        if len(cells) >= width and not any(cells[width:]):
            cells = cells[:width]
            filled = [cells[column] for column in numeric if not is_missing(cells[column])]
            numbers = sum(bool(decimal_marks(cell)) for cell in filled)
            below = [each.cells for each in rows[index + 1 : index + 6] if len(each.cells) >= width]
            if names is None and _are_numbered_headings(grid, row, below, numeric, may_ask=may_ask):
                return _header_at(grid, width, index, index + 1, is_confirmed=is_confirmed)
            if (
                names is None
                and sum(map(bool, cells)) == 1
                and below
                and _could_be_names(below[0], width, numeric)
            ):
                continue  # A title, though it may be a number.
            if filled and numbers == len(filled) and (names or len(filled) > 1 or len(numeric) < 3):
                break
            is_unfilled = names is not None and not filled and any(cells[column] for column in numeric)
            if is_unfilled or any(is_date(cells[column]) for column in dates):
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
    if names is not None and _is_prose(grid, header, index, width):
        return Header(None, None, index)
    if names is None and mixed:
        raise GdvizError(
            f"{grid.source}, line {mixed.line} mixes numbers and text, so it could be the header or a row. "
            f"Give --header {mixed.line} if it is the header, or correct the value."
        )
    if names is None:
        if (
            index
            and sum(map(bool, rows[index - 1].cells)) > 1
            and not _is_prose(grid, index - 1, index, width)
        ):
            raise _mismatch(grid, rows[index - 1], width)
        return Header(None, None, index)
    # Nearer to the data, a row of words with another number of fields is the header, and does not fit.
    for row in rows[first:index]:
        if sum(map(bool, row.cells)) > width and not has_number(row.cells):
            raise _mismatch(grid, row, width)
    return _header_at(grid, width, header, first, is_confirmed=is_confirmed)


def _header_at(grid: Grid, width: int, header: int, first: int, *, is_confirmed: bool) -> Header:
    """The header with a name for each column. It may lack one, for row labels or an empty last column."""
    names = list(grid.rows[header].cells[:width])
    # NumPy writes its header as a comment, but "# of rooms" is a name.
    names[0] = re.sub(r"^# (?!(?:of|d[eoa]s?) )", "", names[0])
    if len(names) == width:
        under = grid.rows[header + 1].cells if first > header + 1 else ()
        units = {
            index: cell.strip("()[] ") for index, cell in enumerate(under) if cell and _UNIT.fullmatch(cell)
        }
        return Header(names, header, first, units)
    if len(names) < width - 1:
        raise _mismatch(grid, grid.rows[header], width)
    body = [row.cells for row in grid.rows[first:] if len(row.cells) >= width]
    if not any(any(cells[width - 1 :]) for cells in body):  # Each row ends in a separator.
        return Header([*names, ""], header, first)
    # R leaves out the name of its row labels. A number that a comma has split looks much the same.
    labels = [cells[0] for cells in body]
    are_labels = len(set(labels)) == len(labels) and (grid.quotes_first_field or not has_number(labels))
    may_be_split = grid.separator == "," and any(
        all(_SPLIT_NUMBER.fullmatch(f"{cells[left]},{cells[right]}") for cells in body)
        for left, right in pairwise(range(width))
    )
    has_a_space_for_a_tab = grid.separator == "\t" and len(" ".join(names).split()) == width
    if (may_be_split or has_a_space_for_a_tab) and not (is_confirmed or grid.quotes_first_field):
        cure = f" If the first field labels the rows, give --header {grid.rows[header].line}."
        raise _mismatch(grid, grid.rows[header], width, cure if are_labels or counts_rows(labels) else "")
    if not (are_labels or counts_rows(labels)):
        raise _mismatch(grid, grid.rows[header], width)
    return Header(["", *names], header, first)


def _could_be_names(cells: Sequence[str], width: int, numeric: list[int]) -> bool:
    named = sum(map(bool, cells))
    return len(cells) in (width, width - 1) and named >= max(2, len(numeric) - 1) and not has_number(cells)


def _is_prose(grid: Grid, line: int, first_of_data: int, width: int) -> bool:
    """Between spaces any sentence splits into fields. A description runs on, and stands apart."""
    rows = grid.rows
    stands_apart = rows[first_of_data].line > rows[line].line + 1
    is_a_sentence = rows[line].cells[-1].endswith((".", ":"))
    return grid.separator == " " and (
        is_a_sentence or (stands_apart and line >= 2 and len(rows[line].cells) != width)
    )


def _are_numbered_headings(
    grid: Grid, row: Row, below: list[Sequence[str]], numeric: list[int], *, may_ask: bool
) -> bool:
    """Columns may be named by years, by 1, 2, 3 or by 10, 20, 30. If such a row is like the rest, it asks."""
    cells = [row.cells[column] for column in numeric]
    if len(below) < 2 or not len(set(cells)) == len(cells) > 1 or not all(cell.isdecimal() for cell in cells):
        return False
    numbers, others = list(map(int, cells)), [other[column] for other in below for column in numeric]
    has_a_word = any(
        cell and column not in numeric and not is_date(cell) for column, cell in enumerate(row.cells)
    )
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if all(map(_YEAR.fullmatch, cells)):
        years_below = sum(bool(_YEAR.fullmatch(cell)) for cell in others)
        if not any(re.fullmatch(r"\d{4}", cell) for cell in others):
            return True
        is_header, is_doubtful = has_a_word and not years_below, 2 * years_below < len(others)
    else:
        has_fractions_below = all(
            any(re.search(r"[.,]\d*[1-9]", other[column]) for other in below) for column in numeric
        )
        counts = steps == {1} and numbers[0] <= 1
        is_header = counts and has_a_word and (len(cells) > 2 or has_fractions_below)
        is_doubtful = len(steps) == 1 and len(cells) > 2 and (has_a_word or has_fractions_below)
    if may_ask and is_doubtful and not is_header:
        raise question(
            f"{grid.source}, line {row.line}: '{', '.join(row.cells[:6])}' could be the columns' "
            "names, or a row of data.",
            {"if it is the header": ("--header", str(row.line)), "if it is data": ("--header", "none")},
        )
    return is_header


def _are_units(cells: Sequence[str], above: Sequence[str]) -> bool:
    """Whether a second row of words gives units, so that the row above is the header and not a title."""
    return sum(map(bool, above)) > 2 or all(_UNIT.fullmatch(cell) or cell[:1] == "±" for cell in cells)


def _mismatch(grid: Grid, row: Row, width: int, cure: str = "") -> GdvizError:
    names = sum(map(bool, row.cells))
    if names > width:
        cause = "If each record is wrapped over several lines, join them. If that line is no header, give "
        cause += "--header none."
    elif grid.separator == ",":
        cause = "A decimal comma or a thousands mark needs quotes round its number, or ';' between columns."
    else:
        cause = "Name each column once, or give --header none."
    return GdvizError(
        f"{grid.source}, line {row.line} has {names} names, but the rows have {width} fields. {cause}{cure}"
    )
