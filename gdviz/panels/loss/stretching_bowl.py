"""The loss of raw features, which stretches into that of standardized ones."""

from collections.abc import Iterator

import numpy as np

from gdviz.experiments.comparisons import first_of_each, raw_and_standardized
from gdviz.experiments.study import Study
from gdviz.graphics.axes3d import FLOOR
from gdviz.graphics.canvas import LARGE, SMALL
from gdviz.graphics.geometry import ramp
from gdviz.graphics.level_sets import LevelSets
from gdviz.graphics.marks import Fill, Mark, Stroke, label
from gdviz.graphics.projection import View
from gdviz.graphics.text import fitted
from gdviz.panels.loss.bowl import bowl_rings
from gdviz.panels.loss.bowl_image import BowlImage
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState

_THINNEST = 0.125
"""The least width that a valley is drawn with, as a share of its length."""
_CLEARANCE, _DEPTH = 0.12, 0.95


class StretchingBowl(Panel):
    """The bowl of a raw run, which the part "stretched" turns into that of a standardized one."""

    parts = ("landscape",)
    optional_parts = ("stretched",)
    needs_data = True
    parameters = (2,)
    defaults = {"data": "two-scales"}

    @classmethod
    def comparisons(cls, study: Study) -> Study:
        return raw_and_standardized(study.vary(**first_of_each(study)))

    def arrange_contents(self) -> None:
        raw, scaled = (run_view.run for run_view in self.stage.run_views)
        objective, ceiling = scaled.problem.fit, self.stage.ceiling
        rings = bowl_rings(LevelSets(objective, ceiling), objective.least)
        heights = _CLEARANCE + _DEPTH * (rings[..., 2:] - objective.least) / (ceiling - objective.least)
        # Both are the same shape, once each is stretched along its own two axes.
        round_ = (rings[..., :2] - objective.minimum) @ objective.model.root.T
        round_ /= np.hypot(*round_[-1].T).max()
        self._widths = [run.problem.fit.model.condition**-0.5 for run in (raw, scaled)]
        axes = np.linalg.svd(objective.model.root)[0][:, ::-1]
        self._rings = np.dstack([round_ @ axes, heights])
        zoom = min(self.box.width / 3.1, self.box.height / 2.1)
        self._view = View(-52, 25, zoom, (self.box.centre[0], self.box.centre[1] + 0.4 * zoom))

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        if not (grown := state.shown("landscape")):
            return
        share = state.shown("stretched")
        view = self._view.turned(self.pose(state).turn)
        opacity = min(1.0, 5 * grown)
        width = float(np.interp(share, (0, 1), np.maximum(self._widths, _THINNEST)))
        rings = self._rings * (1, width, 1)
        contours, floor = rings[4::4], view.project(FLOOR)
        yield Fill([floor], "grid", 0.3 * opacity, smooth=False)
        yield Stroke([floor], "axis", 2, opacity, closed=True)
        yield Stroke(list(view.project(contours * (1, 1, 0))), "loss", 1.8, 0.5 * opacity, closed=True)
        yield from BowlImage(rings, view, grown).marks(contours, opacity)
        for run_view, own, shown in zip(
            self.stage.run_views, self._widths, (ramp(share, 0.3, 0), ramp(share, 0.7, 1)), strict=True
        ):
            name = fitted(run_view.notation.trait("scale"), LARGE, self.box.width / 2, SMALL)
            yield label(
                name,
                (max(self.box.left + 10, view.origin[0] - 1.9 * view.zoom), self.box.top + 12),
                (1, 1),
                run_view.role,
                shown * opacity,
                True,
            )
            note = fitted(self.notation.word("note.widened"), SMALL, self.box.width - 20, SMALL)
            at = self.box.right - 10, self.box.bottom - 16
            yield label(note, at, (-1, -1), "muted", shown * opacity * (own < _THINNEST), True)
