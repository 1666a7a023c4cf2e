"""What models of several degrees or penalties show side by side, and which one to choose."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gdviz.experiments.study import Study
from gdviz.facts.chance import f_by_chance
from gdviz.facts.models import ModelFacts
from gdviz.facts.outliers import has_far_values
from gdviz.optim.guessing import CLEAR_GAIN
from gdviz.optim.reach import falls_steadily


class ChoiceFacts(ModelFacts):
    """The runs go from the lowest degree, or the weakest penalty, up."""

    study: Study
    index: int
    each: Sequence["ChoiceFacts"]

    @property
    def all_have_finished(self) -> bool:
        return all(each.has_finished for each in self.each)

    @property
    def can_be_judged(self) -> bool:
        """Whether several models have converged, and there is a validation set to judge them by."""
        are_comparable = len(self.each) > 1 and "loss" not in self.run.known_by
        has_validation = bool(self.run.trace.held_out) and not self.diagnosis.validates_on_one_class
        if not (are_comparable and has_validation and self.all_have_finished):
            return False
        is_early = any(each._lags_its_minimum or each._leads_only_so_far for each in self.each)
        return not (self._first_lags or is_early)

    @property
    def _leads_only_so_far(self) -> bool:
        """A penalized run leads the one with no penalty, and would lose half of that lead at its minimum."""
        first, loss, held = self.each[0], self.run.problem.loss, self.run.problem.held_out
        if first.is_penalized or not (held and self.is_penalized and loss.optima):
            return False
        own, free = self.held_out_losses[-1], first.held_out_losses[-1]
        leads = self._beats(first) or 1.05 * own + 1e-6 * loss.baseline < free
        return bool(leads and held.measured(loss.loss.compare, loss, loss.minimum) >= (own + free) / 2)

    @property
    def _lags_its_minimum(self) -> bool:
        """On nearly exact data, a penalized fit's error can be tiny, yet many times that at its minimum."""
        loss = self.run.problem.loss
        if not (self.is_penalized and loss.optima) or self.classifies:
            return False
        return self.training_loss() > 2 * loss.bare.value(loss.minimum) + 1e-6 * loss.baseline

    @property
    def _first_lags(self) -> bool:
        """A penalty cannot lower the training loss. If one seems to, the run with none has further to go."""
        first, *others = self.each
        if first.is_penalized or self.run.known_by not in (("l1",), ("l2",)):
            return False
        slack = 1e-6 * self.run.objective.baseline
        return any(1.1 * each.training_loss() + slack < first.training_loss() for each in others)

    @cached_property
    def beaten_by(self) -> list[int]:
        """The runs that do better on the validation set beyond chance: than it, or than one that leads it."""
        if not self.can_be_judged:
            return []
        no_worse = [each for each in self.each if each.held_out_losses[-1] <= self.held_out_losses[-1]]
        return [other.index for other in self.each if any(map(other._beats, no_worse))]

    def _beats(self, other: "ChoiceFacts") -> bool:
        """A few validation rows prove little alone. A higher degree also wins if it halves both losses."""
        is_richer = other.parameters < self.parameters < self.run.coordinates.rows - 1
        leads_by_little = other.held_out_losses[-1] < 1.3 * self.held_out_losses[-1]
        if is_richer and leads_by_little and self._gains_less_than_noise_would(other):
            return False
        halves_both = (
            2 * self.training_loss() < other.training_loss() - 1e-6 * self.run.objective.baseline
            and 2 * self.held_out_losses[-1] < other.held_out_losses[-1]
        )
        is_far_ahead = is_richer and halves_both and self.gains_beyond_chance(other)
        return bool(is_far_ahead or self.diagnosis.does_better_than(other.diagnosis))

    @property
    def best_on_held_out_rows(self) -> int:
        """The lowest degree that no other beats, or no penalty if none helps. Otherwise the lowest loss."""
        lowest = min(reversed(self.each), key=lambda each: each.held_out_losses[-1:].sum()).index
        if not self.can_be_judged:
            return lowest
        if "degree" in self.run.known_by:
            return lowest if self.each[lowest].wins_by_beating_guessing else self._simplest_unbeaten.index
        if self._tame_runs:
            return min(self._tame_runs, key=lambda each: each.held_out_losses[-1]).index
        return 0 if self.needs_no_penalty and not self.each[0].is_of_no_use else lowest

    @property
    def _simplest_unbeaten(self) -> "ChoiceFacts":
        return next(each for each in self.each if not (each.beaten_by or each._is_too_stiff))

    @property
    def wins_by_beating_guessing(self) -> bool:
        """The lowest degree ties, but hardly beats guessing. This one clearly does, on both sets."""
        first, own = self.each[0], self.diagnosis
        if not (self.can_be_judged and self._simplest_unbeaten is first):
            return False
        finds_a_pattern = (
            own.is_sound and own.validates_at(-1, 0.9) and self.gains_beyond_chance(first, is_strict=True)
        )
        return (
            self.has_the_lowest_validation_loss and first.diagnosis.failure == "no-better" and finds_a_pattern
        )

    @property
    def _is_too_stiff(self) -> bool:
        """A higher degree halves its training loss, far beyond chance, and holds up on the validation set."""
        if not self.can_be_judged or self.diagnosis.has_far_examples or self.is_penalized:
            return False
        return any(
            2 * other.training_loss() < self.training_loss() - 1e-4 * self.run.objective.baseline
            and other.gains_beyond_chance(self, is_strict=True)
            and other._holds_up_beside(self)
            for other in self.each[self.index + 1 :]
        )

    def _holds_up_beside(self, simpler: "ChoiceFacts") -> bool:
        """On the validation set. It may overfit a little, if it alone beats guessing there."""
        loss, other = self.held_out_losses[-1], simpler.held_out_losses[-1]
        if self.beaten_by or self.swings_beyond_the_data:
            return False
        if simpler.is_of_no_use and not self.is_of_no_use and loss < 0.8 * other:
            return True
        return bool(loss < min(1.25 * other, 3 * self.training_loss())) and not self.diagnosis.overfits

    @property
    def wins_by_its_training_loss(self) -> bool:
        """Whether it is chosen though a lower degree ties with it on the validation set."""
        is_chosen = "degree" in self.run.known_by and self.index == self.best_on_held_out_rows
        return is_chosen and any(
            each._is_too_stiff and not each.beaten_by for each in self.each[: self.index]
        )

    @property
    def _tame_runs(self) -> list["ChoiceFacts"]:
        """If a curve swings wildly with no penalty, and yet none beats it: those that tie, and do not."""
        if not (self.needs_no_penalty and self.each[0].swings_beyond_the_data):
            return []
        return [each for each in self.each if not (each.swings_beyond_the_data or each.beaten_by)]

    @property
    def is_of_no_use(self) -> bool:
        diagnosis = self.diagnosis
        can_tell = len(self.run.trace.held_out) >= (5 if diagnosis.beats_guessing else 1)
        gains_little = can_tell and not diagnosis.validates_at(-1, CLEAR_GAIN)
        return diagnosis.fails_on_validation or diagnosis.is_crushed or (gains_little and not self.classifies)

    @property
    def none_is_of_use(self) -> bool:
        """A classifier is judged by its accuracy, which the run of the lowest loss may not lead in."""
        judged = self.each if self.classifies else [self.each[self.best_on_held_out_rows]]
        return self.can_be_judged and all(each.is_of_no_use for each in judged)

    @property
    def has_the_lowest_validation_loss(self) -> bool:
        return all(self.held_out_losses[-1] <= each.held_out_losses[-1] for each in self.each)

    @property
    def is_clearly_best(self) -> bool:
        """It beats every other run on the validation set."""
        others = (each for each in self.each if each is not self)
        return self.can_be_judged and all(self.index in each.beaten_by for each in others)

    # Degrees

    @property
    def underfits(self) -> bool:
        """It has done what it can, and a higher degree does far better on both kinds of row."""
        own, baseline = self.training_loss(), self.run.objective.baseline
        is_beaten = any(
            other.training_loss() < 0.7 * own - 1e-6 * baseline
            and (other.index in self.beaten_by or not self.run.trace.held_out or self._is_too_stiff)
            and other.gains_beyond_chance(self)
            for other in self.each[self.index + 1 :]
        )
        return (
            self.arrives
            and not (self.is_penalized or self.diagnosis.has_an_outlier)
            and not has_far_values(self.run.data.x)  # A line may suit all the others.
            and self.run.coordinates.intercept != "none"
            and own > (0.05 if self.run.trace.degree == 1 else 0.12) * baseline
            and is_beaten
        )

    def gains_beyond_chance(self, simpler: "ChoiceFacts", *, is_strict: bool = False) -> bool:
        """By an F-test on the training rows. It may be lenient where a validation set has its say too."""
        added, spare = self.parameters - simpler.parameters, self.run.coordinates.rows - self.parameters
        is_checked = bool(self.run.trace.held_out) and not is_strict
        if spare <= 0:
            return is_checked
        return self._f_statistic_exceeds(3 if is_checked else f_by_chance(added, spare), simpler)

    def _gains_less_than_noise_would(self, simpler: "ChoiceFacts") -> bool:
        return not (self.classifies or self.is_penalized or self._f_statistic_exceeds(1, simpler))

    def _f_statistic_exceeds(self, bound: float, simpler: "ChoiceFacts") -> bool:
        added, spare = self.parameters - simpler.parameters, self.run.coordinates.rows - self.parameters
        gain = simpler.training_loss() - simpler.diagnosis.loss_left_to_gain - self.training_loss()
        return gain * spare > bound * added * self.training_loss()

    @property
    def fits_closer(self) -> bool:
        """Closer than the run before it. Both have finished."""
        earlier, slack = self.each[self.index - 1], 1e-6 * self.run.objective.baseline
        have_finished = self.index > 0 and earlier.has_finished and self.has_finished
        return have_finished and self.training_loss() < 0.9 * earlier.training_loss() - slack

    @property
    def overfits(self) -> bool:
        """Its validation loss rose as its training loss fell, and it ends well above another model's."""
        if not (self.diagnosis.overfits and self.can_be_judged):
            return self.diagnosis.overfits
        lowest = min(each.held_out_losses[-1] for each in self.each)
        return self.best_on_held_out_rows != self.index and bool(self.held_out_losses[-1] > 1.15 * lowest)

    @property
    def _had_a_lucky_split(self) -> bool:
        """Its training loss is twice its validation loss, and above both losses of a higher degree."""
        loss, own = self.training_loss(), self.diagnosis
        if not self.can_be_judged or own.has_an_outlier or own.has_far_examples:
            return False
        higher = (max(each.training_loss(), each.held_out_losses[-1]) for each in self.each[self.index + 1 :])
        is_visible = loss > 1e-3 * own.guessing_loss
        return bool(is_visible and loss > max(2 * self.held_out_losses[-1], min(higher, default=loss)))

    @property
    def leads_by_luck(self) -> bool:
        return self.is_clearly_best and self._had_a_lucky_split

    @property
    def loses_to_a_lower_degree(self) -> bool:
        """On the validation set, though it fits the training set more closely."""
        lower = (self.each[index] for index in self.beaten_by if index < self.index)
        lower = (each for each in lower if not each._had_a_lucky_split)
        has_a_gap = bool((self.held_out_losses[-1:] > 1.5 * self.training_loss()).any())
        has_a_gap = has_a_gap and self.diagnosis.can_overfit and not self.is_penalized
        return has_a_gap and any(self.training_loss() < 0.97 * other.training_loss() for other in lower)

    @property
    def holds_up_on_validation(self) -> bool:
        """Its loss there is near its lowest, under that of guessing, and not far above the training loss."""
        if not (self.has_finished and self.best_step) or self.held_out_loss_rises or self.beaten_by:
            return False
        is_near = self.held_out_losses[-1] < 2 * self.training_loss() + 1e-3 * self.run.objective.baseline
        is_tame = not (self.diagnosis.overfits or self.swings_beyond_the_data)
        return bool(is_near and is_tame and self.diagnosis.is_sound)

    @property
    def shows_no_overfitting(self) -> bool:
        """Not even some that could be chance."""
        if not self.can_be_judged or self.is_penalized or self.passes_through_every_row:
            return False
        objective = self.run.objective
        if self.run.trace.loss[-1] > 1.02 * objective.least + 1e-9 * objective.baseline:
            return False  # It may have stopped before it could overfit.
        lowest = min(each.held_out_losses[-1] for each in self.each)
        return self.holds_up_on_validation and bool(self.held_out_losses[-1] < 1.15 * lowest)

    @property
    def both_losses_fall_at_first(self) -> bool:
        end = self.best_step + 1
        return (
            self.overfits and self.training_loss_falls(0, end) and falls_steadily(self.held_out_losses[:end])
        )

    # Penalties

    @property
    def penalty_helps(self) -> bool:
        """Whether the first run has none, and some run with one beats it."""
        return not self.each[0].is_penalized and bool(self.each[0].beaten_by)

    @property
    def needs_no_penalty(self) -> bool:
        return self.can_be_judged and not (self.each[0].is_penalized or self.penalty_helps)

    @property
    def wins_by_not_swinging(self) -> bool:
        return any(each.index == self.index for each in self._tame_runs)

    @property
    def is_fine_without_a_penalty(self) -> bool:
        """No strength helps of a wide range that gdviz chose, and none comes near to helping."""
        settings, losses = self.study.settings, [each.held_out_losses[-1:].sum() for each in self.each]
        is_chosen = not any(settings.l1 + settings.l2)
        free = self.each[0].diagnosis
        if self.needs_no_penalty and losses[0] < 1e-6 * free.guessing_loss:  # Nothing could beat that.
            return True
        if free.overfits or free.run.problem.loss.solution.separation or self.each[0]._swings_by(0.15):
            return False
        if free.gain_could_be_chance:  # On noise, the strongest penalty would be right.
            return False
        if self.each[0].weights_have_far_to_go:  # Stopping early has held it back, as a penalty would.
            return False
        if (self.features > 1 or self.each[0].is_wavy) and losses[0] > 1.5 * free.training_loss():
            return False  # L1, or a strength that was not tried, may close that gap.
        is_fine = self.needs_no_penalty and free.validates_at(-1) and not free.fails_on_validation
        return is_fine and is_chosen and bool(losses[0] <= 1.3 * min(losses))

    @property
    def is_penalized_too_much(self) -> bool:
        """A weaker penalty does better on both kinds of row."""
        weaker = (self.each[index] for index in self.beaten_by if index < self.index)
        return any(other.training_loss() < self.training_loss() for other in weaker)

    @property
    def weights_shrink(self) -> bool:
        """Whether the largest weight is smaller from each run to the next."""
        return self._falls_run_by_run(lambda each: each.largest_weight)

    @property
    def circle_shrinks(self) -> bool:
        """The same for the length of the vector of weights."""
        return self._falls_run_by_run(lambda each: float(np.linalg.norm(each.last_weights)))

    @property
    def calms_down(self) -> bool:
        """Whether a curve or a boundary swings clearly less at the strongest penalty."""
        first, last = self.each[0], self.each[-1]
        return first.is_wavy and self.weights_shrink and last.swing < 0.8 * first.swing

    def _falls_run_by_run(self, measure: Callable[["ChoiceFacts"], float]) -> bool:
        sizes = list(map(measure, self.each))
        is_visible = sizes[-1] < 0.99 * sizes[0]
        return is_visible and self.all_have_finished and bool((np.diff(sizes) < 0).all())

    def report(self) -> dict[str, Any]:
        """Its diagnosis, for JSON, with how it stands among the others. A function has none."""
        if not self.has_data:
            return {}
        report = self.diagnosis.report()
        if self.can_be_judged:
            report["on_validation"] = (
                "beaten" if self.beaten_by else "best" if self.is_clearly_best else "tied"
            )
        if self.diagnosis.is_crushed:
            report["penalty"] = "crushed"
        elif self.is_penalized and self.can_be_judged and not self.each[0].is_penalized:
            helped = self.index in self.each[0].beaten_by
            report["penalty"] = "helped" if helped else "hurt" if 0 in self.beaten_by else "no-effect"
        return report
