"""A clip as HTML and Markdown to paste, and the page whose slider switches between clips."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote

from gdviz.export.captions import caption_line
from gdviz.export.film import Cue
from gdviz.export.pages import asset_text, html_text, json_in_a_page, script_of

_PHONE_WIDTH = 600
_CLEAR_SHARE, _CONTROLS_PIXELS = 0.88, 72
"""The part of a frame that holds its numbers, and the height of Chromium's controls."""


@dataclass(frozen=True)
class WebClip:
    """A clip's files, and its words in plain text."""

    videos: Sequence[Path]
    """The MP4, which every phone can decode in hardware, and then the WebM."""
    phone: Path | None
    poster: Path
    light_poster: Path
    """It shows the phone's clip, if there is one, because a player has one poster for every width."""
    background: str
    track: Path
    size: tuple[int, int]
    phone_size: tuple[int, int]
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
    repeats_the_picture: bool
    """Whether the cues say only what is drawn already."""
    base_url: str = ""

    @property
    def sources(self) -> list[tuple[Path, str]]:
        """In the order in which a browser should try them, each with the screens that it is for."""
        phone = [(self.phone, f"(max-width: {_PHONE_WIDTH}px)")] if self.phone else []
        return [*phone, *((path, "") for path in self.videos)]

    def url(self, path: Path) -> str:
        return self.base_url + quote(path.name)


def _markdown(text: str) -> str:
    """References mean the same in every dialect of Markdown, which backslashes do not."""
    marks = r"""[\\`*_\[\]<>&{}$|~#!^@"']|^[-+=]|(?<=\d)[.)](?= )|(?<=-)-|(?<=\.)\.|:(?=\S)"""
    return re.sub(marks, lambda match: f"&#{ord(match[0])};", text)


def snippet(clip: WebClip) -> str:
    def url(path: Path) -> str:
        return html_text(clip.url(path))

    width, height = clip.size
    track = "descriptions" if clip.repeats_the_picture else "captions"
    lines = [
        '<figure class="gdviz" style="margin:1em 0;width:100%;container-type:inline-size">',
        f'  <video controls playsinline preload="metadata" width="{width}" height="{height}"',
        f'    style="{_style(clip)}"',
        f'    poster="{url(clip.light_poster)}" lang="{clip.language}"',
        f'    aria-label="{html_text(clip.summary)}">',
        *(
            f'    <source src="{url(path)}" type="{_type(path)}"' + (f' media="{media}">' if media else ">")
            for path, media in clip.sources
        ),
        f'    <track kind="{track}" src="{url(clip.track)}" srclang="{clip.language}" '
        f'label="{html_text(clip.language_name)}"{"" if clip.caption_top is None else " default"}>',
        f'    <a href="{url(clip.videos[0])}">{html_text(clip.summary)}</a>',
        "  </video>",
        f'  <figcaption lang="{clip.language}">{html_text(clip.title)}</figcaption>',
        "</figure>",
    ]
    return "\n".join([*lines, ""])


def _style(clip: WebClip) -> str:
    """The player is as high as this screen's clip, or higher if its controls would cover the numbers.

    Many sites strip a <style>, and an attribute can hold no media query. So `clamp` is the switch: its middle
    term is negative on a wide screen, and huge on a narrow one.
    """
    wide, narrow = (100 * height / width for width, height in (clip.size, clip.phone_size))
    own = f"({wide:.5g}cqw + clamp(0px, ({_PHONE_WIDTH + 1}px - 100vw) * 1000, {narrow - wide:.5g}cqw))"
    return (
        f"display:block;width:100%;height:auto;max-height:90vh;background:{clip.background};"
        f"object-position:top;height:max({own}, {_CLEAR_SHARE} * {own} + {_CONTROLS_PIXELS}px)"
    )


def _type(path: Path) -> str:
    return f"video/{path.suffix.lower()[1:]}"


def markdown(clip: WebClip) -> str:
    """Markdown has no video, so the poster links to it."""
    poster = f"![{_markdown(clip.summary)}]({clip.url(clip.poster)})"
    return f"[{poster}]({clip.url(clip.videos[0])})\n\n{_markdown(clip.title)}\n"


def slider_page(
    clips: Sequence[WebClip],
    values: Sequence[str],
    words: Mapping[str, str],
    colors: Mapping[str, str],
    *,
    draws_its_title: bool,
) -> str:
    """The cues are in the page, because a browser loads no track from a plain folder."""
    first = clips[0]
    data = [
        {
            "value": value,
            "sources": [
                {"src": quote(path.name), "type": _type(path), "media": media} for path, media in clip.sources
            ],
            "poster": quote(clip.light_poster.name),
            "summary": clip.summary,
            "conclusion": clip.conclusion,
            "cues": [
                (round(start, 3), round(end, 3), escape(text, False))
                for start, end, text in clip.cues
                if not clip.repeats_the_picture
            ],
            "captionLine": caption_line(clip.caption_top or 0),
        }
        for clip, value in zip(clips, values, strict=True)
    ]
    return Template(asset_text("export/slider.html")).substitute(
        {**colors, **{key: html_text(text) for key, text in words.items()}},
        seconds=first.seconds,
        language=first.language,
        language_name=html_text(first.language_name),
        title=html_text(first.title),
        width=first.size[0],
        height=first.size[1],
        phone_shape=first.phone_size[0] / first.phone_size[1],
        last=len(clips) - 1,
        links=" ".join(
            f'<a href="{quote(clip.videos[0].name)}">{html_text(value)}</a>'
            for clip, value in zip(clips, values, strict=True)
        ),
        title_class="drawn" if draws_its_title else "",
        clips=json_in_a_page(data),
        script=script_of("export/slider.js"),
    )
