"""Names at the ends of two growing curves, clear of both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.geometry import Box
from gdviz.graphics.labels import kept_within, points_along, points_covered
from gdviz.graphics.marks import Label, label
from gdviz.graphics.text import Text

_ABOVE, _BELOW = -1, 1


class NamedCurve(NamedTuple):
    name: Text
    role: str
    line: Array


def names_of_two_curves(curves: Sequence[NamedCurve], room: Box, opacity: float) -> list[Label]:
    """The higher has its name above it. The other's is below it, or between them, or else above both."""
    higher, lower = sorted(curves, key=_height_near_the_end)
    over, under = points_along([higher.line]), points_along([lower.line])

    def name(curve: NamedCurve, side: int, *obstacles: Array) -> Label:
        text = label(curve.name, curve.line[-1] + (10, 18 * side), (1, side), curve.role, opacity, halo=True)
        for points in obstacles:
            text = _clear_of(kept_within(text, room), points, side)
        return kept_within(text, room)

    top, below = name(higher, _ABOVE, over, under), name(lower, _BELOW, over, under)
    if below.box.bottom < room.bottom - 26:
        return [top, below]
    between = name(lower, _ABOVE, under)
    if between.box.top > higher.line[-1, 1] and not points_covered(between.box, over):
        return [top, between]
    return [replace(top, baseline=top.baseline - 44), replace(below, baseline=top.baseline)]


def _height_near_the_end(curve: NamedCurve) -> float:
    """Over about the width of a name, since curves that zigzag can end in either order."""
    x, y = curve.line.T
    return float(np.interp(np.linspace(x[-1] - 160, x[-1], 40), x, y).mean())


def _clear_of(text: Label, points: Array, side: int) -> Label:
    """The label, moved up or down past any of the points that are within its width, or nearly."""
    ink = text.box
    heights = points[(ink.left - 14 <= points[:, 0]) & (points[:, 0] <= ink.right + 14), 1]
    overlap = (side * (heights - (ink.top if side == _BELOW else ink.bottom)) + 12).max(initial=0)
    return replace(text, baseline=text.baseline + side * float(overlap))
