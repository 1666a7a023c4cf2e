"""The things that a panel can draw. Each paints itself on a Cairo context, in canvas units."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cairo
import numpy as np

from gdviz.arrays import Array, Indices, Pixels
from gdviz.config.themes import Color, Theme
from gdviz.graphics.geometry import Box
from gdviz.graphics.lettering import paint_text
from gdviz.graphics.shading import Tones, paint_mesh
from gdviz.graphics.text import Text

Pen: TypeAlias = "cairo.Context[cairo.ImageSurface]"

FAINTEST = 0.004
DASHED = (9.0, 11.0)


def _polygon(radii: Sequence[float], turn: float) -> Array:
    angles = np.radians(turn) + np.linspace(0, math.tau, len(radii), endpoint=False)
    return np.asarray(np.column_stack([np.sin(angles), -np.cos(angles)]) * np.array(radii)[:, None])


MARKER_OUTLINES = [
    _polygon([1.28] * 4, 45),
    _polygon([1.3] * 4, 0),
    _polygon([1.45] * 3, 0),
    _polygon([1.45] * 3, 180),
    _polygon([1.55, 0.7] * 5, 0),
]


def _set_color(pen: Pen, color: Color, opacity: float) -> None:
    red, green, blue = color
    pen.set_source_rgba(blue, green, red, opacity)  # Manim's RGBA array is BGRA to Cairo.


def _trace(pen: Pen, lines: Sequence[Array], closed: bool) -> None:
    for line in lines:
        pen.new_sub_path()
        list(map(pen.line_to, *line.T.tolist()))
        if closed:
            pen.close_path()


@dataclass(frozen=True, eq=False)
class Stroke:
    lines: Sequence[Array]
    role: str
    width: float
    opacity: float = 1.0
    dash: tuple[float, ...] = ()
    closed: bool = False

    def paint(self, pen: Pen, theme: Theme) -> None:
        _trace(pen, self.lines, self.closed)
        _set_color(pen, theme[self.role], self.opacity)
        pen.set_line_width(self.width)
        pen.set_dash(self.dash)
        pen.set_line_cap(cairo.LINE_CAP_ROUND if self.width > 2 else cairo.LINE_CAP_BUTT)
        pen.set_line_join(cairo.LINE_JOIN_ROUND if self.width > 2 else cairo.LINE_JOIN_BEVEL)
        # On a faint line a pixel wide or more, 16 levels of coverage look the same as 256.
        is_faint = self.opacity < 0.6 or self.role == "grid"
        if is_faint and self.width <= 2 and pen.user_to_device_distance(self.width, 0)[0] >= 1:
            pen.set_antialias(cairo.ANTIALIAS_FAST)
        pen.stroke()
        pen.set_antialias(cairo.ANTIALIAS_DEFAULT)


@dataclass(frozen=True, eq=False)
class Fill:
    """An area. Where two of its outlines overlap there is a hole."""

    outlines: Sequence[Array]
    role: str
    opacity: float = 1.0
    blend: tuple[str, float] | None = None
    """Another role, and how much of it is mixed in."""
    smooth: bool = True
    """Without antialiasing a fill is several times quicker, where its edge will not show."""

    def paint(self, pen: Pen, theme: Theme) -> None:
        _trace(pen, self.outlines, closed=True)
        red, green, blue = theme[self.role]
        if self.blend:
            (r, g, b), share = theme[self.blend[0]], self.blend[1]
            red, green, blue = red + share * (r - red), green + share * (g - green), blue + share * (b - blue)
        _set_color(pen, (red, green, blue), self.opacity)
        pen.set_fill_rule(cairo.FILL_RULE_EVEN_ODD)
        pen.set_antialias(cairo.ANTIALIAS_DEFAULT if self.smooth else cairo.ANTIALIAS_NONE)
        pen.fill()
        pen.set_antialias(cairo.ANTIALIAS_DEFAULT)
        pen.set_fill_rule(cairo.FILL_RULE_WINDING)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Smoothly shaded triangles, painted in order."""

    points: Array
    triangles: Indices
    tones: Tones
    opacity: float = 1.0
    outline: Array | None = None
    """With one, the shading is worked out small, and enlarged within this crisp edge."""

    def paint(self, pen: Pen, theme: Theme) -> None:
        paint_mesh(pen, self.points, self.triangles, self.tones.colors(theme), self.opacity, self.outline)


@dataclass(frozen=True, eq=False)
class Shape:
    """Part of a formula that Manim is animating: cubic curves of four points each, filled and outlined."""

    curves: Array
    color: Color
    filling: float
    edge: float
    opacity: float = 1.0

    def paint(self, pen: Pen, theme: Theme) -> None:
        here = None
        for start, first, second, end in self.curves.tolist():
            if here is None or abs(here[0] - start[0]) + abs(here[1] - start[1]) > 1e-3:
                pen.move_to(*start)
            pen.curve_to(*first, *second, *(here := end))
        _set_color(pen, self.color, self.filling)
        pen.fill_preserve()
        _set_color(pen, self.color, self.opacity)
        pen.set_line_width(self.edge)
        pen.set_dash(())
        pen.stroke()


@dataclass(frozen=True, eq=False)
class Dots:
    centres: Array
    role: str
    radius: float
    opacity: float = 1.0
    edge: float = 0.0
    """The width of a ring in the background's colour, which sets a dot off from what is under it."""
    shape: int = 0
    """A disc, or one of the other markers that tell runs apart."""

    def paint(self, pen: Pen, theme: Theme) -> None:
        centres = self.centres.reshape(-1, 2).tolist()
        ring = [(self.radius + self.edge, "background")] if self.edge else []
        for radius, role in (*ring, (self.radius, self.role)):
            _set_color(pen, theme[role], self.opacity)
            for x, y in centres:
                if self.shape:
                    _trace(pen, [MARKER_OUTLINES[self.shape - 1] * radius + (x, y)], closed=True)
                else:
                    pen.arc(x, y, radius, 0, math.tau)
                pen.fill()


@dataclass(frozen=True, eq=False)
class Label:
    text: Text
    left: float
    baseline: float
    role: str = "text"
    opacity: float = 1.0
    halo: bool = False

    @property
    def box(self) -> Box:
        text = self.text
        return Box(
            self.left, self.baseline - text.ascent, self.left + text.width, self.baseline + text.descent
        )

    def paint(self, pen: Pen, theme: Theme) -> None:
        colors = tuple(theme[role or self.role] for _, _, role in self.text.pieces)
        halo = theme["background"] if self.halo else None
        paint_text(pen, self.text, (self.left, self.baseline), colors, halo, self.opacity)


@dataclass(frozen=True, eq=False)
class Bitmap:
    pixels: Pixels
    """RGBA, with the colours multiplied by the alpha."""
    box: Box
    opacity: float = 1.0
    is_crisp: bool = False
    """Whether each pixel is drawn as a square, and not blended into the next."""

    def paint(self, pen: Pen, theme: Theme) -> None:
        height, width = self.pixels.shape[:2]
        pen.save()
        pen.translate(self.box.left, self.box.top)
        pen.scale(self.box.width / width, self.box.height / height)
        pen.set_source_surface(
            cairo.ImageSurface.create_for_data(self.pixels.data, cairo.FORMAT_ARGB32, width, height)
        )
        if self.is_crisp:
            pen.get_source().set_filter(cairo.FILTER_NEAREST)
        pen.paint_with_alpha(self.opacity)
        pen.restore()


@dataclass(frozen=True, eq=False)
class Within:
    """Marks that are cut off at a box, and fade as one."""

    box: Box
    marks: Sequence["Mark"]
    opacity: float = 1.0

    def paint(self, pen: Pen, theme: Theme) -> None:
        pen.save()
        # On whole pixels Cairo clips for next to nothing.
        corners = [
            round(side) for corner in (self.box[:2], self.box[2:]) for side in pen.user_to_device(*corner)
        ]
        matrix = pen.get_matrix()
        pen.identity_matrix()
        pen.rectangle(corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1])
        pen.clip()
        pen.set_matrix(matrix)
        if self.opacity < 1:
            pen.push_group()
        for mark in self.marks:
            if mark.opacity > FAINTEST:
                mark.paint(pen, theme)
        if self.opacity < 1:
            pen.pop_group_to_source()
            pen.paint_with_alpha(self.opacity)
        pen.restore()


Mark = Stroke | Fill | Mesh | Shape | Dots | Label | Bitmap | Within


def label(
    text: Text,
    at: Sequence[float] | Array,
    side: Sequence[float] | Array = (0, 0),
    role: str = "text",
    opacity: float = 1.0,
    halo: bool = False,
) -> Label:
    """Text beside a point: (1, 0) is to its right, (0, −1) above it, (0, 0) centred on it."""
    capitals = 0.73 * text.size
    left = at[0] + (side[0] - 1) * text.width / 2
    return Label(text, float(left), float(at[1] + (side[1] + 1) * capitals / 2), role, opacity, halo)


def arrow(start: Array, end: Array, role: str, opacity: float = 1.0, width: float = 6.0) -> list[Mark]:
    length = float(np.hypot(*(end - start)))
    if length < 2:
        return []
    along = (end - start) / length
    head = min(4.2 * width, 0.75 * length)
    across = np.array([-along[1], along[0]]) * head * 0.48
    neck = end - head * along
    shaft = Stroke([np.array([start, neck])], role, min(width, head / 2.5), opacity)
    return [shaft, Fill([np.array([end, neck + across, neck - across])], role, opacity)]


def cross(at: Array, opacity: float, reach: float = 11.0) -> Stroke:
    """The mark of the minimum."""
    arms = reach * np.array([[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]])
    return Stroke(list(at + arms), "text", 4, opacity)


def dots_of(
    places: Array, sizes: Array, role: str, opacity: float, edge: float, shape: int = 0
) -> Iterator[Dots]:
    """Dots of several sizes, the large ones first."""
    for size in np.unique(sizes[sizes > 0])[::-1].tolist():
        yield Dots(places[sizes == size], role, size, opacity, edge, shape)
