"""From scenes that are ready to draw to their files: videos, stills, the recipe and the web bundle."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from gdviz.config.recipes import Recipe
from gdviz.config.recipes.reading import read_comment
from gdviz.config.recipes.writing import recipe_text, write_recipe
from gdviz.config.settings import MOST_SLIDER_STOPS
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError
from gdviz.export import web
from gdviz.export.captions import vtt
from gdviz.export.destination import Destination
from gdviz.export.encoding import Advance, write_film
from gdviz.export.film import Cue, Film
from gdviz.export.outputs import Outputs
from gdviz.export.stills import SHEET_COLUMNS, SHEET_ROWS, write_png, write_sheet
from gdviz.graphics.theme import as_bytes
from gdviz.narration.description import describe, slider_words
from gdviz.narration.notation import as_text
from gdviz.rendering.frames import Frames
from gdviz.rendering.staging import orbit_of
from gdviz.rendering.workers import Workers


@dataclass
class Written:
    paths: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    recipe: Path | None = None


def publish(
    clips: Sequence[Frames], recipe: Recipe, place: Destination, workers: Workers, advance: Advance
) -> Written:
    settings, written, web_clips = clips[0].settings, Written(), []
    stills, text = _still_frames(clips[0]), recipe_text(recipe, place.folder)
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
    each_clips = numbered[: len(clips)] or [page]
    for index, (frames, outputs) in enumerate(zip(clips, each_clips, strict=True)):
        paths = {kind: outputs.place_for(kind, is_same_clip) for kind in settings.format}
        written.paths += paths.values()
        if moving := [path for kind, path in paths.items() if kind != "png"]:
            written.notes += write_film(
                film_of(frames, text),
                moving,
                workers,
                settings.max_size,
                lambda done, total, before=index: advance(before * total + done, len(clips) * total),  # type: ignore[misc]
            )
        if "png" in paths and settings.sheet:
            write_sheet(paths["png"], (frames.draw(frame)[0] for frame in stills), settings.pixels)
        elif "png" in paths:
            write_png(paths["png"], frames.draw(stills[0])[0])
        if settings.is_bundled or (moving and settings.caption_track):
            paths["vtt"] = outputs.write_text("vtt", vtt(cues_of(frames), frames.scene.picture.caption_top))
            written.paths.append(paths["vtt"])
        if settings.is_bundled:
            web_clips.append(_bundle(frames, recipe.scene, paths, outputs, written))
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


def _has_the_subject_of(recipe: str, clip: Path) -> bool:
    def subject(text: str) -> list[str]:
        return re.findall(r"(?m)^(?:scene|data|function|path) = .*", text)

    return clip.suffix.lower() == ".png" or subject(read_comment(clip)) == subject(recipe)


def _slider_page(clips: Sequence[Frames], web_clips: Sequence[web.WebClip]) -> str:
    words, values = slider_words([each.scene.story.about(each.study) for each in clips])
    theme = theme_named(clips[0].settings.theme)
    return web.slider_page(
        web_clips,
        values,
        words,
        {role: "#" + bytes(as_bytes(color)).hex() for role, color in theme.colors.items()},
    )


def film_of(frames: Frames, recipe: str) -> Film:
    settings = frames.settings
    film = Film(
        settings.pixels,
        settings.frame_rate,
        frames.draw,
        frames.stretches,
        {"comment": recipe} | ({"title": settings.title} if settings.title else {}),
        colors=[as_bytes(color) for color in theme_named(settings.theme).colors.values()],
        turns=bool(orbit_of(frames.scene)),
    )
    if settings.caption_track:
        return replace(
            film, subtitles=cues_of(frames), language=frames.scene.story.language.wording["language.code"]
        )
    return film


def cues_of(frames: Frames) -> list[Cue]:
    """The captions, with the title over the first."""
    cues = [(start, end, as_text(words)) for start, end, words in frames.captions]
    titled = [(start, end, f"{frames.settings.title}\n{text}".strip()) for start, end, text in cues[:1]]
    return [*titled, *(cue for cue in cues[1:] if cue[2])]


def _bundle(
    frames: Frames, name: str, paths: Mapping[str, Path], outputs: Outputs, written: Written
) -> web.WebClip:
    settings = frames.settings
    said = describe(
        frames.scene.story,
        name,
        settings.title,
        [passage.phrase for passage in frames.scene.storyboard.script.passages],
    )
    web_clip = web.WebClip(
        videos=sorted([paths["mp4"], paths["webm"]], key=lambda path: path.stat().st_size),
        poster=outputs.place_for("poster.png"),
        track=paths["vtt"],
        size=settings.pixels,
        seconds=frames.seconds,
        language=settings.lang,
        language_name=frames.scene.story.language.wording["language.name"],
        title=said.title,
        summary=f"{said.picture} {said.conclusion}",
        conclusion=said.conclusion,
        cues=cues_of(frames),
        caption_top=frames.scene.picture.caption_top,
        base_url=settings.base_url,
    )
    write_png(web_clip.poster, frames.draw(frames.frame_count - 1)[0])
    # A post of the same name, such as index.md, must not be overwritten; hence the longer suffixes.
    written.paths += [
        web_clip.poster,
        outputs.write_text("description.txt", said.text),
        outputs.write_text("snippet.html", web.snippet(web_clip)),
        outputs.write_text("snippet.md", web.markdown(web_clip)),
    ]
    return web_clip


def _still_frames(frames: Frames) -> list[int]:
    settings = frames.settings
    if settings.sheet:
        return frames.telling_frames(SHEET_COLUMNS * SHEET_ROWS)
    if settings.at is None:
        return [frames.frame_count - 1]
    if settings.at > frames.seconds + 0.05:
        raise GdvizError(
            f"--at {settings.at:g} is past the end. The clip lasts {frames.seconds:.1f} seconds."
        )
    return [min(round(settings.at * settings.frame_rate), frames.frame_count - 1)]
