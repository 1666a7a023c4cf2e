"""Data, model, loss and optimizer: four cards, and the arrows between them."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.canvas import LARGE, NORMAL, SMALL
from gdviz.graphics.geometry import Box, box_of, ramp, rounded
from gdviz.graphics.marks import Dots, Fill, Mark, Stroke, arrow, label
from gdviz.graphics.motion import stretched
from gdviz.graphics.text import fitted, typeset
from gdviz.narration import equations
from gdviz.panels.fit.rows import drawn_rows
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import formula, plain

PARTS = ("data", "model", "loss", "optimizer")
_ROLES = ("data", "parameter", "loss", "gradient")
_GAP, _LOOP = 70, 110
_MOST_POINTS = 40


class FourParts(Panel):
    """Cards for the data, the model, the loss and the optimizer: in a row, or a square if narrow."""

    parts = PARTS
    needs_data = True
    aspect = 2.2
    is_read = True

    def arrange_contents(self) -> None:
        x, y, _ = drawn_rows(self.run.data, _MOST_POINTS)
        points = np.column_stack([x[:, 0], y])
        self._points = 0.06 + 0.88 * (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-300)
        box = self.box.inset(6, 6, 6, 6)
        self._in_a_row = box.width > 1.5 * box.height
        across, down = (4, 1) if self._in_a_row else (2, 2)
        width = (box.width - _GAP * (across - 1)) / across
        height = min((box.height - _GAP * (down - 1) - _LOOP * self._in_a_row) / down, 1.5 * width)
        top = box.centre[1] - (down * height + (_LOOP if self._in_a_row else _GAP)) / 2
        # In a square the cards go round clockwise.
        places = [(0, 0), (1, 0), (2, 0), (3, 0)] if self._in_a_row else [(0, 0), (1, 0), (1, 1), (0, 1)]
        corners = [(box.left + i * (width + _GAP), top + j * (height + _GAP)) for i, j in places]
        self._cards = [Box(x, y, x + width, y + height) for x, y in corners]

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        """The cards that have come stand in the middle, and make room for the next."""
        middles = np.array([Box.around(self._cards[: count + 1]).centre for count in range(len(PARTS))])
        waiting = np.array([1 - min(1.0, 2 * state.shown(part)) for part in PARTS[1:]])
        shift = waiting @ np.diff(middles, axis=0)
        yield from stretched(list(self._diagram(state)), self.box, box_of(self.box.corners + shift))

    def _diagram(self, state: TrackedState) -> Iterator[Mark]:
        notation = self.notation
        formulas = [
            formula(r"(x,\,y)"),
            equations.model(notation)
            if typeset(equations.model(notation), SMALL).width < self._cards[1].width - 20
            else (*formula("x"), *plain(" → "), *self.notation.prediction),
            (*notation.loss, *plain("("), *notation.theta(), *plain(")")),
            equations.rule_lines(notation)[0],
        ]
        for index, (part, card) in enumerate(zip(PARTS, self._cards, strict=True)):
            shown, middle = ramp(state.shown(part), 0.5, 1), card.centre[0]
            yield Fill([rounded(card, 20)], "grid", 0.45 * shown)
            name = fitted(notation.word(f"part.{part}"), LARGE, card.width - 20, SMALL)
            yield label(name, (middle, card.top + 50), role=_ROLES[index], opacity=shown)
            yield label(
                fitted(formulas[index], NORMAL + 4, card.width - 20, SMALL),
                (middle, card.bottom - 48),
                opacity=shown,
            )
            yield from _sketch(
                part, self._points, card.inset(0.1 * card.width, 108, 0.1 * card.width, 112), shown
            )
            if index:
                yield from arrow(*_between(self._cards[index - 1], card), "muted", shown, 5)
        model, optimizer, shown = self._cards[1], self._cards[3], ramp(state.shown("optimizer"), 0.5, 1)
        if self._in_a_row:
            start, end, y = optimizer.centre[0], model.centre[0], model.bottom + 60
            yield Stroke([np.array([[start, model.bottom + 10], [start, y], [end, y]])], "muted", 5, shown)
            yield from arrow(np.array([end, y]), np.array([end, model.bottom + 8]), "muted", shown, 5)
            words = fitted(notation.word("label.adjusts"), SMALL + 2, start - end, SMALL)
            yield label(words, ((start + end) / 2, y + 18), (0, 1), "muted", shown)
        else:
            yield from arrow(
                np.array([optimizer.right, optimizer.top]),
                np.array([model.left, model.bottom]),
                "muted",
                shown,
                5,
            )


def _between(first: Box, second: Box) -> tuple[Array, Array]:
    middle = np.add(first.centre, second.centre) / 2
    way = np.sign(np.round(np.subtract(second.centre, first.centre)))
    return middle - way * (_GAP / 2 - 10), middle + way * (_GAP / 2 - 10)


def _sketch(part: str, data: Array, box: Box, shown: float) -> Iterator[Mark]:
    def at(points: Array) -> Array:
        return np.asarray((box.left, box.bottom) + points * (box.width, -box.height))

    if part == "optimizer":
        across = np.linspace(0, 1, 40)
        yield Stroke([at(np.column_stack([across, 4 * (across - 0.5) ** 2]))], "loss", 5, shown)
        steps = 0.5 - 0.46 * 0.6 ** np.arange(6)
        yield Dots(at(np.column_stack([steps, 4 * (steps - 0.5) ** 2])), "parameter", 9, shown, 2)
        return
    level, slope = np.linalg.lstsq(np.column_stack([np.ones(len(data)), data[:, 0]]), data[:, 1])[0]
    feet, is_few = np.column_stack([data[:, 0], np.clip(level + slope * data[:, 0], 0, 1)]), len(data) < 12
    if part == "loss":
        yield Stroke(list(at(np.stack([data, feet], axis=1))), "residual", 6 if is_few else 3, shown)
    if part != "data":
        yield Stroke([at(feet)], "parameter", 5, shown)
    yield Dots(at(data), "data", 9 if is_few else 6, shown * (0.4 if part == "model" else 1))
