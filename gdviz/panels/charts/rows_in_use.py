"""The data as a strip for each run, in which the rows of the current step light up."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import Fill, Mark, label
from gdviz.graphics.text import fitted, typeset
from gdviz.optim.batching import Batching
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain

_MOST_LIT = 400


class RowsInUse(Panel):
    """A strip of all the rows for each run, in which the current batch is lit."""

    parts = ("rows",)
    needs_data = True
    defaults = {"data": "plane", "batch_size": "mini"}
    aspect = 2.4
    least_size = (500, 230)

    def arrange_contents(self) -> None:
        self._epoch = lru_cache(maxsize=len(self.stage.run_views))(Batching.epoch)
        count, box = len(self.stage.run_views), self.box.inset(8, 4, 8, 4)
        pitch = min(box.height / count, 110)
        tops = box.centre[1] + pitch * (np.arange(count) - count / 2)
        self._named = pitch >= 68
        self._strips = [Box(box.left, top + 46 * self._named, box.right, top + pitch - 12) for top in tops]

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        for run_view, strip in zip(self.stage.run_views, self._strips, strict=True):
            shown = run_view.shown(state, "rows")
            yield Fill([strip.corners], "grid", shown)
            name = fitted(run_view.notation.label, SMALL, 0.6 * strip.width, SMALL)
            yield label(name, (strip.left, strip.top - 11), (1, -1), opacity=shown * self._named)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        for run_view, strip in zip(self.stage.run_views, self._strips, strict=True):
            if not (shown := run_view.shown(state, "rows")):
                continue
            batching, step = run_view.run.batching, run_view.whole_step(state)
            count = typeset(
                (*self.notation.word("label.step"), *plain(" "), *self.notation.count(step)), SMALL
            )
            yield label(count, (strip.right, strip.top - 11), (-1, -1), "muted", shown * self._named)
            epoch, batch = divmod(max(0, min(step, run_view.run.trace.steps - 1)), batching.steps_an_epoch)
            if batching.is_full:
                yield Fill([strip.corners], run_view.role, 0.85 * shown)
                continue
            rows = self._epoch(batching, epoch)[batch * batching.size :][: min(batching.size, _MOST_LIT)]
            width = max(3.0, strip.width / batching.rows - 1)
            across = strip.left + width / 2 + rows / max(batching.rows - 1, 1) * (strip.width - width)
            cells = [strip._replace(left=x - width / 2, right=x + width / 2).corners for x in across]
            yield from (Fill([cell], run_view.role, shown) for cell in cells)
