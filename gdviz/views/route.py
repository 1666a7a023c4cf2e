"""A run as a line to draw: framed, thinned, and cut where it leaves the picture."""

import math
from collections.abc import Sequence

import numpy as np

from gdviz.arrays import Array
from gdviz.experiment import Run
from gdviz.optim.verdict import at_minimum, turns_back
from gdviz.views.geometry import Box, clip_segment

_EVERY_STEP_UNTIL = 80
_LATER_PAIRS = 70
_PIECES = 12
_CLIMB_SHOWN, _CLIMB_AMONG_OTHERS = 7, 3.2
"""A diverging run is followed until its excess loss is this many times the first."""


def thinned(steps: int) -> list[int]:
    """The steps to draw. Later ones go in pairs, so that a zigzag keeps both its sides."""
    early = np.arange(min(steps, _EVERY_STEP_UNTIL) + 1)
    if steps <= _EVERY_STEP_UNTIL:
        return list(early.tolist())
    later = 2 * (np.geomspace(_EVERY_STEP_UNTIL, steps, _LATER_PAIRS) / 2).astype(int)
    return list(np.unique(np.concatenate([early, later, later - 1, [steps]])).tolist())


class Route:
    """Points here are a position followed by its loss."""

    def __init__(self, run: Run, ceiling: float) -> None:
        self._run = run
        trace, objective = run.trace, run.objective
        domain = objective.domain
        outside = trace.loss > ceiling if domain is None else ~Box(*domain.ravel()).holds(trace.position)
        beyond = np.flatnonzero(outside)
        self.last_inside = int(beyond[0]) - 1 if beyond.size else trace.steps
        self.escapes = self.last_inside < trace.steps
        self.steps = np.array(thinned(self.last_inside))
        self.corners = np.array([self._recorded(step) for step in self.steps])
        self.zigzags = run.is_noisy or 2 * sum(map(self.leaps, self.steps[:12])) > len(self.steps[:12])
        stations, points = [0.0], [self.corners[0]]
        stride = np.abs(self.corners[:, :-1] - objective.minimum).max(axis=0) / 60 + 1e-300
        for index, step in enumerate(self.steps[1:], 1):
            before, after = self.corners[index - 1], self.corners[index]
            pieces = int(np.clip((np.abs(after - before)[:-1] / stride).max(), 1, _PIECES))
            fractions = np.arange(1, pieces + 1) / pieces
            between = before + np.outer(fractions, after - before)
            if pieces > 1 and (domain is not None or not self.leaps(self.steps[index - 1])):
                between[:-1, -1] = objective.values(between[:-1, :-1])
            stations += (step - (1 - fractions) * (step - self.steps[index - 1])).tolist()
            points += list(between)
        if self.escapes:
            last, lost = self.corners[-1], self._recorded(self.last_inside + 1)
            if domain is None:
                way_out = np.linspace(
                    last, last + (lost - last) * ((ceiling - last[-1]) / (lost[-1] - last[-1])), _PIECES + 1
                )
            else:
                ground = np.linspace(
                    last[:2], clip_segment(last[:2], lost[:2], Box(*domain.ravel()))[1], _PIECES + 1
                )
                way_out = np.column_stack([ground, objective.values(ground)])
            stations += (self.last_inside + np.arange(1, _PIECES + 1) / _PIECES).tolist()
            points += list(way_out[1:])
        self._stations, self.points = np.array(stations), np.array(points)

    def _recorded(self, step: int) -> Array:
        return np.append(self._run.trace.position[step], self._run.trace.loss[step])

    def leaps(self, step: int) -> bool:
        """Whether this step overshoots. It is then drawn as a jump, and otherwise along the surface."""
        run = self._run
        if step >= run.trace.steps:
            return False
        return step >= self.last_inside or turns_back(run.slope(step), run.slope(step + 1))

    def is_gone(self, step: float) -> bool:
        return self.escapes and step >= self.last_inside + 1

    def at(self, step: float) -> Array:
        whole = int(step)
        if _EVERY_STEP_UNTIL <= whole < self.last_inside:
            before = self._recorded(whole)
            return before + (step - whole) * (self._recorded(whole + 1) - before)
        return np.array([np.interp(step, self._stations, column) for column in self.points.T])

    def trail(self, step: float) -> Array:
        return np.vstack([self.points[self._stations < min(step, self._stations[-1])], self.at(step)])

    def footprints(self, step: float) -> Array:
        return self.corners[self.steps <= step]

    def footing(self, step: float) -> tuple[Array, Array, float]:
        """Where the slope is felt, the gradient there, and how firmly: it fades during a jump."""
        step = min(step, self.last_inside + 1)
        whole, fraction = int(step), step % 1
        if self.leaps(whole) or not fraction:
            nearest = min(round(step), self.last_inside)
            firmness = max(0.0, 1 - 3 * abs(step - nearest))
            return self._recorded(nearest), self._run.slope(nearest), firmness
        before, after = self._run.slope(whole), self._run.slope(whole + 1)
        return self.at(step), before + fraction * (after - before), 1.0


def ceiling_for(runs: Sequence[Run]) -> float:
    """The highest loss that a picture of these runs should hold."""
    climb = _CLIMB_SHOWN if all(run.trace.verdict == "diverging" for run in runs) else _CLIMB_AMONG_OTHERS
    return runs[0].objective.least + max(_headroom(run, climb) for run in runs)


def _headroom(run: Run, climb: float) -> float:
    trace, objective = run.trace, run.objective
    excess = trace.loss - objective.least
    first = float(excess[0])
    if at_minimum(objective, trace.position[0], trace.position[0], trace.loss[0]):
        first = max(objective.least, objective.baseline) or 1.0
    if trace.verdict != "diverging":
        return 1.3 * max(first, float(excess.max()), 1e-4 * objective.least)
    beyond = np.flatnonzero(excess / climb > first)
    shown = excess[: beyond[0]] if beyond.size else excess
    # Room above the last landing, for the jump that leaves the picture.
    return max(1.22 * float(shown.max()), 1.8 * first, 1e-4 * objective.least)


def spaced(points: Array, gap: float) -> Array:
    """The points, less those that would run into the one before."""
    kept = points[:1].tolist()
    for point in points[1:].tolist():
        if math.dist(point, kept[-1]) >= gap:
            kept.append(point)
    return np.array(kept).reshape(-1, 2)
