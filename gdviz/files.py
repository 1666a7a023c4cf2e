"""Reading the user's text files, and the plumbing of writing files."""

import codecs
import errno
import locale
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from hashlib import file_digest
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
        raise _read_error(path, error) from error


def exists(path: Path) -> bool:
    """If that cannot be told, as in a folder that may not be entered, it is an error that gives the cause."""
    try:
        return bool(path.stat())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return False
    except OSError as error:
        raise _read_error(path, error) from error


def _read_error(path: Path, error: OSError) -> GdvizError:
    return GdvizError(f"cannot read {path}: {error.strerror}. Check its name and its folder.")


def own_code_page() -> str:
    """Excel saves a CSV in it. A computer that has none, being all UTF-8, gets that of Western Europe."""
    name = codecs.lookup(locale.getencoding()).name
    return "cp1252" if name in ("utf-8", "ascii", "iso8859-1", "cp65001") else name


def read_text(path: Path, megabytes: int, encoding: str | None = None, code_page: str | None = None) -> str:
    """With no `encoding`, a file that is not Unicode is read in the `code_page`, or in this computer's."""
    from bs4 import UnicodeDammit

    with reading(path) as file:
        content = file.read(megabytes * 10**6 + 1)
    if not content.strip(b" \t\r\n\0" + codecs.BOM_UTF8 + codecs.BOM_UTF16):
        raise GdvizError(f"{path.name} is empty. Check that it was saved.")
    if len(content) > megabytes * 10**6:
        raise GdvizError(f"{path.name} is over the limit of {megabytes} MB. Make it smaller.")
    if encoding is None:
        return (
            UnicodeDammit(content, user_encodings=["utf-8", code_page or own_code_page()]).unicode_markup
            or ""
        )
    try:
        return content.decode(encoding).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
    except UnicodeError as error:
        raise GdvizError(f"{path.name} is not in {encoding}. Give another --encoding, or none.") from error


def write_error(path: Path, error: OSError) -> Exception:
    """It names the file, the cause and a way out. A full disk is not bad input, so that stays an OSError."""
    cause = f"cannot write {path}: {error.strerror or error}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return OSError(error.errno, f"{cause} Free some space, or use another disk.")
    if file := next((each for each in path.parents if os.path.isfile(each)), None):  # noqa: PTH113
        return GdvizError(f"cannot write {path}, because {file} is a file. Choose another folder.")
    if error.errno in (errno.ENAMETOOLONG, errno.EINVAL, errno.ENOENT):  # Windows gives the last two.
        return GdvizError(f"{cause} Choose a shorter, plainer name.")
    return GdvizError(f"{cause} Choose a folder that you may write in.")


def hidden_name() -> str:
    """For a file or a folder that is not complete yet."""
    return f".gdviz-{uuid4().hex[:12]}.part"


def remove_abandoned_parts(folder: Path) -> None:
    """A process that is killed outright, as by closing its window on Windows, cannot remove its own."""
    for part in folder.glob(f".gdviz-{'[0-9a-f]' * 12}*.part"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                shutil.rmtree(part) if part.is_dir() else part.unlink()


def write_whole(path: Path, content: bytes) -> Path:
    """Write a file that appears only when it is complete, over any other. Results go through `Outputs`."""
    partial = path.with_name(hidden_name())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        return partial.replace(path)
    except OSError as error:
        raise write_error(path, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()
