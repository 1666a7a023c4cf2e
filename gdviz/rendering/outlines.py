"""gdviz's marks and formulas as ordinary Manim mobjects."""

from collections.abc import Callable, Iterator

import cairo
import numpy as np
from manim import WHITE, Circle, ManimColor, ParsableManimColor, VGroup, VMobject

from gdviz.arrays import Array
from gdviz.config.themes import Theme
from gdviz.errors import GdvizError
from gdviz.graphics import glyphs
from gdviz.graphics.fonts import EM
from gdviz.graphics.glyphs import Glyph
from gdviz.graphics.marks import MARKER_OUTLINES, Dots, Fill, Label, Mark, Stroke

_WIDTHS_A_UNIT = 100
"""Manim measures a stroke's width in hundredths of its unit of length."""


class MathText(VGroup):
    """A formula in matplotlib's mathtext, which needs no LaTeX. Each symbol is a submobject."""

    def __init__(self, source: str, color: ParsableManimColor = WHITE, font_size: float = 48) -> None:
        try:
            glyph = glyphs.formula(source)
        except ValueError as error:
            raise GdvizError(
                f"MathText cannot set '{source}': {str(error).strip().splitlines()[-1]}"
            ) from None
        scale = font_size / 96 / EM
        super().__init__(*_symbols(glyph, lambda points: points @ [[scale, 0, 0], [0, -scale, 0]]))
        # Computer Modern's hairlines would vanish in a blog column without the stroke.
        self.set_fill(color, 1).set_stroke(color, font_size / 48).center()


def mobjects_of(
    mark: Mark, theme: Theme, from_canvas: Callable[[Array], Array], unit: float
) -> Iterator[VMobject]:
    """`unit` is a canvas unit's length in Manim. Shading is left out, and its outline stands for it."""

    def filled(shape: VMobject, role: str) -> VMobject:
        return shape.set_fill(ManimColor.from_rgb(theme[role]), mark.opacity).set_stroke(width=0)

    def polyline(points: Array, closed: bool) -> VMobject:
        return VMobject().set_points_as_corners(
            from_canvas(np.vstack([points, points[:1]]) if closed else points)
        )

    if isinstance(mark, Stroke):
        color, width = ManimColor.from_rgb(theme[mark.role]), mark.width * unit * _WIDTHS_A_UNIT
        for line in (line for line in mark.lines if len(line) > 1):
            yield polyline(line, mark.closed).set_stroke(color, width, mark.opacity)
    elif isinstance(mark, Fill) and mark.smooth and not mark.blend:
        yield from (filled(polyline(outline, True), mark.role) for outline in mark.outlines if len(outline))
    elif isinstance(mark, Dots):
        for centre in mark.centres.reshape(-1, 2):
            if mark.shape:
                yield filled(
                    polyline(centre + mark.radius * MARKER_OUTLINES[mark.shape - 1], True), mark.role
                )
            else:
                yield filled(Circle(mark.radius * unit).move_to(from_canvas(centre)), mark.role)
    elif isinstance(mark, Label):
        scale = mark.text.size / EM
        for glyph, offset, role in mark.text.pieces:
            origin = np.array([mark.left + offset * scale, mark.baseline])
            symbols = _symbols(glyph, lambda points, origin=origin: from_canvas(origin + points * scale))  # type: ignore[misc]
            yield from (filled(symbol, role or mark.role) for symbol in symbols)


def _symbols(glyph: Glyph, place: Callable[[Array], Array]) -> list[VMobject]:
    """Each outer contour with its holes, from left to right."""
    contours = sorted(_contours(glyph.path), key=lambda contour: -abs(_area(contour)))
    symbols: list[list[Array]] = []
    for contour in contours:
        if owner := next((each for each in reversed(symbols) if _is_hole(contour, each[0])), None):
            owner.append(contour)
        else:
            symbols.append([contour])
    symbols.sort(key=lambda symbol: symbol[0][:, 0].min())
    return [VMobject().set_points(place(np.vstack(symbol))) for symbol in symbols]


def _contours(path: cairo.Path) -> list[Array]:
    """As cubic curves of four points each, which is how Manim holds a path."""
    contours: list[list[Array]] = []
    start = here = np.zeros(2)
    for kind, numbers in path:
        points = np.reshape(numbers, (-1, 2))
        if kind == cairo.PathDataType.MOVE_TO:
            start = here = points[0]
            contours.append([])
            continue
        if kind == cairo.PathDataType.CURVE_TO:
            contours[-1].append(np.vstack([here, points]))
        else:
            contours[-1].append(np.linspace(here, points[0] if len(points) else start, 4))
        here = contours[-1][-1][-1]
    return [np.vstack(curves) for curves in contours if curves]


def _area(contour: Array) -> float:
    """Its sign tells which way the contour runs."""
    x, y = contour.T
    return float(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def _is_hole(contour: Array, outer: Array) -> bool:
    is_within = ((contour >= outer.min(axis=0)) & (contour <= outer.max(axis=0))).all()
    return bool(is_within and _area(contour) * _area(outer) < 0)
