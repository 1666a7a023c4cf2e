"""The metric by step."""

from collections.abc import Iterator

import numpy as np

from gdviz.locales import tinted
from gdviz.views.chart import Chart
from gdviz.views.marks import Dots, Mark, Stroke
from gdviz.views.panel import Now, Panel
from gdviz.views.route import thinned
from gdviz.views.scale import Scale

_LOG_ABOVE = 300
"""A run that grows by more than this factor is drawn on a logarithmic axis."""


class LossByStep(Panel):
    """Part: history."""

    aspect = 1.4

    def arrange_contents(self) -> None:
        trace, notation = self.run.trace, self.notation
        mark, values = notation.language.decimal_mark, trace.metric
        name, step = notation.loss_name(trace.metric_name), notation.word("label.step")
        if self.box.height < 400:  # One heading for both axes leaves more room for the curve.
            name, step = tinted(notation.word("label.by-step", name=name), "loss"), ()
        if values.max() / _LOG_ABOVE > values[0] and values.min() > 0:
            values = np.log10(values)
            name = notation.word("label.log-scale", name=name)
            up = Scale(
                float(np.floor(values.min())), float(values.max()) + 0.3, tinted(name, "loss"), mark, log=True
            )
        else:
            up = Scale(0.0, 1.06 * float(values.max()) or 1.0, name, mark)
        across = Scale(0, max(trace.steps, 1), step, mark, whole=True)
        self.chart = Chart(self.box, across, up)
        self._values = values
        self._steps = np.array(thinned(trace.steps))
        self._points = self.chart.place(self._steps.astype(float), values[self._steps])

    def backdrop(self, now: Now) -> Iterator[Mark]:
        return self.chart.marks(now.shown("history"))

    def action(self, now: Now) -> Iterator[Mark]:
        if not (shown := now.shown("history")):
            return
        step, whole = now.step, int(now.step)
        nearby = self._values[whole : whole + 2]
        here = self.chart.place(step, nearby[0] + (step - whole) * (nearby[-1] - nearby[0]))
        behind = self._points[self._steps <= step]
        yield Stroke([np.vstack([behind, here])], "loss", 4.5, shown)
        if self.run.trace.steps * 13 <= self.chart.plot.width:
            yield Dots(behind, "loss", 5.5, shown)
        yield Dots(here, "parameter", 9, shown, edge=2.5)
