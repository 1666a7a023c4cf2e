"""Themes: colours by meaning, a font and a logo. A theme's file is only ever data."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Any

from gdviz.config.documents import Reader, parse_toml
from gdviz.config.palettes import PALETTES
from gdviz.errors import GdvizError, suggest
from gdviz.files import digest, home_expanded, read_text

Color = tuple[float, float, float]

FORMAT_VERSION = 1
_KEYS = ("version", "base", "font", "logo", "colors")
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
_NOT_OF_TEXT = ("background", "axis", "grid", "sheet", "valley", "rim", "wall", "mesh", "shade")
_IDEAS = ("parameter", "gradient", "eta", "data", "residual", "loss")
_LEAST_DISTANCE = 0.2
"""Between the colours of two ideas, in RGB from 0 to 1."""
_LEAST_CONTRAST = 4.5


@dataclass(frozen=True)
class Theme:
    colors: Mapping[str, Color]
    font: Path | str | None = None
    """A file, or the name of an installed family."""
    logo: Path | None = None
    source: str = ""

    def __getitem__(self, role: str) -> Color:
        return self.colors[role]

    @property
    def files(self) -> list[Path]:
        return [each for each in (self.font, self.logo) if isinstance(each, Path)]

    @property
    def notes(self) -> tuple[str, ...]:
        return self._notes_on_contrast() + self._notes_on_likeness()

    def _notes_on_likeness(self) -> tuple[str, ...]:
        alike = [
            f"{first} and {second}"
            for first, second in combinations(_IDEAS, 2)
            if math.dist(self[first], self[second]) < _LEAST_DISTANCE
        ]
        if not alike:
            return ()
        return (f"{self.source} has colours that look alike: {'; '.join(alike)}. Change one of each pair.",)

    def _notes_on_contrast(self) -> tuple[str, ...]:
        ratios = {role: contrast(color, self["background"]) for role, color in self.colors.items()}
        faint = [
            f"{role} ({int(10 * ratio) / 10}:1)"
            for role, ratio in ratios.items()
            if ratio < _LEAST_CONTRAST and role not in _NOT_OF_TEXT
        ]
        if not faint:
            return ()
        return (
            f"{self.source} has too little contrast against its background in {', '.join(faint)}. Text "
            f"needs {_LEAST_CONTRAST}:1; change those colours, or the base.",
        )


def contrast(first: Color, second: Color) -> float:
    """As WCAG 2 defines it."""

    def luminance(color: Color) -> float:
        red, green, blue = (
            part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in color
        )
        return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)

    darker, lighter = sorted(map(luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _color(code: str) -> Color:
    digits = code.strip().removeprefix("#")
    red, green, blue = bytes.fromhex(digits if len(digits) == 6 else "".join(2 * each for each in digits))
    return red / 255, green / 255, blue / 255


THEMES = {
    name: Theme({role: _color(code) for role, code in codes.items()}) for name, codes in PALETTES.items()
}


def theme_named(name: str) -> Theme:
    """A built-in theme, or the one in a file."""
    return THEMES.get(name) or _read(path := home_expanded(name).absolute(), digest(path))


@lru_cache(maxsize=16)
def _read(path: Path, _content: str | None) -> Theme:
    reader, source = Reader(path.parent), path.name
    table = reader.plain_keys(source, parse_toml(read_text(path, megabytes=1), source))
    reader.check_version(source, table, "theme", FORMAT_VERSION)
    table["colors"] = table.pop("colours", table.get("colors", {}))
    for key in (key for key in table if key not in _KEYS):
        cure = "Put it under [colors]." if key.replace("_", "-") in PALETTES["dark"] else suggest(key, _KEYS)
        reader.complain(source, f"'{key}' has no place at the top. {cure}")
    if (base := str(table.get("base", "dark")).strip().lower()) not in THEMES:
        reader.complain(source, f"base cannot be '{base}'. {suggest(base, THEMES)}")
    colors = _colors(reader, source, reader.section(source, table, "colors"))
    font, logo = (reader.text(source, key, table.get(key, ""), 500) for key in ("font", "logo"))
    theme = Theme(
        {**THEMES.get(base, THEMES["dark"]).colors, **colors},
        path.parent / home_expanded(font) if font.lower().endswith(_FONT_SUFFIXES) else font or None,
        path.parent / home_expanded(logo) if logo else None,
        source,
    )
    for file in (file for file in theme.files if digest(file) is None):
        reader.complain(source, f"there is no file '{file}'. Its path starts at the theme's folder.")
    if reader.complaints:
        raise GdvizError("\n".join(reader.complaints))
    return theme


def _colors(reader: Reader, source: str, table: dict[str, Any]) -> dict[str, Color]:
    colors = {}
    for key, code in reader.plain_keys(source, table).items():
        if key in _KEYS:
            reader.complain(source, f"{key} goes above [colors].")
        elif (role := key.replace("_", "-")) not in PALETTES["dark"]:
            reader.complain(source, f"no colour is called '{role}'. {suggest(role, PALETTES['dark'])}")
        elif not (isinstance(code, str) and re.fullmatch(r"#?([0-9a-fA-F]{3}){1,2}", code.strip())):
            reader.complain(
                source, f"{role} cannot be '{code}'. Give a colour in quotes, such as \"#102030\"."
            )
        else:
            colors[role] = _color(code)
    return colors
