"""What may truly be said of a run. Each property is the key of a caption that its trace bears out."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.experiments.problem import BAD_CONDITION
from gdviz.experiments.run import Run
from gdviz.experiments.study import Study
from gdviz.narration.languages import Language
from gdviz.narration.notation import FunctionNotation, Notation
from gdviz.optim.rules import RULES
from gdviz.optim.verdict import ROUNDING, turns_back
from gdviz.storyboard.beats import Beat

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
        kind = Notation if self.has_data else FunctionNotation
        return kind(self.run, self.language, self.symbol, style, alone=not self.compares)

    @cached_property
    def each(self) -> list["Story"]:
        """The story of each run."""
        return [replace(self, index=index) for index in range(len(self.study.runs))]

    def about(self, study: Study) -> "Story":
        return replace(self, study=study, index=0)

    @property
    def compares(self) -> bool:
        return self.study.compares

    @property
    def steps(self) -> int:
        return self.study.lead.trace.steps

    @property
    def has_data(self) -> bool:
        return self.run.problem.data is not None

    @property
    def starts_differ(self) -> bool:
        return any((run.trace.position[0] != self.run.trace.position[0]).any() for run in self.study.runs)

    @property
    def start(self) -> str:
        return "starts" if self.starts_differ else "start" if self.run.objective.optima else "start-plainly"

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
        if len(runs) < 2:
            return
        if not by_loss and any(run.arrival is not None for run in runs):
            costs = [
                (run.batching.size if self.study.by_rows else 1) * run.arrival
                if run.arrival is not None
                else np.inf
                for run in runs
            ]
            key = "first-there"
        elif any(story._mishap == "runs-off" for story in self.each):
            exits = [story.run.objective.leaves(story.run.trace.position) for story in self.each]
            costs = [
                step or np.inf if story._mishap == "runs-off" else np.inf
                for step, story in zip(exits, self.each, strict=True)
            ]
            key = "first-out"
        else:
            costs, key = [run.trace.loss[-1] for run in runs], "lowest-loss"
        best, second = np.argsort(costs)[:2]
        if costs[best] < costs[second] and (key == "first-out" or runs[best].trace.verdict != "diverging"):
            yield Beat(say=key, run=int(best))

    @property
    def ends_alike(self) -> bool:
        """Whether all the runs have read the same number of rows."""
        return len({run.trace.rows_seen.max(initial=0) for run in self.study.runs}) == 1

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
        if any(
            earlier.stride == "stride-long" and earlier.run.eta < self.run.eta
            for earlier in self.each[: self.index]
        ):
            return "stride-any"
        if verdict == "diverging" or (not self.run.is_noisy and (self.jumps or verdict == "oscillating")):
            return "stride-long"
        return {"on-its-way": "stride-short", "oscillating": "stride-any"}.get(verdict, "stride-right")

    @property
    def in_brief(self) -> str:
        verdict = self.run.trace.verdict
        if self._mishap:
            return f"brief-{self._mishap}"
        if verdict == "oscillating" and self.run.is_noisy:
            return "brief-jitter" if self.ends_close else "brief-wanders"
        if verdict == "at-minimum" and self.habit_alone == "zigzagging":
            return "brief-zigzags-in"
        return f"brief-{verdict}"

    @cached_property
    def _mishap(self) -> str | None:
        """The ways in which only a run on a function can end."""
        trace, objective = self.run.trace, self.run.objective
        if objective.is_convex or trace.verdict in ("at-minimum", "in-another-valley"):
            return None
        above = trace.loss[[0, -1]] - objective.least
        is_lower = above[1] < (-1e-6 * objective.baseline if objective.optima else above[0])
        if is_lower and objective.leaves(trace.position[-1:]) is not None:
            return "runs-off"
        if trace.verdict == "diverging":
            is_high = trace.eta_limit is not None or above[1] > 20 * max(objective.baseline, above[0])
            return None if is_high else "undefined"
        assert objective.domain is not None
        tilt = np.abs(self.run.slope(trace.steps)) * np.ptp(objective.domain, axis=0)
        return "level" if tilt.max() < 1e-6 * objective.baseline else None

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

    @property
    def starts_at_minimum(self) -> bool:
        return self.run.starts_at_minimum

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
        settled = np.abs(run.trace.loss[:-1] - run.objective.least) <= ROUNDING * run.objective.baseline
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
        if "optimizer" in self.run.known_by:
            return "rules-differ"
        if not self.run.is_plain:
            return self.idea
        if any(run.is_noisy for run in self.study.runs):
            return "rule-batches"
        return "rule-slope" if self.run.coordinates.dimensions == 1 else "rule-gradient"

    @property
    def idea(self) -> str:
        """What this run's rule does."""
        rule = self.run.rule
        return f"idea-{rule.name}" if self.run.is_recorded or type(rule) in RULES.values() else "idea-own"

    def plainly(self, caption: str) -> str | None:
        """A caption that holds of plain descent, or else what holds of the rule in use."""
        return caption if all(run.is_plain for run in self.study.runs) else self.rule

    @property
    def habit(self) -> str | None:
        if self.compares:
            return "racing" if "optimizer" in self.run.known_by else "comparing"
        return self.habit_alone

    @cached_property
    def habit_alone(self) -> str | None:
        """What this run's steps have in common."""
        trace, count = self.run.trace, self._moving_steps
        if count < 2 or self.starts_at_minimum:
            return None
        if self.run.is_noisy:
            return "noisy"
        changes = np.diff(trace.loss[: count + 1])
        # Only of plain descent on a bowl do the longer captions hold.
        is_simple = self.run.is_plain and (self.run.objective.is_convex or trace.eta_limit is not None)
        if trace.verdict == "diverging" and not self._mishap:
            if (changes > 0).all():
                return "climbing" if self.run.is_plain else "rising"
            return "climbing-later" if is_simple else "uneven"
        if trace.schedule != "constant":
            return "scheduled"
        if (changes >= 0).any():
            if self.jumps:
                return "bouncing"
            if not is_simple and (changes > ROUNDING * self.run.objective.baseline).any():
                return "uneven"
            return "hopping-later" if self._overshoots.any() else "stepping"
        if self._overshoots.all():
            return "zigzagging"
        if trace.verdict == "on-its-way" and not self._mishap and self._covered(5) < 0.15:
            return "creeping"
        lengths = np.abs(trace.gradient[:count]).max(axis=1)
        flattens = self.run.is_plain and lengths[-1] < lengths[0] / 2
        return "shrinking" if flattens and not self.jumps else "falling"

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
        first, later = np.linalg.norm(ends - self.run.goal, axis=1)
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
    def limit(self) -> str | None:
        if self.run.trace.eta_limit is None or not all(run.is_plain for run in self.study.runs):
            return "no-limit" if self.run.objective.has_bounded_slope else None
        if any(run.is_noisy for run in self.study.runs):
            return "limit-batches"
        return "limit" if self.run.coordinates.dimensions == 1 else "limit-steepest"

    @property
    def verdict(self) -> str:
        trace = self.run.trace
        if self._mishap:
            return self._mishap
        if trace.verdict == "diverging":
            if self.run.is_recorded:
                return "path-blows-up"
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
            if not self.run.is_plain:
                return "swinging"
            if not self.run.objective.has_bounded_slope or self.habit == "zigzagging":
                return "unsettled"
            return "hopping" if self.ends_close else "bounded"
        room_to_grow = (
            trace.eta_limit is not None and self.run.eta < trace.eta_limit / 8 and not self.run.is_noisy
        )
        if room_to_grow:
            return "too-slow"
        curvatures = self.run.objective.curvatures
        narrow = curvatures is not None and curvatures[0] > BAD_CONDITION * curvatures[-1]
        if not self.run.objective.optima:
            return "still-going"
        return "narrow-valley" if narrow and self.steps >= 100 else "on-its-way"
