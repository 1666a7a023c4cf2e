"""The one definition of the settings, which serves flags and Python keywords alike."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from os import fspath
from typing import Any

import numpy as np

from gdviz.catalog import SceneInfo
from gdviz.errors import GdvizError, Misfit, suggest
from gdviz.locales import language_codes
from gdviz.optim.batching import ORDERS
from gdviz.optim.hills import FUNCTIONS
from gdviz.optim.losses import LOSS_NAMES
from gdviz.optim.schedules import SCHEDULES
from gdviz.optim.tuning import ETA_NAMES

MOST_STEPS = 1_000_000
MOST_RUNS = 6
COMPARABLE = ("eta", "batch_size", "schedule", "start")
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
    def read(value: Any) -> tuple[Any, ...]:
        several = isinstance(value, list | tuple) or np.ndim(value) > 0
        return tuple(map(reader, value if several else [value]))

    return read


def _batch_size(value: Any) -> int | str:
    if isinstance(value, str) and value.strip().isalpha():
        return str(_choice(("full", "mini"))(value))
    return int(_between(1, whole=True)(value))


def _starts(value: Any) -> tuple[tuple[float, ...], ...]:
    """A flat list of numbers is one start; texts or lists within it are several."""
    nested = (
        isinstance(value, Iterable)
        and not isinstance(value, str)
        and all(isinstance(item, Iterable) for item in value)
    )
    return tuple(map(_start, value if nested else [value]))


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

    data: str = _setting("three-points", _path, "NAME|FILE", "A CSV file, three-points, plane or big-plane.")
    function: str | None = _one_of(None, FUNCTIONS, "A surface in place of data.")
    x: tuple[str, ...] = _setting(
        (), _several(str), "COLUMN", "A feature, by name or number from 1. Repeat for more.", repeats=True
    )
    y: str | None = _setting(None, str, "COLUMN", "The column to predict. Default: the last numeric one.")
    intercept: str | None = _one_of(None, ("learn", "center", "none"), "How the intercept is found.")
    scale: str | None = _one_of(None, ("none", "standard"), "Whether to standardize the features.")
    loss: str = _one_of("mse", LOSS_NAMES, "What is descended. Default: mse.")
    metric: str | None = _one_of(None, LOSS_NAMES, "What is shown. Default: the loss.")
    huber_delta: float | None = _setting(None, _positive, "NUMBER", "Where Huber turns linear. Default: 1.")
    start: tuple[tuple[float, ...], ...] = _setting(
        (), _starts, "A,B", "The first θ, in the data's units.", repeats=True
    )
    eta: tuple[float | str, ...] = _setting(
        ("good",),
        _several(_eta),
        "NUMBER|NAME",
        f"The learning rate, or {', '.join(ETA_NAMES)}.",
        repeats=True,
    )
    schedule: tuple[str, ...] = _setting(
        ("constant",),
        _several(_choice(SCHEDULES)),
        "NAME",
        f"How η falls: {', '.join(SCHEDULES)}.",
        repeats=True,
    )
    steps: int | None = _setting(
        None, _between(0, MOST_STEPS, whole=True), "N", "Default: enough to see how the run ends."
    )
    epochs: int | None = _setting(
        None, _between(0, MOST_STEPS, whole=True), "N", "Passes over the data, in place of --steps."
    )
    batch_size: tuple[int | str, ...] = _setting(
        ("full",),
        _several(_batch_size),
        "N|full|mini",
        "The rows that a step uses. Default: full.",
        repeats=True,
    )
    order: str | None = _setting(
        None, _choice(ORDERS), "NAME", f"How batches are drawn: {', '.join(ORDERS)}."
    )
    seed: int | None = _setting(
        None, _between(0, 2**32 - 1, whole=True), "N", "For a random order. Default: 0."
    )
    stop_loss: float | None = _setting(None, _between(0), "NUMBER", "Stop at this metric or under.")
    stop_change: float | None = _setting(None, _positive, "NUMBER", "Stop when the loss changes by less.")
    stop_gradient: float | None = _setting(
        None, _positive, "NUMBER", "Stop when the gradient's norm is less."
    )


@dataclass(frozen=True)
class LookSettings(RunSettings):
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

    @property
    def pixels(self) -> tuple[int, int]:
        """The frame's size, made even because H.264 halves the colour planes."""
        width, height = self.size or ((854, 480) if self.draft else (1920, 1080))
        return width + width % 2, height + height % 2

    @property
    def frame_rate(self) -> int:
        return self.fps or (15 if self.draft else 30)


@dataclass(frozen=True)
class Settings(LookSettings):
    """All that, and which files to write."""

    format: tuple[str, ...] = _setting(
        (), _several(_choice(("mp4", "png"))), "mp4|png", "Repeat for both. Default: mp4.", repeats=True
    )
    at: float | None = _setting(None, _between(0), "SECONDS", "The moment a PNG shows. Default: the end.")
    sheet: bool = _setting(False, _switch, "", "Make the PNG a contact sheet of the clip.", switch=True)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


_RIVALS = {"steps": "epochs", "epochs": "steps", "data": "function", "function": "data"}


def checked(
    given: Mapping[str, Any], kind: type[RunSettings], label: Callable[[str], str] = flag
) -> tuple[dict[str, Any], list[str]]:
    """The sound values among those given for the fields of `kind`, and a complaint for each of the rest."""
    allowed = [setting.name for setting in fields(kind)]
    readers = {setting.name: setting.metadata["read"] for setting in fields(Settings)}
    values, complaints = {}, []
    for name, value in given.items():
        if name not in readers:
            complaints.append(f"'{name}' is not a setting. {suggest(name, allowed)}")
        elif name not in allowed:
            complaints.append(f"'{name}' cannot take effect here. Pass it to render.")
        elif value is not None and not (isinstance(value, list | tuple) and not value):
            try:
                values[name] = readers[name](value)
            except ValueError as error:
                shown = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
                complaints.append(f"{label(name)} cannot be '{shown[:40]}'. {error}")
    for name in ("steps", "data"):
        if name in values and _RIVALS[name] in values:
            complaints.append(f"{label(name)} and {label(_RIVALS[name])} exclude each other. Leave one out.")
    return values, complaints


def laid_over(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """Two layers of checked values. The upper one also displaces what cannot go with it."""
    displaced = {_RIVALS.get(name) for name in upper}
    if upper.get("data", lower.get("data")) != lower.get("data"):
        displaced |= {"x", "y"} if "data" in lower else set()
    return {name: value for name, value in lower.items() if name not in displaced} | dict(upper)


def for_scene(values: Mapping[str, Any], scene: SceneInfo) -> Settings:
    """Checked values, over a scene's defaults."""
    if unused := [name for name in values if name in scene.ignores]:
        raise Misfit(f"{flag(unused[0])} has no effect on {scene.name}. Leave it out.", *unused)
    defaults, complaints = checked(scene.defaults, Settings)
    assert not complaints, complaints
    if (
        values.get("data", defaults.get("data")) != defaults.get("data")
        or "intercept" in values
        or "scale" in values
    ):
        # Numbers that were chosen for the scene's own data would not suit another problem.
        numeric_eta = not all(isinstance(eta, str) for eta in defaults.get("eta", ()))
        defaults = {
            name: value
            for name, value in defaults.items()
            if name not in ("start", "epochs", "eta" * numeric_eta)
        }
    return Settings(**laid_over(defaults, values))


def read_settings(given: Mapping[str, Any], scene: SceneInfo, kind: type[RunSettings]) -> Settings:
    values, complaints = checked(given, kind)
    if complaints:
        raise GdvizError("\n".join(complaints))
    return for_scene(values, scene)
