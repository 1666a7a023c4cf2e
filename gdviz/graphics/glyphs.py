"""Outlines of letters and formulas.

Formulas are set in the usual face and its italic, so that their digits and signs match their letters.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import cairo
import matplotlib
import numpy as np
import uharfbuzz
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextToPath

from gdviz.graphics.fonts import (
    EM,
    FALLBACK_FONT,
    ITALIC_FONT,
    USUAL_FONT,
    USUAL_SCALE,
    em_of,
    font_with,
    opened,
)

_MATH_BEARING = 40
_TEXT_TO_PATH = TextToPath()
"""Not matplotlib's shared one, which remembers formulas that were set with the user's settings."""
_USUAL_FONT_SETTINGS: Any = {
    name: value
    for name, value in matplotlib.rcParamsDefault.items()
    if name.startswith(("font.", "mathtext.", "text."))
} | {
    **{
        f"mathtext.{style}": FontProperties(
            fname=ITALIC_FONT if style in ("it", "cal", "bfit") else USUAL_FONT
        ).get_fontconfig_pattern()
        for style in ("rm", "it", "bf", "bfit", "sf", "tt", "cal")
    },
    "mathtext.fallback": "stixsans",
}


@dataclass(frozen=True, eq=False)
class Glyph:
    path: cairo.Path
    advance: float
    ascent: float
    descent: float


def _font(character: str, preferred: str) -> FT2Font:
    font = opened(font_with(character, preferred) or FALLBACK_FONT)
    assert font
    return font


@cache
def letter(character: str, preferred: str) -> Glyph:
    font = _font(character, preferred)
    font.clear()
    metrics = font.load_glyph(font.get_char_index(ord(character)), LoadFlags.NO_HINTING)
    return _glyph(Outline(*font.get_path()), metrics.linearHoriAdvance / 65536)


@cache
def shaping_font(file: str) -> Any:
    font = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(file)))
    font.scale = em_of(file), em_of(file)
    return font


@cache
def kerning(first: str, second: str, preferred: str) -> float:
    if (file := font_with(first, preferred)) is None or file != font_with(second, preferred):
        return 0.0
    font, pair = shaping_font(file), uharfbuzz.Buffer()
    pair.add_str(first + second)
    pair.guess_segment_properties()
    uharfbuzz.shape(font, pair, {"liga": False, "calt": False})
    alone = sum(font.get_glyph_h_advance(glyph.codepoint) for glyph in pair.glyph_infos)
    return float(sum(place.x_advance for place in pair.glyph_positions) - alone)


@lru_cache(maxsize=512)
def formula(source: str) -> Glyph:
    """A whole mathtext formula as one glyph."""
    source = re.sub(
        r"\\(?:theta|phi|kappa)(?![a-z])", r"{\\mathrm{\g<0>}}", source
    )  # Its italic ones are ϑ, ϕ and ϰ.
    with matplotlib.rc_context(_USUAL_FONT_SETTINGS):
        font = FontProperties(fname=USUAL_FONT, math_fontfamily="custom")
        points, codes = _TEXT_TO_PATH.get_text_path(font, f"${source}$", ismath=True)
    vertices = np.array(points, dtype=float) * EM * USUAL_SCALE / _TEXT_TO_PATH.FONT_SCALE
    ink = vertices[np.asarray(codes) != Outline.CLOSEPOLY, 0]
    vertices[:, 0] += _MATH_BEARING - ink.min()
    return _glyph(Outline(vertices, codes), float(np.ptp(ink)) + 2 * _MATH_BEARING)


def _glyph(outline: Outline, advance: float) -> Glyph:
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
    return Glyph(pen.copy_path(), float(advance), -top, bottom)
