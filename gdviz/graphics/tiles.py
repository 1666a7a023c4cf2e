"""Small square images, drawn pixel by pixel, and how to lay out several."""

import math
from collections.abc import Iterator

import numpy as np
from contourpy import contour_generator
from PIL import Image

from gdviz.arrays import Array
from gdviz.config.themes import Theme
from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import Bitmap, Mark, Stroke


def tile_colors(values: Array, theme: Theme, roles: tuple[str, str]) -> Array:
    """Values from −1 to 1 as a square of RGB colours. The first role is for those over zero."""
    shares = np.clip(values, -1, 1).reshape(math.isqrt(len(values)), -1, 1)
    tints = np.where(shares > 0, theme[roles[0]], theme[roles[1]])
    return np.asarray(theme["background"] + np.abs(shares) * (tints - theme["background"]))


def dark_and_bright(theme: Theme) -> list[str]:
    """The roles for a pixel's lowest and highest value, so that bright means high in any theme."""
    return sorted(("background", "text"), key=lambda role: sum(theme[role]))


def grey_colors(brightness: Array, theme: Theme) -> Array:
    dark, bright = (np.array(theme[role]) for role in dark_and_bright(theme))
    return np.asarray(dark + brightness.reshape(math.isqrt(len(brightness)), -1, 1) * (bright - dark))


def tile(colors: Array, box: Box, opacity: float) -> Iterator[Mark]:
    pixels = (255 * np.insert(colors, 3, 1, axis=-1)).round().astype(np.uint8)
    yield Bitmap(pixels, box, opacity, is_crisp=True)
    yield Stroke([box.corners], "axis", 2, opacity, closed=True)


def outline(values: Array, box: Box) -> list[Array]:
    """Smooth lines round the brighter parts of an image."""
    square = values.reshape(math.isqrt(len(values)), -1).astype(np.float32)
    smooth = np.pad(
        np.asarray(Image.fromarray(square).resize((64, 64), Image.Resampling.BICUBIC)),
        1,
        constant_values=values.min(),
    )
    lines = contour_generator(
        np.linspace(box.left, box.right, 66), np.linspace(box.top, box.bottom, 66), smooth
    )
    return [np.asarray(line, float) for line in lines.lines((values.min() + values.max()) / 2)]


def tile_boxes(
    count: int, room: Box, below: float, largest: float = 330, least_pitch: float = 0
) -> list[Box]:
    """As large as they can be, in rows of equal length, each with `below` for words under it."""

    def side_for(columns: int) -> float:
        rows, pitch = -(-count // columns), room.width / columns
        side = min(pitch / 1.12, (room.height / rows - below) / 1.08, largest)
        return (
            side
            - 1000 * (pitch < least_pitch and columns > 1)
            - 0.01 * (columns * rows - count)
            - 1e-4 * rows
        )

    def merit(columns: int) -> tuple[float, int]:
        """A full last row is worth somewhat smaller images."""
        return side_for(columns) * (0.85 if count % columns else 1), columns

    columns = max(range(1, count + 1), key=merit)
    rows, side = -(-count // columns), max(side_for(columns), 8)
    pitch = np.array([max(1.12 * side, least_pitch), 1.08 * side + below])
    first = room.centre - pitch * (columns - 1, rows - 1) / 2 - (side / 2, side / 2 + below / 2)
    corners = (first + pitch * (index % columns, index // columns) for index in range(count))
    return [Box(*corner, *(corner + side)) for corner in corners]
