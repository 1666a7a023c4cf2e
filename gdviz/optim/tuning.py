"""Choosing an η and a number of steps that make a run worth watching."""

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.optim.batching import Batching
from gdviz.optim.digits import loss_shown_alike, shown_alike, two_digits
from gdviz.optim.fitting import DataObjective, ModelObjective
from gdviz.optim.loop import record
from gdviz.optim.objective import Objective
from gdviz.optim.rules import PLAIN, Rule
from gdviz.optim.schedules import Schedule
from gdviz.optim.search import eta_from_step_lengths
from gdviz.optim.starts import automatic_start
from gdviz.optim.trace import Trace
from gdviz.optim.trials import affordable_steps, eta_from_curvature, steps_to_level_off
from gdviz.optim.verdict import (
    begins_at_rest,
    drifts_down,
    minimum_reached,
    near_minimum,
)

SLOW_STEPS = 40
MOST_AUTOMATIC_STEPS = 2000
_TRIAL_STEPS = 60
_STEPS_WHEN_STUCK = 12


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
        curvatures = objective.curvatures * _share_in_a_batch(objective, batching)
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


def _share_in_a_batch(objective: Objective, batching: Batching) -> float:
    """A sum over a batch is smaller than that over all the rows, where a mean is not."""
    return batching.size / batching.rows if objective.name.startswith("sse") else 1.0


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
    candidates = two_digits(whole_way * np.geomspace(0.01, 0.25, 12))
    ends = [record(objective, start, eta, _TRIAL_STEPS).loss[-4:].max() for eta in candidates]
    return float(candidates[np.argmin(ends)])


def automatic_epochs(objective: Objective, eta: float, batching: Batching, rule: Rule) -> int:
    """Whole epochs that give a noisy run time to arrive, and as long again to jitter."""
    eta *= _share_in_a_batch(objective, batching)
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
    if isinstance(objective, ModelObjective) and not isinstance(objective, DataObjective):
        most = affordable_steps(objective, most)
        if (
            not objective.optima
            and (pilot := record(objective, start, eta, most, rule=rule)).verdict != "diverging"
        ):
            return steps_to_level_off(objective, pilot)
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
            return min(
                steps, int((excess <= level).argmax()) + _STEPS_WHEN_STUCK * (1 if rule == PLAIN else 4)
            )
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
