"""The probability at which a classifier changes its answer. The part "other-threshold" moves it."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.facts.rare_class import RareClass
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.marks import DASHED, Fill, Mark, Stroke, label
from gdviz.graphics.text import typeset
from gdviz.narration.notation import Notation, class_look
from gdviz.panels.tracked_state import TrackedState


def threshold(run: Run, state: TrackedState) -> float:
    return (
        0.5 + moved * (RareClass(run).threshold - 0.5) if (moved := state.shown("other-threshold")) else 0.5
    )


def threshold_line(
    notation: Notation, axes: Axes2D, level: float, chances: Array, shown: float
) -> list[Mark]:
    """Named at the end that the curve of `chances` leaves further."""
    line, gaps = axes.place(np.array([axes.x.low, axes.x.high]), level), np.nan_to_num(chances[[0, -1]]) - 0.5
    end = int(np.abs(gaps).argmax())
    side = np.array([-1 if end else 1, 1 if gaps[end] > 0 else -1])
    name = typeset(notation.word("label.threshold"), SMALL)
    return [
        Stroke([line], "muted", 3, shown, DASHED),
        label(name, line[end] + 12 * side, tuple(side), "muted", shown, halo=True),
    ]


def picked_stretches(run: Run, axes: Axes2D, x: Array, chances: Array, state: TrackedState) -> Iterator[Mark]:
    """As the threshold moves: a tint over each stretch of x in which the model answers the rare class."""
    if not (moved := state.shown("other-threshold")):
        return
    rare, (_, top, _, bottom) = RareClass(run).value, axes.plot
    is_picked = np.pad((chances >= threshold(run, state)) == rare, 1)
    for first, after in np.flatnonzero(np.diff(is_picked)).reshape(-1, 2):
        left, right = axes.place(x[[first, after - 1]], 0.0)[:, 0]
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        yield Fill([corners], class_look(rare)[0], 0.2 * moved, smooth=False)
