"""The file that a preview works on. A built-in scene or lesson first gets one."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gdviz.config.catalog import scene_info
from gdviz.config.settings import LookSettings, flag, named_files, validate
from gdviz.errors import GdvizError
from gdviz.files import exists, home_expanded, write_whole
from gdviz.lessons.reading import LESSON_NAMES, is_a_lesson, lesson_file
from gdviz.lessons.starters import write_starter
from gdviz.preview.document import Document
from gdviz.reporting import Tell

_RECIPE = """\
# A gdviz recipe. Give this file to `gdviz preview` or `gdviz render`.
version = 1
scene = "{scene}"

# Any flag of `gdviz render`, without its dashes.
[settings]
"""


def file_to_preview(target: str, given: Mapping[str, Any], tell: Tell) -> Path:
    """`given` goes into a new file. One that is there has to hold it already, since it is the only state."""
    path, files = home_expanded(target), named_files(validate(given, LookSettings))
    if path.suffix.lower() not in ("", ".toml"):
        raise GdvizError(
            f"the preview edits a recipe or a lesson, and {path.name} is neither. Give a .toml file or a "
            "name from gdviz list. A table goes after --data, and your own scene into a lesson."
        )
    name = target.lower()
    if not path.suffix and name not in LESSON_NAMES:
        path, name = (lesson_file(target), "") if is_a_lesson(target) else (path, scene_info(target).name)
    path = path if path.suffix else Path(f"{name}.toml")
    if missing := [file for setting, file in files.items() if setting != "recordings" and not exists(file)]:
        raise GdvizError(f"there is no file '{missing[0]}'. Check its name and its folder.")
    values = {
        name: value[0] if isinstance(value, tuple) and len(value) == 1 else value
        for name, value in given.items()
    }
    values = {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}
    values |= {
        name: Path(os.path.relpath(file, path.parent)).as_posix()
        for name, file in files.items()
        if name in values
    }
    if exists(path):
        for name, value in values.items():
            if (document := Document.read(path)).value(document.setting(name)) != value:
                raise GdvizError(
                    f"{path} exists, and holds all the settings. Leave out {flag(name)}, and set it there."
                )
        return path
    if home_expanded(target).suffix:
        raise GdvizError(f"there is no file '{path}'. Check its name and its folder.")
    if name in LESSON_NAMES:
        write_starter(name, name)
    else:
        write_whole(path, _RECIPE.format(scene=name).encode())
    first = document = Document.read(path)
    for setting, value in values.items():
        document = document.with_value(document.setting(setting.replace("_", "-")), value)
    document.save_over(first)
    tell(f"made {path}, which holds all that you change.")
    return path
