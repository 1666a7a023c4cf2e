"""Reading the user's text files, and writing files that appear only when they are complete."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from hashlib import file_digest
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from gdviz.errors import GdvizError

_SECONDS_UNTIL_ABANDONED = 24 * 3600


def home_expanded(name: str | PathLike[str]) -> Path:
    """`Path.expanduser` raises an error for a name such as ~draft.csv."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def digest(path: Path) -> str | None:
    """A file's SHA-256, or None if it is not a file that can be read."""
    try:
        status = path.stat()
        return _digest(path.absolute(), status.st_mtime_ns, status.st_size) if path.is_file() else None
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=16)
def _digest(path: Path, *_state: int) -> str:
    """The file's time and size are arguments so that the cache misses when it changes."""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise GdvizError(f"cannot read {path}: {error.strerror}. Check its name and its folder.") from error


def read_text(path: Path, megabytes: int, encoding: str | None = None) -> str:
    from bs4 import UnicodeDammit

    with reading(path) as file:
        content = file.read(megabytes * 10**6 + 1)
    if not content.strip():
        raise GdvizError(f"{path.name} is empty. Check that it was saved.")
    if len(content) > megabytes * 10**6:
        raise GdvizError(f"{path.name} is over the limit of {megabytes} MB. Make it smaller.")
    if encoding is None:
        return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    try:
        return content.decode(encoding).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
    except UnicodeError as error:
        raise GdvizError(f"{path.name} is not in {encoding}. Give another --encoding, or none.") from error


def new_stems(stem: str) -> Iterator[str]:
    """The names to try in turn when a file's usual one is taken: NAME-new, NAME-new2 and so on."""
    return (f"{stem}-new{number}" for number in chain([""], count(2)))


@contextmanager
def complete_file(path: Path) -> Iterator[BinaryIO]:
    """Open a hidden neighbour of `path`, which replaces it if the block ends without an error.

    If `path` is a link, the file that it leads to is replaced.
    """
    target = Path(os.path.realpath(path))
    partial = target.parent / f".gdviz-{uuid4().hex}.part"
    try:
        if target.exists() and not target.is_file():
            raise GdvizError(f"{path} is a {'folder' if target.is_dir() else 'device'}. Give -o a file name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_parts(target.parent)
        file = partial.open("w+b")
    except OSError as error:
        raise GdvizError(f"cannot write {path}: {error.strerror}. Give -o another place.") from error
    try:
        with file:
            yield file
        try:
            partial.replace(target)
        except PermissionError as error:  # Windows does not replace a file that a player has open.
            others = map(target.with_stem, new_stems(target.stem))
            kept = partial.rename(next(other for other in others if not other.exists()))
            raise GdvizError(
                f"cannot replace {path}, which another program may have open. The new file is {kept.name}."
            ) from error
    finally:
        partial.unlink(missing_ok=True)


def _remove_abandoned_parts(folder: Path) -> None:
    """A process that is killed outright, as by closing its window on Windows, cannot remove its own."""
    for part in folder.glob(f".gdviz-{'[0-9a-f]' * 32}.part"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                part.unlink()


def write_text(path: Path, text: str) -> Path:
    with complete_file(path) as file:
        file.write(text.encode())
    return path
