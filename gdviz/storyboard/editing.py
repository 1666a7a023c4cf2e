"""An author's changes to single beats: other words, more time, or none."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from gdviz.config.edits import BeatEdit
from gdviz.errors import GdvizError, nearest
from gdviz.phrases import Phrase
from gdviz.storyboard.beats import Beat, Passage
from gdviz.storyboard.caption_lists import numbered
from gdviz.storyboard.compiling import Script

_BRIEF_SECONDS = 0.4


def edited(
    script: Script, edits: Mapping[str, BeatEdit], words: Callable[[str, str, int | None], Phrase]
) -> Script:
    """A passage is known by the id of its first beat. `words` sets a text, for a page and a run."""
    if not edits:
        return script
    ids = [passage.id for passage in script.passages]
    notes = [
        f"this clip has no beat '{name}', so its change is ignored. Did you mean '{nearest(name, ids)}'? "
        "gdviz script lists them."
        for name in edits
        if name not in ids
    ]
    passages: list[Passage] = []
    gone = _skipped_pages(script.passages, edits)
    for page, on_a_page in groupby(script.passages, lambda passage: passage.page):
        passages += _edited_page(list(on_a_page), edits, words) if page not in gone else []
    if not passages:
        raise GdvizError("every beat of the scene is skipped. Keep one, or take the scene out.")
    return replace(script, passages=passages, notes=(*script.notes, *notes))


def _skipped_pages(passages: list[Passage], edits: Mapping[str, BeatEdit]) -> set[str]:
    """A page goes with its numbered beats, so that a remark added by a later release cannot bring it back."""
    skipped = {name for name, edit in edits.items() if edit.skip}
    counted = [passages[index] for index in numbered(passages)]
    kept = {each.page for each in counted if each.id not in skipped}
    kept |= {each.page for each in passages if each.id in edits.keys() - skipped}
    return {each.page for each in counted} - kept if kept else set()


def _edited_page(
    passages: list[Passage], edits: Mapping[str, BeatEdit], words: Callable[[str, str, int | None], Phrase]
) -> list[Passage]:
    """What a skipped passage draws may be needed later, so it comes quickly, under the next caption."""
    kept, waiting = list[Passage](), list[tuple[Beat, float]]()
    for passage in passages:
        edit = edits.get(passage.id, BeatEdit())
        if edit.skip:
            waiting += _briefly(passage)
            continue
        *beats, (last, seconds) = passage.beats
        phrase = (
            passage.phrase if edit.say is None else words(edit.say, passage.page, passage.beats[0][0].run)
        )
        longer = replace(last, rest=last.rest + edit.longer), seconds
        is_authors = passage.is_authors or bool(edit.say or edit.speech)
        beats = [*waiting, *beats, longer]
        kept.append(replace(passage, phrase=phrase, beats=beats, name=passage.id, is_authors=is_authors))
        waiting = []
    if kept:
        kept[-1].beats += waiting
    return kept


def _briefly(passage: Passage) -> Iterator[tuple[Beat, float]]:
    for beat, seconds in passage.beats:
        if (
            beat.reveal
            or beat.hide
            or beat.play
            or beat.page is not None
            or beat.moves_the_view
            or beat.to_step is not None
        ):
            yield replace(beat, rest=0.0), min(seconds, _BRIEF_SECONDS * (1 if beat.to_step is None else 3))
