"""How a model does on the rows that were held out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.facts.chance import has_a_trend, is_clearly_lower
from gdviz.facts.outliers import held_out_outliers
from gdviz.facts.progress import Progress
from gdviz.optim.guessing import CLEAR_GAIN
from gdviz.optim.model import LinearModel
from gdviz.optim.output import QUANTITY


@dataclass(frozen=True, eq=False)
class OnValidation(Progress):
    def validation_losses(self, step: int = -1) -> Array:
        """One for each held-out row."""
        return self._held_out.row_losses(self.run.problem.loss, self.run.trace.position[step])

    def _mean_over_all_rows(self, step: int) -> float:
        """Of the rows' losses, in both sets."""
        training = replace(self._held_out, data=self.run.data)
        own = training.row_losses(self.run.problem.loss, self.run.trace.position[step])
        return float(np.append(own, self.validation_losses(step)).mean())

    def does_better_than(self, other: "OnValidation") -> bool:
        """On the held-out rows, it beats both the other's end and its known minimum, by more than chance."""
        own, loss = self.validation_losses(), other.run.problem.loss
        ends = [other.run.trace.position[-1], *loss.optima[:1]]
        best = min((other._held_out.row_losses(loss, end) for end in ends), key=np.mean)
        return is_clearly_lower(own, best, self._negligible)

    @property
    def validation_confirms_its_trend(self) -> bool:
        """It clearly beats guessing there, or the held-out rows rise with its predictions beyond chance."""
        held = self._held_out.data
        predicted = self._model.predict(self.run.trace.position[-1], held.x)
        rises = (predicted - predicted.mean()) @ held.y > 0
        return self.validates_at(-1, CLEAR_GAIN) or bool(rises and has_a_trend(predicted[:, None], held.y))

    @property
    def loss_left_to_gain(self) -> float:
        """Of an unpenalized fit to a quantity, whose least loss is known. Otherwise zero."""
        objective = self.run.objective
        is_known = objective.optima and not (self._model.classifies or self.run.problem.loss.penalty)
        return max(self.training_loss() - objective.least, 0.0) if is_known else 0.0

    @property
    def _negligible(self) -> float:
        return 1e-6 * self.guessing_loss

    @cached_property
    def overfits(self) -> bool:
        """Since some step, the training loss has fallen and the validation loss has risen beyond chance."""
        if (losses := self.run.trace.validation_loss) is None or self.progress in ("diverged", "bounced"):
            return False
        if self.training_loss() > 0.9 * self.guessing_loss:  # It has learnt neither pattern nor noise.
            return False
        if (
            not self.can_overfit
            or len(self.run.trace.held_out) < 3
            or not (self.has_converged or self.run.trace.steps >= 50)
        ):
            return False
        best, reach = int(losses.argmin()), self.run.trace.steps // 20
        if (
            self._model.classifies
            and self.training_loss(best) > 1.05 * self.guessing_loss
            and self.validates_at(-1, 1.5)
        ):
            return False  # It had learnt nothing yet, so that low was luck, and it ends near guessing.
        if self._model.classifies and not (best or self.validates_at(0, 1.2)):
            return False  # Its start was no model to go back to.
        if 1.1 * self._mean_over_all_rows(best) > self.validation_losses().mean():
            return False  # The fit happened to pass through the few held-out rows on its way.
        near = reach // 2 if self.run.is_noisy else best // 20
        around_the_best = losses[max(best - near, 0) : best + near + 1]
        if near and np.median(losses[-reach - 1 :]) < 1.15 * np.median(around_the_best):
            return False  # That was a lucky dip.
        if self.validates_on_one_class or losses[-2 - reach // 3 :].min() < 1.1 * losses[best]:
            return False  # The last few count, because a run can zigzag.
        has_risen = is_clearly_lower(self.validation_losses(best), self.validation_losses(), self._negligible)
        return has_risen and self.training_loss() < min(self.training_loss(best), losses[-1] / 1.2)

    @property
    def can_overfit(self) -> bool:
        """Whether a poor validation loss can be put down to that."""
        model, loss = self._model, self.run.problem.loss
        if self.validates_at(-1, 0.05 if model.classifies else 1e-3):
            return False  # Misses that are so small cannot be seen.
        if model.is_linear and model.degree == 1 and model.rows >= 20 * model.dimensions:
            return bool(loss.solution.separation)  # With so many rows, the luck of the split is likelier.
        return self.has_noise_to_learn

    @property
    def has_noise_to_learn(self) -> bool:
        """Not if a linear model with rows to spare could fit them all exactly."""
        model = self._model
        is_exact = (
            isinstance(model, LinearModel) and not model.classifies and model.rows > model.dimensions + 1
        )
        return not (is_exact and self.run.problem.loss.bare.least < 1e-6 * self._negligible)

    @property
    def is_far_worse_on_validation(self) -> bool:
        """Than in training: by over a tenth in accuracy and beyond chance, or in most of its misses."""
        held, trace = self.run.problem.held_out, self.run.trace
        if (
            held is None
            or (rows := len(held.rows)) < (8 if self._model.classifies else 5)
            or self.validates_on_one_class
            or not self.can_overfit
        ):
            return False
        if self._model.classifies:
            own, other = trace.scores["accuracy"][-1], trace.scores["validation_accuracy"][-1]
            return bool(own - other > max(0.1, 2 * np.sqrt(other * (1 - other) / rows)))
        own, other = (
            (each.y - self._model.predict(trace.position[-1], each.x)) ** 2
            for each in (self.run.data, held.data)
        )
        by_chance = 2 + 24 / rows  # Fewer rows must show a wider gap.
        return bool(np.median(other) > by_chance * own.mean() + 0.01 * self.run.data.y.var())

    @property
    def validation_has_outliers(self) -> bool:
        """Whether a few held-out rows, whose y is far from those in training, make most of their loss."""
        held, y = self.run.problem.held_out, self.run.data.y
        if held is None or self._model.output != QUANTITY:
            return False
        is_far = np.abs(held.data.y - (y.min() + y.max()) / 2) > np.ptp(y)
        is_far |= held_out_outliers(
            self.run.data, held.data, self._model.predict(self.run.trace.position[-1], held.data.x)
        )
        losses = self.validation_losses()
        return bool(is_far.mean() <= 0.25 and losses[is_far].sum() > 0.7 * losses.sum())
