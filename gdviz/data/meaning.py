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
from gdviz.data.numerals import counts_rows, decimal_marks, is_missing, to_number

Kind = Literal["quantity", "whole number", "category", "date", "identifier"]

_FIRST_ROWS = 300
"""They mostly show that a column is no identifier or class, which spares a pass over the rest."""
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
        return name_and_unit(self.header)[1] or own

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
        is_unnamed = self.table.names is not None and not self.header
        if is_unnamed or "identifier" in sorts:
            # "Ticket price" and "price index" measure something, and "index" with decimals does too.
            is_measured = sorts & {"measure", "target"} and not re.search(r"(?i)(?:\b|_)id\b", self.header)
            if is_unnamed or not (is_measured or (numbers is None and self._has_fractions)):
                return (
                    "counts the rows" if self._counts_rows else "no name" if is_unnamed else "an identifier"
                )
        if numbers is None:
            return "codes" if self._has_codes else ""
        if (
            sorts & {"measure", "target"}
            or self.unit
            or not self.header
            or len(np.unique(numbers)) < len(numbers)
        ):
            return ""
        is_in_order = len(numbers) >= _LEAST_ROWS_OF_A_COUNTER and bool((np.diff(numbers) == 1).all())
        if is_in_order or ("numbering" in sorts and self._counts_rows):
            return "counts the rows"
        # Such numbers have one length, and unlike prices or counts are seldom round.
        digits = {len(str(cell).removesuffix(".0")) for cell in self._filled(self.cells[:_FIRST_ROWS])}
        are_codes = len(digits) == 1 and 2 * (numbers % 10 == 0).sum() < len(numbers) and numbers.min() >= 0
        is_narrow = np.ptp(numbers) < 0.02 * numbers.max()
        least = 4 if "numbering" in sorts else 7 if is_narrow else 9
        is_padded = any(re.fullmatch(r"0\d{2,}", str(cell)) for cell in self.cells[:_FIRST_ROWS])
        return "an identifier" if are_codes and (min(digits) >= least or is_padded) else ""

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

    @staticmethod
    def _filled(cells: Sequence[str] | Array) -> list[str] | Array:
        if isinstance(cells, np.ndarray):
            return np.asarray(cells[~np.isnan(cells)])
        return [cell for cell in cells if cell[:1].isdigit() or not is_missing(cell)]

    def _distinct(self, cells: Sequence[str] | Array) -> int:
        if isinstance(cells, np.ndarray):
            return len(np.unique(self._filled(cells)))
        numbers = ((cell, to_number(cell, (decimal_marks(cell) or ".")[0])) for cell in set(cells))
        return len({cell if number is None else number for cell, number in numbers if not is_missing(cell)})

    @cached_property
    def _whole_numbers(self) -> Array | None:
        """Its values, if all are whole. A word among them is left for the reader to complain of."""
        for cells in (self.cells[:_FIRST_ROWS], self.cells):
            filled = self._filled(cells)
            if isinstance(filled, list):
                if self._has_codes or re.search(
                    r"[^\d\n+-]", re.sub(r"(?m)^[^\d\n]*$|\.0?$", "", "\n".join(filled))
                ):
                    return None
                filled = [cell for cell in filled if cell.lstrip("+-").replace(".", "", 1).isdecimal()]
            numbers = np.array(filled, float)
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
        return counts_rows(self.cells)


def columns_of(table: Table) -> list[Column]:
    return [Column(table, index) for index in range(len(table.columns))]
