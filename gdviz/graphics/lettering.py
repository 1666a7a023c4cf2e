"""Painting a line of text. It is painted once to an image, which is then reused while it fades or moves."""

import math
from functools import lru_cache
from itertools import groupby

import cairo

from gdviz.config.themes import Color
from gdviz.graphics.fonts import EM
from gdviz.graphics.text import Text

_SUBPIXELS = 4


def paint_text(
    pen: "cairo.Context[cairo.ImageSurface]",
    text: Text,
    at: tuple[float, float],
    colors: tuple[Color, ...],
    halo: Color | None,
    opacity: float,
) -> None:
    """`at` is the left end of its baseline, and `colors` has one for each of its pieces."""
    (x, across), (y, down) = (
        divmod(round(side * _SUBPIXELS), _SUBPIXELS) for side in pen.user_to_device(*at)
    )
    scale = round(pen.user_to_device_distance(text.size, 0)[0], 2)
    image, left, top = _image(text, colors, halo, scale, across / _SUBPIXELS, down / _SUBPIXELS)
    matrix = pen.get_matrix()
    pen.identity_matrix()
    pen.set_source_surface(image, x - left, y - top)
    pen.paint_with_alpha(opacity)
    pen.set_matrix(matrix)


@lru_cache(maxsize=384)
def _image(
    text: Text, colors: tuple[Color, ...], halo: Color | None, size: float, across: float, down: float
) -> tuple[cairo.ImageSurface, int, int]:
    """The text at a size in pixels, and where in the image its baseline begins."""
    scale, margin = size / text.size, math.ceil(0.2 * size) + 1
    top = margin + math.ceil(scale * text.ascent)
    width, height = 2 * margin + math.ceil(scale * text.width), top + margin + math.ceil(scale * text.descent)
    image = cairo.ImageSurface(cairo.FORMAT_ARGB32, width, max(height, 1))
    pen = cairo.Context(image)
    pen.set_tolerance(0.2)
    pen.translate(margin + across, top + down)
    pen.scale(max(size, 0.01) / EM, max(size, 0.01) / EM)
    pen.set_line_join(cairo.LINE_JOIN_ROUND)
    outlines = []
    coloured = zip(text.pieces, colors, strict=True)
    for color, pieces in groupby(coloured, lambda pair: pair[1]):
        for (glyph, offset, _), _ in pieces:
            pen.translate(offset, 0)
            pen.append_path(glyph.path)
            pen.translate(-offset, 0)
        outlines.append((pen.copy_path(), color))
        pen.new_path()
    if halo:
        for outline, _ in outlines:
            pen.append_path(outline)
        pen.set_source_rgba(*halo[::-1], 0.8)  # Manim's RGBA array is BGRA to Cairo.
        pen.set_line_width(0.22 * EM)
        pen.set_antialias(cairo.ANTIALIAS_FAST)  # It has the background's colour, so its edge hardly shows.
        pen.stroke()
        pen.set_antialias(cairo.ANTIALIAS_DEFAULT)
    for outline, color in outlines:
        pen.append_path(outline)
        pen.set_source_rgb(*color[::-1])
        pen.fill()
    return image, margin, top
