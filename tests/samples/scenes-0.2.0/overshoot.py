from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    DescentScene,
    EtaLimit,
    Layout,
    LossByStep,
    Story,
    cards,
    column,
    landscape_of,
    row,
)


class Overshoot(DescentScene):
    """What happens when the learning rate is too large, and where its limit lies."""

    defaults = {"data": "three-points", "eta": "diverging"}
    parameters = (1, 2)
    ignores = ("path",)
    heading = "overshoot"

    def layout(self, story: Story) -> Layout:
        beside = (
            LossByStep if story.limit in (None, "no-limit") else column(LossByStep, EtaLimit, heights=(3, 2))
        )
        picture = row(landscape_of(story), beside, widths=(3, 2))
        return Layout(picture, below=[cards.step_count, cards.losses, cards.rule])

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(
            say="question-etas" if story.compares else "question-eta",
            reveal={"loss-axes", "landscape"},
            seconds=1.3,
        )
        yield Beat(reveal={"contours", "minimum", "ball", "model", "loss", "rule", "history"})
        yield Beat(say=story.downhill, reveal={"downhill", "slope"})
        yield Beat(say=story.first_step, reveal={"stride"}, hide={"slope"})
        for step in story.first_steps(1):
            yield Beat(to_step=step, seconds=1.8)
        for step in story.first_steps(3)[1:]:
            yield Beat(say=story.habit if step == 2 else None, to_step=step, seconds=1.5)
        yield Beat(to_step=story.steps, hide={"stride", "downhill"})
        yield Beat(say=story.limit, reveal={"limit"})
        yield from story.conclusion(reveal={"eta"})
