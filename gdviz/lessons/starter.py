"""A built-in lesson, written out with comments for its new author."""

import re
from pathlib import Path

from gdviz.catalog import scene_info
from gdviz.errors import GdvizError
from gdviz.files import write_text
from gdviz.lessons import built_in_text
from gdviz.stories.quotes import QUOTABLE

_PREAMBLE = f"""\
# A gdviz lesson. Build it with `gdviz build` and this file's name; add --draft for a quick look.
version = 1
# title = "My lesson"

# Any flag of `gdviz build`, without its dashes. Each goes to the scenes that it fits.
[settings]
# lang = "pt"
# theme = "light"
# symbol = "beta"
# data = "houses.csv"    # beside this file
# x = "area"
# y = "price"

# The scenes, in order. Under each you can put:
#   chapter = "Its title card"
#   eta = [0.02, 0.2]    # or any other setting; a list compares runs
#   captions = ["We start at {{start}}.", "After {{steps}} steps the loss is {{loss}}."]
# Your captions replace the scene's own, spread from its opening to its conclusion. They can quote
# {" ".join(f"{{{name}}}" for name in QUOTABLE)}.
"""


def write_starter(name: str, source: str) -> Path:
    scenes = built_in_text(source.lower()).split("\n", 1)[1]
    path = Path(name if name.lower().endswith(".toml") else f"{name}.toml").expanduser()
    if path.exists():
        raise GdvizError(f"{path} already exists. Choose another name.")
    commented = re.sub(
        r'\[\[scenes]]\nscene = "(.*)"', lambda m: f"# {scene_info(m[1]).summary}\n{m[0]}", scenes
    )
    return write_text(path, _PREAMBLE + commented)
