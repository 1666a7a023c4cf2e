"""The rows of a table as dots: by class, and apart if they are held out."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.graphics.geometry import circle
from gdviz.graphics.marks import Dots, Mark, Stroke
from gdviz.narration.quotes import MOST_ROWS_DRAWN
from gdviz.panels.fit.rows import dot_radius, drawn_rows
from gdviz.panels.tracked_state import TrackedState

_TRIANGLE, _DIAMOND = 3, 2
_TURNS = 6


class Rows:
    """The rows that are drawn, the training rows first. The part "held-out" sets the others apart."""

    def __init__(self, run: Run) -> None:
        self.x, self.y = drawn_rows(run)
        self.training, self._classifies = len(self.y), run.problem.model.classifies
        if held := run.problem.held_out:
            count = max(1, round(len(held.rows) * min(1.0, MOST_ROWS_DRAWN / len(run.data.y))))
            chosen = np.random.default_rng(0).permutation(len(held.rows))[: min(count, MOST_ROWS_DRAWN)]
            self.x, self.y = np.vstack([self.x, held.data.x[chosen]]), np.append(self.y, held.data.y[chosen])
        self.is_held = np.arange(len(self.y)) >= self.training
        self.example = 0
        """A row that a classifier gets clearly wrong at its start, to be followed from panel to panel."""
        if self._classifies:
            predictions = run.problem.model.predict(run.trace.position[0], self.x)
            misses = np.abs(self.y - predictions)[: self.training]
            self.example = int(np.abs(misses - 0.87).argmin())
        self._order = self.x[:, 0].argsort().argsort()

    def dots(self, places: Array, state: TrackedState, part: str = "data") -> Iterator[Mark]:
        there, apart = self._order < state.shown(part) * len(self.y), state.shown("held-out")
        radius = 1.15 * dot_radius(len(self.y))
        if not self._classifies:
            yield Dots(places[there & ~self.is_held], "data", radius, edge=1.5)
            yield Dots(places[there & self.is_held], "data", radius, 1 - apart, edge=1.5)
            yield Dots(places[there & self.is_held], "held-out", 1.05 * radius, apart, 1.5, _DIAMOND)
            return
        # The classes are drawn in turns, so that neither buries the other.
        for turn, (value, role, shape) in product(
            range(_TURNS), ((0, "data", 0), (1, "positive", _TRIANGLE))
        ):
            own = there & (self.y == value) & (self._order % _TURNS == turn)
            yield Dots(places[own], role, radius, edge=1.8, shape=shape)
            yield Dots(places[own & self.is_held], "background", 0.5 * radius, apart, shape=shape)

    def ring(self, places: Array, state: TrackedState, opacity: float = 1.0) -> Iterator[Mark]:
        """A ring round the example row."""
        if shown := state.shown("example"):
            yield Stroke(
                [circle(places[self.example], 22 + 30 * (1 - shown))], "text", 4, shown * opacity, closed=True
            )
