"""Choosing a start, an η and a number of steps that make a run worth watching."""

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.loop import record
from gdviz.optim.objective import Objective
from gdviz.optim.verdict import at_minimum

ETA_NAMES = ("slow", "good", "oscillating", "diverging")

SLOW_STEPS = 40
MOST_AUTOMATIC_STEPS = 2000
_TRIAL_STEPS = 60
_STEPS_WHEN_STUCK = 12


def automatic_start(objective: Objective) -> Array:
    """Zero, unless that is so near the minimum that there would be no descent to see."""
    start = np.zeros(objective.model.dimensions)
    if objective.value(start) > 1.25 * objective.least:
        return start
    model = objective.model
    reach = np.sqrt(model.least_mean_square) or 1.0
    return _rounded(objective.minimum - 2 * reach / np.linalg.norm(model.root, axis=0))


def named_eta(name: str, objective: Objective, start: Array) -> float:
    """η for one of `ETA_NAMES`, to two digits so that the number on screen is the number in use."""
    if objective.curvatures is None:
        return float(_rounded(np.array(_eta_by_trial(name, objective, start))))
    # Along a direction of curvature λ, a step multiplies the distance to the minimum by 1 − ηλ.
    steepest, flattest = objective.curvatures[0], objective.curvatures[-1]
    good = 0.9 / max(steepest, 3.6 * flattest)
    etas = {"slow": 0.02 / steepest, "good": good, "oscillating": 1.8 / steepest, "diverging": 2.2 / steepest}
    return float(_rounded(np.array(etas[name])))


def _eta_by_trial(name: str, objective: Objective, start: Array) -> float:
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


def automatic_steps(objective: Objective, start: Array, eta: float) -> int:
    """Enough steps to see how the run ends: settled to about four digits, blown up, or bouncing."""
    if at_minimum(objective, start, start, objective.value(start)):
        return _STEPS_WHEN_STUCK
    best = objective.model.theta(objective.minimum)
    for steps in (_TRIAL_STEPS, 300, MOST_AUTOMATIC_STEPS):
        pilot = record(objective, start, eta, steps)
        excess = pilot.loss - objective.least
        if pilot.verdict == "diverging":
            if (escaped := np.flatnonzero(excess / 40 > excess[0])).size or pilot.steps < steps:
                return max(int(escaped[0]) if escaped.size else pilot.steps + 1, 6)
            continue
        if pilot.verdict == "at-minimum":
            errors = np.abs(pilot.theta - best)
            for step in np.flatnonzero(
                (errors <= 5e-5 * np.abs(best) + 1e-7 * errors.max(axis=0)).all(axis=1)
            ):
                if at_minimum(objective, start, pilot.position[step], pilot.loss[step]):
                    return int(step)
        earlier, latest = np.array_split(excess, 4)[2:]
        if not (np.diff(latest) < 0).all() and latest.mean() >= 0.8 * earlier.mean():
            return min(steps, int((excess <= latest.max()).argmax()) + _STEPS_WHEN_STUCK)
    return steps


def _rounded(values: Array) -> Array:
    return np.array([float(f"{value:.2g}") for value in values.flat]).reshape(values.shape)
