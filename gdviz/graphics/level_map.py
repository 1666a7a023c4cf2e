"""A loss of two parameters as bands of colour between its level curves."""

from collections.abc import Iterator

import numpy as np
from contourpy import FillType, contour_generator

from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.bounds import Bounds
from gdviz.graphics.marks import Fill, Mark, Stroke
from gdviz.optim.objective import Objective

_GRID, _FINE_GRID, _BANDS = 110, 150, 12


class LevelMap:
    """The level curves that fall in some axes."""

    def __init__(self, objective: Objective, bounds: Bounds, axes: Axes2D, reach: float = 1) -> None:
        """It covers `reach` times the axes' ranges, so that a zoom has something to show at its sides."""
        cells = _GRID // 3 if objective.reads_every_row and objective.coordinates.rows > 10_000 else _GRID
        cells = cells if bounds.window is None else _FINE_GRID
        shares = 0.5 + reach * np.linspace(-0.5, 0.5, round(cells * reach**0.5))
        lattice = [scale.low + shares * (scale.high - scale.low) for scale in (axes.x, axes.y)]
        in_view = np.ix_(*[np.abs(shares - 0.5) <= 0.5 + 1e-9] * 2)
        heights = objective.values(np.dstack(np.meshgrid(*lattice)))
        if objective.curvatures is not None:  # The root of a squared loss puts its curves equally far apart.
            heights = np.sqrt(np.maximum(heights - objective.least, 0))
        elif bounds.window is not None:
            # Heights beyond the bounds are compressed, so that they take up few of the curves.
            scaled = bounds.share(heights)
            within = np.clip(scaled, 0, 1)
            heights = within + 0.25 * np.arcsinh(4 * np.clip(scaled - within, -20, 20))
        least, most = np.nanmin(heights[in_view]), np.nanmax(heights[in_view])
        levels = np.linspace(least, most + 1e-12 * abs(most) + 1e-300, _BANDS + 1)
        finder = contour_generator(lattice[0], lattice[1], heights, fill_type=FillType.OuterOffset)
        self._lines = [np.asarray(line) for level in levels[1:-1] for line in finder.lines(level)]
        self._bands = []
        for low, high in zip([-np.inf, *levels[1:-1]], [*levels[1:-1], np.inf], strict=True):
            outlines, offsets = finder.filled(low, high)[:2]
            self._bands.append(
                [
                    ring
                    for points, cuts in zip(outlines, offsets, strict=True)
                    for ring in np.split(np.asarray(points), np.asarray(cuts)[1:-1])
                ]
            )

    def marks(self, seen_in: Axes2D, opacity: float) -> Iterator[Mark]:
        for index, rings in enumerate(self._bands):
            tint = ("rim", 0.62 * index / _BANDS)
            yield Fill(
                [seen_in.place(*ring.T) for ring in rings], "valley", 0.85 * opacity, tint, smooth=False
            )
        yield Stroke([seen_in.place(*line.T) for line in self._lines], "mesh", 1.8, 0.36 * opacity)
