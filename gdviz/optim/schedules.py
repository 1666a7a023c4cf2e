"""How η changes during a run."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError

SCHEDULES: dict[str, Callable[[Array], Array]] = {
    "constant": np.ones_like,
    "step": lambda t: 0.5 ** np.floor(4 * t),
    "exponential": lambda t: 0.1**t,
    "inverse-time": lambda t: 1 / (1 + 9 * t),
    "cosine": lambda t: (1 + np.cos(np.pi * t)) / 2,
}
"""η's factor as a function of t, the share of the steps already taken."""


@dataclass(frozen=True)
class Schedule:
    name: str = "constant"
    warmup: int = 0
    """The steps over which η rises to its full value."""
    own: Callable[[int], float] | None = field(default=None, hash=False)
    """In place of a name: η's factor as a function of the steps already taken, as for PyTorch's LambdaLR."""

    @property
    def is_constant(self) -> bool:
        return self.name == "constant" and self.warmup <= 1

    def etas(self, eta: float, steps: int) -> Array:
        taken = np.arange(steps)
        factors = _own_factors(self.own, steps) if self.own else SCHEDULES[self.name](taken / max(steps, 1))
        return np.asarray(eta * factors * np.minimum(1, (taken + 1) / max(self.warmup, 1)))


CONSTANT = Schedule()


def _own_factors(schedule: Callable[[int], float], steps: int) -> Array:
    cure = "A schedule takes the number of steps so far, and returns a finite factor of 0 or more for η."
    try:
        factors = np.array([float(schedule(step)) for step in range(steps)])
    except (ArithmeticError, TypeError, ValueError) as error:
        raise GdvizError(f"the schedule failed: {error}. {cure}") from error
    if (wrong := np.flatnonzero(~np.isfinite(factors) | (factors < 0))).size:
        raise GdvizError(f"the schedule gives {factors[wrong[0]]:g} for step {wrong[0]}. {cure}")
    return factors
