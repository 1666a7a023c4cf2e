"""An update rule at work: its formula, and the step that it takes beside the way down."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.axes2d import Chart
from gdviz.graphics.marks import Mark, arrow, label
from gdviz.graphics.text import typeset
from gdviz.graphics.theme import SMALL
from gdviz.narration import equations
from gdviz.panels.boards.board import Board, Line
from gdviz.panels.loss.contour_map import ContourMap
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Lane
from gdviz.panels.tracked_state import Now
from gdviz.phrases import Phrase, joined, plain, tinted
from gdviz.storyboard.timeline import of_run

_SHORTEST_STEP, _GRADIENT_ARROW = 70, 120


class _OneRule(Board):
    largest = 40

    def lines(self) -> list[Line]:
        notation, part = self.notation, of_run("rule", self.stage.only)
        name = notation.label if self.run.known_by else notation.trait("optimizer")
        has_room = self.box.width > 1300 or self.box.height > 220
        note = equations.rule_note(notation) * has_room
        note = note and tinted((*plain("     "), *note), "muted")
        lines = [
            Line(part, (*name, *note)),
            Line(part, joined(map(_unbroken, equations.rule_lines(notation)), "      ")),
        ]
        return [line for line in lines if line.phrase]


def _unbroken(phrase: Phrase) -> Phrase:
    return tuple(
        span if span.math else replace(span, text=span.text.replace(" ", "\N{NO-BREAK SPACE}"))
        for span in phrase
    )


class RuleInUse(Panel):
    """Part, for one run at a time: rule."""

    aspect = 8.0
    least_size = (900, 100)

    def arrange_contents(self) -> None:
        self._boards = [_OneRule(self.stage.of_run(lane.index), self.box) for lane in self.stage.lanes]

    def action(self, now: Now) -> Iterator[Mark]:
        for board in self._boards:
            yield from board.action(now)


class StepMap(ContourMap):
    """Further part: arrows. The gradient's gives its direction; a step too short to see is lengthened."""

    aspect = 1.2
    has_a_key = True

    def landmarks(self) -> Array:
        if self.stage.story.study.settings.range:
            return super().landmarks()
        return np.vstack([self.run.goal, *(lane.route.points[:, :2] for lane in self.stage.framed)])

    def arrows(self, lane: Lane, chart: Chart, now: Now) -> list[Mark]:
        trace, step = lane.run.trace, lane.step(now)
        if not (shown := lane.shown(now, "arrows")) or (whole := int(step)) >= trace.steps:
            return []
        opacity = shown * min(1.0, 5 * (1 - step % 1))
        here, there = chart.place(*trace.position[whole : whole + 2].T)
        downhill = -self.on_screen(trace.gradient[whole], chart, 1)
        marks = []
        for way, role, width in ((downhill, "gradient", 9), (there - here, "eta", 5)):
            if 1e-9 < (length := float(np.hypot(*way))) < np.inf:
                drawn = _GRADIENT_ARROW if role == "gradient" else np.clip(length, _SHORTEST_STEP, 2000)
                marks += arrow(here, here + way * drawn / length, role, opacity, width)
        return marks

    def action(self, now: Now) -> Iterator[Mark]:
        yield from super().action(now)
        shown, right = max(lane.shown(now, "arrows") for lane in self.stage.lanes), self.chart(now).plot.right
        keys = (
            (self.notation.word("label.step-taken"), "eta"),
            (self.notation.word("label.way-down"), "gradient"),
        )
        for words, role in keys if self.box.width > 700 else ():
            sign = label(typeset(words, SMALL + 2), (right, self.box.top + 30), (-1, 0), role, shown)
            tip = np.array([sign.left - 12, self.box.top + 30])
            yield from (sign, *arrow(tip - (48, 0), tip, role, shown, 5))
            right = tip[0] - 80
