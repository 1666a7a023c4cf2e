"""Write docs/flags.md from the settings' own definitions."""

from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from gdviz.config.groups import GROUPS
from gdviz.config.settings import COMPARABLE, Settings, flag

_OPENING = """# Flags

<!-- Made by scripts/write_flags.py. Change gdviz/config/settings.py, and run `make docs`. -->

`gdviz COMMAND --help` lists those that a command takes. In a recipe or a lesson a flag has no dashes in
front, and in Python it has underscores. Each switch has an opposite, such as `--no-draft`. Repeating
a flag that is marked ↻ [compares runs](settings.md#comparisons).
"""


def _row(setting: Field[Any]) -> str:
    typed = f"`{flag(setting.name)} {setting.metadata['metavar']}".strip() + "`"
    cells = (typed + (" ↻" if setting.name in COMPARABLE else ""), setting.metadata["help"])
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def flags_page() -> str:
    settings, lines = {setting.name: setting for setting in fields(Settings)}, [_OPENING]
    for group in GROUPS:
        lines += [f"## [{group.title}]({group.page})", "", "| Flag | Meaning |", "|---|---|"]
        lines += [*(_row(settings[name]) for name in group.settings), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs/flags.md").write_text(flags_page(), encoding="utf-8")
