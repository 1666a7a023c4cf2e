"""What the ground is like where a run starts and ends: level, cornered, narrow, or falling for ever."""

from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.problem import BAD_CONDITION
from gdviz.facts.steps import StepFacts, directions
from gdviz.optim.local_minima import hessian_at


class GroundFacts(StepFacts):
    @property
    def slope_at_start(self) -> str:
        """One of "no-way-down", "zero", "negative", "positive" and "corner". The sign is the first axis's."""
        slope = self.run.slope(0)
        if self.begins_at_rest:
            return "no-way-down"
        if not (slope.any() or self.is_at_a_corner(0)):
            return "zero"
        return "negative" if slope[0] < 0 else "positive" if slope[0] > 0 else "corner"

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
    def feels_the_steepest_curvature(self) -> bool:
        """A start that is level along the steepest direction stays so, whatever η is."""
        objective = self.run.objective
        hessian = hessian_at(objective.gradient, objective.minimum, 1 + np.abs(objective.minimum))
        slope = directions(self.run.slope(0)[None])[0]
        return bool(abs(slope @ np.linalg.eigh(hessian)[1][:, -1]) > 1e-9)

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
