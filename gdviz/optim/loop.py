"""The one loop: it descends, and records every step."""

import math
from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.optim.objective import Objective
from gdviz.optim.trace import Outcome, Trace
from gdviz.optim.verdict import is_blowing_up, judge


@dataclass(frozen=True)
class Stopping:
    """Rules that end a run early. Each is off unless it is set."""

    loss: float | None = None
    change: float | None = None
    gradient: float | None = None

    def fires(self, metric: float, change: float, gradient: Array) -> bool:
        return (
            (self.loss is not None and metric <= self.loss)
            or (self.change is not None and change < self.change)
            or (self.gradient is not None and math.hypot(*gradient) < self.gradient)
        )


NEVER = Stopping()


def record(
    objective: Objective,
    start: Array,
    eta: float,
    steps: int,
    *,
    metric: Objective | None = None,
    stopping: Stopping = NEVER,
    parameters: tuple[str, ...] = (),
) -> Trace:
    """Repeat θ ← θ − η∇L(θ). Recording ends before the first value that is not finite."""
    model, metric = objective.model, metric or objective
    same = metric.loss == objective.loss
    positions, gradients = np.empty((2, steps + 1, model.dimensions))
    losses, metrics = np.empty((2, steps + 1))
    outcome: Outcome = "max-steps"
    position, count = start, 0
    with np.errstate(over="ignore", invalid="ignore"):
        while count <= steps:
            loss, gradient = objective.value(position), objective.gradient(position)
            shown = loss if same else metric.value(position)
            if not math.isfinite(loss + shown + gradient.sum()):
                outcome = "diverged"
                break
            positions[count], gradients[count] = position, gradient
            losses[count], metrics[count] = loss, shown
            change = abs(loss - losses[count - 1]) if count else math.inf
            count += 1
            if stopping.fires(shown, change, gradient):
                outcome = "converged"
                break
            position = position - eta * gradient
    if count == 0:
        raise GdvizError("the loss at the start is too large to compute. Give a --start nearer to zero.")
    positions, losses, taken = positions[:count], losses[:count], count - 1
    blowing_up = outcome == "diverged" or is_blowing_up(objective, eta, losses)
    return Trace(
        theta=model.theta(positions),
        position=positions,
        loss=losses,
        metric=metrics[:count],
        gradient=gradients[:taken],
        eta=np.full(taken, eta),
        batch_loss=losses[:taken],
        rows_seen=model.rows * np.arange(1.0, count),
        parameters=parameters,
        rows=model.rows,
        loss_name=objective.loss.name,
        metric_name=metric.loss.name,
        minimum=tuple(model.theta(objective.minimum).tolist()),
        eta_limit=objective.eta_limit,
        outcome="diverged" if blowing_up and outcome == "max-steps" else outcome,
        verdict=judge(objective, positions, losses, blowing_up),
    )
