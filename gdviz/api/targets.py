"""What a command's target names: a scene, a recipe, a clip, or the user's own scene."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from gdviz.config.catalog import SceneInfo, scene_info
from gdviz.config.parsers import is_supplied
from gdviz.config.recipes import SAVED_TABLE, Recipe
from gdviz.config.recipes.reading import RECIPE_SUFFIXES, read_recipe
from gdviz.config.resolver import Request
from gdviz.config.settings import (
    RunSettings,
    flag,
    merge,
    named_files,
    validate,
    with_files,
)
from gdviz.errors import GdvizError
from gdviz.files import digest, home_expanded
from gdviz.rendering.own_scenes import read_own_scene

Target = str | PathLike[str]


def is_own_scene(target: Target) -> bool:
    return home_expanded(target).suffix.lower() == ".py"


def read_request(target: Target | None, given: Mapping[str, Any], kind: type[RunSettings]) -> Request:
    """The request that a target and some flags make. `kind` is the class of settings that are allowed."""
    flags = validate(given, kind)
    if target is None:
        return Request(SceneInfo(), Recipe(), flags)
    path = home_expanded(target)
    if (suffix := path.suffix.lower()) == ".npz":
        raise GdvizError(f"a trace holds no data to draw it over. Name a scene, and add --path {path.name}.")
    if suffix not in RECIPE_SUFFIXES:
        info = read_own_scene(path) if is_own_scene(target) else scene_info(fspath(target))
        return Request(info, Recipe(info.name), flags)
    recipe = read_recipe(path)
    if "recordings" in recipe.lacks and "recordings" not in flags and flags.get("narrate") is not False:
        raise GdvizError(
            f"{path.name} was made with recordings, and does not name their folder. "
            "Give it with --recordings, or add --no-narrate."
        )
    if lacking := [name for name in recipe.lacks if name not in (*flags, "recordings")]:
        raise GdvizError(
            f"{path.name} was made with {' and '.join(lacking)} from a Python program, which a recipe cannot "
            f"hold. Pass {lacking[0]}= to gdviz.render again."
        )
    return Request(scene_info(recipe.scene), _with_its_files(recipe, flags), flags)


def _with_its_files(recipe: Recipe, flags: dict[str, Any]) -> Recipe:
    """The recipe, with each file where it is now: in its place, beside it, or in the working folder."""
    assert recipe.source is not None
    given, source, offered = dict(recipe.given), recipe.source.name, named_files(flags)
    moved: dict[str, str] = {}
    for key, path in named_files(recipe.given).items():
        name, wanted = key.partition(":")[0], recipe.digests.get(key)
        if is_supplied(flags.get(name)) and path.name.endswith(f".{SAVED_TABLE}"):
            del given[
                name
            ]  # It is the data frame that the file stands for, so the columns' names still hold.
        elif name in offered:
            # The same table in another place, or brought up to date, keeps its choice of columns.
            if offered[name].name == path.name or (wanted and digest(offered[name]) == wanted):
                given[name] = flags[name]
        elif wanted and name in merge(given, flags) and name not in flags:
            places = (path, recipe.source.parent / path.name, Path.cwd() / path.name)
            if found := next((place for place in places if digest(place) == wanted), None):
                moved[key] = str(found)
            elif (changed := next((place for place in places if place.is_file()), None)) and name in (
                "theme",
                "lang",
            ):
                moved[key] = str(changed)  # It alters no number, and is edited in order to be used.
            elif changed:
                raise GdvizError(
                    f"{path.name} has changed since {source} was made. To use it as it is now, "
                    f"give {flag(name)} with its path, {changed}."
                )
            else:
                raise GdvizError(
                    f"{source} needs the file {path.name}, which is not at {path}. "
                    f"Put it beside {source}, or give {flag(name)} with its path."
                )
    return replace(recipe, given=with_files(given, moved))
