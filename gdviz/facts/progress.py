"""How far a model's descent got, and whether its steps were too long or too short."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.facts.hidden_units import HiddenUnits
from gdviz.optim.reach import (
    has_converged,
    has_separated_the_classes,
    last_gain,
    last_losses,
    loss_within_reach,
    rebound,
    steepest_curvature,
    tenths,
)
from gdviz.optim.verdict import ends_far_higher


@dataclass(frozen=True, eq=False)
class Progress(HiddenUnits):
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
        if self._swings_to_and_fro:
            return "bounced"
        if has_converged(run.problem.loss, trace, run.is_noisy) and not self._still_leaps:
            return "bounced" if self._gives_back_its_gain else "converged"
        return "bounced" if self._bounces else "unfinished"

    @property
    def _swings_to_and_fro(self) -> bool:
        """Under the teacher's η, a network's predictions end up alternating, though its loss may be level."""
        run, model = self.run, self._model
        if not run.trace.hidden or run.trace.steps < 100 or run.is_noisy or isinstance(run.eta_as_given, str):
            return False
        last = np.array([model.predict(position, model.x) for position in run.trace.position[-6:]])
        one_step, two_steps = (
            np.square(last[lag:] - last[:-lag]).reshape(6 - lag, -1).mean(axis=1) for lag in (1, 2)
        )
        is_level = last_gain(run.trace) < 0.02 * self.guessing_loss
        return bool(is_level and one_step.min() > max(0.01 * model.y.var(), 25 * two_steps.max()))

    @property
    def _gives_back_its_gain(self) -> bool:
        """With little to gain on guessing, even small leaps under the teacher's η can undo most of it."""
        run, late = self.run, last_losses(self.run.trace)
        if run.eta_as_given in ("slow", "good", "fast") or not rebound(late):
            return False
        if has_separated_the_classes(run.problem.loss, run.trace) or self._is_on_its_way_down:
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
        if run.trace.steps < 12 or self._is_on_its_way_down:
            return False
        earlier = losses[: 3 * len(losses) // 4].min()
        if 0 < losses[-4:].max() < max(earlier / 2, 0 if run.is_noisy else earlier - 0.02 * scale):
            return False  # It gains, for all its leaps.
        if not run.is_noisy and late.max() > max(run.trace.loss[0], 2 * scale) and np.diff(late).max() > 0:
            return True  # It has stopped in a dip between two leaps.
        if not run.is_noisy and losses[-1] == losses.min() and rebound(late) < 0.02 * scale:
            return False  # It ends on a new low, after no more than a blip.
        _, second, third, fourth = np.array_split(losses, 4)  # The quarters of the run.
        is_restless = rebound(late) > (0.1 * scale if run.is_noisy else min(0.005 * scale, 0.1 * losses[-1]))
        # How high batches throw a run is partly luck, so its usual height counts too.
        stays_high = run.is_noisy and np.median([*third, *fourth]) > 0.85 * np.median(second)
        return bool(is_restless and (stays_high or fourth.max() > 0.9 * third.max()))

    @cached_property
    def _is_on_its_way_down(self) -> bool:
        """Batches shake it, but it falls throughout, or ends low with more to gain than its jitter costs."""
        run, heights = self.run, tenths(self.run.trace)
        if not (run.is_noisy and len(heights)):
            return False
        if heights[-1] > 1.002 * heights.min() or heights[-1] >= heights[-4]:
            return False
        if (np.diff(heights) < 0).all():
            return True
        gap = heights[-1] - loss_within_reach(run.problem.loss, run.trace.position[-1])
        return bool(gap > 1.4 * rebound(last_losses(run.trace)))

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
        is_uphill |= not self.run.is_noisy and losses[-1] > losses.min() + 0.04 * self.guessing_loss
        still_rises = np.diff(last_losses(self.run.trace)).max(initial=0) > 0 or self.run.trace.steps < 12
        is_restless = self._goes_up_and_down or self._only_jitters
        return bool(still_rises and (is_restless or is_too_large or is_uphill))

    @property
    def _only_jitters(self) -> bool:
        """Under batches its second half gained nothing, and it shakes by more than it is above the least."""
        run, heights, late = self.run, tenths(self.run.trace), last_losses(self.run.trace)
        if not (run.is_noisy and run.objective.optima and run.trace.steps >= 200):
            return False
        return bool(heights[-1] > 0.995 * heights[4] and rebound(late) > heights[-1] - run.objective.least)

    @property
    def has_converged(self) -> bool:
        return self.progress == "converged"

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
