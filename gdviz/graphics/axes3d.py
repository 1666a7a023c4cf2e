"""Three-dimensional axes: a floor, an upright axis, and labels that keep clear of one another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box, box_of
from gdviz.graphics.marks import Fill, Label, Mark, Stroke, label
from gdviz.graphics.projection import View
from gdviz.graphics.scale import FAR, Scale
from gdviz.graphics.text import Text, typeset, wrapped
from gdviz.phrases import Phrase, plain

_LEADING = 50
FLOOR = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])


class Axes3D:
    """A floor and an upright axis. With `walls`, which suit a cloud of points, also two far walls."""

    def __init__(self, box: Box, scales: Sequence[Scale], height: float) -> None:
        self.box, self.scales, self.height = box, scales, height
        self._beside: tuple[Array, Array] | None = None
        self.walls = True
        self._choose_ticks(min(box.width, box.height) / 3)
        self._names = [_name_lines(scale.name, 0.3 * box.width) for scale in scales[:2]]
        self._names.append(wrapped(scales[2].name, SMALL + 2, 0.7 * box.width))

    def stand_beside(self, outline: Array, anchor: Array) -> None:
        """Put the upright axis left of `outline`, at the depth of `anchor`, whose height can then be read."""
        self._beside, self.walls = (outline, anchor), False
        self._names[2] = wrapped(self.scales[2].name, SMALL + 2, max(0.14 * self.box.width, 150))

    def _choose_ticks(self, zoom: float, elevation: float = 20.0) -> None:
        lengths = (1.9 * zoom, 1.9 * zoom, np.cos(np.radians(elevation)) * self.height * zoom)
        self._ticks = [
            scale.ticks(length, across=axis < 2)
            for axis, (scale, length) in enumerate(zip(self.scales, lengths, strict=True))
        ]

    def world(self, points: Array) -> Array:
        """From the data's units to those of the floor, which is 2 wide."""
        x, y, z = (
            np.clip(scale.share(points[..., axis]), -FAR, FAR) for axis, scale in enumerate(self.scales)
        )
        return np.stack([2 * x - 1, 2 * y - 1, self.height * z], axis=-1)

    def framed(self, views: Sequence[View], contents: Array, *, settle_ticks: bool = True) -> View:
        """The first view, zoomed and centred so that the axes and their contents fit in all the views."""
        top = FLOOR + (0, 0, self.height)
        points = np.vstack([FLOOR, contents.reshape(-1, 3), *([top] if self.walls else [])])
        room, zoom = self.box.inset(9, 9, 9, 9), min(self.box.width, self.box.height) / 3
        # The labels keep their size as the view zooms, so the zoom is found by repeated fitting.
        for attempt in range(7):
            if attempt == 2 and settle_ticks:
                self._choose_ticks(zoom, views[0].elevation)
            boxes = []
            for view in (replace(view, zoom=zoom, origin=(0.0, 0.0)) for view in views):
                boxes += [box_of(view.project(points)), *(text.box for text in self._labels(view))]
            used = Box.around(boxes)
            if attempt < 6:
                zoom = max(zoom * min(room.width / used.width, room.height / used.height), 10)
        origin = room.centre[0] - used.centre[0], room.centre[1] - used.centre[1]
        return replace(views[0], zoom=zoom, origin=origin)

    def marks(self, view: View, opacity: float, upright: float = 1.0) -> Iterator[Mark]:
        floor = view.project(FLOOR)
        yield Fill([floor], "grid", 0.3 * opacity, smooth=False)
        lines = []
        for axis in (0, 1):
            for share, _ in self._ticks[axis]:
                ends = np.array([[2 * share - 1, -1, 0], [2 * share - 1, 1, 0]])
                lines.append(ends[:, [axis, 1 - axis, 2]])
        if self.walls:
            far = int((FLOOR @ view.toward_camera).argmin())
            back = FLOOR[[far - 1, far, (far + 1) % 4]]
            lines += [back + (0, 0, share * self.height) for share, _ in self._ticks[2]]
            lines += [np.array([corner, corner + (0, 0, self.height)]) for corner in back]
        yield Stroke([view.project(line) for line in lines], "grid", 1.8, opacity)
        yield Stroke([floor], "axis", 2, opacity, closed=True)
        foot, fade = self._upright(view)
        post = view.project(np.array([foot, foot + (0, 0, self.height)]))
        notches = [post[0] + share * (post[1] - post[0]) + [(0, 0), (-8, 0)] for share, _ in self._ticks[2]]
        yield Stroke([post, *notches], "axis", 2, opacity * fade * upright)

    def labels(
        self, view: View, opacity: float, *, moving: bool, avoid: Sequence[Box] = ()
    ) -> Iterator[Label]:
        """The labels that have room. In a moving view they fade, where a still one just omits them."""
        taken = list(avoid)
        for text in self._labels(view):
            box = text.box
            # Numbers side by side need more space than that, or they read as one.
            wide = box.inset(-26, 0, -26, 0) if text.role == "muted" else box
            near = (other for other in taken if other.top - 9 < wide.bottom and wide.top < other.bottom + 9)
            room = min([self.box.margin(box) + 2, *map(wide.gap, near)])
            clear = text.opacity * min(1.0, (room - 2) / 6)
            if clear > (0 if moving else 0.3):
                taken.append(box)
                yield replace(text, opacity=opacity * (clear if moving else 1.0))

    def tick_levels(self) -> Array:
        """The values on the upright axis."""
        scale = self.scales[2]
        return np.array([scale.low + share * (scale.high - scale.low) for share, _ in self._ticks[2]])

    def foot(self, view: View) -> Array:
        return self._upright(view)[0]

    def _upright(self, view: View) -> tuple[Array, float]:
        """The upright axis's foot, and an opacity that drops to 0 as it moves to another corner."""
        if self._beside:
            outline, anchor = self._beside
            rightward = np.array([-view.toward_camera[1], view.toward_camera[0], 0])
            rightward /= np.linalg.norm(rightward)
            return (anchor + rightward * (((outline - anchor) @ rightward).min() - 0.09)) * (1, 1, 0), 1.0
        across = (view.project(FLOOR)[:, 0] - view.origin[0]) / view.zoom
        first, second = np.argsort(across)[:2]
        # From the level of the floor, all corners give the same reading.
        return FLOOR[first], float(min(1.0, (across[second] - across[first]) / 0.12 + (view.elevation < 1)))

    def _labels(self, view: View) -> list[Label]:
        foot, fade = self._upright(view)
        bottom, top = view.project(np.array([foot, foot + (0, 0, self.height)]))
        names = []
        for row, line in enumerate(reversed(self._names[2])):
            name = label(line, top - (0, 30 + row * _LEADING), (0, -1), opacity=fade, halo=True)
            left = max(name.left, top[0] - self._gutter) if self.walls else top[0] + 8 - line.width
            names.append(replace(name, left=left))
        ticks = [
            label(text, bottom + share * (top - bottom) - (14, 0), (-1, 0), "muted", fade)
            for share, text in self._ticks[2]
        ]
        for axis in (0, 1):
            facing = float(view.toward_camera[1 - axis])
            near_edge = np.sign(facing) or 1
            ends = np.array([[-1, near_edge, 0], [1, near_edge, 0]])
            start, end = view.project(ends[:, [axis, 1 - axis, 2]])
            length = float(np.hypot(*(end - start)))
            if (opacity := min(1.0, abs(facing) / 0.06, (length - 90) / 30, (view.elevation - 7) / 6)) <= 0:
                continue
            outward = np.array([start[1] - end[1], end[0] - start[0]]) / length
            outward *= 1 if outward @ ((start + end) / 2 - view.origin) > 0 else -1
            depth = 0.0
            for share, text in self._ticks[axis]:
                depth = max(depth, 2 * _half_extent(text, outward))
                at = start + share * (end - start) + outward * (10 + _half_extent(text, outward))
                ticks.append(label(text, at, role="muted", opacity=opacity))
            lines = self._names[axis]
            reach = (
                max(_half_extent(line, outward) for line in lines)
                + abs(outward[1]) * (len(lines) - 1) * _LEADING / 2
            )
            at = (start + end) / 2 + outward * (26 + depth + reach) - (0, (len(lines) - 1) * _LEADING / 2)
            names += [
                label(line, at + (0, row * _LEADING), opacity=opacity) for row, line in enumerate(lines)
            ]
        return names + ticks

    @property
    def _gutter(self) -> float:
        return max((text.width + 14 for _, text in self._ticks[2]), default=30)


def _half_extent(text: Text, direction: Array) -> float:
    """How far a centred text reaches in a direction."""
    return float(abs(direction[0]) * text.width / 2 + abs(direction[1]) * 0.38 * text.size)


def _name_lines(name: Phrase, width: float) -> list[Text]:
    """A symbol does without its explanation if that is long. Other names break between their words."""
    if typeset(name, NORMAL).width <= 0.8 * width:
        return [typeset(name, NORMAL)]
    if name[0].math:
        return [typeset(name[:1], NORMAL)]
    longest = max(typeset(plain(word), SMALL).width for span in name for word in span.text.split() or [""])
    return wrapped(name, SMALL, max(width, min(longest + 1, 1.5 * width)))
