"""The files of a lesson: its clips, the title cards between them, and the video that joins them."""

import shutil
from collections.abc import Collection
from hashlib import sha256
from itertools import accumulate, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from gdviz.config.recipes.reading import read_comment
from gdviz.config.recipes.writing import is_untouched, public_name, recipe_text, write_recipe
from gdviz.config.settings import Settings
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError
from gdviz.export.captions import vtt
from gdviz.export.film import Cue, Film
from gdviz.export.outputs import Outputs, is_owned
from gdviz.export.publishing import cues_of, film_of
from gdviz.export.video import join_mp4
from gdviz.files import complete_file, digest
from gdviz.lessons.links import lead_in, question, summary
from gdviz.lessons.planning import Planned
from gdviz.lessons.reading import Lesson
from gdviz.lessons.title_card import Card, TitleCard
from gdviz.narration.languages import language
from gdviz.narration.notation import as_text
from gdviz.phrases import Phrase, plain

_CARDS = ".title-cards"


class Assembly:
    def __init__(self, lesson: Lesson, plans: list[Planned], shared: Settings, folder: Path) -> None:
        self._plans, self._shared, self._folder = plans, shared, folder
        # Two lessons may share a folder, and even a name.
        self._owner = f"lesson {lesson.name if lesson.file is None else public_name(lesson.file, folder)}"
        stems = [f"{number:02}-{plan.chapter.scene}" for number, plan in enumerate(plans, 1)]
        if lesson.name in stems:
            raise GdvizError(
                f"the lesson would overwrite its own clip {lesson.name}.mp4. Rename {lesson.source}."
            )
        self._outputs: dict[Path, Outputs] = {}
        self.video = self._place_for(folder, lesson.name)
        self.recipes = {
            self._place_for(folder, stem): recipe_text(plan.recipe, folder)
            for stem, plan in zip(stems, plans, strict=True)
        }
        """By the path of their clip."""
        # A recipe names the release and hashes the data, but cannot tell all that a user's code depends on.
        self._fingerprints = [
            uuid4().hex if plan.chapter.file else text
            for plan, text in zip(plans, self.recipes.values(), strict=True)
        ]
        words = language(shared.lang, shared.loss_name)
        own_title = words.phrase(f"lesson.{lesson.name}" if lesson.file is None else "chapter.other")
        self._title = plain(lesson.title) if lesson.title else own_title
        self._names = [_name(plan, shared) for plan in plans]
        theme = theme_named(shared.theme)
        look = theme.colors, theme.font, list(map(digest, theme.files))
        self._cards: dict[Path, TitleCard] = {}
        cards = [
            [Card(self._title, name, lead_in(plans, index), index + 1)]
            for index, name in enumerate(self._names)
        ]
        cards[0].insert(0, Card((), self._title, question(plans), 0))
        if learnt := summary(plans):
            cards.append([Card((), words.phrase("link.learnt"), learnt, len(plans))])
        for index, shown in enumerate(cards):
            neighbours = self._fingerprints[max(index - 1, 0) : index + 1]
            state = repr((self._owner, look, shown, index, len(plans), neighbours))
            path = self._place_for(folder / _CARDS, sha256(state.encode()).hexdigest()[:16])
            self._cards[path] = TitleCard(shared, shown, index + 1, [plan.frames for plan in plans])

    @property
    def _parts(self) -> list[Path]:
        """Cards and clips, in the order in which they are shown."""
        return [part for pair in zip_longest(self._cards, self.recipes) for part in pair if part]

    def _place_for(self, folder: Path, stem: str) -> Path:
        outputs = Outputs(folder, stem, self._owner)
        self._outputs[path := outputs.place_for("mp4")] = outputs
        return path

    @property
    def notes(self) -> list[str]:
        return [note for outputs in self._outputs.values() for note in outputs.notes]

    def finish(self, path: Path) -> None:
        """Once a clip or a title card has been written."""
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
        films, shared = {}, self._shared
        plans = dict(zip(self.recipes, self._plans, strict=True))
        for path in self._parts:
            if (card := self._cards.get(path)) and not is_owned(path, self._owner):
                films[path] = Film(shared.pixels, shared.frame_rate, card.draw, [range(card.frame_count)])
            if path in plans and path not in kept:
                films[path] = film_of(plans[path].frames, self.recipes[path])
        return films

    def join(self) -> tuple[Path, float]:
        """Write the video and its captions. Gives the captions' file, and the length in seconds."""
        fps, cues, counts = self._shared.frame_rate, list[Cue](), list[int]()
        plans = dict(zip(self.recipes, self._plans, strict=True))
        for path in (parts := self._parts):
            if card := self._cards.get(path):
                count, said = (
                    card.frame_count,
                    [(begin, end, as_text(words)) for begin, end, words in card.cues],
                )
            else:
                count, said = plans[path].frames.frame_count, cues_of(plans[path].frames)
            cues += [(sum(counts) / fps + begin, sum(counts) / fps + end, text) for begin, end, text in said]
            counts.append(count)
        # A closing card belongs to the last chapter.
        starts = [*[0, *accumulate(counts)][: 2 * len(plans) : 2], sum(counts)]
        chapters = [
            (starts[index], starts[index + 1], as_text(name)) for index, name in enumerate(self._names)
        ]
        tops = (plan.frames.scene.picture.caption_top for plan in self._plans)
        top, code = (
            next((top for top in tops if top is not None), None),
            language(self._shared.lang).wording["language.code"],
        )
        join_mp4(self.video, parts, fps, as_text(self._title), chapters, [] if top is None else cues, code)
        track = self._outputs[self.video].write_text("vtt", vtt(cues, top))
        self._outputs[self.video].seal()
        return track, starts[-1] / fps

    def remove_stale_files(self) -> None:
        """The clips and title cards that an earlier build of this lesson made, and this one does not use."""
        earlier = {*self._folder.glob("[0-9][0-9]-*.mp4"), *(self._folder / _CARDS).glob("*.mp4")}
        for path in earlier - set(self._outputs):
            if is_owned(path, self._owner):
                path.unlink()
                if is_untouched(recipe := path.with_suffix(".toml")):
                    recipe.unlink()


def _name(plan: Planned, shared: Settings) -> Phrase:
    chapter = plan.chapter
    if chapter.title or chapter.file:
        return plain(chapter.title or chapter.scene.replace("_", " "))
    return language(shared.lang, shared.loss_name).phrase(f"chapter.{chapter.scene}")
