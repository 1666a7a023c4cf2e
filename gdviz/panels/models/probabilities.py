"""From a classifier's scores to probabilities, and from those to its loss."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import LARGE, SMALL
from gdviz.graphics.geometry import leading, ramp
from gdviz.graphics.labels import kept_within
from gdviz.graphics.marks import DASHED, Dots, Label, Mark, Stroke, Within, label
from gdviz.graphics.scale import Scale
from gdviz.graphics.text import fitted, typeset
from gdviz.narration import equations
from gdviz.narration.story import Story
from gdviz.optim.output import sigmoid
from gdviz.panels.models.readings import Readings, marker_key, score_lines
from gdviz.panels.models.rows import Rows
from gdviz.panels.models.threshold import picked_stretches, threshold, threshold_line
from gdviz.panels.panel import Panel
from gdviz.panels.tags import Line
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import steps_to_measure
from gdviz.phrases import Phrase, formula, plain

_HIGHEST_COST = 4.0
_PRICED = (0.9, 0.5, 0.1)
_LANE = 26


class _OfScores(Panel):
    """The base of panels that place each row by its score."""

    needs_data = True
    models = ("logistic", "polynomial", "penalized")
    defaults = {"data": "two-classes", "model": "logistic"}
    aspect = 1.2
    least_size = (480, 300)
    axes: Axes2D
    falls = False
    """Whether its curve falls from left to right."""

    def arrange_contents(self) -> None:
        self._rows = Rows(self.run)
        self._inputs = self.run.problem.model.inputs(self._rows.x)

    def scores(self, state: TrackedState) -> Array:
        return np.asarray(np.clip(self._inputs @ self.stage.run_views[0].position(state), -1e3, 1e3))

    def apart(self, places: Array, scores: Array) -> Array:
        """Where all rows have one score, the classes overlap, a little apart."""
        return (
            self._rows.side_by_side(places)
            if np.ptp(scores)
            else places + np.outer(2 * self._rows.y - 1, (12, 0))
        )

    def example(
        self, places: Array, lines: list[Phrase], opacities: list[float], state: TrackedState
    ) -> Iterator[Mark]:
        """The ring, and its numbers on the side that the curve leaves free."""
        at, plot, shown = places[self._rows.example], self.axes.plot, state.shown("example")
        if not (shown and plot.holds(at)):
            return
        yield from self._rows.ring(places, state, opacities[0])
        texts = [typeset(line, SMALL) for line in lines]
        side = 1 if self.falls or at[0] > plot.centre[0] else -1
        up = self.falls or side < 0
        left = np.clip(
            at[0] + 34 if side > 0 else at[0] - 34 - max(text.width for text in texts),
            plot.left + 8,
            plot.right - max(text.width for text in texts),
        )
        top = np.clip(at[1] - 112 if up else at[1] + 20, plot.top, plot.bottom - 100)
        for row, (text, opacity) in enumerate(zip(texts, opacities, strict=True)):
            yield Label(
                text, left, top + 36 + 46 * row, opacity=shown * opacity * self.stage.shows_numbers, halo=True
            )

    def equals(self, symbol: str, value: float, role: str = "") -> Phrase:
        return (
            *self.notation.written(symbol, role),
            *plain(" = ", role),
            *self.notation.number(value, role, 3),
        )


class ScoreCurve(_OfScores):
    """Each row at its score, on a number line that the part "bent" turns into the sigmoid."""

    parts = ("scores", "bent")
    optional_parts = (
        "example",
        "data",
        "score",
        "held-out",
        "held-out-score",
        "accuracy",
        "missed",
        "other-threshold",
    )

    @staticmethod
    def numbers(story: Story) -> dict[str, Phrase]:
        """For lines to quote: the first {score} of the row that is ringed, and its {chance}."""
        model, rows = story.run.problem.model, Rows(story.run)
        score = float(
            np.clip(model.inputs(rows.x[[rows.example]]) @ story.run.trace.position[0], -1e3, 1e3)[0]
        )
        return {
            "score": story.notation.number(score, digits=3),
            "chance": story.notation.number(float(sigmoid(np.array(score))), digits=3),
        }

    def arrange_contents(self) -> None:
        super().arrange_contents()
        notation, mark = self.notation, self.notation.language.decimal_mark
        score = (*formula("z"), *plain(" = "), *equations.weighted_sum(notation))
        chance = self.notation.written(r"\hat{y}=\sigma(z)=1/(1+e^{-z})")
        lines: list[Line] = [("scores", lambda _: score), ("bent", lambda _: chance)]
        is_alone = len(self.run.data.x_names) > 2
        if is_alone:  # No picture of the data stands beside it.
            lines = (
                marker_key(notation)
                + lines
                + (score_lines(notation, self.box) if self.stage.shows_numbers else [])
            )
        self._readings = Readings(self.box, lines, steps_to_measure(self.run.trace), may_stand_beside=True)
        seen = np.abs(self.run.trace.position[[0, -1] if is_alone else [0]] @ self._inputs.T)
        self._reach = reach = float(np.clip(1.08 * np.quantile(seen, 0.99, axis=1).max(), 5, 40))
        across = Scale(-reach, reach, notation.word("label.score"), mark)
        up = Scale(-0.08, 1.08, notation.word("label.probability"), mark)
        self.axes = Axes2D(self._readings.rest, across, up)

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        shown, bent = min(1.0, 2 * state.shown("scores")), state.shown("bent")
        *across, _ = self.axes.frame(shown, upright=False)
        corner, *_, name = self.axes.frame(shown * bent)
        yield from (*across, corner, name)
        yield from self.axes.ticks(shown, which="x")
        yield from self.axes.ticks(shown * bent, which="y")

    def _places(self, scores: Array, bent: float) -> Array:
        return self.axes.place(scores, 0.5 + bent * (sigmoid(scores) - 0.5))

    def _counts(self, places: Array, opacity: float) -> Iterator[Mark]:
        """How many examples of each class are on the one spot."""
        held = self.run.problem.held_out
        classes = np.append(self.run.data.y, held.data.y if held else [])
        for value in np.unique(self._rows.y):
            text = typeset((*plain("× "), *self.notation.count(int((classes == value).sum()))), SMALL)
            yield label(text, places[self._rows.y == value][0] + (36, 0), (1, 0), opacity=opacity)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        bent, shown = state.shown("bent"), state.shown("scores")
        across = np.linspace(-self._reach, self._reach, 400)
        line = self._places(across, bent)
        yield from picked_stretches(self.run, self.axes, across, sigmoid(across), state)
        scores = self.scores(state)
        places = self._places(np.clip(scores, -2 * self._reach, 2 * self._reach), bent)
        places += bent * (self.apart(places, scores) - places)
        places[:, 1] -= _LANE * (1 - bent) * (2 * self._rows.y - 1)  # So that neither class hides the other.
        dots = self._rows.dots(places, state, "scores")
        yield Within(
            self.axes.plot, [Stroke([leading(line, shown)], "parameter", 6, float(shown > 0)), *dots]
        )
        if not np.ptp(scores):
            yield from self._counts(places, shown * (1 - min(1.0, 4 * bent)))
        if missed := state.shown("missed"):
            level = threshold(self.run, state)
            yield from threshold_line(self.notation, self.axes, level, sigmoid(across), missed)
            yield Within(self.axes.plot, list(self._rows.rings_round_the_missed(places, state)))
        score = scores[self._rows.example]
        lines = [self.equals("z", score), self.equals(r"\hat{y}", float(sigmoid(score)))]
        yield from self.example(places, lines, [1.0, ramp(bent, 0.8, 1)], state)
        yield from self._readings.labels(
            state, self.stage.run_views[0].whole_step(state), state.number_opacity
        )


class LogLossCurve(_OfScores):
    """What each row costs, by the probability of its true class. "squared" adds the squared error."""

    parts = ("costs", "squared")
    falls = True
    optional_parts = ("example", "held-out", "prices", "penalty")

    def arrange_contents(self) -> None:
        super().arrange_contents()
        word, mark = self.notation.word, self.notation.language.decimal_mark
        cost = (*word("label.cost"), *plain(": "), *formula(r"-\ln\,p", "loss"))
        across = Scale(0, 1.03, word("label.true-class"), mark)
        self.axes = Axes2D(self.box, across, Scale(-0.1, _HIGHEST_COST, cost, mark))

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        axes, shown, squared = self.axes, state.shown("costs"), state.shown("squared")
        yield from axes.marks(min(1.0, 2 * shown))
        chances = np.geomspace(1, np.exp(-_HIGHEST_COST), 120)
        yield Stroke([leading(axes.place(chances, -np.log(chances)), shown)], "loss", 6, float(shown > 0))
        chances = np.linspace(1, 0, 60)
        yield Stroke(
            [leading(axes.place(chances, (1 - chances) ** 2), squared)], "text", 4, float(squared > 0), DASHED
        )
        name = typeset(formula("(1-p)^2"), SMALL)
        yield kept_within(label(name, axes.place(0.02, 1.03), (1, -1), opacity=squared, halo=True), axes.plot)
        if penalty := state.shown("penalty"):
            story = max(self.stage.story.each, key=lambda each: each.facts.is_penalized)
            terms = fitted(equations.penalty_terms(story.notation), LARGE, axes.plot.width, SMALL)
            yield kept_within(label(terms, axes.plot.centre, opacity=penalty, halo=True), axes.plot)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        margins = (2 * self._rows.y - 1) * self.scores(state)
        costs = np.logaddexp(0, -margins)
        places = self.axes.place(sigmoid(margins), np.minimum(costs, 0.96 * _HIGHEST_COST))
        places = places if margins.any() else self.apart(places, margins)
        if (is_beyond := costs > _HIGHEST_COST).any():
            words = typeset(self.notation.word("label.escaped"), SMALL)
            beside = places[is_beyond][0] + (40, 0)
            yield label(words, beside, (1, 0), "loss", state.shown("costs"), halo=True)
        yield Within(
            self.axes.plot.inset(-26, 0, -26, -26),
            list(self._rows.dots(places, state, "costs", 1 - 0.8 * min(1.0, 4 * state.shown("prices")))),
        )
        for place, given in enumerate(_PRICED):
            shown, at = ramp(3 * state.shown("prices") - place, 0, 1), self.axes.place(given, -np.log(given))
            price = typeset(self.notation.number(-np.log(given), "loss", 2), LARGE)
            yield Dots(at, "text", 13, shown, 3)
            yield kept_within(
                label(price, at + (14, -22), (0.6, -1), opacity=shown, halo=True), self.axes.plot
            )
        chance = float(sigmoid(margin := margins[self._rows.example]))
        lines = [
            self.equals(r"p=\hat{y}" if self._rows.y[self._rows.example] else r"p=1-\hat{y}", chance),
            self.equals(r"-\ln\,p", float(np.logaddexp(0, -margin)), "loss"),
        ]
        yield from self.example(places, lines, [ramp(state.shown("costs"), 0.8, 1)] * 2, state)
