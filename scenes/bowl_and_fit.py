from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    DescentScene,
    FittedLine,
    FittedPlane,
    Layout,
    LossBowl,
    PlaneEdgeOn,
    Prediction,
    Story,
    cards,
    row,
)


class BowlAndFit(DescentScene):
    """The path down the bowl and the fit to the data, in step."""

    defaults = {"data": "plane"}
    parameters = (2,)
    needs_data = True
    heading = "fit"
    predicts = True

    def layout(self, story: Story) -> Layout:
        width, height = self.settings.pixels
        fit = FittedLine if story.shape == "line" else FittedPlane
        shots = {"fit": row(fit), "both": row(LossBowl, fit, widths=(6, 5))}
        if story.shape == "plane" and width > 1.5 * height:
            shots["all"] = row(LossBowl, fit, PlaneEdgeOn, widths=(9, 6, 5))
        return Layout(shots, below=[cards.legend])

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(say=f"question-{story.shape}", reveal={"data"}, seconds=1.2)
        yield Beat(reveal={"wide", "model", "equation"})
        yield Beat(say=f"every-{story.shape}", shot="both", reveal={"loss-axes"})
        yield Beat(reveal={"landscape"}, seconds=1.4)
        yield Beat(reveal={"contours", "minimum"})
        yield Beat(say=f"one-point-{story.shape}", travel=("model", "ball"), reveal={"ball"}, seconds=1.8)
        yield Beat(reveal={"residuals", "loss", "loss-value"})
        yield Beat(say=story.downhill, reveal={"downhill", "slope"})
        yield Beat(say=story.rule, reveal={"step-count"}, hide={"slope"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(say=story.fitting, hide={"downhill"} if story.any_jumps else set())
        if "all" in self.layouts[""].shots:
            yield Beat(shot="all")
            yield Beat(reveal={"edge-on"}, seconds=1.5)
        yield Beat(to_step=story.steps)
        yield from story.conclusion(hide={"wide"} if story.ends_near_the_data else set())
        if self.settings.predict:
            yield from Prediction(story).beats(shot="fit")
