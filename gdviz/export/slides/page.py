"""Slides for a browser: a page, and a folder beside it with each slide's clip and still."""

from pathlib import Path
from string import Template
from urllib.parse import quote

from gdviz.export.encoding import Advance, write_excerpts
from gdviz.export.outputs import Outputs, is_owned
from gdviz.export.pages import asset_text, html_text, json_in_a_page, write_page
from gdviz.export.slides.deck import Deck
from gdviz.export.stills import write_image
from gdviz.rendering.workers import Workers


def write_slides(deck: Deck, path: Path, workers: Workers, advance: Advance) -> tuple[Path, list[str]]:
    """Write the page and its folder. Return the folder, and any notes for the user."""
    folder, owner = path.with_name(f"{path.stem}-files"), "slides"
    outputs = [Outputs(folder, slide.id, owner) for slide in deck.slides]
    clips, stills = ([each.place_for(suffix) for each in outputs] for suffix in ("mp4", "png"))
    frames = [slide.frames for slide in deck.slides]
    written = write_excerpts(deck.film, dict(zip(clips, frames, strict=True)), workers, advance)
    for _, still, shown, each in zip(written, stills, frames, outputs, strict=True):
        write_image(still, deck.image(shown[-1]))
        each.seal()
    slides = [
        {"id": slide.id, "caption": slide.caption, "notes": slide.notes}
        | {key: quote(f"{folder.name}/{file.name}") for key, file in (("clip", clip), ("still", still))}
        for slide, clip, still in zip(deck.slides, clips, stills, strict=True)
    ]
    words = {
        key.removeprefix("slides."): html_text(text)
        for key, text in deck.language.wording.items()
        if key.startswith("slides.")
    }
    body = Template(asset_text("slides/slides.html")).substitute(
        words,
        title=html_text(deck.title),
        language=deck.language.code,
        background="#" + bytes(deck.background).hex(),
        muted="" if deck.film.sounds else " muted",
        slides=json_in_a_page(slides),
        script=asset_text("slides/slides.js"),
    )
    write_page(path, body)
    for stale in {*folder.iterdir()} - {*clips, *stills}:
        if is_owned(stale, owner):
            stale.unlink()
    return folder, [note for each in outputs for note in each.notes]
