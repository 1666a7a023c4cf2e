"""Several films as one, and a part of a film as one of its own."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from gdviz.arrays import Pixels
from gdviz.export.film import Cue, Film


class _InTurn:
    def __init__(self, films: Sequence[Film], starts: Sequence[int]) -> None:
        self._films, self._starts, self._last = films, starts, -1

    def draw(self, frame: int) -> tuple[Pixels, bool]:
        index = bisect_right(self._starts, frame) - 1
        pixels, changed = self._films[index].draw(frame - self._starts[index])
        is_another, self._last = index != self._last, index
        return pixels, changed or is_another


def starts_of(films: Sequence[Film]) -> list[int]:
    return list(accumulate((film.frame_count for film in films[:-1]), initial=0))


def later(cues: Sequence[Cue], seconds: float) -> list[Cue]:
    return [(start + seconds, end + seconds, text) for start, end, text in cues]


def joined(films: Sequence[Film]) -> Film:
    """Films of one size and frame rate, played one after another."""
    starts, (first, *_) = starts_of(films), films
    placed = list(zip(starts, films, strict=True))
    return Film(
        first.size,
        first.fps,
        _InTurn(films, starts).draw,
        [range(start + each.start, start + each.stop) for start, film in placed for each in film.stretches],
        colors=list(dict.fromkeys(color for film in films for color in film.colors)),
        turns=any(film.turns for film in films),
        sounds=[(start / film.fps + at, path) for start, film in placed for at, path in film.sounds],
    )


def excerpt(film: Film, frames: range) -> Film:
    """Only for writing frames that are already encoded: it still draws those of the whole."""
    start, end = frames.start / film.fps, frames.stop / film.fps
    sounds = [(at - start, path) for at, path in film.sounds if start <= at < end]
    return replace(film, stretches=[range(len(frames))], tags={}, subtitles=(), chapters=(), sounds=sounds)
