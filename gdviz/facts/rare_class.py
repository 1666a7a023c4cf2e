"""What a classifier makes of a rare class, at one threshold or another."""

from dataclasses import dataclass

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.experiments.run import Run
from gdviz.optim.guessing import rarer_class


@dataclass(frozen=True, eq=False)
class RareClass:
    """The rarer of two classes, at the end of a run. Counts are of the training rows."""

    run: Run

    @property
    def value(self) -> int:
        return rarer_class(self.run.problem.model)

    @property
    def count(self) -> int:
        return int(np.sum(self.run.data.y == self.value))

    @property
    def threshold(self) -> float:
        """About the share of class one. There a row is picked if it is likelier than most to be rare."""
        share = float(f"{self.count / len(self.run.data.y):.1g}")
        return share if self.value else 1 - share

    def picks(self, x: Array, threshold: float = 0.5) -> Mask:
        """Which rows it puts in the rare class."""
        chances = self.run.problem.model.predict(self.run.trace.position[-1], x)
        return np.asarray((chances >= threshold) == self.value)

    def found(self, threshold: float = 0.5) -> int:
        return int(self.picks(self.run.data.x[self.run.data.y == self.value], threshold).sum())

    def false_alarms(self, threshold: float = 0.5) -> int:
        return int(self.picks(self.run.data.x[self.run.data.y != self.value], threshold).sum())

    @property
    def beats_picking_at_random(self) -> bool:
        """At its `threshold`, by two standard deviations."""
        share = self.picks(self.run.data.x, self.threshold).mean()
        spread = np.sqrt(self.count * share * (1 - share))
        return bool(self.found(self.threshold) > self.count * share + 2 * spread)
