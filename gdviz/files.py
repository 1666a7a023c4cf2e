"""Writing a file so that it appears under its name only when it is complete."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from gdviz.errors import GdvizError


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
