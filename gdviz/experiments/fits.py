"""From data to a problem: the model's intercept and scaling, and its loss."""

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.derived import DerivedValues
from gdviz.config.settings import RunSettings
from gdviz.data.dataset import BUILT_IN, Dataset
from gdviz.errors import GdvizError
from gdviz.experiments.inputs import Inputs
from gdviz.experiments.problem import BAD_CONDITION, Problem
from gdviz.optim.losses import loss_named
from gdviz.optim.model import LinearModel
from gdviz.optim.objective import DataObjective


def fit_problem(settings: RunSettings, scene: SceneInfo, inputs: Inputs, derived: DerivedValues) -> Problem:
    (path, path_notes), data = inputs.path(settings), inputs.dataset(settings)
    intercept, notes = intercept_for(settings, scene, data, path), [*path_notes, *data.notes]
    if intercept == "center" and settings.intercept is None:
        notes.append(
            f"{scene.name} has no axis left for the intercept, so it is solved by centring the data."
        )
    if intercept == "center" and settings.loss in ("mae", "huber"):
        notes.append(
            f"centring holds the fit through the data's mean, so a free intercept may give a lower "
            f"{settings.loss}. The plane scene learns one."
        )
    try:
        model = _model(settings, data, intercept, derived, notes)
    except GdvizError as error:  # The cause may lie in how the table was read.
        raise GdvizError(" ".join([str(error), *(f"gdviz {note}" for note in data.notes)])) from None
    objective, metric = (
        DataObjective(model, loss_named(name, settings.value("huber_delta")))
        for name in (settings.loss, settings.metric or settings.loss)
    )
    start = None if intercept == "learn" else data.start
    return Problem(objective, metric, data.x_names, derived, tuple(notes), path, start, data)


def intercept_for(settings: RunSettings, scene: SceneInfo, data: Dataset, path: Array | None) -> str:
    features = len(data.x_names)
    has_axis_left = features < max(scene.for_features(features).parameters, default=features + 1)
    if settings.intercept:
        return settings.intercept
    if path is not None and path.shape[1] == features:
        return "none"
    if path is not None and has_axis_left:
        return "learn"
    return "none" if settings.data in BUILT_IN else "learn" if has_axis_left else "center"


def _model(
    settings: RunSettings, data: Dataset, intercept: str, derived: DerivedValues, notes: list[str]
) -> LinearModel:
    for name, column in zip(data.x_names, data.x.T, strict=True):
        if not np.ptp(column) and (intercept != "none" or not column[0]):
            raise GdvizError(
                f"'{name}' is {column[0]:g} in every row, so it has no slope. Choose another --x."
            )
    if not np.ptp(data.y) and (intercept != "none" or not data.y[0]):
        raise GdvizError(
            f"y, '{data.y_name}', is constant: it is {data.y[0]:g} in every row, so there is nothing to "
            "predict. Choose another column with --y."
        )
    standard = LinearModel(data.x, data.y, intercept, standardized=True)
    if not standard.has_one_best_fit:
        raise GdvizError(
            f"no single fit is best: {', '.join(data.x_names)} repeat one another, or rows are too few. "
            "Choose fewer features with --x."
        )
    if settings.scale == "standard":
        return standard
    raw = LinearModel(data.x, data.y, intercept)
    left_open = (
        settings.data not in BUILT_IN
        and settings.scale is None
        and not (settings.start or settings.path)
        and all(isinstance(eta, str) for eta in settings.eta)
    )
    narrow = raw.condition > max(BAD_CONDITION, 2 * standard.condition)
    if (
        left_open
        and derived.value_for(settings, "scale", (), lambda: "standard" if narrow else "none") == "standard"
    ):
        notes.append(
            f"standardized the features, because the raw loss is a narrow valley (condition number "
            f"{raw.condition:.3g}). --scale none keeps them raw."
        )
        return standard
    return raw
