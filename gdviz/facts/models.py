"""What a run shows of its model: its weights, and how it does on held-out rows."""

from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.facts.steps import StepFacts
from gdviz.optim.fitting import DataObjective
from gdviz.optim.model import LinearModel
from gdviz.optim.network import Network
from gdviz.optim.reach import falls_steadily

_CLEAR_RISE = 1.1
LEAST_SPREAD = 1e-3
"""A classifier whose scores differ by less has no boundary to speak of."""


class ModelFacts(StepFacts):
    @property
    def features(self) -> int:
        return len(self.run.problem.variables)

    @property
    def classifies(self) -> bool:
        return self.run.problem.model.classifies

    @property
    def has_a_softmax(self) -> bool:
        return self.classifies and self.run.trace.outputs > 1

    @property
    def learns_an_intercept(self) -> bool:
        return self.run.coordinates.intercept == "learn"

    @property
    def is_a_plain_fit(self) -> bool:
        """Linear regression of degree 1, with no penalty."""
        return self.run.problem.is_a_plain_fit

    @property
    def is_penalized(self) -> bool:
        return bool(self.run.trace.l1 or self.run.trace.l2)

    @property
    def is_a_curve(self) -> bool:
        return self.run.trace.degree > 1 and self.features == 1

    @property
    def has_finished(self) -> bool:
        """It is near enough to its best fit to stand for its model."""
        return self.diagnosis.has_converged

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
        accuracy = self.run.trace.accuracy
        return accuracy is not None and bool(accuracy[-1] > accuracy[0]) and not self.diagnosis.failure

    @property
    def cannot_be_separated(self) -> bool:
        return (
            bool(self.run.objective.optima) or self.run.problem.loss.solution.separation == "quasi-complete"
        )

    @property
    def has_a_boundary(self) -> bool:
        """Not if a classifier ends with one and the same score for every row."""
        model = self.run.problem.model
        return bool(np.ptp(model.outputs(self.run.trace.position[-1], model.design)) > LEAST_SPREAD)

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
        return self.diagnosis.training_loss(step)

    def training_loss_falls(self, first: int, last: int | None = None) -> bool:
        """Steadily, between two steps."""
        trace, penalty, steps = self.run.trace, self.run.problem.loss.penalty, slice(first, last)
        losses = trace.loss[steps] - (penalty.values(trace.position[steps]) if penalty else 0)
        return falls_steadily(losses)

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
    def weights_have_far_to_go(self) -> bool:
        """To those of a known minimum. Along a narrow valley they can, though the loss is near its least."""
        best = self.weights(self.run.objective.minimum)
        is_far = np.abs(self.last_weights - best).max() > 0.25 * np.abs(best).max() > 0
        return bool(self.run.objective.optima and is_far)

    @property
    def zeros(self) -> int:
        return int((self.last_weights == 0).sum())

    @property
    def seems_on_an_axis(self) -> bool:
        """Whether one of its last weights is so much smaller than another that it looks like zero."""
        return bool(np.abs(self.last_weights).min() <= 0.05 * self.largest_weight)

    @property
    def has_its_final_zeros(self) -> bool:
        """It has converged, and the weights that are zero are those that are at the minimum."""
        objective = self.run.objective
        are_alike = (self.weights(objective.minimum) == 0) == (self.last_weights == 0)
        return bool(self.has_finished and objective.optima and are_alike.all())

    @property
    def swing(self) -> float:
        """How far a curve of one feature goes up and down, or how long a boundary in a plane is."""
        return float(np.abs(np.diff(self._curve)).sum() if self.features == 1 else len(self._boundary))

    @property
    def is_wavy(self) -> bool:
        """A curve turns twice or more, or swings far out. A boundary in a plane is more than a conic."""
        if self.features > 1:
            return self.features == 2 and self.classifies and self.run.trace.degree > 2
        turns = int(np.diff(np.diff(self._curve) > 0).sum())
        return turns > 1 or self.swings_beyond_the_data

    @cached_property
    def _curve(self) -> Array:
        """The last predictions, at even intervals from the lowest x to the highest."""
        x, end = self.run.data.x, self.run.trace.position[-1]
        return self.run.problem.model.predict(end, np.linspace(x.min(0), x.max(0), 200))

    @property
    def _boundary(self) -> Array:
        """The places on a grid over two features where the predicted class changes."""
        x, model = self.run.data.x, self.run.problem.model
        grid = np.dstack(np.meshgrid(*np.linspace(x.min(0), x.max(0), 80).T))
        is_one = model.predict(self.run.trace.position[-1], grid) >= 0.5
        return np.vstack([np.argwhere(np.diff(is_one, axis=axis)) for axis in (0, 1)]).astype(float)

    @property
    def boundary_bends(self) -> bool:
        """Whether, in a plane, it is visibly other than one straight line."""
        places = self._boundary
        return len(places) > 2 and bool(np.linalg.eigvalsh(np.cov(places.T))[0] > 1)

    @property
    def swings_beyond_the_data(self) -> bool:
        """Whether a curve swings beyond it by a third of y's range."""
        return self._swings_by(1 / 3)

    def _swings_by(self, share: float) -> bool:
        """Whether a curve goes beyond y, and beyond its heights at the rows, by a share of y's range."""
        if not self.is_a_curve:
            return False
        data, end = self.run.data, self.run.trace.position[-1]
        heights = np.concatenate([data.y, self.run.problem.model.predict(end, data.x)])
        beyond = max(self._curve.max() - heights.max(), heights.min() - self._curve.min())
        return bool(beyond > share * np.ptp(data.y))

    @property
    def units_draw_lines(self) -> bool:
        """Whether, at the start, the sum of each unit that reads the features changes from row to row."""
        model = self.run.problem.model
        assert isinstance(model, Network)
        return bool(model.layers.split(self.run.trace.position[0])[0][:, 1:].any(axis=1).all())

    @property
    def a_unit_parts_the_rows(self) -> bool:
        """Whether, at the start, some unit that reads the features has sums of both signs."""
        model = self.run.problem.model
        assert isinstance(model, Network)
        sums = model.layers.forward(self.run.trace.position[0], model.design[:2000]).sums[0]
        return bool(((sums.min(axis=0) < 0) & (sums.max(axis=0) > 0)).any())

    @property
    def several_units_count(self) -> bool:
        """Whether, at the end, two units that read the features each move the next layer by a fair share."""
        model, end = self.run.problem.model, self.run.trace.position[-1]
        assert isinstance(model, Network)
        spreads = model.layers.forward(end, model.design[:2000]).inputs[1].std(axis=0)
        effects = spreads * np.linalg.norm(model.layers.split(end)[1][:, 1:], axis=0)
        return bool((effects > 0.1 * effects.max()).sum() > 1)

    @property
    def all_parameters_move(self) -> bool:
        return bool(np.ptp(self.run.trace.position, axis=0).all())
