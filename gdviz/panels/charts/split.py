"""The examples as a block of dots, from which the validation set moves aside."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import ramp
from gdviz.graphics.labels import kept_within
from gdviz.graphics.marks import Dots, Mark, label
from gdviz.graphics.text import Text, fitted
from gdviz.narration.notation import DIAMOND
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain, tinted

_MOST_DOTS = 2000


class ValidationSplit(Panel):
    """For a table that is too wide to plot: a dot for each example, or for an even sample of a long one."""

    parts = ("data", "held-out")
    needs_data = True
    defaults = {"data": "wave", "validation": 0.3}
    aspect = 1.8
    least_size = (600, 300)

    def arrange_contents(self) -> None:
        held = self.run.trace.held_out
        self._names = (
            self._name("label.held-out", len(held), "held-out"),
            self._name("label.training", self.run.coordinates.rows, "text"),
        )
        is_held = np.isin(np.arange(self.run.coordinates.rows + len(held)), held)
        self._total = self._name("label.rows", len(is_held), "text")
        self._is_held = is_held = is_held[:: -(-len(is_held) // _MOST_DOTS)]
        room = self.box.inset(20, 90, 20, 90)
        # Side by side the two blocks need a gap, and each may have a column that is not full.
        height = min(
            range(1, 80),
            key=lambda rows: max(rows / room.height, (len(is_held) / rows + 4) / room.width),
        )
        self._pitch = min(room.height / height, room.width / (len(is_held) / height + 4), 130)

        def block(count: int, first_column: int = 0) -> Array:
            columns, rows = np.divmod(np.arange(count), height)
            return np.asarray(self._pitch * np.column_stack([columns + first_column, rows]), float)

        self._together, self._apart = block(len(is_held)), np.zeros((len(is_held), 2))
        self._apart[~is_held] = block(training := int((~is_held).sum()))
        self._apart[is_held] = block(len(is_held) - training, -(-training // height) + 2)
        for places in (self._together, self._apart):
            places += room.centre - places.max(axis=0) / 2

    def _name(self, word: str, count: int, role: str) -> Text:
        words = (*self.notation.word(word), *plain(": "), *self.notation.count(count))
        return fitted(tinted(words, role), NORMAL, 0.46 * self.box.width, SMALL)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        shown, aside, is_held = state.shown("data"), state.shown("held-out"), self._is_held
        picked, radius = ramp(aside, 0, 0.25), min(0.3 * self._pitch, 26)
        places = self._together + ramp(aside, 0.35, 1) * (self._apart - self._together)
        yield Dots(places[~is_held], "muted", radius, shown)
        yield Dots(places[is_held], "muted", radius, shown * (1 - picked))
        yield Dots(places[is_held], "held-out", radius, shown * picked, 0, DIAMOND)
        corner = self._together[0] - (radius, radius + 30)
        yield kept_within(label(self._total, corner, (1, -1), opacity=shown * (1 - picked)), self.box)
        right = self.box.right
        for name, rows in zip(self._names, (is_held, ~is_held), strict=True):
            if rows.any():
                left, top = self._apart[rows].min(axis=0) - radius
                left = min(left, right - name.width)
                yield label(name, (left, top - 30), (1, -1), opacity=ramp(aside, 0.8, 1))
                right = left - 40
