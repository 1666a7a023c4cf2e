"""What the fitted model says of an x that is not in the data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from gdviz.arrays import Array
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, formula, joined, plain
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Line, one_of

_SHARES = (0.5, 0.62, 0.38, 0.75, 0.25)


@dataclass(frozen=True)
class Prediction:
    scene_story: Story

    @cached_property
    def story(self) -> Story:
        """Of the run that ends on the best fit."""
        return min(self.scene_story.each, key=lambda story: story.run.trace.loss[-1])

    @property
    def asked(self) -> tuple[float, ...] | None:
        return getattr(self.story.study.settings, "predict", None)

    def beats(self, shot: str | None = None) -> Iterator[Beat]:
        """There are none if no x was asked for, and the fit is not a good one."""
        run = self.story.run
        is_good = run.trace.steps and run.trace.loss[-1] - run.objective.least <= 0.2 * run.objective.baseline
        is_good = is_good and len(run.data.x_names) <= 2
        if self.asked or is_good:
            yield Beat(self._line, id="predict", shot=shot, hide={"residuals"}, numbered=False)
            yield Beat(reveal={"prediction"}, seconds=1.6, rest=0.5)

    @cached_property
    def x(self) -> Array:
        """The one that was asked for, or round numbers a little above the middle of the data."""
        run = self.story.run
        if self.asked or not run.problem.model.classifies:
            return np.array(self.asked or list(map(_round_and_new, run.data.x.T)))
        # A case that the model is fairly sure of, and no more.
        options = np.array(
            list(product(*([_round_and_new(x, share) for share in _SHARES] for x in run.data.x.T)))
        )
        return np.asarray(
            options[np.abs(run.problem.model.predict(run.trace.position[-1], options) - 0.78).argmin()]
        )

    @property
    def y(self) -> float:
        run = self.story.run
        return float(run.problem.model.predict(run.trace.position[-1], self.x))

    @property
    def _line(self) -> Line:
        x, classifies = self.story.run.data.x, self.story.facts.classifies
        is_inside = bool(((x.min(axis=0) <= self.x) & (self.x <= x.max(axis=0))).all())
        line = one_of(
            Line(
                "A new case, {inputs}. The chance that {positive} is {chance}.",
                speech="Now we can use the model. Take a new case, with {inputs}. "
                "<prediction> The model puts the chance that {positive} at {chance}.",
                name="predict-class",
                when=classifies and is_inside,
            ),
            Line(
                "{inputs} is outside the data, so be wary: the chance that {positive} is {chance}.",
                speech="Take a new case, with {inputs}. It lies outside our data, so be wary. "
                "<prediction> The model puts the chance that {positive} at {chance}.",
                name="predict-class-beyond",
                when=classifies,
            ),
            Line(
                "Now a new case, {inputs}. The model predicts {answer}.",
                speech="Now we can use the model. Take a new case, with {inputs}. "
                "<prediction> The model predicts {answer}.",
                name="predict",
                when=is_inside,
            ),
            Line(
                "{inputs} lies outside the data, so be wary: the model predicts {answer}.",
                speech="Take a new case, with {inputs}. <prediction> The model predicts {answer}. "
                "But this case lies outside the data, so be wary.",
                name="predict-beyond",
            ),
        )
        return replace(line, numbers=self.quotes)

    @property
    def answer(self) -> Phrase:
        notation = self.story.notation
        value = notation.format_around(max(abs(self.y), float(self.story.run.data.y.std())), 3)(self.y)
        if self.story.run.problem.model.classifies and not 0.001 <= self.y <= 0.999:
            limit = notation.number(min(max(self.y, 0.001), 0.999), notation.role)
            return (
                *formula(r"\hat{y}", notation.role),
                *plain(" < " if self.y < 0.5 else " > ", notation.role),
                *limit,
            )
        return (*formula(r"\hat{y}", notation.role), *plain(f" = {value}", notation.role))

    @property
    def chance(self) -> Phrase:
        """A probability in percent. A sigmoid never gives 0 or 1."""
        notation = self.story.notation
        tenths = notation.number(round(100 * float(np.clip(self.y, 0.001, 0.999)), 1))
        percent = (*tenths, *plain("%"))
        if 0.001 <= self.y <= 0.999:
            return percent
        return notation.word("label.over" if self.y > 0.5 else "label.under", value=percent)

    @property
    def quotes(self) -> dict[str, Phrase]:
        notation = self.story.notation
        role = "" if self.story.run.problem.model.classifies else "data"
        inputs = [
            (*notation.column(name, short=True), *plain(" = "), *notation.number(value, role, 9))
            for name, value in zip(self.story.run.data.x_names, self.x, strict=True)
        ]
        return {
            "inputs": joined(inputs, "; " if notation.language.decimal_mark == "," else ", "),
            "first_input": inputs[0],
            "other_inputs": joined(inputs[1:], ", "),
            "answer": self.answer,
            "chance": self.chance,
        }


def _round_and_new(column: Array, share: float = 0.72) -> float:
    if not (span := float(np.ptp(column))):
        return float(column[0])
    if np.isin(column, (0, 1)).all():  # A category has nothing in between.
        return float(share >= 0.5)
    wanted, decimals = float(column.min()) + share * span, -math.floor(math.log10(span / 3))
    options = [round(wanted, decimals), round(wanted, decimals + 1)]
    return options[1] if len(column) < 30 and options[0] in column else options[0]
