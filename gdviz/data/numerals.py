"""Numbers as people write them in tables: with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable

import numpy as np

from gdviz.arrays import Array

_MISSING = {
    *("", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"),
    *("nd", "n/d", "#n/d", "s/d"),
    *("-", "--", "–", "—", "?", ".", "..", "...", "…"),
}
ABSENT = re.compile(
    r"(?i)(?:abs|absent|ausente|falta|faltou|n\.?p|nc|ex|excused|exempt|exent[oa]|withdrawn|baja|"
    r"(?:transferid|dispensad|evadid|retirad)[oa])\.?"
)
"""What stands for a mark that was not given."""
_UNIT = r"(?:R\$|US\$|[$€£%])"
_DECORATION = re.compile(rf"(?:(?<=^[-+(])|^)\s*{_UNIT}\s*|\s*{_UNIT}(?=\)?$)|(?<=\d) ?(?:\[\w{{1,3}}\])+$")
_DASHES = str.maketrans("−–—‐‑", "-----")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands}\s'’]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_THOUSANDS_MARKS = {".": re.compile(r"[,\s'’]"), ",": re.compile(r"[.\s'’]")}


class StoredNumber(str):
    """A number that a workbook holds as one, so that there is no doubt of its decimal mark."""

    __slots__ = ()


class UnsavedFormula(str):
    """A formula in a workbook that holds no value for it. It counts as a number that cannot be read."""

    __slots__ = ()

    def __new__(cls) -> "UnsavedFormula":
        return super().__new__(cls, "=")


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def _bare(cell: str) -> str:
    """Without a currency, a percent sign or a footnote's [1]. Brackets are a minus, and `$ -` is zero."""
    if cell[:1].isdigit() and cell[-1].isdigit():
        return cell
    bare = _DECORATION.sub("", cell.translate(_DASHES))
    if bare == "-" and len(cell) > 1:
        return "0"
    return "-" + bare[1:-1] if bare.startswith("(") and bare.endswith(")") else bare


def decimal_marks(cell: str) -> str:
    """The decimal marks with which `cell` is a number: none, one or both of "." and ","."""
    if isinstance(cell, StoredNumber | UnsavedFormula):
        return ".,"
    bare = _bare(cell)
    return "".join(mark for mark in ".," if _PATTERNS[mark].fullmatch(bare))


def has_number(cells: Iterable[str]) -> bool:
    return any(map(decimal_marks, cells))


def counts_rows(cells: Iterable[str] | Array) -> bool:
    """Whether the cells are 1, 2, 3 and so on, or from 0, in any order and with few left out."""
    texts = [f"{cell:.12g}" for cell in cells] if isinstance(cells, np.ndarray) else list(cells)
    numbers = [int(text) for cell in texts if (text := cell.removesuffix(".")).isdecimal() and len(text) < 10]
    is_whole = len(set(numbers)) == len(numbers) > 1 and len(numbers) >= 0.6 * len(texts)
    return is_whole and min(numbers) <= 1 and max(numbers) <= 1.2 * len(texts)


def mostly_numbers(cells: Iterable[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return bool(filled) and 2 * sum(bool(decimal_marks(cell)) for cell in filled) >= len(filled)


def settled_mark(cells: Iterable[str]) -> str | None:
    """The one decimal mark that a column's own values allow, if they settle it."""
    found = {marks for marks in map(decimal_marks, cells) if len(marks) == 1}
    return found.pop() if len(found) == 1 else None


def to_number(cell: str, mark: str) -> float | None:
    if isinstance(cell, StoredNumber):
        return float(cell)
    bare = _bare(cell)
    if not _PATTERNS[mark].fullmatch(bare):
        return None
    return float(_THOUSANDS_MARKS[mark].sub("", bare).replace(",", "."))
