"""A model's weights as bars, which glide from run to run."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import EVERY_MODEL
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import Box
from gdviz.graphics.labels import without_overlaps
from gdviz.graphics.marks import Dots, Fill, Label, Mark, Stroke, label
from gdviz.graphics.scale import Scale
from gdviz.graphics.text import typeset, wrapped
from gdviz.languages.numbers import brief
from gdviz.panels.models.readings import Readings
from gdviz.panels.models.sweep import SWEEP_PARTS, Sweep, sweep_lines
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain


class WeightBars(Panel):
    """A bar for each weight, on a logarithmic scale if the runs' weights differ greatly in size."""

    parts = ("weights",)
    optional_parts: tuple[str, ...] = ("zeros", "penalty", "end-score", *SWEEP_PARTS)
    aspect = 1.2
    least_size = (420, 260)
    needs_data = True
    models = tuple(kind for kind in EVERY_MODEL if kind != "network")
    defaults = {"data": "wave", "degree": 4, "l1": [0.02, 0.2], "scale": "standard"}

    def arrange_contents(self) -> None:
        notation, views = self.notation, self.stage.run_views
        self._facts = {view: self.stage.story.each[view.index].facts for view in views}
        ends = np.array([facts.last_weights for facts in self._facts.values()])
        sizes = np.abs(ends).max(axis=1)
        largest, smallest = sizes.max() or 1.0, sizes[sizes > 0].min(initial=sizes.max() or 1.0)
        self._knee = 10.0 ** np.floor(np.log10(smallest / 2)) if largest > 25 * smallest else None
        # With one feature, the curve beside it has the losses.
        lines = sweep_lines(self.stage, with_losses=len(self.run.data.x_names) > 1)
        self._readings = Readings(self.box, lines, range(len(views)), may_stand_beside=True)
        name = notation.word(
            "label.standard-weights" if self.run.problem.has_standard_weights else "label.weights"
        )
        name = notation.word("label.log-scale", name=name) if self._knee else name
        room = self._readings.rest
        self._name = wrapped(name, SMALL, room.width - 4)
        heights = self._squeezed(np.append(ends, 0))
        span = float(np.ptp(heights)) or 1.0
        self._range = heights.min() - 0.05 * span, heights.max() + 0.05 * span
        top, bottom = room.top + 46 * len(self._name) + 28, room.bottom - 58
        self._ticks = [
            (value, typeset(plain(text), SMALL)) for value, text in self._tick_values(largest, bottom - top)
        ]
        self._plot = Box(
            room.left + max(text.width for _, text in self._ticks) + 20, top, room.right - 6, bottom
        )
        self._pitch = self._plot.width / ends.shape[1]
        self._centres = self._plot.left + self._pitch * (np.arange(ends.shape[1]) + 0.5)

    def _tick_values(self, largest: float, height: float) -> list[tuple[float, str]]:
        (low, high), mark = self._range, self.notation.language.decimal_mark
        if self._knee is None:
            ticks = Scale(low, high, (), mark).ticks(height, across=False)
            return [(low + share * (high - low), str(text)) for share, text in ticks]
        stride = int(np.ceil(52 * (high - low) / height / np.log(10)))
        powers = np.arange(round(np.log10(self._knee)) + stride, np.log10(largest) + 0.5, stride)
        values = [0.0, *10**powers, *-(10**powers)]
        return [
            (at, brief(value, mark))
            for value in values
            if low <= (at := float(self._squeezed(np.array(value)))) <= high
        ]

    def _squeezed(self, weights: Array) -> Array:
        return weights if self._knee is None else np.asarray(np.arcsinh(weights / self._knee))

    def _y(self, heights: Array | float) -> Array:
        (low, high), plot = self._range, self._plot
        return np.asarray(plot.bottom - np.clip((heights - low) / (high - low), 0, 1) * plot.height)

    def area(self, state: TrackedState) -> Box:
        return self._plot

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        shown, plot, notation = min(1.0, 2 * state.shown("weights")), self._plot, self.notation
        for row, line in enumerate(self._name):
            yield Label(
                line,
                min(plot.centre[0] - line.width / 2, plot.right - line.width),
                self._readings.rest.top + 38 + 46 * row,
                opacity=shown,
            )
        for value, text in self._ticks:
            y = float(self._y(value))
            yield Stroke(
                [np.array([[plot.left, y], [plot.right, y]])],
                "grid" if abs(value) > 1e-12 * np.ptp(self._range) else "axis",
                2,
                shown,
            )
            yield label(text, (plot.left - 14, y), (-1, 0), "muted", shown)
        names = [typeset(notation.term(index), SMALL) for index in range(len(self._centres))]
        if max(name.width for name in names) > self._pitch - 8:
            names = [typeset(notation.term(index, in_symbols=True), SMALL) for index in range(len(names))]
        labels = [
            Label(name, x - name.width / 2, plot.bottom + 44, "text", shown)
            for name, x in zip(names, self._centres, strict=True)
        ]
        stride = int(np.ceil((max(name.width for name in names[:9]) + 6) / self._pitch))
        yield from without_overlaps(each for each in labels[::stride] if self.box.margin(each.box) >= 0)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        sweep, zero, half = Sweep.at(self.stage, state), float(self._y(0.0)), min(0.34 * self._pitch, 70)
        heights = sweep.blend(
            self.stage, state, lambda view, position: self._squeezed(self._facts[view].weights(position))
        )
        tops = self._y(heights * state.shown("weights"))
        bars = [
            Box(x - half, zero, x + half, top).corners for x, top in zip(self._centres, tops, strict=True)
        ]
        yield Fill(bars, "parameter", min(1.0, 4 * state.shown("weights")))
        zeros = np.column_stack([self._centres, np.full(len(tops), zero)])[heights == 0]
        shown = state.shown("zeros") * sweep.number_opacity
        yield Dots(zeros, "penalty", min(8.0, 0.4 * self._pitch), shown)
        for at in zeros if self._pitch > 28 else ():
            yield label(
                typeset(plain("0"), SMALL),
                at - (0, 18 if zero > self._plot.top + 50 else -18),
                (0, -1 if zero > self._plot.top + 50 else 1),
                "penalty",
                shown,
            )
        yield from self._readings.labels(state, sweep.nearest, sweep.number_opacity)
