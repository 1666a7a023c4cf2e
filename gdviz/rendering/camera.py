"""The Manim camera that paints panels."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, Self

import cairo
import numpy as np
from manim import Camera, VMobject, color_to_int_rgba

from gdviz.graphics.marks import Mark, Pen
from gdviz.panels.panel import Panel
from gdviz.rendering.places import PanelHolder

Sides = tuple[float, ...]
"""A panel's left, top, right and bottom, in pixels."""


class PanelCamera(Camera):
    """Paints panels straight onto Cairo, and other mobjects as the stock camera does."""

    def __init__(self, **options: Any) -> None:
        self._backdrops: dict[int, tuple[list[Mark], Sides, cairo.Pattern]] = {}
        super().__init__(**options)

    # A lesson has a camera for each of its scenes, so one holds a frame's pixels only while it draws.

    @cached_property
    def pixel_array(self) -> Any:  # type: ignore[override]
        return np.array(self.background)

    def init_background(self) -> None:
        if self.background_image is None:
            color = color_to_int_rgba(self.background_color, self.background_opacity)
            self.background = _plain_frame(self.pixel_width, self.pixel_height, tuple(color))
        else:
            super().init_background()

    def reset(self) -> Self:
        return super().reset() if "pixel_array" in vars(self) else self

    def release_pixels(self) -> None:
        vars(self).pop("pixel_array", None)
        self.pixel_array_to_cairo_context.clear()
        self._backdrops.clear()

    def display_vectorized(self, vmobject: VMobject, ctx: Pen) -> Self:
        if not isinstance(vmobject, PanelHolder):
            return super().display_vectorized(vmobject, ctx)
        for panel, sides, opacity in panels_to_paint(vmobject, ctx):
            # Manim asks for every frame whole, so a backdrop that holds is kept as a transparent image.
            backdrop, action = (layer.marks for layer in panel.layers)
            kept = self._backdrops.get(id(panel))
            if kept is None or kept[0] is not backdrop or kept[1] != sides:
                ctx.push_group()
                paint_marks(panel, sides, backdrop, ctx)
                kept = self._backdrops[id(panel)] = backdrop, sides, ctx.pop_group()
            if opacity < 1:
                ctx.push_group()
            ctx.set_source(kept[2])
            ctx.paint()
            paint_marks(panel, sides, action, ctx)
            if opacity < 1:
                ctx.pop_group_to_source()
                ctx.paint_with_alpha(opacity)
        return self


@lru_cache(maxsize=4)
def _plain_frame(width: int, height: int, color: tuple[int, ...]) -> Any:
    pixels = np.full((height, width), np.array(color, np.uint8).view(np.uint32)[0])
    return pixels.view(np.uint8).reshape(height, width, 4)


def panels_to_paint(holder: PanelHolder, pen: Pen) -> Iterator[tuple[Panel, Sides, float]]:
    """Each panel that shows, with its marks brought up to date, and its opacity."""
    frame_state, whole = holder.frame_state(), float(holder.get_stroke_opacity())
    placed = holder.placed(frame_state)
    corners = holder.from_canvas(np.reshape([each.box for each in placed], (-1, 2, 2)))[..., :2].tolist()
    for (panel, _), (first, last) in zip(placed, corners, strict=True):
        sides = (*pen.user_to_device(*first), *pen.user_to_device(*last))
        if whole and sides[0] != sides[2] and sides[1] != sides[3]:  # An animation may grow it from a point.
            yield panel.seek(frame_state), sides, whole


def paint_marks(panel: Panel, sides: Sides, marks: Iterable[Mark], pen: Pen) -> None:
    left, top, right, bottom = sides
    pen.save()
    pen.identity_matrix()
    pen.new_path()
    pen.rectangle(round(left), round(top), round(right) - round(left), round(bottom) - round(top))
    pen.clip()
    pen.set_tolerance(0.2)
    pen.translate(left, top)
    pen.scale((right - left) / panel.box.width, (bottom - top) / panel.box.height)
    pen.translate(-panel.box.left, -panel.box.top)
    for mark in marks:
        mark.paint(pen, panel.stage.theme)
    pen.restore()
