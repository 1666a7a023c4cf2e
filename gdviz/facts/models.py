"""What a run shows of its model: its weights, and how it does on held-out rows."""

from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.facts.steps import StepFacts
from gdviz.optim.fitting import DataObjective
from gdviz.optim.model import LinearModel

_CLEAR_RISE = 1.2


class ModelFacts(StepFacts):
    @property
    def features(self) -> int:
        return len(self.run.problem.variables)

    @property
    def classifies(self) -> bool:
        return self.run.problem.model.classifies

    @property
    def learns_an_intercept(self) -> bool:
        return self.run.coordinates.intercept == "learn"

    @property
    def is_a_plain_fit(self) -> bool:
        """Linear regression of degree 1, with no penalty."""
        return isinstance(self.run.objective, DataObjective) and self.run.trace.degree == 1

    @property
    def share_of_the_commoner_class(self) -> float:
        """The accuracy of always guessing it, on the training rows."""
        share = float(self.run.data.y.mean())
        return max(share, 1 - share)

    @property
    def is_penalized(self) -> bool:
        return bool(self.run.trace.l1 or self.run.trace.l2)

    @property
    def is_a_curve(self) -> bool:
        return self.run.trace.degree > 1 and self.features == 1

    @property
    def has_finished(self) -> bool:
        """It is near enough to its best fit to stand for its model."""
        objective, trace = self.run.objective, self.run.trace
        if not objective.optima:
            return trace.steps >= 20 and self.ends_lower and not self.diverges
        return (
            bool(trace.loss[-1] <= 1.05 * objective.least + 0.02 * objective.baseline) and not self.diverges
        )

    @property
    def points_line_up(self) -> bool:
        fit = self.run.objective
        return isinstance(fit, DataObjective) and bool(fit.model.least_mean_square < 0.3 * fit.model.y.var())

    @property
    def passes_through_every_row(self) -> bool:
        has_room = self.parameters >= self.run.coordinates.rows
        return has_room and self.training_loss() < 1e-6 * self.run.objective.baseline

    @property
    def first_scores(self) -> Array:
        """A classifier's score for each row, before any step."""
        model = self.run.problem.model
        return model.outputs(self.run.trace.position[0], model.design)

    @property
    def classifies_better(self) -> bool:
        """Better than at its start, and than guessing the commoner class."""
        accuracy, share = self.run.trace.accuracy, self.run.problem.model.y.mean()
        return accuracy is not None and bool(accuracy[-1] > max(accuracy[0], share, 1 - share))

    @property
    def cannot_be_separated(self) -> bool:
        return (
            bool(self.run.objective.optima) or self.run.problem.loss.solution.separation == "quasi-complete"
        )

    @property
    def aspect_ratio(self) -> float:
        """A level curve's length over its width. Zero unless the loss is a squared one."""
        fit = self.run.problem.fit
        return 0.0 if fit.reads_every_row else float(np.sqrt(fit.model.condition))

    @cached_property
    def aspect_ratios(self) -> tuple[float, float]:
        """The same, on raw features and on standardized ones."""
        model = self.run.problem.fit.model
        raw, standard = (LinearModel(model.x, model.y, model.intercept, each) for each in (False, True))
        return float(np.sqrt(raw.condition)), float(np.sqrt(standard.condition))

    @property
    def standardizing_rounds_the_bowl(self) -> bool:
        if not (self.is_a_plain_fit and self.parameters == 2 and self.aspect_ratio):
            return False
        return self.aspect_ratios[0] > 2 * self.aspect_ratios[1]

    @property
    def inputs_differ_in_size(self) -> bool:
        sizes = np.linalg.norm(self.run.problem.fit.model.design, axis=0)
        return self.features > 1 and bool(sizes.max() > 3 * sizes.min())

    @property
    def inputs_are_correlated(self) -> bool:
        x = self.run.data.x
        return bool(self.features > 1 and np.ptp(x, axis=0).all() and abs(np.corrcoef(x.T).flat[1]) > 0.5)

    def training_loss(self, step: int = -1) -> float:
        """Without any penalty."""
        penalty, trace = self.run.problem.loss.penalty, self.run.trace
        return self.run.problem.loss.bare.value(trace.position[step]) if penalty else float(trace.loss[step])

    @cached_property
    def held_out_losses(self) -> Array:
        """Empty if no rows are held out."""
        losses = self.run.trace.validation_loss
        return np.empty(0) if losses is None else losses

    @property
    def best_step(self) -> int:
        return int(self.held_out_losses.argmin()) if len(self.held_out_losses) else self.run.trace.steps

    @property
    def held_out_loss_rises(self) -> bool:
        losses = self.held_out_losses
        return bool(
            len(losses) and losses[-1] > _CLEAR_RISE * losses.min() + 1e-6 * self.run.objective.baseline
        )

    @property
    def overfits(self) -> bool:
        """Since its best step, the training loss has fallen and the held-out loss has clearly risen."""
        is_closer = self.training_loss() < self.training_loss(self.best_step)
        return self.held_out_loss_rises and is_closer and self.held_out_losses[-1] > self.training_loss()

    @property
    def both_losses_fall_at_first(self) -> bool:
        return (
            self.overfits
            and self.best_step > 0
            and self.training_loss(self.best_step) < self.training_loss(0)
        )

    def first_batch_loss(self, step: int) -> float:
        """The loss, at some step, on the rows that the first step used."""
        model, rows = self.run.problem.model, self.run.batching.rows_used(0)
        return self.run.problem.loss.on_batch(
            model.design[rows], model.target[rows], self.run.trace.position[step]
        )[0]

    def weights(self, position: Array) -> Array:
        """In the units in which a penalty would count them. A linear model's lack the intercept."""
        weighing = self._weighing
        weights = position * weighing if weighing.ndim == 1 else position @ weighing.T
        model = self.run.problem.model
        return weights[..., -model.terms :] if isinstance(model, LinearModel) else weights

    @cached_property
    def _weighing(self) -> Array:
        return self.run.problem.model.weighing(standardized=self.run.problem.has_standard_weights)

    @property
    def last_weights(self) -> Array:
        return self.weights(self.run.trace.position[-1])

    @property
    def largest_weight(self) -> float:
        return float(np.abs(self.last_weights).max())

    @property
    def zeros(self) -> int:
        return int((self.last_weights == 0).sum())

    @property
    def swing(self) -> float:
        """How far a curve of one feature goes up and down, in all."""
        x = self.run.data.x
        heights = self.run.problem.model.predict(
            self.run.trace.position[-1], np.linspace(x.min(0), x.max(0), 200)
        )
        return float(np.abs(np.diff(heights)).sum())
