"""The way from a new x up to the fit, and across to its y."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.canvas import LARGE
from gdviz.graphics.geometry import Box, leading, ramp
from gdviz.graphics.labels import kept_within, points_along, points_covered
from gdviz.graphics.marks import DASHED, Dots, Label, Mark, Stroke, label
from gdviz.graphics.text import typeset
from gdviz.narration.prediction import Prediction


def predicted(
    prediction: Prediction,
    way: Array,
    share: float,
    room: Box,
    others: Sequence[Label],
    drawn: Sequence[Array] = (),
) -> Iterator[Mark]:
    """A dashed line along `way`, whose second point is on the fit, and the predicted value beside that.

    The value keeps clear of the `others`, and covers as few as it can of the points that are `drawn`.
    """
    way, role = np.clip(way, room[:2], room[2:]), prediction.story.notation.role
    yield Stroke([leading(way, share)], "text", 3.5, dash=DASHED)
    if not prediction.story.run.problem.model.classifies:  # There it would pass for a row of class 0.
        yield Dots(way[0], "data", 10, min(1.0, 5 * share), 2)
    arrived = ramp(share * (len(way) - 1), 0.8, 1)
    yield Dots(way[1], "text", 19, arrived, 3)
    yield Dots(way[1], role, 13, arrived)
    text = typeset(tuple(replace(span, role="text") for span in prediction.answer), LARGE)
    options = [
        kept_within(label(text, way[1] + np.multiply(side, 26), side, opacity=arrived, halo=True), room)
        for side in ((-1, -1), (1, 1), (1, -1), (-1, 1))
    ]
    taken = [Box(*way[1] - 14, *way[1] + 14), *(other.box for other in others)]
    free = [option for option in options if all(option.box.gap(box) > 2 for box in taken)]
    points = np.vstack([np.empty((0, 2)), *drawn])
    yield from sorted(free, key=lambda option: points_covered(option.box, points))[:1]


def points_of(marks: Sequence[Mark]) -> Array:
    """Points along the lines among these marks."""
    return points_along([line for mark in marks if isinstance(mark, Stroke) for line in mark.lines])


def predicted_on_axes(
    prediction: Prediction,
    at: Array,
    share: float,
    plot: Box,
    rows: Array,
    fits: Sequence[Mark],
    others: Sequence[Label] = (),
) -> Iterator[Mark]:
    """From the x axis up to `at`, and across to the y axis. The value avoids the rows and the fits' lines."""
    way = np.array([(at[0], plot.bottom), at, (plot.left, at[1])])
    return predicted(prediction, way, share, plot, others, [rows, points_of(fits)])
