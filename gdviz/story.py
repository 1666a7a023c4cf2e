"""What may truly be said of a run. Each property is the key of a caption that its trace bears out."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Mask
from gdviz.experiment import BAD_CONDITION, Run
from gdviz.locales import Phrase
from gdviz.notation import Notation, plain
from gdviz.optim.verdict import ROUNDING, at_minimum, turns_back

_STEPS_EXAMINED = 2000


@dataclass(frozen=True)
class Story:
    run: Run

    @property
    def steps(self) -> int:
        return self.run.trace.steps

    def first_steps(self, count: int) -> range:
        return range(1, min(count, self.steps) + 1)

    @property
    def shape(self) -> str:
        """What the model looks like."""
        return "line" if self.run.model.features == 1 else "plane"

    @property
    def landscape(self) -> str:
        """What the loss looks like."""
        squared = self.run.objective.curvatures is not None
        if self.run.model.dimensions == 1:
            return "parabola" if squared else "curve"
        return "bowl"

    @cached_property
    def starts_at_minimum(self) -> bool:
        trace = self.run.trace
        return at_minimum(self.run.objective, trace.position[0], trace.position[0], trace.loss[0])

    @property
    def downhill(self) -> str:
        if self.starts_at_minimum:
            return "no-way-down"
        if self.run.model.dimensions > 1:
            return "arrow"
        return "slope-negative" if self.run.gradient(0)[0] < 0 else "slope-positive"

    @cached_property
    def _moving_steps(self) -> int:
        """How many steps there are before only rounding is left to change the loss."""
        run = self.run
        settled = run.trace.loss[:-1] - run.objective.least <= ROUNDING * run.objective.baseline
        return int(settled.argmax()) if settled.any() else self.steps

    @cached_property
    def _overshoots(self) -> Mask:
        steps = np.unique(np.linspace(0, self._moving_steps - 1, _STEPS_EXAMINED).astype(int))
        steps = steps[: self._moving_steps]
        return np.array([turns_back(self.run.gradient(k), self.run.gradient(k + 1)) for k in steps], bool)

    @property
    def jumps(self) -> bool:
        """Whether most steps overshoot."""
        return bool(2 * self._overshoots.sum() > len(self._overshoots))

    @property
    def first_step(self) -> str | None:
        if not self._moving_steps or self.starts_at_minimum:
            return None
        if not self._overshoots[0]:
            return "first-step-short"
        return "first-step-higher" if self.run.trace.loss[1] > self.run.trace.loss[0] else "first-step-over"

    @property
    def rule(self) -> str | None:
        if not self.steps:
            return None
        return "rule-slope" if self.run.model.dimensions == 1 else "rule-gradient"

    @cached_property
    def habit(self) -> str | None:
        """What the steps have in common."""
        trace, count = self.run.trace, self._moving_steps
        if count < 2 or self.starts_at_minimum:
            return None
        changes = np.diff(trace.loss[: count + 1])
        if trace.verdict == "diverging":
            return "climbing" if (changes > 0).all() else "climbing-later"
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
        ends = self.run.trace.position[[0, min(step, self.steps)]]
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
        return bool(self.run.trace.loss[-1] <= 3 * max(self.run.objective.baseline, self.run.objective.least))

    @property
    def limit(self) -> str:
        if self.run.trace.eta_limit is None:
            return "no-limit"
        return "limit" if self.run.model.dimensions == 1 else "limit-steepest"

    @property
    def verdict(self) -> str:
        trace = self.run.trace
        if trace.verdict == "diverging":
            return "diverges" if self.side_of_limit == "above-limit" else "overflows"
        if trace.verdict == "at-minimum":
            return "began-at-minimum" if self.starts_at_minimum else "at-minimum"
        if not self.steps:
            return "no-steps"
        if self.side_of_limit == "above-limit":
            return "will-diverge"
        if trace.outcome == "converged":
            return "stopped-early"
        if trace.verdict == "oscillating":
            if self.side_of_limit == "below-limit":
                return "settling"
            if self.side_of_limit != "no-limit" or self.habit == "zigzagging":
                return "unsettled"
            return "hopping" if min(map(self._covered, (self.steps - 1, self.steps))) > 0.9 else "bounded"
        room_to_grow = trace.eta_limit is not None and self.run.eta < trace.eta_limit / 8
        if room_to_grow:
            return "too-slow"
        narrow = trace.eta_limit is not None and self.run.model.condition > BAD_CONDITION
        return "narrow-valley" if narrow and self.steps >= 100 else "on-its-way"


def quotable(notation: Notation) -> Mapping[str, Phrase]:
    """The numbers and names that a caption can quote."""
    run, trace = notation.run, notation.run.trace
    return {
        "steps": plain(str(trace.steps)),
        "start": notation.point(trace.position[0]),
        "best": notation.point(run.objective.minimum),
        "first_slope": plain(notation.slope_gauge(run.gradient(0)[0]), "gradient"),
        "eta_value": notation.eta,
        "limit": notation.limit,
        "loss_name": notation.loss_name(trace.loss_name),
        "metric_name": notation.loss_name(trace.metric_name),
        "last_metric": plain(notation.metric_gauge(trace.metric[-1]), "loss"),
    }
