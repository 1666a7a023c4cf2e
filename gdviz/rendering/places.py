"""Where panels draw things, in Manim's coordinates, so that animations can point at them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from manim import ManimColor, VGroup, VMobject

from gdviz.arrays import Array
from gdviz.errors import GdvizError, suggest
from gdviz.graphics.geometry import Box
from gdviz.panels.panel import Panel, Placed
from gdviz.panels.parts import marks_of_part
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.rendering.outlines import mobjects_of
from gdviz.storyboard.state import FrameState


class PartCopy(VGroup):
    """A part of a panel, as mobjects that lie over it."""

    def remember_points(self) -> "PartCopy":
        self._first_points = self.get_all_points().copy()
        return self

    @property
    def is_in_place(self) -> bool:
        points = self.get_all_points()
        return points.shape == self._first_points.shape and np.allclose(points, self._first_points)


class Places:
    """The argument of a beat's `play`. It answers for the current frame, from the first panel that can."""

    def __init__(self, holder: "PanelHolder", kind: type[Panel] = Panel) -> None:
        self._holder, self._kind = holder, kind

    def of(self, kind: type[Panel]) -> "Places":
        """The places in one kind of panel."""
        return Places(self._holder, kind)

    def data_point(self, row: int) -> Array:
        """Rows count from 0."""
        return self._row(row, run=None)

    def prediction(self, row: int, run: int = 0) -> Array:
        """The model's point for a row: the other end of its residual."""
        return self._row(row, run)

    def parameters(self, *theta: float, run: int = 0) -> Array:
        """The loss at parameters that are given as to --start, or else at those that a run has reached."""

        def place(panel: Panel, state: TrackedState) -> Array | None:
            if (run_view := _run_view(panel, run)) is None:
                return None
            if theta and len(theta) != (count := run_view.run.coordinates.dimensions):
                raise GdvizError(f"a beat points at {len(theta)} parameters, and the run descends {count}.")
            given = run_view.run.coordinates.position(np.array(theta, float)) if theta else None
            return panel.place_of_position(
                panel.stage.position(run_view, state) if given is None else given, state
            )

        return self._first(place, f"the loss of run {run} over its parameters")

    def __getitem__(self, part: str) -> VGroup:
        """A copy of a part, as it is drawn now."""
        frame_state, known = self._holder.frame_state(), set[str]()
        for placed in self._panels():
            panel = placed.panel
            known.update(parts := (*panel.parts, *panel.optional_parts))
            marks = marks_of_part(panel, part, frame_state) if part in parts else []
            mapping, theme = self._mapping(placed), panel.stage.theme
            unit = float(np.ptp(mapping(panel.box.corners)[:, 0])) / panel.box.width
            if shapes := [shape for mark in marks for shape in mobjects_of(mark, theme, mapping, unit)]:
                return PartCopy(*shapes).remember_points()
        cure = "Reveal what it stands on first." if part in known else suggest(part, sorted(known))
        raise GdvizError(f"a beat points at '{part}', which no panel on its page draws. {cure}")

    def color(self, role: str) -> ManimColor:
        """The theme's colour for a meaning, such as "text" or "residual"."""
        return ManimColor.from_rgb(self._panels()[0].panel.stage.theme[role])

    def _row(self, row: int, run: int | None) -> Array:
        def place(panel: Panel, state: TrackedState) -> Array | None:
            if (data := panel.run.problem.data) is None or (run_view := _run_view(panel, run)) is None:
                return None
            if not -len(data.y) <= row < len(data.y):
                raise GdvizError(
                    f"a beat points at row {row}, but the rows are numbered 0 to {len(data.y) - 1}."
                )
            x, y = data.x[row], data.y[row]
            if run is not None:
                y = run_view.run.problem.model.predict(panel.stage.position(run_view, state), x)
            return panel.place_of_data(x, float(y), state)

        return self._first(place, "the data" if run is None else f"the fit of run {run}")

    def _first(self, place: Callable[[Panel, TrackedState], Array | None], what: str) -> Array:
        state = TrackedState(self._holder.frame_state())
        for placed in self._panels():
            if (point := place(placed.panel, state)) is not None:
                return self._mapping(placed)(point)
        raise GdvizError(f"a beat points at {what}, which no panel on its page draws. Add one that does.")

    def _panels(self) -> list[Placed]:
        every = self._holder.placed(replace(self._holder.frame_state(), leaving=None, travel=None))
        if not (found := [placed for placed in every if isinstance(placed.panel, self._kind)]):
            raise GdvizError(f"a beat points into {self._kind.__name__}, which is not on its page.")
        return found

    def _mapping(self, placed: Placed) -> Callable[[Array], Array]:
        """Manim draws a point that is very far away wrongly, so one outside the panel stops at its edge."""
        own, box = placed.panel.box, placed.box

        def from_panel(points: Array) -> Array:
            inside = np.clip(points, own[:2], own[2:])
            return self._holder.from_canvas((inside - own.centre) * (box.width / own.width) + box.centre)

        return from_panel


def _run_view(panel: Panel, run: int | None) -> RunView | None:
    return next((each for each in panel.stage.run_views if run in (None, each.index)), None)


class PanelHolder(VMobject):
    """A rectangle in which `PanelCamera` paints panels. It moves, scales and fades like any mobject."""

    def __init__(self, canvas: Box, width: float) -> None:
        super().__init__(stroke_width=0, stroke_opacity=1)
        self.canvas = canvas
        corners = (canvas.corners - canvas.centre) * (width / canvas.width)
        self.set_points_as_corners([(x, -y, 0) for x, y in (*corners, corners[0])])

    def frame_state(self) -> FrameState:
        raise NotImplementedError

    def placed(self, frame_state: FrameState) -> list[Placed]:
        raise NotImplementedError

    @property
    def places(self) -> Places:
        return Places(self)

    def from_canvas(self, points: Array) -> Array:
        """From canvas units, in which y grows downward, to Manim's coordinates."""
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        across, up = (high - low)[:2] / (self.canvas.width, self.canvas.height)
        return np.asarray(
            (points - self.canvas.centre) @ np.array([[across, 0, 0], [0, -up, 0]]) + (low + high) / 2
        )
