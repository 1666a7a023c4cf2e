"""How a run ended. The terminal and the captions both take their verdict from `EndFacts.ending`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.facts.digits import Formats
from gdviz.facts.ground import GroundFacts
from gdviz.optim.reach import last_gain, last_losses, tenths


@dataclass(frozen=True, eq=False)
class EndFacts(GroundFacts):
    formats: Formats
    """What cannot be seen in the digits on screen is not claimed."""

    @cached_property
    def ending(self) -> str:
        return next(name for name, holds in self._endings() if holds)

    def _endings(self) -> Iterator[tuple[str, object]]:
        """Each ending, and whether it holds. The most specific come first."""
        run, trace, objective = self.run, self.run.trace, self.run.objective
        if run.problem.recording:
            yield "path-blows-up" if run.problem.recording.turned_nan else "ends", True
        is_above_limit = self.side_of_limit == "above" and not run.is_noisy
        is_sure_to_arrive = self.side_of_limit == "below" and trace.schedule != "own"
        is_sure_to_arrive = is_sure_to_arrive and not (run.is_noisy or self.has_settled)
        can_name_the_best = self.parameters <= 3  # A caption has room for a few numbers.
        # A model's picture gives θ in the data's units, and a caption would give it as it is descended.
        if can_name_the_best and run.problem.is_a_richer_model:
            can_name_the_best = np.array_equal(run.coordinates.theta(run.goal), run.goal)
        began_there = run.arrival == 0 and not self.has_another_metric
        yield "began-at-minimum", began_there and self.knows_the_lowest
        yield "began-at-a-minimum", began_there
        yield "no-steps", not trace.steps and trace.outcome != "diverged"
        progress = self.diagnosis.progress if run.problem.is_a_richer_model else ""
        yield (
            "no-minimum",
            self.separation == "complete" and progress == "converged" and self._is_always_right,
        )
        yield "no-minimum-partly", self.separation == "quasi-complete" and progress == "converged"
        yield "jitters", self.jitters_close and can_name_the_best and progress in ("", "converged")
        if progress and not (self.meets_a_stopping_rule or (self.arrives and objective.optima)):
            yield from self._endings_of_a_model(progress)
        yield "at-minimum", self.arrives and self.knows_the_lowest and self.has_one_minimum
        yield "at-a-minimum", self.arrives
        yield "other-valley", self.ends_in_another_valley
        yield "levels-off", self.has_little_left_to_gain
        yield "runs-off", self.runs_off and self.has_no_bottom_ahead
        yield "runs-off-plainly", self.runs_off
        yield "undefined", self.is_undefined_next
        yield "path-blows-up", self.blows_up and run.is_recorded
        yield "diverges", self.keeps_growing and is_above_limit
        yield "blows-up", self.keeps_growing
        yield "blew-up", self.has_exploded
        yield "level", self.is_on_level_ground
        yield "stalls", self.stalls
        yield "wanders", self.wanders
        yield "will-diverge", is_above_limit and trace.has_constant_eta and self.feels_the_steepest_curvature
        has_stopped = self.meets_a_stopping_rule
        yield "stopped-early", has_stopped and objective.optima and self.covered(trace.steps) < 0.99
        yield "stopped", has_stopped
        yield "settling", is_sure_to_arrive and self.still_bounces
        yield "hopping", self.hops_close and can_name_the_best
        is_stuck = self.is_unsettled and not (self.falls or self.rises or self.still_gains)
        yield "bounded", is_stuck and objective.has_bounded_slope and run.is_plain
        yield "unsettled", self.is_unsettled
        yield "swinging", self.swings
        yield "too-slow", is_sure_to_arrive and run.eta < (trace.eta_limit or 0) / 8
        is_slow = trace.steps >= 100 and self.ends_lower and not self.has_weight_decay
        yield "narrow-valley", is_slow and can_name_the_best and self.is_on_a_narrow_floor
        yield "on-its-way", is_sure_to_arrive and trace.has_constant_eta
        yield "still-going", not objective.optima and self.last_change < 0 and self.has_no_bottom_ahead
        first, last = map(self.formats.loss_format, trace.loss[[0, -1]])
        yield "ends-higher", trace.loss[-1] > trace.loss[0] and first != last
        yield "not-there", self.is_on_its_way
        yield "ends", True

    def _endings_of_a_model(self, progress: str) -> Iterator[tuple[str, object]]:
        losses = self.run.trace.loss
        falls_on = self.still_falls or (self.separation == "complete" and self.falls)
        yield "falling-slowly", progress == "converged" and falls_on and not self.ends_near_the_least
        # Saturated units may come free later, or never, so nothing is said of the future.
        is_level = (
            progress == "converged" and self._ends_level and self.diagnosis.failure != "saturated-units"
        )
        yield "converged" if is_level else "ends", progress == "converged"
        yield "level", progress == "stuck"
        yield "blew-up", progress == "diverged" and not self.keeps_growing and self.ends_far_higher
        yield "ends-higher", progress == "bounced" and losses[-1] > losses[0]
        yield "wanders", progress == "bounced" and self.run.is_noisy
        yield "unsettled" if self.still_bounces else "restless", progress == "bounced"
        yield "ends", self.diagnosis.failure in ("decayed", "dead-units", "saturated-units")
        yield "not-there", progress == "unfinished" and not self.run.objective.optima and self.ends_lower

    @property
    def _ends_level(self) -> bool:
        """Its last losses neither swing widely nor climb. With no batches to blame, they hardly change."""
        trace, scale = self.run.trace, self.run.objective.baseline
        late, last = last_losses(trace), trace.loss[-5:]
        climbs = len(last) > 1 and (np.diff(last) > 0).all() and last[-1] > 1.02 * last[0]
        climbs |= not self.run.is_noisy and np.median(late) > 1.03 * trace.loss.min() + 1e-4 * scale
        leeway = 0.12 * scale if self.run.is_noisy else min(0.1 * late[-1] + 1e-4 * scale, 0.25 * scale)
        falls = not self.run.is_noisy and last_gain(trace) > 0.015 * late[-1] + 1e-4 * scale
        return not (climbs or falls or self.jumps_to_and_fro) and bool(np.ptp(late) < leeway)

    @property
    def jumps_to_and_fro(self) -> bool:
        """Each of a network's last ten steps turns back, and is long enough to cost some of its loss."""
        run, trace = self.run, self.run.trace
        if not (trace.hidden and run.is_plain) or run.is_noisy or trace.steps < 20:
            return False
        moves = np.diff(trace.position[-12:], axis=0)
        turns_back = (moves[:-1] * moves[1:]).sum(axis=1) < -0.8 * np.square(moves[1:]).sum(axis=1)
        # Midway between two sides of a parabola, the loss is lower by about this.
        cost = -trace.gradient[-1] @ moves[-1] / 4
        return bool(turns_back.all() and cost > 0.01 * trace.loss[-1] + 1e-4 * run.objective.baseline)

    @property
    def separation(self) -> str | None:
        """Whether a boundary separates the classes: "complete", or "quasi-complete" with rows on it."""
        return self.run.problem.loss.solution.separation if self.has_data else None

    @property
    def _is_always_right(self) -> bool:
        return bool(self.run.trace.scores["accuracy"][-1] == 1)

    @property
    def still_falls(self) -> bool:
        """Its last tenth took more off its loss than any step put on, or its last tenths gained steadily."""
        trace, changes = self.run.trace, np.diff(last_losses(self.run.trace))
        jitter = (np.abs(changes) if self.run.is_noisy else changes).max(initial=0)
        if not self.run.is_noisy:  # A zigzag can be taller than the gain of the slope that it rides down.
            jitter = min(jitter, 0.015 * trace.loss[-1])
        floor = 1e-9 * self.run.objective.baseline
        least = 0.003 * trace.loss[-1] + floor + jitter
        heights = tenths(trace)[-4:]
        keeps_gaining = len(heights) and heights[-1] > floor
        keeps_gaining = keeps_gaining and (
            (heights[1:] < 0.98 * heights[:-1]).all() or heights[-1] < min(0.8 * heights[0], *heights[1:-1])
        )
        earlier = trace.loss[: max(3 * trace.steps // 4, 1)]
        if not self.run.is_noisy and trace.loss[-1] > 0.998 * earlier.min():
            return False  # It is only back where it has been before.
        return bool(self.ends_lower and (last_gain(trace) > least or keeps_gaining))

    @property
    def is_small_and_shrinks_fast(self) -> bool:
        """Its loss is under a tenth of that of guessing, and its last tenth took 4% off it."""
        trace = self.run.trace
        return bool(trace.loss[-1] < min(0.1 * self.run.objective.baseline, 25 * last_gain(trace)))

    @property
    def eta_has_faded(self) -> bool:
        """A schedule has left under a fifth of it."""
        etas = self.run.trace.eta
        return bool(len(etas) and etas[-1] < 0.2 * etas.max())

    @property
    def ends_near_the_least(self) -> bool:
        """In its loss, whatever its parameters."""
        objective = self.run.objective
        slack = 0.003 * objective.baseline
        if self.has_data and self.run.problem.model.classifies:
            # Its probabilities can still be far off while its loss is tiny.
            slack = min(slack, 0.25 * objective.least)
        return bool(objective.optima and self.run.trace.loss[-1] <= 1.05 * objective.least + slack)

    @property
    def reads_as_the_minimum(self) -> bool:
        """In the digits that are shown, which the teacher may have raised."""
        run, formats = self.run, self.formats
        ends = zip(formats.theta_formats, run.trace.theta[-1], run.coordinates.theta(run.goal), strict=True)
        is_alike = not formats.digits or all(show(last) == show(best) for show, last, best in ends)
        return is_alike and self.exact_from is not None

    @property
    def settled_long_ago(self) -> bool:
        step = self.exact_from
        return bool(step and not self.formats.digits and self.run.trace.steps > 1.3 * step + 5)

    @property
    def ends_in_another_valley(self) -> bool:
        return self.run.trace.verdict == "in-another-valley"

    @property
    def has_little_left_to_gain(self) -> bool:
        """The ground levels off, and no known minimum lies well below."""
        objective, loss = self.run.objective, self.run.trace.loss[-1]
        return self.levels_off and not (
            objective.optima and loss > objective.least + 0.02 * objective.baseline
        )

    @property
    def is_on_its_way(self) -> bool:
        objective = self.run.objective
        is_nearer = self.ends_lower and (objective.is_convex or self.covered(self.run.trace.steps) > 0)
        return bool(objective.optima and not self.has_weight_decay and is_nearer)

    @property
    def jitters_close(self) -> bool:
        return self.jitters and not self.blows_up and self.ends_close

    @property
    def wanders(self) -> bool:
        return self.jitters and not self.blows_up and self.run.trace.verdict == "oscillating"

    @property
    def _neither_settles_nor_diverges(self) -> bool:
        climbs = self.count > 3 and (self.changes[-4:] > 0).all() and self.steps_grow(last=4)
        return not (
            self.has_settled or self.run.is_noisy or self.blows_up or (climbs and not self.ends_lower)
        )

    @property
    def hops_close(self) -> bool:
        return self._neither_settles_nor_diverges and self.still_swings and self.ends_close

    @property
    def is_unsettled(self) -> bool:
        return self._neither_settles_nor_diverges and self.still_bounces

    @property
    def swings(self) -> bool:
        is_gaining = self.run.is_plain and self.still_gains
        return self._neither_settles_nor_diverges and self.still_swings and not is_gaining

    @property
    def blows_up(self) -> bool:
        return self.run.trace.verdict == "diverging" and not self.is_undefined_next and not self.runs_off

    @property
    def keeps_growing(self) -> bool:
        """It blows up, and shows no sign of coming back."""
        trace = self.run.trace
        if not self.blows_up or trace.loss[-1] > 1e100 or not trace.steps:
            return self.blows_up
        if trace.eta_limit is not None and trace.eta[-1] > trace.eta_limit:
            return bool(trace.loss[-1] > trace.loss[0 if self.run.is_noisy else -2])
        if trace.eta[-1] < trace.eta[0] or self.count < 4:
            return False
        if self.run.is_noisy:
            return bool(trace.loss[-1] > 1000 * trace.loss[: trace.steps // 2 + 1].min())
        # Momentum can climb for a while and come back, and on a function a climb can end in a cycle.
        growth = np.diff(np.log(self.lengths[-3:] + 1e-300))
        objective = self.run.objective
        further = trace.position[-1] + 100 * (trace.position[-1] - trace.position[-2])
        with np.errstate(all="ignore"):
            flattens = objective.value(further) - objective.least < 2000 * (trace.loss[-1] - objective.least)
        return bool(growth[1] > 0.02 and growth[1] > 0.95 * growth[0] and not flattens)

    @property
    def has_exploded(self) -> bool:
        """A function's own heights are a poor yardstick if its range is tiny, so it has to rise further."""
        trace, objective = self.run.trace, self.run.objective
        first, last = trace.loss[[0, -1]] - objective.reference_loss
        is_clear = objective.domain is None or last / 1e4 > max(first, objective.baseline)
        return bool(self.blows_up and self.ends_far_higher and (is_clear or objective.curvatures is not None))
