"""Whether a model learnt, and if not, why. The scenes, the terminal and `trace --json` all read this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.facts.chance import is_clearly_lower
from gdviz.facts.guessing import AgainstGuessing
from gdviz.facts.outliers import has_a_lone_miss, has_far_values
from gdviz.optim.guessing import CLEAR_GAIN, beats_guessing, best_fit_beats_guessing
from gdviz.optim.model import LinearModel
from gdviz.optim.network import Network, has_usual_size
from gdviz.optim.output import QUANTITY
from gdviz.optim.reach import (
    has_converged,
    has_separated_the_classes,
    last_losses,
    loss_within_reach,
    rebound,
    steepest_curvature,
)
from gdviz.optim.verdict import ends_far_higher


class Units(NamedTuple):
    """Of a network's hidden units, layer after layer."""

    dead: Mask
    """ReLU units that give zero for every row."""
    saturated: Mask
    """Other units that are on a flat tail of their activation for nine rows in ten."""
    identical: Mask
    """Those that have the same weights, in and out, as another of their layer."""


@dataclass(frozen=True, eq=False)
class Diagnosis(AgainstGuessing):
    """Of a run on data. Its tolerances are shares of the loss of always guessing the mean."""

    # The descent

    @cached_property
    def progress(self) -> str:
        """One of "converged", "unfinished", "bounced", "diverged" and "stuck", which never moved."""
        run, trace, objective = self.run, self.run.trace, self.run.objective
        if (
            trace.outcome == "diverged"
            or trace.verdict == "diverging"
            or ends_far_higher(objective, trace.loss)
        ):
            return "bounced" if trace.steps > 1 and trace.loss.max() < 3 * trace.loss[0] else "diverged"
        if trace.verdict == "at-minimum":
            return "converged"
        if trace.steps and not (np.ptp(trace.position, axis=0).any() or run.slope(0).any()):
            return "stuck"
        if has_converged(run.problem.loss, trace, run.is_noisy) and not self._still_leaps:
            return "bounced" if self._gives_back_its_gain else "converged"
        return "bounced" if self._bounces else "unfinished"

    @property
    def _gives_back_its_gain(self) -> bool:
        """With little to gain on guessing, even small leaps under the teacher's η can undo most of it."""
        run, late = self.run, last_losses(self.run.trace)
        if run.eta_as_given in ("slow", "good", "fast") or not rebound(late):
            return False
        if has_separated_the_classes(run.problem.loss, run.trace):
            return False
        best = (
            run.objective.least
            if run.objective.optima
            else loss_within_reach(run.problem.loss, run.trace.position[-1])
        )
        gain = self.guessing_loss - best
        is_high = max(np.median(late), late[-1]) - best > 0.5 * gain
        leaps = rebound(late) > (0.05 if run.is_plain and not run.is_noisy else 0.2) * gain
        return bool(gain > 0.02 * self.guessing_loss and is_high and leaps)

    @property
    def _still_leaps(self) -> bool:
        """In its last steps, under the teacher's own η, with no known minimum to judge it by."""
        run, late = self.run, last_losses(self.run.trace)
        if run.objective.optima or isinstance(run.eta_as_given, str):
            return False
        if has_separated_the_classes(run.problem.loss, run.trace):
            return False
        if run.is_noisy:  # Batches shake any run, so it counts only where nothing else explains a failure.
            is_flat = self._is_most_of_a_layer(self.units.dead | self.units.saturated, 0.5)
            return not (self.beats_guessing or is_flat) and rebound(late) > 0.12 * self.guessing_loss
        leap = min(rebound(late), max(np.quantile(late, 0.8), late[-1]) - late.min())  # A lone bump is none.
        return bool(leap > 0.1 * late[-1] + 0.005 * self.guessing_loss)

    @property
    def _bounces(self) -> bool:
        """It ends above its start, or its loss still leaps as high as it did. Not so under gdviz's own η."""
        run, scale = self.run, self.guessing_loss
        losses, late = run.trace.loss - run.objective.least, last_losses(run.trace)
        if run.eta_as_given in ("slow", "good", "fast") or not run.trace.steps:
            return False
        # A few batches can lead uphill by chance.
        if losses[-1] > losses[0] + (0.5 if run.is_noisy else 0.02) * scale:
            return True
        if self._cannot_settle or self.zigzag_ratio > 0.99:
            return True
        if run.trace.steps < 12:
            return False
        earlier = losses[: 3 * len(losses) // 4].min()
        if 0 < losses[-4:].max() < max(earlier / 2, 0 if run.is_noisy else earlier - 0.02 * scale):
            return False  # It gains, for all its leaps.
        if not run.is_noisy and late.max() > max(run.trace.loss[0], 2 * scale) and np.diff(late).max() > 0:
            return True  # It has stopped in a dip between two leaps.
        _, second, third, fourth = np.array_split(losses, 4)  # The quarters of the run.
        is_restless = rebound(late) > (0.1 * scale if run.is_noisy else min(0.005 * scale, 0.1 * losses[-1]))
        # How high batches throw a run is partly luck, so its usual height counts too.
        stays_high = run.is_noisy and np.median([*third, *fourth]) > 0.85 * np.median(second)
        return bool(is_restless and (stays_high or fourth.max() > 0.9 * third.max()))

    @property
    def _cannot_settle(self) -> bool:
        """A classifier has overshot, and at its minimum the loss is too curved for its η."""
        run, loss = self.run, self.run.problem.loss
        is_steady = run.is_plain and run.trace.has_constant_eta and not run.trace.l1
        if not (is_steady and self._model.classifies and loss.optima and (np.diff(run.trace.loss) > 0).any()):
            return False
        return run.eta * steepest_curvature(loss, loss.minimum) > 2

    @property
    def zigzag_ratio(self) -> float:
        """If a linear model's last steps go to and fro: the last one's length, as a share of an earlier's.

        Then its η is too large, even though its loss may never rise. Otherwise this is zero.
        """
        trace = self.run.trace
        if trace.hidden or self.run.is_noisy or not self.run.is_plain or trace.steps < 4:
            return 0.0
        moves = np.diff(trace.position[-max(trace.steps // 4, 5) :], axis=0)
        lengths = np.linalg.norm(moves, axis=1)
        turns_back = (moves[:-1] * moves[1:]).sum(axis=1) < -0.9 * lengths[:-1] * lengths[1:]
        return float(lengths[-1] / lengths[(len(moves) - 1) % 2]) if turns_back.all() else 0.0

    @property
    def _goes_up_and_down(self) -> bool:
        """In its second half, by a leap, or by many small rises with next to no gain."""
        late = self.run.trace.loss[self.run.trace.steps // 2 :]
        if len(changes := np.diff(late)) < 4:
            return False
        earlier, later = map(np.mean, np.array_split(late, 2))
        if self.run.is_noisy and later < 0.8 * earlier:  # It falls, for all its jitter.
            return False
        hovers = (changes > 0).mean() > 0.2 and later > 0.99 * earlier and not self.run.is_noisy
        return bool(changes.max() > (0.002 if hovers else 0.1) * late[-1])

    @property
    def needs_calmer_steps(self) -> bool:
        losses = self.run.trace.loss
        is_too_large = self.run.eta_as_given in ("oscillating", "diverging") and (np.diff(losses) > 0).any()
        is_uphill = self.run.trace.steps >= 12 and np.median(last_losses(self.run.trace)) > losses[0]
        still_rises = np.diff(last_losses(self.run.trace)).max(initial=0) > 0 or self.run.trace.steps < 12
        return bool(still_rises and (self._goes_up_and_down or is_too_large or is_uphill))

    @property
    def has_converged(self) -> bool:
        return self.progress == "converged"

    @property
    def may_be_on_a_plateau(self) -> bool:
        """Of a network with some loss left, which no penalty, nor dead or identical units, account for."""
        is_free = bool(self.run.trace.hidden) and not self.run.problem.loss.penalty
        is_permanent = self.failure in ("dead-units", "identical-units", "decayed")
        losses = self.run.trace.loss
        is_permanent |= self.failure == "saturated-units" and not np.ptp(last_losses(self.run.trace))
        has_climbed = not self.run.is_noisy and np.median(last_losses(self.run.trace)) > 1.03 * losses.min()
        return is_free and not (is_permanent or has_climbed) and losses[-1] > 0.05 * self.guessing_loss

    @cached_property
    def crawls(self) -> bool:
        """It is unfinished, under an η far below that at which its steps would begin to diverge."""
        run = self.run
        if self.progress != "unfinished" or not run.is_plain or run.eta_as_given in ("good", "fast"):
            return False
        curvature = max(steepest_curvature(run.problem.loss, each) for each in run.trace.position[[0, -1]])
        return run.eta * curvature / 2 < 5 / max(run.trace.steps, 500)

    @property
    def took_long_steps(self) -> bool:
        """Whether one raised the loss, or moved the parameters by a fair share of their first size."""
        trace = self.run.trace
        longest = np.linalg.norm(np.diff(trace.position, axis=0), axis=1).max(initial=0)
        rise = np.diff(trace.loss).max(initial=0)
        return bool(rise > 0.05 * self.guessing_loss or longest > 0.15 * np.linalg.norm(trace.position[0]))

    @property
    def has_raw_features(self) -> bool:
        """Whether they, or their powers, were descended far from zero or with a spread far from 1."""
        return _are_raw(self._model.design)

    @property
    def has_raw_target(self) -> bool:
        """The same of a network's y."""
        model = self._model
        return isinstance(model, Network) and model.unit == 1 and bool(np.square(model.target).mean() > 100)

    # The validation set

    def validation_losses(self, step: int = -1) -> Array:
        """One for each held-out row."""
        return self._held_out.row_losses(self.run.problem.loss, self.run.trace.position[step])

    def does_better_than(self, other: "Diagnosis") -> bool:
        """On the held-out rows, by more than chance, and not only because the other still jitters."""
        own, loss = self.validation_losses(), other.run.problem.loss
        if other.loss_left_to_gain and other._held_out.row_losses(loss, loss.minimum).mean() < own.mean():
            return False
        return is_clearly_lower(own, other.validation_losses(), self._negligible)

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
            not self.has_noise_to_learn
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
        if self.training_loss(best) > max(4 * losses[best], losses[-1]):
            return False  # The curve happened to pass through the few held-out rows on its way.
        around_the_best = losses[max(best - reach // 2, 0) : best + reach // 2 + 1]
        if self.run.is_noisy and np.median(losses[-reach - 1 :]) < 1.15 * np.median(around_the_best):
            return False  # That was a lucky dip.
        if self.validates_on_one_class or losses[-2 - reach // 3 :].min() < 1.1 * losses[best]:
            return False  # The last few count, because a run can zigzag.
        has_risen = is_clearly_lower(self.validation_losses(best), self.validation_losses(), self._negligible)
        return has_risen and self.training_loss() < min(self.training_loss(best), losses[-1] / 1.2)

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
        if held is None or (rows := len(held.rows)) < 8 or self.validates_on_one_class:
            return False
        if self._model.classifies:
            own, other = trace.scores["accuracy"][-1], trace.scores["validation_accuracy"][-1]
            return bool(own - other > max(0.1, 2 * np.sqrt(other * (1 - other) / rows)))
        own, other = (
            (each.y - self._model.predict(trace.position[-1], each.x)) ** 2
            for each in (self.run.data, held.data)
        )
        return bool(np.median(other) > 2 * own.mean() + 0.01 * self.run.data.y.var())

    @property
    def validation_has_outliers(self) -> bool:
        """Whether a few held-out rows, whose y is far from any in training, make most of their loss."""
        held, y = self.run.problem.held_out, self.run.data.y
        if held is None or self._model.output != QUANTITY:
            return False
        is_far = np.abs(held.data.y - (y.min() + y.max()) / 2) > np.ptp(y)
        losses = self.validation_losses()
        return bool(is_far.mean() <= 0.25 and losses[is_far].sum() > 0.7 * losses.sum())

    @property
    def validates_on_one_class(self) -> bool:
        """Then no model could get more right there than a guess does."""
        held = self.run.problem.held_out
        return held is not None and self._model.classifies and not np.ptp(held.data.y)

    @property
    def fails_on_validation(self) -> bool:
        """It does no better than guessing: a classifier, by either measure. Few rows must show far worse."""
        held, trace = self.run.problem.held_out, self.run.trace
        if held is None or self.validates_on_one_class:
            return False
        if len(held.rows) < 5 and (not self._model.classifies or self.validates_at(-1, 2)):
            return False
        if not self._model.classifies:
            return not self.validates_at(-1)
        gets_more_right = trace.scores["validation_accuracy"][-1] > self.validation_guessing_accuracy + 1e-12
        share = 1.0 if self.failure in ("poor-threshold", "classes-overlap") else CLEAR_GAIN
        return not (gets_more_right or self.validates_at(-1, share))

    # A network's units, and a penalty

    def units_at(self, step: int) -> Units:
        model, position = self._model, self.run.trace.position[step]
        if not isinstance(model, Network):
            return Units(*np.zeros((3, 0), bool))
        # A unit that has grown steep may be of use. One that has been nearly flat all along is not.
        first, now = (model.flat_units(each, share=0.1) for each in (self.run.trace.position[0], position))
        flat, is_relu = model.flat_units(position) | (first & now), model.layers.activation == "relu"
        return Units(flat & is_relu, flat & (not is_relu), model.layers.identical_units(position))

    @cached_property
    def units(self) -> Units:
        return self.units_at(-1)

    @cached_property
    def _first_units(self) -> Units:
        return self.units_at(0)

    @property
    def is_crushed(self) -> bool:
        """A penalty keeps it from beating guessing: a linear model would do far better without."""
        return self.has_converged and self._is_crushed_at(self.run.trace.position[-1])

    @property
    def would_be_crushed(self) -> bool:
        """The same of its best fit, where that is known, and else of where it has got to."""
        objective = self.run.objective
        if objective.optima:
            return self._is_crushed_at(objective.minimum)
        is_near_guessing = self.training_loss() < 1.1 * self.guessing_loss  # No penalty holds a bias back.
        return is_near_guessing and self._is_crushed_at(self.run.trace.position[-1])

    def _is_crushed_at(self, position: Array) -> bool:
        loss = self.run.problem.loss
        if not loss.penalty or beats_guessing(loss, position):
            return False
        if self._model.is_linear:
            share = loss.bare.value(position) / self.guessing_loss
            has_much_to_gain = (
                share > 0.85 or self._model.classifies
            ) and loss.bare.least / self.guessing_loss < share - 0.1
            return has_much_to_gain and best_fit_beats_guessing(loss.bare)
        # Neurons that pass no gradient lose their weights to any penalty, which is then not the cause.
        flat = (self.units.saturated | self.units.dead) & self.has_raw_features
        if self._is_most_of_a_layer(flat, 0.5):
            return False
        first, last = (
            np.abs(loss.penalty.weights(each)).max() for each in (self.run.trace.position[0], position)
        )
        return bool(last < 0.3 * first)

    @property
    def scores_all_rows_alike(self) -> bool:
        """Whether a classifier gives every row about the same score."""
        model = self._model
        return bool(np.ptp(model.outputs(self.run.trace.position[-1], model.design), axis=0).max() < 0.1)

    @property
    def decay_is_too_strong(self) -> bool:
        """Under AdamW no parameter can stay beyond 1 / decay. A network's need to reach a few units."""
        needed = np.abs(self.run.objective.minimum).max() if self.run.objective.optima else 3.0
        return bool(getattr(self.run.rule, "weight_decay", 0) * needed > 1)

    @property
    def _is_held_back_by_decay(self) -> bool:
        if self.run.trace.steps < 100 and not self.has_converged:  # It is too soon to tell.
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
        # With most of a layer out of action, shorter steps would rest at the loss of guessing all the same.
        is_flat = self._is_most_of_a_layer(units.dead | units.saturated, 0.74)
        is_only_shaken = self.run.is_noisy and self._is_most_of_a_layer(units.saturated & first.saturated, 1)
        is_near = is_only_shaken or self.training_loss() < 1.15 * self.guessing_loss
        is_stalled = is_flat and is_near and not learnt
        yield "bounced", progress == "bounced" and not is_stalled
        yield "decayed", self._is_held_back_by_decay
        yield "crushed", self.is_crushed
        # A network can do well with some units out of action, and a penalty switches some off on purpose.
        is_poor, share = not learnt or (self._is_poor and self.misses_a_pattern), 0.74 if learnt else 0.5
        # Its bias alone could match guessing, so a few dead units do not explain a far higher loss.
        is_far_off = self.training_loss() > 1.5 * self.guessing_loss
        yield "dead-units", is_poor and self._is_most_of_a_layer(units.dead, 1 if is_far_off else share)
        yield "identical-units", is_poor and self._is_most_of_a_layer(units.identical & first.identical, 0.5)
        saturated = units.saturated & first.saturated if learnt else units.saturated
        # With any unit still in action, longer steps might have been enough.
        yield "saturated-units", is_poor and self._is_most_of_a_layer(saturated, 1 if self.crawls else 0.5)
        yield "overfits-early", progress == "unfinished" and self.overfits
        yield "unfinished", progress == "unfinished"
        yield "no-intercept", not learnt and self.run.coordinates.intercept == "none"
        yield "rare-class", not learnt and self.has_a_rare_class
        has_some_use = not learnt and self.has_better_probabilities
        yield "poor-threshold", has_some_use and self.has_a_better_threshold
        yield "classes-overlap", has_some_use
        yield "no-better", not learnt

    @property
    def _is_poor(self) -> bool:
        return not self.run.objective.optima and self.training_loss() > 0.3 * self.guessing_loss

    @property
    def is_sound(self) -> bool:
        """Whether its predictions can be taken seriously."""
        # A curve is chosen by its validation loss at the end, whatever that was before.
        has_overfitted = (self._model.classifies or self.run.trace.hidden) and self.overfits
        return not (self.failure or self.fails_on_validation or has_overfitted or self.may_have_learnt_noise)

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
    def scale_makes_eta_too_large(self) -> bool:
        """On a standard scale it would hardly have failed. Saturated units hide the features' size."""
        if self._is_most_of_a_layer(self.units.saturated & self._first_units.saturated, 0.5):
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
    def may_be_due_to_scale(self) -> bool:
        """Whether its failure is of a kind that unscaled numbers cause."""
        run = self.run
        if self.failure == "unfinished" and run.trace.degree > 1 and not _are_raw(self._model.x):
            # Only the powers are large. They are not to blame if the run is short, crawls, or is adaptive.
            return run.trace.steps >= 200 and not (self.crawls or run.rule.adapts)
        is_stalled = self.failure == "no-better" and not run.objective.optima
        kinds = ("diverged", "bounced", "dead-units", "saturated-units", "unfinished")
        return (is_stalled or self.failure in kinds) and not self.penalty_is_too_steep

    def _is_most_of_a_layer(self, units: Mask, share: float) -> bool:
        layers = np.split(units, np.cumsum(self.run.trace.hidden)[:-1]) if units.size else []
        return any(layer.mean() >= share for layer in layers)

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
