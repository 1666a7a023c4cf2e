"""Naming a script's beats, and checking them. An id holds in any language, and can name a file."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from numbers import Integral

from gdviz.errors import GdvizError, nearest, suggest
from gdviz.experiments.study import Study
from gdviz.storyboard.beats import Beat

_LONGEST = 60


def with_ids(script: Iterable[Beat]) -> list[Beat]:
    """A beat without an id is named after what it says or does, so adding a beat seldom renames another."""
    beats, taken = list(script), set[str]()
    for name in (beat.id for beat in beats if beat.id):
        if name != slug(name):
            raise GdvizError(
                f"a beat's id cannot be '{name}'. Use up to {_LONGEST} small letters, digits and hyphens, "
                f"as in '{slug(name) or 'opening'}'."
            )
        if name in taken:
            raise GdvizError(f"two beats have the id '{name}'. Rename one.")
        taken.add(name)
    named, page = [], ""
    for beat in beats:
        page = beat.page_after(page)
        subject = slug(_subject(beat))[:40]
        # Which run wins depends on the settings, so the winner's id omits the run.
        run = "" if beat.run is None or subject == "winner" else f"run {beat.run}"
        # The last page depends on the settings too, so an ending's id omits the page.
        is_an_ending = subject in ("limit", "conclusion")
        place = "" if is_an_ending or subject.startswith(page.removesuffix("s")) else page
        stem = slug(f"{place} {subject} {run}") or "caption"
        options = chain([stem], (f"{stem}-{number}" for number in count(2)))
        named.append(replace(beat, id=beat.id or next(name for name in options if name not in taken)))
        taken.add(named[-1].id)
    return named


def _subject(beat: Beat) -> str:
    if beat.say:
        return beat.say if isinstance(beat.say, str) else beat.say.topic or beat.say.caption
    if beat.to_step is not None:
        return "steps"
    if beat.reveal or beat.hide:
        return " ".join(["reveal", *sorted(beat.reveal)] if beat.reveal else ["hide", *sorted(beat.hide)])
    if beat.moves_the_view:
        return beat.shot or ("camera" if beat.camera else "travel")
    return "play" if beat.play else "pause"


def slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:_LONGEST].rstrip("-")


def check_beats(
    beats: Sequence[Beat], pages: Mapping[str, Study], shots: Mapping[str, Collection[str]]
) -> None:
    if not beats:
        raise GdvizError("the scene's script has no beats. Yield at least one Beat.")
    page = ""
    for beat in beats:
        if (page := beat.page_after(page)) not in pages:
            if not page:
                raise GdvizError(f"the first beat names no page. Add page='{next(iter(pages))}' or the like.")
            cure = suggest(page, pages) if any(pages) else "Return a dict of layouts, by page."
            raise GdvizError(f"beat '{beat.id}' turns to '{page}', which is not a page of the layout. {cure}")
        if beat.shot and beat.shot not in (known := shots.get(page, ())):
            cure = suggest(beat.shot, known) if any(known) else "Give Layout a dict of arrangements, by shot."
            raise GdvizError(
                f"beat '{beat.id}' moves to '{beat.shot}', which is not a shot of its page. {cure}"
            )
        runs = pages[page].runs
        if beat.run is not None and beat.run not in range(len(runs)):
            raise GdvizError(
                f"beat '{beat.id}' has run={beat.run}, but the runs are numbered 0 to {len(runs) - 1}."
            )
        steps = (pages[page].lead if beat.run is None else runs[beat.run]).trace.steps
        if beat.to_step is not None and not (
            isinstance(beat.to_step, Integral) and 0 <= beat.to_step <= steps
        ):
            raise GdvizError(
                f"beat '{beat.id}' goes to step {beat.to_step}, but the run has steps 0 to {steps}. "
                "Use a whole number up to story.steps, or raise --steps."
            )


def misspellings(beats: Sequence[Beat], parts: Collection[str]) -> Iterator[str]:
    for beat in beats:
        for part in sorted({*beat.reveal, *beat.hide, *(beat.travel or ())}):
            if (name := re.sub(r":\d+$", "", part)) not in parts:
                yield (
                    f"no panel has a part '{part}', so beat '{beat.id}' ignores it. "
                    f"Did you mean '{nearest(name, parts)}'?"
                )


def known_id(name: str, ids: Collection[str], flag: str) -> str:
    if name not in ids:
        raise GdvizError(
            f"{flag} names the beat '{name}', which this clip lacks. Did you mean '{nearest(name, ids)}'? "
            f"Its beats are {', '.join(ids)}."
        )
    return name
