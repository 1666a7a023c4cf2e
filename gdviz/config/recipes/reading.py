"""Opening a recipe, alone or in a clip. It is only ever data."""

from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from gdviz.config.derived import Derived
from gdviz.config.documents import Reader, parse_toml
from gdviz.config.edits import read_edits
from gdviz.config.recipes import A_FOLDER, FORMAT_VERSION, FROM_PYTHON, Recipe, recipe_paths
from gdviz.config.settings import Settings, checked, named_files, with_files
from gdviz.data.dataset import AS_IN_RELEASE_0_2, Columns
from gdviz.errors import GdvizError
from gdviz.files import exists, read_text

RECIPE_SUFFIXES = (".toml", ".mp4", ".webm", ".mov", ".gif")
_TOP_KEYS = ("version", "gdviz", "scene", "settings", "defaults", "sha256", "derived", "kept")


def read_recipe(path: Path) -> Recipe:
    if not (exists(path) and path.is_file()):
        raise GdvizError(f"there is no file '{path}'. Check its name and its folder.")
    if (suffix := path.suffix.lower()) == ".toml":
        return parse_recipe(read_text(path, megabytes=1), path)
    if "gdviz" in (text := read_comment(path)) and "\nscene = " in text:
        return _with_the_ways_to_its_files(parse_recipe(text, path), path)
    if suffix != ".gif":
        raise GdvizError(f"{path.name} carries no recipe. Give the .toml file that it was made from.")
    # The GIFs of release 0.2.0 carry none, and an optimizer may strip it.
    if not (beside := path.with_suffix(".toml")).is_file():
        raise GdvizError(f"this GIF carries no recipe, and there is no {beside.name} beside {path.name}.")
    recipe = read_recipe(beside)
    if recipe.defaults is not None and "gif" not in recipe.given.get("format", ()):
        raise GdvizError(f"{path.name} carries no recipe, and {beside.name} is that of another clip.")
    return recipe


def _with_the_ways_to_its_files(recipe: Recipe, clip: Path) -> Recipe:
    """The recipe in a clip names no folder. The one beside it does, and knows the files by their hashes."""
    for path in takewhile(Path.is_file, recipe_paths(clip)):
        with suppress(GdvizError):
            if (beside := read_recipe(path)).scene == recipe.scene:
                ways = {
                    name: str(file)
                    for name, file in named_files(beside.given).items()
                    if name in recipe.lacks or beside.digests.get(name, "") == recipe.digests.get(name)
                }
                lacks = tuple(name for name in recipe.lacks if name not in ways)
                recipe = replace(
                    recipe,
                    given=with_files(dict.fromkeys(ways.keys() & recipe.lacks) | recipe.given, ways),
                    lacks=lacks,
                )
    return recipe


def parse_recipe(text: str, path: Path) -> Recipe:
    reader, source = Reader(path.parent), path.name
    table = reader.plain_keys(source, parse_toml(text, source))
    if "scenes" in table:
        raise GdvizError(f"{source} is a lesson. Make it with gdviz build.")
    reader.check_version(source, table, "recipe", FORMAT_VERSION)
    if not isinstance(scene := table.get("scene"), str):
        reader.complain(source, 'it names no scene. Add scene = "parabola" or the like.')
    edits = read_edits(reader, source, table)
    # Someone who types a recipe may well leave out the line [settings].
    loose = {key: value for key, value in table.items() if key not in _TOP_KEYS}
    listed = reader.plain_keys(source, reader.section(source, table, "settings"))
    reader.complain(source, *(f"'{name}' is set twice. Keep one." for name in loose if name in listed))
    if str(scene).lower().endswith(".py"):
        raise GdvizError(
            f"{source} was made by the scene in {scene}, and opening a recipe never runs code. "
            "Give that file to gdviz render, with the recipe's [settings] as flags."
        )
    lacks = tuple(name for name, value in listed.items() if value in (FROM_PYTHON, A_FOLDER))
    given = reader.settings(
        source, loose | {name: listed[name] for name in listed if name not in lacks}, Settings
    )
    defaults = reader.settings(f"{source}, [defaults]", reader.section(source, table, "defaults"), Settings)
    by_path = {path.parent / name: value for name, value in reader.section(source, table, "sha256").items()}
    chosen = {name: given.get(name, defaults.pop(name, None)) for name in ("x", "y")}
    columns = Columns(chosen["x"], chosen["y"]) if chosen["x"] and chosen["y"] else AS_IN_RELEASE_0_2
    if _was_made_before_0_4(table) and ("function" in given or "data" in named_files(given)):
        defaults |= {"read_as": "0.3"} | ({} if "function" in given else {"code_page": "cp1252"})
    recipe = Recipe(
        str(scene),
        given,
        defaults if "defaults" in table else None,
        _derived(reader, f"{source}, [derived]", reader.section(source, table, "derived")),
        {name: str(by_path[file]) for name, file in named_files(given).items() if file in by_path},
        edits,
        lacks,
        path,
        None if columns == AS_IN_RELEASE_0_2 and "gdviz" not in table else columns,
        _derived(reader, f"{source}, [kept]", reader.section(source, table, "kept")),
        table.get("version", FORMAT_VERSION),
    )
    if reader.complaints:
        raise GdvizError("\n".join(reader.complaints))
    return recipe


def _was_made_before_0_4(table: dict[str, Any]) -> bool:
    """Those releases guessed where this one asks, and their clips have to keep their runs."""
    return "gdviz" in table and table.get("version") in (1, 2)


def _derived(reader: Reader, where: str, table: dict[str, Any]) -> Derived:
    def is_valid(name: str, value: Any) -> bool:
        each = value if isinstance(value, list) and name != "start" else [value]
        results = [checked({name: item}, Settings) for item in each]
        flat = isinstance(value, list) and all(type(item) in (int, float) for item in value)
        exact = all(values.get(name) == item for (values, _), item in zip(results, each, strict=True))
        shaped = {"eta": flat, "start": flat, "steps": flat and exact and float not in map(type, each)}
        return shaped.get(name, exact) and not any(complaints for _, complaints in results)

    if all(isinstance(entry, dict) and all(map(is_valid, entry, entry.values())) for entry in table.values()):
        return table
    reader.complain(where, "these values are damaged. Delete the table, and gdviz works them out again.")
    return {}


def read_comment(path: Path) -> str:
    """The one tag of free text that MP4 keeps. WebM returns its name in capitals."""
    import av  # Only a clip needs these, and `gdviz trace` should start quickly.
    from PIL import Image

    from gdviz.media import open_media

    kind = path.suffix.lower()[1:]
    try:
        if kind == "gif":
            with suppress(OSError), Image.open(path, formats=["GIF"]) as image:
                return str(image.info.get("comment", b"").decode(errors="replace"))
            return ""
        with path.open("rb") as file, open_media(file, "mov,matroska") as container:
            return {key.lower(): value for key, value in container.metadata.items()}.get("comment", "")
    except (av.FFmpegError, Image.DecompressionBombError, OSError, UnicodeError) as error:
        raise GdvizError(
            f"cannot read {path} as a video. Give the .toml file that it was made from."
        ) from error
