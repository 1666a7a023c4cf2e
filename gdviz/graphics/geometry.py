"""Plane geometry on the canvas, where y grows downward."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array, Mask


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> Array:
        return np.array(
            [
                [self.left, self.top],
                [self.right, self.top],
                [self.right, self.bottom],
                [self.left, self.bottom],
            ]
        )

    def inset(self, left: float, top: float, right: float, bottom: float) -> "Box":
        return Box(self.left + left, self.top + top, self.right - right, self.bottom - bottom)

    def gap(self, other: "Box") -> float:
        """The clear space between two boxes; negative when they overlap."""
        across = max(other.left - self.right, self.left - other.right)
        return max(across, other.top - self.bottom, self.top - other.bottom)

    def margin(self, inner: "Box") -> float:
        """The least space between `inner` and this box's sides; negative when it sticks out."""
        across = min(inner.left - self.left, self.right - inner.right)
        return min(across, inner.top - self.top, self.bottom - inner.bottom)

    def holds(self, points: Array) -> Mask:
        return np.asarray(((points >= self[:2]) & (points <= self[2:])).all(axis=-1))

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


def clip_segment(start: Array, end: Array, box: Box) -> Array:
    """The part of a segment that lies in the box: two points, or none."""
    enter, leave, way = 0.0, 1.0, end - start
    for axis in (0, 1):
        low, high = box[axis] - start[axis], box[axis + 2] - start[axis]
        if abs(way[axis]) > 1e-200:
            first, second = sorted((low / way[axis], high / way[axis]))
            enter, leave = max(enter, first), min(leave, second)
        elif low > 0 or high < 0:
            return np.empty((0, 2))
    if enter > leave:
        return np.empty((0, 2))
    return np.clip(start + np.outer([enter, leave], way), box[:2], box[2:])


def clip_polygon(corners: Array, axis: int, low: float, high: float) -> Array:
    """The part of a convex polygon whose coordinate `axis` lies between two bounds."""
    for sign, bound in ((1, low), (-1, high)):
        room = sign * (corners[:, axis] - bound)
        kept = []
        for index, corner in enumerate(corners):
            if (room[index - 1] < 0) != (room[index] < 0):
                cut = corner + (corners[index - 1] - corner) * (room[index] / (room[index] - room[index - 1]))
                cut[axis] = bound
                kept.append(cut)
            if room[index] >= 0:
                kept.append(corner)
        corners = np.array(kept).reshape(-1, corners.shape[1])
    return corners


def convex_region(polygon: Array, tolerance: float = 0.0) -> Callable[[Array], Mask]:
    """A function that tells which points lie in a convex polygon, or within `tolerance` of it."""
    edges = np.diff(polygon, axis=0, append=polygon[:1])
    normals = edges[:, ::-1] * (-1, 1) / (np.hypot(*edges.T)[:, None] + 1e-12)
    offsets = (polygon * normals).sum(axis=1)

    def holds(points: Array) -> Mask:
        if len(polygon) < 3:
            return np.zeros(len(points), bool)
        depth = points @ normals.T - offsets
        return np.asarray((depth.min(axis=1) >= -tolerance) | (depth.max(axis=1) <= tolerance))

    return holds


def split_line(points: Array, hidden: Mask) -> tuple[list[Array], list[Array]]:
    """A polyline's visible stretches and its hidden ones, which share their end points."""
    cuts = [0, *(np.flatnonzero(hidden[1:] != hidden[:-1]) + 1).tolist(), len(points)]
    seen: list[Array] = []
    unseen: list[Array] = []
    for first, last in pairwise(cuts):
        if last > first:
            (unseen if hidden[first] else seen).append(points[max(first - 1, 0) : last])
    return seen, unseen


def leading(points: Array, fraction: float) -> Array:
    """The first part of a polyline, for drawing it in."""
    reach = fraction * (len(points) - 1)
    whole = int(reach)
    if whole >= len(points) - 1:
        return points
    return np.vstack(
        [points[: whole + 1], points[whole] + (reach - whole) * (points[whole + 1] - points[whole])]
    )


def rounded(box: Box, radius: float) -> Array:
    """The outline of a box with round corners."""
    inner = box.inset(radius, radius, radius, radius)
    centres = [(inner.right, inner.bottom), (inner.left, inner.bottom), inner[:2], (inner.right, inner.top)]
    angles = np.add.outer(np.arange(4), np.linspace(0, 1, 6)) * np.pi / 2
    return np.asarray(
        np.array(centres)[:, None] + radius * np.dstack([np.cos(angles), np.sin(angles)])
    ).reshape(-1, 2)


def unbroken(points: Array) -> list[Array]:
    """The pieces of a polyline between its NaNs."""
    gaps = np.flatnonzero(np.isnan(points).any(axis=1))
    stretches = (points[first + 1 : last] for first, last in pairwise([-1, *gaps, len(points)]))
    return [stretch for stretch in stretches if len(stretch) > 1]


def between(first: Box, last: Box, share: float) -> Box:
    """A box that is `share` of the way from the first to the last."""
    return Box(*(a + share * (b - a) for a, b in zip(first, last, strict=True)))


def box_of(points: Array) -> Box:
    flat = points.reshape(-1, 2)
    return Box(*flat.min(axis=0).tolist(), *flat.max(axis=0).tolist())


def resampled(line: Array, count: int) -> Array:
    """Points that are evenly spread along a polyline."""
    along = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    return np.column_stack([np.interp(np.linspace(0, along[-1], count), along, column) for column in line.T])


def ramp(value: float, start: float, end: float) -> float:
    """0 until `start` and 1 from `end` on, which may be the smaller of the two."""
    return min(max((value - start) / (end - start), 0.0), 1.0)


def circle(centre: Array, radius: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, 25)
    return np.asarray(centre + radius * np.column_stack([np.cos(angles), np.sin(angles)]))
