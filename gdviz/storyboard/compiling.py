"""From a scene's beats and its runs to its storyboard: plain data that every output reads."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gdviz.arrays import Array
from gdviz.config.settings import MOST_SECONDS, MOST_SECONDS_OF_A_SHORT
from gdviz.errors import GdvizError
from gdviz.experiments.study import Study
from gdviz.phrases import Phrase
from gdviz.storyboard.beats import Beat, Passage, in_time_with, passages
from gdviz.storyboard.caption_lists import numbered, reworded
from gdviz.storyboard.ids import check_beats, misspellings, with_ids
from gdviz.storyboard.lines import Line
from gdviz.storyboard.pacing import least_duration, natural_duration
from gdviz.storyboard.timeline import TimedBeat, Timeline

_SECONDS, _AT_ONCE = 3.5, 1e-4


class TooShortError(GdvizError):
    """The clip has no time for an author's words, which need `seconds`."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


@dataclass(frozen=True)
class Script:
    """Beats that have been named, checked and put into words, but not yet timed."""

    passages: list[Passage]
    pages: Mapping[str, Study]
    notes: tuple[str, ...]
    unedited: Sequence[Passage] = ()
    """The passages before an author changed or skipped any. It is empty if none has."""


@dataclass(frozen=True)
class Storyboard:
    script: Script
    timeline: Timeline

    @property
    def beats(self) -> list[TimedBeat]:
        """The pauses that keep a slider's clips in time are not beats of the script, and have no id."""
        return [beat for page in self.timeline.pages for beat in page.beats if beat.id]


def write_script(
    beats: Iterable[Beat],
    pages: Mapping[str, Study],
    wording: Callable[[Beat, str], Phrase],
    *,
    parts: Collection[str],
    is_built_in: Callable[[Line], bool],
    shots: Mapping[str, Collection[str]] | None = None,
    captions: Sequence[Phrase] = (),
    edited_ids: Collection[str] = (),
) -> Script:
    """`wording` gives a beat's caption on a page. An author's `captions` replace the scene's own."""
    named = with_ids(beats)
    check_beats(named, pages, shots or {})
    own, notes = (
        passages(named, wording, is_built_in),
        list(dict.fromkeys(misspellings(named, parts))),
    )
    if len(captions) != (count := len(numbered(own))) and not all(captions):
        notes.append(
            f"there are {len(captions)} captions for the scene's {count}, so they are spread out, and "
            '"" keeps the caption on which it falls. To replace them one for one, give as many.'
        )
    return Script(reworded(own, captions, edited_ids) if captions else own, pages, tuple(notes))


def alike(family: Sequence[Script]) -> list[Script]:
    """A slider's clips keep in time, so none goes on to use its fit unless all do."""
    shared = set.intersection(*({passage.id for passage in script.passages} for script in family))
    result = []
    for script in family:
        last = numbered(script.passages)[-1]
        kept = [each for place, each in enumerate(script.passages) if place <= last or each.id in shared]
        result.append(replace(script, passages=kept))
    return result


def compile_storyboard(
    script: Script,
    family: Sequence[Script],
    *,
    fps: float,
    duration: float | None,
    heading: Phrase,
    most_turns: float = 0,
    short: bool = False,
) -> Storyboard:
    """It keeps time with its `family`: itself, and any other clips that a slider switches between."""
    own, *others = (
        with_preview(each.passages, heading) if short else each.passages for each in (script, *family)
    )
    natural = max(natural_duration(in_time_with(each, others)) for each in others)
    if not short and any(passage.speech for passage in own):
        _check_time_to_speak(natural, duration)
    if not duration and short and natural > MOST_SECONDS_OF_A_SHORT - len(own) / fps:
        duration = min(natural, MOST_SECONDS_OF_A_SHORT)
    elif not duration and len(family) > 1:
        duration = natural
    own = in_time_with(own, others)
    _check_time_to_read(least_duration(own), duration or natural, short)
    timeline = Timeline(
        own, partial(_strides, family), fps=fps, duration=duration, heading=heading, most_turns=most_turns
    )
    return Storyboard(script, timeline)


def _check_time_to_speak(needed: float, duration: float | None) -> None:
    seconds = math.ceil(10 * needed) / 10
    if needed > MOST_SECONDS:
        raise GdvizError(
            f"the speech needs {seconds:g} seconds, and a clip's limit is {MOST_SECONDS}. Say less."
        )
    if duration and duration < needed:
        raise GdvizError(
            f"--duration {duration:g} is too short for the speech, which needs {seconds:g} seconds. "
            "Raise it, or leave it out."
        )


def _check_time_to_read(needed: float, duration: float, short: bool) -> None:
    if duration >= needed - 1e-9:
        return
    seconds = math.ceil(10 * needed) / 10
    cure = f"Give --duration {seconds:g} or more, or leave it out."
    if short and seconds > MOST_SECONDS_OF_A_SHORT:
        cure = "Say less, or leave out --short."
    raise TooShortError(
        f"your own words need a clip of {seconds:g} seconds, and this one has {duration:g}. {cure}", seconds
    )


def _strides(family: Sequence[Script], page: str, run: int | None) -> Array:
    """The lengths of the steps that set the pace on a page: those of the longest run."""
    studies = [script.pages[page] for script in family if page in script.pages]
    runs = [study.lead if run is None else study.runs[min(run, len(study.runs) - 1)] for study in studies]
    chosen = max(runs, key=lambda run: run.trace.steps)
    lengths = np.abs(np.diff(chosen.trace.position, axis=0)).max(axis=1, initial=0)
    return np.ones(len(lengths)) if chosen.is_noisy else np.asarray(lengths)


def with_preview(passages: list[Passage], heading: Phrase) -> list[Passage]:
    """It sets the stage at once, and plays the first page's steps, or else the clip's longest move."""
    beats = [(passage.page, beat, seconds) for passage in passages for beat, seconds in passage.beats]
    longest = max(range(len(beats)), key=lambda index: beats[index][2])
    first = next((index for index, (_, beat, _) in enumerate(beats) if beat.to_step), longest)
    page, action, _ = beats[first]
    steps = [beat.to_step or 0 for on, beat, _ in beats if on == page and beat.run == action.run]
    setting = [
        replace(beat, id="", say=None, play=None, travel=None, rest=0.0)
        for on, beat, _ in beats[:first]
        if on == page
    ]
    moves = Beat(run=action.run, reveal=action.reveal, hide=action.hide, to_step=max(steps) or None)
    timed = [(beat, _AT_ONCE) for beat in (Beat(id="preview"), *setting, Beat(shot=action.shot))]
    return [Passage(heading, page, [*timed, (moves, _SECONDS)], is_preview=True), *passages]
