"""A dial that reads the walker's height."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.canvas import LARGE, SMALL
from gdviz.graphics.marks import Dots, Mark, Stroke, label
from gdviz.graphics.text import fitted, typeset
from gdviz.graphics.trajectory import interpolated
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain


class Altimeter(Panel):
    """A dial that reads the loss of the last run whose ball is shown."""

    parts = ("altimeter", "ball")
    aspect = 1.5
    minds_its_shape = False

    def arrange_contents(self) -> None:
        self._radius = min(self.box.width / 2 - 20, self.box.height - 135, 190)
        self._pivot = np.array(self.box.centre) + (0, self._radius / 2 - 40)

    def _at(self, share: Array | float, length: float) -> Array:
        angle = np.pi * np.clip(share, 0, 1)
        return np.asarray(
            self._pivot + length * self._radius * np.stack([-np.cos(angle), -np.sin(angle)], axis=-1)
        )

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        shown = state.shown("altimeter")
        yield Stroke([self._at(np.linspace(0, shown, 60), 1)], "loss", 6, shown)
        yield Stroke(
            [np.array([self._at(share, 0.88), self._at(share, 1)]) for share in np.linspace(0, 1, 11)],
            "loss",
            3,
            shown,
        )
        name = typeset(self.notation.word("label.altimeter"), SMALL)
        yield label(name, self._pivot + (0, 74), (0, 1), "muted", shown)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        run_views = [run_view for run_view in self.stage.run_views if run_view.shown(state, "ball")]
        if not run_views or not (shown := state.shown("altimeter")):
            return
        run_view = run_views[-1]
        losses, step = run_view.run.trace.loss, run_view.step(state)
        height = interpolated(losses, step)
        yield Stroke(
            [np.array([self._pivot, self._at(self.stage.bounds.share(height), 0.82)])],
            run_view.role,
            6,
            shown,
        )
        yield Dots(self._pivot, run_view.role, 10, shown)
        reading = fitted(
            plain(run_view.notation.loss_format(losses[int(step)])), LARGE, self.box.width, SMALL
        )
        yield label(reading, self._pivot + (0, 26), (0, 1), "loss", shown * state.number_opacity)
