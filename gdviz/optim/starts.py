"""Choosing where a model's run starts."""

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.digits import two_digits
from gdviz.optim.fitting import DataObjective, ModelObjective
from gdviz.optim.loop import record
from gdviz.optim.model import LinearModel, SoftmaxModel
from gdviz.optim.network import Network
from gdviz.optim.reach import affordable_steps, steepest_curvature

_STARTS_TRIED, _PILOT_STEPS = 16, 500


def automatic_start(objective: ModelObjective, seed: int = 0) -> Array:
    """Zero, unless that is so near a plain fit's minimum that there would be no descent to see."""
    if isinstance(objective.model, Network):
        return objective.model.random_start(np.random.RandomState(seed))
    start = np.zeros(objective.model.dimensions)
    if not isinstance(objective, DataObjective) or objective.model.degree > 1:
        return start
    if objective.value(start) > 1.25 * objective.least:
        return start
    model = objective.model
    reach = np.sqrt(model.least_mean_square) or 1.0
    return two_digits(objective.minimum - 2 * reach / np.linalg.norm(model.root, axis=0))


def promising_start(objective: ModelObjective, seed: int) -> Array:
    """The first of a network's random starts that gets about as far down as any of several.

    One that loses a ReLU unit on the way counts as higher.
    """
    assert isinstance(objective.model, Network)
    random, tried = np.random.RandomState(seed), list[tuple[float, Array]]()
    for _ in range(_STARTS_TRIED if affordable_steps(objective, 50_000) == 50_000 else 1):
        start = objective.model.random_start(random)
        pilot = record(objective.bare, start, 0.7 / steepest_curvature(objective.bare, start), _PILOT_STEPS)
        is_relu = objective.model.layers.activation == "relu"
        loses_a_unit = is_relu and objective.model.flat_units(pilot.position[-1]).any()
        share = pilot.loss.min() / objective.baseline
        tried.append((share * (1.3 if loses_a_unit else 1), start))
        # Noise leaves a floor under any start, so a fair one will do once a few have been tried.
        if min(share for share, _ in tried) < (0.15 if len(tried) < 3 else 0.5):
            break
    return next(start for share, start in tried if share < min(each for each, _ in tried) + 0.15)


def askew_start(objective: ModelObjective) -> Array:
    """A straight boundary that has far to turn. At zero, a classifier has none to show."""
    model = objective.model
    if isinstance(model, SoftmaxModel):
        return _askew_regions(model)
    assert isinstance(model, LinearModel)
    spread, centre = model.x.std(axis=0), model.x.mean(axis=0) * (model.intercept == "learn")
    toward = (model.y - model.y.mean()) @ ((model.x - centre) / spread)
    toward = toward / np.linalg.norm(toward) if toward.any() else np.eye(model.features)[0]
    across = np.append(toward[1::-1] * [-1, 1], toward[2:] * 0) if model.features > 1 else -toward
    slopes = two_digits((1.2 * across - 0.3 * toward) / spread)
    theta = np.pad(slopes, (0, model.terms - model.features))
    return model.position(np.append(-slopes @ centre, theta)[-model.dimensions :])


def _askew_regions(model: SoftmaxModel) -> Array:
    """A wedge for each class, round the middle of the first two features."""
    spread = np.where(np.ptp(model.x, axis=0), model.x.std(axis=0), np.inf)
    angles = 2 * np.pi * (np.arange(model.output.units) + 0.35) / model.output.units
    slopes, used = np.zeros((model.output.units, model.one.terms)), min(model.features, 2)
    slopes[:, :used] = np.column_stack([np.cos(angles), np.sin(angles)])[:, :used] / spread[:used]
    biases = -slopes[:, : model.features] @ model.x.mean(axis=0)
    return model.position(np.column_stack([biases, slopes])[:, -model.one.dimensions :].ravel())
