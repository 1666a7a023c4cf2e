"""Whether 1.200 is one and a fifth, or twelve hundred: what the file shows, or else a question."""

import re
from collections.abc import Sequence

import numpy as np

from gdviz.data.cells import Table
from gdviz.data.numerals import decimal_marks, settled_mark, to_number
from gdviz.errors import question

_SAMPLE = 10_000
_OTHER = {".": ",", ",": "."}
_WORDS = {".": "point", ",": "comma"}
_CURRENCY_MARKS = {"R$": ",", "US$": ".", "£": "."}


def is_doubtful(cell: str) -> bool:
    return len(decimal_marks(cell)) == 2 and to_number(cell, ".") != to_number(cell, ",")


def decimal_mark(table: Table, column: int, cells: Sequence[str], *, may_ask: bool) -> tuple[str, str]:
    """The column's decimal mark, and a remark if its own values leave that open."""
    if own := next((marks for marks in map(decimal_marks, cells) if len(marks) == 1), None):
        return own, ""
    if (row := next((row for row, cell in enumerate(cells) if is_doubtful(cell)), None)) is None:
        return ".", ""
    first, sample = cells[row], [*cells[row : row + _SAMPLE], *cells[: min(row, _SAMPLE)]]
    written = "." if "." in first else ","
    found = _by_whole_numbers(sample, written) or _by_currency(first, table.separator)
    if not may_ask and not found:  # As a saved clip read it.
        found = _marks_of_other_columns(table, column) or written, "as the recipe has it"
    found = found or _by_the_rest_of_the_file(table, column, sample, written)
    if not found:
        raise question(
            f"{table.source}, line {table.lines[row]}: '{first}' in {table.label(column)} could have a "
            f"decimal {_WORDS[written]} or a thousands mark.",
            {
                f"for {to_number(first, mark):.12g}": ("--decimal", _WORDS[mark])
                for mark in (_OTHER[written], written)
            },
        )
    mark, reason = found
    return mark, f"read '{first}' in {table.label(column)} as {to_number(first, mark):.12g}, {reason}"


def _by_whole_numbers(cells: Sequence[str], written: str) -> tuple[str, str] | None:
    """Beside 960, 1.200 is twelve hundred; beside 2 and 4, 2.125 is not."""
    whole = [abs(number) for cell in cells if not is_doubtful(cell) and (number := to_number(cell, "."))]
    small = [abs(to_number(cell, written) or 1) for cell in cells if is_doubtful(cell)]
    if not whole:
        return None
    powers_of_ten_apart = np.log10(np.median(whole) / np.median(small))
    if powers_of_ten_apart < 1.2:
        return written, "as the column's whole numbers are of that size"
    return (
        (_OTHER[written], "as the column's whole numbers are in the hundreds")
        if np.median(whole) >= 100
        else None
    )


def _by_currency(cell: str, separator: str) -> tuple[str, str] | None:
    marks = _CURRENCY_MARKS | ({"$": "."} if separator == "," and "," in cell else {})
    return next(((mark, f"as {sign} is written") for sign, mark in marks.items() if sign in cell), None)


def _marks_of_other_columns(table: Table, column: int) -> str:
    """The one decimal mark that they show, or nothing."""
    texts = (table.columns[other] for other in table.numeric if other != column)
    marks = {
        settled_mark(text[:_SAMPLE]) or (_by_currency(text[0], table.separator) or [None])[0]
        for text in texts
        if not isinstance(text, np.ndarray) and text
    } - {None}
    return (marks.pop() or "") if len(marks) == 1 else ""


def _by_the_rest_of_the_file(
    table: Table, column: int, cells: Sequence[str], written: str
) -> tuple[str, str] | None:
    digits = [re.findall(r"[.,](\d{3})", cell)[0] for cell in cells if is_doubtful(cell)]
    is_money = any(re.search(r"[$€]", cell) for cell in cells)
    others = _marks_of_other_columns(table, column)
    if others and others != written:
        return others, "as the other columns suggest"
    # Nobody pads a measurement to 250.000, unless a program gave every column three decimals.
    is_round = all(each.endswith("00" if others else "0") for each in digits)
    first_row = (str(cells[0]) for index, cells in enumerate(table.columns) if index != column)
    is_padded = any(re.fullmatch(rf"-?\d+\{written}\d{{3}}", cell) for cell in first_row)
    if is_money or (is_round and not (is_padded and (others or table.separator == ","))):
        return None
    if others:
        return others, "as the other columns suggest"
    are_eighths = all(int(each) % 125 == 0 for each in digits)
    if are_eighths or written == ("," if table.separator == ";" else "."):
        return written, "as is usual in such a file"
    return None
