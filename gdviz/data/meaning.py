"""What a table's columns are. Each gets a kind, from all its values and its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from gdviz.arrays import Array
from gdviz.data.categories import Categories, categories_in
from gdviz.data.cells import Table
from gdviz.data.names import name_and_unit, sorts_of
from gdviz.data.numerals import (
    UnsavedFormula,
    counts_rows,
    decimal_marks,
    is_missing,
    settled_mark,
    to_number,
)

Kind = Literal["quantity", "whole number", "category", "date", "identifier"]

_FIRST_ROWS = 300
"""They mostly show that a column is no identifier or class, which spares a pass over the rest."""
_ROWS_COMPARED = 10_000
_LEAST_ROWS_OF_A_COUNTER = 5
_CURRENCY = re.compile(r"R\$|US\$|[$€£%]")


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    index: int

    @property
    def cells(self) -> Sequence[str] | Array:
        return self.table.columns[self.index]

    @property
    def header(self) -> str:
        return self.table.name(self.index)

    @property
    def label(self) -> str:
        return self.table.label(self.index)

    @cached_property
    def sorts(self) -> set[str]:
        return sorts_of(self.header)

    @property
    def unit(self) -> str:
        """From its header, or else from its cells."""
        signs = (
            set() if isinstance(self.cells, np.ndarray) else set(_CURRENCY.findall("".join(self.cells[:20])))
        )
        own = self.table.units.get(self.index) or (signs.pop() if len(signs) == 1 else "")
        named = name_and_unit(self.header)[1]
        return own if ":" in named and own else named or own

    @property
    def is_numeric(self) -> bool:
        return self.index in self.table.numeric

    @cached_property
    def categories(self) -> Categories | None:
        return categories_in(self.table, self.index)

    @cached_property
    def kind(self) -> Kind:
        if self.index in self.table.dates or self.is_a_year:
            return "date"
        if not self.is_numeric:
            return "category" if self.categories else "identifier"
        if self.what_it_identifies:
            return "identifier"
        return "quantity" if self._whole_numbers is None else "whole number"

    @property
    def is_a_year(self) -> bool:
        if not self.is_numeric or "year" not in self.sorts or (numbers := self._whole_numbers) is None:
            return False
        return bool(((numbers > 1500) & (numbers < 2200)).all())

    @cached_property
    def what_it_identifies(self) -> str:
        """Why a column of numbers is no measurement, in a few words; or empty."""
        sorts, numbers = self.sorts, self._whole_numbers
        # "Ticket price" measures something, and so does an "id" with decimals.
        is_measured = sorts & {"measure", "target"} and not re.search(r"(?i)(?:\b|_)id\b", self.header)
        if "identifier" in sorts and not (is_measured or (numbers is None and self._has_fractions)):
            return "counts the rows" if self._counts_rows else "an identifier"
        if numbers is None:
            is_formatted = "code" in sorts and not (is_measured or self._has_fractions)
            return "codes" if self._has_codes or is_formatted else ""
        if is_measured or self.unit or not self.table.names:
            return ""
        is_in_order = len(numbers) >= _LEAST_ROWS_OF_A_COUNTER and bool((np.diff(numbers) == 1).all())
        if is_in_order or ((sorts & {"numbering", "code", "index"} or not self.header) and self._counts_rows):
            return "counts the rows"
        is_a_series = any("year" in sorts_of(name) for name in self.table.names) or self.table.dates
        if is_a_series and not sorts and len(set(np.sign(np.diff(numbers)))) == 1 and self.index:
            return ""  # Such as a country's population, year by year.
        is_narrow = np.ptp(numbers) < 0.02 * numbers.max()
        least = 4 if sorts & {"numbering", "code"} else 7 if is_narrow or "count" in sorts else 9
        is_padded = any(re.fullmatch(r"0\d{2,}", str(cell)) for cell in self.cells[:_FIRST_ROWS])
        return "an identifier" if self._code_length >= (1 if is_padded else least) else ""

    @cached_property
    def _code_length(self) -> int:
        """The digits of its numbers, if they look like codes: of one length, and seldom round. Else 0."""
        if (numbers := self._whole_numbers) is None or numbers.min() < 0:
            return 0
        digits = {len(str(cell).removesuffix(".0")) for cell in self._filled(self.cells[:_FIRST_ROWS])}
        may_repeat = "code" in self.sorts
        if len(digits) > 1 or 2 * (numbers % 10 == 0).sum() >= len(numbers):
            return 0
        return digits.pop() if may_repeat or len(np.unique(numbers)) == len(numbers) else 0

    @property
    def may_identify(self) -> bool:
        """Whether its name and its values leave open if it counts something, or numbers the rows."""
        if self.kind != "whole number" or self.sorts & {"measure", "target"} or self.unit or not self.header:
            return False
        has_named_rows = len(self.table.numeric) < len(self.table.columns) and len(self.cells) > 4
        is_unique = "numbering" in self.sorts and self._distinct(self.cells) == len(self.cells)
        return "code" in self.sorts or (has_named_rows and (is_unique or self._code_length >= 5))

    @cached_property
    def why_secondary(self) -> str:
        """Why a measure is chosen only for want of others, in a few words; or empty."""
        first = self._distinct(self.cells[:_FIRST_ROWS])
        named = [index for index, name in enumerate(self.table.names or ()) if name]
        if named and not named[0] <= self.index <= named[-1]:  # Between names, it is under a merged one.
            return "no name"
        if "fitted" in self.sorts or re.search(r"^%$|\w ?= ?\w.*[/*×·+−-]", self.header):
            return "worked out from others"
        if first == 1 and self.value_count == 1 and not isinstance(self.cells[0], UnsavedFormula):
            return "one value"
        if "group" in self.sorts and self.kind == "whole number" and 2 * first <= len(self.cells):
            return "" if self.unit or self.sorts & {"count", "target"} else "groups"
        return "an uncertainty" if "uncertainty" in self.sorts else ""

    @cached_property
    def first_values(self) -> Array:
        """Of a few rows, roughly read, with NaN for what is no number."""
        if isinstance(cells := self.cells[:60], np.ndarray):
            return cells
        mark = settled_mark(cells) or "."
        return np.array([to_number(cell, mark) for cell in cells], float)

    @cached_property
    def value_count(self) -> int:
        """How many different values it has, or some number over a dozen."""
        if self.categories:
            return len(self.categories.names)
        first = self._distinct(self.cells[:_FIRST_ROWS])
        return first if first > 12 else self._distinct(self.cells)

    @property
    def can_be_classes(self) -> bool:
        return self.kind not in ("date", "identifier") and self.value_count == 2

    @property
    def holds_remarks(self) -> bool:
        """Whether it has words in only a few rows."""
        first = self.cells[:_FIRST_ROWS]
        return not self.is_numeric and 2 * len(self._filled(first)) < len(first)

    @staticmethod
    def _filled(cells: Sequence[str] | Array) -> list[str] | Array:
        if isinstance(cells, np.ndarray):
            return np.asarray(cells[~np.isnan(cells)])
        if "".join(cells).isdecimal():
            return list(filter(None, cells))
        return [cell for cell in cells if cell[:1].isdigit() or not is_missing(cell)]

    def _distinct(self, cells: Sequence[str] | Array) -> int:
        if isinstance(cells, np.ndarray):
            return len(np.unique(self._filled(cells)))
        numbers = ((cell, to_number(cell, (decimal_marks(cell) or ".")[0])) for cell in set(cells))
        return len({cell if number is None else number for cell, number in numbers if not is_missing(cell)})

    @cached_property
    def _whole_numbers(self) -> Array | None:
        """Its first values, if all are whole. A word among them is left for the reader to complain of."""
        for cells in (self.cells[:_FIRST_ROWS], self.cells):
            filled = self._filled(cells)
            if isinstance(filled, list) and not "".join(filled).isdecimal():
                if self._has_codes or re.search(
                    r"[^\d\n+-]", re.sub(r"(?m)^[^\d\n]*$|\.0?$", "", "\n".join(filled))
                ):
                    return None
                filled = [cell for cell in filled if cell.lstrip("+-").replace(".", "", 1).isdecimal()]
            numbers = np.array(filled[:_ROWS_COMPARED] if isinstance(filled, list) else filled, float)
            if not len(numbers) or not np.isfinite(numbers).all() or (numbers % 1).any():
                return None
        return numbers

    @property
    def _has_fractions(self) -> bool:
        cells = self._filled(self.cells[:_FIRST_ROWS])
        return isinstance(cells, np.ndarray) or any(
            re.fullmatch(r"-?\d+[.,](?!\d{3}$)\d+", cell) for cell in cells
        )

    @cached_property
    def _has_codes(self) -> bool:
        """Cells such as B 12 among numbers are no typing errors, if there are several."""
        if isinstance(cells := self._filled(self.cells[:_FIRST_ROWS]), np.ndarray):
            return False
        codes = {cell for cell in cells if re.match(r"[^\W\d].*\d", cell) and not decimal_marks(cell)}
        return len(codes) > max(1, len(cells) / 10)

    @property
    def _counts_rows(self) -> bool:
        return len(set(first := self.cells[:_FIRST_ROWS])) > len(first) / 2 and counts_rows(self.cells)


def columns_of(table: Table) -> list[Column]:
    return [Column(table, index) for index in range(len(table.columns))]
