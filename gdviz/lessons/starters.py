"""A built-in lesson, scene, theme or language, written out with comments for its new author."""

import json
import os
import re
from pathlib import Path

from gdviz.config.catalog import SCENE_NAMES, scene_info
from gdviz.config.names import LANGUAGE_CODES
from gdviz.config.palettes import MEANINGS, PALETTES
from gdviz.config.placeholders import QUOTABLE
from gdviz.errors import GdvizError, suggest
from gdviz.files import home_expanded, write_whole
from gdviz.languages.catalogue import starter_text
from gdviz.lessons.reading import LESSON_NAMES, built_in_text

_PREAMBLE = f"""\
# A gdviz lesson. Build it with `gdviz build` and this file's name; add --draft for a quick look.
version = 1
# title = "My lesson"

# Any flag of `gdviz build`, without its dashes. Each goes to the scenes that it fits.
[settings]
@settings
# lang = "pt"
# theme = "light"
# symbol = "beta"
# rate-symbol = "alpha"
# loss-symbol = "J"
# For your own table, put its file under data, as in "houses.csv" if it is beside this one. Then:
# x = "area"
# y = "price"

# The scenes, in order. Under each you can put:
#   chapter = "Its title card"
#   eta = [0.02, 0.2]    # or any other setting; a list compares runs
#   captions = ["We start at {{start}}.", "After {{steps}} steps the loss is {{loss}}."]
# Your captions replace the scene's own, spread from its opening to its conclusion. They can quote
# {" ".join(f"{{{name}}}" for name in QUOTABLE)}.
# To change one beat, find its id with `gdviz script`, and write under its scene:
#   beats.conclusion = {{ say = "That is the best line.", longer = 2 }}
#   beats.rule = {{ skip = true }}
#   beats.start = {{ speech = "What --narrate says here." }}
# In place of a scene, an entry can be a card or a question of your own:
#   card = "Its title"    # with any of: text = "…", formula = 'x^2', image = "photo.png"
#   question = "Which way is down?"    # with: answer = "Against the slope."
"""

_SCENE_PREAMBLE = """\
# A gdviz scene. Give this file to `gdviz render`, with any of its flags; --sheet shows it at a glance.
# `layout` places panels. `script` yields lines, each followed by the beats that play under it.
# Edit any Line: a sentence that you change is shown as you wrote it, in every language.
# Its first text is the caption, and `speech` is what --narrate says. It is said only `when` it is true.
# story.rule and the like are lines that many scenes share. Put a Line of your own in their place.

"""


def write_starter(name: str, source: str) -> Path:
    known = (*LESSON_NAMES, *SCENE_NAMES, *PALETTES, "theme", *LANGUAGE_CODES)
    if (source := source.lower().replace("_", "-")) not in known:
        raise GdvizError(
            f"'{source}' is not a lesson, a scene, a theme or a language. {suggest(source, known)}"
        )
    # "digits" is both a lesson and a scene.
    is_a_scene = source in SCENE_NAMES and (source not in LESSON_NAMES or name.lower().endswith(".py"))
    suffix = ".py" if is_a_scene else ".po" if source in LANGUAGE_CODES else ".toml"
    path = home_expanded(name if name.lower().endswith(suffix) else name + suffix)
    if os.path.lexists(path):
        raise GdvizError(f"{path} already exists. Choose another name.")
    if source in LANGUAGE_CODES:
        return write_whole(path, starter_text(source))
    if is_a_scene:
        text = _scene(source, path.stem)
    else:
        text = _lesson(source) if source in LESSON_NAMES else _theme(source if source in PALETTES else "dark")
    return write_whole(path, text.encode())


def _theme(base: str) -> str:
    colors = (
        f"# {f'{role} = {json.dumps(code)}':<24}# {MEANINGS[role]}\n" for role, code in PALETTES[base].items()
    )
    return f"""\
# A gdviz theme. Give this file to --theme. Paths start at its folder.
version = 1
base = "{base}"    # dark or light: it gives every colour that is not set below
# font = "Liberation Sans"    # an installed family, or a .ttf or .otf file
# logo = "logo.png"

[colors]
{"".join(colors)}"""


def _lesson(source: str) -> str:
    _, settings, scenes = built_in_text(source).split("\n\n", 2)
    return (
        _PREAMBLE.replace("[settings]\n@settings", settings)
        + "\n"
        + re.sub(r'\[\[scenes]]\nscene = "(.*)"', lambda m: f"# {scene_info(m[1]).summary}\n{m[0]}", scenes)
    )


def _scene(source: str, name: str) -> str:
    info, own = scene_info(source), re.sub(r"[\W_]", "", name.title())
    # The suffix keeps the class from hiding a name that the file imports.
    own = f"{own}Scene" if own.isidentifier() and own != "Descent" else "MyScene"
    return _SCENE_PREAMBLE + info.source.replace(f"class {info.class_name}(", f"class {own}(")
