"""One example's scores, and the probabilities that a softmax makes of them."""

from collections.abc import Iterator

import numpy as np

from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box, ramp, rounded
from gdviz.graphics.marks import Fill, Mark, Stroke, label
from gdviz.graphics.text import fitted, typeset
from gdviz.languages.numbers import NumberFormat
from gdviz.narration.story import Story
from gdviz.optim.output import log_softmax
from gdviz.panels.classes.base import SoftmaxPanel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, formula, plain

_MOST_NUMBERED, _LARGEST_EXPONENT = 4, 13


class ClassScores(SoftmaxPanel):
    """A row for each class: its score, e to that power, and that as a share of the sum.

    Of over four classes, all but the highest scores and the true class's are dimmed.
    """

    parts = ("class-scores", "powers", "shares")
    optional_parts = ("true-class", "trained")
    least_size = (760, 420)
    is_read = True

    @staticmethod
    def numbers(story: Story, step: int) -> dict[str, Phrase]:
        """For lines to quote: the example's {true_class}, {score}, {power}, {total}, {chance} and {price}."""
        classes, notation = story.facts.classes, story.notation
        scores, true = (
            classes.scores_of_the_example(story.run.trace.position[step]),
            classes.class_of_the_example,
        )
        logarithm = float(log_softmax(scores)[true])
        return {
            "true_class": notation.class_in_colour(true),
            "score": _score(story, scores[true], 2),
            "score_as_shown": _score(story, scores[true]),
            "power": _power(story, scores[true]),
            "total": _power(story, scores[true] - logarithm),
            "chance": notation.chance(np.exp(logarithm)),
            "price": notation.rough(-logarithm, "loss", digits=2),
        }

    def arrange_contents(self) -> None:
        count, box = self.classes.count, self.box
        self._pitch = min((box.height - 8) / (count + 2), 120)
        self._size = NORMAL if self._pitch > 60 and box.width > 950 else SMALL
        height, width = self._pitch * (count + 2), min(box.width, 1300)
        self._top = box.centre[1] - height / 2 + self._pitch / 2
        has_images = bool(self.run.data.image_side)
        keys = map(self.notation.class_in_colour if has_images else self.notation.class_key, range(count))
        self._names = [fitted(key, self._size, 0.26 * width, SMALL) for key in keys]
        left = box.centre[0] - width / 2 + 12
        self._edges = (left, left + max(name.width for name in self._names) + 24, left + width - 24)
        rest = self._edges[2] - self._edges[1]
        self._has_score_bars = rest > 760
        shares = (0.36, 0.57, 0.63) if self._has_score_bars else (0.2, 0.48, 0.54)
        self._scores_end, self._powers_end, self._shares_start = (
            self._edges[1] + rest * each for each in shares
        )
        ends = self.run.trace.position[[0, self.classes.lowest_step]]
        self._largest = (
            max(float(np.abs(self.classes.scores_of_the_example(each)).max()) for each in ends) or 1.0
        )

    def _y(self, row: float) -> float:
        return self._top + (row + 1) * self._pitch

    def _text(
        self, words: Phrase, x: float, row: float, side: int, opacity: float, role: str = "text"
    ) -> Mark:
        return label(typeset(words, self._size), (x, self._y(row)), (side, 0), role, opacity)

    def _bar(self, start: float, length: float, row: int, opacity: float) -> Fill:
        y, half = self._y(row), min(0.3 * self._pitch, 22)
        return Fill(
            [Box(start, y - half, start + length, y + half).corners], self.notation.class_role(row), opacity
        )

    def action(self, state: TrackedState) -> Iterator[Mark]:
        scored, raised, shared = map(state.shown, self.parts)
        classes, story, notation = self.classes, self.stage.story, self.notation
        true, count = classes.class_of_the_example, classes.count
        gliding = classes.scores_of_the_example(self.position(state))
        scores = classes.scores_of_the_example(self.run.trace.position[self.whole_step(state)])
        numbered = (
            range(count) if count <= _MOST_NUMBERED else {true, *np.argsort(-scores, kind="stable")[:3]}
        )
        (left, first, right), steady = self._edges, state.number_opacity

        y = self._y(true)
        ring = rounded(Box(left - 10, y - self._pitch / 2 + 2, right + 10, y + self._pitch / 2 - 2), 12)
        yield Stroke([ring], "text", 3, state.shown("true-class"), closed=True)
        yield self._text(notation.word("label.score"), self._scores_end, -1, -1, scored, "muted")
        yield self._text(formula("e^z"), self._powers_end, -1, -1, raised, "muted")
        yield self._text(notation.word("label.share"), self._shares_start, -1, 1, shared, "muted")
        reach, room = (
            (self._scores_end - first - 3.7 * self._size) / 2,
            right - self._shares_start - 4.2 * self._size,
        )
        for row, (name, share) in enumerate(zip(self._names, np.exp(log_softmax(gliding)), strict=True)):
            yield label(name, (left, self._y(row)), (1, 0), opacity=scored)
            if self._has_score_bars:
                length = reach * float(np.clip(gliding[row] / self._largest, -1, 1))
                yield self._bar(first + reach, scored * length, row, 0.6 * scored)
            yield self._bar(self._shares_start, max(room * share * shared, 2), row, shared)
            chance, role = (
                _percent(story, np.exp(log_softmax(scores)[row])),
                "text" if row in numbered else "muted",
            )
            yield self._text(_score(story, scores[row]), self._scores_end, row, -1, scored * steady, role)
            yield self._text(_power(story, scores[row]), self._powers_end, row, -1, raised * steady, role)
            at = self._shares_start + room * share * shared + 14
            yield self._text(chance, at, row, 1, ramp(shared, 0.5, 1) * steady, role)
        if self._has_score_bars:
            axis = np.array([(first + reach, self._y(-0.5)), (first + reach, self._y(count - 0.5))])
            yield Stroke([axis], "axis", 2, scored)
        rule = np.array([(self._scores_end + 30, self._y(count - 0.38)), (right, self._y(count - 0.38))])
        total = float(scores[0] - log_softmax(scores)[0])
        yield Stroke([rule], "axis", 2, raised)
        yield self._text(
            notation.word("label.sum-of-all", power=formula("e^z")),
            self._scores_end,
            count + 0.14,
            -1,
            raised,
            "muted",
        )
        yield self._text(_power(story, total), self._powers_end, count + 0.14, -1, raised * steady)
        yield self._text(plain("100%"), self._shares_start, count + 0.14, 1, shared)


def _power(story: Story, exponent: float) -> Phrase:
    if exponent >= _LARGEST_EXPONENT:
        return formula(f"e^{{{min(exponent, 1e9):.0f}}}")
    if (power := float(np.exp(exponent))) >= 10:
        return story.notation.rough(power)
    return _score(story, power, 2) if power >= 0.01 else (*plain("<"), *_score(story, 0.01, 2))


def _score(story: Story, value: float, decimals: int = 3) -> Phrase:
    """With three decimals, a student's calculator gives the power that is shown beside it."""
    if abs(value) >= 100:
        return story.notation.rough(value)
    return plain(NumberFormat(decimals, decimals, story.language.decimal_mark)(value))


def _percent(story: Story, probability: float) -> Phrase:
    sign = "<" if probability < 0.001 else ">" if probability > 0.999 else ""
    percent = 100 * min(max(probability, 0.001), 0.999)
    return plain(f"{sign}{NumberFormat(1, 3, story.language.decimal_mark)(percent)}%")
