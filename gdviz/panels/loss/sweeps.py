"""The curve that a loss draws as one parameter is swept."""

from collections.abc import Iterator

import numpy as np

from gdviz.graphics.annotations import ball
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import leading
from gdviz.graphics.labels import kept_within
from gdviz.graphics.marks import Mark, Stroke, cross, label
from gdviz.graphics.scale import Scale, padded
from gdviz.graphics.text import fitted, typeset
from gdviz.narration import equations
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain


class AbsoluteSweep(Panel):
    """The absolute loss along one parameter, with a ball that follows `Layout.tour`."""

    parts = ("loss-axes", "traced", "minimum")
    needs_data = True
    defaults = {"start": 0.5}
    aspect = 2.0
    which = 0

    def arrange_contents(self) -> None:
        candidates, notation = self.stage.story.facts.candidates, self.notation
        self._axis, self._objective = candidates.axis, candidates.objectives[self.which]
        self._best = candidates.lowest(self.which)
        positions = np.linspace(*candidates.sweep, 121)
        losses, mark = self._objective.values(positions), notation.language.decimal_mark
        across = Scale(*padded(positions[:, self._axis], 0.03), notation.axis_name(self._axis), mark)
        up = Scale(
            0, 1.05 * float(losses.max()), equations.loss_definition(notation, self._objective.name), mark
        )
        self.axes = Axes2D(self.box, across, up, gutter=110)
        self._curve = self.axes.place(positions[:, self._axis], losses)

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        return self.axes.marks(state.shown("loss-axes"))

    def action(self, state: TrackedState) -> Iterator[Mark]:
        axes, notation = self.axes, self.notation
        if traced := state.shown("traced"):
            yield Stroke([leading(self._curve, traced)], "loss", 5)
        if marked := state.shown("minimum"):
            lowest = axes.place(self._best[self._axis], self._objective.value(self._best))
            yield cross(lowest, marked)
            value = plain(notation.position_formats[self._axis](self._best[self._axis]), "parameter")
            words = notation.word("label.lowest-at", parameter=notation.theta(self._axis), value=value)
            if typeset(words, SMALL).width > axes.plot.width - 8:
                words = value
            tag = label(
                fitted(words, SMALL, axes.plot.width - 8, SMALL),
                (lowest[0], axes.plot.top + 20),
                opacity=marked,
                halo=True,
            )
            yield kept_within(tag, axes.plot.inset(4, 0, 4, 0))
        position = self.stage.position(self.stage.run_views[0], state)
        yield from ball(
            axes.place(position[self._axis], self._objective.value(position)),
            notation,
            state.shown("loss-axes"),
        )


class SquaredSweep(AbsoluteSweep):
    """The same for the squared loss."""

    which = 1
