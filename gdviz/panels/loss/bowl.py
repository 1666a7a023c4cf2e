"""The loss of two parameters as a bowl over its level curves."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.axes3d import Axes3D
from gdviz.graphics.geometry import convex_region
from gdviz.graphics.level_sets import LevelSets
from gdviz.graphics.marks import Dots, Mark, Stroke, cross
from gdviz.graphics.projection import View, orbit_samples
from gdviz.graphics.scale import Scale
from gdviz.panels.loss.bowl_image import BowlImage
from gdviz.panels.loss.landscape import FLAT, Landscape, line_in_depth
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import tinted

_RINGS = 48
_CLEARANCE = 0.62
"""From the floor to the bowl's lowest point: enough to see the path's shadow under it."""


class LossBowl(Landscape):
    """Seen from above its rim."""

    defaults = {"data": "plane"}
    aspect = 1.15
    needs_data = True

    def arrange_contents(self) -> None:
        objective, stage, notation = self.run.problem.fit, self.stage, self.notation
        least, ceiling = objective.least, stage.ceiling
        sets = LevelSets(objective, ceiling)
        rings, lowest = sets.curves(sets.evenly_wide(_RINGS)), np.append(objective.minimum, least)
        mark = notation.language.decimal_mark
        floor = [Scale(*ends, notation.axis_name(axis), mark) for axis, ends in enumerate(_floor(rings[-1]))]

        unit = Axes3D(self.box, [*floor, Scale(least, ceiling, (), mark)], 1.0).world
        paths = np.vstack([run_view.trajectory.points for run_view in stage.framed])
        zigzags = any(run_view.trajectory.zigzags and not run_view.run.is_noisy for run_view in stage.framed)
        # A narrow box has height to spare, which a higher camera and a deeper bowl put to use.
        elevation = float(np.interp(self.box.width / self.box.height, (1.0, 1.4), (42, 34)))
        view, depth = _viewpoint(unit(rings[-1]), unit(lowest), unit(paths), elevation, stage.orbit, zigzags)

        rise, name = ceiling - least, tinted(notation.word("label.loss"), "loss")
        upright = Scale(
            least - rise * _CLEARANCE / depth, ceiling, name, mark, least_tick=max(0, least - rise / 9)
        )
        self.axes = axes = Axes3D(self.box, [*floor, upright], _CLEARANCE + depth)
        self._rings, self.lowest = axes.world(rings), axes.world(lowest)
        axes.stand_beside(self._rings[-1], self.lowest)
        turns = orbit_samples(stage.orbit)
        self.middle_view = axes.framed([view.turned(turn) for turn in turns], self._rings[-1]).turned(
            -turns[0]
        )

        ticks = axes.tick_levels()
        self._contours = axes.world(sets.curves(_contour_levels(ticks, least, ceiling)))
        self._named_contours = axes.world(sets.curves(np.clip(ticks, least, ceiling)))[ticks > least]
        self._image = lru_cache(maxsize=1)(lambda view, grown: BowlImage(self._rings, view, grown))
        self.place_annotations([axes.world(paths) * FLAT, self._rings[-1]], [self.lowest * FLAT])

    def image(self, state: TrackedState) -> BowlImage:
        return self._image(self.view(state), state.shown("landscape"))

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        if not (axes_shown := state.shown("loss-axes")):
            return
        view, marked = self.view(state), state.shown("minimum")
        yield from self.axes.marks(view, axes_shown)
        if contours := state.shown("contours"):
            # The level curves come down from the bowl to the floor.
            fallen = self._contours * (1, 1, 1 - contours)
            yield Stroke(list(view.project(fallen)), "loss", 1.8, 0.5 * contours, closed=True)
        yield cross(view.project(self.lowest * FLAT), 0.8 * marked, 7)
        if grown := state.shown("landscape"):
            image = self.image(state)
            yield from image.marks(self._contours, min(1.0, 30 * grown))
            yield self._leaders(view, axes_shown * grown**8)
            yield cross(
                view.project(self.lowest), marked * (0.45 if image.hides(self.lowest[None])[0] else 1), 10
            )
        yield from self.axis_labels(view, axes_shown)

    def shadow(self, run_view: RunView, path: Array, state: TrackedState) -> Iterator[Mark]:
        if not (opacity := state.shown("contours") * run_view.shown(state, "ball")):
            return
        view, hides = self.view(state), self.image(state).hides_floor
        shadow = view.project(path * FLAT)
        yield from line_in_depth(
            shadow, hides(shadow), run_view.role, 2 if run_view.trajectory.zigzags else 3, 0.75 * opacity
        )
        if not run_view.stay_at(step := run_view.step(state)).is_gone(step):
            plumb = np.linspace(view.project(path[-1]), shadow[-1], 40)
            yield from line_in_depth(plumb, hides(plumb), run_view.role, 1.8, 0.55 * opacity)
            yield Dots(
                shadow[-1],
                run_view.role,
                7,
                opacity * (0.4 if hides(shadow[-1:])[0] else 0.9),
                0,
                run_view.shape,
            )

    def _leaders(self, view: View, opacity: float) -> Stroke:
        """Join each tick to its level curve. Heights cannot be read across a slanted view without that."""
        rings = view.project(self._named_contours)
        posts = view.project(self.axes.foot(view) + self._named_contours[:, 0] * (0, 0, 1))
        leaders = [
            np.array([post, ring[ring[:, 0].argmin()]]) for post, ring in zip(posts, rings, strict=True)
        ]
        return Stroke(leaders, "mesh", 1.7, 0.6 * opacity, (5.0, 5.0))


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
    """The floor's two ranges. They are equally long, and so keep angles true, unless that wastes it."""
    low, high = rim[:, :2].min(axis=0), rim[:, :2].max(axis=0)
    halves = (high - low) / 2 * 1.02
    if halves.max() < 1.5 * halves.min():
        halves[:] = halves.max()
    return [
        (float(middle - half), float(middle + half))
        for middle, half in zip((low + high) / 2, halves, strict=True)
    ]


def _viewpoint(
    rim: Array, lowest: Array, path: Array, elevation: float, orbit: float, zigzags: bool
) -> tuple[View, float]:
    """The view and the depth of bowl that best show the path and the minimum, through the orbit."""
    spokes = (rim - lowest)[:, :2]
    bearings, lengths = np.degrees(np.arctan2(spokes[:, 1], spokes[:, 0])), np.hypot(*spokes.T)
    turns = np.array(orbit_samples(orbit))
    # Within this of a diagonal, both floor axes can be read.
    slack = max(0.0, (32 if zigzags else 24) - abs(orbit) / 3)
    azimuths = np.add.outer([-45.0, 45, 135, 225], np.linspace(-slack, slack, 5)).ravel().tolist()
    # A narrow valley has to be seen from higher up.
    elevations = [elevation] if lengths.min() > 0.5 else [elevation, 52.0]
    points = np.vstack([lowest, path[:: 1 + len(path) // 200]])
    choices = []
    for azimuth, elevation in product(azimuths, elevations):
        near_rim = np.interp(azimuth + turns, bearings, lengths, period=360).min()
        depth = float(np.clip(0.82 * np.tan(np.radians(elevation)) * near_rim, 0.28, 0.9))
        score = 1.2 * min(depth, 0.7)
        for view in (View(azimuth + turn, elevation) for turn in turns[[0, len(turns) // 2, -1]]):
            line, opening = view.project(points * (1, 1, depth)), view.project(rim * (1, 1, depth))
            seen = convex_region(opening, 0.005)(line)
            width, height = np.ptp(line, axis=0)
            spread = np.sqrt(width * height) + 0.5 * width + 0.7 * min(np.ptp(opening[:, 0]), 1.3)
            if zigzags:  # A landing in front of the minimum would look lower than it.
                spread -= 6 * (line[:, 1].max() - line[0, 1])
            from_the_left = line[1, 0] < line[0, 0]
            score += (2 * seen.mean() + seen[0] + spread + 0.05 * from_the_left) / 3
        choices.append((score, View(azimuth, elevation), depth))
    return max(choices, key=lambda choice: choice[0])[1:]
