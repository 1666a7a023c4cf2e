"""Captions to WebVTT."""

from collections.abc import Iterable
from html import escape

from gdviz.export.film import Cue


def vtt(cues: Iterable[Cue], top: float | None = None) -> str:
    """`top` is where the cues stand, as a share of the height; a player puts them at the bottom.

    Escaping & < > keeps a cue's text from being read as markup, or as the arrow of a new cue.
    """
    place = "" if top is None else f" line:{100 * top:.0f}%"
    blocks = [
        f"{_clock(start)} --> {_clock(end)}{place}\n{escape(text, quote=False)}\n"
        for start, end, text in cues
        if text
    ]
    return "\n".join(["WEBVTT\n", *blocks])


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
