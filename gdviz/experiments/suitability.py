"""When settings do not suit the data, the function or the path. It reads them, and descends nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import fields, replace

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.conflicts import Conflict, no_effect
from gdviz.config.settings import RunSettings
from gdviz.data.dataset import Dataset
from gdviz.data.names import text_for
from gdviz.errors import as_typed, listed
from gdviz.experiments.fits import intercept_for
from gdviz.experiments.functions import domain_of, function_as_given
from gdviz.experiments.held_out import split
from gdviz.experiments.inputs import Inputs, output_of
from gdviz.experiments.models import (
    MOST_TERMS,
    ModelBuilder,
    ModelChoice,
    check_size,
    parameter_names,
    term_names,
)
from gdviz.experiments.plans import rows_in_a_batch
from gdviz.optim.basis import powers_up_to
from gdviz.optim.model import LinearModel


def conflicts_with(inputs: Inputs, settings: RunSettings, scene: SceneInfo) -> Iterator[Conflict]:
    """The caller stops at the first conflict, so each check may assume that the earlier ones passed."""
    if scene.reads == "training" and settings.path is not None:
        given = (each.name for each in fields(RunSettings) if getattr(settings, each.name) != each.default)
        for name in (name for name in given if name != "path"):
            yield no_effect(name, "has no effect on a recorded training run. Leave it out.")
        return
    path, rows = inputs.path(settings)[0], 0
    if settings.function is None:
        data = inputs.dataset(settings, scene)
        intercept, rows = intercept_for(settings, scene, data, path), len(data.y)
        yield from _output_conflicts(settings, scene, data)
        yield from _loss_conflicts(settings, data)
        is_layered = settings.model == "network" or output_of(settings, data).units > 1
        if settings.hold:
            yield from _hold_conflicts(scene, data)
            intercept = "held"
        yield from _feature_conflicts(
            scene.for_features(_parameters_drawn(settings, data)), data, intercept, settings.model
        )
        if scene.shows_arithmetic:
            yield from _worked_network_conflicts(settings, scene, data)
        for name in ("label", "unit"):
            yield from _naming_conflicts(name, getattr(settings, name, ()), data)
        yield from _predict_conflicts(getattr(settings, "predict", None), data)
        for degree in settings.degree if settings.start or path is not None else ():
            names = _names(replace(settings, degree=(degree,)), data, intercept if is_layered else None)
            yield from _start_and_path_conflicts(settings, names, "none" if is_layered else intercept, path)
        if path is not None and intercept == "center" and settings.degree == (1,):
            yield from _centred_path_conflicts(
                data, path[: None if settings.steps is None else settings.steps + 1]
            )
    else:
        variables = function_as_given(settings, scene, path).variables
        yield from _variable_conflicts(scene, variables)
        yield from _start_and_path_conflicts(settings, variables, "none", path)
        yield from _range_conflicts(settings, variables, path)
    uses_batches = any(rows_in_a_batch(size, rows) < rows for size in settings.batch_size)
    for name in ("order", "seed"):
        has_a_use = uses_batches or bool({name, "batch_size"} & scene.defaults.keys())
        has_a_use = has_a_use or (name == "seed" and settings.draws_at_random)
        if getattr(settings, name) is not None and not has_a_use:
            yield no_effect(name, "has no effect when each step uses every row. Add --batch-size.")


def _names(settings: RunSettings, data: Dataset, intercept: str | None) -> tuple[str, ...]:
    """Of a model's terms; or given its `intercept`, of all its parameters."""
    choice = ModelChoice.of(settings, split(data, settings.validation, settings.value("seed"))[0])
    check_size(settings, data, choice.degree)
    if intercept:
        return ModelBuilder(settings, data, choice, intercept, choice.loss).parameter_names
    return term_names(data.x_names, powers_up_to(choice.degree, len(data.x_names)))


def _parameters_drawn(settings: RunSettings, data: Dataset) -> int:
    """How many parameters need an axis. A curve or a network has more than any surface can show."""
    if settings.model == "network" or settings.degree != (1,) or len(data.classes) > 2:
        return MOST_TERMS
    return len(data.x_names) + (settings.model == "logistic" and settings.intercept != "none")


def _hold_conflicts(scene: SceneInfo, data: Dataset) -> Iterator[Conflict]:
    if (features := len(data.x_names)) > 1:
        answer = tuple(data.suggestion(1, False)) if data.suggestion else ()
        yield Conflict(
            f"--hold is for a line of one feature, and the data has {features}: {listed(data.x_names, 12)}. "
            f"Choose with --x, as in {as_typed(answer or ('--x', data.meaning(data.x_names[0]).header))}",
            ("hold", "data", "x"),
            answer=answer,
        )
    if min(scene.parameters, default=1) > 1:
        yield Conflict(
            f"{scene.name} needs two parameters, and --hold leaves one. Leave it out, or use parabola.",
            ("hold",),
        )


def _output_conflicts(settings: RunSettings, scene: SceneInfo, data: Dataset) -> Iterator[Conflict]:
    output, count = output_of(settings, data), len(data.classes)
    has = f"y, '{data.y_name}', has {count} classes ({listed(data.classes, 5)})"
    answer = ("--positive", data.classes[-1]) if data.classes else ()
    one = f"tell one from the rest with {as_typed(answer)}"
    if count > 2 and not output.classifies:
        yield Conflict(f"{has}, which are no quantity. Use the scene softmax, or {one}.", ("data", "y"))
    if output.classifies and output.units > 1 and "classes" not in scene.models:
        message = f"{has}, and {scene.name} draws two, with a sigmoid. Use the scene softmax, or {one}."
        yield Conflict(message, ("data", "y", "output_activation"), answer=answer if count > 2 else ())
    if output.classifies and output.units > 1 and output.activation == "sigmoid":
        yield Conflict(f"{has}, which need a softmax. Leave out --output-activation.", ("output_activation",))
    if data.y.ndim > 1 and "outputs" not in scene.models:
        yield Conflict(f"{scene.name} draws one output. Use backprop or rates, or give --y once.", ("y",))
    if scene.needs_many_classes and count < 3 and scene.reads != "images":
        yield Conflict(
            f"{scene.name} needs three classes or more, and {has}. Use logistic.", ("data", "y", "positive")
        )
    if output.activation == "sigmoid" and not 0 <= data.y.min() <= data.y.max() <= 1:
        yield Conflict(
            f"a sigmoid stays between 0 and 1, and '{data.y_name}' does not. Use --output-activation "
            f"identity.",
            ("output_activation",),
        )


def _loss_conflicts(settings: RunSettings, data: Dataset) -> Iterator[Conflict]:
    for name, loss in (*(("loss", each) for each in settings.loss), ("metric", settings.metric)):
        if loss not in (None, "log-loss") and settings.model == "logistic":
            yield no_effect(
                name, f"{loss} does not suit two classes or more, which have the log-loss. Leave it out."
            )
        if loss == "log-loss" and not output_of(settings, data).classifies:
            cure = "Add --model logistic" if settings.model == "linear" else "Add --output-activation softmax"
            yield no_effect(name, f"log-loss is for two classes or more. {cure}.")


def _worked_network_conflicts(settings: RunSettings, scene: SceneInfo, data: Dataset) -> Iterator[Conflict]:
    if len(hidden := settings.value("hidden")) > 1 or hidden[0] > 3:
        yield Conflict(
            f"{scene.name} works through one hidden layer of up to 3 units. Lower --hidden, or use network.",
            ("hidden",),
        )
    if data.y.ndim > 1 and data.y.shape[1] > 2:
        yield Conflict(
            f"{scene.name} works through one or two outputs. Give --y less often, or use rates.", ("y",)
        )
    if {*settings.loss} & {"mae", "rmse", "huber"}:
        yield Conflict(
            f"{scene.name} derives mse, half-mse, sse, half-sse or log-loss. Give --loss one of those.",
            ("loss",),
        )
    for name in (name for name in ("steps", "epochs") if getattr(settings, name) == 0):
        yield Conflict(f"{scene.name} works through a step. Give --{name} 1 or more.", (name,))


def _feature_conflicts(scene: SceneInfo, data: Dataset, intercept: str, model: str) -> Iterator[Conflict]:
    features = len(data.x_names)
    most = min(max(scene.features, default=features), max(scene.parameters, default=features))
    if features > most:
        # A plain fit is easiest to read with one feature, and a boundary with two.
        room = most - (model == "logistic" and bool(scene.parameters))
        count = min(max(1 if model == "linear" else 2, min(scene.features, default=1)), max(room, 1))
        answer = tuple(data.suggestion(count, bool(data.classes))) if data.suggestion else ()
        cure = f"Choose with --x, as in {as_typed(answer or ('--x', data.meaning(data.x_names[0]).header))}"
        yield Conflict(
            f"{scene.name} can draw {most} feature{'s' if most > 1 else ''}, and the data has {features}: "
            f"{listed(data.x_names, 12)}. {'Use the bowl scene.' if data.start else cure}",
            ("data", "x", "y"),
            answer=answer,
        )
    if features < min(scene.features, default=0):
        yield Conflict(
            f"{scene.name} needs two features, and the data has one. Choose two with --x.", ("data", "x")
        )
    descended = features + (intercept == "learn")
    if descended > max(scene.parameters, default=descended):
        cure = (
            "Use --intercept center"
            if model == "linear"
            else f"Choose one feature, as in --x '{data.x_names[0]}'"
        )
        yield Conflict(
            f"{scene.name} has no axis left for a learned intercept. {cure}.", ("intercept", "model")
        )
    if descended < min(scene.parameters, default=descended):
        yield Conflict(
            f"{scene.name} needs two parameters, and this model has one. "
            "Use --intercept learn, or the parabola scene.",
            ("data",) if data.start else ("intercept",),
        )


def _naming_conflicts(setting: str, entries: Iterable[str], data: Dataset) -> Iterator[Conflict]:
    meanings = [data.meaning(name) for name in (*data.x_names, data.y_name)]
    for entry in entries:
        if not any(text_for([entry], each.header, each.name) for each in meanings):
            names = ", ".join(dict.fromkeys(repr(each.header) for each in meanings))
            column = entry.partition("=")[0]
            yield no_effect(
                setting, f"names '{column}', and the columns in use are {names}. Name one of those."
            )


def _predict_conflicts(new: tuple[float, ...] | None, data: Dataset) -> Iterator[Conflict]:
    if new is None:
        return
    if len(new) != len(data.x_names):
        yield Conflict(
            f"--predict needs a number for each feature ({', '.join(data.x_names)}), not {len(new)}. "
            "Write decimals with a point, and commas between the numbers.",
            ("predict",),
        )
    if (np.abs(new - data.x.mean(axis=0)) > 100 * np.abs(data.x).max(axis=0)).any():
        yield Conflict(
            "--predict is too far from the data to be drawn with it. Check its units.", ("predict",)
        )


def _variable_conflicts(scene: SceneInfo, variables: tuple[str, ...]) -> Iterator[Conflict]:
    if scene.parameters and len(variables) not in scene.parameters:
        has, cure = ("one variable", "parabola") if len(variables) == 1 else ("two variables", "bowl")
        yield Conflict(
            f"{scene.name} cannot draw a function of {has} ({', '.join(variables)}). Use {cure}.",
            ("function",),
        )


def _start_and_path_conflicts(
    settings: RunSettings, variables: tuple[str, ...], intercept: str, path: Array | None
) -> Iterator[Conflict]:
    names = parameter_names(variables, intercept)
    descended = names if intercept == "learn" else variables
    if settings.hold:
        descended = ("intercept",) if settings.hold.startswith("slope") else ("slope",)
    for start in (start for start in settings.start if len(start) != len(descended)):
        count = "1 number" if len(descended) == 1 else f"{len(descended)} numbers"
        yield Conflict(
            f"--start needs {count} ({listed(descended, 12)}), not {len(start)}. "
            "Write decimals with a point, and commas between the numbers.",
            ("start",),
        )
    if path is not None and path.shape[1] != len(names):
        yield Conflict(
            f"the path has {path.shape[1]} parameters, and needs {len(names)} ({listed(names, 12)}). "
            "Give a column for each, in that order.",
            ("path",),
        )


def _centred_path_conflicts(data: Dataset, path: Array) -> Iterator[Conflict]:
    if not np.allclose(LinearModel(data.x, data.y, "center").theta(path[:, 1:]), path, atol=0):
        yield Conflict(
            "this scene has no axis left for the path's intercept. Use a scene that has, such as plane.",
            ("path",),
        )


def _range_conflicts(
    settings: RunSettings, variables: tuple[str, ...], path: Array | None
) -> Iterator[Conflict]:
    if settings.range is None:
        return
    if len(settings.range) > 2 * len(variables):
        yield Conflict(
            f"--range has two pairs, and {variables[0]} is the only variable. Give one.", ("range",)
        )
    low, high = domain_of(settings.range, variables)
    if any(
        ((start < low) | (start > high)).any() for start in (settings.start if path is None else path[:1])
    ):
        yield Conflict("the start is outside --range. Move it, or widen the range.", ("start", "range"))
