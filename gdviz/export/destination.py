"""Which files a render writes, and under what names."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from os import PathLike, sep
from pathlib import Path
from typing import Any

from gdviz.config.parsers import Supplied
from gdviz.config.recipes.reading import read_recipe
from gdviz.config.resolver import Request
from gdviz.config.settings import FORMATS, OUTPUT_SETTINGS, Settings, named_files, with_files
from gdviz.errors import GdvizError
from gdviz.files import home_expanded
from gdviz.ledger import is_own, short_hash
from gdviz.outputs import Outputs

Output = str | PathLike[str] | None

_LONGEST_TAG = 40


@dataclass(frozen=True)
class Destination:
    folder: Path
    stem: str
    named: Path | None = None
    """The one file that -o named, with the suffix as it was typed."""
    is_chosen: bool = True
    """Whether the user chose the name. Otherwise it is the scene's, or the source's with the changes."""

    def file(self, suffix: str) -> Path:
        if self.named and self.named.suffix.lower() == f".{suffix}":
            return self.named
        return self.folder / f"{self.stem}.{suffix}"


def destination(request: Request, output: Output, suffixes: tuple[str, ...] = FORMATS) -> Destination:
    source = request.recipe.source
    stem = request.info.name if source is None else re.sub(r"\.recipe\d*$", "", source.stem) + _tag(request)
    if output is None:
        return Destination(Path("renders") if source is None else source.parent, stem, is_chosen=False)
    path = home_expanded(output)
    if os.path.isdir(path) or str(output).endswith(("/", sep)):  # noqa: PTH112
        return Destination(path, stem, is_chosen=False)
    if path.suffix.lower()[1:] in suffixes:
        return Destination(path.parent, path.stem, path)
    if path.suffix:
        raise GdvizError(f"cannot write '{path.name}'. End the name in .{', .'.join(suffixes)}.")
    return Destination(path.parent, path.name)


def outputs_at(place: Destination, request: Request) -> Outputs:
    """A name that is made of the changes can come out alike for different clips, which then keep apart."""
    settings, inputs = request.settings, request.input_files
    if place.is_chosen or request.recipe.source is None or not _tag(request):
        return Outputs(place.folder, inputs)
    tables = named_files({"data": settings.data, "path": settings.path}).values()
    subject = request.info.name, settings.function, [path.resolve() for path in tables]
    return Outputs(place.folder, inputs, short_hash(subject))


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
    changes = with_files(changes, {name: path.stem for name, path in named_files(changes).items()})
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


def with_its_bundle(request: Request, place: Destination) -> Request:
    """A clip that replaces one of a web bundle replaces the whole bundle, whose other videos would differ."""
    replaces_a_video = not {"mp4", "webm"}.isdisjoint(request.flags["format"])
    if (
        "web" in request.given
        or "slider" in request.given
        or not (replaces_a_video and is_own(place.file("snippet.html"), ""))
    ):
        return request
    others = ("webm",) if is_own(place.file("webm"), "") else ()
    flags = request.flags | {
        "web": True,
        "format": tuple(dict.fromkeys((*request.flags["format"], "mp4", *others))),
    }
    with suppress(GdvizError):
        flags |= {
            name: value for name, value in read_recipe(place.file("toml")).given.items() if name == "base_url"
        }
    note = f"made the rest of the web bundle {place.stem} again too. --no-web leaves it as it is."
    return replace(request, flags=flags, notes=(*request.notes, note))


def formats_of(given: Mapping[str, Any], first: str | None) -> tuple[str, ...]:
    formats = [*filter(None, [first]), *given.get("format", ())]
    if given.get("web") or given.get("slider"):
        formats += ["mp4"]
    return tuple(dict.fromkeys(formats or ["png" if given.get("sheet") or "at" in given else "mp4"]))


def check_outputs(settings: Settings) -> None:
    if settings.sheet and settings.at is not None:
        raise GdvizError("--at picks one moment and --sheet shows them all. Leave one out.")
    if (settings.sheet or settings.at is not None) and "png" not in settings.format:
        raise GdvizError("--at and --sheet make a PNG. End -o in .png, or add --format png.")
