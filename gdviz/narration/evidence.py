"""What one run's trace shows, as plain facts. The conditions of captions are made of these."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.experiments.problem import BAD_CONDITION
from gdviz.experiments.run import Run
from gdviz.optim.digits import loss_shown_alike, shown_alike
from gdviz.optim.local_minima import hessian_at
from gdviz.optim.verdict import ROUNDING, begins_at_rest, ends_far_higher

_RECENT_STEPS, _POINTS_ALONG_A_STEP = 10, 65


def _directions(vectors: Array) -> Array:
    """Unit vectors. They are scaled first, so that a run which blows up does not overflow."""
    scaled = vectors / np.maximum(np.abs(vectors).max(axis=1, keepdims=True, initial=0), 1e-300)
    return np.asarray(scaled / np.maximum(np.linalg.norm(scaled, axis=1, keepdims=True), 1))


@dataclass(frozen=True)
class Evidence:
    run: Run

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
        return _directions(np.diff(self.run.trace.position[: self.count + 1], axis=0))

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
        return bool(self.count and (self.changes > 0).all())

    @property
    def last_change(self) -> float:
        return float(self.changes[-1]) if self._is_still_moving else 0.0

    @cached_property
    def overshoots(self) -> Mask:
        """The steps that end heading uphill. A batch's gradient does not tell, so a noisy run has none."""
        run = self.run
        if run.is_noisy or not self.count:
            return np.zeros(self.count, bool)
        slopes = _directions(np.vstack([run.trace.gradient[: self.count], run.slope(self.count)]))
        before, after = ((self.moves * each).sum(axis=1) for each in (slopes[:-1], slopes[1:]))
        return np.asarray((before < 0) & (after > 0))

    @cached_property
    def reversals(self) -> Mask:
        """The steps after which the path turns back, wholly or from side to side."""
        products = self.moves[:-1] * self.moves[1:]
        return np.asarray((products.sum(axis=1) < 0) | (products < -0.05).any(axis=1))

    @property
    def jumps(self) -> bool:
        """Whether most steps overshoot."""
        return bool(2 * self.overshoots.sum() > self.count)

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
        products = self.moves[-1] * _directions(-self.run.slope(self.count)[None])[0]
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
            and lengths[len(lengths) // 2] < 0.9 * lengths[0]
        )

    def steps_grow(self, last: int = 0) -> bool:
        return bool((np.diff(self.lengths[-last:]) > 0).all())

    @property
    def stops_improving(self) -> bool:
        early, late = np.array_split(self.run.trace.loss, 2)
        gain = early[0] - early.min()
        rebound = (self.run.trace.loss - np.minimum.accumulate(self.run.trace.loss)).max()
        return bool(
            len(late) > 2
            and rebound < 0.05 * gain
            and (np.diff(late) >= 0).any()
            and early.min() - late.min() < 0.002 * gain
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

    @cached_property
    def first_step_ground(self) -> Array:
        """The heights along the first step."""
        start, landing = self.run.trace.position[:2]
        with np.errstate(all="ignore"):
            return self.run.objective.values(np.linspace(start, landing, _POINTS_ALONG_A_STEP))

    @property
    def gradient_shows_the_way(self) -> bool:
        """At a corner, the way against it may lead uphill."""
        objective, start = self.run.objective, self.run.trace.position[0]
        if objective.domain is None:
            return True
        nudge = 1e-6 * np.ptp(objective.domain, axis=0).min() * _directions(self.run.slope(0)[None])[0]
        height = self.run.trace.loss[0]
        return not objective.value(start - nudge) > height + ROUNDING * abs(height)

    @property
    def tilts_toward_the_best(self) -> bool:
        slopes = slice(-len(self.run.problem.variables), None)
        ends, best = self.run.trace.position[[0, -1], slopes], self.run.goal[slopes]
        first, last = np.abs(ends - best).max(axis=1)
        return bool(last < first and first > 1e-6 * np.abs(self.run.trace.position[0] - self.run.goal).max())

    # How far it got

    @property
    def arrives(self) -> bool:
        return self.run.trace.verdict == "at-minimum"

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
    def ends_far_higher(self) -> bool:
        return ends_far_higher(self.run.objective, self.run.trace.loss)

    @property
    def is_undefined_next(self) -> bool:
        """Only a function can end so: the recording stopped, though the loss had not blown up."""
        trace = self.run.trace
        is_cut_short = trace.outcome == "diverged" and trace.eta_limit is None and not self.ends_far_higher
        return is_cut_short and not self.run.objective.is_convex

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

    @property
    def is_on_a_narrow_floor(self) -> bool:
        """Along the way down, the ground curves far less than across it."""
        objective, end = self.run.objective, self.run.trace.position[-1]
        if (curvatures := objective.curvatures) is None or curvatures[0] < BAD_CONDITION * curvatures[-1]:
            return False
        left = end - objective.minimum
        return bool(
            objective.gradient(end) @ left < curvatures[0] / 10 * (left @ left) and self.covered_in_loss > 0.5
        )

    @property
    def covered_in_loss(self) -> float:
        first, last = self.run.trace.loss[[0, -1]] - self.run.objective.least
        return float(1 - last / first) if first else 0.0

    @property
    def feels_the_steepest_curvature(self) -> bool:
        """A start that is level along the steepest direction stays so, whatever η is."""
        objective = self.run.objective
        hessian = hessian_at(objective.gradient, objective.minimum, 1 + np.abs(objective.minimum))
        slope = _directions(self.run.slope(0)[None])[0]
        return bool(abs(slope @ np.linalg.eigh(hessian)[1][:, -1]) > 1e-9)

    # The ground where a run on a function ends

    @cached_property
    def runs_off(self) -> bool:
        """It has left the range, and is lower than any minimum in it."""
        trace, objective = self.run.trace, self.run.objective
        if self.has_settled or objective.leaves(trace.position[-1:]) is None:
            return False
        below = objective.least - 1e-6 * objective.baseline if objective.optima else trace.loss[0]
        return bool(trace.loss[-1] < below and (self.changes[-1:] <= 0).all())

    @cached_property
    def _drops_ahead(self) -> Array:
        """How far the ground falls, straight on, over stretches that are each four times the one before."""
        objective, end = self.run.objective, self.run.trace.position[-1]
        if objective.domain is None or not self.count:
            return np.full(2, np.nan)
        reach = max(np.ptp(objective.domain, axis=0).max(), np.abs(end).max())
        with np.errstate(all="ignore"):
            ahead = end + np.outer([0, *4.0 ** np.arange(-4, 9)], reach * self.moves[-1])
            drops = -np.diff(objective.values(ahead))
        # Where heights overflow, what came before has to tell.
        return np.asarray(drops[np.logical_and.accumulate(np.isfinite(drops))])

    @property
    def has_no_bottom_ahead(self) -> bool:
        drops = self._drops_ahead
        # Few drops mean that the function ends ahead, unless it has plunged past all bounds.
        is_open = len(drops) > 12 or drops.sum() > 1e6 * self.run.objective.baseline
        return bool(is_open and len(drops) > 1 and (drops > 0).all() and drops[-1] > 0.9 * drops[-2])

    @property
    def levels_off(self) -> bool:
        """The ground ahead falls for ever, but by little, and its slope has already faded."""
        drops, losses = self._drops_ahead, self.run.trace.loss
        fades = len(drops) > 8 and (drops >= 0).all() and drops[-1] <= 0.6 * drops[-2]
        return bool(
            fades
            and not self.has_settled
            and drops.sum() < min(0.12 * (losses[0] - losses[-1]), self.run.objective.baseline)
        )

    def _relative_slope(self, position: Array) -> float:
        """The rise that the slope would give across the range, against the function's own heights."""
        objective = self.run.objective
        if objective.domain is None:
            return np.inf
        with np.errstate(all="ignore"):
            rises = np.abs(objective.gradient(position)) * np.ptp(objective.domain, axis=0)
        return float(rises.max() / objective.baseline)

    def is_at_a_corner(self, step: int) -> bool:
        """Where slopes on two sides cancel, the gradient is zero though the ground is not level."""
        if (domain := self.run.objective.domain) is None:
            return False
        shifts = 1e-9 * np.diag(np.ptp(domain, axis=0))
        return any(
            self._relative_slope(self.run.trace.position[step] + shift) > 0.01
            for shift in (*shifts, *-shifts)
        )

    @property
    def is_on_level_ground(self) -> bool:
        is_coasting = self._is_still_moving and (
            not self.run.is_plain or self.lengths[-1] > 0.5 * self.lengths.max()
        )
        slopes = np.abs([self.run.slope(0), self.run.slope(self.run.trace.steps)]).max(axis=1)
        is_sloping = (self._is_still_moving and slopes[1] > 1e-3 * slopes[0]) or self.is_at_a_corner(-1)
        return (
            not (self.has_settled or is_coasting or is_sloping)
            and self._relative_slope(self.run.trace.position[-1]) < 1e-6
        )

    @cached_property
    def stalls(self) -> bool:
        """It creeps up to a place where the slope is zero, and beyond which the ground falls again."""
        objective, trace = self.run.objective, self.run.trace
        place = end = trace.position[-1]
        if (
            objective.domain is None
            or self.has_settled
            or not self.falls
            or not self._relative_slope(end) < 0.1
        ):
            return False
        spans = np.ptp(objective.domain, axis=0)
        for _ in range(12):  # Newton's method, for a zero of the slope.
            if not np.isfinite(hessian := hessian_at(objective.gradient, place, 1e-6 * spans)).all():
                return False
            place = place - np.linalg.pinv(hessian) @ objective.gradient(place)
        if not ((np.abs(place - end) < 0.05 * spans).all() and self._relative_slope(place) < 1e-6):
            return False
        around = place + 0.03 * spans * np.vstack([way := np.linalg.eigh(hessian)[1].T, -way])
        height = objective.value(place)
        is_slowing = self.lengths[-1] < min(self.lengths[-2:][0], 0.1 * self.lengths.max())
        return bool(is_slowing and height <= trace.loss[-1] and (objective.values(around) < height).any())

    @property
    def has_a_lower_valley(self) -> bool:
        objective = self.run.objective
        lowest = min(map(objective.value, objective.local_minima), default=np.inf)
        return bool(lowest < self.run.trace.loss[-1] - 1e-3 * objective.baseline)
