"""From one scene's last frame to the next one's first, by way of cards."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from gdviz.arrays import Pixels
from gdviz.config.settings import Settings
from gdviz.config.themes import theme_named
from gdviz.export.captions import cues_of_speech
from gdviz.export.film import Film
from gdviz.export.soundtrack import sounds_of
from gdviz.files import digest
from gdviz.graphics.canvas import MARGINS, canvas_size
from gdviz.graphics.geometry import Box
from gdviz.graphics.images import painted
from gdviz.graphics.logo import logo_in
from gdviz.lessons.card import Card, marks_of
from gdviz.narration.notation import as_text
from gdviz.rendering.fingerprints import fingerprint, of_the_look
from gdviz.storyboard.beats import reading_time
from gdviz.storyboard.pacing import stretches_at
from gdviz.storyboard.speech import Speech
from gdviz.storyboard.timeline import ease

if TYPE_CHECKING:
    from gdviz.rendering.frames import Frames

_FADE = 0.3
_BEFORE, _BLANK, _AFTER = -1, -2, -3
"""The images that are not cards. A card's is its index."""


class CardSequence:
    """The cards between two scenes, as a film that fades from each image to the next."""

    def __init__(
        self,
        settings: Settings,
        cards: Sequence[Card],
        speech: Mapping[str, Speech],
        before: "Frames | None",
        after: "Frames | None",
    ) -> None:
        """With no scene `after` it, it stays on its last card."""
        self._settings, self.cards, self._before, self._after = settings, cards, before, after
        self._shown: tuple[int, int, float] | None = None
        fps, keys, holds = settings.frame_rate, [(0.0, _BEFORE)], []
        for index, card in enumerate(cards):
            if not card.shows_answer:
                keys.append((keys[-1][0] + _FADE, _BLANK))
            start = keys[-1][0] + _FADE
            talk = speech[card.id].length if card.id in speech else 0.0
            end = start + max(1.3, reading_time(card.words) - _FADE, talk) + card.pause
            keys += [(start, index), (end, index)]
            holds.append((start, end))
        ending = (_BLANK, _AFTER) if after else (len(cards) - 1,) * 2
        keys += [(keys[-1][0] + _FADE * number, key) for number, key in enumerate(ending, 1)]
        self.frame_count = math.ceil(keys[-1][0] * fps)
        self._times, self._keys = zip(*keys, strict=True)

        self._utterances = [
            each.later(start)
            for card, (start, _) in zip(cards, holds, strict=True)
            for each in (speech[card.id].utterances() if card.id in speech else ())
        ]
        captions = [
            (
                start - _FADE,
                end + (0 if card.answer and not card.shows_answer else _FADE),
                as_text(card.words),
            )
            for card, (start, end) in zip(cards, holds, strict=True)
        ]
        self.cues = cues_of_speech(self._utterances) if settings.has_speech else captions
        *firsts, self.leaves_at = [0, *(round(end * fps) for _, end in holds)]
        """The frame from which it gives way to the next scene."""
        self.moves = {
            card.id: range(first, round(end * fps) if card.id in speech else math.ceil(start * fps - 0.5) + 1)
            for card, first, (start, end) in zip(cards, firsts, holds, strict=True)
        }
        """The frames of each card, as far as one in which it is at rest."""

    @property
    def film(self) -> Film:
        fps, starts = self._settings.frame_rate, [move.start for move in self.moves.values()]
        pieces = stretches_at(starts, self.frame_count, fps)
        return Film(
            self._settings.pixels,
            fps,
            self.draw,
            pieces,
            sounds=sounds_of(self._utterances),
            shows=self.shows,
        )

    def image(self, key: int) -> Image.Image:
        if scene := {_BEFORE: self._before, _AFTER: self._after}.get(key):
            return Image.fromarray(scene.draw(scene.frame_count - 1 if key == _BEFORE else 0)[0].copy())
        theme, canvas = theme_named(self._settings.theme), Box(0, 0, *canvas_size(*self._settings.pixels))
        logo = filter(None, [logo_in(canvas.inset(*MARGINS), theme)])
        return painted(
            chain(logo, marks_of(self.cards[key], canvas) if key >= 0 else ()), self._settings.pixels, theme
        )

    def _state(self, frame: int) -> tuple[int, int, float]:
        """Two images, and how far the first has faded into the second."""
        time = (frame + 0.5) / self._settings.frame_rate
        index, share = divmod(float(np.interp(time, self._times, range(len(self._keys)))), 1)
        first, second = self._keys[int(index)], self._keys[min(int(index) + 1, len(self._keys) - 1)]
        return first, second, 0.0 if first == second else ease(share)

    def shows(self, frames: range) -> str | None:
        def image(key: int) -> object:
            if scene := {_BEFORE: self._before, _AFTER: self._after}.get(key):
                return scene.shows(range(scene.frame_count)[-1:] if key == _BEFORE else range(1))
            card = replace(self.cards[key], line=()) if key >= 0 else None
            return card, card and card.image and digest(card.image)

        states, look = list(map(self._state, frames)), of_the_look(theme_named(self._settings.theme))
        keys = sorted({key for state in states for key in state[:2]})
        return fingerprint([look, self._settings.pixels, states, *map(image, keys)])

    def draw(self, frame: int) -> tuple[Pixels, bool]:
        state = self._state(frame)
        changed, self._shown = state != self._shown, state
        return _blend(self, *state), changed


# Only the latest images are kept, because a lesson can have a hundred cards.
_image = lru_cache(maxsize=3)(CardSequence.image)


@lru_cache(maxsize=1)
def _blend(cards: CardSequence, first: int, second: int, share: float) -> Pixels:
    return np.array(Image.blend(_image(cards, first), _image(cards, second), share))
