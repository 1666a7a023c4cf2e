"""What is asked for: a scene, or a recipe, with flags laid over it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, TypeVar

from gdviz.config.catalog import SceneInfo
from gdviz.config.derived import DerivedValues
from gdviz.config.recipes import Recipe
from gdviz.config.settings import (
    OF_THE_FILES,
    OF_THE_PROBLEM,
    SUITED_TO_THE_PROBLEM,
    Settings,
    flag,
    for_scene,
    merge,
    named_files,
    scene_defaults,
)
from gdviz.errors import NoEffect
from gdviz.experiments.study import Study, run_experiment
from gdviz.files import digest
from gdviz.optim.batching import RANDOM_ORDERS
from gdviz.optim.rules import RULES

Result = TypeVar("Result")


@dataclass(frozen=True)
class Request:
    info: SceneInfo
    recipe: Recipe
    """What the target holds. For a scene's name it is empty."""
    flags: dict[str, Any]
    ignored: dict[str, str] = field(default_factory=dict)
    """Settings of the recipe that the flags leave without effect, each with a note or none."""

    def _from_recipe(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name not in self.ignored}

    @cached_property
    def given(self) -> dict[str, Any]:
        return merge(self._from_recipe(self.recipe.given), self.flags)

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

    def without_its_files(self) -> "Request":
        """Without what the recipe says of the files to write."""
        return replace(self, ignored=self.ignored | dict.fromkeys(OF_THE_FILES, ""))

    def run_experiment(self) -> Study:
        study = run_experiment(self.settings, self.info, DerivedValues(self.recipe.derived))
        return replace(study, notes=(*filter(None, self.ignored.values()), *study.notes))

    def attempt(self, work: Callable[["Request"], Result]) -> Result:
        """Do some work, without what the recipe holds and the flags have made idle."""
        try:
            return work(self)
        except NoEffect as misfit:
            idle = {
                name: f"left out the recipe's {flag(name)}, which now has no effect." * (name in self.given)
                for name in misfit.settings
                if name not in self.flags and name not in self.ignored
                if (self.changes if name in self.given else name in (self.recipe.defaults or {}))
            }
            if not idle:
                raise
            return replace(self, ignored=self.ignored | idle).attempt(work)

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
            self.info.target, self.given, defaults, study.problem.derived.made, captions=self.recipe.captions
        )
