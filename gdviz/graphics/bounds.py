"""How much of a loss a picture holds: its range of heights, and for a function its window."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.errors import GdvizError
from gdviz.experiments.run import Run
from gdviz.optim.local_minima import grid_over
from gdviz.optim.verdict import begins_at_rest

Heights = str | tuple[float, ...] | None

_CLIMB_SHOWN, _CLIMB_AMONG_OTHERS = 7, 3.2
"""A diverging run is followed until its excess loss is this many times the first."""
_MOST_GROWTH = 2.2
"""A function's window is widened to hold a climbing run, if that is within so many times its size."""
_SKEWED = 0.16
"""Heights are drawn by their logarithm if half the surface lies under this share of them."""


@dataclass(frozen=True, eq=False)
class Bounds:
    low: float
    high: float
    window: Array | None = None
    """The low and high corners of the parameters' range. A bowl has none, and is cut off at `high`."""
    knee: float | None = None
    """The height over `low` above which heights are drawn by their logarithm."""

    def share(self, heights: Array | float) -> Array:
        """How far up the picture some heights lie: 0 at the bottom and 1 at the top."""
        rise = np.asarray(np.clip(heights - self.low, -1e200, 1e200))
        if self.knee is None:
            return np.asarray(rise / (self.high - self.low))
        return np.asarray(np.arcsinh(rise / self.knee) / math.asinh((self.high - self.low) / self.knee))

    def holds(self, positions: Array, losses: Array) -> Mask:
        if self.window is None:
            return losses <= self.high
        inside = ((positions >= self.window[0]) & (positions <= self.window[1])).all(axis=-1)
        # A surface is levelled off at its top and its bottom, where a curve just leaves the axes.
        if positions.shape[-1] == 1:
            inside &= (losses <= self.high) & (losses >= self.low - 0.1 * (self.high - self.low))
        return np.asarray(inside & np.isfinite(losses))


def bounds_for(runs: Sequence[Run], heights: Heights = None) -> Bounds:
    """Bounds that hold all these runs. `heights` is the setting of that name."""
    objective = runs[0].objective
    if runs[0].problem.recording:
        return _over_a_slice(runs)
    climb = _CLIMB_SHOWN if all(run.trace.verdict == "diverging" for run in runs) else _CLIMB_AMONG_OTHERS
    if objective.domain is not None:
        window = objective.domain if runs[0].problem.has_own_range else _grown(objective.domain, runs)
        return _over_a_window(runs, window, heights, climb)
    if not objective.optima and objective.coordinates.dimensions == 2:
        return _around_the_paths(runs)
    least = objective.least
    return Bounds(least, least + max(_headroom(run, climb, least) for run in runs))


def _over_a_window(runs: Sequence[Run], window: Array, heights: Heights, climb: float) -> Bounds:
    """The bounds of a function, from its values on a grid."""
    objective = runs[0].objective
    grid = grid_over(window, 401 if window.shape[1] == 1 else 81)
    values = objective.values(grid)
    known = np.sort(values[np.abs(values) < 1e100])
    low, high = float(known[0]), float(known[-1])
    if objective.optima:
        low = min(low, objective.least)
    # A pole would flatten all the rest.
    bottom, top = np.quantile(known, (0.2, 0.8))
    starts = [run.trace.loss[0] for run in runs]
    if not objective.optima and top > bottom and bottom - low > 7 * (top - bottom):
        low = float(min(bottom - 1.5 * (top - bottom), *starts))
    if isinstance(heights, tuple):
        if window.shape[1] == 1 and not heights[0] <= min(starts) <= max(starts) <= heights[1]:
            raise GdvizError(
                f"the start's height, {starts[0]:.4g}, is outside --heights. Widen them, or move --start."
            )
        return Bounds(heights[0], heights[1], window)
    if window.shape[1] == 1 and heights != "log":
        floors = np.array(objective.local_minima or [objective.minimum])[:, 0]
        ridge = np.nanmax(values[(grid[:, 0] >= floors.min()) & (grid[:, 0] <= floors.max())], initial=low)
        needed = max(1.2 * (ridge - low), *(_headroom(run, climb, low) for run in runs))
        return Bounds(low, low + min(needed, 1.1 * (max(high, *starts) - low)), window)
    skewed = np.median(known) - low < _SKEWED * (high - low)
    if heights == "log" or (heights is None and skewed):
        return Bounds(low, high, window, max(float(np.quantile(known, 0.06)) - low, 1e-12 * (high - low)))
    return Bounds(low, high, window)


def _over_a_slice(runs: Sequence[Run]) -> Bounds:
    """They hold every true loss. Far from the paths the slice may rise out of them."""
    assert runs[0].problem.recording
    plane, losses = runs[0].problem.recording.slice, np.concatenate([run.trace.loss for run in runs])
    known = np.append(plane.heights[np.abs(plane.heights) < 1e100], losses)
    low = 0.0 if 0 <= known.min() < 0.3 * losses.max() else float(known.min())
    high = float(max(losses.max(), min(known.max(), low + 12 * (losses.max() - low))))
    high = max(high, low + 1e-9 * abs(low) + 1e-100)
    start = max(run.trace.loss[0] for run in runs) - low
    if high - low < 4 * start or start <= 0:
        return Bounds(low, high, plane.window)
    return Bounds(low, high, plane.window, max(0.2 * start, 1e-30 * (high - low)))


def _around_the_paths(runs: Sequence[Run]) -> Bounds:
    """The bounds of a loss on data that has no known minimum: a square round the runs."""
    objective = runs[0].objective
    low = [
        run.trace.position[run.trace.loss <= 3 * run.trace.loss[0]]
        for run in runs
        if run.objective is objective
    ]
    points = np.vstack(low)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    half = 0.75 * float(np.ptp(points, axis=0).max()) or 1.0
    window = np.array([middle - half, middle + half])
    values = objective.values(grid_over(window, 41))
    return Bounds(
        min(0.0, values.min()) if values.min() < 0.2 * values.max() else float(values.min()),
        float(values.max()),
        window,
    )


def _grown(domain: Array, runs: Sequence[Run]) -> Array:
    """The domain, widened to hold the first steps that a climbing run takes beyond it."""
    middle, half = domain.mean(axis=0), np.ptp(domain, axis=0) / 2
    growth = 1.0
    for trace in (run.trace for run in runs):
        reach = np.abs((trace.position[:50] - middle) / half).max(axis=1)
        near = np.logical_and.accumulate(reach <= _MOST_GROWTH) & (trace.loss[:50] > trace.loss[0])
        growth = max(growth, 1.12 * reach[near].max(initial=0))
    return np.array([middle - growth * half, middle + growth * half]) if growth > 1 else domain


def _headroom(run: Run, climb: float, low: float) -> float:
    """How far above `low` the picture has to reach for this run."""
    trace, objective = run.trace, run.objective
    excess = trace.loss - low
    first = float(excess[0])
    if begins_at_rest(objective, trace.position[0]) or first <= 0:
        first = max(first, objective.least - objective.reference_loss, objective.baseline) or 1.0
    if trace.verdict != "diverging":
        return 1.3 * max(first, float(excess.max()), 1e-4 * (objective.least - objective.reference_loss))
    beyond = np.flatnonzero(excess / climb > first)
    shown = excess[: beyond[0]] if beyond.size else excess
    # Room above the last landing, for the jump that leaves the picture.
    return max(1.22 * float(shown.max()), 1.8 * first, 1e-4 * (objective.least - objective.reference_loss))
