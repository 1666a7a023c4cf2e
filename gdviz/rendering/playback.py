"""Playing a storyboard in a Manim scene, with the animations that its beats ask for."""

from collections.abc import Iterator, Sequence
from typing import Any

from manim import Animation, FadeOut, Mobject, Scene

from gdviz.rendering.mobjects import PictureMobject
from gdviz.rendering.places import PartCopy
from gdviz.storyboard.timeline import Timeline


class ShowFrames(Animation):
    """A Manim animation that shows a range of the storyboard's frames."""

    def __init__(self, picture: PictureMobject, frames: range, fps: float) -> None:
        self.picture, self.frames, self._fps = picture, frames, fps
        # Manim rounds a run time up to whole frames, and warns of one that is shorter than a frame.
        super().__init__(picture, run_time=max(len(frames) - 0.5, 1) / fps)

    def begin(self) -> None:
        """Unlike other animations, it needs no copy of its mobject."""

    def finish(self) -> None:
        """The picture stays on the last frame that was shown."""

    def interpolate(self, alpha: float) -> None:
        self.picture.frame = self.frames[min(round(alpha * self.run_time * self._fps), len(self.frames) - 1)]


def play_storyboard(scene: Scene, timeline: Timeline, picture: PictureMobject) -> None:
    scene.add(picture)
    from_before, shown = list(scene.mobjects), 0

    def play_until(end: int, animations: Sequence[Any] = ()) -> None:
        nonlocal shown
        if end > shown:
            frames = ShowFrames(picture, range(shown, end), timeline.fps)
            scene.play(frames, *animations, run_time=frames.run_time)
            shown = end
        elif animations:
            _finish_at_once(scene, animations)

    for page in timeline.pages:
        is_last = page is timeline.pages[-1]
        fade_start = timeline.frames_before(page.end if is_last else page.end - page.fade_seconds)
        for timed in page.beats:
            if timed.beat.play is None:
                continue
            play_until(min(timeline.frames_before(timed.start), fade_start))
            picture.frame = timeline.frame_at(timed.start)
            end = min(timeline.frames_before(timed.start + timed.seconds), fade_start)
            play_until(end, _animations(scene, timed.beat.play(picture.places)))
            # A copy that was only pointed at would stay behind when the picture moves on.
            copies = [each for each in scene.get_mobject_family_members() if isinstance(each, PartCopy)]
            scene.remove(*(each for each in copies if each.is_in_place))
        if not is_last and (own := [each for each in scene.mobjects if each not in from_before]):
            play_until(fade_start)
            play_until(timeline.frames_before(page.end), [FadeOut(each.clear_updaters()) for each in own])
    play_until(timeline.frame_count)


def _animations(scene: Scene, result: Any) -> list[Any]:
    """A beat may return one animation, several, or none. A mobject among them is added as it is."""
    if result is None:
        return []
    items = list(result) if isinstance(result, list | tuple | Iterator) else [result]
    scene.add(*(item for item in items if isinstance(item, Mobject)))
    return [item for item in items if not isinstance(item, Mobject)]


def _finish_at_once(scene: Scene, animations: Sequence[Any]) -> None:
    """Jump to the end of the animations of a beat that is shorter than a frame."""
    scene.compile_animation_data(*animations)
    scene.begin_animations()
    finish_animations(scene)


def finish_animations(scene: Scene) -> None:
    for animation in scene.animations or ():
        animation.finish()
        animation.clean_up_from_scene(scene)
    scene.update_mobjects(0)
