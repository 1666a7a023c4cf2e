"""A lesson's scenes, checked and ready to draw, each with the shared settings that fit it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gdviz.api.clips import build_scene, notes_on
from gdviz.config.catalog import scene_info
from gdviz.config.recipes import Recipe
from gdviz.config.resolver import Request
from gdviz.config.settings import merge
from gdviz.errors import GdvizError, Misfit
from gdviz.lessons.reading import Chapter, Lesson

if TYPE_CHECKING:
    from gdviz.rendering.scene import DescentScene


@dataclass(frozen=True)
class Planned:
    chapter: Chapter
    recipe: Recipe
    scene: "DescentScene"
    notes: tuple[str, ...]
    ignored: dict[str, str]
    """Shared settings that do not fit this scene, each with the reason."""


def plan_lesson(lesson: Lesson, flags: dict[str, Any], complaints: list[str]) -> list[Planned]:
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
        unused = [name for name in plans[0].ignored if all(name in plan.ignored for plan in plans)]
        reasons = dict.fromkeys(plans[0].ignored[name] for name in unused)
        complaints += [
            f"{lesson.source}: a shared setting fits none of its scenes: {reason}" for reason in reasons
        ]
    if complaints:
        raise GdvizError("\n".join(complaints))
    return plans


def _plan_chapter(chapter: Chapter, shared: dict[str, Any], flags: dict[str, Any]) -> Planned:
    """Flags come before the scene's own settings, and those before the shared ones."""
    info, ignored, notes = scene_info(chapter.scene), dict[str, str](), list[str]()
    if "function" in chapter.settings:
        ignored["data"] = f"{info.name} is set to draw a function."
    while True:
        lower, upper = (
            {name: value for name, value in layer.items() if name not in ignored} for layer in (shared, flags)
        )
        given = merge(merge(lower, chapter.settings), upper) | {"format": ("mp4",)}
        request = Request(info, Recipe(info.name, captions=chapter.captions), given)
        try:
            study = request.run_experiment()
            scene = build_scene(info, request.settings, study, chapter.captions)
        except Misfit as misfit:
            from_outside = [
                name
                for name in misfit.settings
                if name in upper or (name in lower and name not in chapter.settings)
            ]
            if not from_outside:
                raise
            ignored |= dict.fromkeys(from_outside, str(misfit))
            if "data" in from_outside:
                notes.append(f"{chapter.where} keeps its own data: {misfit}")
        else:
            ignored = {name: reason for name, reason in ignored.items() if name in shared or name in flags}
            recipe = request.record(scene.story.study, scene.turn)
            return Planned(chapter, recipe, scene, (*notes_on(request.settings, study), *notes), ignored)
