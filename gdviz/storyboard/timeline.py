"""From a script to the state of any frame. A frame depends on its number alone."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, groupby, pairwise

import numpy as np

from gdviz.arrays import Array
from gdviz.phrases import Phrase
from gdviz.storyboard.beats import CAPTION_FADE, MOST_SLOWING, Beat, Passage, reading_time
from gdviz.storyboard.cueing import schedule
from gdviz.storyboard.pacing import (
    PASSAGE_GAP,
    in_whole_frames,
    natural_length,
    paced,
    stretches,
    stretches_at,
)
from gdviz.storyboard.speech import Utterance
from gdviz.storyboard.state import FrameState, of_run

PAGE_FADE = 0.3
"""The seconds in which the Manim mobjects that beats have left on a page fade out."""
_SHOT_SECONDS, _CARRY_OVER_SECONDS = 1.1, 0.06


@dataclass(frozen=True)
class Cue:
    """A caption, and when it is on screen."""

    start: float
    end: float
    phrase: Phrase


@dataclass(frozen=True)
class TimedBeat:
    beat: Beat
    start: float
    seconds: float
    """How long its motion lasts. A pause for reading may follow."""
    words: Phrase = ()
    """The caption that appears with it."""

    @property
    def id(self) -> str:
        return self.beat.id


@dataclass(frozen=True)
class TimedPage:
    name: str
    start: float
    end: float
    beats: list[TimedBeat]

    @property
    def fade_seconds(self) -> float:
        return min(PAGE_FADE, (self.end - self.start) / 5)


def ease(fraction: float) -> float:
    fraction = min(max(fraction, 0.0), 1.0)
    return fraction * fraction * (3 - 2 * fraction)


class Timeline:
    def __init__(
        self,
        passages: list[Passage],
        strides: Callable[[str, int | None], Array],
        *,
        fps: float,
        duration: float | None,
        heading: Phrase,
        most_turns: float = 0,
    ) -> None:
        """`strides` gives the steps' lengths for a page and a run. `heading` replaces captions left out.

        A camera that turns is moved about `most_turns` times, if that is less than once a frame.
        """
        passages, lengths, kept = paced(passages, duration)
        lengths = lengths if duration else in_whole_frames(lengths, fps)
        self.fps, self._camera_turns = fps, bool(most_turns)
        self.frame_count = max(1, round(sum(lengths) * fps))
        self.seconds = self.frame_count / fps
        self._clock = cache(lambda page, run: _step_clock(strides(page, run)))
        starts = [0.0, *accumulate(lengths)]
        self._length = starts[-1]
        self._cuts = [0] if duration else list(map(self.frames_before, starts[:-1]))
        """The first frames of the parts whose pace does not depend on one another."""
        shares = [self.seconds] if duration else list(map(_usual_length, passages))
        self._turned = [share / sum(shares) for share in accumulate(shares, initial=0.0)]
        self._frames_between_turns = max(1, int(sum(shares) * fps / most_turns)) if most_turns else 1
        timed = [
            _timed(each, starts[index], lengths[index], index in kept) for index, each in enumerate(passages)
        ]
        self.pages = []
        for (name, _), group in groupby(range(len(passages)), lambda index: passages[index].take):
            indices = list(group)
            beats = [beat for index in indices for beat in timed[index][0]]
            self.pages.append(TimedPage(name, starts[indices[0]], starts[indices[-1] + 1], beats))
        self.utterances = [
            each.later(start * self.seconds / self._length)
            for start, (_, said) in zip(starts, timed, strict=False)
            for each in said
        ]
        """In the video's own time."""
        self.moves = {
            passage.id: self._frames_until_rest(beats, end)
            for passage, (beats, _), end in zip(passages, timed, starts[1:], strict=True)
        }
        """The frames of each passage, as far as one in which its picture and its caption are at rest."""
        self._endings: list[FrameState] = []
        for index, page in enumerate(self.pages):
            self._endings.append(self._on_page(index, page.end, 1.0))
        said: list[Cue] = []
        for index in sorted(kept):
            start = said.pop().start if passages[index].continues and said else starts[index]
            said.append(Cue(start, starts[index + 1], passages[index].phrase))
        self.cues = _with_heading(said, heading, self._length)

    def _frames_until_rest(self, beats: list[TimedBeat], end: float) -> range:
        first = self.frames_before(start := beats[0].start)
        arrived = self.frames_before(beats[-1].start + beats[-1].seconds) + 1
        fades = self.frames_before(end - CAPTION_FADE) if end < self._length else self.frame_count
        is_spoken = any(start <= each.start < end for each in self.utterances)
        settled = self.frames_before(start + _SHOT_SECONDS) + 1
        last = fades if is_spoken or self._camera_turns else min(max(settled, arrived) + 1, fades)
        return range(first, max(arrived, last))

    @property
    def captions(self) -> list[tuple[float, float, Phrase]]:
        """The cues in the video's own time, which is a whole number of frames."""
        scale = self.seconds / self._length
        return [(cue.start * scale, cue.end * scale, cue.phrase) for cue in self.cues]

    def frame_at(self, time: float) -> float:
        """The number of a frame that would show this moment, which as a rule falls between two."""
        return (time + 1e-9) / self._length * self.frame_count - 1

    def frames_before(self, time: float) -> int:
        """How many frames show a moment before this one. The last frame shows the very end."""
        return min(max(math.ceil(self.frame_at(time) - 1e-6), 0), self.frame_count - 1)

    @property
    def stretches(self) -> list[range]:
        """Its frames, cut into the pieces that are drawn and encoded apart."""
        if len(self._cuts) > 1:
            return stretches_at(self._cuts, self.frame_count, self.fps)
        starts = [self.frames_before(beat.start) for page in self.pages for beat in page.beats if beat.id]
        return stretches(self.frame_count, self.fps, starts)

    def states_as_text(self, frames: range) -> Iterator[str]:
        """All that gdviz's panels read of these frames, which is the same wherever in a clip they come."""
        for frame in frames:
            yield ascii(self._state_at(frame, self._progress(frame) if self._camera_turns else 0.0))

    def _progress(self, frame: float) -> float:
        index = max(0, bisect_right(self._cuts, frame) - 1)
        first, end = [*self._cuts, self.frame_count][index : index + 2]
        left = (end - 1 - frame) // self._frames_between_turns * self._frames_between_turns / (end - first)
        return self._turned[index + 1] - left * (self._turned[index + 1] - self._turned[index])

    def state_at(self, frame: float) -> FrameState:
        return self._state_at(frame, self._progress(frame))

    def _state_at(self, frame: float, progress: float) -> FrameState:
        time = (frame + 1) / self.frame_count * self._length
        index = max(0, bisect_right(self.pages, time, key=lambda page: page.start) - 1)
        state, page = self._on_page(index, time, progress), self.pages[index]
        arrival = ease(
            _since(page.start, time) / min(_SHOT_SECONDS, _since(page.start, page.end) / 3 or 1e-9)
        )
        if index and arrival < 1:
            state = replace(
                state, leaving=replace(self._endings[index - 1], progress=progress), arrival=arrival
            )
        cue = self.cues[max(0, bisect_right(self.cues, time, key=lambda cue: cue.start) - 1)]
        opacity = self._opacity(time, cue.start, cue.end, CAPTION_FADE)
        return replace(state, caption=cue.phrase, caption_opacity=opacity)

    def _on_page(self, index: int, time: float, progress: float) -> FrameState:
        page = self.pages[index]
        flight, steps, parts = 0.0, dict[int | None, float](), dict[str, float]()
        shots, arrival, camera, travel = ["", ""], 1.0, [], None
        for timed in page.beats:
            start, seconds, beat = timed.start, timed.seconds, timed.beat
            if start >= time and timed is not page.beats[0]:
                break
            fraction = 1.0 if time >= start + seconds - 1e-9 else min(_since(start, time) / seconds, 1.0)
            # Parts come and go at the beginning of a run of steps, and a thing appears as its copy arrives.
            change = ease(8 * fraction if beat.to_step is not None else fraction)
            for part in (of_run(part, beat.run) for part in beat.reveal):
                parts[part] = max(parts.get(part, 0.0), ease(4 * fraction - 3) if beat.travel else change)
            for part in (of_run(part, beat.run) for part in beat.hide):
                parts[part] = parts.get(part, 0.0) * (1 - change)
            opens = timed is page.beats[0]
            # What the last page ended with is carried over, and not drawn in again.
            if index and start < page.start + _CARRY_OVER_SECONDS:
                parts |= {part: 1.0 for part in parts if self._endings[index - 1].parts.get(part)}
            if beat.shot and beat.shot != shots[-1]:
                shots.append(beat.shot)
                arrival = 1.0 if opens else ease(fraction * max(1, seconds / (1.3 * _SHOT_SECONDS)))
            if beat.camera:
                camera.append((beat.camera, 1.0 if opens else ease(fraction)))
            if beat.travel and fraction < 1:
                travel = (*beat.travel, fraction)
            if beat.to_step is not None:
                clock = self._clock(page.name, beat.run)
                step, share = _step(clock, int(steps.get(beat.run, 0)), beat.to_step, fraction)
                steps[beat.run] = step
                flight = ease(5 * min(step % 1, 1 - step % 1)) * ease(share * seconds * 3 - 1.5)
        parts = dict(sorted(parts.items()))  # A set's order differs from one process to the next.
        state = FrameState(
            steps, progress, (), 0.0, parts, flight, page.name, shots[-1], tuple(camera), travel
        )
        return (
            state if arrival == 1 else replace(state, leaving=replace(state, shot=shots[-2]), arrival=arrival)
        )

    def _opacity(self, time: float, start: float, end: float, fade: float) -> float:
        """Of something that fades in and out, but not at the ends of the clip."""
        fading_in = _since(start, time) / fade if start else 1.0
        return ease(min(fading_in, _since(time, end) / fade if end < self._length - 1e-9 else 1.0))

    def telling_frames(self, count: int) -> list[int]:
        """Frames spread over the clip and ending on its last, each at rest if it can be."""

        def calm(frame: int) -> float:
            frame_state = self.state_at(frame)
            return (
                frame_state.caption_opacity
                - frame_state.flight
                - 2 * bool(frame_state.leaving or frame_state.travel)
                - sum(0 < share < 1 for _, share in frame_state.camera) / 2
                - sum(0 < shown < 1 for shown in frame_state.parts.values())
            )

        last = self.frame_count - 1
        closing = self.pages[-1].beats[-1]
        moves = closing.beat.to_step is not None or closing.beat.play or closing.beat.moves_the_view
        still_from = (closing.start + (closing.seconds if moves else 0)) / self._length * last
        marks = np.linspace(0, still_from, count).round().astype(int).tolist()
        rests = [move[-1] for move in reversed(self.moves.values()) if move]

        def calmest(start: int, end: int) -> int:
            others: list[int] = np.linspace(end, (start + 2 * end) / 3, 8).astype(int).tolist()
            return max([*(frame for frame in rests if start < frame <= end), *others], key=calm)

        return [*(calmest(start, end) for start, end in pairwise(marks)), last]


def _since(start: float, time: float) -> float:
    """Without the last bits, which depend on how far into the clip both are."""
    return max(round(time - start, 7), 0.0)


def _usual_length(passage: Passage) -> float:
    """A view turns by as much under an author's caption as under the scene's, so its other frames stay."""
    usual = passage.phrase if passage.usual_phrase is None else passage.usual_phrase
    return natural_length(replace(passage, phrase=usual))


def _timed(
    passage: Passage, start: float, length: float, is_captioned: bool
) -> tuple[list[TimedBeat], list[Utterance]]:
    """The times of what is said count from the passage's start."""
    natural, speech = natural_length(passage), passage.speech if is_captioned else None
    if speech and length > natural - 1e-6:
        times, said, _ = schedule(passage, speech)
    else:
        moving = length * (1 - (passage.rest + PASSAGE_GAP) / natural)
        stretch = min(moving / passage.motion, MOST_SLOWING * max(1.0, length / natural))
        motions = [seconds * stretch for _, seconds in passage.beats]
        times = list(zip(accumulate(motions, initial=0.0), motions, strict=False))
        said = speech.utterances() if speech else []
    earlier = [
        TimedBeat(beat, start + 1e-7 * index, 0.0) for index, beat in enumerate(passage.already_played)
    ]
    return earlier + [
        TimedBeat(beat, start + begin, seconds, passage.phrase if is_captioned and not index else ())
        for index, ((begin, seconds), (beat, _)) in enumerate(zip(times, passage.beats, strict=True))
    ], said


def _step(clock: Array, first: int, last: int, fraction: float) -> tuple[float, float]:
    """The step reached, and the share of the beat that the step under way takes."""
    if fraction >= 1 or last == first:
        return float(last), 0.0
    span = clock[last] - clock[first]
    now = clock[first] + fraction * span
    whole = min(int(np.searchsorted(clock, now, side="right")) - 1, max(first, last) - 1)
    length = clock[whole + 1] - clock[whole]
    # The ball lands early, so that each step's numbers are seen at rest.
    return whole + ease(1.35 * float((now - clock[whole]) / length)), float(length / abs(span))


def _step_clock(strides: Array) -> Array:
    """When each step begins, in arbitrary units: later and shorter steps pass more quickly."""
    weights = 0.08 + np.sqrt(np.minimum(strides, strides[:1]) / (strides[:1].max(initial=0) or 1.0))
    return np.concatenate([[0.0], np.cumsum(weights / (1 + np.arange(len(strides)) / 8))])


def _with_heading(said: list[Cue], heading: Phrase, length: float) -> list[Cue]:
    cues, time = list[Cue](), 0.0
    for cue in [*said, Cue(length, length, ())]:
        if cue.start - time >= reading_time(heading) or (not cues and cue.start > 0):
            cues.append(Cue(time, cue.start, heading))
        cues.append(cue)
        time = cue.end
    return cues[:-1]
