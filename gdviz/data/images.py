"""A table whose rows are square images: a column for each pixel, row by row, and one for the class."""

import math
from dataclasses import replace

import numpy as np

from gdviz.data.categories import MOST_CLASSES
from gdviz.data.cells import Table
from gdviz.data.choosing import find_column, spelled
from gdviz.data.dataset import Columns, Dataset
from gdviz.data.meaning import Column, columns_of
from gdviz.errors import GdvizError

_LEAST_SIDE = 3


def image_columns(table: Table, given: Columns) -> Columns:
    """Every pixel counts, even one that is always blank, or that looks like a code."""
    if given.x:
        return given
    columns = [each for each in columns_of(table) if each.is_numeric or each.categories]
    target = find_column(table, given.y, "--y") if given.y else _class_column(columns, table).index
    pixels = [each for each in columns if each.index != target and each.is_numeric]
    if not _side(len(pixels)):  # The rows' own numbers may stand first.
        pixels = [each for each in pixels if each is not pixels[0] or not each.what_it_identifies]
    return Columns(tuple(spelled(table, each.index) for each in pixels), spelled(table, target))


def _class_column(columns: list[Column], table: Table) -> Column:
    """It stands at an end. A corner's pixel is there too, but is mostly blank."""

    def evenness(column: Column) -> float:
        counts = np.unique(column.cells, return_counts=True)[1]
        return float(1 - counts.max() / counts.sum())

    ends = [each for each in (*columns[-1:], *columns[:2]) if 2 <= each.value_count <= MOST_CLASSES]
    if not ends:
        raise GdvizError(
            f"neither end of {table.source} has a column of 2 to {MOST_CLASSES} classes. Name it with --y."
        )
    return max(
        ends, key=lambda each: (bool(each.sorts & {"kind", "target"}), not each.is_numeric, evenness(each))
    )


def _side(pixels: int) -> int:
    """Zero if so many make no square image."""
    side = math.isqrt(pixels)
    return side if side * side == pixels and side >= _LEAST_SIDE else 0


def as_images(data: Dataset) -> Dataset:
    if not (side := _side(len(data.x_names))):
        raise GdvizError(
            f"a square image has 9, 16, 25, … 64, … pixels, and the data has {len(data.x_names)} features "
            f"besides '{data.y_name}'. Give a table with a column for each pixel, or use the scene softmax."
        )
    if not np.ptp(data.x, axis=0).any():
        raise GdvizError("every image is the same, so there is nothing to learn. Give another --data.")
    return replace(data, image_side=side)
