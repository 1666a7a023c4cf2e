"""The pages that show a table before and after a scene which draws only its loss."""

from gdviz.narration.story import Story
from gdviz.panels.charts.ruler import FeatureRuler
from gdviz.panels.fit.line import FittedLine
from gdviz.panels.fit.plane import FittedPlane
from gdviz.panels.layout import Arrangement, Layout, Slot
from gdviz.panels.loss.stretching_bowl import StretchingBowl
from gdviz.panels.models.curve import FittedCurve
from gdviz.panels.models.decision_map import DecisionMap

_PANELS = {"line": FittedLine, "plane": FittedPlane, "curve": FittedCurve, "classes": DecisionMap}


def introduction_layout(story: Story) -> Layout:
    kind = _PANELS.get(story.framing.picture_of_the_data)
    shots: dict[str, Arrangement] = {"data": Slot(kind, 0)} if kind else {}
    return Layout(shots | standardizing_shots(story))


def answer_layout(story: Story) -> Layout:
    return Layout(_PANELS[story.framing.picture_of_the_data])


def standardizing_shots(story: Story) -> dict[str, Arrangement]:
    """The shots that `story.the_model(then)` moves to. Add them to the page on which it is played."""
    panels = {"valley": StretchingBowl, "ruler": FeatureRuler}
    return {shot: Slot(panels[shot], 0) for shot in story.framing.standardizing_shots}
