"""The loss of one parameter, with the balls that descend it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.annotations import arrowhead, ball, spotlight
from gdviz.graphics.axes2d import Axes2D, ZoomingAxes
from gdviz.graphics.canvas import LARGE, NORMAL, SMALL
from gdviz.graphics.geometry import Box, circle, clip_segment, unbroken
from gdviz.graphics.labels import faded_where_crowded, kept_within
from gdviz.graphics.level_sets import profile
from gdviz.graphics.marks import DASHED, Fill, Label, Mark, Stroke, Within, arrow, cross, dots_of, label
from gdviz.graphics.scale import AsinhScale, Scale, padded
from gdviz.graphics.text import typeset
from gdviz.graphics.trajectory import dot_sizes
from gdviz.narration import equations
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tags import TAG_PARTS, ball_tag
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, plain


class LossParabola(Panel):
    """The curve of a loss of one parameter. Its part "traced" draws it as far as a tour has gone."""

    parts = ("loss-axes", "landscape", "minimum", "ball")
    optional_parts = ("downhill", "slope", "stride", "worked", "traced", "focus", "past", *TAG_PARTS)
    parameters = (1,)
    aspect = 1.5
    subject = "loss"

    def arrange_contents(self) -> None:
        bounds, notation = self.stage.bounds, self.notation
        self._profile = profile(self.run.objective, bounds)
        heading = notation.label if self.stage.only is not None else equations.loss_definition(notation)
        if typeset(heading, SMALL).width > self.box.width - 8:
            name = notation.symbol_or_name(self.run.trace.loss_name)
            heading = name if self.stage.only is None else notation.marker
        ranges = {0: self._scales(self._profile[:, 0], bounds.low, bounds.high, heading)}
        if bounds.knee is not None:
            name, mark = notation.word("label.log-scale", name=heading), notation.language.decimal_mark
            ranges[0] = ranges[0][0], AsinhScale(bounds.low, bounds.high, name, mark, bounds=bounds)
        else:
            for stop, positions in self._close_ups().items():
                reach = 1.25 * float(np.abs(positions - self.run.goal).max())
                thetas = self.run.goal[0] + np.linspace(-reach, reach, 121)
                losses = self.run.objective.values(thetas[:, None])
                if np.isfinite(losses).all() and losses.min() < losses.max() < bounds.high:
                    ranges[stop] = self._scales(thetas, float(losses.min()), float(losses.max()), heading)
                    finer = np.vstack([self._profile, np.column_stack([thetas, losses])])
                    self._profile = finer[finer[:, 0].argsort(kind="stable")]
        self._zooming = ZoomingAxes(self.box, ranges)
        self.axes = axes = self._zooming.stops[0]
        lowest = self.stage.minima[0] if self.stage.minima else np.array([self.run.goal[0], bounds.low])
        self._lowest, path = lowest, _place(axes, self.stage.run_views[0].trajectory.points)
        named = label(
            typeset(notation.word(self.stage.minimum_name), SMALL), _place(axes, lowest) + (0, 26), (0, 1)
        )
        lines = [*unbroken(_place(axes, self._profile)), path]
        taken = [named.box]
        if self.stage.run_views[0].trajectory.escapes:
            clear = typeset(notation.word("label.escaped"), SMALL).width + 40, 30
            taken.append(Box(*(path[-1] - clear), *(path[-1] + clear)))
        self._tag = ball_tag(self.stage, axes.plot.inset(10, 4, 4, 4)).settle(path, lines, taken)

    def _scales(self, thetas: Array, low: float, high: float, heading: Phrase) -> tuple[Scale, Scale]:
        """The curve stands clear of the axis, which leaves room to name the minimum."""
        mark, has_zero = self.notation.language.decimal_mark, self.run.objective.has_true_zero
        up = Scale(low - 0.14 * (high - low), high, heading, mark, least_tick=0 if has_zero else -np.inf)
        return Scale(*padded(thetas, 0.04), self.notation.axis_name(0), mark), up

    def _close_ups(self) -> dict[int, Array]:
        """The positions that the camera holds at the start of a run that escapes, and at a quiet end."""
        stage, found = self.stage, {}
        if stage.lead.trajectory.escapes and not (stage.story.compares or stage.peers):
            found[-1] = self.run.trace.position[:2]
        if stage.home_stretch is not None:
            found[1] = stage.home_stretch
        return found

    def axes_at(self, state: TrackedState) -> Axes2D:
        return self._zooming.at(self.pose(state).zoom)

    def place_of_position(self, position: Array, state: TrackedState) -> Array:
        return self.axes_at(state).place(position[0], self.run.objective.value(position))

    def lines_of(self, part: str, state: TrackedState) -> list[Array]:
        if part != "ball":
            return []
        return [circle(self._here(self.stage.run_views[0], state), 10)]

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        yield from self._zooming.marks(self.pose(state).zoom, state.shown("loss-axes"))
        axes = self.axes_at(state)
        drawn, traced = state.shown("landscape"), state.shown("traced") if self.stage.tour else 0.0
        if drawn or traced:
            # What a tour has traced grows outward to the whole curve.
            start, curve = self.run.trace.position[0, 0], _place(axes, self._profile)
            reached = start + traced * (self.stage.tour[0][1][0] - start) if traced else start
            ends = np.sort(axes.place(np.array([start, reached]), 0.0)[:, 0])
            across = curve[:, 0]
            left, right = ends + drawn * (across[[0, -1]] - ends)
            points = np.concatenate([[left], across[(across > left) & (across < right)], [right]])
            grown = np.column_stack([points, np.interp(points, across, curve[:, 1])])
            top = axes.plot.top
            over = [np.vstack([part, (part[-1, 0], top), (part[0, 0], top)]) for part in unbroken(curve)]
            line = Stroke(unbroken(grown), "loss", 6)
            yield Within(axes.plot, [Fill(over, "loss", 0.07 * drawn**4, smooth=False), line])
        minima = (_place(axes, point) for point in self.stage.minima)
        yield from (cross(at, state.shown("minimum")) for at in minima if axes.plot.holds(at))

    def action(self, state: TrackedState) -> Iterator[Mark]:
        axes, first = self.axes_at(state), self.stage.run_views[0]
        yield spotlight(axes.plot, self.notation.role, first.shown(state, "focus"))
        marks = [mark for run_view in self.stage.run_views for mark in self._descent(run_view, state)]
        if shapes := [mark for mark in marks if not isinstance(mark, Label)]:
            yield Within(axes.plot.inset(0, -8, -8, 0), shapes)
        for run_view in self.stage.run_views:
            step, here = run_view.step(state), self._here(run_view, state)
            if axes.plot.inset(-8, -8, -8, -8).holds(here) and not run_view.stay_at(step).is_gone(step):
                yield from ball(here, run_view.notation, run_view.shown(state, "ball"))
        name = typeset(self.notation.word(self.stage.minimum_name), SMALL)
        named = state.shown("minimum") * (self.stage.only is None) * bool(self.stage.minima)
        labels = [label(name, _place(axes, self._lowest) + (0, 26), (0, 1), opacity=named, halo=True)]
        labels += [mark for mark in marks if isinstance(mark, Label)]
        labels = [kept_within(tag, axes.plot.inset(4, 8, 4, 0)) for tag in labels]
        # The numbers keep to the inside of the curve.
        here = self._here(first, state)
        lean = float(np.clip((_place(axes, self._lowest) - here)[0] / 150, -1, 1))
        side = 1.3 * lean, -2.6 + 1.6 * abs(lean)
        yield from faded_where_crowded([*self._tag.labels(state, here, side), *labels], self.box)

    def _here(self, run_view: RunView, state: TrackedState) -> Array:
        if not self.stage.is_touring(state):
            return _place(self.axes_at(state), run_view.stay_at(step := run_view.step(state)).at(step))
        return self.place_of_position(self.stage.position(run_view, state), state)

    def _descent(self, run_view: RunView, state: TrackedState) -> Iterator[Mark]:
        if not (shown := run_view.shown(state, "ball")):
            return
        step, role, axes = run_view.step(state), run_view.role, self.axes_at(state)
        *earlier, trajectory = run_view.stays_until(step)
        for stay in earlier:
            yield Stroke([_place(axes, stay.points)], role, 2.5 if stay.zigzags else 4)
            dots = _place(axes, stay.landings(step))
            yield from dots_of(dots, dot_sizes(dots, 7), role, shown, 1.5, run_view.shape)
            yield arrowhead(_place(axes, stay.points), role)
        trail, here = _place(axes, trajectory.trail(step)), self._here(run_view, state)
        if not trajectory.is_gone(step) and not state.shown("minimum"):
            yield Stroke([np.array([here, (here[0], axes.plot.bottom)])], role, 2, 0.55 * shown, DASHED)
        yield Stroke(
            [trail],
            role,
            2.5 if len(trajectory.steps) > 30 and trajectory.zigzags else 4,
            run_view.strength(state),
        )
        worked = run_view.worked_step(state)
        if touching := run_view.shown(state, "downhill"):
            point, gradient, slope_opacity = run_view.stay_at(worked).slope_at(worked)
            yield Stroke([axes.tangent(point, gradient[0], 220 * touching)], "gradient", 5.5, slope_opacity)
        dots = _place(axes, trajectory.landings(step))
        yield from dots_of(dots, dot_sizes(dots, 7), role, shown, 1.5, run_view.shape)
        yield from self._stride(run_view, axes, worked, run_view.shown(state, "stride"))
        start = _place(axes, run_view.trajectory.points[0])
        inward = 1 if start[0] < _place(axes, self._lowest)[0] else -1
        if run_view.run.letter:
            letter = typeset(plain(run_view.run.letter), LARGE)
            yield label(letter, start + (-30 * inward, 18), (-inward, 0), role, shown, halo=True)
        if quoted := run_view.shown(state, "slope"):
            value = plain(run_view.notation.slope_format(run_view.run.slope(0)[0]))
            words = typeset(self.notation.word("label.slope-is", value=value), NORMAL)
            yield label(words, start + (44 * inward, -38), (inward, 0), "gradient", quoted, halo=True)
        if trajectory.is_gone(step):
            yield replace(arrowhead(trail, role), opacity=run_view.strength(state))
            words = typeset(self.notation.word("label.escaped"), SMALL)
            side = 1 if trail[-1, 0] >= trail[-2, 0] - 1 else -1
            is_first = run_view is next(
                each for each in self.stage.run_views if each.stays[-1].escapes or each is run_view
            )
            if is_first and 2 * words.width < axes.plot.width:
                at, plot = trail[-1] + (30 * side, 0), axes.plot
                # Words that do not fit beside the arrowhead would be pushed onto the path.
                if not plot.left < at[0] + side * words.width < plot.right:
                    under = trail[np.abs(trail[:, 0] - trail[-1, 0]) < words.width + 40, 1]
                    at[1] = under.min() - 40 if under.min() - 70 > plot.top else under.max() + 40
                yield label(words, at, (side, 0), role, run_view.strength(state), halo=True)

    def _stride(self, run_view: RunView, axes: Axes2D, step: float, shown: float) -> Iterator[Mark]:
        """The step that is being worked out: sideways, then to the curve."""
        trace, whole, plot = run_view.run.trace, int(step), axes.plot
        if whole >= trace.steps or whole > run_view.stay_at(step).last_inside or not shown:
            return
        start, landing = axes.place(trace.position[whole : whole + 2, 0], trace.loss[whole : whole + 2])
        turn = np.array([np.clip(landing[0], plot.left, plot.right), start[1]])
        role = "eta" if run_view.notation.alone or run_view.run.letter else run_view.role
        opacity = min(1.0, 4 * (1 - step % 1))
        yield from arrow(start, start + shown * (turn - start), role, opacity, 6)
        drop = clip_segment(np.array([landing[0], start[1]]), landing, plot)
        yield Stroke([drop], role, 2, opacity * shown**4, DASHED)


def _place(axes: Axes2D, points: Array) -> Array:
    return axes.place(points[..., 0], points[..., 1])
