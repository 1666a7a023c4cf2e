"""The loss of two parameters as a bowl over its level curves."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.axes3d import Axes3D
from gdviz.graphics.geometry import ramp
from gdviz.graphics.level_sets import LevelSets
from gdviz.graphics.marks import Dots, Mark, Stroke, cross
from gdviz.graphics.projection import View
from gdviz.graphics.scale import Scale
from gdviz.panels.loss.bowl_image import BowlImage
from gdviz.panels.loss.landscape import FLAT, Landscape
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState

_RINGS = 24
_CLEARANCE = 0.2
"""From the floor to the bowl's lowest point: enough to see the path's shadow under it."""


class LossBowl(Landscape):
    """A convex loss of two parameters, seen from a little above its rim and through its near wall."""

    defaults = {"data": "plane"}
    aspect = 1.3
    needs_data = True

    def arrange_contents(self) -> None:
        objective, stage, notation = self.run.problem.loss, self.stage, self.notation
        least, ceiling = objective.least, stage.ceiling
        sets = LevelSets(objective, ceiling)
        rings, lowest = bowl_rings(sets, least), np.append(objective.minimum, least)
        mark = notation.language.decimal_mark
        floor = [Scale(*ends, notation.axis_name(axis), mark) for axis, ends in enumerate(_floor(rings[-1]))]

        unit = Axes3D(self.box, [*floor, Scale(least, ceiling, (), mark)], 1.0).world
        paths = np.vstack([run_view.trajectory.points for run_view in stage.framed])
        # A narrow panel has height to spare, which a higher camera and a deeper bowl put to use.
        shape = self.room.width / self.room.height
        elevation, depth = (float(np.interp(shape, (0.9, 1.5), ends)) for ends in ((26, 17), (1.75, 0.95)))
        spokes = np.hypot(*(unit(rings[-1]) - unit(lowest))[:, :2].T)
        elevation += 9 * (spokes.min() < 0.45 * spokes.max())  # A valley's opening is narrow.
        view = _viewpoint(unit(rings[-1]), unit(lowest), unit(paths), elevation, stage.orbit)

        rise, name = ceiling - least, notation.named_loss()
        upright = Scale(
            least - rise * _CLEARANCE / depth, ceiling, name, mark, least_tick=max(0, least - rise / 9)
        )
        self.axes = axes = Axes3D(self.room, [*floor, upright], _CLEARANCE + depth)
        self._rings, self.lowest = axes.world(rings), axes.world(lowest)
        axes.stand_beside(self._rings[-1], self.lowest)
        self.frame(view, self._rings[-1])

        ticks = axes.tick_levels()
        self._contours = axes.world(sets.curves(_contour_levels(ticks, least, ceiling)))
        self._named_contours = axes.world(sets.curves(np.clip(ticks, least, ceiling)))[ticks > least]
        self._image = lru_cache(maxsize=1)(lambda view, grown: BowlImage(self._rings, view, grown))
        self.place_annotations([axes.world(paths) * FLAT, self._rings[-1]], [self.lowest * FLAT])

    def image(self, state: TrackedState) -> BowlImage:
        return self._image(self.view(state), state.shown("landscape"))

    def surface(self, state: TrackedState) -> Iterator[Mark]:
        if not (axes_shown := state.shown("loss-axes")):
            return
        view, marked = self.view(state), state.shown("minimum")
        low = 1 - ramp(self.pose(state).rise, 0, 0.3)
        yield from self.axes.marks(view, axes_shown, upright=low)
        if contours := state.shown("contours"):
            # The level curves come down from the bowl to the floor.
            fallen = self._contours * (1, 1, 1 - contours)
            yield Stroke(list(view.project(fallen)), "loss", 1.8, 0.5 * contours, closed=True)
        yield cross(view.project(self.lowest * FLAT), 0.6 * marked, 7)
        if grown := state.shown("landscape"):
            image = self.image(state)
            yield from image.marks(self._contours, min(1.0, 30 * grown))
            yield self._leaders(view, axes_shown * low * grown**8)
            yield cross(view.project(self.lowest), marked, 10)

    def under(self, point: Array) -> Array:
        return np.asarray(point * FLAT)

    def shadow(self, run_view: RunView, path: Array, state: TrackedState) -> Iterator[Mark]:
        if not (opacity := state.shown("contours") * run_view.shown(state, "ball")):
            return
        view = self.view(state)
        shadow = view.project(path * FLAT)
        yield Stroke([shadow], run_view.role, 2 if run_view.trajectory.zigzags else 3, 0.55 * opacity)
        if not run_view.stay_at(step := run_view.step(state)).is_gone(step):
            plumb = np.array([view.project(path[-1]), shadow[-1]])
            yield Stroke([plumb], run_view.role, 2, 0.6 * opacity, (5.0, 8.0))
            yield Dots(shadow[-1], run_view.role, 8, 0.9 * opacity, 0, run_view.shape)

    def _leaders(self, view: View, opacity: float) -> Stroke:
        """Join each tick to its level curve. Heights cannot be read across a slanted view without that."""
        rings = view.project(self._named_contours)
        posts = view.project(self.axes.foot(view) + self._named_contours[:, 0] * (0, 0, 1))
        leaders = [
            np.array([post, ring[ring[:, 0].argmin()]]) for post, ring in zip(posts, rings, strict=True)
        ]
        return Stroke(leaders, "mesh", 1.7, 0.6 * opacity, (5.0, 5.0))


def bowl_rings(sets: LevelSets, least: float) -> Array:
    """Level curves from the very bottom to the rim."""
    return sets.curves(np.append(least, sets.evenly_wide(_RINGS)))


def _contour_levels(ticks: Array, least: float, ceiling: float) -> Array:
    """Evenly spaced levels, with one at each tick of the loss axis."""
    rise = ceiling - least
    gap, anchor = (
        (ticks[1] - ticks[0], ticks[0]) if len(ticks) > 1 else (rise, ticks[0] if len(ticks) else least)
    )
    gap /= next((parts for parts in (1, 2, 4, 5) if rise * parts / gap >= 5), 10)
    levels = anchor + gap * np.arange(np.floor((least - anchor) / gap) + 1, (ceiling - anchor) / gap)
    return np.append(levels, ceiling)


def _floor(rim: Array) -> list[tuple[float, float]]:
    """The floor's two ranges. They are made equally long, to keep angles true, if they nearly are."""
    low, high = rim[:, :2].min(axis=0), rim[:, :2].max(axis=0)
    halves = (high - low) / 2 * 1.02
    if halves.max() < 1.5 * halves.min():
        halves[:] = halves.max()
    return [
        (float(middle - half), float(middle + half))
        for middle, half in zip((low + high) / 2, halves, strict=True)
    ]


def _viewpoint(rim: Array, lowest: Array, path: Array, elevation: float, orbit: float) -> View:
    """The view that spreads the path out best, and shows a valley to be one. Its axes run the usual way."""
    points = np.vstack([lowest, path[:: 1 + len(path) // 200]])

    def merit(view: View) -> float:
        views = [view.turned(turn) for turn in {-orbit / 4, 0, orbit / 4}]
        spread = np.mean([np.ptp(each.project(points)[:, 0]) for each in views])
        start = float((path[0] - lowest)[:2] @ view.toward_camera[:2])
        width, breadth = np.ptp(View(view.azimuth, 90).project(rim), axis=0)
        # Seen square on, a valley looks like a flat plate; along its length, like a blade.
        shape = 1.6 * min(breadth, 1.7) + 1.6 * min(width, 1.6)
        # A path that starts level with the minimum would run along the bowl's outline.
        return float(shape + spread + 2 * min(abs(start), 0.4) - 0.8 * abs(np.cos(np.radians(view.azimuth))))

    return max(
        (View(azimuth, elevation) for azimuth in (-68.0, -58, -48, -38, -112, -122, -132, -142)), key=merit
    )
