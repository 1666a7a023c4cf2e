"""What is descended: the data with its model and loss, or a function."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from gdviz.arrays import Array
from gdviz.catalog import SceneInfo
from gdviz.choices import Choices
from gdviz.errors import GdvizError, Misfit, NoEffect
from gdviz.inputs.dataset import BUILT_IN, Dataset
from gdviz.optim.hills import FUNCTIONS
from gdviz.optim.losses import loss_named
from gdviz.optim.model import LinearModel
from gdviz.optim.objective import DataObjective, Objective
from gdviz.optim.tuning import automatic_start
from gdviz.settings import RunSettings, flag

BAD_CONDITION = 20
"""A ratio of steepest to flattest curvature beyond which a good η needs over 200 steps."""


@dataclass(frozen=True, eq=False)
class Problem:
    data: Dataset
    """For a function it has no rows, and only names the variables."""
    objective: Objective
    metric: Objective
    choices: Choices
    notes: tuple[str, ...] = ()

    @property
    def fit(self) -> DataObjective:
        """The objective, for the code that only ever meets data."""
        assert isinstance(self.objective, DataObjective)
        return self.objective

    @property
    def is_function(self) -> bool:
        return not isinstance(self.objective, DataObjective)

    @property
    def parameters(self) -> tuple[str, ...]:
        return ("intercept",) * (self.objective.coordinates.intercept != "none") + self.data.x_names

    def start(self, settings: RunSettings, given: tuple[float, ...] | None) -> Array:
        coordinates = self.objective.coordinates
        if given is None and (self.data.start is None or coordinates.intercept == "learn"):
            shape = (coordinates.dimensions,)
            return np.array(
                self.choices.settle(settings, "start", shape, lambda: automatic_start(self.fit).tolist()),
                float,
            )
        start = np.array(given or self.data.start, float)
        if len(start) != coordinates.dimensions:
            names = self.parameters[-coordinates.dimensions :]
            raise Misfit(
                f"--start needs {len(names)} number{'s' * (len(names) > 1)} ({', '.join(names)}), not "
                f"{len(start)}. Write decimals with a point, and commas between the numbers.",
                "start",
            )
        domain = self.objective.domain
        if domain is not None and ((start < domain[0]) | (start > domain[1])).any():
            raise Misfit(
                f"--start is off the map. Give numbers from {domain.min():g} to {domain.max():g}.", "start"
            )
        return coordinates.position(start)


def pose(settings: RunSettings, scene: SceneInfo, choices: Choices) -> Problem:
    if settings.function is not None:
        return _function(settings.function, settings, scene, choices)
    data = _load(settings)
    notes = list(data.notes)
    model = _model(settings, data, scene, choices, notes)
    if settings.huber_delta is not None and "huber" not in (settings.loss, settings.metric):
        raise NoEffect(
            "--huber-delta has no effect on this loss. Add --loss huber, or leave it out.", "huber_delta"
        )
    objective, metric = (
        DataObjective(model, loss_named(name, settings.value("huber_delta")))
        for name in (settings.loss, settings.metric or settings.loss)
    )
    return Problem(data, objective, metric, choices, tuple(notes))


def _function(name: str, settings: RunSettings, scene: SceneInfo, choices: Choices) -> Problem:
    if scene.defaults and "function" not in scene.defaults:
        raise Misfit(f"{scene.name} draws a fit to data, not a function. Use the hiker scene.", "function")
    for other in (setting.name for setting in fields(RunSettings) if setting.metadata.get("of_data")):
        if getattr(settings, other) != getattr(RunSettings, other):
            raise NoEffect(
                f"{flag(other)} has no effect on the function '{name}'. Give --data, or leave it out.", other
            )
    surface = FUNCTIONS[name]()
    return Problem(
        Dataset(np.empty((0, 2)), np.empty(0), ("x", "y"), "", surface.starts[0]), surface, surface, choices
    )


def _load(settings: RunSettings) -> Dataset:
    if settings.data in BUILT_IN:
        if settings.x or settings.y is not None:
            raise Misfit(
                f"--x and --y choose columns of a file, and '{settings.data}' is built in. Add --data.",
                "x",
                "y",
            )
        return BUILT_IN[settings.data]()
    path = Path(settings.data).expanduser()
    if not path.exists():
        raise GdvizError(
            f"there is no file '{path}'. Give --data a CSV file, or one of {', '.join(BUILT_IN)}."
        )
    from gdviz.inputs.columns import read_dataset  # Its libraries take a tenth of a second to import.

    return read_dataset(path, settings.x, settings.y)


def _model(
    settings: RunSettings, data: Dataset, scene: SceneInfo, choices: Choices, notes: list[str]
) -> LinearModel:
    from_file, features = settings.data not in BUILT_IN, len(data.x_names)
    no_axis_left = bool(scene.parameters) and features >= max(scene.parameters)
    intercept = settings.intercept or ("none" if not from_file else "center" if no_axis_left else "learn")
    _check_fits(scene, data, intercept)
    for name, column in zip(data.x_names, data.x.T, strict=True):
        if not np.ptp(column) and (intercept != "none" or not column[0]):
            raise GdvizError(
                f"'{name}' is {column[0]:g} in every row, so it has no slope. Choose another --x."
            )
    standard = LinearModel(data.x, data.y, intercept, standardized=True)
    if not standard.has_one_best_fit:
        raise GdvizError(
            f"no single fit is best: {', '.join(data.x_names)} repeat one another, or rows are too few. "
            "Choose fewer features with --x."
        )
    if intercept == "center" and settings.intercept is None:
        notes.append(
            f"{scene.name} has no axis left for the intercept, so it is solved by centring the data."
        )
    if settings.scale == "standard":
        return standard
    raw = LinearModel(data.x, data.y, intercept)
    left_open = (
        from_file
        and settings.scale is None
        and not settings.start
        and all(isinstance(eta, str) for eta in settings.eta)
    )
    narrow = raw.condition > max(BAD_CONDITION, 2 * standard.condition)
    if (
        left_open
        and choices.settle(settings, "scale", (), lambda: "standard" if narrow else "none") == "standard"
    ):
        notes.append(
            f"standardized the features, because the raw loss is a narrow valley (condition number "
            f"{raw.condition:.3g}). --scale none keeps them raw."
        )
        return standard
    return raw


def _check_fits(scene: SceneInfo, data: Dataset, intercept: str) -> None:
    features = len(data.x_names)
    most = min(max(scene.features, default=features), max(scene.parameters, default=features))
    if features > most:
        cure = "Use the bowl scene" if data.start else f"Choose with --x, as in --x '{data.x_names[0]}'"
        raise Misfit(
            f"{scene.name} can draw {most} feature{'s' * (most > 1)}, and the data has {features}: "
            f"{', '.join(data.x_names)}. {cure}.",
            "data",
            "x",
            "y",
        )
    descended = features + (intercept == "learn")
    if scene.parameters and descended > max(scene.parameters):
        raise Misfit(
            f"{scene.name} has no axis left for a learned intercept. Use --intercept center.", "intercept"
        )
    if scene.parameters and descended < min(scene.parameters):
        raise Misfit(
            f"{scene.name} needs two parameters, and this model has one. "
            "Use --intercept learn, or the parabola scene.",
            *(("data",) if data.start else ("intercept",)),
        )
