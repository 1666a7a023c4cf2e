"""Painting a convex bowl.

Seen from above, a higher point of any surface is nearer the camera than a lower one on the same
ray. So the inside of a bowl is its level curves, filled from the rim down, and the near wall is
what is left of the outline outside the rim. That takes some fifty fills, not thousands of faces.
"""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.graphics.geometry import convex_region
from gdviz.graphics.marks import Fill, Mark, Stroke
from gdviz.graphics.projection import View

_MERIDIANS = 12


def _hull(cloud: Array, rim: Array) -> Array:
    """The cloud's farthest point in many directions, among them those that pick each corner of the rim."""
    edges = np.roll(rim, -1, axis=0) - rim
    edges /= np.hypot(*edges.T)[:, None] + 1e-12
    along = edges + np.roll(edges, 1, axis=0)
    normals = np.arctan2(along[:, 0], -along[:, 1])
    angles = np.sort(np.concatenate([normals, normals + np.pi]) % (2 * np.pi))
    farthest = (np.column_stack([np.cos(angles), np.sin(angles)]) @ cloud.T).argmax(axis=1)
    return np.asarray(cloud[farthest[farthest != np.roll(farthest, 1)]])


class BowlImage:
    """A bowl as one view sees it. `rings` go from the bottom to the rim, in world coordinates."""

    def __init__(self, rings: Array, view: View, grown: float = 1.0) -> None:
        self._view, self._count = view, len(rings)
        reach = grown * (len(rings) - 1)
        whole = min(int(reach), len(rings) - 2)
        top = rings[whole] + (reach - whole) * (rings[whole + 1] - rings[whole])
        self._top = float(top[0, 2])
        self._rings = view.project(np.concatenate([rings[: whole + 1], top[None]]))
        self.rim = self._rings[-1]
        self.outline = _hull(self._rings[::-2].reshape(-1, 2), self.rim)
        self._in_opening, self._in_outline = convex_region(self.rim, 1.5), convex_region(self.outline)

    def hides(self, points: Array) -> Mask:
        """Which points on or in the bowl, in world coordinates, are behind its near wall."""
        return ~self._in_opening(self._view.project(points))

    def hides_floor(self, points: Array) -> Mask:
        """Which points under the bowl, already projected, are behind it."""
        return self._in_outline(points)

    def marks(self, contours: Array, opacity: float) -> Iterator[Mark]:
        rings = self._rings
        for index in range(len(rings) - 1, -1, -1):
            height = (index + 1) / self._count
            ring = rings[index] if index == len(rings) - 1 else rings[index, ::2]
            # The middle is left out, because lower rings will cover it.
            hole = [rings[index - 1, ::8]] if index > 12 and opacity == 1 else []
            yield Fill([ring, *hole], "valley", opacity, blend=("rim", height**1.35), smooth=False)
        left, right = self.rim[:, 0].min(), self.rim[:, 0].max()
        # The light is on the left, so it falls on the right of the inside and the left of the outside.
        inner_shade = (
            (left, 0.5),
            (0.7 * left + 0.3 * right, 0.2),
            (0.3 * left + 0.7 * right, 0.0),
        )
        shaded = np.minimum(self.rim, (inner_shade[-1][0], np.inf))
        yield Fill([shaded], "shade", opacity, ramp=inner_shade, smooth=False)
        lines = self._view.project(contours[contours[:, 0, 2] < self._top])
        yield Stroke(
            list(rings[::-3, :: rings.shape[1] // _MERIDIANS].swapaxes(0, 1)), "mesh", 1.3, 0.16 * opacity
        )
        yield Stroke(list(lines), "mesh", 1.7, 0.42 * opacity, closed=True)
        wall = [self.outline, self.rim]
        yield Fill(wall, "wall", opacity, smooth=False)
        yield Fill(wall, "shade", opacity, ramp=((left, 0.0), (right, 0.75)), smooth=False)
        yield Stroke([self.outline], "loss", 2, 0.55 * opacity, closed=True)
        yield Stroke([self.rim], "loss", 3.5, opacity, closed=True)
