"""The digits with which a run's numbers are shown."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.languages.numbers import NumberFormat
from gdviz.optim.digits import PARAMETER_DIGITS, parameter_sizes
from gdviz.optim.objective import Objective


@dataclass(frozen=True)
class Formats:
    run: Run
    digits: int | None
    """The significant digits that the teacher asked for."""
    decimal_mark: str

    def format_around(self, size: float, digits: int) -> NumberFormat:
        if (wanted := self.digits) is None:
            return NumberFormat.around(size, digits, self.decimal_mark)
        decimals = max(0, wanted - 1 - math.floor(math.log10(size or 1.0)))
        return NumberFormat(decimals, wanted, self.decimal_mark)

    def _parameter_formats(self, best: Array, values: Array) -> list[NumberFormat]:
        sizes = parameter_sizes(best, values)
        if self.run.trace.accuracy is not None:  # Between even classes, the intercept is only rounding error.
            sizes = np.where(sizes > 1e-13 * sizes.max(), sizes, sizes.max())
        return [self.format_around(float(size), PARAMETER_DIGITS) for size in sizes]

    @cached_property
    def theta_formats(self) -> list[NumberFormat]:
        run = self.run
        return self._parameter_formats(run.coordinates.theta(run.goal), run.trace.theta)

    @cached_property
    def position_formats(self) -> list[NumberFormat]:
        return self._parameter_formats(self.run.goal, self.run.trace.position)

    @cached_property
    def slope_format(self) -> NumberFormat:
        """With enough decimals that η × slope accounts for the last digit of θ."""
        own = self.format_around(float(np.abs(self.run.slope(0)).max()), 4)
        if not self.run.is_plain:
            return own
        needed = self.position_formats[0].decimals + math.ceil(math.log10(self.run.eta))
        return replace(own, decimals=min(max(own.decimals, needed), own.decimals + 1))

    def _height_format(self, objective: Objective) -> NumberFormat:
        own = self.run.objective
        least = abs(objective.value(own.minimum if own.optima or own.domain is not None else self.run.goal))
        if objective.has_true_zero:
            usual = self.format_around(max(least, 1e-5 * objective.baseline), 3)
            is_usual = self.digits is None
            return replace(usual, never_zero=True, noise=objective.rounding_error, drops_decimals=is_usual)
        return replace(self.format_around(max(least, 3e-3 * objective.baseline), 3), never_zero=True)

    @cached_property
    def loss_format(self) -> NumberFormat:
        return self._height_format(self.run.objective)

    @cached_property
    def metric_format(self) -> NumberFormat:
        return self._height_format(self.run.problem.metric)

    @cached_property
    def eta_format(self) -> NumberFormat:
        return self.format_around(self.run.eta, 4)
