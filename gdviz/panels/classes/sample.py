"""A few rows of a table that has too many features to be drawn."""

import numpy as np

from gdviz.facts.classes import in_turns
from gdviz.panels.boards.table import Column, Row, Table
from gdviz.panels.classes.base import SoftmaxPanel
from gdviz.phrases import Phrase, plain, tinted

_MOST_FEATURES, _ROWS = 6, 6


class SampleRows(SoftmaxPanel, Table):
    """The classes take turns, after the example that is followed. Its part "other-rows" is all but that."""

    parts = ("table", "other-rows")

    def contents(self) -> tuple[list[Column], list[Row]]:
        data, notation, example = self.run.data, self.notation, self.classes.example
        names, others = data.x_names[:_MOST_FEATURES], in_turns(data.y)
        columns = [Column(notation.column(data.y_name, short=True))]
        columns += [
            Column(notation.column(name, short=True), optional=place > 0) for place, name in enumerate(names)
        ]

        def cells(row: int) -> list[Phrase]:
            values = (notation.number(value, digits=6) for value in data.x[row, : len(names)])
            return [notation.class_key(int(data.y[row])), *values, tinted(plain("…"), "muted")][
                : len(columns)
            ]

        columns += [Column(plain("…"))] * (len(data.x_names) > len(names))
        rest = np.roll(others, -int(data.y[example]) - 1)[: _ROWS - 1]
        return columns, [
            Row(cells(example)),
            *(Row(cells(row), "other-rows", optional=True) for row in rest if row != example),
        ]
