"""A column of cells as numbers, in the format that the column itself settles."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from gdviz.arrays import Array
from gdviz.data.cells import ROWS_OF_KNOWN_FORMAT, Overrides, Table
from gdviz.data.dataset import Elapsed
from gdviz.data.dates import DateError, time_elapsed
from gdviz.data.decimals import decimal_mark, is_doubtful
from gdviz.data.names import NUMBER_AND_UNIT
from gdviz.data.numerals import (
    ABSENT,
    StoredNumber,
    UnsavedFormula,
    decimal_marks,
    is_missing,
    to_number,
)
from gdviz.errors import GdvizError

LARGEST_VALUE = 1e30
_ONLY_PLAIN = {mark: re.compile(rf"[0-9eE+\n{mark}-]*") for mark in ".,"}


@dataclass
class ColumnReader:
    """It reads a table's columns as numbers, and keeps what it assumed for the note to the user."""

    table: Table
    answers: Overrides = Overrides()  # noqa: RUF009
    any_size: bool = False
    """For a recorded path, whose values may be huge or infinite, and are never dates."""
    remarks: list[str] = field(default_factory=list)
    """What was assumed, and units that the file does not make plain."""
    dates: dict[int, Elapsed] = field(default_factory=dict)
    """Of the columns that were read."""
    _marks_seen: set[str] = field(default_factory=set)

    @property
    def form(self) -> list[str]:
        """What was found of decimal commas in the columns that were read."""
        if "," not in self._marks_seen:
            return []
        return ["decimal commas and points" if len(self._marks_seen) > 1 else "decimal commas"]

    def holds_dates(self, column: int) -> bool:
        """Naming the decimal mark makes 11.2023 a number."""
        return column in self.table.dates and not (self.answers.decimal and column in self.table.numeric)

    def read(self, column: int) -> Array:
        """With NaN where a value is missing."""
        cells = self.table.columns[column]
        if isinstance(cells, np.ndarray):
            values = cells
        elif self.holds_dates(column) and not self.any_size:
            return self._elapsed(column, cells)
        else:
            values = self._parsed(column, cells)
            self._check_percentages(column, cells, values)
            if column in self.table.percent and not self.answers.read_as:
                # Among percentages, an unformatted 0.07 is 7%, and so is an unformatted 7.
                shown = self.table.percent[column]
                is_fraction = [
                    isinstance(cell, StoredNumber)
                    and (
                        row >= ROWS_OF_KNOWN_FORMAT or self.table.lines[row] in shown or abs(values[row]) < 1
                    )
                    for row, cell in enumerate(cells)
                ]
                # Without rounding, 0.07 would become 7.000000000000001.
                values = np.where(is_fraction, np.round(100 * values, 12), values)
        if self.any_size:
            return values
        sizes = np.abs(values)
        out_of_range = np.flatnonzero((sizes > LARGEST_VALUE) | ((sizes > 0) & (sizes < 1 / LARGEST_VALUE)))
        if out_of_range.size:
            raise self._fault(
                column, int(out_of_range[0]), "is beyond the sizes 1e-30 to 1e30. Change the column's unit"
            )
        return values

    def _elapsed(self, column: int, cells: Sequence[str]) -> Array:
        try:
            values, elapsed = time_elapsed(cells, self.answers.date_order)
        except DateError as error:
            raise self._fault(column, *error.args) from None
        self.dates[column] = elapsed
        cure = " (--decimal point reads them as numbers)" if column in self.table.numeric else ""
        self.remarks.append(
            f"read the dates in {self.table.label(column)} as {elapsed.unit} since {elapsed.since}{cure}"
        )
        return values

    def _check_percentages(self, column: int, cells: Sequence[str], values: Array) -> None:
        label = self.table.label(column)
        if "%" in "".join(cells):
            bare = (
                index
                for index in np.flatnonzero((values != 0) & (np.abs(values) < 1)).tolist()
                if "%" not in cells[index] and column not in self.table.percent
            )
            if (index := next(bare, None)) is not None:
                fault = "has no percent sign, and other rows have one. Write the whole column one way"
                raise self._fault(column, int(index), fault)
            self.remarks.append(f"{label} is in percent, so 5% is 5")
        elif column in self.table.percent:
            self.remarks.append(f"{label} is in percent, so 5% is {'0.05' if self.answers.read_as else 5}")

    def _parsed(self, column: int, cells: Sequence[str]) -> Array:
        is_text = self.table.separator and not any(isinstance(cell, StoredNumber) for cell in cells[:50])
        text = "\n".join(cells if is_text else (cell for cell in cells if not isinstance(cell, StoredNumber)))
        mark = self._decimal_mark(column, cells) if "." in text or "," in text else "."
        if "'" in text and not self.answers.decimal and not re.search(r"[.,]|'\d+'", text):
            self.remarks.append(f"took the apostrophes in {self.table.label(column)} for thousands marks")
        if mark in text:
            self._marks_seen.add(mark)
        if _ONLY_PLAIN[mark].fullmatch(text):  # The usual case, which NumPy reads ten times as fast.
            with_points = (cell.replace(",", ".") for cell in cells) if mark == "," else cells
            with suppress(ValueError):
                return np.array([cell or "nan" for cell in with_points], float)
        values, cells = np.full(len(cells), np.nan), _without_stray_units(cells, mark)
        # People who fill in a form type 1,76 or 1.84, and neither has a second reading.
        may_mix = cache(lambda: not any(map(is_doubtful, cells)))
        for index, cell in enumerate(cells):
            if (number := to_number(cell, mark)) is not None or (
                (own := decimal_marks(cell)) and may_mix() and (number := to_number(cell, own[0])) is not None
            ):
                values[index] = number
            elif self.any_size and cell.lower().lstrip("+-") == "inf":
                values[index] = np.inf
            elif isinstance(cell, UnsavedFormula):
                raise GdvizError(
                    f"{self.table.source} has no saved values for the formulas in {self.table.label(column)} "
                    f"(line {self.table.lines[index]}). Open it in a spreadsheet program, and save it."
                )
            elif decimal_marks(cell):
                source = "--decimal" if self.answers.decimal else "other rows"
                raise self._fault(
                    column,
                    index,
                    f"does not have the decimal mark '{mark}' of {source}. Use one mark in a column",
                )
            elif not (is_missing(cell) or ABSENT.fullmatch(cell)):
                raise self._fault(
                    column, index, "is not a number. Correct it, or empty the cell to leave the row out"
                )
        return values

    def _fault(self, column: int, index: int, fault: str) -> GdvizError:
        table = self.table
        cell = str(table.columns[column][index])[:40]
        return GdvizError(
            f"{table.source}, line {table.lines[index]}: '{cell}' in {table.label(column)} {fault}."
        )

    def _decimal_mark(self, column: int, cells: Sequence[str]) -> str:
        """--decimal does not bind a column that is plainly written the other way."""
        if given := self.answers.decimal:
            is_other = all(decimal_marks(cell) != given and not is_doubtful(cell) for cell in cells)
            return {".": ",", ",": "."}[given] if is_other else given
        mark, remark = decimal_mark(self.table, column, cells, may_ask=not self.answers.read_as)
        self.remarks += [remark] if remark else []
        return mark


def _without_stray_units(cells: Sequence[str], mark: str) -> Sequence[str]:
    """Some people type 61 kg where the rest type 68. One unit is dropped, if the numbers are of one size."""
    found = {row: match for row, cell in enumerate(cells) if (match := NUMBER_AND_UNIT.fullmatch(cell))}
    units = {match[2].lower() for match in found.values() if not decimal_marks(match[0])}
    bare = (
        [abs(number) for cell in cells[:200] if (number := to_number(cell, mark))] if len(units) == 1 else []
    )
    sizes = (abs(to_number(match[1], (decimal_marks(match[1]) or mark)[0]) or 0) for match in found.values())
    if not bare or not all(min(bare) / 2 <= size <= 2 * max(bare) for size in sizes):
        return cells
    return [found[row][1] if row in found else cell for row, cell in enumerate(cells)]
