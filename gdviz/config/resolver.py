"""The one place where settings are resolved: a scene's defaults, a lesson's or a recipe's, then flags."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gdviz.config.catalog import SceneInfo
from gdviz.config.conflicts import Conflict, conflicts_among, no_effect
from gdviz.config.recipes import Recipe
from gdviz.config.settings import (
    OUTPUT_SETTINGS,
    PROBLEM_SETTINGS,
    TUNED_SETTINGS,
    Settings,
    checked,
    flag,
    merge,
    named_files,
)
from gdviz.config.themes import theme_named
from gdviz.data.dataset import Columns
from gdviz.errors import GdvizError
from gdviz.files import digest


@dataclass(frozen=True)
class Request:
    """What is asked of one scene. All its values have been checked one by one."""

    info: SceneInfo
    recipe: Recipe
    """The target's own settings: a recipe's, or those under a lesson's scene. A scene's name has none."""
    flags: dict[str, Any]
    shared: dict[str, Any] | None = None
    """A lesson's settings for all its scenes; None outside a lesson."""
    ignored: dict[str, str] = field(default_factory=dict)
    """The settings that were dropped, each with the reason."""
    notes: tuple[str, ...] = ()

    def _kept(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name not in self.ignored}

    @cached_property
    def given(self) -> dict[str, Any]:
        """What the user set. Flags override a recipe, and a scene overrides what its lesson shares."""
        if self.shared is None:
            return merge(self._kept(self.recipe.given), self.flags)
        return merge(merge(self._kept(self.shared), self.recipe.given), self._kept(self.flags))

    @property
    def changes(self) -> dict[str, Any]:
        """The flags that differ from the recipe."""
        held = (self.recipe.defaults or {}) | self.recipe.given
        for name, path in named_files(self.flags).items():
            if self.recipe.digests.get(name, digest(path)) != digest(path):
                held.pop(name, None)
        return {name: value for name, value in self.flags.items() if held.get(name, False) != value}

    @property
    def columns(self) -> Columns | None:
        """The columns that the recipe remembers, unless its table or the way to split it has changed."""
        is_same_table = "data" in self.recipe.digests and self.given.get("data") == self.recipe.given.get(
            "data"
        )
        is_split_anew = self.changes.keys() & {"separator", "header", "encoding", "worksheet"}
        return self.recipe.columns if is_same_table and not is_split_anew else None

    @cached_property
    def settings(self) -> Settings:
        own = scene_defaults(self.given, self.info)
        return Settings(
            **merge(own if self.recipe.defaults is None else self._recipe_defaults(own), self.given)
        )

    @property
    def input_files(self) -> list[Path]:
        own_code = self.info.own_code
        return [*files_read_for(vars(self.settings)), *([own_code.path] if own_code else [])]

    def _recipe_defaults(self, own: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults that a recipe holds, less those that its changes have outdated."""
        given, defaults = self.given, self._kept(self.recipe.defaults or {})
        if changed := self.changes.keys() & PROBLEM_SETTINGS:
            outdated = {*PROBLEM_SETTINGS, *TUNED_SETTINGS, "orbit"}
            if changed == {"scale"}:  # A start is in the data's units, so it suits any scaling.
                outdated -= {"start", "orbit"}
            defaults = {name: value for name, value in defaults.items() if name not in outdated}
            defaults |= {name: value for name, value in own.items() if name in outdated}
        only_gif = [values.get("format") == ("gif",) for values in (given, self.recipe.given)]
        if given.get("draft") or "short" in self.changes or only_gif[0] != only_gif[1]:
            defaults = {name: value for name, value in defaults.items() if name not in ("size", "fps")}
        # Someone may have typed other data into the recipe.
        is_edited = any(
            given[name] != defaults[name] for name in PROBLEM_SETTINGS & given.keys() & defaults.keys()
        )
        return _without_tuned_numbers(defaults) if is_edited else defaults

    def without_its_files(self) -> "Request":
        """Without what the recipe says of the files to write."""
        return replace(self, ignored=self.ignored | dict.fromkeys(OUTPUT_SETTINGS, ""))

    def is_of_the_users_making(self, conflict: Conflict) -> bool:
        """A scene's own default that has nothing to act on is nobody's mistake."""
        own = scene_defaults(self.given, self.info)
        return not conflict.is_harmless or any(
            name in self.given or name not in own or own[name] != getattr(self.settings, name)
            for name in conflict.settings
        )

    def without(self, conflict: Conflict) -> "Request":
        """Drop the conflict's settings that were not meant for this very clip, or raise it if all were."""
        names = [
            name for name in conflict.settings if name not in self.ignored and self._may_drop(name, conflict)
        ]
        if not names:
            error = GdvizError(conflict.message)
            error.answer = conflict.answer
            raise error
        notes = [
            f"left out the recipe's {flag(name)}, which now has no effect."
            for name in names
            if self.shared is None and name in self.given
        ]
        return replace(
            self, ignored=self.ignored | dict.fromkeys(names, conflict.message), notes=(*self.notes, *notes)
        )

    def _may_drop(self, name: str, conflict: Conflict) -> bool:
        if self.shared is not None:
            return name in self.flags or (name in self.shared and name not in self.recipe.given)
        if name in self.flags or not conflict.is_harmless:
            return False
        # A recipe's setting is dropped only if new flags made it irrelevant; otherwise it is a mistake.
        return bool(self.changes) if name in self.given else name in (self.recipe.defaults or {})


def files_read_for(values: Mapping[str, Any]) -> list[Path]:
    """The files and folders that some settings name, with the font and the logo of their theme."""
    files = list(named_files(values).values())
    with suppress(GdvizError):  # A theme's mistakes are reported where it is used.
        files += theme_named(values.get("theme", "dark")).files
    return files


def resolve(
    request: Request, further_conflicts: Callable[[Settings, SceneInfo], Iterator[Conflict]]
) -> Request:
    """The request with every setting that does not apply dropped, or an error for one that cannot be."""

    def conflicts(request: Request) -> Iterator[Conflict]:
        scene = request.info
        for name in (name for name in request.given if name in scene.ignores):
            yield no_effect(name, f"has no effect on {scene.name}. Leave it out, or use another scene.")
        yield from conflicts_among(request.settings, scene)
        yield from further_conflicts(request.settings, scene)

    # Dropping one setting can leave another with no effect, as dropping --data does to --x.
    while conflict := next(filter(request.is_of_the_users_making, conflicts(request)), None):
        request = request.without(conflict)
    return request


def scene_defaults(values: Mapping[str, Any], scene: SceneInfo) -> dict[str, Any]:
    """The scene's defaults, without its tuned numbers if `values` describe another problem."""
    defaults, complaints = checked(scene.defaults, Settings)
    if complaints:
        raise GdvizError("\n".join(f"{scene.name}'s defaults: {complaint}" for complaint in complaints))
    is_another_problem = any(values[name] != defaults.get(name) for name in PROBLEM_SETTINGS & values.keys())
    return _without_tuned_numbers(defaults) if is_another_problem else defaults


def _without_tuned_numbers(defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Numbers that were chosen for one problem would not suit another."""
    named_eta = all(isinstance(eta, str) for eta in defaults.get("eta", ()))
    return {
        name: value
        for name, value in defaults.items()
        if name not in TUNED_SETTINGS or (name == "eta" and named_eta)
    }
