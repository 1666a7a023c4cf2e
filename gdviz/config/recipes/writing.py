"""Making and writing the recipe of a clip. One that may be published names no folder."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomlkit

from gdviz.config.derived import DerivedValues
from gdviz.config.parsers import is_supplied
from gdviz.config.recipes import A_FOLDER, FORMAT_VERSION, FROM_PYTHON, Recipe, recipe_paths
from gdviz.config.resolver import Request
from gdviz.config.settings import MODEL_SETTINGS, SPEECH_SETTINGS, Settings, named_files, with_files
from gdviz.config.themes import theme_named
from gdviz.data.cells import WORKBOOK_SUFFIXES
from gdviz.data.dataset import Columns
from gdviz.files import digest, own_code_page
from gdviz.ledger import is_own
from gdviz.optim.batching import RANDOM_ORDERS
from gdviz.optim.rules import RULES
from gdviz.outputs import Outputs


def recipe_of(
    request: Request,
    derived: DerivedValues,
    columns: Columns | None,
    *,
    uses_batches: bool,
    orbit: float | None,
) -> Recipe:
    """`orbit` is None if nothing could turn."""
    settings, scene = request.settings, request.info
    effective = {
        setting.name: getattr(settings, setting.name)
        for setting in fields(Settings)
        if setting.name not in scene.ignores or setting.name in scene.defaults
        if settings.function is None or not setting.metadata.get("of_data")
        if setting.name not in MODEL_SETTINGS or getattr(settings, setting.name) != setting.default
    }
    in_use = {
        "huber_delta": "huber" in (*settings.loss, settings.metric),
        "order": uses_batches,
        "seed": (uses_batches and settings.value("order") in RANDOM_ORDERS) or settings.draws_at_random,
        "loss": settings.function is None and settings.model == "linear" and "loss" not in scene.ignores,
        **dict.fromkeys(("hidden", "activation"), settings.model == "network"),
    }
    rules = [RULES[name] for name in settings.optimizer if name in RULES]
    in_use |= {each.name: True for rule in rules for each in fields(rule)}
    effective |= {name: settings.value(name) for name, used in in_use.items() if used}
    effective |= {} if settings.draft else {"size": settings.pixels, "fps": settings.frame_rate}
    if columns and isinstance(settings.data, str):
        effective |= {"x": columns.x, "y": columns.y}
        if Path(settings.data).suffix.lower() not in WORKBOOK_SUFFIXES:
            effective["code_page"] = settings.code_page or own_code_page()
    defaults = {
        name: value
        for name, value in (effective | {"orbit": orbit}).items()
        if name not in request.given and value not in (None, (), "") and value is not False
    }
    return Recipe(
        scene.target, request.given, defaults, derived.made, edits=request.recipe.edits, kept=derived.kept
    )


def recipe_text(recipe: Recipe, folder: Path | None = None) -> str:
    """Files are named by the way to them from `folder`; without one, by their names alone."""
    defaults = recipe.defaults or {}
    files = named_files(defaults | recipe.given)
    # With these, a reader notices a new logo, font or recording.
    others = (*theme_named((defaults | recipe.given).get("theme", "dark")).files, *recipe.recordings)
    hashed: dict[str, Path] = {}
    for path in dict.fromkeys([*files.values(), *others]):
        name = way_to(path, folder)
        hashed[
            name if name not in hashed else way_to(path.with_stem(f"{path.stem}-{len(hashed)}"), folder)
        ] = path
    spelled = {path: name for name, path in hashed.items()}
    names = {setting: spelled[path] for setting, path in files.items()}
    if "recordings" in names and folder is None:
        names["recordings"] = A_FOLDER
    # A file that is being written with the recipe is not in its place yet.
    known = {files[setting]: value for setting, value in recipe.digests.items()}
    digests = {name: value for name, path in hashed.items() if (value := known.get(path) or digest(path))}
    edits, beats = recipe.edits.as_typed()
    head = {"version": FORMAT_VERSION, "gdviz": version("gdviz"), "scene": recipe.scene}
    # Nothing tells whether an object that is passed again is the same one.
    derived = {} if any(map(is_supplied, (recipe.given | defaults).values())) else recipe.derived
    blocks = [
        "# A gdviz recipe. Give it to `gdviz render`, with any flags to change, to make the clip again.",
        *_lines(head | edits),
        *_table("beats", "", beats),
        *_table("settings", "What was asked for", _as_typed(recipe.given, names)),
        *_table("defaults", "What was left as it was", _as_typed(defaults, names)),
        *_table("sha256", "", digests),
        *_table("derived", "What gdviz worked out for these very settings", derived),
        *_table("kept", "What stays as it is when another setting changes", recipe.kept),
    ]
    # A file's name may hold bytes that are not text.
    return "\n".join([*blocks, ""]).encode(errors="replace").decode()


def way_to(path: Path, folder: Path | None) -> str:
    """A file's path from a folder. It is the name alone if there is no folder, or it would name the user."""
    file = path.parent.resolve() / path.name
    if folder is not None and file.drive == folder.resolve().drive:
        file = Path(os.path.relpath(file, folder.resolve()))
    if folder is None or Path.home().name.casefold() in map(str.casefold, file.parent.parts):
        return f"./{path.name}"
    # Without the dot, a file called "plane" would be taken for the built-in data.
    return file.as_posix() if "." in str(file) or file.is_absolute() else f"./{file.as_posix()}"


def write_recipe(recipe: Recipe, path: Path, outputs: Outputs, *, is_published: bool) -> Path:
    """Where it was written: at `path`, unless that is a file of the user's, or another clip's recipe.

    Nobody asked for this name, and the file that has it may be a lesson or a theme that has to stay there.
    """
    text = recipe_text(recipe, None if is_published else path.parent)
    new = tomllib.loads(text)

    def may_replace(one: Path) -> bool:
        if not is_own(one, outputs.purpose):
            return False
        earlier = tomllib.loads(one.read_text(encoding="utf-8"))
        kinds = earlier.get("settings", {}).get("format", [])
        kinds = {*([kinds] if isinstance(kinds, str) else kinds)} - {"png", *recipe.given["format"]}
        is_another = earlier["scene"] != new["scene"] or _speech_settings(earlier) != _speech_settings(new)
        return not (is_another and any(path.with_suffix(f".{kind}").exists() for kind in kinds))

    free = next(one for one in recipe_paths(path) if not os.path.lexists(one) or may_replace(one))
    return outputs.write_text(free, text)


def _speech_settings(recipe: Mapping[str, Any]) -> list[Any]:
    return [recipe.get("settings", {}).get(name) or None for name in SPEECH_SETTINGS]


def _as_typed(values: Mapping[str, Any], file_names: Mapping[str, str]) -> dict[str, Any]:
    """Settings in their usual order, in the form in which a person would type them."""
    spelled, values = {}, with_files(values, file_names)
    for setting in (setting for setting in fields(Settings) if setting.name in values):
        value = values[setting.name]
        if setting.name == "size":
            value = "{}x{}".format(*value)
        if is_supplied(value):
            value = (FROM_PYTHON,) if setting.metadata.get("repeats") else FROM_PYTHON
        lone = setting.metadata.get("repeats") and isinstance(value, tuple) and len(value) == 1
        spelled[setting.name.replace("_", "-")] = value[0] if lone else value
    return spelled


def _table(name: str, comment: str, entries: Mapping[str, Any]) -> list[str]:
    heading = f"[{name}]  # {comment}" if comment else f"[{name}]"
    return ["", heading, *_lines(entries)] if entries else []


def _lines(entries: Mapping[str, Any]) -> Iterator[str]:
    for key, value in entries.items():
        item = tomlkit.inline_table() if isinstance(value, dict) else tomlkit.item(value)
        if isinstance(item, dict):
            item.update(value)
        yield f"{tomlkit.key(key).as_string()} = {item.as_string()}"
