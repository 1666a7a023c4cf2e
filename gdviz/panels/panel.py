"""A panel: a mobject that turns a frame's state into marks."""

from collections.abc import Callable, Iterable
from typing import Self

from manim import VMobject

from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import FAINTEST, Mark
from gdviz.panels.stage import Stage
from gdviz.panels.tracked_state import TrackedState
from gdviz.storyboard.timeline import FrameState


class PanelHolder(VMobject):
    """A mobject that `PanelCamera` paints as a panel, within the bounds of its points."""

    def to_paint(self) -> tuple["Panel", float]:
        """The panel, and its opacity."""
        raise NotImplementedError


class _Layer:
    def __init__(self, draw: Callable[[TrackedState], Iterable[Mark]]) -> None:
        self._draw = draw
        self._drawn_for: TrackedState | None = None
        self.marks: list[Mark] = []

    def seek(self, frame_state: FrameState) -> None:
        if self._drawn_for is None or not self._drawn_for.agrees_with(frame_state):
            state = TrackedState(frame_state)
            marks = [mark for mark in self._draw(state) if mark.opacity > FAINTEST]
            self._drawn_for, self.marks = state, marks if marks or self.marks else self.marks


class Panel(PanelHolder):
    """A rectangle of the frame, drawn as a backdrop that seldom changes and the action over it.

    Its points are the rectangle's corners, so Manim moves and scales it like any other mobject.
    A layer's list of marks is the same object for as long as it stays valid, which lets the
    camera keep what it has painted.
    """

    aspect = 1.3
    """The ratio of width to height that suits it best."""
    least_size = (330, 220)
    parameters: tuple[int, ...] = ()
    features: tuple[int, ...] = ()
    needs_data = False
    """These three say what it can draw, as a scene's do."""
    turns = False
    """Whether it follows the orbit."""
    draws_rows = False
    """Whether it draws rows of the data, of which it may then show a sample."""

    def __init__(self, stage: Stage, box: Box) -> None:
        super().__init__(stroke_width=0)
        self.stage, self.box = stage, box
        self.run, self.notation = stage.run_views[0].run, stage.run_views[0].notation
        self.layers = _Layer(self.backdrop), _Layer(self.action)
        self.opacity_on_page = 1.0
        self.arrange_contents()

    def to_paint(self) -> tuple["Panel", float]:
        return self, self.opacity_on_page

    def arrange_contents(self) -> None:
        """Work out all that does not depend on the frame."""

    def backdrop(self, state: TrackedState) -> Iterable[Mark]:
        return ()

    def action(self, state: TrackedState) -> Iterable[Mark]:
        return ()

    def seek(self, frame_state: FrameState) -> Self:
        for layer in self.layers:
            layer.seek(frame_state)
        return self

    @property
    def marks(self) -> list[Mark]:
        return [mark for layer in self.layers for mark in layer.marks] if self.opacity_on_page else []
