"""How a model does on its training rows, against a guess that ignores the features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.experiments.held_out import HeldOut
from gdviz.experiments.run import Run
from gdviz.optim import guessing
from gdviz.optim.model import Model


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
        return guessing.guessing_accuracy(self.run.data.y)

    @property
    def validation_guessing_accuracy(self) -> float:
        """That of always guessing the commoner class among the held-out rows."""
        return guessing.guessing_accuracy(self._held_out.data.y)

    @cached_property
    def beats_guessing(self) -> bool:
        return guessing.beats_guessing(self.run.problem.loss, self.run.trace.position[-1])

    @property
    def gain_could_be_chance(self) -> bool:
        """Of a straight fit: whether it gains little, and no more than noise often gives its slopes."""
        model, gain = self._model, 1 - self.training_loss() / self.guessing_loss
        return gain < 0.3 and model.rows * gain < 1 + 2 * model.features

    @property
    def gets_more_right(self) -> bool:
        """Whether a classifier makes a tenth fewer mistakes than guessing, whatever its loss."""
        accuracy = self.run.trace.accuracy
        return accuracy is not None and bool(1 - accuracy[-1] <= 0.9 * (1 - self.guessing_accuracy))

    @property
    def has_a_lower_log_loss(self) -> bool:
        return self._model.classifies and self.training_loss() < guessing.CLEAR_GAIN * self.guessing_loss

    @property
    def has_better_probabilities(self) -> bool:
        """Whether a classifier's log-loss is under that of guessing by a quarter, or beyond chance."""
        model, loss = self._model, self.training_loss()
        # About what chance gains one time in twenty. A network can gain more, since it shapes its features.
        free = (model.design.shape[1] - 1) * (len(self.run.trace.classes) - 1)
        is_linear = free > 0 and not self.run.trace.hidden
        by_chance = free / 2 + 1.5 * np.sqrt(free) + 0.5 if is_linear else 2 + model.dimensions
        gain = self.guessing_loss - loss
        if model.classifies and gain > max(3 * by_chance / model.rows, 0.01 * loss):
            return True  # With many rows, even a small gain is certain.
        return self.has_a_lower_log_loss and (
            model.rows * gain > by_chance or gain > 0.25 * self.guessing_loss
        )

    @property
    def has_a_rare_class(self) -> bool:
        return guessing.has_a_rare_class(self._model)

    @cached_property
    def rare_rows(self) -> tuple[int, int]:
        """How many training rows of the rarer class it gets right, and how many there are."""
        model = self._model
        is_rare = model.y == (model.y.mean() < 0.5)
        scores = model.outputs(self.run.trace.position[-1], model.design[is_rare])
        return round(len(scores) * float(model.output.accuracy(model.y[is_rare], scores))), len(scores)
