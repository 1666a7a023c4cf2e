"""Which files a render writes, and under what names."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from gdviz.config.parsers import Supplied
from gdviz.config.resolver import Request
from gdviz.config.settings import FORMATS, OUTPUT_SETTINGS, Settings, named_files
from gdviz.errors import GdvizError
from gdviz.files import home_expanded, new_stems

Output = str | PathLike[str] | None

_LONGEST_TAG = 40
_START_OF_A_TRACE = re.compile(rb"(\xef\xbb\xbf)?step,\"?theta_|PK.{28}header\.npy", re.DOTALL)
"""The first bytes of a trace that is saved as CSV, or as NPZ."""


@dataclass(frozen=True)
class Destination:
    folder: Path
    stem: str
    named: Path | None = None
    """The one file that -o named, with the suffix as it was typed."""
    source: Path | None = None
    """The recipe or the clip that is being made again."""
    is_chosen: bool = True
    """Whether the user chose the name, by -o or as a scene's. Otherwise it comes from the source's."""

    @property
    def is_made_of_changes(self) -> bool:
        """Whether the name is the source's with the changed flags added, as in bowl-eta-0.2."""
        return not self.is_chosen and self.source is not None and not self.source.stem.startswith(self.stem)

    def file(self, suffix: str) -> Path:
        if self.named and self.named.suffix.lower() == f".{suffix}":
            return self.named
        return self.folder / f"{self.stem}.{suffix}"

    def files_named(self, formats: Iterable[str]) -> list[Path]:
        """The files that the user named. A source clip counts only if -o names that very file."""
        files = map(self.file, formats if self.is_chosen else ())
        return [self.named] if self.named else [path for path in files if not _is_same(path, self.source)]


def _is_same(path: Path, other: Path | None) -> bool:
    return other is not None and path.exists() and other.exists() and path.samefile(other)


def destination(request: Request, output: Output, suffixes: tuple[str, ...] = FORMATS) -> Destination:
    source = request.recipe.source
    stem = request.info.name if source is None else re.sub(r"\.recipe\d*$", "", source.stem) + _tag(request)
    if output is None:
        return Destination(
            Path("renders") if source is None else source.parent, stem, None, source, not source
        )
    path = home_expanded(output)
    if path.is_dir() or str(output).endswith(("/", os.sep)):
        return Destination(path, stem, None, source, not source)
    if path.suffix.lower()[1:] in suffixes:
        return Destination(path.parent, path.stem, path, source)
    if path.suffix:
        raise GdvizError(f"cannot write '{path.name}'. End the name in .{', .'.join(suffixes)}.")
    return Destination(path.parent, path.name, None, source)


def _tag(request: Request) -> str:
    """What was changed, for a new name: -eta-0.2."""

    def words(value: Any) -> str:
        if isinstance(value, tuple):
            return "-".join(map(words, value))
        if isinstance(value, bool):
            return "" if value else "off"
        if isinstance(value, Supplied):
            return "own"
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    changes = {name: value for name, value in request.changes.items() if name not in OUTPUT_SETTINGS}
    changes |= {name: path.stem for name, path in named_files(changes).items()}
    exact = "".join(
        f"-{name.replace('_', '-')}-{words(value)}".rstrip("-") for name, value in changes.items()
    )
    tag = re.sub(r"[^\w.-]+", "-", exact)[:_LONGEST_TAG].rstrip(".-")
    return tag if tag == exact else f"{tag}-{sha256(exact.encode()).hexdigest()[:4]}"


def with_formats(request: Request, place: Destination) -> Request:
    """The request with every format spelled out. A choice of format displaces the recipe's."""
    flags, named = request.flags, place.named.suffix.lower()[1:] if place.named else None
    if named and flags.get("format") and named not in flags["format"]:
        raise GdvizError(
            f"-o names a .{named} file, but --format asks for {flags['format'][0]}. Make them agree."
        )
    chooses = flags.keys() & {"format", "at", "sheet"} or (
        named and named not in request.recipe.given.get("format", ("mp4",))
    )
    if chooses:
        request = request.without_its_files()
    return replace(request, flags=flags | {"format": formats_of(request.given, named)})


def formats_of(given: Mapping[str, Any], first: str | None) -> tuple[str, ...]:
    formats = [*filter(None, [first]), *given.get("format", ())]
    if given.get("web") or given.get("slider"):
        formats += ["mp4", "webm"]
    return tuple(dict.fromkeys(formats or ["png" if given.get("sheet") or "at" in given else "mp4"]))


def check_outputs(settings: Settings) -> None:
    if settings.sheet and settings.at is not None:
        raise GdvizError("--at picks one moment and --sheet shows them all. Leave one out.")
    if (settings.sheet or settings.at is not None) and "png" not in settings.format:
        raise GdvizError("--at and --sheet make a PNG. End -o in .png, or add --format png.")


def numbered_traces(named: Path, count: int) -> list[Path]:
    """A numbered path for each of several runs. Only files that are traces may be replaced."""

    def is_free(path: Path) -> bool:
        if not path.is_file():
            return True
        with path.open("rb") as file:
            return bool(_START_OF_A_TRACE.match(file.read(50)))

    stems = chain([named.stem], new_stems(named.stem))
    options = ([named.with_stem(f"{stem}-{n}") for n in range(1, count + 1)] for stem in stems)
    return next(paths for paths in options if all(map(is_free, paths)))


def protect_inputs(output: Path, request: Request) -> None:
    for source in named_files(request.given).values():
        if _is_same(output, source):
            raise GdvizError(f"{output} is the data file, and would be overwritten. Give -o another name.")
