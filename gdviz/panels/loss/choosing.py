"""Choosing the panel that suits a loss."""

from gdviz.narration.story import Story
from gdviz.panels.loss.bowl import LossBowl
from gdviz.panels.loss.parabola import LossParabola
from gdviz.panels.loss.terrain import Terrain
from gdviz.panels.panel import Panel


def landscape_of(story: Story) -> type[Panel]:
    """The loss as a curve, a bowl or a function's surface."""
    if story.framing.landscape != "bowl":
        return LossParabola
    return LossBowl if story.framing.is_a_bowl else Terrain
