"""From data to a problem: the model's intercept and scaling, and its loss."""

from dataclasses import dataclass, field

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.derived import DerivedValues
from gdviz.config.settings import RunSettings
from gdviz.data.categories import has_two_values
from gdviz.data.dataset import Dataset
from gdviz.errors import GdvizError
from gdviz.experiments.held_out import HeldOut, split
from gdviz.experiments.inputs import Inputs, classifies
from gdviz.experiments.models import ModelBuilder, ModelChoice, check_size, highest_degree, term_names
from gdviz.experiments.problem import BAD_CONDITION, Problem, parameter_names
from gdviz.optim.basis import term_count
from gdviz.optim.fitting import objective_of
from gdviz.optim.losses import loss_named
from gdviz.optim.model import LinearModel, Model
from gdviz.optim.network import Network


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
    if settings.model == "linear" and len(data.y) > 2 and has_two_values(data):
        notes.append(f"'{data.y_name}' has only two values. To classify the rows, add --model logistic.")
    data, held_out = split(data, settings.validation, settings.value("seed"))
    if held_out:
        notes.append(f"held out {len(held_out.rows)} rows, and descended on the other {len(data.y)}.")
    builder = ProblemBuilder(settings, scene, data, held_out, intercept, path, derived, tuple(notes))
    return builder.problem(ModelChoice.of(settings, data))


def intercept_for(settings: RunSettings, scene: SceneInfo, data: Dataset, path: Array | None) -> str:
    if settings.intercept or settings.model == "network":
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
                raise GdvizError(
                    " ".join([str(error), *(f"gdviz {note}" for note in self.data.notes)])
                ) from None
        return self._built[choice]

    def _problem(self, choice: ModelChoice) -> Problem:
        settings, data, notes = self.settings, self.data, list(self.notes)
        loss = "log-loss" if classifies(settings, data) else settings.value("loss")
        # A picture of some weights alone has no axis for the intercept.
        intercept = "center" if choice.terms and self.intercept == "learn" else self.intercept
        _check_for_constants(data, intercept)
        check_size(settings, data, choice.degree)
        builder = ModelBuilder(settings, data, choice, intercept, loss)
        model: Model = (
            self._network(builder, notes) if choice.model == "network" else self._linear(builder, notes)
        )
        delta = settings.value("huber_delta")
        objective = objective_of(model, loss_named(loss, delta), builder.penalty(model))
        metric = objective_of(model, loss_named(settings.metric, delta)) if settings.metric else objective
        if objective.solution.separation:
            what = (
                "the classes"
                if objective.solution.separation == "complete"
                else "some rows and the other class"
            )
            notes.append(f"{what} can be parted, so the loss has no minimum. --l2 gives it one.")
        if isinstance(model, Network):
            names = model.layers.names(data.x_names)
        else:
            names = parameter_names(term_names(data.x_names, builder.powers), intercept)
        start = data.start if intercept != "learn" and model.degree == 1 and not choice.terms else None
        is_askew = (
            self.scene.starts_askew
            and self._is_tuned_automatically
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

    @property
    def _is_tuned_automatically(self) -> bool:
        """A number for η, a start and AdamW's decay all mean something else in other coordinates."""
        settings = self.settings
        is_tied = settings.start or settings.path or settings.eta_each or "adamw" in settings.optimizer
        return not is_tied and all(isinstance(eta, str) for eta in settings.eta)

    def _network(self, builder: ModelBuilder, notes: list[str]) -> Network:
        def is_of_usual_size(values: Array) -> bool:
            spreads = values.std(axis=0)
            return bool(((np.abs(values.mean(axis=0)) <= 1) & (spreads > 0.3) & (spreads < 3)).all())

        may_scale = self._is_tuned_automatically and self.settings.scale is None
        needs_scaling = may_scale and not is_of_usual_size(self.data.x)
        if needs_scaling:
            notes.append("standardized the features, as a network needs. --scale none keeps them raw.")
        return builder.network(
            standardized=self.settings.scale == "standard" or needs_scaling,
            scales_output=may_scale and not (self.scene.shows_arithmetic or is_of_usual_size(self.data.y)),
        )

    def _linear(self, builder: ModelBuilder, notes: list[str]) -> LinearModel:
        settings, choice, data = self.settings, builder.choice, self.data
        _check_for_one_best_fit(builder)
        is_curved = choice.degree > 1 and not choice.terms
        if (
            is_curved
            and self._is_tuned_automatically
            and settings.scale in (None, "standard")
            and not choice.l1
        ):
            notes.append(
                "the powers of x are too alike to descend on, so the steps are in orthogonal mixtures of "
                "them. θ is in the data's units. --scale none keeps them raw."
            )
            return builder.linear("orthogonal")
        if settings.scale or data.start or not self._is_tuned_automatically:
            return builder.linear(settings.scale or "none")
        raw, standard = builder.linear("none"), builder.linear("standard")
        condition = builder.condition(raw)
        is_narrow = condition > max(BAD_CONDITION, 2 * builder.condition(standard))
        scale = "standard" if is_narrow else "none"
        if choice == ModelChoice.of(settings, data):
            scale = self.derived.value_for(settings, "scale", (), lambda: scale)
        if scale != "standard":
            return raw
        size = f"condition number {condition:.3g}"
        notes.append(
            f"standardized the features, because the raw loss is a narrow valley ({size}). "
            "--scale none keeps them raw."
        )
        return standard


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


def _check_for_one_best_fit(builder: ModelBuilder) -> None:
    """An L2 penalty always leaves one."""
    data, choice = builder.data, builder.choice
    if choice.l2 or builder.standardized_powers().has_one_best_fit:
        return
    pairs = [name for name, x in zip(data.x_names, data.x.T, strict=True) if len(np.unique(x)) == 2]
    if choice.degree > 1 and pairs:
        raise GdvizError(
            f"'{pairs[0]}' has only two values, so its powers repeat it, and no single fit is best. "
            "Add a small --l2, such as 1e-6, or leave out --degree."
        )
    if choice.degree == 1:
        raise GdvizError(
            f"no single fit is best: {', '.join(data.x_names)} repeat one another, or rows are too few. "
            "Choose fewer features with --x, or add --l2."
        )
    most = (
        f" to {highest_degree(data)} or less"
        if len(data.x_names) == 1 and highest_degree(data) < choice.degree
        else ""
    )
    raise GdvizError(
        f"no single fit of degree {choice.degree} is best: the {len(data.y)} rows have too few different "
        f"values of x. Lower --degree{most}, or add --l2."
    )
