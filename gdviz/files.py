"""Reading the user's text files, and writing files that appear only when they are complete."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from hashlib import file_digest
from os import PathLike
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from gdviz.errors import GdvizError


def home_expanded(name: str | PathLike[str]) -> Path:
    """`Path.expanduser` raises an error for a name such as ~draft.csv."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def digest(path: Path) -> str | None:
    """A file's SHA-256, or None if it is not a file that can be read."""
    try:
        return (
            _digest(path.absolute(), path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
        )
    except OSError:
        return None


@lru_cache(maxsize=16)
def _digest(path: Path, *_state: int) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def read_text(path: Path, megabytes: int, encoding: str | None = None) -> str:
    from bs4 import UnicodeDammit

    try:
        with path.open("rb") as file:
            content = file.read(megabytes * 10**6 + 1)
    except OSError as error:
        raise GdvizError(f"cannot read {path}: {error.strerror}. Check its name and its folder.") from error
    if len(content) > megabytes * 10**6:
        raise GdvizError(f"{path.name} is over the limit of {megabytes} MB. Make it smaller.")
    if encoding is None:
        return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    try:
        return content.decode(encoding).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
    except UnicodeError as error:
        raise GdvizError(f"{path.name} is not in {encoding}. Give another --encoding, or none.") from error


@contextmanager
def complete_file(path: Path) -> Iterator[BinaryIO]:
    """Open a hidden neighbour of `path`, which replaces it if the block ends without an error."""
    partial = path.parent / f".gdviz-{uuid4().hex}.part"
    try:
        if path.is_dir():
            raise GdvizError(f"{path} is a folder. Give -o a file name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        file = partial.open("w+b")
    except OSError as error:
        raise GdvizError(f"cannot write {path}: {error.strerror}. Give -o another place.") from error
    try:
        with file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> Path:
    with complete_file(path) as file:
        file.write(text.encode())
    return path
