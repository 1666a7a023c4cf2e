"""Manim's animations of formulas, at any moment of their course, as marks that a panel can draw."""

from collections.abc import Iterator
from functools import lru_cache
from typing import cast
from zlib import crc32

import numpy as np
from manim import Animation, Mobject, Transform, TransformMatchingShapes, VGroup, VMobject, Write

from gdviz.config.themes import Theme
from gdviz.graphics.marks import Mark, Shape
from gdviz.graphics.writer import Labels, Writer
from gdviz.rendering.isolation import Isolation
from gdviz.rendering.outlines import mobjects_of

_EDGE = 0.6
"""The stroke width of a finished symbol, to match the thickening that `paint_text` gives hairlines."""


class _MatchingShapes(TransformMatchingShapes):
    """Manim paints the shapes in the order of Python's `hash`, which differs from one run to the next."""

    @staticmethod
    def get_mobject_key(mobject: Mobject) -> int:
        outline = (mobject.points - mobject.get_center()) / (mobject.height or 1)
        return crc32(np.rint(1000 * outline).astype(np.int64).tobytes())


class ManimWriter(Writer):
    def __init__(self) -> None:
        self._begun = lru_cache(maxsize=8)(self._begin)
        self._isolation = Isolation()

    def written(self, labels: Labels, share: float, theme: Theme) -> Iterator[Mark]:
        return self.transformed((), labels, share, theme)

    def transformed(self, sources: Labels, targets: Labels, share: float, theme: Theme) -> Iterator[Mark]:
        if share >= 1:
            yield from targets
        elif share > 0:
            self._theme, shapes = theme, list[Shape]()
            with self._isolation:
                for animation in self._begun(sources, targets):
                    animation.interpolate(share)
                    shapes += map(
                        _shape, cast(list[VMobject], animation.mobject.family_members_with_points())
                    )
            yield from shapes

    def _begin(self, sources: Labels, targets: Labels) -> list[Animation]:
        animations: list[Animation]
        if not sources:
            animations = [Write(self._symbols(targets))]
        elif len(sources) == len(targets) > 1:
            pairs = zip(sources, targets, strict=True)
            animations = [Transform(self._symbols((old,)), self._symbols((new,))) for old, new in pairs]
        else:  # The group itself can only be played forward.
            animations = list(_MatchingShapes(self._symbols(sources), self._symbols(targets)).animations)
        for animation in animations:
            animation.begin()
        return animations

    def _symbols(self, labels: Labels) -> VGroup:
        """In canvas units."""
        symbols = [
            symbol.set_stroke(symbol.get_fill_color(), _EDGE)
            for text in labels
            for symbol in mobjects_of(text, self._theme, lambda points: points @ np.eye(2, 3), 1.0)
        ]
        return VGroup(*symbols)


def _shape(symbol: VMobject) -> Shape:
    red, green, blue, opacity = symbol.get_stroke_rgbas()[0].tolist()
    curves = symbol.points[:, :2].reshape(-1, 4, 2).copy()
    return Shape(curves, (red, green, blue), symbol.get_fill_opacity(), symbol.get_stroke_width(), opacity)
