from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    DescentScene,
    FittedLine,
    FittedPlane,
    Layout,
    LossBowl,
    LossByStep,
    PlaneEdgeOn,
    Story,
    cards,
    column,
    row,
)


class BowlAndFit(DescentScene):
    """The path down the bowl and the fit to the data, in step."""

    defaults = {"data": "plane"}
    parameters = (2,)
    needs_data = True
    heading = "fit"

    def layout(self, story: Story) -> Layout:
        if story.shape == "plane":
            picture = row(
                LossBowl, FittedPlane, column(PlaneEdgeOn, LossByStep, heights=(5, 3)), widths=(9, 6, 5)
            )
        else:
            picture = row(LossBowl, column(FittedLine, LossByStep, heights=(5, 3)), widths=(5, 4))
        return Layout(picture, below=cards.ALL, opens_on=[FittedLine, FittedPlane, PlaneEdgeOn])

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(say=f"question-{story.shape}", reveal={"data"}, seconds=1.2)
        yield Beat(reveal={"edge-on"}, seconds=1.5 if story.shape == "plane" else 0.1)
        yield Beat(reveal={"aside"})
        yield Beat(say=f"every-{story.shape}", reveal={"loss-axes"}, seconds=0.4)
        yield Beat(reveal={"landscape"}, seconds=1.4)
        yield Beat(reveal={"contours", "minimum"})
        yield Beat(say=f"one-point-{story.shape}", reveal={"wide", "model", "ball"})
        yield Beat(reveal={"residuals", "loss"})
        yield Beat(say=story.downhill, reveal={"downhill", "slope"})
        yield Beat(say=story.rule, reveal={"rule", "history"}, hide={"slope"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(say=story.fitting, to_step=story.steps, hide={"downhill"} if story.any_jumps else set())
        yield from story.conclusion(hide={"wide"} if story.ends_near_the_data else set())
