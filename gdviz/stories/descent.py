"""What may truly be said of a run. Each property is the key of a caption that its trace bears out."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.experiment import Run, Study
from gdviz.locales import Language
from gdviz.notation import Notation
from gdviz.optim.verdict import ROUNDING, at_minimum, turns_back
from gdviz.problem import BAD_CONDITION
from gdviz.script import Beat

_STEPS_EXAMINED = 300


@dataclass(frozen=True)
class Story:
    study: Study
    language: Language
    symbol: str
    index: int = 0
    """The run that is spoken of."""

    @property
    def run(self) -> Run:
        return self.study.runs[self.index]

    @cached_property
    def notation(self) -> Notation:
        style = self.index if self.run.style is None else self.run.style
        return Notation(self.run, self.language, self.symbol, style, alone=not self.compares)

    @cached_property
    def each(self) -> list["Story"]:
        """The story of each run."""
        return [replace(self, index=index) for index in range(len(self.study.runs))]

    def about(self, study: Study) -> "Story":
        return replace(self, study=study, index=0)

    @property
    def compares(self) -> bool:
        return len(self.study.runs) > 1

    @property
    def steps(self) -> int:
        return self.study.lead.trace.steps

    @property
    def starts_differ(self) -> bool:
        return any((run.trace.position[0] != self.run.trace.position[0]).any() for run in self.study.runs)

    @property
    def start(self) -> str:
        return "starts" if self.starts_differ else "start"

    @property
    def guess(self) -> str:
        return "guess-plainly" if self.compares else "guess"

    @property
    def beyond_the_minimum(self) -> Array:
        start = self.run.trace.position[0]
        return np.asarray(start + 1.4 * (self.run.objective.minimum - start))

    def conclusion(self, reveal: Set[str] = frozenset(), hide: Set[str] = frozenset()) -> Iterator[Beat]:
        """How the run ended; of several, how each one did and which did best."""
        if not self.compares:
            yield Beat(say=self.verdict, reveal=reveal, hide=hide, seconds=1.3)
            return
        for story in self.each:
            yield Beat(say=story.in_brief, run=story.index)
            if story.index == 0:
                yield Beat(reveal=reveal, hide=hide, seconds=1.3)
        yield from self.ranking()

    def ranking(self, *, by_loss: bool = False) -> Iterator[Beat]:
        """Names the run that did best, unless there is a tie."""
        runs = self.study.runs
        if not by_loss and any(run.arrival is not None for run in runs):
            costs = [
                (run.batching.size if self.study.by_rows else 1) * run.arrival
                if run.arrival is not None
                else np.inf
                for run in runs
            ]
            key = "first-there"
        else:
            costs, key = [run.trace.loss[-1] for run in runs], "lowest-loss"
        best, second = np.argsort(costs)[:2]
        if costs[best] < costs[second] and runs[best].trace.verdict != "diverging":
            yield Beat(say=key, run=int(best))

    @property
    def batch_kind(self) -> str:
        batching = self.run.batching
        return "kind-full" if batching.is_full else "kind-one" if batching.size == 1 else "kind-mini"

    @property
    def stride(self) -> str:
        """How this run's η compares with what its landscape needs."""
        if self.run.known_by == ("start",):
            return "stride-elsewhere"
        verdict = self.run.trace.verdict
        if verdict == "diverging" or (not self.run.is_noisy and (self.jumps or verdict == "oscillating")):
            return "stride-long"
        return {"on-its-way": "stride-short", "oscillating": "stride-any"}.get(verdict, "stride-right")

    @property
    def in_brief(self) -> str:
        verdict = self.run.trace.verdict
        if verdict == "oscillating" and self.run.is_noisy:
            return "brief-jitter" if self.ends_close else "brief-wanders"
        if verdict == "at-minimum" and self.habit_alone == "zigzagging":
            return "brief-zigzags-in"
        return f"brief-{verdict}"

    @property
    def ends_close(self) -> bool:
        """Whether the last two points are nine tenths of the way to the minimum, or the loss is."""
        run, steps = self.run, self.run.trace.steps
        excess = run.trace.loss - run.objective.least
        by_loss = run.is_noisy and excess[-2:].max() < 0.1 * excess[0]
        return bool(by_loss or min(map(self._covered, (max(steps - 1, 0), steps))) > 0.9)

    def first_steps(self, count: int) -> range:
        return range(1, min(count, self.steps) + 1)

    @property
    def shape(self) -> str:
        """What the model looks like."""
        return "line" if self.run.problem.fit.model.features == 1 else "plane"

    @property
    def landscape(self) -> str:
        """What the loss looks like."""
        squared = self.run.objective.curvatures is not None
        if self.run.coordinates.dimensions == 1:
            return "parabola" if squared else "curve"
        return "bowl"

    @cached_property
    def starts_at_minimum(self) -> bool:
        trace = self.run.trace
        return at_minimum(self.run.objective, trace.position[0], trace.position[0], trace.loss[0])

    @property
    def downhill(self) -> str:
        if self.starts_at_minimum and not self.starts_differ:
            return "no-way-down"
        if self.run.coordinates.dimensions > 1:
            return "arrow"
        return "slopes" if self.starts_differ else self.slope_sign

    @property
    def first_move(self) -> str | None:
        trace = self.run.trace
        if not trace.steps or self.starts_at_minimum:
            return None
        return "moves-right" if trace.gradient[0, 0] < 0 else "moves-left"

    @property
    def slope_sign(self) -> str:
        if self.starts_at_minimum:
            return "no-way-down"
        return "slope-negative" if self.run.slope(0)[0] < 0 else "slope-positive"

    @cached_property
    def _moving_steps(self) -> int:
        """How many steps there are before only rounding is left to change the loss."""
        run = self.run
        settled = run.trace.loss[:-1] - run.objective.least <= ROUNDING * run.objective.baseline
        return int(settled.argmax()) if settled.any() else run.trace.steps

    @cached_property
    def _overshoots(self) -> Mask:
        steps = np.unique(np.linspace(0, self._moving_steps - 1, _STEPS_EXAMINED).astype(int))
        steps = steps[: self._moving_steps]
        return np.array([turns_back(self.run.slope(k), self.run.slope(k + 1)) for k in steps], bool)

    @property
    def any_jumps(self) -> bool:
        """Whether the slope would flicker if it were drawn through all the steps."""
        return self.compares or self.run.is_noisy or self.jumps

    @property
    def jumps(self) -> bool:
        """Whether most steps overshoot."""
        return bool(2 * self._overshoots.sum() > len(self._overshoots))

    @property
    def first_step(self) -> str | None:
        if not self._moving_steps or self.starts_at_minimum or self.compares or self.run.is_noisy:
            return None
        if not self._overshoots[0]:
            return "first-step-short"
        return "first-step-higher" if self.run.trace.loss[1] > self.run.trace.loss[0] else "first-step-over"

    @property
    def rule(self) -> str | None:
        if not self.steps:
            return None
        if any(run.is_noisy for run in self.study.runs):
            return "rule-batches"
        return "rule-slope" if self.run.coordinates.dimensions == 1 else "rule-gradient"

    @property
    def habit(self) -> str | None:
        return "comparing" if self.compares else self.habit_alone

    @cached_property
    def habit_alone(self) -> str | None:
        """What this run's steps have in common."""
        trace, count = self.run.trace, self._moving_steps
        if count < 2 or self.starts_at_minimum:
            return None
        if self.run.is_noisy:
            return "noisy"
        changes = np.diff(trace.loss[: count + 1])
        if trace.verdict == "diverging":
            return "climbing" if (changes > 0).all() else "climbing-later"
        if trace.schedule != "constant":
            return "scheduled"
        if (changes >= 0).any():
            if self.jumps:
                return "bouncing"
            return "hopping-later" if self._overshoots.any() else "stepping"
        if self._overshoots.all():
            return "zigzagging"
        if trace.verdict != "at-minimum" and self._covered(5) < 0.15:
            return "creeping"
        lengths = np.abs(trace.gradient[:count]).max(axis=1)
        return "shrinking" if lengths[-1] < lengths[0] / 2 and not self.jumps else "falling"

    @property
    def fitting(self) -> str | None:
        """The same, told of the line or the plane."""
        if self.habit in ("shrinking", "falling"):
            return f"tilting-{self.shape}"
        if self.habit in ("zigzagging", "bouncing"):
            return f"swinging-{self.shape}"
        return f"flailing-{self.shape}" if self.habit == "climbing" else self.habit

    def _covered(self, step: int) -> float:
        """The share of the way to the minimum that is behind at this step."""
        ends = self.run.trace.position[[0, min(step, self.run.trace.steps)]]
        first, later = np.linalg.norm(ends - self.run.objective.minimum, axis=1)
        return float(1 - later / first) if first else 0.0

    @property
    def side_of_limit(self) -> str:
        limit = self.run.trace.eta_limit
        if limit is None:
            return "no-limit"
        if abs(self.run.eta / limit - 1) < 1e-9:
            return "at-limit"
        return "above-limit" if self.run.eta > limit else "below-limit"

    @property
    def ends_near_the_data(self) -> bool:
        objective = self.run.objective
        return any(
            run.trace.loss[-1] <= 3 * max(objective.baseline, objective.least) for run in self.study.runs
        )

    @property
    def limit(self) -> str:
        if self.run.trace.eta_limit is None:
            return "no-limit"
        if any(run.is_noisy for run in self.study.runs):
            return "limit-batches"
        return "limit" if self.run.coordinates.dimensions == 1 else "limit-steepest"

    @property
    def verdict(self) -> str:
        trace = self.run.trace
        if trace.verdict == "diverging":
            return "diverges" if self.side_of_limit == "above-limit" else "blows-up"
        if trace.verdict == "at-minimum":
            if self.run.is_noisy and self.steps:
                return "jitters"
            return "began-at-minimum" if self.starts_at_minimum else "at-minimum"
        if trace.verdict == "in-another-valley":
            return "other-valley"
        if not self.steps:
            return "no-steps"
        if self.run.is_noisy and trace.verdict == "oscillating":
            return "jitters" if self.ends_close else "wanders"
        if self.side_of_limit == "above-limit" and trace.schedule == "constant":
            return "will-diverge"
        if trace.outcome == "converged":
            return "stopped-early"
        if trace.verdict == "oscillating":
            if self.side_of_limit == "below-limit":
                return "settling"
            if not self.run.objective.has_bounded_slope or self.habit == "zigzagging":
                return "unsettled"
            return "hopping" if self.ends_close else "bounded"
        room_to_grow = (
            trace.eta_limit is not None and self.run.eta < trace.eta_limit / 8 and not self.run.is_noisy
        )
        if room_to_grow:
            return "too-slow"
        narrow = trace.eta_limit is not None and self.run.problem.fit.model.condition > BAD_CONDITION
        return "narrow-valley" if narrow and self.steps >= 100 else "on-its-way"
