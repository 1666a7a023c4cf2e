"""Lines of working, written one under another as on a blackboard."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import Box, between, rounded
from gdviz.graphics.marks import Fill, Label, Mark
from gdviz.graphics.text import Text, typeset, wrapped
from gdviz.graphics.writer import Labels
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase


class BoardLine(NamedTuple):
    part: str
    phrase: Phrase
    note: Phrase = ()
    """Smaller words over the line."""
    indent: int = 0
    is_derived: bool = False
    """Whether a copy of the line above turns into it."""


class Board(Panel):
    """The base of panels that show `lines`, in the largest type that fits."""

    aspect = 1.3
    is_read = True
    least_size = (640, 380)
    largest = 50
    is_written = False
    """Whether its lines are written stroke by stroke, and not faded in."""

    def lines(self) -> list[BoardLine]:
        raise NotImplementedError

    def lit(self, state: TrackedState) -> float | None:
        """The line that is pointed at. It is fractional while the light moves to the next."""
        return None

    def arrange_contents(self) -> None:
        self._lines, room = self.lines(), self.box.inset(20, 8, 20, 8)
        blocks, size = self._best_setting(room)
        gap = max(0.0, min(40, (room.height - _height(blocks)) / len(self._lines)))
        indents = [line.indent * size * 1.3 for line in self._lines]
        width = max(
            text.width + indent for block, indent in zip(blocks, indents, strict=True) for text in block
        )
        left = room.centre[0] - width / 2
        top = room.centre[1] - (_height(blocks) + gap * (len(self._lines) - 1)) / 2
        self._blocks: list[tuple[Box, Labels]] = []
        for block, indent, line in zip(blocks, indents, self._lines, strict=True):
            labels, first = list[Label](), top
            for text in block:
                is_note = bool(line.note) and text.size == SMALL and not labels and len(block) > 1
                baseline = baseline_under(top, text)
                labels.append(Label(text, left + indent, baseline, "muted" if is_note else "text"))
                top += line_height(text)
            self._blocks.append((Box(left - 16, first - 4, left + width + 16, top + 4), tuple(labels)))
            top += gap

    def _best_setting(self, room: Box) -> tuple[list[list[Text]], int]:
        """Each line's rows, and the size of text. It prefers notes, and then few rows in large type."""
        for notes in (True, False):
            options = [
                (self._set(size, room.width, notes), size) for size in range(self.largest, SMALL - 1, -1)
            ]
            fitting = [each for each in options if _height(each[0]) + 8 * len(self._lines) <= room.height]
            if fitting:
                return min(fitting, key=lambda option: sum(map(len, option[0])) - option[1] / 5)
        return options[-1]

    def _set(self, size: int, width: float, notes: bool) -> list[list[Text]]:
        blocks = []
        for line in self._lines:
            note = [typeset(line.note, SMALL)] if notes and line.note else []
            note = [text for text in note if text.width <= width]
            blocks.append(note + wrapped(line.phrase, size, width - line.indent * size * 1.3))
        return blocks

    def action(self, state: TrackedState) -> Iterator[Mark]:
        if (lit := self.lit(state)) is not None:
            boxes = [box for box, _ in self._blocks[int(lit) : int(lit) + 2]]
            light = rounded(between(boxes[0], boxes[-1], lit % 1), 10)
            yield Fill([light], "grid", state.shown(self._lines[int(lit)].part))
        for index, (line, (_, labels)) in enumerate(zip(self._lines, self._blocks, strict=True)):
            shown = state.shown(line.part)
            if not self.is_written:
                yield from (replace(text, opacity=shown) for text in labels)
                continue
            notes = [text for text in labels if text.role == "muted"]
            yield from (replace(text, opacity=shown) for text in notes)
            sources = _formula(self._blocks[index - 1][1]) if line.is_derived else ()
            yield from self.stage.writer.transformed(sources, _formula(labels), shown, self.stage.theme)


def _height(blocks: list[list[Text]]) -> float:
    return sum(line_height(text) for block in blocks for text in block)


def _formula(labels: Labels) -> Labels:
    return tuple(text for text in labels if text.role != "muted")


def line_height(text: Text) -> float:
    return max(1.3 * text.size, text.ascent + text.descent + 10)


def baseline_under(top: float, text: Text) -> float:
    """The baseline that centres a text in a line which begins at `top`."""
    return top + (line_height(text) + max(text.ascent, 0.73 * text.size) - text.descent) / 2
