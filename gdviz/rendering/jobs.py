"""Building a scene under gdviz, from its settings and its recorded runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module

from manim import ManimColor

from gdviz.config.catalog import SceneInfo
from gdviz.config.edits import Edits
from gdviz.config.settings import Settings
from gdviz.config.themes import Color, Theme, theme_named
from gdviz.experiments.study import Study
from gdviz.rendering.camera import PanelCamera
from gdviz.rendering.isolation import Isolation
from gdviz.rendering.own_scenes import run_own_code
from gdviz.rendering.player import Player
from gdviz.rendering.scene import DescentScene
from gdviz.rendering.staging import stage
from gdviz.storyboard.speech import Speech


@dataclass(frozen=True)
class SceneJob:
    """All that is needed to build a scene: once, or for a slider once for each study."""

    info: SceneInfo
    settings: Settings
    studies: list[Study]
    edits: Edits = field(default_factory=Edits)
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

    def scenes(self) -> list[DescentScene]:
        info = self.info
        with Isolation(self.settings.frame_rate):
            kind = info.own_class or getattr(import_module(f"gdviz.scenes.{info.module}"), info.class_name)
            scenes = [
                kind(settings=self.settings, renderer=Player(camera_class=self.camera), random_seed=0)
                for _ in self.studies
            ]
            stage(scenes, self.studies, self.edits, self.speech, self.theme)
        return scenes

    def afresh(self) -> "SceneJob":
        """With the user's file run again, in case its animations have changed a mobject that it holds."""
        return replace(self, info=run_own_code(self.info.own_code)) if self.info.own_code else self
