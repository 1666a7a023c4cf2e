"""What the three-dimensional views of a loss share: the orbit, the paths, the arrow and the signs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.graphics.annotations import Sign, arrowhead, ball, clearest, kept_within, uncrowded, walker
from gdviz.graphics.axes3d import Cage
from gdviz.graphics.geometry import split_line
from gdviz.graphics.marks import Dots, Label, Mark, Stroke, arrow, label
from gdviz.graphics.projection import View
from gdviz.graphics.text import typeset
from gdviz.graphics.theme import NORMAL, SMALL
from gdviz.graphics.trajectory import spaced
from gdviz.narration.notation import GRADIENT
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Lane
from gdviz.panels.tracked_state import Now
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
    """Parts: loss-axes, landscape, minimum, and for each run ball, walker, downhill and slope."""

    turns = True
    parameters = (2,)
    cage: Cage
    middle_view: View
    lowest: Array

    def image(self, now: Now) -> Image:
        raise NotImplementedError

    def shadow(self, lane: Lane, path: Array, now: Now) -> Iterator[Mark]:
        yield from ()

    def view(self, now: Now) -> View:
        return (
            self.middle_view.turned(self.stage.orbit * (now.progress - 0.5))
            if self.stage.orbit
            else self.middle_view
        )

    def place_signs(self, lines: list[Array], other_anchors: list[Array]) -> None:
        """Put the words for the minimum and for escapes where they cover least of the paths and `lines`."""
        view, word = self.middle_view, self.notation.word
        paths = [self.cage.world(lane.route.points) for lane in self.stage.lanes]
        drawn = [view.project(points) for points in (*paths, *lines)]
        taken = [text.box for text in self.cage.labels(view, 1.0, moving=False)]
        words = typeset(word(self.stage.minimum_name), SMALL)
        options = [Sign(words, self.lowest, side) for side in ((0.8, -1), (-0.8, -1), (1, 0), (-1, 0))]
        options += [
            Sign(words, anchor, side) for anchor in other_anchors for side in ((0, 1), (1, 0), (-1, 0))
        ]
        self._minimum_sign = clearest(options, view, self.box, drawn, taken)
        taken.append(self._minimum_sign.seen_in(view, self.box).box)
        self._escape_signs: dict[int, Sign] = {}
        for lane, path in zip(self.stage.lanes, paths, strict=True):
            if lane.route.escapes and not self._escape_signs:  # The arrowheads tell of any others.
                words = typeset(word("label.escaped"), SMALL)
                sides = ((0.8, -1), (-0.8, -1), (1, 0), (-1, 0), (0.8, 1), (-0.8, 1))
                options = [Sign(words, path[-1], side, lane.role) for side in sides]
                self._escape_signs[lane.index] = clearest(options, view, self.box, drawn[: len(paths)], taken)

    def axis_labels(self, view: View, opacity: float) -> Iterator[Label]:
        shown = (*[self._minimum_sign] * bool(self.stage.minima), *self._escape_signs.values())
        signs = [sign.seen_in(view, self.box).box for sign in shown]
        return self.cage.labels(view, opacity, moving=bool(self.stage.orbit), avoid=signs)

    def action(self, now: Now) -> Iterator[Mark]:
        lanes = [lane for lane in self.stage.lanes if lane.shown(now, "ball")]
        marks = [mark for part in (self._path, self._head) for lane in lanes for mark in part(lane, now)]
        yield from (mark for mark in marks if not isinstance(mark, Label))
        signs = [mark for mark in marks if isinstance(mark, Label)]
        if marked := now.shown("minimum") * bool(self.stage.minima):
            signs.insert(0, replace(self._minimum_sign.seen_in(self.view(now), self.box), opacity=marked))
        yield from uncrowded(signs)

    @cached_property
    def _hidden(self) -> Callable[..., Mask]:
        """Which points of a whole path are hidden. It holds while the camera stands still."""
        remember = lru_cache(maxsize=len(self.stage.lanes))
        return remember(lambda image, lane: image.hides(self.cage.world(lane.route.points)))

    def _path(self, lane: Lane, now: Now) -> Iterator[Mark]:
        view, image, route, step = self.view(now), self.image(now), lane.route, lane.step(now)
        path, shown = self.cage.world(route.trail(step)), lane.shown(now, "ball") * lane.strength(now)
        yield from self.shadow(lane, path, now)
        style = (2.6, 0.8 * shown) if route.zigzags else (4.5, shown)
        hidden = np.append(self._hidden(image, lane)[: len(path) - 1], image.hides(path[-1:]))
        yield from line_in_depth(view.project(path), hidden, lane.role, *style)
        prints = self.cage.world(
            route.footprints(min(step, 12) if lane.run.is_noisy else lane.last_print(step))
        )
        hidden = image.hides(prints)
        yield Dots(spaced(view.project(prints[hidden]), 11), lane.role, 5, 0.45 * shown, 0, lane.shape)
        yield Dots(spaced(view.project(prints[~hidden]), 11), lane.role, 6, shown, 1.2, lane.shape)

    def _head(self, lane: Lane, now: Now) -> Iterator[Mark]:
        view, route, step = self.view(now), lane.route, lane.step(now)
        path = self.cage.world(route.trail(step))
        if route.is_gone(step):
            yield arrowhead(view.project(path[-2:]), lane.role)
            if sign := self._escape_signs.get(lane.index):
                yield sign.seen_in(view, self.box)
            return
        yield from self._arrow(lane, view, step, lane.shown(now, "downhill"), lane.shown(now, "slope"))
        here, walking = view.project(path[-1]), lane.shown(now, "walker")
        hidden = self.image(now).hides(path[-1:])[0]
        yield from ball(
            here,
            lane.notation,
            lane.shown(now, "ball") * (1 - walking),
            (0.55 if hidden else 1.0) * lane.strength(now),
        )
        if walking:
            ahead = view.project(self.cage.world(np.array([route.at(int(step)), route.at(int(step) + 1)])))
            yield from walker(here, lane.role, walking, step, 1 if ahead[1, 0] >= ahead[0, 0] else -1)

    def _arrow(self, lane: Lane, view: View, step: float, shown: float, named: float) -> Iterator[Mark]:
        """Along the surface, against the gradient, and shorter where that is smaller."""
        if not shown:
            return
        point, gradient, firmness = lane.route.footing(step)
        slope, first_slope = float(np.abs(gradient).max()), float(np.abs(lane.run.slope(0)).max())
        if not (slope and first_slope):
            return
        start, heading = self.cage.world(point), gradient / slope
        nudge = 1e-5 * min(scale.high - scale.low for scale in self.cage.scales[:2])
        along = self.cage.world(point - nudge * np.append(heading, heading @ gradient)) - start
        if not along.any():
            return
        length = 0.52 * min(1.0, slope / first_slope) ** 0.6
        length = min(length, 0.8 * float(np.linalg.norm(start - self.lowest)), 170 / view.zoom)
        tail, tip = view.project(np.array([start, start + along * shown * length / np.linalg.norm(along)]))
        yield from arrow(tail, tip, "gradient", firmness, 7)
        side = 1 if tip[0] > tail[0] else -1
        words = typeset((*plain("−", "gradient"), *GRADIENT), NORMAL)
        sign = label(
            words, (tail + tip) / 2 + (24 * side, -18), (side, 0), opacity=named * firmness, halo=True
        )
        sign = kept_within(sign, self.box)
        if named and all(sign.box.gap(other.box) > 2 for other in self.axis_labels(view, 1.0)):
            yield sign
