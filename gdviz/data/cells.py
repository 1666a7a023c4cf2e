"""What every reader of tables shares: the user's overrides, rows of cells, and the table that results."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gdviz.arrays import Array
from gdviz.errors import listed

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

ROWS_OF_KNOWN_FORMAT = 100
"""A workbook's later rows are taken to be formatted as most of these are."""
MOST_MEGABYTES, MOST_ROWS = 250, 10_000_000


@dataclass(frozen=True)
class Overrides:
    """How the user says to read a file. What is None is detected."""

    separator: str | None = None
    header: int | str | None = None
    """Its line, or "none"."""
    encoding: str | None = None
    worksheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    totals: str | None = None
    hidden_rows: str | None = None
    code_page: str | None = None
    read_as: str | None = None
    """The release that made a clip of this table. Where that guessed, its guess stands."""


class Row(NamedTuple):
    line: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Grid:
    """A file's rows that are not empty, before any is known to be the header."""

    source: str
    rows: list[Row]
    form: str
    """How it was read, in a few words."""
    separator: str = ""
    quotes_first_field: bool = False
    percent: Mapping[int, Collection[int]] = field(default_factory=dict)
    """By column, the lines that a workbook shows as percentages."""
    hidden_lines: Collection[int] = ()
    hidden_columns: Collection[int] = ()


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
    dates: list[int]
    """The columns that hold mostly dates. One such as 11.2023 is numeric too."""
    separator: str = ""
    form: tuple[str, ...] = ()
    """How a file was read, in a few words each."""
    skipped: Mapping[int, str] = field(default_factory=dict)
    """The lines that are neither the header nor data, each with what it was taken for."""
    percent: Mapping[int, Collection[int]] = field(default_factory=dict)
    """The same, for the columns in which most values are."""
    units: Mapping[int, str] = field(default_factory=dict)
    """Those that stand in a row under the header, or after every number of a column."""
    with_suffixes: Collection[int] = ()
    """The columns from whose cells such a unit has been taken off."""
    passed_over: Mapping[int, str] = field(default_factory=dict)
    """The columns that are used only if they are named, each with the reason."""

    @property
    def is_from_a_file(self) -> bool:
        return bool(self.form)

    def name(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def label(self, column: int) -> str:
        return f"'{self.name(column)}'" if self.name(column) else f"column {column + 1}"


def folded(text: str) -> str:
    """Without its case, its accents and its stray spaces."""
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return " ".join("".join(letters).casefold().split())


def lines_in_words(lines: Sequence[int]) -> str:
    if len(lines) > 2 and lines[-1] - lines[0] == len(lines) - 1:
        return f"lines {lines[0]} to {lines[-1]}"
    return f"line{'s' if len(lines) > 1 else ''} {listed(lines, 5)}"
