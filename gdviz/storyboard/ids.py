"""Names for beats. They do not change with the language or the duration, and they can name files."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, count

from gdviz.errors import GdvizError
from gdviz.storyboard.beats import Beat

_LONGEST = 60


def with_ids(script: Iterable[Beat], topics: Mapping[str, str]) -> list[Beat]:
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
        page = beat.page or page
        subject = slug(topics.get(beat.say or "") or _subject(beat))[:40]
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
        return beat.say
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
