"""The one loop: it descends, and records every step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, repeat

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.errors import GdvizError
from gdviz.optim.batching import Batching
from gdviz.optim.fitting import ModelObjective
from gdviz.optim.objective import Objective
from gdviz.optim.rules import PLAIN, Position, Rule
from gdviz.optim.schedules import CONSTANT, Schedule
from gdviz.optim.trace import Outcome, Trace, Verdict
from gdviz.optim.verdict import is_blowing_up, judge, minimum_reached

_STEPS_BETWEEN_CHECKS = 512
"""Full losses are computed for many steps at once, and steps past the run's end are dropped."""

Probe = Callable[[Array], tuple[float, Array]]
"""The loss on one step's rows, and its gradient."""


@dataclass(frozen=True)
class Stopping:
    """Rules that end a run early. Each is off unless it is set."""

    loss: float | None = None
    change: float | None = None
    gradient: float | None = None

    def fires(self, metrics: Array, changes: Array, gradients: Array) -> Mask:
        fired = np.zeros(len(metrics), bool)
        if self.loss is not None:
            fired |= metrics <= self.loss
        if self.change is not None:
            fired |= changes < self.change
        if self.gradient is not None:
            fired |= np.linalg.norm(gradients, axis=1) < self.gradient
        return fired


NEVER = Stopping()


def _probes(objective: Objective, batching: Batching) -> Iterator[Probe]:
    if batching.is_full or not isinstance(objective, ModelObjective):
        yield from repeat(lambda position: (0.0, objective.gradient(position)))
        return
    model, on_batch = objective.model, objective.on_batch
    for epoch in count():
        rows = batching.epoch(epoch)
        design, target = model.design.take(rows, axis=0), model.target.take(rows, axis=0)
        for first in range(0, batching.rows, batching.size):
            last = first + batching.size
            yield partial(on_batch, design[first:last], target[first:last])


def record(
    objective: Objective,
    start: Array,
    eta: float,
    steps: int,
    *,
    rule: Rule = PLAIN,
    batching: Batching | None = None,
    schedule: Schedule = CONSTANT,
    metric: Objective | None = None,
    stopping: Stopping = NEVER,
    parameters: tuple[str, ...] = (),
) -> Trace:
    """Repeat the rule. Recording ends before the first value that is not finite."""
    coordinates, metric = objective.coordinates, metric or objective
    batching = batching or Batching(coordinates.rows, coordinates.rows)
    etas = np.append(schedule.etas(eta, steps), 0.0)
    positions, gradients = np.empty((2, steps + 1, len(start)))
    losses, metrics, batch_losses = np.empty((3, steps + 1))
    position, probes, points = start, _probes(objective, batching), steps + 1
    known, descent = 0, (start.tobytes(), eta)
    is_plain = rule == PLAIN and batching.is_full and schedule.is_constant
    if is_plain and (latest := objective.latest_descent) and latest[0] == descent:
        known = min(steps, len(latest[2]))
        positions[:known], gradients[:known], batch_losses[:known] = latest[1][:known], latest[2][:known], 0
        position = latest[1][known]
    outcome: Outcome = "max-steps"
    state = rule.start(start.copy())
    # A recorded path goes where it went, even across a penalty's corner.
    land = partial(Objective.landing, objective) if isinstance(rule, Retrace) else objective.landing
    with np.errstate(all="ignore"):
        for first in range(0, steps + 1, _STEPS_BETWEEN_CHECKS):
            part = slice(first, first + _STEPS_BETWEEN_CHECKS)
            new = max(first, known)
            for step, rate, probe in zip(count(new), etas[new : part.stop].tolist(), probes):
                batch_losses[step], gradient = probe(position)
                positions[step], gradients[step] = position, gradient
                if step < steps:
                    move, state = rule.step(Position(position, gradient, rate, step + 1), state)
                    position = land(position, gradient, move)

            losses[part] = objective.values(positions[part])
            metrics[part] = losses[part] if metric.name == objective.name else metric.values(positions[part])
            broken = ~np.isfinite(
                losses[part]
                + metrics[part]
                + batch_losses[part]
                + (gradients[part] + positions[part]).sum(axis=1)
            )
            changes = np.abs(np.diff(losses[part], prepend=losses[first - 1] if first else np.inf))
            ends = np.flatnonzero(broken | stopping.fires(metrics[part], changes, gradients[part]))
            if ends.size:
                outcome = "diverged" if broken[ends[0]] else "converged"
                points = first + int(ends[0]) + (1 if outcome == "converged" else 0)
                break
        theta = coordinates.theta(positions[:points])  # It can overflow sooner than the positions do.
    if points == 0:
        if isinstance(objective, ModelObjective):
            raise GdvizError("the loss at the start is too large to compute. Give a --start nearer to zero.")
        where = ", ".join(f"{value:g}" for value in start)
        raise GdvizError(f"the function or its slope is not defined at {where}. Give another --start.")
    positions, losses, taken, noisy = positions[:points], losses[:points], points - 1, not batching.is_full
    if is_plain and taken > known:
        objective.latest_descent = descent, positions, gradients[:taken]
    limit = objective.eta_limit if rule == PLAIN else None
    above_limit = None if noisy or limit is None else bool(etas[taken - 1] > limit)
    blowing_up = outcome == "diverged" or (not rule.adapts and is_blowing_up(objective, losses, above_limit))
    goal = objective.goal_near(positions[0 if blowing_up else -1])
    verdict: Verdict = "diverging" if blowing_up else judge(objective, positions, losses, noisy)
    is_plain_without_limit = rule == PLAIN and not noisy and limit is None
    if verdict in ("at-minimum", "in-another-valley") and taken and is_plain_without_limit:
        # At a corner, a run can land on the minimum at every other step, and leave it again.
        following = objective.landing(positions[-1], gradients[taken], -etas[taken - 1] * gradients[taken])
        if minimum_reached(objective, positions[0], following, objective.value(following)) is None:
            verdict = "oscillating"
    return Trace(
        theta=theta,
        position=positions,
        loss=losses,
        metric=metrics[:points],
        gradient=gradients[:taken],
        eta=etas[:taken],
        batch_loss=(batch_losses if noisy else losses)[:taken],
        rows_seen=batching.rows_seen(taken),
        parameters=parameters,
        rows=coordinates.rows or None,
        batch_size=batching.size if noisy else None,
        order=batching.order,
        seed=batching.seed,
        schedule=schedule.name,
        warmup=schedule.warmup,
        loss_name=objective.name,
        metric_name=metric.name,
        minimum=None if goal is None else tuple(coordinates.theta(goal).tolist()),
        eta_limit=limit,
        optimizer=rule.name,
        outcome="diverged" if blowing_up and outcome == "max-steps" else outcome,
        verdict=verdict,
    )


@dataclass(frozen=True, eq=False)
class Retrace(Rule):
    """Follows a path that was recorded elsewhere, so that the one loop measures it like any other."""

    positions: Array
    name = "recorded"

    def step(self, at: Position, state: None) -> tuple[Array, None]:
        return self.positions[at.step] - at.theta, state
