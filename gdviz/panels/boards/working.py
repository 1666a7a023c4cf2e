"""The update rule, whose symbols turn into the numbers of a step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gdviz.graphics.canvas import LARGE, SMALL
from gdviz.graphics.marks import Label, Mark
from gdviz.graphics.text import typeset, wrapped
from gdviz.graphics.writer import Labels
from gdviz.narration import equations
from gdviz.panels.panel import Panel
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import steps_to_measure, widest
from gdviz.phrases import Phrase, plain, tinted

_LARGEST, _LEADING, _SPACE, _INDENT = 54, 1.55, 0.28, 1.1


class _Term(NamedTuple):
    symbol: Phrase
    value: Callable[[int], Phrase]


def _sign(text: str) -> _Term:
    return _Term(plain(text), lambda _: plain(text))


class Working(Panel):
    """The update rule. Its part "rule" writes it, and "worked" puts in the numbers of a plain step."""

    parts = ("rule", "worked")
    aspect = 1.5
    is_read = True
    minds_its_shape = False
    least_size = (560, 170)

    def arrange_contents(self) -> None:
        run, self._view = self.run, self.stage.run_views[0]
        self._room = self.box.inset(8, 6, 8, 6)
        is_alone = len(self.stage.run_views) == 1 and "optimizer" not in run.known_by
        # L1 may stop a weight short of where the rule would take it.
        is_worked = run.is_plain and is_alone and run.trace.steps > 0 and not run.trace.l1
        self._terms = self._plain_terms() if is_worked and run.coordinates.dimensions <= 2 else []
        self._numbers = lru_cache(maxsize=2)(self._numbers_at)
        self._rule = self._arrange_the_step() if self._terms else self._arrange_the_rule()

    def _plain_terms(self) -> list[_Term]:
        notation, trace, run = self.notation, self.run.trace, self.run
        name = tinted(notation.word("label.batch-slope" if run.is_noisy else "label.slope"), "gradient")

        def eta(step: int) -> Phrase:
            return (
                notation.eta if trace.has_constant_eta else plain(notation.eta_format(trace.eta[step]), "eta")
            )

        def slope(step: int) -> Phrase:
            texts = list(map(notation.slope_format, trace.gradient[step]))
            return notation.vector(texts if len(texts) > 1 else [f"({texts[0]})"], "gradient")

        return [
            _sign("="),
            _Term(notation.at_step(notation.theta()), lambda step: notation.point(trace.position[step])),
            _sign("−"),
            _Term(notation.rate, eta),
            _sign("×"),
            _Term(name if run.coordinates.dimensions == 1 else notation.gradient_name, slope),
        ]

    def _arrange_the_step(self) -> Labels:
        """Lay out the rule in symbols, with room under it for the widest numbers of any step."""
        notation, room, last = self.notation, self._room, self.run.trace.steps - 1
        steps = [min(step, last) for step in steps_to_measure(self.run.trace)]
        name = notation.new_theta
        name = (*notation.label, *plain(": "), *name) if self.run.letter else name
        symbols = [name, *(term.symbol for term in self._terms)]
        symbol_widths = [typeset(symbol, 1).width for symbol in symbols]
        widest_numbers = [widest(map(term.value, steps)) for term in self._terms]

        def arranged(size: int) -> tuple[list[tuple[float, int]], list[tuple[float, int]]]:
            return _flowed(symbol_widths, room.width / size, 1), _flowed(widest_numbers, room.width / size, 2)

        def rows(size: int) -> int:
            return sum(places[-1][1] + 1 for places in arranged(size)) + 1

        def span(size: int) -> float:
            (above, below), widths = arranged(size), (*symbol_widths, *widest_numbers)
            return size * max(left + own for (left, _), own in zip(above + below, widths, strict=True))

        sizes = [
            size
            for size in range(_LARGEST if self.stage.only is None else LARGE, SMALL - 1, -2)
            if rows(size) * 1.25 * size <= room.height and span(size) <= room.width
        ]
        if not sizes:
            self._terms = []
            return self._arrange_the_rule()
        self._size = size = min(sizes, key=lambda size: rows(size) - size / 15)
        (above, below), width = arranged(size), span(size)
        pitch = min(_LEADING * size, room.height / rows(size))
        left, top = room.centre[0] - width / 2, room.centre[1] - pitch * (rows(size) - 1) / 2 + 0.36 * size
        self._left, self._rows = left, [row for _, row in below]
        self._baselines = top + pitch * (above[-1][1] + 1 + np.arange(below[-1][1] + 2))
        return tuple(
            Label(typeset(symbol, size), left + size * across, top + pitch * row)
            for symbol, (across, row) in zip(symbols, above, strict=True)
        )

    def _arrange_the_rule(self) -> Labels:
        """Lay out the rule in symbols alone, for runs whose steps are not worked out."""
        notation, run, room = self.notation, self.run, self._room
        if run.is_recorded or ("optimizer" in run.known_by and self.stage.only is None):
            phrases = [
                each.notation.label if run.known_by else notation.trait("optimizer")
                for each in self.stage.run_views
            ]
        else:
            name = () if run.is_plain else notation.trait("optimizer")
            phrases = [name if self.stage.only is None else notation.label, *equations.rule_lines(notation)]
            phrases += [] if {"eta", "schedule", "optimizer"} & set(run.known_by) else [notation.trait("eta")]
        phrases = [phrase for phrase in phrases if phrase]
        keys = [
            line
            for key in equations.rule_key(notation)
            for line in wrapped(tinted(key, "muted"), SMALL, room.width)
        ]
        for size in range(_LARGEST, SMALL - 1, -2):
            lines = [line for phrase in phrases for line in wrapped(phrase, size, room.width)]
            if len(lines) <= len(phrases) and len(lines) * 1.3 * size <= room.height:
                break
        if len(self.stage.run_views) == 1 and len(lines + keys) * 1.3 * size <= room.height:
            lines += keys
        lines = lines[: int(room.height / (1.2 * size))]
        pitch = min(1.45 * size, room.height / len(lines))
        left = room.centre[0] - max(line.width for line in lines) / 2
        top = room.centre[1] - pitch * (len(lines) - 1) / 2 + 0.36 * size
        return tuple(Label(line, left, top + pitch * row) for row, line in enumerate(lines))

    def _numbers_at(self, step: int) -> tuple[Labels, Labels]:
        """The working, and its result with the step's number if there is room."""
        size, labels, left = self._size, list[Label](), self._left
        for index, (term, row) in enumerate(zip(self._terms, self._rows, strict=True)):
            if index and row != self._rows[index - 1]:
                left = self._left + size * _INDENT
            labels.append(Label(text := typeset(term.value(step), size), left, self._baselines[row]))
            left += text.width + size * _SPACE
        result = typeset(self.notation.point(self.run.trace.position[step + 1]), size)
        equals = replace(labels[0], baseline=self._baselines[-1])
        outcome = equals, Label(result, labels[1].left, equals.baseline)
        name = typeset((*self.notation.word("label.step"), *plain(f" {step + 1}")), SMALL)
        tag = Label(name, outcome[1].box.right + 0.8 * size, equals.baseline, "muted")
        return tuple(labels), (*outcome, tag) if tag.box.right <= self._room.right else outcome

    def backdrop(self, state: TrackedState) -> Iterator[Mark]:
        return self.stage.writer.written(self._rule, self._view.shown(state, "rule"), self.stage.theme)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        if not self._terms or not (share := self._view.shown(state, "worked")):
            return
        step = min(self._view.latest_step(state), self.run.trace.steps - 1)
        (working, result), writer, theme = self._numbers(step), self.stage.writer, self.stage.theme
        yield from writer.transformed(self._rule[1:], working, min(share / 0.7, 1), theme)
        yield from writer.written(result, max(share - 0.7, 0) / (1 - 0.7), theme)


def _flowed(widths: Sequence[float], room: float, first_break: int) -> list[tuple[float, int]]:
    """Each term's left side and row. A row breaks before the term at `first_break`, then at every other."""
    places, left, row = [], 0.0, 0
    for index, width in enumerate(widths):
        ahead = widths[index:] if index == first_break else widths[index : index + 2]
        may_break = index >= first_break and (index - first_break) % 2 == 0
        if may_break and left + sum(ahead) + _SPACE * (len(ahead) - 1) > room:
            left, row = _INDENT, row + 1
        places.append((left, row))
        left += width + _SPACE
    return places
