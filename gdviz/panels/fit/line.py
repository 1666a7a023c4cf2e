"""The data of one feature, with the line that is fitted to it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.facts.candidates import Candidates
from gdviz.graphics.axes2d import Axes2D, ZoomingAxes
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import clip_segment, leading
from gdviz.graphics.labels import kept_within, without_overlaps
from gdviz.graphics.marks import Dots, Fill, Label, Mark, Stroke, Within, dots_of, label
from gdviz.graphics.text import typeset
from gdviz.narration.prediction import Prediction
from gdviz.panels.fit.predicting import predicted_on_axes, rise_and_run, typical_miss
from gdviz.panels.fit.rows import column_range, column_scale, dot_radius, drawn_rows, radii, y_range
from gdviz.panels.fit.squares import SQUARE_PARTS, squares
from gdviz.panels.panel import Panel
from gdviz.panels.tags import FIT_TAG_PARTS, Tag, fit_tag
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain


class FittedLine(Panel):
    """The data and the fitted line.

    Its part "wide" zooms out to take in the early lines, and "misses" draws some residuals as squares.
    "pivot" marks the mean of the data, "rise" the slope, and "band" a typical miss on either side.
    """

    parts = ("data", "model", "residuals")
    optional_parts: tuple[str, ...] = (
        "candidates",
        "wide",
        "misses",
        "pivot",
        "rise",
        "band",
        "prediction",
        *FIT_TAG_PARTS,
    )
    aspect = 1.3
    subject = "fit"
    features = (1,)
    needs_data = True
    follows_tour_alone = False
    """Whether the range of y comes from the tour, and not from the run."""

    def arrange_contents(self) -> None:
        run, notation = self.run, self.notation
        self._x, self._y, counts = drawn_rows(run.data)
        self._radii = radii(counts, dot_radius(len(counts)))
        # A line without an intercept turns about the origin, which is shown if it is near.
        pivot = run.coordinates.intercept == "none" and np.abs(self._x).min() <= np.ptp(self._x)
        self._prediction = Prediction(self.stage.story)
        ends = column_range(
            np.append(self._x, [*([0.0] if pivot else []), *(self._prediction.asked or ())]), 0.06
        )
        self._ends = np.array(ends)[:, None]
        early = np.vstack([run_view.trajectory.corners[:8, :-1] for run_view in self.stage.framed])
        early = np.array(
            [*(() if self.follows_tour_alone else early), *(stop for _, stop in self.stage.tour)]
        )
        wide = y_range(run, self._y, self._ends, early, most_growth=30)
        close = y_range(run, self._y, self._ends, early[:0], most_growth=0)
        if wide[1] - wide[0] < 1.3 * (close[1] - close[0]):
            close = wide
        across = column_scale(notation, run.data.x_names[0], *ends)
        # The equation has a strip of its own, over the data.
        strip = (fit_tag(self.stage, self.box.inset(140, 0, 30, 0)).height - 40) / max(
            self.box.height - 260, 200
        )
        ups = [
            column_scale(notation, run.data.y_name, low, high + max(strip, 0) * (high - low))
            for low, high in (close, wide)
        ]
        self._zooming = ZoomingAxes(self.box, {0: (across, ups[0]), 1: (across, ups[1])})
        self.axes = self._zooming.stops[0]

    @cached_property
    def _tag(self) -> Tag:
        stops = self._zooming.stops.values()
        points = np.vstack([axes.place(self._x[:, 0], self._y) for axes in stops])
        lines = [
            self._line(axes, position) for axes in stops for position in self.run.trace.position[[0, -1]]
        ]
        lines += list(np.stack([points, points + 1], axis=1))
        lines += list(
            self._residuals(self._zooming.stops[1], self.run.trace.position[0])[:: 1 + len(self._y) // 20]
        )
        return fit_tag(self.stage, self.axes.plot.inset(16, 2, 8, 8)).settle(np.zeros((1, 2)), lines)

    def _axes_at(self, state: TrackedState) -> Axes2D:
        return self._zooming.at(state.shown("wide"))

    def place_of_data(self, x: Array, y: float, state: TrackedState) -> Array:
        return self._axes_at(state).place(x[0], y)

    def lines_of(self, part: str, state: TrackedState) -> list[Array]:
        axes, position = self._axes_at(state), self.stage.position(self.stage.run_views[0], state)
        if part == "misses":
            return self._misses(axes, position, 1.0)
        if part == "residuals":
            return list(self._residuals(axes, position)[:: 1 + len(self._y) // 60])
        return [line] if part == "model" and len(line := self._line(axes, position)) else []

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        return self._zooming.marks(state.shown("wide"), min(1.0, 2 * state.shown("data")))

    def _residuals(self, axes: Axes2D, position: Array) -> Array:
        """A segment from each point to the line."""
        feet = axes.place(self._x[:, 0], self.run.problem.model.predict(position, self._x))
        feet[:, 1] = np.clip(feet[:, 1], axes.plot.top, axes.plot.bottom)
        return np.stack([axes.place(self._x[:, 0], self._y), feet], axis=1)

    def _misses(self, axes: Axes2D, position: Array, grown: float) -> list[Array]:
        outlines = []
        for point, foot in self._residuals(axes, position)[:: 1 + len(self._y) // 12]:
            across = (grown * abs(foot[1] - point[1]) * np.sign(axes.plot.centre[0] - point[0] + 1e-9), 0)
            outlines.append(np.array([point, foot, foot + across, point + across, point]))
        return outlines

    def _line(self, axes: Axes2D, position: Array) -> Array:
        ends = axes.place_line(self._ends[:, 0], self.run.problem.model.predict(position, self._ends))
        return clip_segment(ends[0], ends[1], axes.plot)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        axes, stage = self._axes_at(state), self.stage
        points, few = axes.place(self._x[:, 0], self._y), len(self._y) <= 20
        if len(stage.run_views) == 1 and (grown := state.shown("residuals")):
            residuals = self._residuals(axes, stage.position(stage.run_views[0], state))
            residuals[:, 1] = points + grown * (residuals[:, 1] - points)
            yield Stroke(list(residuals), "residual", 5.5 if few else 2, 1.0 if few else 0.75)
        if grown := state.shown("misses"):
            outlines = self._misses(axes, stage.position(stage.run_views[0], state), grown)
            fills: list[Mark] = [Fill([outline], "residual", 0.2) for outline in outlines]
            yield Within(axes.plot, [*fills, Stroke(outlines, "residual", 2.5, min(1.0, 8 * grown))])
        fits: list[Mark] = []
        if offered := state.shown("candidates"):
            rivals = stage.story.facts.candidates.rivals
            shares = np.clip(offered * len(rivals) - np.arange(len(rivals)), 0, 1)
            fits += [
                Stroke([self._line(axes, rival)], "parameter", 3, 0.6 * share)
                for rival, share in zip(rivals, shares, strict=True)
            ]
        for run_view in stage.run_views:
            if not (drawn := run_view.shown(state, "model")):
                continue
            if len(line := self._line(axes, stage.position(run_view, state))):
                fits.append(Stroke([leading(line, drawn)], run_view.role, 6.5, dash=run_view.dash))
        count = int(np.ceil(state.shown("data") * len(points)))
        strength = float(count > 0) * (
            1 - (0 if few else 0.5) * max(map(state.shown, ("prediction", "rise")))
        )
        dots = list(dots_of(points[:count], self._radii[:count], "data", strength, 1.2))
        yield from typical_miss(
            self._prediction, axes, state.shown("band"), np.array([axes.x.low, axes.x.high])
        )
        yield from (*fits, *dots) if few else (*dots, *fits)
        if pinned := state.shown("pivot"):
            data = self.run.data
            yield Dots(axes.place(data.x.mean(), data.y.mean()), "text", 14, pinned, 4)
        yield from rise_and_run(self._prediction, axes, state.shown("rise"))
        labels = list(self._tag.labels(state, np.zeros(2))) if any(map(state.shown, FIT_TAG_PARTS)) else []
        if share := state.shown("prediction"):
            at = axes.place(self._prediction.answer.x[0], self._prediction.answer.y)
            yield from predicted_on_axes(self._prediction, at, share, axes.plot, points, fits, labels)
        yield from labels


class TouringLine(FittedLine):
    """A fitted line that follows `Layout.tour`. Its part "table" marks the rows that `Residuals` lists."""

    optional_parts = (*FittedLine.optional_parts, "table", *SQUARE_PARTS)
    follows_tour_alone = True

    @cached_property
    def _candidates(self) -> Candidates:
        return self.stage.story.facts.candidates

    @cached_property
    def _listed(self) -> list[int]:
        return [int(row) for row in self._candidates.sample]

    def action(self, state: TrackedState) -> Iterator[Mark]:
        axes, data = self._axes_at(state), self.run.data
        places = axes.place(data.x[self._listed, 0], data.y[self._listed])
        marks = list(
            squares(self.stage.story, places, axes.plot.height / (axes.y.high - axes.y.low), axes.plot, state)
        )
        yield from (mark for mark in marks if not isinstance(mark, Label))
        # Among many rows, those in the table have to stand out.
        rest = 1 - 0.7 * state.shown("table") * (len(data.y) > len(places))
        for mark in super().action(state):
            is_of_a_row = isinstance(mark, Dots | Stroke) and mark.role in ("data", "residual")
            yield replace(mark, opacity=mark.opacity * rest) if is_of_a_row else mark
        if rest < 1:
            feet = axes.place(data.x[self._listed, 0], (data.y - self._candidates.residuals)[self._listed])
            yield Stroke(list(np.stack([places, feet], axis=1)), "residual", 5.5, state.shown("table"))
            yield Dots(places, "data", 11, state.shown("table"), edge=3)
        yield from (mark for mark in marks if isinstance(mark, Label))
        if shown := state.shown("table") * (1 - min(1.0, 4 * state.shown("squares"))):
            labels = (
                label(
                    typeset(plain(str(data.row_number(row))), SMALL),
                    at - (22, 0),
                    (-1, 0),
                    opacity=shown,
                    halo=True,
                )
                for row, at in zip(self._listed, places, strict=True)
            )
            yield from without_overlaps(kept_within(tag, axes.plot.inset(4, 4, 4, 4)) for tag in labels)
