"""When a setting does not apply. Nothing here needs the data; `experiments.suitability` has the rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from itertools import combinations
from typing import NamedTuple

from gdviz.config.catalog import SceneInfo
from gdviz.config.names import DATA_NAMES, MADE_UP_DATA
from gdviz.config.parsers import Supplied
from gdviz.config.settings import (
    COMPARABLE,
    MODEL_SETTINGS,
    MOST_SECONDS_OF_A_SHORT,
    RULE_SETTINGS,
    RunSettings,
    Settings,
    flag,
    named_files,
)
from gdviz.data.cells import WORKBOOK_SUFFIXES
from gdviz.optim.batching import RANDOM_ORDERS
from gdviz.optim.rules import RULES


@dataclass(frozen=True)
class Conflict:
    """Valid settings that cannot take effect here. The message names the cause and the cure."""

    message: str
    settings: tuple[str, ...]
    is_harmless: bool = False
    """Whether they merely have nothing to act on, so that leaving them out changes nothing else."""
    answer: tuple[str, ...] = ()
    """Flags that would cure it."""


def no_effect(name: str, message: str) -> Conflict:
    return Conflict(f"{flag(name)} {message}", (name,), is_harmless=True)


class _Requirement(NamedTuple):
    """What some settings need in order to have an effect, and what is said of one that lacks it."""

    settings: tuple[str, ...]
    is_met: Callable[[Settings], bool]
    message: str


def _compared(settings: Settings) -> list[str]:
    return [name for name in COMPARABLE if len(getattr(settings, name)) > 1]


def _varies_one_setting(settings: Settings) -> bool:
    values = [getattr(settings, name) for name in _compared(settings)]
    return len(values) == 1 and len(set(values[0])) == len(values[0])


def _rule_requirement(name: str) -> _Requirement:
    users = [rule for rule, kind in RULES.items() if name in kind.__dataclass_fields__]
    hint = " The learning rate is --eta." if name == "alpha" else ""
    return _Requirement(
        (name,),
        lambda settings: any(rule in settings.optimizer for rule in users),
        f"has no effect on this rule. Add --optimizer {users[0]}.{hint}",
    )


_SYMBOLS = ("prediction_symbol", "count_symbol", "rate_symbol", "loss_symbol", "symbol")
_NOT_A_FILE = "tells how to read a file, and this data is not one. Add --data."
_REQUIREMENTS = (
    _Requirement(
        ("max_size",),
        lambda settings: settings.format != ("png",),
        "limits videos and GIFs, and this is a picture. Leave it out.",
    ),
    _Requirement(
        ("max_size",),
        lambda settings: "mov" not in settings.format,
        "cannot shrink a .mov, which keeps every detail for an editor. Leave one out.",
    ),
    _Requirement(
        ("compact",),
        lambda settings: not {"mp4", "webm"}.isdisjoint(settings.format),
        "is a way to encode MP4 and WebM. Leave it out.",
    ),
    _Requirement(
        ("eta_each",),
        lambda settings: len(settings.eta_each or ()) == len(settings.optimizer) > 1,
        "needs two or more optimizers, and a number for each, as in "
        "--optimizer gd --optimizer adam --eta-each 0.1,0.5.",
    ),
    _Requirement(
        ("base_url",),
        lambda settings: settings.is_bundled,
        "goes into the snippet that --web writes. Add --web.",
    ),
    _Requirement(
        ("slider",),
        _varies_one_setting,
        "needs different values of one setting, as in --eta 0.02 --eta 0.1 --eta 0.2.",
    ),
    _Requirement(
        ("short",),
        lambda settings: (settings.duration or 0) <= MOST_SECONDS_OF_A_SHORT,
        f"lasts {MOST_SECONDS_OF_A_SHORT} seconds at most. Lower --duration, or use --size 1080x1920.",
    ),
    _Requirement(
        ("short",),
        lambda settings: settings.pixels[0] < settings.pixels[1],
        "is a vertical clip. Give a --size that is taller than it is wide, or none.",
    ),
    _Requirement(
        ("beats",),
        lambda settings: not settings.short,
        "cuts the full script, and a Short has its own. For a vertical clip, give --size 1080x1920.",
    ),
    _Requirement(
        ("voice", "narrate", "recordings"),
        lambda settings: settings.format != ("gif",),
        "has no effect on a GIF, which has no sound. Leave it out, or add --format mp4.",
    ),
    _Requirement(
        ("voice", "narrate", "recordings", "youtube"),
        lambda settings: not settings.slider,
        "is for one video, and --slider switches between several. Leave one out.",
    ),
    *map(_rule_requirement, RULE_SETTINGS),
    _Requirement(
        tuple(setting.name for setting in fields(RunSettings) if setting.metadata.get("of_data")),
        lambda settings: settings.function is None,
        "has no effect on the function. Give --data, or leave it out.",
    ),
    _Requirement(
        ("label", "unit", "row_name"),
        lambda settings: settings.function is None,
        "names a part of a table, and a function has none. Leave it out.",
    ),
    _Requirement(
        ("range", "heights", "gradient"),
        lambda settings: settings.function is not None,
        "has no effect on data. Give --function, or leave it out.",
    ),
    _Requirement(("decimal", "date_order"), lambda settings: settings.data not in DATA_NAMES, _NOT_A_FILE),
    _Requirement(("x", "y"), lambda settings: settings.data not in (*MADE_UP_DATA, "digits"), _NOT_A_FILE),
    _Requirement(
        ("separator", "header", "encoding", "worksheet", "totals", "hidden_rows"),
        lambda settings: settings.data not in DATA_NAMES and not isinstance(settings.data, Supplied),
        _NOT_A_FILE,
    ),
    _Requirement(
        ("huber_delta",),
        lambda settings: "huber" in (*settings.loss, settings.metric),
        "has no effect on this loss. Add --loss huber, or leave it out.",
    ),
    _Requirement(
        ("hidden", "activation", "output_activation"),
        lambda settings: settings.model == "network",
        "shapes a network. Add --model network, or leave it out.",
    ),
    _Requirement(
        ("degree", "intercept"),
        lambda settings: settings.model != "network",
        "has no effect on a network, whose units have biases and make their own curves. Leave it out.",
    ),
    _Requirement(
        (
            "optimizer",
            "eta",
            "eta_each",
            "batch_size",
            "schedule",
            "start",
            "warmup",
            "epochs",
            "stop_loss",
            "stop_change",
            "stop_gradient",
        ),
        lambda settings: settings.path is None,
        "has no effect on a recorded path. Leave it out.",
    ),
    _Requirement(
        ("seed",),
        lambda settings: settings.value("order") in RANDOM_ORDERS or settings.draws_at_random,
        "has no effect on an order that is not random. Leave it out.",
    ),
)


_SCENES_FOR = {
    "linear": "a linear model. Use plane or curve",
    "logistic": "a logistic model. Use logistic, bowl or rates",
    "network": "a network. Use network, backprop or rates",
    "polynomial": "powers of x. Use curve, logistic or rates",
    "losses": "several losses at once. Use plane or rates, or add --slider",
    "penalized": "a penalty. Use penalty, bowl or plane",
}


def _model_conflicts(settings: Settings, scene: SceneInfo) -> Iterator[Conflict]:
    for kind, name in settings.kinds_of_model.items():
        if kind not in scene.models:
            yield Conflict(f"{scene.name} cannot draw {_SCENES_FOR[kind]}.", (name,))
    if settings.scale == "orthogonal" and (settings.model == "network" or any(settings.l1)):
        reason = (
            "a network has no powers of x" if settings.model == "network" else "--l1 needs each weight apart"
        )
        yield Conflict(
            f"--scale orthogonal mixes the powers of x, and {reason}. Use --scale standard.", ("scale",)
        )
    if settings.scale == "orthogonal" and "polynomial" not in scene.models:
        yield no_effect(
            "scale", f"orthogonal is for powers of x, which {scene.name} cannot draw. Use standard."
        )
    if settings.hold:
        others = [name for kind, name in settings.kinds_of_model.items() if kind not in ("linear", "losses")]
        others += ["scale"] * (settings.scale not in (None, "none")) + ["path"] * (settings.path is not None)
        for name in others:
            yield Conflict(
                f"--hold is for a plain line in the data's own units. Leave out --hold or {flag(name)}.",
                ("hold", name),
            )
    if isinstance(settings.y, tuple) and settings.model != "network":
        yield Conflict("only a network has several outputs. Add --model network, or give --y once.", ("y",))
    if settings.model == "logistic" and settings.intercept == "center":
        yield Conflict(
            "centring cannot solve a logistic model's intercept. Use --intercept learn.", ("intercept",)
        )
    for name in ("rate_symbol", "loss_symbol"):
        if getattr(settings, name) == "lambda" and (
            "penalized" in settings.kinds_of_model or scene.is_about("l2")
        ):
            yield Conflict(
                f"{flag(name)} is lambda, which stands for the penalty's strength. Change it.", (name,)
            )
    if settings.path is not None and (
        names := [name for name in MODEL_SETTINGS if name in _compared(settings)]
    ):
        yield Conflict(f"a recorded path is one run. Give {flag(names[0])} once.", (names[0],))


def conflicts_among(settings: Settings, scene: SceneInfo) -> Iterator[Conflict]:
    if settings.function is not None and scene.needs_data:
        message = f"{scene.name} draws a fit to data, not a function. Use bowl, hiker or parabola."
        yield Conflict(message, ("function",))
    if settings.predict and not scene.predicts:
        yield no_effect("predict", f"has no effect on {scene.name}. Use plane or bowl-and-fit.")
    if settings.function is None:
        yield from _model_conflicts(settings, scene)
    for requirement in _REQUIREMENTS:
        for name in requirement.settings:
            if getattr(settings, name) != getattr(Settings, name) and not requirement.is_met(settings):
                yield no_effect(name, requirement.message)
    if file := named_files({"data": settings.data}).get("data"):
        for name in (
            ("separator", "encoding")
            if file.suffix.lower() in WORKBOOK_SUFFIXES
            else ("worksheet", "hidden_rows")
        ):
            if getattr(settings, name) is not None:
                yield no_effect(name, f"has no effect on {file.name}. Leave it out.")
    for name, other in combinations(_SYMBOLS, 2):
        if settings.value(name) == settings.value(other) and (
            name != "count_symbol" or settings.count_symbol
        ):
            message = f"{flag(name)} and {flag(other)} are both {settings.value(name)}. Change one."
            yield Conflict(message, (name, other))
    if (compared := _compared(settings)) and not (scene.compares or settings.slider):
        yield Conflict(f"{scene.name} shows one run. Give {flag(compared[0])} once.", tuple(compared))
    for name in compared:
        if isinstance(scene.compares, tuple) and name not in scene.compares:
            yield Conflict(
                f"{scene.name} cannot compare values of {flag(name)}. Give it once, or use rates.", (name,)
            )
    if settings.function is None and (settings.stop_loss or 0) < 0:
        yield Conflict(
            "--stop-loss is below zero, and a loss on data never is. Give 0 or more.", ("stop_loss",)
        )
