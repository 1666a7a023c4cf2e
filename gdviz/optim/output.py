"""What a model's last layer gives: quantities, the probability of one class, or those of several.

With one unit, scores have a value for each row on their last axis. Several units make a further axis.
"""

from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Array


def sigmoid(scores: Array) -> Array:
    """1 / (1 + e⁻ᶻ), in a form that cannot overflow."""
    small = np.exp(-np.abs(scores))
    return np.asarray(np.where(scores < 0, small, 1.0) / (1 + small))


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


@dataclass(frozen=True)
class Output:
    activation: str = "identity"
    """Or "sigmoid", or "softmax"."""
    units: int = 1
    classifies: bool = False
    """Whether y is the number of each row's class, and the predictions are probabilities."""

    def predictions(self, scores: Array) -> Array:
        if self.activation == "softmax":
            return np.asarray(np.exp(log_softmax(scores)))
        return sigmoid(scores) if self.activation == "sigmoid" else scores

    def passed_back(self, scores: Array, slopes: Array) -> Array:
        """A loss's slopes with respect to the scores, given those with respect to the predictions."""
        values = self.predictions(scores)
        if self.activation == "softmax":
            return np.asarray(values * (slopes - (slopes * values).sum(axis=-1, keepdims=True)))
        return slopes * values * sigmoid(-scores) if self.activation == "sigmoid" else slopes

    def targets(self, y: Array) -> Array:
        """What the predictions should be. With a unit for each class, that is 1 for the row's own."""
        return np.eye(self.units)[y.astype(int)] if self.classifies and self.units > 1 else y

    def classes(self, scores: Array) -> Array:
        """The likeliest for each row. Of two, a probability of ½, to six digits, counts as class 1."""
        return np.asarray(scores.argmax(axis=-1) if self.units > 1 else scores >= -1e-6, float)

    def accuracy(self, targets: Array, scores: Array) -> Array:
        truth = targets.argmax(axis=-1) if self.units > 1 else targets
        return np.asarray((self.classes(scores) == truth).mean(axis=-1))

    def guess(self, y: Array) -> Array:
        """The scores of one row, with which a model that ignores the features predicts the mean."""
        mean = self.targets(y).mean(axis=0)
        if not np.ptp(y, axis=0).any():  # The mean would then be exact, and leave nothing to compare with.
            return np.zeros(np.shape(mean))
        if self.activation == "identity":
            return np.asarray(mean)
        share = np.clip(mean, 1e-9, 1 - 1e-9)
        return np.asarray(np.log(share if self.activation == "softmax" else share / (1 - share)))


QUANTITY, TWO_CLASSES = Output(), Output("sigmoid", classifies=True)
