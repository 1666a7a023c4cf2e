"""The Manim scene that every gdviz scene extends."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, ClassVar

from manim import Animation, ManimColor, Mobject, Scene, config, logger

from gdviz.config.catalog import DECLARED, SceneInfo
from gdviz.config.recipes import Recipe
from gdviz.config.resolver import Request
from gdviz.config.settings import Settings
from gdviz.config.themes import theme_named
from gdviz.experiments.experiment import run_experiment
from gdviz.narration.story import Story
from gdviz.panels.layout import Layout
from gdviz.rendering.camera import PanelCamera
from gdviz.rendering.mobjects import PictureMobject
from gdviz.rendering.playback import play_storyboard
from gdviz.rendering.staging import stage
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.compiling import Storyboard


class DescentScene(Scene):
    """Comparisons, layouts of panels, and a script of beats, which are asked for in that order.

    Under `manim render` it has its own defaults, and Manim's size and rate. `SceneInfo` explains the
    fields before `heading`.
    """

    defaults: ClassVar[dict[str, Any]] = {}
    parameters: ClassVar[tuple[int, ...]] = ()
    features: ClassVar[tuple[int, ...]] = ()
    compares: ClassVar[bool | tuple[str, ...]] = True
    needs_data: ClassVar[bool] = False
    ignores: ClassVar[tuple[str, ...]] = ()
    shows_more_by_loss: ClassVar[bool] = False
    predicts: ClassVar[bool] = False
    models: ClassVar[tuple[str, ...]] = ("linear",)
    starts_askew: ClassVar[bool] = False
    shows_arithmetic: ClassVar[bool] = False
    heading: ClassVar[str] = "descent"
    """The key of what stands at the top when there is no time for captions."""

    # `staging` fills these in, from the top down.
    story: Story
    page_stories: dict[str, Story]
    layouts: dict[str, Layout]
    storyboard: Storyboard
    picture: PictureMobject

    def comparisons(self, story: Story) -> Story | Mapping[str, Story | None]:
        """The runs that the scene shows, given those that were asked for.

        They can be given by page. The first are then the scene's own, and a page with None is left out.
        """
        return story

    def layout(self, story: Story) -> Layout | dict[str, Layout]:
        """One layout, or one for each page that the script turns to."""
        raise NotImplementedError

    def script(self, story: Story) -> Iterator[Beat]:
        raise NotImplementedError

    def story_of(self, page: str) -> Story:
        return self.page_stories.get(page, self.story)

    def construct(self) -> None:
        play_storyboard(self, self.storyboard.timeline, self.picture)

    def __init__(self, *manim_arguments: Any, settings: Settings | None = None, **options: Any) -> None:
        """gdviz passes `settings`, and stages the scene afterwards. Manim passes none."""
        if settings is not None:
            self.settings = settings
            super().__init__(*manim_arguments, **options)
            return
        info = SceneInfo(type(self).__name__, **{name: getattr(self, name) for name in DECLARED})
        request, study = run_experiment(Request(info, Recipe(), {}))
        self.settings = request.settings
        background = ManimColor.from_rgb(theme_named(self.settings.theme)["background"])
        super().__init__(
            *manim_arguments, **{"camera_class": partial(PanelCamera, background_color=background), **options}
        )
        stage([self], [study])
        for note in self.storyboard.script.notes:
            logger.warning(note)

    def play(self, *animations: Any, **options: Any) -> None:
        # Manim's cache cannot see the run, so it would return a stale video after a change of settings.
        caching, config.disable_caching = config.disable_caching, True
        try:
            super().play(*animations, **options)
        finally:
            config.disable_caching = caching

    def get_moving_mobjects(self, *animations: Animation) -> list[Mobject]:
        return self.get_mobject_family_members()
