"""The Manim camera that paints panels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import cairo
import numpy as np
from manim import Camera, VMobject

from gdviz.arrays import Pixels
from gdviz.graphics.marks import Fill, Mark, Pen
from gdviz.panels.panel import Panel, PanelHolder


@dataclass
class _Painted:
    """What a panel's part of the frame holds."""

    backdrop: list[Mark] | None = None
    action: list[Mark] | None = None
    opacity: float = 1.0
    was_reused: bool = False
    under_action: Pixels | None = None


class PanelCamera(Camera):
    """Paints panels straight onto Cairo, and other mobjects as the stock camera does."""

    pixel_array: Any  # Manim declares 64-bit integers, and makes bytes.

    def __init__(self, **options: Any) -> None:
        self._painted: dict[int, _Painted] = {}
        self._places: dict[int, tuple[float, ...]] = {}
        self._backdrops: dict[int, tuple[list[Mark], tuple[float, ...], cairo.Pattern]] = {}
        super().__init__(**options)

    def display_vectorized(self, vmobject: VMobject, ctx: Pen) -> Self:
        if not isinstance(vmobject, PanelHolder):
            return super().display_vectorized(vmobject, ctx)
        panel, opacity = vmobject.to_paint()
        if not opacity:
            return self
        # Manim asks for every frame whole, so a backdrop that holds is kept as a transparent image.
        backdrop, action = (layer.marks for layer in panel.layers)
        place, kept = self._sides(vmobject, ctx), self._backdrops.get(id(panel))
        if kept is None or kept[0] is not backdrop or kept[1] != place:
            ctx.push_group()
            self._paint(panel, place, backdrop, ctx)
            kept = self._backdrops[id(panel)] = backdrop, place, ctx.pop_group()
        if opacity < 1:
            ctx.push_group()
        ctx.set_source(kept[2])
        ctx.paint()
        self._paint(panel, place, action, ctx)
        if opacity < 1:
            ctx.pop_group_to_source()
            ctx.paint_with_alpha(opacity)
        return self

    def reset(self) -> Self:
        self._painted.clear()
        return super().reset()

    def refresh(self, panels: Sequence[Panel]) -> bool:
        """Repaint what has changed, and say whether anything had. Only empty panels may overlap others."""
        assert self.background is not None
        pen, changed = self.get_cairo_context(self.pixel_array), False
        places = {id(panel): self._sides(panel, pen) for panel in panels}
        if places != self._places:
            self.reset()
            self._places, changed = places, True
        for panel, place in zip(panels, places.values(), strict=True):
            painted = self._painted.setdefault(id(panel), _Painted())
            backdrop, action = (layer.marks for layer in panel.layers)
            holds = painted.backdrop is backdrop and painted.action is action
            is_empty = not (backdrop or action or painted.backdrop or painted.action)
            if is_empty or (holds and painted.opacity == panel.opacity_on_page):
                continue
            left, top, right, bottom = (round(side) for side in place)
            area = (slice(top, bottom), slice(left, right))
            if painted.backdrop is backdrop and painted.under_action is not None:
                self.pixel_array[area] = painted.under_action
            else:
                self.pixel_array.view(np.uint32)[area] = self.background[0, 0].view(np.uint32)[0]
                self._paint(panel, place, backdrop, pen)
                # A backdrop that changes in every frame, as in an orbit, is not worth a copy.
                lasts = painted.backdrop is backdrop or painted.was_reused
                painted.under_action = self.pixel_array[area].copy() if lasts else None
            self._paint(panel, place, action, pen)
            if panel.opacity_on_page < 1 and (backdrop or action):
                corners = [panel.box.inset(-9, -9, -9, -9).corners]
                self._paint(
                    panel, place, [Fill(corners, "background", 1 - panel.opacity_on_page, smooth=False)], pen
                )
            painted.was_reused = painted.backdrop is backdrop
            painted.backdrop, painted.action, changed = backdrop, action, True
            painted.opacity = panel.opacity_on_page
        return changed

    def _sides(self, panel: PanelHolder, pen: Pen) -> tuple[float, ...]:
        (left, bottom, _), (right, top, _) = panel.points.min(axis=0), panel.points.max(axis=0)
        return (*pen.user_to_device(left, top), *pen.user_to_device(right, bottom))

    def _paint(self, panel: Panel, place: tuple[float, ...], marks: Iterable[Mark], pen: Pen) -> None:
        left, top, right, bottom = place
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
