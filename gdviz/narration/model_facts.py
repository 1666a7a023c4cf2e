"""What a run shows of its model: its weights, and how it does on held-out rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.narration.notation import Notation
from gdviz.optim.model import LinearModel
from gdviz.phrases import Phrase, plain

_CLEAR_RISE = 1.2


@dataclass(frozen=True)
class ModelFacts:
    run: Run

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


def model_quotes(notation: Notation) -> dict[str, Phrase]:
    """For a run on data."""
    run, facts = notation.run, ModelFacts(notation.run)
    trace, count = run.trace, notation.count
    quotes = {
        "degree": count(trace.degree),
        "bare_loss": notation.loss_name(trace.loss_name.partition("+")[0]),
        "training_loss": plain(notation.loss_format(facts.training_loss()), "loss"),
        "held": count(len(trace.held_out)),
        "all_rows": count(run.coordinates.rows + len(trace.held_out)),
        "best_step": count(facts.best_step),
        "strength": notation.number(trace.l1 or trace.l2, "penalty"),
        "parameter_count": count(run.coordinates.dimensions),
    }
    if trace.activation:
        quotes["activation"] = notation.word(f"activation.{trace.activation}")
    if trace.classes:
        quotes["positive"] = notation.class_name(1)
    return quotes | {
        name: notation.percent(values[-1]) for name, values in trace.scores.items() if "accuracy" in name
    }
