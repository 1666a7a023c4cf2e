"""A classifier of images: its data and its weights, pixel by pixel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.optim.model import SoftmaxModel
from gdviz.optim.network import Network


@dataclass(frozen=True, eq=False)
class Images:
    run: Run

    @cached_property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest value of any pixel."""
        return float(self.run.data.x.min()), float(self.run.data.x.max())

    def brightness(self, image: Array) -> Array:
        low, high = self.range
        return np.clip((image - low) / (high - low), 0, 1)

    def parameters(self, position: Array) -> Array:
        """In the pixels' own units, with a row for each class or hidden unit: its bias, then its weights."""
        model = self.run.problem.model
        if isinstance(model, Network):
            return model.layers.split(model.theta(position))[0]
        assert isinstance(model, SoftmaxModel)
        return model.by_class(model.theta(position))

    def weights(self, position: Array) -> Array:
        return self.parameters(position)[:, -self.run.data.x.shape[1] :]

    def largest_weight(self, step: int) -> float:
        """But for the few largest, which would leave all the rest pale."""
        return float(np.quantile(np.abs(self.weights(self.run.trace.position[step])), 0.985)) or 1.0

    @cached_property
    def means(self) -> Array:
        """Each class's mean image."""
        data = self.run.data
        return np.array([data.x[data.y == index].mean(axis=0) for index in range(len(data.classes))])

    @cached_property
    def weights_resemble_their_classes(self) -> bool:
        """Whether each class's last weights go with how its mean image differs from that of all."""
        data, weights = self.run.data, self.weights(self.run.trace.position[-1])
        if self.run.trace.hidden or not np.ptp(weights, axis=1).all():
            return False
        traits = self.means - data.x.mean(axis=0)
        return all(np.corrcoef(own, trait)[0, 1] > 0.5 for own, trait in zip(weights, traits, strict=True))
