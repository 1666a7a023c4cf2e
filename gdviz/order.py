"""What is asked for: a scene, or a recipe, with flags laid over it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeVar

from gdviz.catalog import SceneInfo, scene_info
from gdviz.choices import Choices
from gdviz.errors import GdvizError, NoEffect
from gdviz.experiment import Study, perform
from gdviz.files import digest, home_expanded
from gdviz.optim.batching import RANDOM_ORDERS
from gdviz.optim.rules import RULES
from gdviz.own_scenes import read_own_scene
from gdviz.recipes import Recipe
from gdviz.recipes.reading import RECIPE_SUFFIXES, read_recipe
from gdviz.settings import (
    OF_THE_FILES,
    OF_THE_PROBLEM,
    SUITED_TO_THE_PROBLEM,
    RunSettings,
    Settings,
    flag,
    for_scene,
    laid_over,
    named_files,
    scene_defaults,
    sound,
)

Target = str | PathLike[str]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Order:
    info: SceneInfo
    recipe: Recipe
    """What the target holds. For a scene's name it is empty."""
    flags: dict[str, Any]
    withheld: dict[str, str] = field(default_factory=dict)
    """Settings of the recipe that the flags leave without effect, each with a note or none."""

    def _from_recipe(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name not in self.withheld}

    @cached_property
    def given(self) -> dict[str, Any]:
        return laid_over(self._from_recipe(self.recipe.given), self.flags)

    @property
    def changes(self) -> dict[str, Any]:
        """The flags that differ from the recipe."""
        held = (self.recipe.defaults or {}) | self.recipe.given
        for name, path in named_files(self.flags).items():
            if self.recipe.digests.get(name, digest(path)) != digest(path):
                held.pop(name, None)
        return {name: value for name, value in self.flags.items() if held.get(name, False) != value}

    @cached_property
    def settings(self) -> Settings:
        if self.recipe.defaults is None:
            return for_scene(self.given, self.info)
        defaults = self._from_recipe(self.recipe.defaults)
        if self.changes.keys() & OF_THE_PROBLEM:
            afresh = {*OF_THE_PROBLEM, *SUITED_TO_THE_PROBLEM, "orbit"}
            defaults = {name: value for name, value in defaults.items() if name not in afresh}
            defaults |= {
                name: value for name, value in scene_defaults(self.given, self.info).items() if name in afresh
            }
        only_gif = [values.get("format") == ("gif",) for values in (self.given, self.recipe.given)]
        if self.given.get("draft") or only_gif[0] != only_gif[1]:
            defaults = {name: value for name, value in defaults.items() if name not in ("size", "fps")}
        return for_scene(self.given, self.info, defaults)

    def without_its_files(self) -> "Order":
        """Without what the recipe says of the files to write."""
        return replace(self, withheld=self.withheld | dict.fromkeys(OF_THE_FILES, ""))

    def perform(self) -> Study:
        study = perform(self.settings, self.info, Choices(self.recipe.derived))
        return replace(study, notes=(*filter(None, self.withheld.values()), *study.notes))

    def attempt(self, work: Callable[["Order"], Result]) -> Result:
        """Do some work, without what the recipe holds and the flags have made idle."""
        try:
            return work(self)
        except NoEffect as misfit:
            idle = {
                name: f"left out the recipe's {flag(name)}, which now has no effect." * (name in self.given)
                for name in misfit.settings
                if name not in self.flags and name not in self.withheld
                if (self.changes if name in self.given else name in (self.recipe.defaults or {}))
            }
            if not idle:
                raise
            return replace(self, withheld=self.withheld | idle).attempt(work)

    def record(self, study: Study, orbit: float | None) -> Recipe:
        """The recipe of what was made. `orbit` is None if nothing could turn."""
        settings, noisy = self.settings, any(run.is_noisy for run in study.runs)
        effective = {
            setting.name: getattr(settings, setting.name)
            for setting in fields(Settings)
            if setting.name not in self.info.ignores or setting.name in self.info.defaults
            if not (study.problem.is_function and setting.metadata.get("of_data"))
        }
        in_use = {
            "huber_delta": "huber" in (settings.loss, settings.metric),
            "order": noisy,
            "seed": noisy and settings.value("order") in RANDOM_ORDERS,
        }
        rules = [RULES[name] for name in settings.optimizer if name in RULES]
        in_use |= {each.name: True for rule in rules for each in fields(rule)}
        effective |= {name: settings.value(name) for name, used in in_use.items() if used}
        effective |= {} if settings.draft else {"size": settings.pixels, "fps": settings.frame_rate}
        defaults = {
            name: value
            for name, value in (effective | {"orbit": orbit}).items()
            if name not in self.given and value not in (None, (), "") and value is not False
        }
        return Recipe(
            self.info.target, self.given, defaults, study.problem.choices.made, captions=self.recipe.captions
        )


def read_order(target: Target | None, given: Mapping[str, Any], kind: type[RunSettings]) -> Order:
    flags = sound(given, kind)
    if target is None:
        return Order(SceneInfo(), Recipe(""), flags)
    path = home_expanded(target)
    if (suffix := path.suffix.lower()) == ".npz":
        raise GdvizError(f"a trace holds no data to draw it over. Name a scene, and add --path {path.name}.")
    if suffix not in RECIPE_SUFFIXES:
        info = read_own_scene(path) if suffix == ".py" else scene_info(fspath(target))
        return Order(info, Recipe(info.name), flags)
    recipe = read_recipe(path)
    if lacking := [name for name in recipe.lacks if name not in flags]:
        raise GdvizError(
            f"{path.name} was made with {' and '.join(lacking)} from a Python program, which a recipe cannot "
            f"hold. Pass {lacking[0]}= to gdviz.render again."
        )
    return Order(scene_info(recipe.scene), _with_its_files(recipe, flags), flags)


def _with_its_files(recipe: Recipe, flags: dict[str, Any]) -> Recipe:
    """The recipe, with each file where it is now: in its place, beside it, or in the working folder."""
    assert recipe.source is not None
    given, source, offered = dict(recipe.given), recipe.source.name, named_files(flags)
    for name, path in named_files(recipe.given).items():
        wanted = recipe.digests.get(name)
        if name in offered:
            # The same table in another place, or brought up to date, keeps its choice of columns.
            if offered[name].name == path.name or (wanted and digest(offered[name]) == wanted):
                given[name] = flags[name]
        elif wanted and name in laid_over(given, flags) and name not in flags:
            places = (path, recipe.source.parent / path.name, Path.cwd() / path.name)
            if found := next((place for place in places if digest(place) == wanted), None):
                given[name] = str(found)
            elif changed := next((place for place in places if place.is_file()), None):
                raise GdvizError(
                    f"{path.name} has changed since {source} was made. To use it as it is now, "
                    f"give {flag(name)} with its path, {changed}."
                )
            else:
                raise GdvizError(
                    f"{source} needs the file {path.name}, and {path} is missing. "
                    f"Put it beside {source}, or give {flag(name)} with its path."
                )
    return replace(recipe, given=given)
