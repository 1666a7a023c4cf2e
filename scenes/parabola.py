from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    FittedLine,
    Layout,
    LossParabola,
    Shots,
    Story,
    Working,
    cards,
    row,
)


class Parabola(DescentScene):
    """A line and its residuals, beside the ball that descends the loss parabola."""

    defaults = {"data": "three-points"}
    parameters = (1,)

    def layout(self, story: Story) -> Layout:
        shots: Shots = {"curve": LossParabola, "rule": row(LossParabola, Working, widths=(3, 2))}
        if not story.has_data:
            return Layout(shots, below=[cards.legend])
        return Layout(
            {"line": FittedLine, "both": row(FittedLine, LossParabola), **shots},
            below=[cards.legend],
            tour=[("sweep", story.beyond_the_minimum)],
        )

    def from_a_line_to_its_loss(self, story: Story) -> Iterator[Beat]:
        yield Beat(say="question-line", reveal={"data"})
        yield Beat(say=story.guess, reveal={"wide", "model", "equation"})
        yield Beat(reveal={"residuals"})
        yield Beat(say=f"landscape-{story.landscape}", shot="both", reveal={"loss-axes"})
        misses = "misses" if story.landscape == "parabola" else "residuals"
        yield Beat(reveal={misses}, seconds=1.3)
        yield Beat(travel=(misses, "ball"), reveal={"loss", "ball", "loss-value"}, seconds=1.5)
        yield Beat(hide={"misses"}, seconds=1.2)
        yield Beat(hide={"loss-value", "equation"}, seconds=0.5)
        yield Beat(reveal={"sweep", "traced"}, seconds=2.2)
        yield Beat(reveal={"landscape"}, hide={"sweep"}, seconds=1.2)

    def script(self, story: Story) -> Iterator[Beat]:
        if story.has_data:
            yield from self.from_a_line_to_its_loss(story)
        else:
            yield Beat(say="function-curve", reveal={"loss-axes", "landscape"}, seconds=1.8)
            yield Beat(say=story.start, reveal={"ball", "model", "loss"})
        yield Beat(say=story.downhill, shot="curve")
        yield Beat(reveal={"downhill", "slope"})
        if story.steps:
            yield Beat(say=story.rule, shot="rule")
            yield Beat(reveal={"rule"})
            yield Beat(reveal={"worked", "stride"}, hide={"slope"}, seconds=1.6)
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.4)
        yield Beat(
            say=story.habit,
            shot="both" if story.has_data else "curve",
            reveal={"loss-value", "step-count", "equation" if story.has_data else "position"},
            hide={"slope", "stride", "downhill"} if story.any_jumps else {"slope", "stride"},
        )
        if story.home_stretch:
            yield Beat(to_step=story.home_stretch, seconds=2.2)
            yield Beat(camera=CameraMove(show="end"), seconds=1.4)
        yield Beat(to_step=story.steps, seconds=2.2 if story.home_stretch else None)
        yield from story.conclusion(
            reveal={"minimum"}, hide={"wide"} if story.has_data and story.ends_near_the_data else set()
        )
