"""Which font each letter comes from: the theme's or Source Sans, then DejaVu Sans, then any installed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from gdviz.config.themes import Theme
from gdviz.errors import GdvizError, nearest

EM = 1000
"""The font size at which outlines are kept."""
USUAL_FONT, ITALIC_FONT = (
    str(Path(__file__).with_name("faces") / f"SourceSans3-{style}.otf") for style in ("Regular", "It")
)
FALLBACK_FONT = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
USUAL_SCALE = 1.1
"""Source Sans is small for its size. This gives its capitals the height of most fonts'."""

_IN_USE = ContextVar("font", default=USUAL_FONT)


def font_in_use() -> str:
    return _IN_USE.get()


@contextmanager
def using_font_of(theme: Theme) -> Iterator[None]:
    """Typeset in the theme's font within this block, so that panels need not pass the font around."""
    token = _IN_USE.set(font_of(theme))
    try:
        yield
    finally:
        _IN_USE.reset(token)


def font_of(theme: Theme) -> str:
    if theme.font is None:
        return USUAL_FONT
    file = str(theme.font) if isinstance(theme.font, Path) else _of_family(theme.font)
    if file is None:
        near = nearest(str(theme.font), {font.name for font in font_manager.fontManager.ttflist})
        raise GdvizError(
            f"{theme.source}: no font called '{theme.font}' is installed. Did you mean '{near}'? "
            "Or give the path of a .ttf or .otf file."
        )
    if opened(file) is None:
        raise GdvizError(
            f"{theme.source}: cannot read {Path(file).name} as a font. Give a .ttf or .otf file."
        )
    return file


def em_of(file: str) -> int:
    return round(EM * USUAL_SCALE) if file == USUAL_FONT else EM


@cache
def opened(file: str) -> FT2Font | None:
    """The font in a file, or None if it cannot be read or is a bitmap font."""
    with suppress(OSError, RuntimeError):
        font = FT2Font(file)
        font.set_size(em_of(file), 72)
        return font if font.scalable else None
    return None


if hasattr(os, "register_at_fork"):  # A forked worker would share each open file's position with its parent.
    os.register_at_fork(after_in_child=opened.cache_clear)


@cache
def _installed() -> list[font_manager.FontEntry]:
    """Every installed font, regular ones first, with any that matplotlib's cached list lacks."""
    known = {font.fname: font for font in reversed(font_manager.fontManager.ttflist)}
    for file in set(font_manager.findSystemFonts()) - set(known):
        with suppress(OSError, RuntimeError):
            known[file] = font_manager.ttfFontProperty(FT2Font(file))

    def preference(font: font_manager.FontEntry) -> tuple[bool, bool, int, bool, str]:
        weight = font.weight if isinstance(font.weight, int) else 400
        return (
            font.style != "normal",
            font.stretch != "normal",
            abs(weight - 400),
            "Sans" not in font.name,
            font.fname,
        )

    return sorted((font for font in known.values() if "Last Resort" not in font.name), key=preference)


def installed_font_files() -> list[str]:
    """Any of them may stand in for a letter that the theme's font lacks."""
    return sorted(font_manager.findSystemFonts())


@cache
def _of_family(name: str) -> str | None:
    return next((font.fname for font in _installed() if font.name.lower() == name.lower()), None)


@cache
def font_with(letter: str, preferred: str) -> str | None:
    """The file of the first font that has this letter, if any has."""

    def has_it(file: str) -> bool:
        return bool((font := opened(file)) and font.get_char_index(ord(letter)))

    def installed_has_it(file: str) -> bool:
        """It keeps no file open, since there may be thousands."""
        with suppress(OSError, RuntimeError):
            return bool(FT2Font(file).get_char_index(ord(letter))) and has_it(file)
        return False

    own = next(filter(has_it, (preferred, FALLBACK_FONT)), None)
    return own or next(filter(installed_has_it, (font.fname for font in _installed())), None)


def note_on_missing_letters(text: str, theme: Theme) -> tuple[str, ...]:
    preferred = font_of(theme)
    letters = [
        letter for letter in dict.fromkeys(text) if letter.isprintable() and not font_with(letter, preferred)
    ]
    if not letters:
        return ()
    return (f"no installed font has {' '.join(letters[:8])}, so boxes show. Install one, such as Noto Sans.",)
