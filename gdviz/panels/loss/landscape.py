"""What the three-dimensional views of a loss share: the camera, the paths, the arrow and the labels."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.graphics.annotations import Annotation, arrowhead, ball, clearest, walker
from gdviz.graphics.axes3d import FLOOR, Axes3D
from gdviz.graphics.canvas import LARGE, NORMAL, SMALL
from gdviz.graphics.geometry import Box, between, box_of, circle, ramp, split_line
from gdviz.graphics.labels import faded_where_crowded, kept_within
from gdviz.graphics.marks import Label, Mark, Stroke, arrow, dots_of, label
from gdviz.graphics.motion import dissolve
from gdviz.graphics.projection import View, orbit_views
from gdviz.graphics.text import typeset
from gdviz.graphics.trajectory import Trajectory, dot_sizes
from gdviz.panels.loss.contour_map import ContourMap
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tags import TAG_PARTS, Strip, ball_tag
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain, tinted
from gdviz.storyboard.timeline import ease

FLAT = np.array([1.0, 1.0, 0.0])
"""Multiplying by it drops a point to the floor."""
_STRIP = 64
_OVERHEAD = 0.72
"""The rise at which the camera has arrived, and the map begins to show."""


class Image(Protocol):
    """A surface as one view sees it."""

    def hides(self, points: Array) -> Mask:
        """Which points on or over the surface, in world coordinates, are behind it."""


def line_in_depth(
    points: Array, hidden: Mask, role: str, width: float, opacity: float = 1.0
) -> Iterator[Mark]:
    """A line that is thinner and fainter where it is seen through a surface."""
    seen, unseen = split_line(points, hidden)
    yield Stroke(unseen, role, 0.75 * width, 0.75 * opacity)
    yield Stroke(seen, role, width, opacity)


class Landscape(Panel):
    """A surface over two parameters, with the runs on it. From straight above it turns into a map."""

    parts: tuple[str, ...] = ("loss-axes", "landscape", "contours", "minimum", "ball")
    optional_parts: tuple[str, ...] = (
        "downhill",
        "slope",
        "worked",
        "walker",
        "past",
        "other-valley",
        *TAG_PARTS,
    )
    turns = True
    subject = "loss"
    parameters: tuple[int, ...] = (2,)
    axes: Axes3D
    middle_view: View
    lowest: Array

    def image(self, state: TrackedState) -> Image:
        raise NotImplementedError

    def surface(self, state: TrackedState) -> Iterator[Mark]:
        raise NotImplementedError

    def shadow(self, run_view: RunView, path: Array, state: TrackedState) -> Iterator[Mark]:
        yield from ()

    def under(self, point: Array) -> Array:
        """Where the arrow of the gradient at a point begins. The arrow is level, since it moves only θ."""
        return point

    @property
    def room(self) -> Box:
        """For the surface, under a strip for a lone run's numbers."""
        return self.box.inset(0, _STRIP * (len(self.stage.run_views) == 1 and self.stage.shows_numbers), 0, 0)

    def frame(self, view: View, contents: Array) -> None:
        """Fit the contents into the panel, through the orbit and the camera's usual turn."""
        sweep = orbit_views(view, self.stage.orbit)
        self.middle_view = replace(self.axes.framed(sweep, contents), azimuth=view.azimuth)
        self._extent = box_of(self.middle_view.project(np.vstack([FLOOR, contents.reshape(-1, 3)])))

    @cached_property
    def _map(self) -> ContourMap:
        return ContourMap(self.stage, self.box)

    @cached_property
    def _overhead(self) -> View:
        """The view in which the floor lies on the map."""
        x, y = self.axes.scales[:2]
        low, high = self._map.axes.place(np.array([x.low, x.high]), np.array([y.low, y.high]))
        (width, height), (across, down) = np.abs(high - low).tolist(), ((low + high) / 2).tolist()
        return View(-90, 90, width / 2, (across, down), height / width)

    def view(self, state: TrackedState) -> View:
        pose, orbit = self.pose(state), self.stage.orbit
        view = self.middle_view.turned(pose.turn + (orbit and orbit * (state.progress - 0.5)))
        return view.toward(self._overhead, ease(pose.rise / _OVERHEAD), self.lowest) if pose.rise else view

    def area(self, state: TrackedState) -> Box:
        return self._map.axes.plot if self.pose(state).rise == 1 else self._extent

    def place_of_position(self, position: Array, state: TrackedState) -> Array:
        if self.pose(state).rise == 1:
            return self._map.place_of_position(position, state)
        return self.view(state).project(
            self.axes.world(np.append(position, self.run.objective.value(position)))
        )

    def lines_of(self, part: str, state: TrackedState) -> list[Array]:
        if part != "ball":
            return []
        return [circle(self.place_of_position(self.stage.run_views[0].position(state), state), 10)]

    def place_annotations(self, lines: list[Array], other_anchors: list[Array]) -> None:
        """Put the words for the minimum and for escapes where they cover least of the paths and `lines`."""
        view, word = self.middle_view, self.notation.word
        paths = [self.axes.world(run_view.stays[-1].points) for run_view in self.stage.run_views]
        drawn = [view.project(points) for points in (*paths, *lines)]
        taken = [text.box for text in self.axes.labels(view, 1.0, moving=False)]
        words = typeset(word(self.stage.minimum_name), SMALL)
        options = [Annotation(words, self.lowest, side) for side in ((1, 0), (-1, 0), (0.8, 1), (-0.8, 1))]
        options += [
            Annotation(words, anchor, side) for anchor in other_anchors for side in ((0, 1), (1, 0), (-1, 0))
        ]
        self._minimum_annotation = clearest(options, view, self.box, drawn, taken)
        taken.append(self._minimum_annotation.seen_in(view, self.box).box)
        self._escape_annotations: dict[int, Annotation] = {}
        for run_view, path in zip(self.stage.run_views, paths, strict=True):
            # Only the first run that escapes gets words. The others have just their arrowheads.
            if run_view.stays[-1].escapes and not self._escape_annotations:
                words = typeset(word("label.escaped"), SMALL)
                sides = ((0.8, -1), (-0.8, -1), (1, 0), (-1, 0), (0.8, 1), (-0.8, 1))
                options = [Annotation(words, path[-1], side, run_view.role) for side in sides]
                self._escape_annotations[run_view.index] = clearest(
                    options, view, self.box, drawn[: len(paths)], taken
                )
        top = max(self.box.top, min(box.top for box in (self._extent, *taken)) - _STRIP - 24)
        self._tag = ball_tag(self.stage, self.box._replace(top=top), Strip)

    def backdrop(self, state: TrackedState) -> Iterable[Mark]:
        rise = self.pose(state).rise
        if rise == 1:
            return self._map.backdrop(state)
        # While the camera rises, `action` draws the surface, to dissolve it into the map.
        return () if rise else self.surface(state)

    def action(self, state: TrackedState) -> Iterable[Mark]:
        if (rise := self.pose(state).rise) in (0, 1):
            return self._map.action(state) if rise else self.runs(state)
        side = [*self.surface(state), *self.runs(state)]
        if (share := ramp(rise, 2 * _OVERHEAD - 1, 1)) == 0:
            return side
        # The map's edges close in on the picture.
        box = between(self.box, self._map.axes.plot.inset(-3, -3, -3, -3), ramp(share, 0, 0.5))
        above = [*self._map.backdrop(state), *self._map.action(state)] if share > 0.45 else []
        return dissolve(side, above, box, ramp(share, 0.2, 1) * 0.8 + ramp(share, 0, 1) * 0.2)

    def runs(self, state: TrackedState) -> Iterator[Mark]:
        """All that is drawn over the surface."""
        view = self.view(state)
        run_views = [run_view for run_view in self.stage.run_views if run_view.shown(state, "ball")]
        marks = [
            mark
            for part in (self._path, self._head)
            for run_view in run_views
            for mark in part(run_view, state)
        ]
        yield from (mark for mark in marks if not isinstance(mark, Label))
        first, labels = self.stage.run_views[0], list[Label]()
        if first in run_views:
            here = self.axes.world(first.stay_at(step := first.step(state)).at(step))
            # The numbers go ahead of the ball: under the rim at first, and over the bottom at last.
            start, at, end = view.project(
                np.array([self.axes.world(first.trajectory.points[0]), here, self.lowest])
            )
            side = float(np.clip((end - start)[0] / 30, -1.1, 1.1)), 2.6 * ramp(end[1] - at[1], 30, 200) - 1.6
            labels += self._tag.labels(state, at, side)
        labels += [mark for mark in marks if isinstance(mark, Label)]
        if marked := state.shown("minimum") * bool(self.stage.minima):
            labels.append(replace(self._minimum_annotation.seen_in(view, self.box), opacity=marked))
        if pointed := state.shown("other-valley"):
            name = typeset(self.notation.word("label.local-minimum"), SMALL)
            stuck = [each for each in run_views if each.run.trace.verdict == "in-another-valley"]
            ends = [self.axes.world(each.stays[-1].points[-1]) for each in stuck[:1]]
            labels += (
                replace(Annotation(name, end, (0, 1)).seen_in(view, self.box), opacity=pointed)
                for end in ends
            )
        if named := state.shown("loss-axes") * (1 - ramp(self.pose(state).rise, 0, 0.15)):
            labels += (replace(text, opacity=text.opacity * named) for text in self._axis_labels(view))
        yield from faded_where_crowded(labels, self.box)

    @cached_property
    def _axis_labels(self) -> Callable[[View], list[Label]]:
        return lru_cache(maxsize=1)(lambda view: list(self.axes.labels(view, 1.0, moving=True)))

    @cached_property
    def _hidden(self) -> Callable[..., Mask]:
        """A cached function that tells which points of a whole path the surface hides."""
        remember = lru_cache(maxsize=sum(len(run_view.stays) for run_view in self.stage.run_views))
        return remember(lambda image, stay: image.hides(self.axes.world(stay.points)))

    def _path(self, run_view: RunView, state: TrackedState) -> Iterator[Mark]:
        stays = run_view.stays_until(run_view.step(state))
        for stay in stays:
            yield from self._stay(run_view, stay, state)
        for stay in stays[:-1]:
            yield arrowhead(self.view(state).project(self.axes.world(stay.points[-2:])), run_view.role)

    def _stay(self, run_view: RunView, trajectory: Trajectory, state: TrackedState) -> Iterator[Mark]:
        view, image, step = self.view(state), self.image(state), run_view.step(state)
        path = self.axes.world(trajectory.trail(step))
        shown = run_view.shown(state, "ball") * run_view.strength(state)
        yield from self.shadow(run_view, path, state)
        style = (2.6, 0.8 * shown) if trajectory.zigzags and len(trajectory.steps) > 20 else (5.5, shown)
        hidden = np.append(self._hidden(image, trajectory)[: len(path) - 1], image.hides(path[-1:]))
        yield from line_in_depth(view.project(path), hidden, run_view.role, *style)
        dots = self.axes.world(
            trajectory.landings(min(step, 12) if run_view.run.is_noisy else run_view.last_dot(step))
        )
        hidden, places = image.hides(dots), view.project(dots)
        sizes, role, shape = dot_sizes(places, 7), run_view.role, run_view.shape
        yield from dots_of(places[hidden], sizes[hidden], role, 0.85 * shown, 0, shape)
        yield from dots_of(places[~hidden], sizes[~hidden], role, shown, 1.2, shape)

    def _head(self, run_view: RunView, state: TrackedState) -> Iterator[Mark]:
        """The end of a trail: the ball or the walker with its arrow, or an arrowhead if it has left."""
        view, step = self.view(state), run_view.step(state)
        trajectory = run_view.stay_at(step)
        path = self.axes.world(trajectory.trail(step))
        if trajectory.is_gone(step):
            yield arrowhead(view.project(path[-2:]), run_view.role)
            if (tag := self._escape_annotations.get(run_view.index)) and trajectory is run_view.stays[-1]:
                yield tag.seen_in(view, self.box)
            return
        yield from self._arrow(
            run_view,
            view,
            run_view.worked_step(state),
            run_view.shown(state, "downhill"),
            run_view.shown(state, "slope"),
        )
        here, walking = view.project(path[-1]), run_view.shown(state, "walker")
        yield from ball(
            here,
            run_view.notation,
            run_view.shown(state, "ball") * (1 - walking),
            run_view.strength(state),
        )
        if walking:
            ahead = view.project(
                self.axes.world(np.array([trajectory.at(int(step)), trajectory.at(int(step) + 1)]))
            )
            yield from walker(here, run_view.role, walking, step, 1 if ahead[1, 0] >= ahead[0, 0] else -1)

    def _arrow(
        self, run_view: RunView, view: View, step: float, shown: float, named: float
    ) -> Iterator[Mark]:
        """A level arrow against the gradient, which is shorter where the gradient is smaller."""
        if not shown:
            return
        point, gradient, slope_opacity = run_view.stay_at(step).slope_at(step)
        slope, first_slope = float(np.abs(gradient).max()), float(np.abs(run_view.run.slope(0)).max())
        if not (slope and first_slope):
            return
        start, heading = self.axes.world(point), gradient / slope
        nudge = 1e-5 * min(scale.high - scale.low for scale in self.axes.scales[:2])
        along = self.axes.world(point - nudge * np.append(heading, 0)) - start
        if not along.any():
            return
        length = min(0.6 * min(1.0, slope / first_slope) ** 0.6, 240 / view.zoom)
        foot = self.under(start)
        tail, tip = view.project(np.array([foot, foot + along * shown * length / np.linalg.norm(along)]))
        yield from arrow(tail, tip, "gradient", slope_opacity, 8)
        yield from arrow(tail, tail - 0.7 * (tip - tail), "gradient", 0.45 * named * slope_opacity, 6)
        uphill = self.notation.gradient_name
        downhill = (*plain("−"), *uphill) if uphill[0].math else self.notation.word("label.downhill")
        for sign, name, end in (("−", downhill, tip), ("", uphill, tail - 0.7 * (tip - tail))):
            words = typeset(tinted(name, "gradient"), LARGE if uphill[0].math else NORMAL)
            side = np.sign(end - tail)[0] or 1
            # The minimum's mark lies ahead of the arrow, so its name goes under the tip.
            at, anchor = (end + (10 * side, 16), (side, 1)) if sign else (end + (14 * side, 0), (side, 0))
            yield kept_within(label(words, at, anchor, opacity=named * slope_opacity, halo=True), self.box)
