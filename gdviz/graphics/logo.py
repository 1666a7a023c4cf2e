"""A theme's logo, in the top right corner."""

from PIL import Image

from gdviz.config.themes import Theme
from gdviz.graphics.geometry import Box
from gdviz.graphics.images import bitmap_in, read_image
from gdviz.graphics.marks import Bitmap

_WIDEST, _TALLEST = 220, 76


def logo_image(theme: Theme) -> Image.Image | None:
    if theme.logo is None:
        return None
    return read_image(theme.logo, (4 * _WIDEST, 4 * _TALLEST), f"{theme.source}: cannot read its logo")


def logo_in(room: Box, theme: Theme) -> Bitmap | None:
    if (image := logo_image(theme)) is None:
        return None
    return bitmap_in(Box(room.right - _WIDEST, room.top, room.right, room.top + _TALLEST), image, (1, -1))
