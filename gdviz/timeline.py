"""From a script of beats to the state of any frame. A frame depends on its number alone."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from gdviz.arrays import Array
from gdviz.locales import Phrase

CHARACTERS_A_SECOND = 15
CAPTION_FADE = 0.2
FINAL_REST = 1.0


@dataclass(frozen=True)
class Beat:
    """One teaching move. A caption stays until the next beat that says something."""

    say: str | None = None
    reveal: Set[str] = frozenset()
    hide: Set[str] = frozenset()
    to_step: int | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Moment:
    """Everything that a panel may know of one frame."""

    step: float = 0.0
    """Fractional while a step is under way. Printed numbers are those of the whole step before."""
    progress: float = 0.0
    """From 0 to 1 over the clip; it turns the camera."""
    caption: Phrase = ()
    caption_opacity: float = 0.0
    parts: Mapping[str, float] = field(default_factory=dict)
    """How far each named part has been drawn in, from 0 to 1."""
    flight: float = 0.0
    """Rises to 1 in the middle of a slow step, when the picture is between two sets of numbers."""


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    phrase: Phrase


@dataclass
class _Passage:
    """A caption, and the beats that play under it with their natural lengths."""

    phrase: Phrase
    beats: list[tuple[Beat, float]] = field(default_factory=list)

    @property
    def takes_steps(self) -> bool:
        return any(beat.to_step for beat, _ in self.beats)

    @property
    def motion(self) -> float:
        return sum(seconds for _, seconds in self.beats)


def ease(fraction: float) -> float:
    fraction = min(max(fraction, 0.0), 1.0)
    return fraction * fraction * (3 - 2 * fraction)


def reading_time(phrase: Phrase) -> float:
    characters = sum(2 if span.math else len(span.text) for span in phrase)
    return characters / CHARACTERS_A_SECOND + CAPTION_FADE if phrase else 0.0


class Timeline:
    def __init__(
        self,
        script: Iterable[Beat],
        wording: Callable[[str], Phrase],
        strides: Array,
        *,
        fps: float,
        duration: float | None,
        heading: Phrase,
    ) -> None:
        """`strides` are the steps' lengths. `heading` stands in where captions are left out."""
        passages = _passages(script, wording)
        lengths, kept = _fit(passages, duration)
        if not any(passages[index].takes_steps for index in kept):
            passages = _steps_under_one_caption(passages)
            lengths, kept = _fit(passages, duration)
        self.fps = fps
        self.frame_count = max(1, round(sum(lengths) * fps))
        self.seconds = self.frame_count / fps
        self._clock = _step_clock(strides)
        self._length = sum(lengths)
        self._beats: list[tuple[float, float, Beat]] = []
        starts = [0.0, *accumulate(lengths)]
        for passage, start, length in zip(passages, starts, lengths, strict=False):
            # Motion slows a little to fill the time that reading takes; the rest is a pause.
            stretch = min(length / passage.motion, 1.5 * max(1.0, length / _natural(passage)))
            for beat, seconds in passage.beats:
                self._beats.append((start, seconds * stretch, beat))
                start += seconds * stretch
        said = [Cue(starts[index], starts[index + 1], passages[index].phrase) for index in sorted(kept)]
        self.cues = _with_heading(said, heading, self._length)

    def moment(self, frame: int) -> Moment:
        progress = (frame + 1) / self.frame_count
        time = progress * self._length
        step, flight, parts = 0.0, 0.0, dict[str, float]()
        for start, seconds, beat in self._beats:
            if start >= time:
                break
            fraction = 1.0 if time >= start + seconds - 1e-9 else (time - start) / seconds
            # What is in the way of a run of steps leaves at its beginning.
            leaving = ease(fraction if beat.to_step is None else 8 * fraction)
            parts |= dict.fromkeys(beat.reveal, ease(fraction))
            parts |= {part: parts.get(part, 0.0) * (1 - leaving) for part in beat.hide}
            if beat.to_step is not None:
                step, share = self._step(int(step), beat.to_step, fraction)
                flight = ease(5 * min(step % 1, 1 - step % 1)) * ease(share * seconds * 3 - 1.5)
        cue = self.cues[max(0, bisect_right(self.cues, time, key=lambda cue: cue.start) - 1)]
        fading_in = (time - cue.start) / CAPTION_FADE if cue.start else 1.0
        fading_out = (cue.end - time) / CAPTION_FADE if cue.end < self._length - 1e-9 else 1.0
        return Moment(step, progress, cue.phrase, ease(min(fading_in, fading_out)), parts, flight)

    def telling_frames(self, count: int) -> list[int]:
        """Frames spread over the clip and ending on its last, each at rest if it can be."""

        def calm(frame: int) -> float:
            moment = self.moment(frame)
            return (
                moment.caption_opacity - moment.flight - sum(0 < shown < 1 for shown in moment.parts.values())
            )

        last = self.frame_count - 1
        still_from = self._beats[-1][0] / self._length * last
        marks = np.linspace(0, still_from, count).round().astype(int).tolist()
        tries = (
            np.linspace(end, (start + 2 * end) / 3, 8).astype(int).tolist() for start, end in pairwise(marks)
        )
        return [*(max(frames, key=calm) for frames in tries), last]

    def _step(self, first: int, last: int, fraction: float) -> tuple[float, float]:
        """The step reached, and the share of the beat that the step under way takes."""
        if fraction >= 1 or last == first:
            return float(last), 0.0
        clock, span = self._clock, self._clock[last] - self._clock[first]
        now = clock[first] + fraction * span
        whole = min(int(np.searchsorted(clock, now, side="right")) - 1, last - 1)
        length = clock[whole + 1] - clock[whole]
        # The ball lands early, so that each step's numbers are seen at rest.
        return whole + ease(1.35 * (now - clock[whole]) / length), float(length / span)


def _step_clock(strides: Array) -> Array:
    """When each step begins, in arbitrary units: later and shorter steps pass more quickly."""
    weights = 0.08 + np.sqrt(np.minimum(strides, strides[:1]) / (strides[:1].max(initial=0) or 1.0))
    return np.concatenate([[0.0], np.cumsum(weights / (1 + np.arange(len(strides)) / 8))])


def _passages(script: Iterable[Beat], wording: Callable[[str], Phrase]) -> list[_Passage]:
    passages: list[_Passage] = []
    step = 0
    for beat in script:
        steps = 0 if beat.to_step is None else beat.to_step - step
        step += steps
        if beat.say or not passages:
            passages.append(_Passage(wording(beat.say) if beat.say else ()))
        drawing = 0.9 if beat.reveal or beat.hide else 0.01
        passages[-1].beats.append((beat, beat.seconds or (min(0.6 + 0.5 * steps, 5.5) if steps else drawing)))
    return passages


def _steps_under_one_caption(passages: list[_Passage]) -> list[_Passage]:
    """Join each run of passages that take steps under its last caption, which speaks of all the steps."""
    joined: list[_Passage] = []
    for passage in passages:
        if joined and joined[-1].takes_steps and passage.takes_steps:
            passage = _Passage(passage.phrase, joined.pop().beats + passage.beats)
        joined.append(passage)
    return joined


def _natural(passage: _Passage) -> float:
    return max(passage.motion, reading_time(passage.phrase) + 0.2)


def _fit(passages: list[_Passage], duration: float | None) -> tuple[list[float], set[int]]:
    """Each passage's length, and which of them keep their caption."""
    natural = [_natural(passage) for passage in passages]
    natural[-1] += FINAL_REST
    everything = {index for index, passage in enumerate(passages) if passage.phrase}
    if duration is None or duration >= sum(natural):
        return [length * (duration or sum(natural)) / sum(natural) for length in natural], everything

    last = len(passages) - 1
    motion = np.array([passage.motion for passage in passages])
    motion[last] += 2 * FINAL_REST
    reading = np.array([reading_time(passage.phrase) for passage in passages])
    paces = np.geomspace(1e-4, 4, 2000)

    def lengths(kept: set[int], pace: Array | float) -> Array:
        needed = reading * [index in kept for index in range(last + 1)]
        return np.asarray(np.maximum(np.multiply.outer(pace, motion), needed))

    def slowest_pace(kept: set[int]) -> float:
        return float(paces[lengths(kept, paces).sum(axis=1) <= duration].max(initial=0))

    # The conclusion comes first; then the captions of the steps; then those that cost the motion least.
    kept = {last} & everything if reading[last] <= 0.6 * duration else set()
    least_pace = min(0.7, 0.65 * slowest_pace(kept))
    for index in sorted(
        everything - {last},
        key=lambda index: (not passages[index].takes_steps, reading[index] - least_pace * motion[index]),
    ):
        if slowest_pace(kept | {index}) >= least_pace:
            kept.add(index)
    fitted = lengths(kept, slowest_pace(kept))
    return (fitted * duration / fitted.sum()).tolist(), kept


def _with_heading(said: list[Cue], heading: Phrase, length: float) -> list[Cue]:
    cues, time = list[Cue](), 0.0
    for cue in [*said, Cue(length, length, ())]:
        if cue.start - time >= reading_time(heading) or (not cues and cue.start > 0):
            cues.append(Cue(time, cue.start, heading))
        cues.append(cue)
        time = cue.end
    return cues[:-1]
