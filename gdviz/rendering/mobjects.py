"""One of gdviz's panels as a mobject in someone else's Manim scene."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

from gdviz.panels.panel import Panel, PanelHolder
from gdviz.storyboard.timeline import FrameState

_WHOLE_PICTURE = dict.fromkeys(
    (
        "loss-axes",
        "landscape",
        "contours",
        "minimum",
        "ball",
        "loss",
        "history",
        "data",
        "model",
        "residuals",
        "edge-on",
    ),
    1.0,
)


class PanelMobject(PanelHolder):
    """It moves, scales and fades like any mobject. `steps` is the run's length."""

    def __init__(self, panel: Panel, description: str) -> None:
        super().__init__(stroke_width=0, stroke_opacity=1)
        # Manim copies and hashes all that a mobject holds. The wrapper hides the panel from both, and the
        # description tells its cache when the run has changed.
        self.panel: Callable[[], Panel] = _Opaque(panel)
        self.description, self.steps, self._step = description, panel.stage.story.steps, 0.0
        corners = (panel.box.corners - panel.box.centre) / 135
        self.set_points_as_corners([(x, -y, 0) for x, y in (*corners, corners[0])])

    def go_to(self, step: float) -> Self:
        """Show a step of the run, or a moment between two."""
        self._step = min(max(float(step), 0.0), self.steps)
        return self

    def to_paint(self) -> tuple[Panel, float]:
        panel = self.panel().seek(FrameState({None: self._step}, 0.5, parts=_WHOLE_PICTURE))
        return panel, float(self.get_stroke_opacity())


class _Opaque:
    __slots__ = ("_panel",)

    def __init__(self, panel: Panel) -> None:
        self._panel = panel

    def __call__(self) -> Panel:
        return self._panel

    def __deepcopy__(self, _: dict[int, Any]) -> Self:
        return copy(self)
