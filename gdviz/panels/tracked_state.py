"""A frame's state that notes what was read from it. Marks stay valid while those values hold."""

from collections.abc import Callable
from typing import Any, TypeVar

from gdviz.phrases import Phrase
from gdviz.storyboard.state import FrameState

Answer = TypeVar("Answer")


class TrackedState:
    def __init__(self, frame_state: FrameState) -> None:
        self._frame_state = frame_state
        self._asked: list[tuple[Callable[[FrameState], Any], Any]] = []

    def ask(self, question: Callable[[FrameState], Answer]) -> Answer:
        answer = question(self._frame_state)
        self._asked.append((question, answer))
        return answer

    def agrees_with(self, frame_state: FrameState) -> bool:
        return all(question(frame_state) == answer for question, answer in self._asked)

    def shown(self, part: str) -> float:
        return self.ask(lambda frame_state: frame_state.parts.get(part, 0.0))

    @property
    def number_opacity(self) -> float:
        """The opacity for numbers: it drops while the picture is away from the state that they describe."""
        return 1 - 0.55 * self.ask(lambda frame_state: frame_state.flight)

    @property
    def progress(self) -> float:
        return self.ask(lambda frame_state: frame_state.progress)

    @property
    def caption(self) -> tuple[Phrase, float]:
        return self.ask(lambda frame_state: (frame_state.caption, frame_state.caption_opacity))
