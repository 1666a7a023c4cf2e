"""Keeping a passage's beats in step with its speech, so that a thing appears as it is named."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from gdviz.storyboard.beats import MOST_SLOWING, Beat, Passage
from gdviz.storyboard.speech import LEAD_IN, Speech, Utterance


class PassageTimes(NamedTuple):
    """Its times count from the start of the passage."""

    beats: list[tuple[float, float]]
    """When each begins, and how long it moves."""
    utterances: list[Utterance]
    length: float


def cues_in(beat: Beat) -> set[str]:
    return {*beat.reveal, *filter(None, [beat.shot]), *(["steps"] if beat.to_step else [])}


def schedule(passage: Passage, speech: Speech) -> PassageTimes:
    """At each cue, the quicker of picture and speech waits. A recording cannot, so the picture hurries."""
    beats, starts, time = list[tuple[float, float]](), list[float](), 0.0
    for (first_beat, first), (end_beat, end) in pairwise(_sync_points(passage, speech)):
        motions = [seconds for _, seconds in passage.beats[first_beat:end_beat]]
        *begins, said = accumulate(speech.lengths[first:end], initial=0 if first else LEAD_IN)
        length = max(said, sum(motions)) if speech.can_wait or end == len(speech.line) else said
        slowed = [seconds * min(length / sum(motions), MOST_SLOWING) for seconds in motions]
        beats += zip(accumulate(slowed, initial=time), slowed, strict=False)
        starts += [time + begin for begin in begins]
        time += length
    return PassageTimes(beats, speech.utterances(starts), time)


def _sync_points(passage: Passage, speech: Speech) -> Iterator[tuple[int, int]]:
    """The indices of a beat and a sentence that begin together, and at last the ends of both."""
    yield 0, 0
    reached = 0
    for index, sentence in enumerate(speech.line[1:], 1):
        later = range(reached + 1, len(passage.beats))
        if found := next((at for at in later if sentence.cue in cues_in(passage.beats[at][0])), None):
            yield (reached := found), index
    yield len(passage.beats), len(speech.line)
