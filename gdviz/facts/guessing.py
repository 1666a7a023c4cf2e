"""How a model does against a guess that ignores the features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.held_out import HeldOut
from gdviz.experiments.run import Run
from gdviz.optim import guessing
from gdviz.optim.basis import term_count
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
        """Whether it saves under half the loss of guessing, and no more than noise could give it."""
        model, gain = self._model, 1 - self.training_loss() / self.guessing_loss
        log_likelihood = model.rows * gain * (self.guessing_loss if model.classifies else 0.5)
        return gain < 0.5 and log_likelihood < self._gain_by_chance and not self._has_a_trend

    @property
    def _gain_by_chance(self) -> float:
        """In log-likelihood. A network can gain most, but not if a straight fit already finds a trend."""
        model = self._model
        if self._has_a_trend:
            return _half_chi_square(model.features)
        weights = term_count(model.degree, model.features) * max(model.output.units - 1, 1)
        return 2 + model.dimensions if self.run.trace.hidden else _half_chi_square(weights)

    @cached_property
    def _has_a_trend(self) -> bool:
        """Whether a straight fit beats chance: on the values, or on their ranks, which no outlier spoils."""
        model = self._model
        if model.output.units > 1 or not np.ptp(model.y):
            return False
        table = np.column_stack([model.x, model.y])
        explained = max(map(_share_explained, (table, np.apply_along_axis(_ranks, 0, table))))
        return model.rows * explained / 2 > _half_chi_square(model.features)

    @property
    def may_have_learnt_noise(self) -> bool:
        """Its gain could be chance, no penalty limits that gain, and no new rows can tell."""
        is_unchecked = not (self.run.trace.held_out or self.run.problem.loss.penalty)
        is_unchecked &= len(np.unique(self._model.x)) > 2  # A truth table is no sample.
        return bool(is_unchecked and self.guessing_loss and self.gain_could_be_chance)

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
        if not model.classifies or (self.run.trace.held_out and not self.validates_at(-1)):
            return False
        by_chance = self._gain_by_chance
        gain = self.guessing_loss - loss
        if gain > max(3 * by_chance / model.rows, 0.01 * loss):
            return True  # With many rows, even a small gain is certain.
        return self.has_a_lower_log_loss and (
            model.rows * gain > by_chance or gain > 0.25 * self.guessing_loss
        )

    def validates_at(self, step: int, share: float = 1.0) -> bool:
        """Whether its validation loss is under that of guessing, or under a share of it."""
        guessing = self.run.problem.loss.loss_of_guessing(self._held_out.data.y)
        return bool(self.run.trace.scores["validation_loss"][step] < share * guessing)

    @property
    def has_a_rare_class(self) -> bool:
        return guessing.has_a_rare_class(self._model)

    @cached_property
    def rare_rows(self) -> tuple[int, int]:
        """How many training rows of the rarer class it gets right, and how many there are."""
        model = self._model
        is_rare = model.y == guessing.rarer_class(model)
        scores = model.outputs(self.run.trace.position[-1], model.design[is_rare])
        return round(len(scores) * float(model.output.accuracy(model.y[is_rare], scores))), len(scores)


def _half_chi_square(weights: int) -> float:
    """About the log-likelihood that so many weights gain on noise, one time in twenty."""
    return float(weights / 2 + 1.2 * np.sqrt(weights) + 0.3)


def _ranks(column: Array) -> Array:
    """Equal values share theirs."""
    ordered = np.sort(column)
    return (ordered.searchsorted(column, "left") + ordered.searchsorted(column, "right")) / 2


def _share_explained(table: Array) -> float:
    """R² of a straight fit of its last column to the others."""
    centred = table - table.mean(axis=0)
    x, y = centred[:, :-1], centred[:, -1]
    return float(y @ x @ np.linalg.lstsq(x, y)[0] / (y @ y))
