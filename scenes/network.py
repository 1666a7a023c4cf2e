from gdviz.kit import (
    Beat,
    DecisionMap,
    DescentScene,
    FittedCurve,
    Layout,
    Line,
    LossByStep,
    NetworkDiagram,
    Prediction,
    Script,
    Story,
    one_of,
    row,
    straight_boundary,
)

INSTANT = 0.01
DATA = {"data", "held-out"}
SCORES = {"score", "held-out-score", "accuracy"}


class Network(DescentScene):
    """No line parts a ring. Each hidden unit draws a line of its own, and together they bend the boundary."""

    defaults = {"data": "ring", "model": "network", "seed": 21}
    needs_data = True
    compares = False
    models = ("network", "penalized")
    figure = "fit"
    heading = Line("A network bends the boundary", name="heading.network")
    predicts = True
    starts_askew = True

    def comparisons(self, story: Story) -> dict[str, Story | None]:
        return {"network": story, "line": straight_boundary(story)}

    def layout(self, story: Story) -> dict[str, Layout]:
        fit = FittedCurve if story.framing.shape == "line" else DecisionMap
        shots = {
            "units": row(fit, NetworkDiagram, widths=(5, 4)),
            "losses": row(fit, LossByStep, widths=(5, 4)),
        }
        if not story.framing.has_a_picture_of_the_fit:
            shots = {"units": row(NetworkDiagram), "losses": row(NetworkDiagram, LossByStep)}
        return {"line": Layout(DecisionMap), "network": Layout(shots)}

    def script(self, story: Story) -> Script:
        if has_lines := "line" in self.layouts:
            yield Line(
                "Can a straight [parameter:line] part these two classes?",
                speech="Can a straight line part these two classes? "
                "<steps?> Let's give logistic regression a try.",
                name="try-boundary",
            )
            yield Beat(page="line", reveal=DATA, seconds=1.5)
            yield Beat(reveal={"model", "field", *SCORES})
            yield Beat(to_step=self.story_of("line").steps, seconds=3)
            yield one_of(
                Line(
                    "No line can. Logistic regression gets {accuracy} of the training rows right.",
                    speech="No straight line parts them. "
                    "This model gets {accuracy} of the training rows right.",
                    name="no-line",
                    when=lambda facts: facts.cannot_be_separated,
                ),
                Line(
                    "Here a line can part the training rows. What would a network do?",
                    speech="On these training rows, a line can. But let's see what a network makes of them.",
                    name="line-parts",
                    when=lambda facts: facts.separation == "complete",
                ),
                Line(
                    "The model gets {accuracy} of its training rows right.",
                    speech="If we pick the more likely class each time, the model gets {accuracy} of its "
                    "training rows right.",
                    name="accuracy",
                ),
                topic="no-line",
            )
            yield Beat(rest=0.6)
        yield Line(
            "A network puts hidden units between the [data:inputs] and the prediction.",
            speech="A neural network adds something in the middle. "
            "<units> Between the inputs and the prediction, it has hidden units.",
            name="hidden-units",
        )
        yield Beat(page="network", reveal=DATA, seconds=INSTANT if has_lines else 1.2)
        yield Beat(seconds=1.1)
        yield Beat(reveal={"units"}, seconds=1.4)
        yield Line(
            "Each unit takes a weighted sum, and bends it with {activation}.",
            speech="Each unit takes a weighted sum of what comes in. "
            "Then it bends that sum with an activation function, here {activation}.",
            name="unit",
        )
        yield Beat(reveal={"links"}, seconds=1.8)
        yield Beat(reveal={"activation"}, seconds=1.2)
        if has_lines:
            yield Line(
                "The shade is the answer of unit 1. It changes only across a line.",
                speech="Let's shade the plane by the answer of the first unit. "
                "It stays the same along this line, and changes only across it.",
                name="one-unit",
            )
            yield Beat(reveal={"one-unit"}, seconds=1.2, rest=0.8)
            yield Line(
                "Each unit that reads the inputs draws its own line, where its sum is zero.",
                speech="So each unit that reads the inputs draws a line of its own, where its sum is zero. "
                "Its answer tells on which side a point lies.",
                name="unit-lines",
            )
            yield Beat(hide={"one-unit"}, reveal={"unit-lines"}, seconds=2.4, rest=0.6)
        yield Line(
            "The output weighs the units' answers into one prediction.",
            speech="The output then weighs the answers of the units, and combines them into one prediction.",
            name="combine",
        )
        yield Beat(hide={"activation"}, reveal={"field", "model", *SCORES}, seconds=1.4)
        yield Line(
            "One descent moves all {parameter_count} weights and biases. A thicker link weighs more.",
            speech="Nobody sets these weights by hand. One gradient descent moves all {parameter_count} "
            "parameters at once. The thicker a link, the larger its weight.",
            name="weights-learn",
            when=lambda facts: facts.run.trace.steps,
        )
        yield Beat(shot=None if story.framing.has_a_picture_of_the_fit else "losses")
        yield Beat(reveal={"history", "loss"}, seconds=0.4)
        yield Beat(to_step=story.steps // 8, seconds=6)
        yield Line(
            "Together, the units' lines give the [parameter:boundary] its shape.",
            speech="Each unit has only a straight line. "
            "But it is all of them together that give the boundary its shape.",
            name="reshaping",
            when=lambda facts: has_lines and facts.run.trace.steps,
            otherwise=story.habit,
        )
        yield Beat(to_step=story.steps, seconds=6)
        yield Beat(story.verdict, shot="losses", rest=0.6)
        if story.facts.classifies:
            yield Beat(story.accuracy, hide={"unit-lines"}, rest=1)
        if story.steps and not story.run.trace.held_out:
            yield Beat(story.may_overfit)
        if (prediction := Prediction(story)).asked:
            yield from prediction.beats()
