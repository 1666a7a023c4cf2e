"""Fading a whole drawing out, or into another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gdviz.graphics.geometry import Box, ramp
from gdviz.graphics.marks import Fill, Label, Mark, Within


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
