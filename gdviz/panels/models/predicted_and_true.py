"""The fit of a quantity with any number of features: each example's true value against its prediction."""

from collections.abc import Iterator

import numpy as np

from gdviz.config.catalog import EVERY_MODEL
from gdviz.errors import GdvizError
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.marks import Mark, Stroke, Within
from gdviz.graphics.scale import Scale, padded
from gdviz.narration.prediction import Prediction
from gdviz.panels.fit.predicting import predicted_on_axes, typical_miss
from gdviz.panels.models.readings import Readings
from gdviz.panels.models.rows import Rows
from gdviz.panels.panel import Panel
from gdviz.panels.tags import Line
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain, tinted


class PredictedAndTrue(Panel):
    """Each example by the last step's prediction and its true value. An exact one is on the diagonal."""

    parts = ("data", "held-out", "diagonal")
    optional_parts = ("prediction", "band")
    needs_data = True
    models = EVERY_MODEL
    defaults = {"data": "plane"}
    aspect = 1.5

    def arrange_contents(self) -> None:
        notation, data, mark = self.notation, self.run.data, self.notation.language.decimal_mark
        if self.run.problem.model.classifies or data.y.ndim > 1:
            raise GdvizError("PredictedAndTrue draws a model that predicts one quantity.")
        self._rows, self._prediction = Rows(self.run), Prediction(self.stage.story)
        answer, y = self._prediction.answer, self._rows.y
        self._predicted = np.nan_to_num(answer.predict(self._rows.x))
        values = np.concatenate([y, self._predicted, [answer.y] if answer.asked else []])
        # One that is further off would squeeze the data.
        low, high = padded(values[np.abs(values - y.mean()) <= 3 * np.ptp(y)], 0.08)
        self._ends = np.array([low, high])
        name = notation.column(data.y_name)
        up = Scale(low, high, notation.word("label.really", name=name), mark)
        across = Scale(low, high, notation.word("label.predicted", name=name), mark)
        key = tinted((*plain("◆ "), *notation.word("label.held-out")), "held-out")
        lines: list[Line] = [("held-out", lambda _: key)] if self.run.trace.held_out else []
        self._readings = Readings(self.box, lines, [0], y_axis=up, widest_plot=1.7)
        self.axes = Axes2D(self._readings.rest, across, up)

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        yield from self.axes.marks(state.shown("data"))

    def action(self, state: TrackedState) -> Iterator[Mark]:
        axes, ends, prediction = self.axes, self._ends, self._prediction
        points = axes.place(np.clip(self._predicted, *ends), self._rows.y)
        diagonal = Stroke([axes.place(ends, ends)], "parameter", 5, state.shown("diagonal"))
        yield from typical_miss(prediction, axes, state.shown("band"), ends, heights=ends)
        yield Within(axes.plot, [diagonal])
        yield from self._rows.dots(points, state)
        yield from self._readings.labels(state, 0)
        if share := state.shown("prediction"):
            at = axes.place(prediction.answer.y, prediction.answer.y)
            yield from predicted_on_axes(prediction, at, share, axes.plot, points, [diagonal])
