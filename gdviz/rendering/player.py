"""Running a scene's `construct` to any frame, without drawing the frames on the way."""

from queue import SimpleQueue
from threading import Thread
from typing import Any

import numpy as np
from manim import CairoRenderer, Scene

from gdviz.rendering.isolation import SCENE_THREAD, Isolation
from gdviz.rendering.playback import ShowFrames, finish_animations


class _Abandoned(BaseException):
    """Unwinds a `construct` that is no longer needed. A scene's own `except Exception` lets it pass."""


class Player(CairoRenderer):
    """A Manim renderer that only goes forward, and pauses at the frame that is asked for.

    `construct` cannot be paused from outside, so it runs on a thread that takes turns with the caller.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.frame, self._wanted = -1, -1
        self.play_starts: list[int] = []
        """The frames at which animations have begun."""
        self.storyboard_starts: list[int] = []
        self._resume, self._paused = SimpleQueue[bool](), SimpleQueue[BaseException | bool]()
        self._isolation: Isolation | None = None

    def run_to(self, scene: Scene, frame: int) -> bool:
        """Whether the scene has such a frame. If it has, its mobjects are now as that frame shows them."""
        if frame == self.frame:
            return True
        is_new, self._wanted = self._isolation is None, frame
        self._isolation = self._isolation or Isolation(self.camera.frame_rate)
        with self._isolation:
            if is_new:
                Thread(target=self._construct, name=SCENE_THREAD, args=[scene], daemon=True).start()
            else:
                self._resume.put(True)
            outcome = self._paused.get()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def abandon(self) -> None:
        self._wanted = -1
        self._resume.put(False)

    def _construct(self, scene: Scene) -> None:
        try:
            scene.setup()
            scene.construct()
            self._paused.put(False)
        except BaseException as error:
            self._paused.put(error)

    def play(self, scene: Scene, *args: Any, **kwargs: Any) -> None:
        """It counts frames as Manim's own renderer does."""
        scene.compile_animation_data(*args, **kwargs)
        scene.begin_animations()
        self.play_starts.append(self.frame + 1)
        if any(isinstance(each, ShowFrames) and each.frames.start == 0 for each in scene.animations or ()):
            self.storyboard_starts.append(self.frame + 1)
        step, is_frozen = 1 / self.camera.frame_rate, scene.is_current_animation_frozen_frame()
        for time in np.zeros(int(scene.duration / step)) if is_frozen else np.arange(0, scene.duration, step):
            if not is_frozen:
                scene.update_to_time(time)
            self.frame, self.time = self.frame + 1, self.time + step
            if self.frame >= self._wanted:
                self._paused.put(True)
                if not self._resume.get():
                    raise _Abandoned
            if scene.stop_condition is not None and scene.stop_condition():
                break
        finish_animations(scene)
        self.num_plays += 1
