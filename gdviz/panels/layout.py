"""Sharing the frame among panels."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product

from gdviz.arrays import Array
from gdviz.graphics.geometry import Box
from gdviz.panels.cards import Readout
from gdviz.panels.panel import Panel

_GAP = 30
_COST_OF_TRANSPOSING, _COST_OF_EQUAL_SHARES = 0.35, 1.0


@dataclass(frozen=True)
class Slot:
    """A panel, of all the runs or of one."""

    panel: type[Panel]
    run: int | None = None


@dataclass(frozen=True)
class Split:
    parts: Sequence["Arrangement"]
    weights: Sequence[float]
    side_by_side: bool


Arrangement = Split | Slot | type[Panel]
Shots = Mapping[str, Arrangement]
Placement = list[tuple[Slot, Box]]


@dataclass(frozen=True)
class Layout:
    """A scene's picture, and the numbers under it."""

    picture: Arrangement | Shots
    """One arrangement, or several by the name of their shot. The page opens on the first."""
    below: Sequence[Readout] = ()
    opens_on: Sequence[type[Panel]] = ()
    """Panels that begin large and in the middle. Reveal the part "aside" before any other panel."""
    tour: Sequence[tuple[str, Array]] = ()
    """Parts, each with a position. Revealing one moves the model there, in place of the run's position."""

    @property
    def panel_classes(self) -> list[type[Panel]]:
        return [kind for picture in self.shots.values() for kind in _panel_classes(picture)]

    @property
    def shots(self) -> Shots:
        return self.picture if isinstance(self.picture, Mapping) else {"": self.picture}


def row(*parts: Arrangement, widths: Sequence[float] = ()) -> Split:
    """Panels side by side. `widths` are their relative widths."""
    return Split(parts, widths or [1] * len(parts), side_by_side=True)


def column(*parts: Arrangement, heights: Sequence[float] = ()) -> Split:
    """Panels one above another. `heights` are their relative heights."""
    return Split(parts, heights or [1] * len(parts), side_by_side=False)


def grid(cells: Sequence[Arrangement]) -> Split:
    """A row of cells, in two halves, so that a squarer frame can stack them."""
    half = (len(cells) + 1) // 2
    return (
        row(*cells)
        if len(cells) < 4
        else row(row(*cells[:half]), row(*cells[half:]), widths=(half, len(cells) - half))
    )


def place(picture: Arrangement, box: Box) -> Placement:
    """A box for each panel. Rows turn into columns, and back, where that suits the frame's shape."""
    return _best(picture, box)[1]


def _best(picture: Arrangement, box: Box) -> tuple[float, Placement]:
    return min(_placements(picture, box), key=lambda option: option[0])


def _panel_classes(picture: Arrangement) -> Iterator[type[Panel]]:
    if isinstance(picture, Split):
        for part in picture.parts:
            yield from _panel_classes(part)
    else:
        yield picture.panel if isinstance(picture, Slot) else picture


def _placements(picture: Arrangement, box: Box) -> Iterator[tuple[float, Placement]]:
    """Each way to share a box among the panels, with a cost for how badly it suits their shapes."""
    if not isinstance(picture, Split):
        slot = picture if isinstance(picture, Slot) else Slot(picture)
        misshapen = math.log(max(box.width, 1) / max(box.height, 1) / slot.panel.aspect) ** 2
        misshapen = misshapen if slot.panel.minds_its_shape else 0.0
        cramped = max(1 - box.width / slot.panel.least_size[0], 1 - box.height / slot.panel.least_size[1], 0)
        yield misshapen + 30 * cramped, [(slot, box)]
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
        change = _COST_OF_TRANSPOSING * (side_by_side != picture.side_by_side)
        change += _COST_OF_EQUAL_SHARES * (weights != tuple(picture.weights))
        choice = list(map(_best, picture.parts, boxes))
        yield change + sum(cost for cost, _ in choice), [item for _, items in choice for item in items]
