"""Setting scripts whose letters join or run from right to left, by HarfBuzz and the bidi algorithm."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any
from unicodedata import bidirectional, category

import cairo
import uharfbuzz
from bidi import algorithm

from gdviz.graphics import glyphs
from gdviz.graphics.fonts import FALLBACK_FONT, font_with
from gdviz.graphics.glyphs import Glyph
from gdviz.phrases import Phrase, runs_right_to_left

_FORMULA = "\N{MATHEMATICAL ITALIC SMALL X}"
"""It stands for a formula while the line is ordered, as a letter that runs from left to right."""


def shaped(phrase: Phrase, preferred: str) -> Iterator[tuple[Glyph, str]]:
    """The line's pieces from left to right, each with its role. A piece is a formula, or a run of text."""
    letters = [
        (index, letter)
        for index, span in enumerate(phrase)
        for letter in (_FORMULA if span.math else span.text)
    ]
    fonts, font = [], preferred
    for _, letter in letters:
        if category(letter) not in ("Mn", "Mc", "Cf"):  # A mark stays in the font of its letter.
            font = font_with(letter, preferred) or FALLBACK_FONT
        fonts.append(font)
    places = _from_left_to_right("".join(letter for _, letter in letters))
    for (index, level, font), run in groupby(
        places, lambda each: (letters[each[0]][0], each[1], fonts[each[0]])
    ):
        span, positions = phrase[index], [position for position, _ in run]
        if span.math:
            yield glyphs.formula(span.text), span.role
        else:
            # Joiners have no place of their own in the order, and lie between those that do.
            text = "".join(letter for _, letter in letters[min(positions) : max(positions) + 1])
            yield _outline(text, font, is_reversed=bool(level % 2)), span.role


def _from_left_to_right(text: str) -> list[tuple[int, int]]:
    """Each letter's position in the text, with its level, which is odd where it runs from right to left."""
    strong = [
        bidirectional(letter)
        for letter in text
        if bidirectional(letter) in ("L", "R", "AL") and letter.isalpha()
    ]
    is_an_equation = re.match(rf"{_FORMULA}\s*=", text)
    is_reversed = runs_right_to_left(text) and 2 * strong.count("L") <= len(strong) and not is_an_equation
    # The algorithm's steps, without its last: HarfBuzz mirrors brackets itself.
    storage: Any = algorithm.get_empty_storage() | {
        "base_level": int(is_reversed),
        "base_dir": "LR"[is_reversed],
    }
    # It knows neither isolates nor unassigned letters.
    known = (
        letter if bidirectional(letter) not in ("", "LRI", "RLI", "FSI", "PDI") else " " for letter in text
    )
    algorithm.get_embedding_levels("".join(known), storage)
    for position, letter in enumerate(storage["chars"]):
        letter["position"] = position
    algorithm.explicit_embed_and_overrides(storage, False)
    algorithm.resolve_weak_types(storage, False)
    algorithm.resolve_neutral_types(storage, False)
    opened = []  # The library does not pair brackets, which then may face the same way.
    for letter in storage["chars"]:
        if letter["ch"] in "([{":
            opened.append(letter)
        elif letter["ch"] in ")]}" and opened:
            letter["type"] = opened.pop()["type"]
    algorithm.resolve_implicit_levels(storage, False)
    algorithm.reorder_resolved_levels(storage, False)
    return [(letter["position"], letter["level"]) for letter in storage["chars"]]


def _outline(text: str, file: str, *, is_reversed: bool) -> Glyph:
    font, buffer = glyphs.shaping_font(file), uharfbuzz.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    buffer.direction = "rtl" if is_reversed else "ltr"
    uharfbuzz.shape(font, buffer)
    pen, advance = cairo.Context(cairo.ImageSurface(cairo.FORMAT_A8, 1, 1)), 0
    draw = uharfbuzz.DrawFuncs()
    draw.set_move_to_func(lambda x, y, _: pen.move_to(x, y))
    draw.set_line_to_func(lambda x, y, _: pen.line_to(x, y))
    draw.set_cubic_to_func(lambda *points: pen.curve_to(*points[:6]))  # HarfBuzz converts quadratic ones.
    draw.set_close_path_func(lambda _: pen.close_path())
    for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        pen.set_matrix(cairo.Matrix(1, 0, 0, -1, advance + place.x_offset, -place.y_offset))
        font.draw_glyph(glyph.codepoint, draw, None)
        advance += place.x_advance
    pen.identity_matrix()
    _, top, _, bottom = pen.path_extents()
    return Glyph(pen.copy_path(), float(advance), -top, bottom)
