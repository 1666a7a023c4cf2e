"""Classes in the plane of two features, over the probabilities that a model gives to each place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from contourpy import contour_generator

from gdviz.arrays import Array, Indices, Pixels
from gdviz.config.catalog import EVERY_MODEL
from gdviz.errors import GdvizError
from gdviz.facts.models import LEAST_SPREAD
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import clip_segment, ramp
from gdviz.graphics.labels import clearest
from gdviz.graphics.marks import DASHED, Bitmap, Dots, Label, Mark, Stroke, Within, label
from gdviz.graphics.scale import Scale
from gdviz.graphics.text import Text, fitted, typeset
from gdviz.narration import equations
from gdviz.narration.notation import class_look
from gdviz.narration.prediction import Prediction
from gdviz.optim.network import Network
from gdviz.panels.fit.predicting import predicted_on_axes
from gdviz.panels.fit.rows import column_range, column_scale
from gdviz.panels.models.readings import Readings, marker_key, score_lines
from gdviz.panels.models.rows import Rows
from gdviz.panels.models.sweep import SWEEP_PARTS, Sweep, sweep_lines
from gdviz.panels.models.threshold import threshold
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tags import Line
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import steps_to_measure
from gdviz.phrases import Phrase, plain

MOST_UNITS_DRAWN = 8
_ACROSS, _UP, _SHADES = 132, 96, 128
_DEEPEST_TINT = 0.34


class DecisionMap(Panel):
    """Classes in a plane.

    Its part "model" is the boundary, "field" the probability, and "one-unit" a hidden unit's activation.
    """

    parts = ("data", "held-out", "model", "field", "score", "held-out-score", "accuracy")
    optional_parts: tuple[str, ...] = (
        "unit-lines",
        "one-unit",
        "prediction",
        "equation",
        "example",
        "missed",
        "other-threshold",
        "past",
    )
    aspect = 1.25
    subject = "fit"
    features = (2,)
    needs_data = True
    models = (*EVERY_MODEL, "classes")
    defaults = {"data": "two-classes", "model": "logistic"}

    def arrange_contents(self) -> None:
        if not self.run.problem.model.classifies:
            raise GdvizError("DecisionMap draws classes. Give it a logistic model, or use another panel.")
        stage, self._rows = self.stage, Rows(self.run)
        self._prediction = Prediction(stage.story)
        points = np.vstack([self._rows.x, *filter(None, [self._prediction.asked])])
        ranges = np.array([column_range(column, 0.07) for column in points.T])
        self._readings = Readings(
            self.box,
            *self.readings(),
            y_axis=self._scales(ranges)[1],
            widest_plot=1.6,
            may_stand_beside=True,
        )
        self.axes = self._axes_over(ranges)
        # A ring should look like one, if that costs little room.
        units = np.ptp(ranges, axis=1) / (self.axes.plot.width, self.axes.plot.height)
        if units.max() < 1.5 * units.min():
            middles = ranges.mean(axis=1, keepdims=True)
            self.axes = self._axes_over(middles + (ranges - middles) * (units.max() / units)[:, None])
        x, y = self.axes.x, self.axes.y
        self._lattice = np.linspace(x.low, x.high, _ACROSS), np.linspace(y.high, y.low, _UP)
        grid = np.dstack(np.meshgrid(*self._lattice)).reshape(-1, 2)
        self._inputs = [view.run.problem.model.inputs(grid) for view in stage.run_views]
        self._points = self._rows.side_by_side(self.axes.place(*self._rows.x.T))
        tints = np.array([stage.theme[class_look(index)[0]] for index in range(len(self.run.data.classes))])
        background = stage.theme["background"]
        colors = background + np.linspace(0, _DEEPEST_TINT, _SHADES)[:, None] * (tints - background)[:, None]
        self._shades = (255 * np.insert(colors, 3, 1, axis=-1)).round().astype(np.uint8)
        """By the likeliest class, and by its lead in probability over the next."""

    def readings(self) -> tuple[list[Line], Sequence[int]]:
        """The lines beside the plot, and the cases to measure them by."""
        stage, notation, trace = self.stage, self.notation, self.run.trace
        scores = score_lines(notation, self.box) if len(stage.run_views) == 1 and stage.shows_numbers else []
        if (
            scores
            and trace.model == "logistic"
            and trace.degree == trace.outputs == 1
            and self.box.width > 1400
        ):
            count = len(equations.fitted_terms(notation, 0))
            scores += [("equation", partial(self._term, index)) for index in range(count)]
        return marker_key(notation) + scores, steps_to_measure(trace)

    def labels(self, state: TrackedState) -> Iterator[Mark]:
        return self._readings.labels(state, self.stage.run_views[0].whole_step(state), state.number_opacity)

    def boundaries(self) -> list[RunView]:
        return self.stage.run_views

    def strength(self, view: RunView, state: TrackedState) -> float:
        return view.strength(state)

    def scores(self, view: RunView, state: TrackedState) -> Array:
        """At each point of the lattice."""
        return self._scores_at(view, view.position(state))

    def _scores_at(self, view: RunView, position: Array) -> Array:
        with np.errstate(all="ignore"):
            scores = view.run.problem.model.outputs(position, self._inputs[self.stage.run_views.index(view)])
        return np.asarray(np.clip(np.nan_to_num(scores), -1e100, 1e100))

    def _term(self, index: int, step: int) -> Phrase:
        """A line of the fitted equation. Those after the first are indented."""
        return (*plain("    " if index else ""), *equations.fitted_terms(self.notation, step)[index])

    def _scales(self, ranges: Array) -> list[Scale]:
        return [
            column_scale(self.notation, name, low, high)
            for (low, high), name in zip(ranges, self.run.data.x_names, strict=True)
        ]

    def _axes_over(self, ranges: Array) -> Axes2D:
        across, up = self._scales(ranges)
        return Axes2D(self._readings.rest, across, up)

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        shown = min(1.0, 2 * state.shown("data"))
        yield from self.axes.frame(shown)
        yield from self.axes.ticks(shown, grid=False)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        views, plot, marks = self.boundaries(), self.axes.plot, list[Mark]()
        level, note_opacity = threshold(self.run, state), 0.0
        for view in views:
            field, drawn = state.shown("field") * (len(views) == 1), view.shown(state, "model")
            if not (field or drawn):
                continue
            scores = self.scores(view, state).reshape(_UP, _ACROSS, -1)
            likeliest, lead, margins = _regions(scores)
            marks.append(
                self._bitmap(self._shades[likeliest, np.rint(lead * (_SHADES - 1)).astype(int)], field)
            )
            lines = [
                self.axes.place(*np.asarray(line).T)
                for margin in margins
                for line in contour_generator(*self._lattice, margin).lines(np.log(level / (1 - level)))
            ]
            note_opacity = field * ramp(float(np.ptp(scores, axis=(0, 1)).max()), 0.1, 0.05)
            role, width = (view.role, 6) if len(margins) == 1 else ("text", 3.5)
            opacity = self.strength(view, state) * float(np.clip(np.ptp(margins) / LEAST_SPREAD - 2, 0, 1))
            marks.append(Stroke(lines, role, width, drawn * opacity, view.dash))
        dashes, numbers = self._unit_lines(state)
        yield Within(plot, [*marks[:1], *self._one_unit(state), *dashes, *marks[1:]])
        yield from self._rows.dots(self._points, state)
        yield from self._rows.counts(self._points, state)
        yield from self._rows.ring(self._points, state)
        yield from self._rows.rings_round_the_missed(self._points, state)
        yield from numbers
        if note_opacity:
            yield replace(self._same_everywhere_note, opacity=note_opacity)
        yield from self.labels(state)
        if share := state.shown("prediction"):
            at = self.axes.place(*self._prediction.answer.x)
            yield from predicted_on_axes(self._prediction, at, share, plot, self._not_for_the_answer, marks)

    @cached_property
    def _same_everywhere_note(self) -> Label:
        """Without it, a field of one probability looks as if no model were drawn."""
        plot = self.axes.plot
        text = fitted(self.notation.word("label.alike-everywhere"), SMALL, plot.width, SMALL)
        heights = np.linspace(plot.top + 26, plot.bottom - 26, 15)
        return clearest((label(text, (plot.centre[0], y), halo=True) for y in heights), self._points)

    @cached_property
    def _not_for_the_answer(self) -> Array:
        """Places that a prediction's words should not cover: the rows, and the regions of other classes."""
        facts = self.stage.story.facts
        if not facts.has_a_softmax:
            return self._points
        grid = np.dstack(np.meshgrid(*self._lattice)).reshape(-1, 2)
        likeliest = facts.classes.scores(self.run.trace.position[-1], grid).argmax(axis=1)
        return np.vstack([self._points, self.axes.place(*grid[likeliest != facts.answer.likeliest_class].T)])

    def _bitmap(self, pixels: Pixels, opacity: float) -> Bitmap:
        """A pixel's centre lies on each point of the lattice."""
        plot = self.axes.plot
        margins = -plot.width / (_ACROSS - 1) / 2, -plot.height / (_UP - 1) / 2
        return Bitmap(pixels, plot.inset(*margins, *margins), opacity)

    def _one_unit(self, state: TrackedState) -> Iterator[Mark]:
        """The first unit's activation as a tint, which is stronger where the activation is higher."""
        model, theme = self.run.problem.model, self.stage.theme
        if not isinstance(model, Network) or not (shown := state.shown("one-unit")):
            return
        forward = model.layers.forward(self.stage.run_views[0].position(state), self._inputs[0])
        activations = forward.inputs[1][:, 0]
        shares = 0.45 * (activations - activations.min()) / (np.ptp(activations) or 1.0)
        colors = theme["background"] + np.outer(shares, np.subtract(theme["text"], theme["background"]))
        pixels = np.column_stack([255 * colors, np.full(len(colors), 255)]).round().astype(np.uint8)
        yield self._bitmap(pixels.reshape(_UP, _ACROSS, 4), shown)

    def _unit_lines(self, state: TrackedState) -> tuple[list[Mark], list[Mark]]:
        """Where each unit's sum is zero, and the units' numbers."""
        model, axes = self.run.problem.model, self.axes
        shown, first = state.shown("unit-lines"), state.shown("one-unit")
        if not isinstance(model, Network) or not (shown or first):
            return [], []
        units = model.layers.split(model.theta(self.stage.run_views[0].position(state)))[0][:MOST_UNITS_DRAWN]
        centre = np.array(axes.plot.centre)
        origin = np.array([axes.x.low + axes.x.high, axes.y.low + axes.y.high]) / 2
        scale = np.array([axes.x.high - axes.x.low, axes.y.low - axes.y.high]) / (
            axes.plot.width,
            axes.plot.height,
        )
        lines, tags = list[Mark](), list[Label]()
        for index, (bias, *weights) in enumerate(units):
            normal = weights * scale
            share = float(np.clip(shown * len(units) - index + (0 if index else first), 0, 1))
            if not 0 < (size := float(np.hypot(*normal))) < np.inf:
                continue
            foot = centre - normal / size * np.clip((bias + weights @ origin) / size, -1e4, 1e4)
            along = 3000 * np.array([-normal[1], normal[0]]) / size
            lines.append(
                Stroke([clip_segment(foot - along, foot + along, axes.plot)], "text", 3, 0.75 * share, DASHED)
            )
            if len(ends := clip_segment(foot - along, foot + along, axes.plot.inset(30, 30, 30, 30))):
                tags += _at_a_free_end(typeset(plain(str(index + 1)), SMALL), ends, share, tags)
        discs = [Dots(np.array(tag.box.centre), "grid", 24, tag.opacity, edge=2) for tag in tags]
        return [line for line in lines if isinstance(line, Stroke) and len(line.lines[0])], [*discs, *tags]


def _at_a_free_end(number: Text, ends: Array, opacity: float, others: list[Label]) -> list[Label]:
    """A moving line's number. As other numbers crowd it out at one end, it appears at the other."""
    tags = []
    for end in ends:
        room = min((float(np.hypot(*(end - tag.box.centre))) for tag in others), default=np.inf)
        if shown := opacity * ramp(room, 44, 52):
            tags.append(label(number, end, opacity=shown))
            opacity -= shown
    return tags


def _regions(scores: Array) -> tuple[Indices, Array, list[Array]]:
    """At each place: the likeliest class, its lead in probability, and margins that are 0 on a boundary."""
    if scores.shape[-1] == 1:
        score = scores[..., 0]
        return (score > 0).astype(int), np.abs(np.tanh(score / 2)), [score]
    second, first = np.moveaxis(np.sort(scores, axis=-1)[..., -2:], -1, 0)
    lead = -np.expm1(second - first) / np.exp(scores - first[..., None]).sum(axis=-1)
    margins = [own - np.where(own == first, second, first) for own in np.moveaxis(scores, -1, 0)]
    return scores.argmax(axis=-1), lead, margins


class SweptMap(DecisionMap):
    """One boundary, which glides from run to run."""

    optional_parts = (*DecisionMap.optional_parts, "penalty", "end-score", *SWEEP_PARTS)
    defaults = {"data": "ring", "model": "logistic", "degree": 4, "l2": [0.001, 0.1]}

    def readings(self) -> tuple[list[Line], Sequence[int]]:
        lines = sweep_lines(self.stage, with_losses=False) if self.box.width > 1300 else []
        return marker_key(self.notation) + lines, range(len(self.stage.run_views))

    def labels(self, state: TrackedState) -> Iterator[Mark]:
        sweep = Sweep.at(self.stage, state)
        return self._readings.labels(state, sweep.nearest, sweep.number_opacity)

    def boundaries(self) -> list[RunView]:
        return self.stage.run_views[:1]

    def strength(self, view: RunView, state: TrackedState) -> float:
        """It stands for whichever run the sweep has reached, so it is never one of the past."""
        return 1.0

    def scores(self, view: RunView, state: TrackedState) -> Array:
        # Beyond ±10 a score changes no colour, and an unpenalized one would swamp the next run's.
        return Sweep.at(self.stage, state).blend(
            self.stage, state, lambda each, position: np.clip(self._scores_at(each, position), -10, 10)
        )
