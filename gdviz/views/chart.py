"""Two-dimensional axes in a box."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from gdviz.arrays import Array
from gdviz.views.geometry import Box
from gdviz.views.marks import Label, Mark, Stroke, label
from gdviz.views.scale import FAR, Scale
from gdviz.views.text import fitted
from gdviz.views.theme import NORMAL, SMALL

_ABOVE, _TICKS, _NAME = 68, 48, 48


class Chart:
    def __init__(self, box: Box, x: Scale, y: Scale, gutter: float = 0.0) -> None:
        """`gutter` is the least room for the y axis's labels, so that two charts can share a plot area."""
        self.box, self.x, self.y = box, x, y
        below = _TICKS + _NAME * bool(x.name)
        self._y_ticks = y.ticks(box.height - _ABOVE - below, across=False)
        self.gutter = max(gutter, *(text.width + 18 for _, text in self._y_ticks), 40)
        self.plot = box.inset(self.gutter, _ABOVE, 22, below)
        self._x_ticks = x.ticks(self.plot.width, across=True)

    def place(self, x: Array | float, y: Array | float) -> Array:
        return self._at(np.clip(self.x.share(x), -FAR, FAR), np.clip(self.y.share(y), -FAR, FAR))

    def place_line(self, x: Array, y: Array) -> Array:
        """Two points of a line. If they are very far away it is made less steep about the same crossing."""
        middle = (self.y.low + self.y.high) / 2
        excess = max(1.0, float(np.abs(y - middle).max()) / FAR / (self.y.high - self.y.low) * 2)
        return self.place(x, middle + (y - middle) / excess)

    def with_y(self, y: Scale) -> "Chart":
        """The same plot area with another vertical range, for a zoom."""
        chart = copy(self)
        chart.y = y
        return chart

    def _at(self, across: Array | float, up: Array | float) -> Array:
        plot = self.plot
        return np.stack(
            np.broadcast_arrays(plot.left + across * plot.width, plot.bottom - up * plot.height), -1
        )

    def frame(self, opacity: float) -> Iterator[Mark]:
        """The axes, with their names and the x axis's ticks."""
        plot = self.plot
        upright = [self._at(share, np.array([0.0, 1.0])) for share, _ in self._x_ticks]
        yield Stroke(upright, "grid", 1.6, opacity)
        yield Stroke([self._at(np.array([0.0, 0.0, 1.0]), np.array([1.0, 0.0, 0.0]))], "axis", 2.5, opacity)
        ticks = [
            label(text, self._at(share, 0.0) + (0, 16), (0, 1), "muted", opacity)
            for share, text in self._x_ticks
        ]
        yield from (tick for tick in ticks if self.box.margin(tick.box) >= 0)
        x_name = fitted(self.x.name, NORMAL, plot.width, SMALL)
        yield label(x_name, (plot.centre[0], plot.bottom + 56), (0, 1), opacity=opacity)
        y_name = fitted(self.y.name, NORMAL, self.box.width - 4, SMALL)
        left = max(self.box.left + 2, min(plot.left - y_name.width / 2, self.box.right - y_name.width))
        yield Label(y_name, left, plot.top - 30, opacity=opacity)

    def levels(self, opacity: float, seen_in: "Chart | None" = None) -> Iterator[Mark]:
        """The y axis's ticks, where they fall in this chart or in one that zooms away from it."""
        chart = seen_in or self
        for share, text in self._y_ticks:
            up = float(chart.y.share(self.y.low + share * (self.y.high - self.y.low)))
            if -1e-6 <= up <= 1 + 1e-6:
                line = chart._at(np.array([0.0, 1.0]), up)
                yield Stroke([line], "grid", 1.6, opacity * (up > 0.005))
                yield label(text, line[0] - (14, 0), (-1, 0), "muted", opacity)

    def marks(self, opacity: float) -> Iterator[Mark]:
        yield from self.levels(opacity)
        yield from self.frame(opacity)
