"""The teacher's own recordings, and the script beside them that says which words each was made for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import tomlkit

from gdviz.config.documents import Reader, parse_toml
from gdviz.errors import GdvizError
from gdviz.files import digest, read_text, write_text

SUFFIXES = (".wav", ".mp3", ".m4a", ".flac", ".ogg")
SCRIPT_NAME, FORMAT_VERSION = "script.toml", 1
_PREAMBLE = f"""\
# gdviz keeps this file. Record each line's `words` as its id and .wav, .mp3 or .m4a, in this folder.
# Where there is `recorded-for`, the words have changed since: record the line again. To keep the old
# recording, delete `recorded-for`.
version = {FORMAT_VERSION}
"""


@dataclass
class Recordings:
    """By the ids of the lines."""

    files: dict[str, Path] = field(default_factory=dict)
    """Those that can be used."""
    missing: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    """The names of files that no script has asked for."""


def sound_files(folder: Path) -> list[Path]:
    """Hidden files are left out, because macOS leaves one beside each file that it copies."""
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in found if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")]


def check_recordings(folder: Path, script: Mapping[str, str]) -> Recordings:
    """Match the folder's files to `script`, which has the words for each id, and save the script there."""
    files: dict[str, Path] = {}
    for path in sound_files(folder):
        if (other := files.setdefault(path.stem.strip().lower(), path)) != path:
            raise GdvizError(f"{folder} holds both {other.name} and {path.name}. Keep one.")
    saved, found = _read(folder / SCRIPT_NAME), Recordings()
    entries = {name: _entry(words, files.get(name), saved.get(name, {})) for name, words in script.items()}
    for name, entry in entries.items():
        if name not in files:
            found.missing.append(name)
        elif "recorded-for" in entry:
            found.outdated.append(name)
        else:
            found.files[name] = files[name]
    # Other settings may call for other lines, whose recordings stay known.
    entries |= {name: entry for name, entry in saved.items() if name not in entries}
    found.unused = [path.name for name, path in files.items() if name not in entries]
    if entries != saved:
        write_text(folder / SCRIPT_NAME, _PREAMBLE + "\n" + tomlkit.dumps({"lines": entries}))
    return found


def _entry(words: str, file: Path | None, saved: Mapping[str, str]) -> dict[str, str]:
    if file is None:
        return {"words": words}
    content, last_asked = (digest(file) or "")[:16], saved.get("words", words)
    if content == saved.get("sha256"):
        recorded = saved.get("recorded-for", last_asked)
    elif "sha256" in saved and "recorded-for" not in saved:
        recorded = words  # A good recording was replaced, so it was made for words that were read elsewhere.
    else:
        recorded = last_asked
    return {"words": words, "sha256": content} | ({} if recorded == words else {"recorded-for": recorded})


def _read(path: Path) -> dict[str, dict[str, str]]:
    if not path.exists():
        return {}
    table, reader = parse_toml(read_text(path, megabytes=10), path.name), Reader(path.parent)
    reader.check_version(path.name, table, "script", FORMAT_VERSION)
    lines = table.get("lines")
    if (
        reader.complaints
        or table.keys() != {"version", "lines"}
        or not isinstance(lines, dict)
        or not all(isinstance(entry, dict) for entry in lines.values())
    ):
        raise GdvizError(f"{path} is not a script that gdviz saved. Move it out of the folder of recordings.")
    return lines
