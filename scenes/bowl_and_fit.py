from gdviz.kit import (
    Beat,
    DescentScene,
    FittedLine,
    FittedPlane,
    Layout,
    Line,
    LossBowl,
    PlaneEdgeOn,
    Prediction,
    Script,
    Story,
    cards,
    one_of,
    row,
)


class BowlAndFit(DescentScene):
    """The path down the bowl and the fit to the data, in step."""

    defaults = {"data": "plane"}
    parameters = (2,)
    needs_data = True
    heading = Line("Gradient descent fits the model to the data", name="heading.fit")
    predicts = True

    def layout(self, story: Story) -> Layout:
        width, height = self.settings.pixels
        fit = FittedLine if story.framing.shape == "line" else FittedPlane
        shots = {"fit": row(fit), "both": row(LossBowl, fit, widths=(6, 5))}
        if story.framing.shape == "plane" and width > 1.5 * height:
            shots["all"] = row(LossBowl, fit, PlaneEdgeOn, widths=(9, 6, 5))
        return Layout(shots, below=[cards.legend])

    def script(self, story: Story) -> Script:
        yield one_of(
            Line(
                "Which line fits [data:these points] best?",
                speech="Here is our data, with one point for each example. "
                "Which line would fit these points best?",
                name="question-line",
                when=lambda facts: facts.features == 1,
            ),
            Line(
                "Which plane fits [data:these points] best?",
                speech="Here is our data, with two inputs and one output for each example. "
                "Which plane would fit these points best?",
                name="question-plane",
            ),
            topic="question",
        )
        yield Beat(reveal={"data"}, seconds=1.2)
        yield Beat(reveal={"wide", "model", "equation"})
        yield one_of(
            Line(
                "Every line has a [loss:loss]: how badly it fits. Together they make a bowl.",
                speech="Every possible line has a loss, which says how badly it fits. "
                "<landscape> Draw each loss as a height, and together they make a bowl.",
                name="every-line",
                when=lambda facts: facts.features == 1,
            ),
            Line(
                "Every plane has a [loss:loss]: how badly it fits. Together they make a bowl.",
                speech="Every possible plane has a loss, which says how badly it fits. "
                "<landscape> Draw each loss as a height, and together they make a bowl.",
                name="every-plane",
            ),
            topic="landscape",
        )
        yield Beat(shot="both", reveal={"loss-axes"})
        yield Beat(reveal={"landscape"}, seconds=1.4)
        yield Beat(reveal={"contours", "minimum"})
        yield one_of(
            Line(
                "Our first [parameter:line] is one [parameter:point] on the bowl. "
                "The [residual:residuals] set its height.",
                speech="So our whole first line is just one point on this bowl. "
                "<residuals> Its residuals decide how high that point is.",
                name="one-point-line",
                when=lambda facts: facts.features == 1,
            ),
            Line(
                "Our first [parameter:plane] is one [parameter:point] on the bowl. "
                "The [residual:residuals] set its height.",
                speech="So our whole first plane is just one point on this bowl. "
                "<residuals> Its residuals decide how high that point is.",
                name="one-point-plane",
            ),
            topic="one-point",
        )
        yield Beat(travel=("model", "ball"), reveal={"ball"}, seconds=1.8)
        yield Beat(reveal={"residuals", "loss", "loss-value"})
        yield Beat(story.downhill, reveal={"downhill", "slope"})
        yield Beat(story.rule, reveal={"step-count"}, hide={"slope"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(story.fitting, hide={"downhill"} if story.framing.any_jumps else set())
        if "all" in self.layouts[""].shots:
            yield Beat(shot="all")
            yield Beat(reveal={"edge-on"}, seconds=1.5)
        yield Beat(to_step=story.steps)
        yield from story.conclusion(hide={"wide"} if story.framing.ends_near_the_data else set())
        if self.settings.predict:
            yield from Prediction(story).beats(shot="fit")
