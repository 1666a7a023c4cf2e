"""Whether a model learnt, and if not, why. The scenes, the terminal and `trace --json` all read this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.facts.outliers import has_a_lone_miss, has_far_values
from gdviz.facts.validation import OnValidation
from gdviz.optim.basis import OrthogonalBasis
from gdviz.optim.guessing import CLEAR_GAIN, beats_guessing, best_fit_beats_guessing, score_range
from gdviz.optim.model import LinearModel
from gdviz.optim.network import Network, has_usual_size
from gdviz.optim.output import QUANTITY
from gdviz.optim.reach import LEAST_STEPS, last_losses, steepest_curvature


@dataclass(frozen=True, eq=False)
class Diagnosis(OnValidation):
    """Of a run on data. Its tolerances are shares of the loss of always guessing the mean."""

    @property
    def has_raw_features(self) -> bool:
        """Whether they, or their powers, were descended far from zero or with a spread far from 1."""
        model = self._model
        is_orthogonal = isinstance(model, LinearModel) and isinstance(model.basis, OrthogonalBasis)
        return not (is_orthogonal or self.run.coordinates.standardized) and _are_raw(model.design)

    @property
    def has_only_raw_powers(self) -> bool:
        """Whether the features themselves are of a usual size, and their powers are not."""
        return self.has_raw_features and not _are_raw(self._model.x)

    @property
    def has_tiny_features(self) -> bool:
        """Whether one was descended with so small a spread that its weight can hardly move."""
        spreads = (columns.std(axis=0) for columns in (self._model.x, self._model.design))
        return all(((each > 1e-12) & (each < 0.05)).any() for each in spreads)

    @property
    def has_raw_target(self) -> bool:
        """The same of a network's y."""
        model = self._model
        return isinstance(model, Network) and model.unit == 1 and bool(np.square(model.target).mean() > 100)

    # A penalty

    @property
    def is_crushed(self) -> bool:
        """A penalty keeps it from beating guessing: a linear model would do far better without."""
        return self.has_converged and self._is_crushed_at(self.run.trace.position[-1])

    @property
    def would_be_crushed(self) -> bool:
        """The same of its best fit, where that is known, and else of where it has got to."""
        objective = self.run.objective
        position = objective.minimum if objective.optima else self.run.trace.position[-1]
        is_near_guessing = self.training_loss() < 1.1 * self.guessing_loss  # No penalty holds a bias back.
        return is_near_guessing and self._is_crushed_at(position)

    def _is_crushed_at(self, position: Array) -> bool:
        loss = self.run.problem.loss
        if not loss.penalty or beats_guessing(loss, position):
            return False
        share = loss.bare.value(position) / self.guessing_loss
        if self._model.is_linear:
            has_much_to_gain = (
                share > 0.85 or self._model.classifies
            ) and loss.bare.least / self.guessing_loss < share - 0.1
            return has_much_to_gain and best_fit_beats_guessing(loss.bare)
        # Neurons that pass no gradient lose their weights to any penalty, which is then not the cause.
        flat = (self.units.saturated | self.units.dead) & self.has_raw_features
        if self._is_most_of_a_layer(flat, 0.5) or share < 0.98:  # Small weights can do much on raw features.
            return False
        first, last = (
            np.abs(loss.penalty.weights(each)).max() for each in (self.run.trace.position[0], position)
        )
        return bool(last < 0.3 * first)

    @property
    def penalty_is_slight(self) -> bool:
        """Whether it costs under a tenth of what the model gains on guessing."""
        loss = self.training_loss()
        return bool(self.run.trace.loss[-1] - loss < 0.1 * (self.guessing_loss - loss))

    @property
    def scores_all_rows_alike(self) -> bool:
        """Whether a classifier gives every row about the same score."""
        return score_range(self._model, self.run.trace.position[-1]) < 0.1

    @property
    def decay_is_too_strong(self) -> bool:
        """Under AdamW no parameter can stay beyond 1 / decay. With no minimum known, they need room."""
        objective, reached = self.run.objective, np.abs(self.run.trace.position[-1]).max()
        needed = np.abs(objective.minimum).max() if objective.optima else max(3.0, 1.1 * reached)
        return bool(getattr(self.run.rule, "weight_decay", 0) * needed > 1)

    @property
    def _is_held_back_by_decay(self) -> bool:
        if self.run.trace.steps < 100 and not self.has_converged:  # It is too soon to tell.
            return False
        if self.run.trace.degree > 1 and self.has_raw_features:  # Those powers stall it, with decay or none.
            return False
        is_poor = not self.has_converged or not self.beats_guessing or self._is_poor
        return is_poor and not self.run.arrival and self.decay_is_too_strong

    # What went wrong

    @cached_property
    def failure(self) -> str:
        """The first thing to mend. Empty if it has converged and beats guessing."""
        with np.errstate(all="ignore"):
            return next((name for name, holds in self._failures() if holds), "")

    def _failures(self) -> Iterator[tuple[str, object]]:
        progress, learnt, units, first = self.progress, self.beats_guessing, self.units, self._first_units
        yield "diverged", progress == "diverged"
        yield "no-gradient", progress == "stuck" and not learnt
        # With most of a layer out of action, or tiny features, shorter steps would do no better.
        is_flat = self._is_most_of_a_layer(units.dead | units.saturated, 0.74)
        is_only_shaken = self.run.is_noisy and self._is_most_of_a_layer(units.saturated & first.saturated, 1)
        is_near = is_only_shaken or self.training_loss() < 1.15 * self.guessing_loss
        is_slowed = self.run.is_noisy and bool(self.run.trace.hidden) and self.has_tiny_features
        is_stalled = (is_flat or is_slowed) and is_near and not learnt
        yield "bounced", progress == "bounced" and not is_stalled
        yield "decayed", self._is_held_back_by_decay
        yield "crushed", self.is_crushed
        # A network can do well with some units out of action, and a penalty switches some off on purpose.
        is_poor, share = not learnt or (self._is_poor and self.misses_a_pattern), 0.74 if learnt else 0.5
        # A few dead units explain no loss far above guessing, no run that still falls, and no table of noise.
        is_far_off = self.training_loss() > 1.5 * self.guessing_loss
        is_noise = bool(self.run.trace.hidden) and not (self.misses_a_pattern or self._has_a_trend)
        is_in_doubt = is_far_off or progress == "unfinished" or is_noise
        yield "dead-units", is_poor and self._is_most_of_a_layer(units.dead, 1 if is_in_doubt else share)
        yield "identical-units", is_poor and self._is_most_of_a_layer(units.identical & first.identical, 0.5)
        is_raw = self.has_raw_features or self.has_raw_target
        gains_little = self.training_loss() > 0.7 * self.guessing_loss
        is_stopped = (is_raw or gains_little) and self._is_most_of_a_layer(units.saturated, 1)
        saturated = units.saturated & first.saturated if learnt and not is_stopped else units.saturated
        # With any unit still in action, longer steps might have been enough.
        needed = 1 if self.crawls or (is_noise and not is_far_off) else 0.5
        yield "saturated-units", is_poor and self._is_most_of_a_layer(saturated, needed)
        yield "overfits-early", progress == "unfinished" and (self.overfits or self._has_only_memorized)
        yield "unfinished", progress == "unfinished"
        yield "no-intercept", not learnt and self.run.coordinates.intercept == "none"
        yield "rare-class", not learnt and self.has_a_rare_class
        is_no_more_accurate = not (learnt or self.gets_more_right) or self.gets_more_right_by_a_hair
        has_some_use = (
            is_no_more_accurate and self.has_better_probabilities and not self.may_have_learnt_noise
        )
        yield "poor-threshold", has_some_use and self.has_a_better_threshold
        yield "classes-overlap", has_some_use
        yield "no-better", not learnt

    @property
    def _has_only_memorized(self) -> bool:
        """It fits its training rows well, and on new rows is worse than guessing, and getting no better."""
        losses = self.run.trace.validation_loss
        if losses is None or self.training_loss() > 0.5 * self.guessing_loss or self.validates_at(-1):
            return False
        is_no_better = losses[-1] > losses[len(losses) // 2] and not self.validation_has_outliers
        is_wild = self.can_overfit and losses[-1] > 3 * max(self.guessing_loss, self.validation_guessing_loss)
        return bool(is_no_better and (is_wild or self.is_far_worse_on_validation))

    @property
    def _is_poor(self) -> bool:
        return not self.run.objective.optima and self.training_loss() > 0.3 * self.guessing_loss

    @property
    def fails_on_validation(self) -> bool:
        """It does no better than guessing: a classifier, by either measure. Few rows must show far worse."""
        held, trace = self.run.problem.held_out, self.run.trace
        if held is None:
            return False
        if self.validates_on_one_class:  # No model could beat a guess there, but one can be badly wrong.
            is_sure_and_wrong = trace.scores["validation_loss"][-1] > 2 * max(
                self.validation_guessing_loss, np.log(2)
            )
            is_mostly_wrong = trace.scores["validation_accuracy"][-1] < 0.5 and not self.has_a_rare_class
            return bool(is_sure_and_wrong or (is_mostly_wrong and len(held.rows) >= 3))
        if len(held.rows) < 5 and (not self._model.classifies or self.validates_at(-1, 2)):
            return False
        if not self._model.classifies:
            return not self.validates_at(-1)
        gets_more_right = trace.scores["validation_accuracy"][-1] > self.validation_guessing_accuracy + 1e-12
        share = 1.0 if self.failure in ("poor-threshold", "classes-overlap") else CLEAR_GAIN
        return not (gets_more_right or self.validates_at(-1, share))

    @property
    def has_poor_probabilities(self) -> bool:
        """On five validation rows or more, a classifier's log-loss is above that of guessing."""
        can_tell = len(self.run.trace.held_out) >= 5 and not self.validates_on_one_class
        return self._model.classifies and can_tell and not self.validates_at(-1)

    @property
    def is_sound(self) -> bool:
        """Whether its predictions can be taken seriously."""
        # A curve is chosen by its validation loss at the end, whatever that was before.
        has_overfitted = (self._model.classifies or self.run.trace.hidden) and self.overfits
        fits_badly = has_overfitted or self.underfits or self.may_have_learnt_noise
        return not (self.failure or self.fails_on_validation or self.has_poor_probabilities or fits_badly)

    @property
    def may_be_on_a_plateau(self) -> bool:
        """Of a network with some loss left, which no penalty, nor dead or identical units, account for."""
        is_free = bool(self.run.trace.hidden) and not self.run.problem.loss.penalty
        is_permanent = self.failure in ("dead-units", "identical-units", "decayed")
        losses = self.run.trace.loss
        is_long_and_smooth = self.run.trace.steps >= 200 and not self.run.is_noisy
        has_climbed = is_long_and_smooth and np.median(last_losses(self.run.trace)) > 1.03 * losses.min()
        return is_free and not (is_permanent or has_climbed) and losses[-1] > 0.05 * self.guessing_loss

    @property
    def faulty_units(self) -> Mask:
        """Those that its failure lies in, or else the dead ones."""
        kind = self.failure.removesuffix("-units")
        return np.asarray(getattr(self.units, kind, self.units.dead))

    @property
    def is_due_to_the_start(self) -> bool:
        first = self._first_units
        began_flat = self._is_most_of_a_layer(first.dead | first.saturated, 0.5)
        is_of_units = self.failure in ("dead-units", "saturated-units")
        return self.failure in ("no-gradient", "identical-units") or (is_of_units and began_flat)

    @property
    def penalty_is_too_steep(self) -> bool:
        """Whether η is past the limit of the L2 penalty alone, and not past that of the rest."""
        penalty = self.run.problem.loss.penalty
        if (
            not (penalty and penalty.l2)
            or self.run.rule.adapts
            or self.failure not in ("diverged", "bounced")
        ):
            return False
        bare = steepest_curvature(self.run.problem.loss.bare, self.run.trace.position[0])
        return bool(np.abs(penalty.root).max() ** 2 > 2 / self.run.eta > bare)

    @property
    def _is_nearly_scaled(self) -> bool:
        """Then the scale hardly matters to a rule such as Adam, nor to an η that is too large for any."""
        return bool(np.abs(self._model.design).max() < 15 and not self.has_raw_target)

    @property
    def scale_makes_eta_too_large(self) -> bool:
        """On a standard scale it would hardly have failed. Saturated units hide the features' size."""
        stays_saturated = self._is_most_of_a_layer(self.units.saturated & self._first_units.saturated, 0.5)
        if stays_saturated or (self._is_nearly_scaled and self.run.rule.adapts):
            return False
        if (hidden := self.run.trace.hidden) and not (self._model.classifies or self.run.rule.adapts):
            return self.run.eta < 0.9 / (hidden[-1] + 1)  # Near that, its last layer alone can diverge.
        return self.run.eta <= (0.1 if self.run.rule.adapts else 0.5)

    @property
    def has_an_outlier(self) -> bool:
        """Whether one row makes half the squared error, and its neighbour does not explain it."""
        model = self._model
        if model.output != QUANTITY:
            return False
        misses = model.target - model.outputs(self.run.trace.position[-1], model.design)
        return has_a_lone_miss(model.x, model.y, misses)

    @property
    def has_far_examples(self) -> bool:
        """In a feature, or in a y that is a quantity."""
        model = self._model
        return has_far_values(np.column_stack([model.x, model.y]) if model.output == QUANTITY else model.x)

    @property
    def ends_about_as_guessing(self) -> bool:
        """It has converged to that, in its loss or its accuracy, with no cause to be seen."""
        return self.failure in ("no-better", "poor-threshold", "classes-overlap")

    @property
    def may_be_due_to_scale(self) -> bool:
        """Whether its failure is of a kind that unscaled numbers cause."""
        run = self.run
        if self.failure == "unfinished" and self.has_only_raw_powers:
            # They are not to blame if the run is short, crawls, or is adaptive.
            return run.trace.steps >= 200 and not (self.crawls or run.rule.adapts)
        if self.failure == "unfinished" and self._is_nearly_scaled and run.trace.steps <= LEAST_STEPS:
            return False
        is_stalled = self.ends_about_as_guessing and not run.objective.optima
        if self._is_nearly_scaled and self.failure in ("diverged", "bounced"):
            return self.scale_makes_eta_too_large and not self.penalty_is_too_steep
        kinds = ("diverged", "bounced", "dead-units", "saturated-units", "unfinished")
        return (is_stalled or self.failure in kinds) and not self.penalty_is_too_steep

    def report(self) -> dict[str, Any]:
        """For JSON."""
        report: dict[str, Any] = {
            "failure": self.failure or None,
            "progress": self.progress,
            "beats_guessing": self.beats_guessing,
            "guessing_loss": self.guessing_loss,
        }
        if self._model.classifies:
            report["guessing_accuracy"] = self.guessing_accuracy
            report["separation"] = self.run.problem.loss.solution.separation
            report["rare_class"] = self.has_a_rare_class
        if self.run.trace.held_out:
            report |= {"overfits": bool(self.overfits), "fails_on_validation": self.fails_on_validation}
        if self.run.trace.held_out and self._model.classifies:
            report["validation_guessing_accuracy"] = self.validation_guessing_accuracy
        if self.run.trace.hidden:
            report |= {f"{kind}_units": int(mask.sum()) for kind, mask in self.units._asdict().items()}
        return report


def _are_raw(columns: Array) -> bool:
    varying = columns[:, np.ptp(columns, axis=0) > 0]
    return bool(varying.size) and bool(np.abs(varying).max() > 5) and not has_usual_size(varying)
