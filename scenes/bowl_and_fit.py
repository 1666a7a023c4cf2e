from gdviz.kit import (
    Beat,
    DescentScene,
    FittedLine,
    FittedPlane,
    Layout,
    Line,
    LossBowl,
    Prediction,
    Script,
    Story,
    cards,
    one_of,
    row,
    standardizing_shots,
)


class BowlAndFit(DescentScene):
    """The path down the bowl and the fit to the data, in step."""

    defaults = {"data": "plane"}
    parameters = (2,)
    needs_data = True
    figure = "path-and-fit"
    heading = Line("Gradient descent fits the model to the data", name="heading.fit")
    predicts = True

    def layout(self, story: Story) -> Layout:
        fit = FittedLine if story.framing.shape == "line" else FittedPlane
        shots = {"fit": row(fit), "both": row(LossBowl, fit), **standardizing_shots(story)}
        return Layout(shots, below=[cards.legend])

    def script(self, story: Story) -> Script:
        yield Beat(story.question, reveal={"data"}, seconds=1.2)
        yield from story.the_model(then="fit")
        yield Beat(
            story.guess,
            id="first-guess",
            reveal={"wide", "model", "equation"},
            hide={"candidates", "pivot"},
            numbered=False,
        )
        yield Beat(reveal={"residuals"})
        yield one_of(
            Line(
                "Each choice of the parameters has a [loss:loss]. Together they make a bowl.",
                speech="Remember that each choice of the two parameters has a loss. <landscape> Drawn as "
                "heights, those losses make this bowl.",
                name="every-fit-again",
                when=story.knows("loss"),
            ),
            Line(
                "Each line's [residual:residuals] give it a [loss:loss]. Together those make a bowl.",
                speech="We sum up the residuals in one number, the loss. Here it is {loss_name}. "
                "<landscape> Every possible line has one. Draw each as a height, and together they "
                "make a bowl.",
                name="every-line",
                when=lambda facts: facts.features == 1,
            ),
            Line(
                "Each plane's [residual:residuals] give it a [loss:loss]. Together those make a bowl.",
                speech="We sum up the residuals in one number, the loss. Here it is {loss_name}. "
                "<landscape> Every possible plane has one. Draw each as a height, and together they "
                "make a bowl.",
                name="every-plane",
            ),
            topic="landscape",
        )
        yield Beat(shot="both", reveal={"loss-axes"})
        yield Beat(reveal={"landscape"}, seconds=1.4)
        yield Beat(reveal={"contours", "minimum"})
        if story.says(story.convex):
            yield Beat(story.convex, id="convex", numbered=False)
        yield one_of(
            Line(
                "Our first [parameter:line] is one [parameter:point] on the bowl.",
                speech="So our whole first line is just one point on this bowl. The larger its residuals, "
                "the higher that point.",
                name="one-point-line",
                when=lambda facts: facts.features == 1,
            ),
            Line(
                "Our first [parameter:plane] is one [parameter:point] on the bowl.",
                speech="So our whole first plane is just one point on this bowl. The larger its residuals, "
                "the higher that point.",
                name="one-point-plane",
            ),
            topic="one-point",
        )
        yield Beat(travel=("model", "ball"), reveal={"ball"}, seconds=1.8)
        yield Beat(reveal={"loss", "loss-value"})
        yield Beat(story.downhill, reveal={"downhill", "slope"})
        yield Beat(story.rule, reveal={"step-count"}, hide={"slope"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(story.fitting, hide={"downhill"} if story.framing.any_jumps else set())
        yield Beat(to_step=story.steps)
        yield from story.conclusion(hide={"wide"} if story.framing.ends_near_the_data else set())
        # A clip on its own ends with both pictures, since its last frame is its poster.
        yield from Prediction(story).beats(shot="fit" if story.taught or self.settings.predict else None)

    def short(self, story: Story) -> Script:
        yield Beat(story.question, reveal={"data"}, seconds=1.2)
        yield Line(
            "Every fit is a [parameter:point] on a bowl. Its height is its error.",
            speech="Every possible fit is a point on this bowl, and its height is how wrong it is. So we go "
            "downhill.",
            name="short-bowl-and-fit",
        )
        yield Beat(shot="both", reveal={"wide", "model", "residuals", "loss-axes"})
        yield Beat(reveal={"landscape", "contours", "minimum"}, seconds=1.4)
        yield Beat(travel=("model", "ball"), reveal={"ball", "loss", "loss-value"}, seconds=1.5)
        yield story.fitting
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.1)
        yield Beat(to_step=story.steps, seconds=3)
        yield from story.conclusion(hide={"wide"} if story.framing.ends_near_the_data else set())
        yield from Prediction(story).briefly()
