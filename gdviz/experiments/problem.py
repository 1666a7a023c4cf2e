"""What is descended: the data with its model and loss, or a function."""

from dataclasses import dataclass, fields, replace

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.derived import DerivedValues
from gdviz.config.parsers import Supplied
from gdviz.config.settings import OF_THE_TABLE, RunSettings, Settings, flag, named_files
from gdviz.data.cells import Overrides
from gdviz.data.columns import dataset_from
from gdviz.data.dataset import BUILT_IN, Dataset
from gdviz.errors import GdvizError, Misfit, NoEffect
from gdviz.experiments.functions import function_for
from gdviz.experiments.recorded import read_path
from gdviz.formulas.parser import Formula
from gdviz.optim.losses import loss_named
from gdviz.optim.model import LinearModel
from gdviz.optim.objective import DataObjective, Objective
from gdviz.optim.surface import Surface
from gdviz.optim.tuning import automatic_start

BAD_CONDITION = 20
"""A ratio of steepest to flattest curvature beyond which a good η needs over 200 steps."""


@dataclass(frozen=True, eq=False)
class Problem:
    data: Dataset
    """For a function it has no rows, and only names the variables."""
    objective: Objective
    metric: Objective
    derived: DerivedValues
    notes: tuple[str, ...] = ()
    path: Array | None = None
    """Parameters that were recorded elsewhere, to be followed in place of descending."""
    formula: Formula | None = None
    function_text: str = ""
    has_own_range: bool = True
    """Whether a function's domain was given or comes with its name, and so may not grow to hold a run."""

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
        names = self.data.x_names
        return names if self.objective.coordinates.intercept == "none" else ("intercept", *names)

    def usual_start(self) -> Array:
        return (
            self.objective.fair_start() if isinstance(self.objective, Surface) else automatic_start(self.fit)
        )

    def start(self, settings: RunSettings, given: tuple[float, ...] | None) -> Array:
        coordinates = self.objective.coordinates
        if given is None and (self.data.start is None or coordinates.intercept == "learn"):
            shape = (coordinates.dimensions,)
            return np.array(
                self.derived.value_for(settings, "start", shape, lambda: self.usual_start().tolist()), float
            )
        start = np.array(given or self.data.start, float)
        if len(start) != coordinates.dimensions:
            names = self.parameters[-coordinates.dimensions :]
            raise Misfit(
                f"--start needs {len(names)} number{'s' * (len(names) > 1)} ({', '.join(names)}), not "
                f"{len(start)}. Write decimals with a point, and commas between the numbers.",
                "start",
            )
        return coordinates.position(start)

    def standardized(self) -> "Problem":
        model = self.fit.model
        model = LinearModel(model.x, model.y, model.intercept, standardized=True)
        assert isinstance(self.metric, DataObjective)
        return replace(
            self, objective=DataObjective(model, self.fit.loss), metric=DataObjective(model, self.metric.loss)
        )


def build_problem(settings: Settings, scene: SceneInfo, derived: DerivedValues) -> Problem:
    path, notes = read_path(settings)
    if settings.function is not None:
        return _function(settings, scene, derived, path, notes)
    for name in ("range", "heights", "gradient"):
        if getattr(settings, name) is not None:
            raise NoEffect(f"{flag(name)} has no effect on data. Give --function, or leave it out.", name)
    if (settings.stop_loss or 0) < 0:
        raise Misfit("--stop-loss is below zero, and a loss on data never is. Give 0 or more.", "stop_loss")
    data = _load(settings)
    notes += data.notes
    if path is not None and settings.intercept is None:
        if path.shape[1] == len(data.x_names):
            settings = replace(settings, intercept="none")
        elif not _has_no_axis_left(scene, data):
            settings = replace(settings, intercept="learn")
    model = _model(settings, data, scene, derived, notes)
    if settings.huber_delta is not None and "huber" not in (settings.loss, settings.metric):
        raise NoEffect(
            "--huber-delta has no effect on this loss. Add --loss huber, or leave it out.", "huber_delta"
        )
    objective, metric = (
        DataObjective(model, loss_named(name, settings.value("huber_delta")))
        for name in (settings.loss, settings.metric or settings.loss)
    )
    return Problem(data, objective, metric, derived, tuple(notes), path)


def _function(
    settings: Settings, scene: SceneInfo, derived: DerivedValues, path: Array | None, notes: list[str]
) -> Problem:
    if scene.needs_data:
        raise Misfit(
            f"{scene.name} draws a fit to data, not a function. Use bowl, hiker or parabola.", "function"
        )
    for other in (setting.name for setting in fields(RunSettings) if setting.metadata.get("of_data")):
        if getattr(settings, other) != getattr(RunSettings, other):
            raise NoEffect(
                f"{flag(other)} has no effect on the function. Give --data, or leave it out.", other
            )
    found = function_for(settings, scene, path)
    data = Dataset(np.empty((0, len(found.variables))), np.empty(0), found.variables, "", found.start)
    return Problem(
        data,
        found.surface,
        found.surface,
        derived,
        (*notes, *found.notes),
        path,
        found.formula,
        found.text,
        found.has_own_range,
    )


def _load(settings: RunSettings) -> Dataset:
    file = named_files({"data": settings.data}).get("data")
    usable = OF_THE_TABLE if file else ("x", "y", "decimal") if isinstance(settings.data, Supplied) else ()
    if idle := [
        name for name in OF_THE_TABLE if name not in usable and getattr(settings, name) not in (None, ())
    ]:
        raise NoEffect(
            f"{flag(idle[0])} tells how to read a file, and this data is not one. Add --data.", *idle
        )
    if isinstance(settings.data, Supplied):
        return dataset_from(settings.data.content, settings.x, settings.y, settings.decimal)
    if file is None:
        return BUILT_IN[settings.data]()
    if not file.exists():
        raise GdvizError(f"there is no file '{file}'. Give --data a table, or one of {', '.join(BUILT_IN)}.")
    from gdviz.data.table import read_table  # Its libraries take a tenth of a second to import.

    overrides = Overrides(**{each.name: getattr(settings, each.name) for each in fields(Overrides)})
    return dataset_from(read_table(file, overrides), settings.x, settings.y, settings.decimal)


def _has_no_axis_left(scene: SceneInfo, data: Dataset) -> bool:
    return bool(scene.parameters) and len(data.x_names) >= max(scene.parameters)


def _model(
    settings: RunSettings, data: Dataset, scene: SceneInfo, derived: DerivedValues, notes: list[str]
) -> LinearModel:
    from_file, no_axis_left = settings.data not in BUILT_IN, _has_no_axis_left(scene, data)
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
    if features < min(scene.features, default=0):
        raise Misfit(
            f"{scene.name} needs two features, and the data has one. Choose two with --x.", "data", "x"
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
