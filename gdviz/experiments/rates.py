"""Further runs about the learning rate: a schedule, and the stopping rules."""

import math
from dataclasses import replace

from gdviz.experiments.comparisons import AUTOMATIC_LENGTH, NO_STOPPING, first_of_each
from gdviz.experiments.study import Study

_SCHEDULE_STEPS = 30
_MOST_STEPS_TO_A_STOP = 2000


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
