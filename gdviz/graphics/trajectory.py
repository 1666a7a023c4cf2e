"""A run as a line to draw: framed, thinned, and cut where it leaves the picture."""

import numpy as np
from numpy.typing import NDArray

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.graphics.bounds import Bounds
from gdviz.optim.verdict import turns_back

_EVERY_STEP_UNTIL, _EVERY_SMOOTH_STEP_UNTIL = 80, 320
_PIECES, _MOST_RETURNS = 12, 10
_SMALLEST_DOT = 3.5


def thinned(steps: int, every_until: int = _EVERY_STEP_UNTIL) -> list[int]:
    """The steps to draw. Later ones go in pairs, so that a zigzag keeps both its sides."""
    early = np.arange(min(steps, every_until) + 1)
    if steps <= every_until:
        return list(early.tolist())
    later = 2 * (np.geomspace(every_until, steps, 50 + every_until // 4) / 2).astype(int)
    return list(np.unique(np.concatenate([early, later, later - 1, [steps]])).tolist())


def interpolated(series: Array, step: float) -> Array:
    """A series with an entry for each step, read at a step that may be fractional."""
    ends = series[int(step) : int(step) + 2]
    return np.asarray(ends[0] + step % 1 * (ends[-1] - ends[0]))


class Trajectory:
    """One stay of a run: its steps from `first` until it leaves the picture or ends.

    A point is a position followed by its loss. `corners` are the points of the recorded `steps` that are
    drawn, and `points` are those of the whole line, with more between the corners.
    """

    def __init__(self, run: Run, bounds: Bounds, first: int = 0) -> None:
        self._run, self.first = run, first
        trace = run.trace
        beyond = np.flatnonzero(~bounds.holds(trace.position[first + 1 :], trace.loss[first + 1 :]))
        self.last_inside = first + int(beyond[0]) if beyond.size else trace.steps
        self.escapes = self.last_inside < trace.steps
        # Momentum swings for hundreds of steps, and a path round a bend must not cut the corner.
        curves = not run.is_noisy and (bounds.window is not None or not run.is_plain)
        self._every_until = _EVERY_SMOOTH_STEP_UNTIL if curves else _EVERY_STEP_UNTIL
        self.steps = first + np.array(thinned(self.last_inside - first, self._every_until))
        self.corners = np.column_stack([trace.position[self.steps], trace.loss[self.steps]])
        self.zigzags = run.is_noisy or 2 * sum(map(self.leaps, self.steps[:12].tolist())) > len(
            self.steps[:12]
        )
        self._point_steps, self.points = self._subdivided(bounds)

    def _subdivided(self, bounds: Bounds) -> tuple[Array, Array]:
        """The points of the line, which may follow the surface between two steps, and the step of each."""
        run = self._run
        on_terrain = bounds.window is not None and run.coordinates.dimensions == 2
        most_pieces = 2 * _PIECES if on_terrain else _PIECES
        point_steps, points = [float(self.first)], [self.corners[0]]
        piece_length = np.abs(self.corners[:, :-1] - run.goal).max(axis=0) / 60 + 1e-300
        for index, step in enumerate(self.steps[1:], 1):
            before, after = self.corners[index - 1], self.corners[index]
            pieces = int(np.clip((np.abs(after - before)[:-1] / piece_length).max(), 1, most_pieces))
            fractions = np.arange(1, pieces + 1) / pieces
            between = before + np.outer(fractions, after - before)
            is_over_a_slice = run.problem.recording is not None
            if (
                pieces > 1
                and not is_over_a_slice
                and (on_terrain or not self.leaps(int(self.steps[index - 1])))
            ):
                heights = run.objective.values(between[:-1, :-1])
                # On a curve, a step that passes over a hill or a valley is a jump too.
                changes = np.diff([before[-1], *heights, after[-1]])
                slides = on_terrain or bounds.window is None or (changes <= 0).all() or (changes >= 0).all()
                if slides and bounds.holds(between[:-1, :-1], heights).all():
                    between[:-1, -1] = heights
            point_steps += (step - (1 - fractions) * (step - self.steps[index - 1])).tolist()
            points += list(between)
        if self.escapes:
            point_steps += (self.last_inside + np.arange(1, _PIECES + 1) / _PIECES).tolist()
            points += list(self._way_out(bounds, on_terrain)[1:])
        return np.array(point_steps), np.array(points)

    def _way_out(self, bounds: Bounds, on_terrain: bool) -> Array:
        """The part of the first step out that is still in the picture."""
        last, outside = self.corners[-1], self._recorded(self.last_inside + 1)
        unlimited = np.full(len(last) - 1, np.inf)
        left, right = (-unlimited, unlimited) if bounds.window is None else bounds.window
        bottom = -np.inf if on_terrain else bounds.low - 0.1 * (bounds.high - bounds.low)
        top = np.inf if on_terrain else bounds.high
        lows, highs = np.append(left, bottom), np.append(right, top)
        moves = outside != last
        share = ((np.clip(outside, lows, highs) - last)[moves] / (outside - last)[moves]).min(initial=1)
        way = np.linspace(last, last + max(share, 0) * (outside - last), _PIECES + 1)
        if on_terrain or (bounds.window is not None and outside[-1] < last[-1]):
            heights = self._run.objective.values(way[:, :-1])
            way[:, -1] = np.where(bounds.holds(way[:, :-1], heights), heights, way[:, -1])
        return way

    def _recorded(self, step: int) -> Array:
        return np.append(self._run.trace.position[step], self._run.trace.loss[step])

    def leaps(self, step: int) -> bool:
        """Whether this step overshoots. It is then drawn as a jump, and otherwise along the surface."""
        run = self._run
        if step >= run.trace.steps:
            return False
        return step >= self.last_inside or turns_back(run.slope(step), run.slope(step + 1))

    def is_gone(self, step: float) -> bool:
        """Whether the run has left the picture by this step."""
        return self.escapes and step >= self.last_inside + 1

    def at(self, step: float) -> Array:
        whole = int(step)
        if self.first + self._every_until <= whole < self.last_inside:
            before = self._recorded(whole)
            return before + (step - whole) * (self._recorded(whole + 1) - before)
        return np.array([np.interp(step, self._point_steps, column) for column in self.points.T])

    def trail(self, step: float) -> Array:
        return np.vstack([self.points[self._point_steps < min(step, self._point_steps[-1])], self.at(step)])

    def landings(self, step: float) -> Array:
        """The points of the steps so far, as far as every one is drawn."""
        return np.asarray(self.corners[self.steps <= min(step, self.first + self._every_until)])

    def slope_at(self, step: float) -> tuple[Array, Array, float]:
        """The point at which to draw the gradient, the gradient, and an opacity that drops during a jump."""
        step = min(step, self.last_inside + 1)
        whole, fraction = int(step), step % 1
        if self.leaps(whole) or not fraction:
            nearest = min(round(step), self.last_inside)
            opacity = max(0.0, 1 - 3 * abs(step - nearest))
            return self._recorded(nearest), self._run.slope(nearest), opacity
        before, after = self._run.slope(whole), self._run.slope(whole + 1)
        return self.at(step), before + fraction * (after - before), 1.0


def stays_in_picture(run: Run, bounds: Bounds) -> list[Trajectory]:
    """The run until it first leaves, and after each return. Of many returns: the longest, and the last."""
    inside = np.append(True, bounds.holds(run.trace.position[1:], run.trace.loss[1:]))
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)[1:]
    longest = edges[np.argsort(edges[:, 0] - edges[:, 1], kind="stable")[:_MOST_RETURNS]]
    return [
        Trajectory(run, bounds, first)
        for first in sorted({0, *longest[:, 0].tolist(), *edges[-1:, 0].tolist()})
    ]


def with_extremes(values: Array, parts: int) -> NDArray[np.int_]:
    """The steps of the highest and the lowest value in each of some equal parts."""
    size = -(-len(values) // parts)
    table = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    found = size * np.arange(len(table)) + np.array([table.argmin(axis=1), table.argmax(axis=1)])
    return np.unique(found)


def dot_sizes(points: Array, radius: float) -> Array:
    """A dot for each of a path's steps: smaller where steps are short, and none where dots would merge."""
    gaps = np.append(np.inf, np.linalg.norm(np.diff(points, axis=0), axis=1))[: len(points)]
    sizes = np.minimum(radius, np.floor(0.9 * gaps) / 2)
    return np.asarray(sizes * (sizes >= _SMALLEST_DOT))
