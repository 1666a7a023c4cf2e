"""An update rule at work: its formula, and the step that it takes beside the way down."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.marks import Mark, arrow, label
from gdviz.graphics.text import typeset
from gdviz.narration import equations
from gdviz.panels.boards.board import Board, BoardLine
from gdviz.panels.loss.contour_map import ContourMap
from gdviz.panels.panel import Panel
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, joined, plain, tinted
from gdviz.storyboard.state import of_run

_SHORTEST_STEP, _GRADIENT_ARROW = 70, 120


class _OneRule(Board):
    largest = 46

    def lines(self) -> list[BoardLine]:
        notation, part = self.notation, of_run("rule", self.stage.only)
        name = notation.label if self.run.known_by else notation.trait("optimizer")
        has_room = self.box.width > 1300 or self.box.height > 220
        note = equations.rule_note(notation) if has_room else ()
        note = note and tinted((*plain("     "), *note), "muted")
        lines = [
            BoardLine(part, (*name, *note)),
            BoardLine(part, joined(map(_unbroken, equations.rule_lines(notation)), "      ")),
        ]
        return [line for line in lines if line.phrase]


def _unbroken(phrase: Phrase) -> Phrase:
    return tuple(
        span if span.math else replace(span, text=span.text.replace(" ", "\N{NO-BREAK SPACE}"))
        for span in phrase
    )


class RuleInUse(Panel):
    """A run's update rule on one wide line. Reveal its part for one run at a time."""

    parts = ("rule",)
    aspect = 8.0
    least_size = (900, 100)

    def arrange_contents(self) -> None:
        self._boards = [
            _OneRule(self.stage.of_run(run_view.index), self.box) for run_view in self.stage.run_views
        ]

    def action(self, state: TrackedState) -> Iterator[Mark]:
        for board in self._boards:
            yield from board.action(state)


class StepMap(ContourMap):
    """A map with two arrows at the ball: the way down, and the step that the rule takes.

    The first gives only a direction. A step that is too short to see is drawn longer.
    """

    parts = (*ContourMap.parts, "arrows")
    aspect = 1.2
    has_a_key = True

    def landmarks(self) -> Array:
        if self.stage.story.study.settings.range:
            return super().landmarks()
        return np.vstack(
            [self.run.goal, *(run_view.trajectory.points[:, :2] for run_view in self.stage.framed)]
        )

    def arrows(self, run_view: RunView, axes: Axes2D, state: TrackedState) -> list[Mark]:
        trace, step = run_view.run.trace, run_view.step(state)
        if not (shown := run_view.shown(state, "arrows")) or (whole := int(step)) >= trace.steps:
            return []
        opacity = shown * min(1.0, 5 * (1 - step % 1))
        here, there = axes.place(*trace.position[whole : whole + 2].T)
        # At the end of the path an arrow would only point past it.
        ahead = axes.place(*trace.position[whole : whole + 200].T) - here
        opacity *= float(np.clip(np.abs(ahead).max() / _SHORTEST_STEP - 0.5, 0, 1))
        downhill = -self.on_screen(trace.gradient[whole], axes, 1)
        marks = []
        for way, role, width in ((downhill, "gradient", 9), (there - here, "eta", 5)):
            if 1e-9 < (length := float(np.hypot(*way))) < np.inf:
                drawn = _GRADIENT_ARROW if role == "gradient" else np.clip(length, _SHORTEST_STEP, 2000)
                marks += arrow(here, here + way * drawn / length, role, opacity, width)
        return marks

    def action(self, state: TrackedState) -> Iterator[Mark]:
        yield from super().action(state)
        shown = max(run_view.shown(state, "arrows") for run_view in self.stage.run_views)
        right = self.axes_at(state).plot.right
        keys = (
            (self.notation.word("label.step-taken"), "eta"),
            (self.notation.word("label.way-down"), "gradient"),
        )
        for words, role in keys if self.box.width > 700 else ():
            tag = label(typeset(words, SMALL + 2), (right, self.box.top + 30), (-1, 0), role, shown)
            tip = np.array([tag.left - 12, self.box.top + 30])
            yield from (tag, *arrow(tip - (48, 0), tip, role, shown, 5))
            right = tip[0] - 80
