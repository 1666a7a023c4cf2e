"""Which of a network's hidden units are out of action."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Mask
from gdviz.facts.guessing import AgainstGuessing
from gdviz.optim.network import Network


class Units(NamedTuple):
    """Of a network's hidden units, layer after layer."""

    dead: Mask
    """ReLU units that give zero for every row."""
    saturated: Mask
    """Other units that are on a flat tail of their activation for nine rows in ten."""
    identical: Mask
    """Those that have the same weights, in and out, as another of their layer."""


@dataclass(frozen=True, eq=False)
class HiddenUnits(AgainstGuessing):
    def units_at(self, step: int) -> Units:
        model, position = self._model, self.run.trace.position[step]
        if not isinstance(model, Network):
            return Units(*np.zeros((3, 0), bool))
        # A unit that has grown steep may be of use. One that has been nearly flat all along is not.
        first, now = (model.flat_units(each, share=0.1) for each in (self.run.trace.position[0], position))
        flat, is_relu = model.flat_units(position) | (first & now), model.layers.activation == "relu"
        return Units(flat & is_relu, flat & (not is_relu), model.layers.identical_units(position))

    @cached_property
    def units(self) -> Units:
        return self.units_at(-1)

    @cached_property
    def _first_units(self) -> Units:
        return self.units_at(0)

    def _is_most_of_a_layer(self, units: Mask, share: float) -> bool:
        layers = np.split(units, np.cumsum(self.run.trace.hidden)[:-1]) if units.size else []
        return any(layer.mean() >= share for layer in layers)
