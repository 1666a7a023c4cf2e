"""The loss of one parameter, with the balls that descend it."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.annotations import arrowhead, ball, kept_within, spotlight, uncrowded
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.geometry import clip_segment, unbroken
from gdviz.graphics.level_sets import profile
from gdviz.graphics.marks import DASHED, Dots, Fill, Label, Mark, Stroke, Within, arrow, cross, label
from gdviz.graphics.scale import AsinhScale, Scale, padded
from gdviz.graphics.text import typeset
from gdviz.graphics.theme import LARGE, SMALL
from gdviz.graphics.trajectory import spaced
from gdviz.narration import equations
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain


class LossParabola(Panel):
    """Its part "traced" draws the curve as far as a tour has gone."""

    parts = ("loss-axes", "landscape", "minimum", "ball")
    optional_parts = ("downhill", "slope", "stride", "traced", "focus")
    parameters = (1,)

    def arrange_contents(self) -> None:
        bounds, notation = self.stage.bounds, self.notation
        thetas, losses = profile(self.run.objective, bounds).T
        mark = notation.language.decimal_mark
        heading = notation.label if self.stage.only is not None else equations.loss_definition(notation)
        # The curve stands clear of the axis, which leaves room to name the minimum.
        floor = bounds.low - 0.13 * (bounds.high - bounds.low)
        up: Scale = Scale(
            floor, bounds.high, heading, mark, least_tick=0 if self.run.objective.has_true_zero else -np.inf
        )
        if bounds.knee is not None:
            up = AsinhScale(
                bounds.low, bounds.high, notation.word("label.log-scale", name=heading), mark, bounds=bounds
            )
        self.axes = Axes2D(self.box, Scale(*padded(thetas, 0.04), notation.axis_name(0), mark), up)
        self._curve = self.axes.place(thetas, losses)
        self._minima = [self._place(point) for point in self.stage.minima]
        self._lowest = self.axes.place(self.run.goal[0], bounds.low) if not self._minima else self._minima[0]

    def _place(self, points: Array) -> Array:
        return self.axes.place(points[..., 0], points[..., 1])

    def place_of_position(self, position: Array, state: TrackedState) -> Array:
        return self.axes.place(position[0], self.run.objective.value(position))

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        yield from self.axes.marks(state.shown("loss-axes"))
        drawn, traced = state.shown("landscape"), state.shown("traced") if self.stage.tour else 0.0
        if drawn or traced:
            # What a tour has traced grows outward to the whole curve.
            start = self.run.trace.position[0, 0]
            reached = start + traced * (self.stage.tour[0][1][0] - start) if traced else start
            ends = np.sort(self.axes.place(np.array([start, reached]), 0.0)[:, 0])
            across = self._curve[:, 0]
            left, right = ends + drawn * (across[[0, -1]] - ends)
            points = np.concatenate([[left], across[(across > left) & (across < right)], [right]])
            grown = np.column_stack([points, np.interp(points, across, self._curve[:, 1])])
            top = self.axes.plot.top
            over = [
                np.vstack([part, (part[-1, 0], top), (part[0, 0], top)]) for part in unbroken(self._curve)
            ]
            line = Stroke(unbroken(grown), "loss", 5.5)
            yield Within(self.axes.plot, [Fill(over, "loss", 0.07 * drawn**4, smooth=False), line])
        yield from (cross(point, state.shown("minimum")) for point in self._minima)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        yield spotlight(self.axes.plot, self.notation.role, self.stage.run_views[0].shown(state, "focus"))
        marks = [mark for run_view in self.stage.run_views for mark in self._descent(run_view, state)]
        yield from (mark for mark in marks if not isinstance(mark, Label))
        for run_view in self.stage.run_views:
            step = run_view.step(state)
            if (shown := run_view.shown(state, "ball")) and not run_view.stay_at(step).is_gone(step):
                yield from ball(self._here(run_view, state), run_view.notation, shown)
        name = typeset(self.notation.word(self.stage.minimum_name), SMALL)
        named = state.shown("minimum") * (self.stage.only is None) * bool(self._minima)
        labels = [label(name, self._lowest + (0, 26), (0, 1), opacity=named, halo=True)]
        labels += [mark for mark in marks if isinstance(mark, Label)]
        yield from uncrowded(kept_within(tag, self.axes.plot.inset(4, 8, 4, 0)) for tag in labels)

    def _here(self, run_view: RunView, state: TrackedState) -> Array:
        if not self.stage.is_touring(state):
            return self._place(run_view.stay_at(step := run_view.step(state)).at(step))
        return self.place_of_position(self.stage.position(run_view, state), state)

    def _descent(self, run_view: RunView, state: TrackedState) -> Iterator[Mark]:
        if not (shown := run_view.shown(state, "ball")):
            return
        step, role = run_view.step(state), run_view.role
        *earlier, trajectory = run_view.stays_until(step)
        for stay in earlier:
            yield Stroke([self._place(stay.points)], role, 2.5 if stay.zigzags else 4)
            yield Dots(spaced(self._place(stay.corners), 9), role, 7, shown, 1.5, run_view.shape)
            yield arrowhead(self._place(stay.points), role)
        trail, here = self._place(trajectory.trail(step)), self._here(run_view, state)
        if not trajectory.is_gone(step) and not state.shown("minimum"):
            yield Stroke([np.array([here, (here[0], self.axes.plot.bottom)])], role, 2, 0.55 * shown, DASHED)
        yield Stroke([trail], role, 2.5 if len(trajectory.steps) > 30 and trajectory.zigzags else 4)
        if touching := run_view.shown(state, "downhill"):
            point, gradient, firmness = trajectory.slope_at(step)
            yield Stroke([self.axes.tangent(point, gradient[0], 190 * touching)], "gradient", 5.5, firmness)
        yield Dots(spaced(self._place(trajectory.landings(step)), 9), role, 7, shown, 1.5, run_view.shape)
        yield from self._stride(run_view, step, run_view.shown(state, "stride"))
        start = self._place(run_view.trajectory.points[0])
        inward = 1 if start[0] < self._lowest[0] else -1
        if run_view.run.letter:
            letter = typeset(plain(run_view.run.letter), LARGE)
            yield label(letter, start + (-30 * inward, 18), (-inward, 0), role, shown, halo=True)
        if quoted := run_view.shown(state, "slope"):
            value = plain(run_view.notation.slope_format(run_view.run.slope(0)[0]))
            words = typeset(self.notation.word("label.slope-is", value=value), SMALL + 2)
            yield label(words, start + (44 * inward, -38), (inward, 0), "gradient", quoted, halo=True)
        if trajectory.is_gone(step):
            yield arrowhead(trail, role)
            words = typeset(self.notation.word("label.escaped"), SMALL)
            side = 1 if trail[-1, 0] >= trail[-2, 0] - 1 else -1
            is_first = run_view is next(
                each for each in self.stage.run_views if each.stays[-1].escapes or each is run_view
            )
            if is_first and 2 * words.width < self.axes.plot.width:
                at, plot = trail[-1] + (30 * side, 0), self.axes.plot
                if (
                    not plot.left < at[0] + side * words.width < plot.right
                ):  # It would be pushed onto the path.
                    under = trail[np.abs(trail[:, 0] - trail[-1, 0]) < words.width + 40, 1]
                    at[1] = under.min() - 40 if under.min() - 70 > plot.top else under.max() + 40
                yield label(words, at, (side, 0), role, halo=True)

    def _stride(self, run_view: RunView, step: float, shown: float) -> Iterator[Mark]:
        """The step that is about to be taken: sideways, then to the curve."""
        trace, whole, plot = run_view.run.trace, int(step), self.axes.plot
        if whole >= trace.steps or whole > run_view.stay_at(step).last_inside or not shown:
            return
        start, landing = self.axes.place(trace.position[whole : whole + 2, 0], trace.loss[whole : whole + 2])
        turn = np.array([np.clip(landing[0], plot.left, plot.right), start[1]])
        role = "eta" if run_view.notation.alone or run_view.run.letter else run_view.role
        opacity = min(1.0, 4 * (1 - step % 1))
        yield from arrow(start, start + shown * (turn - start), role, opacity, 5)
        drop = clip_segment(np.array([landing[0], start[1]]), landing, plot)
        yield Stroke([drop], role, 2, opacity * shown**4, DASHED)
