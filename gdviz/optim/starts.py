"""Choosing where a model's run starts."""

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.digits import two_digits
from gdviz.optim.fitting import DataObjective, ModelObjective
from gdviz.optim.model import LinearModel
from gdviz.optim.network import Network


def automatic_start(objective: ModelObjective, seed: int = 0) -> Array:
    """Zero, unless that is so near a plain fit's minimum that there would be no descent to see."""
    if isinstance(objective.model, Network):
        return objective.model.random_start(seed)
    start = np.zeros(objective.model.dimensions)
    if not isinstance(objective, DataObjective) or objective.model.degree > 1:
        return start
    if objective.value(start) > 1.25 * objective.least:
        return start
    model = objective.model
    reach = np.sqrt(model.least_mean_square) or 1.0
    return two_digits(objective.minimum - 2 * reach / np.linalg.norm(model.root, axis=0))


def askew_start(objective: ModelObjective) -> Array:
    """A straight boundary that has far to turn. At zero, a classifier has none to show."""
    model = objective.model
    assert isinstance(model, LinearModel)
    spread, centre = model.x.std(axis=0), model.x.mean(axis=0) * (model.intercept == "learn")
    toward = (model.y - model.y.mean()) @ ((model.x - centre) / spread)
    toward = toward / np.linalg.norm(toward) if toward.any() else np.eye(model.features)[0]
    across = np.append(toward[1::-1] * [-1, 1], toward[2:] * 0) if model.features > 1 else -toward
    slopes = two_digits((1.2 * across - 0.3 * toward) / spread)
    theta = np.pad(slopes, (0, model.terms - model.features))
    return model.position(np.append(-slopes @ centre, theta)[-model.dimensions :])
