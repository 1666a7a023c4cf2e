"""The loss of two parameters as a bowl, with the path that descends it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np

from gdviz.arrays import Array
from gdviz.locales import tinted
from gdviz.notation import GRADIENT, plain
from gdviz.views.cage import Cage
from gdviz.views.geometry import inside_convex
from gdviz.views.level_sets import LevelSets
from gdviz.views.marks import Dots, Mark, Stroke, arrow, cross, label
from gdviz.views.panel import Now, Panel
from gdviz.views.projection import View
from gdviz.views.route import spaced
from gdviz.views.scale import Scale
from gdviz.views.signs import Sign, arrowhead, ball, clearest, kept_within
from gdviz.views.surface import BowlImage, line_in_depth
from gdviz.views.text import typeset
from gdviz.views.theme import NORMAL, SMALL

_RINGS = 48
_CLEARANCE = 0.62
"""From the floor to the bowl's lowest point: enough to see the path's shadow under it."""
_FLAT = np.array([1.0, 1.0, 0.0])


class LossBowl(Panel):
    """Parts: loss-axes, landscape, contours, minimum, ball, downhill, slope."""

    aspect = 1.15
    turns = True

    def arrange_contents(self) -> None:
        objective, route, notation = self.run.objective, self.stage.route, self.notation
        least, rise = objective.least, route.ceiling - objective.least
        sets = LevelSets(objective, route.ceiling)
        rings = sets.curves(sets.evenly_wide(_RINGS))
        lowest = np.append(objective.minimum, least)
        mark = notation.language.decimal_mark
        floor = [Scale(*ends, notation.axis_name(axis), mark) for axis, ends in enumerate(_floor(rings[-1]))]

        unit = Cage(self.box, [*floor, Scale(least, route.ceiling, (), mark)], 1.0).world
        # A narrow box has height to spare, which a higher camera and a deeper bowl put to use.
        elevation = float(np.interp(self.box.width / self.box.height, (1.0, 1.4), (42, 34)))
        middle, depth = _viewpoint(
            unit(rings[-1]), unit(lowest), unit(route.points), elevation, self.stage.orbit, route.zigzags
        )
        name = tinted(notation.word("label.loss"), "loss")
        upright = Scale(
            least - rise * _CLEARANCE / depth, route.ceiling, name, mark, least_tick=max(0, least - rise / 9)
        )
        self.cage = Cage(self.box, [*floor, upright], _CLEARANCE + depth)
        self._rings, self._lowest = self.cage.world(rings), self.cage.world(lowest)
        self.cage.stand_beside(self._rings[-1], self._lowest)
        sweep = [replace(middle, azimuth=middle.azimuth + turn) for turn in orbit_samples(self.stage.orbit)]
        self._view = replace(self.cage.framed(sweep, self._rings[-1]), azimuth=middle.azimuth)
        ticks = self.cage.tick_levels()
        self._contours = self.cage.world(sets.curves(_contour_levels(ticks, least, route.ceiling)))
        self._named_contours = self.cage.world(sets.curves(np.clip(ticks, least, route.ceiling)))[
            ticks > least
        ]
        self._image = lru_cache(maxsize=1)(lambda view, grown: BowlImage(self._rings, view, grown))
        self._signs = self._placed_signs()
        self._first_slope = float(np.abs(self.run.gradient(0)).max())

    def view(self, now: Now) -> View:
        orbit = self.stage.orbit
        return (
            replace(self._view, azimuth=self._view.azimuth + orbit * (now.progress - 0.5))
            if orbit
            else self._view
        )

    def backdrop(self, now: Now) -> Iterator[Mark]:
        if not (axes := now.shown("loss-axes")):
            return
        view = self.view(now)
        yield from self.cage.marks(view, axes)
        if contours := now.shown("contours"):
            # The level curves come down from the bowl to the floor.
            fallen = self._contours * (1, 1, 1 - contours)
            yield Stroke(list(view.project(fallen)), "loss", 1.8, 0.5 * contours, closed=True)
        if marked := now.shown("minimum"):
            yield cross(view.project(self._lowest * _FLAT), 0.8 * marked, 7)
        if grown := now.shown("landscape"):
            image = self._image(view, grown)
            yield from image.marks(self._contours, min(1.0, 30 * grown))
            yield from self._leaders(view, axes * grown**8)
            if marked:
                lowest = view.project(self._lowest)
                yield cross(lowest, marked * (0.45 if image.hides_inner(lowest[None])[0] else 1), 10)
        signs = [sign.seen_in(view, self.box).box for sign in self._signs.values()]
        yield from self.cage.labels(view, axes, moving=bool(self.stage.orbit), avoid=signs)

    def action(self, now: Now) -> Iterator[Mark]:
        if marked := now.shown("minimum"):
            yield replace(self._signs["minimum"].seen_in(self.view(now), self.box), opacity=marked)
        if not (shown := now.shown("ball")):
            return
        view, route, step = self.view(now), self.stage.route, now.step
        image = self._image(view, now.shown("landscape"))
        path = self.cage.world(route.trail(step))
        trail, shadow = view.project(path), view.project(path * _FLAT)
        gone = route.is_gone(step)
        if on_floor := now.shown("contours") * shown:
            yield from line_in_depth(
                shadow, image.hides_floor(shadow), "parameter", 2 if route.zigzags else 3, 0.75 * on_floor
            )
            if not gone:
                plumb = np.linspace(trail[-1], shadow[-1], 40)
                yield from line_in_depth(plumb, image.hides_floor(plumb), "parameter", 1.8, 0.55 * on_floor)
                covered = image.hides_floor(shadow[-1:])[0]
                yield Dots(shadow[-1], "parameter", 7, on_floor * (0.4 if covered else 0.9))
        hidden = image.hides_inner(trail)
        yield from line_in_depth(trail, hidden, "parameter", *((2.6, 0.8) if route.zigzags else (4.5, 1.0)))
        prints = spaced(view.project(self.cage.world(route.footprints(step))), 11)
        behind = image.hides_inner(prints)
        yield Dots(prints[behind], "parameter", 5, 0.45 * shown)
        yield Dots(prints[~behind], "parameter", 6.5, shown, edge=1.2)
        yield from self._arrow(view, step, now.shown("downhill"), now.shown("slope"))
        if gone:
            yield arrowhead(trail)
            yield self._signs["escaped"].seen_in(view, self.box)
        else:
            yield from ball(trail[-1], shown, 0.55 if hidden[-1] else 1.0)

    def _leaders(self, view: View, opacity: float) -> Iterator[Mark]:
        """Join each tick to its level curve. Heights cannot be read across a slanted view without that."""
        foot, rings = self.cage.foot(view), view.project(self._named_contours)
        posts = view.project(foot + self._named_contours[:, 0] * (0, 0, 1))
        leaders = [
            np.array([post, ring[ring[:, 0].argmin()]]) for post, ring in zip(posts, rings, strict=True)
        ]
        yield Stroke(leaders, "mesh", 1.7, 0.6 * opacity, (5.0, 5.0))

    def _placed_signs(self) -> dict[str, Sign]:
        """Words for the minimum and for an escape, each where it covers least."""
        route, view = self.stage.route, self._view
        path = self.cage.world(route.points)
        lines = [view.project(points) for points in (path, path * _FLAT, self._rings[-1])]
        taken = [text.box for text in self.cage.labels(view, 1.0, moving=False)]
        words = typeset(self.notation.word("label.minimum"), SMALL)
        options = [Sign(words, self._lowest, side) for side in ((0.8, -1), (-0.8, -1), (1, 0), (-1, 0))]
        options += [Sign(words, self._lowest * _FLAT, side) for side in ((0, 1), (1, 0), (-1, 0))]
        signs = {"minimum": clearest(options, view, self.box, lines, taken)}
        if route.escapes:
            words = typeset(self.notation.word("label.escaped"), SMALL)
            sides = ((0.8, -1), (-0.8, -1), (1, 0), (-1, 0), (0.8, 1), (-0.8, 1))
            options = [Sign(words, path[-1], side, "parameter") for side in sides]
            taken.append(signs["minimum"].seen_in(view, self.box).box)
            signs["escaped"] = clearest(options, view, self.box, lines[:1], taken)
        return signs

    def _arrow(self, view: View, step: float, shown: float, named: float) -> Iterator[Mark]:
        """Along the surface, against the gradient, and shorter where that is smaller."""
        point, gradient, firmness = self.stage.route.footing(step)
        slope = float(np.abs(gradient).max())
        if not (shown and slope and self._first_slope):
            return
        spans = np.array([scale.high - scale.low for scale in self.cage.scales])
        heading = gradient / slope
        along = -np.append(heading, heading @ gradient) / spans * (2, 2, self.cage.height)
        along /= np.abs(along).max()
        start = self.cage.world(point)
        length = min(
            0.52 * min(1.0, slope / self._first_slope) ** 0.6,
            0.8 * float(np.linalg.norm(start - self._lowest)),
        )
        tail, tip = view.project(np.array([start, start + along * shown * length / np.linalg.norm(along)]))
        yield from arrow(tail, tip, "gradient", firmness, 7)
        side = 1 if tip[0] > tail[0] else -1
        words = typeset((*plain("−", "gradient"), *GRADIENT), NORMAL)
        sign = label(
            words, (tail + tip) / 2 + (24 * side, -18), (side, 0), opacity=named * firmness, halo=True
        )
        if sign.box.gap(self._signs["minimum"].seen_in(view, self.box).box) > 0:
            yield kept_within(sign, self.box)


def orbit_samples(orbit: float) -> list[float]:
    """Turns from the middle of an orbit, close enough together to stand for all of it."""
    span = min(abs(orbit), 360)
    return list(np.linspace(-span / 2, span / 2, int(np.ceil(span / 15)) + 1).tolist())


def _contour_levels(ticks: Array, least: float, ceiling: float) -> Array:
    """Evenly spaced levels, with one at each tick of the loss axis."""
    rise = ceiling - least
    gap, anchor = (
        (ticks[1] - ticks[0], ticks[0]) if len(ticks) > 1 else (rise, ticks[0] if len(ticks) else least)
    )
    gap /= next((parts for parts in (1, 2, 4, 5) if rise * parts / gap >= 5), 10)
    levels = anchor + gap * np.arange(np.floor((least - anchor) / gap) + 1, (ceiling - anchor) / gap)
    return np.append(levels, ceiling)


def _floor(rim: Array) -> list[tuple[float, float]]:
    """The floor's two ranges. They are equally long, and so keep angles true, unless that wastes it."""
    low, high = rim[:, :2].min(axis=0), rim[:, :2].max(axis=0)
    halves = (high - low) / 2 * 1.02
    if halves.max() < 1.5 * halves.min():
        halves[:] = halves.max()
    return [
        (float(middle - half), float(middle + half))
        for middle, half in zip((low + high) / 2, halves, strict=True)
    ]


def _viewpoint(
    rim: Array, lowest: Array, path: Array, elevation: float, orbit: float, zigzags: bool
) -> tuple[View, float]:
    """The view and the depth of bowl that best show the path and the minimum, through the orbit."""
    spokes = (rim - lowest)[:, :2]
    bearings, lengths = np.degrees(np.arctan2(spokes[:, 1], spokes[:, 0])), np.hypot(*spokes.T)
    turns = np.array(orbit_samples(orbit))
    slack = max(
        0.0, (32 if zigzags else 24) - abs(orbit) / 3
    )  # Within this of a diagonal, both floor axes can be read.
    azimuths = np.add.outer([-45.0, 45, 135, 225], np.linspace(-slack, slack, 5)).ravel().tolist()
    # A narrow valley has to be seen from higher up.
    elevations = [elevation] if lengths.min() > 0.5 else [elevation, 52.0]
    points = np.vstack([lowest, path[:: 1 + len(path) // 200]])
    choices = []
    for azimuth, elevation in product(azimuths, elevations):
        near_rim = np.interp(azimuth + turns, bearings, lengths, period=360).min()
        depth = float(np.clip(0.82 * np.tan(np.radians(elevation)) * near_rim, 0.28, 0.9))
        score = 1.2 * min(depth, 0.7)
        for view in (View(azimuth + turn, elevation) for turn in turns[[0, len(turns) // 2, -1]]):
            line, opening = view.project(points * (1, 1, depth)), view.project(rim * (1, 1, depth))
            seen = inside_convex(line, opening, tolerance=0.005)
            width, height = np.ptp(line, axis=0)
            spread = np.sqrt(width * height) + 0.5 * width + 0.7 * min(np.ptp(opening[:, 0]), 1.3)
            if zigzags:  # A landing in front of the minimum would look lower than it.
                spread -= 6 * (line[:, 1].max() - line[0, 1])
            from_the_left = line[1, 0] < line[0, 0]
            score += (2 * seen.mean() + seen[0] + spread + 0.05 * from_the_left) / 3
        choices.append((score, View(azimuth, elevation), depth))
    return max(choices, key=lambda choice: choice[0])[1:]
