"""The probability at which a classifier changes its answer. The part "other-threshold" moves it."""

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.facts.rare_class import RareClass
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.marks import DASHED, Mark, Stroke, label
from gdviz.graphics.text import typeset
from gdviz.narration.notation import Notation
from gdviz.panels.tracked_state import TrackedState


def share_moved(state: TrackedState) -> float:
    """A prediction is made at one half, so the threshold goes back for it."""
    return state.shown("other-threshold") * (1 - state.shown("prediction"))


def threshold(run: Run, state: TrackedState) -> float:
    return 0.5 + moved * (RareClass(run).threshold - 0.5) if (moved := share_moved(state)) else 0.5


def threshold_line(notation: Notation, axes: Axes2D, level: float, ends: Array, shown: float) -> list[Mark]:
    """Named at the end that the curve leaves further. `ends` are the curve's heights there."""
    line, gaps = axes.place(np.array([axes.x.low, axes.x.high]), level), np.nan_to_num(ends) - 0.5
    end = int(np.abs(gaps).argmax())
    side = np.array([-1 if end else 1, 1 if gaps[end] > 0 else -1])
    name = typeset(notation.word("label.threshold"), SMALL)
    return [
        Stroke([line], "muted", 3, shown, DASHED),
        label(name, line[end] + 12 * side, tuple(side), "muted", shown, halo=True),
    ]
