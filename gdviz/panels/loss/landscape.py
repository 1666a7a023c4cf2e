"""What the three-dimensional views of a loss share: the orbit, the paths, the arrow and the labels."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.graphics.annotations import Annotation, arrowhead, ball, clearest, kept_within, uncrowded, walker
from gdviz.graphics.axes3d import Axes3D
from gdviz.graphics.geometry import split_line
from gdviz.graphics.marks import Dots, Label, Mark, Stroke, arrow, label
from gdviz.graphics.projection import View
from gdviz.graphics.text import typeset
from gdviz.graphics.theme import NORMAL, SMALL
from gdviz.graphics.trajectory import Trajectory, spaced
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain

FLAT = np.array([1.0, 1.0, 0.0])
"""Multiplying by it drops a point to the floor."""


class Image(Protocol):
    """A surface as one view sees it."""

    def hides(self, points: Array) -> Mask:
        """Which points on or over the surface, in world coordinates, are behind it."""


def line_in_depth(
    points: Array, hidden: Mask, role: str, width: float, opacity: float = 1.0
) -> Iterator[Mark]:
    """A line that is unbroken where it is seen, and faint and dashed where it is hidden."""
    seen, unseen = split_line(points, hidden)
    yield Stroke(unseen, role, 0.7 * width, 0.5 * opacity, (5.0, 9.0))
    yield Stroke(seen, role, width, opacity)


class Landscape(Panel):
    """A surface over two parameters, with the runs on it."""

    parts: tuple[str, ...] = ("loss-axes", "landscape", "contours", "minimum", "ball")
    optional_parts: tuple[str, ...] = ("downhill", "slope", "walker", "past")
    turns = True
    parameters = (2,)
    axes: Axes3D
    middle_view: View
    lowest: Array

    def image(self, state: TrackedState) -> Image:
        raise NotImplementedError

    def shadow(self, run_view: RunView, path: Array, state: TrackedState) -> Iterator[Mark]:
        yield from ()

    def view(self, state: TrackedState) -> View:
        return (
            self.middle_view.turned(self.stage.orbit * (state.progress - 0.5))
            if self.stage.orbit
            else self.middle_view
        )

    def place_of_position(self, position: Array, state: TrackedState) -> Array:
        return self.view(state).project(
            self.axes.world(np.append(position, self.run.objective.value(position)))
        )

    def place_annotations(self, lines: list[Array], other_anchors: list[Array]) -> None:
        """Put the words for the minimum and for escapes where they cover least of the paths and `lines`."""
        view, word = self.middle_view, self.notation.word
        paths = [self.axes.world(run_view.stays[-1].points) for run_view in self.stage.run_views]
        drawn = [view.project(points) for points in (*paths, *lines)]
        taken = [text.box for text in self.axes.labels(view, 1.0, moving=False)]
        words = typeset(word(self.stage.minimum_name), SMALL)
        options = [Annotation(words, self.lowest, side) for side in ((0.8, -1), (-0.8, -1), (1, 0), (-1, 0))]
        options += [
            Annotation(words, anchor, side) for anchor in other_anchors for side in ((0, 1), (1, 0), (-1, 0))
        ]
        self._minimum_annotation = clearest(options, view, self.box, drawn, taken)
        taken.append(self._minimum_annotation.seen_in(view, self.box).box)
        self._escape_annotations: dict[int, Annotation] = {}
        for run_view, path in zip(self.stage.run_views, paths, strict=True):
            if (
                run_view.stays[-1].escapes and not self._escape_annotations
            ):  # The arrowheads tell of any others.
                words = typeset(word("label.escaped"), SMALL)
                sides = ((0.8, -1), (-0.8, -1), (1, 0), (-1, 0), (0.8, 1), (-0.8, 1))
                options = [Annotation(words, path[-1], side, run_view.role) for side in sides]
                self._escape_annotations[run_view.index] = clearest(
                    options, view, self.box, drawn[: len(paths)], taken
                )

    def axis_labels(self, view: View, opacity: float) -> Iterator[Label]:
        shown = [self._minimum_annotation] if self.stage.minima else []
        shown += self._escape_annotations.values()
        labels = [tag.seen_in(view, self.box).box for tag in shown]
        return self.axes.labels(view, opacity, moving=bool(self.stage.orbit), avoid=labels)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        run_views = [run_view for run_view in self.stage.run_views if run_view.shown(state, "ball")]
        marks = [
            mark
            for part in (self._path, self._head)
            for run_view in run_views
            for mark in part(run_view, state)
        ]
        yield from (mark for mark in marks if not isinstance(mark, Label))
        labels = [mark for mark in marks if isinstance(mark, Label)]
        if marked := state.shown("minimum") * bool(self.stage.minima):
            labels.insert(
                0, replace(self._minimum_annotation.seen_in(self.view(state), self.box), opacity=marked)
            )
        yield from uncrowded(labels)

    @cached_property
    def _hidden(self) -> Callable[..., Mask]:
        """Which points of a whole path are hidden. It holds while the camera stands still."""
        remember = lru_cache(maxsize=sum(len(run_view.stays) for run_view in self.stage.run_views))
        return remember(lambda image, stay: image.hides(self.axes.world(stay.points)))

    def _path(self, run_view: RunView, state: TrackedState) -> Iterator[Mark]:
        for stay in run_view.stays_until(run_view.step(state)):
            yield from self._stay(run_view, stay, state)

    def _stay(self, run_view: RunView, trajectory: Trajectory, state: TrackedState) -> Iterator[Mark]:
        view, image, step = self.view(state), self.image(state), run_view.step(state)
        path, shown = (
            self.axes.world(trajectory.trail(step)),
            run_view.shown(state, "ball") * run_view.strength(state),
        )
        yield from self.shadow(run_view, path, state)
        style = (2.6, 0.8 * shown) if trajectory.zigzags else (4.5, shown)
        hidden = np.append(self._hidden(image, trajectory)[: len(path) - 1], image.hides(path[-1:]))
        yield from line_in_depth(view.project(path), hidden, run_view.role, *style)
        dots = self.axes.world(
            trajectory.landings(min(step, 12) if run_view.run.is_noisy else run_view.last_dot(step))
        )
        hidden = image.hides(dots)
        yield Dots(spaced(view.project(dots[hidden]), 11), run_view.role, 5, 0.45 * shown, 0, run_view.shape)
        yield Dots(spaced(view.project(dots[~hidden]), 11), run_view.role, 6, shown, 1.2, run_view.shape)

    def _head(self, run_view: RunView, state: TrackedState) -> Iterator[Mark]:
        view, step = self.view(state), run_view.step(state)
        trajectory = run_view.stay_at(step)
        path = self.axes.world(trajectory.trail(step))
        if trajectory.is_gone(step):
            yield arrowhead(view.project(path[-2:]), run_view.role)
            if (tag := self._escape_annotations.get(run_view.index)) and trajectory is run_view.stays[-1]:
                yield tag.seen_in(view, self.box)
            return
        yield from self._arrow(
            run_view, view, step, run_view.shown(state, "downhill"), run_view.shown(state, "slope")
        )
        here, walking = view.project(path[-1]), run_view.shown(state, "walker")
        hidden = self.image(state).hides(path[-1:])[0]
        yield from ball(
            here,
            run_view.notation,
            run_view.shown(state, "ball") * (1 - walking),
            (0.55 if hidden else 1.0) * run_view.strength(state),
        )
        if walking:
            ahead = view.project(
                self.axes.world(np.array([trajectory.at(int(step)), trajectory.at(int(step) + 1)]))
            )
            yield from walker(here, run_view.role, walking, step, 1 if ahead[1, 0] >= ahead[0, 0] else -1)

    def _arrow(
        self, run_view: RunView, view: View, step: float, shown: float, named: float
    ) -> Iterator[Mark]:
        """Along the surface, against the gradient, and shorter where that is smaller."""
        if not shown:
            return
        point, gradient, firmness = run_view.stay_at(step).slope_at(step)
        slope, first_slope = float(np.abs(gradient).max()), float(np.abs(run_view.run.slope(0)).max())
        if not (slope and first_slope):
            return
        start, heading = self.axes.world(point), gradient / slope
        nudge = 1e-5 * min(scale.high - scale.low for scale in self.axes.scales[:2])
        along = self.axes.world(point - nudge * np.append(heading, heading @ gradient)) - start
        if not along.any():
            return
        length = 0.52 * min(1.0, slope / first_slope) ** 0.6
        length = min(length, 0.8 * float(np.linalg.norm(start - self.lowest)), 170 / view.zoom)
        tail, tip = view.project(np.array([start, start + along * shown * length / np.linalg.norm(along)]))
        yield from arrow(tail, tip, "gradient", firmness, 7)
        side = 1 if tip[0] > tail[0] else -1
        words = typeset((*plain("−", "gradient"), *self.notation.gradient()), NORMAL)
        tag = label(
            words, (tail + tip) / 2 + (24 * side, -18), (side, 0), opacity=named * firmness, halo=True
        )
        tag = kept_within(tag, self.box)
        if named and all(tag.box.gap(other.box) > 2 for other in self.axis_labels(view, 1.0)):
            yield tag
