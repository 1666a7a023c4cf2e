"""A lesson's scenes, checked and ready to draw, each with the shared settings that fit it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from gdviz.api.clips import stage_request
from gdviz.config.catalog import scene_info
from gdviz.config.recipes import Recipe
from gdviz.config.resolver import Request
from gdviz.errors import GdvizError
from gdviz.experiments.experiment import run_experiment
from gdviz.experiments.inputs import Inputs
from gdviz.lessons.reading import Chapter, Lesson
from gdviz.rendering.own_scenes import read_own_scene

if TYPE_CHECKING:
    from gdviz.rendering.frames import Frames


@dataclass(frozen=True)
class Planned:
    """A chapter that is ready to draw."""

    chapter: Chapter
    recipe: Recipe
    frames: "Frames"
    notes: tuple[str, ...]
    ignored: dict[str, str]
    """Shared settings that do not fit this scene, each with the reason."""

    @property
    def intercept(self) -> str:
        return self.frames.study.runs[0].coordinates.intercept

    @property
    def problem(self) -> tuple[object, ...]:
        """Equal for chapters on one function, or on the same columns of one table."""
        settings, data = self.frames.settings, self.frames.study.problem.data
        return (settings.function,) if data is None else (settings.data, data.x_names, data.y_name)


def plan_lesson(
    lesson: Lesson,
    flags: dict[str, Any],
    complaints: list[str],
    tell: Callable[[str], None] = lambda note: None,
) -> list[Planned]:
    """Every scene, ready to draw. All mistakes are raised together."""
    tell = cache(tell)  # Several scenes may say the same.
    plans, failures, inputs = [], dict[str, list[str]](), Inputs()
    for chapter in lesson.chapters:
        try:
            plans.append(_plan_chapter(chapter, lesson.settings, flags, inputs, tell))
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
    return _in_one_set_of_coordinates(plans, lesson.settings, flags, inputs, tell)


def _in_one_set_of_coordinates(
    plans: list[Planned],
    shared: dict[str, Any],
    flags: dict[str, Any],
    inputs: Inputs,
    tell: Callable[[str], None],
) -> list[Planned]:
    """If one scene solves the intercept by centring, so do the others on the same data that can.

    Otherwise θ and η would change their meaning between chapters.
    """
    centred = [plan.problem for plan in plans if plan.intercept == "center"]

    def follows(plan: Planned) -> bool:
        run, scene = plan.frames.study.runs[0], plan.frames.scene
        return (
            plan.intercept == "learn"
            and plan.problem in centred
            and len(run.data.x_names) >= min(scene.parameters, default=0)
            and not plan.recipe.given.keys() & {"intercept", "start", "path"}
        )

    together = shared | {"intercept": "center"}
    return [
        _plan_chapter(plan.chapter, together, flags, inputs, tell) if follows(plan) else plan
        for plan in plans
    ]


def _plan_chapter(
    chapter: Chapter,
    shared: dict[str, Any],
    flags: dict[str, Any],
    inputs: Inputs,
    tell: Callable[[str], None],
) -> Planned:
    info = read_own_scene(chapter.file) if chapter.file else scene_info(chapter.scene)
    own = Recipe(info.name, chapter.settings | {"format": ("mp4",)}, edits=chapter.edits)
    unwanted = {"data": f"{info.name} is set to draw a function."} if "function" in chapter.settings else {}
    staged = stage_request(*run_experiment(Request(info, own, flags, shared, unwanted), inputs, tell))
    ignored = {name: reason for name, reason in staged.request.ignored.items() if name in shared | flags}
    notes = staged.notes
    if "data" in ignored:
        notes += (f"{chapter.where} keeps its own {'function' if unwanted else 'data'}: {ignored['data']}",)
    elif "data" in shared and "data" not in flags and "data" in chapter.settings:
        notes += (f"{chapter.where} keeps its own data, which the lesson names under it.",)
    return Planned(chapter, staged.recipe, staged.clips[0], notes, ignored)
