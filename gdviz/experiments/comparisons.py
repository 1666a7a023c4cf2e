"""The runs that a scene adds to a lone one, so that there is something to compare."""

import math
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

import numpy as np

from gdviz.config.settings import COMPARABLE
from gdviz.experiments.run import Run
from gdviz.experiments.study import Study
from gdviz.optim.hills import Hills

NO_STOPPING = {"stop_loss": None, "stop_change": None, "stop_gradient": None}
AUTOMATIC_LENGTH = {"warmup": None, "steps": None, "epochs": None}
_SCHEDULE_STEPS = 30
_MOST_STEPS_TO_A_STOP = 2000


def first_of_each(study: Study) -> dict[str, Any]:
    """Changes that leave one run of a comparison."""
    settings = study.settings
    first = {name: getattr(settings, name)[:1] for name in COMPARABLE}
    return first | ({"eta": settings.eta_each[:1]} if settings.eta_each else {})


def from_both_sides(study: Study) -> Study:
    """A second start across the minimum. Runs that differ by their start are lettered from the left."""
    run, both = study.runs[0], study
    if not study.compares:
        start = run.trace.position[0]
        best = run.objective.local_minimum_near(run.trace.position[-1] if run.arrival else start)
        if best is None:
            return study
        away = (run.problem.usual_start() if run.starts_at_minimum else start) - best
        other = best - 0.7 * away
        if not np.isfinite([run.objective.value(other), *run.objective.gradient(other)]).all():
            return study
        thetas = [
            float(run.coordinates.descended(run.coordinates.theta(position))[0])
            for position in (start, other)
        ]
        rounded = float(f"{thetas[1]:.2g}")
        thetas[1] = rounded if abs(rounded - thetas[1]) < 0.05 * abs(thetas[1] - thetas[0]) else thetas[1]
        both = study.vary(
            start=tuple((theta,) for theta in thetas), eta=(run.eta,), steps=run.trace.steps, epochs=None
        )
    if both.runs[0].known_by != ("start",):
        return study
    runs = sorted(both.runs, key=lambda run: run.trace.position[0, 0])
    return both.of(*(replace(run, letter=letter) for run, letter in zip(runs, ascii_uppercase, strict=False)))


def range_of_etas(study: Study) -> Study:
    if study.compares:
        return study
    etas = dict.fromkeys(["slow", *study.settings.eta, "oscillating", "diverging"])
    study = study.vary(eta=("slow", "good", "oscillating", "diverging") if len(etas) < 4 else tuple(etas))
    return study.of(*sorted(_with_distinct_etas(study.runs), key=lambda run: run.eta))


def with_a_zigzag(study: Study) -> Study | None:
    """A lone run that diverges, and then one that zigzags in. None if there is no such pair."""
    is_wanted = study.settings.eta == ("diverging",) or study.had_eta("oscillating")
    if study.compares or not is_wanted or study.runs[0].trace.verdict != "diverging":
        return None
    (first,), (second,) = study.runs, study.vary(eta=("oscillating",)).runs
    if second.unmet_name or second.eta >= first.eta or second.trace.loss[-1] >= second.trace.loss[0]:
        return None
    return study.of(*(replace(run, known_by=("eta",)) for run in (first, second)))


def _with_distinct_etas(runs: Sequence[Run]) -> list[Run]:
    """Two names can come to one number. The run that lives up to its name is kept."""
    kept = {run.eta: run for run in sorted(runs, key=lambda run: run.unmet_name is None)}
    return [run for run in runs if kept[run.eta] is run]


def three_strides(study: Study) -> Study:
    """Too short, too long, the run itself, and in the hills the same again from above the other valley."""
    if study.compares:
        return study
    own = study.settings.eta[0]
    study = study.vary(eta=("slow", "oscillating", "good" if own in ("slow", "oscillating") else own))
    runs, hills = _with_distinct_etas(study.runs), study.problem.objective
    if (
        isinstance(hills, Hills)
        and runs[-1].trace.verdict in ("at-minimum", "in-another-valley")
        and len(hills.local_minima) == 2
        and hills.leaves(np.array(hills.starts)) is None
    ):
        ends_low = (
            np.linalg.norm(np.array(hills.local_minima) - runs[-1].trace.position[-1], axis=1).argmin() == 0
        )
        other = study.vary(
            eta=(runs[-1].eta,), start=(hills.starts[int(ends_low)],), steps=runs[-1].trace.steps, epochs=None
        )
        if (other.runs[0].trace.position[0] != runs[-1].trace.position[0]).any():
            runs.append(replace(other.runs[0], known_by=("start",)))
    return study.of(*runs)


def three_batch_sizes(study: Study) -> Study:
    if study.compares:
        return study
    own = study.settings.batch_size[0]
    middle = own if 1 < study.runs[0].batching.size < study.runs[0].batching.rows else "mini"
    return study.vary(batch_size=("full", 1, middle) if study.runs[0].batching.rows > 2 else ("full", 1))


def against_plain_descent(study: Study) -> Study:
    if study.compares or study.runs[0].is_plain:
        return study
    return study.vary(optimizer=("gd", *study.settings.optimizer))


def raw_and_standardized(study: Study) -> Study:
    """Each ends where it has settled, unless its length was given."""
    runs = []
    for scaled in (study, study.standardized()):
        (run,), settings = scaled.runs, scaled.settings
        derived, settled = scaled.problem.derived, [run.arrival] if run.trace.has_constant_eta else []
        steps = derived.recall(settings, "steps", "settled") or settled
        if any(steps) and settings.steps is None and settings.epochs is None:
            derived.keep(settings, "steps", steps, "settled")
            run = replace(scaled.vary(eta=(run.eta,), steps=steps[0]).runs[0], eta_as_given=run.eta_as_given)
        runs.append(replace(run, known_by=("scale", "eta")))
    return study.of(*runs)


def constant_against_schedule(study: Study) -> Study:
    """At an η so near its limit that, held constant, it is slow to settle."""
    run, settings = study.runs[0], study.settings
    limit = run.trace.eta_limit
    eta = "oscillating" if limit is None or run.is_noisy else float(f"{0.975 * limit:.3g}")
    # Schedules that are being compared stay in their order, and so keep their colours.
    given = settings.schedule if len(settings.schedule) > 1 else ("constant", *settings.schedule)
    given = tuple(each for each in given if isinstance(each, str))  # One's own need not shrink η.
    schedules = tuple(dict.fromkeys([*given, "constant"]))
    schedules += ("exponential",) if len(schedules) == 1 else ()
    changes = {"eta": (eta,), "schedule": schedules, "warmup": None, "steps": _SCHEDULE_STEPS, "epochs": None}
    return study.vary(**first_of_each(study) | NO_STOPPING | changes)


def stopping_rules(study: Study) -> Study:
    """One run, ended by each rule in turn: at the user's thresholds, or at ones that fire apart."""
    settings, objective = study.settings, study.runs[0].objective
    arriving = [run.eta for run in study.runs if run.trace.verdict == "at-minimum"]
    common = first_of_each(study) | NO_STOPPING | AUTOMATIC_LENGTH
    common |= {"eta": (min(arriving, default="good"),), "schedule": ("constant",)}
    pilot = study.vary(**common).runs[0]
    trace, metric = pilot.trace, pilot.problem.metric
    floor = metric.value(pilot.goal)
    # From a start that is very far off, shares of its loss would end the run long before the minimum.
    share = min(1.0, 1000 * objective.baseline / (abs(trace.loss[0] - objective.least) or 1.0))
    thresholds = {
        "stop_loss": _rounded_up(floor + 0.0003 * share * abs(trace.metric[0] - floor)),
        "stop_change": _power_of_ten(1e-4 * share * (trace.loss[0] - objective.least)),
        "stop_gradient": _power_of_ten(2e-3 * share**0.5 * math.hypot(*pilot.slope(0))),
    }
    common["steps"] = min(max(2 * trace.steps, 30), _MOST_STEPS_TO_A_STOP)
    runs = []
    for rule, threshold in thresholds.items():
        given = getattr(settings, rule)
        (run,) = study.vary(**common | {rule: threshold if given is None else given}).runs
        runs.append(replace(run, known_by=(rule,)))
    return study.of(*runs)


def _power_of_ten(value: float) -> float:
    return 10.0 ** math.floor(math.log10(value)) if value > 1e-100 else 1e-9


def _rounded_up(value: float) -> float:
    unit = _power_of_ten(abs(value)) / 10
    return float(f"{math.ceil(value / unit) * unit:.3g}")
