"""The teacher's own recordings, and the script beside them that says which words each was made for.

A take is known by its content, so it plays under its own words whatever its file is called.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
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
_TABLES = ("lines", "takes", "rewordings")


@dataclass
class Recordings:
    """By the ids of the lines."""

    files: dict[str, Path] = field(default_factory=dict)
    """Those that can be used."""
    reworded: dict[str, str] = field(default_factory=dict)
    """The words that the teacher wrote in the script, in place of gdviz's."""
    missing: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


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
    document, found = _read(folder / SCRIPT_NAME), Recordings()
    before = document.as_string()
    last_shown = {name: str(line["words"]) for name, line in document["lines"].items()}
    words = _update_lines(document, script, found)
    # A new take was read from the script as it last stood.
    recorded = _words_of_takes(document["takes"], files, words | last_shown)
    for name in script:
        takes = [other for other, texts in recorded.items() if words[name] in texts]
        if takes:
            found.files[name] = files[name if name in takes else takes[0]]
    users = {path: name for name, path in found.files.items()}
    for name in (name for name in script if name not in found.files):
        user = users.get(files[name]) if name in files else None
        (found.outdated if name in files and not user else found.missing).append(name)
        if user:
            found.notes.append(
                f"{files[name].name} is the recording of {user}. Rename it before you record {name}."
            )
    found.notes += [
        f"no line has the id of {path.name}, in {folder}."
        for name, path in files.items()
        if not recorded[name]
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
            _set(lines.setdefault(name, tomlkit.table()), {"words": script[name], "key": key})
    words = {name: str(lines[name]["words"]) for name in script}
    found.reworded = {name: text for name, text in words.items() if text != script[name]}
    return words


def _words_of_takes(takes: Any, files: Mapping[str, Path], shown: Mapping[str, str]) -> dict[str, set[str]]:
    """For each file, by its name, the words that it was recorded for. New ones are noted in `takes`."""
    known = [(take.get("sha256"), take.get("line"), take.get("recorded-for")) for take in takes.values()]
    recorded = {}
    for name, path in files.items():
        content = (digest(path) or "")[:16]
        own = {words for other, line, words in known if (other, line) == (content, name)}
        recorded[name] = {
            str(words) for words in own or {words for other, _, words in known if other == content} if words
        }
        if not recorded[name] and name in shown:
            recorded[name] = {shown[name]}
            _add_take(takes, name, content, shown[name])
    return recorded


def _add_take(takes: Any, line: str, content: str, words: str) -> None:
    entries = {"line": line, "sha256": content, "recorded-for": words}
    _set(takes.setdefault(f"{line}-{content[:6]}", tomlkit.table()), entries)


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
            _add_take(document["takes"], name, content, words)
