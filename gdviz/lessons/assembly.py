"""The files of a lesson: its clips, the title cards between them, and the video that joins them."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from gdviz.config.recipes.reading import read_comment
from gdviz.config.recipes.writing import recipe_text
from gdviz.config.settings import Settings
from gdviz.errors import GdvizError
from gdviz.export.captions import vtt
from gdviz.export.film import Cue, Film
from gdviz.export.publishing import cues_of, film_of
from gdviz.export.video import join_mp4
from gdviz.files import complete_file, write_text
from gdviz.lessons.planning import Planned
from gdviz.lessons.reading import Lesson
from gdviz.lessons.title_card import TitleCard
from gdviz.narration.languages import language
from gdviz.narration.notation import as_text
from gdviz.phrases import Phrase, plain

_CARDS = ".title-cards"


class Assembly:
    def __init__(self, lesson: Lesson, plans: list[Planned], shared: Settings, folder: Path) -> None:
        self._plans, self._shared, self.video = plans, shared, folder / f"{lesson.name}.mp4"
        self.recipes = {
            folder / f"{number:02}-{plan.chapter.scene}.mp4": recipe_text(plan.recipe, folder)
            for number, plan in enumerate(plans, 1)
        }
        """By the path of their clip."""
        if self.video in self.recipes:
            raise GdvizError(
                f"the lesson would overwrite its own clip {self.video.name}. Rename {lesson.source}."
            )
        # A recipe names the release and hashes the data, but cannot tell all that a user's code depends on.
        self._fingerprints = [
            uuid4().hex if plan.chapter.file else text
            for plan, text in zip(plans, self.recipes.values(), strict=True)
        ]
        words = language(shared.lang)
        own_title = words.phrase(f"lesson.{lesson.name}" if lesson.is_built_in else "chapter.other")
        self._title = plain(lesson.title) if lesson.title else own_title
        self._names = [_name(plan, shared) for plan in plans]
        self._cards: dict[Path, TitleCard] = {}
        for index, name in enumerate(self._names):
            neighbours = self._fingerprints[max(index - 1, 0) : index + 1]
            state = repr((shared.theme, self._title, name, index, len(plans), neighbours))
            path = folder / _CARDS / f"{sha256(state.encode()).hexdigest()[:16]}.mp4"
            self._cards[path] = TitleCard(
                shared, self._title, name, index + 1, [plan.frames for plan in plans]
            )

    def reuse_clips(self) -> list[Path]:
        """The clips that an earlier build has made, which are put under their new names if they moved."""
        carried = {}
        for path in self.video.parent.glob("[0-9][0-9]-*.mp4"):
            with suppress(GdvizError):
                carried[path] = read_comment(path)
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
        return list(kept)

    def films(self, kept: Collection[Path]) -> dict[Path, Film]:
        """What is still to be drawn, in the order in which it is shown."""
        films, shared = {}, self._shared
        for (path, card), (clip, recipe), plan in zip(
            self._cards.items(), self.recipes.items(), self._plans, strict=True
        ):
            if not path.exists():
                films[path] = Film(shared.pixels, shared.frame_rate, card.draw, [range(card.frame_count)])
            if clip not in kept:
                films[clip] = film_of(plan.frames, recipe)
        return films

    def join(self) -> float:
        """Write the video and its captions, and give its length in seconds."""
        fps, cues, counts = self._shared.frame_rate, list[Cue](), list[int]()
        for card, plan in zip(self._cards.values(), self._plans, strict=True):
            on_card = [(begin, end, as_text(phrase)) for begin, end, phrase in card.cues]
            for count, said in ((card.frame_count, on_card), (plan.frames.frame_count, cues_of(plan.frames))):
                cues += [
                    (sum(counts) / fps + begin, sum(counts) / fps + end, text) for begin, end, text in said
                ]
                counts.append(count)
        starts = [0, *accumulate(counts)]
        chapters = [
            (starts[2 * index], starts[2 * index + 2], as_text(name))
            for index, name in enumerate(self._names)
        ]
        parts = [part for pair in zip(self._cards, self.recipes, strict=True) for part in pair]
        tops = (plan.frames.scene.picture.caption_top for plan in self._plans)
        top, code = (
            next((top for top in tops if top is not None), None),
            language(self._shared.lang).wording["language.code"],
        )
        join_mp4(self.video, parts, fps, as_text(self._title), chapters, [] if top is None else cues, code)
        write_text(self.video.with_suffix(".vtt"), vtt(cues, top))
        for stale in set((self.video.parent / _CARDS).glob("*.mp4")) - set(self._cards):
            stale.unlink()
        return starts[-1] / fps


def _name(plan: Planned, shared: Settings) -> Phrase:
    chapter = plan.chapter
    if chapter.title or chapter.file:
        return plain(chapter.title or chapter.scene.replace("_", " "))
    return language(shared.lang).phrase(f"chapter.{chapter.scene}")
