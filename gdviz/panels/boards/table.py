"""A table whose rows and columns can be revealed one by one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gdviz.graphics.canvas import LARGE, SMALL
from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import Mark, Stroke, label
from gdviz.graphics.text import fitted, typeset
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase

_LEAST_GAP, _LEAST_PITCH = 34, 44


class Column(NamedTuple):
    heading: Phrase
    part: str = "table"
    optional: bool = False
    """Left out where there is no room for it."""


class Row(NamedTuple):
    cells: Sequence[Phrase]
    part: str = "table"
    ruled: bool = False
    optional: bool = False


class Table(Panel):
    """The base of tables. The first column names the rows, and the others hold numbers."""

    aspect = 1.8
    is_read = True
    least_size = (760, 300)

    def contents(self) -> tuple[list[Column], list[Row]]:
        raise NotImplementedError

    def arrange_contents(self) -> None:
        columns, rows = self.contents()
        rows = [Row([column.heading for column in columns]), rows[0]._replace(ruled=True), *rows[1:]]
        while len(rows) * _LEAST_PITCH > self.box.height and any(row.optional for row in rows):
            rows.remove([row for row in rows if row.optional][-1])
        room, kept = self.box.width - 16, list(range(len(columns)))
        units = np.array([[typeset(cell, 1).width for cell in row.cells] for row in rows]).max(axis=0)

        def largest_size() -> float:
            return float((room - _LEAST_GAP * (len(kept) - 1)) / units[kept].sum())

        while largest_size() < SMALL and (spare := [index for index in kept if columns[index].optional]):
            kept.remove(spare[-1])
        self._pitch = min(self.box.height / len(rows), 86)
        self._size = float(np.clip(min(largest_size(), self._pitch / 1.55), SMALL, LARGE))
        widths = units[kept] * self._size * min(1.0, largest_size() / self._size) + 0.01
        gap = min(90, (room - widths.sum()) / max(len(kept) - 1, 1))
        rights = (
            self.box.centre[0] - (widths.sum() + gap * (len(kept) - 1)) / 2 + np.cumsum(widths + gap) - gap
        )
        self._columns = [
            (index, columns[index].part, right - width, right)
            for index, width, right in zip(kept, widths, rights, strict=True)
        ]
        self._rows = rows

    def row_box(self, number: float) -> Box:
        """The headings are row 0. A fraction lies between two rows."""
        top = self.box.centre[1] + self._pitch * (number - len(self._rows) / 2)
        return Box(self._columns[0][2], top, self._columns[-1][3], top + self._pitch)

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        for number, row in enumerate(self._rows):
            y, shown = self.row_box(number).top, state.shown(row.part) * state.shown("table")
            if row.ruled:
                yield Stroke(
                    [np.array([[self._columns[0][2], y], [self._columns[-1][3], y]])], "axis", 2, shown
                )
            for index, part, left, right in self._columns:
                text = fitted(row.cells[index], self._size, right - left, SMALL)
                at = (right if index else left, y + self._pitch / 2)
                yield label(
                    text,
                    at,
                    (-1 if index else 1, 0),
                    "text" if number else "muted",
                    shown * state.shown(part),
                )
