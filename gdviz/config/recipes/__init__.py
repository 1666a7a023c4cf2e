"""Recipes: all that is needed to make a clip again, as TOML beside it and inside it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gdviz.config.derived import Derived
from gdviz.config.edits import Edits
from gdviz.data.dataset import Columns

FORMAT_VERSION = 2
"""Version 1 has only the linear model. It needs no migration, because its settings mean what they did."""
FROM_PYTHON = "(an object from Python)"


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
    """Settings that were objects in the caller's program."""
    source: Path | None = None
    """The file that it was read from."""
    columns: Columns | None = None
    """The columns that were x and y. The file lists them under [defaults]."""
    recordings: tuple[Path, ...] = ()
    """The recordings that its clip was made with. The file has their hashes."""
