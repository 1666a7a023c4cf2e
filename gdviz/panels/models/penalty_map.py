"""Two weights from above: the level curves of the loss, and the penalty's circle or diamond."""

from collections.abc import Iterator

import numpy as np
from contourpy import contour_generator

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.graphics.annotations import ball
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.bounds import Bounds
from gdviz.graphics.geometry import Box, ramp
from gdviz.graphics.level_map import LevelMap
from gdviz.graphics.marks import Dots, Fill, Mark, Stroke, Within, arrow, cross
from gdviz.graphics.scale import Scale
from gdviz.optim.fitting import objective_of
from gdviz.optim.model import LinearModel
from gdviz.optim.penalty import Penalty
from gdviz.optim.trace import Trace
from gdviz.panels.models.readings import Readings
from gdviz.panels.models.sweep import SWEEP_PARTS, Sweep, sweep_lines
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tags import Line
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, plain

_PULLS = 80, 150
"""The least and the greatest length of the longer arrow."""
_AROUND = np.column_stack(
    [np.cos(_ANGLES := np.linspace(0, 2 * np.pi, 120, endpoint=False)), np.sin(_ANGLES)]
)


class PenaltyMap(Panel):
    """The loss and the penalty's shape, over two weights in the units in which they are penalized."""

    parts = ("contours", "minimum", "shape", "ball", "touching")
    optional_parts = ("penalty", "pulls", "closer", *SWEEP_PARTS)
    parameters = (2,)
    needs_data = True
    models = ("linear", "polynomial", "penalized")
    subject = "loss"
    defaults = {"data": "plane", "l2": [0.2, 1]}

    def arrange_contents(self) -> None:
        views, notation, model = self.stage.run_views, self.notation, self.run.problem.model
        if self.run.coordinates.intercept == "learn":
            raise GdvizError(
                "PenaltyMap draws two weights, and no intercept. Give it the intercept 'center'."
            )
        self._weights = self.stage.story.facts.weights
        # The same loss, as a function of those weights.
        design = model.design @ np.linalg.inv(self._weights(np.eye(2)).T)
        loss = objective_of(LinearModel(design, model.target), self.run.problem.loss.loss)
        self._best, self._loss = loss.minimum, loss
        # The cross is named in a key, because the arrows and the curves leave no room beside it.
        key = (*plain("×: "), *notation.word("label.no-penalty"))
        lines: list[Line] = [("minimum", lambda _: key), *sweep_lines(self.stage, with_losses=False)]
        lines += [("touching", self._end_of)] if self.stage.shows_numbers else []
        reach = float(np.linalg.norm(self._best)) or 1.0
        up = Scale(-0.3 * reach, 0.3 * reach, notation.axis_name(1), notation.language.decimal_mark)
        self._readings = Readings(self.box, lines, range(len(views)), y_axis=up, widest_plot=1.9)
        first, last = (self._size(self._goal(views[at])) for at in (0, -1))
        near = float(np.clip(1.1 * last, 0.1 * reach, 1.5 * reach))
        far = float(np.clip(first, 0.7 * reach, 1.5 * reach))
        wide = np.array(
            [1.15 * self._best, 1.5 * np.clip(self._goal(views[0]), -reach, reach), (far, far), (-far, -far)]
        )
        self.axes = self._axes_round(wide, 0.0)
        # From close by, the level curve is still seen where it leaves the shape, toward the least error.
        end = np.clip(self._goal(views[-1]), -reach, reach)
        toward = end + np.clip(1.2 * (self._best - end), -2.5 * near, 2.5 * near)
        self._near = self._axes_round(np.array([(near, near), (-near, -near), toward]), self.axes.gutter)
        self.axes = self._axes_round(wide, self._near.gutter)
        self._map = LevelMap(loss, Bounds(0, 1), self.axes)
        lattice = [np.linspace(scale.low, scale.high, 260) for scale in (self.axes.x, self.axes.y)]
        self._levels = contour_generator(
            lattice[0], lattice[1], loss.values(np.dstack(np.meshgrid(*lattice)))
        )

    def _axes_round(self, points: Array, gutter: float) -> Axes2D:
        centre, least = (points.min(axis=0) + points.max(axis=0)) / 2, 1.12 * np.ptp(points, axis=0)
        spans, mark = least, self.notation.language.decimal_mark
        for _ in range(3):  # The labels of the ticks change the plot's shape.
            across, up = (
                Scale(middle - span / 2, middle + span / 2, self.notation.axis_name(axis), mark)
                for axis, (middle, span) in enumerate(zip(centre, spans, strict=True))
            )
            axes = Axes2D(self._readings.rest, across, up, gutter)
            sides, gutter = np.array([axes.plot.width, axes.plot.height]), axes.gutter
            spans = sides * (least / sides).max()
        return axes

    def _axes_at(self, state: TrackedState) -> Axes2D:
        return self.axes.zoomed(self._near, state.shown("closer"))

    def _size(self, weights: Array) -> float:
        return float(np.linalg.norm(weights, 1 if self.run.trace.l1 else 2))

    def _goal(self, view: RunView) -> Array:
        """The weights that its shape passes through: where the descent ends, or where it should have."""
        has_finished = self.stage.story.each[view.index].facts.has_finished
        return self._weights(view.run.trace.position[-1] if has_finished else view.run.objective.minimum)

    def _end_of(self, run: int) -> Phrase:
        notation, end = self.notation, self._weights(self.stage.run_views[run].run.trace.position[-1])
        return (
            *notation.theta(),
            *plain(" = ", "parameter"),
            *notation.vector([notation.number(value, digits=3)[0].text for value in end], "parameter"),
        )

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        axes, shown = self._axes_at(state), state.shown("contours")
        x, y = axes.place(0.0, 0.0)
        zero = [
            np.array([[axes.plot.left, y], [axes.plot.right, y]]),
            np.array([[x, axes.plot.top], [x, axes.plot.bottom]]),
        ]
        yield Within(axes.plot, [*self._map.marks(axes, shown), Stroke(zero, "muted", 2, shown)])
        closer = state.shown("closer")
        yield from axes.frame(shown)
        ticks = self._near if closer > 0.5 else self.axes
        yield from ticks.ticks(shown * ramp(abs(closer - 0.5), 0.2, 0.5), axes, grid=False)

    def _pulls(self, axes: Axes2D, weights: Array, trace: Trace) -> list[Array]:
        """The two ends of the error's arrow, and of the penalty's. Their lengths are in the true ratio."""
        at = np.clip(axes.place(*weights), -5000, 5000)
        with np.errstate(all="ignore"):
            error = self._loss.gradient(weights)
            both = Penalty(trace.l1, trace.l2, np.ones(2)).added_to(error, weights)
            slopes = np.array([error, both - error])
            shares = np.nan_to_num(slopes / np.hypot(*slopes.T).max())
        # The error's arrow should not run past the least error.
        longest = np.clip(0.85 * np.hypot(*(axes.place(*self._best) - at)), *_PULLS)
        return [np.array([at, at + longest * share * (-1, 1)]) for share in shares]

    def action(self, state: TrackedState) -> Iterator[Mark]:
        stage, axes, sweep = self.stage, self._axes_at(state), Sweep.at(self.stage, state)
        first = stage.run_views[0]
        here = sweep.blend(stage, state, lambda _, position: self._weights(position))
        goal = sweep.blend(stage, state, lambda view, _: self._goal(view))
        unit = _AROUND / np.linalg.norm(_AROUND, 1 if self.run.trace.l1 else 2, axis=1, keepdims=True)
        shown = state.shown("shape")
        outline = np.clip(axes.place(*(shown * self._size(goal) * unit).T), -5000, 5000)
        marks: list[Mark] = [
            Fill([outline], "penalty", 0.2 * shown),
            Stroke([outline], "penalty", 5, shown, closed=True),
        ]
        if touching := state.shown("touching") * stage.story.each[sweep.nearest].facts.has_finished:
            rings = self._levels.lines(self._loss.value(here))
            marks.append(Stroke([axes.place(*np.asarray(ring).T) for ring in rings], "loss", 5, touching))
        steps = first.run.trace.position[: first.whole_step(state) + 1]
        trail = np.clip(axes.place(*self._weights(steps[:400]).T), -5000, 5000)
        faint = state.shown("ball") * (1 - state.shown(SWEEP_PARTS[0]))
        marks += [Stroke([trail], "parameter", 3, faint), Dots(trail[:30], "parameter", 5, faint)]
        if pulled := state.shown("pulls") * state.shown("ball"):
            pulls = self._pulls(axes, here, stage.run_views[sweep.nearest].run.trace)
            for (start, end), role in zip(pulls, ("loss", "penalty"), strict=True):
                marks += arrow(start, end, role, pulled, 8)
        marks += ball(np.clip(axes.place(*here), -5000, 5000), first.notation, state.shown("ball"))
        yield Within(axes.plot, marks)
        best = axes.place(*self._best)
        yield cross(best, state.shown("minimum") * ramp(axes.plot.margin(Box(*best, *best)), 0, 16))
        yield from self._readings.labels(state, sweep.nearest, sweep.number_opacity)
