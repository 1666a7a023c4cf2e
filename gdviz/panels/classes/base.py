"""What the panels of a softmax share."""

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.facts.classes import Classes
from gdviz.graphics.geometry import Box
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Stage
from gdviz.panels.tracked_state import TrackedState


class SoftmaxPanel(Panel):
    """Its part "trained" shows the weights of the step with the lowest loss, before the run gets there."""

    needs_data = True
    minds_its_shape = False
    models: tuple[str, ...] = ("logistic", "network", "polynomial", "penalized", "classes")
    defaults = {"data": "penguins", "model": "logistic"}

    def __init__(self, stage: Stage, box: Box) -> None:
        if not (stage.story.has_data and stage.story.facts.has_a_softmax):
            raise GdvizError(
                f"{type(self).__name__} draws a softmax. Give it three classes or more, or use another panel."
            )
        self.classes: Classes = stage.story.facts.classes
        super().__init__(stage, box)

    def position(self, state: TrackedState) -> Array:
        own, share = self.stage.run_views[0].position(state), state.shown("trained")
        return own + share * (self.run.trace.position[self.classes.lowest_step] - own) if share else own

    def whole_step(self, state: TrackedState) -> int:
        """The step whose numbers are printed."""
        is_ahead = state.shown("trained") > 0.5
        return self.classes.lowest_step if is_ahead else self.stage.run_views[0].whole_step(state)
