"""The Manim scene that every gdviz scene extends."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np
from manim import Animation, ManimColor, Mobject, Scene, config, linear

from gdviz.arrays import Pixels
from gdviz.catalog import SceneInfo
from gdviz.errors import GdvizError
from gdviz.experiment import Run, perform
from gdviz.locales import language
from gdviz.notation import Notation
from gdviz.settings import Settings, read_settings
from gdviz.story import Story, quotable
from gdviz.timeline import Beat, Timeline
from gdviz.views.camera import PanelCamera
from gdviz.views.footer import Footer
from gdviz.views.geometry import Box
from gdviz.views.header import Header
from gdviz.views.layout import Layout, panel_classes, place
from gdviz.views.panel import Panel, Stage
from gdviz.views.theme import SHORT_SIDE, THEMES


class DescentScene(Scene):
    """A layout of panels and a script of beats, both worked out from a run.

    `gdviz render` asks it for frames by number. Under `manim render` it plays the same frames,
    with its own defaults and at Manim's size and rate.
    """

    defaults: ClassVar[dict[str, Any]] = {}
    parameters: ClassVar[tuple[int, ...]] = ()
    features: ClassVar[tuple[int, ...]] = ()
    heading: ClassVar[str] = "descent"
    """The key of what stands at the top when there is no time for captions."""
    orbit: ClassVar[float] = 0
    """The default orbit, if the layout has a panel that turns."""

    def layout(self, story: Story) -> Layout:
        raise NotImplementedError

    def script(self, story: Story) -> Iterator[Beat]:
        raise NotImplementedError

    def __init__(
        self, *manim_arguments: Any, given: tuple[Settings, Run] | None = None, **options: Any
    ) -> None:
        if given is None:
            settings = read_settings({}, self.defaults, Settings)
            run = perform(settings, SceneInfo(type(self).__name__, "", {}, self.parameters, self.features))
            width, height, fps = config.pixel_width, config.pixel_height, config.frame_rate
        else:
            settings, run = given
            (width, height), fps = settings.pixels, settings.frame_rate
        background = ManimColor.from_rgb(THEMES[settings.theme]["background"])
        camera = partial(
            PanelCamera, pixel_width=width, pixel_height=height, frame_rate=fps, background_color=background
        )
        super().__init__(*manim_arguments, **{"camera_class": camera, **options})

        story, notation = Story(run), Notation(run, language(settings.lang), settings.symbol)
        quotes = quotable(notation)
        self.timeline = Timeline(
            self.script(story),
            lambda key: notation.word(f"say.{key}", **quotes),
            np.abs(run.trace.gradient).max(axis=1, initial=0),
            fps=fps,
            duration=settings.duration,
            heading=notation.word(f"heading.{self.heading}"),
        )
        self.panels = self._panels(self.layout(story), notation, settings, width / height)
        self.add(*self.panels)

    def _panels(self, layout: Layout, notation: Notation, settings: Settings, aspect: float) -> list[Panel]:
        classes = list(panel_classes(layout.picture))
        if settings.orbit and not any(panel.turns for panel in classes):
            raise GdvizError("--orbit turns a 3D view, and this clip has none. Leave it out.")
        stage = Stage(
            notation, THEMES[settings.theme], self.orbit if settings.orbit is None else settings.orbit
        )
        self.canvas = Box(0, 0, SHORT_SIDE * max(aspect, 1), SHORT_SIDE * max(1 / aspect, 1))
        room = self.canvas.inset(36, 24, 36, 20)
        header = Header(stage, room, settings.title, (cue.phrase for cue in self.timeline.cues))
        cards = [card for readout in layout.below for card in readout(notation)]
        footer = Footer(stage, room, cards, draws_rows=any(panel.draws_rows for panel in classes))
        middle = room._replace(top=header.box.bottom + 6, bottom=footer.box.top - 6)
        panels = [header, *(panel(stage, box) for panel, box in place(layout.picture, middle)), footer]
        self._openers = [panel for panel in panels if type(panel) in layout.opens_on]
        self._middle = middle
        for panel in panels:
            self._put(panel, panel.box)
        return panels

    def _put(self, panel: Panel, box: Box) -> None:
        unit = self.painter.frame_width / self.canvas.width
        left, top, right, bottom = box
        corners = np.array([[left, top, 0], [right, top, 0], [right, bottom, 0], [left, bottom, 0]])
        panel.set_points((corners - (*self.canvas.centre, 0)) * (unit, -unit, 0))

    def _move_openers(self, aside: float) -> None:
        group, middle = Box.around(panel.box for panel in self._openers), self._middle
        zoom = 1 + (1 - aside) * (min(middle.width / group.width, middle.height / group.height, 1.5) - 1)
        shift = (1 - aside) * np.subtract(middle.centre, group.centre)
        for panel in self._openers:
            corners = (np.reshape(panel.box, (2, 2)) - group.centre) * zoom + group.centre + shift
            self._put(panel, panel.box if aside == 1 else Box(*corners.ravel()))

    @property
    def painter(self) -> PanelCamera:
        assert isinstance(self.camera, PanelCamera)
        return self.camera

    def seek(self, frame: int) -> None:
        moment = self.timeline.moment(frame)
        if self._openers:
            self._move_openers(moment.parts.get("aside", 0.0))
        for panel in self.panels:
            panel.seek(moment)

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


class _Playback(Animation):
    def __init__(self, scene: DescentScene) -> None:
        self._seek, self._frames = scene.seek, scene.timeline.frame_count
        # Manim rounds a run time up to whole frames.
        super().__init__(Mobject(), run_time=(self._frames - 0.5) / scene.timeline.fps, rate_func=linear)

    def interpolate_mobject(self, alpha: float) -> None:
        self._seek(
            min(round(alpha * (self._frames - 0.5)), self._frames - 1) if alpha < 1 else self._frames - 1
        )
