"""A clip as HTML and Markdown to paste, and the page whose slider switches between clips."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple
from urllib.parse import quote

from gdviz.export.film import Cue
from gdviz.export.pages import asset_text, html_text, json_in_a_page, markdown_text, script_of
from gdviz.narration.description import Description

_PHONE_WIDTH = 600
_CLEAR_SHARE, _CONTROLS_PIXELS = 0.88, 72
"""The part of a frame that holds its numbers, and the height of Chromium's controls."""
_ONE_SHAPE_AT_A_TIME = (
    f"@media (max-width:{_PHONE_WIDTH}px){{ .gdviz-wide:not(:focus-within){{display:none!important}} }} "
    f"@media not all and (max-width:{_PHONE_WIDTH}px){{ "
    f".gdviz-narrow:not(:focus-within){{display:none!important}} }} "
    ".gdviz>div:focus-within{max-height:none!important} "
    ".gdviz:has(video:focus-within)>.gdviz-wide:not(:focus-within),"
    ".gdviz:has(video:focus-within)>.gdviz-narrow:not(:focus-within){display:none!important}"
)
"""It hides the other player from keyboards and screen readers too, and keeps one that is in use."""


class Shape(NamedTuple):
    """The files of a clip in one composition."""

    videos: Sequence[Path]
    """The MP4, which every phone can decode in hardware, and then any WebM."""
    poster: Path
    track: Path
    size: tuple[int, int]
    caption_line: int | None
    """Where a player should show the captions, or None if they are in the picture."""


@dataclass(frozen=True)
class WebClip:
    """A clip's files, and its words in plain text."""

    shapes: Sequence[Shape]
    """Its own, and then any for phones."""
    poster: Path
    """At its full size."""
    background: str
    seconds: float
    language: str
    language_name: str
    about: Description
    cues: Sequence[Cue]
    repeats_the_picture: bool
    """Whether the cues say only what is drawn already."""
    base_url: str = ""

    def url(self, path: Path) -> str:
        return self.base_url + quote(path.name)


def snippet(clip: WebClip) -> str:
    """A browser chooses a video's source once, and it has one poster. So each shape has its own player."""
    screens = ("wide", "narrow") if len(clip.shapes) > 1 else ("",)
    lines = [
        '<figure class="gdviz" style="margin:1em 0;width:100%;min-width:0">',
        *([f"  <style>{_ONE_SHAPE_AT_A_TIME}</style>"] if len(screens) > 1 else []),
        *(line for pair in zip(clip.shapes, screens, strict=True) for line in _player(clip, *pair)),
        f'  <figcaption lang="{clip.language}">{html_text(clip.about.caption)}</figcaption>',
        "</figure>",
    ]
    return "\n".join([*lines, ""])


def _player(clip: WebClip, shape: Shape, screen: str) -> list[str]:
    """It is as high as its clip, or as high as a spacer if its controls would cover the numbers.

    Many sites strip a <style>, and an attribute can hold no media query. So `clamp` is a switch too:
    its middle term is negative on the other kind of screen. With no styles, `hidden` leaves one player.
    """

    def url(path: Path) -> str:
        return html_text(clip.url(path))

    (width, height), summary = shape.size, html_text(clip.about.summary)
    gap = f"100vw - {_PHONE_WIDTH}px" if screen == "wide" else f"{_PHONE_WIDTH + 0.5}px - 100vw"
    switch = f";overflow:hidden;max-height:clamp(0px, ({gap}) * 99999, 9999px)" if screen else ""
    kind = {"wide": ' class="gdviz-wide"', "narrow": ' class="gdviz-narrow" hidden', "": ""}[screen]
    room = f"min({100 * _CLEAR_SHARE * height / width:.5g}% + {_CONTROLS_PIXELS}px, 90vh)"
    track = "descriptions" if clip.repeats_the_picture else "captions"
    return [
        f'  <div{kind} style="display:grid;grid-template-columns:minmax(0,1fr){switch}">',
        f'    <div style="grid-area:1/1;padding-top:{room}"></div>',
        f'    <video controls playsinline preload="none" width="{width}" height="{height}"',
        f'      style="grid-area:1/1;width:{width}px;min-width:100%;max-width:100%;'
        "height:auto;min-height:100%;"
        f'max-height:90vh;aspect-ratio:{width}/{height};object-position:top;background:{clip.background}"',
        f'      poster="{url(shape.poster)}" lang="{clip.language}" aria-label="{summary}">',
        *(f'      <source src="{url(path)}" type="{_type(path)}">' for path in shape.videos),
        f'      <track kind="{track}" src="{url(shape.track)}" srclang="{clip.language}" '
        f'label="{html_text(clip.language_name)}"{"" if shape.caption_line is None else " default"}>',
        f'      <a href="{url(shape.videos[0])}">{summary}</a>',
        "    </video>",
        "  </div>",
    ]


def _type(path: Path) -> str:
    return f"video/{path.suffix.lower()[1:]}"


def markdown(clip: WebClip) -> str:
    """Markdown has no video, so the poster links to it."""
    poster = f"![{markdown_text(clip.about.summary)}]({clip.url(clip.poster)})"
    return f"[{poster}]({clip.url(clip.shapes[0].videos[0])})\n\n{markdown_text(clip.about.caption)}\n"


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
            "shapes": [
                {
                    "sources": [{"src": quote(path.name), "type": _type(path)} for path in shape.videos],
                    "poster": quote(shape.poster.name),
                    "captionLine": shape.caption_line or 0,
                }
                for shape in clip.shapes
            ],
            "summary": clip.about.summary,
            "conclusion": clip.about.conclusion,
            "cues": [
                (round(start, 3), round(end, 3), escape(text, False))
                for start, end, text in clip.cues
                if not clip.repeats_the_picture
            ],
        }
        for clip, value in zip(clips, values, strict=True)
    ]
    return Template(asset_text("export/slider.html")).substitute(
        {**colors, **{key: html_text(text) for key, text in words.items()}},
        seconds=first.seconds,
        language=first.language,
        language_name=html_text(first.language_name),
        title=html_text(first.about.title),
        shape="{} / {}".format(*first.shapes[0].size),
        phone_shape="{} / {}".format(*first.shapes[-1].size),
        phone_screen=f"(max-width: {_PHONE_WIDTH}px)",
        last=len(clips) - 1,
        links=" ".join(
            f'<a href="{quote(clip.shapes[0].videos[0].name)}">{html_text(value)}</a>'
            for clip, value in zip(clips, values, strict=True)
        ),
        title_class="drawn" if draws_its_title else "",
        clips=json_in_a_page(data),
        script=script_of("export/slider.js"),
    )
