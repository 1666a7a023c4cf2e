"""Outlines of letters and formulas.

The usual fonts come with matplotlib, so they make a clip the same on every machine, and need no LaTeX.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import cairo
import matplotlib
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font, Kerning, LoadFlags
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextToPath

from gdviz.graphics.fonts import EM, USUAL_FONT, font_with, opened

_MATH_SCALE = 1.16
"""Computer Modern's letters are small beside DejaVu's."""
_MATH_BEARING = 45
_TEXT_TO_PATH = TextToPath()
"""Not matplotlib's shared one, which remembers formulas that were set with the user's settings."""
_USUAL_FONT_SETTINGS = {
    name: value
    for name, value in matplotlib.rcParamsDefault.items()
    if name.startswith(("font.", "mathtext.", "text."))
}


@dataclass(frozen=True, eq=False)
class Glyph:
    path: cairo.Path
    advance: float
    ascent: float
    descent: float
    thin: bool = False


def _font(character: str, preferred: str) -> FT2Font:
    font = opened(font_with(character, preferred) or USUAL_FONT)
    assert font
    return font


@cache
def letter(character: str, preferred: str) -> Glyph:
    font = _font(character, preferred)
    font.clear()
    metrics = font.load_glyph(font.get_char_index(ord(character)), LoadFlags.NO_HINTING)
    return _glyph(Outline(*font.get_path()), metrics.linearHoriAdvance / 65536)


@cache
def kerning(first: str, second: str, preferred: str) -> float:
    if (font := _font(first, preferred)) is not _font(second, preferred):
        return 0.0
    left, right = font.get_char_index(ord(first)), font.get_char_index(ord(second))
    return float(font.get_kerning(left, right, Kerning.UNFITTED)) / 64


@lru_cache(maxsize=512)
def formula(source: str) -> Glyph:
    """A whole mathtext formula as one glyph."""
    with matplotlib.rc_context(_USUAL_FONT_SETTINGS):
        font = FontProperties(family="DejaVu Sans", math_fontfamily="cm")
        points, codes = _TEXT_TO_PATH.get_text_path(font, f"${source}$", ismath=True)
    vertices = np.array(points, dtype=float) * EM * _MATH_SCALE / _TEXT_TO_PATH.FONT_SCALE
    ink = vertices[np.asarray(codes) != Outline.CLOSEPOLY, 0]
    vertices[:, 0] += _MATH_BEARING - ink.min()
    return _glyph(Outline(vertices, codes), float(np.ptp(ink)) + 2 * _MATH_BEARING, thin=True)


def _glyph(outline: Outline, advance: float, *, thin: bool = False) -> Glyph:
    pen = cairo.Context(cairo.ImageSurface(cairo.FORMAT_A8, 1, 1))
    for numbers, code in outline.iter_segments(simplify=False, remove_nans=False):
        points = (numbers.reshape(-1, 2) * (1, -1)).ravel().tolist()
        if code == Outline.MOVETO:
            pen.move_to(*points)
        elif code == Outline.LINETO:
            pen.line_to(*points)
        elif code == Outline.CURVE3:  # Cairo has only cubic curves.
            (x, y), (cx, cy, ex, ey) = pen.get_current_point(), points
            pen.curve_to((x + 2 * cx) / 3, (y + 2 * cy) / 3, (ex + 2 * cx) / 3, (ey + 2 * cy) / 3, ex, ey)
        elif code == Outline.CURVE4:
            pen.curve_to(*points)
        else:
            pen.close_path()
    _, top, _, bottom = pen.path_extents()
    return Glyph(pen.copy_path(), float(advance), -top, bottom, thin)
