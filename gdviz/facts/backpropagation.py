"""The first step of a tiny network: one row forward, and its slopes back."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.experiments.run import Run
from gdviz.optim.network import Backward, Forward, Network

MOST_UNITS = 3
NUDGE = 0.1
_ALLOWED_HIDDEN = [(units,) for units in range(1, MOST_UNITS + 1)]


class Update(NamedTuple):
    unit_slope: float
    input: float
    gradient: float
    old: float
    new: float


@dataclass(frozen=True)
class Backpropagation:
    run: Run

    @property
    def network(self) -> Network:
        model = self.run.problem.model
        run = self.run
        is_one_row = run.batching.size == 1 and run.is_plain and run.trace.steps
        if not (isinstance(model, Network) and is_one_row and run.trace.hidden in _ALLOWED_HIDDEN):
            raise GdvizError(
                f"backpropagation is worked through for one hidden layer of up to {MOST_UNITS} units, and a "
                "step of plain descent on one row. Give such a network, with a batch size of 1."
            )
        return model

    @cached_property
    def row(self) -> int:
        return int(self.run.batching.rows_used(0)[0])

    @property
    def is_flat(self) -> bool:
        """Whether the chosen unit's activation passes next to no gradient back, for this row."""
        return bool(self.network.flat_units(self.run.trace.position[0], [self.row])[self.chosen[0]])

    @property
    def outputs(self) -> range:
        return range(self.network.output.units)

    @property
    def y(self) -> Array:
        """For each output."""
        return np.atleast_1d(self.network.y[self.row])

    @cached_property
    def layers(self) -> list[Array]:
        return self.network.layers.split(self.run.trace.position[0])

    @cached_property
    def forward(self) -> Forward:
        return self.network.layers.forward(self.run.trace.position[0], self.network.design[[self.row]])

    @cached_property
    def backward(self) -> Backward:
        network, run = self.network, self.run
        outputs = network.outputs(run.trace.position[0], network.design[[self.row]])
        slopes = network.unit * run.problem.loss.loss.slopes(network.target[[self.row]], outputs)
        return network.layers.backward(run.trace.position[0], self.forward, slopes)

    @property
    def predictions(self) -> Array:
        return np.atleast_1d(self.network.predict(self.run.trace.position[0], self.network.x[self.row]))

    @cached_property
    def chosen(self) -> tuple[int, int]:
        """The unit and the input of the weight that is followed: the one whose slope is steepest."""
        slopes = np.abs(self.network.layers.split(self.run.trace.gradient[0])[0][:, 1:])
        unit, feature = np.unravel_index(slopes.argmax(), slopes.shape)
        return int(unit), int(feature)

    @cached_property
    def nudged(self) -> tuple[float, float, float]:
        """How much the chosen weight's unit, the first output and the loss change, if it grows by `NUDGE`."""
        network, (unit, feature), rows = self.network, self.chosen, [self.row]
        before = self.run.trace.position[0]
        after = before + NUDGE * (np.arange(len(before)) == unit * (network.features + 1) + feature + 1)
        values = [
            (
                network.layers.forward(position, network.design[rows]).inputs[1][0, unit],
                network.predict(position, network.x[self.row]).flat[0],
                self.run.problem.loss.on_batch(network.design[rows], network.target[rows], position)[0],
            )
            for position in (before, after)
        ]
        activation, prediction, loss = np.diff(np.array(values, float), axis=0)[0].tolist()
        return activation, prediction, loss

    @property
    def units(self) -> range:
        return range(len(self.layers[0]))

    @property
    def other_units(self) -> list[int]:
        return [unit for unit in self.units if unit != self.chosen[0]]

    @cached_property
    def updates(self) -> list[Update]:
        """Of every parameter, in their order. A bias has the input 1."""
        trace = self.run.trace
        factors = [
            (slope, value)
            for slopes, inputs in zip(self.backward.slopes, self.forward.inputs, strict=True)
            for slope in slopes[0]
            for value in (1.0, *inputs[0])
        ]
        recorded = zip(trace.gradient[0], *trace.position[:2], strict=True)
        return [Update(*pair, *values) for pair, values in zip(factors, recorded, strict=True)]
