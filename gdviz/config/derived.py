"""The values that gdviz works out for a run. A recipe keeps them, so that later methods alter no old clip."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from hashlib import sha256
from typing import Any, TypeVar

import numpy as np

from gdviz.config.settings import RunSettings, named_files
from gdviz.files import digest

Value = TypeVar("Value")
Derived = Mapping[str, Mapping[str, Any]]
"""Values by name, under the key of the settings that they were worked out for."""


def key_of(settings: RunSettings) -> str:
    """A hash of the settings. It omits defaults, so that a release can add a setting and keep the hash."""
    values = {
        setting.name: value
        for setting in fields(RunSettings)
        if (value := getattr(settings, setting.name))
        not in (setting.default, setting.metadata.get("implied"))
    }
    values |= {name: digest(path) for name, path in named_files(values).items()}
    return sha256(repr(sorted(values.items())).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class DerivedValues:
    remembered: Derived = field(default_factory=dict)
    made: dict[str, dict[str, Any]] = field(default_factory=dict)

    def value_for(
        self, settings: RunSettings, name: str, shape: tuple[int, ...], work_out: Callable[[], Value]
    ) -> Value:
        key = key_of(settings)
        value: Any = {**self.remembered.get(key, {}), **self.made.get(key, {})}.get(name)
        chosen: Value = work_out() if value is None or np.shape(value) != shape else value
        self.made.setdefault(key, {})[name] = chosen
        return chosen
