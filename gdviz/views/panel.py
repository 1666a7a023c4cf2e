"""A panel: a mobject that turns a moment into marks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from manim import VMobject

from gdviz.arrays import Array
from gdviz.experiment import Run
from gdviz.locales import Phrase
from gdviz.notation import Notation
from gdviz.timeline import Moment
from gdviz.views.geometry import Box
from gdviz.views.marks import Mark
from gdviz.views.route import Route, position_at
from gdviz.views.theme import Theme


@dataclass(frozen=True)
class Stage:
    """What all the panels of a clip share."""

    notation: Notation
    theme: Theme
    orbit: float

    @property
    def run(self) -> Run:
        return self.notation.run

    @cached_property
    def route(self) -> Route:
        return Route(self.run)

    def swept(self, share: float) -> Array:
        """Parameters on a trial sweep from the start to beyond the minimum."""
        start = self.run.trace.position[0]
        return np.asarray(start + 1.4 * share * (self.run.objective.minimum - start))

    def position(self, now: "Now") -> Array:
        """The parameters that the picture shows."""
        return self.swept(sweep) if (sweep := now.shown("sweep")) else position_at(self.run, now.step)


class Now:
    """A moment that notes what was asked of it. Marks stay valid while those answers do not change."""

    def __init__(self, moment: Moment) -> None:
        self._moment = moment
        self._answers: dict[str, Any] = {}

    def _ask(self, question: str) -> Any:
        answer = self._answers[question] = _answer(self._moment, question)
        return answer

    def agrees_with(self, moment: Moment) -> bool:
        return all(_answer(moment, question) == answer for question, answer in self._answers.items())

    def shown(self, part: str) -> float:
        return float(self._ask(f"part {part}"))

    @property
    def step(self) -> float:
        return float(self._ask("step"))

    @property
    def whole_step(self) -> int:
        return int(self._ask("whole step"))

    @property
    def in_step(self) -> float:
        """The opacity for numbers: it drops while the picture is away from the state that they describe."""
        return (1 - 0.55 * float(self._ask("flight"))) * max(0.0, 1 - 20 * self.shown("sweep"))

    @property
    def progress(self) -> float:
        return float(self._ask("progress"))

    @property
    def caption(self) -> tuple[Phrase, float]:
        return self._ask("caption"), self._ask("caption_opacity")


def _answer(moment: Moment, question: str) -> Any:
    if question.startswith("part "):
        return moment.parts.get(question[5:], 0.0)
    return int(moment.step) if question == "whole step" else getattr(moment, question)


class _Layer:
    def __init__(self, draw: Callable[[Now], Iterable[Mark]]) -> None:
        self._draw = draw
        self._drawn_for: Now | None = None
        self.marks: list[Mark] = []

    def seek(self, moment: Moment) -> None:
        if self._drawn_for is None or not self._drawn_for.agrees_with(moment):
            now = Now(moment)
            marks = [mark for mark in self._draw(now) if mark.opacity > 0.004]
            self._drawn_for, self.marks = now, marks if marks or self.marks else self.marks


class Panel(VMobject):
    """A rectangle of the frame, drawn as a backdrop that seldom changes and the action over it.

    Its points are the rectangle's corners, so Manim moves and scales it like any other mobject.
    A layer's list of marks is the same object for as long as it stays valid, which lets the
    camera keep what it has painted.
    """

    aspect = 1.3
    """The ratio of width to height that suits it best."""
    least_size = (330, 220)
    turns = False
    """Whether it follows the orbit."""
    draws_rows = False
    """Whether it draws rows of the data, of which it may then show a sample."""

    def __init__(self, stage: Stage, box: Box) -> None:
        super().__init__(stroke_width=0)
        self.stage, self.box = stage, box
        self.run, self.notation = stage.run, stage.notation
        self.layers = _Layer(self.backdrop), _Layer(self.action)
        self.arrange_contents()

    def arrange_contents(self) -> None:
        """Work out all that does not depend on the moment."""

    def backdrop(self, now: Now) -> Iterable[Mark]:
        return ()

    def action(self, now: Now) -> Iterable[Mark]:
        return ()

    def seek(self, moment: Moment) -> Self:
        for layer in self.layers:
            layer.seek(moment)
        return self

    @property
    def marks(self) -> list[Mark]:
        return [mark for layer in self.layers for mark in layer.marks]
