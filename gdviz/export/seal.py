"""A note at the end of each video and picture, by which gdviz knows that it wrote it and nobody changed it.

It stands where the format lets a reader skip it, and no editor carries it over.
"""

import mmap
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

SEALED_SUFFIXES = (".mp4", ".webm", ".mov", ".gif", ".png", ".jpg")
_MOST_COMPANIONS, _LENGTH = 12, 150
"""The text is padded to one length, so that --max-size can allow for it."""
_SEAL = re.compile(rb"gdviz seal 1 (\w{16}) (\w{8}) ([\w,]*) *;")
_ENDINGS = {".gif": b";", ".jpg": b"\xff\xd9", ".png": b"\0\0\0\0IEND\xaeB`\x82"}
"""What has to stay last in the file."""


class Seal(NamedTuple):
    owner: str
    """A short hash of what the file was made for."""
    companions: frozenset[str]
    """Short hashes of the text files that were written with it."""


def short_hash(content: bytes) -> str:
    return sha256(content).hexdigest()[:8]


def _wrapped(suffix: str, text: bytes) -> bytes:
    if suffix in (".mp4", ".mov"):  # A box of free space.
        return (len(text) + 8).to_bytes(4) + b"free" + text
    if suffix == ".webm":  # A Void element.
        return b"\xec" + (0x4000 | len(text)).to_bytes(2) + text
    if suffix == ".jpg":  # A comment segment.
        return b"\xff\xfe" + (len(text) + 2).to_bytes(2) + text
    if suffix == ".gif":
        return gif_comment(text)
    chunk = b"tEXtgdviz\0" + text
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


def seal_size(suffix: str) -> int:
    return len(_wrapped(suffix, bytes(_LENGTH)))


def gif_comment(text: bytes) -> bytes:
    blocks = (text[start : start + 255] for start in range(0, len(text), 255))
    return b"\x21\xfe" + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


@contextmanager
def mapped(path: Path) -> Iterator[memoryview]:
    """A file's bytes, without reading them all. It must not be empty."""
    with (
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        memoryview(content) as view,
    ):
        yield view


def _checksum(path: Path, length: int) -> bytes:
    with mapped(path) as content:
        return sha256(content[:length]).hexdigest()[:16].encode()


def add_seal(path: Path, owner: str, companions: Iterable[str] = ()) -> None:
    ending = _ENDINGS.get(suffix := path.suffix.lower(), b"")
    replaced = seal_size(suffix) if read_seal(path, verify=False) else 0
    length = path.stat().st_size - replaced - len(ending)
    listed = ",".join(sorted(companions)[:_MOST_COMPANIONS])
    text = b"gdviz seal 1 " + _checksum(path, length) + f" {owner} {listed}".encode()
    text = text.ljust(_LENGTH - 1) + b";"
    with path.open("r+b") as file:
        file.seek(length)
        file.write(_wrapped(suffix, text) + ending)


def read_seal(path: Path, *, verify: bool = True) -> Seal | None:
    """None if there is none; or, with `verify`, if the file is no longer as it was sealed."""
    if (suffix := path.suffix.lower()) not in SEALED_SUFFIXES or not path.is_file():
        return None
    with path.open("rb") as file:
        file.seek(max(0, (size := path.stat().st_size) - 2 * _LENGTH))
        tail = file.read()
    if not (found := _SEAL.search(tail)):
        return None
    end = _wrapped(suffix, found[0]) + _ENDINGS.get(suffix, b"")
    if verify and not (tail.endswith(end) and _checksum(path, size - len(end)) == found[1]):
        return None
    return Seal(found[2].decode(), frozenset(found[3].decode().split(",")))
