"""The loss of one parameter, with the balls that descend it."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.annotations import arrowhead, ball, kept_within, spotlight, uncrowded
from gdviz.graphics.axes2d import Chart
from gdviz.graphics.geometry import clip_segment, unbroken
from gdviz.graphics.level_sets import profile
from gdviz.graphics.marks import DASHED, Dots, Fill, Label, Mark, Stroke, Within, arrow, cross, label
from gdviz.graphics.scale import Relief, Scale, padded
from gdviz.graphics.text import typeset
from gdviz.graphics.theme import LARGE, SMALL
from gdviz.graphics.trajectory import spaced
from gdviz.narration import equations
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Lane
from gdviz.panels.tracked_state import Now
from gdviz.phrases import plain


class LossParabola(Panel):
    """Parts: loss-axes, landscape, minimum, ball, downhill, slope, stride, and traced, for a tour."""

    parameters = (1,)

    def arrange_contents(self) -> None:
        ground, notation = self.stage.ground, self.notation
        thetas, losses = profile(self.run.objective, ground).T
        mark = notation.language.decimal_mark
        heading = notation.label if self.stage.only is not None else equations.loss_definition(notation)
        # The curve stands clear of the axis, which leaves room to name the minimum.
        floor = ground.low - 0.13 * (ground.high - ground.low)
        up: Scale = Scale(
            floor, ground.high, heading, mark, least_tick=0 if ground.window is None else -np.inf
        )
        if ground.knee is not None:
            up = Relief(
                ground.low, ground.high, notation.word("label.log-scale", name=heading), mark, ground=ground
            )
        self.chart = Chart(self.box, Scale(*padded(thetas, 0.04), notation.axis_name(0), mark), up)
        self._curve = self.chart.place(thetas, losses)
        self._minima = [self._place(point) for point in self.stage.minima]
        self._lowest = self.chart.place(self.run.goal[0], ground.low) if not self._minima else self._minima[0]

    def _place(self, points: Array) -> Array:
        return self.chart.place(points[..., 0], points[..., 1])

    def backdrop(self, now: Now) -> Iterator[Mark]:
        yield from self.chart.marks(now.shown("loss-axes"))
        drawn, traced = now.shown("landscape"), now.shown("traced")
        if drawn or traced:
            # What a tour has traced grows outward to the whole curve.
            start = self.run.trace.position[0, 0]
            reached = start + traced * (self.stage.tour[0][1][0] - start) if traced else start
            ends = np.sort(self.chart.place(np.array([start, reached]), 0.0)[:, 0])
            across = self._curve[:, 0]
            left, right = ends + drawn * (across[[0, -1]] - ends)
            points = np.concatenate([[left], across[(across > left) & (across < right)], [right]])
            grown = np.column_stack([points, np.interp(points, across, self._curve[:, 1])])
            top = self.chart.plot.top
            over = [
                np.vstack([part, (part[-1, 0], top), (part[0, 0], top)]) for part in unbroken(self._curve)
            ]
            line = Stroke(unbroken(grown), "loss", 5.5)
            yield Within(self.chart.plot, [Fill(over, "loss", 0.07 * drawn**4, smooth=False), line])
        yield from (cross(point, now.shown("minimum")) for point in self._minima)

    def action(self, now: Now) -> Iterator[Mark]:
        yield spotlight(self.chart.plot, self.notation.role, self.stage.lanes[0].shown(now, "focus"))
        marks = [mark for lane in self.stage.lanes for mark in self._descent(lane, now)]
        yield from (mark for mark in marks if not isinstance(mark, Label))
        for lane in self.stage.lanes:
            if (shown := lane.shown(now, "ball")) and not lane.route.is_gone(lane.step(now)):
                yield from ball(self._here(lane, now), lane.notation, shown)
        name = typeset(self.notation.word(self.stage.minimum_name), SMALL)
        named = now.shown("minimum") * (self.stage.only is None) * bool(self._minima)
        signs = [label(name, self._lowest + (0, 26), (0, 1), opacity=named, halo=True)]
        signs += [mark for mark in marks if isinstance(mark, Label)]
        yield from uncrowded(kept_within(sign, self.chart.plot.inset(4, 8, 4, 0)) for sign in signs)

    def _here(self, lane: Lane, now: Now) -> Array:
        if not self.stage.is_touring(now):
            return self._place(lane.route.at(lane.step(now)))
        position = self.stage.position(lane, now)
        return self.chart.place(position[0], self.run.objective.value(position))

    def _descent(self, lane: Lane, now: Now) -> Iterator[Mark]:
        if not (shown := lane.shown(now, "ball")):
            return
        route, step, role = lane.route, lane.step(now), lane.role
        trail, here = self._place(route.trail(step)), self._here(lane, now)
        if not route.is_gone(step) and not now.shown("minimum"):
            yield Stroke([np.array([here, (here[0], self.chart.plot.bottom)])], role, 2, 0.55 * shown, DASHED)
        yield Stroke([trail], role, 2.5 if len(route.steps) > 30 and route.zigzags else 4)
        if touching := lane.shown(now, "downhill"):
            point, gradient, firmness = route.footing(step)
            yield Stroke([self.chart.tangent(point, gradient[0], 190 * touching)], "gradient", 5.5, firmness)
        yield Dots(spaced(self._place(route.footprints(step)), 9), role, 7, shown, 1.5, lane.shape)
        yield from self._stride(lane, step, lane.shown(now, "stride"))
        inward = 1 if trail[0, 0] < self._lowest[0] else -1
        if lane.run.letter:
            letter = typeset(plain(lane.run.letter), LARGE)
            yield label(letter, trail[0] + (-30 * inward, 18), (-inward, 0), role, shown, halo=True)
        if quoted := lane.shown(now, "slope"):
            value = plain(lane.notation.slope_gauge(lane.run.slope(0)[0]))
            words = typeset(self.notation.word("label.slope-is", value=value), SMALL + 2)
            yield label(words, trail[0] + (44 * inward, -38), (inward, 0), "gradient", quoted, halo=True)
        if route.is_gone(step):
            yield arrowhead(trail, role)
            words = typeset(self.notation.word("label.escaped"), SMALL)
            side = 1 if trail[-1, 0] >= trail[-2, 0] - 1 else -1
            is_first = lane is next(each for each in self.stage.lanes if each.route.escapes)
            if is_first and 2 * words.width < self.chart.plot.width:
                yield label(words, trail[-1] + (30 * side, 0), (side, 0), role, halo=True)

    def _stride(self, lane: Lane, step: float, shown: float) -> Iterator[Mark]:
        """The step that is about to be taken: sideways, then to the curve."""
        trace, whole, plot = lane.run.trace, int(step), self.chart.plot
        if whole >= trace.steps or whole > lane.route.last_inside or not shown:
            return
        start, landing = self.chart.place(trace.position[whole : whole + 2, 0], trace.loss[whole : whole + 2])
        turn = np.array([np.clip(landing[0], plot.left, plot.right), start[1]])
        role = "eta" if lane.notation.alone or lane.run.letter else lane.role
        opacity = min(1.0, 4 * (1 - step % 1))
        yield from arrow(start, start + shown * (turn - start), role, opacity, 5)
        drop = clip_segment(np.array([landing[0], start[1]]), landing, plot)
        yield Stroke([drop], role, 2, opacity * shown**4, DASHED)
