"""Marks that mean the same in every panel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdviz.arrays import Array
from gdviz.views.geometry import Box
from gdviz.views.marks import Dots, Fill, Label, Mark, label
from gdviz.views.projection import View
from gdviz.views.text import Text


def ball(at: Array, shown: float, opacity: float = 1.0) -> Iterator[Mark]:
    """Where the parameters are now."""
    yield Dots(at, "sheet", 24 * shown, 0.2 * opacity)
    yield Dots(at, "parameter", 13 * shown, opacity, edge=3 * shown)


def kept_within(text: Label, box: Box) -> Label:
    ink = text.box
    across = max(box.left - ink.left, 0) + min(box.right - ink.right, 0)
    down = max(box.top - ink.top, 0) + min(box.bottom - ink.bottom, 0)
    return replace(text, left=text.left + across, baseline=text.baseline + down)


def arrowhead(trail: Array) -> Fill:
    """Marks where a trail leaves the picture."""
    along = trail[-1] - trail[-2]
    along /= np.hypot(*along) or 1.0
    across = np.array([-along[1], along[0]])
    return Fill(
        [trail[-1] + np.array([8 * along, 14 * across - 24 * along, -14 * across - 24 * along])], "parameter"
    )


@dataclass(frozen=True, eq=False)
class Sign:
    """Words that follow a point of a three-dimensional scene, on one side of it."""

    text: Text
    anchor: Array
    side: tuple[float, float]
    role: str = "text"

    def seen_in(self, view: View, box: Box) -> Label:
        across, down = self.side
        at = view.project(self.anchor) + (across * (4 if down else 30), down * 28)
        return kept_within(label(self.text, at, self.side, self.role, halo=True), box.inset(4, 4, 4, 4))


def clearest(
    options: Sequence[Sign], view: View, box: Box, lines: Sequence[Array], taken: Sequence[Box]
) -> Sign:
    """The first of the signs that cover least of some lines and of other text."""
    ink = np.vstack([np.linspace(line[:-1], line[1:], 12).reshape(-1, 2) for line in lines])

    def cost(sign: Sign) -> float:
        area = sign.seen_in(view, box).box.inset(-8, -8, -8, -8)
        return int(area.holds(ink).sum()) + 1e4 * sum(area.gap(other) < 10 for other in taken)

    return min(options, key=cost)
