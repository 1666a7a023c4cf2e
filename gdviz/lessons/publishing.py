"""A lesson in each of its formats, with its subtitles and whatever else was asked for."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gdviz.export.companions import Companions, ForPhones, Namesakes, Written
from gdviz.export.destination import Destination
from gdviz.export.encoding import write_film
from gdviz.export.stills import still_frames, write_stills
from gdviz.export.video import join_mp4
from gdviz.lessons.outline import Outline
from gdviz.lessons.planning import Planned
from gdviz.narration.description import Description
from gdviz.narration.notation import as_text
from gdviz.outputs import Outputs
from gdviz.rendering.workers import Workers
from gdviz.reporting import Advance
from gdviz.storyboard.speech import written


def stills_of(outline: Outline) -> list[int]:
    return still_frames(outline.film, outline.settings, outline.beats)


def publish_lesson(
    outline: Outline,
    phone: ForPhones | None,
    parts: Sequence[Path],
    outputs: Outputs,
    workers: Workers,
    advance: Advance,
) -> Written:
    """Only MP4 is joined from the `parts`. For another format, or a smaller file, it is all drawn again."""
    settings, film = outline.settings, outline.film
    files = Namesakes(outputs, Destination(outputs.folder, outline.lesson.name), outputs.purpose)
    staged = {kind: files.stage(kind) for kind in (*settings.format, *(["phone.mp4"] if phone else []))}
    result, drawn = (
        Written(list(map(files.path, staged))),
        [kind for kind in settings.format if kind != "png"],
    )
    if not settings.web and files.has_earlier("snippet.html"):
        result.notes.append("the rest of the earlier web bundle was not made again. Add --web for that.")
    if not settings.is_compact:
        join_mp4(staged["mp4"], parts, film)
        if staged["mp4"].stat().st_size <= (settings.max_size or math.inf):
            drawn.remove("mp4")
    write = partial(
        write_film, workers=workers, limit=settings.max_size, advance=advance, is_compact=settings.is_compact
    )
    if drawn:
        result.notes += write(film, [staged[kind] for kind in drawn], is_beside_video=True)
    if phone:
        result.notes += write(phone.film, [staged["phone.mp4"]])
    if "png" in staged:
        write_stills(staged["png"], film, stills_of(outline), outline.beats, is_a_sheet=settings.sheet)
    story, poster = (
        max(outline.plans, key=_merit_as_a_thumbnail).frames.scene.story,
        next(iter(outline.beats.values()))[-1],
    )
    Companions(
        film, settings, story, _description(outline), outline.cues, outline.caption_line, poster, phone
    ).write(files, result)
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
