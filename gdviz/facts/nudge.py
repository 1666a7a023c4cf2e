"""The derivative at a run's start, measured by moving its one parameter a little."""

import math
from dataclasses import dataclass
from functools import cached_property

from gdviz.experiments.run import Run


@dataclass(frozen=True)
class Nudge:
    run: Run

    @property
    def start(self) -> float:
        return float(self.run.trace.position[0, 0])

    @cached_property
    def size(self) -> float:
        """A power of ten, under a fiftieth of the way to the minimum."""
        distance = abs(self.start - float(self.run.goal[0]))
        return 10.0 ** math.floor(math.log10(distance / 50 or 0.01))

    @cached_property
    def losses(self) -> tuple[float, float]:
        """Before and after."""
        position, objective = self.run.trace.position[0], self.run.objective
        return objective.value(position), objective.value(position + self.size)

    @property
    def change(self) -> float:
        return self.losses[1] - self.losses[0]

    @property
    def rate(self) -> float:
        return self.change / self.size

    @property
    def shows_the_derivative(self) -> bool:
        """Not at a corner or on level ground, nor where the change is lost among the loss's digits."""
        derivative = float(self.run.slope(0)[0])
        is_seen = abs(self.change) > 1e-5 * abs(self.losses[0]) and self.size > 1e-6 * abs(self.start)
        return is_seen and abs(self.rate - derivative) < 0.03 * abs(derivative)
