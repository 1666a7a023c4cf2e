"""The one definition of the settings, which serves flags, recipes and Python keywords alike."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from gdviz.config import parsers as parse
from gdviz.config.names import (
    ACTIVATION_NAMES,
    DATA_NAMES,
    ETA_NAMES,
    LANGUAGE_CODES,
    LOSS_NAMES,
    MODEL_NAMES,
    ORDERS,
    OUTPUT_NAMES,
    RULE_NAMES,
    SCHEDULE_NAMES,
    THEME_NAMES,
    VOICE_SUFFIXES,
    language_of_voice,
)
from gdviz.config.parsers import Supplied
from gdviz.errors import GdvizError, suggest
from gdviz.files import home_expanded
from gdviz.formulas.named import FUNCTION_NAMES

MOST_STEPS = 1_000_000
MOST_RUNS, MOST_SLIDER_STOPS = 6, 12
MOST_SECONDS, MOST_SECONDS_OF_A_SHORT = 1200, 59
PHONE_WIDTH, PHONE_SHAPE = 720, 1.18
"""Two pixels for each CSS pixel of a phone's column. A taller frame would be laid out as a Short."""
FORMATS = ("mp4", "webm", "mov", "gif", "png")
FIGURES = (
    *("loss", "batch-loss", "parabola", "tangents", "path", "gradient"),
    *("fit", "candidates", "path-and-fit", "weights", "passes", "confusion", "slice"),
)
MODEL_SETTINGS = ("degree", "l1", "l2", "loss")
"""Runs that differ in these descend different losses."""
COMPARABLE = (*MODEL_SETTINGS, "optimizer", "eta", "batch_size", "schedule", "start")
TABLE_SETTINGS = (
    "x",
    "y",
    "separator",
    "decimal",
    "date_order",
    "header",
    "encoding",
    "worksheet",
    "totals",
    "hidden_rows",
)
KEPT_BY_RECIPES = ("code_page", "read_as")
"""How a table or a formula was read where the clip was made. They have no flags."""
RULE_SETTINGS = ("momentum", "alpha", "betas", "eps", "weight_decay")
OUTPUT_SETTINGS = ("format", "compact", "web", "youtube", "slider", "base_url", "at", "sheet")
"""Changing these makes other files of the same clip."""
SPEECH_SETTINGS = ("narrate", "voice", "recordings")
PROBLEM_SETTINGS = {"data", "function", "intercept", "hold", "scale", "model"}
TUNED_SETTINGS = {"start", "eta", "eta_each", "epochs"}
"""A default for one of these suits one problem, and is dropped when the problem changes."""


def _setting(default: Any, parser: parse.Parser, metavar: str, help: str, **extra: Any) -> Any:
    """A field with its parser and its help. `extra` may hold:

    - `implied`: the value that None stands for. None shows that the user did not give the setting.
    - `of_data`: it has no effect on a function.
    - `repeats`: its flag may be given several times.
    - `switch`: its flag takes no value.
    - `only_in_python`: it has no flag.
    """
    return field(default=default, metadata={"parse": parser, "metavar": metavar, "help": help, **extra})


def _one_of(default: str | None, choices: Iterable[str], help: str, **extra: Any) -> Any:
    return _setting(default, parse.choice(choices), "|".join(choices), help, **extra)


def _on_off(help: str) -> Any:
    return _setting(False, parse.switch, "", help, switch=True)


@dataclass(frozen=True)
class RunSettings:
    """What is descended, and how. None means that gdviz works the value out."""

    data: str | Supplied = _setting(
        "three-points",
        parse.data,
        "NAME|FILE",
        f"A CSV file, a workbook, or {', '.join(DATA_NAMES)}. Default: the scene's.",
        of_data=True,
    )
    function: str | Supplied | None = _setting(
        None,
        parse.function,
        "NAME|FORMULA",
        f"In place of data: 'x^2 + 10 sin(y)', or {', '.join(FUNCTION_NAMES)}.",
    )
    gradient: Supplied | None = _setting(None, parse.python_callable, "", "", only_in_python=True)
    range: tuple[float, ...] | None = _setting(
        None, parse.ranges, "A,B[,C,D]", "The part of a function, or of a figure, that is drawn."
    )
    x: tuple[str, ...] = _setting(
        (),
        parse.several(str),
        "COLUMN",
        "A feature, by name or number from 1. Repeat for more.",
        repeats=True,
        of_data=True,
    )
    y: str | tuple[str, ...] | None = _setting(
        None,
        parse.one_or_several,
        "COLUMN",
        "The column to predict. Default: the last that can be. Repeat for a network of several outputs.",
        repeats=True,
        of_data=True,
    )
    separator: str | None = _setting(
        None,
        parse.separator,
        "MARK",
        "What separates the columns: comma, semicolon, tab, space.",
        of_data=True,
    )
    decimal: str | None = _setting(
        None, parse.decimal, "point|comma", "The table's decimal mark.", of_data=True
    )
    date_order: str | None = _one_of(None, ("dmy", "mdy"), "Of dates such as 01/02/2024.", of_data=True)
    header: int | str | None = _setting(
        None, parse.header, "LINE|none", "The line that has the columns' names.", of_data=True
    )
    encoding: str | None = _setting(None, parse.encoding, "NAME", "The table's encoding.", of_data=True)
    worksheet: str | None = _setting(
        None, str, "NAME", "Of a workbook. Default: the first with a table.", of_data=True
    )
    totals: str | None = _one_of(None, ("skip", "keep"), "Rows that may or may not be totals.", of_data=True)
    hidden_rows: str | None = _one_of(None, ("skip", "keep"), "Those that a workbook hides.", of_data=True)
    unit: tuple[str, ...] = _setting(
        (),
        parse.labels,
        "COLUMN=TEXT",
        "A column's unit. Repeat for more. Default: its header's.",
        repeats=True,
    )
    row_name: str | None = _setting(None, parse.row_name, "ONE,MANY", "What a row is, as flat,flats.")
    code_page: str | None = _setting(None, parse.encoding, "", "", only_in_python=True)
    read_as: str | None = _one_of(None, ("0.3",), "", only_in_python=True)
    intercept: str | None = _one_of(
        None, ("learn", "center", "none"), "How the intercept is found.", of_data=True
    )
    hold: str | None = _setting(
        None,
        parse.hold,
        "intercept|slope[=VALUE]",
        "Keep that parameter of a line still, by default at its best value.",
        of_data=True,
    )
    scale: str | None = _one_of(
        None,
        ("none", "standard", "orthogonal"),
        "The form in which the features are descended.",
        of_data=True,
    )
    model: str = _one_of("linear", MODEL_NAMES, "Default: linear, or the scene's.", of_data=True)
    degree: tuple[int | str, ...] = _setting(
        (1,),
        parse.several(parse.degree),
        "N",
        "All products of the features, up to this degree. Default: 1, or the scene's.",
        repeats=True,
        of_data=True,
    )
    l1: tuple[float, ...] = _setting(
        (0.0,),
        parse.several(parse.strength),
        "NUMBER",
        "Add this times the sum of |w|.",
        repeats=True,
        of_data=True,
    )
    l2: tuple[float, ...] = _setting(
        (0.0,),
        parse.several(parse.strength),
        "NUMBER",
        "Add this times the sum of w^2.",
        repeats=True,
        of_data=True,
    )
    hidden: tuple[int, ...] | None = _setting(
        None, parse.layers, "A[,B]", "A network's units, by layer. Default: 4.", implied=(4,), of_data=True
    )
    activation: str | None = _one_of(
        None, ACTIVATION_NAMES, "Of a network's hidden units. Default: tanh.", implied="tanh", of_data=True
    )
    output_activation: str | None = _one_of(
        None, OUTPUT_NAMES, "Of a network's last layer. Default: the one that suits y.", of_data=True
    )
    positive: str | None = _setting(
        None, str, "VALUE", "The value of y that counts as 1. Default: the later of two.", of_data=True
    )
    validation: float | None = _setting(
        None,
        parse.share,
        "SHARE",
        "Hold out this share of the rows, and watch their loss. Default: none; 0.3 in curve and penalty.",
        of_data=True,
    )
    loss: tuple[str, ...] = _setting(
        (),
        parse.several(parse.loss),
        "NAME",
        f"What is descended: {', '.join(LOSS_NAMES)}; for classes, log-loss. Default: mse.",
        implied=("mse",),
        repeats=True,
        of_data=True,
    )
    metric: str | None = _setting(None, parse.loss, "NAME", "What is shown. Default: the loss.", of_data=True)
    huber_delta: float | None = _setting(
        None, parse.positive, "NUMBER", "Where Huber turns linear. Default: 1.", implied=1.0, of_data=True
    )
    start: tuple[tuple[float, ...], ...] = _setting(
        (),
        parse.starts,
        "A,B",
        "The first θ, in the data's units. A learned intercept comes first.",
        repeats=True,
    )
    eta: tuple[float | str, ...] = _setting(
        ("good",),
        parse.several(parse.eta),
        "NUMBER|NAME",
        f"The learning rate, or {', '.join(ETA_NAMES)}. Default: good, or the scene's.",
        repeats=True,
    )
    optimizer: tuple[str | Supplied, ...] = _setting(
        ("gd",),
        parse.several(parse.optimizer),
        "NAME",
        f"The rule: {', '.join(RULE_NAMES)}. Default: gd.",
        repeats=True,
    )
    eta_each: tuple[float, ...] | None = _setting(
        None, parse.rates, "A,B", "In place of --eta: a learning rate for each --optimizer, in their order."
    )
    momentum: float | None = _setting(
        None, parse.decay, "NUMBER", "For momentum and nesterov. Default: 0.9.", implied=0.9
    )
    alpha: float | None = _setting(None, parse.decay, "NUMBER", "For rmsprop. Default: 0.99.", implied=0.99)
    betas: tuple[float, ...] | None = _setting(
        None, parse.betas, "A,B", "For adam and adamw. Default: 0.9,0.999.", implied=(0.9, 0.999)
    )
    eps: float | None = _setting(
        None,
        parse.positive,
        "NUMBER",
        "What an adaptive rule adds to its divisor. Default: 1e-8; for adagrad 1e-10.",
    )
    weight_decay: float | None = _setting(
        None, parse.strength, "NUMBER", "For adamw. Default: 0.01.", implied=0.01
    )
    path: str | tuple[str, ...] | Supplied | None = _setting(
        None,
        parse.path,
        "FILE",
        "Follow a recorded path: a CSV or a .npz file. landscape takes several.",
        repeats=True,
    )
    schedule: tuple[str | Supplied, ...] = _setting(
        ("constant",),
        parse.several(parse.schedule),
        "NAME",
        f"How η falls: {', '.join(SCHEDULE_NAMES)}.",
        repeats=True,
    )
    warmup: int | None = _setting(
        None, parse.between(0, MOST_STEPS, whole=True), "N", "The steps over which η rises to its full value."
    )
    steps: int | None = _setting(
        None,
        parse.between(0, MOST_STEPS, whole=True),
        "N",
        "How many steps to take. Default: enough to see how the run ends.",
    )
    epochs: int | None = _setting(
        None, parse.between(0, MOST_STEPS, whole=True), "N", "Passes over the data, in place of --steps."
    )
    batch_size: tuple[int | str, ...] = _setting(
        ("full",),
        parse.several(parse.batch_size),
        "N|full|mini",
        "The rows that a step uses. Default: full.",
        of_data=True,
        repeats=True,
    )
    order: str | None = _setting(
        None,
        parse.choice(ORDERS),
        "NAME",
        f"How batches are drawn: {', '.join(ORDERS)}. Default: shuffle.",
        implied="shuffle",
    )
    seed: int | None = _setting(
        None,
        parse.between(0, 2**32 - 1, whole=True),
        "N",
        "For batches, the validation set and a network's start. Default: 0.",
        implied=0,
    )
    stop_loss: float | None = _setting(None, parse.number, "NUMBER", "Stop at this metric or under.")
    stop_change: float | None = _setting(
        None, parse.positive, "NUMBER", "Stop when the loss changes by less."
    )
    stop_gradient: float | None = _setting(
        None, parse.positive, "NUMBER", "Stop when the gradient's norm is less."
    )

    @property
    def kinds_of_model(self) -> dict[str, str]:
        """What a scene has to be able to draw, each with the setting that asks for it."""
        kinds = {self.model: "model"} | ({"polynomial": "degree"} if self.degree != (1,) else {})
        kinds |= {"losses": "loss"} if len(self.loss) > 1 and not getattr(self, "slider", False) else {}
        return kinds | ({"penalized": "l2" if any(self.l2) else "l1"} if any(self.l1 + self.l2) else {})

    @property
    def draws_at_random(self) -> bool:
        """Whether the seed has a use besides the order of batches."""
        return bool(self.validation) or (self.model == "network" and not self.start)

    def value(self, name: str) -> Any:
        """A setting, or what leaving it out implies."""
        given = getattr(self, name)
        return self.__dataclass_fields__[name].metadata.get("implied") if given in (None, ()) else given


@dataclass(frozen=True)
class FigureSettings(RunSettings):
    """A run, and how a still figure of it looks."""

    lang: str = _setting(
        "en", parse.language, "en|es|pt|FILE", "The language, or a .po file of your own. Default: en."
    )
    theme: str = _setting("dark", parse.theme, "dark|light|FILE", "Colours, font and logo. Default: dark.")
    symbol: str = _setting(
        "theta", parse.symbol, "LETTER", "For the parameters, as beta or w. Default: theta."
    )
    rate_symbol: str | None = _setting(
        None, parse.symbol, "LETTER", "For the learning rate, as alpha. Default: eta.", implied="eta"
    )
    loss_symbol: str | None = _setting(
        None, parse.symbol, "LETTER", "For the loss, as J. Default: L.", implied="L"
    )
    count_symbol: str | None = _setting(
        None, parse.symbol, "LETTER", "For the number of examples, as m. Default: n.", implied="n"
    )
    prediction_symbol: str | None = _setting(
        None, parse.prediction_symbol, "TEXT", "For the prediction, as h or h(x). Default: ŷ."
    )
    step_symbol: str | None = _setting(
        None, parse.letter, "LETTER", "Index the update rule by its step, as k does in θ⁽ᵏ⁺¹⁾ = θ⁽ᵏ⁾ − …"
    )
    decimal_mark: str | None = _setting(
        None, parse.decimal, "point|comma", "In the numbers that are shown. Default: the language's."
    )
    loss_name: str | None = _setting(None, parse.loss_name, "WORD", "What captions call the loss, as cost.")
    label: tuple[str, ...] = _setting(
        (), parse.labels, "COLUMN=TEXT", "A column's name on screen. Repeat for more.", repeats=True
    )
    digits: int | None = _setting(
        None, parse.between(1, 8, whole=True), "N", "Significant digits shown. Default: 4, and 3 of a loss."
    )
    heights: str | tuple[float, ...] | None = _setting(
        None, parse.heights, "linear|log|A,B", "How a function's heights are drawn."
    )
    title: str = _setting("", parse.title, "TEXT", "A line at the top.")
    size: tuple[int, int] | None = _setting(
        None, parse.frame_size, "WxH", "In pixels. Default: 1920x1080; a GIF 800x450."
    )


@dataclass(frozen=True)
class LookSettings(FigureSettings):
    """A run, and how its clip looks."""

    fps: int | None = _setting(None, parse.between(1, 120, whole=True), "N", "Frames a second. Default: 30.")
    draft: bool = _on_off("A quick look: 854x480 at 15 frames a second.")
    caption_track: bool = _on_off("Leave the captions out of the picture, and keep them as a track.")
    duration: float | None = _setting(
        None,
        parse.between(0.1, MOST_SECONDS),
        "SECONDS",
        "The clip's length. Default: as long as the captions need.",
    )
    beats: str | None = _setting(
        None, parse.beat_range, "FIRST..LAST", "Only these beats, by id. Either end may be left out."
    )
    orbit: float | None = _setting(
        None, parse.between(-720, 720), "DEGREES", "How far 3D views turn in the clip."
    )

    predict: tuple[float, ...] | None = _setting(
        None, parse.numbers, "A[,B]", "The new x that the fit ends by predicting from."
    )
    taught: tuple[str, ...] = _setting((), parse.several(str), "", "", only_in_python=True)
    """The ideas that the clip's lesson has taught before it."""
    waits_at_steps: bool = _setting(False, parse.switch, "", "", only_in_python=True)
    """Whether each step that is taken singly is a passage of its own, as it is a slide of its own."""
    short: bool = _on_off("A vertical clip of under a minute, which opens on the action.")
    narrate: bool = _on_off("Speak the script, and time the picture to it.")
    voice: str | None = _setting(
        None, parse.voice, "NAME|FILE", "Narrate with this Kokoro or Piper voice. Default: the language's."
    )
    recordings: str | None = _setting(
        None, parse.folder, "FOLDER", "Your own voice: a file for each id that gdviz script lists."
    )

    @property
    def has_speech(self) -> bool:
        return self.narrate or self.recordings is not None

    @property
    def _default_size_and_fps(self) -> tuple[tuple[int, int], int]:
        return ((854, 480), 15) if self.draft else ((1920, 1080), 30)

    @property
    def pixels(self) -> tuple[int, int]:
        """The frame's size, made even because H.264 halves the colour planes."""
        default = self._default_size_and_fps[0]
        width, height = self.size or (default[::-1] if self.short else default)
        return width + width % 2, height + height % 2

    @property
    def frame_rate(self) -> int:
        return self.fps or self._default_size_and_fps[1]


@dataclass(frozen=True)
class Settings(LookSettings):
    """A run, how its clip looks, and which files to write."""

    format: tuple[str, ...] = _setting(
        (),
        parse.several(parse.choice(FORMATS)),
        "|".join(FORMATS),
        "Repeat for more. A mov has a transparent background. Default: mp4.",
        repeats=True,
    )
    max_size: int | None = _setting(
        None, parse.file_size, "SIZE", "The most that a video or GIF may take: 2MB."
    )
    compact: bool = _on_off("Encode more slowly, for a file a third of the size. --web does so too.")
    web: bool = _on_off("Write a bundle for a blog: MP4, poster, captions and a snippet.")
    youtube: bool = _on_off("Write a thumbnail, .srt subtitles and a description with chapters.")
    slider: bool = _on_off("A bundle for each value of the repeated setting, and a page with a slider.")
    base_url: str = _setting("", parse.base_url, "URL", "Where the snippet finds the bundle's files.")
    at: float | str | None = _setting(
        None, parse.moment, "ID|SECONDS", "What a PNG shows: a beat at rest, or a moment. Default: the end."
    )
    sheet: bool = _on_off("Make the PNG a contact sheet of the clip.")

    @property
    def frame_rate(self) -> int:
        """At a low rate no frame may fall between a beat's last move and the fading of its caption."""
        is_a_beats_still = isinstance(self.at, str) and self.format == ("png",)
        return max(super().frame_rate, 30 * is_a_beats_still)

    @property
    def is_bundled(self) -> bool:
        return self.web or self.slider

    @property
    def is_compact(self) -> bool:
        return self.compact or self.is_bundled

    @property
    def phone_pixels(self) -> tuple[int, int] | None:
        """The size of a bundle's clip for phones. A clip that is no wider than high suits them as it is."""
        width, height = self.pixels
        side = min(height, PHONE_WIDTH)
        return (side, 2 * int(PHONE_SHAPE * side / 2)) if self.is_bundled and width > 1.05 * height else None

    @property
    def _default_size_and_fps(self) -> tuple[tuple[int, int], int]:
        # A GIF counts in hundredths of a second, which 25 frames a second divide evenly.
        return (
            ((800, 450), 25) if self.format == ("gif",) and not self.draft else super()._default_size_and_fps
        )


def named_files(values: Mapping[str, Any]) -> dict[str, Path]:
    """The files that some checked settings name, by setting. Several paths are "path:0", and so on."""
    built_in = {
        "data": DATA_NAMES,
        "path": (),
        "theme": THEME_NAMES,
        "lang": LANGUAGE_CODES,
        "recordings": (),
    }
    if str(values.get("voice")).lower().endswith(VOICE_SUFFIXES):
        built_in["voice"] = ()
    files = {
        setting: home_expanded(name)
        for setting, names in built_in.items()
        if isinstance(name := values.get(setting), str) and name not in names
    }
    several = values["path"] if isinstance(values.get("path"), tuple) else ()
    return files | {f"path:{place}": home_expanded(name) for place, name in enumerate(several)}


def with_files(values: Mapping[str, Any], names: Mapping[str, Any]) -> dict[str, Any]:
    """Settings with other names for some of their `named_files`."""
    changed = {setting: names.get(setting, value) for setting, value in values.items()}
    if isinstance(several := values.get("path"), tuple):
        changed["path"] = tuple(names.get(f"path:{place}", name) for place, name in enumerate(several))
    return changed


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


_EXCLUSIVE_PAIRS = {"steps": "epochs", "data": "function", "eta": "eta_each", "hold": "intercept"}
_EXCLUDES = _EXCLUSIVE_PAIRS | {second: first for first, second in _EXCLUSIVE_PAIRS.items()}


def checked(
    given: Mapping[str, Any], kind: type[RunSettings], label: Callable[[str], str] = flag
) -> tuple[dict[str, Any], list[str]]:
    """The valid values among those given for the fields of `kind`, and a complaint for each of the rest."""
    allowed = [setting.name for setting in fields(kind)]
    parsers = {setting.name: setting.metadata["parse"] for setting in fields(Settings)}
    values, complaints = {}, []
    # In Python, x and y may be the arrays themselves.
    x = given.get("x", ())
    names_columns = isinstance(x, str) or (
        isinstance(x, list | tuple) and all(isinstance(each, str) for each in x)
    )
    names_columns = names_columns and isinstance(given.get("y"), list | tuple)
    if given.get("data") is None and parse.is_several(given.get("y", "")) and not names_columns:
        given = {**given, "data": (given.get("x"), given["y"]), "x": None, "y": None}
    for name, value in given.items():
        if name not in parsers:
            complaints.append(f"'{name}' is not a setting. {suggest(name, allowed)}")
        elif name not in allowed:
            complaints.append(f"'{name}' cannot take effect here. Pass it to render.")
        elif value is not None and not (isinstance(value, list | tuple) and not value):
            try:
                values[name] = value if isinstance(value, Supplied) else parsers[name](value)
            except ValueError as error:
                shown = ", ".join(map(str, value[:20])) if isinstance(value, list | tuple) else str(value)
                complaints.append(f"{label(name)} cannot be '{' '.join(shown.split())[:40]}'. {error}")
    if "voice" in values and not values.setdefault("narrate", True):
        complaints.append(f"{label('voice')} has no effect with narration turned off. Leave one out.")
    for name in _EXCLUSIVE_PAIRS:
        if name in values and _EXCLUDES[name] in values:
            complaints.append(
                f"{label(name)} and {label(_EXCLUDES[name])} exclude each other. Leave one out."
            )
    return values, complaints


def validate(given: Mapping[str, Any], kind: type[RunSettings]) -> dict[str, Any]:
    """The checked values, or an error with every complaint."""
    values, complaints = checked(given, kind)
    if complaints:
        raise GdvizError("\n".join(complaints))
    return values


def merge(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """Two layers of checked values. The upper one also displaces what cannot go with it."""
    displaced = {_EXCLUDES.get(name) for name in upper}
    if upper.get("data", lower.get("data")) != lower.get("data"):
        displaced |= (
            {*TABLE_SETTINGS, *KEPT_BY_RECIPES, "unit", "row_name", "label", "predict", "positive"}
            if "data" in lower
            else set()
        )
    if upper.get("function", lower.get("function")) != lower.get("function") and "function" in lower:
        displaced |= {"range", "heights", "gradient", "read_as"}
    if "function" in upper:
        displaced.add("hold")
    if upper.get("narrate") is False:
        displaced |= {*SPEECH_SETTINGS}
    is_another_language = upper.get("lang") not in (None, lower.get("lang"))
    if is_another_language and language_of_voice(lower.get("voice", "")) not in (None, upper["lang"]):
        displaced.add("voice")
    return {name: value for name, value in lower.items() if name not in displaced} | dict(upper)
