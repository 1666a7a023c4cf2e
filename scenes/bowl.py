from collections.abc import Iterator

from gdviz.scene import DescentScene
from gdviz.script import Beat
from gdviz.stories.descent import Story
from gdviz.views import cards
from gdviz.views.bowl import LossBowl
from gdviz.views.history import LossByStep
from gdviz.views.layout import Layout, row


class Bowl(DescentScene):
    """The path of two parameters down the loss surface, and the loss by step."""

    defaults = {"data": "plane"}
    parameters = (2,)
    heading = "bowl"
    orbit = 24

    def layout(self, story: Story) -> Layout:
        picture = row(LossBowl, LossByStep, widths=(2, 1))
        return Layout(picture, below=[cards.step_count, cards.parameters, cards.losses, cards.rule])

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(say="landscape-bowl", reveal={"loss-axes"}, seconds=0.5)
        yield Beat(reveal={"landscape"}, seconds=1.8)
        yield Beat(say="contours", reveal={"contours"}, seconds=1.5)
        yield Beat(say=story.start, reveal={"ball", "model", "loss"})
        yield Beat(reveal={"minimum"})
        yield Beat(say=story.downhill, reveal={"downhill", "slope"})
        yield Beat(say=story.rule, reveal={"rule", "history"}, hide={"slope"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(say=story.habit, to_step=story.steps, hide={"downhill"} if story.any_jumps else set())
        yield from story.conclusion()
