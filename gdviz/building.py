"""From a lesson to its video: check every scene, render each once, and join them with title cards."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from gdviz.catalog import scene_info
from gdviz.errors import GdvizError, Misfit
from gdviz.experiment import perform
from gdviz.lessons import Chapter, Lesson, read_lesson
from gdviz.locales import Phrase, language
from gdviz.notation import as_text, plain
from gdviz.pipeline import build_scene, notes_on, write_video
from gdviz.settings import LookSettings, Settings, checked, for_scene, laid_over

if TYPE_CHECKING:
    from gdviz.scene import DescentScene


@dataclass(frozen=True)
class _Planned:
    chapter: Chapter
    settings: Settings
    scene: "DescentScene"
    notes: tuple[str, ...]
    withheld: dict[str, str]
    """Shared settings that do not fit this scene, each with the reason."""


def build_lesson(
    target: str,
    given: Mapping[str, Any],
    output: str | None,
    tell: Callable[[str], None],
    advance: Callable[[int, int], None],
) -> tuple[list[Path], float]:
    """The files that were written, the lesson's video first, and its length in seconds."""
    lesson = read_lesson(target)
    flags, complaints = checked(given, LookSettings)
    lesson.title = flags.pop("title", lesson.title)
    plans = _plan(lesson, flags, complaints)
    for note in dict.fromkeys(note for plan in plans for note in plan.notes):
        tell(note)
    folder = Path("renders", lesson.name) if output is None else Path(output).expanduser()
    if folder.suffix.lower() == ".mp4":
        raise GdvizError(f"a lesson is several files. Give -o a folder, such as {folder.with_suffix('')}.")
    shared = Settings(**laid_over(lesson.settings, flags))
    return _render(lesson, plans, shared, folder, advance)


def _plan(lesson: Lesson, flags: dict[str, Any], complaints: list[str]) -> list[_Planned]:
    """Every scene, ready to draw. All mistakes are raised together."""
    plans, failures = [], dict[str, list[str]]()
    for chapter in lesson.chapters:
        try:
            plans.append(_plan_chapter(chapter, lesson.settings, flags))
        except GdvizError as error:
            failures.setdefault(str(error), []).append(chapter.where)
    complaints = [*complaints, *lesson.complaints]
    complaints += [
        f"{places[0] if len(places) == 1 else lesson.source}: {message}"
        for message, places in failures.items()
    ]
    if plans and not failures:
        unused = [name for name in plans[0].withheld if all(name in plan.withheld for plan in plans)]
        reasons = dict.fromkeys(plans[0].withheld[name] for name in unused)
        complaints += [
            f"{lesson.source}: a shared setting fits none of its scenes: {reason}" for reason in reasons
        ]
    if complaints:
        raise GdvizError("\n".join(complaints))
    return plans


def _plan_chapter(chapter: Chapter, shared: dict[str, Any], flags: dict[str, Any]) -> _Planned:
    """Flags come before the scene's own settings, and those before the shared ones."""
    info, withheld, notes = scene_info(chapter.scene), dict[str, str](), list[str]()
    if "function" in chapter.settings:
        withheld["data"] = f"{info.name} is set to draw a function."
    while True:
        lower, upper = (
            {name: value for name, value in layer.items() if name not in withheld}
            for layer in (shared, flags)
        )
        try:
            settings = for_scene(laid_over(laid_over(lower, chapter.settings), upper), info)
            study = perform(settings, info)
            scene = build_scene(info, settings, study, chapter.captions)
        except Misfit as misfit:
            from_outside = [
                name
                for name in misfit.settings
                if name in upper or (name in lower and name not in chapter.settings)
            ]
            if not from_outside:
                raise
            withheld |= dict.fromkeys(from_outside, str(misfit))
            if "data" in from_outside:
                notes.append(f"{chapter.where} keeps its own data: {misfit}")
        else:
            withheld = {name: reason for name, reason in withheld.items() if name in shared or name in flags}
            return _Planned(chapter, settings, scene, (*notes_on(settings, study), *notes), withheld)


def _render(
    lesson: Lesson, plans: list[_Planned], shared: Settings, folder: Path, advance: Callable[[int, int], None]
) -> tuple[list[Path], float]:
    from gdviz.output.captions import write_vtt
    from gdviz.output.video import join_mp4, write_mp4
    from gdviz.views.title_card import Interlude

    words, fps = language(shared.lang), shared.frame_rate
    title = (
        plain(lesson.title)
        if lesson.title
        else words.phrase(f"lesson.{lesson.name if lesson.is_built_in else 'untitled'}")
    )
    names: list[Phrase] = [
        plain(plan.chapter.title) if plan.chapter.title else words.phrase(f"chapter.{plan.chapter.scene}")
        for plan in plans
    ]
    interludes = [Interlude(shared, title, name, number, len(plans)) for number, name in enumerate(names, 1)]
    counts = [
        count
        for card, plan in zip(interludes, plans, strict=True)
        for count in (card.frame_count, plan.scene.timeline.frame_count)
    ]
    starts = [0, *accumulate(counts)]
    clips = [folder / f"{number:02}-{plan.chapter.scene}.mp4" for number, plan in enumerate(plans, 1)]
    video, track = folder / f"{lesson.name}.mp4", folder / f"{lesson.name}.vtt"
    if video in clips:
        raise GdvizError(f"the lesson would overwrite its own clip {video.name}. Rename {lesson.source}.")

    def advance_from(start: int, done: int, _: int) -> None:
        advance(start + done, starts[-1])

    cues, segments, before = [], [], None
    with TemporaryDirectory() as scratch:
        for index, (plan, interlude, clip) in enumerate(zip(plans, interludes, clips, strict=True)):
            card_start, start = starts[2 * index : 2 * index + 2]
            segments += [Path(scratch, f"{index}.mp4"), clip]
            write_mp4(segments[-2], interlude.frames(before, plan.scene.draw(0)[0]), shared.pixels, fps)
            write_video(clip, plan.scene, plan.settings, partial(advance_from, start))
            before = plan.scene.painter.pixel_array
            cues += [
                (card_start / fps + begin, card_start / fps + end, as_text(phrase))
                for begin, end, phrase in interlude.cues
            ]
            cues += [
                (start / fps + begin, start / fps + end, as_text(phrase))
                for begin, end, phrase in plan.scene.timeline.captions
            ]
        chapters = [
            (starts[2 * index], starts[2 * index + 2], as_text(name)) for index, name in enumerate(names)
        ]
        join_mp4(video, segments, fps, as_text(title), chapters)
    write_vtt(track, cues)
    return [video, track, *clips], starts[-1] / fps
