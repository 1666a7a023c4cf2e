"""Subtitles: cut from speech, and written as WebVTT or SubRip."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from html import escape
from itertools import accumulate

from gdviz.export.film import Cue
from gdviz.storyboard.speech import Utterance

LIKE_BRACKETS = str.maketrans("<>", "＜＞")
_LINE, _LINGER = 42, 0.25


def cues_of_speech(utterances: Iterable[Utterance]) -> list[Cue]:
    """Each has two lines at most. The pieces of a long sentence share its time by their lengths."""
    said, cues = list(utterances), list[Cue]()
    for (start, end, text, _), following in zip(
        said, [*(each.start for each in said[1:]), math.inf], strict=False
    ):
        pieces = list(_pieces(text))
        total = sum(map(len, pieces))
        begins = [
            start + (end - start) * done / total for done in accumulate(map(len, pieces[:-1]), initial=0)
        ]
        cues += zip(begins, [*begins[1:], min(end + _LINGER, following)], pieces, strict=True)
    return cues


def _pieces(text: str) -> Iterator[str]:
    """A cut falls near the middle: after a comma if one is near, and not beside an equals sign."""
    spaces = [space.start() for space in re.finditer(r"(?<![=≈]) (?![=≈])", text)]
    if len(textwrap.wrap(text, _LINE)) <= 2 or not spaces:
        yield text
        return
    cut = min(
        spaces, key=lambda at: abs(at - len(text) / 2) - (len(text) / 4 if text[at - 1] in ",:;" else 0)
    )
    yield from _pieces(text[:cut])
    yield from _pieces(text[cut + 1 :])


def vtt(cues: Iterable[Cue], line: int | None = None) -> str:
    """Without a `line` the cues stand at the bottom. Chromium would not wrap one that is placed in %.

    Escaping & < > keeps a cue's text from being read as markup, or as the arrow of a new cue.
    """
    place = "" if line is None else f" line:{line}"
    blocks = [
        f"{_clock(start)} --> {_clock(end)}{place}\n{escape(text, quote=False)}\n"
        for start, end, text in cues
        if text
    ]
    return "\n".join(["WEBVTT\n", *blocks])


def srt(cues: Iterable[Cue]) -> str:
    """SubRip has no escapes, so what a player could take for markup gets a character that looks like it."""
    blocks = []
    for number, (start, end, text) in enumerate((cue for cue in cues if cue[2]), 1):
        times = " --> ".join(_clock(moment).replace(".", ",") for moment in (start, end))
        lines = textwrap.wrap(
            text.translate(LIKE_BRACKETS).replace("{\\", "{ \\"),
            _LINE if len(text) <= _LINE else len(text) // 2 + 8,
        )
        blocks.append("\n".join([str(number), times, *lines, ""]))
    return "\n".join(blocks)


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
