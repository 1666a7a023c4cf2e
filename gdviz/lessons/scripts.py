"""The beats of a scene, a recipe or a lesson, by the ids with which an author can change them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdviz.api.clips import stage_request
from gdviz.api.targets import read_request
from gdviz.config.catalog import SCENE_NAMES
from gdviz.config.documents import parse_toml
from gdviz.config.settings import LookSettings, checked
from gdviz.experiments.experiment import run_experiment
from gdviz.files import home_expanded, read_text
from gdviz.lessons.planning import plan_lesson
from gdviz.lessons.reading import LESSON_NAMES, read_lesson

if TYPE_CHECKING:
    from gdviz.rendering.frames import Frames


@dataclass(frozen=True)
class SceneScript:
    name: str
    """In a lesson, that of its clip, such as 02-slope; otherwise empty."""
    captions: dict[str, str]
    """By the id of their beat."""
    panels: list[str]


def scripts_of(
    target: str, given: Mapping[str, Any], tell: Callable[[str], None], *, allow_code: bool
) -> list[SceneScript]:
    if _is_a_lesson(target):
        flags, complaints = checked(given, LookSettings)
        flags.pop("title", None)
        plans = plan_lesson(read_lesson(target, allow_code=allow_code), flags, complaints, tell)
        notes = [note for plan in plans for note in plan.notes]
        clips = {f"{number:02}-{plan.chapter.scene}": plan.frames for number, plan in enumerate(plans, 1)}
    else:
        request = read_request(target, given, LookSettings).without_its_files()
        staged = stage_request(*run_experiment(request, tell=tell))
        notes, clips = list(staged.notes), {"": staged.clips[0]}
    for note in dict.fromkeys(notes):
        tell(note)
    return [_script(name, frames) for name, frames in clips.items()]


def _is_a_lesson(target: str) -> bool:
    path = home_expanded(target)
    if not (path.suffix or target.lower() in LESSON_NAMES):
        return Path(f"{path}.toml").is_file() and target.lower() not in SCENE_NAMES
    if path.suffix.lower() == ".toml" and path.is_file():
        return "scenes" in map(str.lower, parse_toml(read_text(path, megabytes=1), path.name))
    return target.lower() in LESSON_NAMES


def _script(name: str, frames: "Frames") -> SceneScript:
    from gdviz.narration.notation import as_text
    from gdviz.panels.hiding import panel_names

    captions = {passage.id: as_text(passage.phrase) for passage in frames.scene.storyboard.script.passages}
    return SceneScript(name, captions, panel_names(frames.scene.layouts))
