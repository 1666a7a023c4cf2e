"""Painting a convex bowl: its inside, and over that the near wall, which lets the rest show through."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.graphics.geometry import convex_region, split_line
from gdviz.graphics.marks import Mark, Mesh, Stroke
from gdviz.graphics.projection import View
from gdviz.graphics.shading import Tones, grid_triangles, lit

_OPACITY = 0.86


def _hull(cloud: Array, rim: Array) -> Array:
    """The cloud's farthest point in many directions, among them those that pick each corner of the rim."""
    edges = np.roll(rim, -1, axis=0) - rim
    edges /= np.hypot(*edges.T)[:, None] + 1e-12
    along = edges + np.roll(edges, 1, axis=0)
    normals = np.arctan2(along[:, 0], -along[:, 1])
    angles = np.sort(np.concatenate([normals, normals + np.pi, np.arange(120) * np.pi / 60]) % (2 * np.pi))
    farthest = (np.column_stack([np.cos(angles), np.sin(angles)]) @ cloud.T).argmax(axis=1)
    return np.asarray(cloud[farthest[farthest != np.roll(farthest, 1)]])


class BowlImage:
    """A bowl as one view sees it. `rings` go from the bottom to the rim, in world coordinates."""

    def __init__(self, rings: Array, view: View, grown: float = 1.0) -> None:
        self._view = view
        # It grows from the bottom up. Each ring then stands for a lower one.
        reach = grown * np.arange(len(rings))
        whole = np.minimum(reach.astype(int), len(rings) - 2)
        self._rings = rings[whole] + (reach - whole)[:, None, None] * (rings[whole + 1] - rings[whole])
        self._heights = reach / (len(rings) - 1)
        flat = view.project(self._rings)
        self.rim = flat[-1]
        self.outline = _hull(flat.reshape(-1, 2), self.rim)
        self._in_opening = convex_region(self.rim, 1.5)

    def hides(self, points: Array) -> Mask:
        """Which points on or in the bowl, in world coordinates, are behind its near wall."""
        return ~self._in_opening(self._view.project(points))

    def _mesh(self, opacity: float) -> Mesh:
        rings, heights = self._rings[::2, ::2], self._heights[::2]
        around = np.roll(rings, -1, axis=1) - np.roll(rings, 1, axis=1)
        inward = np.cross(np.gradient(rings, axis=0), around)
        inward[0] = (0, 0, 1)
        inward *= np.sign(inward[..., 2:]) / (np.linalg.norm(inward, axis=-1, keepdims=True) + 1e-300)
        points, normals = self._view.project(rings).reshape(-1, 2), inward.reshape(-1, 3)
        heights = np.repeat(heights, rings.shape[1]) ** 1.2
        triangles = grid_triangles(*rings.shape[:2], closed=True)
        is_inside = normals[triangles].sum(axis=1) @ self._view.toward_camera > 0
        # The outer wall overhangs, so it is lit as if it were more upright.
        outward = -normals * (1, 1, 0.35)
        outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-300
        sides = lit(normals, heights, self._view), lit(outward, 0.8 * heights, self._view)
        return Mesh(
            np.vstack([points, points]),
            np.vstack([triangles[is_inside], triangles[~is_inside] + len(points)]),
            Tones(*map(np.concatenate, zip(*sides, strict=True))),
            _OPACITY * opacity,
            self.outline,
        )

    def marks(self, contours: Array, opacity: float) -> Iterator[Mark]:
        yield self._mesh(opacity)
        seen, unseen = list[Array](), list[Array]()
        for ring in contours[contours[:, 0, 2] < self._rings[-1, 0, 2] - 1e-6]:
            line = self._view.project(np.vstack([ring, ring[:1]]))
            # On the canvas a ring's near half runs one way, and its far half the other.
            is_far = np.gradient(line[:, 0]) * _turning(line) > 0
            parts = split_line(line, is_far & ~self._in_opening(line))
            seen, unseen = seen + parts[0], unseen + parts[1]
        yield Stroke(unseen, "mesh", 1.5, 0.12 * opacity)
        yield Stroke(seen, "mesh", 1.7, 0.34 * opacity)
        yield Stroke([self.outline], "loss", 2.2, 0.7 * opacity, closed=True)
        yield Stroke([self.rim], "loss", 4, opacity, closed=True)


def _turning(ring: Array) -> float:
    """Positive if it runs clockwise on the canvas."""
    return float(ring[:-1, 0] @ ring[1:, 1] - ring[:-1, 1] @ ring[1:, 0])
