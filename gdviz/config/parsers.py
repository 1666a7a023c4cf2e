"""Reading one setting's value, however it was typed or passed.

What needs NumPy is imported where it is used, to keep `--help` quick.
"""

import codecs
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from encodings.aliases import aliases
from os import PathLike, fspath
from typing import Any
from urllib.parse import quote, urlsplit

from gdviz.config.names import (
    ETA_NAMES,
    GREEK_SYMBOLS,
    KOKORO_VOICE,
    LANGUAGE_CODES,
    LOSS_NAMES,
    PIPER_VOICE,
    RULE_NAMES,
    SCHEDULE_NAMES,
    THEME_NAMES,
    VOICE_SUFFIXES,
)
from gdviz.errors import suggest
from gdviz.formulas.named import FUNCTION_NAMES

LONGEST_TITLE = 120
SMALLEST_SIDE, LARGEST_SIDE, WIDEST_SHAPE = 16, 7680, 3
HIGHEST_DEGREE, MOST_LAYERS, MOST_UNITS = 15, 4, 64
_BEAT_ID = r"[a-z0-9][a-z0-9_-]*"


@dataclass(frozen=True, eq=False)
class Supplied:
    """An object from the caller's program, which no recipe can hold."""

    content: Any


def is_supplied(value: Any) -> bool:
    """Whether a setting's value is such an object, or holds one."""
    return any(isinstance(each, Supplied) for each in (value if isinstance(value, tuple) else [value]))


Parser = Callable[[Any], Any]
"""Turns what the user gave into a setting's value, or raises ValueError with the cure."""


def number(value: Any) -> float:
    text = str(value).strip().replace("−", "-")
    if re.fullmatch(r"[+-]?\d*,\d+([eE][+-]?\d+)?", text):
        raise ValueError(f"Write {text.replace(',', '.')}, with a decimal point.")
    try:
        found = float(text)
    except ValueError:
        raise ValueError("Give a number.") from None
    if not math.isfinite(found):
        raise ValueError("Give a finite number.")
    return found


def between(low: float, high: float = math.inf, *, whole: bool = False) -> Parser:
    def parse(value: Any) -> float:
        if whole and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", str(value)):
            raise ValueError("Give a whole number, with no thousands mark.")
        found = number(value)
        if not low <= found <= high or (whole and not found.is_integer()):
            span = f"of {low} or more" if high == math.inf else f"from {low} to {high}"
            raise ValueError(f"Give a {'whole number' if whole else 'number'} {span}.")
        return int(found) if whole else found

    return parse


def positive(value: Any) -> float:
    if not 1e-100 <= (found := number(value)) <= 1e100:
        raise ValueError("Give a number above zero, between 1e-100 and 1e100.")
    return found


def choice(choices: Iterable[str]) -> Parser:
    def parse(value: Any) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise ValueError(suggest(word, choices))
        return word

    return parse


def is_several(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def several(parser: Parser) -> Parser:
    def parse(value: Any) -> tuple[Any, ...]:
        return tuple(map(parser, value if is_several(value) else [value]))

    return parse


def one_or_several(value: Any) -> str | tuple[str, ...]:
    first, *others = several(str)(value)
    return (first, *others) if others else str(first)


def batch_size(value: Any) -> int | str:
    if isinstance(value, str) and value.strip().isalpha():
        return str(choice(("full", "mini"))(value))
    return int(between(1, whole=True)(value))


def starts(value: Any) -> tuple[tuple[float, ...], ...]:
    """A flat list of numbers is one start; texts or lists within it are several."""
    nested = (
        isinstance(value, Iterable)
        and not isinstance(value, str)
        and all(isinstance(item, Iterable) for item in value)
    )
    return tuple(map(numbers, value if nested else [value]))


def eta(value: Any) -> float | str:
    if isinstance(value, str) and value.strip().isalpha():
        return str(choice(ETA_NAMES)(value))
    return positive(value)


def numbers(value: Any) -> tuple[float, ...]:
    if isinstance(value, str):
        value = value.strip("()[] ").split(";" if ";" in value else ",")
    found = tuple(map(number, value if isinstance(value, Iterable) else [value]))
    if any(abs(each) > 1e50 for each in found):
        raise ValueError("Give numbers between -1e50 and 1e50.")
    return found


def rates(value: Any) -> tuple[float, ...]:
    return tuple(map(positive, numbers(value)))


def frame_size(value: Any) -> tuple[int, int]:
    sides = re.split("[xX×]", value) if isinstance(value, str) else value
    if not isinstance(sides, list | tuple) or len(sides) != 2:
        raise ValueError("Write the width and the height in pixels, as in 1280x720.")
    width, height = map(between(SMALLEST_SIDE, LARGEST_SIDE, whole=True), sides)
    if max(width, height) > WIDEST_SHAPE * min(width, height):
        raise ValueError(f"One side may be at most {WIDEST_SHAPE} times the other.")
    return width, height


def title(value: Any) -> str:
    if len(line := " ".join(str(value).encode(errors="replace").decode().split())) > LONGEST_TITLE:
        raise ValueError(f"Shorten it to {LONGEST_TITLE} characters.")
    return line


def symbol(value: Any) -> str:
    """A Greek letter comes back as its name."""
    typed = str(value).strip().removeprefix("\\")
    by_letter = {letter: name for name, letter in GREEK_SYMBOLS.items()}
    if (name := by_letter.get(typed, typed.lower())) in GREEK_SYMBOLS:
        return name
    if not re.fullmatch(r"[A-Za-z]{1,3}", typed):
        raise ValueError("Give a Greek letter, such as alpha or α, or up to three Latin letters, such as J.")
    return typed


def letter(value: Any) -> str:
    if not re.fullmatch(r"[a-pr-z]", typed := str(value).strip()):  # Unicode has no raised q.
        raise ValueError("Give one small letter, such as k or t.")
    return typed


def prediction_symbol(value: Any) -> str:
    """A letter, which may have an index and be a function of x, as in h_theta(x)."""
    typed = re.sub(r"[\s{}]", "", str(value))
    if not (parts := re.fullmatch(r"([^_(]+)(?:_([^_(]+))?(\(x\))?", typed)):
        raise ValueError("Give a letter, as in h, h(x) or h_theta(x).")
    return symbol(parts[1]) + (f"_{symbol(parts[2])}" if parts[2] else "") + (parts[3] or "")


def moment(value: Any) -> float | str:
    """A number of seconds, or a beat's id."""
    text = str(value).strip().lower()
    return text if re.fullmatch(_BEAT_ID, text) and re.search("[a-z]", text) else between(0)(value)


def beat_range(value: Any) -> str:
    """FIRST..LAST. A lone id is both."""
    first, dots, last = (part.strip() for part in str(value).lower().partition(".."))
    if not (first or last) or not all(re.fullmatch(_BEAT_ID, end) for end in (first, last) if end):
        raise ValueError("Give two ids of gdviz script, as in rule..conclusion. Either may be left out.")
    return f"{first}..{last if dots else first}"


def hold(value: Any) -> str:
    name, sign, amount = str(value).partition("=")
    name = choice(("intercept", "slope"))(name)
    if sign and abs(number(amount)) > 1e100:
        raise ValueError("Give a smaller number.")
    return f"{name}={number(amount)!r}" if sign else str(name)


def loss_name(value: Any) -> str:
    if not 0 < len(name := title(value)) <= 30:
        raise ValueError("Give a name of up to 30 characters, such as cost.")
    return name


def label(value: Any) -> str:
    column, _, text = (part.strip() for part in title(value).partition("="))
    if not (column and text):
        raise ValueError("Give a column, '=' and the text, as in 'area=Floor area' or 'rent=euros'.")
    return f"{column}={text}"


def labels(value: Any) -> tuple[str, ...]:
    """A recipe or a program may also give them as a table."""
    listed = [f"{name}={text}" for name, text in value.items()] if isinstance(value, dict) else value
    return tuple(several(label)(listed))


def row_name(value: Any) -> str:
    """The singular and the plural, with a comma between."""
    parts = [
        title(part).strip() for part in (value if isinstance(value, list | tuple) else str(value).split(","))
    ]
    if len(parts) != 2 or not all(parts) or any("," in part for part in parts):
        raise ValueError("Give the singular and the plural, as in flat,flats.")
    return ",".join(parts)


def language(value: Any) -> str:
    if (name := str(value).strip().lower()) in LANGUAGE_CODES:
        return name
    if not isinstance(value, str | PathLike) or not name.endswith(".po"):
        raise ValueError(f"{suggest(name, LANGUAGE_CODES)} Or give a language's file, with its .po.")
    return _file_name(value)


def theme(value: Any) -> str:
    if (name := str(value).strip().lower()) in THEME_NAMES:
        return name
    if not isinstance(value, str | PathLike) or not name.endswith(".toml"):
        raise ValueError(f"{suggest(name, THEME_NAMES)} Or give a theme's .toml file.")
    return _file_name(value)


def voice(value: Any) -> str:
    if isinstance(value, str | PathLike) and (name := _file_name(value)).lower().endswith(VOICE_SUFFIXES):
        return name
    if KOKORO_VOICE.fullmatch(name := str(value).strip().lower()):
        return name
    if PIPER_VOICE.fullmatch(
        name := re.sub(r"(?<=_)[a-z]{2}(?=-)", lambda region: region[0].upper(), name, count=1)
    ):
        return name
    raise ValueError(
        "Give a Kokoro voice such as af_heart, a Piper voice such as en_US-ljspeech-medium, "
        "or a .bin or .onnx file."
    )


def folder(value: Any) -> str:
    if not isinstance(value, str | PathLike):
        raise ValueError("Give a folder's path.")
    return _file_name(value)


def _file_name(value: str | PathLike[str]) -> str:
    if not (name := str(fspath(value))).strip() or "\0" in name or len(name) > 4000:
        raise ValueError("Give a file's path.")
    return name


def data(value: Any) -> str | Supplied:
    from gdviz.data.in_memory import table_of

    return _file_name(value) if isinstance(value, str | PathLike) else Supplied(table_of(value))


def path(value: Any) -> str | tuple[str, ...] | Supplied:
    from gdviz.optim.trace import Trace
    from gdviz.training.recorder import Recorder, recordings_of

    each = list(value) if isinstance(value, list | tuple) and value else [value]
    if all(isinstance(one, Recorder) for one in each):
        return Supplied(recordings_of(each))
    if any(isinstance(one, Recorder) for one in each):
        raise ValueError("Give only Recorders, or only their files.")
    if all(isinstance(one, str | PathLike) for one in each):
        return one_or_several(list(map(_file_name, each)))
    return Supplied(value) if isinstance(value, Trace) else data(value)


def python_callable(value: Any) -> Supplied:
    if not callable(value):
        raise ValueError("Give a Python function.")
    return Supplied(value)


def function(value: Any) -> str | Supplied:
    from gdviz.formulas.parser import parse

    if callable(value):
        return Supplied(value)
    text = " ".join(str(value).split())
    if (name := re.sub("[ _]", "-", text.lower())) in FUNCTION_NAMES:
        return name
    if re.fullmatch("[a-z-]{4,30}", name) and get_close_matches(name, FUNCTION_NAMES):
        raise ValueError(suggest(name, FUNCTION_NAMES))
    parse(text)
    return text


def optimizer(value: Any) -> str | Supplied:
    from gdviz.optim.rules import Rule

    if isinstance(value, type) and issubclass(value, Rule):
        value = value()
    if isinstance(value, Supplied):
        return value
    if isinstance(value, Rule):
        return Supplied(value)
    return "gd" if str(value).strip().lower() == "sgd" else str(choice(RULE_NAMES)(value))


def schedule(value: Any) -> str | Supplied:
    if isinstance(value, Supplied):
        return value
    return Supplied(value) if callable(value) else str(choice(SCHEDULE_NAMES)(value))


def loss(value: Any) -> str:
    if (name := str(value).strip().lower().replace("_", "-")) == "accuracy":
        raise ValueError(
            "Higher accuracy is better, so it is no loss or metric. A classifier shows it anyway."
        )
    is_log_loss = name in ("logloss", "bce", "cross-entropy")
    return "log-loss" if is_log_loss else str(choice((*LOSS_NAMES, "log-loss"))(name))


def degree(value: Any) -> int | str:
    return (
        "auto" if str(value).strip().lower() == "auto" else int(between(1, HIGHEST_DEGREE, whole=True)(value))
    )


def strength(value: Any) -> float:
    if (found := number(value)) and not 1e-30 <= found <= 1e30:
        raise ValueError("Give 0, or a number between 1e-30 and 1e30.")
    return abs(found)


def share(value: Any) -> float:
    text = str(value).strip()
    if not 0 <= (found := number(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) <= 0.9:
        raise ValueError("Give a share from 0 to 0.9, as in 0.2 or 20%.")
    return found


def layers(value: Any) -> tuple[int, ...]:
    sizes = numbers(value)
    if not 0 < len(sizes) <= MOST_LAYERS or not all(
        size.is_integer() and 1 <= size <= MOST_UNITS for size in sizes
    ):
        raise ValueError(
            f"Give the units of up to {MOST_LAYERS} layers, each from 1 to {MOST_UNITS}, as in 3,2."
        )
    return tuple(map(int, sizes))


def decay(value: Any) -> float:
    if not 0 <= (found := number(value)) < 1:
        raise ValueError("Give a number from 0 up to, but not, 1.")
    return found


def betas(value: Any) -> tuple[float, ...]:
    if len(pair := numbers(value)) != 2:
        raise ValueError("Give two numbers, as in 0.9,0.999.")
    return tuple(map(decay, pair))


def ranges(value: Any) -> tuple[float, ...]:
    """One pair of a low and a high end, or two."""
    parts = value if is_several(value) else [re.sub(r":|\.\.", ",", str(value))]
    ends = tuple(end for part in parts for end in numbers(part))
    pairs = list(zip(ends[::2], ends[1::2], strict=False))
    if len(ends) not in (2, 4) or any(high - low <= max(1e-9 * abs(low), 1e-30) for low, high in pairs):
        raise ValueError(
            "Give a low and a high end, as in -2,2; or a pair for each variable, as in -2,2,-1,3."
        )
    return ends


def heights(value: Any) -> str | tuple[float, ...]:
    if isinstance(value, str) and value.strip().isalpha():
        return str(choice(("linear", "log"))(value))
    if len(ends := numbers(value)) != 2 or ends[1] - ends[0] <= max(1e-9 * abs(ends[0]), 1e-30):
        raise ValueError("Give linear, log, or the lowest and the highest that are drawn, as in 0,50.")
    return ends


def separator(value: Any) -> str:
    names = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
    if len(mark := names.get(str(value).lower(), str(value))) != 1 or mark.isalnum() or mark in '"\r\n\0':
        raise ValueError("Give comma, semicolon, tab, space, or the mark itself.")
    return mark


def decimal(value: Any) -> str:
    marks = {"point": ".", "comma": ","}
    return value if value in tuple(marks.values()) else marks[choice(marks)(value)]


def header(value: Any) -> int | str:
    if value is False or str(value).strip().lower() in ("none", "no"):
        return "none"
    if not re.fullmatch(r"[1-9][0-9]{0,8}", str(value).strip()):
        raise ValueError("Give the number of its line, from 1, or none.")
    return int(value)


def encoding(value: Any) -> str:
    try:
        name = codecs.lookup(str(value)).name.removesuffix("-sig").replace("-", "_")
        "".encode(name)  # Some codecs, such as base64, are not of text.
    except (LookupError, ValueError):
        raise ValueError("Give a name such as utf-8, windows-1252 or mac-roman.") from None
    return aliases.get(name, name)


def file_size(value: Any) -> int:
    if not (match := re.fullmatch(r"(?i)(.*\d)\s*(?:([kmg])(i?))?b?", str(value).strip())):
        raise ValueError("Give a size such as 2MB or 500kB.")
    size = number(match[1]) * (1024 if match[3] else 1000) ** " kmg".index((match[2] or " ").lower())
    if not 1000 <= size <= 1e12:
        raise ValueError("Give a size with its unit, from 1kB to 1000GB.")
    return int(size)


def base_url(value: Any) -> str:
    address = urlsplit(str(value).strip())
    if address.scheme not in ("", "http", "https") or address.query or address.fragment:
        raise ValueError("Give a folder's address, such as /assets/clips/ or https://example.org/clips/.")
    folder = quote(address.geturl(), safe="/:%@+=,")
    return folder if not folder or folder.endswith("/") else f"{folder}/"


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("Give True or False.")
    return value
