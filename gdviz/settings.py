"""The one definition of the settings, which serves flags and Python keywords alike."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from os import fspath
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import numpy as np

from gdviz.catalog import SceneInfo
from gdviz.errors import NoEffect, suggest
from gdviz.inputs.dataset import BUILT_IN
from gdviz.locales import language_codes
from gdviz.optim.batching import ORDERS
from gdviz.optim.hills import FUNCTIONS
from gdviz.optim.losses import LOSS_NAMES
from gdviz.optim.schedules import SCHEDULES
from gdviz.optim.tuning import ETA_NAMES

MOST_STEPS = 1_000_000
MOST_RUNS, MOST_SLIDER_STOPS = 6, 12
FORMATS = ("mp4", "webm", "gif", "png")
FIGURES = ("loss", "path", "fit", "parabola")
OF_THE_FILES = ("format", "web", "slider", "base_url", "at", "sheet")
"""Changing these makes other files of the same clip."""
OF_THE_PROBLEM = {"data", "function", "intercept", "scale"}
SUITED_TO_THE_PROBLEM = {"start", "eta", "epochs"}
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


def _file_size(value: Any) -> int:
    if not (match := re.fullmatch(r"(?i)(.*\d)\s*(?:([kmg])(i?))?b?", str(value).strip())):
        raise ValueError("Give a size such as 2MB or 500kB.")
    size = _number(match[1]) * (1024 if match[3] else 1000) ** " kmg".index((match[2] or " ").lower())
    if not 1000 <= size <= 1e12:
        raise ValueError("Give a size with its unit, from 1kB to 1000GB.")
    return int(size)


def _base_url(value: Any) -> str:
    address = urlsplit(str(value).strip())
    if address.scheme not in ("", "http", "https") or address.query or address.fragment:
        raise ValueError("Give a folder's address, such as /assets/clips/ or https://example.org/clips/.")
    folder = quote(address.geturl(), safe="/:%@+=,")
    return folder if not folder or folder.endswith("/") else f"{folder}/"


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("Give True or False.")
    return value


def _setting(default: Any, read: Reader, metavar: str, help: str, **extra: Any) -> Any:
    """`implied` is what None stands for, where giving the setting without a use for it is an error."""
    return field(default=default, metadata={"read": read, "metavar": metavar, "help": help, **extra})


def _one_of(default: str | None, choices: Iterable[str], help: str, **extra: Any) -> Any:
    return _setting(default, _choice(choices), "|".join(choices), help, **extra)


def _on_off(help: str) -> Any:
    return _setting(False, _switch, "", help, switch=True)


@dataclass(frozen=True)
class RunSettings:
    """What is descended, and how. None means that gdviz works the value out."""

    data: str = _setting(
        "three-points", _path, "NAME|FILE", "A CSV file, three-points, plane or big-plane.", of_data=True
    )
    function: str | None = _one_of(None, FUNCTIONS, "A surface in place of data.")
    x: tuple[str, ...] = _setting(
        (),
        _several(str),
        "COLUMN",
        "A feature, by name or number from 1. Repeat for more.",
        repeats=True,
        of_data=True,
    )
    y: str | None = _setting(
        None, str, "COLUMN", "The column to predict. Default: the last numeric one.", of_data=True
    )
    intercept: str | None = _one_of(
        None, ("learn", "center", "none"), "How the intercept is found.", of_data=True
    )
    scale: str | None = _one_of(
        None, ("none", "standard"), "Whether to standardize the features.", of_data=True
    )
    loss: str = _one_of("mse", LOSS_NAMES, "What is descended. Default: mse.", of_data=True)
    metric: str | None = _one_of(None, LOSS_NAMES, "What is shown. Default: the loss.", of_data=True)
    huber_delta: float | None = _setting(
        None, _positive, "NUMBER", "Where Huber turns linear. Default: 1.", implied=1.0, of_data=True
    )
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
        of_data=True,
        repeats=True,
    )
    order: str | None = _setting(
        None, _choice(ORDERS), "NAME", f"How batches are drawn: {', '.join(ORDERS)}.", implied="shuffle"
    )
    seed: int | None = _setting(
        None, _between(0, 2**32 - 1, whole=True), "N", "For a random order. Default: 0.", implied=0
    )
    stop_loss: float | None = _setting(None, _between(0), "NUMBER", "Stop at this metric or under.")
    stop_change: float | None = _setting(None, _positive, "NUMBER", "Stop when the loss changes by less.")
    stop_gradient: float | None = _setting(
        None, _positive, "NUMBER", "Stop when the gradient's norm is less."
    )

    def value(self, name: str) -> Any:
        """A setting, or what leaving it out implies."""
        given = getattr(self, name)
        return self.__dataclass_fields__[name].metadata.get("implied") if given is None else given


@dataclass(frozen=True)
class FigureSettings(RunSettings):
    """A run, and how a still figure of it looks."""

    lang: str = _one_of("en", language_codes(), "The language on screen. Default: en.")
    theme: str = _one_of("dark", ("dark", "light"), "Default: dark.")
    symbol: str = _one_of("theta", ("theta", "beta", "w"), "The parameters' letter. Default: theta.")
    title: str = _setting("", _title, "TEXT", "A line at the top.")
    size: tuple[int, int] | None = _setting(
        None, _size, "WxH", "In pixels. Default: 1920x1080; a GIF 800x450."
    )


@dataclass(frozen=True)
class LookSettings(FigureSettings):
    """A run, and how its clip looks."""

    fps: int | None = _setting(None, _between(1, 120, whole=True), "N", "Frames a second. Default: 30.")
    draft: bool = _on_off("A quick look: 854x480 at 15 frames a second.")
    caption_track: bool = _on_off("Leave the captions out of the picture, and keep them as a track.")
    duration: float | None = _setting(
        None, _between(0.1, MOST_SECONDS), "SECONDS", "Default: as long as the captions need."
    )
    orbit: float | None = _setting(None, _between(-720, 720), "DEGREES", "How far 3D views turn in the clip.")

    @property
    def _usual_frames(self) -> tuple[tuple[int, int], int]:
        return ((854, 480), 15) if self.draft else ((1920, 1080), 30)

    @property
    def pixels(self) -> tuple[int, int]:
        """The frame's size, made even because H.264 halves the colour planes."""
        width, height = self.size or self._usual_frames[0]
        return width + width % 2, height + height % 2

    @property
    def frame_rate(self) -> int:
        return self.fps or self._usual_frames[1]


@dataclass(frozen=True)
class Settings(LookSettings):
    """All that, and which files to write."""

    format: tuple[str, ...] = _setting(
        (), _several(_choice(FORMATS)), "|".join(FORMATS), "Repeat for more. Default: mp4.", repeats=True
    )
    max_size: int | None = _setting(None, _file_size, "SIZE", "The most that a video or GIF may take: 2MB.")
    web: bool = _on_off("Write a bundle for a blog: MP4, WebM, poster, captions and a snippet.")
    slider: bool = _on_off("A bundle for each value of the repeated setting, and a page with a slider.")
    base_url: str = _setting("", _base_url, "URL", "Where the snippet finds the bundle's files.")
    at: float | None = _setting(None, _between(0), "SECONDS", "The moment a PNG shows. Default: the end.")
    sheet: bool = _on_off("Make the PNG a contact sheet of the clip.")

    @property
    def is_bundled(self) -> bool:
        return self.web or self.slider

    @property
    def _usual_frames(self) -> tuple[tuple[int, int], int]:
        # A GIF counts in hundredths of a second, which 25 frames a second divide evenly.
        return ((800, 450), 25) if self.format == ("gif",) and not self.draft else super()._usual_frames


def named_files(values: Mapping[str, Any]) -> dict[str, Path]:
    """The files that some checked settings name, by setting."""
    data = values.get("data")
    return {"data": Path(data).expanduser()} if isinstance(data, str) and data not in BUILT_IN else {}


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


def for_scene(
    values: Mapping[str, Any], scene: SceneInfo, remembered: Mapping[str, Any] | None = None
) -> Settings:
    """Checked values, over a scene's defaults or those that a recipe remembers."""
    if unused := [name for name in values if name in scene.ignores]:
        raise NoEffect(f"{flag(unused[0])} has no effect on {scene.name}. Leave it out.", *unused)
    defaults, complaints = checked(scene.defaults if remembered is None else remembered, Settings)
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
