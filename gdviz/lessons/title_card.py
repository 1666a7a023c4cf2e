"""The cards between a lesson's scenes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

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
from gdviz.graphics.theme import LARGE, MARGINS, SMALL, canvas_size, safe_area
from gdviz.phrases import Phrase, joined
from gdviz.storyboard.beats import reading_time
from gdviz.storyboard.timeline import ease

if TYPE_CHECKING:
    from gdviz.rendering.frames import Frames

_FADE = 0.3


class Card(NamedTuple):
    over: Phrase
    title: Phrase
    sentences: list[Phrase]
    chapter: int
    """Counted from 1. The opening is 0."""

    @property
    def words(self) -> Phrase:
        return joined((self.title, *self.sentences), "\N{EM SPACE}")


class TitleCard:
    """From one scene's last frame to the next one's first, by way of a title card, or at first two."""

    def __init__(
        self, settings: Settings, cards: Sequence[Card], number: int, clips: Sequence["Frames"]
    ) -> None:
        """It leads to the clip of this `number`, counted from 1. After the last it stays on its card."""
        self._settings, self._chapters, self._cards = settings, len(clips), cards
        self._before, self._after = [None, *clips, None][number - 1 : number + 1]
        self._shown: tuple[float, float] | None = None
        holds = [max(1.3, reading_time(card.words) - _FADE) for card in cards]
        # Fade out; for each card fade in, hold and fade out; fade in.
        lengths = [_FADE, *(length for hold in holds for length in (_FADE, hold, _FADE)), _FADE]
        self.frame_count = round(sum(lengths) * settings.frame_rate)
        self._times = np.cumsum([0, *lengths]) * self.frame_count / settings.frame_rate / sum(lengths)
        self.cues = [
            (self._times[3 * index + 1], self._times[3 * index + 4], card.words)
            for index, card in enumerate(cards)
        ]

    def key_images(self) -> list[Image.Image]:
        """It fades from each of these to the next."""
        blank, before = self._painted(()), self._before
        cards = [self._painted(_card(self._canvas, card, self._chapters)) for card in self._cards]
        first = Image.fromarray(before.draw(before.frame_count - 1)[0].copy()) if before else blank
        if self._after is None:
            return [first, blank, *[cards[-1]] * 4]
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


def _card(canvas: Box, card: Card, chapters: int) -> Iterator[Mark]:
    """Under the words, a ball for each chapter descends a parabola."""
    room, chapter = safe_area(canvas), card.chapter
    x, width = room.centre[0], room.width - 90
    for scale in (1.0, 0.85, 0.7):
        size = scale * (84 if len("".join(span.text for span in card.title)) < 60 else 60)
        blocks = [(wrapped(card.over, LARGE, width), "muted"), (wrapped(card.title, size, width), "text")]
        blocks += [(wrapped(words, max(SMALL, scale * 48), width), "text") for words in card.sentences]
        blocks = [(lines, role) for lines, role in blocks if lines[0].width]
        height = sum(26 + 1.25 * lines[0].size * len(lines) for lines, _ in blocks)
        if height + 230 <= room.height:
            break
    top = room.centre[1] - (height + 190) / 2
    for lines, role in blocks:
        for line in lines:
            yield label(line, (x, top + 0.62 * line.size), role=role)
            top += 1.25 * line.size
        top += 26
    bottom = top + 190

    def on_curve(across: Array) -> Array:
        return np.column_stack([x + 260 * across, bottom - 160 * across**2])

    yield Stroke([on_curve(np.linspace(-1, 1, 60))], "loss", 5)
    stops = on_curve(np.linspace(-0.93, 0, chapters) if chapters > 1 else np.zeros(1))
    yield Dots(stops, "axis", 8, edge=3)
    yield Dots(stops[:chapter], "parameter", 8, edge=3)
    yield Dots(stops[max(chapter - 1, 0) : chapter], "parameter", 15, edge=3)
