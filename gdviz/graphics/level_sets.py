"""Level sets of a convex loss, found along rays from its minimum."""

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.bounds import Bounds
from gdviz.optim.fitting import ModelObjective
from gdviz.optim.local_minima import grid_over
from gdviz.optim.objective import Objective

_RAYS = 96
_SAMPLES_A_RAY = 24


def reach(objective: ModelObjective, directions: Array, level: float) -> Array:
    """How far from the minimum the loss reaches `level`, along each direction."""
    rise = level - objective.least
    lengths = np.sqrt(rise) / np.linalg.norm(directions @ objective.root.T, axis=1)
    # On logarithmic axes these losses are near to straight lines, of slope 1 to 2.
    for _ in range(40):
        found = objective.values(objective.minimum + lengths[:, None] * directions) - objective.least
        ratio = rise / np.maximum(found, rise * 1e-12)
        if np.abs(ratio - 1).max() < 1e-4:
            break
        lengths = lengths * np.sqrt(ratio)
    return np.asarray(lengths)


def profile(objective: Objective, bounds: Bounds) -> Array:
    """The curve of a loss of one parameter: pairs of the parameter and the loss, which is NaN in a gap."""
    if bounds.window is None:
        assert isinstance(objective, ModelObjective)
        left, right = reach(objective, np.array([[-1.0], [1.0]]), bounds.high)
        thetas = objective.minimum[0] + np.concatenate(
            [np.linspace(-left, 0, 81), np.linspace(0, right, 81)[1:]]
        )
        return np.column_stack([thetas, objective.values(thetas[:, None])])
    thetas = np.union1d(grid_over(bounds.window, 601), np.ravel(objective.local_minima))
    return with_gaps(np.column_stack([thetas, objective.values(thetas[:, None])]), bounds)


def with_gaps(curve: Array, bounds: Bounds) -> Array:
    """A curve that is broken where it jumps at a pole, and goes no further off the picture than it must."""
    span = bounds.high - bounds.low
    heights = np.clip(curve[:, 1], bounds.low - span, bounds.high + span)
    heights[1:][np.abs(np.diff(heights)) > 1.2 * span] = np.nan
    return np.column_stack([curve[:, 0], heights])


class LevelSets:
    """The closed level curves of a loss of two parameters, up to a ceiling."""

    def __init__(self, objective: ModelObjective, ceiling: float) -> None:
        angles = np.linspace(0, 2 * np.pi, _RAYS, endpoint=False)
        # Rays that are evenly spread after whitening also resolve the tips of a narrow valley.
        directions = np.linalg.solve(objective.root, np.array([np.cos(angles), np.sin(angles)])).T
        self._spokes = reach(objective, directions, ceiling)[:, None] * directions
        self._centre, self._least, self._ceiling = objective.minimum, objective.least, ceiling
        self._fractions = np.linspace(0, 1, _SAMPLES_A_RAY + 1) ** 1.5
        losses = objective.values(self._centre + self._fractions[:, None, None] * self._spokes)
        # The root of the excess is linear along a ray of a squared loss, so that case is exact.
        self._roots = np.sqrt(np.maximum.accumulate(np.maximum(losses - self._least, 0))).T

    def curves(self, levels: Array) -> Array:
        """For each level, the points of its curve: two parameters and the loss."""
        wanted = np.sqrt(np.maximum(levels - self._least, 0))
        fractions = np.array([np.interp(wanted, roots, self._fractions) for roots in self._roots]).T
        positions = self._centre + fractions[..., None] * self._spokes
        return np.dstack([positions, np.broadcast_to(levels[:, None], fractions.shape)])

    def evenly_wide(self, count: int) -> Array:
        """Levels whose curves are about equally far apart, the last at the ceiling."""
        roots = np.interp(np.arange(1, count + 1) / count, self._fractions, self._roots.mean(axis=0))
        return np.asarray(self._least + (self._ceiling - self._least) * (roots / roots[-1]) ** 2)
