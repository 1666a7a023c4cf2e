"""The picture while panels make room for one another, or a thing travels between them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.geometry import Box, between, box_of, ramp, resampled
from gdviz.graphics.labels import faded_where_crowded
from gdviz.graphics.marks import Label, Mark, Stroke
from gdviz.graphics.motion import dissolve, faded, stretched
from gdviz.panels.panel import Panel, Placed
from gdviz.panels.stage import Stage
from gdviz.panels.tracked_state import TrackedState
from gdviz.storyboard.state import FrameState
from gdviz.storyboard.timeline import ease

_ROLES = {"residuals": "residual", "misses": "residual", "slice-0": "run-1", "slice-1": "run-2"}
"""The colours of parts that travel. Any other part has the parameters' colour."""


class _Drawn(NamedTuple):
    panel: Panel
    box: Box
    area: Box
    marks: list[Mark]


class Transition(Panel):
    """One panel that draws all those of a page, because they cross one another's boxes as they move."""

    def __init__(
        self, stage: Stage, box: Box, room: Box, placed: Callable[[FrameState], list[Placed]]
    ) -> None:
        """Text fades as it leaves `room`."""
        super().__init__(stage, box)
        self._room, self._placed = room, placed

    def action(self, state: TrackedState) -> Iterator[Mark]:
        now = state.ask(lambda frame_state: frame_state)
        new = self._drawn(now)
        if now.leaving is None:
            yield from (mark for each in new for mark in faded(each.marks, each.box, 1.0))
            yield from _travelling([each.panel for each in new], now)
            return
        (*old, old_footer), (*new, footer) = self._drawn(now.leaving), new
        marks = list(self._moving(old, new, now.arrival))
        yield from (mark for mark in marks if not isinstance(mark, Label))
        opacity = 1.0 if old_footer.panel is footer.panel else ramp(abs(now.arrival - 0.5), 0.2, 0.5)
        footer = old_footer if now.arrival < 0.5 and old_footer.panel is not footer.panel else footer
        yield from faded(footer.marks, footer.box, opacity)
        room, strip = self._room, footer.box
        if opacity:
            is_above = strip.centre[1] < room.centre[1]
            room = room._replace(top=strip.bottom - 1) if is_above else room._replace(bottom=strip.top + 1)
        yield from faded_where_crowded((mark for mark in marks if isinstance(mark, Label)), room, gap=-1)

    def _drawn(self, frame_state: FrameState) -> list[_Drawn]:
        found = []
        for panel, box in self._placed(frame_state):
            corners = panel.area(TrackedState(frame_state)).corners - panel.box.centre
            area = box_of(corners * (box.width / panel.box.width) + box.centre)
            found.append(_Drawn(panel, box, area, stretched(panel.seek(frame_state).marks, panel.box, box)))
        return found

    def _moving(self, old: list[_Drawn], new: list[_Drawn], share: float) -> Iterator[Mark]:
        pairs = _pairs(old, new)
        kept = [(first.box, last.box) for first, last in pairs]
        for first, last in pairs:
            area, box = between(first.area, last.area, share), between(first.box, last.box, share)
            before, after = (stretched(each.marks, each.area, area) for each in (first, last))
            if first.panel is last.panel and first.marks == last.marks:
                yield from faded(after, box, 1.0)
            else:
                yield from dissolve(before, after, box, share)
        for side, (panels, away) in enumerate(((old, share), (new, 1 - share))):
            for each in panels:
                if any(each is pair[side] for pair in pairs):
                    continue
                if kept:
                    shift = _push(each.box, [(pair[side], pair[1 - side]) for pair in kept])
                else:  # With nothing to carry over, the camera pans from one picture to the next.
                    shift = np.array([(2 * side - 1) * self.box.width, 0])
                box = box_of(each.box.corners + away * shift)
                opacity = ramp(away, 0.5, 0) if kept else 1 - away**2
                yield from faded(stretched(each.marks, each.box, box), box, opacity)


def _pairs(old: Sequence[_Drawn], new: Sequence[_Drawn]) -> list[tuple[_Drawn, _Drawn]]:
    """The panels that are in both shots: those of one kind and run first, then those of one subject."""
    pairs, left, right = [], list(old), list(new)
    keys: tuple[Callable[[Panel], object], ...] = (
        lambda panel: (type(panel), panel.stage.only),
        lambda panel: panel.subject or type(panel),
    )
    for key in keys:
        for first in list(left):
            if last := next((each for each in right if key(each.panel) == key(first.panel)), None):
                pairs.append((first, last))
                left = [each for each in left if each is not first]
                right = [each for each in right if each is not last]
    return pairs


def _push(box: Box, neighbours: Iterable[tuple[Box, Box]]) -> Array:
    """How far a panel that comes or goes is pushed by the nearest of the panels that stay."""
    here, there = min(neighbours, key=lambda pair: pair[0].gap(box))
    if box.left >= here.right or box.right <= here.left:
        return np.array([there.right - here.right if box.left >= here.right else there.left - here.left, 0])
    return np.array([0, there.bottom - here.bottom if box.top >= here.bottom else there.top - here.top])


def _travelling(panels: Sequence[Panel], frame_state: FrameState) -> Iterator[Mark]:
    """The lines of one part, on their way to become a part of another panel."""
    assert frame_state.travel
    source, target, share = frame_state.travel
    state = TrackedState(replace(frame_state, travel=None))
    origin = next((panel for panel in panels if panel.lines_of(source, state)), None)
    ends = [line for panel in panels if panel is not origin for line in panel.lines_of(target, state)]
    if origin is None or not ends:
        return
    starts, goal = origin.lines_of(source, state), resampled(ends[0], 48)
    # They set off one after another, so that the eye can follow them.
    delays = np.linspace(0, 0.2, len(starts))
    ways = [ease((share - delay) / (0.85 - delays[-1])) for delay in delays.tolist()]
    lines = [
        (1 - way) * resampled(line, 48) + way * goal - (0, 60 * np.sin(np.pi * way))
        for line, way in zip(starts, ways, strict=True)
    ]
    opacity = min(ramp(share, 0, 0.08), ramp(share, 1, 0.85))
    yield Stroke(
        lines, _ROLES.get(source, "parameter"), *((4, opacity) if len(lines) <= 20 else (2, 0.5 * opacity))
    )
