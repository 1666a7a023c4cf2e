"""The conditions of the captions about curves, penalties, classes and networks. `claims` has the rest."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gdviz.narration.story import Story


def _separation(story: "Story") -> str | None:
    return story.run.problem.loss.solution.separation if story.has_data else None


def _is_penalized(story: "Story") -> bool:
    return bool(story.run.trace.l1 or story.run.trace.l2)


def _diverges(story: "Story") -> bool:
    return story.run.trace.verdict == "diverging"


def _none_diverges(story: "Story") -> bool:
    return not any(map(_diverges, story.each))


def _has_finished(story: "Story") -> bool:
    """It is near enough to its best fit to stand for its model."""
    objective, trace = story.run.objective, story.run.trace
    if not objective.optima:
        return trace.steps >= 20 and story.evidence.ends_lower and not _diverges(story)
    return bool(trace.loss[-1] <= 1.05 * objective.least + 0.02 * objective.baseline) and not _diverges(story)


def _underfits(story: "Story") -> bool:
    """It has done what it can, and a higher degree does far better on both kinds of row."""
    own = story.facts
    is_poor = own.training_loss() > 0.05 * story.run.objective.baseline
    return (
        story.evidence.arrives
        and is_poor
        and any(
            other.facts.training_loss() < 0.7 * own.training_loss() - 1e-6 * story.run.objective.baseline
            and (other.facts.held_out_losses[-1:] < 0.8 * own.held_out_losses[-1:]).all()
            for other in story.each[story.index + 1 :]
        )
    )


def _fits_closer(story: "Story") -> bool:
    earlier, own = story.each[story.index - 1].facts.training_loss(), story.facts.training_loss()
    is_fair = story.index > 0 and _has_finished(story.each[story.index - 1])
    return is_fair and own < 0.9 * earlier - 1e-6 * story.run.objective.baseline


def _both_fall(story: "Story") -> bool:
    facts, step = story.facts, story.facts.best_step
    return facts.overfits and step > 0 and facts.training_loss(step) < facts.training_loss(0)


def _is_best_on_held_out_rows(story: "Story") -> bool:
    show, lasts = story.notation.loss_format, [each.facts.held_out_losses[-1:] for each in story.each]
    own = lasts.pop(story.index)
    least_gap = 1e-6 * story.run.objective.baseline
    return (
        bool(len(own) and lasts)
        and all(map(_has_finished, story.each))
        and all(own[0] < other[0] - least_gap and show(own[0]) != show(other[0]) for other in lasts)
    )


def _falls_run_by_run(story: "Story", measure: Callable[["Story"], float]) -> bool:
    return (
        story.compares and _none_diverges(story) and bool((np.diff(list(map(measure, story.each))) < 0).all())
    )


def _weights_shrink(story: "Story") -> bool:
    return _falls_run_by_run(story, lambda each: float(np.abs(each.facts.last_weights).max()))


def _is_a_curve(story: "Story") -> bool:
    return story.run.trace.degree > 1 and len(story.run.problem.variables) == 1


def _start_scores(story: "Story") -> np.ndarray:
    model = story.run.problem.model
    return model.outputs(story.run.trace.position[0], model.design)


def _boundary_finds_its_place(story: "Story") -> bool:
    trace, model = story.run.trace, story.run.problem.model
    is_better = trace.accuracy is not None and trace.accuracy[-1] > max(
        trace.accuracy[0], model.y.mean(), 1 - model.y.mean()
    )
    return is_better and model.features == 2 and story.evidence.ends_lower and not story.compares


def _row_loss_falls(story: "Story") -> bool:
    return story.facts.first_batch_loss(1) < 0.99 * story.facts.first_batch_loss(0)


CONDITIONS: dict[str, Callable[["Story"], object]] = {
    "landscape-bowl": lambda story: not _is_penalized(story),
    "no-minimum": lambda story: _separation(story) == "complete",
    "no-minimum-partly": lambda story: _separation(story) == "quasi-complete",
    "brief-no-minimum": _separation,
    "comparing-models": lambda story: not story.has_one_loss,
    "try-line": lambda story: story.run.trace.degree == 1,
    "underfits": _underfits,
    "fit-ends": _has_finished,
    "fit-diverges": _diverges,
    "weight-sizes": _none_diverges,
    "other-lambdas": _none_diverges,
    "add-powers": lambda story: story.run.trace.degree > 1 and story.each[0].run.trace.degree == 1,
    "fits-closer": _fits_closer,
    "more-powers": lambda story: story.index and story.run.trace.held_out,
    "both-fall": _both_fall,
    "held-out-rises": lambda story: story.facts.overfits,
    "overfits": lambda story: story.facts.overfits,
    "held-out-holds": lambda story: story.facts.best_step and not story.facts.held_out_loss_rises,
    "best-degree": lambda story: _is_best_on_held_out_rows(story) and len(story.run.trace.held_out) >= 5,
    "best-degree-of-few": _is_best_on_held_out_rows,
    "through-every-row": lambda story: (
        story.run.coordinates.dimensions >= story.run.coordinates.rows
        and story.facts.training_loss() < 1e-6 * story.run.objective.baseline
    ),
    "row-improves": _row_loss_falls,
    "free-curve": lambda story: _is_a_curve(story) and not _is_penalized(story),
    "no-penalty": lambda story: not _is_penalized(story),
    "curve-calms": lambda story: (
        _is_a_curve(story)
        and _weights_shrink(story)
        and story.each[-1].facts.swing < 0.8 * story.each[0].facts.swing
    ),
    "weights-shrink": _weights_shrink,
    "too-much": lambda story: (
        story.index
        and story.run.trace.held_out
        and all(map(_has_finished, story.each))
        and story.facts.held_out_losses[-1] > 1.2 * min(each.facts.held_out_losses[-1] for each in story.each)
        and story.facts.training_loss() > story.each[0].facts.training_loss()
    ),
    "best-lambda": _is_best_on_held_out_rows,
    "touches": lambda story: story.evidence.arrives and story.facts.last_weights.any(),
    "circle-shrinks": lambda story: (
        _falls_run_by_run(story, lambda each: float(np.linalg.norm(each.facts.last_weights)))
        and not any(each.facts.zeros for each in story.each)
    ),
    "corner-zero": lambda story: story.evidence.arrives and story.facts.zeros == 1,
    "zeros": lambda story: story.facts.zeros and story.run.trace.steps and not _diverges(story),
    "no-zeros": lambda story: not (story.facts.zeros or _diverges(story)),
    "score": lambda story: story.run.trace.degree == 1,
    "field": lambda story: np.ptp(np.sign(_start_scores(story))) == 2,
    "field-even": lambda story: not _start_scores(story).any(),
    "boundary-moves": _boundary_finds_its_place,
    "accuracy-held-out": lambda story: story.run.trace.held_out,
    "no-line": lambda story: story.run.objective.optima or _separation(story) == "quasi-complete",
    "line-parts": lambda story: _separation(story) == "complete",
}

FALLBACKS = {
    "landscape-bowl": "landscape-penalized",
    "try-line": "try-degree",
    "add-powers": "try-degree",
    "more-powers": "add-powers",
    "underfits": "fit-ends",
    "fit-ends": "fit-diverges",
    "fit-diverges": "fit-unfinished",
    "weight-sizes": "weights-diverge",
    "other-lambdas": "weights-diverge",
    "fits-closer": "fit-ends",
    "both-fall": "watch-both",
    "held-out-rises": "held-out-holds",
    "held-out-holds": "watch-both",
    "overfits": "fit-ends",
    "best-degree": "best-degree-of-few",
    "best-degree-of-few": "only-new-rows",
    "through-every-row": "fit-ends",
    "row-improves": "row-after",
    "free-curve": "no-penalty",
    "no-penalty": "first-penalty",
    "curve-calms": "weights-shrink",
    "weights-shrink": "other-lambdas",
    "too-much": "other-lambdas",
    "best-lambda": "other-lambdas",
    "touches": "two-pulls",
    "circle-shrinks": "other-lambdas",
    "corner-zero": "two-pulls",
    "zeros": "no-zeros",
    "no-zeros": "other-lambdas",
    "score": "score-of-powers",
    "field": "field-even",
    "field-even": "field-plainly",
    "boundary-moves": "descend-log-loss",
    "accuracy-held-out": "accuracy",
    "no-line": "line-parts",
    "line-parts": "accuracy",
}
