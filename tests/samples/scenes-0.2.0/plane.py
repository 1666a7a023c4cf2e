from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    DescentScene,
    FittedLine,
    FittedPlane,
    Layout,
    LossByStep,
    PlaneEdgeOn,
    Story,
    cards,
    row,
)


class Plane(DescentScene):
    """A plane that tilts into the data, from two angles. With one feature, a line."""

    defaults = {"data": "plane"}
    features = (1, 2)
    needs_data = True
    heading = "fit"
    orbit = 24

    def layout(self, story: Story) -> Layout:
        on_a_line = row(FittedLine, LossByStep, widths=(2, 1))
        picture = row(FittedPlane, PlaneEdgeOn) if story.shape == "plane" else on_a_line
        return Layout(picture, below=cards.ALL)

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(say=f"question-{story.shape}", reveal={"data"}, seconds=1.4)
        if story.shape == "plane":
            yield Beat(say="edge-on", reveal={"edge-on"}, seconds=2.5)
        yield Beat(say=story.guess, reveal={"wide", "model"})
        yield Beat(reveal={"residuals", "loss"})
        yield Beat(say=story.plainly("rule-fit") if story.steps else None, reveal={"rule", "history"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(say=story.fitting, to_step=story.steps)
        yield from story.conclusion(hide={"wide"} if story.ends_near_the_data else set())
