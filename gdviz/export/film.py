"""A film: what an encoder is told of a clip. Several can be joined, and a part cut out."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Protocol

from gdviz.arrays import Pixels

Cue = tuple[float, float, str]
"""Its start and its end in seconds, and its text."""


class Chapter(NamedTuple):
    frames: range
    title: str


def shows_what_cannot_be_told(frames: range) -> None:
    return None


@dataclass(frozen=True)
class Film:
    size: tuple[int, int]
    fps: int
    draw: Callable[[int], tuple[Pixels, bool]]
    """A frame's RGBA pixels, and whether they differ from those of the call before. It is pickled."""
    stretches: Sequence[range]
    """All its frames, in pieces that are encoded apart."""
    tags: Mapping[str, str] = field(default_factory=dict)
    subtitles: Sequence[Cue] = ()
    language: str = "und"
    """Of the subtitles and the speech, as ISO 639-2."""
    colors: Sequence[tuple[int, int, int]] = ()
    """Those that a palette has to hold exactly."""
    turns: bool = False
    """Whether a view orbits."""
    sounds: Sequence[tuple[float, Path]] = ()
    """Each with the second at which it begins, in order. They do not overlap."""
    chapters: Sequence[Chapter] = ()
    shows: Callable[[range], str | None] = shows_what_cannot_be_told
    """A text that is the same for any frames, of any film, that look the same as these."""

    @property
    def frame_count(self) -> int:
        return self.stretches[-1].stop

    @property
    def seconds(self) -> float:
        return self.frame_count / self.fps


@dataclass(frozen=True)
class Quality:
    """How much of a film a file keeps."""

    scale: float = 1.0
    stride: int = 1
    """It keeps one frame in so many."""
    compression: int = 0
    """Each unit makes a video about a third smaller, by compressing it harder."""
    is_compact: bool = False
    """Whether the encoder takes its time, for a smaller file."""

    def size(self, film: Film) -> tuple[int, int]:
        width, height = (max(2, 2 * round(side * self.scale / 2)) for side in film.size)
        return width, height

    def keeps(self, frame: int, film: Film) -> bool:
        """The last of each group of frames stands for it, so the clip still ends on its result."""
        return (frame + 1) % self.stride == 0 or frame == film.frame_count - 1


class Packet(NamedTuple):
    """One encoded frame."""

    position: int
    """Among the frames that the file keeps."""
    data: bytes
    is_keyframe: bool


class Encoder(Protocol):
    """Encodes one stretch."""

    def take(self, position: int, pixels: Pixels | None) -> Callable[[], None]:
        """Copy what is needed of a frame (None is the same again), and return the rest of the work."""

    def finish(self) -> list[Packet]: ...


class Format(Protocol):
    """A kind of file, set up for one film."""

    quality: Quality
    builds_on_the_frame_before: bool
    """Whether its encoder first gets the frame before its stretch, whose packet is then left out."""

    settings: object
    """All that decides a stretch's packets besides its pictures; or None, if they are not to be cached."""

    def encoder(self) -> Encoder: ...

    def writer(self, name: str) -> AbstractContextManager[Callable[[Packet], None]]:
        """Opens the file, and takes the packets of all the stretches in order."""


class _InTurn:
    def __init__(self, films: Sequence[Film], starts: Sequence[int]) -> None:
        self._films, self._starts, self._last = films, starts, -1

    def draw(self, frame: int) -> tuple[Pixels, bool]:
        index = bisect_right(self._starts, frame) - 1
        pixels, changed = self._films[index].draw(frame - self._starts[index])
        is_another, self._last = index != self._last, index
        return pixels, changed or is_another

    def shows(self, frames: range) -> str | None:
        parts = [
            film.shows(own)
            for film, start in zip(self._films, self._starts, strict=True)
            if (own := range(max(frames.start - start, 0), min(frames.stop - start, film.frame_count)))
        ]
        return None if None in parts else " ".join(map(str, parts))


def starts_of(films: Sequence[Film]) -> list[int]:
    return list(accumulate((film.frame_count for film in films[:-1]), initial=0))


def later(cues: Sequence[Cue], seconds: float) -> list[Cue]:
    return [(start + seconds, end + seconds, text) for start, end, text in cues]


def joined(films: Sequence[Film]) -> Film:
    """Films of one size and frame rate, played one after another."""
    starts, (first, *_) = starts_of(films), films
    placed, in_turn = list(zip(starts, films, strict=True)), _InTurn(films, starts)
    return Film(
        first.size,
        first.fps,
        in_turn.draw,
        [range(start + each.start, start + each.stop) for start, film in placed for each in film.stretches],
        colors=list(dict.fromkeys(color for film in films for color in film.colors)),
        turns=any(film.turns for film in films),
        sounds=[(start / film.fps + at, path) for start, film in placed for at, path in film.sounds],
        shows=in_turn.shows,
    )


def excerpt(film: Film, frames: range) -> Film:
    """Only for writing frames that are already encoded: it still draws those of the whole."""
    start, end = frames.start / film.fps, frames.stop / film.fps
    sounds = [(at - start, path) for at, path in film.sounds if start <= at < end]
    return replace(film, stretches=[range(len(frames))], tags={}, subtitles=(), chapters=(), sounds=sounds)
