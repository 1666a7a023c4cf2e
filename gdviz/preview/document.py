"""A recipe or a lesson as its author typed it, in which one entry at a time is read or changed."""

import os
import re
import shutil
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from gdviz.config.documents import parse_toml, plain_key
from gdviz.errors import GdvizError
from gdviz.files import hidden_name, read_text, write_error

Keys = Sequence[str | int]
"""The way to an entry, as in ("scenes", 2, "eta")."""
_SCENES_HEADER = r"(?mi)^[ \t]*\[\[\s*scenes\s*]].*\n"


class ChangedElsewhereError(GdvizError):
    """The entry is no longer what the page showed."""


@dataclass(frozen=True)
class Document:
    path: Path
    text: str
    table: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "Document":
        return cls(path, text := read_text(path, megabytes=1), parse_toml(text, path.name))

    @cached_property
    def is_a_lesson(self) -> bool:
        return "scenes" in map(plain_key, self.table)

    @cached_property
    def _scenes(self) -> list[Keys]:
        """Without the cards. A recipe is one scene."""
        entries = self.value(["scenes"])
        places: list[Keys] = (
            [["scenes", place] for place in range(len(entries))] if isinstance(entries, list) else [[]]
        )
        return [place for place in places if self.value([*place, "scene"])]

    @property
    def scene_names(self) -> list[str]:
        return [str(self.value([*place, "scene"])) for place in self._scenes]

    def value(self, keys: Keys) -> Any:
        """None if there is none. A beat that is only a text counts as its `say`."""
        found: Any = self.table
        for key in self.as_typed(keys):
            found = _part({"say": found} if isinstance(found, str) else found, key)
        return found

    def as_typed(self, keys: Keys) -> list[str | int]:
        """With each key spelled as it is in the file, if it is there."""
        found: Any = self.table
        typed: list[str | int] = []
        for key in keys:
            names = found if isinstance(found, dict) and isinstance(key, str) else ()
            typed.append(next((name for name in names if _is_named(name, str(key), typed)), key))
            found = _part(found, typed[-1])
        return typed

    def scene(self, number: int) -> Keys:
        """Counted from 0, and without the cards."""
        if not isinstance(self.value(["scenes"]), list):
            return []
        if number not in range(len(self._scenes)):
            raise ChangedElsewhereError(f"{self.path.name} has no scene {number + 1} any more.")
        return self._scenes[number]

    def setting(self, name: str, scene: int | None = None) -> Keys:
        """A recipe may have it at its top, or under [settings]."""
        if self.is_a_lesson:
            return (
                [name]
                if name == "title"
                else ["settings", name]
                if scene is None
                else [*self.scene(scene), name]
            )
        is_loose = self.value([name]) is not None or self.value(["settings"]) is None
        return [name] if is_loose else ["settings", name]

    def with_value(self, keys: Keys, value: Any) -> "Document":
        """None takes the entry out. All else stays as it is, comments and line endings too."""
        if self.value(keys) == value:
            return self
        keys = self.as_typed(keys)
        if isinstance(short := self.value(keys[:-1]), str):
            keys, value = (
                keys[:-1],
                {k: v for k, v in {"say": short, keys[-1]: value}.items() if v is not None},
            )
        # A beat that has no change left goes too.
        if value is None and "beats" in keys and len(self.value(keys[:-1])) == 1:
            keys = keys[:-1]
        wanted, ending = parse_toml(self.text, ""), "\r\n" if "\r\n" in self.text else "\n"
        with suppress(TypeError, LookupError, AttributeError, TOMLKitError):
            _assign(wanted, keys, value := None if value == {} else value)
            for text in _ways_to_write(self.text.replace("\r\n", "\n"), keys, value):
                with suppress(GdvizError):
                    if _without_empty_tables(table := parse_toml(text, "")) == _without_empty_tables(wanted):
                        return Document(self.path, text.replace("\n", ending), table)
        raise GdvizError(f"cannot put '{keys[-1]}' into {self.path.name} as that is laid out. Type it there.")

    def save_over(self, earlier: "Document") -> None:
        """Unless an editor has saved the file since `earlier` was read."""
        path = self.path.resolve()
        partial = path.with_name(hidden_name())
        try:
            if not os.access(path, os.W_OK):
                raise GdvizError(f"{self.path.name} is read-only. Make it writable, or preview a copy.")
            partial.write_bytes(self.text.encode())
            shutil.copymode(path, partial)
            if read_text(path, megabytes=1) != earlier.text:
                raise ChangedElsewhereError(f"{self.path.name} was saved elsewhere just now. Try again.")
            partial.replace(path)
        except OSError as error:
            raise write_error(path, error) from error
        finally:
            partial.unlink(missing_ok=True)


def _is_named(typed: str, name: str, within: Keys) -> bool:
    """A beat's id may have its clip's name before it."""
    is_a_beat = bool(within) and plain_key(str(within[-1])) == "beats"
    has_a_prefix = is_a_beat and re.fullmatch(rf"(?i)\d\d-[\w-]+?-{re.escape(name)}", typed.strip())
    return plain_key(typed) == plain_key(name) or bool(has_a_prefix)


def _part(whole: Any, key: str | int) -> Any:
    if isinstance(whole, list):
        return whole[key] if isinstance(key, int) and key < len(whole) else None
    return whole.get(key) if isinstance(whole, MutableMapping) else None


def _assign(table: Any, keys: Keys, value: Any) -> None:
    for key in keys[:-1]:
        table = table[key] if isinstance(key, int) or key in table else table.setdefault(key, {})
    if value is None:
        del table[keys[-1]]
    else:
        table[keys[-1]] = value


def _without_empty_tables(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_empty_tables, value))
    if not isinstance(value, dict):
        return value
    return {key: own for key, each in value.items() if (own := _without_empty_tables(each)) != {}}


def _ways_to_write(text: str, keys: Keys, value: Any) -> Iterator[str]:
    """tomlkit puts a new entry last in its table, under the next one's comments. So a line goes in first."""
    text += "" if text.endswith("\n") else "\n"
    depth = {"scenes": 2, "settings": 1, "speech": 1}.get(plain_key(str(keys[0])), 0)
    if value is not None:
        line = f"{tomlkit.key(list(map(str, keys[depth:]))).as_string()} = {_inline(value).as_string()}\n"
        start, opening = 0, r"(?mi)^[ \t]*scene\s*=.*\n|^[ \t]*version\s*=.*\n(?![\s\S]*^scene\s*=)"
        if depth == 2:
            headers = [match.end() for match in re.finditer(_SCENES_HEADER, text)]
            start = headers[int(keys[1])] if int(keys[1]) < len(headers) else len(text)
        elif depth == 1:
            opening = rf"(?mi)^[ \t]*\[\s*{re.escape(str(keys[0]))}\s*].*\n"
            yield f"{text}\n[{keys[0]}]\n{line}"
        for match in re.compile(opening).finditer(text, start):
            yield text[: match.end()] + line + text[match.end() :]
        yield line + text
    _assign(document := tomlkit.parse(text), keys, None if value is None else _inline(value))
    yield document.as_string()


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update(value)
    return table


def line_of(error: str, text: str) -> int | None:
    """The line that a message is most likely about, counted from 1."""
    if found := re.search(r"\(at line (\d+),", error):
        return int(found[1])
    lines, message = text.splitlines(), error.partition("\n")[0].casefold()
    if "(at end of document)" in error:
        return len(lines)
    if (quoted := re.search(r"{[^{}]*}", message)) and quoted[0] in text.casefold():
        return next(place for place, line in enumerate(lines, 1) if quoted[0] in line.casefold())
    scenes = [place for place, line in enumerate(lines) if re.match(r"(?i)\s*scene\s*=", line)]
    named = re.search(r", scene (\d+)", message)
    own = scenes[int(named[1]) - 1] if named and int(named[1]) <= len(scenes) else None
    end = next((place for place in scenes if own is not None and place > own), len(lines))
    message = message.partition(": ")[2] if named else message

    def weight(place: int) -> int:
        key, equals, value = lines[place].casefold().partition("=")
        if not equals or key.lstrip().startswith("#"):
            return 0
        name, words = (
            plain_key(key.rpartition(".")[2]),
            re.findall(r"[^\s\"',\[\]]+", value.partition(" #")[0]),
        )
        has_its_name = re.search(rf"\b{re.escape(name)}\b", message.replace("-", "_")) and name != "scene"
        has_its_value = any(
            re.search(rf"(?<![\w.]){re.escape(word)}(?!\w)", message) for word in words if len(word) > 2
        )
        score = 2 * bool(has_its_name) + has_its_value
        return score and 2 * score + (own is not None and own <= place < end)

    best = max(range(len(lines)), key=weight, default=None)
    place = best if best is not None and weight(best) else own
    return None if place is None else place + 1
