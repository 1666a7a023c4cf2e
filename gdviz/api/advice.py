"""What the terminal says of a model that failed, with the change that was found to cure it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.config.resolver import Request
from gdviz.config.settings import Settings, checked, flag
from gdviz.errors import GdvizError, as_typed
from gdviz.experiments.capacity import compared_models, range_of_degrees
from gdviz.experiments.experiment import run_experiment
from gdviz.experiments.study import Study
from gdviz.facts.comparing import Facts
from gdviz.facts.diagnosis import Diagnosis

Changes = Mapping[str, float | str | None]
"""Settings by name. None leaves one out."""
Runner = Callable[[Request], tuple[Request, Study]]
"""Records a request's runs, or remembers them."""

_WORDS = {
    "diverged": "the loss blew up, because η is too large",
    "bounced": "the steps overshoot, because η is too large",
    "no-gradient": "the gradient is zero at the start, so nothing moves",
    "decayed": "weight decay keeps the model from its closest fit to the training rows",
    "crushed": "under this penalty the model is little or no more accurate than guessing",
    "identical-units": "hidden units began alike, and so stay alike",
    "dead-units": "hidden units are dead: they give 0 for every row",
    "saturated-units": "hidden units are saturated, and pass next to no gradient",
    "overfits-early": "the descent has not converged, and the model already overfits",
    "unfinished": "the descent has not converged",
    "no-intercept": "with no intercept, the model is little or no more accurate than guessing",
    "rare-class": "one class is rare, so even always guessing the other gets most rows right",
    "poor-threshold": "at a threshold of one half, the model's accuracy hardly beats guessing",
    "classes-overlap": "the model's probabilities beat guessing, but its accuracy hardly does",
    "no-better": "the model does not clearly beat guessing",
}
_OF_THE_DATA = ("rare-class", "poor-threshold", "classes-overlap", "no-better")
_OF_THE_LENGTH = ("steps", "epochs", "stop_loss", "stop_change", "stop_gradient")
_OF_THE_RULE = ("schedule", "warmup", "momentum", "betas", "batch_size")
_MOST_TRIALS, _FEW_ROWS = 5, (20, 14, 30)


class Advice(str):
    """A note with the changes to a command that it proposes, for the command line to spell out."""

    changes: Changes = {}


def advice_on(request: Request, study: Study, runner: Runner = run_experiment) -> Iterator[str]:
    """Runs that are compared by how they descend, or whose η is named for a fault, may fail on purpose."""
    runs = study.runs
    is_meant_to_work = all(
        set(run.known_by) <= {"degree", "l1", "l2"}
        and run.eta_as_given not in ("slow", "oscillating", "diverging")
        for run in runs
    )
    if not (is_meant_to_work and runs[-1].problem.is_a_richer_model and runs[-1].trace.steps):
        return
    if (diagnosis := _first_to_mend(study)).failure:
        problem = f"{_where(request, diagnosis)}{_WORDS[diagnosis.failure]}."
        yield _with(request, problem, *_cure(request, diagnosis, runner))


def _where(request: Request, diagnosis: Diagnosis) -> str:
    if degree := _degree_to_name(request, diagnosis):
        return f"at degree {degree}, "
    trace = diagnosis.run.trace
    is_one_of_several = request.info.compares == ("l1", "l2") or diagnosis.run.known_by in (("l1",), ("l2",))
    return f"at λ = {trace.l2 or trace.l1:g}, " if is_one_of_several and not (trace.l1 and trace.l2) else ""


def _degree_to_name(request: Request, diagnosis: Diagnosis) -> int | None:
    """Where a scene shows several, a note is of one of them."""
    is_one_of_several = request.info.compares == ("degree",) or "degree" in diagnosis.run.known_by
    return diagnosis.run.trace.degree if is_one_of_several else None


def _subject(request: Request, diagnosis: Diagnosis) -> str:
    return f"Degree {degree}" if (degree := _degree_to_name(request, diagnosis)) else "It"


def _first_to_mend(study: Study) -> Diagnosis:
    """Of several models, some are expected to be too simple or too penalized."""
    each = [facts.diagnosis for facts in Facts.of(study, None).each]
    unconverged = [diagnosis for diagnosis in each if not diagnosis.has_converged]
    return (
        unconverged[-1] if unconverged else min(reversed(each), key=lambda diagnosis: bool(diagnosis.failure))
    )


def _run_with(request: Request, changes: Changes, runner: Runner) -> Study:
    flags = {name: value for name, value in request.flags.items() if name not in changes}
    flags |= checked({name: value for name, value in changes.items() if value is not None}, Settings)[0]
    return runner(replace(request, flags=flags, ignored={}))[1]


def _tried(request: Request, changes: Changes, runner: Runner) -> Diagnosis | None:
    with suppress(GdvizError):
        study = _run_with(request, changes, runner)
        added = map(_first_to_mend, compared_models(study, request.info))
        return next((each for each in added if not each.has_converged), _first_to_mend(study))
    return None


def _cure(request: Request, first: Diagnosis, runner: Runner) -> tuple[Changes, str, str]:
    """Undo the teacher's choices, the likeliest first, until the model trains. Say how far it got."""
    changes: dict[str, Any] = {}
    diagnosis: Diagnosis | None = first
    for _ in range(_MOST_TRIALS):
        if diagnosis is None or not (change := next(_remedies(request, diagnosis, changes), None)):
            break
        changes |= change
        if (diagnosis := _tried(request, changes, runner)) and not diagnosis.failure:
            break
    if not (diagnosis and _is_an_improvement(first, diagnosis)):
        return {}, "", ""
    outcome = f"{_subject(request, diagnosis)} {_outcome(diagnosis)}"
    return changes, outcome, _other_choices(first, diagnosis, changes)


def _is_an_improvement(before: Diagnosis, after: Diagnosis) -> bool:
    """It trains, or gets as far as the data allows. To stop sooner, at a higher loss, is no cure."""
    slack = 1.0 if after.run.trace.steps < before.run.trace.steps else 1.1
    if before.failure == "unfinished" and _loss_over_guessing(after) > slack * _loss_over_guessing(before):
        return False
    if before.failure in _OF_THE_DATA and after.overfits:
        return False
    return not after.failure or (after.failure in _OF_THE_DATA and not before.has_converged)


def _outcome(cured: Diagnosis) -> str:
    if cured.failure == "no-better":
        return "converges, but does little better than guessing,"
    if cured.failure:
        return "converges, but its accuracy stays near that of guessing,"
    if cured.run.known_by in (("l1",), ("l2",)):  # Another of the strengths may do better, or worse.
        return "converges"
    if cured.overfits:
        return "trains, and then overfits,"
    if cured.may_have_learnt_noise:
        return "converges, but gains no more than it could by chance,"
    if cured.underfits:
        return "converges, but misses part of the pattern,"
    if not cured.is_sound:
        return "converges, but on new rows does no better than guessing,"
    if cured.gets_more_right:
        return "trains"
    if cured.run.trace.hidden and len(cured.run.trace.held_out) >= 5 and not cured.validates_at(-1, 0.9):
        return "converges, but on new rows gains little on guessing,"
    gains_little = cured.training_loss() > 0.85 * cured.guessing_loss
    return "converges, but gains little on guessing," if gains_little else "trains"


def _loss_over_guessing(diagnosis: Diagnosis) -> float:
    return float(diagnosis.run.trace.loss[-1] / diagnosis.guessing_loss)


def _other_choices(before: Diagnosis, after: Diagnosis, changes: Changes) -> str:
    """Left to choose η, gdviz may choose more. That, and not η, can be what cures the run."""
    old, new = before.run, after.run
    if "eta" not in changes or old.trace.parameters != new.trace.parameters:
        return ""
    is_rescaled = not np.allclose(old.problem.model.design, new.problem.model.design)
    differences = {
        "chooses how to scale the numbers": is_rescaled and "scale" not in changes,
        "looks for a good start": bool(new.trace.hidden)
        and not np.array_equal(old.trace.position[0], new.trace.position[0]),
    }
    done = " and ".join(what for what, differs in differences.items() if differs)
    return f" Then gdviz also {done}, which may be what helps." if done else ""


def _remedies(request: Request, diagnosis: Diagnosis, done: Changes) -> Iterator[Changes]:
    run, failure = diagnosis.run, diagnosis.failure

    def without(*names: str) -> Iterator[Changes]:
        if given := [name for name in names if name in request.flags and name not in done]:
            yield dict.fromkeys(given)

    if failure == "overfits-early" and not done:
        return
    if failure == "no-intercept":
        yield {"intercept": "learn"}
    if failure == "decayed":
        yield {"weight_decay": 0}
    if failure == "crushed" or (failure in _OF_THE_DATA and run.trace.hidden):
        strengths = {name: getattr(run.trace, name) for name in ("l1", "l2")}
        if weaker := {name: float(f"{value / 100:.2g}") for name, value in strengths.items() if value > 1e-6}:
            yield weaker
    if failure in _OF_THE_DATA and run.objective.optima:
        return
    if diagnosis.is_due_to_the_start:
        yield from without("start")
    if failure == "unfinished" and run.trace.steps < 200:
        yield from without(*_OF_THE_LENGTH)
    if not isinstance(run.eta_as_given, str):
        yield {"eta": "good"}
    if diagnosis.has_raw_features or diagnosis.has_tiny_features or diagnosis.has_raw_target:
        yield from without("scale", "start")
        if "scale" not in done and not run.coordinates.standardized:
            yield {"scale": "standard"}
    yield from without(*_OF_THE_LENGTH)
    yield from without("start")
    yield from without(*_OF_THE_RULE)
    yield from without("optimizer", "weight_decay")


def advice_on_penalties(request: Request, study: Study, pages: Iterable[Study]) -> Iterator[str]:
    """If a scene adds penalized runs that diverge, whose limit is lower than those of the runs asked for."""
    if not request.info.is_about("l2"):
        return
    own = min((run.trace.eta_limit for run in study.runs if run.trace.eta_limit), default=np.inf)
    added = (run for page in pages for run in page.runs if run.trace.verdict == "diverging")
    steepest = min(added, key=lambda run: run.trace.eta_limit or np.inf, default=None)
    if steepest and (trace := steepest.trace).l2 and (trace.eta_limit or np.inf) < own:
        is_cut_down = steepest.problem.choice and steepest.problem.choice.terms
        subject = (
            "the scene's two-weight example is another model, and"
            if is_cut_down
            else "a penalty makes the loss steeper, so the scene's run"
        )
        yield f"{subject} with λ = {trace.l2:g} needs η below {trace.eta_limit:.4g}."


def advice_on_overfitting(request: Request, facts: Facts, runner: Runner) -> Iterator[str]:
    """If a scene sets degrees side by side, and not even the highest overfits."""
    run = facts.each[-1].run
    if request.info.compares != ("degree",) or not facts.each[-1].shows_no_overfitting:
        return
    if not facts.each[-1].diagnosis.has_noise_to_learn:
        yield f"degree {run.trace.degree} can fit this data exactly: it has no noise to overfit."
        return
    rows = run.coordinates.rows + len(run.trace.held_out)
    shares = (round(1 - few / rows, len(str(rows))) for few in _FEW_ROWS if few < run.coordinates.rows)
    options = ({"validation": share} for share in shares)
    changes = next((each for each in options if _shows_overfitting(request, each, runner)), {})
    problem = (
        f"as far as {len(run.trace.held_out)} validation rows can show, degree {run.trace.degree} does not "
        "overfit this data. With fewer rows to learn from, it may."
    )
    yield _with(request, problem, changes, "It does")


def _shows_overfitting(request: Request, changes: Changes, runner: Runner) -> bool:
    """Whether the scene would say so of its highest degree."""
    with suppress(GdvizError):
        return Facts.of(range_of_degrees(_run_with(request, changes, runner)), None).each[-1].overfits
    return False


def _with(request: Request, problem: str, changes: Changes, outcome: str, aside: str = "") -> str:
    if not changes:
        return problem
    given = [
        word for name, value in changes.items() if value is not None for word in (flag(name), str(value))
    ]
    dropped = [flag(name) for name, value in changes.items() if value is None]
    ways = [f"with {as_typed(given)}"] * bool(given) + [f"without {', '.join(dropped)}"] * bool(dropped)
    advice = Advice(f"{problem} {outcome} {' and '.join(ways)}.{aside}")
    advice.changes = changes if request.shared is None else {}
    return advice
