"""A lesson in each of its formats, with its subtitles and whatever else was asked for."""

from functools import partial

import numpy as np

from gdviz.export.companions import Companions, Written
from gdviz.export.encoding import Advance, write_film
from gdviz.export.film import Film
from gdviz.export.stills import still_frames, write_stills
from gdviz.lessons.assembly import Assembly
from gdviz.lessons.outline import Outline
from gdviz.lessons.planning import Planned
from gdviz.narration.description import Description
from gdviz.narration.notation import as_text
from gdviz.rendering.workers import Workers
from gdviz.storyboard.speech import written


def stills_of(outline: Outline) -> list[int]:
    def telling(count: int) -> list[int]:
        slides = outline.slides
        return [slides[round(index)].frames[-1] for index in np.linspace(0, len(slides) - 1, count)]

    return still_frames(outline.film, outline.settings, telling)


def publish_lesson(
    outline: Outline, phone: Film | None, assembly: Assembly, workers: Workers, advance: Advance
) -> Written:
    """Only MP4 is joined from the clips. For another format, or a smaller file, the lesson is drawn again."""
    settings, film, outputs = outline.settings, outline.film, assembly.outputs
    is_joined = not settings.is_compact and assembly.join()
    write = partial(
        write_film, workers=workers, limit=settings.max_size, advance=advance, is_compact=settings.is_compact
    )
    paths = {kind: assembly.video if kind == "mp4" else outputs.place_for(kind) for kind in settings.format}
    result = Written()
    if drawn := [path for kind, path in paths.items() if kind != "png" and (kind != "mp4" or not is_joined)]:
        result.notes += write(film, drawn, is_beside_video=True)
    if phone:
        paths["phone.mp4"] = outputs.place_for("phone.mp4")
        result.notes += write(phone, [paths["phone.mp4"]])
    result.paths += paths.values()
    if "png" in paths:
        write_stills(paths["png"], film, stills_of(outline), is_a_sheet=settings.sheet)
    story, poster = (
        max(outline.plans, key=_merit_as_a_thumbnail).frames.scene.story,
        outline.slides[0].frames[-1],
    )
    Companions(
        film, settings, story, _description(outline), outline.cues, outline.caption_top, poster, phone
    ).write(paths, outputs, result)
    outputs.seal()
    return result


def _merit_as_a_thumbnail(plan: Planned) -> tuple[bool, ...]:
    """How good a thumbnail its runs make: best is one clean path down a surface."""
    story = plan.frames.scene.story
    is_clean = not any(run.is_noisy or run.trace.verdict == "diverging" for run in story.study.runs)
    return story.steps > 0, is_clean, story.run.coordinates.dimensions == 2, not story.compares


def _description(outline: Outline) -> Description:
    opening, last = outline.cards[0][0], outline.cards[-1][-1:]
    names = [chapter.title for chapter in outline.film.chapters]
    learnt = [as_text(sentence) for card in last if card.id == "summary" for sentence in card.sentences]
    return Description(
        outline.title, written(opening.line) if opening.sentences else " · ".join(names), learnt, []
    )
