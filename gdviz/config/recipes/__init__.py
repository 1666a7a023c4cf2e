"""Recipes: all that is needed to make a clip again, as TOML beside it and inside it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any

from gdviz.config.derived import Derived
from gdviz.config.edits import Edits
from gdviz.data.dataset import Columns

FORMAT_VERSION = 3
"""Earlier versions need no migration: they only lack entries, and theirs mean what they did."""
FROM_PYTHON = "(an object from Python)"
A_FOLDER = "(a folder)"
"""What a published recipe has in place of the folder of recordings."""
SAVED_TABLE = "data.csv"
"""The suffix of the file that holds a data frame's columns for the recipe beside it."""


def recipe_paths(clip: Path) -> Iterator[Path]:
    """The names that the recipe beside a clip may have, in order of preference."""
    others = (f".recipe{number if number > 1 else ''}.toml" for number in count(1))
    return map(clip.with_suffix, chain([".toml"], others))


@dataclass(frozen=True)
class Recipe:
    scene: str = ""
    given: dict[str, Any] = field(default_factory=dict)
    """Checked settings, as the user gave them."""
    defaults: dict[str, Any] | None = None
    """The other settings that were in effect. None leaves them to this release."""
    derived: Derived = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    """The hash of each file that a setting names, by setting."""
    edits: Edits = field(default_factory=Edits)
    lacks: tuple[str, ...] = ()
    """Settings that it could not hold: objects in the caller's program, or a folder in a published recipe."""
    source: Path | None = None
    """The file that it was read from."""
    columns: Columns | None = None
    """The columns that were x and y. The file lists them under [defaults]."""
    kept: Derived = field(default_factory=dict)
    """The derived values that outlast a change of settings."""
    version: int = FORMAT_VERSION
    """That of the file that it was read from."""
    recordings: tuple[Path, ...] = ()
    """The recordings that its clip was made with. The file has their hashes."""
