"""What the fitted model says of an x that is not in the data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, formula, joined, plain
from gdviz.storyboard.beats import Beat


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
        if self.asked or is_good:
            say = self.caption
            yield Beat(say, id="predict", shot=shot, hide={"residuals"}, quote=self.quotes, numbered=False)
            yield Beat(reveal={"prediction"}, seconds=1.6, rest=0.5)

    @cached_property
    def x(self) -> Array:
        """The one that was asked for, or round numbers a little above the middle of the data."""
        return np.array(self.asked or list(map(_round_and_new, self.story.run.data.x.T)))

    @property
    def y(self) -> float:
        run = self.story.run
        return float(run.problem.fit.model.predict(run.trace.position[-1], self.x))

    @property
    def caption(self) -> str:
        x = self.story.run.data.x
        return (
            "predict" if ((x.min(axis=0) <= self.x) & (self.x <= x.max(axis=0))).all() else "predict-beyond"
        )

    @property
    def answer(self) -> Phrase:
        notation = self.story.notation
        value = notation.format_around(max(abs(self.y), float(self.story.run.data.y.std())), 3)(self.y)
        return (*formula(r"\hat{y}", notation.role), *plain(f" = {value}", notation.role))

    @property
    def quotes(self) -> dict[str, Phrase]:
        notation = self.story.notation
        inputs = [
            (*notation.column(name, short=True), *plain(" = "), *notation.number(value, "data", 9))
            for name, value in zip(self.story.run.data.x_names, self.x, strict=True)
        ]
        return {
            "inputs": joined(inputs, "; " if notation.language.decimal_mark == "," else ", "),
            "first_input": inputs[0],
            "other_inputs": joined(inputs[1:], ", "),
            "answer": self.answer,
        }


def _round_and_new(column: Array) -> float:
    if not (span := float(np.ptp(column))):
        return float(column[0])
    wanted, decimals = float(column.min()) + 0.72 * span, -math.floor(math.log10(span / 3))
    options = [round(wanted, decimals), round(wanted, decimals + 1)]
    return options[bool(len(column) < 30 and options[0] in column)]
