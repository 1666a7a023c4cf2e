"""From settings to a playground."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from gdviz.api.targets import Target, read_request
from gdviz.config.settings import FigureSettings
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError
from gdviz.experiments.experiment import run_experiment
from gdviz.export.destination import Output, destination, outputs_at
from gdviz.export.playground import limits
from gdviz.export.playground.page import playground_page
from gdviz.narration.story import Story


def write_playground(
    target: Target,
    given: Mapping[str, Any],
    output: Output,
    tell: Callable[[str], None],
    tasks: Sequence[str] = (),
) -> Path:
    request = read_request(target, given, FigureSettings).without_its_files()
    place, theme = destination(request, output, ("html",)), theme_named(request.settings.theme)
    if "eta" in request.info.ignores:
        raise GdvizError(
            f"{request.info.name} takes no steps, so there is nothing to play. Use parabola or bowl."
        )
    limits.check_settings(request.settings)
    request, study = run_experiment(request, tell=tell, check=limits.check_problem)
    limits.check_steps(study)
    settings = request.settings
    notes = [*request.notes, *study.notes, *theme.notes]
    if request.info.name == "penalty" and not any(settings.l2):
        notes.append("this page has no penalty. For one, add --l2 0.001 --scale orthogonal.")
    if settings.metric:
        notes.append("the playground shows the loss that is descended, and not --metric.")
    if rows := limits.row_count(study.problem):
        notes.append(
            f"the page holds all {rows} rows of the columns in use, and whoever has it can read them."
        )
    for note in notes:
        tell(note)
    path = place.named or place.folder / f"{place.stem}-playground.html"
    with outputs_at(place, request) as outputs:
        outputs.write_text(path, playground_page(request, Story.of(study, settings), path.stem, tasks))
    for note in outputs.notes:
        tell(note)
    return path
