"""From settings and data to a model, in coordinates that suit it, with its penalty."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array
from gdviz.config.settings import RunSettings
from gdviz.data.dataset import Dataset
from gdviz.errors import GdvizError
from gdviz.experiments.inputs import output_of
from gdviz.optim.basis import Basis, OrthogonalBasis, powers_up_to, term_count
from gdviz.optim.model import LinearModel, Model, is_centred
from gdviz.optim.network import Layers, Network
from gdviz.optim.output import QUANTITY, TWO_CLASSES, Output
from gdviz.optim.penalty import Penalty
from gdviz.phrases import superscript

MOST_TERMS, MOST_NETWORK_PARAMETERS, MOST_VALUES = 300, 20_000, 50_000_000
"""The last one limits rows × terms, or rows × units."""
AUTOMATIC_DEGREE = 10
_MEAN_CURVATURES = {"log-loss": 0.06, "half-mse": 0.5, "half-sse": 0.5}
"""Roughly, half the second derivative of a row's loss."""


class ModelChoice(NamedTuple):
    """What tells apart the models of one data set."""

    model: str
    degree: int
    l1: float
    l2: float
    loss: str
    terms: int | None = None
    """Only so many of the first terms are used."""

    @classmethod
    def of(cls, settings: RunSettings, data: Dataset) -> "ModelChoice":
        """The first run's model. "auto" is a degree high enough to overfit a lone feature."""
        degree = settings.degree[0]
        if isinstance(degree, str):
            degree = automatic_degree(settings, data) if len(data.x_names) == 1 else 1
        return cls(settings.model, degree, settings.l1[0], settings.l2[0], settings.value("loss")[0])


def highest_degree(data: Dataset) -> int:
    """The degree of a curve that can pass through every distinct x."""
    return max(1, len(np.unique(data.x[:, 0])) - 1)


def automatic_degree(settings: RunSettings, data: Dataset) -> int:
    """As high as still gives a single best fit. A few far values of x make high powers all but alike."""
    most = min(AUTOMATIC_DEGREE, highest_degree(data))
    was_saved_with_a_penalty = settings.read_as and any(
        settings.l2
    )  # It ran at that degree, and has to again.
    return most if was_saved_with_a_penalty else _highest_well_posed(data.x[:, 0].tobytes(), most)


@lru_cache(maxsize=2)
def _highest_well_posed(column: bytes, most: int) -> int:
    x = np.frombuffer(column)[:, None]
    models = (
        _standardized_powers(x, x[:, 0], powers_up_to(degree, 1), "learn") for degree in range(most, 1, -1)
    )
    return next((model.degree for model in models if model.has_one_best_fit), 1)


def _standardized_powers(x: Array, y: Array, powers: list[tuple[int, ...]], intercept: str) -> LinearModel:
    centred = intercept != "none"
    x = Basis(x, powers_up_to(1, x.shape[1]), centred=centred, standardized=True).columns(x)
    return LinearModel(x, y, intercept, basis=Basis(x, powers, centred=centred, standardized=False))


def layers_of(settings: RunSettings, data: Dataset) -> Layers:
    return Layers(
        (len(data.x_names), *settings.value("hidden"), output_of(settings, data).units),
        settings.value("activation"),
    )


def term_names(names: tuple[str, ...], powers: list[tuple[int, ...]]) -> tuple[str, ...]:
    return tuple(
        "·".join(
            name + (superscript(power) if power > 1 else "")
            for name, power in zip(names, term, strict=True)
            if power
        )
        for term in powers
    )


def check_size(settings: RunSettings, data: Dataset, degree: int) -> None:
    """Refuse a model that is too large, before any time is spent on it."""
    rows, features = data.x.shape
    if settings.model == "network":
        layers = layers_of(settings, data)
        if (count := layers.parameter_count) > MOST_NETWORK_PARAMETERS:
            raise GdvizError(
                f"that network has {count} parameters, and the limit is {MOST_NETWORK_PARAMETERS}. "
                "Lower --hidden."
            )
        width, cure = sum(layers.sizes[1:]), "Lower --hidden"
    elif degree == 1:
        return
    else:
        if (width := term_count(degree, features)) > MOST_TERMS:
            raise GdvizError(
                f"degree {degree} of {features} features makes {width} terms, and the limit is {MOST_TERMS}. "
                "Lower --degree, or choose fewer features with --x."
            )
        if np.abs(np.log10([np.abs(data.x).max(axis=0), np.ptp(data.x, axis=0)])).max() * degree > 100:
            raise GdvizError(
                f"x is too large or too small to be raised to the power {degree}. Change its unit."
            )
        cure = "Lower --degree"
    if rows * width > MOST_VALUES:
        raise GdvizError(
            f"a model of that size can take {MOST_VALUES // width} rows, and the data has {rows}. {cure}."
        )


@dataclass(frozen=True)
class ModelBuilder:
    """It makes one choice's model in any coordinates. What is minimized is the same in all."""

    settings: RunSettings
    data: Dataset
    choice: ModelChoice
    intercept: str
    loss: str

    @property
    def output(self) -> Output:
        return output_of(self.settings, self.data)

    @property
    def powers(self) -> list[tuple[int, ...]]:
        return powers_up_to(self.choice.degree, len(self.data.x_names))[: self.choice.terms]

    @property
    def parameter_names(self) -> tuple[str, ...]:
        if self.choice.model == "network":
            return layers_of(self.settings, self.data).names(self.data.x_names)
        names = parameter_names(term_names(self.data.x_names, self.powers), self.intercept)
        return (
            names
            if self.output.units == 1
            else tuple(f"{kind}:{name}" for kind in self.data.classes for name in names)
        )

    def linear(self, scale: str) -> LinearModel:
        """Of many classes, the model of one score."""
        x, centred = self.data.x, is_centred(self.intercept, scale != "none")
        if scale == "orthogonal":
            basis: Basis = OrthogonalBasis(x, self.powers, centred=centred, ridge=self._ridge())
        else:
            basis = Basis(
                x,
                self.powers,
                centred=centred,
                standardized=scale == "standard",
                pooled=bool(self.data.image_side),
            )
        output = TWO_CLASSES if self.output.classifies else QUANTITY
        return LinearModel(x, self.data.y, self.intercept, scale == "standard", basis=basis, output=output)

    def standardized_powers(self) -> LinearModel:
        """A model whose rank is that of the terms, and can be told in floating point."""
        return _standardized_powers(self.data.x, self.data.y, self.powers, self.intercept)

    def network(self, *, standardized: bool, scales_output: bool) -> Network:
        return Network(
            self.data.x,
            self.data.y,
            layers_of(self.settings, self.data),
            self.output,
            standardized=standardized,
            pooled=bool(self.data.image_side),
            scales_output=scales_output,
            y_scale=self.data.y_scale,
        )

    def penalty(self, model: Model) -> Penalty | None:
        if not (self.choice.l1 or self.choice.l2):
            return None
        return Penalty(
            self.choice.l1, self.choice.l2, model.weighing(standardized=self.settings.scale == "standard")
        )

    def condition(self, model: LinearModel) -> float:
        """The ratio of the steepest to the flattest curvature, were the loss a mean square."""
        if not self.choice.l2 or not (penalty := self.penalty(model)):
            return model.condition
        return float(
            np.linalg.cond(np.vstack([model.root, penalty.root / np.sqrt(2 * self._loss_curvature)])) ** 2
        )

    @property
    def _loss_curvature(self) -> float:
        """Against that of a mean square. A loss that grows as the miss does is flatter where y is larger."""
        curvature = (len(self.data.y) if "sse" in self.loss else 1) * _MEAN_CURVATURES.get(self.loss, 1.0)
        slope = {"mae": 1.0, "rmse": 1.0, "huber": self.settings.value("huber_delta")}.get(self.loss, np.inf)
        return float(min(curvature, 3 * slope / (self.data.y.std() or 1.0)))

    def _ridge(self) -> Array | None:
        if not self.choice.l2:
            return None
        centred, standardized = self.intercept != "none", self.settings.scale == "standard"
        units = Basis(self.data.x, self.powers, centred=centred, standardized=standardized).spread
        return np.asarray(np.sqrt(self.choice.l2 / self._loss_curvature) * units)


def parameter_names(variables: tuple[str, ...], intercept: str) -> tuple[str, ...]:
    return variables if intercept == "none" else ("intercept", *variables)
