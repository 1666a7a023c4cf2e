"""A glimpse of a clip's action, for it to open on."""

from dataclasses import replace

from gdviz.phrases import Phrase
from gdviz.storyboard.beats import Beat, Passage

_SECONDS, _AT_ONCE = 3.5, 1e-4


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
