"""Marks that mean the same in every panel."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.notation import Notation
from gdviz.views.geometry import Box
from gdviz.views.marks import Dots, Fill, Label, Mark, label
from gdviz.views.text import typeset
from gdviz.views.theme import SMALL


def ball(at: Array, shown: float, opacity: float = 1.0) -> Iterator[Mark]:
    """Where the parameters are now."""
    yield Dots(at, "sheet", 24 * shown, 0.2 * opacity)
    yield Dots(at, "parameter", 13 * shown, opacity, edge=3 * shown)


def kept_within(text: Label, box: Box) -> Label:
    ink = text.box
    across = max(box.left - ink.left, 0) + min(box.right - ink.right, 0)
    down = max(box.top - ink.top, 0) + min(box.bottom - ink.bottom, 0)
    return replace(text, left=text.left + across, baseline=text.baseline + down)


def escape(trail: Array, notation: Notation, within: Box) -> Iterator[Mark]:
    """An arrowhead where a trail leaves the picture, and words that say so."""
    tip = trail[-1]
    along = tip - trail[-2]
    along /= np.hypot(*along) or 1.0
    across = np.array([-along[1], along[0]])
    yield Fill(
        [tip + np.array([6 * along, 14 * across - 24 * along, -14 * across - 24 * along])], "parameter"
    )
    words = typeset(notation.word("label.escaped"), SMALL)
    side = 1 if tip[0] < within.centre[0] else -1
    yield kept_within(
        label(words, tip + (34 * side, 0), (side, 0), "parameter", halo=True), within.inset(4, 8, 4, 4)
    )
