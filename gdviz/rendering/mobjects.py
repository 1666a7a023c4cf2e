"""Panels as Manim mobjects: a scene's whole picture, and one panel alone."""

from typing import Any, Generic, Self, TypeVar

import numpy as np

from gdviz.errors import GdvizError, suggest
from gdviz.graphics.geometry import Box
from gdviz.panels.panel import Panel, Placed
from gdviz.panels.picture import Picture
from gdviz.rendering.places import PanelHolder
from gdviz.storyboard.state import FrameState, of_run
from gdviz.storyboard.timeline import Timeline

Content = TypeVar("Content")


class _Hidden(Generic[Content]):
    """Manim copies and hashes all that a mobject holds. This hides its content from both."""

    __slots__ = ("content",)

    def __init__(self, content: Content) -> None:
        self.content = content

    def __deepcopy__(self, _: dict[int, Any]) -> Self:
        return self


class PictureMobject(PanelHolder):
    """A scene's whole picture, at the frame of its storyboard whose number is `frame`."""

    def __init__(self, picture: Picture, timeline: Timeline, canvas: Box, width: float) -> None:
        super().__init__(canvas, width)
        self._picture, self._timeline = _Hidden(picture), _Hidden(timeline)
        self.frame: float = 0
        self.caption_line, self.from_the_script = picture.caption_line, _Hidden(picture.from_the_script)
        self._first_points = self.points.copy()

    def frame_state(self) -> FrameState:
        return self._timeline.content.state_at(self.frame)

    def placed(self, frame_state: FrameState) -> list[Placed]:
        return self._picture.content.placed(frame_state)

    @property
    def is_untouched(self) -> bool:
        """Whether no animation has moved or faded it."""
        return bool(self.get_stroke_opacity() == 1 and np.array_equal(self.points, self._first_points))


class PanelMobject(PanelHolder):
    """One panel in someone else's Manim scene. `steps` is the run's length."""

    def __init__(self, panel: Panel, description: str) -> None:
        """The description tells Manim's cache when the run has changed."""
        super().__init__(panel.box, panel.box.width / 135)
        self._panel, self.description = _Hidden(panel), description
        self.steps, self._step = panel.stage.story.steps, 0.0
        self._shown = dict.fromkeys(panel.parts, 1.0)

    def go_to(self, step: float) -> Self:
        """Show a step of the run, or a moment between two."""
        self._step = min(max(float(step), 0.0), self.steps)
        return self

    def reveal(self, part: str, share: float = 1.0) -> Self:
        """Draw a part in, as far as `share`. At 0 it is hidden."""
        panel = self._panel.content
        if part not in (known := (*panel.parts, *panel.optional_parts)):
            raise GdvizError(f"{type(panel).__name__} has no part '{part}'. {suggest(part, known)}")
        self._shown[part] = min(max(float(share), 0.0), 1.0)
        return self

    def frame_state(self) -> FrameState:
        # What can be shown for only one run at a time is shown for the first.
        parts = {of_run(part, run): share for part, share in self._shown.items() for run in (None, 0)}
        return FrameState({None: self._step}, 0.5, parts=parts)

    def placed(self, frame_state: FrameState) -> list[Placed]:
        return [Placed(self._panel.content, self.canvas)]
