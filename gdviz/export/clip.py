"""What a render returns."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import Any

from gdviz.config.parsers import is_supplied
from gdviz.config.resolver import Request
from gdviz.config.settings import OUTPUT_SETTINGS, named_files
from gdviz.export.destination import Destination
from gdviz.export.notebook import Bundle, last_frame, picture_bundle, picture_html, video_html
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
    description: str = ""
    """What it shows, for those who cannot see it."""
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

    @cached_property
    def _poster(self) -> bytes:
        """A PNG of its last frame."""
        if self.path.suffix.lower() == ".png":
            return self._content or self.path.read_bytes()
        with BytesIO(self._content) if self._content else self.path.open("rb") as file:
            return last_frame(file)

    def _repr_html_(self) -> str:
        """The file goes into the notebook, which then shows this render wherever it is opened."""
        kind = self.path.suffix.lower()[1:]
        if not self._content or kind == "mov":  # No browser plays ProRes.
            return f"{picture_html(self._poster, self.description)}<br><code>{escape(self.path.name)}</code>"
        if kind in ("png", "gif"):
            return picture_html(self._content, self.description, f"image/{kind}")
        return video_html(self._content, self.description, f"video/{kind}", self._poster)

    def _repr_png_(self) -> bytes:
        return self._poster

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return picture_bundle(self._poster, self.description, self._repr_html_())

    def __repr__(self) -> str:
        return f"<Clip {self.path.name}: {self.description}>"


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
