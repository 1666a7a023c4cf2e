"""A column of cells as numbers, in the format that the column itself settles."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from gdviz.arrays import Array
from gdviz.data.cells import Table
from gdviz.data.numerals import Stored, decimal_marks, is_missing, settled_mark, to_number
from gdviz.errors import GdvizError

LARGEST_VALUE = 1e30
_ONLY_PLAIN = {mark: re.compile(rf"[0-9eE+\n{mark}-]*") for mark in ".,"}


@dataclass
class Values:
    table: Table
    decimal: str | None
    """The mark that the user named for every column."""
    any_size: bool = False
    guesses: list[str] = field(default_factory=list)
    _commas: set[bool] = field(default_factory=set)

    @property
    def form(self) -> list[str]:
        """What was found of decimal commas in the columns that were read."""
        if True not in self._commas:
            return []
        return ["decimal commas and points" if len(self._commas) > 1 else "decimal commas"]

    def of(self, column: int) -> Array:
        """With NaN where a value is missing."""
        cells = self.table.columns[column]
        values = cells if isinstance(cells, np.ndarray) else self._parsed(column, cells)
        if self.any_size:
            return values
        sizes = np.abs(values)
        if (
            odd := np.flatnonzero((sizes > LARGEST_VALUE) | ((sizes > 0) & (sizes < 1 / LARGEST_VALUE)))
        ).size:
            raise self._fault(
                column, int(odd[0]), "is beyond the sizes 1e-30 to 1e30. Change the column's unit"
            )
        return values

    def _parsed(self, column: int, cells: Sequence[str]) -> Array:
        text = "\n".join(cell for cell in cells if not isinstance(cell, Stored))
        mark = self.decimal or (self._mark(column, cells) if "." in text or "," in text else ".")
        if mark in text:
            self._commas.add(mark == ",")
        if _ONLY_PLAIN[mark].fullmatch(text):  # The usual case, which NumPy reads ten times as fast.
            with suppress(ValueError):
                return np.array([cell.replace(",", ".") or "nan" for cell in cells], float)
        values = np.full(len(cells), np.nan)
        for index, cell in enumerate(cells):
            if (number := to_number(cell, mark)) is not None:
                values[index] = number
            elif self.any_size and cell.lower().lstrip("+-") == "inf":
                values[index] = np.inf
            elif decimal_marks(cell):
                source = "--decimal" if self.decimal else "other rows"
                raise self._fault(
                    column,
                    index,
                    f"does not have the decimal mark '{mark}' of {source}. Use one mark in a column",
                )
            elif not is_missing(cell):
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

    def _mark(self, column: int, cells: Sequence[str]) -> str:
        """A column's own values come first; where all could be read two ways, the other columns decide."""
        table = self.table
        if own := next((marks for marks in map(decimal_marks, cells) if len(marks) == 1), None):
            return own
        doubtful = next((cell for cell in cells if to_number(cell, ".") != to_number(cell, ",")), None)
        if doubtful is None:
            return "."
        texts = (table.columns[other] for other in table.numeric if other != column)
        others = {
            mark
            for text in texts
            if not isinstance(text, np.ndarray) and (mark := settled_mark(text[:10_000]))
        }
        if len(others) == 1:
            mark, reason = others.pop(), "as the other columns suggest"
        elif "," in doubtful and table.separator != ";":
            raise GdvizError(
                f"{table.source}: '{doubtful}' in {table.label(column)} could have a decimal comma or a "
                "thousands mark. Give --decimal comma or --decimal point."
            )
        else:
            mark, reason = "," if "," in doubtful else ".", "with nothing else to go by"
        number = to_number(doubtful, mark)
        self.guesses.append(
            f"read '{doubtful}' in {table.label(column)} as {number:.12g}, {reason} (--decimal overrides)"
        )
        return mark
