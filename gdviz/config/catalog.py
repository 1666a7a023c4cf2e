"""The built-in scenes. Their files are read, not imported, so that listing them needs no Manim."""

import ast
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from gdviz.errors import GdvizError, suggest

SCENE_NAMES = (
    "parabola",
    "overshoot",
    "bowl",
    "plane",
    "bowl-and-fit",
    "losses",
    "slope",
    "gradient",
    "hiker",
    "rates",
    "batches",
    "race",
    "scaling",
    "curve",
    "penalty",
    "logistic",
    "network",
    "backprop",
    "softmax",
    "digits",
    "landscape",
)

EVERY_MODEL = ("linear", "logistic", "network", "polynomial", "penalized")

DECLARED = (
    "defaults",
    "parameters",
    "features",
    "compares",
    "needs_data",
    "ignores",
    "shows_more_by_loss",
    "predicts",
    "models",
    "starts_askew",
    "shows_arithmetic",
    "figure",
    "varies",
    "reads",
)
"""The attributes of a scene's class that `SceneInfo` takes over."""


class OwnCode(NamedTuple):
    path: Path
    text: str


@dataclass(frozen=True)
class SceneInfo:
    """What a scene's class declares, in literals."""

    name: str = "trace"
    summary: str = ""
    defaults: dict[str, Any] = field(default_factory=dict)
    parameters: tuple[int, ...] = ()
    """How many descended parameters the scene can draw; empty for any number."""
    features: tuple[int, ...] = ()
    compares: bool | tuple[str, ...] = True
    """Whether it takes several runs, or the settings in which they may differ."""
    needs_data: bool = False
    """Whether it cannot draw a function."""
    ignores: tuple[str, ...] = ()
    """Settings that have no effect on it."""
    shows_more_by_loss: bool = False
    """Whether it takes more features than it has axes for, and then shows only the loss."""
    predicts: bool = False
    """Whether it takes --predict."""
    models: tuple[str, ...] = (*EVERY_MODEL, "losses", "classes", "outputs")
    """The kinds that it can draw. The last three are several losses, a softmax, and several columns of y."""
    starts_askew: bool = False
    """Whether a classifier starts from a poor boundary, and not from zero, if the run is left to gdviz."""
    shows_arithmetic: bool = False
    """Whether it works a network's step by hand, which only a tiny network allows."""
    figure: str = ""
    """The kind of figure that `gdviz plot` draws of it, if that is not its loss landscape."""
    varies: str = ""
    """The setting of which it adds other values to a lone run. A figure adds them only if none was given."""
    reads: str = "table"
    """Or "images", a table whose rows are square images; or "training", a file of a `Recorder` as --path."""
    own_class: type | None = None
    own_code: OwnCode | None = None
    """The scene itself and its code, if it comes from the user's file."""

    def is_about(self, setting: str) -> bool:
        """Whether it compares values of a model's `degree` or `l2`, and nothing else."""
        return isinstance(self.compares, tuple) and setting in self.compares

    def for_features(self, count: int) -> "SceneInfo":
        """What it can draw of a model with so many terms."""
        is_beyond = self.shows_more_by_loss and count > max(self.parameters, default=count)
        return replace(self, parameters=()) if is_beyond else self

    @property
    def needs_many_classes(self) -> bool:
        return self.defaults.get("output_activation") == "softmax"

    @property
    def adds_runs(self) -> bool:
        """Whether it may have `comparisons`, which can be told without importing Manim."""
        return self.own_class is not None or "def comparisons" in self.source

    @property
    def target(self) -> str:
        return f"{self.name}.py" if self.own_code else self.name

    @property
    def module(self) -> str:
        return self.name.replace("-", "_")

    @property
    def source(self) -> str:
        return files("gdviz.scenes").joinpath(f"{self.module}.py").read_text(encoding="utf-8")

    @property
    def class_name(self) -> str:
        return self.name.title().replace("-", "")


@cache
def _class_of(name: str) -> ast.ClassDef:
    return next(node for node in ast.parse(SceneInfo(name).source).body if isinstance(node, ast.ClassDef))


def scene_info(name: str) -> SceneInfo:
    if (wanted := str(name).lower().replace("_", "-")) not in SCENE_NAMES:
        raise GdvizError(f"'{name}' is not a scene. {suggest(wanted, SCENE_NAMES)}")
    scene = _class_of(wanted)
    declared = {
        ast.unparse(node.targets[0]): ast.literal_eval(node.value)
        for node in scene.body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in DECLARED
    }
    return SceneInfo(wanted, ast.get_docstring(scene) or "", **{"models": ("linear",), **declared})
