"""The gradient taken apart: cuts through the bowl, their slopes, and the arrow that they make."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.annotations import ball
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import LARGE, NORMAL, SMALL
from gdviz.graphics.geometry import box_of, leading, unbroken
from gdviz.graphics.labels import kept_within, without_overlaps
from gdviz.graphics.marks import DASHED, Fill, Label, Mark, Stroke, arrow, label
from gdviz.graphics.scale import Scale, padded
from gdviz.graphics.text import fitted, typeset
from gdviz.panels.loss.bowl import LossBowl
from gdviz.panels.loss.bowl_image import BowlImage
from gdviz.panels.loss.contour_map import ContourMap
from gdviz.panels.loss.landscape import FLAT, Landscape, line_in_depth
from gdviz.panels.loss.terrain import Terrain
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Stage
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import formula, plain

_CUT_ROLES = ("run-1", "run-2")


def _cut(stage: Stage, axis: int) -> Array:
    """The points of the bowl, up to its rim, that differ from the start in one parameter alone."""
    run, ends = stage.story.run, []
    start, direction = run.trace.position[0], np.eye(2)[axis]
    if (window := stage.bounds.window) is not None:
        positions = start + np.outer(np.linspace(window[0], window[1], 240)[:, axis] - start[axis], direction)
        heights = run.objective.values(positions)
        # Only the stretch that holds the start, if the function has gaps.
        stretches = unbroken(np.column_stack([positions, np.where(np.abs(heights) < 1e100, heights, np.nan)]))
        return min(
            stretches,
            key=lambda part: np.abs(part[:, axis] - start[axis]).min(),
            default=np.tile(np.append(start, run.trace.loss[0]), (2, 1)),
        )
    scale = np.sqrt(stage.ceiling) / np.linalg.norm(run.problem.fit.model.root[:, axis])
    for sign in (-1, 1):  # Bisection finds where the cut meets the rim on each side.
        near, far = 0.0, sign * scale
        while run.objective.value(start + far * direction) < stage.ceiling:
            far *= 4
        for _ in range(50):
            middle = (near + far) / 2
            if run.objective.value(start + middle * direction) < stage.ceiling:
                near = middle
            else:
                far = middle
        ends.append(near)
    positions = start + np.outer(np.linspace(ends[0], ends[1], 80), direction)
    return np.column_stack([positions, run.objective.values(positions)])


class _Cut(Landscape):
    """A landscape with a cut through the start along each parameter.

    The part "slice-0" draws the first cut here alone, and "cut-0" draws it in `FirstCut` too.
    """

    parts = (*Landscape.parts, "cut-0", "cut-1")
    optional_parts = (*Landscape.optional_parts, "slice-0", "slice-1")

    def arrange_contents(self) -> None:
        super().arrange_contents()
        self._cuts = [self.axes.world(_cut(self.stage, axis)) for axis in (0, 1)]

    def lines_of(self, part: str, state: TrackedState) -> list[Array]:
        if part.startswith("slice-"):
            return [self.view(state).project(self._cuts[int(part[-1])])]
        return super().lines_of(part, state)

    def runs(self, state: TrackedState) -> Iterator[Mark]:
        for axis, (cut, role) in enumerate(zip(self._cuts, _CUT_ROLES, strict=True)):
            if drawn := max(state.shown(f"cut-{axis}"), state.shown(f"slice-{axis}")):
                view, image, part = self.view(state), self.image(state), leading(cut, drawn)
                if isinstance(image, BowlImage):
                    yield Fill([view.project(cut)], role, 0.16 * drawn**4)
                    yield Stroke([view.project(part * FLAT)], role, 2.5, 0.6)
                yield from line_in_depth(view.project(part), image.hides(part), role, 6)
        yield from super().runs(state)


class CutBowl(_Cut, LossBowl):
    """A bowl with its two cuts."""


class CutTerrain(_Cut, Terrain):
    """A function's surface with its two cuts."""


class FirstCut(Panel):
    """The loss along the first parameter, with the second held at its start."""

    parts = ("cut-0", "partial-0")
    optional_parts = ("slice-0",)
    parameters = (2,)
    defaults = {"data": "plane"}
    aspect = 1.7
    least_size = (560, 250)
    axis = 0

    def arrange_contents(self) -> None:
        notation, mark = self.notation, self.notation.language.decimal_mark
        cut = _cut(self.stage, self.axis)[:, [self.axis, 2]]
        heading = notation.word("label.held", held=notation.theta(1 - self.axis))
        across = Scale(*padded(cut[:, 0], 0.04), notation.axis_name(self.axis), mark)
        low, high = 0.0, self.stage.ceiling
        if not self.run.objective.has_true_zero:  # Room is left under the curve for the slope's label.
            low, high = padded(cut[:, 1], 90 / max(self.box.height - 250, 90))[0], padded(cut[:, 1], 0.05)[1]
        self.axes = Axes2D(self.box, across, Scale(low, high, heading, mark))
        self._curve = self.axes.place(*cut.T)

    def lines_of(self, part: str, state: TrackedState) -> list[Array]:
        return [self._curve] if part == f"cut-{self.axis}" else []

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        drawn, sliced = (state.shown(f"{part}-{self.axis}") for part in ("cut", "slice"))
        yield from self.axes.marks(max(sliced, min(1.0, 3 * drawn)))
        yield Stroke([self._curve], _CUT_ROLES[self.axis], 6, drawn)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        trace, axes, notation = self.run.trace, self.axes, self.notation
        point, slope = np.array([trace.position[0, self.axis], trace.loss[0]]), self.run.slope(0)[self.axis]
        if touching := state.shown(f"partial-{self.axis}"):
            yield Stroke([axes.tangent(point, slope, 130 * touching)], "gradient", 5.5)
            value = plain(notation.slope_format(slope))
            named = (*notation.partial(self.axis), *plain(" = "), *value)
            room = self.box.right - axes.plot.left - 4
            words = fitted(named if typeset(named, SMALL).width <= room else value, NORMAL, room, SMALL)
            low = self._curve[:, 1].max() > axes.plot.bottom - 70 and self.run.objective.has_true_zero
            bottom = min(axes.plot.bottom, self.stage.lowest_text)
            at = (axes.plot.centre[0], axes.plot.top + 22 if low else bottom - 34)
            tag = label(words, at, role="gradient", opacity=touching, halo=True)
            yield kept_within(tag, self.box._replace(left=axes.plot.left))
        yield from ball(axes.place(*point), notation, state.shown(f"cut-{self.axis}") ** 4)


class SecondCut(FirstCut):
    """The loss along the second parameter, with the first held at its start."""

    parts = ("cut-1", "partial-1")
    optional_parts = ("slice-1",)
    axis = 1


class GradientMap(ContourMap):
    """A map with the gradient at the start: its components, their sum, and the sum reversed."""

    parts = (*ContourMap.parts, "components", "uphill")
    optional_parts = (*ContourMap.optional_parts, "turned")
    keeps_to_the_range = False

    @property
    def _units(self) -> Array:
        """Only with both axes at one scale does the gradient cross the level curves at right angles."""
        return np.ones(2)

    def landmarks(self) -> Array:
        start, best = self.run.trace.position[0], self.run.goal
        if (window := self.stage.bounds.window) is not None:
            return np.vstack([best, start + np.outer([-0.25, 0.25], np.ptp(window, axis=0))])
        return np.array([best, start + 0.7 * (start - best)])

    def _still_rising(self, arrow: Array, axes: Axes2D) -> float:
        """The share of an arrow along which the loss rises; beyond a summit it would mislead."""
        shares, sides = np.linspace(0, 1, 30), (axes.plot.width, -axes.plot.height)
        way = arrow / sides * (axes.x.high - axes.x.low, axes.y.high - axes.y.low)
        rises = np.diff(self.run.objective.values(self.run.trace.position[0] + np.outer(shares, way))) > 0
        return 1.0 if rises.all() else max(0.4, float(shares[rises.argmin()]))

    def action(self, state: TrackedState) -> Iterator[Mark]:
        axes, notation = self.axes_at(state), self.notation
        here = axes.place(*self.run.trace.position[0])
        room = min(axes.plot.margin(box_of(here)) - 20, 270)
        uphill = self.on_screen(self.run.slope(0), axes, max(room, 60))
        uphill *= self._still_rising(uphill, axes)
        parts, summed, turned = (state.shown(part) for part in ("components", "uphill", "turned"))
        labels = []
        for axis, role in enumerate(_CUT_ROLES):
            along, fading = uphill * np.eye(2)[axis], 1 - turned
            yield from arrow(here, here + parts * along, role, parts * fading, 5)
            yield Stroke([here + np.array([along, uphill])], role, 2, 0.6 * summed * fading, DASHED)
            side = -np.sign(uphill[1 - axis] or 1) * np.eye(2)[1 - axis]
            value = plain(f" = {notation.slope_format(self.run.slope(0)[axis])}", role)
            words = typeset((*formula(notation.partial(axis)[0].text, role), *value), NORMAL)
            labels.append(
                label(
                    words,
                    here + 0.5 * along * (axis + 0.2) + 26 * side,
                    side + (np.sign(along[0]), 0),
                    opacity=parts * fading,
                    halo=True,
                )
            )
        angle = np.pi * turned
        swung = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) @ uphill
        yield from arrow(here, here + uphill, "gradient", 0.35 * turned, 8)
        yield from arrow(here, here + summed * swung, "gradient", summed, 8)
        for way, text, opacity in (
            (uphill, self.notation.gradient(), summed),
            (-uphill, (*plain("−", "gradient"), *self.notation.gradient()), turned**6),
        ):
            side = (-1 if way[0] < 0 else 1, 0)
            labels.insert(
                0,
                label(
                    typeset(text, LARGE),
                    here + way + (20 * side[0], 0),
                    side,
                    opacity=opacity,
                    halo=True,
                ),
            )
        marks = list(super().action(state))
        yield from (mark for mark in marks if not isinstance(mark, Label))
        labels += [mark for mark in marks if isinstance(mark, Label)]
        within = axes.plot._replace(bottom=min(axes.plot.bottom, self.stage.lowest_text)).inset(4, 4, 4, 4)
        yield from without_overlaps(kept_within(tag, within) for tag in labels)
