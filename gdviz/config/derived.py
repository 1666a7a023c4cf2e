"""The values that gdviz works out for a run: its scaling, start, η and length. A recipe holds each twice.

Under a key of all the run's settings it gives the same clip again, whatever a later release would choose.
Under a key of only what it depends on, it is kept when another setting changes.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from hashlib import sha256
from typing import Any, TypeVar

import numpy as np

from gdviz.config.parsers import is_supplied
from gdviz.config.settings import KEPT_BY_RECIPES, RunSettings, named_files, with_files
from gdviz.files import digest

Value = TypeVar("Value")
Derived = Mapping[str, Mapping[str, Any]]
"""Values by name, under the key of the settings that they were worked out for."""

_NOT_OF_THE_RUN = ("unit", "row_name", *KEPT_BY_RECIPES)
_OF_THE_MODEL = ("model", "degree", "hidden", "activation", "output_activation", "intercept", "hold")
_OF_THE_LOSS = (*_OF_THE_MODEL, "scale", "validation", "loss", "huber_delta", "l1", "l2")


def _depends_on(name: str, settings: RunSettings) -> tuple[str, ...]:
    """The settings, besides the table or the function, for which a value has to be worked out again."""
    # Runs of several batch sizes take different numbers of steps, to see the same rows.
    sizes = ("batch_size",) if len(settings.batch_size) > 1 else ()
    return {
        "scale": ("model", "scale"),
        "start": (*_OF_THE_MODEL, *(["seed"] if settings.model == "network" else [])),
        "eta": (*_OF_THE_LOSS, "optimizer", "eta"),
        "steps": (*_OF_THE_LOSS, "optimizer", "stop_loss", "stop_change", "stop_gradient", *sizes),
    }[name]


def _not_at_default(settings: RunSettings, names: Iterable[str]) -> dict[str, Any]:
    """Keys omit defaults, so that a release can add a setting and keep them."""
    return {
        name: value[0] if name == "loss" and len(value) == 1 else value  # As saved recipes have hashed it.
        for name, setting in ((name, RunSettings.__dataclass_fields__[name]) for name in names)
        if (value := getattr(settings, name)) not in (setting.default, setting.metadata.get("implied"))
    }


def _hash(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:8]


def key_of(settings: RunSettings) -> str:
    values = _not_at_default(
        settings, (setting.name for setting in fields(RunSettings) if setting.name not in _NOT_OF_THE_RUN)
    )
    values = with_files(values, {name: digest(path) for name, path in named_files(values).items()})
    return _hash(sorted(values.items()))


@dataclass(frozen=True)
class DerivedValues:
    earlier: Derived = field(default_factory=dict)
    """A recipe's, by all the settings."""
    earlier_kept: Derived = field(default_factory=dict)
    """A recipe's, by what each depends on."""
    subject: object = None
    """A hash of the table's numbers, or the function."""
    made: dict[str, dict[str, Any]] = field(default_factory=dict)
    kept: dict[str, dict[str, Any]] = field(default_factory=dict)
    carried_over: set[str] = field(default_factory=set)
    """The names of the values that were worked out for other settings."""

    @property
    def was_scaled(self) -> bool:
        """Whether gdviz chose to scale anything in the recipe's clip."""
        return any(entry.get("scale", "none") != "none" for entry in self.earlier_kept.values())

    @property
    def holds_no_scaling(self) -> bool:
        """A recipe before format 3 does not, so its η suits only the scaling that was chosen then."""
        return bool(self.earlier and not self.earlier_kept)

    def value_for(
        self, settings: RunSettings, name: str, shape: tuple[int, ...], work_out: Callable[[], Value]
    ) -> Value:
        """The recipe's value for these very settings, if it has one."""
        key = key_of(settings)
        value: Any = {**self.earlier.get(key, {}), **self.made.get(key, {})}.get(name)
        chosen: Value = work_out() if value is None or np.shape(value) != shape else value
        self.made.setdefault(key, {})[name] = chosen
        return chosen

    def recall(self, settings: RunSettings, name: str, part: object = "") -> Any:
        """The recipe's value, if nothing that it depends on has changed. `part` names a scene's runs."""
        value = self.earlier_kept.get(self._key(settings, name, part), {}).get(name)
        if value is not None:
            self.carried_over.add(name)
        return value

    def keep(self, settings: RunSettings, name: str, value: Any, part: object = "") -> None:
        if key := self._key(settings, name, part):
            self.kept.setdefault(key, {}).setdefault(name, value)

    def _key(self, settings: RunSettings, name: str, part: object) -> str:
        """Empty if it rests on an object from Python, as nothing tells whether the next is the same one."""
        values = _not_at_default(settings, _depends_on(name, settings))
        if any(map(is_supplied, (self.subject, *values.values()))):
            return ""
        return _hash((self.subject, part, sorted(values.items())))
