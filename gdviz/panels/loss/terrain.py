"""A landscape that is not convex: a lit mesh, painted from the back to the front."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from contourpy import contour_generator

from gdviz.arrays import Array, Mask
from gdviz.errors import GdvizError
from gdviz.graphics.axes3d import Axes3D
from gdviz.graphics.geometry import ramp, split_line
from gdviz.graphics.marks import Mark, Mesh, Stroke, cross
from gdviz.graphics.projection import View
from gdviz.graphics.scale import AsinhScale, Scale
from gdviz.graphics.shading import grid_triangles, lit
from gdviz.optim.local_minima import grid_over
from gdviz.panels.loss.landscape import Landscape
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import tinted

_HEIGHT = 0.8
_CELLS = 80
_CONTOURS, _RAY_SAMPLES = 13, 48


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
    """A function's surface, or that of a loss with no known minimum."""

    defaults = {"function": "hills"}
    aspect = 1.5
    elevations: tuple[float, ...] = (30.0, 38.0, 48.0, 60.0)
    azimuths: tuple[float, ...] = (-72.0, -108, -45, -135, -20, -160)

    def arrange_contents(self) -> None:
        objective, notation, stage = self.run.objective, self.notation, self.stage
        bounds = stage.bounds
        if bounds.window is None:
            raise GdvizError(
                f"{type(self).__name__} draws a function, not data. Give it a function, or use another panel."
            )
        positions = grid_over(bounds.window, 1 + _CELLS)
        mark = notation.language.decimal_mark
        floor = [
            Scale(low, high, notation.axis_name(axis), mark)
            for axis, (low, high) in enumerate(bounds.window.T)
        ]
        name = notation.loss_name(self.run.trace.loss_name)
        name = name if bounds.knee is None else tinted(notation.word("label.log-scale", name=name), "loss")
        self.axes = Axes3D(
            self.room, [*floor, AsinhScale(bounds.low, bounds.high, name, mark, bounds=bounds)], _HEIGHT
        )
        self.axes.walls = False
        self._grid = self.axes.world(np.dstack([positions, objective.values(positions)]))
        lowest = self.run.goal if stage.story.has_data else objective.minimum
        self.lowest = self.axes.world(
            stage.minima[0] if stage.minima else np.append(lowest, objective.value(lowest))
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
        views = [View(azimuth, elevation) for elevation in self.elevations for azimuth in self.azimuths]

        def cost(view: View) -> float:
            hidden = self._image(view).hides(paths)
            # A tall wall in front would take the room of the landscape.
            corners = np.nan_to_num(self._grid[:: len(self._grid) // 6, :: len(self._grid) // 6]).reshape(
                -1, 3
            )
            near = corners[corners[:, :2] @ view.toward_camera[:2] > 0.4]
            awkwardness = (view.elevation - self.elevations[0]) / 150
            return (
                max(0.04, float(hidden.mean()))
                + 0.2 * int(hidden[:2].sum())
                + awkwardness
                + 0.25 * float(near[:, 2].mean())
            )

        best = min(views, key=cost)
        # The walker's head needs room too.
        contents = np.vstack([np.nan_to_num(self._grid[::6, ::6].reshape(-1, 3)), paths + (0, 0, 0.34)])
        self.frame(best, contents)
        self.place_annotations([], [self.lowest])

    def image(self, state: TrackedState) -> TerrainImage:
        return self._image(self.view(state))

    def surface(self, state: TrackedState) -> Iterator[Mark]:
        view, image, grown = self.view(state), self.image(state), state.shown("landscape")
        yield from self.axes.marks(
            view, state.shown("loss-axes"), upright=1 - ramp(self.pose(state).rise, 0, 0.3)
        )
        if not grown:
            return
        # It rises out of the floor.
        raised, opacity = (1, 1, grown), min(1.0, 4 * grown)
        yield self._mesh(self._grid * raised, view, opacity)
        grid = np.nan_to_num(self._grid)
        edge = np.vstack([grid[:, 0], grid[-1], grid[::-1, -1], grid[0, ::-1]])
        seen = [
            split_line(view.project(line * raised), image.hides(line))[0] for line in (edge, *self._contours)
        ]
        yield Stroke([part for parts in seen[1:] for part in parts], "mesh", 1.5, 0.3 * grown**4)
        yield Stroke(seen[0], "loss", 2.5, 0.8 * opacity)

    def runs(self, state: TrackedState) -> Iterator[Mark]:
        if marked := state.shown("minimum"):
            for point in map(self.axes.world, self.stage.minima):
                hidden = self.image(state).hides(point[None])[0]
                yield cross(self.view(state).project(point), marked * (0.55 if hidden else 1), 10)
        yield from super().runs(state)

    def _mesh(self, grid: Array, view: View, opacity: float) -> Mesh:
        points = grid.reshape(-1, 3)
        normals = np.cross(*np.gradient(np.nan_to_num(grid), axis=(0, 1))).reshape(-1, 3)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        triangles = grid_triangles(*grid.shape[:2])
        triangles = triangles[np.isfinite(points[triangles]).all(axis=(1, 2))]
        order = np.argsort(points[triangles, :2].sum(axis=1) @ view.toward_camera[:2])
        tones = lit(normals, (np.nan_to_num(self._grid[..., 2]).ravel() / _HEIGHT) ** 0.7, view)
        return Mesh(view.project(np.nan_to_num(points)), triangles[order], tones, 0.94 * opacity)
