"""A panel: a rectangle of the picture, which turns a frame's state into marks."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.experiments.study import Study
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.fonts import using_font_of
from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import FAINTEST, Mark, label
from gdviz.graphics.scale import Scale, padded
from gdviz.graphics.text import fitted
from gdviz.narration.story import Story
from gdviz.panels.stage import Stage
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain
from gdviz.storyboard.camera import Pose, pose_after
from gdviz.storyboard.state import FrameState


class _Layer:
    """The marks of a backdrop or an action, made again only when something that they read has changed."""

    def __init__(self, draw: Callable[[TrackedState], Iterable[Mark]]) -> None:
        self._draw = draw
        self._drawn_for: TrackedState | None = None
        self.marks: list[Mark] = []

    def seek(self, frame_state: FrameState) -> None:
        if self._drawn_for is None or not self._drawn_for.agrees_with(frame_state):
            state = TrackedState(frame_state)
            marks = [mark for mark in self._draw(state) if mark.opacity > FAINTEST]
            self._drawn_for = state
            if marks or self.marks:  # A layer that stays empty keeps its list, and so is not repainted.
                self.marks = marks


class Panel:
    """A rectangle of the picture, drawn as a backdrop that seldom changes and the action over it.

    A layer's list of marks is the same object for as long as it stays valid, which lets the camera keep what
    it has painted.
    """

    parts: tuple[str, ...] = ()
    """The names that a beat can reveal in it. Outside a script, they are all shown."""
    optional_parts: tuple[str, ...] = ()
    """Further names, for what is shown only when it is asked for."""
    aspect = 1.3
    """The ratio of width to height that suits it best."""
    minds_its_shape = True
    """Whether a box of another aspect suits it less."""
    least_size = (330, 220)
    """The width and height below which a layout counts it as cramped."""
    parameters: tuple[int, ...] = ()
    features: tuple[int, ...] = ()
    needs_data = False
    needs_function = False
    reads = "table"
    models: tuple[str, ...] = ("linear",)
    """The six attributes from `parameters` on say what it can draw. See `SceneInfo`."""
    defaults: dict[str, Any] = {}
    """The settings that `kit.panel` uses if it is given no data or function."""
    turns = False
    """Whether it follows the orbit."""
    is_read = False
    """Whether it is mostly text, which a player's controls must not cover."""
    subject = ""
    """Panels of one subject turn into one another when the shot changes."""

    def __init__(self, stage: Stage, box: Box) -> None:
        self._check_it_can_draw(stage.story)
        self.stage, self.box = stage, box
        self.run, self.notation = stage.run_views[0].run, stage.run_views[0].notation
        self.layers = _Layer(self.backdrop), _Layer(self.action)
        self.arrange_contents()

    def _check_it_can_draw(self, story: Story) -> None:
        name = type(self).__name__
        if self.needs_data and not story.has_data:
            raise GdvizError(f"{name} draws data, not a function. Give it data, or use another panel.")
        if self.needs_function and story.has_data:
            raise GdvizError(f"{name} draws a function, not data. Give it a function, or use another panel.")
        counts = {
            "parameters": story.run.coordinates.dimensions,
            "features": len(story.run.problem.variables),
        }
        for what, count in counts.items():
            if (allowed := getattr(self, what)) and count not in allowed:
                raise GdvizError(
                    f"the number of {what} is {count}, and {name} draws {' or '.join(map(str, allowed))}. "
                    "Change the data, or use another panel."
                )

    @classmethod
    def comparisons(cls, study: Study) -> Study:
        """The runs that it shows outside a script, given those that were asked for."""
        return study

    def arrange_contents(self) -> None:
        """Work out all that does not depend on the frame."""

    def backdrop(self, state: TrackedState) -> Iterable[Mark]:
        """The marks that seldom change, such as axes."""
        return ()

    def action(self, state: TrackedState) -> Iterable[Mark]:
        """The marks that move, which are drawn over the backdrop."""
        return ()

    def place_of_position(self, position: Array, state: TrackedState) -> Array | None:
        """Where it draws the loss at these descended parameters, if it draws that."""
        return None

    def place_of_data(self, x: Array, y: float, state: TrackedState) -> Array | None:
        """Where it draws these features with this value of y, if it draws data."""
        return None

    def lines_of(self, part: str, state: TrackedState) -> list[Array]:
        """The lines of a part that can travel to another panel, or arrive from one."""
        return []

    def area(self, state: TrackedState) -> Box:
        """What is stretched to its new size when the shot changes. By default the panel only moves."""
        x, y = self.box.centre
        axes = getattr(self, "axes", None)
        return axes.plot if isinstance(axes, Axes2D) else Box(x - 1, y - 1, x + 1, y + 1)

    def pose(self, state: TrackedState) -> Pose:
        """Where its camera is."""
        return state.ask(lambda frame_state: pose_after(frame_state.camera, self))

    def step(self, state: TrackedState) -> float:
        """The step that its run has reached. It is fractional while a step is under way."""
        return self.stage.run_views[0].step(state)

    def make_axes(
        self, x: tuple[float, float], y: tuple[float, float], x_name: str = "", y_name: str = ""
    ) -> Axes2D:
        """Axes over two ranges, which fill the panel. A range of no length is widened."""
        across, up = (
            Scale(*padded(np.array(ends), 0.04), plain(name), self.notation.language.decimal_mark)
            for ends, name in ((x, x_name), (y, y_name))
        )
        return Axes2D(self.box, across, up)

    def text(self, words: str, at: Array, role: str = "text", opacity: float = 1.0) -> Mark:
        """One line of plain text, centred on a point."""
        return label(fitted(plain(words), NORMAL, self.box.width, SMALL), at, role=role, opacity=opacity)

    def seek(self, frame_state: FrameState) -> Self:
        """Bring its marks up to date for a frame."""
        with using_font_of(self.stage.theme):
            for layer in self.layers:
                layer.seek(frame_state)
        return self

    @property
    def marks(self) -> list[Mark]:
        return [mark for layer in self.layers for mark in layer.marks]


class Placed(NamedTuple):
    """A panel, with where it stands in one frame."""

    panel: Panel
    box: Box
