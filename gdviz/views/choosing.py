"""The panel that suits a run."""

from gdviz.stories.descent import Story
from gdviz.views.bowl import LossBowl
from gdviz.views.panel import Panel
from gdviz.views.parabola import LossParabola
from gdviz.views.terrain import Terrain


def landscape_of(story: Story) -> type[Panel]:
    """The loss as a curve, a bowl or a function's surface."""
    return LossParabola if story.landscape != "bowl" else LossBowl if story.has_data else Terrain
