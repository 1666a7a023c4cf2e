"""What a fit answers: the way from a new x to its y, the slope as a step, and a typical miss."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import LARGE
from gdviz.graphics.geometry import Box, leading, ramp
from gdviz.graphics.labels import kept_within, points_along, points_covered, without_overlaps
from gdviz.graphics.marks import DASHED, Dots, Fill, Label, Mark, Stroke, Within, label
from gdviz.graphics.scale import padded
from gdviz.graphics.text import typeset
from gdviz.narration.prediction import Prediction
from gdviz.phrases import plain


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
    arrived = ramp(share * (len(way) - 1), 0.8, 1)
    yield Dots(way[1], "text", 19, arrived, 3)
    yield Dots(way[1], role, 13, arrived)
    text = typeset(tuple(replace(span, role="text") for span in prediction.label), LARGE)
    options = [
        kept_within(label(text, way[1] + np.multiply(side, gap), side, opacity=arrived, halo=True), room)
        for gap in (26, 64)
        for side in ((-1, -1), (1, 1), (1, -1), (-1, 1))
    ]
    taken = [Box(*way[1] - 14, *way[1] + 14), *(other.box for other in others)]
    free = [option for option in options if all(option.box.gap(box) > 2 for box in taken)]
    points = np.vstack([points_along([way]), *drawn])
    if free:
        yield min(free, key=lambda option: points_covered(option.box.inset(-10, -10, -10, -10), points))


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


def rise_and_run(prediction: Prediction, axes: Axes2D, share: float) -> Iterator[Mark]:
    """A step along x from the line, and the rise that brings it back to the line."""
    if not share:
        return
    answer, subject, data = prediction.answer, prediction.story.subject, prediction.story.run.data
    step, low, high = answer.drawn_step, float(data.x.min()), float(data.x.max())
    x = (low + high - step) / 2 + np.array([0, step])
    first, last = axes.place(x, answer.predict(x[:, None]))
    corner, rise = np.array([last[0], first[1]]), answer.slope(0) * step
    yield Stroke([leading(np.array([first, corner, last]), share)], "text", 5)
    run_text, rise_text = (
        typeset((*plain(sign), *subject.amount(size, column)), LARGE)
        for sign, size, column in (
            ("+", step, data.x_names[0]),
            ("−" if rise < 0 else "+", abs(rise), data.y_name),
        )
    )
    # The step's label begins no further left than the step, since the line passes there.
    below = 1 if rise > 0 else -1
    across = first[0] + max(corner[0] - first[0], run_text.width) / 2
    down = corner[1] - below * max(abs(last[1] - corner[1]) / 2, 14)
    tags = [
        label(text, at, side, opacity=ramp(share, 0.6, 1), halo=True)
        for text, at, side in (
            (run_text, (across, corner[1] + 20 * below), (0, below)),
            (rise_text, (corner[0] + 20, down), (1, 0)),
        )
    ]
    yield from without_overlaps(kept_within(tag, axes.plot) for tag in tags)


def typical_miss(
    prediction: Prediction, axes: Axes2D, share: float, x: Array, heights: Array | None = None
) -> Iterator[Mark]:
    """A band that reaches a typical miss above and below some heights at `x`, by default the fit's.

    A fit's band ends with the rows, since nothing was measured beyond them.
    """
    if share:
        if heights is None:
            x = np.clip(x, *padded(prediction.answer.x_range, 0.02))
            heights = prediction.answer.predict(x[:, None])
        reach = share * prediction.answer.typical_miss
        over, under = (np.clip(axes.place(x, heights + each), -5000, 5000) for each in (reach, -reach))
        band: list[Mark] = [
            Fill([np.vstack([over, under[::-1]])], "residual", 0.16, smooth=False),
            Stroke([over, under], "residual", 2.5, 0.8),
        ]
        yield Within(axes.plot, band)
