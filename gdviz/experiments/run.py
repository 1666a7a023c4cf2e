"""One recorded run, with the problem that it was recorded on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.data.dataset import Dataset
from gdviz.experiments.problem import Problem
from gdviz.optim.batching import Batching
from gdviz.optim.loop import Retrace, Stopping
from gdviz.optim.model import Coordinates
from gdviz.optim.objective import Objective
from gdviz.optim.rules import PLAIN, Rule
from gdviz.optim.trace import Trace
from gdviz.optim.verdict import begins_at_rest, near_minimum


@dataclass(frozen=True, eq=False)
class Run:
    problem: Problem
    eta: float
    batching: Batching
    stopping: Stopping
    trace: Trace
    rule: Rule = PLAIN
    known_by: tuple[str, ...] = ()
    """The settings that tell it from the other runs of its study."""
    eta_as_given: float | str = ""
    letter: str = ""
    style: int | None = None
    """Its colour and marker, if not those of its place in the study."""
    original: "Run | None" = None
    """The run that this is a projection of, if gdviz made that itself."""

    @property
    def data(self) -> Dataset:
        """For the code that only ever meets data."""
        assert self.problem.data is not None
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

    @property
    def is_plain(self) -> bool:
        return self.rule == PLAIN

    @property
    def is_recorded(self) -> bool:
        return isinstance(self.rule, Retrace)

    @cached_property
    def goal(self) -> Array:
        """The minimum nearest its end; failing that a local one, or the lowest point that is known."""
        trace = self.trace
        end, objective = trace.position[0 if trace.verdict == "diverging" else -1], self.objective
        if not objective.optima and objective.domain is None:
            return np.asarray(trace.position[trace.loss.argmin()])
        goal = objective.goal_near(end) if objective.optima else objective.local_minimum_near(end)
        return objective.minimum if goal is None else goal

    @cached_property
    def arrival(self) -> int | None:
        """The step from which the run stays at the minimum."""
        trace = self.trace
        if trace.verdict != "at-minimum":
            return None
        away = np.flatnonzero(
            ~near_minimum(self.objective, self.goal, trace.position[0], trace.position, trace.loss)
        )
        return int(away[-1]) + 1 if away.size else 0

    @cached_property
    def starts_at_minimum(self) -> bool:
        """Also true at any other point where the gradient is zero."""
        return begins_at_rest(self.objective, self.trace.position[0]) or not self.slope(0).any()

    @cached_property
    def unmet_name(self) -> str | None:
        """What its η was named for and does not do: "descends", "oscillates" or "diverges"."""
        trace, name = self.trace, self.eta_as_given
        if not isinstance(name, str) or not name or not trace.has_constant_eta or self.starts_at_minimum:
            return None
        climbs = trace.loss[-1] > trace.loss[0]
        if name in ("slow", "good", "fast"):
            return "descends" if climbs and (trace.verdict == "diverging" or trace.steps > 20) else None
        if trace.eta_limit is not None or trace.steps < 3:
            return None
        if name == "diverging":
            is_climbing = (np.diff(trace.loss[-4:]) > 0).all() and trace.loss[-1] == trace.loss.max()
            return None if is_climbing or (climbs and trace.verdict == "diverging") else "diverges"
        signs = np.sign(np.diff(trace.position, axis=0))
        return None if (signs[1:] * signs[:-1] < 0).any() else "oscillates"

    def slope(self, step: int) -> Array:
        """The gradient of the full loss at any recorded point, the last one included."""
        trace = self.trace
        if step < trace.steps and not self.is_noisy:
            return np.asarray(trace.gradient[step])
        return self.objective.gradient(trace.position[step])
