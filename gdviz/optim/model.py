"""Models of some data, and the coordinates in which they are descended.

`theta` is always in the data's own units, the intercept first. A `position` is the point that
gradient descent moves: it lacks a centred intercept, and belongs to the scaled features.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.basis import Basis, powers_up_to
from gdviz.optim.output import QUANTITY, Output


class Coordinates:
    """Parameters that are descended as they are."""

    intercept = "none"
    standardized = False
    held = ""
    """The parameter that stays still, "intercept" or "slope", if one does."""

    def __init__(self, dimensions: int, rows: int = 0) -> None:
        self.dimensions, self.rows = dimensions, rows

    def theta(self, positions: Array) -> Array:
        return positions

    def position(self, start: Array) -> Array:
        return start

    def descended(self, theta: Array) -> Array:
        """Those of θ's numbers that are descended, as `position` and --start take them."""
        return theta[..., -self.dimensions :]


class Model(Coordinates, ABC):
    """A forward and a backward pass. A classifier's outputs are scores (logits), not probabilities."""

    name: str
    degree = 1
    is_linear = True
    """Whether its scores are linear in its parameters."""

    def __init__(
        self, x: Array, y: Array, dimensions: int, output: Output, level: Array | float = 0.0
    ) -> None:
        """`level` is a part of every prediction that is not descended."""
        super().__init__(dimensions, len(y))
        self.x, self.y, self.features, self.level = x, y, int(x.shape[1]), level
        self.output, self.classifies = output, output.classifies
        self.design, self.target = self.inputs(x), self.targets(x, y)

    def targets(self, x: Array, y: Array) -> Array:
        """What a loss compares the outputs for some rows with."""
        return self.output.targets(y) - self.fixed_part(x)

    def fixed_part(self, x: Array) -> Array | float:
        """The part of each row's prediction that is not descended."""
        return self.level

    @abstractmethod
    def inputs(self, x: Array) -> Array:
        """Rows of features, in the form in which the model reads them."""

    @abstractmethod
    def outputs(self, positions: Array, inputs: Array) -> Array:
        """For each position, an output for each row."""

    @abstractmethod
    def backward(self, position: Array, inputs: Array, slopes: Array) -> Array:
        """The gradient of a loss, given its slope with respect to each row's output."""

    @abstractmethod
    def weighing(self, *, standardized: bool) -> Array:
        """What turns a position into the weights that a penalty counts: a factor for each, or a matrix."""

    def predict(self, position: Array, x: Array) -> Array:
        """ŷ, which for a class is its probability. Several outputs lie along a last axis."""
        outputs = self.outputs(position, self.inputs(x.reshape(-1, self.features)))
        return self.fixed_part(x) + self.output.predictions(outputs.reshape(x.shape[:-1] + outputs.shape[1:]))


class LinearModel(Model):
    """ŷ = θ₀ + θ·x, where θ₀ is learned, solved by centring the data, or absent.

    With a `basis`, x stands for its columns. With a sigmoid it is logistic regression: ŷ = σ(θ₀ + θ·x).
    """

    def __init__(
        self,
        x: Array,
        y: Array,
        intercept: str = "none",
        standardized: bool = False,
        *,
        basis: Basis | None = None,
        output: Output = QUANTITY,
    ) -> None:
        self.intercept, self.standardized = intercept, standardized
        self.basis = basis or Basis(
            x,
            powers_up_to(1, x.shape[1]),
            centred=is_centred(intercept, standardized),
            standardized=standardized,
        )
        self.name, self.terms = "logistic" if output.classifies else "linear", len(self.basis.powers)
        self.degree = sum(self.basis.powers[-1])
        level = float(y.mean()) if intercept == "center" else 0.0
        super().__init__(x, y, self.terms + (intercept == "learn"), output, level)

    def inputs(self, x: Array) -> Array:
        columns = self.basis.columns(x)
        return np.column_stack([np.ones(len(x)), columns]) if self.intercept == "learn" else columns

    def outputs(self, positions: Array, inputs: Array) -> Array:
        return np.asarray(positions @ inputs.T)

    def backward(self, position: Array, inputs: Array, slopes: Array) -> Array:
        return np.asarray(slopes @ inputs)

    def theta(self, positions: Array) -> Array:
        slopes = self.basis.slopes(positions[..., -self.terms :])
        if self.intercept == "none":
            return slopes
        level = positions[..., 0] if self.intercept == "learn" else self.level
        return np.concatenate([np.asarray(level - slopes @ self.basis.shift)[..., None], slopes], axis=-1)

    def position(self, start: Array) -> Array:
        """The position of the descended parameters, given in the data's own units."""
        slopes = start[-self.terms :]
        level = [start[0] + slopes @ self.basis.shift] if self.intercept == "learn" else []
        return np.concatenate([level, self.basis.weights(slopes)])

    def weighing(self, *, standardized: bool) -> Array:
        centred = self.intercept != "none"
        units = Basis(
            self.x, self.basis.powers, centred=centred, standardized=standardized, pooled=self.basis.pooled
        ).spread
        matrix = (self.basis.slopes(np.eye(self.dimensions)[:, -self.terms :]) * units).T
        return np.asarray(matrix.sum(axis=0) if type(self.basis) is Basis else matrix)

    def residuals(self, positions: Array) -> Array:
        return np.asarray(self.target - positions @ self.design.T)

    @cached_property
    def _factors(self) -> tuple[Array, Array]:
        orthogonal, triangle = np.linalg.qr(self.design)
        return triangle, orthogonal.T @ self.target

    @cached_property
    def root(self) -> Array:
        """R with RᵀR = XᵀX/n. Raw second moments would cancel on data such as years."""
        return np.asarray(self._factors[0] / np.sqrt(self.rows))

    @cached_property
    def has_one_best_fit(self) -> bool:
        if self.rows < self.dimensions or not (lengths := np.linalg.norm(self.root, axis=0)).all():
            return False
        return bool(np.linalg.cond(self.root / lengths) < 1e12)

    @cached_property
    def least_squares(self) -> Array:
        return np.asarray(np.linalg.solve(*self._factors), dtype=float)

    @cached_property
    def least_mean_square(self) -> float:
        return float(np.mean(self.residuals(self.least_squares) ** 2))

    @cached_property
    def moments(self) -> Array:
        """The eigenvalues of XᵀX/n, largest first."""
        return np.asarray(np.linalg.svd(self.root, compute_uv=False) ** 2, dtype=float)

    @property
    def condition(self) -> float:
        return float(self.moments[0] / max(self.moments[-1], self.moments[0] * 1e-100))


class HeldLine(LinearModel):
    """ŷ = θ₀ + θ₁x, where the intercept or the slope stays at `value`, and the other one descends."""

    def __init__(self, x: Array, y: Array, held: str, value: float) -> None:
        self.held, self.value, self._free = held, value, int(held == "intercept")
        self.intercept, self.name, self.terms = "held" if self._free else "learn", "linear", 1
        self.basis = Basis(x, powers_up_to(1, 1), centred=False, standardized=False)
        Model.__init__(self, x, y, 1, QUANTITY)

    def inputs(self, x: Array) -> Array:
        return x if self._free else np.ones_like(x)

    def fixed_part(self, x: Array) -> Array | float:
        return self.value if self._free else self.value * x[..., 0]

    def theta(self, positions: Array) -> Array:
        return np.insert(positions, 1 - self._free, self.value, axis=-1)

    def position(self, start: Array) -> Array:
        return start

    def descended(self, theta: Array) -> Array:
        return theta[..., [self._free]]


class SoftmaxModel(Model):
    """A linear score for each class. The parameters go class by class, each as in the model `one`."""

    name = "logistic"

    def __init__(self, one: LinearModel, output: Output) -> None:
        self.one, self.intercept, self.standardized = one, one.intercept, one.standardized
        self.degree = one.degree
        super().__init__(one.x, one.y, output.units * one.dimensions, output)

    def by_class(self, parameters: Array) -> Array:
        return parameters.reshape(*parameters.shape[:-1], self.output.units, -1)

    def inputs(self, x: Array) -> Array:
        return self.one.inputs(x)

    def outputs(self, positions: Array, inputs: Array) -> Array:
        return np.asarray(inputs @ self.by_class(positions).swapaxes(-1, -2))

    def backward(self, position: Array, inputs: Array, slopes: Array) -> Array:
        return np.asarray(slopes.T @ inputs).ravel()

    def theta(self, positions: Array) -> Array:
        return self.one.theta(self.by_class(positions)).reshape(positions.shape)

    def position(self, start: Array) -> Array:
        return np.concatenate([self.one.position(each) for each in self.by_class(start)])

    def weighing(self, *, standardized: bool) -> Array:
        own, count = self.one.weighing(standardized=standardized), self.output.units
        return np.asarray(np.tile(own, count) if own.ndim == 1 else np.kron(np.eye(count), own))


def is_centred(intercept: str, standardized: bool) -> bool:
    """Without an intercept a shift would change the model, so standardizing only divides."""
    return intercept == "center" or (standardized and intercept == "learn")
