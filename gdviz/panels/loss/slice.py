"""A slice through the loss of many parameters, with each path at its true height."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.experiments.study import Study
from gdviz.experiments.trainings import on_a_slice
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import leading, ramp, rounded
from gdviz.graphics.labels import kept_within
from gdviz.graphics.marks import Dots, Fill, Mark, Stroke, label
from gdviz.graphics.text import typeset
from gdviz.panels.loss.landscape import FLAT
from gdviz.panels.loss.terrain import Terrain
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain

_DOTTED = (2.0, 9.0)


class LossSlice(Terrain):
    """A slice through the loss of many parameters.

    Its part "footprint" is each path on the floor, "shadow" that path on the slice, and "gap" the step at
    which the slice is furthest from the true loss.
    """

    optional_parts = (*Terrain.optional_parts, "footprint", "shadow", "gap")
    elevations, azimuths = (17.0, 24.0, 34.0), (-66.0, -52.0)  # From higher up, depth would pass for height.
    defaults = {"data": "ring", "model": "network", "steps": 300}
    models = ("linear", "logistic", "network", "polynomial", "penalized", "classes", "outputs")
    parameters = ()

    @classmethod
    def comparisons(cls, study: Study) -> Study:
        return on_a_slice(study) if study.problem.data else study

    def arrange_contents(self) -> None:
        if not self.run.problem.recording:
            raise GdvizError("LossSlice draws runs on a slice. Return on_a_slice(story) from `comparisons`.")
        super().arrange_contents()

    def _on_the_slice(self, places: Array) -> Array:
        return self.axes.world(np.column_stack([places, self.run.objective.values(places)]))

    def shadow(self, run_view: RunView, path: Array, state: TrackedState) -> Iterator[Mark]:
        if not (shown := state.shown("shadow") * run_view.shown(state, "ball")):
            return
        view = self.view(state)
        under = self._on_the_slice(run_view.trajectory.trail(run_view.step(state))[:, :2])
        is_known = np.isfinite(under).all(axis=1)
        under, over = view.project(under[is_known]), view.project(path[is_known])
        posts = np.stack([under, over], axis=1)[:: 1 + len(run_view.trajectory.points) // 40]
        yield Stroke(list(posts), run_view.role, 2, 0.6 * shown)
        yield Stroke([under], "text", 4, 0.9 * shown, _DOTTED)

    def runs(self, state: TrackedState) -> Iterator[Mark]:
        for run_view in self.stage.run_views if (drawn := state.shown("footprint")) else ():
            floor = self.view(state).project(self.axes.world(run_view.trajectory.points) * FLAT)
            fading = 1 - ramp(state.shown("landscape"), 0, 0.3)
            yield Stroke([leading(floor, drawn)], run_view.role, 5, fading, run_view.dash)
        yield from super().runs(state)
        if not (shown := state.shown("gap")):
            return
        gap, view = self.stage.story.facts.training.widest_gap, self.view(state)
        place = self.run.trace.position[gap.step]
        ends = view.project(self.axes.world(np.array([(*place, gap.true), (*place, gap.on_the_slice)])))
        yield Stroke([ends], "text", 5, shown)
        up, role = 1 if gap.true < gap.on_the_slice else -1, self.notation.role
        named = (("true-loss", gap.true, role, up), ("on-the-slice", gap.on_the_slice, "text", -up))
        for at, (key, value, colour, side) in zip(ends, named, strict=True):
            words = (*self.notation.word(f"label.{key}"), *plain(": "), *self.notation.rough(value))
            text = typeset(tuple(replace(span, role="") for span in words), SMALL)
            yield Dots(at, colour, 9, shown, 2)
            tag = kept_within(label(text, at + (24, 10 * side), (1, side), colour, shown), self.box)
            yield Fill([rounded(tag.box.inset(-8, -6, -8, -6), 8)], "background", 0.85 * shown)
            yield tag
