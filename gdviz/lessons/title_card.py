"""The cards between a lesson's scenes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import cairo
import numpy as np
from PIL import Image

from gdviz.arrays import Array, Pixels
from gdviz.config.settings import Settings
from gdviz.config.themes import theme_named
from gdviz.graphics.fonts import using_font_of
from gdviz.graphics.geometry import Box
from gdviz.graphics.logo import logo_in
from gdviz.graphics.marks import Dots, Fill, Mark, Stroke, label
from gdviz.graphics.text import wrapped
from gdviz.graphics.theme import LARGE, MARGINS, canvas_size
from gdviz.phrases import Phrase
from gdviz.storyboard.beats import reading_time
from gdviz.storyboard.timeline import ease

if TYPE_CHECKING:
    from gdviz.rendering.frames import Frames

_FADE = 0.3


class TitleCard:
    """From one scene's last frame to the next one's first, by way of a title card, or at first two."""

    def __init__(
        self, settings: Settings, lesson: Phrase, chapter: Phrase, number: int, clips: Sequence["Frames"]
    ) -> None:
        """`number` counts from 1, among the lesson's `clips`."""
        self._settings, self._chapters = settings, len(clips)
        self._before, self._after = clips[number - 2] if number > 1 else None, clips[number - 1]
        self._shown: tuple[float, float] | None = None
        opening: list[tuple[Phrase, Phrase, int]] = [((), lesson, 0)] if number == 1 else []
        self._cards = [*opening, (lesson, chapter, number)]
        holds = [max(1.3, reading_time(title) - _FADE) for _, title, _ in self._cards]
        # Fade out; for each card fade in, hold and fade out; fade in.
        lengths = [_FADE, *(length for hold in holds for length in (_FADE, hold, _FADE)), _FADE]
        self.frame_count = round(sum(lengths) * settings.frame_rate)
        self._times = np.cumsum([0, *lengths]) * self.frame_count / settings.frame_rate / sum(lengths)
        self.cues = [
            (self._times[3 * index + 1], self._times[3 * index + 4], title)
            for index, (_, title, _) in enumerate(self._cards)
        ]

    def key_images(self) -> list[Image.Image]:
        """It fades from each of these to the next."""
        blank, before = self._painted(()), self._before
        cards = [
            self._painted(_card(self._canvas, over, title, number, self._chapters))
            for over, title, number in self._cards
        ]
        first = Image.fromarray(before.draw(before.frame_count - 1)[0].copy()) if before else blank
        last = Image.fromarray(self._after.draw(0)[0].copy())
        return [first, blank, *(image for card in cards for image in (card, card, blank)), last]

    def draw(self, frame: int) -> tuple[Pixels, bool]:
        keys, time = _key_images(self), (frame + 0.5) / self._settings.frame_rate
        index, share = divmod(float(np.interp(time, self._times, range(len(keys)))), 1)
        state = (index, 0.0 if keys[int(index)] is keys[int(index) + 1] else ease(share))
        changed, self._shown = state != self._shown, state
        return _blend(self, int(index), state[1]), changed

    @property
    def _canvas(self) -> Box:
        return Box(0, 0, *canvas_size(*self._settings.pixels))

    def _painted(self, marks: Iterable[Mark]) -> Image.Image:
        (width, height), theme = self._settings.pixels, theme_named(self._settings.theme)
        pixels = np.zeros((height, width, 4), np.uint8)
        pen = cairo.Context(
            cairo.ImageSurface.create_for_data(pixels.data, cairo.FORMAT_ARGB32, width, height)
        )
        pen.scale(width / self._canvas.width, height / self._canvas.height)
        logo = filter(None, [logo_in(self._canvas.inset(*MARGINS), theme)])
        with using_font_of(theme):
            for mark in (Fill([self._canvas.corners], "background", smooth=False), *logo, *marks):
                mark.paint(pen, theme)
        return Image.fromarray(pixels)


# Only the latest card's images are kept, because a lesson can have forty cards.
_key_images = lru_cache(maxsize=1)(TitleCard.key_images)


@lru_cache(maxsize=1)
def _blend(card: TitleCard, index: int, share: float) -> Pixels:
    first, second = _key_images(card)[index : index + 2]
    return np.array(Image.blend(first, second, share))


def _card(canvas: Box, over: Phrase, title: Phrase, chapter: int, chapters: int) -> Iterator[Mark]:
    """Under the words, a ball for each chapter descends a parabola. Chapter 0 is the opening."""
    x, y = canvas.centre
    lines = wrapped(title, 84 if len("".join(span.text for span in title)) < 60 else 60, canvas.width - 160)
    top = y - 70 - 52 * (len(lines) - 1)
    for index, line in enumerate(lines):
        yield label(line, (x, top + index * 1.25 * line.size))
    for index, line in enumerate(reversed(wrapped(over, LARGE, canvas.width - 160))):
        yield label(line, (x, top - 110 - 52 * index), role="muted")
    bottom = top + 1.25 * lines[0].size * (len(lines) - 1) + 290

    def on_curve(across: Array) -> Array:
        return np.column_stack([x + 260 * across, bottom - 170 * across**2])

    yield Stroke([on_curve(np.linspace(-1, 1, 60))], "loss", 5)
    stops = on_curve(np.linspace(-0.93, 0, chapters) if chapters > 1 else np.zeros(1))
    yield Dots(stops, "axis", 8, edge=3)
    yield Dots(stops[:chapter], "parameter", 8, edge=3)
    yield Dots(stops[max(chapter - 1, 0) : chapter], "parameter", 15, edge=3)
