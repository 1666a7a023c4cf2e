"""From settings to finished files."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gdviz.api.targets import Target, read_request
from gdviz.config.catalog import SceneInfo
from gdviz.config.resolver import Request
from gdviz.config.settings import RunSettings, Settings
from gdviz.errors import GdvizError
from gdviz.experiments.study import Study
from gdviz.export.clip import Clip
from gdviz.export.destination import Output, check_outputs, destination, protect_inputs, with_formats
from gdviz.optim.trace import Trace
from gdviz.rendering.isolation import manim_in_isolation

if TYPE_CHECKING:
    from gdviz.rendering.scene import DescentScene


def descend(**settings: Any) -> Trace:
    """Run gradient descent and return every step. The keywords are the flags of `gdviz trace`."""
    runs = read_request(None, settings, RunSettings).run_experiment().runs
    if len(runs) > 1:
        raise GdvizError(
            f"descend returns one trace, and {runs[0].known_by[0]} has several values. Call it for each."
        )
    return runs[0].trace


def render(target: Target, *, output: Output = None, **settings: Any) -> Clip:
    """Render a scene, a recipe or a clip. The keywords are the flags of `gdviz render`."""
    return make_clip(target, settings, output)


def make_clip(
    target: Target,
    given: Mapping[str, Any],
    output: Output,
    tell: Callable[[str], None] = lambda note: None,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> Clip:
    """`tell` gets each note as soon as it is known, and `advance` the count of frames."""
    request = read_request(target, given, Settings)
    place = destination(request, output)
    request, study, scenes = with_formats(request, place).attempt(_staged)
    for kind in request.settings.format:
        protect_inputs(place.file(kind), request)
    notes = notes_on(request.settings, study)
    for note in notes:
        tell(note)

    from gdviz.export.publishing import publish

    recipe = request.record(scenes[0].story.study, scenes[0].turn)
    written = publish(scenes, recipe, place, advance)
    for note in written.notes:
        tell(note)
    traces = tuple(run.trace for scene in scenes for run in scene.story.study.runs)
    return Clip(
        tuple(written.paths), traces, scenes[0].timeline.seconds, (*notes, *written.notes), written.recipe
    )


def _staged(request: Request) -> tuple[Request, Study, list["DescentScene"]]:
    """One scene; or for a slider, one for each value."""
    settings = request.settings
    check_outputs(settings)
    study = request.run_experiment()
    studies = study.one_by_one() if settings.slider else [study]
    scenes = [build_scene(request.info, settings, each, request.recipe.captions) for each in studies]
    for scene in scenes if settings.slider else ():
        scene.arrange(scenes)
    return request, study, scenes


def notes_on(settings: Settings, study: Study) -> tuple[str, ...]:
    evened = "made the size {}x{}, because video needs even sides.".format(*settings.pixels)
    return study.notes if settings.size in (None, settings.pixels) else (evened, *study.notes)


def build_scene(
    info: SceneInfo, settings: Settings, study: Study, captions: Sequence[str] = ()
) -> "DescentScene":
    with manim_in_isolation():
        kind = info.own_class or getattr(import_module(f"gdviz.scenes.{info.module}"), info.class_name)
        scene: DescentScene = kind(given=(settings, study), captions=captions)
    return scene
