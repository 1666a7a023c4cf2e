"""What a classifier with a score for each class makes of single rows, and which classes it confuses."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array, Indices
from gdviz.data.dataset import Dataset
from gdviz.experiments.run import Run

_FAIRLY_SURE, _ROWS_TRIED = 0.8, 2000


class Mistake(NamedTuple):
    true: int
    predicted: int
    times: int


@dataclass(frozen=True, eq=False)
class Classes:
    run: Run

    @property
    def count(self) -> int:
        return len(self.run.data.classes)

    @property
    def lowest_step(self) -> int:
        """The step with the lowest loss."""
        return int(self.run.trace.loss.argmin())

    def scores(self, position: Array, x: Array) -> Array:
        """With a row for each row of x, and a column for each class."""
        model = self.run.problem.model
        with np.errstate(all="ignore"):
            return np.clip(np.nan_to_num(model.outputs(position, model.inputs(x))), -1e100, 1e100)

    def probabilities(self, position: Array, x: Array) -> Array:
        return self.run.problem.model.output.predictions(self.scores(position, x))

    @cached_property
    def example(self) -> int:
        """A training row to follow. At its best the model is fairly sure of its class, and no more."""
        x, y = self.run.data.x[:_ROWS_TRIED], self.run.data.y[:_ROWS_TRIED].astype(int)
        own = self.probabilities(self.run.trace.position[self.lowest_step], x)[np.arange(len(y)), y]
        return int(np.abs(own - _FAIRLY_SURE).argmin())

    @property
    def class_of_the_example(self) -> int:
        return int(self.run.data.y[self.example])

    def scores_of_the_example(self, position: Array) -> Array:
        return np.asarray(self.scores(position, self.run.data.x[[self.example]])[0])

    def probabilities_of_the_example(self, position: Array) -> Array:
        return np.asarray(self.probabilities(position, self.run.data.x[[self.example]])[0])

    @property
    def judged(self) -> Dataset:
        """The validation set if there is one, and else the training set."""
        held = self.run.problem.held_out
        return held.data if held else self.run.data

    @cached_property
    def answers(self) -> Array:
        """The last model's probabilities for the rows that are judged."""
        return self.probabilities(self.run.trace.position[-1], self.judged.x)

    @cached_property
    def confusion(self) -> Indices:
        """How many of those rows there are, by true class and by predicted class."""
        cells = self.judged.y.astype(int) * self.count + self.answers.argmax(axis=1)
        return np.bincount(cells, minlength=self.count**2).reshape(self.count, -1)

    @property
    def right(self) -> int:
        return int(self.confusion.trace())

    @property
    def wrong(self) -> int:
        return int(self.confusion.sum()) - self.right

    @property
    def commonest_mistakes(self) -> list[Mistake]:
        """Several if they tie, and none if it makes none."""
        counts = self.confusion * (1 - np.eye(self.count, dtype=int))
        cells = np.argwhere((counts == counts.max()) & (counts > 0)).tolist()
        return [Mistake(true, predicted, int(counts.max())) for true, predicted in cells]

    @property
    def never_predicted(self) -> list[int]:
        """Classes that three judged rows or more belong to."""
        is_missed = (self.confusion.sum(axis=0) == 0) & (self.confusion.sum(axis=1) >= 3)
        return list(np.flatnonzero(is_missed).tolist())

    def is_clearly_better_than(self, other: "Classes") -> bool:
        """Whether it makes fewer mistakes on the same rows, by more than chance (McNemar's test, at 5%)."""
        own, others = (each.answers.argmax(axis=1) == each.judged.y for each in (self, other))
        gains, losses = int((own & ~others).sum()), int((others & ~own).sum())
        return bool(gains - losses - 1 > 1.64 * (gains + losses) ** 0.5)

    def rows(self, *, are_right: bool) -> Indices:
        """Of those that are judged, with one of each class before a second of any."""
        rows = np.flatnonzero((self.answers.argmax(axis=1) == self.judged.y) == are_right)[:_ROWS_TRIED]
        return rows[in_turns(self.judged.y[rows])]


def in_turns(classes: Array) -> Indices:
    """An order in which the classes take turns."""
    turns = np.zeros(len(classes), int)
    for value in np.unique(classes):
        turns[classes == value] = np.arange((classes == value).sum())
    return np.lexsort((classes, turns))
