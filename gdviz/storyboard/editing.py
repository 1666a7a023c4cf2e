"""An author's changes to a script: other words for a beat, more time or none, and only some of the beats."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, takewhile

from gdviz.config.edits import BeatEdit
from gdviz.errors import GdvizError, nearest
from gdviz.phrases import Phrase
from gdviz.storyboard.beats import Beat, Passage
from gdviz.storyboard.caption_lists import numbered
from gdviz.storyboard.compiling import Script
from gdviz.storyboard.ids import known_id

_BRIEF_SECONDS = 0.4
_LEAD_IN = 0.4
"""An excerpt rests this long before it moves, so that a loop does not jump in mid-motion."""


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
    return replace(script, passages=passages, notes=(*script.notes, *notes), unedited=script.passages)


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
            passage.phrase if edit.shown is None else words(edit.shown, passage.page, passage.beats[0][0].run)
        )
        longer = replace(last, rest=last.rest + edit.longer), seconds
        is_authors = passage.is_authors or bool(edit.shown or edit.speech)
        beats = [*waiting, *beats, longer]
        passage = replace(passage, usual_phrase=passage.phrase, name=passage.id, is_authors=is_authors)
        kept.append(replace(passage, phrase=phrase, beats=beats))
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


def excerpt(script: Script, beats: str) -> Script:
    """The passages of FIRST..LAST. What came before them on their page is on screen from the start."""
    ids = [passage.id for passage in script.passages]
    first, last = (
        ids.index(known_id(name, ids, "--beats")) if name else default
        for name, default in zip(beats.split(".."), (0, len(ids) - 1), strict=True)
    )
    if first > last:
        raise GdvizError(f"--beats {beats} runs backwards. Write {ids[last]}..{ids[first]}.")
    opening, *others = script.passages[first : last + 1]
    if first:
        before = takewhile(lambda each: each.page == opening.page, reversed(script.passages[:first]))
        played = [beat for each in reversed(list(before)) for beat, _ in each.beats]
        # A page's first beat puts back what the page before it showed.
        own = (
            opening.beats
            if played or opening.beats[0][0].to_step
            else [(opening.beats[0][0], 1e-4), *opening.beats[1:]]
        )
        own = [(Beat(), _LEAD_IN), *own] if played else own
        opening = replace(opening, beats=own, name=opening.id, already_played=played)
    return replace(script, passages=[opening, *others])


def with_a_passage_a_step(script: Script) -> Script:
    """A passage that takes single steps is cut after each, so that a talk can wait there."""
    passages, reached = list[Passage](), dict[tuple[str, int | None], int]()
    for passage in script.passages:
        parts, has_stepped = [replace(passage, beats=[])], False
        for beat in passage.already_played:
            reached[passage.page, beat.run] = beat.to_step or reached.get((passage.page, beat.run), 0)
        for beat, seconds in passage.beats:
            if beat.to_step is not None:
                if has_stepped:
                    name = f"{passage.id}-part-{len(parts) + 1}"
                    parts.append(Passage(passage.phrase, passage.page, name=name, continues=True))
                has_stepped = beat.to_step == reached.get((passage.page, beat.run), 0) + 1
                reached[passage.page, beat.run] = beat.to_step
            parts[-1].beats.append((beat, seconds))
        passages += parts
    return replace(script, passages=passages)
