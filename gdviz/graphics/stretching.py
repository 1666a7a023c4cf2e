"""Moving marks to another box. Their places are stretched; text, dots and lines keep their size."""

from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.geometry import Box, box_of
from gdviz.graphics.marks import Bitmap, Dots, Fill, Label, Mark, Mesh, Shape, Stroke, Within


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
