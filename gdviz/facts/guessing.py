"""How a model does against a guess that ignores the features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.held_out import HeldOut
from gdviz.experiments.run import Run
from gdviz.facts.chance import ONE_IN_A_HUNDRED, ONE_IN_TWENTY, gain_on_noise, has_a_trend, neighbours_agree
from gdviz.optim import guessing
from gdviz.optim.basis import term_count
from gdviz.optim.model import Model
from gdviz.optim.output import TWO_CLASSES, sigmoid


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
    def validation_guessing_loss(self) -> float:
        return self.run.problem.loss.loss_of_guessing(self._held_out.data.y)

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
        """Whether it saves no more than noise could give it. Half the loss of guessing is seldom chance."""
        model, loss = self._model, self.run.problem.loss
        # What a penalty kept it from gaining says nothing of the data.
        is_known = model.is_linear and loss.penalty
        free = loss.bare.least if is_known else 2 * self.training_loss() - self.run.trace.loss[-1]
        gain = 1 - free / self.guessing_loss
        log_likelihood = model.rows * gain * (self.guessing_loss if model.classifies else 0.5)
        if log_likelihood >= 2 * self._gain_by_chance or self._has_a_trend:
            return False
        if gain < 0.5 and log_likelihood < self._gain_by_chance:
            return True
        # With a weight to two rows, a straight boundary separates random classes half the time.
        is_flexible = model.degree > 1 or 2 * model.dimensions >= model.rows
        can_memorize = self.run.trace.hidden or (model.classifies and is_flexible)
        return bool(can_memorize and model.rows >= 20 and not self._neighbours_agree)

    @property
    def has_gained_only_by_chance(self) -> bool:
        """It has got clearly under the loss of guessing, on a table in which neighbours are not alike."""
        has_gained = self.training_loss() < guessing.CLEAR_GAIN * self.guessing_loss
        return (
            has_gained and self._model.rows >= 20 and self.gain_could_be_chance and not self._neighbours_agree
        )

    @property
    def _gain_by_chance(self) -> float:
        """In log-likelihood. A network can gain most, but not if a straight fit already finds a trend."""
        model = self._model
        if self._has_a_trend:
            return gain_on_noise(model.features)
        weights = term_count(model.degree, model.features) * max(model.output.units - 1, 1)
        return 2 + model.dimensions if self.run.trace.hidden else gain_on_noise(weights)

    @property
    def _least_z_score(self) -> float:
        """For a pattern to count. A network gains on any table, so it needs a surer sign."""
        return ONE_IN_A_HUNDRED if self.run.trace.hidden else ONE_IN_TWENTY

    @cached_property
    def _has_a_trend(self) -> bool:
        model = self._model
        return model.output.units == 1 and has_a_trend(model.x, model.y, self._least_z_score)

    @cached_property
    def _neighbours_agree(self) -> bool:
        model = self._model
        y = np.eye(len(self.run.data.classes))[model.y.astype(int)] if model.classifies else model.y
        return neighbours_agree(model.x, y, self._least_z_score)

    @cached_property
    def misses_a_pattern(self) -> bool:
        """Whether neighbouring rows have like misses, or are too few or too scattered to tell."""
        return self._misses is None or neighbours_agree(self._model.x, self._misses)

    @property
    def underfits(self) -> bool:
        return bool(self.run.trace.hidden) and self.leaves_a_clear_pattern

    @cached_property
    def leaves_a_clear_pattern(self) -> bool:
        """It has half the loss of guessing left, and its misses have a pattern beyond all doubt."""
        is_poor = self.training_loss() > 0.5 * self.guessing_loss
        return is_poor and self._misses is not None and neighbours_agree(self._model.x, self._misses, 5)

    @cached_property
    def _misses(self) -> Array | None:
        """A quantity's extremes are clipped. None if the rows are too few or scattered to show a pattern."""
        model = self._model
        if model.rows < 20 or model.features > 3 or model.output.units > 1:
            return None
        misses = model.y - model.predict(self.run.trace.position[-1], model.x)
        # The large misses of a rare class balance the small ones of the other, so they stay whole.
        return np.asarray(misses if model.classifies else np.clip(misses, *np.quantile(misses, [0.05, 0.95])))

    @property
    def may_have_learnt_noise(self) -> bool:
        """Its gain could be chance, and no new rows can tell."""
        is_a_sample = len(np.unique(self._model.x)) > 2  # A truth table is none.
        is_unchecked = (
            len(self.run.trace.held_out) < 5 or self.validates_on_one_class or self._validation_is_mixed
        )
        if not (is_a_sample and is_unchecked and self.guessing_loss and self.gain_could_be_chance):
            return False
        return self._model.rows < 20 or not self._neighbours_agree  # Else it only follows a pattern poorly.

    @property
    def _validation_is_mixed(self) -> bool:
        """There a classifier beats guessing in its log-loss, and not in its accuracy."""
        if not (self._model.classifies and self.validates_at(-1, guessing.CLEAR_GAIN)):
            return False
        return bool(
            self.run.trace.scores["validation_accuracy"][-1] <= self.validation_guessing_accuracy + 1e-12
        )

    @property
    def gets_more_right(self) -> bool:
        """Whether a classifier makes a tenth fewer mistakes than guessing, whatever its loss."""
        accuracy = self.run.trace.accuracy
        return accuracy is not None and bool(1 - accuracy[-1] <= 0.9 * (1 - self.guessing_accuracy))

    @property
    def gets_more_right_by_a_hair(self) -> bool:
        return self.gets_more_right and guessing.is_undecided(self._model, self.run.trace.position[-1])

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
        # What a network could gain on noise is only a rough bound, so a pattern in the table overrules it.
        has_a_pattern = bool(self.run.trace.hidden) and self._neighbours_agree
        return self.has_a_lower_log_loss and (
            model.rows * gain > by_chance + 1 or gain > 0.25 * self.guessing_loss or has_a_pattern
        )

    @property
    def has_a_better_threshold(self) -> bool:
        """Whether, of two classes, some threshold would make at most half the mistakes of guessing."""
        model = self._model
        if model.output != TWO_CLASSES:
            return False
        scores = model.outputs(self.run.trace.position[-1], model.design)
        zeros, ones = (np.sort(scores[model.y == value]) for value in (0, 1))
        if sigmoid(zeros).mean() < 0.45 and sigmoid(ones).mean() > 0.55:
            return False  # One half already lies well between the classes.
        mistakes = ones.searchsorted(scores) + len(zeros) - zeros.searchsorted(scores)
        return bool(2 * mistakes.min() <= min(len(zeros), len(ones)))

    @property
    def validates_on_one_class(self) -> bool:
        """Then no model could get more right there than a guess does."""
        held = self.run.problem.held_out
        return held is not None and self._model.classifies and not np.ptp(held.data.y)

    def validates_at(self, step: int, share: float = 1.0) -> bool:
        """Whether its validation loss is under that of guessing, or under a share of it."""
        return bool(self.run.trace.scores["validation_loss"][step] < share * self.validation_guessing_loss)

    @property
    def has_a_rare_class(self) -> bool:
        return guessing.has_a_rare_class(self._model)
