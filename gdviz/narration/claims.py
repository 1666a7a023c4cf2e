"""Each caption that claims something of a run, with the condition under which it is true.

A caption that is not listed holds of every run, or only names things.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from gdviz.narration import model_claims
from gdviz.optim.fitting import DataObjective

if TYPE_CHECKING:
    from gdviz.narration.story import Story

Condition = Callable[["Story"], object]


def _first_step_falls(story: "Story") -> bool:
    return bool(story.evidence.changes[0] < 0)


def _first_step_passes_a_bottom(story: "Story") -> bool:
    heights = story.evidence.first_step_ground
    return bool(story.evidence.overshoots[0] or not (np.diff(heights) <= 1e-12 * np.abs(heights[1:])).all())


def _first_step_is_unbroken(story: "Story") -> bool:
    """It crosses no gap or pole."""
    heights = story.evidence.first_step_ground
    return bool(np.abs(np.diff(heights)).max() < 0.5 * np.ptp(heights))


def _has_constant_eta(story: "Story") -> bool:
    return story.run.trace.has_constant_eta


def _is_sure_to_arrive(story: "Story") -> bool:
    is_known = story.side_of_limit == "below-limit" and story.run.trace.schedule != "own"
    return is_known and not story.run.is_noisy and not story.evidence.has_settled


def _neither_settles_nor_diverges(story: "Story") -> bool:
    climbs = (
        story.evidence.count > 3
        and (story.evidence.changes[-4:] > 0).all()
        and story.evidence.steps_grow(last=4)
    )
    climbs = climbs and not story.evidence.ends_lower
    return not (story.evidence.has_settled or story.run.is_noisy or story.evidence.blows_up or climbs)


def _jitters(story: "Story") -> bool:
    return story.evidence.jitters and not story.evidence.blows_up


def _jitters_close(story: "Story") -> bool:
    return _jitters(story) and story.evidence.ends_close


def _hops_close(story: "Story") -> bool:
    return _neither_settles_nor_diverges(story) and story.evidence.still_swings and story.evidence.ends_close


def _is_one_minimum(story: "Story") -> bool:
    return len(story.run.objective.optima) < 2


def _settled_long_ago(story: "Story") -> bool:
    exact_from = story.evidence.exact_from
    return bool(exact_from and not story.symbols.digits and story.run.trace.steps > 1.3 * exact_from + 5)


def _rank_of_eta(story: "Story") -> tuple[bool, bool]:
    """Whether another run has a smaller η, and whether one has a larger."""
    etas = [run.eta for run in story.study.runs if story.run.known_by == ("eta",)]
    return any(eta < story.run.eta for eta in etas), any(eta > story.run.eta for eta in etas)


def _valleys_differ_by_start(story: "Story") -> bool:
    higher = [each.run for each in story.each if each.holds("brief-in-another-valley")]
    return any(
        run.eta == other.eta
        and run.rule == other.rule
        and (run.trace.position[0] != other.trace.position[0]).any()
        for run in higher
        for other in story.study.runs
        if other.trace.verdict == "at-minimum"
    )


def _ends_well_above_a_minimum(story: "Story") -> bool:
    """There is then more to gain, however level the ground is."""
    objective = story.run.objective
    return bool(objective.optima and story.run.trace.loss[-1] > objective.least + 0.02 * objective.baseline)


def _points_line_up(story: "Story") -> bool:
    fit = story.run.objective
    return isinstance(fit, DataObjective) and bool(fit.model.least_mean_square < 0.3 * fit.model.y.var())


def _tilts_toward_the_data(story: "Story") -> bool:
    return isinstance(story.run.objective, DataObjective) and story.evidence.tilts_toward_the_best


def _can_name_the_best(story: "Story") -> bool:
    """A caption has room for a few numbers."""
    return story.run.coordinates.dimensions <= 3


def _has_weight_decay(story: "Story") -> bool:
    """Weight decay settles a run somewhere other than at the minimum of the loss."""
    return bool(getattr(story.run.rule, "weight_decay", 0))


_START: dict[str, Condition] = {
    "no-way-down": lambda story: story.evidence.begins_at_rest,
    "no-slope": lambda story: not (story.run.slope(0).any() or story.evidence.is_at_a_corner(0)),
    "start-plainly": lambda story: not story.starts_at_minimum or story.compares,
    "slope-negative": lambda story: story.run.slope(0)[0] < 0,
    "slope-positive": lambda story: story.run.slope(0)[0] > 0,
    "moves-right": lambda story: (
        story.evidence.count and max(story.run.trace.gradient[0, 0], story.run.slope(0)[0]) < 0
    ),
    "moves-left": lambda story: (
        story.evidence.count and min(story.run.trace.gradient[0, 0], story.run.slope(0)[0]) > 0
    ),
    "first-step-short": lambda story: _first_step_falls(story) and not _first_step_passes_a_bottom(story),
    "first-step-higher": lambda story: story.evidence.changes[0] > 0 and not story.run.is_recorded,
    "first-step-over": lambda story: (
        story.evidence.changes[0] <= 0
        and _first_step_passes_a_bottom(story)
        and _first_step_is_unbroken(story)
        and (story.run.objective.local_minima or story.run.coordinates.dimensions == 1)
    ),
    "first-step-lower": _first_step_falls,
    "arrow": lambda story: story.evidence.gradient_shows_the_way,
    "turn-round": lambda story: story.evidence.gradient_shows_the_way,
    "sizes-differ": lambda story: len(story.run.problem.variables) > 1,
    "edge-on": _points_line_up,
}

_STEPS: dict[str, Condition] = {
    "noisy": lambda story: story.run.is_noisy,
    "other-metric": lambda story: story.evidence.metric_goes_its_own_way,
    "climbing": lambda story: story.run.is_plain and story.evidence.rises and story.evidence.steps_grow(),
    "rising": lambda story: story.evidence.rises,
    "climbing-later": lambda story: (
        story.evidence.keeps_growing
        and story.run.coordinates.dimensions > 1
        and story.evidence.changes[0] < 0
        and story.evidence.still_bounces
        and story.evidence.steps_grow(last=3)
    ),
    "warming-up": lambda story: (
        story.run.trace.warmup > 1 and story.run.trace.eta[1] > story.run.trace.eta[0]
    ),
    "scheduled": lambda story: np.diff(story.run.trace.eta).max() <= 0 < np.ptp(story.run.trace.eta),
    "zigzagging": lambda story: (
        story.evidence.falls
        and story.evidence.overshoots.all()
        and story.evidence.bounces
        and story.run.objective.local_minima
    ),
    "creeping": lambda story: (
        story.evidence.falls
        and story.run.objective.optima
        and not (story.evidence.has_settled or story.evidence.runs_off)
        and story.evidence.creeps
        and story.evidence.covered_in_loss < 0.8
    ),
    "shrinking": lambda story: (
        story.run.is_plain
        and _has_constant_eta(story)
        and story.evidence.falls
        and story.evidence.steps_shrink
        and not story.evidence.jumps
    ),
    "falling": lambda story: story.evidence.falls,
    "bouncing": lambda story: story.evidence.bounces,
    "hopping-later": lambda story: story.evidence.stops_improving and story.evidence.overshoots.any(),
    "tilting-line": _tilts_toward_the_data,
    "tilting-plane": _tilts_toward_the_data,
    "uneven": lambda story: (story.evidence.changes > 0).any(),
    "stepping": lambda story: not story.run.is_recorded,
}

_ENDINGS: dict[str, Condition] = {
    "no-steps": lambda story: not story.run.trace.steps and story.run.trace.outcome != "diverged",
    "began-at-minimum": lambda story: story.run.arrival == 0 and not story.evidence.has_another_metric,
    "jitters": lambda story: _jitters_close(story) and _can_name_the_best(story),
    "wanders": lambda story: _jitters(story) and story.run.trace.verdict == "oscillating",
    "minimum-of-the-loss": lambda story: story.evidence.arrives and story.evidence.has_another_metric,
    "at-a-minimum": lambda story: story.evidence.arrives and not _is_one_minimum(story),
    "settled-earlier": _settled_long_ago,
    "at-minimum": lambda story: story.reads_as_the_minimum,
    "near-minimum": lambda story: story.evidence.arrives,
    "other-valley": lambda story: story.run.trace.verdict == "in-another-valley",
    "levels-off": lambda story: story.evidence.levels_off and not _ends_well_above_a_minimum(story),
    "runs-off": lambda story: story.evidence.runs_off and story.evidence.has_no_bottom_ahead,
    "runs-off-plainly": lambda story: story.evidence.runs_off,
    "undefined": lambda story: story.evidence.is_undefined_next,
    "path-blows-up": lambda story: story.evidence.blows_up and story.run.is_recorded,
    "diverges": lambda story: (
        story.evidence.keeps_growing and story.side_of_limit == "above-limit" and not story.run.is_noisy
    ),
    "blows-up": lambda story: story.evidence.keeps_growing,
    "blew-up": lambda story: story.evidence.has_exploded,
    "level": lambda story: story.evidence.is_on_level_ground,
    "stalls": lambda story: story.evidence.stalls,
    "will-diverge": lambda story: (
        story.side_of_limit == "above-limit"
        and _has_constant_eta(story)
        and not story.run.is_noisy
        and story.evidence.feels_the_steepest_curvature
    ),
    "stopped-early": lambda story: (
        story.run.trace.outcome == "converged"
        and story.run.objective.optima
        and story.evidence.covered(story.run.trace.steps) < 0.99
    ),
    "stopped": lambda story: story.run.trace.outcome == "converged",
    "settling": lambda story: _is_sure_to_arrive(story) and story.evidence.still_bounces,
    "hopping": lambda story: _hops_close(story) and _can_name_the_best(story),
    "bounded": lambda story: (
        _neither_settles_nor_diverges(story)
        and story.run.objective.has_bounded_slope
        and story.run.is_plain
        and story.evidence.still_bounces
        and not (story.evidence.falls or story.evidence.rises or story.evidence.still_gains)
    ),
    "unsettled": lambda story: _neither_settles_nor_diverges(story) and story.evidence.still_bounces,
    "swinging": lambda story: (
        _neither_settles_nor_diverges(story)
        and story.evidence.still_swings
        and not (story.run.is_plain and story.evidence.still_gains)
    ),
    "too-slow": lambda story: (
        _is_sure_to_arrive(story) and story.run.eta < (story.run.trace.eta_limit or 0) / 8
    ),
    "narrow-valley": lambda story: (
        story.evidence.is_on_a_narrow_floor
        and story.run.trace.steps >= 100
        and story.evidence.ends_lower
        and _can_name_the_best(story)
        and not _has_weight_decay(story)
    ),
    "on-its-way": lambda story: _is_sure_to_arrive(story) and _has_constant_eta(story),
    "still-going": lambda story: (
        not story.run.objective.optima
        and story.evidence.last_change < 0
        and story.evidence.has_no_bottom_ahead
    ),
    "ends-higher": lambda story: (
        story.run.trace.loss[-1] > story.run.trace.loss[0] and story.loss_reads_otherwise
    ),
    "not-there": lambda story: (
        story.run.objective.optima
        and not _has_weight_decay(story)
        and story.evidence.ends_lower
        and (story.run.objective.is_convex or story.evidence.covered(story.run.trace.steps) > 0)
    ),
}

_BRIEF_ENDINGS: dict[str, Condition] = {
    "brief-jitter": lambda story: _jitters_close(story) and story.run.trace.outcome != "converged",
    "brief-at-a-minimum": _ENDINGS["at-a-minimum"],
    "brief-zigzags-in": lambda story: story.evidence.arrives and story.habit_alone == "zigzagging",
    "brief-at-minimum": _ENDINGS["near-minimum"],
    "brief-in-another-valley": lambda story: (
        story.holds("other-valley") and story.evidence.has_a_lower_valley
    ),
    "brief-local-minimum": _ENDINGS["other-valley"],
    "brief-levels-off": _ENDINGS["levels-off"],
    "brief-runs-off": _ENDINGS["runs-off-plainly"],
    "brief-undefined": _ENDINGS["undefined"],
    "brief-diverging": _ENDINGS["blows-up"],
    "brief-blew-up": _ENDINGS["blew-up"],
    "brief-level": _ENDINGS["level"],
    "brief-stalls": _ENDINGS["stalls"],
    "brief-stopped": lambda story: story.run.trace.outcome == "converged",
    "brief-wanders": _ENDINGS["wanders"],
    "brief-hopping": _hops_close,
    "brief-oscillating": _ENDINGS["unsettled"],
    "brief-swinging": _ENDINGS["swinging"],
    "brief-low": lambda story: (
        story.run.objective.has_true_zero and story.run.trace.loss[-1] < 1.01 * story.run.objective.least
    ),
    "brief-on-its-way": _ENDINGS["not-there"],
}

_COMPARISONS: dict[str, Condition] = {
    "racing": lambda story: (
        "optimizer" in story.run.known_by and story.has_one_loss and not story.starts_differ
    ),
    "comparing": lambda story: (
        story.compares and story.has_one_loss and "optimizer" not in story.run.known_by
    ),
    "comparing-plainly": lambda story: story.compares and story.has_one_loss,
    "stride-elsewhere": lambda story: (
        story.run.known_by == ("start",)
        and story.index
        and story.study.runs[story.index - 1].eta == story.run.eta
    ),
    "stride-short": lambda story: (
        _rank_of_eta(story) == (False, True)
        and story.evidence.falls
        and not (story.evidence.has_settled or story.evidence.jumps or story.evidence.runs_off)
    ),
    "stride-long": lambda story: (
        _rank_of_eta(story) == (True, False) and (story.evidence.blows_up or story.evidence.jumps)
    ),
    "stride-right": lambda story: all(_rank_of_eta(story)) and story.evidence.has_settled,
    "only-local": _valleys_differ_by_start,
    "all-arrive": lambda story: (
        story.compares and _is_one_minimum(story) and all(each.evidence.arrives for each in story.each)
    ),
    "each-arrives": lambda story: story.compares and all(each.evidence.arrives for each in story.each),
    "schedule-shrinks": lambda story: len(story.study.runs) == 2,
    "limit-steepest": lambda story: (
        not any(
            each.side_of_limit == "above-limit" and not each.evidence.feels_the_steepest_curvature
            for each in story.each
        )
    ),
    "limit": lambda story: all(map(_has_constant_eta, story.each)),
    "first-there": lambda story: not story.study.by_rows,
    "first-to-stop": lambda story: not story.study.by_rows,
    "epochs": lambda story: story.run.batching.order != "replace",
    "stopping-trade": lambda story: any(run.trace.outcome == "converged" for run in story.study.runs),
    "kind-mini": lambda story: story.run.batching.rows % story.run.batching.size == 0,
    "batch-trade": lambda story: story.ends_alike and len({run.is_noisy for run in story.study.runs}) == 2,
    "idea-momentum": lambda story: getattr(story.run.rule, "momentum", 0) > 0,
    "idea-adam": lambda story: getattr(story.run.rule, "betas", (0,))[0] > 0,
    "idea-adamw": _has_weight_decay,
    "idea-nesterov": lambda story: getattr(story.run.rule, "momentum", 0) > 0,
}

CONDITIONS = _START | _STEPS | _ENDINGS | model_claims.CONDITIONS | _BRIEF_ENDINGS | _COMPARISONS
"""A condition about the first step assumes that there is one, and those in `_STEPS` that there are two."""

FALLBACKS = model_claims.FALLBACKS | {
    "tilting-line": "falling",
    "tilting-plane": "falling",
    "sizes-differ": "sizes-alike",
    "start-plainly": "start-only",
    "first-there": "first-there-by-rows",
    "first-to-stop": "first-to-stop-by-rows",
    "arrow": "corner",
    "turn-round": "corner",
    "limit": "limit-constant",
    "edge-on": "edge-on-plainly",
    "racing": "comparing-plainly",
    "comparing": "comparing-plainly",
    "comparing-plainly": "comparing-models",
    "comparing-models": "one-run",
    "only-local": "only-local-plainly",
    "all-arrive": "each-arrives",
    "each-arrives": "near-minimum",
    "near-minimum": "ends",
    "schedule-shrinks": "schedules-shrink",
    "stopping-trade": "batch-results",
    "limit-steepest": "limit-most-starts",
    "epochs": "epochs-drawn",
    "kind-mini": "kind-mini-at-most",
    "batch-trade": "batch-results",
    "idea-momentum": "idea-own",
    "idea-nesterov": "idea-own",
    "idea-adamw": "idea-adam",
    "idea-adam": "idea-own",
}
"""What is said in place of a caption that a scene names for itself, when it is not true of the run."""

OF_A_MINIMUM = {
    **dict.fromkeys(("at-minimum", "near-minimum", "settled-earlier", "at-a-minimum"), "near-a-minimum"),
    "began-at-minimum": "began-at-a-minimum",
    "brief-at-minimum": "brief-near-a-minimum",
    "first-there": "first-near-a-minimum",
    "all-arrive": "all-near-a-minimum",
}
"""What is said in place of a caption about the minimum, when lower ground cannot be ruled out."""
