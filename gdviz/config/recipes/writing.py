"""Writing a recipe. It may be published, so it hides private paths. It never replaces the user's own."""

import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields
from hashlib import sha256
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path
from typing import Any

import tomlkit

from gdviz.config.parsers import Supplied
from gdviz.config.recipes import FORMAT_VERSION, FROM_PYTHON, Recipe
from gdviz.config.settings import SPEECH_SETTINGS, Settings, named_files
from gdviz.config.themes import theme_named
from gdviz.files import digest, write_text

_CHECKSUM_PREFIX = "# gdviz replaces this file only while this checksum holds: "


def recipe_text(recipe: Recipe, folder: Path) -> str:
    files = named_files(recipe.given)
    names = {setting: public_name(path, folder) for setting, path in files.items()}
    hashed = {names[setting]: path for setting, path in files.items()}
    # With these, a build notices a new logo, font or recording.
    others = (*theme_named(recipe.given.get("theme", "dark")).files, *recipe.recordings)
    hashed |= {public_name(path, folder): path for path in others}
    edits, beats = recipe.edits.as_typed()
    head = {"version": FORMAT_VERSION, "gdviz": version("gdviz"), "scene": recipe.scene}
    # Nothing tells whether an object that is passed again is the same one.
    derived = (
        {} if any(map(_is_supplied, {**recipe.given, **(recipe.defaults or {})}.values())) else recipe.derived
    )
    blocks = [
        "# A gdviz recipe. Give it to `gdviz render`, with any flags to change, to make the clip again.",
        *_lines(head | edits),
        *_table("beats", "", beats),
        *_table("settings", "What was asked for", _as_typed(recipe.given | names)),
        *_table("defaults", "What was left as it was", _as_typed(recipe.defaults or {})),
        *_table("sha256", "", {name: digest(path) for name, path in hashed.items() if digest(path)}),
        *_table("derived", "What gdviz worked out. It does so again when a setting changes", derived),
    ]
    # A file's name may hold bytes that are not text.
    body = "\n".join([*blocks, "", ""]).encode(errors="replace").decode()
    return f"{body}{_CHECKSUM_PREFIX}{_checksum(body)}\n"


def public_name(path: Path, folder: Path) -> str:
    """A file's path from the recipe's folder; or its name alone, if that path would show private folders."""
    file, home = path.absolute(), Path.home()
    shared = (
        Path(os.path.commonpath([file, folder.absolute()])) if file.drive == folder.absolute().drive else None
    )
    if shared is None or shared == shared.parent or (file.is_relative_to(home) and shared in home.parents):
        return f"./{file.name}"
    # Without the dot, a file called "plane" would be taken for the built-in data.
    relative = Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve())).as_posix()
    return relative if "." in relative else f"./{relative}"


def write_recipe(path: Path, text: str, formats: Collection[str]) -> Path:
    """Where it was written: at `path`, unless what is there is the user's, or another clip's recipe."""
    new = tomllib.loads(text)

    def may_replace(one: Path) -> bool:
        if not is_untouched(one):
            return False
        earlier = tomllib.loads(one.read_text(encoding="utf-8"))
        kinds = earlier.get("settings", {}).get("format", [])
        kinds = {*([kinds] if isinstance(kinds, str) else kinds)} - {"png"}
        remaining = {kind for kind in kinds - set(formats) if path.with_suffix(f".{kind}").exists()}
        is_only_copy = "gif" in remaining and earlier.get("gdviz") == "0.2.0"
        is_another = earlier["scene"] != new["scene"] or _speech_settings(earlier) != _speech_settings(new)
        return not (is_only_copy or (remaining and is_another))

    others = (path.with_suffix(f".recipe{number if number > 1 else ''}.toml") for number in count(1))
    return write_text(
        next(one for one in chain([path], others) if not one.exists() or may_replace(one)), text
    )


def _speech_settings(recipe: Mapping[str, Any]) -> list[Any]:
    return [recipe.get("settings", {}).get(name) or None for name in SPEECH_SETTINGS]


def is_untouched(path: Path) -> bool:
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    body, _, checksum = text.rpartition(_CHECKSUM_PREFIX)
    return checksum.strip() == _checksum(body)


def _checksum(body: str) -> str:
    return sha256(body.encode()).hexdigest()[:8]


def _as_typed(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings in their usual order, in the form in which a person would type them."""
    spelled = {}
    for setting in (setting for setting in fields(Settings) if setting.name in values):
        value = values[setting.name]
        if setting.name == "size":
            value = "{}x{}".format(*value)
        if _is_supplied(value):
            value = (FROM_PYTHON,) if setting.metadata.get("repeats") else FROM_PYTHON
        lone = setting.metadata.get("repeats") and len(value) == 1
        spelled[setting.name.replace("_", "-")] = value[0] if lone else value
    return spelled


def _is_supplied(value: Any) -> bool:
    return any(isinstance(each, Supplied) for each in (value if isinstance(value, tuple) else [value]))


def _table(name: str, comment: str, entries: Mapping[str, Any]) -> list[str]:
    heading = f"[{name}]  # {comment}" if comment else f"[{name}]"
    return ["", heading, *_lines(entries)] if entries else []


def _lines(entries: Mapping[str, Any]) -> Iterator[str]:
    for key, value in entries.items():
        item = tomlkit.inline_table() if isinstance(value, dict) else tomlkit.item(value)
        if isinstance(item, dict):
            item.update(value)
        yield f"{tomlkit.key(key).as_string()} = {item.as_string()}"
