"""Pictures from the user's files, and pictures that are painted outside a scene."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import cairo
import numpy as np
from PIL import Image, ImageOps

from gdviz.config.themes import Theme
from gdviz.errors import GdvizError
from gdviz.files import digest
from gdviz.graphics.canvas import canvas_size
from gdviz.graphics.fonts import using_font_of
from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import Bitmap, Fill, Pen

_MOST_PIXELS = 50_000_000


class Paintable(Protocol):
    def paint(self, pen: Pen, theme: Theme) -> None: ...


def read_image(path: Path, largest: tuple[int, int], what: str) -> Image.Image:
    """`what` begins the message if it cannot be read."""
    try:
        return _read(path, largest, digest(path))
    except (Image.DecompressionBombError, OSError, ValueError) as error:
        raise GdvizError(f"{what}. Give a PNG, JPEG or WebP of up to 50 megapixels.") from error


@lru_cache(maxsize=4)
def _read(path: Path, largest: tuple[int, int], _content: str | None) -> Image.Image:
    with Image.open(path, formats=["PNG", "JPEG", "WEBP"]) as file:
        if file.width * file.height > _MOST_PIXELS:
            raise ValueError
        image = ImageOps.exif_transpose(file).convert("RGBA")
    image.thumbnail(largest, Image.Resampling.LANCZOS)
    return image


def bitmap_in(room: Box, image: Image.Image, side: tuple[float, float] = (0, 0)) -> Bitmap:
    """As large as fits. The side (1, −1) is the top right corner."""
    size = np.array(image.size) * min(room.width / image.width, room.height / image.height)
    corner = room[:2] + ((room.width, room.height) - size) * np.add(side, 1) / 2
    return Bitmap(np.array(image.convert("RGBa")), Box(*corner, *(corner + size)))


def painted(marks: Iterable[Paintable], size: tuple[int, int], theme: Theme) -> Image.Image:
    """The marks on the theme's background."""
    (width, height), canvas = size, Box(0, 0, *canvas_size(*size))
    pixels = np.zeros((height, width, 4), np.uint8)
    pen = cairo.Context(cairo.ImageSurface.create_for_data(pixels.data, cairo.FORMAT_ARGB32, width, height))
    pen.scale(width / canvas.width, height / canvas.height)
    with using_font_of(theme):
        for mark in (Fill([canvas.corners], "background", smooth=False), *marks):
            mark.paint(pen, theme)
    return Image.fromarray(pixels)
