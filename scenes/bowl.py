from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    Layout,
    LossBowl,
    Story,
    Terrain,
    Working,
    cards,
    row,
)


class Bowl(DescentScene):
    """The path of two parameters down the loss surface, from the side and then from above."""

    defaults = {"data": "plane"}
    parameters = (2,)
    compares = ("optimizer", "eta", "batch_size", "schedule", "start")
    models = ("linear", "logistic", "penalized")
    heading = "bowl"

    def layout(self, story: Story) -> Layout:
        surface = LossBowl if story.is_a_bowl else Terrain
        return Layout({"alone": surface, "rule": row(surface, Working, widths=(5, 3))}, below=[cards.legend])

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(
            say="landscape-bowl" if story.has_data else "function-surface",
            reveal={"loss-axes"},
            camera=CameraMove(turn=-14),
            seconds=0.5,
        )
        yield Beat(reveal={"landscape"}, seconds=1.6)
        yield Beat(camera=CameraMove(turn=0), seconds=1.8)
        yield Beat(say="contours" if story.is_a_bowl else "from-above", reveal={"contours"}, seconds=1.5)
        yield Beat(say=story.start, reveal={"ball", "model", "loss", "loss-value"})
        yield Beat(reveal={"minimum"})
        yield Beat(say=story.downhill, reveal={"downhill", "slope"})
        if story.steps:
            yield Beat(say=story.rule, shot="rule", hide={"slope"})
            yield Beat(reveal={"rule"})
            yield Beat(reveal={"worked"}, seconds=1.4)
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(
            say=story.habit,
            shot="alone",
            reveal={"step-count"},
            hide={"downhill"} if story.any_jumps else set(),
        )
        yield Beat(to_step=story.on_the_floor, seconds=3)
        yield Beat(say="overhead", camera=CameraMove(rise=1), seconds=2.6, numbered=False)
        yield Beat(reveal={"position"}, hide={"downhill"}, seconds=0.5)
        if story.on_the_floor < (stretch := story.home_stretch or story.steps):
            yield Beat(to_step=stretch, seconds=2.2)
        if story.home_stretch:
            yield Beat(say="close-in", camera=CameraMove(show="end"), seconds=1.4, numbered=False)
            yield Beat(to_step=story.steps, seconds=2.2)
        yield from story.conclusion()
