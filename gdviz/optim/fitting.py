"""A loss on a model, as a landscape to descend."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.losses import Absolute, Huber, Loss, OfMeanSquare, OfResiduals, Squared
from gdviz.optim.minima import Solution, hessian_root, least_absolute, least_huber, solve
from gdviz.optim.model import LinearModel, Model, SoftmaxModel
from gdviz.optim.objective import Objective
from gdviz.optim.penalty import Penalty
from gdviz.optim.piecewise import Piecewise
from gdviz.optim.softmax_minimum import solve_softmax

_OUTPUTS_AT_ONCE, _MANY_ROWS = 500_000, 5000


class ModelObjective(Objective):
    """A loss on a model's rows."""

    has_true_zero = reads_every_row = True
    penalty: Penalty | None = None

    def __init__(self, model: Model, loss: Loss) -> None:
        self.model = self.coordinates = model
        self.loss, self.name = loss, loss.name
        self.bare: ModelObjective = self
        """The same objective without any penalty."""
        self.is_convex = model.is_linear
        self.has_bounded_slope = self.is_convex and not isinstance(loss, Squared)

    def values(self, positions: Array) -> Array:
        return self.measured(self.loss.compare, positions, self.model.design, self.model.target)

    def measured(
        self, measure: Callable[[Array, Array], Array], positions: Array, inputs: Array, target: Array
    ) -> Array:
        """A comparison of some rows' targets with their outputs, at many positions."""
        flat = positions.reshape(-1, self.model.dimensions)
        outputs = (
            len(flat) * len(target) * (self.model.output.units if self.is_convex else self.model.dimensions)
        )
        batches = np.array_split(flat, min(len(flat), outputs // _OUTPUTS_AT_ONCE) or 1)
        found = [measure(target, self.model.outputs(batch, inputs)) for batch in batches]
        return np.concatenate(found).reshape(positions.shape[:-1])

    def gradient(self, position: Array) -> Array:
        model = self.model
        slopes = self.loss.slopes(model.target, model.outputs(position, model.design))
        return model.backward(position, model.design, slopes)

    def on_batch(self, inputs: Array, target: Array, position: Array) -> tuple[float, Array]:
        """The loss on some rows, and its gradient."""
        outputs = self.model.outputs(position, inputs)
        gradient = self.model.backward(position, inputs, self.loss.slopes(target, outputs))
        return float(self.loss.compare(target, outputs)), gradient

    @cached_property
    def solution(self) -> Solution:
        with np.errstate(all="ignore"):
            if isinstance(self.model, SoftmaxModel):
                return solve_softmax(self)
            return solve(self) if self.is_convex else Solution()

    @cached_property
    def local_minima(self) -> list[Array]:
        return [] if self.solution.minimum is None else [self.solution.minimum]

    @cached_property
    def minimum(self) -> Array:
        """Where `optima` is empty, the origin stands in."""
        return next(iter(self.local_minima), np.zeros(self.model.dimensions))

    @cached_property
    def least(self) -> float:
        """Where no minimum is known, it is zero, under which no loss can go."""
        return self.value(self.minimum) if self.local_minima else 0.0

    @cached_property
    def root(self) -> Array:
        """R, for which a linear model's loss rises from its minimum about as |R · offset|² does."""
        root = hessian_root(self, self.minimum)
        return np.eye(self.model.dimensions) if root is None else np.asarray(root / np.sqrt(2))

    @cached_property
    def baseline(self) -> float:
        """The loss of always guessing the mean of y."""
        return self.loss_of_guessing(self.model.y)

    def loss_of_guessing(self, y: Array) -> float:
        """On other rows, by the mean of its own."""
        output = self.model.output
        targets = output.targets(y)
        return float(self.loss.compare(targets, np.broadcast_to(output.guess(self.model.y), targets.shape)))

    @property
    def rounding_error(self) -> float:
        return float(self.loss.value(1e-13 * self.model.y)) if isinstance(self.loss, OfResiduals) else 0.0


class DataObjective(ModelObjective):
    """Linear regression with no penalty. It always has a minimum, and seldom needs a pass over the rows."""

    model: LinearModel
    loss: OfResiduals

    def __init__(self, model: LinearModel, loss: Loss) -> None:
        super().__init__(model, loss)
        self.reads_every_row = not isinstance(loss, OfMeanSquare)

    def values(self, positions: Array) -> Array:
        if isinstance(self.loss, OfMeanSquare):
            return self.loss.outer(self._mean_square(positions), self.model.rows)
        flat = positions.reshape(-1, self.model.dimensions)
        # Sums about a far centre would round away the loss of a position near the data.
        if (
            self.model.rows >= _MANY_ROWS
            and np.abs(flat @ self.model.root.T).max(initial=0) < self._piecewise_reach
        ):
            return (self._pieces.values(flat) / self.model.rows).reshape(positions.shape[:-1])
        return super().values(positions)

    def on_batch(self, inputs: Array, target: Array, position: Array) -> tuple[float, Array]:
        return self.loss.on_batch(inputs, target, position)

    def gradient(self, position: Array) -> Array:
        model = self.model
        if isinstance(self.loss, OfMeanSquare):
            offset = model.root @ (position - model.least_squares)
            slope = self.loss.outer_slope(model.least_mean_square + float(offset @ offset), model.rows)
            return np.asarray(2 * slope * (offset @ model.root))
        if model.rows < _MANY_ROWS:
            return np.asarray(-self.loss.derivative(model.residuals(position)) @ model.design)
        offset = position - self.minimum
        for reach, pieces in self._near_the_minimum:
            if (np.abs(offset) <= reach).all():
                return pieces.gradient(offset) / model.rows
        return self._pieces.gradient(position) / model.rows

    @cached_property
    def _pieces(self) -> Piecewise:
        delta = self.loss.delta if isinstance(self.loss, Huber) else 0.0
        return Piecewise.of_all_rows(delta, np.ascontiguousarray(self.model.design.T), self.model.target)

    @cached_property
    def _piecewise_reach(self) -> float:
        return float(1e3 * np.sqrt(self.model.least_mean_square))

    @cached_property
    def _near_the_minimum(self) -> list[tuple[Array, Piecewise]]:
        """Where runs spend most of their steps: ever wider surroundings, each with its reach."""
        unit = np.sqrt(self.model.least_mean_square) / np.linalg.norm(self.model.root, axis=0)
        return [
            (share * unit, self._pieces.near(self.minimum, share * unit)) for share in (0.005, 0.03, 0.15)
        ]

    def _mean_square(self, positions: Array) -> Array:
        offset = (positions - self.model.least_squares) @ self.model.root.T
        return np.asarray(self.model.least_mean_square + (offset * offset).sum(axis=-1))

    @cached_property
    def solution(self) -> Solution:
        return Solution(self._exact_minimum())

    @cached_property
    def root(self) -> Array:
        return self.model.root

    def _exact_minimum(self) -> Array:
        model = self.model
        if isinstance(self.loss, Absolute):
            return least_absolute(model.design, model.target, model.least_squares)
        if isinstance(self.loss, Huber):
            return least_huber(model.design, model.target, self.loss.delta, model.least_squares)
        return model.least_squares

    @cached_property
    def curvatures(self) -> Array | None:
        if not isinstance(self.loss, Squared):
            return None
        return 2 * self.loss.outer_slope(0.0, self.model.rows) * self.model.moments


class Penalized(ModelObjective):
    """A loss, plus a penalty on the weights."""

    penalty: Penalty

    def __init__(self, bare: ModelObjective, penalty: Penalty) -> None:
        super().__init__(bare.model, bare.loss)
        self.bare, self.penalty, self.name = bare, penalty, f"{bare.name}+{penalty.name}"
        self.reads_every_row = bare.reads_every_row
        self.has_bounded_slope = bare.has_bounded_slope and not penalty.l2

    def values(self, positions: Array) -> Array:
        return self.bare.values(positions) + self.penalty.values(positions)

    def gradient(self, position: Array) -> Array:
        return self.penalty.added_to(self.bare.gradient(position), position)

    def on_batch(self, inputs: Array, target: Array, position: Array) -> tuple[float, Array]:
        loss, gradient = self.bare.on_batch(inputs, target, position)
        return loss + float(self.penalty.values(position)), self.penalty.added_to(gradient, position)

    def landing(self, position: Array, gradient: Array, move: Array) -> Array:
        return self.penalty.landing(position, gradient, move)

    @cached_property
    def curvatures(self) -> Array | None:
        if not (self.is_convex and isinstance(self.loss, Squared)) or self.penalty.l1:
            return None
        return np.asarray(2 * np.linalg.svd(self.root, compute_uv=False) ** 2, dtype=float)


def objective_of(model: Model, loss: Loss, penalty: Penalty | None = None) -> ModelObjective:
    if isinstance(model, LinearModel) and isinstance(loss, OfResiduals) and model.has_one_best_fit:
        bare: ModelObjective = DataObjective(model, loss)
    else:
        bare = ModelObjective(model, loss)
    return Penalized(bare, penalty) if penalty else bare
