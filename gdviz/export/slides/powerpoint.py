"""A PowerPoint file, with a clip on each slide that starts by itself."""

from io import BytesIO
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Emu

from gdviz.export.encoding import write_excerpts
from gdviz.export.pages import asset_text
from gdviz.export.slides.deck import Deck
from gdviz.rendering.workers import Workers
from gdviz.reporting import Advance

_LONGER_SIDE, _LEAST_SIDE = 12_192_000, 914_400
"""In EMU: the width of PowerPoint's own wide slide, and the least that it allows."""
_TITLE_ONLY = 5
"""Among the layouts of python-pptx's template."""


def write_powerpoint(deck: Deck, path: Path, workers: Workers, advance: Advance) -> None:
    """Until its clip starts, a slide shows the end of the one before. The still on top appears as it ends.

    So the slide stays on its last frame, and that is also what is seen in the editor and in print.
    """
    talk, film = Presentation(), deck.film
    width, height = (Emu(max(_LEAST_SIDE, side * _LONGER_SIDE // max(film.size))) for side in film.size)
    talk.slide_width, talk.slide_height = width, height
    del talk.element.sldSz.attrib["type"]  # The template's says 4:3, whatever the size.
    about = talk.core_properties
    about.title, about.language = deck.title, deck.language.code
    about.author = about.last_modified_by = about.comments = ""
    with TemporaryDirectory(dir=path.parent) as scratch:
        clips = {Path(scratch, f"{slide.id}.mp4"): slide.frames for slide in deck.slides}
        before = deck.png(deck.slides[0].frames[0])
        for slide, clip in zip(deck.slides, write_excerpts(film, clips, workers, advance), strict=True):
            page, still = talk.slides.add_slide(talk.slide_layouts[_TITLE_ONLY]), deck.png(slide.frames[-1])
            page.background.fill.solid()
            page.background.fill.fore_color.rgb = RGBColor(*deck.background)
            # The title is covered. It names the slide in the outline, and for a screen reader.
            title = page.shapes.title
            title.text, title.left, title.top, title.width, title.height = slide.caption, 0, 0, width, height
            movie = page.shapes.add_movie(str(clip), 0, 0, width, height, BytesIO(before), "video/mp4")
            picture = page.shapes.add_picture(BytesIO(still), 0, 0, width, height)
            picture.element.nvPicPr.cNvPr.set("descr", title.text)
            _play_by_itself(page.element, movie.shape_id, picture.shape_id, len(slide.frames) / film.fps)
            page.notes_slide.notes_text_frame.text, before = slide.notes, still
        _list_the_notes_master(talk)
        talk.save(str(path))


def _list_the_notes_master(talk: Any) -> None:
    """python-pptx adds one for the notes and does not list it, and Keynote is reported to refuse that."""
    relation = talk.part.relate_to(talk.part.notes_master_part, RELATIONSHIP_TYPE.NOTES_MASTER)
    entry = f'<p:notesMasterId r:id="{relation}"/>'
    talk.element.sldMasterIdLst.addnext(
        parse_xml(f"<p:notesMasterIdLst {nsdecls('p', 'r')}>{entry}</p:notesMasterIdLst>")
    )


def _play_by_itself(page: Any, movie: int, picture: int, seconds: float) -> None:
    """python-pptx writes a timing in which the clip waits for a click."""
    template = Template(asset_text("export/slides/timing.xml"))
    timing = template.substitute(movie=movie, picture=picture, milliseconds=round(1000 * seconds))
    page.replace(page.xpath("p:timing")[0], parse_xml(timing))
