"""Keeping a frame up to date by repainting only the panels that have changed."""

from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Pixels
from gdviz.graphics.marks import Mark
from gdviz.rendering.camera import PanelCamera, Sides, paint_marks, panels_to_paint
from gdviz.rendering.places import PanelHolder


@dataclass
class _Painted:
    """What a panel's part of the frame holds."""

    backdrop: list[Mark] | None = None
    action: list[Mark] | None = None
    was_reused: bool = False
    under_action: Pixels | None = None


class Compositor:
    def __init__(self, camera: PanelCamera) -> None:
        """Nothing else may paint with this camera."""
        self.camera = camera
        self._painted: dict[int, _Painted] = {}
        self._sides: dict[int, Sides] = {}

    def refresh(self, picture: PanelHolder) -> bool:
        """Repaint what has changed, and say whether anything had. Only empty panels may overlap others."""
        pixels, background = self.camera.pixel_array, self.camera.background
        assert background is not None
        pen, changed = self.camera.get_cairo_context(pixels), False
        panels = list(panels_to_paint(picture, pen))
        if (every_side := {id(panel): sides for panel, sides, _ in panels}) != self._sides:
            self.camera.reset()
            self._painted, self._sides, changed = {}, every_side, True
        for panel, sides, _ in panels:
            painted = self._painted.setdefault(id(panel), _Painted())
            backdrop, action = (layer.marks for layer in panel.layers)
            holds = painted.backdrop is backdrop and painted.action is action
            is_empty = not (backdrop or action or painted.backdrop or painted.action)
            if is_empty or holds:
                continue
            left, top, right, bottom = (round(side) for side in sides)
            area = (slice(top, bottom), slice(left, right))
            if painted.backdrop is backdrop and painted.under_action is not None:
                pixels[area] = painted.under_action
            else:
                pixels.view(np.uint32)[area] = background[0, 0].view(np.uint32)[0]
                paint_marks(panel, sides, backdrop, pen)
                # A backdrop that changes in every frame, as in an orbit, is not worth a copy.
                lasts = painted.backdrop is backdrop or painted.was_reused
                painted.under_action = pixels[area].copy() if lasts else None
            paint_marks(panel, sides, action, pen)
            painted.was_reused = painted.backdrop is backdrop
            painted.backdrop, painted.action, changed = backdrop, action, True
        return changed
