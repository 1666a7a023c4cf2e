from gdviz.kit import (
    Beat,
    DecisionMap,
    DescentScene,
    FittedCurve,
    Layout,
    Line,
    LossByStep,
    NetworkDiagram,
    PredictedAndTrue,
    Prediction,
    Script,
    Story,
    ValidationSplit,
    one_of,
    row,
    straight_boundary,
)

INSTANT = 0.01
DATA = {"data", "held-out"}
SCORES = {"score", "held-out-score", "accuracy"}

TRAIN_A_LINE = Line(
    "First, train a straight [parameter:boundary].",
    speech="Let's first train a straight boundary on the training set.",
    name="train-a-line",
)
LINE_IS_AS_ACCURATE = Line(
    "As trained here, this network is no more accurate than the straight line.",
    speech="Always compare with a simpler model. As we have trained it here, this network is no more "
    "accurate than the straight line.",
    name="line-is-as-accurate",
)


class Network(DescentScene):
    """No line separates a ring. Each hidden unit draws a line, and together they bend the boundary."""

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
            "data": row(fit),
        }
        if not story.framing.has_a_picture_of_the_fit:
            shots = {"units": row(NetworkDiagram), "losses": row(NetworkDiagram, LossByStep)}
            shots |= {"data": row(ValidationSplit)}
            shots |= {"fit": row(PredictedAndTrue)} if self.plots_its_predictions(story) else {}
        return {"line": Layout(DecisionMap), "network": Layout(shots)}

    def plots_its_predictions(self, story: Story) -> bool:
        """They are the picture of a fit to one quantity that has too many features to be drawn."""
        is_a_quantity = not story.facts.classifies and story.run.trace.outputs == 1
        return is_a_quantity and story.facts.features > 1 and not story.facts.diagnosis.failure

    def a_line_is_as_accurate(self, story: Story) -> bool:
        """On every set, where both have finished and the network has not failed."""
        line = self.story_of("line")
        ours, theirs = story.run.trace.scores, line.run.trace.scores
        return (
            story.facts.has_finished
            and line.facts.has_finished
            and not story.facts.diagnosis.failure
            and all(theirs[name][-1] >= ours[name][-1] for name in ours if "accuracy" in name)
        )

    def script(self, story: Story) -> Script:
        if has_lines := "line" in self.layouts:
            yield one_of(
                Line(
                    "Here is our straight [parameter:boundary] again. Can it separate the classes?",
                    speech="Here are {the_examples} again, with the straight boundary of logistic "
                    "regression. Can it separate the two classes completely?",
                    name="try-boundary-again",
                    when=story.knows("subject"),
                ),
                Line(
                    "Can a straight [parameter:line] separate these two classes?",
                    speech="Here are {all_rows} {examples}, and we want to tell from {features} whether "
                    "{positive}. Can a straight line separate the two classes? <steps?> Let's give "
                    "logistic regression a try.",
                    name="try-boundary",
                ),
                topic="try-boundary",
            )
            yield Beat(page="line", reveal={"data"}, seconds=1.5)
            yield from story.held_out_rows()
            if story.says(story.validation):
                yield Beat(TRAIN_A_LINE, id="train-a-line", numbered=False)
            yield Beat(reveal={"model", "field", *SCORES})
            yield Beat(to_step=self.story_of("line").steps, seconds=3)
            yield one_of(
                Line(
                    "No line can. This one has an accuracy of {accuracy}; always guessing has {guessing}.",
                    speech="No straight line separates them. This one gets {accuracy} of the training set "
                    "right, where always guessing the commoner class gets {guessing}.",
                    name="no-line",
                    when=lambda facts: (
                        facts.cannot_be_separated and facts.has_finished and facts.has_a_boundary
                    ),
                ),
                Line(
                    "No line can. The descent finds none: each {example} gets about the same probability.",
                    speech="No straight line separates them. The descent ends with no line at all: it gives "
                    "every {example} about the same probability.",
                    name="no-line-at-all",
                    when=lambda facts: facts.cannot_be_separated and facts.has_finished,
                ),
                Line(
                    "No line can, however long we train.",
                    speech="No straight line separates them, however long we train.",
                    name="no-line-plainly",
                    when=lambda facts: facts.cannot_be_separated,
                ),
                Line(
                    "Here a line can separate the training set. What would a network do?",
                    speech="On this training set, a line can. But let's see what a network makes of it.",
                    name="line-parts",
                    when=lambda facts: facts.separation == "complete",
                ),
                story.accuracy,
                topic="no-line",
            )
            yield Beat(rest=0.6)
        else:
            yield Beat(
                story.question,
                id="question",
                page="network",
                shot="data",
                reveal={"data"},
                seconds=1.2,
                numbered=False,
            )
            yield from story.held_out_rows("data")
        yield Line(
            "A neural network puts a hidden layer of neurons between the [data:features] and the prediction.",
            speech="A neural network adds something in the middle. <units> Between the features and the "
            "prediction, it has neurons, in what is called a hidden layer.",
            name="hidden-units",
            when=lambda facts: len(facts.run.trace.hidden) == 1,
            otherwise=Line(
                "A neural network puts hidden layers of neurons between the [data:features] and the "
                "prediction.",
                speech="A neural network adds something in the middle. <units> Between the features and the "
                "prediction, it has neurons, in what are called hidden layers. Each layer feeds the next.",
                name="hidden-layers",
            ),
        )
        if has_lines:
            yield Beat(page="network", reveal=DATA, seconds=INSTANT)
        yield Beat(shot="units", seconds=1.1)
        yield Beat(reveal={"units"}, seconds=1.4)
        yield Line(
            "Each neuron takes a weighted sum, and bends it with {activation}.",
            speech="Each neuron takes a weighted sum of what comes in, and adds a bias. Then it bends that "
            "sum with an activation function, here {activation}.",
            name="unit",
        )
        yield Beat(reveal={"links"}, seconds=1.8)
        yield Beat(reveal={"activation"}, seconds=1.2)
        if has_lines and story.facts.units_draw_lines:
            yield Line(
                "The shade is the answer of neuron 1. It changes only across a line.",
                speech="Let's shade the plane by the answer of the first neuron. It stays the same along "
                "this line, and changes only across it.",
                name="one-unit",
            )
            yield Beat(reveal={"one-unit"}, seconds=1.2, rest=0.8)
            yield Line(
                "Each neuron that reads the features draws its own line, where its sum is zero.",
                speech="So each neuron that reads the features draws a line of its own, where its sum is "
                "zero. Its answer tells on which side a point lies.",
                name="unit-lines",
                when=lambda facts: facts.a_unit_parts_the_rows,
                otherwise=Line(
                    "Each neuron has a line where its sum is zero. Here none passes through the [data:data].",
                    speech="So each neuron that reads the features has a line of its own, where its sum is "
                    "zero. But at this start, none of those lines passes through the data.",
                    name="unit-lines-far-off",
                ),
            )
            yield Beat(hide={"one-unit"}, reveal={"unit-lines"}, seconds=2.4, rest=0.6)
        yield one_of(
            Line(
                "The output weighs their answers, and picks a class. Where the colour fades, it is unsure.",
                speech="The output then weighs the answers of the neurons, and combines them into one "
                "prediction. Each place has the colour of the class that it picks there. Where the colour "
                "fades, the network is unsure.",
                name="combine-in-colour",
                when=lambda facts: (
                    facts.classifies and facts.features == 2 and facts.run.trace.position[0].any()
                ),
            ),
            Line(
                "The output weighs the neurons' answers into one prediction.",
                speech="The output then weighs the answers of the neurons, and combines them into one "
                "prediction.",
                name="combine",
            ),
            topic="combine",
        )
        yield Beat(hide={"activation"}, reveal={"field", "model", *SCORES}, seconds=1.4)
        if story.says(story.penalty):
            yield Beat(story.penalty, id="with-a-penalty", reveal={"penalty"}, numbered=False)
        yield Line(
            "One descent moves all {parameter_count} weights and biases. A thicker link weighs more.",
            speech="Nobody sets these weights by hand. One gradient descent moves all {parameter_count} "
            "parameters at once. The thicker a link, the larger its weight.",
            name="weights-learn",
            when=lambda facts: facts.all_parameters_move,
            otherwise=Line(
                "The descent has {parameter_count} weights and biases to find. A thicker link weighs more.",
                speech="Gradient descent has {parameter_count} weights and biases to find. The thicker a "
                "link, the larger its weight.",
                name="weights-to-learn",
            ),
        )
        yield Beat(shot=None if story.framing.has_a_picture_of_the_fit else "losses")
        yield Beat(reveal={"history", "loss"}, seconds=0.4)
        yield Beat(to_step=story.steps // 8, seconds=6)
        reshaping = Line(
            "Together, the neurons' lines give the [parameter:boundary] its shape.",
            speech="Each neuron has only a straight line. But several of them together give the "
            "boundary its shape.",
            name="reshaping",
            when=lambda facts: (
                not facts.diagnosis.failure and facts.several_units_count and facts.boundary_bends
            ),
        )
        if has_lines and story.steps:
            yield one_of(reshaping, story.habit, story.comparing, topic="reshaping")
        else:
            yield story.habit
        if not (has_lines and story.says(reshaping)):  # Then the caption speaks of the loss.
            yield Beat(shot="losses")
        yield Beat(to_step=story.steps, seconds=6)
        yield Beat(story.verdict, shot="losses", rest=0.6)
        if story.facts.classifies:
            yield Beat(story.accuracy, hide={"unit-lines"}, rest=1)
        if has_lines and self.a_line_is_as_accurate(story):
            yield Beat(LINE_IS_AS_ACCURATE, id="line-is-as-accurate", numbered=False)
        yield from story.diagnosis(losses="losses", units="units", is_flexible=True)
        if self.plots_its_predictions(story):
            yield Line(
                "Each point is {one_example}. The nearer the [parameter:diagonal], the better its "
                "prediction.",
                speech="With several features, we cannot draw the fit itself. So let's plot the true value "
                "of each {example} against its prediction. "
                "<diagonal> An exact prediction lies on this diagonal.",
                name="predicted-and-true",
            )
            yield Beat(id="predicted-and-true", shot="fit", numbered=False)
            yield Beat(reveal={"diagonal"}, seconds=1.2, rest=1.5)
        if (prediction := Prediction(story)).asked or story.facts.has_a_subject:
            yield from prediction.beats()

    def short(self, story: Story) -> Script:
        yield Beat(story.question, page="network", shot="data", reveal=DATA, seconds=1.2)
        yield Line(
            "Each neuron draws one line. Together they can bend.",
            speech="In a neural network, each neuron draws just one straight line. But together they can "
            "bend. Watch it learn.",
            name="short-network",
        )
        yield Beat(shot="units", reveal={"units", "links"}, seconds=1.6)
        yield Beat(reveal={"field", "model", "unit-lines", *SCORES}, seconds=1.2)
        yield Beat(to_step=story.steps, seconds=8)
        yield Beat(story.accuracy if story.facts.classifies else story.verdict, hide={"unit-lines"})
        yield from story.diagnosis(units="units")
