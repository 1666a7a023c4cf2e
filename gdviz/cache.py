"""What is slow to make, kept in the user's cache folder. Any entry may be lost, and is then made again."""

import os
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path

import platformdirs

from gdviz.errors import GdvizError
from gdviz.files import remove_abandoned_parts, write_whole

LIMIT_VARIABLE = "GDVIZ_CACHE_MB"
_SEAL = b"seal" + (32).to_bytes(4, "little")
"""An entry ends in this and its checksum. To a reader of WAV files that is a chunk to skip."""


@dataclass(frozen=True)
class Cache:
    """An entry appears whole or not at all, so processes can share the folder, and any can be killed."""

    name: str
    suffix: str
    most_bytes: int

    @property
    def folder(self) -> Path:
        return platformdirs.user_cache_path("gdviz") / self.name

    def path(self, key: object) -> Path:
        return self.folder / f"{sha256(ascii(key).encode()).hexdigest()[:32]}{self.suffix}"

    def read(self, key: object) -> bytes | None:
        """None if there is no such entry, or it is damaged."""
        with suppress(OSError):
            entry = (path := self.path(key)).read_bytes()
            if entry.endswith(_seal(path, content := entry[: -len(_SEAL) - 32])):
                with suppress(OSError):
                    os.utime(path)  # Its time tells when it was last used.
                return content
        return None

    def write(self, key: object, content: bytes) -> None:
        with suppress(OSError):  # Writing reports it.
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # It holds pictures of the user's data.
        write_whole(path := self.path(key), content + _seal(path, content))

    def offer(self, key: object, content: bytes) -> None:
        """Keep it if that can be done. A full or read-only disk only costs time."""
        with suppress(OSError, GdvizError):
            if len(content) < self.most_bytes:
                self.write(key, content)

    def trim(self, in_use: Set[Path] = frozenset()) -> None:
        """Remove the entries that were used longest ago, until the rest are within the limit."""
        remove_abandoned_parts(self.folder)
        found = {}
        for path in self.folder.glob(f"*{self.suffix}"):
            with suppress(OSError):  # Another gdviz may be trimming too.
                found[path] = path.stat()
        excess = sum(status.st_size for status in found.values()) - self.most_bytes
        for path in sorted(found.keys() - in_use, key=lambda path: found[path].st_mtime):
            if excess > 0:
                excess -= found[path].st_size
                with suppress(OSError):
                    path.unlink()


def _seal(path: Path, content: bytes) -> bytes:
    return _SEAL + sha256(path.name.encode() + content).digest()


def cache_of_frames() -> Cache:
    if not (megabytes := os.environ.get(LIMIT_VARIABLE, "1000").strip()).isdecimal():
        raise GdvizError(
            f"{LIMIT_VARIABLE} cannot be '{megabytes}'. Set it to a whole number, or 0 for no cache."
        )
    return Cache("frames", ".frames", int(megabytes) * 10**6)


@cache
def state_of_the_code() -> str:
    """It differs after gdviz, or a library that draws or encodes, has been upgraded or edited."""
    import av
    import cairo
    import matplotlib
    import numpy as np
    import PIL

    folders = {folder for name in ("gdviz", "gdviz.scenes") for folder in import_module(name).__path__}
    files = [path for folder in folders for path in Path(folder).rglob("*.*") if path.suffix != ".pyc"]
    states = sorted((path.name, (status := path.stat()).st_size, status.st_mtime_ns) for path in files)
    versions = [each.__version__ for each in (av, matplotlib, np, PIL)], cairo.cairo_version()
    return sha256(ascii((states, versions)).encode()).hexdigest()
