"""Where η stands against the limit above which descent diverges."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.experiments.study import Study
from gdviz.graphics.canvas import LARGE, NORMAL, SMALL
from gdviz.graphics.labels import faded_where_crowded, kept_within
from gdviz.graphics.marks import Dots, Fill, Mark, Stroke, arrow, label
from gdviz.graphics.text import fitted, typeset, wrapped
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain

_ZONES = ("direct", "zigzag", "diverges")
"""Each is half the limit wide: a step overshoots once η is above half the limit."""


class EtaLimit(Panel):
    """A scale of η up to divergence. Its part "limit" works the limit out, and "eta" marks each run."""

    parts = ("limit", "eta")
    aspect = 1.6
    is_read = True
    least_size = (560, 280)

    @classmethod
    def comparisons(cls, study: Study) -> Study:
        if study.runs[0].trace.eta_limit is None:
            raise GdvizError(
                "EtaLimit has nothing to draw: η has a limit only in plain descent on a squared loss."
            )
        return study

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        curvatures, limit, notation = self.run.objective.curvatures, self.run.trace.eta_limit, self.notation
        if curvatures is None or limit is None or not (shown := state.shown("limit")):
            return
        box = self.box
        left, width, top = box.left + 14, (box.width - 28) / 3, box.centre[1] + 20
        numbers = {"curvature": notation.number(float(curvatures[0]), digits=6), "limit": notation.limit}
        if "×" in numbers["curvature"][0].text:
            numbers["curvature"] = (*plain("("), *numbers["curvature"], *plain(")"))
        lines = [notation.word("label.limit", **numbers)]
        if typeset(lines[0], SMALL).width > box.width:
            lines = [notation.word("label.limit-short", **numbers)]
        above = top - min(170, top - box.top - 30)
        yield label(fitted(lines[0], LARGE, box.width - 4, SMALL), (box.centre[0], above), opacity=shown)
        meaning = wrapped(notation.word("label.curvature"), SMALL, box.width - 4)
        for row, line in enumerate(meaning[::-1] if above - 20 - 50 * len(meaning) - 30 > box.top else (), 1):
            yield label(line, (box.centre[0], above - 20 - 50 * row), role="muted", opacity=shown)
        for index, zone in enumerate(_ZONES):
            start, end = left + index * width, left + (index + 1) * width
            corners = np.array([[start + 2, top], [end - 2, top], [end - 2, top + 56], [start + 2, top + 56]])
            yield Fill([corners], "eta", shown * (0.07, 0.17, 0.32)[index])
            words = fitted(notation.word(f"label.zone-{zone}"), SMALL + 1, width - 8, SMALL)
            yield label(words, (start + width / 2, top + 27), opacity=shown)
            value = notation.limit if index == 2 else notation.number(index * limit / 2)
            tick = label(
                typeset(value, SMALL), (start, top + 76), (0, 1), "text" if index == 2 else "muted", shown
            )
            yield kept_within(tick, box)
        yield Stroke(
            [np.array([[left + 2 * width, top - 6], [left + 2 * width, top + 68]])], "text", 3.5, shown
        )
        if placed := state.shown("eta"):
            yield from self._pointers(limit, np.array([left, top - 3]), width, placed)

    def _pointers(self, limit: float, origin: Array, width: float, placed: float) -> Iterator[Mark]:
        labels = []
        for run_view in self.stage.run_views:
            halves = min(run_view.run.eta / limit * 2, 3.0)
            tip = origin + (placed * halves * width, 0)
            role = "eta" if run_view.notation.alone else run_view.role
            if not run_view.notation.alone:
                yield Dots(tip - (0, 18), role, 12, placed, 2, run_view.shape)
            elif halves == 3 and placed == 1:
                yield from arrow(tip + (-50, -14), tip + (8, -14), role, width=5)
            else:
                yield Fill([tip + np.array([[0, 0], [-12, -22], [12, -22]])], role, placed)
            value = run_view.notation.trait("eta")[0 if run_view.notation.alone else -1 :]
            tag = label(typeset(value, NORMAL), tip - (0, 42), (0, -1), role, placed)
            labels.append(kept_within(tag, self.box.inset(2, 0, 2, 0)))
        yield from faded_where_crowded(labels, self.box)
