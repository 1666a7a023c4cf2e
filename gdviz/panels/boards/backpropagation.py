"""Backpropagation of one row through a tiny network, in numbers, and every weight's step."""

from collections.abc import Iterator

import numpy as np

from gdviz.facts.backpropagation import NUDGE, Update
from gdviz.graphics.canvas import LARGE, SMALL
from gdviz.graphics.geometry import Box, ramp, rounded
from gdviz.graphics.marks import Fill, Label, Mark
from gdviz.graphics.text import Text, typeset, wrapped
from gdviz.narration.story import Story
from gdviz.panels.boards.board import baseline_under, line_height
from gdviz.panels.boards.table import Column, Row, Table
from gdviz.panels.boards.worked_pass import STEP_PARTS, Step, WorkedPass
from gdviz.panels.models.worked_network import TinyNetworkPanel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, formula, plain

_BETWEEN_STEPS, _INDENT = 18, 30


class WorkedSteps(TinyNetworkPanel):
    """The latest step in symbols and in numbers, under as many earlier ones as there is room for.

    Where there is room, the chain rule stays in sight, with the factor lit that is being worked out.
    """

    parts = STEP_PARTS[:1]
    optional_parts = STEP_PARTS[1:]
    least_size = (660, 200)

    @staticmethod
    def numbers(story: Story) -> dict[str, dict[str, Phrase]]:
        """For lines to quote, by part: its {result}, and the {weight} that is followed.

        Under "outcome" is the row's loss {before} the step, and after it as {result}. Under "nudge" is
        what a {nudge} to the weight does: {unit_change}, {output_change} and {loss_change}.
        """
        worked = WorkedPass.of(story)
        weight = formula(worked.weight_name(*worked.chosen), "parameter")
        before, after = (worked.number(story.facts.first_batch_loss(step), "loss") for step in (0, 1))
        parts = {step.part: {"result": step.result, "weight": weight} for step in worked.steps}
        changes = zip(
            ("unit_change", "output_change", "loss_change"), story.facts.backpropagation.nudged, strict=True
        )
        parts["nudge"] = {name: story.notation.number(change, digits=2) for name, change in changes}
        parts["nudge"] |= {"weight": weight, "nudge": story.notation.number(NUDGE)}
        return parts | {"outcome": {"before": before, "result": after}}

    def arrange_contents(self) -> None:
        worked, room = WorkedPass.of(self.stage.story), self.box.inset(12, 4, 4, 4)
        turn = [step.part for step in worked.steps].index("chain")
        name = (*worked.slope_name(worked.weight_name(*worked.chosen)), *plain(" ="))
        size = LARGE if room.width > 800 else SMALL
        texts = {part: typeset(phrase, size) for part, phrase in ({"chain": name} | worked.chain).items()}
        width, self._chain = sum(text.width + 16 for text in texts.values()), dict[str, Label]()
        if room.width > 1500:
            rest, baseline = room._replace(left=room.left + width + 40), room.centre[1] + 12
        else:
            rest, baseline = room._replace(top=room.top + 150), room.top + 76
        if rest.height > 200:
            left = room.left + (0 if room.width > 1500 else max(0.0, room.width - width) / 2)
            for part, text in texts.items():
                self._chain[part], left = Label(text, left, baseline), left + text.width + 16
        back = worked.steps[turn + bool(self._chain) :]
        self._forward = _Scroll(worked.steps[:turn], room)
        self._back = _Scroll(back, rest if self._chain else room)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        turned = state.shown("chain")
        yield from self._forward.labels(state, ramp(turned, 0.3, 0))
        reached = sum(state.shown(step.part) for step in self._back.steps if step.part != "back-other-score")
        for index, (part, text) in enumerate(self._chain.items()):
            light = max(0.0, 1 - abs(reached - index)) if index else 0.0
            light = max(light, ramp(reached, len(self._chain), len(self._chain) + 1) * (index in (1, 2)))
            yield Fill([rounded(text.box.inset(-7, -10, -7, -10), 10)], "grid", light)
            is_to_come = ramp(reached, 0, 0.5) * (1 - state.shown(part))
            yield Label(
                text.text, text.left, text.baseline, opacity=ramp(turned, 0.35, 0.8) * (1 - 0.3 * is_to_come)
            )
        yield from self._back.labels(state, 1.0)


class _Scroll:
    """Steps that move up to make room for the next."""

    def __init__(self, steps: list[Step], room: Box) -> None:
        self.steps, self._room = steps, room
        options = [[self._set(step, size) for step in steps] for size in (48, 44, 40, SMALL)]
        fitting = [blocks for blocks in options if max(map(_height, blocks)) <= room.height + _BETWEEN_STEPS]
        self._blocks = min(
            fitting or options[-1:],
            key=lambda blocks: sum(map(len, blocks)) / len(blocks) - blocks[0][0].size / 24,
        )
        self._heights = list(map(_height, self._blocks))
        width = max(text.width + _INDENT for block in self._blocks for text in block)
        self._left = max(room.left, room.centre[0] - width / 2)

    def _set(self, step: Step, size: int) -> list[Text]:
        """A line breaks before an equals sign, if it can."""
        width, lines = self._room.width - _INDENT, [step.symbols]
        for piece in ((*plain("= "), *each) for each in (step.numbers, step.result) if each):
            longer = (*lines[-1], *plain(" "), *piece)
            lines[-1:] = [longer] if typeset(longer, size).width <= width else [lines[-1], piece]
        return [text for line in lines for text in wrapped(line, size, width)]

    def labels(self, state: TrackedState, opacity: float) -> Iterator[Label]:
        reached, room = sum(state.shown(step.part) for step in self.steps), self._room
        # The lines first make room, and then the new ones come.
        taken = float(np.clip(3 * (reached - np.arange(len(self.steps))), 0, 1) @ self._heights)
        top = min(room.top + min(40, room.height / 14), room.bottom + _BETWEEN_STEPS - taken)
        for index, (block, height) in enumerate(zip(self._blocks, self._heights, strict=True)):
            share, y = reached - index, top
            strength = opacity * (1 - 0.3 * ramp(share, 1, 1.3))
            for row, text in enumerate(block if top >= room.top - 1 else ()):
                baseline = baseline_under(y, text)
                first, y = 0.34 + 0.45 * row / len(block), y + line_height(text)
                yield Label(
                    text,
                    self._left + _INDENT * (row > 0),
                    baseline,
                    opacity=strength * ramp(share, first, first + 0.2),
                )
            top += height


def _height(block: list[Text]) -> float:
    return sum(map(line_height, block)) + _BETWEEN_STEPS


class WeightSlopes(TinyNetworkPanel, Table):
    """Every parameter's slope."""

    parts = ("table",)
    aspect = 1.0
    least_size = (640, 440)
    subject = "updates"

    def headings(self) -> list[Phrase]:
        return [(), self.notation.word("label.unit-times-input"), ()]

    def cells(self, worked: WorkedPass, name: str, update: Update) -> list[Phrase]:
        product = (
            *worked.number(update.unit_slope, "gradient"),
            *plain(" × "),
            *worked.number(update.input, is_a_factor=True),
        )
        return [
            worked.slope_name(name),
            product,
            (*plain("= "), *worked.number(update.gradient, "gradient")),
        ]

    def contents(self) -> tuple[list[Column], list[Row]]:
        worked = WorkedPass.of(self.stage.story)
        rows = [
            Row(
                self.cells(worked, worked.names[index], update),
                ruled=worked.names[index][:2] in ("b_", "c_", "c"),
                optional=True,
            )
            for index, update in enumerate(worked.updates)
        ]
        return [Column(name, optional=index == 1) for index, name in enumerate(self.headings())], rows


class WeightSteps(WeightSlopes):
    """Every parameter's step."""

    def headings(self) -> list[Phrase]:
        return [(), self.notation.word("label.old-minus-step"), self.notation.word("label.new-value")]

    def cells(self, worked: WorkedPass, name: str, update: Update) -> list[Phrase]:
        return [
            formula(name, "parameter"),
            worked.step_of(update),
            (*plain("= "), *worked.new_value(update)),
        ]
