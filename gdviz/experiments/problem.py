"""What is descended. Data with a model and a function are one kind of thing here."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.config.derived import DerivedValues
from gdviz.config.settings import RunSettings
from gdviz.data.dataset import Dataset
from gdviz.experiments.held_out import HeldOut, with_scores
from gdviz.experiments.models import ModelChoice
from gdviz.formulas.parser import Formula
from gdviz.optim.fitting import DataObjective, ModelObjective
from gdviz.optim.model import LinearModel, Model
from gdviz.optim.network import Network
from gdviz.optim.objective import Objective
from gdviz.optim.starts import askew_start, automatic_start, promising_start
from gdviz.optim.surface import Surface
from gdviz.optim.trace import Trace
from gdviz.training.recording import Recording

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
    model_parameters: tuple[str, ...] = ()
    """The names of a model's parameters. Empty for a function."""
    held_out: HeldOut | None = None
    choice: ModelChoice | None = None
    alternatives: Callable[[ModelChoice], "Problem"] | None = None
    """It gives the problems of other models of the same rows."""
    starts_askew: bool = False
    has_standard_weights: bool = False
    """Whether a penalty counts the weights of standardized terms, and not those in the data's units."""
    recording: Recording | None = None
    """If the objective is only a slice through the loss of this training run."""
    recorded: dict[Hashable, Trace] = field(default_factory=dict, init=False)
    """The traces so far, so that a run which two comparisons share is recorded once."""

    @property
    def fit(self) -> DataObjective:
        """The objective, for the code that only ever meets a linear fit with no penalty."""
        assert isinstance(self.objective, DataObjective)
        return self.objective

    @property
    def loss(self) -> ModelObjective:
        """The objective, for the code that only ever meets data."""
        assert isinstance(self.objective, ModelObjective)
        return self.objective

    @property
    def model(self) -> Model:
        return self.loss.model

    @property
    def is_a_plain_fit(self) -> bool:
        """Linear regression of degree 1, with no penalty."""
        return isinstance(self.objective, DataObjective) and self.objective.model.degree == 1

    @property
    def is_a_richer_model(self) -> bool:
        """A classifier, a curve, a network or a fit with a penalty."""
        return isinstance(self.objective, ModelObjective) and not self.is_a_plain_fit

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.model_parameters or self.variables

    def with_model_of(self, settings: RunSettings, terms: int | None = None) -> "Problem":
        """The problem of the same rows, with the settings' first degree, penalty and loss."""
        if self.data is None or self.choice is None or self.alternatives is None:
            return self
        choice = ModelChoice.of(settings, self.data)._replace(terms=terms or self.choice.terms)
        return self if choice == self.choice else self.alternatives(choice)

    def with_model_details(self, trace: Trace) -> Trace:
        """The trace with its model's settings, its accuracy and its held-out loss."""
        if self.data is None or self.choice is None:
            is_known = trace.verdict != "at-minimum" or self.objective.knows_its_lowest
            return replace(trace, minimum_is_known=is_known)
        model, (name, degree, l1, l2, *_) = self.model, self.choice
        trace = replace(trace, model=name, degree=degree, l1=l1, l2=l2, classes=self.data.classes)
        if name != "linear":
            trace = replace(trace, outputs=model.output.units, output_activation=model.output.activation)
        if isinstance(model, Network):
            trace = replace(trace, hidden=model.layers.sizes[1:-1], activation=model.layers.activation)
        return with_scores(trace, self.loss, self.held_out)

    def usual_start(self, seed: int = 0, *, may_search: bool = False) -> Array:
        if isinstance(self.objective, Surface):
            return self.objective.automatic_start()
        if may_search and isinstance(self.model, Network):
            return promising_start(self.loss, seed)
        is_askew = self.starts_askew and self.model.name == "logistic"
        return askew_start(self.loss) if is_askew else automatic_start(self.loss, seed)

    def start(self, settings: RunSettings, given: tuple[float, ...] | None) -> Array:
        coordinates = self.objective.coordinates
        if known := given or self.suggested_start:
            return coordinates.position(np.array(known, float))
        shape = (coordinates.dimensions,)

        def work_out() -> list[float]:
            theta = np.array(self.derived.recall(settings, "start") or [], float)
            is_usable = theta.shape == shape and not (
                isinstance(self.objective, Surface) and self.objective.leaves(theta[None]) is not None
            )
            if is_usable:
                return list(coordinates.position(theta).tolist())
            may_search = all(isinstance(eta, str) for eta in settings.eta)
            return list(self.usual_start(settings.value("seed"), may_search=may_search).tolist())

        start = np.array(self.derived.value_for(settings, "start", shape, work_out), float)
        self.derived.keep(settings, "start", coordinates.descended(coordinates.theta(start)).tolist())
        return start

    @cached_property
    def standardized(self) -> "Problem":
        model = self.fit.model
        model = LinearModel(model.x, model.y, model.intercept, standardized=True)
        assert isinstance(self.metric, DataObjective)
        return replace(
            self, objective=DataObjective(model, self.fit.loss), metric=DataObjective(model, self.metric.loss)
        )
