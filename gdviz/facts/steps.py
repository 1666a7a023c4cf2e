"""What a run's steps show: how it starts, how it moves, and how far it gets."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.experiments.run import Run
from gdviz.facts.diagnosis import Diagnosis
from gdviz.optim.digits import loss_shown_alike, shown_alike
from gdviz.optim.fitting import DataObjective
from gdviz.optim.reach import rebound
from gdviz.optim.verdict import ROUNDING, begins_at_rest, ends_far_higher

_RECENT_STEPS, _POINTS_ALONG_A_STEP = 10, 65


def directions(vectors: Array) -> Array:
    """Unit vectors. They are scaled first, so that a run which blows up does not overflow."""
    scaled = vectors / np.maximum(np.abs(vectors).max(axis=1, keepdims=True, initial=0), 1e-300)
    return np.asarray(scaled / np.maximum(np.linalg.norm(scaled, axis=1, keepdims=True), 1))


@dataclass(frozen=True, eq=False)
class StepFacts:
    run: Run

    @property
    def has_data(self) -> bool:
        return self.run.problem.data is not None

    @cached_property
    def diagnosis(self) -> Diagnosis:
        """Only a run on data has one."""
        return Diagnosis(self.run)

    @property
    def parameters(self) -> int:
        """How many are descended."""
        return self.run.coordinates.dimensions

    @property
    def has_bounded_slope(self) -> bool:
        return self.run.objective.has_bounded_slope

    @property
    def has_weight_decay(self) -> bool:
        """Weight decay settles a run somewhere other than at the minimum of the loss."""
        return bool(getattr(self.run.rule, "weight_decay", 0))

    @property
    def side_of_limit(self) -> str:
        """Where η lies: "above", "below" or "at" its limit. Empty if it has none."""
        if (limit := self.run.trace.eta_limit) is None:
            return ""
        return "at" if abs(self.run.eta / limit - 1) < 1e-9 else "above" if self.run.eta > limit else "below"

    # The steps

    @cached_property
    def _all_lengths(self) -> Array:
        return np.asarray(np.hypot.reduce(np.abs(np.diff(self.run.trace.position, axis=0)), axis=1))

    @cached_property
    def count(self) -> int:
        """The steps up to the last that is more than rounding."""
        lengths = self._all_lengths
        return int(np.flatnonzero(lengths > 1e-7 * lengths[:3].max(initial=0)).max(initial=-1)) + 1

    @property
    def _is_still_moving(self) -> bool:
        return self.count == self.run.trace.steps > 0

    @property
    def lengths(self) -> Array:
        return self._all_lengths[: self.count]

    @cached_property
    def moves(self) -> Array:
        return directions(np.diff(self.run.trace.position[: self.count + 1], axis=0))

    @cached_property
    def changes(self) -> Array:
        """The sign of each step's change in the loss, or 0 where that is only rounding."""
        losses = self.run.trace.loss[: self.count + 1]
        changes, sizes = np.diff(losses), np.maximum(np.abs(losses[:-1]), 1e-12 * self.run.objective.baseline)
        return np.asarray(np.sign(changes) * (np.abs(changes) > ROUNDING * sizes))

    @property
    def falls(self) -> bool:
        """Whether the loss falls at every step, until the run settles or ends."""
        lowering = np.trim_zeros(self.changes, "b")
        is_done = self.has_settled or len(lowering) == self.count > self.run.trace.steps / 2
        return bool(len(lowering) and (lowering < 0).all() and is_done)

    @property
    def rises(self) -> bool:
        """At every step, and to the last by more than a cycle that is settling does."""
        before, last = self.run.trace.loss[[max(self.count - 1, 0), self.count]]
        least = max(1e-6 * abs(before), 1e-3 * self.changes.max(initial=0))
        return bool(self.count and (self.changes > 0).all() and last - before > least)

    @property
    def last_change(self) -> float:
        return float(self.changes[-1]) if self._is_still_moving else 0.0

    @cached_property
    def overshoots(self) -> Mask:
        """The steps that end heading uphill. A batch's gradient does not tell, so a noisy run has none."""
        run = self.run
        if run.is_noisy or not self.count:
            return np.zeros(self.count, bool)
        slopes = directions(np.vstack([run.trace.gradient[: self.count], run.slope(self.count)]))
        before, after = ((self.moves * each).sum(axis=1) for each in (slopes[:-1], slopes[1:]))
        return np.asarray((before < 0) & (after > 0))

    @cached_property
    def reversals(self) -> Mask:
        """The steps after which the path turns back, wholly or from side to side."""
        products = self.moves[:-1] * self.moves[1:]
        # Among a model's many parameters, one can zigzag while all the others head straight on.
        has_sides = products.shape[1] <= 2 or not self.run.problem.is_a_richer_model
        return np.asarray((products.sum(axis=1) < 0) | (has_sides & (products < -0.05).any(axis=1)))

    @property
    def jumps(self) -> bool:
        """Whether most steps overshoot."""
        return bool(2 * self.overshoots.sum() > self.count)

    @property
    def jumps_visibly(self) -> bool:
        """And they do from early on, and are not tiny beside the longest."""
        early = self.overshoots[: self.count // 2]
        return (
            self.jumps
            and 2 * early.sum() > len(early)
            and bool(np.median(self.lengths) > 0.01 * self.lengths.max())
        )

    @property
    def bounces(self) -> bool:
        return bool(2 * self.reversals.sum() > len(self.reversals) > 1)

    @property
    def still_bounces(self) -> bool:
        recent = self.reversals[-_RECENT_STEPS:]
        is_lasting = self._is_still_moving and 2 * recent.sum() > len(recent) > 0
        return bool(is_lasting and recent[-1] and self._may_turn_next)

    @property
    def _may_turn_next(self) -> bool:
        """Only in plain descent does the slope tell the next step."""
        products = self.moves[-1] * directions(-self.run.slope(self.count)[None])[0]
        return not self.run.is_plain or self.run.is_noisy or bool((products < 0).any())

    @property
    def still_gains(self) -> bool:
        """The last quarter of its losses lies clearly under the quarter before."""
        excess = self.run.trace.loss - self.run.objective.least
        earlier, later = np.array_split(excess, 4)[2:]
        return len(later) > 3 and bool(later.mean() < 0.95 * earlier.mean())

    @property
    def still_swings(self) -> bool:
        """However slowly: it has turned back twice or more, and its next turn is not overdue."""
        turns = np.flatnonzero(self.reversals)
        if not self._is_still_moving or len(turns) < 2:
            return self.still_bounces
        period = np.diff(turns[-3:]).max()
        return bool(len(self.reversals) - turns[-1] <= 1.3 * period and (period > 1 or self._may_turn_next))

    @property
    def jitters(self) -> bool:
        """Its batches still reverse it and raise its loss, and no schedule has brought η near zero."""
        etas, recent = self.run.trace.eta, slice(-2 * _RECENT_STEPS, None)
        is_restless = self.reversals[recent].sum() > 1 and (self.changes[recent] > 0).any()
        return bool(self.run.is_noisy and is_restless and self._is_still_moving and etas[-1] > 0.05 * etas[0])

    @property
    def steps_shrink(self) -> bool:
        lengths = self.lengths
        return bool(
            (lengths[1:] <= lengths[:-1] * (1 + 1e-6)).all()
            and lengths[-1] < lengths[0] / 2
            and lengths[1] > 1e-3 * lengths[0]  # Otherwise its first step did it all.
            and lengths[len(lengths) // 2] < 0.9 * lengths[0]
        )

    def steps_grow(self, last: int = 0) -> bool:
        return bool((np.diff(self.lengths[-last:]) > 0).all())

    @property
    def has_been_far_lower(self) -> bool:
        """Its loss ends half as high again as it once was, and no batches are to blame."""
        objective, losses = self.run.objective, self.run.trace.loss
        is_visible = losses[-1] - losses.min() > 0.002 * objective.baseline
        return bool(is_visible and losses[-1] > 1.5 * losses.min() > 0 and not self.run.is_noisy)

    @property
    def stops_improving(self) -> bool:
        early, late = np.array_split(self.run.trace.loss, 2)
        gain = early[0] - early.min()
        earlier, later = (np.median(half[len(half) // 2 :]) if len(half) else 0.0 for half in (early, late))
        return bool(
            len(late) > 2
            and rebound(self.run.trace.loss) < 0.05 * gain
            and (np.diff(late) >= 0).any()
            and not self.has_been_far_lower
            and early.min() - late.min() < 0.002 * gain
            # A huge first fall can dwarf a gain that is much of what is left.
            and earlier - later < 0.03 * abs(earlier) + 1e-9 * gain
        )

    @property
    def creeps(self) -> bool:
        """Its first steps gain little, in distance and in loss, and it is no quicker later."""
        trace = self.run.trace
        excess = trace.loss - self.run.objective.value(self.run.goal)
        begins_slowly = 0 < self.covered(5) < 0.15 and excess[:6].min() > 0.7 * excess[0]
        return bool(begins_slowly and self.covered(40) < 0.6 and self.lengths.max() <= 1.5 * self.lengths[0])

    @property
    def has_another_metric(self) -> bool:
        """Whether a metric is shown whose minimum may differ from that of the loss."""
        names = {self.run.trace.loss_name, self.run.trace.metric_name}
        return len(names) > 1 and not names <= {"mse", "half-mse", "rmse"}

    @property
    def metric_goes_its_own_way(self) -> bool:
        metrics = self.run.trace.metric[: self.count + 1]
        is_visible = np.abs(np.diff(metrics)) > 1e-4 * np.ptp(metrics)
        return self.has_another_metric and bool((is_visible & (np.diff(metrics) * self.changes < 0)).any())

    # The first step

    @cached_property
    def _first_step_ground(self) -> Array:
        """The heights along the first step."""
        start, landing = self.run.trace.position[:2]
        with np.errstate(all="ignore"):
            return self.run.objective.values(np.linspace(start, landing, _POINTS_ALONG_A_STEP))

    @property
    def first_step_falls(self) -> bool:
        return bool(self.count and self.changes[0] < 0)

    @property
    def first_step_rises(self) -> bool:
        return bool(self.count and self.changes[0] > 0)

    @property
    def first_step_falls_all_the_way(self) -> bool:
        if not self.first_step_falls or self.overshoots[0]:
            return False
        heights = self._first_step_ground
        return bool((np.diff(heights) <= 1e-12 * np.abs(heights[1:])).all())

    @property
    def first_step_passes_a_bottom(self) -> bool:
        """It crosses a valley, and no gap or pole."""
        if not self.count or not (self.run.objective.local_minima or self.run.coordinates.dimensions == 1):
            return False
        heights = self._first_step_ground
        climbs = self.overshoots[0] or not (np.diff(heights) <= 1e-12 * np.abs(heights[1:])).all()
        return bool(climbs and np.abs(np.diff(heights)).max() < 0.5 * np.ptp(heights))

    @property
    def first_move(self) -> str:
        """Along the first axis: "right", "left", or "" if there is no step or its batch disagrees."""
        if not self.count or self.run.starts_at_minimum:
            return ""
        slopes = self.run.trace.gradient[0, 0], self.run.slope(0)[0]
        return "right" if max(slopes) < 0 else "left" if min(slopes) > 0 else ""

    @property
    def gradient_shows_the_way(self) -> bool:
        """At a corner, the way against it may lead uphill."""
        objective, start = self.run.objective, self.run.trace.position[0]
        if objective.domain is None:
            return True
        nudge = 1e-6 * np.ptp(objective.domain, axis=0).min() * directions(self.run.slope(0)[None])[0]
        height = self.run.trace.loss[0]
        return not objective.value(start - nudge) > height + ROUNDING * abs(height)

    @property
    def tilts_toward_the_best(self) -> bool:
        if not isinstance(self.run.objective, DataObjective):
            return False
        slopes = slice(-len(self.run.problem.variables), None)
        ends, best = self.run.trace.position[[0, -1], slopes], self.run.goal[slopes]
        first, last = np.abs(ends - best).max(axis=1)
        return bool(last < first and first > 1e-6 * np.abs(self.run.trace.position[0] - self.run.goal).max())

    # How far it got

    @property
    def arrives(self) -> bool:
        return self.run.trace.verdict == "at-minimum"

    @property
    def diverges(self) -> bool:
        return self.run.trace.verdict == "diverging"

    @property
    def meets_a_stopping_rule(self) -> bool:
        return self.run.trace.outcome == "converged"

    @property
    def has_one_minimum(self) -> bool:
        return len(self.run.objective.optima) < 2

    @property
    def knows_the_lowest(self) -> bool:
        """Whether lower ground than the known minimum is ruled out."""
        return self.run.objective.knows_its_lowest

    @property
    def has_settled(self) -> bool:
        return self.run.trace.verdict in ("at-minimum", "in-another-valley")

    @cached_property
    def begins_at_rest(self) -> bool:
        return begins_at_rest(self.run.objective, self.run.trace.position[0])

    @cached_property
    def exact_from(self) -> int | None:
        """The step from which its parameters read as the minimum's do."""
        run = self.run
        if not self.arrives:
            return None
        alike = shown_alike(run.coordinates, run.goal, run.trace.position)
        if not (alike := alike & loss_shown_alike(run.objective, run.trace.loss))[-1]:
            return None
        step = max(int(np.flatnonzero(~alike).max(initial=-1)) + 1, run.arrival or 0)
        # A rule with momentum may be passing through at speed.
        lengths = self._all_lengths
        is_passing = not run.is_plain and lengths[-1:].sum() > 0.01 * lengths.max(initial=0)
        # One that adapts may rest for a while, and burst out again. RMSProp always does in the end.
        bursts = run.rule.adapts and (np.convolve(alike[:step], np.ones(5)) == 5).any() if step else False
        return None if is_passing or bursts or run.rule.name == "rmsprop" else step

    def covered(self, step: int) -> float:
        """The share of the way to the minimum that is behind at this step."""
        ends = self.run.trace.position[[0, min(step, self.run.trace.steps)]]
        first, later = (math.hypot(*end) for end in ends - self.run.goal)
        return float(1 - later / first) if first else 0.0

    @property
    def ends_close(self) -> bool:
        """Whether its last two points are nine tenths of the way to a minimum, and its last losses low."""
        steps = self.run.trace.steps
        is_near = min(self.covered(max(steps - 1, 0)), self.covered(steps)) > 0.9
        objective = self.run.objective
        is_low = self.run.trace.loss[-4:].max() - objective.least < 0.2 * objective.baseline
        return self.arrives or bool(is_near and is_low and objective.optima)

    @property
    def ends_lower(self) -> bool:
        return bool(self.run.trace.loss[-1] < self.run.trace.loss[0])

    @property
    def stays_under_its_start(self) -> bool:
        """It ends lower, and no step on the way throws its loss much above where it began."""
        return self.ends_lower and bool(self.run.trace.loss.max() < 1.1 * self.run.trace.loss[0])

    @property
    def ends_far_higher(self) -> bool:
        return ends_far_higher(self.run.objective, self.run.trace.loss)

    @property
    def is_undefined_next(self) -> bool:
        """Only a function can end so: the recording stopped, though the loss had not blown up."""
        trace = self.run.trace
        is_cut_short = trace.outcome == "diverged" and trace.eta_limit is None and not self.ends_far_higher
        return is_cut_short and not self.run.objective.is_convex

    @property
    def covered_in_loss(self) -> float:
        first, last = self.run.trace.loss[[0, -1]] - self.run.objective.least
        return float(1 - last / first) if first else 0.0
