"""Each input's values along one axis, before and after they are standardized."""

from collections.abc import Iterator

import numpy as np

from gdviz.experiments.comparisons import first_of_each, raw_and_standardized
from gdviz.experiments.study import Study
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import LARGE, SMALL
from gdviz.graphics.marks import Dots, Mark, label
from gdviz.graphics.scale import Scale, padded
from gdviz.graphics.text import fitted
from gdviz.narration.quotes import MOST_ROWS_DRAWN
from gdviz.panels.fit.rows import dot_radius
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState


class FeatureRuler(Panel):
    """Each input's values as dots along one axis. It needs a raw run and a standardized one."""

    parts = ("data",)
    optional_parts = ("standardized", "closer")
    needs_data = True
    parameters = (2,)
    defaults = {"data": "two-scales"}
    aspect = 2.0
    draws_rows = True

    @classmethod
    def comparisons(cls, study: Study) -> Study:
        return raw_and_standardized(study.vary(**first_of_each(study)))

    def arrange_contents(self) -> None:
        notation, run, random = self.notation, self.run, np.random.default_rng(0)
        rows = random.permutation(run.coordinates.rows)[:MOST_ROWS_DRAWN]
        self._values = [run_view.run.problem.fit.model.design[rows] for run_view in self.stage.run_views]
        mark, name = notation.language.decimal_mark, notation.word("label.value")
        self._all_axes = [
            Axes2D(self.box, Scale(*padded(values, 0.05), name, mark), Scale(0, 1, (), mark), 60)
            for values in (np.array(self._values), self._values[1])
        ]
        self._names = [notation.word("label.constant")] if run.coordinates.intercept == "learn" else []
        self._names += map(notation.column, run.data.x_names)
        self._heights = np.array([0.7, 0.22]) + random.uniform(-0.1, 0.1, (len(rows), 2))

    def action(self, state: TrackedState) -> Iterator[Mark]:
        shown, zoom, (raw, scaled) = state.shown("data"), state.shown("closer"), self._values
        axes = self._all_axes[0].zoomed(self._all_axes[1], zoom)
        yield from self._all_axes[int(zoom > 0.5)].ticks(
            shown * max(0.0, 4 * abs(zoom - 0.5) - 1), seen_in=axes, which="x"
        )
        yield from self._all_axes[0].frame(shown, upright=False)
        dots = axes.place(raw + state.shown("standardized") * (scaled - raw), self._heights)
        dots = dots[: int(np.ceil(shown * len(raw)))]
        yield Dots(dots, "data", 1.3 * dot_radius(len(raw)), 0.85 * bool(len(dots)), edge=1)
        for name, height in zip(self._names, (0.84, 0.36), strict=True):
            at = (axes.plot.left + 10, axes.place(0.0, height)[1])
            yield label(fitted(name, LARGE + 4, axes.plot.width - 20, SMALL), at, (1, -1), "data", shown)
