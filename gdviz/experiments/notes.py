"""What the user is told of a run that went wrong, or whose result could mislead."""

from collections.abc import Iterator

import numpy as np

from gdviz.experiments.run import Run
from gdviz.optim.basis import products
from gdviz.optim.model import LinearModel


def notes_on(run: Run) -> Iterator[str]:
    trace, objective = run.trace, run.objective
    if trace.verdict == "diverging" and trace.eta_limit:
        where = (
            f"At degree {trace.degree}"
            if trace.degree > 1
            else f"On this {'data' if trace.rows else 'function'}"
        )
        where += f", with --l2 {trace.l2:g}," if trace.l2 else ""
        cure = f"{where} it shrinks for η below {trace.eta_limit:.4g}"
        cure += ", and batches can need less" if run.is_noisy else ""
        yield f"the loss grows at η = {run.eta:g}. {cure}.{_offer_to_standardize(run)}"
    elif trace.verdict == "diverging" and (offer := _offer_to_standardize(run)):
        yield f"the loss grows at η = {run.eta:g}. Lower it.{offer}"
    yield from _notes_on_the_model(run)
    if run.eta_as_given == "diverging" and (objective.has_bounded_slope or run.rule.adapts):
        name = objective.name if objective.has_bounded_slope else run.rule.name
        yield f"the steps of {name} cannot grow without end, so η = {run.eta:g} gives a large oscillation."
    elif run.unmet_name:
        strengths = (
            f"with --{name} {getattr(trace, name):g}" for name in ("l1", "l2") if name in run.known_by
        )
        where = " and ".join(strengths) or "here"
        yield f"found no η that {run.unmet_name} {where}, so '{run.eta_as_given}' is only {run.eta:g}."


def _notes_on_the_model(run: Run) -> Iterator[str]:
    trace, model = run.trace, run.coordinates
    if not isinstance(model, LinearModel) or trace.degree == 1 or not trace.loss[-1] < trace.loss[0]:
        return
    terms = products(model.x[:1000], model.basis.powers) * trace.theta[-1, -model.terms :]
    if 1e-6 * np.abs(terms).max() > (1.0 if model.classifies else 0.1 * model.y.std()):
        yield (
            f"the terms of degree {trace.degree} nearly cancel, so θ as it is printed does not give the "
            "fit, which is itself right. Subtract a round number from x, to centre it on zero."
        )


def _offer_to_standardize(run: Run) -> str:
    model = run.coordinates
    if not isinstance(model, LinearModel) or model.standardized or isinstance(run.eta_as_given, str):
        return ""
    if model.degree > 1:
        return " With --scale orthogonal, its limit is far higher." if model.moments[0] > 10 else ""
    raw, standard = model.moments[0], LinearModel(model.x, model.y, model.intercept, True).moments[0]
    offer = " The features are not scaled. With --scale standard, its limit is far higher."
    return offer if raw > 10 * standard else ""
