"""The η that a name such as "good" stands for.

A squared loss has a formula for it. Otherwise trial runs find it: for a model with multiples of
1 / curvature, and for a function or another rule with first steps of many lengths.
"""

from functools import partial
from itertools import takewhile

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.batching import Batching
from gdviz.optim.digits import two_digits
from gdviz.optim.fitting import DataObjective, ModelObjective
from gdviz.optim.loop import record
from gdviz.optim.network import Network
from gdviz.optim.objective import Objective
from gdviz.optim.reach import LEAST_STEPS, affordable_steps, last_losses, rebound, steepest_curvature
from gdviz.optim.rules import PLAIN, Position, Rule
from gdviz.optim.starts import automatic_start
from gdviz.optim.trace import Trace
from gdviz.optim.verdict import (
    begins_at_rest,
)

SLOW_STEPS = 40
_STEPS_AFTER_A_LINE_SEARCH = 60
_TRIAL_STEPS, _FEW_ROWS, _MOST_LOWERINGS = 300, 400, 4
_STEPS_FOR_A_GENTLE_RUN = 1200
_FACTORS = 1.6 ** np.arange(-4.0, 9)
_STEPS, _MOST_ROWS_READ = 160, 60_000_000
_MOST_SHORTENINGS = 8
_STRIDES = np.geomspace(2e-3, 20, 33)
"""Lengths of the first step that are tried, as shares of the distance to go."""


def named_eta(name: str, objective: Objective, start: Array, batching: Batching, rule: Rule) -> float:
    """η for one of its names, to two digits so that the number on screen is the number in use."""
    is_least_squares = objective.curvatures is not None or isinstance(objective, DataObjective)
    if isinstance(objective, ModelObjective) and not is_least_squares:
        eta = eta_from_curvature(name, objective, start, batching, rule)
    elif rule != PLAIN or name == "fast" or not (objective.named_etas or is_least_squares):
        eta = eta_from_step_lengths(name, objective, start, batching, rule)
    elif objective.named_etas:
        eta = objective.named_etas[name]
    elif objective.curvatures is None:
        assert isinstance(objective, DataObjective)
        eta = _eta_from_line_search(name, objective, start)
        if name == "good" and not batching.is_full:
            eta *= min(1.0, batching.size / 32) ** 0.5
    else:
        # Along a direction of curvature λ, a step multiplies the distance to the minimum by 1 − ηλ.
        curvatures = objective.curvatures * share_in_a_batch(objective, batching)
        steepest, flattest = curvatures[0], curvatures[-1]
        # Batches add noise, which lifts the loss by about η·`noise`/2 of its least value.
        noise = 0.0 if batching.is_full else curvatures.sum() / batching.size
        eta = {
            "slow": 0.02 / max(steepest, 4 * noise),
            "good": 0.9 / max(steepest, 3.6 * flattest, 18 * noise),
            "oscillating": 1.8 / (steepest + 2 * noise),
            "diverging": (2.2 if batching.is_full else 4.0) / steepest,
        }[name]
    return float(two_digits(np.array(eta)))


def share_in_a_batch(objective: Objective, batching: Batching) -> float:
    """A sum over a batch is smaller than that over all the rows, where a mean is not."""
    return batching.size / batching.rows if "sse" in objective.name else 1.0


def _eta_from_line_search(name: str, objective: DataObjective, start: Array) -> float:
    slope = np.linalg.norm(objective.gradient(start))
    if not slope or begins_at_rest(objective, start):
        start = automatic_start(objective)
        slope = np.linalg.norm(objective.gradient(start))
    # The η whose first step ends at the lowest point in its direction.
    direction = objective.gradient(start) / slope
    lengths = np.linalg.norm(start - objective.minimum) * np.geomspace(1e-6, 2, 150)
    whole_way = float(lengths[objective.values(start - np.outer(lengths, direction)).argmin()] / slope)
    if name != "good":
        return whole_way * {"slow": 0.5 / SLOW_STEPS, "oscillating": 1.5, "diverging": 3.0}[name]
    least, steps = 0.01, _STEPS_AFTER_A_LINE_SEARCH
    if objective.model.degree > 1:  # A curve takes far longer, and its corners need shorter steps.
        least, steps = 0.0005, max(steps, affordable_steps(objective, 12 * _STEPS_FOR_A_GENTLE_RUN) // 12)
    candidates = two_digits(whole_way * np.geomspace(least, 0.25, 12))
    ends = [record(objective, start, eta, steps).loss[-4:].max() for eta in candidates]
    quickest = float(candidates[np.argmin(ends)])
    if objective.loss.name != "huber":
        return quickest
    # It curves only near its minimum, which the trials may not reach. A far shorter step would never arrive.
    settles = 1.6 / steepest_curvature(objective, objective.minimum)
    return settles if quickest / 3 < settles < quickest / 1.2 else quickest


def eta_from_curvature(
    name: str, objective: ModelObjective, start: Array, batching: Batching, rule: Rule
) -> float:
    steps = min(_TRIAL_STEPS, max(affordable_steps(objective, 10_000) // len(_FACTORS), LEAST_STEPS))
    run = partial(record, objective, start, steps=steps, rule=rule, batching=batching)
    if rule.adapts:  # Its first step is about η long on every axis.
        unit = 0.02 * (np.abs([start, objective.minimum]).max() or 1.0)
    else:
        unit = 1 / steepest_curvature(objective, start) * (1 if rule == PLAIN else 0.3)
    unit *= 1 if batching.is_full else min(1.0, batching.size / 32) ** 0.5
    model = objective.model
    is_relu = isinstance(model, Network) and model.layers.activation == "relu"
    if name in ("good", "fast") and isinstance(model, Network) and (is_relu or not batching.is_full):
        # Batches and corners make any η jitter on a plateau, so what counts is where longer trials end.
        etas = two_digits(unit * 2.5 ** np.arange(-3.0, 4))
        longer = 4 if objective.model.rows <= _FEW_ROWS else 2
        ends = [run(eta, steps=longer * steps) for eta in etas]
        heights = np.array([np.quantile(last_losses(trial), 0.9) for trial in ends])
        as_low = etas[heights <= heights.min() + 0.02 * objective.baseline]
        # If no trial has left the plateau, the smallest would take far too long to. Long steps kill a ReLU.
        is_on_a_plateau = heights.min() > 0.9 * objective.baseline and not is_relu
        return float(as_low[len(as_low) // 2 if is_on_a_plateau else 0])
    climb = 0.002 if rule == PLAIN and batching.is_full else 0.15
    # The loss may curve far more sharply near the minimum than at the start.
    for etas in (two_digits(unit * _FACTORS / 10**lowering) for lowering in range(_MOST_LOWERINGS)):
        calm = [run(etas[0])]
        if _climbs_little(calm[0], climb):  # Beyond the first η that is not calm, a good result is luck.
            calm += takewhile(partial(_climbs_little, climb=climb), map(run, etas[1:]))
        best = int(np.argmin([_area_under(objective, trial) for trial in calm]))
        if best > 0 or not np.ptp(calm[0].loss):
            break
    # A little less than the quickest is safer later on, and its first steps can be followed.
    is_near_the_limit = best > 0 and best >= len(calm) - 2
    good = etas[best - 1] if is_near_the_limit and name != "fast" else etas[best]
    if name != "fast" and rule == PLAIN and (objective.optima or objective.solution.separation):
        good = min(good, _gentler_eta(objective, calm[best]))
    if (
        name != "fast"
        and rule == PLAIN
        and model.output.units > 2
        and calm[best].loss[:100].min() < 0.02 * objective.baseline
    ):
        # Many classes that are easily separated would be so within a few steps, at needlessly large weights.
        good = two_digits(np.array(good / 16))
    largest_calm = etas[len(calm) - 1]
    return float(
        {"slow": good / 30, "oscillating": 2.6 * largest_calm, "diverging": 30 * largest_calm}.get(name, good)
    )


def _gentler_eta(objective: ModelObjective, quickest: Trace) -> float:
    """An η whose first step does not do it all, if that still gets there in the steps that a run may take."""
    if not quickest.steps or not (slope := float(quickest.gradient[0] @ quickest.gradient[0])):
        return np.inf
    eta = 0.4 * (quickest.loss[0] - objective.least) / slope
    if objective.optima:
        errors = np.abs(quickest.position - objective.minimum).max(axis=1)
        arrived = np.flatnonzero(errors <= 1e-5 * np.abs(objective.minimum).max())
        most = affordable_steps(objective, _STEPS_FOR_A_GENTLE_RUN)
        eta = max(eta, quickest.eta[0] * arrived[0] / most) if arrived.size else np.inf
    elif quickest.loss[1] > 0.2 * quickest.loss[0]:
        return np.inf
    return float(two_digits(np.array(eta))) if eta > 0 else np.inf


def _climbs_little(trial: Trace, climb: float) -> bool:
    """Whether it never climbs by more than this share of its fall."""
    fall = trial.loss[0] - trial.loss.min()
    return bool(trial.outcome != "diverged" and rebound(trial.loss) <= climb * fall)


def _area_under(objective: ModelObjective, trial: Trace) -> float:
    """Low for a run that gets down soon and stays there."""
    excess = np.maximum.accumulate((trial.loss - objective.least)[::-1])
    return float(np.log(np.maximum(excess, 0) + 1e-9 * objective.baseline).mean())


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
