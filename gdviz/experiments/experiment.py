"""From a request to its recorded runs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from gdviz.config.derived import DerivedValues
from gdviz.config.resolver import Request, resolve
from gdviz.config.settings import COMPARABLE, MOST_RUNS, MOST_SLIDER_STOPS
from gdviz.errors import GdvizError
from gdviz.experiments.fits import NoBestFitError, fit_problem
from gdviz.experiments.functions import function_problem
from gdviz.experiments.inputs import Inputs
from gdviz.experiments.plans import check_limits
from gdviz.experiments.problem import Problem
from gdviz.experiments.study import Study, record_study
from gdviz.experiments.suitability import conflicts_with
from gdviz.experiments.trainings import study_of_recordings
from gdviz.reporting import Tell, ignore

_SLOW_ROWS = 20_000


def run_experiment(
    request: Request,
    inputs: Inputs | None = None,
    tell: Tell = ignore,
    check: Callable[[Problem], None] = lambda problem: None,
    earlier: Sequence[Study] = (),
) -> tuple[Request, Study]:
    """The request as it was resolved, and its runs.

    `tell` gets a warning if they will be slow, and `check` may refuse the problem before they are recorded.
    One of the scene's `earlier` studies is used again if it has the same runs.
    """
    inputs = (inputs or Inputs()).remembering(request.columns)
    request = resolve(request, partial(conflicts_with, inputs))
    settings = request.settings
    if request.info.reads == "training" and settings.path is not None:
        return request, study_of_recordings(settings)
    for study in earlier:
        if study.has_the_runs_of(settings):
            return request, replace(study, settings=settings)
    most = MOST_SLIDER_STOPS if settings.slider else MOST_RUNS
    if (count := math.prod(len(getattr(settings, name)) or 1 for name in COMPARABLE)) > most:
        raise GdvizError(f"that makes {count} runs, and the limit is {most}. Compare fewer values.")
    build_problem = fit_problem if settings.function is None else function_problem
    derived = DerivedValues(request.recipe.derived, request.recipe.kept)
    try:
        problem = build_problem(settings, request.info, inputs, derived)
    except NoBestFitError:
        if not request.info.is_about("l2") or "l2" in request.given or any(settings.l1):
            raise
        note = "without a penalty no single fit is best here, so the runs have three strengths of --l2."
        request = replace(
            request, flags=request.flags | {"l2": (0.01, 0.1, 1.0)}, notes=(*request.notes, note)
        )
        return run_experiment(request, inputs, tell, check)
    check(problem)
    # A scene about batches adds stochastic descent to a lone run, with a step for every row.
    if request.info.varies == "batch_size" and count == 1 and settings.epochs:
        check_limits(problem, settings.epochs * problem.objective.coordinates.rows)
    rows = problem.objective.coordinates.rows
    slow = [each for each in (problem.objective, problem.metric) if each.reads_every_row]
    if slow and rows >= _SLOW_ROWS:
        tell(f"working out {slow[0].name} on {rows} rows at every step, which takes a while…")
    return request, record_study(settings, problem)
