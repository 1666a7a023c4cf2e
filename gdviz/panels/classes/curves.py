"""Each class's probability along a lone feature, over the examples of that class."""

from collections.abc import Iterator

import numpy as np

from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.marks import Mark, Stroke
from gdviz.graphics.scale import Scale
from gdviz.narration.notation import class_look
from gdviz.narration.prediction import Prediction
from gdviz.panels.classes.base import SoftmaxPanel
from gdviz.panels.fit.predicting import predicted_on_axes
from gdviz.panels.fit.rows import column_range, column_scale
from gdviz.panels.models.readings import Readings, marker_key, score_lines
from gdviz.panels.models.rows import Rows
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import steps_to_measure

_DASHES = ((), (16.0, 11.0), (2.0, 10.0))


class ClassCurves(SoftmaxPanel):
    """Under the curves, each class has a line of its own for its examples."""

    parts = ("data", "held-out", "model", "score", "held-out-score", "accuracy")
    optional_parts = ("prediction", "example", "trained")
    features = (1,)
    subject = "fit"
    defaults = {"data": "penguins", "model": "logistic", "x": "flipper_length_mm"}

    def arrange_contents(self) -> None:
        notation, self._rows, self._prediction = self.notation, Rows(self.run), Prediction(self.stage.story)
        ends = column_range(np.append(self._rows.x, self._prediction.asked or ()), 0.05)
        gap = min(0.07, 0.5 / self.classes.count)
        name, mark = notation.word("label.share"), notation.language.decimal_mark
        up = Scale(-gap * (self.classes.count + 0.7), 1.04, name, mark, least_tick=0)
        lines = marker_key(notation) + (score_lines(notation, self.box) if self.stage.shows_numbers else [])
        self._readings = Readings(
            self.box, lines, steps_to_measure(self.run.trace), y_axis=up, may_stand_beside=True
        )
        self.axes = Axes2D(self._readings.rest, column_scale(notation, self.run.data.x_names[0], *ends), up)
        self._x = np.linspace(*ends, 160)
        self._points = self.axes.place(self._rows.x[:, 0], -gap * (self._rows.y + 1))

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        return self.axes.marks(min(1.0, 2 * state.shown("data")))

    def action(self, state: TrackedState) -> Iterator[Mark]:
        heights = self.classes.probabilities(self.position(state), self._x[:, None]).T
        curves = [
            Stroke(
                [self.axes.place(self._x, own)],
                class_look(index)[0],
                6,
                state.shown("model"),
                _DASHES[index % 3],
            )
            for index, own in enumerate(heights)
        ]
        yield from curves
        yield from self._rows.dots(self._points, state)
        yield from self._rows.ring(self._points, state)
        yield from self._readings.labels(state, self.whole_step(state), state.number_opacity)
        if share := state.shown("prediction"):
            at = self.axes.place(self._prediction.answer.x[0], self._prediction.answer.y)
            yield from predicted_on_axes(self._prediction, at, share, self.axes.plot, self._points, curves)
