"""A named η and a number of steps for the models that have no formula for them, such as a network.

Trial runs take multiples of 1 / curvature for η.
"""

from functools import partial
from itertools import takewhile

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.batching import Batching
from gdviz.optim.digits import two_digits
from gdviz.optim.fitting import ModelObjective
from gdviz.optim.loop import record
from gdviz.optim.rules import PLAIN, Rule
from gdviz.optim.trace import Trace

_TRIAL_STEPS, _LEAST_STEPS, _MOST_LOWERINGS = 300, 20, 4
_STEPS_FOR_A_GENTLE_RUN = 1200
_MOST_WORK = 1_000_000_000
"""The rows × parameters × steps that a run may cost if nobody asked for its length: a few seconds."""
_FACTORS = 1.6 ** np.arange(-4.0, 9)


def affordable_steps(objective: ModelObjective, wanted: int) -> int:
    work = objective.model.rows * (objective.model.dimensions + 20) if objective.reads_every_row else 1
    return int(np.clip(_MOST_WORK // work, _LEAST_STEPS, max(wanted, _LEAST_STEPS)))


def eta_from_curvature(
    name: str, objective: ModelObjective, start: Array, batching: Batching, rule: Rule
) -> float:
    steps = min(_TRIAL_STEPS, max(affordable_steps(objective, 10_000) // len(_FACTORS), _LEAST_STEPS))
    run = partial(record, objective, start, steps=steps, rule=rule, batching=batching)
    if rule.adapts:  # Its first step is about η long on every axis.
        unit = 0.02 * (np.abs([start, objective.minimum]).max() or 1.0)
    else:
        unit = 1 / _steepest_curvature(objective, start) * (1 if rule == PLAIN else 0.3)
    unit *= 1 if batching.is_full else min(1.0, batching.size / 32) ** 0.5
    climb = 0.002 if rule == PLAIN and batching.is_full else 0.15
    # The loss may curve far more sharply near the minimum than at the start.
    for etas in (two_digits(unit * _FACTORS / 10**lowering) for lowering in range(_MOST_LOWERINGS)):
        calm = [run(etas[0])]
        if _is_calm(calm[0], climb):  # Beyond the first η that is not calm, a good result is luck.
            calm += takewhile(partial(_is_calm, climb=climb), map(run, etas[1:]))
        best = int(np.argmin([_cost(objective, trial) for trial in calm]))
        if best > 0 or not np.ptp(calm[0].loss):
            break
    # A little less than the quickest is safer later on, and its first steps can be followed.
    is_near_the_limit = best > 0 and best >= len(calm) - 2
    good = etas[best - 1] if is_near_the_limit and name != "fast" else etas[best]
    if name != "fast" and rule == PLAIN and (objective.optima or objective.solution.separation):
        good = min(good, _gentler_eta(objective, calm[best]))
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


def _steepest_curvature(objective: ModelObjective, start: Array) -> float:
    """By the power method, on differences of the gradient. A penalty's corners are left out."""
    smooth = objective.bare.gradient
    penalty, direction, size = objective.penalty, np.cos(np.arange(len(start)) + 0.5), 1.0
    nudge = 1e-5 * max(np.abs([start, objective.minimum]).max(), 1e-3)
    for _ in range(20):
        direction /= np.linalg.norm(direction)
        curved = (smooth(start + nudge * direction) - smooth(start - nudge * direction)) / (2 * nudge)
        direction = curved + (penalty.root.T @ (penalty.root @ direction) if penalty and penalty.l2 else 0)
        if not 0 < (size := float(np.linalg.norm(direction))) < np.inf:
            break
    # A loss with corners has no curvature, and that of a sigmoid fades far out on its tails.
    from_the_slope = float(np.square(smooth(start)).sum()) / max(objective.value(start), 1e-300)
    return max(size if size < np.inf else 0.0, from_the_slope) or 1.0


def _is_calm(trial: Trace, climb: float) -> bool:
    """Whether it never climbs by more than this share of its fall."""
    rebound = (trial.loss - np.minimum.accumulate(trial.loss)).max()
    return bool(trial.outcome != "diverged" and rebound <= climb * (trial.loss[0] - trial.loss.min()))


def _cost(objective: ModelObjective, trial: Trace) -> float:
    """Low for a run that gets down soon and stays there."""
    excess = np.maximum.accumulate((trial.loss - objective.least)[::-1])
    return float(np.log(np.maximum(excess, 0) + 1e-9 * objective.baseline).mean())


def steps_to_level_off(objective: ModelObjective, pilot: Trace) -> int:
    """For a run with no known minimum: until it has made nearly all the gain that the pilot made."""
    lowest = np.minimum.accumulate(pilot.loss)
    enough = lowest[-1] + 0.02 * min(lowest[0] - lowest[-1], objective.baseline)
    steps = max(int((lowest <= enough).argmax()), 2 * _LEAST_STEPS)
    return min(int(float(f"{steps:.2g}")), pilot.steps)
