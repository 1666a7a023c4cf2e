"""A tiny network, with the numbers of one row on its way forward and back."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from gdviz.arrays import Array
from gdviz.facts.backpropagation import NUDGE
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box, ramp, rounded
from gdviz.graphics.labels import kept_within, without_overlaps
from gdviz.graphics.marks import Dots, Fill, Label, Mark, Stroke, label
from gdviz.graphics.text import Text, fitted, typeset
from gdviz.panels.boards.worked_pass import STEP_PARTS, TINY_NETWORK, WorkedPass
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, formula, plain

_PADDING = 12


class TinyNetworkPanel(Panel):
    """The base of panels that show a network small enough to work out by hand."""

    defaults = TINY_NETWORK
    needs_data = True
    models = ("network", "outputs")
    features = (1, 2)
    minds_its_shape = False
    is_read = True


class WorkedNetwork(TinyNetworkPanel):
    """A tiny network in which each value stays where it was worked out. The latest step's are lit.

    Its part "nudge" follows a change of one weight, "derivatives" puts each parameter's in its place, and
    "stepped" its move to a new value. "outcome" is the row's loss after that.
    """

    parts = ("units", "row")
    optional_parts = (*STEP_PARTS, "nudge", "derivatives", "stepped", "outcome")
    aspect = 1.6
    least_size = (880, 380)

    def arrange_contents(self) -> None:
        self._pass = worked = WorkedPass.of(self.stage.story)
        is_roomy = self.box.width > 1500 and self.box.height > 215 * max(len(worked.units), 2)
        self._size = size = NORMAL + 4 * (self.box.height > 650) if is_roomy else SMALL
        number, results = worked.number, {step.part: step.result for step in worked.steps}

        def line(part: str, name: str, value: Phrase, role: str = "") -> tuple[str, Text]:
            return part, typeset((*formula(name, role), *plain(" = ", role), *value), size)

        def slope(part: str, name: str) -> tuple[str, Text]:
            return part, typeset((*worked.slope_name(name), *plain(" = ", "gradient"), *results[part]), size)

        hidden, outgoing = worked.layers
        prefixes, indexed = ("", "other-")[: len(outgoing)], worked.indexed
        inputs = {
            f"input-{index}": [line("row", f"x_{index + 1}", number(value, "data"), "data")]
            for index, value in enumerate(worked.forward.inputs[0][0])
        }
        units = {
            f"unit-{unit}": [
                line("units", f"b_{unit + 1}", number(hidden[unit, 0], "parameter"), "parameter"),
                line(f"sum-{unit}", f"s_{unit + 1}", results[f"sum-{unit}"]),
                line(f"activation-{unit}", f"a_{unit + 1}", results[f"activation-{unit}"]),
            ]
            for unit in worked.units
        }
        outputs = {
            f"output-{each}": [
                line("units", indexed("c", each), number(outgoing[each, 0], "parameter"), "parameter"),
                line(f"{prefix}score", indexed("z", each), results[f"{prefix}score"]),
                line(
                    f"{prefix}output",
                    indexed(self.notation.symbols.prediction, each),
                    results[f"{prefix}output"],
                ),
            ]
            for each, prefix in enumerate(prefixes)
        }
        role, letter = worked.role_of_y, self.notation.symbols.loss
        loss = [line("row", indexed("y", each), number(y, role), role) for each, y in enumerate(worked.y)]
        self._texts = (
            inputs
            | units
            | outputs
            | {"loss": [*loss, line("row-loss", letter, results["row-loss"], "loss")]}
        )
        self._new_loss = line(
            "outcome", letter, number(self.stage.story.facts.first_batch_loss(1), "loss"), "loss"
        )[1]
        self._slopes = {f"unit-{unit}": slope(f"back-sum-{unit}", f"s_{unit + 1}") for unit in worked.units}
        self._slopes |= {
            f"output-{each}": slope(f"back-{prefix}score", indexed("z", each))
            for each, prefix in enumerate(prefixes)
        }
        self._place(list(inputs), list(units), list(outputs))
        self._links = {
            f"link-{unit}-{feature}": (
                f"input-{feature}",
                f"unit-{unit}",
                worked.weight_name(unit, feature),
                weight,
            )
            for unit in worked.units
            for feature, weight in enumerate(hidden[unit, 1:])
        } | {
            f"out-{each}-{unit}": (
                f"unit-{unit}",
                f"output-{each}",
                worked.outgoing_name(each, unit),
                outgoing[each, unit + 1],
            )
            for each in worked.outputs
            for unit in worked.units
        }

        values = {
            name: (symbol, number(weight, "parameter"))
            for name, (_, _, symbol, weight) in self._links.items()
        }
        self._weights = {
            name: line("", symbol, value, "parameter")[1] for name, (symbol, value) in values.items()
        }
        if max(text.width for text in self._weights.values()) > self._gap - 12:
            self._weights = {name: typeset(value, size) for name, (_, value) in values.items()}
        self._set_updates()

    def _set_updates(self) -> None:
        """Each parameter's derivative and new value, with its name where there is room."""
        worked, size, number = self._pass, self._size, self._pass.number
        # The parameters stand unit by unit, each bias first.
        features = range(self.run.problem.model.features)
        order = [
            name
            for unit in worked.units
            for name in (f"unit-{unit}", *(f"link-{unit}-{each}" for each in features))
        ]
        for each in worked.outputs:
            order += [f"output-{each}", *(f"out-{each}-{unit}" for unit in worked.units)]
        derivatives, olds, steps = (dict[str, list[Phrase]]() for _ in range(3))
        for name, symbol, update in zip(order, worked.names, worked.updates, strict=True):
            slope, new = number(update.gradient, "gradient"), worked.new_value(update)
            named, old = (
                (*formula(symbol, "parameter"), *plain(": ", "parameter")),
                number(update.old, "muted"),
            )
            move = (*old, *plain(" → ", "muted"), *new)
            derivatives[name] = [
                (*worked.slope_name(symbol), *plain(" = ", "gradient"), *slope),
                slope,
            ]
            olds[name], steps[name] = [(*named, *old), old], [(*named, *move), move, new]
        # Where there is room under a box, its bias keeps its value, and the derivative stands there.
        self._under = {name: typeset(derivatives[name][0], size) for name in self._slopes}
        rooms = {name: self._boxes[name].width - _PADDING for name in order if name in self._boxes}
        # A bias moves to the next line of its box, which the step has left free.
        self._new_biases = {
            name: fitted((*plain("→ ", "muted"), *steps[name][-1]), size, room, SMALL)
            for name, room in rooms.items()
        }
        links = dict.fromkeys(self._links, self._gap - 12)
        slopes = self._first_to_fit(derivatives, rooms) | self._first_to_fit(derivatives, links)
        slopes |= {name: self._texts[name][0][1] for name in self._under}
        moves = self._first_to_fit(olds, rooms) | self._first_to_fit(steps, links)
        self._later = {name: (slopes[name], moves[name]) for name in order}

    def _first_to_fit(self, forms: dict[str, list[Phrase]], rooms: dict[str, float]) -> dict[str, Text]:
        """The fullest form for which all have room, if need be in smaller letters, or else the last."""
        for phrases, size in product(
            zip(*(forms[name] for name in rooms), strict=True), range(int(self._size), SMALL - 1, -2)
        ):
            texts = {name: typeset(phrase, size) for name, phrase in zip(rooms, phrases, strict=True)}
            if all(texts[name].width <= room for name, room in rooms.items()):
                break
        return texts

    def _parameter(self, name: str, text: Text, state: TrackedState) -> tuple[Text, float]:
        """Its value, its derivative or its new value, with the opacity of a change from one to the next."""
        # The derivatives come from the output back.
        derived = ramp(
            state.shown("derivatives"),
            *((0.1, 0.45) if name.startswith("out") else (0.55, 0.9)),
        )
        stage = derived + state.shown("stepped")
        return (text, *self._later[name])[round(stage)], abs(2 * (stage % 1) - 1)

    def _flow(self, state: TrackedState) -> Iterator[Mark]:
        """A dot runs along each link that is being worked through: forward with a value, or back."""
        first, last = ([name for name in self._links if name.startswith(kind)] for kind in ("link", "out"))
        flows = [
            (name, state.shown(step.part), step.part.startswith("back"))
            for step in self._pass.steps
            if step.part not in ("chain", "new-weight")
            for name in step.lit & self._links.keys()
        ]
        derived, nudged, (unit, feature) = state.shown("derivatives"), state.shown("nudge"), self._pass.chosen
        flows += [
            (name, 2 * derived - late, True) for late, names in enumerate((last, first)) for name in names
        ]
        flows += [(f"link-{unit}-{feature}", 3 * nudged, False)]
        flows += [(f"out-{each}-{unit}", 3 * nudged - 1, False) for each in self._pass.outputs]
        for name, share, is_back in flows:
            if 0 < share < 1:
                start, end = self._line(*self._links[name][:2])[:: -1 if is_back else 1]
                yield Dots(
                    start + share * (end - start),
                    "gradient" if is_back else "text",
                    15,
                    min(1.0, 8 * share, 8 - 8 * share),
                    3,
                )

    def _changes(self, state: TrackedState) -> Iterator[Label]:
        """Under each box that a nudge reaches, how much it changes its last value."""
        if not (nudged := state.shown("nudge")):
            return
        unit, symbols = self._pass.chosen[0], self.notation.symbols
        values = {
            f"unit-{unit}": f"a_{unit + 1}",
            "output-0": self._pass.indexed(symbols.prediction, 0),
            "loss": symbols.loss,
        }
        forms = {}
        for (name, symbol), change in zip(values.items(), self._pass.nudged, strict=True):
            amount = (*plain("+" if change > 0 else ""), *self.notation.number(change, digits=2))
            forms[name] = [(*formula(rf"\Delta {symbol}"), *plain(" = "), *amount), amount]
        texts = self._first_to_fit(forms, {name: self._boxes[name].width + 64 for name in values})
        for place, (name, text) in enumerate(texts.items()):
            box, shown = self._boxes[name], ramp(3 * nudged - place, 0.7, 1)
            yield label(text, (box.right, box.bottom + 0.7 * self._size), (-1, 0), "eta", shown, True)

    def _place(self, inputs: list[str], units: list[str], outputs: list[str]) -> None:
        """The loss stands after the outputs if there is room, and else over the last."""
        room, line = self.box.inset(4, 4, 4, 4), 1.25 * self._size
        ends = [outputs, ["loss"]] if room.width > 1500 else [[*outputs[:1], "loss", *outputs[1:]]]
        columns = [inputs, units, *ends]
        widths = [
            max(text.width for name in names for _, text in self._texts[name]) + 2 * _PADDING
            for names in columns
        ]
        widths[-1] = max(widths[-1], self._new_loss.width + 2 * _PADDING)
        if room.width > 1700:  # A bias's derivative has more digits than the bias, and needs its name too.
            widths[1:3] = [width + self._size for width in widths[1:3]]
        last = 70.0 if len(columns) > 3 else max(0.0, self._slopes["output-0"][1].width - widths[2])
        self._gap = min((room.width - last - sum(widths)) / 2, 420)
        left, count = room.centre[0] - (sum(widths) + last) / 2 - self._gap, max(*map(len, columns[1:]), 2)
        pitch = min(room.height / count, 350 if room.height < 1000 else 560)
        # A slope stands under its unit, if there is room.
        self._slopes = self._slopes if pitch >= 4 * line + _PADDING else {}
        middle, self._boxes = room.centre[1] - (line / 2 if self._slopes else 0), dict[str, Box]()
        for names, width, gap in zip(columns, widths, (self._gap, self._gap, last, 0), strict=False):
            for index, name in enumerate(names):
                y = middle + pitch * (index - (len(names) - 1) / 2) * (count - 1) / max(len(names) - 1, 1)
                half = min(line * len(self._texts[name]) + _PADDING, pitch - 4) / 2
                self._boxes[name] = Box(left, y - half, left + width, y + half)
            left += width + gap
        self._middle, self._to_the_loss = middle, [self._line(name, "loss") for name in outputs]
        output, loss = self._boxes["output-0"], self._boxes["loss"]
        if len(columns) == 3 and len(outputs) == 1:
            top = max(middle - output.height / 2, room.top + loss.height + 36)
            self._boxes["output-0"] = output._replace(top=top, bottom=top + output.height)
            self._boxes["loss"] = loss._replace(top=top - 36 - loss.height, bottom=top - 36)
            self._middle = self._boxes["output-0"].centre[1]
        if len(columns) == 3:
            self._to_the_loss = [
                np.array([self._boxes[name].centre, self._boxes["loss"].centre]) for name in outputs
            ]
            self._slopes = {
                name: text for name, text in self._slopes.items() if len(outputs) == 1 or name != "output-0"
            }

    def _line(self, source: str, target: str) -> Array:
        first, last = self._boxes[source], self._boxes[target]
        return np.array([(first.right, first.centre[1]), (last.left, last.centre[1])])

    def action(self, state: TrackedState) -> Iterator[Mark]:
        steps, shown, derived = self._pass.steps, state.shown("units"), state.shown("derivatives")
        reached = sum(state.shown(step.part) for step in steps)
        dimmed = 1 - min(1.0, 8 * max(map(state.shown, ("nudge", "derivatives"))))
        lights = [(step, dimmed * max(0.0, 1 - abs(reached - 1 - index))) for index, step in enumerate(steps)]

        unit, feature = self._pass.chosen
        way = {f"link-{unit}-{feature}", f"unit-{unit}", "loss"}
        way |= {name for each in self._pass.outputs for name in (f"out-{each}-{unit}", f"output-{each}")}

        def lit(name: str) -> Iterator[tuple[str, float]]:
            yield "eta", min(1.0, 8 * state.shown("nudge")) * (name in way)
            for step, light in lights:
                is_back = step.part.startswith(("back", "chain", "new"))
                yield "gradient" if is_back else "text", light * (name in step.lit)

        tags = []
        for name, (source, target, _, _) in self._links.items():
            line = self._line(source, target)
            yield Stroke([line], "axis", 3, shown)
            yield from (Stroke([line], role, 7, light) for role, light in lit(name))
            (text, fade), rise = (
                self._parameter(name, self._weights[name], state),
                abs(line[1, 1] - line[0, 1]),
            )
            # A link that crosses another has its weight near its unit. The rest have theirs outside.
            is_last, model = name.startswith("out"), self.run.problem.model
            crosses = (
                rise > 1
                and (min(model.output.units, len(self._pass.units)) if is_last else model.features) > 1
            )
            at = line[0] + (0.74 if crosses else 0.5) * (line[1] - line[0])
            at[0] = min(at[0], line[1, 0] - text.width / 2 - 6)
            outward = -1 if at[1] <= self._middle + 1 else 1
            clearance = 26 + text.width / 2 * min(rise / self._gap, 0.3)
            at[1] = np.clip(
                at[1] + (0 if crosses else outward * clearance), self.box.top + 26, self.box.bottom - 26
            )
            tags.append(label(text, at, opacity=shown * fade, halo=True))
            if name == f"link-{unit}-{feature}" and (nudged := min(1.0, 8 * state.shown("nudge"))):
                added = typeset((*plain("+"), *self.notation.number(NUDGE)), self._size)
                tags.append(label(added, at + (0, outward * 1.3 * self._size), role="eta", opacity=nudged))
        yield Stroke(self._to_the_loss, "axis", 3, shown)
        yield from self._flow(state)
        tags += self._changes(state)
        for name, box in self._boxes.items():
            outline, texts = rounded(box, 16), self._texts[name]
            yield Fill([outline], "background", shown, ("grid", 0.7))
            yield Stroke([outline], "axis", 2.5, shown, closed=True)
            yield from (Stroke([outline], role, 5, light, closed=True) for role, light in lit(name))
            for row, (part, text) in enumerate(texts):
                y = box.centre[1] + min(1.25 * self._size, box.height / len(texts)) * (
                    row - (len(texts) - 1) / 2
                )
                opacity = ramp(state.shown(part), 0.6, 1)
                if part == "units":
                    text, fade = self._parameter(name, text, state)
                    opacity *= fade
                elif (
                    name.startswith(("unit", "output")) or part == "row-loss"
                ):  # A step leaves these out of date.
                    opacity *= ramp(state.shown("stepped"), 0.5, 0)
                if part == "row-loss" and (outcome := state.shown("outcome")):
                    text, opacity = self._new_loss, outcome
                if row == 1 and name in self._new_biases and state.shown("stepped") > 0.5:
                    text, opacity = self._new_biases[name], ramp(state.shown("stepped"), 0.5, 1)
                yield label(text, (box.left + _PADDING, y - 2), (1, 0), opacity=opacity)
        for name, (part, text) in self._slopes.items():
            box, opacity = self._boxes[name], ramp(state.shown(part), 0.6, 1) * ramp(derived, 0.2, 0)
            if derived > 0.2:
                start = 0.25 if name.startswith("out") else 0.7
                text, opacity = (
                    self._under[name],
                    ramp(derived, start, start + 0.2) * (1 - state.shown("stepped")),
                )
            tags.append(
                label(
                    text,
                    (box.left + _PADDING * name.startswith("unit"), box.bottom + 0.7 * self._size),
                    (1, 0),
                    opacity=opacity,
                    halo=True,
                )
            )
        for tag in without_overlaps(kept_within(each, self.box) for each in tags):
            # On a patch of background, so that no link passes for a minus sign.
            yield Fill([rounded(tag.box.inset(-5, -4, -5, -4), 8)], "background", tag.opacity)
            yield tag
