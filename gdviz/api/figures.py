"""From settings to a still figure."""

import io
import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gdviz.api.look import notes_on_the_look
from gdviz.api.targets import Target, read_request
from gdviz.config.resolver import Request
from gdviz.config.settings import FigureSettings
from gdviz.errors import GdvizError, suggest
from gdviz.experiments.experiment import run_experiment
from gdviz.experiments.study import Study
from gdviz.export.destination import Output, destination, outputs_at
from gdviz.export.figures.kinds import KINDS, STILL_KINDS, usual_kind
from gdviz.export.figures.sheet import DescribedFigure, Sheet, own_style
from gdviz.narration.description import describe_figure
from gdviz.narration.story import Story
from gdviz.rendering.isolation import import_manim, one_at_a_time
from gdviz.reporting import Tell, ignore

_UNDATED: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def plot(target: Target, *, figure: str | None = None, output: Output = None, **settings: Any) -> Figure:
    """Draw a still figure, and save it if `output` is given. The keywords are the flags of `gdviz plot`."""
    request = read_request(target, settings, FigureSettings).without_its_files()
    with one_at_a_time():
        drawn, kind = _draw(request, figure, ignore)
        if output is not None:
            _write(drawn, request, kind, output, partial(warnings.warn, stacklevel=3))
    return drawn


def write_figure(
    target: Target, figure: str | None, given: Mapping[str, Any], output: Output, tell: Tell
) -> Path:
    request = read_request(target, given, FigureSettings).without_its_files()
    drawn, kind = _draw(request, figure, tell)
    return _write(drawn, request, kind, output, tell)


def _draw(request: Request, figure: str | None, tell: Tell) -> tuple[DescribedFigure, str]:
    if figure is not None and str(figure).lower() not in KINDS:
        raise GdvizError(f"--figure cannot be '{figure}'. {suggest(str(figure), KINDS)}")
    scene, flags, window = request.info, dict(request.flags), None
    if request.settings.function is None and "range" in flags:  # On data it is the figure's alone.
        window = np.reshape(flags.pop("range"), (-1, 2))
    # A figure can show any runs side by side, unless the scene has runs of its own to add.
    adds_runs = scene.adds_runs and scene.varies not in request.given
    info = scene if adds_runs else replace(scene, compares=True, models=(*scene.models, "losses"), varies="")
    info = replace(info, features=()) if scene.figure == "fit" and not scene.adds_runs else info
    request, study = run_experiment(replace(request, info=info, flags=flags), tell=tell)
    settings = request.settings
    for note in (*request.notes, *study.notes, *notes_on_the_look(request, study)):
        tell(note)
    story = Story.of(_with_the_scenes_runs(request, study) if adds_runs else study, settings)
    kind = figure.lower() if figure else usual_kind(story, scene)
    if story.run.problem.recording and kind not in ("slice", "loss"):
        raise GdvizError(
            f"{scene.name} has a slice of the loss, and no {kind} figure. Use --figure slice or loss."
        )
    with own_style():
        sheet = Sheet(story, settings, window)
        KINDS[kind](sheet)
        sheet.finish()
    sheet.figure.description = describe_figure(story, kind, None if kind not in STILL_KINDS else sheet.texts)
    return sheet.figure, kind


def _with_the_scenes_runs(request: Request, study: Study) -> Study:
    import_manim()
    from gdviz.rendering.frames import SceneJob

    found = SceneJob(request.info, request.settings, [study]).own_runs()
    return found.of(*(replace(run, style=None) for run in found.runs))


def _write(figure: Figure, request: Request, kind: str, output: Output, tell: Tell) -> Path:
    place = destination(request, output, tuple(_UNDATED))
    place = place if place.named else replace(place, stem=f"{place.stem}-{kind}")
    suffix = place.named.suffix.lower()[1:] if place.named else "png"
    # In memory first, because matplotlib's PDF writer raises a second error over that of a full disk.
    with own_style():
        figure.savefig(content := io.BytesIO(), format=suffix, metadata=_UNDATED[suffix])
    with outputs_at(place, request) as outputs:
        outputs.stage(path := place.file(suffix)).write_bytes(content.getvalue())
    for note in outputs.notes:
        tell(note)
    return path
