"""The strip beside the picture: a legend over it, or cards of numbers under it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.graphics.canvas import LARGE, NORMAL, SMALL
from gdviz.graphics.geometry import Box, rounded
from gdviz.graphics.marks import Fill, Label, Mark, label
from gdviz.graphics.text import typeset, wrapped
from gdviz.narration import equations
from gdviz.panels.cards import WITH_THE_STEPS, Card
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Stage
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import steps_to_measure, widest
from gdviz.phrases import joined

_ROW, _PLAIN_ROW, _NOTE_LINE, _PADDING, _GAP = 116, 62, 46, 20, 12


@dataclass(frozen=True)
class _SizedCard:
    """A card's measurements at one size of text."""

    card: Card
    size: float
    unit_widths: tuple[float, ...]

    @property
    def heading_size(self) -> float:
        return min(NORMAL, self.size) if self.card.large_headings else SMALL

    @cached_property
    def widths(self) -> list[float]:
        headings = (typeset(cell.heading, self.heading_size).width for cell in self.card.cells)
        return [
            max(heading, self.size * unit) for heading, unit in zip(headings, self.unit_widths, strict=True)
        ]

    @property
    def width(self) -> float:
        return max(sum(self.widths), typeset(self.card.heading, SMALL).width) + 2 * _PADDING

    def broken(self, width: float) -> Iterator["_SizedCard"]:
        """Itself, or pieces of it if it is wider than a row."""
        count = len(self.widths)
        if self.width <= width or count == 1:
            yield self
            return
        cut = 1 if count == 2 else count // 2 + 1
        for part in (slice(cut), slice(cut, None)):
            card = replace(self.card, cells=self.card.cells[part])
            yield from _SizedCard(card, self.size, self.unit_widths[part]).broken(width)


class Footer(Panel):
    parts = ("model", "loss", "rule")
    optional_parts = ("sweep",)

    def __init__(self, stage: Stage, room: Box, cards: Iterable[Card]) -> None:
        """Its cards take what they need of `room`."""
        measured = [(card, _measured(card, steps_to_measure(card.run_view.run.trace))) for card in cards]
        has_headings = any(card.heading or any(cell.heading for cell in card.cells) for card, _ in measured)
        self._pitch = _ROW if has_headings else _PLAIN_ROW
        sizes = range(LARGE if has_headings else NORMAL, SMALL - 1, -2)
        options = [
            _in_rows((_SizedCard(card, size, units) for card, units in measured), room.width)
            for size in sizes
        ]
        # The fewest pieces and rows, in the largest type that gives so few.
        self._rows = min(options, key=lambda rows: (sum(map(len, rows)), len(rows)))
        self._notes = []
        if any(card.part == "rule" and card.heading for card, _ in measured):
            notation = stage.lead.notation
            earlier = lines[:-1] if len(lines := equations.rule_lines(notation)) > 2 else []
            notes = joined(filter(None, (*earlier, equations.rule_note(notation))), "  ·  ")
            self._notes = wrapped(notes, SMALL, room.width) if notes else []
        height = self._pitch * len(self._rows) + _NOTE_LINE * len(self._notes)
        self.is_above = not has_headings
        top = room.top if self.is_above else room.bottom - height
        super().__init__(stage, room._replace(top=top, bottom=top + max(height, 1)))

    def _placed(self) -> Iterator[tuple[_SizedCard, Box]]:
        for index, row in enumerate(self._rows):
            left, top = self.box.centre[0] - _row_width(row) / 2, self.box.top + index * self._pitch
            for sized in row:
                yield sized, Box(left, top + 6, left + sized.width, top + self._pitch - 4)
                left += sized.width + _GAP

    def _cells(self, state: TrackedState) -> Iterator[tuple[_SizedCard, int, Box, float]]:
        for sized, box in self._placed():
            if opacity := _opacity(sized.card, state):
                edges = box.centre[0] - sum(sized.widths) / 2 + np.cumsum([0, *sized.widths])
                for index in range(len(sized.widths)):
                    yield sized, index, box._replace(left=edges[index], right=edges[index + 1]), opacity

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        for sized, box in self._placed():
            opacity = _opacity(sized.card, state)
            yield Fill([rounded(box, 14)], "grid", 0.45 * opacity * (self._pitch == _ROW))
            yield label(
                typeset(sized.card.heading, SMALL),
                (box.centre[0], box.top + 27),
                role="muted",
                opacity=opacity,
            )
        for sized, index, box, opacity in self._cells(state):
            heading = typeset(sized.card.cells[index].heading, sized.heading_size)
            alone = len(sized.widths) == 1 and sized.card.cells[0].live
            left = box.right - heading.width if alone else box.centre[0] - heading.width / 2
            yield Label(heading, left, box.top + 40, "muted", opacity)
        for index, line in enumerate(self._notes):
            baseline = self.box.bottom - (len(self._notes) - 1 - index) * _NOTE_LINE - 10
            yield Label(line, self.box.centre[0] - line.width / 2, baseline, "muted", state.shown("rule"))

    def action(self, state: TrackedState) -> Iterator[Mark]:
        for sized, index, box, opacity in self._cells(state):
            value = typeset(sized.card.cells[index].value(sized.card.run_view.whole_step(state)), sized.size)
            width = sized.size * sized.unit_widths[index]
            right = box.right if len(sized.widths) == 1 else box.centre[0] + width / 2
            yield Label(
                value,
                right - value.width,
                box.bottom - (16 if self._pitch == _ROW else 12),
                opacity=opacity
                * (1 if sized.card.part in ("rule", WITH_THE_STEPS) else state.number_opacity),
            )


def _opacity(card: Card, state: TrackedState) -> float:
    """A card fades while the part "sweep" moves the model off the run, since its numbers are the run's."""
    view = card.run_view
    shown = view.shown(state, card.part)
    if card.dims_with_its_trail:
        shown *= 1 - 0.45 * view.shown(state, "past")  # Less than its trail, so that it can still be read.
    if card.part == WITH_THE_STEPS:
        has_begun = state.ask(lambda frame_state: min(1.0, 4 * max(frame_state.steps.values(), default=0)))
        shown = max(has_begun, view.shown(state, "rule"), view.shown(state, "step-count"))
    return shown * state.ask(lambda frame_state: max(0.0, 1 - 20 * frame_state.parts.get("sweep", 0)))


def _measured(card: Card, steps: Sequence[int]) -> tuple[float, ...]:
    """Each cell's greatest width, at a text size of 1."""
    return tuple(widest(map(cell.value, steps)) for cell in card.cells)


def _row_width(row: Sequence[_SizedCard]) -> float:
    return sum(sized.width + _GAP for sized in row) - _GAP


def _in_rows(cards: Iterable[_SizedCard], width: float) -> list[list[_SizedCard]]:
    rows: list[list[_SizedCard]] = []
    for whole in cards:
        for sized in whole.broken(width):
            if not rows or _row_width([*rows[-1], sized]) > width:
                rows.append([])
            rows[-1].append(sized)
    return rows
