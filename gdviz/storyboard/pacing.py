"""How long each passage lasts, which captions a short clip keeps, and where a clip is cut for workers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, starmap

import numpy as np

from gdviz.arrays import Array
from gdviz.storyboard.beats import Passage
from gdviz.storyboard.cueing import schedule

FINAL_REST = 1.0
PASSAGE_GAP = 0.25
"""Seconds of stillness at the end of every passage."""
_QUICKEST_PACE = 0.1
"""The share of their usual time that moves keep at least, beside an author's words."""
_OFF_THE_FRAMES = 0.37
"""A share of a frame. It is no round one, so that no beat of a round length ends on a frame either."""
_STRETCHES_WANTED = 8
_SHORTEST_SECONDS, _LONGEST_SECONDS = 2.5, 8.0
"""Each stretch begins with a key frame, which takes about as many bytes as a second of video."""


def natural_length(passage: Passage) -> float:
    cued = schedule(passage, passage.speech).length if passage.speech else 0.0
    return max(passage.motion, passage.reading, cued) + PASSAGE_GAP + passage.rest


def natural_duration(passages: list[Passage]) -> float:
    return sum(map(natural_length, passages)) + FINAL_REST


def _authors(passages: list[Passage]) -> set[int]:
    return {index for index, each in enumerate(passages) if each.is_authors and (each.phrase or each.speech)}


def least_duration(passages: list[Passage]) -> float:
    """The shortest clip in which an author's own words can all be read. It is 0 if there are none."""
    if not (own := _authors(passages)):
        return 0.0
    motions = [_QUICKEST_PACE * passage.motion for passage in passages]
    motions[-1] += _QUICKEST_PACE * 2 * FINAL_REST
    needed = sum(
        max(motion, passages[index].reading * (index in own)) for index, motion in enumerate(motions)
    )
    return min(needed, natural_duration(passages))


def paced(passages: list[Passage], duration: float | None) -> tuple[list[Passage], list[float], set[int]]:
    """The passages, their lengths, and the indices of those that keep their caption."""
    lengths, kept = _fit_to_duration(passages, duration)
    is_shortened = duration is not None and duration < natural_duration(passages) - 1e-9
    is_all_spoken = not is_shortened and any(passage.speech for passage in passages)
    if not (is_all_spoken or any(passages[index].takes_steps for index in kept)):
        passages = _steps_under_one_caption(passages)
        lengths, kept = _fit_to_duration(passages, duration)
    return passages, lengths, kept


def in_whole_frames(lengths: Sequence[float], fps: float) -> list[float]:
    """Then a passage has the same frames however long the others are. None falls on its very start or end."""
    counts: list[float] = [math.ceil(length * fps - 1e-6) for length in lengths]
    counts[0] += _OFF_THE_FRAMES
    counts[-1] += 1 - _OFF_THE_FRAMES
    return [count / fps for count in counts]


def _steps_under_one_caption(passages: list[Passage]) -> list[Passage]:
    """Join each run of passages that take steps under its last caption, which speaks of all the steps."""
    joined: list[Passage] = []
    for passage in passages:
        may_join = joined and joined[-1].takes_steps and not joined[-1].is_authors
        if may_join and passage.takes_steps and joined[-1].take == passage.take:
            earlier = joined.pop()
            passage = replace(
                passage,
                name=passage.id,
                beats=earlier.beats + passage.beats,
                already_played=earlier.already_played,
            )
        joined.append(passage)
    return joined


def _fit_to_duration(passages: list[Passage], duration: float | None) -> tuple[list[float], set[int]]:
    """Each passage's length, and which of them keep their caption."""
    natural = [natural_length(passage) for passage in passages]
    natural[-1] += FINAL_REST
    everything = {index for index, passage in enumerate(passages) if passage.phrase or passage.speech}
    if duration is None or duration >= sum(natural) - 1e-9:
        return [length * (duration or sum(natural)) / sum(natural) for length in natural], everything

    last = len(passages) - 1
    motion = np.array([passage.motion for passage in passages])
    motion[last] += 2 * FINAL_REST
    reading = np.array([passage.reading for passage in passages])
    paces = np.geomspace(1e-4, 4, 2000)

    def lengths(kept: set[int], pace: Array | float) -> Array:
        needed = reading * [index in kept for index in range(last + 1)]
        return np.asarray(np.maximum(np.multiply.outer(pace, motion), needed))

    def slowest_pace(kept: set[int]) -> float:
        return float(paces[lengths(kept, paces).sum(axis=1) <= duration].max(initial=0))

    # An author's words come first; then the conclusion, the captions of the steps, and the cheapest others.
    kept = _authors(passages)
    if reading[last] <= 0.6 * duration and (not kept or slowest_pace(kept | {last}) >= _QUICKEST_PACE):
        kept |= {last} & everything
    least_pace = min(0.7, 0.65 * slowest_pace(kept))
    for index in sorted(
        everything - kept - {last},
        key=lambda index: (not passages[index].takes_steps, reading[index] - least_pace * motion[index]),
    ):
        if slowest_pace(kept | {index}) >= least_pace:
            kept.add(index)
    fitted = lengths(kept, slowest_pace(kept))
    return (fitted * duration / fitted.sum()).tolist(), kept


def stretches(frame_count: int, fps: float, beat_starts: Sequence[int]) -> list[range]:
    """They depend on the storyboard alone, so a video is the same however many processes make it."""
    length = min(max(frame_count / _STRETCHES_WANTED, _SHORTEST_SECONDS * fps), _LONGEST_SECONDS * fps)
    count = max(1, round(frame_count / length))

    def cut_near(frame: int) -> int:
        nearest = min(beat_starts, key=lambda start: abs(start - frame), default=frame)
        return nearest if abs(nearest - frame) < length / 8 else frame

    cuts = [cut_near(frame_count * index // count) for index in range(1, count)]
    return [range(first, end) for first, end in pairwise([0, *cuts, frame_count])]


def stretches_at(starts: Sequence[int], frame_count: int, fps: float) -> list[range]:
    """They begin where passages do, so that a change to one passage leaves the others' as they were."""
    pieces: list[range] = []
    for first, end in pairwise(sorted({0, *starts, frame_count})):
        count = math.ceil((end - first) / (_LONGEST_SECONDS * fps))
        pieces += starmap(
            range, pairwise(first + (end - first) * index // count for index in range(count + 1))
        )
    return pieces
