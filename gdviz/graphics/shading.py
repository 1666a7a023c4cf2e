"""Lighting a surface, and painting it smoothly. Cairo's own mesh gradients are too slow for that."""

import math
from typing import NamedTuple

import cairo
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import IdentityTransform
from PIL import Image

from gdviz.arrays import Array, Indices
from gdviz.config.themes import Theme
from gdviz.graphics.projection import View

_LIGHT = np.array([-0.62, 0.55, 0.56])
"""Rightward, toward the camera and upward. It turns with the camera, so no side is left in the dark."""
_ENLARGEMENT, _SMALLEST_IMAGE = 4, 120


class Tones(NamedTuple):
    """For each point of a surface, from 0 to 1."""

    heights: Array
    shades: Array
    glints: Array

    def colors(self, theme: Theme) -> Array:
        valley, rim, shade = (np.array(theme[role]) for role in ("valley", "rim", "shade"))
        colors = valley + self.heights[:, None] * (rim - valley)
        colors += self.shades[:, None] * (shade - colors)
        return np.asarray(colors + self.glints[:, None] * (1 - colors))


def lit(normals: Array, heights: Array, view: View) -> Tones:
    """`normals` have length 1, and point out of the side that is seen."""
    angle = math.radians(view.azimuth)
    light = _LIGHT @ [
        [-math.sin(angle), math.cos(angle), 0],
        [math.cos(angle), math.sin(angle), 0],
        [0, 0, 1],
    ]
    halfway = light + view.toward_camera
    glints = np.maximum(normals @ halfway / np.linalg.norm(halfway), 0) ** 16
    return Tones(heights, 0.78 * np.clip((0.9 - normals @ light) / 1.35, 0, 1), 0.2 * glints)


def grid_triangles(rows: int, columns: int, *, closed: bool = False) -> Indices:
    """Two for each cell of a grid of points. If it is `closed`, the last column joins the first."""
    grid = np.arange(rows * columns).reshape(rows, columns)
    grid = np.column_stack([grid, grid[:, 0]]) if closed else grid
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def paint_mesh(
    pen: "cairo.Context[cairo.ImageSurface]",
    points: Array,
    triangles: Indices,
    colors: Array,
    opacity: float,
    outline: Array | None,
) -> None:
    if not len(triangles):
        return
    left, top, right, bottom = pen.clip_extents()
    corners = points[triangles]
    low = np.maximum(corners.min(axis=(0, 1)) - 8, (left, top))
    high = np.minimum(corners.max(axis=(0, 1)) + 8, (right, bottom))
    if (high <= low).any():
        return
    scale = pen.user_to_device_distance(1, 0)[0]
    if outline is not None:
        scale = max(scale / _ENLARGEMENT, min(scale, _SMALLEST_IMAGE / float((high - low).max())))
    # The image begins on a whole pixel, which keeps it steady in motion and quick to paint.
    low = np.array(pen.device_to_user(*np.floor(pen.user_to_device(*low))))
    width, height = (math.ceil(side * scale) + 1 for side in high - low)
    renderer = RendererAgg(width, height, 72)
    pixels = np.asarray(renderer.buffer_rgba())
    if outline is not None:  # The enlargement then has a colour to blend with at its edge.
        pixels.view(np.uint32)[:] = np.append(255 * colors.mean(axis=0), 255).astype(np.uint8).view(np.uint32)
    opaque = np.column_stack([colors, np.ones(len(colors))])
    upright = (corners - low) * (scale, -scale) + (0, height)
    renderer.draw_gouraud_triangles(renderer.new_gc(), upright, opaque[triangles], IdentityTransform())
    if outline is None:  # Cairo wants colours that are multiplied by their alpha.
        pixels = np.array(Image.fromarray(pixels).convert("RGBa"))
    image = cairo.ImageSurface.create_for_data(pixels.data, cairo.FORMAT_ARGB32, width, height)
    pen.save()
    if outline is not None:
        list(map(pen.line_to, *outline.T.tolist()))
        pen.set_antialias(cairo.ANTIALIAS_NONE)  # A line is drawn over this edge.
        pen.clip()
    pen.translate(*low)
    pen.scale(1 / scale, 1 / scale)
    pen.set_source_surface(image)
    pen.get_source().set_filter(cairo.FILTER_NEAREST if outline is None else cairo.FILTER_BILINEAR)
    pen.paint_with_alpha(opacity)
    pen.restore()
