"""A theme's logo, in the top right corner."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from gdviz.config.themes import Theme
from gdviz.errors import GdvizError
from gdviz.files import digest
from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import Bitmap

_WIDEST, _TALLEST = 220, 76
_MOST_PIXELS = 50_000_000


def logo_image(theme: Theme) -> Image.Image | None:
    try:
        return _read(theme.logo, digest(theme.logo)) if theme.logo else None
    except (Image.DecompressionBombError, OSError, ValueError) as error:
        raise GdvizError(
            f"{theme.source}: cannot read its logo. Give a PNG, JPEG or WebP of up to 50 megapixels."
        ) from error


@lru_cache(maxsize=4)
def _read(path: Path, _content: str | None) -> Image.Image:
    with Image.open(path, formats=["PNG", "JPEG", "WEBP"]) as file:
        if file.width * file.height > _MOST_PIXELS:
            raise ValueError
        image = ImageOps.exif_transpose(file).convert("RGBA")
    image.thumbnail((4 * _WIDEST, 4 * _TALLEST), Image.Resampling.LANCZOS)
    return image


def logo_in(room: Box, theme: Theme) -> Bitmap | None:
    if (image := logo_image(theme)) is None:
        return None
    scale = min(_WIDEST / image.width, _TALLEST / image.height)
    box = Box(room.right - scale * image.width, room.top, room.right, room.top + scale * image.height)
    return Bitmap(np.array(image.convert("RGBa")), box)
