"""A clip as HTML and Markdown to paste, and the page whose slider switches between clips."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from urllib.parse import quote

from gdviz.export.film import Cue


@dataclass(frozen=True)
class WebClip:
    """A clip's files, and its words in plain text."""

    videos: Sequence[Path]
    """In the order in which a browser should try them."""
    poster: Path
    track: Path
    size: tuple[int, int]
    seconds: float
    language: str
    language_name: str
    title: str
    summary: str
    """What the clip shows, for those who cannot see it."""
    conclusion: str
    cues: Sequence[Cue]
    caption_top: float | None
    """Where a player should show the captions, or None if they are in the picture."""
    base_url: str = ""

    def url(self, path: Path) -> str:
        return self.base_url + quote(path.name)


def html_text(text: str) -> str:
    """In ASCII, whatever the page's encoding, and without the braces that site generators take for code."""
    return re.sub(r"[^ -~]|[{}$]", lambda match: f"&#{ord(match[0])};", escape(text))


def json_in_a_page(data: object) -> str:
    """Within strings, some characters could end the script or begin a site generator's tag."""
    return re.sub(
        r'"(?:[^"\\]|\\.)*"',
        lambda string: re.sub(r"[<>&{}]", lambda mark: f"\\u{ord(mark[0]):04x}", string[0]),
        json.dumps(data),
    )


def _markdown(text: str) -> str:
    """References mean the same in every dialect of Markdown, which backslashes do not."""
    marks = r"""[\\`*_\[\]<>&{}$|~#!^@"']|^[-+=]|(?<=\d)[.)](?= )|(?<=-)-|(?<=\.)\.|:(?=\S)"""
    return re.sub(marks, lambda match: f"&#{ord(match[0])};", text)


def snippet(clip: WebClip) -> str:
    def url(path: Path) -> str:
        return html_text(clip.url(path))

    width, height = clip.size
    style = f"display:block;width:100%;height:auto;max-height:90vh;aspect-ratio:{width}/{height}"
    lines = [
        '<figure class="gdviz" style="margin:1em 0">',
        f'  <video controls playsinline preload="metadata" width="{width}" height="{height}" style="{style}"',
        f'    poster="{url(clip.poster)}" lang="{clip.language}" aria-label="{html_text(clip.summary)}">',
        *(f'    <source src="{url(path)}" type="video/{path.suffix.lower()[1:]}">' for path in clip.videos),
        f'    <track kind="captions" src="{url(clip.track)}" srclang="{clip.language}" '
        f'label="{html_text(clip.language_name)}"{"" if clip.caption_top is None else " default"}>',
        f'    <a href="{url(clip.videos[0])}">{html_text(clip.summary)}</a>',
        "  </video>",
        f'  <figcaption lang="{clip.language}">{html_text(clip.title)}</figcaption>',
        "</figure>",
    ]
    return "\n".join([*lines, ""])


def markdown(clip: WebClip) -> str:
    """Markdown has no video, so the poster links to it."""
    video = next(path for path in clip.videos if path.suffix.lower() == ".mp4")
    poster = f"![{_markdown(clip.summary)}]({clip.url(clip.poster)})"
    return f"[{poster}]({clip.url(video)})\n\n{_markdown(clip.title)}\n"


def slider_page(
    clips: Sequence[WebClip], values: Sequence[str], words: Mapping[str, str], colors: Mapping[str, str]
) -> str:
    """The cues are in the page, because a browser loads no track from a plain folder."""
    first = clips[0]
    data = [
        {
            "value": value,
            "sources": [[quote(path.name), f"video/{path.suffix.lower()[1:]}"] for path in clip.videos],
            "poster": quote(clip.poster.name),
            "summary": clip.summary,
            "conclusion": clip.conclusion,
            "cues": [(round(start, 3), round(end, 3), escape(text, False)) for start, end, text in clip.cues],
            "captionTop": clip.caption_top,
        }
        for clip, value in zip(clips, values, strict=True)
    ]
    return Template(files("gdviz.export").joinpath("slider.html").read_text(encoding="utf-8")).substitute(
        {**colors, **{key: html_text(text) for key, text in words.items()}},
        seconds=first.seconds,
        language=first.language,
        language_name=html_text(first.language_name),
        title=html_text(first.title),
        width=first.size[0],
        height=first.size[1],
        last=len(clips) - 1,
        links=" ".join(
            f'<a href="{quote(clip.videos[0].name)}">{html_text(value)}</a>'
            for clip, value in zip(clips, values, strict=True)
        ),
        clips=json_in_a_page(data),
    )
