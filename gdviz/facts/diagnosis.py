"""Whether a model learnt, and if not, why. The scenes, the terminal and `trace --json` all read this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.experiments.run import Run
from gdviz.facts.chance import is_clearly_lower
from gdviz.optim.model import LinearModel, Model
from gdviz.optim.network import Network, has_usual_size
from gdviz.optim.reach import has_converged, last_losses
from gdviz.optim.verdict import ends_far_higher

_RARE = 0.2


class Units(NamedTuple):
    """Of a network's hidden units, layer after layer."""

    dead: Mask
    """ReLU units that give zero for every row."""
    saturated: Mask
    """Other units that are on a flat tail of their activation for nine rows in ten."""
    identical: Mask
    """Those that have the same weights, in and out, as another of their layer."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Of a run on data. Its tolerances are shares of the loss of always guessing the mean."""

    run: Run

    @property
    def _model(self) -> Model:
        return self.run.problem.model

    def training_loss(self, step: int = -1) -> float:
        """Without any penalty."""
        loss, trace = self.run.problem.loss, self.run.trace
        return loss.bare.value(trace.position[step]) if loss.penalty else float(trace.loss[step])

    @property
    def guessing_loss(self) -> float:
        return self.run.objective.baseline

    # The descent

    @cached_property
    def progress(self) -> str:
        """One of "converged", "unfinished", "bounced", "diverged" and "stuck", which never moved."""
        run, trace, objective, scale = self.run, self.run.trace, self.run.objective, self.guessing_loss
        if (
            "diverged" in trace.outcome
            or trace.verdict == "diverging"
            or ends_far_higher(objective, trace.loss)
        ):
            return "diverged"
        if trace.verdict == "at-minimum":
            return "converged"
        if trace.steps and not (np.ptp(trace.position, axis=0).any() or run.slope(0).any()):
            return "stuck"
        if has_converged(run.problem.loss, trace, run.is_noisy):
            return "converged"
        late = last_losses(trace)
        rebound = (late - np.minimum.accumulate(late)).max()
        is_restless = trace.verdict == "oscillating" and rebound > (0.1 if run.is_noisy else 0.005) * scale
        return "bounced" if is_restless or trace.loss[-1] > trace.loss[0] + 0.1 * scale else "unfinished"

    @property
    def has_converged(self) -> bool:
        return self.progress == "converged"

    @property
    def has_raw_features(self) -> bool:
        """Whether they were descended as they are, though far from zero or of a spread far from 1."""
        design = self._model.design
        varying = design[:, np.ptp(design, axis=0) > 0]
        return bool(varying.size) and bool(np.abs(varying).max() > 10) and not has_usual_size(varying)

    @property
    def has_raw_target(self) -> bool:
        """The same of a network's y."""
        model = self._model
        return isinstance(model, Network) and model.unit == 1 and bool(np.abs(model.target).max() > 10)

    # Against guessing

    @property
    def guessing_accuracy(self) -> float:
        """That of always guessing the commoner class, on the training rows."""
        share = float(self.run.data.y.mean())
        return max(share, 1 - share)

    @property
    def validation_guessing_accuracy(self) -> float:
        """That of the same guess on the held-out rows."""
        assert self.run.problem.held_out
        return float((self.run.problem.held_out.data.y == (self.run.data.y.mean() >= 0.5)).mean())

    @property
    def beats_guessing(self) -> bool:
        """On the training rows, by a tenth of the mistakes or a twentieth of the loss."""
        if (accuracy := self.run.trace.accuracy) is not None:
            return bool(1 - accuracy[-1] <= 0.9 * (1 - self.guessing_accuracy) + 1e-12)
        return self._lowers_the_loss

    @property
    def _lowers_the_loss(self) -> bool:
        return self.training_loss() < 0.95 * self.guessing_loss

    @property
    def has_a_rare_class(self) -> bool:
        return self._model.classifies and 1 - self.guessing_accuracy <= _RARE + 1e-12

    @cached_property
    def rare_rows(self) -> tuple[int, int]:
        """How many training rows of the rarer class it gets right, and how many there are."""
        model, rare = self._model, self.run.data.y.mean() < 0.5
        is_one = model.outputs(self.run.trace.position[-1], model.design[model.y == rare]) >= -1e-6
        return int((is_one == rare).sum()), len(is_one)

    # The validation set

    def validation_losses(self, step: int = -1) -> Array:
        """One for each held-out row."""
        assert self.run.problem.held_out
        return self.run.problem.held_out.row_losses(self.run.problem.loss, self.run.trace.position[step])

    def does_better_than(self, other: "Diagnosis") -> bool:
        """On the held-out rows, by more than chance."""
        return is_clearly_lower(self.validation_losses(), other.validation_losses(), self._negligible)

    @property
    def _negligible(self) -> float:
        return 1e-6 * self.guessing_loss

    @cached_property
    def overfits(self) -> bool:
        """Since some step, the training loss has fallen and the validation loss has risen beyond chance."""
        if (losses := self.run.trace.validation_loss) is None or self.progress in ("diverged", "bounced"):
            return False
        best = int(losses.argmin())
        has_risen = is_clearly_lower(self.validation_losses(best), self.validation_losses(), self._negligible)
        return has_risen and self.training_loss() < min(self.training_loss(best), losses[-1])

    # A network's units, and a penalty

    def units_at(self, step: int) -> Units:
        model, position = self._model, self.run.trace.position[step]
        if not isinstance(model, Network):
            return Units(*np.zeros((3, 0), bool))
        flat, is_relu = model.flat_units(position), model.layers.activation == "relu"
        return Units(flat & is_relu, flat & (not is_relu), model.layers.identical_units(position))

    @cached_property
    def units(self) -> Units:
        return self.units_at(-1)

    @property
    def is_crushed(self) -> bool:
        """A penalty leaves it nearly one answer for all rows. A linear model would do better without."""
        model, loss = self._model, self.run.problem.loss
        if not loss.penalty or self._lowers_the_loss:
            return False
        if isinstance(model, LinearModel):
            return loss.bare.least < 0.9 * self.guessing_loss
        first, last = np.abs(loss.penalty.weights(self.run.trace.position[[0, -1]])).max(axis=1)
        return bool(last < 0.3 * first)

    # What went wrong

    @cached_property
    def failure(self) -> str:
        """The first thing to mend. Empty if it has converged and beats guessing."""
        with np.errstate(all="ignore"):
            return next((name for name, holds in self._failures() if holds), "")

    def _failures(self) -> Iterator[tuple[str, object]]:
        progress, learnt = self.progress, self.beats_guessing
        yield "diverged", progress == "diverged"
        yield "no-gradient", progress == "stuck" and not learnt
        yield "bounced", progress == "bounced"
        yield "crushed", self.is_crushed and self.has_converged
        is_poor = self.training_loss() > 0.3 * self.guessing_loss
        # A penalty sets units to zero, where they are idle, and alike.
        began_alike = self.units.identical & self.units_at(0).identical
        yield "identical-units", is_poor and began_alike.any()
        yield "dead-units", is_poor and self._is_most_of_a_layer(self.units.dead, 0.5 if not learnt else 0.74)
        is_stalled = not learnt or self._is_most_of_a_layer(self.units_at(0).saturated, 0.5)
        yield (
            "saturated-units",
            is_poor and is_stalled and self._is_most_of_a_layer(self.units.saturated, 0.5),
        )
        yield "unfinished", progress == "unfinished"
        yield "rare-class", not learnt and self.has_a_rare_class
        yield "no-better", not learnt

    def _is_most_of_a_layer(self, units: Mask, share: float) -> bool:
        layers = np.split(units, np.cumsum(self.run.trace.hidden)[:-1]) if units.size else []
        return any(layer.mean() >= share for layer in layers)

    def report(self) -> dict[str, Any]:
        """For JSON."""
        report = {"failure": self.failure or None, "progress": self.progress}
        found: dict[str, Any] = {"beats_guessing": self.beats_guessing, "guessing_loss": self.guessing_loss}
        if self._model.classifies:
            found["guessing_accuracy"] = self.guessing_accuracy
            found["separation"] = self.run.problem.loss.solution.separation
            found["rare_class"] = self.has_a_rare_class
        if self.run.trace.held_out:
            found["overfits"] = bool(self.overfits)
        if self.run.trace.hidden:
            found |= {f"{kind}_units": int(mask.sum()) for kind, mask in self.units._asdict().items()}
        return report | found
