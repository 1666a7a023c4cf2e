"""Marks that mean the same in every panel."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.geometry import Box, ramp, resampled, rounded
from gdviz.graphics.marks import FAINTEST, Dots, Fill, Label, Mark, Stroke, Within, label
from gdviz.graphics.projection import View
from gdviz.graphics.text import Text
from gdviz.narration.notation import Notation


class Ball(Dots):
    """It has a class of its own, so that it can be told from its trail."""


def ball(at: Array, run: Notation, shown: float, opacity: float = 1.0) -> Iterator[Mark]:
    """Where the parameters are now."""
    opacity *= bool(shown)
    for radius in (36, 29, 23) if run.alone else ():
        yield Ball(at, "sheet", radius * shown, 0.09 * opacity)
    # Later runs are a little smaller, so that all show when they meet.
    yield Ball(
        at, run.role, (16 if run.alone else 18 - 1.5 * run.index) * shown, opacity, 2.5 * shown, run.index
    )


def kept_within(text: Label, box: Box) -> Label:
    ink = text.box
    across = max(box.left - ink.left, 0) + min(box.right - ink.right, 0)
    down = max(box.top - ink.top, 0) + min(box.bottom - ink.bottom, 0)
    return replace(text, left=text.left + across, baseline=text.baseline + down)


def uncrowded(labels: Iterable[Label]) -> list[Label]:
    """The labels that are visible and clear of those before them."""
    kept: list[Label] = []
    for tag in labels:
        if tag.opacity > FAINTEST and all(tag.box.gap(other.box) > 2 for other in kept):
            kept.append(tag)
    return kept


def giving_way(labels: Iterable[Label], room: Box, gap: float = 2.0) -> list[Label]:
    """Labels that move. Each fades as it nears one before it, or the side of the room."""
    kept: list[tuple[Label, Box]] = []
    for tag in (tag for tag in labels if tag.opacity > FAINTEST):
        box = tag.box
        opacity = tag.opacity * ramp(room.margin(box), -1, 1)
        for other, taken in kept:
            # One that is only just appearing has less right of way.
            opacity *= 1 - ramp(box.gap(taken), gap + 6, gap) * ramp(other.opacity, 0, 0.25)
        if opacity > FAINTEST:
            kept.append((replace(tag, opacity=opacity), box))
    return [tag for tag, _ in kept]


def faded(marks: Sequence[Mark], box: Box, opacity: float) -> Iterator[Mark]:
    """The marks within a box. Labels stay apart from the rest, so that they can give way to others."""
    yield Within(box, [mark for mark in marks if not isinstance(mark, Label)], opacity)
    yield from (replace(tag, opacity=tag.opacity * opacity) for tag in marks if isinstance(tag, Label))


def dissolve(before: Sequence[Mark], after: Sequence[Mark], box: Box, share: float) -> Iterator[Mark]:
    """One drawing turns into another of the same thing. Their texts are never seen together."""
    mixed, cover = ramp(share, 0.3, 0.7), Fill([box.corners], "background", smooth=False)
    yield Within(box, [mark for mark in before if not isinstance(mark, Label)], float(mixed < 1))
    yield Within(box, [cover, *(mark for mark in after if not isinstance(mark, Label))], mixed)
    marks, opacity = (before, ramp(share, 0.3, 0)) if share < 0.5 else (after, ramp(share, 0.7, 1))
    yield from (replace(tag, opacity=tag.opacity * opacity) for tag in marks if isinstance(tag, Label))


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


def ink_of(lines: Sequence[Array]) -> Array:
    """Points along some lines, about ten units apart."""
    lengths = [float(np.hypot(*np.diff(line, axis=0).T).sum()) for line in lines]
    points = [
        resampled(line, 2 + int(min(length, 2e4) / 10)) for line, length in zip(lines, lengths, strict=True)
    ]
    return np.vstack([np.empty((0, 2)), *points])


def ink_under(box: Box, ink: Array) -> int:
    """A measure of how much of it a text would cover."""
    return int(box.inset(-8, -8, -8, -8).holds(ink).sum())


def clearest(
    options: Sequence[Annotation], view: View, box: Box, lines: Sequence[Array], taken: Sequence[Box]
) -> Annotation:
    """The first of the annotations that cover least of some lines and of other text."""

    ink = ink_of(lines)

    def cost(tag: Annotation) -> float:
        area = tag.seen_in(view, box).box
        return ink_under(area, ink) + 1e4 * sum(area.gap(other) < 18 for other in taken)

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
