"""The table by which a penalty's strength is chosen."""

from collections.abc import Iterator

from gdviz.graphics.marks import Mark
from gdviz.panels.boards.tables import Degrees
from gdviz.panels.models.sweep import SWEEP_PARTS, Sweep, swept_penalty
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, tinted


class Strengths(Degrees):
    """The last losses at each λ. A band lies on the run that a swept picture shows."""

    optional_parts = SWEEP_PARTS
    defaults = {"data": "wave", "degree": 6, "l2": [0, 0.1], "validation": 0.3}

    def row_name(self, view: RunView) -> Phrase:
        return tinted(view.notation.trait(swept_penalty(self.stage)), "penalty")

    def action(self, state: TrackedState) -> Iterator[Mark]:
        sweep = Sweep.at(self.stage, state)
        yield self.band(sweep.earlier + sweep.share, "penalty", state.shown("table"))
