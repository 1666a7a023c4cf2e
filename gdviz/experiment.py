"""From settings to recorded runs: fill in what was left open, and descend."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.catalog import SceneInfo
from gdviz.choices import Choices
from gdviz.errors import GdvizError, Misfit, NoEffect
from gdviz.inputs.dataset import Dataset
from gdviz.optim import tuning
from gdviz.optim.batching import RANDOM_ORDERS, Batching
from gdviz.optim.loop import NEVER, Stopping, record
from gdviz.optim.model import Coordinates
from gdviz.optim.objective import Objective
from gdviz.optim.trace import Trace
from gdviz.optim.verdict import near_minimum
from gdviz.problem import Problem, pose
from gdviz.settings import COMPARABLE, MOST_RUNS, MOST_SLIDER_STOPS, MOST_STEPS, RunSettings, Settings, flag

STEPS_FOR_A_STOPPING_RULE = 10_000
MOST_RECORDED_VALUES = 20_000_000
MOST_ROW_PASSES = 50_000_000_000
"""Of rows × steps, for a loss that needs every row at every step."""


@dataclass(frozen=True, eq=False)
class Run:
    """A trace, with the problem that it was recorded on."""

    problem: Problem
    eta: float
    batching: Batching
    stopping: Stopping
    trace: Trace
    known_by: tuple[str, ...] = ()
    """The settings that tell it from the other runs of its study."""
    letter: str = ""
    style: int | None = None
    """Its colour and marker, if not those of its place in the study."""

    @property
    def data(self) -> Dataset:
        return self.problem.data

    @property
    def objective(self) -> Objective:
        return self.problem.objective

    @property
    def coordinates(self) -> Coordinates:
        return self.objective.coordinates

    @property
    def is_noisy(self) -> bool:
        return not self.batching.is_full

    @cached_property
    def arrival(self) -> int | None:
        """The step from which the run stays at the minimum."""
        trace = self.trace
        if trace.verdict != "at-minimum":
            return None
        away = np.flatnonzero(~near_minimum(self.objective, trace.position[0], trace.position, trace.loss))
        return int(away[-1]) + 1 if away.size else 0

    def slope(self, step: int) -> Array:
        """The gradient of the full loss at any recorded point, the last one included."""
        trace = self.trace
        if step < trace.steps and not self.is_noisy:
            return np.asarray(trace.gradient[step])
        return self.objective.gradient(trace.position[step])


@dataclass(frozen=True, eq=False)
class Study:
    """Runs on one problem that are shown together."""

    settings: RunSettings
    problem: Problem
    runs: tuple[Run, ...]
    notes: tuple[str, ...] = ()

    def vary(self, **changes: Any) -> "Study":
        """Other runs on the same problem. The changes are in the form that `RunSettings` holds."""
        return _study(replace(self.settings, **changes), self.problem)

    def of(self, *runs: Run) -> "Study":
        return replace(self, runs=runs)

    def one_by_one(self) -> list["Study"]:
        """Each run of a comparison of one setting as a study of its own, η from small to large."""
        (name,) = self.runs[0].known_by
        pairs = sorted(
            zip(getattr(self.settings, name), self.runs, strict=True),
            key=lambda pair: pair[1].eta * (name == "eta"),
        )
        alone: list[tuple[dict[str, Any], Run]] = [({name: (value,)}, run) for value, run in pairs]
        return [
            replace(self, settings=replace(self.settings, **change), runs=(replace(run, known_by=()),))
            for change, run in alone
        ]

    @property
    def lead(self) -> Run:
        """The run whose steps are the clock."""
        return max(self.runs, key=lambda run: run.trace.steps)

    @property
    def by_rows(self) -> bool:
        """Whether the runs keep pace by rows seen, rather than step for step."""
        return self.settings.steps is None and len({run.batching.size for run in self.runs}) > 1

    def follow(self, run: Run, clock: float) -> float:
        """The step that a run has reached when the lead is at `clock`."""
        if not self.by_rows or run.batching.size == self.lead.batching.size:
            return min(clock, run.trace.steps)
        if clock >= self.lead.trace.steps:
            return run.trace.steps
        lead, own = self.lead.batching, run.batching
        epochs, batches = divmod(clock, lead.steps_an_epoch)
        whole = int(batches)
        rows = whole * lead.size + (batches - whole) * min(lead.size, lead.rows - whole * lead.size)
        done, into = divmod(rows, own.size)
        # A run stands still until it has read nearly all of its batch.
        moving = max(0.0, 6 * into / min(own.size, own.rows - done * own.size) - 5)
        return min(epochs * own.steps_an_epoch + done + moving, run.trace.steps)


def perform(settings: Settings, scene: SceneInfo, choices: Choices | None = None) -> Study:
    compared = [name for name in COMPARABLE if len(getattr(settings, name)) > 1]
    if settings.slider and (
        len(compared) != 1 or len(set(values := getattr(settings, compared[0]))) < len(values)
    ):
        raise NoEffect(
            "--slider needs different values of one setting, as in --eta 0.02 --eta 0.1 --eta 0.2.", "slider"
        )
    most = MOST_SLIDER_STOPS if settings.slider else MOST_RUNS
    if compared and not (scene.compares or settings.slider):
        raise Misfit(f"{scene.name} shows one run. Give {flag(compared[0])} once.", *compared)
    if (count := np.prod([len(getattr(settings, name)) for name in compared])) > most:
        raise GdvizError(f"that makes {count} runs, and the limit is {most}. Compare fewer values.")
    study = _study(settings, pose(settings, scene, choices or Choices()))
    if not any(run.is_noisy for run in study.runs) and "batch_size" not in scene.defaults:
        for name in ("order", "seed"):
            if getattr(settings, name) is not None:
                raise NoEffect(
                    f"{flag(name)} has no effect when each step uses every row. Add --batch-size.", name
                )
    if settings.seed is not None and settings.order not in (None, *RANDOM_ORDERS):
        raise NoEffect(f"--seed has no effect on the order '{settings.order}'. Leave it out.", "seed")
    return study


def _study(settings: RunSettings, problem: Problem) -> Study:
    objective, rows = problem.objective, problem.objective.coordinates.rows
    notes = list(problem.notes)
    batchings = [
        Batching(rows, _batch_size(size, rows), settings.value("order"), settings.value("seed"))
        for size in settings.batch_size
    ]
    if any(isinstance(size, int) and size > rows for size in settings.batch_size):
        notes.append(f"the data has only {rows} rows, so a larger batch is all of them.")
    starts = [problem.start(settings, given) for given in settings.start or [None]]
    # A named η is worked out once, so that the runs differ only in what was repeated.
    smallest = min(batchings, key=lambda batching: batching.size)
    numbers = [eta for eta in settings.eta if not isinstance(eta, str)]
    if len(numbers) < len(settings.eta):
        numbers = problem.choices.settle(
            settings,
            "eta",
            (len(settings.eta),),
            lambda: [
                tuning.named_eta(eta, objective, starts[0], smallest) if isinstance(eta, str) else eta
                for eta in settings.eta
            ],
        )
    etas = list(zip(settings.eta, numbers, strict=True))
    stopping = Stopping(settings.stop_loss, settings.stop_change, settings.stop_gradient)
    plans = list(product(etas, batchings, settings.schedule, starts))
    known_by = tuple(name for name in COMPARABLE if len(getattr(settings, name)) > 1)
    work_out = partial(_lengths, settings, objective, plans, stopping)
    left_open = settings.steps is None and settings.epochs is None
    lengths = problem.choices.settle(settings, "steps", (len(plans),), work_out) if left_open else work_out()
    _check_limits(problem, lengths)
    runs = []
    for ((name, eta), batching, schedule, start), steps in zip(plans, lengths, strict=True):
        descend = partial(
            record,
            objective,
            start,
            eta,
            batching=batching,
            schedule=schedule,
            metric=problem.metric,
            stopping=stopping,
            parameters=problem.parameters,
        )
        trace = descend(steps)
        if left_open and schedule == "constant" and trace.verdict == "diverging" and not batching.is_full:
            blown = np.flatnonzero(trace.loss / 1000 > max(trace.loss[0], objective.baseline))
            trace = descend(int(blown[0])) if blown.size else trace
        if trace.verdict == "diverging" and trace.eta_limit:
            cure = f"On this data it shrinks for η below {trace.eta_limit:.4g}"
            cure += "" if batching.is_full else ", and batches can need less"
            notes.append(f"the loss grows at η = {eta:g}. {cure}.")
        if name == "diverging" and objective.has_bounded_slope:
            notes.append(
                f"{objective.name} cannot blow up, so η = {eta:g} gives a large oscillation instead."
            )
        runs.append(Run(problem, eta, batching, stopping, trace, known_by))
    said = tuple(dict.fromkeys(notes))
    return Study(
        settings, problem, tuple(replace(run, trace=replace(run.trace, notes=said)) for run in runs), said
    )


def _batch_size(size: int | str, rows: int) -> int:
    named = {"full": rows, "mini": min(32, max(2, rows // 8))}
    return min(named[size] if isinstance(size, str) else size, rows)


_Plan = tuple[tuple[float | str, float], Batching, str, Array]


def _lengths(
    settings: RunSettings, objective: Objective, plans: list[_Plan], stopping: Stopping
) -> list[int]:
    """Each run's number of steps. Runs get the same steps or epochs, but one that blows up is cut short."""
    if settings.steps is not None:
        return [settings.steps] * len(plans)
    epochs = settings.epochs
    if epochs is None and any(not batching.is_full for _, batching, _, _ in plans):
        epochs = max(
            tuning.automatic_epochs(objective, eta, batching)
            for (_, eta), batching, _, _ in plans
            if not batching.is_full
        )
        if len({batching.size for _, batching, _, _ in plans}) > 1 and objective.coordinates.rows <= 100_000:
            epochs = max(epochs, 3)
    if epochs is not None:
        return [epochs * batching.steps_an_epoch for _, batching, _, _ in plans]
    if stopping != NEVER:
        return [STEPS_FOR_A_STOPPING_RULE] * len(plans)
    own = [
        (tuning.SLOW_STEPS, False)
        if name == "slow"
        else tuning.automatic_steps(objective, start, eta, schedule)
        for (name, eta), _, schedule, start in plans
    ]
    # A run that creeps does not set the length, if another one ends.
    lasting = [steps for steps, blows_up in own if not blows_up]
    common = max([steps for steps in lasting if steps <= 8 * max(min(lasting), 15)], default=0)
    return [steps if blows_up else common for steps, blows_up in own]


def _check_limits(problem: Problem, lengths: list[int]) -> None:
    coordinates = problem.objective.coordinates
    most = min(MOST_STEPS, MOST_RECORDED_VALUES // coordinates.dimensions)
    if problem.objective.reads_every_row or problem.metric.reads_every_row:
        most = min(most, MOST_ROW_PASSES // coordinates.rows)
    if max(lengths) > most:
        raise GdvizError(
            f"that takes {max(lengths)} steps, and here the limit is {most}. Lower --steps or --epochs."
        )
