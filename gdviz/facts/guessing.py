"""How a model does on its training rows, against a guess that ignores the features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.held_out import HeldOut
from gdviz.experiments.run import Run
from gdviz.optim.fitting import ModelObjective
from gdviz.optim.model import Model
from gdviz.optim.output import TWO_CLASSES

_RARE = 0.2
_CLEAR_GAIN = 0.95
"""A loss under this share of that of guessing is clearly lower."""


@dataclass(frozen=True, eq=False)
class AgainstGuessing:
    run: Run

    @property
    def _model(self) -> Model:
        return self.run.problem.model

    @property
    def _held_out(self) -> HeldOut:
        assert self.run.problem.held_out
        return self.run.problem.held_out

    def training_loss(self, step: int = -1) -> float:
        """Without any penalty."""
        loss, trace = self.run.problem.loss, self.run.trace
        return loss.bare.value(trace.position[step]) if loss.penalty else float(trace.loss[step])

    @property
    def guessing_loss(self) -> float:
        return self.run.objective.baseline

    @property
    def guessing_accuracy(self) -> float:
        """That of always guessing the commoner class, on the training rows."""
        return _share_of_the_commoner_class(self.run.data.y)

    @property
    def validation_guessing_accuracy(self) -> float:
        """That of always guessing the commoner class among the held-out rows."""
        return _share_of_the_commoner_class(self._held_out.data.y)

    @cached_property
    def beats_guessing(self) -> bool:
        """By a twentieth of the loss. A classifier also needs a tenth fewer mistakes; or else a third."""
        return self._beats_guessing_at(self.run.trace.position[-1])

    def _beats_guessing_at(self, position: Array) -> bool:
        model = self._model
        is_lower = self.run.problem.loss.bare.value(position) < _CLEAR_GAIN * self.guessing_loss
        if not model.classifies:
            return is_lower
        mistakes = 1 - model.output.accuracy(model.target, model.outputs(position, model.design))
        # With a loss like that of guessing, a few more right answers are luck.
        share = 0.9 if is_lower and not self.has_a_rare_class else 2 / 3
        return bool(mistakes <= share * (1 - self.guessing_accuracy) + 1e-12)

    @property
    def has_better_probabilities(self) -> bool:
        """Whether a classifier's log-loss is under that of guessing by more than its parameters explain."""
        model, loss = self._model, self.training_loss()
        is_lower = model.classifies and loss < _CLEAR_GAIN * self.guessing_loss
        # About what chance gains one time in twenty. A network can gain more, since it shapes its features.
        free = (model.design.shape[1] - 1) * (len(self.run.trace.classes) - 1)
        is_linear = free > 0 and not self.run.trace.hidden
        by_chance = free / 2 + 1.5 * np.sqrt(free) + 0.5 if is_linear else 2 + model.dimensions
        return is_lower and model.rows * (self.guessing_loss - loss) > by_chance

    def _best_beats_guessing(self, objective: ModelObjective) -> bool:
        """As far as is known."""
        is_separable = objective.solution.separation == "complete"
        return is_separable or (bool(objective.optima) and self._beats_guessing_at(objective.minimum))

    @property
    def has_a_rare_class(self) -> bool:
        return self._model.output == TWO_CLASSES and 1 - self.guessing_accuracy <= _RARE + 1e-12

    @cached_property
    def rare_rows(self) -> tuple[int, int]:
        """How many training rows of the rarer class it gets right, and how many there are."""
        model = self._model
        is_rare = model.y == (model.y.mean() < 0.5)
        scores = model.outputs(self.run.trace.position[-1], model.design[is_rare])
        return round(len(scores) * float(model.output.accuracy(model.y[is_rare], scores))), len(scores)


def _share_of_the_commoner_class(y: Array) -> float:
    return float(np.bincount(y.astype(int)).max() / len(y))
