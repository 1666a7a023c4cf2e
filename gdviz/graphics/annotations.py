"""Marks that mean the same in every panel, such as the ball, and words that follow a point in 3D."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.geometry import Box, rounded
from gdviz.graphics.labels import kept_within, points_along, points_covered
from gdviz.graphics.marks import Dots, Fill, Label, Mark, Stroke, label
from gdviz.graphics.projection import View
from gdviz.graphics.text import Text
from gdviz.narration.notation import Notation


class Ball(Dots):
    """The dots of a ball. Their class tells them apart from those of its trail."""


def ball(at: Array, run: Notation, shown: float, opacity: float = 1.0) -> Iterator[Mark]:
    """The ball that marks where the parameters are now. It grows as `shown` goes from 0 to 1."""
    opacity = opacity if shown else 0.0
    if run.alone:  # Faint discs make a glow round it.
        yield from (Ball(at, "sheet", radius * shown, 0.09 * opacity) for radius in (36, 29, 23))
    # Later runs are a little smaller, so that all show when they meet.
    yield Ball(
        at, run.role, (16 if run.alone else 18 - 1.5 * run.index) * shown, opacity, 2.5 * shown, run.index
    )


def arrowhead(trail: Array, role: str) -> Fill:
    """Marks where a trail leaves the picture."""
    along = trail[-1] - trail[-2]
    along /= np.hypot(*along) or 1.0
    across = np.array([-along[1], along[0]])
    return Fill(
        [trail[-1] + np.array([8 * along, 14 * across - 24 * along, -14 * across - 24 * along])], role
    )


@dataclass(frozen=True, eq=False)
class Annotation:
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
    options: Sequence[Annotation], view: View, box: Box, lines: Sequence[Array], taken: Sequence[Box]
) -> Annotation:
    """The first of the annotations that cover least of some lines and of other text."""

    ink = points_along(lines)

    def cost(option: Annotation) -> float:
        area = option.seen_in(view, box).box
        return points_covered(area, ink) + 1e4 * sum(area.gap(other) < 18 for other in taken)

    return min(options, key=cost)


def walker(feet: Array, role: str, shown: float, step: float, facing: int) -> Iterator[Mark]:
    """A blindfolded figure with a stick, whose legs swing once a step."""
    swing = 7 + 9 * np.sin(np.pi * (step % 1))

    def at(*points: tuple[float, float]) -> Array:
        return np.asarray(feet + shown * np.array(points) * (facing, -1))

    body = [at((-swing, 0), (0, 30), (swing, 0)), at((0, 30), (2, 58)), at((-13, 34), (2, 54), (20, 42))]
    yield Stroke(body, "background", 11 * shown)
    yield Dots(at((3, 72)), role, 12 * shown, edge=2.5)
    yield Stroke(body, role, 6 * shown)
    yield Stroke([at((17, 48), (36, 0))], "text", 2.5 * shown)
    yield Stroke([at((-9, 74), (-21, 66)), at((-9, 74), (-22, 77))], "text", 3.5 * shown)
    yield Stroke([at((15, 74), (-9, 74))], "background", 7 * shown)


def spotlight(box: Box, role: str, shown: float) -> Stroke:
    """A frame round the panel that is spoken of."""
    return Stroke([rounded(box.inset(2, 2, 2, 2), 14)], role, 3, shown, closed=True)
