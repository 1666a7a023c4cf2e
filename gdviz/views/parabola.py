"""The loss of one parameter, with the ball that descends it."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.notation import plain
from gdviz.views.chart import Chart
from gdviz.views.geometry import clip_segment
from gdviz.views.level_sets import reach
from gdviz.views.marks import DASHED, Dots, Fill, Mark, Stroke, arrow, cross, label
from gdviz.views.panel import Now, Panel
from gdviz.views.route import spaced
from gdviz.views.scale import Scale, padded
from gdviz.views.signs import arrowhead, ball, kept_within
from gdviz.views.text import typeset
from gdviz.views.theme import SMALL

_TANGENT_REACH = 190


class LossParabola(Panel):
    """Parts: loss-axes, landscape, minimum, ball, downhill, slope, stride, and sweep with traced."""

    def arrange_contents(self) -> None:
        objective, ceiling = self.run.objective, self.stage.route.ceiling
        best, least = float(objective.minimum[0]), objective.least
        left, right = reach(objective, np.array([[-1.0], [1.0]]), ceiling)
        thetas = best + np.concatenate([np.linspace(-left, 0, 81), np.linspace(0, right, 81)[1:]])
        mark = self.notation.language.decimal_mark
        # The curve stands clear of the axis, which leaves room to name the minimum.
        floor = least - 0.13 * (ceiling - least)
        self.chart = Chart(
            self.box,
            Scale(*padded(thetas, 0.04), self.notation.axis_name(0), mark),
            Scale(floor, ceiling, self.notation.loss_definition(), mark, least_tick=0),
        )
        self._curve = self.chart.place(thetas, objective.values(thetas[:, None]))
        self._lowest = self.chart.place(best, least)

    def _place(self, points: Array) -> Array:
        return self.chart.place(points[..., 0], points[..., 1])

    def backdrop(self, now: Now) -> Iterator[Mark]:
        yield from self.chart.marks(now.shown("loss-axes"))
        drawn, traced = now.shown("landscape"), now.shown("traced")
        if drawn or traced:
            # What a sweep has traced grows outward to the whole curve.
            ends = sorted(
                float(self.chart.place(self.stage.swept(share)[0], 0.0)[0]) for share in (0, traced)
            )
            across = self._curve[:, 0]
            left, right = ends + drawn * (across[[0, -1]] - ends)
            points = np.concatenate([[left], across[(across > left) & (across < right)], [right]])
            yield Fill([self._curve], "loss", 0.07 * drawn**4)
            yield Stroke(
                [np.column_stack([points, np.interp(points, across, self._curve[:, 1])])], "loss", 5.5
            )
        if marked := now.shown("minimum"):
            yield cross(self._lowest, marked)

    def action(self, now: Now) -> Iterator[Mark]:
        if shown := now.shown("ball"):
            yield from self._descent(now, shown)
        name = typeset(self.notation.word("label.minimum"), SMALL)
        sign = label(name, self._lowest + (0, 26), (0, 1), opacity=now.shown("minimum"), halo=True)
        yield kept_within(sign, self.chart.plot.inset(4, 0, 0, 0))

    def _descent(self, now: Now, shown: float) -> Iterator[Mark]:
        route, step = self.stage.route, now.step
        trail = self._place(route.trail(step))
        if now.shown("sweep"):
            position = self.stage.position(now)
            trail = self.chart.place(position, self.run.objective.value(position))
        here, gone = trail[-1], route.is_gone(step)
        if not gone and not now.shown("minimum"):
            drop = np.array([here, (here[0], self.chart.plot.bottom)])
            yield Stroke([drop], "parameter", 2, 0.55 * shown, DASHED)
        yield Stroke([trail], "parameter", 4.5)
        yield from self._tangent(step, now.shown("downhill"))
        yield Dots(spaced(self._place(route.footprints(step)), 9), "parameter", 7, shown, edge=1.5)
        yield from self._stride(step, now.shown("stride"))
        if quoted := now.shown("slope"):
            value = plain(self.notation.slope_gauge(self.run.gradient(0)[0]))
            words = typeset(self.notation.word("label.slope-is", value=value), SMALL + 2)
            side = 1 if here[0] < self._lowest[0] else -1
            sign = label(words, here + (44 * side, -34), (side, 0), "gradient", quoted, halo=True)
            yield kept_within(sign, self.chart.plot.inset(4, 4, 4, 4))
        if gone:
            yield arrowhead(trail)
            words = typeset(self.notation.word("label.escaped"), SMALL)
            side = 1 if trail[-1, 0] >= trail[-2, 0] - 1 else -1
            sign = label(words, here + (30 * side, 0), (side, 0), "parameter", halo=True)
            yield kept_within(sign, self.chart.plot.inset(4, 10, 4, 4))
        else:
            yield from ball(here, shown)

    def _tangent(self, step: float, shown: float) -> Iterator[Mark]:
        point, gradient, firmness = self.stage.route.footing(step)
        chart = self.chart
        rise = gradient[0] * (chart.x.high - chart.x.low) / (chart.y.high - chart.y.low)
        along = np.array([chart.plot.width, -rise * chart.plot.height])
        along *= shown * _TANGENT_REACH / np.hypot(*along)
        touch = self._place(point)
        yield Stroke(
            [clip_segment(touch - along, touch + along, chart.plot)], "gradient", 5.5, firmness * bool(shown)
        )

    def _stride(self, step: float, shown: float) -> Iterator[Mark]:
        """The step that is about to be taken: sideways, then to the curve."""
        trace, whole, plot = self.run.trace, int(step), self.chart.plot
        if whole >= trace.steps or whole > self.stage.route.last_inside or not shown:
            return
        start, landing = self.chart.place(trace.position[whole : whole + 2, 0], trace.loss[whole : whole + 2])
        turn = np.array([np.clip(landing[0], plot.left, plot.right), start[1]])
        opacity = min(1.0, 4 * (1 - step % 1))
        yield from arrow(start, start + shown * (turn - start), "eta", opacity, 5)
        yield Stroke(
            [clip_segment(np.array([landing[0], start[1]]), landing, plot)],
            "eta",
            2,
            opacity * shown**4,
            DASHED,
        )
