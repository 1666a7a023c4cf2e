"""Which of a panel's marks belong to a part. They are those that go when the part is hidden."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from gdviz.graphics.annotations import Ball
from gdviz.graphics.marks import FAINTEST, Dots, Fill, Label, Mark, Stroke, Within
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.storyboard.state import FrameState


def marks_of_part(panel: Panel, part: str, frame_state: FrameState) -> list[Mark]:
    """A part's marks as they are when it is fully shown, even if this frame does not show it."""
    if _share(frame_state, part) < 1:
        frame_state = replace(frame_state, parts={**frame_state.parts, part: 1.0})
    marks = _marks(panel, frame_state)
    if part == "ball" and (balls := [mark for mark in marks.values() if isinstance(mark, Ball)]):
        return list(balls)

    def hidden_with(name: str) -> set[Hashable]:
        rest = {key: share for key, share in frame_state.parts.items() if key.partition(":")[0] != name}
        return marks.keys() - _marks(panel, replace(frame_state, parts=rest)).keys()

    own = hidden_with(part)
    if not own and part in panel.parts:  # It is painted in one piece with the rest of the backdrop.
        return list(_visible(panel.backdrop(TrackedState(frame_state))))
    others = [name for name in (*panel.parts, *panel.optional_parts) if _share(frame_state, name)]
    # Hiding the data hides the residuals too, but those are a part of their own.
    own = own.difference(*(theirs for theirs in map(hidden_with, others) if theirs < own))
    return [mark for key, mark in marks.items() if key in own]


def _share(frame_state: FrameState, part: str) -> float:
    """How far a part is shown, for the run that shows most of it."""
    return max(
        (share for key, share in frame_state.parts.items() if key.partition(":")[0] == part), default=0
    )


def _marks(panel: Panel, frame_state: FrameState) -> dict[Hashable, Mark]:
    state = TrackedState(frame_state)
    return {_identity(mark): mark for mark in _visible([*panel.backdrop(state), *panel.action(state)])}


def _visible(marks: Iterable[Mark]) -> Iterator[Mark]:
    for mark in (mark for mark in marks if mark.opacity > FAINTEST):
        if isinstance(mark, Within):
            yield from _visible(mark.marks)
        elif isinstance(mark, Dots):  # One by one, because showing a part can regroup those of another.
            yield from (replace(mark, centres=centre) for centre in mark.centres.reshape(-1, 2))
        else:
            yield mark


def _identity(mark: Mark) -> Hashable:
    match mark:
        case Label():
            return str(mark.text), mark.left, mark.baseline
        case Stroke(lines=shapes) | Fill(outlines=shapes):
            return type(mark).__name__, mark.role, b"".join(np.asarray(shape).tobytes() for shape in shapes)
        case Dots():
            return "Dots", mark.role, mark.radius, mark.centres.tobytes()
    return type(mark).__name__
