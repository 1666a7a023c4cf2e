"""The one definition of the settings, which serves flags and Python keywords alike."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from os import fspath
from typing import Any

from gdviz.errors import GdvizError, suggest
from gdviz.locales import language_codes
from gdviz.optim.losses import LOSS_NAMES
from gdviz.optim.tuning import ETA_NAMES

MOST_STEPS = 1_000_000
MOST_SECONDS = 1200
LONGEST_TITLE = 120
SMALLEST_SIDE, LARGEST_SIDE, WIDEST_SHAPE = 16, 7680, 3

Reader = Callable[[Any], Any]
"""Turns what the user gave into a setting's value, or raises ValueError with the cure."""


def _number(value: Any) -> float:
    text = str(value).strip().replace("−", "-")
    if re.fullmatch(r"[+-]?\d*,\d+([eE][+-]?\d+)?", text):
        raise ValueError(f"Write {text.replace(',', '.')}, with a decimal point.")
    try:
        number = float(text)
    except ValueError:
        raise ValueError("Give a number.") from None
    if not math.isfinite(number):
        raise ValueError("Give a finite number.")
    return number


def _between(low: float, high: float = math.inf, *, whole: bool = False) -> Reader:
    def read(value: Any) -> float:
        if whole and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", str(value)):
            raise ValueError("Give a whole number, with no thousands mark.")
        number = _number(value)
        if not low <= number <= high or (whole and not number.is_integer()):
            span = f"of {low} or more" if high == math.inf else f"from {low} to {high}"
            raise ValueError(f"Give a {'whole ' * whole}number {span}.")
        return int(number) if whole else number

    return read


def _positive(value: Any) -> float:
    if not 1e-100 <= (number := _number(value)) <= 1e100:
        raise ValueError("Give a number above zero, between 1e-100 and 1e100.")
    return number


def _choice(choices: Iterable[str]) -> Reader:
    def read(value: Any) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise ValueError(suggest(word, choices))
        return word

    return read


def _several(reader: Reader) -> Reader:
    return lambda value: tuple(map(reader, value if isinstance(value, list | tuple) else [value]))


def _eta(value: Any) -> float | str:
    if isinstance(value, str) and value.strip().isalpha():
        return str(_choice(ETA_NAMES)(value))
    return _positive(value)


def _start(value: Any) -> tuple[float, ...]:
    if isinstance(value, str):
        value = value.strip("()[] ").split(";" if ";" in value else ",")
    numbers = tuple(map(_number, value if isinstance(value, Iterable) else [value]))
    if any(abs(number) > 1e50 for number in numbers):
        raise ValueError("Give numbers between -1e50 and 1e50.")
    return numbers


def _size(value: Any) -> tuple[int, int]:
    sides = re.split("[xX×]", value) if isinstance(value, str) else value
    if not isinstance(sides, list | tuple) or len(sides) != 2:
        raise ValueError("Write the width and the height in pixels, as in 1280x720.")
    width, height = map(_between(SMALLEST_SIDE, LARGEST_SIDE, whole=True), sides)
    if max(width, height) > WIDEST_SHAPE * min(width, height):
        raise ValueError(f"One side may be at most {WIDEST_SHAPE} times the other.")
    return width, height


def _title(value: Any) -> str:
    if len(title := " ".join(str(value).split())) > LONGEST_TITLE:
        raise ValueError(f"Shorten it to {LONGEST_TITLE} characters.")
    return title


def _path(value: Any) -> str:
    try:
        return str(fspath(value))
    except TypeError:
        raise ValueError("Give a built-in name or a file's path.") from None


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("Give True or False.")
    return value


def _setting(default: Any, read: Reader, metavar: str, help: str, **extra: bool) -> Any:
    return field(default=default, metadata={"read": read, "metavar": metavar, "help": help, **extra})


def _one_of(default: str | None, choices: Iterable[str], help: str) -> Any:
    return _setting(default, _choice(choices), "|".join(choices), help)


@dataclass(frozen=True)
class RunSettings:
    """What is descended, and how. None means that gdviz works the value out."""

    data: str = _setting("three-points", _path, "NAME|FILE", "A CSV file, three-points or plane.")
    x: tuple[str, ...] = _setting(
        (), _several(str), "COLUMN", "A feature, by name or number from 1. Repeat for more.", repeats=True
    )
    y: str | None = _setting(None, str, "COLUMN", "The column to predict. Default: the last numeric one.")
    intercept: str | None = _one_of(None, ("learn", "center", "none"), "How the intercept is found.")
    scale: str | None = _one_of(None, ("none", "standard"), "Whether to standardize the features.")
    loss: str = _one_of("mse", LOSS_NAMES, "What is descended. Default: mse.")
    metric: str | None = _one_of(None, LOSS_NAMES, "What is shown. Default: the loss.")
    huber_delta: float | None = _setting(None, _positive, "NUMBER", "Where Huber turns linear. Default: 1.")
    start: tuple[float, ...] | None = _setting(None, _start, "A,B", "The first θ, in the data's units.")
    eta: float | str = _setting("good", _eta, "NUMBER|NAME", f"The learning rate, or {', '.join(ETA_NAMES)}.")
    steps: int | None = _setting(
        None, _between(0, MOST_STEPS, whole=True), "N", "Default: enough to see how the run ends."
    )
    stop_loss: float | None = _setting(None, _between(0), "NUMBER", "Stop at this metric or under.")
    stop_change: float | None = _setting(None, _positive, "NUMBER", "Stop when the loss changes by less.")
    stop_gradient: float | None = _setting(
        None, _positive, "NUMBER", "Stop when the gradient's norm is less."
    )


@dataclass(frozen=True)
class Settings(RunSettings):
    """A run, and how its clip looks."""

    lang: str = _one_of("en", language_codes(), "The language on screen. Default: en.")
    theme: str = _one_of("dark", ("dark", "light"), "Default: dark.")
    symbol: str = _one_of("theta", ("theta", "beta", "w"), "The parameters' letter. Default: theta.")
    title: str = _setting("", _title, "TEXT", "A line above the captions.")
    size: tuple[int, int] | None = _setting(None, _size, "WxH", "In pixels. Default: 1920x1080.")
    fps: int | None = _setting(None, _between(1, 120, whole=True), "N", "Frames a second. Default: 30.")
    draft: bool = _setting(False, _switch, "", "A quick look: 854x480 at 15 frames a second.", switch=True)
    duration: float | None = _setting(
        None, _between(0.1, MOST_SECONDS), "SECONDS", "Default: as long as the captions need."
    )
    orbit: float | None = _setting(None, _between(-720, 720), "DEGREES", "How far 3D views turn in the clip.")
    format: tuple[str, ...] = _setting(
        (), _several(_choice(("mp4", "png"))), "mp4|png", "Repeat for both. Default: mp4.", repeats=True
    )
    at: float | None = _setting(None, _between(0), "SECONDS", "The moment a PNG shows. Default: the end.")
    sheet: bool = _setting(False, _switch, "", "Make the PNG a contact sheet of the clip.", switch=True)

    @property
    def pixels(self) -> tuple[int, int]:
        """The frame's size, made even because H.264 halves the colour planes."""
        width, height = self.size or ((854, 480) if self.draft else (1920, 1080))
        return width + width % 2, height + height % 2

    @property
    def frame_rate(self) -> int:
        return self.fps or (15 if self.draft else 30)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def read_settings(given: Mapping[str, Any], defaults: Mapping[str, Any], kind: type[RunSettings]) -> Settings:
    """Check what was `given` against the fields of `kind`, and lay it over a scene's `defaults`."""
    allowed = [setting.name for setting in fields(kind)]
    readers = {setting.name: setting.metadata["read"] for setting in fields(Settings)}
    for name in given:
        if name in readers and name not in allowed:
            raise GdvizError(f"'{name}' changes the picture, and there is none here. Pass it to render.")
        if name not in readers:
            raise GdvizError(f"'{name}' is not a setting. {suggest(name, allowed)}")
    values = {}
    for name, value in (*defaults.items(), *given.items()):
        try:
            if value is not None:
                values[name] = readers[name](value)
        except ValueError as error:
            raise GdvizError(f"{flag(name)} cannot be '{str(value)[:40]}'. {error}") from None
    return Settings(**values)
