"""From settings to finished files."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from gdviz.api.advice import Runner, advice_on, advice_on_overfitting, advice_on_penalties
from gdviz.api.look import notes_on_the_look
from gdviz.api.targets import Target, read_request
from gdviz.config import parsers
from gdviz.config.conflicts import no_effect
from gdviz.config.recipes import Recipe
from gdviz.config.recipes.writing import recipe_of
from gdviz.config.resolver import Request
from gdviz.config.settings import FigureSettings, Settings
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError
from gdviz.experiments.experiment import run_experiment
from gdviz.experiments.study import Study
from gdviz.export.clip import Clip, name_of_its_own
from gdviz.export.destination import (
    Destination,
    Output,
    check_outputs,
    destination,
    outputs_at,
    with_formats,
    with_its_bundle,
)
from gdviz.optim.trace import Trace
from gdviz.rendering.isolation import import_manim, one_at_a_time
from gdviz.rendering.workers import Workers, core_count, usual_worker_count
from gdviz.reporting import Advance, Tell, ignore
from gdviz.storyboard.speech import Sentences

if TYPE_CHECKING:
    from gdviz.rendering.frames import Frames

MOST_WORKERS = 64


def descend(**settings: Any) -> Trace:
    """Run gradient descent and return every step. The keywords are the flags of `gdviz trace`."""
    runs = run_experiment(read_request(None, settings, FigureSettings))[1].runs
    if len(runs) > 1:
        raise GdvizError(
            f"descend returns one trace, and {runs[0].known_by[0]} has several values. Call it for each."
        )
    return runs[0].trace


def render(target: Target, *, output: Output = None, workers: int | None = None, **settings: Any) -> Clip:
    """Render a scene, a recipe or a clip. The keywords are the flags of `gdviz render`."""
    with one_at_a_time():
        return make_clip(target, settings, output, workers, choose_name=name_of_its_own)


def make_clip(
    target: Target,
    given: Mapping[str, Any],
    output: Output,
    workers: int | str | None = None,
    tell: Tell = ignore,
    advance: Advance = ignore,
    choose_name: Callable[[Destination, Request], Destination] = lambda place, request: place,
) -> Clip:
    count, request = worker_count(workers), read_request(target, given, Settings)
    place = destination(request, output)
    request = with_its_bundle(with_formats(request, place), place)
    check_outputs(request.settings)
    theme_named(request.settings.theme)  # A theme's mistakes are reported before the runs are made.
    request, study = run_experiment(request, tell=tell)
    settings = request.settings
    place = choose_name(place, request)
    threads = count or core_count()
    count = count or usual_worker_count(settings, len(study.runs) if settings.slider else 1)
    with Workers(1 if settings.format == ("png",) else count) as pool, outputs_at(place, request) as outputs:
        staged = stage_request(request, study)
        for note in staged.notes:
            tell(note)
        pool.start()
        staged = staged.narrated(threads, tell, advance)
        from gdviz.export.publishing import publish

        written = publish(staged.clips, staged.recipe, place, outputs, pool, advance)
    for note in (later_notes := (*written.notes, *outputs.notes, *pool.notes)):
        tell(note)
    stories = [frames.scene.story for frames in staged.clips]
    facts = [
        each for story in stories for each in (story.about(study) if story.run.original else story).facts.each
    ]
    traces, endings = tuple(each.run.trace for each in facts), tuple(each.ending for each in facts)
    notes, diagnoses = (*staged.notes, *later_notes), tuple(each.report() for each in facts)
    return Clip(
        tuple(written.paths),
        traces,
        staged.clips[0].seconds,
        notes,
        written.recipe,
        endings,
        diagnoses,
        written.description,
    )


def worker_count(given: int | str | None) -> int | None:
    try:
        return None if given is None else int(parsers.between(1, MOST_WORKERS, whole=True)(given))
    except ValueError as error:
        raise GdvizError(f"--workers cannot be '{given}'. {error}") from None


@dataclass(frozen=True)
class Staged:
    """A request that is ready to draw."""

    request: Request
    clips: list["Frames"]
    """One; or for a slider, one for each value."""
    recipe: Recipe
    notes: tuple[str, ...]

    @property
    def prefix(self) -> str:
        """What its ids begin with. The recordings of a lesson's clip are named after that clip."""
        source, scene = self.request.recipe.source, re.escape(self.request.info.name)
        found = source and re.match(rf"\d\d-{scene}", source.stem)
        return f"{found[0]}-" if found else ""

    @property
    def lines(self) -> dict[str, Sentences]:
        return {self.prefix + name: line for name, line in self.clips[0].lines.items()}

    def true_numbers(self, name: str) -> list[str]:
        return self.clips[0].true_numbers(name.removeprefix(self.prefix))

    def narrated(self, threads: int, tell: Tell, advance: Advance) -> "Staged":
        """The same request, timed to its speech if it has any."""
        if not (settings := self.request.settings).has_speech:
            return self
        from gdviz.speech.narrator import narrate

        notes = list(self.notes)

        def note(text: str) -> None:
            notes.append(text)
            tell(text)

        narration = narrate(self, settings, threads, note, advance)
        frames = self.clips[0].with_speech(narration.of_clip(self.prefix))
        if settings.short and (unsaid := sum(map(len, self.lines.values())) - len(frames.utterances)):
            note(f"left out {unsaid} sentences, for which a short has no time.")
        recipe = narration.noted_in(self.recipe, settings.lang, self.prefix)
        return replace(self, clips=[frames], recipe=recipe, notes=tuple(notes))


def stage_request(request: Request, study: Study, runner: Runner = run_experiment) -> Staged:
    """Build the scene for a request whose runs are recorded, and gather its recipe and notes.

    `runner` tries the cures for a model that failed.
    """
    import_manim()
    from gdviz.rendering.frames import SceneJob, frames_of
    from gdviz.rendering.scene import orbit_of
    from gdviz.storyboard.compiling import TooShortError

    settings = request.settings
    studies = study.one_by_one() if settings.slider else [study]
    try:
        clips = frames_of(
            SceneJob(request.info, settings, studies, request.recipe.edits, frozenset(request.given))
        )
    except TooShortError as error:
        # A clip that dropped some of those words has to open all the same.
        if (
            request.recipe.version >= 3
            or not request.recipe.derived
            or "duration" in request.flags
            or settings.short
        ):
            raise
        note = f"lengthened the clip to {error.seconds:g} seconds, so that all your own words can be read."
        flags = request.flags | {"duration": error.seconds}
        return stage_request(replace(request, flags=flags, notes=(*request.notes, note)), study, runner)
    # Only the layout tells whether anything can turn. If nothing can, the orbit has changed nothing so far.
    if (orbit := orbit_of(clips[0].scene)) is None and settings.orbit:
        request = request.without(
            no_effect("orbit", "turns a 3D view, and this clip has none. Leave it out.")
        )
    uses_batches = any(run.is_noisy for run in clips[0].scene.story.study.runs)
    notes = [*request.notes, *study.notes, *(note for frames in clips for note in frames.notes)]
    notes += advice_on_penalties(request, study, clips[0].scene.storyboard.script.pages.values())
    notes += advice_on(request, study, runner)
    notes += advice_on_overfitting(request, clips[0].scene.story.facts, runner)
    notes += notes_on_the_look(request, study, *request.recipe.edits.texts)
    if settings.size not in (None, settings.pixels):
        notes.insert(0, "made the size {}x{}, because video needs even sides.".format(*settings.pixels))
    columns = study.problem.data.columns if study.problem.data else None
    recipe = recipe_of(request, study.problem.derived, columns, uses_batches=uses_batches, orbit=orbit)
    return Staged(request, clips, recipe, tuple(dict.fromkeys(notes)))
