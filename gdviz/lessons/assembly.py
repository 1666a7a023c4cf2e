"""The files of a lesson: its clips, the cards between them, and the video that joins them."""

import shutil
from collections.abc import Collection
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from gdviz.config.recipes.reading import read_comment
from gdviz.config.recipes.writing import is_untouched, public_name, recipe_text, write_recipe
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError
from gdviz.export.film import Film
from gdviz.export.outputs import Outputs, is_owned
from gdviz.export.publishing import film_of
from gdviz.export.video import join_mp4
from gdviz.files import complete_file, digest
from gdviz.lessons.outline import Outline
from gdviz.lessons.planning import Planned

_CARDS = ".title-cards"


class Assembly:
    """Names a lesson's clips and cards, tells which are still to be drawn, and joins them."""

    def __init__(self, outline: Outline, folder: Path) -> None:
        lesson, plans, self._outline, self._folder = outline.lesson, outline.plans, outline, folder
        # Two lessons may share a folder, and even a name.
        self._owner = f"lesson {lesson.name if lesson.file is None else public_name(lesson.file, folder)}"
        if lesson.name in outline.stems:
            raise GdvizError(
                f"the lesson would overwrite its own clip {lesson.name}.mp4. Rename {lesson.source}."
            )
        self._outputs: dict[Path, Outputs] = {}
        self.video = self._place_for(folder, lesson.name)
        self.outputs = self._outputs[self.video]
        """The video, and all that has its name."""
        self.recipes = {
            self._place_for(folder, stem): recipe_text(plan.recipe, folder)
            for stem, plan in zip(outline.stems, plans, strict=True)
        }
        """By the path of their clip."""
        # A recipe names the release and hashes the data, but cannot tell all that a user's code depends on.
        self._fingerprints = [
            uuid4().hex if plan.chapter.file else text
            for plan, text in zip(plans, self.recipes.values(), strict=True)
        ]
        theme, clips = theme_named(outline.settings.theme), list(self.recipes)
        look = theme.colors, theme.font, list(map(digest, theme.files))
        self._films: dict[Path, Film] = {}
        """Of cards and clips, in the order in which they are shown."""
        for position, part in enumerate(outline.parts):
            index = position // 2
            if isinstance(part, Planned):
                self._films[clips[index]] = film_of(part.frames, self.recipes[clips[index]])
                continue
            neighbours = self._fingerprints[max(index - 1, 0) : index + 1]
            images = [digest(card.image) for card in part.cards if card.image]
            state = repr((self._owner, look, part.cards, images, part.moves, part.frame_count, neighbours))
            # Only the joined video needs the cards' sound.
            path = self._place_for(folder / _CARDS, sha256(state.encode()).hexdigest()[:16])
            self._films[path] = replace(part.film, sounds=())

    def _place_for(self, folder: Path, stem: str) -> Path:
        outputs = Outputs(folder, stem, self._owner)
        self._outputs[path := outputs.place_for("mp4")] = outputs
        return path

    @property
    def notes(self) -> list[str]:
        return [note for outputs in self._outputs.values() for note in outputs.notes]

    def finish(self, path: Path) -> None:
        """Seal a clip or a title card that has been written, and save the recipe of a clip."""
        self._outputs[path].seal()
        if path in self.recipes:
            write_recipe(path.with_suffix(".toml"), self.recipes[path], ["mp4"])

    def reuse_clips(self) -> list[Path]:
        """The clips that an earlier build has made, which are put under their new names if they moved."""
        carried = {
            path: read_comment(path)
            for path in self._folder.glob("[0-9][0-9]-*.mp4")
            if is_owned(path, self._owner)
        }
        holders = {recipe: path for path, recipe in carried.items()}
        kept = {
            clip: text for clip, text in zip(self.recipes, self._fingerprints, strict=True) if text in holders
        }
        with TemporaryDirectory() as scratch:
            # A clip whose scene has moved is put aside, before another takes its name.
            moved = {
                clip: Path(shutil.copy(holders[text], scratch))
                for clip, text in kept.items()
                if carried.get(clip) != text
            }
            for clip, copy in moved.items():
                with complete_file(clip) as file, copy.open("rb") as source:
                    shutil.copyfileobj(source, file)
                self._outputs[clip].seal()
        for clip in kept:
            write_recipe(clip.with_suffix(".toml"), self.recipes[clip], ["mp4"])
        return list(kept)

    def films(self, kept: Collection[Path]) -> dict[Path, Film]:
        """What is still to be drawn, in the order in which it is shown."""
        return {
            path: film
            for path, film in self._films.items()
            if not (path in kept if path in self.recipes else is_owned(path, self._owner))
        }

    def join(self) -> bool:
        """Join the parts without encoding them again. Return False if the video would exceed --max-size."""
        if fits := join_mp4(
            self.video, list(self._films), self._outline.film, self._outline.settings.max_size
        ):
            self.outputs.seal(keep_open=True)
        return fits

    def remove_stale_files(self) -> None:
        """Remove the clips and cards that an earlier build of this lesson made, and this one does not use."""
        earlier = {*self._folder.glob("[0-9][0-9]-*.mp4"), *(self._folder / _CARDS).glob("*.mp4")}
        for path in earlier - set(self._outputs):
            if is_owned(path, self._owner):
                path.unlink()
                if is_untouched(recipe := path.with_suffix(".toml")):
                    recipe.unlink()
