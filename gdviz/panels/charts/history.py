"""Quantities by step, or by rows seen."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import EVERY_MODEL
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import ramp
from gdviz.graphics.labels import faded_where_crowded, kept_within, points_along
from gdviz.graphics.marks import DASHED, Dots, Label, Mark, Stroke, Within, label
from gdviz.graphics.scale import Scale, needs_logarithm, padded
from gdviz.graphics.text import typeset
from gdviz.graphics.trajectory import interpolated, thinned, with_extremes
from gdviz.narration.notation import DIAMOND, POINTS_DOWN
from gdviz.optim.penalty import Penalty
from gdviz.optim.reach import lowest_known_loss
from gdviz.panels.charts.curve_names import NamedCurve, names_of_two_curves
from gdviz.panels.charts.levels import level_marks
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, tinted

_STEP_ZERO = -0.4
"""Where step 0, which has no logarithm, stands on a logarithmic axis."""


class LossByStep(Panel):
    """The loss against the step. Its part "history" is the axes, and "loss" the curves.

    A single run with held-out rows also gets a curve for those.
    """

    parts = ("history", "loss")
    optional_parts = ("past", "lowest-held-out", "guessing")
    models = (*EVERY_MODEL, "classes", "outputs")
    aspect = 1.4
    least_size = (300, 190)
    role = "loss"

    def series(self, run_view: RunView) -> Array:
        trace, penalty = run_view.run.trace, self._penalty_left_out
        return np.maximum(trace.loss - penalty.values(trace.position), 0) if penalty else trace.metric

    def quantity(self) -> Phrase:
        bare = self.run.trace.bare_loss_name
        return self.notation.loss_name(bare) if self._penalty_left_out else self.notation.metric_name

    @property
    def _penalty_left_out(self) -> Penalty | None:
        """The validation loss has none, so the training loss beside it must have none."""
        trace = self.run.trace
        is_compared = trace.held_out and len(self.stage.framed) == 1 and trace.metric_name == trace.loss_name
        return self.run.problem.loss.penalty if is_compared else None

    def reads_better_on_a_log_scale(self, series: list[Array]) -> bool:
        return needs_logarithm(series)

    def arrange_contents(self) -> None:
        run_views, word, mark = self.stage.framed, self.notation.word, self.notation.language.decimal_mark
        self._by_rows = self.stage.story.study.by_rows
        series = [self.series(run_view) for run_view in run_views]
        trace = self.run.trace
        is_comparable = self.role == "loss" and trace.metric_name == trace.loss_name
        has_held_out = trace.validation_loss is not None and is_comparable and len(self.stage.run_views) == 1
        series += [trace.scores["validation_loss"]] if has_held_out else []
        name, across_name = self.quantity(), word("label.rows-seen-log" if self._by_rows else "label.step")
        is_log = self.reads_better_on_a_log_scale(series)
        # The gap between the two curves is the point, and a high start would flatten it.
        is_log |= has_held_out and bool(series[-1][0] / 15 > series[-1][-1] > 0)
        # A high start would also flatten the tail of a model that has further to go, and its levels.
        self._levels = self._levels_to_judge_by()
        levels = np.array([*self._levels.values()])
        is_log |= self._has_failed and bool(series[0].max() / 50 > levels.min(initial=series[0][-1]) > 0)
        self._has_log_steps = not self._by_rows and _falls_early(series, is_log and not has_held_out)
        if self._has_log_steps:
            across_name = word("label.log-scale", name=across_name)
        elif self.box.height < 400 and not self._by_rows:  # One heading for both axes leaves more room.
            name, across_name = word("label.by-step", name=name), ()
        if is_log:
            up, series = self._log_scale(series, name, has_held_out)
        else:
            up = self._linear_scale(series, name)
        reach = max(
            float(self._along(run_view, np.array(float(run_view.run.trace.steps)))) for run_view in run_views
        )
        across = Scale(
            _STEP_ZERO * self._has_log_steps,
            max(reach, 1),
            across_name,
            mark,
            whole=True,
            log=self._by_rows or self._has_log_steps,
        )
        self.axes = Axes2D(self.box, across, up)
        self._series = [series[run_views.index(run_view)] for run_view in self.stage.run_views]
        self._lines = list(map(self._line, self.stage.run_views, self._series))
        self._held_out = (
            (series[-1], *self._line(self.stage.run_views[0], series[-1])) if has_held_out else None
        )
        self._level_marks = list(self._place_levels(np.log10(levels) if is_log else levels))

    @property
    def _has_failed(self) -> bool:
        """Whether this is a chart of the loss of a model that failed."""
        stories = (self.stage.story.each[view.index] for view in self.stage.run_views)
        is_of_a_model = self.role == "loss" and self.run.problem.is_a_richer_model
        return is_of_a_model and any(story.facts.diagnosis.failure for story in stories)

    def _levels_to_judge_by(self) -> dict[str, float]:
        """By name: a failed model's loss of guessing, and a far lower one that it has yet to reach."""
        trace = self.run.trace
        if not self._has_failed or trace.metric_name != trace.loss_name:
            return {}
        levels = {"label.guessing": self.run.objective.baseline}
        (view, *others), loss = self.stage.run_views, self.run.problem.loss
        is_unfinished = self.stage.story.each[view.index].facts.diagnosis.failure == "unfinished"
        if is_unfinished and not (others or loss.penalty):
            lowest = lowest_known_loss(loss)
            if 1e-3 * trace.loss[-1] < lowest < 0.7 * min(trace.loss[-1], self.run.objective.baseline):
                levels["label.lowest-known-loss"] = lowest
        return levels

    def _place_levels(self, heights: Array) -> Iterator[Stroke | Label]:
        curves = points_along([line[-1] for line in (*self._lines, *filter(None, [self._held_out]))])
        for name, height in zip(self._levels, heights, strict=True):
            yield from level_marks(self.axes, float(height), self.notation.word(name), curves)

    def _log_scale(self, series: list[Array], name: Phrase, has_held_out: bool) -> tuple[Scale, list[Array]]:
        """The y axis, and the logarithms of the series. Any held-out series is the last."""
        top = max(float(values.max()) for values in series)
        floor = max(min(float(values.min()) for values in series), 1e-9 * float(series[0][0]), 1e-300)
        if has_held_out:
            floor = max(floor, 1e-3 * float(series[-1].min()))
        top, floor = max([top, *self._levels.values()]), min([floor, *self._levels.values()])
        name = tinted(self.notation.word("label.log-scale", name=name), self.role)
        low, high = float(np.floor(np.log10(floor))), float(np.log10(top))
        high += max(0.3, 0.1 * (high - low) * has_held_out)  # A name stands above the higher curve.
        scale = Scale(low, high, name, self.notation.language.decimal_mark, log=True)
        return scale, [np.log10(np.maximum(values, floor / 100)) for values in series]

    def _linear_scale(self, series: list[Array], name: Phrase) -> Scale:
        top = max([*self._levels.values(), *(float(values.max()) for values in series)])
        lowest = min(float(values.min()) for values in series)
        bottom = min(0.0, lowest)
        if self.role == "loss" and not self.run.objective.has_true_zero:
            bottom = min([*(point[-1] for point in self.stage.minima[:1]), lowest])
            if bottom:
                bottom -= 0.04 * (top - bottom)
        high = max(padded(np.array([bottom, top]), 0.06)[1], bottom + 1e-9 * abs(bottom))
        return Scale(bottom, high, tinted(name, self.role), self.notation.language.decimal_mark)

    def _along(self, run_view: RunView, steps: Array) -> Array:
        """The x coordinate of some steps."""
        if self._has_log_steps:
            return np.asarray(np.log10(np.maximum(steps, 1)) + _STEP_ZERO * np.maximum(1 - steps, 0))
        if not self._by_rows:
            return steps
        batching = run_view.run.batching
        epochs, batches = np.divmod(steps, batching.steps_an_epoch)
        return np.asarray(np.log10(np.maximum(epochs * batching.rows + batches * batching.size, 1)))

    def _line(self, run_view: RunView, values: Array) -> tuple[Array, Array]:
        """The steps that are drawn, and their points. By rows seen, a value holds until the next step."""
        last = run_view.run.trace.steps
        steps = np.union1d(thinned(last), with_extremes(values, 120))
        points = self.axes.place(self._along(run_view, steps.astype(float)), values[steps])
        if self._by_rows:
            steps, stairs = np.repeat(steps, 2)[1:], np.repeat(points, 2, axis=0)
            points = np.column_stack([stairs[1:, 0], stairs[:-1, 1]])
        return steps.astype(float), points

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        return self.axes.marks(state.shown("history"))

    def action(self, state: TrackedState) -> Iterator[Mark]:
        run_views, heads = self.stage.run_views, []
        for run_view, values, (steps, points) in zip(run_views, self._series, self._lines, strict=True):
            if not (shown := state.shown("history") * run_view.shown(state, "loss")):
                continue
            step = run_view.step(state)
            lead = self.stage.lead
            # A run that waits for its rows still moves along the axis.
            along = self._along(lead, np.array(lead.step(state) if self._by_rows else step))
            here = self.axes.place(along, values[int(step)] if self._by_rows else interpolated(values, step))
            behind = points[steps <= step]
            role = self.role if run_view.notation.alone or self._held_out else run_view.role
            dash = run_view.dash if len(run_views) > 1 else ()
            width, plot = 3 if run_view.run.is_noisy or not run_view.run.is_plain else 4.5, self.axes.plot
            line = Stroke([np.vstack([behind, here])], role, width, shown * run_view.strength(state), dash)
            yield Within(plot.inset(-6, -6, -6, -3), [line])
            if len(run_views) == 1 and run_view.run.trace.steps * 13 <= self.axes.plot.width:
                yield Dots(behind[behind[:, 1] <= plot.bottom + 1], role, 5.5, shown)
            shape = 0 if self._held_out else run_view.shape
            heads.append(
                Dots(
                    np.minimum(here, (np.inf, plot.bottom)),
                    role if self._held_out else run_view.role,
                    9 if len(run_views) == 1 else 12 - run_view.index,
                    shown,
                    2.5,
                    POINTS_DOWN if here[1] > plot.bottom + 1 else shape,
                )
            )
        if shown := state.shown("guessing") * state.shown("history"):
            yield from (replace(mark, opacity=shown * mark.opacity) for mark in self._level_marks)
        yield from heads
        yield from self._held_out_curve(state)

    def _held_out_curve(self, state: TrackedState) -> Iterator[Mark]:
        view, plot = self.stage.run_views[0], self.axes.plot
        if not self._held_out or not (shown := state.shown("history") * view.shown(state, "loss")):
            return
        (values, steps, points), step = self._held_out, view.step(state)
        along = self._along(view, np.array(step))
        here, training = (
            self.axes.place(along, np.interp(step, np.arange(len(each)), each))
            for each in (values, self._series[0])
        )
        yield Within(
            plot.inset(-6, -6, -6, -3),
            [Stroke([np.vstack([points[steps <= step], here])], "held-out", 4.5, shown)],
        )
        yield Dots(np.minimum(here, (np.inf, plot.bottom)), "held-out", 9, shown, 2.5, DIAMOND)
        lowest = self.axes.place(self._along(view, np.array(float(values.argmin()))), values.min())
        line = np.array([(lowest[0], plot.top), (lowest[0], plot.bottom)])
        yield Stroke([line], "muted", 2.5, state.shown("lowest-held-out"), DASHED)
        curves = [
            NamedCurve(typeset(self.notation.word(key), SMALL), role, np.vstack([line[when <= step], head]))
            for key, role, (when, line), head in (
                ("label.held-out", "held-out", (steps, points), here),
                ("label.training", "loss", self._lines[0], training),
            )
        ]
        names = names_of_two_curves(curves, plot.inset(6, 4, 4, 4), shown * ramp(step, 0, 1))
        step_name = typeset(self.notation.step_name(int(values.argmin())), SMALL)
        names.append(
            kept_within(
                label(step_name, line[0] + (10, 6), (1, 1), "muted", state.shown("lowest-held-out")),
                plot.inset(6, 4, 4, 4),
            )
        )
        yield from faded_where_crowded(names, plot)


def _falls_early(series: list[Array], is_log: bool) -> bool:
    """Whether the curves fall so early that they would hug the y axis, unless steps are on a log scale."""
    longest = max(map(len, series))
    early = [values[: longest // 25 + 1] for values in series]
    if is_log:
        return longest > 100 and any(
            values[-1] < values[0] and 8 * len(values) < longest for values in series
        )
    falls = [
        (values[0] - first.min(), values[0] - values.min())
        for values, first in zip(series, early, strict=True)
    ]
    return longest > 100 and all(soon > 0.9 * ever for soon, ever in falls)


class EtaByStep(LossByStep):
    """The learning rate against the step."""

    role = "eta"

    def series(self, run_view: RunView) -> Array:
        etas = run_view.run.trace.eta
        return np.append(etas, etas[-1] if len(etas) else run_view.run.eta)

    def quantity(self) -> Phrase:
        return self.notation.rate

    def reads_better_on_a_log_scale(self, series: list[Array]) -> bool:
        return False
