"""Whether a model beats a guess that ignores the features, on its training rows."""

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.fitting import ModelObjective
from gdviz.optim.model import Model
from gdviz.optim.output import TWO_CLASSES

CLEAR_GAIN = 0.95
"""A loss under this share of that of guessing is clearly lower."""
_RARE = 0.2


def guessing_accuracy(y: Array) -> float:
    """The share of the commonest class."""
    return float(np.bincount(y.astype(int)).max() / len(y))


def has_a_rare_class(model: Model) -> bool:
    """Among a handful of rows, a lone case is no sign of that."""
    return model.output == TWO_CLASSES and model.rows >= 8 and 1 - guessing_accuracy(model.y) <= _RARE + 1e-12


def rarer_class(model: Model) -> int:
    """Of two."""
    return int(model.y.mean() < 0.5)


def score_range(model: Model, position: Array) -> float:
    """The most that a classifier's score differs from row to row."""
    return float(np.ptp(model.outputs(position, model.design), axis=0).max())


def is_undecided(model: Model, position: Array) -> bool:
    """A network's scores are all but equal. Unlike a linear model's, their order then means nothing."""
    return not model.is_linear and score_range(model, position) < 0.01


def beats_guessing(objective: ModelObjective, position: Array) -> bool:
    """By a twentieth of the loss. A classifier also needs a tenth fewer mistakes; or else a third."""
    model = objective.model
    loss = objective.bare.value(position)
    is_lower = loss < CLEAR_GAIN * objective.baseline
    if not model.classifies:
        return is_lower
    if is_undecided(model, position):
        return False
    mistakes = 1 - model.output.accuracy(model.target, model.outputs(position, model.design))
    # On many rows a small gain is certain. Noise gains this much log-likelihood about once in 500 times.
    is_lower |= model.rows * (objective.baseline - loss) > model.dimensions + 3
    # With a loss like that of guessing, a few more right answers are luck.
    share = 0.9 if is_lower and not has_a_rare_class(model) else 2 / 3
    return bool(mistakes <= share * (1 - guessing_accuracy(model.y)) + 1e-12)


def best_fit_beats_guessing(objective: ModelObjective) -> bool:
    """As far as is known."""
    is_separable = objective.solution.separation == "complete"
    return is_separable or (bool(objective.optima) and beats_guessing(objective, objective.minimum))
