from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    FittedLine,
    FittedPlane,
    Layout,
    Line,
    PlaneEdgeOn,
    Prediction,
    Script,
    Story,
    cards,
    row,
)


class Plane(DescentScene):
    """A plane that tilts into the data, from two angles. With one feature, a line. Then a prediction."""

    defaults = {"data": "plane"}
    features = (1, 2)
    needs_data = True
    compares = ("loss", "optimizer", "eta", "batch_size", "schedule", "start")
    models = ("linear", "penalized", "losses")
    figure = "fit"
    heading = Line("Gradient descent fits the model to the data", name="heading.fit")
    predicts = True

    def layout(self, story: Story) -> Layout:
        if story.framing.shape == "line":
            shots = {"fit": FittedLine, "both": FittedLine}
            return Layout(shots, below=[cards.legend])
        return Layout({"fit": FittedPlane, "both": row(FittedPlane, PlaneEdgeOn)}, below=[cards.legend])

    def script(self, story: Story) -> Script:
        yield Beat(story.question, reveal={"data"}, camera=CameraMove(turn=-14), seconds=1.2)
        yield from story.the_model()
        if story.framing.shape == "plane":
            yield Beat(camera=CameraMove(turn=0), seconds=1.6)
            yield Line(
                "Turn the box until the points line up: the plane belongs there.",
                speech="Let's turn the box. "
                "<edge-on> From this side the points line up, and that is where the plane belongs.",
                name="edge-on",
                when=lambda facts: facts.points_line_up,
                otherwise=Line(
                    "Turn the box to look along the best plane.",
                    speech="Let's turn the box, so that we look along the best plane, from its edge.",
                    name="edge-on-plainly",
                ),
            )
            yield Beat(shot="both", hide={"candidates"})
            yield Beat(reveal={"edge-on"}, seconds=2.5)
        yield Beat(story.guess, reveal={"wide", "model", "equation"}, hide={"candidates", "pivot"})
        yield Beat(reveal={"residuals", "loss", "score"})
        if story.steps:
            yield Line(
                "Each step moves {theta} against the [gradient:gradient] of the loss; {eta} sets how far.",
                speech="To improve the fit, each step moves the parameters against the gradient of the loss. "
                "<steps> The learning rate, {eta}, sets how far.",
                name="rule-fit",
                topic="rule",
                when=lambda facts: facts.all_are_plain,
                otherwise=story.rule,
            )
        yield Beat(seconds=0.8)
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(story.fitting, to_step=story.steps)
        yield from story.conclusion(hide={"wide"} if story.framing.ends_near_the_data else set())
        if story.facts.run_that_an_outlier_pulls is not None:
            yield Line(
                "Squaring makes one far point count for a lot: it pulls the fit of {label} its way.",
                speech="Why do the fits differ? One point lies far from the rest. Squaring makes its miss "
                "count for a great deal, so it pulls the fit of {run} its way. A loss that does not square "
                "large misses minds it less.",
                name="outlier-pulls",
            )
            yield Beat(run=story.facts.run_that_an_outlier_pulls, numbered=False, rest=0.5)
        yield from Prediction(story).beats(shot="fit")

    def short(self, story: Story) -> Script:
        yield Beat(story.question, reveal={"data"}, seconds=1.2)
        yield Beat(story.guess, reveal={"wide", "model", "equation"})
        yield Beat(reveal={"residuals", "loss"})
        yield Beat(story.fitting, to_step=story.steps, seconds=5)
        yield from story.conclusion(hide={"wide"} if story.framing.ends_near_the_data else set())
        yield from Prediction(story).briefly()
