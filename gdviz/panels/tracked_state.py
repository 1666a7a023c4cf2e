"""A frame's state that notes what was read from it. Marks stay valid while those values hold."""

from collections.abc import Callable
from typing import Any, TypeVar

from gdviz.phrases import Phrase
from gdviz.storyboard.state import FrameState

Answer = TypeVar("Answer")


class TrackedState:
    """What a panel's `backdrop` and `action` read a frame's state through."""

    def __init__(self, frame_state: FrameState) -> None:
        self._frame_state = frame_state
        self._asked: list[tuple[Callable[[FrameState], Any], Any]] = []

    def ask(self, question: Callable[[FrameState], Answer]) -> Answer:
        """Read a value, and remember the question with its answer."""
        answer = question(self._frame_state)
        self._asked.append((question, answer))
        return answer

    def agrees_with(self, frame_state: FrameState) -> bool:
        """Whether every question so far has the same answer in another frame."""
        return all(question(frame_state) == answer for question, answer in self._asked)

    def shown(self, part: str) -> float:
        """How far a part has been revealed, from 0 to 1."""
        return self.ask(lambda frame_state: frame_state.parts.get(part, 0.0))

    @property
    def number_opacity(self) -> float:
        """It drops in the middle of a slow step, when the picture no longer matches the printed numbers."""
        return 1 - 0.55 * self.ask(lambda frame_state: frame_state.flight)

    @property
    def progress(self) -> float:
        return self.ask(lambda frame_state: frame_state.progress)

    @property
    def caption(self) -> tuple[Phrase, float]:
        return self.ask(lambda frame_state: (frame_state.caption, frame_state.caption_opacity))
