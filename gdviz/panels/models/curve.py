"""The data of one feature, with the curve of any model."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import EVERY_MODEL
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import circle
from gdviz.graphics.labels import clearest, kept_within, points_along
from gdviz.graphics.marks import DASHED, Dots, Mark, Stroke, Within, label
from gdviz.graphics.scale import Scale, padded
from gdviz.graphics.text import typeset
from gdviz.narration import equations
from gdviz.narration.prediction import Prediction
from gdviz.optim.model import LinearModel
from gdviz.panels.fit.predicting import predicted_on_axes, typical_miss
from gdviz.panels.fit.rows import column_range, column_scale
from gdviz.panels.models.readings import Readings, marker_key, score_lines
from gdviz.panels.models.rows import Rows
from gdviz.panels.models.sweep import SWEEP_PARTS, Sweep, sweep_lines
from gdviz.panels.models.threshold import picked_stretches, threshold, threshold_line
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import steps_to_measure
from gdviz.phrases import plain

_POINTS, _CROWD = 260, 100


class FittedCurve(Panel):
    """The data of one feature, with each run's curve and the losses of a single run."""

    parts: tuple[str, ...] = ("data", "held-out", "model", "score", "held-out-score")
    optional_parts: tuple[str, ...] = (
        "residuals",
        "held-out-residuals",
        "equation",
        "accuracy",
        "example",
        "missed",
        "other-threshold",
        "worst-miss",
        "early-curve",
        "prediction",
        "band",
        "past",
    )
    aspect = 1.4
    subject = "fit"
    features = (1,)
    needs_data = True
    models = EVERY_MODEL
    defaults = {"data": "wave", "degree": 3}

    def arrange_contents(self) -> None:
        notation, data, self._rows = self.notation, self.run.data, Rows(self.run)
        self._story = self.stage.story.each[self.stage.run_views[0].index]
        self._prediction, mark = Prediction(self.stage.story), notation.language.decimal_mark
        x = np.append(self._rows.x, self._prediction.asked or ())
        self._x = np.linspace(*padded(x, 0.012), _POINTS)[:, None]
        y = self._rows.y
        if self._prediction.asked and abs(self._prediction.answer.y - y.mean()) < 3 * np.ptp(y):
            y = np.append(y, self._prediction.answer.y)  # One that is further off would flatten the data.
        up = Scale(*padded(y, 0.22), notation.column(data.y_name), mark)
        if self.run.problem.model.classifies:
            up = Scale(-0.08, 1.08, notation.word("label.probability"), mark)
        self._readings = self.readings(up)
        across = column_scale(notation, data.x_names[0], *column_range(x, 0.04))
        self.axes = Axes2D(self._readings.rest, across, up)

    def readings(self, y_axis: Scale) -> Readings:
        notation, lines = self.notation, marker_key(self.notation)
        if len(self.stage.run_views) == 1:
            if (
                isinstance(self.run.problem.model, LinearModel)
                and not lines
                and (self.box.width > 1300 or self.box.height > 1100)
            ):
                model = equations.model(notation)
                lines.append(("equation", lambda _: model))
            lines += score_lines(notation, self.box) if self.stage.shows_numbers else []
        return Readings(self.box, lines, steps_to_measure(self.run.trace), y_axis=y_axis)

    def place_of_data(self, x: Array, y: float, state: TrackedState) -> Array:
        return self.axes.place(x[0], y)

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        yield from self.axes.marks(min(1.0, 2 * state.shown("data")))

    def _places(self, x: Array, heights: Array) -> Array:
        low, high = self.axes.y.low, self.axes.y.high
        return self.axes.place(
            x[:, 0], np.clip(np.nan_to_num(heights), 3 * low - 2 * high, 3 * high - 2 * low)
        )

    def heights(self, view: RunView, x: Array, state: TrackedState) -> Array:
        return view.run.problem.model.predict(view.position(state), x)

    def curves(self) -> list[RunView]:
        return self.stage.run_views

    def strength(self, view: RunView, state: TrackedState) -> float:
        return view.strength(state)

    def _worst_miss(self, shown: float) -> Iterator[Mark]:
        """Rings round the held-out row that overfitting has harmed most, and round its prediction."""
        if not (shown and (held := self.run.problem.held_out)):
            return
        answer = self._story.facts.answer
        x, y = held.data.x[row := answer.worst_validation_row], held.data.y[row]
        places = self._places(np.array([x, x]), np.array([y, answer.predict(x)]))
        plot, (across, height) = self.axes.plot, places[1]
        rings = [circle(place, 22 + 30 * (1 - shown)) for place in places if plot.holds(place)]
        yield Stroke(rings, "text", 4, shown, closed=True)
        if not plot.holds(places[1]):
            words = (
                *plain("↑ " if height < plot.top else "↓ "),
                *Prediction.worst_miss(self._story)["predicted"],
            )
            text, room = typeset(words, NORMAL), plot.inset(0, 12, 0, 12)
            beside = (
                label(text, (across + side * gap, height), (side, 0), opacity=shown, halo=True)
                for gap in (14, 40, 80)
                for side in (1, -1)
            )
            curve = points_along([self._places(self._x, answer.predict(self._x))])
            yield clearest((kept_within(place, room) for place in beside), curve)

    def _early_curve(self, shown: float, rows: Array) -> Iterator[Mark]:
        """That of the step with the lowest validation loss, with the step's number beside it."""
        if not shown:
            return
        step, plot = self._story.facts.best_step, self.axes.plot
        line, last = (
            self._places(self._x, self.run.problem.model.predict(position, self._x))
            for position in self.run.trace.position[[step, -1]]
        )
        yield Within(plot, [Stroke([line], "text", 6.5, shown)])
        name = typeset(self.notation.step_name(step), SMALL)
        places = [
            kept_within(label(name, at + np.multiply(side, 16), side, opacity=shown, halo=True), plot)
            for at in line[_POINTS // 2 + np.array([0, -40, 40, -80, 80])]  # From the middle outward.
            for side in ((1, 1), (-1, -1), (-1, 1), (1, -1))
        ]
        taken = np.vstack([rows, points_along([line, last])])
        yield clearest(places, taken)

    def _to_the_curve(self, ring: Array, state: TrackedState) -> Iterator[Mark]:
        """A dashed line from the ringed row to its prediction."""
        view, x = self.stage.run_views[0], self._rows.x[[self._rows.example]]
        if shown := state.shown("example") * view.shown(state, "model"):
            (end,) = self._places(x, self.heights(view, x, state))
            line = Stroke([np.array([ring, end])], "text", 3, shown, DASHED)
            yield Within(self.axes.plot, [line, Dots(end, "text", 10, shown)])

    def action(self, state: TrackedState) -> Iterator[Mark]:
        rows, views, plot, marks = self._rows, self.curves(), self.axes.plot, list[Mark]()
        points, is_alone = self._places(rows.x, rows.y), len(views) == 1
        kinds = (
            ("residuals", "residual", ~rows.is_held),
            ("held-out-residuals", "held-out", rows.is_held),
            ("missed", "text", rows.missed(state)),
        )
        heights = {view: self.heights(view, self._x, state) for view in views if view.shown(state, "model")}
        low, high = self.axes.y.low, self.axes.y.high
        is_gone = bool(heights) and not any(((low < each) & (each < high)).any() for each in heights.values())
        for part, role, own in kinds if is_alone and not is_gone else ():
            if shown := views[0].shown(state, part) * views[0].shown(state, "model") * own.any():
                feet = self._places(rows.x[own], self.heights(views[0], rows.x[own], state))
                lines = list(np.stack([points[own], feet], axis=1))
                marks.append(Stroke(lines, role, 4 if len(points) < 60 else 1.8, 0.85 * shown))
        residual_count = len(marks)
        looks_back = is_alone * (1 - state.shown("prediction"))
        early = looks_back * state.shown("early-curve")
        for view in views:
            if drawn := view.shown(state, "model"):
                whole = self._places(self._x, heights[view])
                line = whole[: max(2, round(drawn * _POINTS))]
                marks.append(
                    Stroke(
                        [line],
                        view.role,
                        6.5 if is_alone else 5,
                        self.strength(view, state) * (1 - 0.68 * early),
                        () if is_alone else view.dash,
                    )
                )
        if self.run.problem.model.classifies:
            chances = self.run.problem.model.predict(self.run.trace.position[-1], self._x)
            yield from picked_stretches(self.run, self.axes, self._x[:, 0], chances, state)
            marks += threshold_line(
                self.notation, self.axes, threshold(self.run, state), chances, state.shown("model")
            )
        # A crowd of dots would bury the curves, so then only the residuals go under them.
        under = len(marks) if len(points) <= _CROWD else residual_count
        yield from typical_miss(self._prediction, self.axes, state.shown("band"), self._x[:, 0])
        yield from self._to_the_curve(points[rows.example], state)
        yield Within(plot, marks[:under])
        yield from rows.dots(points, state)
        if over := marks[under:]:
            yield Within(plot, over)
        yield from self._early_curve(early, points)
        yield from self._worst_miss(looks_back * state.shown("worst-miss"))
        yield from rows.counts(points, state)
        yield from rows.ring(points, state)
        yield from rows.rings_round_the_missed(points, state)
        if is_gone:
            words = (*self.notation.prediction, *plain(": "), *self.notation.word("label.escaped"))
            view, last = [*heights.items()][-1]
            edge = plot.centre[0], plot.bottom - 30 if (last < low).all() else plot.top + 30
            yield kept_within(label(typeset(words, SMALL), edge, role=view.role, halo=True), plot)
        yield from self.labels(state)
        if share := state.shown("prediction"):
            at = self.axes.place(self._prediction.answer.x[0], self._prediction.answer.y)
            yield from predicted_on_axes(self._prediction, at, share, plot, points, marks)

    def labels(self, state: TrackedState) -> Iterator[Mark]:
        return self._readings.labels(state, self.stage.run_views[0].whole_step(state), state.number_opacity)


class SweptCurve(FittedCurve):
    """One curve, which glides from run to run."""

    optional_parts = (*FittedCurve.optional_parts, "penalty", "end-score", *SWEEP_PARTS)
    defaults = {"data": "wave", "degree": 6, "l2": [0, 0.1]}

    def readings(self, y_axis: Scale) -> Readings:
        # In a narrow box, the bars beside it have the penalty.
        lines = [line for line in sweep_lines(self.stage) if self.box.width > 1300 or line[0] != "penalty"]
        return Readings(self.box, lines, range(len(self.stage.run_views)), y_axis=y_axis)

    def curves(self) -> list[RunView]:
        return self.stage.run_views[:1]

    def strength(self, view: RunView, state: TrackedState) -> float:
        """It stands for whichever run the sweep has reached, so it is never one of the past."""
        return 1.0

    def heights(self, view: RunView, x: Array, state: TrackedState) -> Array:
        sweep = Sweep.at(self.stage, state)
        return sweep.blend(
            self.stage, state, lambda each, position: each.run.problem.model.predict(position, x)
        )

    def labels(self, state: TrackedState) -> Iterator[Mark]:
        sweep = Sweep.at(self.stage, state)
        return self._readings.labels(state, sweep.nearest, sweep.number_opacity)
