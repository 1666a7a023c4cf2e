"""The loss of two parameters from above: its level curves, and the paths over them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from contourpy import FillType, contour_generator

from gdviz.arrays import Array
from gdviz.graphics.annotations import arrowhead, ball, ink_under, kept_within, spotlight, uncrowded
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.geometry import clip_segment, leading
from gdviz.graphics.marks import Dots, Fill, Label, Mark, Stroke, Within, arrow, cross, label
from gdviz.graphics.scale import Scale
from gdviz.graphics.text import Text, typeset
from gdviz.graphics.theme import SMALL
from gdviz.graphics.trajectory import spaced
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain

_GRID, _FINE_GRID, _BANDS = 70, 150, 12
_MOST_ZOOM = 300
_MARGIN, _THINNEST = 0.62, 10
RECENT_STEPS = 150


class _Sheet:
    """Axes, with the level curves that fall in them."""

    def __init__(self, panel: "ContourMap", axes: Axes2D) -> None:
        self.axes = axes
        objective = panel.run.objective
        bounds = panel.stage.bounds
        cells = _GRID // 2 if objective.reads_every_row and objective.coordinates.rows > 10_000 else _GRID
        cells = cells if bounds.window is None else _FINE_GRID
        lattice = [np.linspace(scale.low, scale.high, cells) for scale in (axes.x, axes.y)]
        heights = objective.values(np.dstack(np.meshgrid(*lattice)))
        if objective.curvatures is not None:  # The root of a squared loss puts its curves equally far apart.
            heights = np.sqrt(np.maximum(heights - objective.least, 0))
        elif bounds.window is not None:
            # A map may reach past the window, where fewer curves will do.
            shares = bounds.share(heights)
            heights = np.clip(shares, 0, 1) + 0.25 * np.arcsinh(
                4 * np.clip(shares - np.clip(shares, 0, 1), -20, 20)
            )
        levels = np.linspace(
            np.nanmin(heights), np.nanmax(heights) + 1e-12 * abs(np.nanmax(heights)) + 1e-300, _BANDS + 1
        )
        finder = contour_generator(lattice[0], lattice[1], heights, fill_type=FillType.OuterOffset)
        self._lines = [np.asarray(line) for level in levels[1:-1] for line in finder.lines(level)]
        self._bands = []
        for low, high in zip([-np.inf, *levels[1:-1]], [*levels[1:-1], np.inf], strict=True):
            outlines, offsets = finder.filled(low, high)[:2]
            self._bands.append(
                [
                    ring
                    for points, cuts in zip(outlines, offsets, strict=True)
                    for ring in np.split(np.asarray(points), np.asarray(cuts)[1:-1])
                ]
            )

    def marks(self, seen_in: Axes2D, opacity: float) -> Iterator[Mark]:
        for index, rings in enumerate(self._bands):
            tint = ("rim", 0.55 * index / _BANDS)
            yield Fill(
                [seen_in.place(*ring.T) for ring in rings], "valley", 0.6 * opacity, tint, smooth=False
            )
        yield Stroke([seen_in.place(*line.T) for line in self._lines], "mesh", 1.6, 0.32 * opacity)


class ContourMap(Panel):
    """Level curves, with the paths over them."""

    parts: tuple[str, ...] = ("loss-axes", "contours", "minimum", "ball")
    optional_parts: tuple[str, ...] = ("downhill", "slope", "past", "focus", "zoom")
    defaults = {"data": "plane"}
    aspect = 1.15
    parameters = (2,)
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
        wide = self._axes_around(self.landmarks(), 0.0)
        all_axes = [wide]
        if self.zooms:
            best = self.run.objective.minimum
            latest = (
                np.vstack(
                    [run_view.run.trace.position[-4 * RECENT_STEPS :] for run_view in self.stage.run_views]
                )
                - best
            )
            reach = np.maximum(
                np.abs(latest).max(axis=0),
                (wide.y.high - wide.y.low) / _MOST_ZOOM * self._units / self._units[1],
            )
            gutter = max(wide.gutter, self._axes_around(best + np.array([-reach, reach]), 0.0).gutter)
            all_axes = [
                self._axes_around(points, gutter)
                for points in (self.landmarks(), best + np.array([-reach, reach]))
            ]
        self._sheets = [_Sheet(self, axes) for axes in all_axes]

    @cached_property
    def _named_floors(self) -> list[tuple[Text, Array, Array]]:
        """The minimum, and a higher valley that a run ends in: words, place, and a clear side."""
        axes, runs = self._sheets[0].axes, [run_view.run for run_view in self.stage.framed]
        floors = [(self.stage.minimum_name, point[:2]) for point in self.stage.minima[:1]]
        stuck = [run.trace.position[-1] for run in runs if run.trace.verdict == "in-another-valley"]
        floors += [("label.local-minimum", end) for end in stuck[:1] if self.run.objective.optima]
        paths = [axes.place(*run_view.trajectory.points[:, :2].T) for run_view in self.stage.framed]
        named = []
        for key, floor in floors:
            words, at = typeset(self.notation.word(key), SMALL), axes.place(*floor)
            sides = [
                np.array(side) * far
                for far in (22, 34)
                for side in ((1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1))
            ]
            boxes = [label(words, at + side, np.sign(side)).box for side in sides]
            costs = [
                ink_under(box, paths) + 1e4 * (axes.plot.margin(box) < 0) + 0.1 * np.abs(side).max()
                for box, side in zip(boxes, sides, strict=True)
            ]
            named.append((words, floor, sides[int(np.argmin(costs))]))
        return named

    @property
    def _units(self) -> Array:
        """Lengths on the two axes that look the same. If they can be they are equal, to keep angles true."""
        if (window := self.stage.bounds.window) is None:
            extents = np.linalg.norm(np.linalg.inv(self.run.problem.fit.model.root), axis=1)
        else:
            extents = np.ptp(window, axis=0)
        return np.ones(2) if extents.max() < 2 * extents.min() else np.asarray(extents / extents.max())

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
        plot = self.box.inset(90, 68, 22, 96)
        for _ in range(2):  # The labels' width, and so the plot's, depends on the ranges.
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

    def axes_at(self, state: TrackedState) -> Axes2D:
        wide, close = self._sheets[0].axes, self._sheets[-1].axes
        return wide.zoomed(close, state.shown("zoom")) if self.zooms else wide

    def place_of_position(self, position: Array, state: TrackedState) -> Array:
        return self.axes_at(state).place(*position)

    def _shown(self, state: TrackedState, part: str) -> float:
        return state.shown(part) if self.stage.only is None else self.stage.run_views[0].shown(state, part)

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        axes, zoom = self.axes_at(state), state.shown("zoom") * self.zooms
        drawn, axes_shown = (self._shown(state, part) for part in ("contours", "loss-axes"))
        sheets = [(self._sheets[0], min(1.0, 4 * (1 - zoom))), (self._sheets[-1], max(0.0, 4 * zoom - 3))]
        marks = [
            mark for sheet, share in sheets if share * drawn for mark in sheet.marks(axes, share * drawn)
        ]
        yield Within(axes.plot, marks, drawn)
        nearer = self._sheets[-1 if zoom > 0.5 else 0].axes
        yield from nearer.frame(axes_shown)
        yield from nearer.ticks(axes_shown * max(0.0, 8 * abs(zoom - 0.5) - 3), seen_in=axes, grid=False)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        axes = self.axes_at(state)
        run_views = [run_view for run_view in self.stage.run_views if run_view.shown(state, "ball")]
        # The noisiest path goes underneath.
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
            crowded = min(
                1.0,
                max((run_view.step(state) for run_view in run_views if run_view.run.is_noisy), default=0)
                / 10,
            )
            for words, floor, side in self._named_floors:
                at = axes.place(*floor)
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
        if (
            len(run_views) == 1
            and run_views[0].trajectory.zigzags
            and run_views[0].run.is_plain
            and not run_views[0].run.is_noisy
        ):
            labels += self._numbers(run_views[0], axes, state)
        yield Within(axes.plot, marks, float(bool(run_views or marked)))
        yield spotlight(axes.plot, self.notation.role, self.stage.run_views[0].shown(state, "focus"))
        yield from uncrowded(kept_within(tag, axes.plot.inset(4, 4, 4, 4)) for tag in labels)

    def _numbers(self, run_view: RunView, axes: Axes2D, state: TrackedState) -> Iterator[Label]:
        """The first landings are numbered, because on a round bowl a zigzag lies along one line."""
        for step, at in enumerate(
            axes.place(*run_view.trajectory.landings(min(run_view.step(state), 4))[:, :2].T)
        ):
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
        """The path so far, and whether it has left, which from above it does at the side."""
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
        way_out = (
            way_out
            if len(way_out)
            else np.array([later[first], later[first] + 1e-6 * (later[first + 1] - later[first])])
        )
        return np.vstack([inside, later[1 : first + 1], way_out[1:]]), True

    def _path(self, run_view: RunView, axes: Axes2D, state: TrackedState) -> Iterator[Mark]:
        trajectory, step, shown = (
            run_view.trajectory,
            run_view.step(state),
            run_view.shown(state, "ball") * run_view.strength(state),
        )
        zoom, busy = state.shown("zoom") * self.zooms, len(trajectory.steps) > 40 and trajectory.zigzags
        earlier = [axes.place(*stay.points[:, :2].T) for stay in run_view.stays_until(step)[:-1]]
        yield Stroke(
            [*earlier, self._trail(run_view, axes, step)[0]],
            run_view.role,
            1.9 if busy else 4,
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
            dots = spaced(axes.place(*landings[:, :2].T), 12)
            yield Dots(dots, run_view.role, 6.5, shown, 1.2, run_view.shape)

    def arrows(self, run_view: RunView, axes: Axes2D, state: TrackedState) -> list[Mark]:
        if not (shown := run_view.shown(state, "downhill")):
            return []
        point, gradient, firmness = run_view.stay_at(step := run_view.step(state)).slope_at(step)
        start = axes.place(*point[:2])
        return arrow(start, start - shown * self.on_screen(gradient, axes, 150), "gradient", firmness, 7)

    def on_screen(self, gradient: Array, axes: Axes2D, length: float) -> Array:
        """A gradient as an arrow, of this length at the start and shorter where it is smaller."""
        spans = np.array([axes.x.high - axes.x.low, axes.y.low - axes.y.high])
        arrows = np.array([gradient, self.run.slope(0)]) / spans * (axes.plot.width, axes.plot.height)
        return np.asarray(arrows[0] * length / (np.hypot(*arrows.T).max() or 1.0))


class CloseUpMap(ContourMap):
    """Only the steps themselves, wherever the minimum is."""

    def landmarks(self) -> Array:
        return super().landmarks()[1:]


class JitterMap(ContourMap):
    """Its part "zoom" closes in on the latest steps."""

    zooms = True


class TrueMap(ContourMap):
    """Both axes at one scale, unless that would make a valley too thin to see a path in."""

    aspect = 1.3

    def landmarks(self) -> Array:
        """And as far again beyond the minimum, so that the level curves are seen to close."""
        return np.vstack([super().landmarks(), 1.7 * self.run.goal - 0.7 * self.run.trace.position[0]])

    @property
    def _units(self) -> Array:
        return np.minimum(1, _THINNEST * super()._units)
