"""How η falls during a run: its factor as a function of t, the share of the steps already taken."""

from collections.abc import Callable

import numpy as np

from gdviz.arrays import Array

SCHEDULES: dict[str, Callable[[Array], Array]] = {
    "constant": np.ones_like,
    "step": lambda t: 0.5 ** np.floor(4 * t),
    "exponential": lambda t: 0.1**t,
    "inverse-time": lambda t: 1 / (1 + 9 * t),
    "cosine": lambda t: (1 + np.cos(np.pi * t)) / 2,
}


def scheduled(eta: float, schedule: str, steps: int) -> Array:
    return eta * SCHEDULES[schedule](np.arange(steps) / max(steps, 1))
