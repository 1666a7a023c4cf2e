"""A model's weights as bars, which glide from run to run."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import EVERY_MODEL
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import Box
from gdviz.graphics.labels import kept_within, without_overlaps
from gdviz.graphics.marks import Dots, Fill, Label, Mark, Stroke, label
from gdviz.graphics.scale import Scale
from gdviz.graphics.text import fitted, typeset, wrapped
from gdviz.languages.numbers import brief
from gdviz.panels.models.readings import Readings
from gdviz.panels.models.sweep import SWEEP_PARTS, Sweep, sweep_lines
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain

_ROW = 1.25 * SMALL


class WeightBars(Panel):
    """A bar for each weight, on a logarithmic scale if the runs' weights differ greatly in size.

    If the columns' names have no room side by side, the bars lie in rows.
    """

    parts = ("weights",)
    optional_parts: tuple[str, ...] = ("largest", "zeros", "penalty", "end-score", *SWEEP_PARTS)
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
        name = notation.word("label.compressed-scale", name=name) if self._knee else name
        room = self._readings.rest
        self._name = wrapped(name, SMALL, room.width - 4)
        heights = self._squeezed(np.append(ends, 0))
        span = float(np.ptp(heights)) or 1.0
        self._largest = int(np.abs(ends[0]).argmax())
        self._value = typeset(notation.number(ends[0, self._largest], "parameter", 3), SMALL)
        below, above = (0.05, 0.13) if ends[0, self._largest] >= 0 else (0.13, 0.05)  # Room for that value.
        self._range = heights.min() - below * span, heights.max() + above * span
        names = [typeset(notation.term(index), SMALL) for index in range(ends.shape[1])]
        is_named = self.run.trace.degree == 1 and not all(span.math for span in notation.term(0))
        self._lies_down = is_named and len(names) * (max(name.width for name in names) + 8) > room.width - 130
        room = room.inset(0, 46 * len(self._name) + 40, 6, 58)
        if self._lies_down:
            self._arrange_in_rows(room, ends, largest)
            return
        self._ticks = [
            (value, typeset(plain(text), SMALL)) for value, text in self._tick_values(largest, room.height)
        ]
        self._plot = room.inset(max(text.width for _, text in self._ticks) + 20, 0, 0, 0)
        pitch = self._plot.width / len(names)
        self._pitches, self._centres = (
            np.full(len(names), pitch),
            self._plot.left + pitch * (np.arange(len(names)) + 0.5),
        )
        if max(name.width for name in names) > pitch - 8:
            names = [typeset(notation.term(index, in_symbols=True), SMALL) for index in range(len(names))]
        # Products of powers that stood close together would read as one.
        gap = 6 if len(self.run.data.x_names) == 1 or self.run.trace.degree == 1 else 44
        named: list[int] = []
        # The largest are named first: under L1 those that survive, and else those of the first run.
        for index in np.lexsort(-np.abs(ends if views[-1].run.trace.l1 else ends[::-1])):
            if all(
                pitch * abs(index - other) >= (names[index].width + names[other].width) / 2 + gap
                for other in named
            ):
                named.append(index)
        self._named_bars = named if len(named) < len(names) else []
        self._labels = [
            kept_within(
                Label(names[index], self._centres[index] - names[index].width / 2, room.bottom + 44), self.box
            )
            for index in named
        ]

    def _arrange_in_rows(self, room: Box, ends: Array, largest: float) -> None:
        """Those that last longest come first, with their names. Any that are left over get thin rows."""
        count, order = ends.shape[1], np.lexsort(-np.abs(ends))
        named = count if count * _ROW <= room.height else int(0.85 * room.height / _ROW)
        thin = (room.height - named * _ROW) / (count - named) if named < count else 0.0
        pitches = np.where(np.arange(count) < named, _ROW if thin else room.height / count, thin)
        places = np.argsort(order)
        self._pitches, self._centres = pitches[places], (room.top + np.cumsum(pitches) - pitches / 2)[places]
        names = {
            index: fitted(self.notation.term(index), SMALL, 0.45 * room.width, SMALL)
            for index in order[:named]
        }
        if thin:
            more = self.notation.word("label.more", count=self.notation.count(count - named))
            names[order[(named + count) // 2]] = fitted(more, SMALL, 0.45 * room.width, SMALL)
        self._plot = plot = room.inset(max((name.width for name in names.values()), default=0) + 20, 0, 30, 0)
        self._labels = [
            label(name, (plot.left - 14, self._centres[index]), (-1, 0)) for index, name in names.items()
        ]
        self._ticks = [
            (value, typeset(plain(text), SMALL)) for value, text in self._tick_values(largest, plot.width / 3)
        ]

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

    def _at(self, centres: Array | float, heights: Array | float) -> Array:
        """The places of some squeezed weights, on the bars with these centres."""
        (low, high), plot = self._range, self._plot
        shares = np.clip((heights - low) / (high - low), 0, 1)
        if self._lies_down:
            return np.column_stack(np.broadcast_arrays(plot.left + shares * plot.width, centres))
        return np.column_stack(np.broadcast_arrays(centres, plot.bottom - shares * plot.height))

    def area(self, state: TrackedState) -> Box:
        return self._plot

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        shown, plot = min(1.0, 2 * state.shown("weights")), self._plot
        for row, line in enumerate(self._name):
            yield Label(
                line,
                max(min(plot.centre[0] - line.width / 2, plot.right - line.width), self.box.left),
                self._readings.rest.top + 50 + 46 * row,
                opacity=shown,
            )
        sides, labels = np.array(plot[1::2] if self._lies_down else plot[::2]), []
        for value, text in self._ticks:
            ends = self._at(sides, value)
            yield Stroke([ends], "grid" if abs(value) > 1e-12 * np.ptp(self._range) else "axis", 2, shown)
            at, side = (ends[1] + (0, 14), (0, 1)) if self._lies_down else (ends[0] - (14, 0), (-1, 0))
            labels.append(label(text, at, side, "muted", shown))
        if not self._lies_down:  # Where only some bars are named, a line leads to each of those.
            ends = np.array([self._range[0], 0])
            guides = [self._at(x, ends) + [(0, 10), (0, 0)] for x in self._centres[self._named_bars]]
            yield Stroke(guides, "axis", 2, shown)
        labels += [replace(each, opacity=shown) for each in self._labels]
        yield from without_overlaps(each for each in labels if self.box.margin(each.box) >= 0)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        sweep, halves = Sweep.at(self.stage, state), np.minimum(0.34 * self._pitches, 70)
        heights = sweep.blend(
            self.stage, state, lambda view, position: self._squeezed(self._facts[view].weights(position))
        )
        tips = heights * state.shown("weights")
        corners = [
            self._at(self._centres + side * halves, end)
            for side, end in ((-1, 0.0), (-1, tips), (1, tips), (1, 0.0))
        ]
        yield Fill(list(np.stack(corners, axis=1)), "parameter", min(1.0, 4 * state.shown("weights")))
        shown = state.shown("zeros") * sweep.number_opacity
        for at, pitch in zip(
            self._at(self._centres, 0.0)[heights == 0], self._pitches[heights == 0], strict=True
        ):
            yield Dots(at, "penalty", min(8.0, 0.4 * pitch), shown)
            if pitch > 28 and not self._lies_down:
                side = -1 if at[1] > self._plot.top + 50 else 1
                yield label(typeset(plain("0"), SMALL), at + (0, 18 * side), (0, side), "penalty", shown)
            elif pitch >= _ROW:
                yield label(typeset(plain("0"), SMALL), at + (18, 0), (1, 0), "penalty", shown)
        if shown := state.shown("largest"):
            tip, sign = self._at(self._centres, tips)[self._largest], np.copysign(1, tips[self._largest])
            beyond = np.array((sign, 0) if self._lies_down else (0, -sign))
            yield kept_within(
                label(self._value, tip + 12 * beyond, beyond, opacity=shown, halo=True), self.box
            )
        yield from self._readings.labels(state, sweep.nearest, sweep.number_opacity)
