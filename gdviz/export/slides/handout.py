"""A PDF with a page for each resting frame, and a bookmark for each chapter."""

from io import BytesIO
from pathlib import Path

import cairo

from gdviz.export.slides.deck import Deck
from gdviz.reporting import Advance

_LONGER_SIDE = 842
"""That of A4, in points."""


def write_handout(deck: Deck, path: Path, advance: Advance) -> None:
    (width, height), chapters = deck.film.size, list(deck.film.chapters)
    scale = _LONGER_SIDE / max(width, height)
    # In memory first, because Cairo would not tell why a write failed.
    with cairo.PDFSurface(content := BytesIO(), scale * width, scale * height) as surface:
        surface.set_metadata(cairo.PDFMetadata.TITLE, deck.title)
        pen = cairo.Context(surface)
        pen.scale(scale, scale)
        for number, slide in enumerate(deck.slides, 1):
            pixels = bytearray(deck.image(slide.frames[-1]).tobytes("raw", "BGRX"))
            pen.set_source_surface(
                cairo.ImageSurface.create_for_data(memoryview(pixels), cairo.FORMAT_RGB24, width, height)
            )
            pen.paint()
            if chapters and slide.frames[-1] >= chapters[0].frames.start:
                title = chapters.pop(0).title
                surface.add_outline(
                    cairo.PDF_OUTLINE_ROOT, title, f"page={number}", cairo.PDFOutlineFlags.OPEN
                )
            pen.show_page()
            advance(number, len(deck.slides))
    path.write_bytes(content.getvalue())
