"""A whole drawing on the move: fading out or into another, or stretching to another box."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.geometry import Box, box_of, ramp
from gdviz.graphics.marks import Bitmap, Dots, Fill, Label, Mark, Mesh, Shape, Stroke, Within


def faded(marks: Sequence[Mark], box: Box, opacity: float) -> Iterator[Mark]:
    """The marks, cut off at a box and faded as one. Labels stay separate, so that each can fade alone."""
    yield Within(box, [mark for mark in marks if not isinstance(mark, Label)], opacity)
    yield from _faded_labels(marks, opacity)


def dissolve(before: Sequence[Mark], after: Sequence[Mark], box: Box, share: float) -> Iterator[Mark]:
    """One drawing turns into another of the same thing. Their texts are never seen together."""
    mixed, cover = ramp(share, 0.3, 0.7), Fill([box.corners], "background", smooth=False)
    yield Within(box, [mark for mark in before if not isinstance(mark, Label)], float(mixed < 1))
    yield Within(box, [cover, *(mark for mark in after if not isinstance(mark, Label))], mixed)
    marks, opacity = (before, ramp(share, 0.3, 0)) if share < 0.5 else (after, ramp(share, 0.7, 1))
    yield from _faded_labels(marks, opacity)


def _faded_labels(marks: Sequence[Mark], opacity: float) -> list[Label]:
    return [replace(mark, opacity=mark.opacity * opacity) for mark in marks if isinstance(mark, Label)]


def stretched(marks: list[Mark], source: Box, target: Box) -> list[Mark]:
    if source == target:
        return marks
    scale = np.array([target.width / source.width, target.height / source.height])
    shift = target[:2] - scale * source[:2]

    def placed(points: Array) -> Array:
        return np.asarray(points * scale + shift)

    def moved(mark: Mark) -> Mark:
        match mark:
            case Stroke():
                return replace(mark, lines=[placed(line) for line in mark.lines])
            case Fill():
                return replace(mark, outlines=[placed(outline) for outline in mark.outlines])
            case Dots():
                return replace(mark, centres=placed(mark.centres))
            case Shape():
                return replace(mark, curves=placed(mark.curves))
            case Mesh():
                outline = None if mark.outline is None else placed(mark.outline)
                return replace(mark, points=placed(mark.points), outline=outline)
            case Label():
                across, down = placed(centre := np.array(mark.box.centre)) - centre
                return replace(mark, left=mark.left + across, baseline=mark.baseline + down)
            case Bitmap():
                return replace(mark, box=box_of(placed(mark.box.corners)))
            case Within():
                return Within(box_of(placed(mark.box.corners)), list(map(moved, mark.marks)), mark.opacity)

    return list(map(moved, marks))
