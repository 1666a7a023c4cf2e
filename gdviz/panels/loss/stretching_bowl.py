"""The loss of raw features, which stretches into that of standardized ones."""

from collections.abc import Iterator

import numpy as np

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
    """The bowl of the raw features, which the part "stretched" turns into that of standardized ones."""

    parts = ("landscape",)
    optional_parts = ("stretched", "valley")
    needs_data = True
    parameters = (2,)
    defaults = {"data": "two-scales"}

    def arrange_contents(self) -> None:
        objective = self.run.problem.standardized.fit
        ceiling = max(self.stage.ceiling, 2 * objective.least)
        rings = bowl_rings(LevelSets(objective, ceiling), objective.least)
        heights = _CLEARANCE + _DEPTH * (rings[..., 2:] - objective.least) / (ceiling - objective.least)
        # Both are the same shape, once each is stretched along its own two axes.
        round_ = (rings[..., :2] - objective.minimum) @ objective.model.root.T
        round_ /= np.hypot(*round_[-1].T).max()
        self._widths = [1 / ratio for ratio in self.stage.story.facts.aspect_ratios]
        axes = np.linalg.svd(objective.model.root)[0][:, ::-1]
        self._rings = np.dstack([round_ @ axes, heights])
        zoom = min(self.box.width / 3.1, self.box.height / 2.1)
        self._view = View(-52, 25, zoom, (self.box.centre[0], self.box.centre[1] + 0.4 * zoom))

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        if not (grown := max(map(state.shown, ("landscape", "valley")))):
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
        views, fades = self.stage.run_views, (ramp(share, 0.3, 0), ramp(share, 0.7, 1))
        for key, run_view, own, shown in zip(
            ("label.raw", "label.standardized"), (views[0], views[-1]), self._widths, fades, strict=True
        ):
            name = fitted(self.notation.word(key), LARGE, self.box.width / 2, SMALL)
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
