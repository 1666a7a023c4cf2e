"""Mistakes in a scene's script: an error for what cannot be played, and a note for what looks misspelt."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral

from gdviz.errors import GdvizError, nearest, suggest
from gdviz.experiments.study import Study
from gdviz.storyboard.beats import Beat


def check_beats(
    beats: Sequence[Beat], pages: Mapping[str, Study], shots: Mapping[str, Collection[str]]
) -> None:
    if not beats:
        raise GdvizError("the scene's script has no beats. Yield at least one Beat.")
    page = ""
    for beat in beats:
        if (page := beat.page or page) not in pages:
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


def misspellings(
    beats: Sequence[Beat], parts: Collection[str], caption_keys: Collection[str]
) -> Iterator[str]:
    for beat in beats:
        for part in sorted({*beat.reveal, *beat.hide, *(beat.travel or ())}):
            if (name := re.sub(r":\d+$", "", part)) not in parts:
                yield (
                    f"no panel has a part '{part}', so beat '{beat.id}' ignores it. "
                    f"Did you mean '{nearest(name, parts)}'?"
                )
        if beat.say and beat.say not in caption_keys and _looks_like_a_key(beat.say, caption_keys):
            yield (
                f"'{beat.say}' is not the key of a caption, so it is shown as it stands. "
                f"Did you mean '{nearest(beat.say, caption_keys)}'?"
            )


def _looks_like_a_key(text: str, keys: Collection[str]) -> bool:
    """An author's own caption may be one word, but hardly words that are joined by hyphens."""
    if re.fullmatch(r"[a-z]+", text):
        return bool(get_close_matches(text, keys, cutoff=0.75))
    return bool(re.fullmatch(r"[a-zA-Z]+([-_][a-z0-9]+)+", text))
