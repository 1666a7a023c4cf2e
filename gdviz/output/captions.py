"""Captions to WebVTT."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from gdviz.files import complete_file


def write_vtt(path: Path, cues: Iterable[tuple[float, float, str]]) -> None:
    """Escaping & < > keeps a cue's text from being read as markup, or as the arrow of a new cue."""
    blocks = [
        f"{_clock(start)} --> {_clock(end)}\n{escape(text, quote=False)}\n"
        for start, end, text in cues
        if text
    ]
    with complete_file(path) as file:
        file.write("\n".join(["WEBVTT\n", *blocks]).encode())


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
