"""A run before it is recorded, and how many steps it gets."""

from collections.abc import Hashable
from typing import NamedTuple

from gdviz.arrays import Array
from gdviz.config.settings import MOST_STEPS, RunSettings
from gdviz.errors import GdvizError
from gdviz.experiments.problem import Problem
from gdviz.optim import tuning
from gdviz.optim.batching import Batching
from gdviz.optim.eta import SLOW_STEPS
from gdviz.optim.fitting import DataObjective
from gdviz.optim.loop import NEVER, Stopping, record
from gdviz.optim.reach import affordable_steps, has_converged, rebound
from gdviz.optim.rules import Rule
from gdviz.optim.schedules import Schedule
from gdviz.optim.trace import Trace

STEPS_FOR_A_STOPPING_RULE = 10_000
MOST_RECORDED_VALUES = 20_000_000
MOST_ROW_PASSES = 50_000_000_000
"""The limit on rows × steps, for a loss that needs every row at every step."""


class Plan(NamedTuple):
    rule: Rule
    eta_as_given: float | str
    eta: float
    batching: Batching
    schedule: Schedule
    start: Array
    rule_key: Hashable = None
    """What tells its rule from others. A user's rule need not be hashable itself."""

    def record(self, problem: Problem, steps: int, stopping: Stopping) -> Trace:
        key = (self.rule_key, self.eta, self.batching, self.schedule, self.start.tobytes(), steps, stopping)
        if key not in problem.recorded:
            trace = record(
                problem.objective,
                self.start,
                self.eta,
                steps,
                rule=self.rule,
                batching=self.batching,
                schedule=self.schedule,
                metric=problem.metric,
                stopping=stopping,
                parameters=problem.parameters,
            )
            problem.recorded[key] = problem.with_model_details(trace)
        return problem.recorded[key]


def step_counts(plans: list[Plan], settings: RunSettings, problem: Problem, stopping: Stopping) -> list[int]:
    """Each run's number of steps. Runs get the same steps or epochs, but one that blows up is cut short."""
    if settings.steps is not None:
        return [settings.steps] * len(plans)
    epochs, objective = settings.epochs, problem.objective
    if epochs is None and (noisy := [plan for plan in plans if not plan.batching.is_full]):
        epochs = max(tuning.automatic_epochs(objective, plan.eta, plan.batching, plan.rule) for plan in noisy)
        if len({plan.batching.size for plan in plans}) > 1 and objective.coordinates.rows <= 100_000:
            epochs = max(epochs, 3)
    if epochs is not None:
        return [epochs * plan.batching.steps_an_epoch for plan in plans]
    if stopping != NEVER:
        return [STEPS_FOR_A_STOPPING_RULE] * len(plans)
    own = [
        (SLOW_STEPS, False)
        if plan.eta_as_given == "slow"
        else tuning.automatic_steps(objective, plan.start, plan.eta, plan.schedule, plan.rule)
        for plan in plans
    ]
    if getattr(settings, "slider", False):  # Each run has a clip of its own.
        return [steps for steps, _ in own]
    # A run that creeps does not set the length, if another one ends.
    lasting = [(plan, steps) for plan, (steps, blows_up) in zip(plans, own, strict=True) if not blows_up]
    ends = [
        steps for plan, steps in lasting if len(plans) == 1 or not _is_a_restless_model(plan, problem, steps)
    ]
    patience = 15 if len(settings.optimizer) == 1 else 100
    most = 8 * max(min(ends, default=MOST_STEPS), patience)
    common = max([steps for _, steps in lasting if steps <= most], default=0)
    return [steps if blows_up else common for steps, blows_up in own]


def _is_a_restless_model(plan: Plan, problem: Problem, steps: int) -> bool:
    """Its run is short only because it bounces, and the others need time to show that they do better."""
    if not problem.is_a_richer_model:
        return False
    losses = plan.record(problem, steps, NEVER).loss
    return rebound(losses[steps // 2 :]) > 0.01 * problem.objective.baseline


def steps_to_train(plans: list[Plan], problem: Problem, counts: list[int]) -> list[int]:
    """The same counts, or several times as many if a model needs them under an η that gdviz chose."""
    if (
        len(plans) > 1
        or plans[0].eta_as_given not in ("good", "fast")
        or not (problem.is_a_richer_model or problem.held_out)
    ):
        return counts
    (plan,), (steps,), objective = plans, counts, problem.loss
    most = min(18_000, affordable_steps(objective, 60_000) // 3)
    while 2 * steps <= most:
        trace = plan.record(problem, steps, NEVER)
        # A network can rest on a plateau, at the height of guessing, before it begins to learn.
        is_on_a_plateau = (
            not (objective.is_convex or objective.penalty) and trace.loss[-1] > 0.9 * objective.baseline
        )
        if has_converged(objective, trace, not plan.batching.is_full) and not is_on_a_plateau:
            break
        longer = min(3 * steps, most)
        if plan.record(problem, longer, NEVER).loss[-1] > trace.loss[-1] + 0.1 * objective.baseline:
            break  # A long run can end badly, as when a step kills its units.
        steps = longer
    return [steps]


def check_limits(problem: Problem, steps: int) -> None:
    coordinates = problem.objective.coordinates
    most = min(MOST_STEPS, MOST_RECORDED_VALUES // coordinates.dimensions)
    if problem.objective.reads_every_row or problem.metric.reads_every_row:
        is_plain_fit = isinstance(problem.objective, DataObjective)
        most = min(
            most, MOST_ROW_PASSES // coordinates.rows // (1 if is_plain_fit else coordinates.dimensions)
        )
    if problem.held_out:
        most = min(most, MOST_ROW_PASSES // len(problem.held_out.rows) // coordinates.dimensions)
    if steps > most:
        raise GdvizError(
            f"that takes {steps} steps, and here the limit is {most}. Lower --steps or --epochs."
        )


def rows_in_a_batch(size: int | str, rows: int) -> int:
    named = {"full": rows, "mini": min(32, max(2, rows // 8))}
    return min(named[size] if isinstance(size, str) else size, rows)
