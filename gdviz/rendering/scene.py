"""The Manim scene that every gdviz scene extends."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from manim import Animation, ManimColor, Mobject, Scene, config, linear

from gdviz.arrays import Array, Pixels
from gdviz.config.catalog import DECLARED, SceneInfo
from gdviz.config.settings import Settings, for_scene
from gdviz.errors import NoEffect
from gdviz.experiments.study import Study, run_experiment
from gdviz.graphics.geometry import Box
from gdviz.graphics.theme import THEMES, canvas_size
from gdviz.narration.languages import language
from gdviz.narration.quotes import own_caption, quotable
from gdviz.narration.story import Story
from gdviz.panels.header import Header
from gdviz.panels.layout import Layout
from gdviz.panels.page import Page
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Stage
from gdviz.phrases import Phrase
from gdviz.rendering.camera import PanelCamera
from gdviz.storyboard.beats import Beat, in_time_with, passages, reworded
from gdviz.storyboard.pacing import natural_duration
from gdviz.storyboard.timeline import Timeline

_DEGREE_PIXELS_A_TURN = 80
"""At 1080 pixels a view turns 0.07° at a time or more, which moves the rim of a bowl half a pixel."""


class DescentScene(Scene):
    """Layouts of panels and a script of beats, all worked out from the runs.

    `gdviz render` asks it for frames by number. Under `manim render` it plays the same frames,
    with its own defaults and at Manim's size and rate. `SceneInfo` explains the first six fields.
    """

    defaults: ClassVar[dict[str, Any]] = {}
    parameters: ClassVar[tuple[int, ...]] = ()
    features: ClassVar[tuple[int, ...]] = ()
    compares: ClassVar[bool] = True
    needs_data: ClassVar[bool] = False
    ignores: ClassVar[tuple[str, ...]] = ()
    heading: ClassVar[str] = "descent"
    """The key of what stands at the top when there is no time for captions."""
    orbit: ClassVar[float] = 0
    """The default orbit, if a layout has a panel that turns."""

    def cast(self, story: Story) -> Story:
        """The runs that the scene is about, given those that were asked for."""
        return story

    def layout(self, story: Story) -> Layout | dict[str, Layout]:
        """One layout, or one for each page that the script turns to."""
        raise NotImplementedError

    def script(self, story: Story) -> Iterator[Beat]:
        raise NotImplementedError

    def __init__(
        self,
        *manim_arguments: Any,
        given: tuple[Settings, Study] | None = None,
        captions: Sequence[str] = (),
        **options: Any,
    ) -> None:
        if given is None:
            info = SceneInfo(type(self).__name__, **{name: getattr(self, name) for name in DECLARED})
            settings = for_scene({}, info)
            study = run_experiment(settings, info)
            width, height, self._fps = config.pixel_width, config.pixel_height, config.frame_rate
        else:
            settings, study = given
            (width, height), self._fps = settings.pixels, settings.frame_rate
        background = ManimColor.from_rgb(THEMES[settings.theme]["background"])
        camera = partial(
            PanelCamera,
            pixel_width=width,
            pixel_height=height,
            frame_rate=self._fps,
            background_color=background,
        )
        super().__init__(*manim_arguments, **{"camera_class": camera, **options})

        self.settings, self.canvas = settings, Box(0, 0, *canvas_size(width, height))
        self.asked = Story(study, language(settings.lang), settings.symbol)
        self.story = story = self.cast(self.asked)
        layouts = self.layout(story)
        self.layouts = {"": layouts} if isinstance(layouts, Layout) else layouts
        if settings.orbit and self.turn is None:
            raise NoEffect("--orbit turns a 3D view, and this clip has none. Leave it out.", "orbit")
        self.passages = passages(self.script(story), self._caption)
        if captions:
            self.passages = reworded(self.passages, [own_caption(text, story) for text in captions])
        self.arrange([self])

    @property
    def turn(self) -> float | None:
        """The orbit in use, or None if no panel can turn."""
        if not any(panel.turns for page in self.layouts.values() for panel in page.panel_classes):
            return None
        # A turning function is painted coarsely, to keep it quick; so it turns only when asked to.
        usual = 0 if self.story.run.problem.is_function else self.orbit
        return float(usual if self.settings.orbit is None else self.settings.orbit)

    def arrange(self, family: Sequence["DescentScene"]) -> None:
        """Time the script and lay out the pages, alike in all the scenes that a slider switches between."""
        settings, theme = self.settings, THEMES[self.settings.theme]
        scripts = [in_time_with(scene.passages, [other.passages for other in family]) for scene in family]
        heading = self.story.notation.word(f"heading.{self.heading}")
        timelines = [
            Timeline(
                script,
                partial(_strides, family),
                fps=self._fps,
                duration=settings.duration or max(map(natural_duration, scripts)),
                heading=heading,
                most_turns=abs(self.turn or 0)
                * min(self.painter.pixel_array.shape[:2])
                / _DEGREE_PIXELS_A_TURN,
            )
            for script in scripts
        ]
        self.timeline = timelines[family.index(self)]
        room = self.canvas.inset(36, 24, 36, 20)
        said = (cue.phrase for timeline in timelines for cue in timeline.cues)
        self._header = Header(Stage(self.story, theme), room, settings.title, said, settings.caption_track)
        room = room._replace(top=self._header.box.bottom + 6)
        self._pages = {}
        for name, layout in self.layouts.items():
            peers = [scene.story_of(name) for scene in family if scene is not self and name in scene.layouts]
            stage = Stage(self.story_of(name), theme, self.turn or 0.0, layout.tour, peers, settings.heights)
            self._pages[name] = Page(layout, stage, room)
        self._every_panel = [self._header, *(panel for page in self._pages.values() for panel in page.panels)]
        for panel in self._every_panel:
            self._put(panel, panel.box)
        self.panels: list[Panel] = []
        """Those of the page that is on show."""
        self.clear().add(*self._every_panel)

    @property
    def caption_top(self) -> float | None:
        """Where the room for a caption track begins, as a share of the height; None if captions are drawn."""
        return self._header.caption_top / self.canvas.height if self.settings.caption_track else None

    def story_of(self, page: str) -> Story:
        return self.layouts[page].story or self.story

    def _caption(self, beat: Beat, page: str) -> Phrase:
        story = self.story_of(page).each[beat.run or 0]
        if f"say.{beat.say}" not in story.language.wording:
            return own_caption(beat.say or "", story)
        notation = story.notation
        return notation.word(f"say.{beat.say}", **{**quotable(notation), **beat.quote})

    def _put(self, panel: Panel, box: Box) -> None:
        unit = self.painter.frame_width / self.canvas.width
        panel.set_points((box.corners - self.canvas.centre) @ np.array([[unit, 0, 0], [0, -unit, 0]]))

    @property
    def painter(self) -> PanelCamera:
        assert isinstance(self.camera, PanelCamera)
        return self.camera

    def seek(self, frame: int) -> None:
        frame_state = self.timeline.state_at(frame)
        page = self._pages[frame_state.page]
        self.panels = [self._header, *page.panels]
        for panel in self._every_panel[1:]:
            panel.opacity_on_page = max(1 - frame_state.fade, 1e-6) * (panel in page.panels)
        for panel, box in page.places(frame_state):
            self._put(panel, box)
        for panel in self.panels:
            panel.seek(frame_state)

    def draw(self, frame: int) -> tuple[Pixels, bool]:
        """A frame's RGBA pixels, which the next call overwrites, and whether they changed."""
        self.seek(frame)
        changed = self.painter.refresh(self.panels)
        return self.painter.pixel_array, changed

    def construct(self) -> None:
        # Manim's cache cannot see the run, so it would return a stale video after a change of settings.
        caching, config.disable_caching = config.disable_caching, True
        try:
            self.play(_Playback(self))
        finally:
            config.disable_caching = caching

    def get_moving_mobjects(self, *animations: Animation) -> list[Mobject]:
        return self.get_mobject_family_members()


def _strides(family: Sequence[DescentScene], page: str, run: int | None) -> Array:
    """The lengths of the steps that set the pace on a page: those of the longest run."""
    studies = [scene.story_of(page).study for scene in family if page in scene.layouts]
    runs = [study.lead if run is None else study.runs[min(run, len(study.runs) - 1)] for study in studies]
    chosen = max(runs, key=lambda run: run.trace.steps)
    lengths = np.abs(np.diff(chosen.trace.position, axis=0)).max(axis=1, initial=0)
    return np.ones(len(lengths)) if chosen.is_noisy else np.asarray(lengths)


class _Playback(Animation):
    def __init__(self, scene: DescentScene) -> None:
        self._seek, self._frames = scene.seek, scene.timeline.frame_count
        # Manim rounds a run time up to whole frames.
        super().__init__(Mobject(), run_time=(self._frames - 0.5) / scene.timeline.fps, rate_func=linear)

    def interpolate_mobject(self, alpha: float) -> None:
        self._seek(
            min(round(alpha * (self._frames - 0.5)), self._frames - 1) if alpha < 1 else self._frames - 1
        )
