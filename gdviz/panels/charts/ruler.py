"""Each feature's values along one axis, before and after they are standardized."""

from collections.abc import Iterator

import numpy as np

from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import LARGE, SMALL
from gdviz.graphics.marks import Dots, Mark, label
from gdviz.graphics.scale import Scale, padded
from gdviz.graphics.text import fitted
from gdviz.narration.quotes import MOST_ROWS_DRAWN
from gdviz.panels.fit.rows import dot_radius
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState

_MOST_FEATURES = 4


class FeatureRuler(Panel):
    """The features' values as dots along one axis. "standardized" moves them, and "closer" zooms in."""

    parts = ("data",)
    optional_parts = ("standardized", "closer")
    needs_data = True
    defaults = {"data": "two-scales"}
    aspect = 2.0

    def arrange_contents(self) -> None:
        notation, run, random = self.notation, self.run, np.random.default_rng(0)
        x = run.data.x[:, :_MOST_FEATURES]
        centre = x.mean(axis=0) * (run.coordinates.intercept != "none")
        raw = x[random.permutation(len(x))[:MOST_ROWS_DRAWN]]
        self._values = raw, (raw - centre) / (np.sqrt(np.mean((x - centre) ** 2, axis=0)) + 1e-300)
        mark = notation.language.decimal_mark
        self._all_axes = [
            Axes2D(
                self.box, Scale(*padded(values, 0.05), notation.word(name), mark), Scale(0, 1, (), mark), 60
            )
            for values, name in (
                (np.array(self._values), "label.value"),
                (self._values[1], "label.standard-value"),
            )
        ]
        self._lane = 1 / max(x.shape[1], 1.5)
        self._middles = 0.45 + self._lane * ((x.shape[1] - 1) / 2 - np.arange(x.shape[1]))
        self._heights = self._middles + self._lane * random.uniform(-0.2, 0.2, raw.shape)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        shown, zoom, (raw, scaled) = state.shown("data"), state.shown("closer"), self._values
        axes, nearer = self._all_axes[0].zoomed(self._all_axes[1], zoom), self._all_axes[int(zoom > 0.5)]
        yield from nearer.ticks(shown * max(0.0, 4 * abs(zoom - 0.5) - 1), seen_in=axes, which="x")
        yield from nearer.frame(shown, upright=False)
        dots = axes.place(raw + (moved := state.shown("standardized")) * (scaled - raw), self._heights)
        dots = dots[: int(np.ceil(shown * len(raw)))]
        yield Dots(dots, "data", 1.3 * dot_radius(len(raw)), 0.85 * bool(len(dots)), edge=1)
        for column, middle in zip(self.run.data.x_names, self._middles, strict=False):
            name = self.notation.column(column, with_unit=moved < 0.5)
            at = (axes.plot.left + 10, axes.place(0.0, middle + 0.26 * self._lane)[1])
            yield label(fitted(name, LARGE, axes.plot.width - 20, SMALL), at, (1, -1), "data", shown)
