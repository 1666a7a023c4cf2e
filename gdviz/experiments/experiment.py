"""From a request to its recorded runs."""

import math
from functools import partial

from gdviz.config.derived import DerivedValues
from gdviz.config.resolver import Request, resolve
from gdviz.config.settings import COMPARABLE, MOST_RUNS, MOST_SLIDER_STOPS
from gdviz.errors import GdvizError
from gdviz.experiments.fits import fit_problem
from gdviz.experiments.functions import function_problem
from gdviz.experiments.inputs import Inputs
from gdviz.experiments.study import Study, record_study
from gdviz.experiments.suitability import conflicts_with


def run_experiment(request: Request, inputs: Inputs | None = None) -> tuple[Request, Study]:
    """The request as it was resolved, and its runs."""
    inputs = (inputs or Inputs()).remembering(request.columns)
    request = resolve(request, partial(conflicts_with, inputs))
    settings = request.settings
    most = MOST_SLIDER_STOPS if settings.slider else MOST_RUNS
    if (count := math.prod(len(getattr(settings, name)) or 1 for name in COMPARABLE)) > most:
        raise GdvizError(f"that makes {count} runs, and the limit is {most}. Compare fewer values.")
    build_problem = fit_problem if settings.function is None else function_problem
    problem = build_problem(settings, request.info, inputs, DerivedValues(request.recipe.derived))
    return request, record_study(settings, problem)
