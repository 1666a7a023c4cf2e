"""Residuals drawn as squares, and the square of their mean size."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box, box_of, ramp
from gdviz.graphics.labels import kept_within, without_overlaps
from gdviz.graphics.marks import Fill, Mark, Stroke, Within, label
from gdviz.graphics.text import typeset
from gdviz.languages.numbers import NumberFormat
from gdviz.narration.story import Story
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain

SQUARE_PARTS = ("squares", "mean-square")
_UNIT = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


def residual_format(story: Story, power: int) -> NumberFormat:
    """For the residuals of the fit that is scored, or for their squares."""
    size = float(np.mean(np.abs(story.facts.candidates.residuals) ** power))
    usual = story.notation.format_around(size, 4)
    return (
        replace(usual, decimals=0, never_zero=power == 2)
        if size >= 100 and not story.symbols.digits
        else usual
    )


def squares(story: Story, points: Array, unit: float, room: Box, state: TrackedState) -> Iterator[Mark]:
    """A square on each residual that the table lists. Their rows are at `points`, and `unit` is 1 of y."""
    grown, merged = map(state.shown, SQUARE_PARTS)
    if not grown:
        return
    candidates = story.facts.candidates
    residuals, mean = candidates.residuals[candidates.sample], float(np.mean(candidates.residuals**2))
    shapes = []
    for point, side in zip(points, unit * residuals, strict=True):
        # Away from the line, where there is room.
        way = np.sign(side) * (-1 if candidates.chosen[-1] >= 0 else 1)
        way = way if room.left < point[0] + way * abs(side) < room.right else -way
        shapes.append(box_of(point + _UNIT * (way * grown * abs(side), side)).corners)
    corner = np.array(room[2:]) - 14
    goal = box_of(corner - _UNIT * unit * np.sqrt(mean))
    marks: list[Mark] = []
    for shape in shapes:
        marks += [Fill([shape], "residual", 0.24), Stroke([shape], "residual", 2.5, closed=True)]
    if merged:
        arrived = ramp(merged, 0.8, 1)
        copies = [shape + merged * (goal.corners - shape) for shape in shapes]
        marks += [Stroke(copies, "residual", 2.5, 1 - arrived, closed=True)]
        marks += [
            Fill([goal.corners], "loss", 0.3 * arrived),
            Stroke([goal.corners], "loss", 3.5, arrived, closed=True),
        ]
    yield Within(room, marks)
    show = residual_format(story, 2)
    name = (*story.notation.loss_name("mse"), *plain(f" = {show(mean)}", "loss"))
    labels = [
        label(
            typeset(name, NORMAL),
            (goal.centre[0], goal.top - 14),
            (0, -1),
            opacity=ramp(merged, 0.8, 1),
            halo=True,
        )
    ]
    for shape, residual in zip(shapes, residuals, strict=True):
        area, box = typeset(plain(show(residual**2)), SMALL), box_of(shape)
        opacity = ramp(grown, 0.8, 1) * (area.width < box.width)
        labels.append(label(area, box.centre, opacity=opacity, halo=True))
    yield from without_overlaps(kept_within(text, room) for text in labels)
