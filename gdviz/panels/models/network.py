"""A network as units and links. The larger a weight, the thicker and brighter its link."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box, circle, leading
from gdviz.graphics.marks import Dots, Mark, Stroke, label
from gdviz.graphics.text import fitted, typeset
from gdviz.narration import equations
from gdviz.optim.network import ACTIVATIONS, Network
from gdviz.panels.models.decision_map import MOST_UNITS_DRAWN
from gdviz.panels.models.readings import Readings, class_key, score_lines
from gdviz.panels.panel import Panel
from gdviz.panels.tags import Line
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import steps_to_measure
from gdviz.phrases import Phrase, formula, plain, tinted

_NEGATIVE = (14.0, 16.0)


class NetworkDiagram(Panel):
    """A network's units and links. Of a large layer it draws only the first units, and says so."""

    parts = ("units", "links")
    optional_parts = (
        "activation",
        "one-unit",
        "faulty-units",
        "data",
        "score",
        "held-out-score",
        "accuracy",
        "penalty",
    )
    aspect = 1.1
    least_size = (480, 300)
    needs_data = True
    models = ("network", "penalized", "classes", "outputs")
    defaults = {"data": "ring", "model": "network"}

    def arrange_contents(self) -> None:
        model, notation = self.run.problem.model, self.notation
        assert isinstance(model, Network)
        self._layers, sizes = model.layers, model.layers.sizes

        def sign(mark: str, role: str, relation: str) -> Line:
            return "links", lambda _: tinted(
                (*plain(mark), *formula(notation.symbols.parameter), *plain(relation)), role
            )

        lines = [sign("━ ", "parameter", " > 0"), sign("╍ ", "text", " < 0")]
        if self.stage.story.facts.is_penalized:
            terms = equations.penalty_terms(notation)
            lines.append(("penalty", lambda _: terms))
        if not self.stage.story.framing.has_a_picture_of_the_fit:
            lines += class_key(notation) + (score_lines(notation) if self.stage.shows_numbers else [])
        self._readings = Readings(
            self.box, lines, steps_to_measure(self.run.trace), widest_plot=1.5, may_stand_beside=True
        )
        self._room = room = self._readings.rest.inset(4, 10, 4, 4)
        most = int(np.clip((room.height - 50) // 58, 2, MOST_UNITS_DRAWN))
        counts = [min(size, most) for size in sizes]
        self._room = room = room.inset(0, 0, 0, 50 * (list(sizes) != counts))
        pitch = min(room.height / max(counts), 190)
        self._radius = radius = min(0.42 * pitch, 42, room.width / len(sizes) / 3.4)
        names = [notation.column(name) for name in self.run.data.x_names[: counts[0]]]
        width = max(typeset(name, SMALL).width for name in names) + 14
        is_named = width < 0.3 * room.width and not all(span.math for name in names for span in name)
        self._names, left = names if is_named else [], room.left + radius + (width if is_named else 30)
        self._columns = [
            np.column_stack(
                [np.full(count, x), room.centre[1] + pitch * (np.arange(count) - (count - 1) / 2)]
            )
            for x, count in zip(np.linspace(left, room.right - radius - 30, len(sizes)), counts, strict=True)
        ]
        ends = self.run.trace.position[[0, int(self.run.trace.loss.argmin())]]
        self._largest = max(float(np.abs(layer[..., 1:]).max()) for layer in self._layers.split(ends)) or 1.0

    def area(self, state: TrackedState) -> Box:
        return self._room

    def _name(self, depth: int, unit: int) -> Phrase:
        if depth == len(self._columns) - 1:
            return formula(
                self.notation.symbols.prediction + f"_{{{unit + 1}}}" * (self._layers.sizes[-1] > 1)
            )
        if not depth:
            return formula(f"x_{unit + 1}" if self._layers.sizes[0] > 1 else "x", "data")
        return plain(str(unit + 1)) if depth == 1 else ()

    def _activation(self, shown: float, flat: float) -> Iterator[Mark]:
        """Its curve, in the corner under the output. `flat` is how much its flat parts stand out."""
        room, sums, activation = self._room, np.linspace(-5, 5, 61), ACTIVATIONS[self._layers.activation]
        box = Box(room.right - 150, room.bottom - 100, room.right, room.bottom - 6)
        if (
            not shown
            or box.top - 50 < self._columns[-1][-1, 1] + self._radius + 60
            or box.left < self._columns[-2][0, 0] + 70
        ):
            return
        values = activation.of(sums)
        low, span = min(values.min(), 0), values.max() - min(values.min(), 0)
        curve = np.column_stack(
            [box.centre[0] + sums / 10 * box.width, box.bottom - (values - low) / span * box.height]
        )
        zero = box.bottom + low / span * box.height
        axes = [
            np.array([(box.left, zero), (box.right, zero)]),
            np.array([(box.centre[0], box.top), (box.centre[0], box.bottom)]),
        ]
        yield Stroke(axes, "axis", 2, shown)
        yield Stroke([leading(curve, shown)], "text", 4)
        is_flat = activation.slope(values) < 0.15 * activation.slope(values).max()
        tails = [curve[is_flat & side] for side in (sums < 0, sums > 0)]
        yield Stroke([tail for tail in tails if len(tail)], "residual", 9, shown * flat)
        name = {"sigmoid": "σ", "relu": "ReLU"}.get(self._layers.activation, self._layers.activation)
        yield label(typeset(plain(name), SMALL), (box.centre[0], box.top - 14), (0, -1), opacity=shown)

    def _faulty_units(self, shown: float) -> Iterator[Mark]:
        """Rings round the faulty units, and a cross over those that are dead."""
        if not shown:
            return
        diagnosis = self.stage.story.facts.diagnosis
        layers = np.split(diagnosis.faulty_units, np.cumsum(self.run.trace.hidden)[:-1])
        centres = np.vstack(
            [own[faulty[: len(own)]] for own, faulty in zip(self._columns[1:], layers, strict=False)]
        )
        rings = [circle(centre, self._radius + 6) for centre in centres]
        yield Stroke(rings, "residual", 7, shown, closed=True)
        if diagnosis.failure not in ("identical-units", "saturated-units"):
            # The arms stop short of the middle, where the unit has its number.
            corners = self._radius * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
            arms = [centre + np.outer([0.45, 1.05], corner) for centre in centres for corner in corners]
            yield Stroke(arms, "residual", 5, shown)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        view, linked, count = self.stage.run_views[0], state.shown("links"), len(self._columns)
        layers = self._layers.split(view.position(state))
        for depth, (layer, (sources, units)) in enumerate(zip(layers, pairwise(self._columns), strict=True)):
            shown = float(np.clip(linked * (count - 1) - depth, 0, 1))
            for unit, source in np.ndindex(len(units), len(sources)):
                size = min(abs(weight := float(layer[unit, source + 1])) / self._largest, 1.0)
                line = np.array([sources[source], sources[source] + shown * (units[unit] - sources[source])])
                role, dash = ("parameter", ()) if weight >= 0 else ("text", _NEGATIVE)
                if size < 1e-3:  # Its sign no longer matters.
                    role, dash = "muted", ()
                width = 2 + (12 if len(units) * len(sources) <= 16 else 5) * size**0.75
                yield Stroke([line], role, width, float(shown > 0) * np.clip(2 * size**0.6, 0.45, 1), dash)
        for depth, centres in enumerate(self._columns):
            shown = float(np.clip(state.shown("units") * count - depth, 0, 1))
            yield Dots(centres, "grid", self._radius, shown)
            yield Stroke(
                [circle(centre, self._radius) for centre in centres],
                "muted" if depth else "data",
                3,
                shown,
                closed=True,
            )
            for unit, centre in enumerate(centres if self._radius > 20 else ()):
                yield label(
                    typeset(self._name(depth, unit), NORMAL if self._radius > 34 else SMALL),
                    centre,
                    opacity=shown,
                )
            for name, centre in zip(self._names if not depth else [], centres, strict=False):
                yield label(typeset(name, SMALL), centre - (self._radius + 12, 0), (-1, 0), "data", shown)
        yield Stroke(
            [circle(self._columns[1][0], self._radius + 8)], "text", 5, state.shown("one-unit"), closed=True
        )
        yield from self._faulty_units(state.shown("faulty-units"))
        yield from self._activation(state.shown("activation"), state.shown("faulty-units"))
        sizes, drawn = self._layers.sizes, tuple(map(len, self._columns))
        if sizes != drawn:
            note = self.notation.word("label.first-units", sizes=plain("–".join(map(str, sizes))))
            text = fitted(note, SMALL, self._room.width, SMALL)
            yield label(
                text,
                (self._room.centre[0], self._room.bottom + 26),
                role="muted",
                opacity=state.shown("units"),
            )
        yield from self._readings.labels(state, view.whole_step(state), state.number_opacity)
