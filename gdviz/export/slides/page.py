"""Slides for a browser: a page with each slide's clip and still, in a folder beside it or inside it."""

from base64 import b64encode
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from urllib.parse import quote

from gdviz.errors import GdvizError
from gdviz.export.encoding import write_excerpts
from gdviz.export.pages import asset_text, html_text, json_in_a_page, script_of
from gdviz.export.slides.deck import Deck
from gdviz.ledger import own_files
from gdviz.outputs import Outputs
from gdviz.rendering.workers import Workers
from gdviz.reporting import Advance

_PURPOSE, _TYPES = "slides", {"mp4": "video/mp4", "png": "image/png"}
_MOST_BYTES_IN_A_PAGE = 300_000_000
"""In base 64 they grow by a third, and Chromium's longest string has 512 million characters."""


def write_slides(
    deck: Deck, path: Path, outputs: Outputs, workers: Workers, advance: Advance, *, is_single_file: bool
) -> list[Path]:
    """Write the page, and return its folder if it has one."""
    folder, page = path.with_name(f"{path.stem}-files"), outputs.stage(path)
    names = [f"{slide.id}.{kind}" for slide in deck.slides for kind in _TYPES]
    with TemporaryDirectory(dir=page.parent) as scratch:
        files = {
            name: Path(scratch, name) if is_single_file else outputs.stage(folder / name, purpose=_PURPOSE)
            for name in names
        }
        excerpts = {files[f"{slide.id}.mp4"]: slide.frames for slide in deck.slides}
        for _, slide in zip(write_excerpts(deck.film, excerpts, workers, advance), deck.slides, strict=True):
            files[f"{slide.id}.png"].write_bytes(deck.png(slide.frames[-1]))
        addresses = (
            _inlined(files) if is_single_file else {name: quote(f"{folder.name}/{name}") for name in names}
        )
    page.write_bytes(_page(deck, addresses, folder.name).encode())
    outputs.remove_unused(own_files(folder, _PURPOSE))
    return [] if is_single_file else [folder]


def _inlined(files: dict[str, Path]) -> dict[str, str]:
    if (size := sum(file.stat().st_size for file in files.values())) > _MOST_BYTES_IN_A_PAGE:
        raise GdvizError(
            f"the talk's clips take {size // 10**6} MB, and one page holds {_MOST_BYTES_IN_A_PAGE // 10**6}. "
            "Leave out --single-file, or lower --size."
        )
    return {
        name: f"data:{_TYPES[file.suffix[1:]]};base64,{b64encode(file.read_bytes()).decode()}"
        for name, file in files.items()
    }


def _page(deck: Deck, addresses: dict[str, str], folder: str) -> str:
    chapters = deck.film.chapters
    slides = [
        {"id": slide.id, "caption": slide.caption, "notes": slide.notes}
        | {"clip": addresses[f"{slide.id}.mp4"], "still": addresses[f"{slide.id}.png"]}
        | {"chapter": sum(slide.frames[-1] >= each.frames.start for each in chapters[1:])}
        for slide in deck.slides
    ]
    talk = {"chapters": [each.title for each in chapters] or [deck.title], "size": deck.film.size}
    words = {key: html_text(text) for key, text in deck.language.section("slides").items()}
    return Template(asset_text("export/slides/slides.html")).substitute(
        words,
        title=html_text(deck.title),
        language=deck.language.code,
        background="#" + bytes(deck.background).hex(),
        muted="" if deck.film.sounds else " muted",
        folder=html_text(folder),
        slides=json_in_a_page(slides),
        talk=json_in_a_page(talk),
        style=asset_text("export/slides/slides.css"),
        script=script_of("export/slides/slides.js"),
        licence=asset_text("export/slides/reveal/LICENSE"),
        reveal_style=asset_text("export/slides/reveal/reveal.css"),
        reveal=asset_text("export/slides/reveal/reveal.js"),
    )
