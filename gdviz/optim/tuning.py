"""Choosing a start, an η and a number of steps that make a run worth watching."""

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.batching import Batching
from gdviz.optim.loop import record
from gdviz.optim.objective import DataObjective, Objective
from gdviz.optim.verdict import at_minimum

ETA_NAMES = ("slow", "good", "oscillating", "diverging")

SLOW_STEPS = 40
MOST_AUTOMATIC_STEPS = 2000
_TRIAL_STEPS = 60
_STEPS_WHEN_STUCK = 12


def automatic_start(objective: DataObjective) -> Array:
    """Zero, unless that is so near the minimum that there would be no descent to see."""
    start = np.zeros(objective.model.dimensions)
    if objective.value(start) > 1.25 * objective.least:
        return start
    model = objective.model
    reach = np.sqrt(model.least_mean_square) or 1.0
    return _rounded(objective.minimum - 2 * reach / np.linalg.norm(model.root, axis=0))


def named_eta(name: str, objective: Objective, start: Array, batching: Batching) -> float:
    """η for one of `ETA_NAMES`, to two digits so that the number on screen is the number in use."""
    if not isinstance(objective, DataObjective):
        eta = objective.named_etas[name]
    elif objective.curvatures is None:
        eta = _eta_by_trial(name, objective, start)
        if name == "good" and not batching.is_full:
            eta *= min(1.0, batching.size / 32) ** 0.5
    else:
        # Along a direction of curvature λ, a step multiplies the distance to the minimum by 1 − ηλ.
        steepest, flattest = objective.curvatures[0], objective.curvatures[-1]
        # Batches add noise, which lifts the loss by about η·`noise`/2 of its least value.
        noise = 0.0 if batching.is_full else objective.curvatures.sum() / batching.size
        eta = {
            "slow": 0.02 / max(steepest, 4 * noise),
            "good": 0.9 / max(steepest, 3.6 * flattest, 18 * noise),
            "oscillating": 1.8 / (steepest + 2 * noise),
            "diverging": (2.2 if batching.is_full else 4.0) / steepest,
        }[name]
    return float(_rounded(np.array(eta)))


def _eta_by_trial(name: str, objective: DataObjective, start: Array) -> float:
    slope = np.linalg.norm(objective.gradient(start))
    if not slope or at_minimum(objective, start, start, objective.value(start)):
        start = automatic_start(objective)
        slope = np.linalg.norm(objective.gradient(start))
    # The η whose first step ends at the lowest point in its direction.
    direction = objective.gradient(start) / slope
    lengths = np.linalg.norm(start - objective.minimum) * np.geomspace(1e-6, 2, 150)
    whole_way = float(lengths[objective.values(start - np.outer(lengths, direction)).argmin()] / slope)
    if name != "good":
        return whole_way * {"slow": 0.5 / SLOW_STEPS, "oscillating": 1.5, "diverging": 3.0}[name]
    candidates = _rounded(whole_way * np.geomspace(0.01, 0.25, 12))
    ends = [record(objective, start, eta, _TRIAL_STEPS).loss[-4:].max() for eta in candidates]
    return float(candidates[np.argmin(ends)])


def automatic_epochs(objective: Objective, eta: float, batching: Batching) -> int:
    """Whole epochs that give a noisy run time to arrive, and as long again to jitter."""
    needed = 300 if objective.curvatures is None else 8 / (eta * objective.curvatures[-1])
    return int(np.ceil(np.clip(needed, 30, MOST_AUTOMATIC_STEPS) / batching.steps_an_epoch))


def automatic_steps(objective: Objective, start: Array, eta: float, schedule: str) -> tuple[int, bool]:
    """Enough steps to see how the run ends, and whether it ends by blowing up."""
    steps = _steps_at_a_constant_rate(objective, start, eta)
    blows_up = record(objective, start, eta, steps).verdict == "diverging"
    if schedule == "constant":
        return steps, blows_up
    return (SLOW_STEPS if blows_up else min(max(2 * steps, SLOW_STEPS), MOST_AUTOMATIC_STEPS)), False


def _steps_at_a_constant_rate(objective: Objective, start: Array, eta: float) -> int:
    """Until the run has settled to about four digits, has blown up, or only bounces."""
    if at_minimum(objective, start, start, objective.value(start)):
        return _STEPS_WHEN_STUCK
    for steps in (_TRIAL_STEPS, 300, MOST_AUTOMATIC_STEPS):
        pilot = record(objective, start, eta, steps)
        excess = pilot.loss - objective.least
        if pilot.verdict == "diverging":
            if (escaped := np.flatnonzero(excess / 40 > excess[0])).size or pilot.steps < steps:
                return max(int(escaped[0]) if escaped.size else pilot.steps + 1, 6)
            continue
        if pilot.verdict in ("at-minimum", "in-another-valley"):
            valley = int(np.linalg.norm(np.array(objective.valleys) - pilot.position[-1], axis=1).argmin())
            best = objective.coordinates.theta(objective.valleys[valley])
            errors = np.abs(pilot.theta - best)
            for step in np.flatnonzero(
                (errors <= 5e-5 * np.abs(best) + 1e-7 * errors.max(axis=0)).all(axis=1)
            ):
                if at_minimum(objective, start, pilot.position[step], pilot.loss[step], valley):
                    return int(step)
        earlier, latest = np.array_split(excess, 4)[2:]
        if not (np.diff(latest) < 0).all() and latest.mean() >= 0.8 * earlier.mean():
            return min(steps, int((excess <= latest.max()).argmax()) + _STEPS_WHEN_STUCK)
    return steps


def _rounded(values: Array) -> Array:
    return np.array([float(f"{value:.2g}") for value in values.flat]).reshape(values.shape)
