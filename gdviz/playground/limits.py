"""What the playground covers. Anything else is refused with a message."""

from gdviz.config.settings import FigureSettings, flag
from gdviz.errors import GdvizError
from gdviz.experiments.problem import Problem
from gdviz.experiments.study import Study
from gdviz.optim.basis import OrthogonalBasis, term_count
from gdviz.optim.model import LinearModel

MOST_ROWS, MOST_TERMS, MOST_STEPS = 1000, 27, 10_000
"""The terms are those of degree 6 in two features."""
MOST_WORK = 20_000_000
"""The limit on rows × parameters × steps, which a browser recomputes whenever the reader drags."""


def check_settings(settings: FigureSettings) -> None:
    """The checks that can be made before any data is read."""
    if settings.model == "network":
        raise GdvizError("the playground has no networks. Use a linear or logistic model, or a function.")
    if settings.batch_size != ("full",):
        raise GdvizError(
            "the playground reads every row at each step, and has no batches. Give --batch-size full."
        )
    if settings.hold:
        raise GdvizError("the playground holds no parameter still. Leave out --hold.")
    if any(settings.l1):
        raise GdvizError("the playground has no L1 penalty. Leave out --l1, or use --l2.")
    for name in ("path", "stop_loss", "stop_change", "stop_gradient"):
        if getattr(settings, name) is not None:
            raise GdvizError(
                f"the playground takes the steps that its reader asks for. Leave out {flag(name)}."
            )
    for name in ("start", "schedule", "degree", "l2", "loss"):
        if len(getattr(settings, name)) > 1:
            raise GdvizError(f"the playground races optimizers and values of --eta. Give {flag(name)} once.")


def check_problem(problem: Problem) -> None:
    """The checks that can be made before any run is recorded."""
    if problem.data is None:
        return
    if problem.model.output.units > 1:
        raise GdvizError("the playground tells apart two classes. Use logistic, with --positive.")
    if (rows := row_count(problem)) > MOST_ROWS:
        raise GdvizError(
            f"a playground holds up to {MOST_ROWS} rows, and the data has {rows}. Give it a smaller table."
        )
    if (features := len(problem.data.x_names)) > 2:
        raise GdvizError(
            f"the playground draws one feature or two, and the data has {features}. Choose with --x."
        )
    if (terms := term_count(problem.model.degree, features)) > MOST_TERMS:
        raise GdvizError(
            f"that model has {terms} terms, and the playground's limit is {MOST_TERMS}. Lower --degree."
        )
    # No command could repeat such a run with the η that a reader chooses.
    if problem.loss.penalty and problem.has_standard_weights != (scale_of(problem) == "standard"):
        raise GdvizError(
            "with --l2 the playground has to be told which weights are penalized. Give --scale none or "
            "orthogonal for those in the data's units, or --scale standard with a number for --eta."
        )


def check_steps(study: Study) -> None:
    work = row_count(study.problem) * study.problem.objective.coordinates.dimensions
    if (steps := study.lead.trace.steps) > (most := min(MOST_STEPS, MOST_WORK // max(work, 1))):
        raise GdvizError(f"that takes {steps} steps, and this playground's limit is {most}. Lower --steps.")


def row_count(problem: Problem) -> int:
    return problem.objective.coordinates.rows + (len(problem.held_out.rows) if problem.held_out else 0)


def scale_of(problem: Problem) -> str:
    """The --scale that names the coordinates which are descended."""
    model = problem.model
    assert isinstance(model, LinearModel)
    if isinstance(model.basis, OrthogonalBasis):
        return "orthogonal"
    return "standard" if model.standardized else "none"
