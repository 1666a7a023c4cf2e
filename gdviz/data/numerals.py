"""Numbers as people write them in tables: with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable

_MISSING = {
    "",
    "na",
    "n/a",
    "nan",
    "null",
    "none",
    "#n/a",
    "#n/d",
    "n/d",
    "nd",
    "<na>",
    "-",
    "–",
    "—",
    "?",
    ".",
}
_UNIT = r"(?:R\$|US\$|[$€£%])"
_DECORATION = re.compile(rf"(?:(?<=^[+-])|^){_UNIT}\s*|\s*{_UNIT}$")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands}\s'’]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_NOT_KEPT = {".": re.compile(r"[,\s'’]"), ",": re.compile(r"[.\s'’]")}


class Stored(str):
    """A number that a workbook holds as one, so that there is no doubt of its decimal mark."""

    __slots__ = ()


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def _bare(cell: str) -> str:
    """Without a currency or percent sign, and with an accountant's brackets turned into a minus."""
    if cell[:1].isdigit() and cell[-1].isdigit():
        return cell
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    return _DECORATION.sub("", cell.replace("−", "-"))


def decimal_marks(cell: str) -> str:
    """The decimal marks with which `cell` is a number: none, one or both of "." and ","."""
    if isinstance(cell, Stored):
        return ".,"
    bare = _bare(cell)
    return "".join(mark for mark in ".," if _PATTERNS[mark].fullmatch(bare))


def mostly_numbers(cells: Iterable[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return bool(filled) and 2 * sum(bool(decimal_marks(cell)) for cell in filled) >= len(filled)


def settled_mark(cells: Iterable[str]) -> str | None:
    """The one decimal mark that a column's own values allow, if they settle it."""
    found = {marks for marks in map(decimal_marks, cells) if len(marks) == 1}
    return found.pop() if len(found) == 1 else None


def to_number(cell: str, mark: str) -> float | None:
    if isinstance(cell, Stored):
        return float(cell)
    bare = _bare(cell)
    if not _PATTERNS[mark].fullmatch(bare):
        return None
    return float(_NOT_KEPT[mark].sub("", bare).replace(",", "."))
