"""A moment that notes what was asked of it. Marks stay valid while those answers do not change."""

from collections.abc import Callable
from typing import Any, TypeVar

from gdviz.phrases import Phrase
from gdviz.storyboard.timeline import Moment

Answer = TypeVar("Answer")


class Now:
    def __init__(self, moment: Moment) -> None:
        self._moment = moment
        self._asked: list[tuple[Callable[[Moment], Any], Any]] = []

    def ask(self, question: Callable[[Moment], Answer]) -> Answer:
        answer = question(self._moment)
        self._asked.append((question, answer))
        return answer

    def agrees_with(self, moment: Moment) -> bool:
        return all(question(moment) == answer for question, answer in self._asked)

    def shown(self, part: str) -> float:
        return self.ask(lambda moment: moment.parts.get(part, 0.0))

    @property
    def in_step(self) -> float:
        """The opacity for numbers: it drops while the picture is away from the state that they describe."""
        return 1 - 0.55 * self.ask(lambda moment: moment.flight)

    @property
    def progress(self) -> float:
        return self.ask(lambda moment: moment.progress)

    @property
    def caption(self) -> tuple[Phrase, float]:
        return self.ask(lambda moment: (moment.caption, moment.caption_opacity))
