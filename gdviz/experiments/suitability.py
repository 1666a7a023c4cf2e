"""When settings do not suit the data, the function or the path. It reads them, and descends nothing."""

from collections.abc import Iterable, Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.conflicts import Conflict, no_effect
from gdviz.config.settings import RunSettings
from gdviz.data.cells import folded
from gdviz.data.dataset import Dataset
from gdviz.experiments.fits import intercept_for
from gdviz.experiments.functions import domain_of, function_as_given
from gdviz.experiments.inputs import Inputs
from gdviz.experiments.plans import rows_in_a_batch
from gdviz.experiments.problem import parameter_names
from gdviz.optim.model import LinearModel


def conflicts_with(inputs: Inputs, settings: RunSettings, scene: SceneInfo) -> Iterator[Conflict]:
    """Each may take it for granted that there was none before it."""
    path, rows = inputs.path(settings)[0], 0
    if settings.function is None:
        data = inputs.dataset(settings)
        intercept, rows = intercept_for(settings, scene, data, path), len(data.y)
        yield from _with_the_features(scene.for_features(len(data.x_names)), data, intercept)
        yield from _with_the_labels(getattr(settings, "label", ()), data)
        yield from _with_the_new_x(getattr(settings, "predict", None), data)
        yield from _with_the_parameters(settings, data.x_names, intercept, path)
        if path is not None and intercept == "center":
            yield from _with_a_centred_intercept(
                data, path[: None if settings.steps is None else settings.steps + 1]
            )
    else:
        variables = function_as_given(settings, scene, path).variables
        yield from _with_the_variables(scene, variables)
        yield from _with_the_parameters(settings, variables, "none", path)
        yield from _with_the_range(settings, variables, path)
    uses_batches = any(rows_in_a_batch(size, rows) < rows for size in settings.batch_size)
    for name in ("order", "seed"):
        if getattr(settings, name) is not None and not uses_batches and "batch_size" not in scene.defaults:
            yield no_effect(name, "has no effect when each step uses every row. Add --batch-size.")


def _with_the_features(scene: SceneInfo, data: Dataset, intercept: str) -> Iterator[Conflict]:
    features = len(data.x_names)
    most = min(max(scene.features, default=features), max(scene.parameters, default=features))
    if features > most:
        cure = "Use the bowl scene" if data.start else f"Choose with --x, as in --x '{data.x_names[0]}'"
        yield Conflict(
            f"{scene.name} can draw {most} feature{'s' if most > 1 else ''}, and the data has {features}: "
            f"{', '.join(data.x_names)}. {cure}.",
            ("data", "x", "y"),
        )
    if features < min(scene.features, default=0):
        yield Conflict(
            f"{scene.name} needs two features, and the data has one. Choose two with --x.", ("data", "x")
        )
    descended = features + (intercept == "learn")
    if descended > max(scene.parameters, default=descended):
        yield Conflict(
            f"{scene.name} has no axis left for a learned intercept. Use --intercept center.", ("intercept",)
        )
    if descended < min(scene.parameters, default=descended):
        yield Conflict(
            f"{scene.name} needs two parameters, and this model has one. "
            "Use --intercept learn, or the parabola scene.",
            ("data",) if data.start else ("intercept",),
        )


def _with_the_labels(labels: Iterable[str], data: Dataset) -> Iterator[Conflict]:
    names = (*data.x_names, data.y_name)
    for column in (label.partition("=")[0] for label in labels):
        if folded(column) not in map(folded, names):
            listed = ", ".join(map(repr, names))
            yield no_effect(
                "label", f"names '{column}', and the columns in use are {listed}. Name one of those."
            )


def _with_the_new_x(new: tuple[float, ...] | None, data: Dataset) -> Iterator[Conflict]:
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


def _with_the_variables(scene: SceneInfo, variables: tuple[str, ...]) -> Iterator[Conflict]:
    if scene.parameters and len(variables) not in scene.parameters:
        has, cure = ("one variable", "parabola") if len(variables) == 1 else ("two variables", "bowl")
        yield Conflict(
            f"{scene.name} cannot draw a function of {has} ({', '.join(variables)}). Use {cure}.",
            ("function",),
        )


def _with_the_parameters(
    settings: RunSettings, variables: tuple[str, ...], intercept: str, path: Array | None
) -> Iterator[Conflict]:
    names = parameter_names(variables, intercept)
    descended = names if intercept == "learn" else variables
    for start in (start for start in settings.start if len(start) != len(descended)):
        count = "1 number" if len(descended) == 1 else f"{len(descended)} numbers"
        yield Conflict(
            f"--start needs {count} ({', '.join(descended)}), not {len(start)}. "
            "Write decimals with a point, and commas between the numbers.",
            ("start",),
        )
    if path is not None and path.shape[1] != len(names):
        yield Conflict(
            f"the path has {path.shape[1]} parameters, and needs {len(names)} ({', '.join(names)}). "
            "Give a column for each, in that order.",
            ("path",),
        )


def _with_a_centred_intercept(data: Dataset, path: Array) -> Iterator[Conflict]:
    if not np.allclose(LinearModel(data.x, data.y, "center").theta(path[:, 1:]), path, atol=0):
        yield Conflict(
            "this scene has no axis left for the path's intercept. Use a scene that has, such as plane.",
            ("path",),
        )


def _with_the_range(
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
