"""Slides for a browser: a page, and a folder beside it with each slide's clip and still."""

from pathlib import Path
from string import Template
from urllib.parse import quote

from gdviz.export.encoding import Advance, write_excerpts
from gdviz.export.pages import asset_text, html_text, json_in_a_page
from gdviz.export.slides.deck import Deck
from gdviz.export.stills import write_image
from gdviz.ledger import own_files
from gdviz.outputs import Outputs
from gdviz.rendering.workers import Workers


def write_slides(deck: Deck, path: Path, outputs: Outputs, workers: Workers, advance: Advance) -> Path:
    """Write the page and its folder, and return the folder."""
    folder, purpose = path.with_name(f"{path.stem}-files"), "slides"
    clips, stills = ([folder / f"{slide.id}.{kind}" for slide in deck.slides] for kind in ("mp4", "png"))
    page, staged = (
        outputs.stage(path),
        {each: outputs.stage(each, purpose=purpose) for each in clips + stills},
    )
    excerpts = {staged[clip]: slide.frames for clip, slide in zip(clips, deck.slides, strict=True)}
    written = write_excerpts(deck.film, excerpts, workers, advance)
    for _, still, slide in zip(written, stills, deck.slides, strict=True):
        write_image(staged[still], deck.image(slide.frames[-1]))
    slides = [
        {"id": slide.id, "caption": slide.caption, "notes": slide.notes}
        | {key: quote(f"{folder.name}/{file.name}") for key, file in (("clip", clip), ("still", still))}
        for slide, clip, still in zip(deck.slides, clips, stills, strict=True)
    ]
    words = {key: html_text(text) for key, text in deck.language.section("slides").items()}
    body = Template(asset_text("export/slides/slides.html")).substitute(
        words,
        title=html_text(deck.title),
        language=deck.language.code,
        background="#" + bytes(deck.background).hex(),
        muted="" if deck.film.sounds else " muted",
        slides=json_in_a_page(slides),
        script=asset_text("export/slides/slides.js"),
    )
    page.write_bytes(body.encode())
    outputs.remove_unused(own_files(folder, purpose))
    return folder
