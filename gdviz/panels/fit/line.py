"""The data of one feature, with the line that is fitted to it."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.annotations import kept_within, uncrowded
from gdviz.graphics.axes2d import Chart
from gdviz.graphics.geometry import clip_segment, leading
from gdviz.graphics.marks import Dots, Mark, Stroke, label
from gdviz.graphics.scale import Scale, padded
from gdviz.graphics.text import typeset
from gdviz.graphics.theme import SMALL
from gdviz.narration.candidates import Candidates
from gdviz.panels.fit.rows import dot_radius, drawn_rows, y_range
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import Now
from gdviz.phrases import plain


class FittedLine(Panel):
    """Parts: data, model, residuals, candidates, and wide, which zooms out to take in the early lines."""

    aspect = 1.15
    features, needs_data = (1,), True
    draws_rows = True
    follows_tour_alone = False
    """Whether the range of y comes from the tour, and not from the run."""

    def arrange_contents(self) -> None:
        run, notation = self.run, self.notation
        self._x, self._y = drawn_rows(run)
        # A line without an intercept turns about the origin, which is shown if it is near.
        pivot = run.coordinates.intercept == "none" and np.abs(self._x).min() <= np.ptp(self._x)
        ends = padded(np.append(self._x, [0.0] * int(pivot)), 0.06)
        self._ends = np.array(ends)[:, None]
        early = np.vstack([lane.route.corners[:8, :-1] for lane in self.stage.framed])
        if self.follows_tour_alone:
            early = np.array([stop for _, stop in self.stage.tour])
        wide = y_range(run, self._y, self._ends, early, most_growth=30)
        close = y_range(run, self._y, self._ends, early[:0], most_growth=0)
        if wide[1] - wide[0] < 2.2 * (close[1] - close[0]):
            close = wide
        mark = notation.language.decimal_mark
        across = Scale(*ends, notation.column(run.data.x_names[0]), mark)
        ups = [Scale(*limits, notation.column(run.data.y_name), mark) for limits in (close, wide)]
        gutter = max(Chart(self.box, across, up).gutter for up in ups)
        self._close, self._wide = (Chart(self.box, across, up, gutter) for up in ups)

    def _zoom(self, now: Now) -> float:
        return now.shown("wide") if self._close.y != self._wide.y else 0.0

    def backdrop(self, now: Now) -> Iterator[Mark]:
        shown, zoom = min(1.0, 2 * now.shown("data")), self._zoom(now)
        nearer, chart = self._wide if zoom > 0.5 else self._close, self._close.zoomed(self._wide, zoom)
        yield from nearer.ticks(shown * max(0.0, 4 * abs(zoom - 0.5) - 1), seen_in=chart, axes="y")
        yield from self._close.ticks(shown, axes="x")
        yield from self._close.frame(shown)

    def _line(self, chart: Chart, position: Array) -> Array:
        ends = chart.place_line(self._ends[:, 0], self.run.problem.fit.model.predict(position, self._ends))
        return clip_segment(ends[0], ends[1], chart.plot)

    def action(self, now: Now) -> Iterator[Mark]:
        chart, stage = self._close.zoomed(self._wide, self._zoom(now)), self.stage
        points, few = chart.place(self._x[:, 0], self._y), len(self._y) <= 20
        if len(stage.lanes) == 1 and (grown := now.shown("residuals")):
            fitted = self.run.problem.fit.model.predict(stage.position(stage.lanes[0], now), self._x)
            feet = chart.place(self._x[:, 0], fitted)
            feet[:, 1] = np.clip(feet[:, 1], chart.plot.top, chart.plot.bottom)
            residuals = np.stack([points, points + grown * (feet - points)], axis=1)
            yield Stroke(list(residuals), "residual", 4.5 if few else 2, 1.0 if few else 0.75)
        fits: list[Mark] = []
        if offered := now.shown("candidates"):
            rivals = Candidates(stage.story).rivals
            shares = np.clip(offered * len(rivals) - np.arange(len(rivals)), 0, 1)
            fits += [
                Stroke([self._line(chart, rival)], "parameter", 3, 0.6 * share)
                for rival, share in zip(rivals, shares, strict=True)
            ]
        for lane in stage.lanes:
            if (drawn := lane.shown(now, "model")) and len(
                line := self._line(chart, stage.position(lane, now))
            ):
                fits.append(Stroke([leading(line, drawn)], lane.role, 5.5, dash=lane.dash))
        count = int(np.ceil(now.shown("data") * len(points)))
        dots = [Dots(points[:count], "data", dot_radius(len(points)), float(count > 0), edge=1.2)]
        yield from (*fits, *dots) if few else (*dots, *fits)


class TouringLine(FittedLine):
    """Further part: table, which marks the rows that the table of residuals lists."""

    follows_tour_alone = True

    @cached_property
    def _listed(self) -> list[int]:
        return [int(row) for row in Candidates(self.stage.story).sample]

    def action(self, now: Now) -> Iterator[Mark]:
        yield from super().action(now)
        if shown := now.shown("table"):
            chart, data = self._close.zoomed(self._wide, self._zoom(now)), self.run.data
            places = chart.place(data.x[self._listed, 0], data.y[self._listed])
            yield Dots(places, "text", 8, shown * (len(data.y) > len(places)), edge=3)
            signs = (
                label(typeset(plain(str(row + 1)), SMALL), at - (18, 0), (-1, 0), opacity=shown, halo=True)
                for row, at in zip(self._listed, places, strict=True)
            )
            yield from uncrowded(kept_within(sign, chart.plot.inset(4, 4, 4, 4)) for sign in signs)
