from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    DescentScene,
    FittedLine,
    Layout,
    LossByStep,
    LossParabola,
    Story,
    cards,
    row,
)


class Parabola(DescentScene):
    """A line and its residuals, beside the ball that descends the loss parabola."""

    defaults = {"data": "three-points"}
    parameters = (1,)

    def layout(self, story: Story) -> Layout:
        if not story.has_data:
            return Layout(row(LossParabola, LossByStep, widths=(2, 1)), below=cards.ALL)
        picture = row(FittedLine, LossParabola, widths=(2, 3))
        return Layout(
            picture, below=cards.ALL, opens_on=[FittedLine], tour=[("sweep", story.beyond_the_minimum)]
        )

    def from_a_line_to_its_loss(self, story: Story) -> Iterator[Beat]:
        yield Beat(say="question-line", reveal={"data"})
        yield Beat(say=story.guess, reveal={"wide", "model"})
        yield Beat(reveal={"residuals"})
        yield Beat(reveal={"aside"})
        yield Beat(say=f"landscape-{story.landscape}", reveal={"loss-axes", "loss", "ball"})
        yield Beat(reveal={"sweep", "traced"}, seconds=2.2)
        yield Beat(reveal={"landscape"}, hide={"sweep"}, seconds=1.4)

    def script(self, story: Story) -> Iterator[Beat]:
        if story.has_data:
            yield from self.from_a_line_to_its_loss(story)
        else:
            yield Beat(say="function-curve", reveal={"loss-axes", "landscape"}, seconds=1.8)
            yield Beat(say=story.start, reveal={"ball", "model", "loss", "history"})
        yield Beat(say=story.downhill, reveal={"downhill", "slope"})
        yield Beat(say=story.rule, reveal={"rule", "stride"}, hide={"slope"}, seconds=1.5)
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.4)
        yield Beat(
            say=story.habit,
            to_step=story.steps,
            hide={"stride", "downhill"} if story.any_jumps else {"stride"},
        )
        yield from story.conclusion(reveal={"minimum"})
        if story.has_data and story.ends_near_the_data:
            yield Beat(hide={"wide"}, seconds=1.5)
