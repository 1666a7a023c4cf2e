"""A scene's frames by number, in any order and in any process."""

import pickle
import weakref
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any, cast

import cloudpickle
from manim import ManimColor

from gdviz.arrays import Pixels
from gdviz.config.catalog import OwnCode, SceneInfo
from gdviz.config.edits import Edits
from gdviz.config.settings import MOST_SECONDS, Settings
from gdviz.config.themes import Color, Theme, theme_named
from gdviz.errors import GdvizError
from gdviz.experiments.study import Study
from gdviz.graphics.mathtext import check_formulas
from gdviz.narration.quotes import own_caption
from gdviz.phrases import Phrase, plain
from gdviz.rendering.camera import PanelCamera
from gdviz.rendering.compositor import Compositor
from gdviz.rendering.fingerprints import fingerprint, of_a_scene
from gdviz.rendering.isolation import Isolation
from gdviz.rendering.own_scenes import run_own_code
from gdviz.rendering.player import Player
from gdviz.rendering.scene import DescentScene, compare, stage
from gdviz.storyboard.pacing import stretches
from gdviz.storyboard.speech import Sentences, Speech

_drawn: deque["weakref.ref[Frames]"] = deque(maxlen=2)
"""Only the latest scenes keep their pixels. A transparent clip draws two in turn."""


@dataclass(frozen=True)
class SceneJob:
    """All that is needed to build a scene: once, or for a slider once for each study."""

    info: SceneInfo
    settings: Settings
    studies: list[Study]
    edits: Edits = field(default_factory=Edits)
    given: frozenset[str] = frozenset()
    """The names of the settings that the user chose."""
    speech: Mapping[str, Speech] = field(default_factory=dict)
    """By the id of its beat."""
    background: Color | None = None
    """In place of the theme's."""

    @property
    def theme(self) -> Theme:
        theme = theme_named(self.settings.theme)
        return replace(theme, colors={**theme.colors, "background": self.background or theme["background"]})

    def camera(self) -> PanelCamera:
        (width, height), background = self.settings.pixels, self.theme["background"]
        return PanelCamera(
            pixel_width=width,
            pixel_height=height,
            frame_rate=self.settings.frame_rate,
            background_color=ManimColor.from_rgb(background),
        )

    def _new_scene(self) -> DescentScene:
        info = self.info
        kind = info.own_class or getattr(import_module(f"gdviz.scenes.{info.module}"), info.class_name)
        return cast(
            DescentScene,
            kind(settings=self.settings, renderer=Player(camera_class=self.camera), random_seed=0),
        )

    def scenes(self) -> list[DescentScene]:
        with Isolation(self.settings.frame_rate):
            scenes = [self._new_scene() for _ in self.studies]
            stage(scenes, self.studies, self.edits, self.speech, self.theme, self.given)
        return scenes

    def own_runs(self) -> Study:
        """Those that were asked for, with any that the scene sets beside them."""
        with Isolation(self.settings.frame_rate):
            compare(scene := self._new_scene(), self.studies[0])
        own = scene.story.study  # A later page may hold its runs, with more beside them.
        pages = (story.study for story in scene.page_stories.values())
        return next(
            (
                each
                for each in pages
                if each.compares and not own.compares and each.runs[0].trace is own.runs[0].trace
            ),
            own,
        )

    def afresh(self) -> "SceneJob":
        """With the user's file run again, in case its animations have changed a mobject that it holds."""
        return replace(self, info=run_own_code(self.info.own_code)) if self.info.own_code else self


def frames_of(job: SceneJob) -> list["Frames"]:
    return [_frames(job, index, scene) for index, scene in enumerate(job.scenes())]


def _frames(job: SceneJob, index: int, scene: DescentScene) -> "Frames":
    plays = any(timed.beat.play for timed in scene.storyboard.beats)
    kind = AnimatedFrames if plays or scene.mobjects or _overrides_construct(scene) else Frames
    return kind(job, index, scene)


def _overrides_construct(scene: DescentScene) -> bool:
    return any(
        getattr(type(scene), name) is not getattr(DescentScene, name) for name in ("setup", "construct")
    )


class Frames:
    """The frames of a scene that has only panels. Each comes straight from the storyboard."""

    def __init__(self, job: SceneJob, index: int, scene: DescentScene) -> None:
        self._job, self._index, self.scene, self.settings = job, index, scene, job.settings
        self.timeline = timeline = scene.storyboard.timeline
        self.frame_count, self.captions = timeline.frame_count, timeline.captions
        self.utterances, self.moves = timeline.utterances, timeline.moves
        self.study = job.studies[index]
        """The runs that were asked for, before the scene's comparisons."""
        self.notes = scene.storyboard.script.notes
        self.stretches = timeline.stretches

    @cached_property
    def _compositor(self) -> Compositor:
        return Compositor(cast(PanelCamera, self.scene.camera))

    @cached_property
    def lines(self) -> dict[str, Sentences]:
        """What is said under each caption, by its id."""
        from gdviz.narration.speaking import own_speech, speech_of  # A silent clip need not import num2words.

        edits, lines = self._job.edits, {}
        for passage in self.scene.storyboard.script.passages:
            story = self.scene.story_of(passage.page)
            if passage.continues:
                continue
            if (edit := edits.beats.get(passage.id)) and edit.speech is not None:
                words = own_caption(edit.speech, story.each[passage.beat.run or 0], math=edits.math)
                lines[passage.id] = own_speech(check_formulas(words), story.language)
            elif edit and edit.caption is not None:
                lines[passage.id] = speech_of(replace(passage, phrase=passage.usual_phrase or ()), story)
            else:
                lines[passage.id] = speech_of(passage, story)
        return lines

    def true_numbers(self, name: str) -> list[str]:
        """In words, what the line with this id could quote of its run."""
        from gdviz.narration.speaking import true_numbers

        passages = (each for each in self.scene.storyboard.script.passages if each.id == name)
        return [text for each in passages for text in true_numbers(each, self.scene.story_of(each.page))]

    def with_speech(self, speech: Mapping[str, Speech]) -> "Frames":
        """The same scene, timed to this speech."""
        return self._with(speech=speech)

    def at_size(self, size: tuple[int, int]) -> "Frames":
        """The same scene, composed for another frame."""
        return self._with(settings=replace(self.settings, size=size))

    def on_background(self, color: Color) -> "Frames":
        return self._with(background=color)

    def _with(self, **changes: Any) -> "Frames":
        job = replace(self._job.afresh(), **changes)
        return _frames(job, self._index, job.scenes()[self._index])

    @property
    def seconds(self) -> float:
        return self.frame_count / self.settings.frame_rate

    @cached_property
    def _fingerprint(self) -> str | None:
        if (job := self._job).info.own_class:
            return None
        return fingerprint(
            [of_a_scene(self.scene, job.studies, job.theme, job.given), self._index, job.edits.hide_panels]
        )

    def shows(self, frames: range) -> str | None:
        """A text that is the same for any frames that look the same as these, if that can be told."""
        return self._fingerprint and fingerprint([self._fingerprint, *self.timeline.states_as_text(frames)])

    @property
    def beats(self) -> dict[str, range]:
        """The `moves`, in which a very short clip joins some beats, with an entry for those too."""
        beats, latest = dict[str, range](), range(self.frame_count)
        for passage in reversed(self.scene.storyboard.script.passages):
            beats[passage.id] = latest = self.moves.get(passage.id, latest)
        beats = dict(reversed(beats.items())) | self.moves
        return dict(sorted(beats.items(), key=lambda item: item[1].start))

    def telling_frames(self, count: int) -> list[int]:
        """So many frames that sum the clip up, for a contact sheet."""
        return self.timeline.telling_frames(count)

    def draw(self, frame: int) -> tuple[Pixels, bool]:
        """A frame's RGBA pixels, which the next call overwrites, and whether they changed."""
        if weakref.ref(self) not in _drawn:
            if len(_drawn) == _drawn.maxlen and (oldest := _drawn[0]()):
                oldest._release_pixels()
            _drawn.append(weakref.ref(self))
        return self._draw(frame)

    def _release_pixels(self) -> None:
        vars(self).pop("_compositor", None)
        cast(PanelCamera, self.scene.camera).release_pixels()

    def _draw(self, frame: int) -> tuple[Pixels, bool]:
        self.scene.picture.frame = frame
        changed = self._compositor.refresh(self.scene.picture)
        return self._compositor.camera.pixel_array, changed

    def __reduce__(self) -> tuple[Callable[..., "Frames"], tuple[Any, ...]]:
        """A worker gets the scene's code and its recorded runs, and builds the scene again."""
        return _rebuild, (self._job.info.own_code, self._packed_job, self._index)

    @cached_property
    def _packed_job(self) -> bytes:
        return bytes(cloudpickle.dumps(replace(self._job, info=SceneInfo(self._job.info.name))))


@lru_cache(maxsize=2)  # A title card needs the scenes on both sides of it.
def _rebuild(own_code: OwnCode | None, packed_job: bytes, index: int) -> Frames:
    # The code is run first, because the job may hold objects of modules that it imports.
    info = run_own_code(own_code) if own_code else None
    job: SceneJob = pickle.loads(packed_job)
    job = replace(job, info=info or job.info)
    return _frames(job, index, job.scenes()[index])


class AnimatedFrames(Frames):
    """The frames of a scene with Manim animations. To go back, it plays a new scene from the start."""

    def __init__(self, job: SceneJob, index: int, scene: DescentScene) -> None:
        super().__init__(job, index, scene)
        self._playing, self._showed_only_panels = scene, False
        self._abandon = weakref.finalize(self, self._player.abandon)
        if _overrides_construct(scene):
            self._measure()

    @property
    def _player(self) -> Player:
        return cast(Player, self._playing.renderer)

    @cached_property
    def _compositor(self) -> Compositor:
        with Isolation():
            return Compositor(self._job.camera())

    def _measure(self) -> None:
        """Play `construct` through, to learn its length and where the storyboard falls in it."""
        player, fps = self._player, self.settings.frame_rate
        if player.run_to(self._playing, self.frame_count + MOST_SECONDS * fps):
            raise GdvizError(
                f"the scene's own animations last over the limit of {MOST_SECONDS} seconds. Shorten them."
            )
        if player.frame < 0:
            raise GdvizError("the scene's construct plays nothing. Call super().construct() in it.")
        self.frame_count, starts = player.frame + 1, player.storyboard_starts
        own = [self.timeline.frames_before(timed.start) for timed in self.scene.storyboard.beats]
        beat_starts = [*player.play_starts, *(start + frame for start in starts for frame in own)]
        self.stretches = stretches(self.frame_count, fps, beat_starts)
        cues: list[tuple[float, float, Phrase]] = [
            (start / fps + begin, start / fps + end, words)
            for start in starts
            for begin, end, words in self.captions
        ]
        cues += [
            (cue.start.total_seconds(), cue.end.total_seconds(), plain(" ".join(cue.content.split())))
            for cue in player.file_writer.subcaptions
        ]
        self.captions = sorted(cues, key=lambda cue: cue[0])
        self.utterances = [each.later(start / fps) for start in starts for each in self.utterances]
        self.moves = self._with_own_moves(starts)
        if player.file_writer.includes_sound:
            self.notes += ("the scene's own sounds are left out. For speech, use --narrate or --recordings.",)
        self._start_again()

    def _with_own_moves(self, starts: list[int]) -> dict[str, range]:
        """What it plays before and after its storyboard makes one move each."""
        first = starts[0] if starts else self.frame_count
        own = {
            name: range(first + move.start, first + move.stop) for name, move in self.moves.items() if starts
        }
        moves = {
            "before": range(first),
            **own,
            "after": range(first + self.timeline.frame_count, self.frame_count),
        }
        return {name: move for name, move in moves.items() if move}

    def _start_again(self) -> None:
        self._abandon()
        self._playing = self._job.afresh().scenes()[self._index]
        self._abandon = weakref.finalize(self, self._player.abandon)

    def telling_frames(self, count: int) -> list[int]:
        if not _overrides_construct(self.scene):
            return super().telling_frames(count)
        return [(self.frame_count - 1) * number // count for number in range(1, count + 1)]

    def _release_pixels(self) -> None:
        super()._release_pixels()
        cast(PanelCamera, self._playing.camera).release_pixels()

    def _draw(self, frame: int) -> tuple[Pixels, bool]:
        if frame < self._player.frame:
            self._start_again()
        scene, panels = self._playing, self._compositor.camera
        if not self._player.run_to(scene, frame):
            raise GdvizError(
                "the scene does not last equally long each time it is played. Seed what is random in it."
            )
        camera = cast(PanelCamera, scene.camera)
        mobjects = camera.get_mobjects_to_display([*scene.mobjects, *scene.foreground_mobjects])
        showed_only_panels, self._showed_only_panels = self._showed_only_panels, False
        # Where the picture lies under all else, only its panels that changed have to be painted again.
        if (
            mobjects[:1] == [scene.picture]
            and scene.picture.is_untouched
            and camera.background_color == panels.background_color
        ):
            changed = self._compositor.refresh(scene.picture)
            if not (mobjects := mobjects[1:]):
                self._showed_only_panels = True
                return panels.pixel_array, changed or not showed_only_panels
            camera.set_pixel_array(panels.pixel_array)
        else:
            camera.reset()
        camera.capture_mobjects(mobjects, include_submobjects=False)
        return camera.pixel_array, True
