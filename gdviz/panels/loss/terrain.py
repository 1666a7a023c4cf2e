"""A landscape that is not convex: a lit mesh, painted from the back to the front."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from contourpy import contour_generator

from gdviz.arrays import Array, Mask
from gdviz.graphics.axes3d import FLOOR, Axes3D
from gdviz.graphics.geometry import split_line
from gdviz.graphics.marks import Fill, Mark, Mesh, Stroke, cross
from gdviz.graphics.projection import View, orbit_samples
from gdviz.graphics.scale import AsinhScale, Scale
from gdviz.optim.local_minima import grid_over
from gdviz.panels.loss.landscape import FLAT, Landscape
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import tinted

_HEIGHT = 0.8
_ELEVATIONS, _AZIMUTHS = (38.0, 48.0, 60.0), (-72.0, -108, -45, -135, -20, -160, 45, 135, 72, 108, 20, 160)
_STILL_CELLS, _TURNING_CELLS = 150, 64
_CONTOURS, _RAY_SAMPLES = 13, 48
_LIGHT = np.array([-0.62, -0.35, 0.7])


class TerrainImage:
    def __init__(self, heights: Array, view: View) -> None:
        """`heights` are on an even grid over the floor, indexed by x and then y."""
        self._heights, self._view = heights, view

    def hides(self, points: Array) -> Mask:
        """March from each point toward the camera, and see whether the ray goes under the surface."""
        toward = self._view.toward_camera
        lengths = np.linspace(0.04, _HEIGHT / toward[2], _RAY_SAMPLES)
        rays = points[:, None] + lengths[:, None] * toward
        cells = np.rint((rays[..., :2] + 1) / 2 * (len(self._heights) - 1)).astype(int)
        over_land = (np.abs(rays[..., :2]) <= 1).all(axis=-1)
        surface = self._heights[tuple(np.moveaxis(np.clip(cells, 0, len(self._heights) - 1), -1, 0))]
        return np.asarray((over_land & (rays[..., 2] < surface - 0.02)).any(axis=1))


class Terrain(Landscape):
    """A function's surface."""

    needs_function = is_slow_to_turn = True
    defaults = {"function": "hills"}
    aspect = 1.5

    def arrange_contents(self) -> None:
        objective, notation, stage = self.run.objective, self.notation, self.stage
        bounds = stage.bounds
        assert bounds.window is not None
        positions = grid_over(bounds.window, 1 + (_TURNING_CELLS if stage.orbit else _STILL_CELLS))
        mark = notation.language.decimal_mark
        floor = [
            Scale(low, high, notation.axis_name(axis), mark)
            for axis, (low, high) in enumerate(bounds.window.T)
        ]
        name = notation.loss_name(objective.name)
        name = name if bounds.knee is None else tinted(notation.word("label.log-scale", name=name), "loss")
        self.axes = Axes3D(
            self.box, [*floor, AsinhScale(bounds.low, bounds.high, name, mark, bounds=bounds)], _HEIGHT
        )
        self.axes.walls = False
        self._grid = self.axes.world(np.dstack([positions, objective.values(positions)]))
        self.lowest = self.axes.world(
            stage.minima[0] if stage.minima else np.append(objective.minimum, objective.least)
        )
        lines = contour_generator(*np.moveaxis(self._grid, -1, 0))
        self._contours = [
            np.column_stack([np.asarray(line, dtype=float), np.full(len(line), level)])
            for level in np.linspace(0, _HEIGHT, _CONTOURS + 2)[1:-1]
            for line in lines.lines(level)
        ]
        self._image = lru_cache(maxsize=1)(lambda view: TerrainImage(self._grid[..., 2], view))

        paths = np.vstack(
            [self.lowest, *(self.axes.world(run_view.trajectory.points) for run_view in stage.framed)]
        )
        paths = paths[:: 1 + len(paths) // 300]
        views = [View(azimuth, elevation) for elevation in _ELEVATIONS for azimuth in _AZIMUTHS]

        def cost(view: View) -> float:
            hidden = self._image(view).hides(paths)
            # A tall wall in front would take the room of the landscape.
            corners = np.nan_to_num(self._grid[:: len(self._grid) // 6, :: len(self._grid) // 6]).reshape(
                -1, 3
            )
            near = corners[corners[:, :2] @ view.toward_camera[:2] > 0.4]
            # From behind, the surface would mirror the map beside it.
            awkwardness = (view.elevation - _ELEVATIONS[0]) / 150 + 0.35 * (view.azimuth > 0)
            return (
                max(0.04, float(hidden.mean()))
                + 0.2 * int(hidden[:2].sum())
                + awkwardness
                + 0.25 * float(near[:, 2].mean())
            )

        best = min(views, key=cost)
        # The walker's head needs room too.
        contents = np.vstack([np.nan_to_num(self._grid[::6, ::6].reshape(-1, 3)), paths + (0, 0, 0.22)])
        sweep = [best.turned(turn) for turn in orbit_samples(stage.orbit)]
        self.middle_view = self.axes.framed(sweep, contents).turned(best.azimuth - sweep[0].azimuth)
        self.place_annotations([], [self.lowest])

    def image(self, state: TrackedState) -> TerrainImage:
        return self._image(self.view(state))

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        view, image = self.view(state), self.image(state)
        yield from self.axes.marks(view, 1.0)
        yield self._mesh(view)
        seen = [
            part for line in self._contours for part in split_line(view.project(line), image.hides(line))[0]
        ]
        yield Stroke(seen, "mesh", 1.4, 0.3)
        grid = self._grid
        for corner, edge in zip(
            FLOOR + np.roll(FLOOR, -1, axis=0), (grid[:, 0], grid[-1], grid[:, -1], grid[0]), strict=True
        ):
            edge = np.nan_to_num(edge)
            if corner @ view.toward_camera > 0:
                side = view.project(np.vstack([edge, edge[[-1, 0]] * FLAT]))
                yield Fill([side], "wall", blend=("shade", 0.5 if corner[0] else 0.25))
                yield Stroke([side], "loss", 2, 0.8, closed=True)
            else:
                yield Stroke(split_line(view.project(edge), image.hides(edge))[0], "loss", 2, 0.8)
        yield from self.axis_labels(view, 1.0)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        # Painting the mesh in every frame of a fade would be slow, so a cover over it fades out.
        yield Fill(
            [self.box.inset(-9, -9, -9, -9).corners], "background", 1 - state.shown("landscape"), smooth=False
        )
        if marked := state.shown("minimum"):
            for point in map(self.axes.world, self.stage.minima):
                hidden = self.image(state).hides(point[None])[0]
                yield cross(self.view(state).project(point), marked * (0.45 if hidden else 1), 10)
        yield from super().action(state)

    def _mesh(self, view: View) -> Mesh:
        grid = self._grid
        faces = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2).reshape(
            -1, 4, 3
        )
        faces = faces[np.isfinite(faces).all(axis=(1, 2))]
        centres = faces.mean(axis=1)
        normals = np.cross(faces[:, 2] - faces[:, 0], faces[:, 3] - faces[:, 1])
        light = np.clip(normals @ _LIGHT / np.linalg.norm(normals, axis=1), 0, 1)
        order = np.argsort(centres[:, :2] @ view.toward_camera[:2])
        height = (centres[:, 2] / _HEIGHT) ** 0.8
        return Mesh(
            view.project(faces[order]), height[order], 0.8 * (1 - light[order]), smooth=not self.stage.orbit
        )
