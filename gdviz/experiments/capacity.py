"""Further runs about how freely a model may bend: its degree, and its penalty."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.settings import MOST_RUNS
from gdviz.errors import GdvizError
from gdviz.experiments.comparisons import AUTOMATIC_LENGTH, NO_STOPPING, first_of_each
from gdviz.experiments.models import automatic_degree, highest_degree
from gdviz.experiments.problem import Problem
from gdviz.experiments.study import Study
from gdviz.optim.digits import two_digits
from gdviz.optim.reach import has_converged

_NO_START_OR_PENALTY = {"start": (), "l1": (0.0,), "l2": (0.0,)}
_L1_SHARES = np.array([0.002, 0.006, 0.02, 0.06, 0.2])
"""Of the strength that holds every weight at zero."""
_TINY_L1 = (1e-30,)
"""It changes no fit, but gives the problem a penalty, which tells how each weight is counted."""


def _held_out_loss(problem: Problem) -> float:
    """At the exact minimum. Without held-out rows, a training loss that is raised for each parameter."""
    model, loss, best = problem.model, problem.loss.bare, problem.objective.minimum
    if not problem.objective.optima:
        return np.inf
    if problem.held_out is None:
        return loss.value(best) / max(1 - model.dimensions / model.rows, 1e-9) ** 2
    return float(problem.held_out.measured(loss.loss.compare, loss, best))


def _problem_with(study: Study, terms: int | None = None, **changes: Any) -> Problem:
    return study.problem.with_model_of(replace(study.settings, **changes), terms)


def range_of_degrees(study: Study) -> Study:
    """A line, the lowest degree that does about as well as any, and one that is free to overfit."""
    if study.compares:
        runs = sorted(study.runs, key=lambda run: run.trace.degree)
        return study.of(*runs)
    (own,) = study.runs
    if study.settings.start:  # It suits one degree alone.
        return study
    degree, high = own.trace.degree, automatic_degree(study.settings, own.data)
    degrees = {1, degree, max(degree, high)}
    if len(degrees) < 3 and (between := range(2, min(max(degrees) - 1, high))):
        losses = np.array([_held_out_loss(_problem_with(study, degree=(each,))) for each in between])
        rounding = 1e-9 * own.objective.baseline
        degrees.add(between[int((losses <= 1.3 * losses.min() + rounding).argmax())])
    # The run that was asked for is kept, because a recipe remembers its η and its steps by its settings.
    runs = [own if each == degree else study.vary(degree=(each,)).runs[0] for each in sorted(degrees)]
    return study.of(*(replace(run, known_by=("degree",)) for run in runs))


def _has_a_fit_without_penalty(study: Study) -> bool:
    try:
        _problem_with(study, l1=(0.0,), l2=(0.0,))
    except GdvizError:
        return False
    return True


def _given_strengths(study: Study, name: str) -> list[float] | None:
    """The strengths that were given; none if no penalty was; None if only the other penalty was."""
    given = sorted(set(getattr(study.settings, name)) - {0})
    return given if given or not any(study.settings.l1 + study.settings.l2) else None


def _one_digit(values: Array) -> list[float]:
    return sorted({float(f"{value:.1g}") for value in values if value > 0})


def _slopes_at_zero(problem: Problem) -> Array:
    """The size of the loss's slope for each weight, when all are zero. A larger L1 keeps them at zero."""
    loss, model = problem.loss, problem.model
    mean = model.target.mean()
    level = np.log(mean / (1 - mean)) if model.classifies else mean
    flat = np.eye(model.dimensions)[0] * level * (model.intercept == "learn")
    assert loss.penalty
    counted = loss.penalty.weighing > 0
    return np.asarray(np.abs(loss.bare.gradient(flat))[counted] / loss.penalty.weighing[counted])


def _halving_l2(study: Study, terms: int | None = None, **changes: Any) -> float:
    """Roughly the L2 that would halve a typical weight."""
    problem = _problem_with(study, terms, **changes | {"l1": _TINY_L1, "l2": (0.0,)})
    model, penalty = problem.model, problem.loss.penalty
    assert penalty
    counted = penalty.weighing > 0
    variances = model.design[:, counted].var(axis=0) / penalty.weighing[counted] ** 2
    # Half the second derivative of a row's loss. That of the log-loss is taken where a fit is fairly sure.
    curvature = 0.05 if model.classifies else problem.objective.baseline / model.y.var()
    return float(np.median(variances) * curvature) or 1.0


def _noticeable_l2(study: Study, terms: int, **changes: Any) -> float:
    """An L2 that takes a fifth off the weights, so that a map shows them apart from those of the best fit."""

    def size(strength: float) -> float:
        loss = _problem_with(study, terms, **changes | {"l1": (0.0,), "l2": (strength,)}).loss
        assert loss.penalty
        return float(np.linalg.norm(loss.penalty.weights(loss.minimum)))

    options = (_halving_l2(study, terms, **changes) * np.array([0.08, 0.16, 0.32])).tolist()
    free = size(options[0] / 1000)
    return float(next((each for each in options if size(each) < 0.8 * free), options[-1]))


def _l1_options(study: Study, terms: int | None = None, **changes: Any) -> tuple[Array, int]:
    """Rising strengths of L1, and the first of them that holds a weight at zero."""
    strongest = _slopes_at_zero(_problem_with(study, terms, **changes, l1=_TINY_L1)).max() or 1.0
    options = two_digits(strongest * np.linspace(0.04, 0.92, 23))
    problems = (_problem_with(study, terms, **changes, l1=(each,)) for each in options.tolist())
    zeros = (index for index, each in enumerate(problems) if not each.objective.minimum.all())
    return options, next(zeros, len(options) - 1)


def _each_strength(study: Study, name: str, strengths: list[float], **changes: Any) -> Study:
    common = first_of_each(study) | _NO_START_OR_PENALTY | changes
    runs = [study.vary(**common | {name: (strength,)}).runs[0] for strength in strengths]
    return study.of(*(replace(run, known_by=(name,), style=0) for run in runs))


def _converging_l1s(study: Study) -> Study:
    """Three weak strengths. On powers, which are much alike, the weakest can be too slow to converge."""
    strengths = _one_digit(_slopes_at_zero(_problem_with(study, l1=_TINY_L1)).max() * _L1_SHARES)
    runs = (_each_strength(study, "l1", [strength]).runs[0] for strength in strengths)
    is_chosen = all(run.eta_as_given == "good" for run in study.runs) and study.settings.steps is None
    usable = (
        run for run in runs if not is_chosen or has_converged(run.problem.loss, run.trace, run.is_noisy)
    )
    return study.of(*(list(islice(usable, 3)) or _each_strength(study, "l1", strengths[-1:]).runs))


def growing_penalty(study: Study, name: str) -> Study | None:
    """No penalty, and then ever more of "l1" or "l2"."""
    if (strengths := _given_strengths(study, name)) is None:
        return None
    # Automatic L1 strengths omit zero, because unpenalized weights would dwarf the rest, and L2 shows them.
    has_zero = bool(strengths or name == "l2") and _has_a_fit_without_penalty(study)
    if not strengths and name == "l1" and study.runs[0].trace.degree > 1:
        return _converging_l1s(study)
    elif not strengths and name == "l1":
        l1s, first = _l1_options(study)
        last = min(max(first + 1, 10), len(l1s) - 1)
        strengths = sorted({*l1s[[0, last // 2, last]].tolist()})
    elif not strengths:
        unit = 10.0 ** np.round(np.log10(_halving_l2(study)))
        options = _one_digit(unit * np.geomspace(1e-5, 0.1, 5))
        best = min(options, key=lambda strength: _held_out_loss(_problem_with(study, l2=(strength,))))
        other = best / 100 if best > 1e-4 * unit else np.sqrt(best * unit)
        is_curved = study.runs[0].trace.degree > 1
        strengths = _one_digit(np.array([other, best, unit]) if is_curved else unit * np.array([0.1, 1, 10]))
    return _each_strength(study, name, [0.0, *strengths][-MOST_RUNS:] if has_zero else strengths)


def compared_models(study: Study, scene: SceneInfo) -> Iterator[Study]:
    """The runs that a scene about degrees or penalties sets side by side. Other scenes have none."""
    if scene.is_about("degree"):
        yield range_of_degrees(study)
    if scene.is_about("l2"):
        yield from filter(None, (growing_penalty(study, name) for name in ("l2", "l1")))


def two_weights(study: Study, name: str) -> Study | None:
    """A growing penalty on only the first two terms, whose loss can be drawn as a map."""
    data = study.runs[0].data
    has_two = not study.problem.model.classifies and (len(data.x_names) > 1 or highest_degree(data) > 1)
    if (strengths := _given_strengths(study, name)) is None or not (
        has_two and _has_a_fit_without_penalty(study)
    ):
        return None
    changes = {"degree": (1 if len(data.x_names) > 1 else 2,), "intercept": "center"}
    if not strengths and name == "l2":
        strengths = _one_digit(_noticeable_l2(study, 2, **changes) * np.array([1, 2, 4]))
    elif not strengths:
        options, first = _l1_options(study, 2, **changes)
        strengths = sorted(
            {*options[[first // 2, 3 * first // 4, min(first + 1, len(options) - 1)]].tolist()}
        )
    narrowed = replace(study, problem=_problem_with(study, 2, **changes))
    return _each_strength(narrowed, name, strengths, **changes)


def straight_boundary(study: Study) -> Study | None:
    """Logistic regression on a network's rows, if they are two classes in a plane."""
    data = study.runs[0].data
    if (
        not study.problem.model.classifies
        or len(data.x_names) != 2
        or np.linalg.matrix_rank(data.x - data.x[0]) < 2
    ):
        return None
    return with_model(study, "logistic")


def with_model(study: Study, model: str) -> Study:
    """Its own run, if that is of this model; or else one on the same rows, trained as gdviz sees fit."""
    if study.settings.model == model:
        return study
    usual = {"optimizer": ("gd",), "eta": ("good",), "batch_size": ("full",), "schedule": ("constant",)}
    changes = first_of_each(study) | NO_STOPPING | _NO_START_OR_PENALTY | usual | AUTOMATIC_LENGTH
    return study.vary(**changes | {"model": model})
