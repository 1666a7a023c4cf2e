"""The confusion matrix: which class is taken for which."""

from collections.abc import Iterator

import numpy as np

from gdviz.graphics.canvas import LARGE, SMALL
from gdviz.graphics.geometry import Box, ramp, rounded
from gdviz.graphics.marks import Fill, Mark, Stroke, label
from gdviz.graphics.text import fitted, typeset
from gdviz.narration.notation import MARKERS, class_look
from gdviz.panels.classes.base import SoftmaxPanel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain


class ConfusionMatrix(SoftmaxPanel):
    """Of the last step, on the validation set if there is one. A row is a true class."""

    parts = ("confusion",)
    optional_parts = ("diagonal", "commonest-mistake", "empty-columns")
    least_size = (620, 480)
    is_read = True

    def arrange_contents(self) -> None:
        notation, box, count = self.notation, self.box, self.classes.count
        self._true, self._predicted = (
            typeset(notation.word(f"label.{key}-class"), SMALL) for key in ("real", "predicted")
        )
        names = [typeset(notation.class_in_colour(index), SMALL) for index in range(count)]
        self._counts = {value: notation.count(value) for value in np.unique(self.classes.confusion).tolist()}
        # A name that is wider than its column gives way to its marker.
        widest = max(name.width for name in names)
        has_names = widest + 16 <= (box.width - widest - 30) / count
        keys = map(notation.class_in_colour if has_names else notation.class_key, range(count))
        self._rows = [fitted(key, SMALL, 0.3 * box.width, SMALL) for key in keys]
        markers = [
            typeset(plain(MARKERS[marker], role), SMALL) for role, marker in map(class_look, range(count))
        ]
        self._columns, beside = names if has_names else markers, max(name.width for name in self._rows) + 20
        if box.width - beside - self._true.width - 30 > count * max(widest + 16, 70):
            beside, self._is_named_beside = beside + self._true.width + 30, True
        else:
            self._is_named_beside = False
        high = min((box.height - 104) / count, 215)
        wide = min((box.width - beside - 4) / count, max(1.5 * high, widest + 24 if has_names else 0))
        left, top = box.centre[0] - (count * wide - beside) / 2, box.centre[1] - count * high / 2 + 50
        self._beside, self._grid = beside, Box(left, top, left + count * wide, top + count * high)
        self._cell = np.array([wide, high])

    def _box(self, true: int, predicted: int) -> Box:
        corner = self._grid[:2] + self._cell * (predicted, true)
        return Box(*corner, *(corner + self._cell)).inset(2, 2, 2, 2)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        shown, grid, matrix = state.shown("confusion"), self._grid, self.classes.confusion
        named, size = ramp(shown, 0, 0.3), LARGE if self._cell.min() > 110 else SMALL
        yield label(self._predicted, (grid.centre[0], grid.top - 76), role="muted", opacity=named)
        if self._is_named_beside:
            yield label(self._true, (grid.left - self._beside, grid.centre[1]), (1, 0), "muted", named)
        else:
            yield label(self._true, (grid.left - self._beside, grid.top - 76), (1, 0), "muted", named)
        for index, (row, column) in enumerate(zip(self._rows, self._columns, strict=True)):
            across, down = self._box(index, index).centre
            yield label(row, (grid.left - 16, down), (-1, 0), opacity=named)
            yield label(column, (across, grid.top - 26), opacity=named)
        for (true, predicted), count in np.ndenumerate(matrix):
            box, there = self._box(true, predicted), ramp(shown * (len(matrix) + 2) - true, 1, 3)
            share = 0.2 + 0.3 * (count / matrix.max()) ** 0.5 if count else 0.0
            role = "gradient" if true == predicted else "residual"
            yield Fill([box.corners], "grid", there * (1 if count else 0.5), (role, share))
            if count or len(matrix) <= 5:
                text = fitted(self._counts[count], size, box.width, SMALL)
                yield label(text, box.centre, role="text" if count else "muted", opacity=there)
        diagonal = [rounded(self._box(index, index), 6) for index in range(len(matrix))]
        yield Stroke(diagonal, "gradient", 4, state.shown("diagonal"), closed=True)
        empty = [
            rounded(self._box(0, index)._replace(bottom=grid.bottom - 2), 6)
            for index in self.classes.never_predicted
        ]
        yield Stroke(empty, "text", 5, state.shown("empty-columns"), closed=True)
        worst = [
            rounded(self._box(true, predicted), 6)
            for true, predicted, _ in self.classes.commonest_mistakes[:1]
        ]
        yield Stroke(worst, "residual", 6, state.shown("commonest-mistake"), closed=True)
