"""How runs are best shown: which pictures suit them, and when the camera should move."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.facts.comparing import Facts

_NEAR = 0.14
"""The share of its way that a run has left when the camera closes in."""


@dataclass(frozen=True)
class Framing:
    facts: Facts

    @property
    def run(self) -> Run:
        return self.facts.run

    @property
    def _steps(self) -> int:
        return self.facts.study.lead.trace.steps

    @property
    def shape(self) -> str:
        """What the model looks like."""
        return "line" if self.run.problem.model.features == 1 else "plane"

    @property
    def landscape(self) -> str:
        """What the loss looks like."""
        squared = self.run.objective.curvatures is not None
        if self.run.coordinates.dimensions == 1:
            return "parabola" if squared else "curve"
        return "bowl"

    @property
    def is_a_bowl(self) -> bool:
        """Whether its loss is that of a fit, and has a known minimum for its picture to be built round."""
        return self.facts.has_data and bool(self.run.objective.optima)

    @property
    def has_a_landscape(self) -> bool:
        """Whether its runs can be drawn on one curve or surface."""
        is_drawable = self.run.coordinates.dimensions <= 2 and self.run.trace.degree == 1
        return is_drawable and self.facts.has_one_loss and (self.is_a_bowl or not self.facts.has_data)

    @property
    def has_a_picture_of_the_fit(self) -> bool:
        """Whether its model can be drawn as a curve, or as a boundary in a plane."""
        model = self.run.problem.model
        return (
            model.features <= 2
            if model.classifies
            else model.features == model.output.units == 1 and model.rows > 1
        )

    @property
    def picture_of_the_data(self) -> str:
        """One of "line", "plane", "curve" and "classes". Empty if no picture can hold its features."""
        if self.facts.is_a_plain_fit:
            return {1: "line", 2: "plane"}.get(self.facts.features, "")
        if not self.has_a_picture_of_the_fit:
            return ""
        return "curve" if self.facts.features == 1 else "classes"

    @property
    def standardizing_shots(self) -> tuple[str, ...]:
        """The pictures that explain why and how its features are standardized, if they are."""
        if not self.run.coordinates.standardized:
            return ()
        return ("valley", "ruler") if self.facts.standardizing_rounds_the_bowl else ("ruler",)

    @property
    def beyond_the_minimum(self) -> Array:
        start = self.run.trace.position[0]
        return np.asarray(start + 1.4 * (self.run.objective.minimum - start))

    @cached_property
    def home_stretch(self) -> int | None:
        """The step from which a lone run stays so near the minimum that the camera has to close in."""
        run = self.run
        if self.facts.compares or run.is_noisy or run.starts_at_minimum or run.trace.verdict == "diverging":
            return None
        if self.facts.has_data and not self.is_a_bowl:
            return None
        away = np.abs(run.trace.position - run.goal)
        first = int(np.flatnonzero((away >= _NEAR * away.max(axis=0)).any(axis=1))[-1]) + 1
        first = max(first, 3)
        is_seen = first + 3 <= self._steps and (away[first:].max(axis=0) > 1e-3 * away.max(axis=0)).any()
        return first if is_seen else None

    @cached_property
    def on_the_floor(self) -> int:
        """The step from which there is hardly any height left to see the ball lose."""
        heights = self.run.trace.loss - self.run.objective.value(self.run.goal)
        high = np.flatnonzero(heights >= 0.03 * heights[0])
        if self.facts.compares or not high.size:
            return self._steps
        return min(max(int(high[-1]) + 1, 3), self.home_stretch or self._steps)

    @property
    def any_jumps(self) -> bool:
        """Whether the slope would flicker if it were drawn through all the steps."""
        return self.facts.compares or self.run.is_noisy or self.facts.jumps

    @property
    def ends_near_the_data(self) -> bool:
        objective = self.run.objective
        return any(
            run.trace.loss[-1] <= 3 * max(objective.baseline, objective.least)
            for run in self.facts.study.runs
        )
