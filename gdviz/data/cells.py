"""What every reader of tables shares: the user's overrides, rows of cells, and the table that results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gdviz.arrays import Array

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")

MOST_MEGABYTES, MOST_ROWS = 250, 10_000_000


@dataclass(frozen=True)
class Overrides:
    """None leaves a matter to the reader."""

    separator: str | None = None
    header: int | str | None = None
    """Its line, or "none"."""
    encoding: str | None = None
    worksheet: str | None = None


class Row(NamedTuple):
    line: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Table:
    source: str
    names: list[str] | None
    """None when there is no header."""
    columns: Sequence[Sequence[str] | Array]
    """Each as text, or as numbers already, with NaN where one is missing."""
    lines: Sequence[int]
    numeric: list[int]
    """The columns that hold mostly numbers."""
    separator: str = ""
    form: tuple[str, ...] = ()
    """How it was read, in a few words each."""
    skipped: Sequence[int] = ()
    """The lines that were taken for a title, units, a total or a footnote."""

    def label(self, column: int) -> str:
        return f"'{self.names[column]}'" if self.names and self.names[column] else f"column {column + 1}"
