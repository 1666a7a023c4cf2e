"""Keeping labels inside a box, and clear of one another and of lines."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.geometry import Box, ramp, resampled
from gdviz.graphics.marks import FAINTEST, Label


def kept_within(text: Label, box: Box) -> Label:
    """The label, moved as little as will bring it inside the box."""
    ink = text.box
    across = max(box.left - ink.left, 0) + min(box.right - ink.right, 0)
    down = max(box.top - ink.top, 0) + min(box.bottom - ink.bottom, 0)
    return replace(text, left=text.left + across, baseline=text.baseline + down)


def without_overlaps(labels: Iterable[Label]) -> list[Label]:
    """The labels that are visible and clear of those before them."""
    kept: list[Label] = []
    for label in labels:
        if label.opacity > FAINTEST and all(label.box.gap(other.box) > 2 for other in kept):
            kept.append(label)
    return kept


def faded_where_crowded(labels: Iterable[Label], room: Box, gap: float = 2.0) -> list[Label]:
    """For labels that move: each fades as it nears an earlier one, or the side of the room."""
    kept: list[tuple[Label, Box]] = []
    for label in (label for label in labels if label.opacity > FAINTEST):
        box = label.box
        opacity = label.opacity * ramp(room.margin(box), -1, 1)
        for other, taken in kept:
            # A label that is only just appearing dims its neighbours less.
            opacity *= 1 - ramp(box.gap(taken), gap + 6, gap) * ramp(other.opacity, 0, 0.25)
        if opacity > FAINTEST:
            kept.append((replace(label, opacity=opacity), box))
    return [label for label, _ in kept]


def points_along(lines: Sequence[Array]) -> Array:
    """Points along some lines, about ten units apart."""
    lengths = [float(np.hypot(*np.diff(line, axis=0).T).sum()) for line in lines]
    points = [
        resampled(line, 2 + int(min(length, 2e4) / 10)) if length >= 10 else line[[0, -1]]
        for line, length in zip(lines, lengths, strict=True)
    ]
    return np.vstack([np.empty((0, 2)), *points])


def points_covered(box: Box, points: Array) -> int:
    """How many of the points a label in this box would cover or touch."""
    return int(box.inset(-8, -8, -8, -8).holds(points).sum())


def clearest(places: Iterable[Label], points: Array) -> Label:
    """Of several places for a label, the first of those that cover fewest of the points."""
    return min(places, key=lambda place: points_covered(place.box, points))
