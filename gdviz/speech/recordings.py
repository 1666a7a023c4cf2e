"""The teacher's own recordings, and the script beside them that says which words each was made for.

A take is known by its content, so it plays under its own words whatever its file is called.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomlkit

from gdviz.config.documents import Reader, parse_toml
from gdviz.errors import GdvizError
from gdviz.files import digest, read_text, write_whole

SUFFIXES = (".wav", ".mp3", ".m4a", ".flac", ".ogg")
SCRIPT_NAME, FORMAT_VERSION = "script.toml", 2
_PREAMBLE = f"""\
# Record each line's `words` as its id and .wav, .mp3 or .m4a, in this folder. You may reword them first.
# Under [takes], gdviz notes the words that each recording was made for. To use a recording for its
# line's present words all the same, delete its `recorded-for`.
version = {FORMAT_VERSION}
"""
_RELEASE, _FIRST_RELEASE = version("gdviz"), "0.3.0"
"""The release that words the lines now, and the first that had recordings."""
_TABLES = ("lines", "takes", "rewordings")


@dataclass
class Recordings:
    """By the ids of the lines."""

    files: dict[str, Path] = field(default_factory=dict)
    """Those that can be used."""
    reworded: dict[str, str] = field(default_factory=dict)
    """The words that the teacher wrote or recorded, in place of gdviz's present ones."""
    new: list[str] = field(default_factory=list)
    """Lines that a later release has added."""
    missing: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def sound_files(folder: Path) -> list[Path]:
    """Hidden files are left out, because macOS leaves one beside each file that it copies."""
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in found if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")]


def check_recordings(
    folder: Path, script: Mapping[str, str], is_true: Callable[[str, str], bool] = lambda name, words: False
) -> Recordings:
    """Match the folder's files to `script`, which has the words for each id, and save the script there.

    `is_true` tells whether an earlier release's words for an id are true of the run.
    """
    files: dict[str, Path] = {}
    for path in sound_files(folder):
        if (other := files.setdefault(path.stem.strip().lower(), path)) != path:
            raise GdvizError(f"{folder} holds both {other.name} and {path.name}. Keep one.")
    document, found = _read(folder / SCRIPT_NAME), Recordings()
    before = document.as_string()
    earlier = document["lines"].unwrap()
    words = _update_lines(document, script, found)
    # A new take was read from the script as it last stood.
    takes = _takes_by_file(document["takes"], files, document["lines"].unwrap() | earlier)
    old_takes = {
        name: own for name in takes if (own := [t for t in takes[name] if t.get("gdviz") != _RELEASE])
    }
    for name in script:
        for take in old_takes.get(name, ()):
            if (
                take["recorded-for"] != words[name]
                and "plays-for" not in take
                and is_true(name, str(take["recorded-for"]))
            ):
                take["plays-for"] = words[name]
        fitting = {
            other: take
            for other in takes
            for take in takes[other]
            if words[name] in (take["recorded-for"], take.get("plays-for"))
        }
        if fitting:
            found.files[name] = files[chosen := name if name in fitting else next(iter(fitting))]
            if (said := str(fitting[chosen]["recorded-for"])) != words[name]:
                found.reworded[name] = said
        if (
            name not in earlier
            and any(line.get("gdviz") != _RELEASE for line in earlier.values())
            and old_takes
        ):
            document["lines"][name]["new-in"] = _RELEASE
    users = {path: name for name, path in found.files.items()}
    for name in (name for name in script if name not in found.files):
        user = users.get(files[name]) if name in files else None
        unrecorded = found.new if "new-in" in document["lines"][name] else found.missing
        (found.outdated if name in files and not user else unrecorded).append(name)
        if user:
            found.notes.append(
                f"{files[name].name} is the recording of {user}. Rename it before you record {name}."
            )
    found.notes += [
        f"no line has the id of {path.name}, in {folder}." for name, path in files.items() if not takes[name]
    ]
    if document.as_string() != before:
        write_whole(folder / SCRIPT_NAME, document.as_string().encode())
    return found


def _key(words: str) -> str:
    return sha256(words.encode()).hexdigest()[:8]


def _update_lines(document: Any, script: Mapping[str, str], found: Recordings) -> dict[str, str]:
    """The words to record for each id. Lines that other settings called for stay in the document.

    A line's `key` is a hash of the words that gdviz wrote there, by which it tells that they were edited.
    An edited entry follows its key to another id, or waits under [rewordings] until that is said again.
    """
    lines, waiting = document["lines"], document["rewordings"]
    changed = {
        name: key for name, own in script.items() if lines.get(name, {}).get("key") != (key := _key(own))
    }
    for name, line in list(lines.items()):
        has_moved = name not in script and line["key"] in changed.values()
        is_edited = _key(line["words"]) != line["key"] and line["words"] != script.get(name)
        if is_edited and (name in changed or has_moved):
            waiting[f"{name}-{_key(line['words'])}"] = lines.pop(name)
            if line["key"] not in changed.values():
                found.notes.append(
                    f"the line {name} has changed, so its earlier wording is now under [rewordings]."
                )
    for name, key in changed.items():
        if earlier := next((each for each, entry in waiting.items() if entry.get("key") == key), None):
            lines[name] = waiting.pop(earlier)
        else:
            entry = {"words": script[name], "key": key, "gdviz": _RELEASE}
            _set(lines.setdefault(name, tomlkit.table()), entry)
    words = {name: str(lines[name]["words"]) for name in script}
    found.reworded = {name: text for name, text in words.items() if text != script[name]}
    return words


def _takes_by_file(takes: Any, files: Mapping[str, Path], shown: Mapping[str, Any]) -> dict[str, list[Any]]:
    """For each file, by its name, the entries that say what it was recorded for. New ones are added."""
    by_content: dict[str, list[Any]] = {}
    for take in takes.values():
        by_content.setdefault(take.get("sha256"), []).append(take)
    found = {}
    for name, path in files.items():
        alike = by_content.get(content := (digest(path) or "")[:16], [])
        own = [take for take in alike if take.get("line") == name] or alike
        found[name] = [take for take in own if take.get("recorded-for")]
        if not found[name] and name in shown:
            # An entry that has lost its words is the teacher's wish to use it for the present ones.
            release = _RELEASE if own else shown[name].get("gdviz", _FIRST_RELEASE)
            found[name] = [_add_take(takes, name, content, shown[name]["words"], release)]
    return found


def _add_take(takes: Any, line: str, content: str, words: str, release: str) -> Any:
    take = takes.setdefault(f"{line}-{content[:6]}", tomlkit.table())
    _set(take, {"line": line, "sha256": content, "recorded-for": words, "gdviz": release})
    return takes[f"{line}-{content[:6]}"]


def _set(table: Any, entries: Mapping[str, str]) -> None:
    """An entry that has its value already keeps the form in which the teacher typed it."""
    table.update({key: value for key, value in entries.items() if table.get(key) != value})


def _read(path: Path) -> Any:
    """As a document that keeps its comments when it is saved again."""
    text = read_text(path, megabytes=10) if path.exists() else _PREAMBLE
    table, reader = parse_toml(text, path.name), Reader(path.parent)
    reader.check_version(path.name, table, "script", FORMAT_VERSION)
    sections = [table.get(name, {}) for name in _TABLES]
    if reader.complaints or not all(isinstance(section, dict) for section in sections):
        raise GdvizError(f"{path} is not a script that gdviz saved. Move it out of the folder of recordings.")
    for kind, section in zip(_TABLES, sections, strict=True):
        for name, entry in section.items():
            needed = () if kind == "takes" else ("words",)
            if not (
                isinstance(entry, dict)
                and all(isinstance(value, str) for value in entry.values())
                and all(entry.get(key, "").strip() for key in needed)
            ):
                raise GdvizError(
                    f"{path}: [{kind}.{name}] needs its words, in quotes. Correct it, or delete it."
                )
    document: Any = tomlkit.parse(text.replace("\r\n", "\n"))
    for name in _TABLES:
        document.setdefault(name, tomlkit.table(is_super_table=True))
    if document["version"] == 1:
        _from_version_1(document)
    for name, line in document["lines"].items():
        # Without a key nothing tells whose words these are, so they are kept as the teacher's.
        line.setdefault("key", f"{name}-{_key(line['words'])}")
    return document


def _from_version_1(document: Any) -> None:
    """It knew one take for each line, in that line's entry."""
    document["version"] = FORMAT_VERSION
    for name, line in document["lines"].items():
        words = line.pop("recorded-for", line["words"])
        if content := line.pop("sha256", None):
            _add_take(document["takes"], name, content, words, _FIRST_RELEASE)
