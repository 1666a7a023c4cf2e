"""From settings to a recorded run: load the data, fill in what was left open, and descend."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gdviz.arrays import Array
from gdviz.catalog import SceneInfo
from gdviz.errors import GdvizError
from gdviz.inputs.dataset import BUILT_IN, Dataset
from gdviz.optim import tuning
from gdviz.optim.loop import NEVER, Stopping, record
from gdviz.optim.losses import loss_named
from gdviz.optim.model import LinearModel
from gdviz.optim.objective import Objective
from gdviz.optim.trace import Trace
from gdviz.settings import RunSettings

BAD_CONDITION = 20
"""A ratio of steepest to flattest curvature beyond which a good η needs over 200 steps."""
STEPS_FOR_A_STOPPING_RULE = 10_000
MOST_RECORDED_VALUES = 20_000_000


@dataclass(frozen=True)
class Run:
    """A trace, with the data and the landscape that it was recorded on."""

    data: Dataset
    objective: Objective
    metric: Objective
    eta: float
    trace: Trace

    @property
    def model(self) -> LinearModel:
        return self.objective.model

    def gradient(self, step: int) -> Array:
        """The gradient at any recorded point, the last one included."""
        trace = self.trace
        return trace.gradient[step] if step < trace.steps else self.objective.gradient(trace.position[step])


def perform(settings: RunSettings, scene: SceneInfo) -> Run:
    data = _load(settings)
    notes = list(data.notes)
    model = _model(settings, data, scene, notes)
    if settings.huber_delta is not None and "huber" not in (settings.loss, settings.metric):
        raise GdvizError("--huber-delta has no effect on this loss. Add --loss huber, or leave it out.")
    objective, metric = (
        Objective(model, loss_named(name, settings.huber_delta or 1.0))
        for name in (settings.loss, settings.metric or settings.loss)
    )
    start = _start(settings, data, objective)
    eta = tuning.named_eta(settings.eta, objective, start) if isinstance(settings.eta, str) else settings.eta
    stopping = Stopping(settings.stop_loss, settings.stop_change, settings.stop_gradient)
    steps = _steps(settings, objective, start, eta, stopping)
    names = data.x_names if model.intercept == "none" else ("intercept", *data.x_names)
    trace = record(objective, start, eta, steps, metric=metric, stopping=stopping, parameters=names)
    if trace.verdict == "diverging" and trace.eta_limit:
        notes.append(
            f"the loss grows at η = {eta:g}. On this data it shrinks for η below {trace.eta_limit:.4g}."
        )
    if settings.eta == "diverging" and trace.eta_limit is None:
        notes.append(f"{settings.loss} cannot blow up, so η = {eta:g} gives a large oscillation instead.")
    return Run(data, objective, metric, eta, replace(trace, notes=tuple(notes)))


def _load(settings: RunSettings) -> Dataset:
    if settings.data in BUILT_IN:
        if settings.x or settings.y is not None:
            raise GdvizError(
                f"--x and --y choose columns of a file, and '{settings.data}' is built in. Add --data."
            )
        return BUILT_IN[settings.data]()
    path = Path(settings.data).expanduser()
    if not path.exists():
        raise GdvizError(f"there is no file '{path}'. Give --data a CSV file, or {' or '.join(BUILT_IN)}.")
    from gdviz.inputs.columns import read_dataset  # Its libraries take a tenth of a second to import.

    return read_dataset(path, settings.x, settings.y)


def _model(settings: RunSettings, data: Dataset, scene: SceneInfo, notes: list[str]) -> LinearModel:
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
        from_file and settings.scale is None and settings.start is None and isinstance(settings.eta, str)
    )
    if left_open and raw.condition > max(BAD_CONDITION, 2 * standard.condition):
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
        raise GdvizError(
            f"{scene.name} can draw {most} feature{'s' * (most > 1)}, and the data has {features}: "
            f"{', '.join(data.x_names)}. {cure}."
        )
    descended = features + (intercept == "learn")
    if scene.parameters and descended > max(scene.parameters):
        raise GdvizError(f"{scene.name} has no axis left for a learned intercept. Use --intercept center.")
    if scene.parameters and descended < min(scene.parameters):
        raise GdvizError(
            f"{scene.name} needs two parameters, and this model has one. "
            "Use --intercept learn, or the parabola scene."
        )


def _start(settings: RunSettings, data: Dataset, objective: Objective) -> Array:
    model = objective.model
    if settings.start is None:
        suits = data.start is not None and model.intercept != "learn"
        return model.position(np.array(data.start, float)) if suits else tuning.automatic_start(objective)
    if len(settings.start) != model.dimensions:
        names = ["the intercept"] * (model.intercept == "learn") + list(data.x_names)
        raise GdvizError(
            f"--start needs {len(names)} number{'s' * (len(names) > 1)} ({', '.join(names)}), not "
            f"{len(settings.start)}. Write decimals with a point, and commas between the numbers."
        )
    return model.position(np.array(settings.start))


def _steps(settings: RunSettings, objective: Objective, start: Array, eta: float, stopping: Stopping) -> int:
    if settings.steps is not None:
        if settings.steps > (most := MOST_RECORDED_VALUES // len(start)):
            raise GdvizError(f"with {len(start)} parameters the limit is {most} steps. Lower --steps.")
        return settings.steps
    if stopping != NEVER:
        return STEPS_FOR_A_STOPPING_RULE
    return tuning.SLOW_STEPS if settings.eta == "slow" else tuning.automatic_steps(objective, start, eta)
