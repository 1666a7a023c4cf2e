"""What is said aloud, and how long it takes."""

from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

LEAD_IN, PAUSE, BREATH = 0.15, 0.3, 0.35
"""Seconds of silence before a line, between its sentences, and after it."""
_LETTERS_A_SECOND = 15


class Sentence(NamedTuple):
    written: str
    """With digits and symbols, for subtitles and notes."""
    spoken: str
    """In words alone."""
    language: str
    """As --lang takes it."""
    cue: str = ""
    """The part or the shot that appears as it begins."""
    decimal_mark: str | None = None
    """The teacher's own, if it is written with that."""


Sentences = tuple[Sentence, ...]
"""All that is said under one caption."""


def written(line: Sentences) -> str:
    return " ".join(sentence.written for sentence in line)


def spoken(line: Sentences) -> str:
    return " ".join(sentence.spoken for sentence in line)


def likely_length(line: Sentences) -> float:
    """In seconds, at a usual pace."""
    return LEAD_IN + sum(len(sentence.spoken) / _LETTERS_A_SECOND + PAUSE for sentence in line)


class Utterance(NamedTuple):
    """A sentence, at its time."""

    start: float
    end: float
    text: str
    file: Path | None
    """The sound that begins with it. None if it goes on from the sentence before."""

    def later(self, seconds: float) -> "Utterance":
        return self._replace(start=self.start + seconds, end=self.end + seconds)


@dataclass(frozen=True)
class Speech:
    """A line, with its sound."""

    line: Sentences
    seconds: tuple[float, ...]
    """Of each sentence."""
    files: tuple[Path, ...]
    """One for each sentence, or one recording of them all."""

    @property
    def can_wait(self) -> bool:
        """Whether the pauses between its sentences can be made longer."""
        return len(self.files) > 1

    @property
    def lengths(self) -> list[float]:
        """Of each sentence, with the pause that follows it."""
        *others, last = self.seconds
        return [*(seconds + (PAUSE if self.can_wait else 0) for seconds in others), last + BREATH]

    @property
    def length(self) -> float:
        return LEAD_IN + sum(self.lengths)

    def utterances(self, starts: list[float] | None = None) -> list[Utterance]:
        """By default one sentence follows another."""
        starts = starts or list(accumulate(self.lengths[:-1], initial=LEAD_IN))
        return [
            Utterance(
                start,
                start + seconds,
                sentence.written,
                self.files[index] if index < len(self.files) else None,
            )
            for index, (start, seconds, sentence) in enumerate(
                zip(starts, self.seconds, self.line, strict=True)
            )
        ]
