"""Runs that are shown together, and recording them: fill in what was left open, and descend."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import product
from typing import Any, TypeVar, cast

import numpy as np

from gdviz.arrays import Array
from gdviz.config.parsers import Supplied
from gdviz.config.settings import COMPARABLE, RunSettings
from gdviz.experiments.notes import notes_on
from gdviz.experiments.plans import Plan, check_limits, rows_in_a_batch, step_counts, steps_to_train
from gdviz.experiments.problem import Problem
from gdviz.experiments.run import Run
from gdviz.optim.batching import Batching
from gdviz.optim.eta import named_eta
from gdviz.optim.loop import NEVER, Retrace, Stopping
from gdviz.optim.rules import RULES, Rule
from gdviz.optim.schedules import CONSTANT, Schedule

Number = TypeVar("Number", int, float)


@dataclass(frozen=True, eq=False)
class Study:
    """Runs on one problem that are shown together."""

    settings: RunSettings
    problem: Problem
    runs: tuple[Run, ...]
    notes: tuple[str, ...] = ()
    _varied: list[tuple[str | None, Problem, "Study"]] = field(default_factory=list, repr=False)
    """What `vary` has recorded. A worker or a preview builds the scene again, and asks for the same."""

    def has_the_runs_of(self, settings: RunSettings) -> bool:
        return all(
            getattr(self.settings, each.name) == getattr(settings, each.name) for each in fields(RunSettings)
        )

    def vary(self, **changes: Any) -> "Study":
        """Other runs on the same problem. The changes are in the form that `RunSettings` holds."""
        if (etas := self.settings.eta_each) and changes.keys() & {"eta", "optimizer"}:
            changes = {"eta": etas[:1], **changes, "eta_each": None}
        # A comparison that sets its own length, or asks for an automatic one, keeps none of the recipe's.
        part = None if "steps" in changes else " ".join(sorted(changes))
        settings = replace(self.settings, **changes)
        for its_part, problem, study in self._varied:
            if its_part == part and problem is self.problem and study.has_the_runs_of(settings):
                return replace(study, settings=settings)
        self._varied.append((part, self.problem, study := _study(settings, self.problem, part)))
        return study

    def had_eta(self, name: str) -> bool:
        """Whether the clip that is being made again added a run with this named η."""
        return bool(self.problem.derived.recall(replace(self.settings, eta=(name,)), "eta", "eta"))

    def standardized(self) -> "Study":
        """The same runs from the same starts, on standardized features."""
        starts = (run.coordinates.descended(run.trace.theta[0]).tolist() for run in self.runs)
        settings = replace(self.settings, scale="standard", start=tuple(dict.fromkeys(map(tuple, starts))))
        return _study(settings, self.problem.standardized)

    def of(self, *runs: Run) -> "Study":
        return replace(self, runs=runs)

    def one_by_one(self) -> list["Study"]:
        """Each run of a comparison of one setting as a study of its own, η from small to large."""
        (name,) = self.runs[0].known_by
        pairs = list(zip(getattr(self.settings, name), self.runs, strict=True))
        if name == "eta":
            pairs.sort(key=lambda pair: pair[1].eta)
        studies = []
        for value, run in pairs:
            changes: dict[str, Any] = {name: (value,)}
            if self.settings.eta_each:
                changes |= {"eta": (run.eta,), "eta_each": None}
            alone = replace(run, known_by=())
            studies.append(Study(replace(self.settings, **changes), run.problem, (alone,), self.notes))
        return studies

    @property
    def compares(self) -> bool:
        return len(self.runs) > 1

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


def record_study(settings: RunSettings, problem: Problem) -> Study:
    return _study(settings, problem) if problem.path is None else _retraced(settings, problem, problem.path)


def _study(settings: RunSettings, problem: Problem, part: str | None = "") -> Study:
    """`part` names a comparison that a scene adds. It is empty for the runs that were asked for."""
    known_by, runs, notes = tuple(name for name in COMPARABLE if len(getattr(settings, name)) > 1), [], []
    losses: list[tuple[str, ...]] = [(loss,) for loss in settings.loss] or [()]
    models = [
        replace(settings, degree=(degree,), l1=(l1,), l2=(l2,), loss=loss)
        for degree, l1, l2, loss in product(settings.degree, settings.l1, settings.l2, losses)
    ]
    for each, its_problem in [(each, problem.with_model_of(each)) for each in models]:
        own_runs, own_notes = _runs(each, its_problem, known_by, part)
        runs += own_runs
        notes += own_notes
    return _with_notes(settings, runs[0].problem, runs, notes)


def _runs(
    settings: RunSettings, problem: Problem, known_by: tuple[str, ...], part: str | None
) -> tuple[list[Run], list[str]]:
    """The runs of one model, and notes on them."""
    objective, rows = problem.objective, problem.objective.coordinates.rows
    notes = list(problem.notes)
    batchings = [
        Batching(rows, rows_in_a_batch(size, rows), settings.value("order"), settings.value("seed"))
        for size in settings.batch_size
    ]
    if any(isinstance(size, int) and size > rows for size in settings.batch_size):
        notes.append(f"the data has only {rows} rows, so a larger batch is all of them.")
    if settings.steps or settings.epochs:  # Before any trial runs.
        check_limits(
            problem, settings.steps or (settings.epochs or 0) * max(each.steps_an_epoch for each in batchings)
        )
    starts = [problem.start(settings, given) for given in settings.start or [None]]
    # A named η is worked out once, so that the runs differ only in what was repeated.
    smallest = min(batchings, key=lambda batching: batching.size)
    rules = map(partial(rule_named, settings), settings.optimizer)
    wanted = list(
        zip(rules, settings.eta_each, strict=True) if settings.eta_each else product(rules, settings.eta)
    )

    def rates() -> list[float]:
        return [
            named_eta(eta, objective, starts[0], smallest, rule) if isinstance(eta, str) else eta
            for rule, eta in wanted
        ]

    def chosen(name: str, count: int, work_out: Callable[[], list[Number]]) -> list[Number]:
        """A value for each of `count` runs: the recipe's, or a new one."""

        def kept_or_new() -> list[Number]:
            if part is None or not (kept := problem.derived.recall(settings, name, part)):
                return work_out()
            return list(kept) if len(kept) == count else [max(kept)] * count

        values = problem.derived.value_for(settings, name, (count,), kept_or_new)
        if part is not None:
            problem.derived.keep(settings, name, values, part)
        return values

    any_named = any(isinstance(eta, str) for _, eta in wanted)
    etas = chosen("eta", len(wanted), rates) if any_named else rates()
    supplied = {id(each.content): each for each in settings.optimizer if isinstance(each, Supplied)}
    plans = [
        Plan(rule, name, eta, batching, schedule, start, supplied.get(id(rule), rule))
        for ((rule, name), eta), batching, schedule, start in product(
            zip(wanted, etas, strict=True), batchings, _schedules(settings), starts
        )
    ]
    stopping = Stopping(settings.stop_loss, settings.stop_change, settings.stop_gradient)
    left_open = settings.steps is None and settings.epochs is None

    def work_out() -> list[int]:
        counts = step_counts(plans, settings, problem, stopping)
        return steps_to_train(plans, problem, counts) if left_open and stopping == NEVER else counts

    lengths = chosen("steps", len(plans), work_out) if left_open else work_out()
    check_limits(problem, max(lengths))
    runs = []
    for plan, steps in zip(plans, lengths, strict=True):
        trace = plan.record(problem, steps, stopping)
        if (
            left_open
            and plan.schedule.is_constant
            and trace.verdict == "diverging"
            and not plan.batching.is_full
        ):
            blown = np.flatnonzero(trace.loss / 1000 > max(trace.loss[0], objective.baseline))
            trace = plan.record(problem, int(blown[0]), stopping) if blown.size else trace
        runs.append(
            Run(problem, plan.eta, plan.batching, stopping, trace, plan.rule, known_by, plan.eta_as_given)
        )
        notes += notes_on(runs[-1])
    if not part and "steps" in problem.derived.carried_over and runs[0].trace.verdict == "on-its-way":
        notes.append("kept the clip's number of steps, in which this run does not arrive. Raise --steps.")
    return runs, notes


def _schedules(settings: RunSettings) -> list[Schedule]:
    warmup = settings.warmup or 0
    return [
        Schedule("own", warmup, each.content) if isinstance(each, Supplied) else Schedule(each, warmup)
        for each in settings.schedule
    ]


def _with_notes(settings: RunSettings, problem: Problem, runs: list[Run], notes: list[str]) -> Study:
    said = tuple(dict.fromkeys(notes))
    return Study(
        settings, problem, tuple(replace(run, trace=replace(run.trace, notes=said)) for run in runs), said
    )


def rule_named(settings: RunSettings, name: str | Supplied) -> Rule:
    if isinstance(name, Supplied):
        return cast(Rule, name.content)
    given = {each.name: getattr(settings, each.name) for each in fields(RULES[name])}
    return cast(Rule, RULES[name](**{key: value for key, value in given.items() if value is not None}))


def _retraced(settings: RunSettings, problem: Problem, thetas: Array) -> Study:
    """The loss and the gradient are worked out along a recorded path; its η is not known."""
    coordinates = problem.objective.coordinates
    thetas = thetas[: None if settings.steps is None else settings.steps + 1]
    check_limits(problem, len(thetas) - 1)
    positions = np.array([coordinates.position(coordinates.descended(theta)) for theta in thetas])
    batching, rule = Batching(coordinates.rows, coordinates.rows), Retrace(positions)
    trace = Plan(rule, np.nan, np.nan, batching, CONSTANT, positions[0]).record(
        problem, len(thetas) - 1, Stopping()
    )
    notes = list(problem.notes)
    if trace.steps < len(thetas) - 1:
        notes.append(f"the path is cut at step {trace.steps}, after which its loss is not finite.")
    return _with_notes(settings, problem, [Run(problem, np.nan, batching, Stopping(), trace, rule)], notes)
