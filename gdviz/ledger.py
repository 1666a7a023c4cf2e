"""How gdviz knows the files that it made: a hidden list of their checksums, in each folder that it writes to.

Without that list it takes every file for someone's own, so losing or damaging it loses no work.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

LEDGER_NAME, FORMAT_VERSION = ".gdviz-files", 1
_TEXT_SUFFIXES = (".toml", ".vtt", ".srt", ".txt", ".html", ".md", ".csv", ".svg")
_LARGEST_TEXT = 50_000_000


class Entry(NamedTuple):
    checksum: str
    purpose: str
    """A hash of what it was made for, or empty."""
    made_from: str
    """A hash of all that decides its content, or empty."""


def short_hash(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:16]


def checksum(path: Path) -> str:
    """Of a text file it ignores line endings, which Git changes by itself."""
    if path.suffix.lower() in _TEXT_SUFFIXES and path.stat().st_size <= _LARGEST_TEXT:
        return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:32]
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:32]


def read_ledger(folder: Path) -> dict[str, Entry]:
    """By the name of the file."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        content = json.loads((folder / LEDGER_NAME).read_bytes())
        if content["version"] == FORMAT_VERSION:
            entries = content["files"].items()
            return {name: Entry(*map(str, entry)) for name, entry in entries if name == Path(name).name}
    return {}


def ledger_text(ledger: Mapping[str, Entry]) -> str:
    entries = ",\n".join(f"{json.dumps(name)}: {json.dumps(ledger[name])}" for name in sorted(ledger))
    return f'{{"version": {FORMAT_VERSION}, "files": {{\n{entries}\n}}}}\n'


def is_unchanged(path: Path, ledger: Mapping[str, Entry]) -> bool:
    """Whether gdviz made this file, and nobody has changed it."""
    with suppress(OSError):
        if path.is_file():
            entry = ledger.get(path.name)
            return entry.checksum == checksum(path) if entry else _bears_its_checksum(path)
    return False


def is_own(path: Path, purpose: str, ledger: Mapping[str, Entry] | None = None) -> bool:
    """Whether it is unchanged, and was not made for another purpose."""
    ledger = read_ledger(path.parent) if ledger is None else ledger
    return (path.name not in ledger or ledger[path.name].purpose == purpose) and is_unchanged(path, ledger)


def own_files(folder: Path, purpose: str) -> dict[Path, Entry]:
    """The files that were made for a purpose, and are unchanged."""
    ledger = read_ledger(folder)
    files = {folder / name: entry for name, entry in ledger.items() if entry.purpose == purpose}
    return {
        path: entry for path, entry in files.items() if not path.is_symlink() and is_unchanged(path, ledger)
    }


def _bears_its_checksum(path: Path) -> bool:
    """Release 0.3.0 kept no list. It ended each video, picture, recipe and page with a checksum."""
    with path.open("rb") as file:
        file.seek(start := max(0, path.stat().st_size - 200))
        found = re.search(
            rb"(?s)(?:(?:.{4}free|\xec..|\xff\xfe..|\x21\xfe.|.{4}tEXtgdviz\0)"
            rb"gdviz seal 1 (\w{16}) [\w, ]*;.{0,16}"
            rb"|(?:#|<!--) gdviz replaces this \w+ only while this checksum holds: (\w{8})(?: -->)?\n)\Z",
            file.read(),
        )
        if not found:
            return False
        file.seek(0)
        return (
            sha256(file.read(start + found.start())).hexdigest().startswith((found[1] or found[2]).decode())
        )
