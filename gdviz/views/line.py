"""The data of one feature, with the line that is fitted to it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.views.chart import Chart
from gdviz.views.fit_data import dot_radius, drawn_rows, y_range
from gdviz.views.geometry import clip_segment, leading
from gdviz.views.marks import Dots, Mark, Stroke
from gdviz.views.panel import Now, Panel
from gdviz.views.scale import Scale, padded


class FittedLine(Panel):
    """Parts: data, model, residuals, and wide, which zooms out from the data to take in the early lines."""

    aspect = 1.15
    draws_rows = True

    def arrange_contents(self) -> None:
        run, notation, route = self.run, self.notation, self.stage.route
        self._x, self._y = drawn_rows(run)
        # A line without an intercept turns about the origin, which is shown if it is near.
        pivot = run.model.intercept == "none" and np.abs(self._x).min() <= np.ptp(self._x)
        ends = padded(np.append(self._x, [0.0] * int(pivot)), 0.06)
        self._ends = np.array(ends)[:, None]
        early = route.corners[:8, :-1]
        if run.model.dimensions == 1:
            early = np.vstack([early, self.stage.swept(0.9)])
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

    def _chart(self, zoom: float) -> Chart:
        if zoom in (0, 1):
            return self._wide if zoom else self._close
        close, wide = self._close.y, self._wide.y
        ratio = (wide.high - wide.low) / (close.high - close.low)
        share = (ratio**zoom - 1) / (ratio - 1)  # A steady rate of magnification.
        low, high = close.low + share * (wide.low - close.low), close.high + share * (wide.high - close.high)
        return self._close.with_y(replace(close, low=low, high=high))

    def backdrop(self, now: Now) -> Iterator[Mark]:
        shown, zoom = min(1.0, 2 * now.shown("data")), self._zoom(now)
        nearer = self._wide if zoom > 0.5 else self._close
        yield from nearer.levels(shown * max(0.0, 4 * abs(zoom - 0.5) - 1), seen_in=self._chart(zoom))
        yield from self._close.frame(shown)

    def action(self, now: Now) -> Iterator[Mark]:
        chart, model = self._chart(self._zoom(now)), self.run.model
        points = chart.place(self._x[:, 0], self._y)
        position, few = self.stage.position(now), len(points) <= 20
        if grown := now.shown("residuals"):
            feet = chart.place(self._x[:, 0], model.predict(position, self._x))
            feet[:, 1] = np.clip(feet[:, 1], chart.plot.top, chart.plot.bottom)
            residuals = np.stack([points, points + grown * (feet - points)], axis=1)
            yield Stroke(list(residuals), "residual", 4.5 if few else 2, 1.0 if few else 0.75)
        ends = chart.place_line(self._ends[:, 0], model.predict(position, self._ends))
        line, drawn = clip_segment(ends[0], ends[1], chart.plot), now.shown("model")
        fit = Stroke([leading(line, drawn)] if drawn and len(line) else [], "parameter", 5.5)
        count = int(np.ceil(now.shown("data") * len(points)))
        dots = Dots(points[:count], "data", dot_radius(len(points)), edge=1.2)
        yield from (fit, dots) if few else (dots, fit)
