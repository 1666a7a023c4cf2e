"""Numbers that stand beside the thing that they measure: the ball, or the fit."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box
from gdviz.graphics.labels import points_along, points_covered
from gdviz.graphics.marks import Label
from gdviz.graphics.text import typeset
from gdviz.narration import equations
from gdviz.narration.notation import Notation
from gdviz.panels.stage import RunView, Stage
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import steps_to_measure, widest
from gdviz.phrases import Phrase, joined, plain

TAG_PARTS = ("loss-value", "position", "step-count")
FIT_TAG_PARTS = ("equation", "score")
_LEADING, _CLEARANCE = 1.3, 28
_COST_OF_NOT_FOLLOWING = 3
_ABOVE_THE_MIDDLE = (0.0, -0.15)


Line = tuple[str, Callable[[int], Phrase]]
"""The part that reveals it, and what it says at each step."""


class _Place(NamedTuple):
    side: tuple[float, ...]
    """A side of the ball if the tag follows it, and otherwise a side of the room."""
    follows: bool


class Tag:
    """Lines of numbers about a single run, which follow its ball or stand at one side of the room."""

    def __init__(self, stage: Stage, room: Box, lines: Sequence[Line], *, follows: bool = False) -> None:
        self._run_view, self._may_follow = stage.run_views[0], follows
        self._room = room._replace(bottom=min(room.bottom, stage.lowest_text))
        self._lines = list(lines) if stage.shows_numbers and len(stage.run_views) == 1 else []
        steps = steps_to_measure(self._run_view.run.trace) if self._lines else []
        widths = np.array([widest(map(line, steps)) for _, line in self._lines])
        self._size = NORMAL if NORMAL * widths.max(initial=0) < 0.7 * room.width else SMALL
        self._widths = self._size * widths
        self._place = _Place((0.0, -1.0), follows=False)

    @property
    def height(self) -> float:
        return len(self._lines) * _LEADING * self._size

    def settle(self, balls: Array, lines: Sequence[Array], taken: Sequence[Box] = ()) -> "Tag":
        """Choose the side that covers least of some lines and texts, with the ball at each of its places."""
        if not self._lines:
            return self
        ink = points_along([line for line in lines if len(line) > 1])
        balls = balls[np.unique(np.linspace(0, len(balls) - 1, 10).astype(int))]

        def cost(place: _Place) -> float:
            boxes = [self._box(at, place, float(self._widths.max()), self.height) for at in balls]
            return sum(
                points_covered(box, ink)
                + 300 * (box.gap(Box(*at, *at)) < 18)
                + 200 * sum(box.gap(other) < 6 for other in taken)
                + (0 if place.follows else _COST_OF_NOT_FOLLOWING)
                for box, at in zip(boxes, balls, strict=True)
            )

        sides = [side for side in product((1.0, -1.0, 0.0), (-1.0, 1.0, 0.0)) if any(side)]
        places = [_Place(side, True) for side in sides if self._may_follow]
        places += [_Place(side, False) for side in (*sides, _ABOVE_THE_MIDDLE) if side[1]]
        self._place = min(places, key=cost)
        return self

    def _box(self, ball: Array, place: _Place, width: float, height: float) -> Box:
        size, room, side = np.array([width, height]), self._room, np.array(place.side)
        anchor = ball + _CLEARANCE * side if place.follows else room.centre + side * (room.width, room.height)
        corner = np.maximum(np.minimum(anchor + (side - 1) * size / 2, room[2:] - size), room[:2])
        return Box(*corner, *(corner + size))

    def labels(
        self, state: TrackedState, ball: Array, side: tuple[float, float] | None = None
    ) -> Iterator[Label]:
        """The lines at this frame. If they may follow the ball, `side` overrides the one from `settle`."""
        shares = np.array([state.shown(part) for part, _ in self._lines]) * (
            self._widths <= self._room.width + 1e-6
        )
        if not shares.any():
            return
        # A line first makes room, and then appears.
        rooms, opacities = np.minimum(2 * shares, 1), np.maximum(2 * shares - 1, 0)
        pitch, step = _LEADING * self._size, self._run_view.whole_step(state)
        place = _Place(side, follows=True) if side and self._may_follow else self._place
        box = self._box(ball, place, float((rooms * self._widths).max()), pitch * rooms.sum())
        tops = box.top + pitch * (np.cumsum(rooms) - rooms)
        for (_, line), top, opacity in zip(self._lines, tops.tolist(), opacities.tolist(), strict=True):
            if opacity:
                text = typeset(line(step), self._size)
                yield Label(
                    text, box.left, top + self._size, "text", opacity * state.number_opacity, halo=True
                )


def _metric(run_view: RunView, step: int) -> Phrase:
    notation, trace = run_view.notation, run_view.run.trace
    value = notation.metric_format(trace.metric[step])
    return (*notation.metric_name, *plain(f" = {value}"))


def held_out_loss(notation: Notation, step: int) -> Phrase:
    value = notation.loss_format(notation.run.trace.scores["validation_loss"][step])
    return notation.word("label.held-out-is", value=plain(value))


def _step(run_view: RunView, step: int) -> Phrase:
    return (*run_view.notation.word("label.step"), *plain(" "), *run_view.notation.count(step))


class Strip(Tag):
    """The same numbers side by side, at the top of the room."""

    def labels(
        self, state: TrackedState, ball: Array, side: tuple[float, float] | None = None
    ) -> Iterator[Label]:
        step, shares = (
            self._run_view.whole_step(state),
            np.array([state.shown(part) for part, _ in self._lines]),
        )
        rooms = np.minimum(2 * shares, 1) * (self._widths + _CLEARANCE)
        lefts = self._room.centre[0] - (rooms.sum() - _CLEARANCE) / 2 + np.cumsum(rooms) - rooms
        for (_, line), left, width, share in zip(self._lines, lefts, self._widths, shares, strict=True):
            if share > 0.5 and self._room.left <= left <= self._room.right - width:
                opacity = (2 * share - 1) * state.number_opacity
                yield Label(
                    typeset(line(step), self._size), left, self._room.top + self._size, "text", opacity, True
                )


def ball_tag(stage: Stage, room: Box, kind: type[Tag] = Tag) -> Tag:
    """The loss, the parameters and the step. They follow the ball only if it moves smoothly."""
    view = stage.run_views[0]
    notation, positions = view.notation, view.run.trace.position
    lines = (
        partial(_metric, view),
        lambda step: (*notation.theta(), *plain(" = ", "parameter"), *notation.point(positions[step])),
        partial(_step, view),
    )
    follows = view.run.is_plain and not (
        view.run.is_noisy or stage.story.each[view.index].facts.jumps or view.trajectory.escapes
    )
    named: list[Line] = list(zip(TAG_PARTS, lines, strict=True))
    if view.run.trace.held_out:
        named.insert(1, ("loss-value", partial(held_out_loss, notation)))
    return kind(stage, room, named, follows=follows)


def fit_tag(stage: Stage, room: Box) -> Tag:
    """The model in the data's own units, a term to a line if it is long; then the loss and the step."""
    view = stage.run_views[0]
    terms = lru_cache(256)(partial(equations.fitted_terms, view.notation))
    steps, lines = steps_to_measure(view.run.trace), list[Line]()

    def add(part: str, pieces: Callable[[int], Sequence[Phrase]], separator: str) -> None:
        def line(chosen: slice) -> Callable[[int], Phrase]:
            return lambda step: joined(pieces(step)[chosen], separator)

        first, count = 0, len(pieces(0))
        for end in range(1, count + 1):
            if end == count or SMALL * widest(map(line(slice(first, end + 1)), steps)) > room.width:
                lines.append((part, line(slice(first, end))))
                first = end

    add("equation", terms, " ")
    scores = [partial(_metric, view), partial(_step, view)]
    if view.run.trace.held_out:
        scores.insert(1, partial(held_out_loss, view.notation))
    add("score", lambda step: [score(step) for score in scores], "    ")
    return Tag(stage, room, lines)
