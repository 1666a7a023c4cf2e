"""The data of two features, with the plane that is fitted to it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.axes3d import FLOOR, Axes3D
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box, box_of, clip_polygon, convex_region
from gdviz.graphics.labels import faded_where_crowded, kept_within
from gdviz.graphics.marks import DASHED, Dots, Fill, Label, Mark, Stroke, label
from gdviz.graphics.projection import View, orbit_views
from gdviz.graphics.scale import FAR, padded
from gdviz.graphics.text import fitted, typeset
from gdviz.narration.prediction import Prediction
from gdviz.panels.fit.predicting import predicted
from gdviz.panels.fit.rows import column_scale, dot_radius, drawn_rows, y_range
from gdviz.panels.fit.squares import SQUARE_PARTS, squares
from gdviz.panels.panel import Panel
from gdviz.panels.tags import FIT_TAG_PARTS, fit_tag
from gdviz.panels.tracked_state import TrackedState
from gdviz.storyboard.timeline import ease

_OBLIQUE_ELEVATION = 20.0
_HEADING_HEIGHT = 50


class FittedPlane(Panel):
    """The data and the fitted plane, seen at a slant."""

    parts: tuple[str, ...] = ("data", "model", "residuals")
    optional_parts: tuple[str, ...] = ("candidates", "pivot", "prediction", *SQUARE_PARTS, *FIT_TAG_PARTS)
    defaults = {"data": "plane"}
    aspect = 1.0
    features = (2,)
    needs_data = True
    turns = True
    subject = "fit"
    has_numbers = True
    room_below = 0

    def arrange_contents(self) -> None:
        run, notation = self.run, self.notation
        self._x, y, _ = drawn_rows(run.data)
        self._prediction, self._candidates = Prediction(self.stage.story), self.stage.story.facts.candidates
        new = [self._prediction.answer.x] if self._prediction.asked else []
        ranges = [padded(column, 0.04) for column in np.vstack([self._x, *new]).T]
        self._corners = np.array([[ranges[0][int(i > 0)], ranges[1][int(j > 0)]] for i, j, _ in FLOOR])
        starts = np.array([run_view.run.trace.position[0] for run_view in self.stage.framed])
        ranges.append(y_range(run, y, self._corners, starts, most_growth=0.6))
        names = (*run.data.x_names, run.data.y_name)
        scales = [column_scale(notation, name, *ends) for ends, name in zip(ranges, names, strict=True)]
        has_numbers = self.has_numbers and run.trace.steps > 0
        self._tag = fit_tag(
            replace(self.stage, shows_numbers=self.stage.shows_numbers and has_numbers),
            self.box.inset(4, 4, 4, 0),
        )
        room = self.box.inset(0, max(_HEADING_HEIGHT, self._tag.height + 4), 0, self.room_below)
        self.axes = Axes3D(room, scales, float(np.clip(self._height_for(room), 1.3, 2.9)))
        self._points = self.axes.world(np.column_stack([self._x, y]))
        self._best_normal = _normal(self._plane_corners(run.goal))
        self._oblique = _oblique_view(self._best_normal, self.stage.orbit)
        self._frame_views()
        if has_numbers:  # The equation stands right over the box.
            top = box_of(self._view.project(FLOOR + (0, 0, self.axes.height))).top - self._tag.height - 24
            self._tag = fit_tag(
                self.stage, self.box._replace(top=max(min(top, room.top), self.box.top)).inset(4, 4, 4, 0)
            )

    def _height_for(self, room: Box) -> float:
        return 3 * (room.height - 130) / (room.width - 110) - 1

    def _frame_views(self) -> None:
        sweep = orbit_views(self._oblique, self.stage.orbit)
        self._view = replace(self.axes.framed(sweep, self._points), azimuth=self._oblique.azimuth)

    def view(self, state: TrackedState) -> tuple[View, bool]:
        """The view, and whether it is moving."""
        orbit = self.stage.orbit
        return self._view.turned(self.pose(state).turn + (orbit and orbit * (state.progress - 0.5))), True

    def area(self, state: TrackedState) -> Box:
        return box_of(self.view(state)[0].project(np.array([FLOOR, FLOOR + (0, 0, self.axes.height)])))

    def lines_of(self, part: str, state: TrackedState) -> list[Array]:
        sheet = self._plane_corners(self.stage.position(self.stage.run_views[0], state))
        outline = self.view(state)[0].project(clip_polygon(sheet, 2, 0, self.axes.height))
        return [np.vstack([outline, outline[:1]])] if part == "model" and len(outline) else []

    def place_of_data(self, x: Array, y: float, state: TrackedState) -> Array:
        return self.view(state)[0].project(self.axes.world(np.append(x, y)))

    def opacity(self, state: TrackedState) -> float:
        return min(1.0, 2 * state.shown("data"))

    def _plane_corners(self, position: Array) -> Array:
        """The plane's corners. If they are huge, the plane is flattened about its middle height."""
        up = self.axes.scales[2]
        middle = (up.low + up.high) / 2
        offsets = self.run.problem.model.predict(position, self._corners) - middle
        excess = max(1.0, 2 * float(np.abs(offsets).max()) / FAR / (up.high - up.low))
        return self.axes.world(np.column_stack([self._corners, middle + offsets / excess]))

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        if opacity := self.opacity(state):
            yield from self.axes.marks(self.view(state)[0], opacity)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        if not (opacity := self.opacity(state)):
            return
        (view, moving), data, room = self.view(state), self.run.data, self.axes.box
        marks = list(self._fit(state, opacity))
        if dimmed := 0.65 * state.shown("prediction"):
            marks = [replace(mark, opacity=1 - dimmed) if isinstance(mark, Dots) else mark for mark in marks]
        if pinned := state.shown("pivot"):
            marks.append(
                Dots(self.place_of_data(data.x.mean(axis=0), data.y.mean(), state), "text", 14, pinned, 4)
            )
        if state.shown("squares"):
            rows, up = self._candidates.sample, self.axes.scales[2]
            points = view.project(self.axes.world(np.column_stack([data.x[rows], data.y[rows]])))
            unit = np.ptp(view.project(np.outer([0, self.axes.height], [0, 0, 1]))[:, 1]) / (up.high - up.low)
            marks += squares(self.stage.story, points, float(unit), room, state)
        if share := state.shown("prediction"):
            at = self.axes.world(np.append(self._prediction.answer.x, self._prediction.answer.y))
            # Guides run over the floor to the two axes that face the camera.
            near = np.sign(view.toward_camera[:2])
            guides = view.project(np.array([(at[0], near[1], 0), (*at[:2], 0), (near[0], at[1], 0)]))
            marks.append(Stroke([guides], "data", 3, min(1.0, 5 * share), DASHED))
            marks += predicted(
                self._prediction, view.project(np.array([at * (1, 1, 0), at])), share, room, ()
            )
        yield from (mark for mark in marks if not isinstance(mark, Label))
        yield from self._tag.labels(state, np.zeros(2))
        labels = [replace(text, opacity=text.opacity * opacity) for text in self._axis_labels(view, moving)]
        yield from faded_where_crowded(
            [*(mark for mark in marks if isinstance(mark, Label)), *labels], self.box
        )

    @cached_property
    def _axis_labels(self) -> Callable[[View, bool], list[Label]]:
        return lru_cache(maxsize=1)(lambda view, moving: list(self.axes.labels(view, 1.0, moving=moving)))

    def _fit(self, state: TrackedState, opacity: float) -> Iterator[Mark]:
        view, _ = self.view(state)
        points = self._points[: int(np.ceil(state.shown("data") * len(self._points)))]
        dots = view.project(points)
        radius = dot_radius(len(self._points)) * float(np.clip(view.zoom / 230, 0.7, 1))
        run_views, drawn = self.stage.run_views, state.shown("model") * opacity
        if offered := state.shown("candidates"):
            rivals = self._candidates.rivals[::2]
            for index, rival in enumerate(rivals):
                yield from self._faint_plane(
                    rival, view, "parameter", 0.7 * float(np.clip(offered * len(rivals) - index, 0, 1))
                )
        if len(run_views) > 1 or not drawn:
            yield Dots(dots, "data", radius, opacity, edge=1)
            for run_view in run_views if drawn else ():
                yield from self._faint_plane(
                    run_view.position(state), view, run_view.role, drawn, run_view.dash
                )
            return
        sheet = self._plane_corners(self.stage.position(run_views[0], state))
        normal = _normal(sheet)
        heights = (points - sheet.mean(axis=0)) @ normal / normal[2]
        feet = points.copy()
        feet[:, 2] = np.clip(points[:, 2] - heights, 0, self.axes.height)
        grown = state.shown("residuals")
        residuals = np.stack([dots, dots + grown * (view.project(feet) - dots)], axis=1)
        visible = clip_polygon(sheet, 2, 0, self.axes.height)
        outline = view.project(visible)
        behind = heights * (normal @ view.toward_camera) < 0
        covered = behind & convex_region(outline)(dots)
        width = 3.5 if len(points) <= 20 else 1.8

        yield Stroke(list(residuals[behind]), "residual", width, 0.55 * opacity * bool(grown))
        yield Dots(dots[covered], "data", radius, opacity * (1 - 0.4 * drawn))
        yield Dots(dots[behind & ~covered], "data", radius, opacity, edge=1)
        if len(outline):
            yield Fill([outline], "sheet", 0.24 * drawn, smooth=False)
            yield Stroke(self._grid_lines(sheet, view), "parameter", 1.3, 0.3 * drawn)
            yield Stroke([outline], "parameter", 2.5, drawn, closed=True)
        yield Stroke(list(residuals[~behind]), "residual", width, 0.9 * opacity * bool(grown))
        yield Dots(dots[~behind], "data", radius, opacity, edge=1)
        edges = np.stack([visible, np.roll(visible, 1, axis=0)], axis=1)
        near = edges.mean(axis=1)[:, :2] @ view.toward_camera[:2] > 0.3
        yield Stroke(list(view.project(edges[near])), "parameter", 3.5, drawn)
        if self.turns and not len(outline):
            words = fitted(self.notation.word("label.escaped"), SMALL, self.box.width - 8, SMALL)
            yield label(
                words, view.project(np.array([0, 0, 0.8 * self.axes.height])), role="parameter", halo=True
            )

    def _faint_plane(
        self, position: Array, view: View, role: str, opacity: float, dash: tuple[float, ...] = ()
    ) -> Iterator[Mark]:
        """One plane among several: nearly clear, so that it hides nothing."""
        outline = view.project(clip_polygon(self._plane_corners(position), 2, 0, self.axes.height))
        yield Fill([outline], role, 0.07 * opacity, smooth=False)
        yield Stroke([outline], role, 3.5, opacity, dash, closed=True)

    def _grid_lines(self, sheet: Array, view: View) -> list[Array]:
        """Lines across the plane, which show its tilt."""
        lines = []
        for a, b, c, d in (sheet, np.roll(sheet, 1, axis=0)):
            for share in (0.25, 0.5, 0.75):
                line = np.array([a + share * (b - a), d + share * (c - d)])
                lines.append(view.project(clip_polygon(line, 2, 0, self.axes.height)))
        return lines


class PlaneEdgeOn(FittedPlane):
    """The view in which the best plane is a line. Its part "edge-on" turns to it from the oblique view."""

    parts = (*FittedPlane.parts, "edge-on")
    turns = False
    has_numbers = False
    subject = "edge-on"
    room_below = 44

    def _frame_views(self) -> None:
        start, end = self._oblique, _edge_on_view(self._best_normal, self._oblique.azimuth)
        turn = np.linspace((end.azimuth, end.elevation), (start.azimuth, start.elevation), 5)
        views = [
            self.axes.framed([View(*angles)], self._points, settle_ticks=not index)
            for index, angles in enumerate(turn)
        ]
        self._turn = np.array(
            [(view.azimuth, view.elevation, view.zoom, *view.origin) for view in views[::-1]]
        )

    def view(self, state: TrackedState) -> tuple[View, bool]:
        turned = state.shown("edge-on")
        stops = np.linspace(0, 1, len(self._turn))
        azimuth, elevation, zoom, x, y = (float(np.interp(turned, stops, column)) for column in self._turn.T)
        return View(azimuth, elevation, zoom, (x, y)), turned < 1

    def opacity(self, state: TrackedState) -> float:
        return min(1.0, 12 * state.shown("edge-on"))

    def heading_opacity(self, state: TrackedState) -> float:
        return state.shown("edge-on") ** 8

    def _height_for(self, room: Box) -> float:
        return 2.6 * (room.height - 75) / (room.width - 100)

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        yield from super().backdrop(state)
        if opacity := self.heading_opacity(state):
            words = fitted(self.notation.word("label.edge-on"), NORMAL, self.box.width, SMALL)
            top = max(self.area(state).top - 130, self.box.top + 10)
            yield label(words, (self.box.centre[0], top), (0, 1), "muted", opacity)
            first, second = (scale.name for scale in self.axes.scales[:2])
            mix = fitted(
                self.notation.word("label.mix", first=first, second=second), SMALL, self.box.width - 8, SMALL
            )
            mix = typeset(self.notation.word("label.mix-of-both"), SMALL) if "…" in str(mix) else mix
            floor = self.view(state)[0].project(FLOOR)
            tag = label(
                mix, (floor[:, 0].mean(), floor[:, 1].max() + 16), (0, 1), opacity=ease(opacity * 3 - 2)
            )
            yield kept_within(tag, self.box)


def _normal(sheet: Array) -> Array:
    normal = np.cross(sheet[1] - sheet[0], sheet[3] - sheet[0])
    return np.asarray(normal / np.linalg.norm(normal))


def _reads_backward(view: View, normal: Array) -> bool:
    """Whether the feature that matters more grows to the left, which would make a rise look like a fall."""
    return bool(view.project(np.eye(3)[np.abs(normal[:2]).argmax()])[0] < 0)


def _oblique_view(normal: Array, orbit: float) -> View:
    """A view that sees the upper face of the best plane at a slant, and both floor axes."""
    slack = max(0.0, 18 - abs(orbit) / 3)
    azimuths = np.add.outer([-45.0, -135, 45, 135], np.linspace(-slack, slack, 3)).ravel()
    views = [View(float(azimuth), _OBLIQUE_ELEVATION) for azimuth in azimuths]
    return min(views, key=lambda view: abs(normal @ view.toward_camera - 0.6) + _reads_backward(view, normal))


def _edge_on_view(normal: Array, near: float) -> View:
    """A level view whose line of sight lies in the plane, at most half a turn from an azimuth."""
    downhill = np.degrees(np.arctan2(normal[1], normal[0]))
    turns = [float(downhill + side * 90 - near + 180) % 360 - 180 for side in (-1, 1)]
    return min((View(near + turn, 0.0) for turn in turns), key=lambda view: _reads_backward(view, normal))
