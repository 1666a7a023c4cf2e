"""From scenes that are ready to draw to their files: videos, stills, the recipe and the web bundle."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from gdviz.config.recipes import SAVED_TABLE, Recipe
from gdviz.config.recipes.writing import recipe_text, write_recipe
from gdviz.config.themes import theme_named
from gdviz.export import web
from gdviz.export.captions import cues_of_speech
from gdviz.export.companions import Companions, ForPhones, Namesakes, Written
from gdviz.export.destination import Destination
from gdviz.export.encoding import write_film
from gdviz.export.film import Cue, Film
from gdviz.export.matting import transparent
from gdviz.export.pages import css_colors
from gdviz.export.saved_table import with_its_table
from gdviz.export.soundtrack import sounds_of
from gdviz.export.stills import still_frames, write_stills
from gdviz.graphics.colors import as_bytes
from gdviz.ledger import own_files, short_hash
from gdviz.narration.description import Description, describe, slider_words
from gdviz.narration.notation import as_text
from gdviz.narration.quotes import caption_of
from gdviz.outputs import Outputs
from gdviz.rendering.frames import Frames
from gdviz.rendering.scene import orbit_of
from gdviz.rendering.workers import Workers
from gdviz.reporting import Advance
from gdviz.storyboard.beats import Beat


def publish(
    clips: Sequence[Frames],
    recipe: Recipe,
    place: Destination,
    outputs: Outputs,
    workers: Workers,
    advance: Advance,
) -> Written:
    """Write every file of one clip, or of all the clips of a slider."""
    settings, written, web_clips = clips[0].settings, Written(), list[web.WebClip]()
    films = [film_of(frames, recipe_text(recipe)) for frames in clips]
    stills = still_frames(films[0], settings, clips[0].beats, clips[0].telling_frames)
    namesakes = [Namesakes(outputs, place, outputs.purpose)]
    if settings.slider:
        purpose, numbers = short_hash(f"slider {place.stem}"), range(1, len(clips) + 1)
        namesakes = [
            Namesakes(outputs, Destination(place.folder, f"{place.stem}-{n}"), purpose) for n in numbers
        ]
        outputs.remove_unused(own_files(place.folder, purpose))
    moves = settings.format != ("png",)
    for index, (frames, film, files) in enumerate(zip(clips, films, namesakes, strict=True)):
        # The phone's clip carries no recipe, which would describe the other clip.
        narrow = frames.at_size(size) if (size := settings.phone_pixels) else None
        phone = film_of(narrow, "") if narrow else None
        staged = {kind: files.stage(kind) for kind in (*settings.format, *(["phone.mp4"] if phone else []))}
        written.paths += map(files.path, staged)
        passes = _passes(frames, film, phone, staged)
        for number, (drawn, paths) in enumerate(passes, index * len(passes)):
            written.notes += write_film(
                drawn,
                paths,
                workers,
                settings.max_size,
                partial(_advance_in_a_pass, advance, number, len(clips) * len(passes)),
                is_compact=settings.is_compact,
            )
        if "png" in staged:
            write_stills(staged["png"], film, stills, frames.beats, is_a_sheet=settings.sheet)
        has_subtitles = moves and (settings.caption_track or film.sounds or files.has_earlier("vtt"))
        if settings.is_bundled or settings.youtube or has_subtitles:
            web_clips += filter(None, [_companions(frames, film, narrow, recipe.scene).write(files, written)])
    if settings.slider:
        written.paths.append(outputs.write_text(place.file("slider.html"), _slider_page(clips, web_clips)))
    is_a_still = not (moves or settings.sheet)
    written.description = description_of(clips[0], recipe.scene, stills[0] if is_a_still else None).summary
    if moves:
        recipe = with_its_table(recipe, settings, place.file(SAVED_TABLE), outputs, written.notes)
        usual = place.file("toml")
        written.recipe = write_recipe(recipe, usual, outputs, is_published=settings.is_bundled)
        if written.recipe != usual:
            written.notes.append(f"left your {usual.name} alone; the full recipe is {written.recipe.name}.")
    return written


def _passes(
    frames: Frames, film: Film, phone: Film | None, paths: Mapping[str, Path]
) -> list[tuple[Film, list[Path]]]:
    """Each film that has to be drawn for a clip, with the files that are encoded from it."""
    opaque = [path for kind, path in paths.items() if kind not in ("png", "mov", "phone.mp4")]
    passes = [(film, opaque)] if opaque else []
    if "mov" in paths:
        passes.append((transparent(film, frames), [paths["mov"]]))
    if phone:
        passes.append((phone, [paths["phone.mp4"]]))
    return passes


def _advance_in_a_pass(advance: Advance, number: int, passes: int, done: int, total: int) -> None:
    advance(number * total + done, passes * total)


def _slider_page(clips: Sequence[Frames], web_clips: Sequence[web.WebClip]) -> str:
    words, values = slider_words([each.scene.story.about(each.study) for each in clips])
    settings = clips[0].settings
    colors = css_colors(theme_named(settings.theme))
    return web.slider_page(web_clips, values, words, colors, draws_its_title=bool(settings.title))


def film_of(frames: Frames, recipe: str) -> Film:
    settings = frames.settings
    return Film(
        settings.pixels,
        settings.frame_rate,
        frames.draw,
        frames.stretches,
        {"comment": recipe} | ({"title": settings.title} if settings.title else {}),
        subtitles=cues_of(frames) if settings.caption_track else (),
        language=frames.scene.story.language.section("language")["code"],
        colors=[as_bytes(color) for color in theme_named(settings.theme).colors.values()],
        turns=bool(orbit_of(frames.scene)),
        sounds=sounds_of(frames.utterances),
        shows=frames.shows,
    )


def cues_of(frames: Frames) -> list[Cue]:
    """What is said; or in a silent clip the captions, with the title unless they are shown beside it."""
    if frames.settings.has_speech:
        return cues_of_speech(frames.utterances)
    cues = [(start, end, as_text(words)) for start, end, words in frames.captions]
    title = "" if frames.settings.caption_track else frames.settings.title
    titled = [(start, end, f"{title}\n{text}".strip()) for start, end, text in cues[:1]]
    return [*titled, *(cue for cue in cues[1:] if cue[2])]


def description_of(frames: Frames, name: str, still: int | None = None) -> Description:
    """Of the clip, or of one of its frames."""
    scene, settings = frames.scene, frames.settings
    captions = [passage.phrase for passage in scene.storyboard.script.passages]
    if still is not None:
        second = (still + 0.5) / settings.frame_rate
        captions = [words for start, end, words in frames.captions if start <= second < end]
    heading = caption_of(Beat(scene.heading), scene.story) if still is not None or settings.beats else ()
    return describe(scene.story, name, settings.title, captions, heading)


def _companions(frames: Frames, film: Film, phone: Frames | None, name: str) -> Companions:
    return Companions(
        film,
        frames.settings,
        frames.scene.story,
        description_of(frames, name),
        cues_of(frames),
        frames.scene.picture.caption_line,
        film.frame_count - 1,
        ForPhones(film_of(phone, ""), phone.scene.picture.caption_line) if phone else None,
    )
