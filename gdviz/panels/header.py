"""The strip over the picture: the user's title, the caption, and a function's formula."""

import math
from collections.abc import Collection, Iterator, Mapping

from gdviz.graphics.canvas import HEADLINE, LARGE, NORMAL, SMALL
from gdviz.graphics.geometry import Box
from gdviz.graphics.logo import logo_in
from gdviz.graphics.marks import Label, Mark, label
from gdviz.graphics.text import Text, fits_in_lines, fitted, wrapped
from gdviz.narration import equations
from gdviz.narration.notation import Notation
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Stage
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, joined, plain

_LEADING = 1.26
_SIZES = range(HEADLINE, NORMAL + 1, -2)
_PLAYERS_LINE, _PLAYERS_TEXT, _TALLER_PLAYER = 62, 58, 1.12
"""A player's captions are 5% of its shorter side, in a font that may be wide. Its controls can add height."""


class Header(Panel):
    def __init__(
        self, stage: Stage, room: Box, title: str, captions: Mapping[Phrase, Phrase], blank: bool
    ) -> None:
        """It takes what it needs of the top of `room`. `captions` has the scene's own wording of each.

        Those decide the size and the lines. An author's longer one is set smaller if it then fits, so that
        rewording a beat leaves the rest of the clip as it was.
        With `blank` their room is left empty, for a player's track.
        """
        self._blank, self._logo, whole = blank, logo_in(room, stage.theme), room
        if self._logo and room.width > 1.4 * room.height:
            room = room.inset(self._logo.box.width + 20, 0, self._logo.box.width + 20, 0)
        elif self._logo:  # A narrow frame has no room beside the captions.
            room = room._replace(top=self._logo.box.bottom + 8)
        self._room = room
        self._title = wrapped(plain(title), NORMAL, room.width) if title else []
        lines, self.size = _lines_and_size(captions.values(), room.width)
        if _lines_and_size(captions, room.width)[0] > lines:
            lines, self.size = _lines_and_size(captions, room.width)
        self._lines = lines
        self._caption_top = room.top + len(self._title) * NORMAL * _LEADING
        self._caption_bottom = self._caption_top + lines * self.size * _LEADING + 16
        taken = max(self._caption_top * bool(title), self._logo.box.bottom if self._logo else 0)
        self.players_line = math.ceil(taken / _PLAYERS_LINE)
        """The first of a player's lines of captions that lies under the title."""
        if blank:
            lines = max(len(wrapped(phrase, _PLAYERS_TEXT, whole.width)) for phrase in captions)
            self._caption_bottom = (self.players_line + lines) * _PLAYERS_LINE * _TALLER_PLAYER + 8
        self._formula = _formula(stage.story.notation, room.width)
        height = sum(line.ascent + line.descent + 14 for line in self._formula)
        bottom = max(self._caption_bottom + height, self._logo.box.bottom + 1 if self._logo else 0)
        super().__init__(stage, whole._replace(bottom=bottom))

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        yield from filter(None, [self._logo])
        for index, line in enumerate(self._title):
            yield label(
                line, (self.box.centre[0], self._room.top + (index + 0.5) * NORMAL * _LEADING), role="muted"
            )
        top = self._caption_bottom
        for line in self._formula:
            yield Label(line, self.box.centre[0] - line.width / 2, top + line.ascent + 2)
            top += line.ascent + line.descent + 14

    def action(self, state: TrackedState) -> Iterator[Mark]:
        if self._blank:
            return
        phrase, opacity = state.caption
        size = next(
            (
                size
                for size in _SIZES
                if size <= self.size and len(wrapped(phrase, size, self._room.width)) <= self._lines
            ),
            self.size,
        )
        lines = wrapped(phrase, size, self._room.width)
        middle = (self._caption_top + self._caption_bottom) / 2 - 2
        for index, line in enumerate(lines):
            at = (self.box.centre[0], middle + (index - (len(lines) - 1) / 2) * size * _LEADING)
            yield label(line, at, opacity=opacity)


def _lines_and_size(captions: Collection[Phrase], width: float) -> tuple[int, int]:
    """The fewest lines that hold each of them, and then the largest size."""
    options = ((max(len(wrapped(phrase, size, width)) for phrase in captions), size) for size in _SIZES)
    return min(options, key=lambda option: option[0])


def _formula(notation: Notation, width: float) -> list[Text]:
    if not (definition := equations.function_definition(notation)):
        return []
    if notation.run.coordinates.dimensions == 2:
        pair = joined(map(notation.theta, (0, 1)), ",\N{NO-BREAK SPACE}")
        definition += (*plain("        "), *notation.theta(), *plain(" = ("), *pair, *plain(")"))
    for size, most in ((LARGE, 1), (NORMAL, 2), (SMALL, 3)):
        if fits_in_lines(definition, size, width, most):
            return wrapped(definition, size, width)
    return [fitted(equations.function_definition(notation, as_typed=True), NORMAL, width, SMALL)]
