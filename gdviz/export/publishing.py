"""From scenes that are ready to draw to their files: videos, stills, the recipe and the web bundle."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from gdviz.config.recipes import Recipe
from gdviz.config.recipes.reading import read_comment
from gdviz.config.recipes.writing import recipe_text, write_recipe
from gdviz.config.settings import MOST_SLIDER_STOPS
from gdviz.config.themes import theme_named
from gdviz.export import web
from gdviz.export.captions import cues_of_speech
from gdviz.export.companions import Companions, Written
from gdviz.export.destination import Destination
from gdviz.export.encoding import Advance, write_film
from gdviz.export.film import Cue, Film
from gdviz.export.matting import transparent
from gdviz.export.outputs import Outputs
from gdviz.export.pages import css_colors
from gdviz.export.soundtrack import sounds_of
from gdviz.export.stills import still_frames, write_stills
from gdviz.graphics.colors import as_bytes
from gdviz.narration.description import describe, slider_words
from gdviz.narration.notation import as_text
from gdviz.rendering.frames import Frames
from gdviz.rendering.staging import orbit_of
from gdviz.rendering.workers import Workers


def publish(
    clips: Sequence[Frames], recipe: Recipe, place: Destination, workers: Workers, advance: Advance
) -> Written:
    """Write every file of one clip, or of all the clips of a slider."""
    settings, written, web_clips = clips[0].settings, Written(), list[web.WebClip]()
    text = recipe_text(recipe, place.folder)
    films = [film_of(frames, text) for frames in clips]
    stills = still_frames(films[0], settings, clips[0].telling_frames)
    # A slider's clips are numbered, so their names are never the user's own.
    slider = f"slider {place.stem}"
    page = Outputs(place.folder, place.stem, named=place.files_named(settings.format), source=place.source)
    numbered = [
        Outputs(place.folder, f"{place.stem}-{n}", slider)
        for n in range(1, MOST_SLIDER_STOPS + 1)
        if settings.slider
    ]
    # A name that is made of the changes can come out alike for different clips.
    is_same_clip = partial(_has_the_subject_of, text) if place.is_made_of_changes else lambda path: True
    clip_outputs = numbered[: len(clips)] or [page]
    for index, (frames, film, outputs) in enumerate(zip(clips, films, clip_outputs, strict=True)):
        paths = {kind: outputs.place_for(kind, is_same_clip) for kind in settings.format}
        moving = [path for kind, path in paths.items() if kind != "png"]
        # The phone's clip carries no recipe, which would describe the other clip.
        phone = film_of(frames.at_size(size), "") if (size := settings.phone_pixels) else None
        if phone:
            paths["phone.mp4"] = outputs.place_for("phone.mp4")
        written.paths += paths.values()
        passes = _passes(frames, film, phone, paths)
        for number, (drawn, files) in enumerate(passes, index * len(passes)):
            written.notes += write_film(
                drawn,
                files,
                workers,
                settings.max_size,
                partial(_advance_in_a_pass, advance, number, len(clips) * len(passes)),
                is_compact=settings.is_compact,
            )
        if "png" in paths:
            write_stills(paths["png"], film, stills, is_a_sheet=settings.sheet)
        if (
            settings.is_bundled
            or settings.youtube
            or (moving and (settings.caption_track or film.sounds or outputs.holds("vtt")))
        ):
            web_clips += filter(
                None, [_companions(frames, film, phone, recipe.scene).write(paths, outputs, written)]
            )
        if settings.slider and index == len(clips) - 1:
            for other in numbered:
                page.shares_seals_with(other)
            written.paths.append(page.write_text("slider.html", _slider_page(clips, web_clips)))
        outputs.seal()
    for stale in numbered[len(clips) :]:
        stale.remove()
    written.notes += [note for outputs in (page, *numbered) for note in outputs.notes]
    if moving:
        # The recipe stands beside its clip, under the clip's new name if it got one.
        usual = place.file("toml") if settings.slider else moving[0].with_suffix(".toml")
        written.recipe = write_recipe(usual, text, settings.format)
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


def _has_the_subject_of(recipe: str, clip: Path) -> bool:
    """Whether a clip on disk has the same scene and the same data or function as this recipe."""

    def subject(text: str) -> list[str]:
        return re.findall(r"(?m)^(?:scene|data|function|path) = .*", text)

    return clip.suffix.lower() == ".png" or subject(read_comment(clip)) == subject(recipe)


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
        language=frames.scene.story.language.wording["language.code"],
        colors=[as_bytes(color) for color in theme_named(settings.theme).colors.values()],
        turns=bool(orbit_of(frames.scene)),
        sounds=sounds_of(frames.utterances),
    )


def cues_of(frames: Frames) -> list[Cue]:
    """What is said; or in a silent clip the captions, with the title unless they are shown beside it."""
    if frames.settings.has_speech:
        return cues_of_speech(frames.utterances)
    cues = [(start, end, as_text(words)) for start, end, words in frames.captions]
    title = "" if frames.settings.caption_track else frames.settings.title
    titled = [(start, end, f"{title}\n{text}".strip()) for start, end, text in cues[:1]]
    return [*titled, *(cue for cue in cues[1:] if cue[2])]


def _companions(frames: Frames, film: Film, phone: Film | None, name: str) -> Companions:
    scene = frames.scene
    captions = [passage.phrase for passage in scene.storyboard.script.passages]
    about = describe(scene.story, name, frames.settings.title, captions)
    return Companions(
        film,
        frames.settings,
        scene.story,
        about,
        cues_of(frames),
        scene.picture.caption_top,
        film.frame_count - 1,
        phone,
    )
