"""A lesson's scenes, checked and ready to draw, each with the shared settings that fit it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from gdviz.api.memory import Memory
from gdviz.config.catalog import scene_info
from gdviz.config.names import DATA_NAMES
from gdviz.config.recipes import Recipe
from gdviz.config.resolver import Request
from gdviz.config.settings import RunSettings
from gdviz.data.dataset import Dataset
from gdviz.errors import GdvizError, as_typed
from gdviz.experiments.inputs import Inputs
from gdviz.lessons.reading import Chapter, Lesson
from gdviz.rendering.own_scenes import read_own_scene
from gdviz.reporting import Tell, ignore
from gdviz.storyboard.lines import Line

if TYPE_CHECKING:
    from gdviz.narration.prediction import Prediction
    from gdviz.rendering.frames import Frames

_OF_ONE_TABLE = ("subject", "model", "holding", "centring", "both-parameters", "standardizing", "validation")
"""Ideas that have to be taught again for another table."""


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
    def prediction(self) -> "Prediction | None":
        """Of the new case, if its script has one."""
        from gdviz.narration.prediction import Prediction

        scene = self.frames.scene
        predicts = any(passage.id == "predict" for passage in scene.storyboard.script.passages)
        return Prediction(scene.story) if predicts and scene.story.has_data else None

    @property
    def problem(self) -> tuple[object, ...]:
        """Equal for chapters on one function, or on the same columns of one table."""
        return _problem_of(self.frames.settings, self.frames.study.problem.data)


def plan_lesson(
    lesson: Lesson,
    flags: dict[str, Any],
    complaints: list[str],
    tell: Tell = ignore,
    memory: Memory | None = None,
) -> list[Planned]:
    """Every scene, ready to draw. All mistakes are raised together."""
    tell = cache(tell)  # Several scenes may say the same.
    memory, failures = memory or Memory(), dict[str, list[str]]()
    flags = flags | _features_for(lesson, flags, memory.inputs, tell)

    def planned(shared: Sequence[dict[str, Any]]) -> list[Planned]:
        plans: list[Planned] = []
        for place, (chapter, settings) in enumerate(zip(lesson.chapters, shared, strict=True)):
            try:
                plans.append(
                    _plan_chapter(chapter, settings, flags, memory, tell, plans, lesson.chapters[place + 1 :])
                )
            except GdvizError as error:
                failures.setdefault(str(error), []).append(chapter.where)
        return plans

    plans = planned([lesson.settings] * len(lesson.chapters))
    if not failures and any(centred := _should_be_centred(plans)):
        plans = planned([lesson.settings | ({"intercept": "center"} if each else {}) for each in centred])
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


def _features_for(lesson: Lesson, flags: dict[str, Any], inputs: Inputs, tell: Tell) -> dict[str, Any]:
    """A built-in lesson is about one table throughout, so it takes the features that all its scenes draw."""
    if lesson.file or lesson.name == "digits" or "data" not in flags or "x" in flags:
        return {}
    count, model = (2, "logistic") if lesson.name == "classification" else (1, "linear")
    given: dict[str, Any] = {
        each.name: flags[each.name] for each in fields(RunSettings) if each.name in flags
    }
    try:
        data = inputs.dataset(replace(RunSettings(model=model), **given))
    except GdvizError:
        return {}  # Each scene reports it.
    if len(data.x_names) <= count or not data.suggestion:
        return {}
    words = data.suggestion(count, bool(data.classes))
    tell(f"of {len(data.x_names)} features, this lesson takes {as_typed(words)}. Give --x to choose.")
    pairs = list(zip(words[::2], words[1::2], strict=True))
    return {
        "x": tuple(name for flag, name in pairs if flag == "--x"),
        "y": dict(pairs).get("--y", flags.get("y")),
    }


def _should_be_centred(plans: list[Planned]) -> list[bool]:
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
            and not plan.recipe.given.keys() & {"intercept", "hold", "start", "path"}
        )

    return list(map(follows, plans))


def _taught(
    earlier: Sequence[Planned], later: Sequence[Chapter], problem: tuple[object, ...]
) -> tuple[str, ...]:
    """The ideas that earlier chapters explain. The answer counts too, if a later one is to give it."""
    ideas = {
        line.teaches
        for plan in earlier
        for passage in plan.frames.scene.storyboard.script.passages
        if isinstance(line := passage.beat.say, Line)
        and (line.teaches not in _OF_ONE_TABLE or plan.problem == problem)
    }
    if any(not chapter.file and scene_info(chapter.scene).predicts for chapter in later):
        ideas.add("answer")
    return tuple(sorted(ideas - {""}))


def _problem_of(settings: RunSettings, data: Dataset | None) -> tuple[object, ...]:
    return (settings.function,) if data is None else (settings.data, data.x_names, data.y_name)


def _plan_chapter(
    chapter: Chapter,
    shared: dict[str, Any],
    flags: dict[str, Any],
    memory: Memory,
    tell: Tell,
    earlier: Sequence[Planned],
    later: Sequence[Chapter],
) -> Planned:
    info = read_own_scene(chapter.file) if chapter.file else scene_info(chapter.scene)
    own = Recipe(info.name, chapter.settings | {"format": ("mp4",)}, edits=chapter.edits)
    unwanted = {"data": f"{info.name} is set to draw a function."} if "function" in chapter.settings else {}
    request, study = memory.run(Request(info, own, flags, shared, unwanted), tell)
    problem = _problem_of(request.settings, study.problem.data)
    cases = [case for plan in earlier if plan.problem == problem and (case := plan.prediction)]
    if cases and info.predicts and not request.settings.predict:  # A lesson keeps to one new case.
        request = replace(request, flags=request.flags | {"predict": tuple(cases[0].answer.x.tolist())})
        study = replace(study, settings=request.settings)
    if "taught" not in shared | chapter.settings and (taught := _taught(earlier, later, problem)):
        request = replace(request, flags=request.flags | {"taught": taught})
    staged = memory.stage(request, study)
    ignored = {name: reason for name, reason in staged.request.ignored.items() if name in shared | flags}
    notes = staged.notes
    if "data" in ignored and (not unwanted or (shared | flags)["data"] not in DATA_NAMES):
        notes += (f"{chapter.where} keeps its own {'function' if unwanted else 'data'}: {ignored['data']}",)
    elif "data" in shared and "data" not in flags and "data" in chapter.settings:
        notes += (f"{chapter.where} keeps its own data, which the lesson names under it.",)
    return Planned(chapter, staged.recipe, staged.clips[0], notes, ignored)
