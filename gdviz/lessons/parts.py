"""The parts that a lesson's video is joined from: its clips, and the cards between them."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from gdviz.config.recipes.writing import recipe_text, write_recipe
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError
from gdviz.export.encoding import write_mp4s
from gdviz.export.film import Film
from gdviz.export.publishing import film_of
from gdviz.files import digest
from gdviz.graphics.fonts import installed_font_files
from gdviz.ledger import own_files, short_hash
from gdviz.lessons.outline import Outline
from gdviz.lessons.planning import Planned
from gdviz.outputs import Outputs
from gdviz.rendering.workers import Workers
from gdviz.reporting import Advance, Tell

_CARDS = ".title-cards"


class _Part(NamedTuple):
    path: Path
    film: Film
    made_from: str
    """A hash of all that decides its frames and its sound."""


def write_parts(
    outline: Outline, outputs: Outputs, workers: Workers, tell: Tell, advance: Advance
) -> list[Path]:
    """Draw those that no earlier build has made. Return where each can be read, in the order shown."""
    lesson, folder = outline.lesson, outputs.folder
    if lesson.name in outline.stems:
        raise GdvizError(
            f"the lesson would overwrite its own clip {lesson.name}.mp4. Rename {lesson.source}."
        )
    earlier = own_files(folder, outputs.purpose) | own_files(folder / _CARDS, outputs.purpose)
    outputs.remove_unused(path for path in earlier if path.parent != folder or re.match(r"\d\d-", path.name))
    holders = {entry.made_from: path for path, entry in earlier.items()}
    places, to_draw, kept_clips = list[Path](), dict[Path, Film](), 0
    for path, film, made_from in _parts(outline, outputs):
        is_in_place = path in earlier and earlier[path].made_from == made_from
        places.append(outputs.keep(path) if is_in_place else outputs.stage(path, made_from=made_from))
        if made_from not in holders:
            to_draw[places[-1]] = film
            continue
        kept_clips += path.parent == folder
        if not is_in_place:  # Its scene has moved.
            shutil.copyfile(holders[made_from], places[-1])
    if kept_clips:
        tell(f"kept {kept_clips} of {len(outline.plans)} clips, which had not changed.")
    for stem, plan in zip(outline.stems, outline.plans, strict=True):
        write_recipe(plan.recipe, folder / f"{stem}.toml", outputs, is_published=outline.settings.is_bundled)
    write_mp4s(to_draw, workers, advance)
    return places


def _parts(outline: Outline, outputs: Outputs) -> Iterator[_Part]:
    folder = outputs.folder
    fonts, theme = short_hash(installed_font_files()), theme_named(outline.settings.theme)
    clips = [
        _clip(plan, folder / f"{stem}.mp4", fonts)
        for stem, plan in zip(outline.stems, outline.plans, strict=True)
    ]
    look = theme.colors, theme.font, list(map(digest, theme.files))
    for position, part in enumerate(outline.parts):
        index = position // 2
        if isinstance(part, Planned):
            yield clips[index]
            continue
        neighbours = [clip.made_from for clip in clips[max(index - 1, 0) : index + 1]]
        images = [digest(card.image) for card in part.cards if card.image]
        made_from = short_hash(
            (outputs.purpose, look, part.cards, images, part.moves, part.frame_count, neighbours)
        )
        # Only the joined video needs the cards' sound.
        yield _Part(folder / _CARDS / f"{made_from}.mp4", replace(part.film, sounds=()), made_from)


def _clip(plan: Planned, path: Path, fonts: str) -> _Part:
    film = film_of(plan.frames, recipe := recipe_text(plan.recipe))
    sounds = [(start, digest(file)) for start, file in film.sounds]
    # A recipe names the release and hashes the data, but cannot tell all that a user's code depends on.
    return _Part(path, film, short_hash(uuid4() if plan.chapter.file else (recipe, fonts, sounds)))
