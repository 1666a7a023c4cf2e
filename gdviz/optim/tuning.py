"""Choosing a number of steps that makes a run worth watching."""

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.optim.batching import Batching
from gdviz.optim.digits import loss_shown_alike, shown_alike
from gdviz.optim.eta import SLOW_STEPS, share_in_a_batch
from gdviz.optim.fitting import DataObjective, ModelObjective
from gdviz.optim.loop import record
from gdviz.optim.objective import Objective
from gdviz.optim.reach import LEAST_STEPS, affordable_steps, has_converged, last_losses
from gdviz.optim.rules import PLAIN, Rule
from gdviz.optim.schedules import Schedule
from gdviz.optim.trace import Trace
from gdviz.optim.verdict import (
    begins_at_rest,
    drifts_down,
    minimum_reached,
    near_minimum,
)

MOST_AUTOMATIC_STEPS = 2000
_TRIAL_STEPS = 60
_STEPS_WHEN_STUCK = 12


def automatic_epochs(objective: Objective, eta: float, batching: Batching, rule: Rule) -> int:
    """Whole epochs that give a noisy run time to arrive, and as long again to jitter."""
    eta *= share_in_a_batch(objective, batching)
    needed = 300 if objective.curvatures is None or rule != PLAIN else 8 / (eta * objective.curvatures[-1])
    needed = needed if objective.is_convex or objective.domain is not None else MOST_AUTOMATIC_STEPS
    return int(np.ceil(np.clip(needed, 30, MOST_AUTOMATIC_STEPS) / batching.steps_an_epoch))


def automatic_steps(
    objective: Objective, start: Array, eta: float, schedule: Schedule, rule: Rule
) -> tuple[int, bool]:
    """Enough steps to see how the run ends, and whether more would only take it further off."""
    steps = _steps_at_a_constant_rate(objective, start, eta, rule)
    pilot = record(objective, start, eta, steps, rule=rule)
    blows_up = pilot.verdict == "diverging" or objective.leaves(pilot.position[-1:]) is not None
    if schedule.is_constant:
        return steps, blows_up
    if schedule.name != "constant":
        steps = SLOW_STEPS if blows_up else min(max(2 * steps, SLOW_STEPS), MOST_AUTOMATIC_STEPS)
    return steps + schedule.warmup, False


def _steps_at_a_constant_rate(objective: Objective, start: Array, eta: float, rule: Rule) -> int:
    """Until the run has settled to about four digits, has blown up, has run off downhill, or only bounces."""
    if begins_at_rest(objective, start):
        return _STEPS_WHEN_STUCK
    most = MOST_AUTOMATIC_STEPS
    is_plain = isinstance(objective, DataObjective)
    model = objective if isinstance(objective, ModelObjective) and not is_plain else None
    if model:
        most = affordable_steps(model, most)
        if not model.optima and (pilot := record(model, start, eta, most, rule=rule)).verdict != "diverging":
            return steps_to_level_off(model, pilot)
    for steps in sorted({min(_TRIAL_STEPS, most), min(300, most), most}):
        pilot = record(objective, start, eta, steps, rule=rule)
        excess, first_outside = pilot.loss - objective.least, objective.leaves(pilot.position)
        if first_outside is not None and pilot.loss[first_outside:].max() < pilot.loss[0] and excess[-1] < 0:
            return max(first_outside, 3)
        if pilot.verdict == "diverging":
            escaped = np.flatnonzero(excess / 40 > abs(excess[0]))
            if escaped.size or pilot.steps < steps:
                return max(int(escaped[0]) if escaped.size else pilot.steps + 1, 6)
            continue
        if (minimum := minimum_reached(objective, start, pilot.position[-1], pilot.loss[-1])) is not None:
            settled = _has_settled(objective, pilot, minimum)
            exact = settled & shown_alike(objective.coordinates, minimum, pilot.position)
            exact &= loss_shown_alike(objective, pilot.loss)
            settled = exact if exact[-1] or steps < most else settled
            if settled[-1]:  # It may swing through the minimum before it settles there.
                return int(np.flatnonzero(~settled).max(initial=-1)) + 1
            if rule == PLAIN and settled.any():
                return int(settled.argmax())
        earlier, latest = np.array_split(excess, 4)[2:]
        still = np.ptp(pilot.position[-len(latest) :], axis=0).max() <= 1e-9 * np.abs(start).max()
        # Momentum swings, and a winding valley is slow, while the run is still getting somewhere.
        travels = (rule != PLAIN or objective.domain is not None) and drifts_down(pilot.position, pilot.loss)
        bounces = not (travels or (np.diff(latest) < 0).all()) and (rule == PLAIN or steps > _TRIAL_STEPS)
        if (still or bounces) and latest.mean() >= 0.8 * earlier.mean():
            level = latest.max() + (1e-13 * objective.baseline if still else 0.0)
            length = int((excess <= level).argmax()) + _STEPS_WHEN_STUCK * (1 if rule == PLAIN else 4)
            length = min(steps, length)
            if isinstance(objective, ModelObjective) and (model or objective.model.degree > 1):
                longest = pilot if steps == most else record(objective, start, eta, most, rule=rule)
                return _steps_to_show_the_end(objective, longest, rule, length)
            return length
    return steps


def _steps_to_show_the_end(objective: ModelObjective, pilot: Trace, rule: Rule, steps: int) -> int:
    """A model that bounces is cut off only where it looks as it will in the end: converged, or not."""
    start, eta = pilot.position[0], float(pilot.eta[0])
    converges = has_converged(objective, pilot, is_noisy=False)
    heights = last_losses(pilot).max(), pilot.loss[steps // 2 : steps + 1].max(initial=0)
    if not converges and max(heights) > 2 * min(heights):
        return pilot.steps  # It calms down, or grows wilder.
    while steps < pilot.steps:
        if has_converged(objective, record(objective, start, eta, steps, rule=rule), False) == converges:
            break
        steps = min(steps + max(_STEPS_WHEN_STUCK, steps // 4), pilot.steps)
    return steps


def _has_settled(objective: Objective, pilot: Trace, minimum: Array) -> Mask:
    """For each point of the run, whether it matches the minimum to about four digits."""
    best = objective.coordinates.theta(minimum)
    errors = np.abs(pilot.theta - best)
    # A function's minimum is often at zero, which has no digits to count.
    at_zero = (np.abs(best) < 1e-6 * errors.max()) & (objective.domain is not None)
    finest = np.where(at_zero, 5e-5 * errors.max(), 1e-7 * errors.max(axis=0))
    settled = (errors <= 5e-5 * np.abs(best) + finest).all(axis=1)
    return np.asarray(
        settled & near_minimum(objective, minimum, pilot.position[0], pilot.position, pilot.loss)
    )


def steps_to_level_off(objective: ModelObjective, pilot: Trace) -> int:
    """For a run with no known minimum: until it has made nearly all the gain that the pilot made."""
    lowest = np.minimum.accumulate(pilot.loss)
    spared = 0.02 * min(lowest[0] - lowest[-1], objective.baseline)
    if not objective.model.classifies:  # The last of the gain can be much of a close fit's misses.
        spared = min(spared, 0.1 * lowest[-1] + 0.002 * objective.baseline)
    steps = max(int((lowest <= lowest[-1] + spared).argmax()), 2 * LEAST_STEPS)
    return min(int(float(f"{steps:.2g}")), pilot.steps)
