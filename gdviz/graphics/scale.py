"""One axis: its range, its name and its ticks."""

import math
from dataclasses import dataclass, field

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.bounds import Bounds
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.text import Text, typeset
from gdviz.languages.numbers import brief, power_of_ten, tick_labels
from gdviz.phrases import Phrase, plain

FAR = 1e6
"""Shares are cut off here. That is far outside any picture, and safe to compute with."""


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    name: Phrase
    decimal_mark: str
    whole: bool = False
    """Whether ticks fall only on whole numbers."""
    log: bool = False
    """The range, and the values given to `share`, are then logarithms to base ten."""
    least_tick: float = -math.inf
    value_names: tuple[str, ...] = ()
    """For a category, the names of its values 0 and 1, which are then its only ticks."""

    def share(self, values: Array | float) -> Array:
        """How far along the axis the values lie, from 0 to 1."""
        return np.asarray((values - self.low) / (self.high - self.low))

    def ticks(self, length: float, *, across: bool) -> list[tuple[float, Text]]:
        """Round values as shares of the axis, with their labels. `across` means a horizontal axis."""
        if self.value_names:
            return [
                (float(self.share(value)), typeset(plain(name), SMALL))
                for value, name in enumerate(self.value_names)
            ]
        low, span = max(self.low, self.least_tick), self.high - self.low
        found: list[tuple[float, Text]] = []
        for spacing in self._spacings():
            first, last = math.ceil(low / spacing - 1e-9), math.floor(self.high / spacing + 1e-9)
            values = [index * spacing for index in range(first, last + 1)]
            texts = [typeset(plain(text), SMALL) for text in self._labels(values)] if values else []
            room = length * spacing / span
            legible = max((text.width for text in texts), default=0) + 30 if across else SMALL + 10
            comfortable = 170 if across else 115
            if found and (room < legible or (room < comfortable and len(found) >= 3) or len(values) > 8):
                break
            found = list(zip(self.share(np.array(values)).tolist(), texts, strict=True))
        return found

    def _spacings(self) -> list[float]:
        """Round distances between ticks, from coarse to fine."""
        power = math.floor(math.log10(self.high - self.low))
        spacings = [digit * 10.0**exponent for exponent in (power, power - 1) for digit in (5, 2, 1)]
        return [spacing for spacing in spacings if spacing >= 1 or not (self.whole or self.log)] or [1.0]

    def _labels(self, values: list[float]) -> list[str]:
        if not self.log:
            return tick_labels(values, self.decimal_mark)
        if min(values) >= -3 and max(values) <= 4:
            return [brief(10**value, self.decimal_mark) for value in values]
        return [power_of_ten(round(value)) for value in values]


@dataclass(frozen=True)
class AsinhScale(Scale):
    """A function's heights, which may be drawn by their logarithm, and are levelled off at the ends."""

    bounds: Bounds = field(kw_only=True)

    def share(self, values: Array | float) -> Array:
        return np.clip(self.bounds.share(values), 0, 1)

    def ticks(self, length: float, *, across: bool) -> list[tuple[float, Text]]:
        if self.bounds.knee is None:
            return super().ticks(length, across=across)
        top = math.floor(math.log10(max(abs(self.low), abs(self.high))))
        powers = [sign * 10.0**power for power in range(top, top - 15, -1) for sign in (1, -1)]
        values = [
            value for value in (0.0, *powers) if self.low - 1e-9 * self.bounds.knee <= value <= self.high
        ]
        options = [
            (float(self.share(value)), typeset(plain(brief(value, self.decimal_mark)), SMALL))
            for value in values
        ]
        found: list[tuple[float, Text]] = []
        for share, text in options if len(options) > 1 else super().ticks(length, across=across):
            if all(abs(share - other) * length > SMALL + 16 for other, _ in found):
                found.append((share, text))
        return sorted(found, key=lambda tick: tick[0])


def padded(values: Array, share: float) -> tuple[float, float]:
    """The range of the values, with some room on both sides."""
    low, high = float(np.min(values)), float(np.max(values))
    span = max(high - low, 1e-9 * max(abs(low), abs(high))) if high > low else abs(high) or 1.0
    return low - share * span, high + share * span


def needs_logarithm(series: list[Array]) -> bool:
    """Whether losses need a log scale: one explodes, or several differ only near the bottom."""
    top = max(values.max() for values in series)
    if top <= 0 or min(values.min() for values in series) < -1e-12 * top:
        return False
    several = len(series) > 1 and top / 50 > min(values.min() for values in series)
    return bool(several or top / 300 > series[0][0])
