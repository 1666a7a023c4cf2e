"""What a render returns."""

from base64 import b64encode
from dataclasses import dataclass, field, replace
from html import escape
from itertools import chain, count
from pathlib import Path
from typing import Any

from gdviz.config.parsers import is_supplied
from gdviz.config.resolver import Request
from gdviz.config.settings import OUTPUT_SETTINGS, named_files
from gdviz.export.destination import Destination
from gdviz.files import digest
from gdviz.optim.trace import Trace

_MOST_INLINE_BYTES = 30_000_000
_returned: dict[Path, object] = {}
"""The files that gdviz named for this program, each with what it shows."""


@dataclass(frozen=True)
class Clip:
    """What `render` made. In Jupyter it plays inline."""

    paths: tuple[Path, ...]
    """The videos and pictures, and the bundle's files."""
    traces: tuple[Trace, ...]
    seconds: float
    notes: tuple[str, ...]
    recipe: Path | None = None
    """A still picture has none."""
    endings: tuple[str, ...] = ()
    """How each run ended, as its captions judge it."""
    diagnoses: tuple[dict[str, Any], ...] = ()
    """Whether each run's model learnt, and if not, why: as `gdviz trace --json` has it."""
    _content: bytes = field(init=False, repr=False, compare=False)
    """What a notebook shows. The file may have been replaced by then."""

    def __post_init__(self) -> None:
        is_small = self.path.stat().st_size <= _MOST_INLINE_BYTES
        object.__setattr__(self, "_content", self.path.read_bytes() if is_small else b"")

    @property
    def path(self) -> Path:
        return self.paths[0]

    @property
    def trace(self) -> Trace:
        return self.traces[0]

    def _repr_html_(self) -> str:
        """The file goes into the notebook, which then shows this render wherever it is opened."""
        if not self._content:
            return f"<code>{escape(str(self.path))}</code>"
        kind, content = self.path.suffix.lower()[1:], b64encode(self._content).decode()
        if kind in ("png", "gif"):
            return f'<img style="max-width:100%" alt="" src="data:image/{kind};base64,{content}">'
        style = "width:100%;max-width:960px"
        return f'<video controls style="{style}" src="data:video/{kind};base64,{content}"></video>'


def name_of_its_own(place: Destination, request: Request) -> Destination:
    """NAME, or NAME-2 and so on if this program has been handed another clip under that name."""
    if place.is_chosen:
        return place
    settings = {name: value for name, value in request.given.items() if name not in OUTPUT_SETTINGS}
    settings |= {name: digest(path) or path.absolute() for name, path in named_files(settings).items()}
    clip: object = request.info.name, request.info.own_code, request.recipe.edits, settings
    if any(map(is_supplied, settings.values())):
        clip = object()  # An array or a function may have changed since it was last passed.
    formats = request.settings.format
    shown: dict[str, object] = dict.fromkeys(formats if formats == ("png",) else (*formats, "toml"), clip)
    if "png" in shown:
        shown["png"] = clip, request.settings.at, request.settings.sheet

    def claims(other: Destination) -> dict[Path, object]:
        return {other.file(kind).absolute(): each for kind, each in shown.items()}

    others = chain([place], (replace(place, stem=f"{place.stem}-{number}") for number in count(2)))
    free = next(
        other
        for other in others
        if all(_returned.get(path, each) == each for path, each in claims(other).items())
    )
    _returned.update(claims(free))
    return free
