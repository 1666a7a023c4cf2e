"""A small dense network, and backpropagation.

The parameters go layer by layer and unit by unit, each unit's bias first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.optim.basis import Basis, powers_up_to
from gdviz.optim.model import Model
from gdviz.optim.output import Output, sigmoid


class Activation(NamedTuple):
    of: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    """Its derivative, as a function of its own value."""


ACTIVATIONS = {
    "tanh": Activation(np.tanh, lambda value: 1 - value**2),
    "sigmoid": Activation(sigmoid, lambda value: value * (1 - value)),
    "relu": Activation(lambda sums: np.maximum(sums, 0), np.sign),
    "softplus": Activation(lambda sums: np.logaddexp(0, sums), lambda value: -np.expm1(-value)),
}


def has_usual_size(values: Array) -> bool:
    """Whether each column is near enough to standardized for a network to learn from it."""
    spreads = values.std(axis=0)
    return bool(((np.abs(values.mean(axis=0)) <= 1) & (spreads > 0.3) & (spreads < 3)).all())


class Forward(NamedTuple):
    """A list has an array for each layer, with a row for each row of the data and a column for each unit."""

    inputs: list[Array]
    """What each layer reads: the features, then the activations of the layer before."""
    sums: list[Array]
    """The bias plus the weighted inputs. The last layer's is the output."""


class Backward(NamedTuple):
    slopes: list[Array]
    """The slope of the loss with respect to each of the forward pass's `sums`."""
    gradient: Array


@dataclass(frozen=True)
class Layers:
    sizes: tuple[int, ...]
    """The number of features, of units in each hidden layer, and of outputs."""
    activation: str

    @property
    def parameter_count(self) -> int:
        return sum((inputs + 1) * units for inputs, units in pairwise(self.sizes))

    def split(self, parameters: Array) -> list[Array]:
        """A view of each layer's, with a row for each unit: its bias, then its weights."""
        layers, first = [], 0
        for inputs, units in pairwise(self.sizes):
            last = first + (inputs + 1) * units
            layers.append(parameters[..., first:last].reshape(*parameters.shape[:-1], units, inputs + 1))
            first = last
        return layers

    def forward(self, parameters: Array, x: Array) -> Forward:
        inputs, sums = [x], list[Array]()
        for layer in self.split(parameters):
            if sums:
                inputs.append(ACTIVATIONS[self.activation].of(sums[-1]))
            sums.append(layer[..., None, :, 0] + inputs[-1] @ layer[..., 1:].swapaxes(-1, -2))
        return Forward(inputs, sums)

    def backward(self, parameters: Array, forward: Forward, output_slopes: Array) -> Backward:
        """The chain rule, from the last layer to the first."""
        slopes, layers = [output_slopes.reshape(len(output_slopes), -1)], self.split(parameters)
        for layer, activations in zip(layers[:0:-1], forward.inputs[:0:-1], strict=True):
            slopes.insert(0, (slopes[0] @ layer[:, 1:]) * ACTIVATIONS[self.activation].slope(activations))
        gradient = np.empty_like(parameters)
        for layer, slope, inputs in zip(self.split(gradient), slopes, forward.inputs, strict=True):
            layer[:, 0], layer[:, 1:] = slope.sum(axis=0), slope.T @ inputs
        return Backward(slopes, gradient)

    def identical_units(self, parameters: Array) -> Mask:
        """For each hidden unit, whether another of its layer has the same weights, in and out."""
        found = []
        for layer, above in pairwise(self.split(parameters)):
            weights = np.hstack([layer, above[:, 1:].T])
            digits = (weights / (np.abs(weights).max() or 1.0)).round(9) + 0.0
            _, group, sizes = np.unique(digits, axis=0, return_inverse=True, return_counts=True)
            found.append(sizes[group.ravel()] > 1)
        return np.concatenate(found)

    def names(self, features: Sequence[str]) -> tuple[str, ...]:
        """As "h1.2:x", for the weight of x in the second unit of the first hidden layer."""
        hidden = [
            [f"h{depth}.{unit + 1}" for unit in range(size)] for depth, size in enumerate(self.sizes[1:-1], 1)
        ]
        outputs = (
            [f"output{unit + 1}" for unit in range(self.sizes[-1])] if self.sizes[-1] > 1 else ["output"]
        )
        return tuple(
            f"{unit}:{source}"
            for sources, units in pairwise([features, *hidden, outputs])
            for unit in units
            for source in ("bias", *sources)
        )


class Network(Model):
    """With `scales_output`, the last layer is descended in units of y's spread about its mean.

    If y has been standardized already, `y_scale` has the mean and the spread that turn θ back.
    """

    name, intercept, is_linear = "network", "learn", False

    def __init__(
        self,
        x: Array,
        y: Array,
        layers: Layers,
        output: Output,
        *,
        standardized: bool = False,
        pooled: bool = False,
        scales_output: bool = False,
        y_scale: tuple[float, float] | None = None,
    ) -> None:
        self.layers, self.standardized = layers, standardized
        self._basis = Basis(
            x, powers_up_to(1, x.shape[1]), centred=standardized, standardized=standardized, pooled=pooled
        )
        level, self.unit = (y.mean(axis=0), float(y.std(axis=0).mean())) if scales_output else (0.0, 1.0)
        self._y_level, self._y_unit = y_scale or (level, self.unit)
        super().__init__(x, y, layers.parameter_count, output, level)

    def inputs(self, x: Array) -> Array:
        return self._basis.columns(x)

    def outputs(self, positions: Array, inputs: Array) -> Array:
        sums = self.unit * self.layers.forward(positions, inputs).sums[-1]
        return sums if self.output.units > 1 else sums[..., 0]

    def backward(self, position: Array, inputs: Array, slopes: Array) -> Array:
        forward = self.layers.forward(position, inputs)
        return self.layers.backward(position, forward, self.unit * slopes).gradient

    def flat_units(self, position: Array, rows: list[int] | slice = slice(None), share: float = 0.02) -> Mask:
        """For each hidden unit, whether nine rows in ten get under that share of its slope at zero."""
        activation = ACTIVATIONS[self.layers.activation]
        slopes = activation.slope(np.hstack(self.layers.forward(position, self.design[rows]).inputs[1:]))
        if self.layers.activation == "relu":
            return np.asarray(~slopes.any(axis=0))
        return np.asarray((slopes < share * activation.slope(activation.of(np.zeros(1)))).mean(axis=0) >= 0.9)

    def random_start(self, random: np.random.RandomState) -> Array:
        """Units that began alike would stay alike. The weights are round, to be worked with by hand."""
        start = np.zeros(self.dimensions)
        for depth, layer in enumerate(self.layers.split(start)):
            reach, shape = np.sqrt(3 / (layer.shape[1] - 1)), layer.shape
            layer[:] = reach * random.uniform(0.25, 1, shape) * random.choice([-1, 1], shape)
            layer[:, 0] *= 0.5 / reach
            layer[:] = layer.round(1 if reach > 0.5 else 2)
            if self.layers.activation == "relu" and depth < len(self.layers.sizes) - 2:
                # A unit that is off for every row would never learn, so it is turned round.
                layer[(self.layers.forward(start, self.design).sums[depth] <= 0).all(axis=0)] *= -1
        return start

    def theta(self, positions: Array) -> Array:
        theta = positions.copy()
        first, *_, last = self.layers.split(theta)
        first[..., 1:] = self._basis.slopes(first[..., 1:])
        first[..., 0] -= first[..., 1:] @ self._basis.shift
        last *= self._y_unit
        last[..., 0] += self._y_level
        return theta

    def position(self, start: Array) -> Array:
        position = start.copy()
        first, *_, last = self.layers.split(position)
        first[:, 0] += first[:, 1:] @ self._basis.shift
        first[:, 1:] = self._basis.weights(first[:, 1:])
        last[:, 0] -= self._y_level
        last /= self._y_unit
        return position

    def weighing(self, *, standardized: bool) -> Array:
        factors = np.ones(self.dimensions)
        layers = self.layers.split(factors)
        spreads = self._basis.spread if self._basis.pooled else self.x.std(axis=0)
        layers[0][:, 1:] = self._basis.slopes(spreads if standardized else np.ones(self.features))
        layers[-1] *= self.unit
        for layer in layers:
            layer[:, 0] = 0
        return factors
