"""The loss of two parameters from above: its level curves, and the paths over them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.batches import JITTER_STEPS
from gdviz.graphics.annotations import arrowhead, ball, spotlight
from gdviz.graphics.axes2d import Axes2D, ZoomingAxes
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import clip_segment, leading, ramp
from gdviz.graphics.labels import faded_where_crowded, kept_within, points_along, points_covered
from gdviz.graphics.level_map import LevelMap
from gdviz.graphics.marks import Fill, Label, Mark, Stroke, Within, arrow, cross, dots_of, label
from gdviz.graphics.scale import Scale
from gdviz.graphics.text import Text, typeset, wrapped
from gdviz.graphics.trajectory import dot_sizes
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tags import TAG_PARTS, Tag, ball_tag
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain

_MOST_ZOOM = 300
_MARGIN, _THINNEST = 0.65, 10
_MOST_ELONGATION = 12
"""The ratio of the level curves' extents up to which both axes keep one scale."""
RECENT_STEPS = 150


class ContourMap(Panel):
    """Level curves, with the paths over them."""

    parts: tuple[str, ...] = ("loss-axes", "contours", "minimum", "ball")
    optional_parts: tuple[str, ...] = ("downhill", "slope", "past", "focus", "zoom", *TAG_PARTS)
    defaults = {"data": "plane"}
    aspect = 1.15
    parameters = (2,)
    subject = "loss"
    zooms = False
    has_a_key = False
    """Whether a key shares the line of the upright axis's name, which is then kept short."""
    keeps_to_the_range = True

    def landmarks(self) -> Array:
        """The points that have to be in the picture."""
        if (window := self.stage.bounds.window) is not None:
            return np.asarray(window.mean(axis=0) + (window - window.mean(axis=0)) * 0.5 / _MARGIN)
        return np.vstack(
            [self.run.goal, *(run_view.trajectory.points[:, :2] for run_view in self.stage.framed)]
        )

    def arrange_contents(self) -> None:
        stops = {0: self.landmarks()}
        if self.zooms:
            best, wide = self.run.objective.minimum, self._axes_around(stops[0], 0.0)
            latest = np.vstack(
                [each.run.trace.position[-4 * RECENT_STEPS :] for each in self.stage.run_views]
            )
            least = (wide.y.high - wide.y.low) / _MOST_ZOOM * self._units / self._units[1]
            reach = np.maximum(np.abs(latest - best).max(axis=0), least)
            stops[1] = best + np.array([-reach, reach])
        elif (last := self.stage.home_stretch) is not None:
            stops[1] = np.vstack([last, 1.6 * last[0] - 0.6 * last[1]])
        gutter = max(self._axes_around(points, 0.0).gutter for points in stops.values())
        all_axes = {stop: self._axes_around(points, gutter) for stop, points in stops.items()}
        self._zooming = ZoomingAxes(self.box, {stop: (axes.x, axes.y) for stop, axes in all_axes.items()})
        self.axes = self._zooming.stops[0]
        self._levels = cache(
            lambda stop: LevelMap(self.run.objective, self.stage.bounds, self._zooming.stops[stop], 1 + stop)
        )

    @cached_property
    def _tag(self) -> Tag:
        axes = self.axes
        path = axes.place(*self.stage.run_views[0].trajectory.points[:, :2].T)
        taken = [
            label(words, axes.place(*at) + side, np.sign(side)).box for words, at, side in self._named_minima
        ]
        taken += [line.box for line in self._scale_note]
        return ball_tag(self.stage, axes.plot.inset(10, 4, 12, 14)).settle(path, [path], taken)

    @cached_property
    def _scale_note(self) -> list[Label]:
        """A note if the axes differ in scale, since steps then do not cross level curves at right angles."""
        x, y, plot = self.axes.x, self.axes.y, self.axes.plot
        if abs(np.log((x.high - x.low) / plot.width * plot.height / (y.high - y.low))) < 0.06:
            return []
        lines = wrapped(self.notation.word("note.two-scales"), SMALL, plot.width - 20)[::-1]
        return [
            Label(line, plot.left + 12, plot.bottom - 16 - 44 * row, "muted", halo=True)
            for row, line in enumerate(lines)
        ]

    @cached_property
    def _named_minima(self) -> list[tuple[Text, Array, Array]]:
        """The minimum, and a higher valley that a run ends in: words, place, and a clear side."""
        axes, runs = self.axes, [run_view.run for run_view in self.stage.framed]
        minima = [(self.stage.minimum_name, point[:2]) for point in self.stage.minima[:1]]
        stuck = [run.trace.position[-1] for run in runs if run.trace.verdict == "in-another-valley"]
        minima += [("label.local-minimum", end) for end in stuck[:1] if self.run.objective.optima]
        paths = points_along([axes.place(*each.trajectory.points[:, :2].T) for each in self.stage.framed])
        named = []
        for key, position in minima:
            words, at = typeset(self.notation.word(key), SMALL), axes.place(*position)
            sides = [
                np.array(side) * far
                for far in (26, 38)
                for side in ((1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1))
            ]
            boxes = [label(words, at + side, np.sign(side)).box for side in sides]
            costs = [
                points_covered(box, paths) + 1e4 * (axes.plot.margin(box) < 0) + 0.1 * np.abs(side).max()
                for box, side in zip(boxes, sides, strict=True)
            ]
            named.append((words, position, sides[int(np.argmin(costs))]))
        return named

    @property
    def _extents(self) -> Array:
        """The level curves' width along each axis, as a share of the larger."""
        if (window := self.stage.bounds.window) is None:
            extents = np.linalg.norm(np.linalg.inv(self.run.problem.loss.root), axis=1)
        else:
            extents = np.ptp(window, axis=0)
        return np.asarray(extents / extents.max())

    @property
    def _units(self) -> Array:
        """A length on each axis, such that the two look the same. Equal lengths keep angles true."""
        return np.ones(2) if _MOST_ELONGATION * self._extents.min() > 1 else self._extents

    def _axes_around(self, points: Array, gutter: float) -> Axes2D:
        notation, units = self.notation, self._units
        low, high = points.min(axis=0), points.max(axis=0)
        middle, mark = (low + high) / 2, notation.language.decimal_mark
        size = float(np.abs(points / units).max()) or 1.0
        least_span = 1e-4 * size if np.ptp(points, axis=0).any() else size
        heading = notation.theta(1) if self.has_a_key else notation.axis_name(1)
        if self.stage.only is not None:
            options = [(*name, *plain("    "), *notation.label) for name in (heading, notation.theta(1))]
            heading = options[typeset(options[0], SMALL).width > self.box.width - 8]
        plot = self.box.inset(90, 76, 26, 96)
        for _ in range(3):  # The labels' width, and so the plot's, depends on the ranges.
            sides = np.maximum([plot.width, plot.height], 40)
            halves = (np.maximum((high - low) / units, least_span) / sides).max() * sides * units * _MARGIN
            if self.stage.story.study.settings.range and self.keeps_to_the_range:
                middle, halves = (low + high) / 2, np.maximum((high - low) * _MARGIN, halves * (high == low))
            x = Scale(middle[0] - halves[0], middle[0] + halves[0], notation.axis_name(0), mark)
            axes = Axes2D(
                self.box, x, Scale(middle[1] - halves[1], middle[1] + halves[1], heading, mark), gutter
            )
            plot = axes.plot
        return axes

    def _zoom(self, state: TrackedState) -> float:
        return max(self.pose(state).zoom, state.shown("zoom") * self.zooms, 0.0) * (1 in self._zooming.stops)

    def axes_at(self, state: TrackedState) -> Axes2D:
        return self._zooming.at(self._zoom(state))

    def place_of_position(self, position: Array, state: TrackedState) -> Array:
        return self.axes_at(state).place(*position)

    def _shown(self, state: TrackedState, part: str) -> float:
        return state.shown(part) if self.stage.only is None else self.stage.run_views[0].shown(state, part)

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        axes, zoom = self.axes_at(state), self._zoom(state)
        drawn, axes_shown = (self._shown(state, part) for part in ("contours", "loss-axes"))
        # The close view's levels come in once they reach the sides of the picture.
        close = self._zooming.stops.get(1, axes).x
        near = min(ramp((axes.x.high - axes.x.low) / (close.high - close.low), 2, 1.001), ramp(zoom, 0, 1))
        if drawn and near < 1:
            yield Within(axes.plot, list(self._levels(0).marks(axes, drawn)))
        if drawn and near:
            cover = Fill([axes.plot.corners], "background", smooth=False)
            yield Within(axes.plot, [cover, *self._levels(1).marks(axes, drawn)], near)
        yield from self._zooming.marks(zoom, axes_shown, grid=False)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        axes = self.axes_at(state)
        run_views = [run_view for run_view in self.stage.run_views if run_view.shown(state, "ball")]
        # The noisiest path goes underneath, and so does one that has been dimmed.
        run_views.sort(key=lambda run_view: run_view.shown(state, "past") < 1)
        marks = [
            mark
            for run_view in sorted(run_views, key=lambda run_view: run_view.run.batching.size)
            for mark in self._path(run_view, axes, state)
        ]
        minima = [at for at in (axes.place(*point[:2]) for point in self.stage.minima) if axes.plot.holds(at)]
        marked = self._shown(state, "minimum") * bool(minima)
        marks += [cross(at, marked, 9) for at in minima]
        labels = []
        if self.stage.only is None:
            # A noisy path soon covers the minimum, so its name fades over the first ten steps.
            noisy_steps = [run_view.step(state) for run_view in run_views if run_view.run.is_noisy]
            crowded = min(1.0, max(noisy_steps, default=0) / 10)
            for words, position, side in self._named_minima:
                at = axes.place(*position)
                opacity = self._shown(state, "minimum") * (1 - crowded) * bool(axes.plot.holds(at))
                labels.append(label(words, at + side, np.sign(side), opacity=opacity, halo=True))
                marks.append(cross(at, opacity, 9))
        for run_view in run_views:
            step = run_view.step(state)
            trail, gone = self._trail(run_view, axes, step)
            if gone:
                marks.append(arrowhead(trail, run_view.role))
                words = typeset(self.notation.word("label.escaped"), SMALL)
                inward = 1 if trail[-1, 0] < axes.plot.centre[0] else -1
                if 2 * words.width < axes.plot.width and len(self.stage.run_views) == 1:
                    labels.append(
                        label(words, trail[-1] + (34 * inward, 0), (inward, 0), run_view.role, halo=True)
                    )
            else:
                marks += self.arrows(run_view, axes, state)
                marks += ball(
                    trail[-1], run_view.notation, run_view.shown(state, "ball"), run_view.strength(state)
                )
            if named := run_view.shown(state, "slope") * run_view.run.is_noisy:
                words = typeset(self.notation.word("label.exact"), SMALL)
                labels.append(label(words, trail[0] + (0, 34), (0.6, 1), "gradient", named, halo=True))
        if len(run_views) == 1:
            labels += self._step_numbers(run_views[0], axes, state)
        if run_views or marked:
            yield Within(axes.plot, marks)
        yield spotlight(axes.plot, self.notation.role, self.stage.run_views[0].shown(state, "focus"))
        labels = [kept_within(tag, axes.plot.inset(4, 4, 4, 4)) for tag in labels]
        labels += [replace(line, opacity=self._shown(state, "contours")) for line in self._scale_note]
        here = axes.place(*self.stage.run_views[0].position(state))
        yield from faded_where_crowded([*self._tag.labels(state, here), *labels], self.box)

    def _step_numbers(self, run_view: RunView, axes: Axes2D, state: TrackedState) -> Iterator[Label]:
        """The first landings are numbered, because on a round bowl a zigzag lies along one line."""
        if not (run_view.trajectory.zigzags and run_view.run.is_plain) or run_view.run.is_noisy:
            return
        landings = run_view.trajectory.landings(min(run_view.step(state), 4))
        for step, at in enumerate(axes.place(*landings[:, :2].T)):
            number, side = typeset(plain(str(step)), SMALL), 1 if step % 4 < 2 else -1
            yield label(
                number,
                at + (16 * side, 0),
                (side, 0),
                run_view.role,
                run_view.shown(state, "ball"),
                halo=True,
            )

    def _trail(self, run_view: RunView, axes: Axes2D, step: float) -> tuple[Array, bool]:
        """The path so far, and whether it has left the map at a side."""
        trajectory, positions = run_view.stay_at(step), run_view.run.trace.position
        if not trajectory.escapes or step <= trajectory.last_inside:
            return axes.place(*trajectory.trail(step)[:, :2].T), False
        inside = axes.place(*trajectory.trail(trajectory.last_inside)[:, :2].T)
        later = axes.place(*positions[trajectory.last_inside : int(step) + 2].T)
        later = leading(later, min(1.0, (step - trajectory.last_inside) / (len(later) - 1)))
        room = axes.plot.inset(10, 10, 10, 10)
        if not (outside := np.flatnonzero(~room.holds(later[1:]))).size:
            return np.vstack([inside, later[1:]]), False
        first = int(outside[0])
        way_out = clip_segment(later[first], later[first + 1], room)
        # Where it has only touched the edge of the picture, its next step still gives the arrow's direction.
        if not len(way_out):
            way_out = np.array([later[first], later[first] + 1e-6 * (later[first + 1] - later[first])])
        return np.vstack([inside, later[1 : first + 1], way_out[1:]]), True

    def _path(self, run_view: RunView, axes: Axes2D, state: TrackedState) -> Iterator[Mark]:
        trajectory = run_view.trajectory
        step = run_view.step(state)
        shown = run_view.shown(state, "ball") * run_view.strength(state)
        zoom, busy = self._zoom(state) * self.zooms, len(trajectory.steps) > 40 and trajectory.zigzags
        earlier = [axes.place(*stay.points[:, :2].T) for stay in run_view.stays_until(step)[:-1]]
        yield from (arrowhead(line, run_view.role) for line in earlier if len(line) > 1)
        yield Stroke(
            [*earlier, self._trail(run_view, axes, step)[0]],
            run_view.role,
            1.9 if busy else 5,
            shown * (0.7 if busy else 1) * max(0.0, 1 - 2 * zoom),
        )
        if zoom:
            recent = np.vstack(
                [
                    run_view.run.trace.position[max(0, int(step) - RECENT_STEPS) : int(step) + 1],
                    run_view.position(state),
                ]
            )
            yield Stroke([axes.place(*recent.T)], run_view.role, 2.6, 0.9 * zoom)
        elif not (busy and run_view.run.is_noisy):
            landings = np.vstack([stay.landings(run_view.last_dot(step)) for stay in run_view.stays])
            dots = axes.place(*landings[:, :2].T)
            yield from dots_of(dots, dot_sizes(dots, 7.5), run_view.role, shown, 1.2, run_view.shape)

    def arrows(self, run_view: RunView, axes: Axes2D, state: TrackedState) -> list[Mark]:
        if not (shown := run_view.shown(state, "downhill")):
            return []
        point, gradient, slope_opacity = run_view.stay_at(step := run_view.step(state)).slope_at(step)
        start = axes.place(*point[:2])
        return arrow(start, start - shown * self.on_screen(gradient, axes, 150), "gradient", slope_opacity, 7)

    def on_screen(self, gradient: Array, axes: Axes2D, length: float) -> Array:
        """A gradient as an arrow, of this length at the start and shorter where it is smaller."""
        spans = np.array([axes.x.high - axes.x.low, axes.y.low - axes.y.high])
        arrows = np.array([gradient, self.run.slope(0)]) / spans * (axes.plot.width, axes.plot.height)
        return np.asarray(arrows[0] * length / (np.hypot(*arrows.T).max() or 1.0))


class CloseUpMap(ContourMap):
    """A map that frames only the steps, and may leave the minimum out."""

    def landmarks(self) -> Array:
        return super().landmarks()[1:]


class JitterMap(ContourMap):
    """A map whose part "zoom" closes in on the latest steps."""

    zooms = True
    steps_shown = JITTER_STEPS


class TrueMap(ContourMap):
    """A map with both axes at one scale, unless a valley would then be too thin to see a path in."""

    aspect = 1.3

    def landmarks(self) -> Array:
        """Also a point beyond the minimum, so that the level curves are seen to close."""
        return np.vstack([super().landmarks(), 1.7 * self.run.goal - 0.7 * self.run.trace.position[0]])

    @property
    def _units(self) -> Array:
        return np.minimum(1, _THINNEST * self._extents)
