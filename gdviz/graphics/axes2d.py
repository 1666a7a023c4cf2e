"""Two-dimensional axes in a box."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box, clip_segment
from gdviz.graphics.labels import without_overlaps
from gdviz.graphics.marks import Label, Mark, Stroke, label
from gdviz.graphics.scale import FAR, Scale
from gdviz.graphics.text import Text, fitted, typeset, wrapped
from gdviz.phrases import Phrase

_ROOM_ABOVE, _TICKS_HEIGHT, _NAME_HEIGHT = 76, 56, 54


class Axes2D:
    """Two axes with their ticks and names, which fill `box`. Data is drawn in the smaller box `plot`."""

    def __init__(self, box: Box, x: Scale, y: Scale, gutter: float = 0.0) -> None:
        """`gutter` is the least room for the y axis's labels, so that two axes can share a plot area."""
        self.box, self.x, self.y = box, x, y
        # A symbol stands at the end of its axis, which leaves more height for the plot.
        beside = typeset(x.name, NORMAL).width if all(span.math for span in x.name) else 0.0
        self._is_named_beside = 0 < beside < 70
        self._x_name, self._y_name = _name_lines(x.name, box.width - 4), _name_lines(y.name, box.width - 4)
        below = _TICKS_HEIGHT + _NAME_HEIGHT * (0 if self._is_named_beside else len(self._x_name))
        above = max(_ROOM_ABOVE, typeset(y.name, NORMAL).ascent + 36) + _NAME_HEIGHT * len(self._y_name[1:])
        self._y_ticks = y.ticks(box.height - above - below, across=False)
        self.gutter = max(gutter, *(text.width + 20 for _, text in self._y_ticks), 40)
        self.plot = box.inset(self.gutter, above, beside + 16 if self._is_named_beside else 26, below)
        self._x_ticks = x.ticks(self.plot.width, across=True)

    def place(self, x: Array | float, y: Array | float) -> Array:
        """From the data's units to points on the canvas."""
        return self._at(np.clip(self.x.share(x), -FAR, FAR), np.clip(self.y.share(y), -FAR, FAR))

    def place_line(self, x: Array, y: Array) -> Array:
        """Place two points of a line. If they are huge, the line is flattened about its middle height."""
        middle = (self.y.low + self.y.high) / 2
        excess = max(1.0, float(np.abs(y - middle).max()) / FAR / (self.y.high - self.y.low) * 2)
        return self.place(x, middle + (y - middle) / excess)

    def tangent(self, point: Array, slope: float, reach: float) -> Array:
        """A line through a point, which extends `reach` canvas units to each side."""
        rise = slope * (self.x.high - self.x.low) / (self.y.high - self.y.low)
        along = np.array([self.plot.width, -rise * self.plot.height])
        along *= reach / np.hypot(*along)
        touch = self.place(point[0], point[1])
        return clip_segment(touch - along, touch + along, self.plot)

    def zoomed(self, other: "Axes2D", progress: float) -> "Axes2D":
        """On the way to other axes of the same plot area, at a steady rate of magnification."""
        if progress in (0, 1):
            return other if progress else self
        ratios = [
            (last.high - last.low) / (first.high - first.low)
            for first, last in ((self.x, other.x), (self.y, other.y))
        ]
        ratio = max(ratios, key=lambda ratio: abs(np.log(ratio)))
        share = progress if abs(ratio - 1) < 1e-6 else (ratio**progress - 1) / (ratio - 1)
        axes = copy(self)
        axes.x, axes.y = (
            replace(
                first,
                low=first.low + share * (last.low - first.low),
                high=first.high + share * (last.high - first.high),
            )
            for first, last in ((self.x, other.x), (self.y, other.y))
        )
        return axes

    def _at(self, across: Array | float, up: Array | float) -> Array:
        plot = self.plot
        points = np.empty((*np.broadcast(across, up).shape, 2))
        points[..., 0], points[..., 1] = plot.left + across * plot.width, plot.bottom - up * plot.height
        return points

    def frame(self, opacity: float, *, upright: bool = True) -> Iterator[Mark]:
        """The axes and their names."""
        plot = self.plot
        corners = self._at(np.array([0.0, 0.0, 1.0]), np.array([1.0, 0.0, 0.0]))
        yield Stroke([corners if upright else corners[1:]], "axis", 2.5, opacity)
        for row, line in enumerate(self._x_name):
            if self._is_named_beside:
                yield label(line, (plot.right + 12, plot.bottom - 16), (1, 0), opacity=opacity)
            else:
                at = (
                    min(plot.centre[0], self.box.right - line.width / 2),
                    plot.bottom + 64 + row * _NAME_HEIGHT,
                )
                yield label(line, at, (0, 1), opacity=opacity)
        for row, line in enumerate(reversed(self._y_name)):
            left = max(self.box.left + 2, min(plot.left - line.width / 2, self.box.right - line.width))
            yield Label(line, left, plot.top - 34 - row * _NAME_HEIGHT, opacity=opacity)

    def ticks(
        self, opacity: float, seen_in: "Axes2D | None" = None, *, grid: bool = True, which: str = "xy"
    ) -> Iterator[Mark]:
        """The ticks, where they fall in these axes or in others that zoom away from them."""
        axes, labels = seen_in or self, []
        for axis in which:
            own, seen, ticks = (
                (self.x, axes.x, self._x_ticks) if axis == "x" else (self.y, axes.y, self._y_ticks)
            )
            for share, text in ticks:
                along = float(seen.share(own.low + share * (own.high - own.low)))
                if -1e-6 <= along <= 1 + 1e-6:
                    ends = np.array([0.0, 1.0])
                    line, side = (
                        (self._at(along, ends), (0, 1)) if axis == "x" else (self._at(ends, along), (-1, 0))
                    )
                    yield Stroke([line], "grid", 1.6, opacity * (grid and along > 0.005))
                    labels.append(label(text, line[0] + np.multiply(side, 16), side, "muted", opacity))
        yield from without_overlaps(tag for tag in labels if self.box.margin(tag.box) >= 0)

    def marks(self, opacity: float) -> Iterator[Mark]:
        """The ticks, the grid, the axes and their names."""
        if opacity:
            yield from self.ticks(opacity)
            yield from self.frame(opacity)


def _name_lines(name: Phrase, width: float) -> list[Text]:
    if typeset(name, SMALL).width > width:
        return wrapped(name, SMALL, width)
    return [fitted(name, NORMAL, width, SMALL)] if name else []


class ZoomingAxes:
    """Axes of one plot area, with other ranges at some zooms of the camera: −1, 0 and 1."""

    def __init__(self, box: Box, ranges: Mapping[int, tuple[Scale, Scale]]) -> None:
        gutter = max(Axes2D(box, *scales).gutter for scales in ranges.values())
        self.stops = {zoom: Axes2D(box, *scales, gutter) for zoom, scales in ranges.items()}
        self.plot = self.stops[0].plot

    def leg(self, zoom: float) -> tuple[int, float]:
        """The stop that the camera is on its way to from stop 0, and how far it has come."""
        stop = 1 if zoom > 0 else -1
        return (stop, abs(zoom)) if stop in self.stops else (0, 0.0)

    def at(self, zoom: float) -> Axes2D:
        stop, share = self.leg(zoom)
        return self.stops[0].zoomed(self.stops[stop], share)

    def marks(self, zoom: float, opacity: float, *, grid: bool = True) -> Iterator[Mark]:
        """One stop's ticks fade out as they move, and the other's fade in."""
        stop, share = self.leg(zoom)
        wide, near = self.stops[0], self.stops[stop if share > 0.5 else 0]
        for axis in "xy" if opacity else ():
            is_unchanged = getattr(wide, axis) == getattr(self.stops[stop], axis)
            fade = 1.0 if is_unchanged else max(0.0, 4 * abs(share - 0.5) - 1)
            yield from near.ticks(opacity * fade, self.at(zoom), grid=grid, which=axis)
        yield from wide.frame(opacity)
