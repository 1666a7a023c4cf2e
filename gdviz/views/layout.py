"""Sharing the frame among panels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product

from gdviz.views.cards import Readout
from gdviz.views.geometry import Box
from gdviz.views.panel import Panel

_GAP = 30
_COST_OF_TURNING, _COST_OF_EVENING = 0.35, 1.0

Placement = list[tuple[type[Panel], Box]]


@dataclass(frozen=True)
class Split:
    parts: Sequence["Split | type[Panel]"]
    weights: Sequence[float]
    side_by_side: bool


@dataclass(frozen=True)
class Layout:
    """A scene's picture, and the numbers under it."""

    picture: Split | type[Panel]
    below: Sequence[Readout] = ()
    opens_on: Sequence[type[Panel]] = ()
    """Panels that begin large and in the middle. Reveal the part "aside" before any other panel."""


def row(*parts: Split | type[Panel], widths: Sequence[float] = ()) -> Split:
    return Split(parts, widths or [1] * len(parts), side_by_side=True)


def column(*parts: Split | type[Panel], heights: Sequence[float] = ()) -> Split:
    return Split(parts, heights or [1] * len(parts), side_by_side=False)


def place(picture: Split | type[Panel], box: Box) -> Placement:
    """A box for each panel. Rows turn into columns, and back, where that suits the frame's shape."""
    return min(_placements(picture, box), key=lambda option: option[0])[1]


def panel_classes(picture: Split | type[Panel]) -> Iterator[type[Panel]]:
    if isinstance(picture, Split):
        for part in picture.parts:
            yield from panel_classes(part)
    else:
        yield picture


def _placements(picture: Split | type[Panel], box: Box) -> Iterator[tuple[float, Placement]]:
    if not isinstance(picture, Split):
        misshapen = math.log(max(box.width, 1) / max(box.height, 1) / picture.aspect) ** 2
        cramped = max(1 - box.width / picture.least_size[0], 1 - box.height / picture.least_size[1], 0)
        yield misshapen + 30 * cramped, [(picture, box)]
        return
    for side_by_side, weights in product((True, False), {tuple(picture.weights), (1,) * len(picture.parts)}):
        start, end = (box.left, box.right) if side_by_side else (box.top, box.bottom)
        unit = (end - start + _GAP) / sum(weights)
        edges = [start + unit * weight for weight in accumulate(weights, initial=0)]
        boxes = [
            box._replace(left=near, right=far - _GAP)
            if side_by_side
            else box._replace(top=near, bottom=far - _GAP)
            for near, far in pairwise(edges)
        ]
        change = _COST_OF_TURNING * (side_by_side != picture.side_by_side)
        change += _COST_OF_EVENING * (weights != tuple(picture.weights))
        for choice in product(*map(_placements, picture.parts, boxes)):
            yield change + sum(cost for cost, _ in choice), [item for _, items in choice for item in items]
