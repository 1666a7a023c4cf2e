from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    ContourMap,
    DescentScene,
    Layout,
    LossBowl,
    LossByStep,
    Story,
    Terrain,
    cards,
    row,
)


class Bowl(DescentScene):
    """The path of two parameters down the loss surface, and the loss by step."""

    defaults = {"data": "plane"}
    parameters = (2,)
    heading = "bowl"
    orbit = 24

    def layout(self, story: Story) -> Layout:
        if story.has_data:
            picture = row(LossBowl, LossByStep, widths=(2, 1))
        else:
            picture = row(Terrain, ContourMap, LossByStep, widths=(8, 6, 4))
        return Layout(
            picture, below=[cards.step_count, cards.parameters, cards.losses, cards.rule], opens_on=[LossBowl]
        )

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(
            say="landscape-bowl" if story.has_data else "function-surface", reveal={"loss-axes"}, seconds=0.5
        )
        yield Beat(reveal={"landscape"}, seconds=1.8)
        yield Beat(say="contours" if story.has_data else "from-above", reveal={"contours"}, seconds=1.5)
        yield Beat(say=story.start, reveal={"ball", "model", "loss"})
        yield Beat(reveal={"minimum"})
        yield Beat(say=story.downhill, reveal={"downhill", "slope"})
        yield Beat(say=story.rule, reveal={"aside"}, hide={"slope"})
        yield Beat(reveal={"rule", "history"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(say=story.habit, to_step=story.steps, hide={"downhill"} if story.any_jumps else set())
        yield from story.conclusion()
