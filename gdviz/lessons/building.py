"""From a lesson to its video: render the clips that have changed, and join them with title cards."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gdviz.config.recipes.reading import read_comment
from gdviz.config.recipes.writing import recipe_text, write_recipe
from gdviz.config.settings import LookSettings, Settings, checked, merge
from gdviz.errors import GdvizError
from gdviz.export.captions import vtt
from gdviz.export.encoding import Advance, write_film
from gdviz.export.film import Cue, Film
from gdviz.export.publishing import cues_of, film_of
from gdviz.export.video import join_mp4
from gdviz.files import complete_file, home_expanded, write_text
from gdviz.lessons.planning import Planned, plan_lesson
from gdviz.lessons.reading import Lesson, read_lesson
from gdviz.lessons.title_card import TitleCard
from gdviz.narration.languages import language
from gdviz.narration.notation import as_text
from gdviz.phrases import Phrase, plain

_CARDS = ".title-cards"


def build_lesson(
    target: str, given: Mapping[str, Any], output: str | None, tell: Callable[[str], None], advance: Advance
) -> tuple[list[Path], float]:
    """The lesson's files, its video first, and its length in seconds."""
    lesson = read_lesson(target)
    flags, complaints = checked(given, LookSettings)
    lesson.title = flags.pop("title", lesson.title)
    plans = plan_lesson(lesson, flags, complaints)
    for note in dict.fromkeys(note for plan in plans for note in plan.notes):
        tell(note)
    folder = Path("renders", lesson.name) if output is None else home_expanded(output)
    if folder.suffix.lower() == ".mp4":
        raise GdvizError(f"a lesson is several files. Give -o a folder, such as {folder.with_suffix('')}.")
    clips = [folder / f"{number:02}-{plan.chapter.scene}.mp4" for number, plan in enumerate(plans, 1)]
    video = folder / f"{lesson.name}.mp4"
    if video in clips:
        raise GdvizError(f"the lesson would overwrite its own clip {video.name}. Rename {lesson.source}.")
    recipes = [recipe_text(plan.recipe, folder) for plan in plans]
    if kept := _render_clips(plans, clips, recipes, advance):
        tell(f"kept {kept} of {len(plans)} clips, which had not changed.")
    seconds = _join(lesson, plans, Settings(**merge(lesson.settings, flags)), clips, recipes, video)
    return [video, video.with_suffix(".vtt"), *clips], seconds


def _render_clips(plans: list[Planned], clips: list[Path], recipes: list[str], advance: Advance) -> int:
    """A clip is kept if it carries the same recipe, which names the release and hashes the data."""
    carried = {}
    for path in clips[0].parent.glob("[0-9][0-9]-*.mp4"):
        with suppress(GdvizError):
            carried[path] = read_comment(path)
    holders = {recipe: path for path, recipe in carried.items()}
    counts = [
        plan.scene.timeline.frame_count * (text not in holders)
        for plan, text in zip(plans, recipes, strict=True)
    ]
    with TemporaryDirectory() as scratch:
        # A clip whose scene has moved is put aside, before another takes its name.
        moved = {
            clip: Path(shutil.copy(holders[text], scratch))
            for clip, text in zip(clips, recipes, strict=True)
            if text in holders and carried.get(clip) != text
        }
        for clip, copy in moved.items():
            with complete_file(clip) as file, copy.open("rb") as source:
                shutil.copyfileobj(source, file)

    def advance_from(start: int, done: int, _: int) -> None:
        advance(start + done, sum(counts))

    for index, (plan, clip, text) in enumerate(zip(plans, clips, recipes, strict=True)):
        if counts[index]:
            write_film(film_of(plan.scene, text), [clip], advance=partial(advance_from, sum(counts[:index])))
        write_recipe(clip.with_suffix(".toml"), text)
    return counts.count(0)


def _join(
    lesson: Lesson, plans: list[Planned], shared: Settings, clips: list[Path], recipes: list[str], video: Path
) -> float:
    words, fps = language(shared.lang), shared.frame_rate
    own_title = words.phrase(f"lesson.{lesson.name}" if lesson.is_built_in else "chapter.other")
    title = plain(lesson.title) if lesson.title else own_title
    names: list[Phrase] = [
        plain(plan.chapter.title) if plan.chapter.title else words.phrase(f"chapter.{plan.chapter.scene}")
        for plan in plans
    ]
    cues, counts, cards = list[Cue](), list[int](), list[Path]()
    for index, (plan, name) in enumerate(zip(plans, names, strict=True)):
        card = TitleCard(shared, title, name, index + 1, len(plans))
        state = (shared.theme, title, name, index, len(plans), recipes[max(index - 1, 0) : index + 1])
        cards.append(video.parent / _CARDS / f"{sha256(repr(state).encode()).hexdigest()[:16]}.mp4")
        if not cards[-1].exists():
            earlier = plans[index - 1].scene
            before = earlier.draw(earlier.timeline.frame_count - 1)[0] if index else None
            draw = card.between(before, plan.scene.draw(0)[0])
            write_film(Film(shared.pixels, fps, card.frame_count, draw), cards[-1:])
        on_cards = [(begin, end, as_text(phrase)) for begin, end, phrase in card.cues]
        for count, said in (
            (card.frame_count, on_cards),
            (plan.scene.timeline.frame_count, cues_of(plan.scene)),
        ):
            cues += [(sum(counts) / fps + begin, sum(counts) / fps + end, text) for begin, end, text in said]
            counts.append(count)
    starts = [0, *accumulate(counts)]
    chapters = [(starts[2 * index], starts[2 * index + 2], as_text(name)) for index, name in enumerate(names)]
    parts = [part for pair in zip(cards, clips, strict=True) for part in pair]
    top = next((plan.scene.caption_top for plan in plans if plan.scene.caption_top is not None), None)
    join_mp4(
        video,
        parts,
        fps,
        as_text(title),
        chapters,
        [] if top is None else cues,
        words.wording["language.code"],
    )
    write_text(video.with_suffix(".vtt"), vtt(cues, top))
    for stale in set(cards[0].parent.glob("*.mp4")) - set(cards):
        stale.unlink()
    return starts[-1] / fps
