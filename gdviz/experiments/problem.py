"""What is descended. Data with a model and a function are one kind of thing here."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.config.derived import DerivedValues
from gdviz.config.settings import RunSettings
from gdviz.data.dataset import Dataset
from gdviz.formulas.parser import Formula
from gdviz.optim.model import LinearModel
from gdviz.optim.objective import DataObjective, Objective
from gdviz.optim.surface import Surface
from gdviz.optim.trace import Trace
from gdviz.optim.tuning import automatic_start

BAD_CONDITION = 20
"""A ratio of steepest to flattest curvature beyond which a good η needs over 200 steps."""


@dataclass(frozen=True, eq=False)
class Problem:
    objective: Objective
    """It gives values, gradients and bounds, and `optima`, which is empty if none is known."""
    metric: Objective
    variables: tuple[str, ...]
    """The features' names, or those of the function's variables."""
    derived: DerivedValues
    notes: tuple[str, ...] = ()
    path: Array | None = None
    """Parameters that were recorded elsewhere, to be followed in place of descending."""
    suggested_start: tuple[float, ...] | None = None
    data: Dataset | None = None
    formula: Formula | None = None
    function_text: str = ""
    has_own_range: bool = True
    """Whether the bounds were given or come with a name, and so may not grow to hold a run."""
    recorded: dict[Hashable, Trace] = field(default_factory=dict, init=False)
    """The traces so far, so that a run which two comparisons share is recorded once."""

    @property
    def fit(self) -> DataObjective:
        """The objective, for the code that only ever meets data."""
        assert isinstance(self.objective, DataObjective)
        return self.objective

    @property
    def parameters(self) -> tuple[str, ...]:
        return parameter_names(self.variables, self.objective.coordinates.intercept)

    def usual_start(self) -> Array:
        return (
            self.objective.fair_start() if isinstance(self.objective, Surface) else automatic_start(self.fit)
        )

    def start(self, settings: RunSettings, given: tuple[float, ...] | None) -> Array:
        coordinates = self.objective.coordinates
        if known := given or self.suggested_start:
            return coordinates.position(np.array(known, float))
        shape = (coordinates.dimensions,)
        return np.array(
            self.derived.value_for(settings, "start", shape, lambda: self.usual_start().tolist()), float
        )

    @cached_property
    def standardized(self) -> "Problem":
        model = self.fit.model
        model = LinearModel(model.x, model.y, model.intercept, standardized=True)
        assert isinstance(self.metric, DataObjective)
        return replace(
            self, objective=DataObjective(model, self.fit.loss), metric=DataObjective(model, self.metric.loss)
        )


def parameter_names(variables: tuple[str, ...], intercept: str) -> tuple[str, ...]:
    return variables if intercept == "none" else ("intercept", *variables)
