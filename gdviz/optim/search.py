"""A named η for a function, or for a rule other than plain descent.

Trial runs take first steps of many lengths, as shares of the distance to the minimum.
"""

from functools import partial

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.batching import Batching
from gdviz.optim.digits import two_digits
from gdviz.optim.loop import record
from gdviz.optim.objective import Objective
from gdviz.optim.rules import PLAIN, Position, Rule
from gdviz.optim.trace import Trace

_STEPS, _MOST_ROWS_READ = 160, 60_000_000
_MOST_SHORTENINGS = 8
_STRIDES = np.geomspace(2e-3, 20, 33)
"""Lengths of the first step that are tried, as shares of the distance to go."""


def eta_from_step_lengths(
    name: str, objective: Objective, start: Array, batching: Batching, rule: Rule
) -> float:
    goal = objective.goal_near(start)
    distance = 0.0 if goal is None else float(np.linalg.norm(goal - start))
    if objective.domain is not None:
        distance = max(distance, 0.25 * float(np.linalg.norm(np.ptp(objective.domain, axis=0))))
    with np.errstate(all="ignore"):
        first = rule.step(Position(start, objective.gradient(start), 1.0, 1), rule.start(start.copy()))[0]
        unit = np.float64(distance) / np.linalg.norm(first)
    if not 1e-90 < unit < 1e90:
        unit = np.float64(1)
    strides = _STRIDES
    rows_read = objective.coordinates.rows * len(strides) if objective.reads_every_row else 0
    steps = int(np.clip(_MOST_ROWS_READ // max(rows_read, 1), 20, 2 * _STEPS if name == "fast" else _STEPS))
    run = partial(record, objective, start, steps=steps, rule=rule, batching=batching)
    # In a narrow valley the way is long, and even the shortest of those strides can be too long.
    for _ in range(_MOST_SHORTENINGS):
        if _is_calm(objective, run(float(two_digits(strides[:1] * unit)[0]))):
            break
        strides = strides / 100
    else:
        strides = _STRIDES
    etas = two_digits(strides * unit)
    trials = [run(eta) for eta in etas]
    calm = np.array([_is_calm(objective, trial) for trial in trials])
    # Beyond the first η that is not calm, a good result is luck.
    calm_count = max(1, int(calm.argmin())) if not calm.all() else len(etas)

    if name == "diverging":
        if not any(diverged := [_blows_up(trial) for trial in trials]):
            return float(etas[min(calm_count + 1, int(np.searchsorted(strides, 2)), len(etas) - 1)])
        # Just past the limit, a run climbs for a few steps before it leaves the picture.
        lowest = float(etas[diverged.index(True)])
        return float(
            next((eta for eta in two_digits(lowest * np.linspace(0.75, 1, 9)) if _blows_up(run(eta))), lowest)
        )
    if name == "oscillating":
        return float(etas[min(calm_count - 1, int(np.searchsorted(strides, 1.5)))])
    longest = 0.7 if name == "fast" else 0.33
    if rule.adapts:  # Its first step has one length on every axis, and a long one can be a lucky hit.
        longest = 0.2
    if not objective.local_minima:
        longest = 0.1
    options = range(min(calm_count, int(np.searchsorted(strides, longest))))
    if name != "fast" and rule == PLAIN:
        options = range(max(1, sum(_only_falls(trials[index]) for index in options) - 1))
    # A good η shows its worth in the steps that a clip has time for.
    horizon = _STEPS * 2 if name == "fast" or rule != PLAIN else 40
    costs = [
        _cost(objective, trials[index].loss[:horizon]) if objective.local_minima else -index
        for index in options
    ]
    best = float(etas[np.argmin(costs)])
    return best / 20 if name == "slow" else best


def _is_calm(objective: Objective, trial: Trace) -> bool:
    """Whether it never climbs much above its start, and leaves the domain only on its way down."""
    first_outside = objective.leaves(trial.position)
    rise = trial.loss[: None if first_outside is None else first_outside + 1] - trial.loss[0]
    height = max(trial.loss[0] - objective.least, 1e-3 * objective.baseline)
    is_stable = trial.eta_limit is None or (trial.eta < trial.eta_limit).all()
    return bool(
        is_stable
        and trial.steps
        and rise.max() <= 0.3 * height
        and (first_outside is None or trial.loss[-1] < objective.least)
    )


def _blows_up(trial: Trace) -> bool:
    return bool(trial.verdict == "diverging" and trial.loss[-1] > trial.loss[0])


def _only_falls(trial: Trace) -> bool:
    """Small rises at the bottom, such as a corner causes, do not count."""
    return bool((np.diff(trial.loss) <= 0.06 * np.ptp(trial.loss)).all() and trial.loss[-1] < trial.loss[0])


def _cost(objective: Objective, losses: Array) -> float:
    """The mean logarithm of the worst excess still to come: low for a run that gets down soon and stays."""
    excess = np.maximum.accumulate((losses - min(objective.least, *losses))[::-1])
    return float(np.log(np.maximum(excess, 0) + 1e-7 * objective.baseline + 1e-300).mean())
