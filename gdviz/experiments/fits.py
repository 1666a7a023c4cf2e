"""From data to a problem: the model's intercept and scaling, and its loss."""

from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.derived import DerivedValues
from gdviz.config.settings import RunSettings
from gdviz.data.categories import has_two_values
from gdviz.data.dataset import Dataset
from gdviz.errors import GdvizError
from gdviz.experiments.held_out import HeldOut, split
from gdviz.experiments.inputs import Inputs, output_of
from gdviz.experiments.models import ModelBuilder, ModelChoice, check_size, highest_degree
from gdviz.experiments.problem import Problem
from gdviz.experiments.scaling import Scaling, advice_on_another_eta, is_tuned_automatically, standardizes_y
from gdviz.optim.basis import term_count
from gdviz.optim.fitting import objective_of
from gdviz.optim.losses import Loss, loss_named
from gdviz.optim.model import HeldLine, LinearModel, Model, SoftmaxModel
from gdviz.optim.output import QUANTITY


class NoBestFitError(GdvizError):
    """Many fits are equally good, and a penalty would choose among them."""


def fit_problem(settings: RunSettings, scene: SceneInfo, inputs: Inputs, derived: DerivedValues) -> Problem:
    (path, path_notes), data = inputs.path(settings), inputs.dataset(settings, scene)
    intercept, notes = intercept_for(settings, scene, data, path), [*path_notes, *data.notes]
    if intercept == "center" and settings.intercept is None:
        notes.append(
            f"{scene.name} has no axis left for the intercept, so it is solved by centring the data. "
            + "--hold slope holds the slope still instead. " * (len(data.x_names) == 1)
            + advice_on_another_eta("--intercept center")
        )
    if intercept == "center" and (robust := [name for name in settings.loss if name in ("mae", "huber")]):
        notes.append(
            f"centring holds the fit through the data's mean, so a free intercept may give a lower "
            f"{robust[0]}. The plane scene learns one."
        )
    if settings.model == "linear" and len(data.y) > 2 and has_two_values(data):
        notes.append(f"'{data.y_name}' has only two values. To classify the rows, add --model logistic.")
    derived = replace(derived, subject=crc32(data.y.tobytes(), crc32(data.x.tobytes())))
    if (
        scene.shows_arithmetic
        and output_of(settings, data) == QUANTITY
        and standardizes_y(settings, data, derived)
    ):
        data = data.with_y_standardized()
        notes.append(
            "standardized y, as a network needs. The loss is on that scale, and θ in the data's units."
        )
    data, held_out = split(data, settings.validation, settings.value("seed"))
    if held_out:
        notes.append(f"held out {len(held_out.rows)} rows, and descended on the other {len(data.y)}.")
    builder = ProblemBuilder(settings, scene, data, held_out, intercept, path, derived, tuple(notes))
    return builder.problem(ModelChoice.of(settings, data))


def intercept_for(settings: RunSettings, scene: SceneInfo, data: Dataset, path: Array | None) -> str:
    if settings.intercept or settings.hold or settings.model == "network":
        return settings.intercept or "learn"
    terms = term_count(ModelChoice.of(settings, data).degree, len(data.x_names))
    has_axis_left = terms < max(scene.for_features(terms).parameters, default=terms + 1)
    if path is not None and path.shape[1] == terms:
        return "none"
    if (path is not None and has_axis_left) or settings.model == "logistic":
        return "learn"
    if data.start:
        return "none"
    return "learn" if has_axis_left else "center"


@dataclass(frozen=True, eq=False)
class ProblemBuilder:
    """It builds a problem for each model of one data set. The original settings decide how all are scaled."""

    settings: RunSettings
    scene: SceneInfo
    data: Dataset
    held_out: HeldOut | None
    intercept: str
    path: Array | None
    derived: DerivedValues
    notes: tuple[str, ...]
    _built: dict[ModelChoice, Problem] = field(default_factory=dict)

    def problem(self, choice: ModelChoice) -> Problem:
        if choice not in self._built:
            try:
                self._built[choice] = self._problem(choice)
            except GdvizError as error:  # The cause may lie in how the table was read.
                raise type(error)("\n".join([*self.data.notes, str(error)])) from None
        return self._built[choice]

    def _problem(self, choice: ModelChoice) -> Problem:
        settings, data, notes = self.settings, self.data, list(self.notes)
        output = output_of(settings, data)
        loss = "log-loss" if output.classifies and not settings.loss else choice.loss
        # A picture of some weights alone has no axis for the intercept.
        intercept = "center" if choice.terms and self.intercept == "learn" else self.intercept
        if output.units == 1 and len(data.y) > 1:  # Of images, some pixels are always blank.
            _check_for_constants(data, intercept)
        check_size(settings, data, choice.degree)
        builder = ModelBuilder(settings, data, choice, intercept, loss)
        scaling = Scaling(builder, self.derived, self.scene)
        if choice.model != "network" and output.units == 1:
            _check_for_one_best_fit(builder, self.held_out)
        delta = settings.value("huber_delta")
        if settings.hold:
            model: Model = _held_line(data, settings.hold, loss_named(loss, delta))
        else:
            model = scaling.network(notes) if choice.model == "network" else scaling.linear(notes)
        if isinstance(model, LinearModel) and output.units > 1:
            model = SoftmaxModel(model, output)
        objective = objective_of(model, loss_named(loss, delta, output), builder.penalty(model))
        metric = (
            objective_of(model, loss_named(settings.metric, delta, output)) if settings.metric else objective
        )
        if objective.solution.separation:
            what = "the classes can be separated"
            if objective.solution.separation != "complete":
                what = "some rows can be separated from the other class" + "es" * (output.units > 2)
            where = f"at degree {choice.degree}, " * (choice.degree > 1)
            where += "in the training set, " * bool(self.held_out)
            notes.append(f"{where}{what}, so the loss has no minimum. --l2 gives it one.")
        names = builder.parameter_names
        start = data.start if intercept != "learn" and model.degree == 1 and not choice.terms else None
        is_askew = (
            self.scene.starts_askew
            and is_tuned_automatically(settings)
            and settings.steps is settings.epochs is None
        )
        return Problem(
            objective,
            metric,
            data.x_names,
            self.derived,
            tuple(notes),
            self.path,
            start,
            data,
            model_parameters=names,
            held_out=self.held_out,
            choice=choice,
            alternatives=self.problem,
            starts_askew=is_askew,
            has_standard_weights=settings.scale == "standard",
        )


def _held_line(data: Dataset, hold: str, loss: Loss) -> HeldLine:
    """With no value given, the parameter is held at that of the best line."""
    name, _, value = hold.partition("=")
    best = objective_of(LinearModel(data.x, data.y, "learn"), loss).minimum
    return HeldLine(data.x, data.y, name, float(value or best[int(name == "slope")]))


def _check_for_constants(data: Dataset, intercept: str) -> None:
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


def _check_for_one_best_fit(builder: ModelBuilder, held_out: HeldOut | None) -> None:
    """An L2 penalty always leaves one. L1 makes up for too few rows, but not for features that repeat."""
    data, choice = builder.data, builder.choice
    if choice.l2 or (model := builder.standardized_powers()).has_one_best_fit:
        return
    if choice.l1 and model.rows < model.dimensions:
        return
    rows, cure = f"the {len(data.y)} rows", "add --l2"
    if held_out:
        rows = f"the {len(data.y)} rows that are left, once {len(held_out.rows)} are held out for validation,"
        cure = "add --l2, or lower --validation"
    pairs = [name for name, x in zip(data.x_names, data.x.T, strict=True) if len(np.unique(x)) == 2]
    if choice.degree > 1 and pairs:
        raise GdvizError(
            f"'{pairs[0]}' has only two values, so its powers repeat it, and no single fit is best. "
            "Add a small --l2, such as 1e-6, or leave out --degree."
        )
    if choice.degree == 1:
        raise NoBestFitError(
            f"no single fit is best: {', '.join(data.x_names)} repeat one another, or {rows} are too few. "
            f"Choose fewer features with --x, or {cure}."
        )
    most = (
        f" to {highest_degree(data)} or less"
        if len(data.x_names) == 1 and highest_degree(data) < choice.degree
        else ""
    )
    raise NoBestFitError(
        f"no single fit of degree {choice.degree} is best: {rows} have too few different "
        f"values of x that lie well apart. Lower --degree{most}, or {cure}."
    )
