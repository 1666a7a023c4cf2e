from gdviz.kit import (
    Beat,
    DecisionMap,
    DescentScene,
    FittedCurve,
    Layout,
    Line,
    LossByStep,
    NetworkDiagram,
    Script,
    Story,
    WorkedNetwork,
    WorkedSteps,
    column,
    one_of,
    row,
    standardizing_shots,
)

ONE_ROW_THROUGH = Line(
    "How does a network find its [gradient:gradient]? Follow {one_example}.",
    speech="To learn, a network needs the derivative of the loss for every weight. How does it find them? "
    "Let's take a tiny one, with its starting weights. <row> We will follow just {one_example} "
    "through it, from {features} to the prediction.",
    name="one-row-through",
)
ALL_STEP = Line(
    "All step at once: new = old − {eta} × [gradient:derivative].",
    speech="Then all the weights take their step at once, each against its own derivative.",
    name="all-step",
)
STANDARD_TARGET = Line(
    "The target is standardized: {y} counts standard deviations from its mean.",
    speech="We standardize the target, {target}, to keep the numbers small. So {y} says how many standard "
    "deviations it lies from its mean, which is called its z-score.",
    name="standard-target",
)
FLAT_UNIT = one_of(
    Line(
        "That factor is zero: the neuron is off for this example, so no [gradient:gradient] gets through.",
        speech="That factor is zero, because the neuron is off for this example. So no gradient gets "
        "through it, and this example cannot move its weights.",
        name="unit-is-off",
        when=lambda facts: facts.run.trace.activation == "relu",
    ),
    Line(
        "That factor is next to zero: the neuron is saturated. Small inputs and weights avoid that.",
        speech="That factor is next to zero. The sum is so far from zero that the activation is flat there: "
        "we say that the neuron is saturated. It shrinks the whole product. Standardized inputs and "
        "small weights avoid that.",
        name="unit-is-saturated",
    ),
    when=lambda facts: facts.backpropagation.is_flat,
)


class Backprop(DescentScene):
    """One row through a tiny network and back: the chain rule, factor by factor, in real numbers."""

    defaults = {
        "data": "xor",
        "model": "network",
        "hidden": 2,
        "batch_size": 1,
        "eta": 0.3,
        "epochs": 10,
        "seed": 19250,
        "symbol": "w",
    }
    features = (1, 2)
    needs_data = True
    compares = False
    models = ("network", "outputs")
    ignores = ("path", "optimizer", "batch_size", "metric")
    figure = "passes"
    heading = Line("Backpropagation, by hand", name="heading.backprop")
    shows_arithmetic = True

    def layout(self, story: Story) -> dict[str, Layout]:
        width, height = self.settings.pixels
        is_wide = width >= 1.6 * height
        beside = row(WorkedNetwork, WorkedSteps, widths=(8, 5))
        under = column(WorkedNetwork, WorkedSteps, heights=(7, 4) if width >= height else (1, 1))
        shots = {
            "network": row(WorkedNetwork),
            "working": beside if is_wide and story.run.trace.hidden[0] > 2 else under,
        }
        fit = FittedCurve if story.framing.shape == "line" else DecisionMap
        training = (
            row(fit, LossByStep, widths=(5, 4)) if story.framing.has_a_picture_of_the_fit else row(LossByStep)
        )
        return {
            "row": Layout({**shots, **standardizing_shots(story)}),
            "training": Layout({"losses": training, "units": row(NetworkDiagram, LossByStep)}),
        }

    def script(self, story: Story) -> Script:
        unit, others = story.facts.backpropagation.chosen[0], story.facts.backpropagation.other_units
        numbers, has_two_outputs = WorkedSteps.numbers(story), story.run.trace.outputs > 1

        def work(part: str) -> Beat:
            return Beat(reveal={part}, seconds=1.7, rest=0.6)

        yield ONE_ROW_THROUGH
        yield Beat(page="row", reveal={"units", "loss-axes"})
        yield Beat(reveal={"row"})
        yield from story.standardizing()
        if story.run.data.y_scale:
            yield Beat(STANDARD_TARGET, id="standard-target", shot="network", numbered=False)
        yield Line(
            "The forward pass: a neuron adds its bias and its weighted inputs.",
            speech="First comes the forward pass. A neuron multiplies each input by its weight, and adds "
            "them up, with its bias.",
            name="forward-sum",
        )
        yield Beat(shot="working")
        yield work(f"sum-{unit}")
        yield Line(
            "Its activation bends that sum.",
            speech="Its activation function turns that sum into {result}.",
            name="forward-activation",
            numbers=numbers[f"activation-{unit}"],
        )
        yield work(f"activation-{unit}")
        if others:
            yield Line(
                "Every neuron of the hidden layer does the same.",
                speech="Every neuron of the hidden layer does the same, with weights of its own.",
                name="forward-others",
            )
        for other in others:
            yield work(f"sum-{other}")
            yield work(f"activation-{other}")
        yield Line(
            "The output weighs those, and makes the prediction {y_hat}.",
            speech="The output takes a weighted sum of the activations. "
            "<output> And from that sum comes the prediction.",
            name="forward-output",
        )
        yield work("score")
        yield work("output")
        if has_two_outputs:
            yield Line(
                "The second output does the same, with weights of its own.",
                speech="This network has a second output. It does the same, with weights of its own.",
                name="forward-second-output",
            )
            yield work("other-score")
            yield work("other-output")
        one_error = Line(
            "The [loss:loss] compares it with {y}.",
            speech="The loss compares that prediction with the true value. For this example, it comes to "
            "{result}.",
            name="forward-loss",
            numbers=numbers["row-loss"],
        )
        yield one_of(
            Line(
                "The [loss:loss] compares each with its {y}, and adds up.",
                speech="The loss compares each prediction with its true value, and adds up the two squared "
                "errors. For this example, it comes to {result}.",
                name="forward-two-errors",
                numbers=numbers["row-loss"],
                when=has_two_outputs,
            ),
            one_error,
            topic="forward-loss",
        )
        yield work("row-loss")

        to_one_output = Line(
            "Add {nudge} to {weight}, and follow that nudge to the [loss:loss].",
            speech="What would a different weight do? <nudge> Add {nudge} to {weight}. Its neuron's "
            "activation changes by about {unit_change}. That changes the prediction by about "
            "{output_change}, and that changes the loss by about {loss_change}.",
            name="nudge-a-weight",
            numbers=numbers["nudge"],
        )
        yield one_of(
            Line(
                "Add {nudge} to {weight}, and follow that nudge to the [loss:loss].",
                speech="What would a different weight do? <nudge> Add {nudge} to {weight}. Its neuron's "
                "activation changes by about {unit_change}. That changes both predictions, and together they "
                "change the loss by about {loss_change}.",
                name="nudge-two-outputs",
                numbers=numbers["nudge"],
                when=has_two_outputs,
            ),
            to_one_output,
            topic="nudge-a-weight",
        )
        yield Beat(id="nudge", shot="network", numbered=False)
        yield Beat(reveal={"nudge"}, seconds=4, rest=1.5)
        one_chain = Line(
            "Each link multiplies a nudge by its own [gradient:derivative]. That is the chain rule.",
            speech="Each link of this chain takes a small nudge, and multiplies it by its own derivative. "
            "So the derivative for {weight} is the product of five factors, one for each link. That "
            "is the chain rule.",
            name="chain",
            numbers=numbers["chain"],
        )
        yield one_of(
            Line(
                "Multiply the [gradient:derivatives] along each way to the [loss:loss], and add up: the "
                "chain rule.",
                speech="Each link of a chain takes a small nudge, and multiplies it by its own derivative. "
                "That makes a product of five factors. There is one such chain through each output, and the "
                "derivative for {weight} is their sum. That is the chain rule.",
                name="two-chains",
                numbers=numbers["chain"],
                when=has_two_outputs,
            ),
            one_chain,
            topic="chain",
        )
        yield Beat(shot="working", hide={"nudge"})
        yield work("chain")
        yield Line(
            "The backward pass begins with how the [loss:loss] changes with {y_hat}.",
            speech="We work the factors out backward, from the end. The first is how the loss changes with "
            "the prediction.",
            name="back-output",
        )
        yield work("back-output")
        yield Line(
            "The second factor is how {y_hat} changes with the sum {z}.",
            speech="The second is how the prediction changes with the output's sum. We multiply as we go.",
            name="back-score",
        )
        yield work("back-score")
        if has_two_outputs:
            yield Line(
                "The second output has its own two factors.",
                speech="The second output has its own two factors.",
                name="back-second-output",
            )
            yield work("back-other-score")
        yield one_of(
            Line(
                "The third is the [parameter:weight] from this neuron to each output. The two ways add up.",
                speech="The third is the weight that carries this neuron to each output. Here the two ways "
                "meet, so we add them up.",
                name="back-two-ways",
                when=has_two_outputs,
            ),
            Line(
                "The third is the [parameter:weight] from this neuron to the output.",
                speech="The third is simply the weight that carries this neuron to the output.",
                name="back-activation",
            ),
            topic="back-activation",
        )
        yield work("back-activation")
        yield Line(
            "The fourth is how the neuron's activation changes with its sum.",
            speech="The fourth is how the neuron's activation changes with its sum.",
            name="back-sum",
        )
        yield work(f"back-sum-{unit}")
        if story.says(FLAT_UNIT):
            yield Beat(FLAT_UNIT, id="flat-unit", numbered=False, rest=0.6)
        yield Line(
            "The last is the [data:input] that {weight} multiplies. The product is its "
            "[gradient:derivative].",
            speech="And the last is the input that our weight multiplies. The whole product is its "
            "derivative, {result}.",
            name="back-weight",
            numbers=numbers["back-weight"],
        )
        yield work("back-weight")
        yield Line(
            "Step against that [gradient:derivative], times the learning rate {eta}.",
            speech="Now comes the step of gradient descent. We subtract the learning rate times the "
            "derivative, and the weight becomes {result}.",
            name="weight-step",
            numbers=numbers["new-weight"],
        )
        yield work("new-weight")
        if others:
            yield Line(
                "Every neuron reuses the first two factors.",
                speech="We need not start again for the rest. Every neuron of the hidden layer reuses the "
                "first two factors, which is what makes this so fast.",
                name="back-others",
            )
        for other in others:
            yield work(f"back-sum-{other}")
        yield Line(
            "So one pass back gives every weight and bias its [gradient:derivative].",
            speech="Now each weight takes just one more product: the derivative at its neuron's sum, times "
            "its input. For a bias, that input is one. So a single pass back gives them all.",
            name="all-slopes",
        )
        yield Beat(shot="network")
        yield Beat(reveal={"derivatives"}, seconds=2.5, rest=1.5)
        yield ALL_STEP
        yield Beat(reveal={"stepped"}, seconds=1.5, rest=1.5)
        yield Line(
            "With the new weights, this example's [loss:loss] falls from {before} to {result}.",
            speech="Did it help? Send the same example through again, with the new weights. Its loss falls "
            "from {before} to {result}.",
            name="row-improves",
            numbers=numbers["outcome"],
            when=lambda facts: facts.first_batch_loss(1) < 0.99 * facts.first_batch_loss(0),
            otherwise=Line(
                "This example's [loss:loss] was {before}. With the new weights, it is {result}.",
                speech="Before the step, the loss on this example was {before}. With the new weights, it is "
                "{result}.",
                name="row-after",
            ),
        )
        yield Beat(reveal={"outcome"}, rest=0.5)

        yield Line(
            "That is backpropagation. Training repeats it, example after example.",
            speech="That is backpropagation: one pass forward, and one pass back. <steps> To train the "
            "network, we repeat it, example after example.",
            name="repeat-rows",
            when=lambda facts: facts.run.coordinates.rows > 1,
            otherwise=Line(
                "That is backpropagation. Training repeats it, step after step.",
                speech="That is backpropagation: one pass forward, and one pass back. To train the network, "
                "we repeat it, step after step.",
                name="repeat-steps",
            ),
        )
        scores = {"score", "held-out-score", "accuracy", "history", "loss"}
        yield Beat(
            page="training",
            reveal={"data", "held-out", "model", "field", "units", "links", *scores},
            seconds=1.2,
        )
        yield Beat(to_step=story.steps, seconds=4.5, rest=0.8)
        if story.facts.diagnosis.failure or not story.facts.classifies:
            yield Beat(story.verdict, id="conclusion", numbered=False)
        if story.facts.classifies:
            yield Beat(story.accuracy, id="accuracy", numbered=False)
        yield from story.diagnosis(units="units")

    def short(self, story: Story) -> Script:
        worked = story.facts.backpropagation
        forward = [f"{stage}-{unit}" for unit in worked.units for stage in ("sum", "activation")]
        yield ONE_ROW_THROUGH
        yield Beat(page="row", reveal={"units", "loss-axes"})
        yield Beat(reveal={"row"})
        yield Line(
            "Forward: the values flow to a prediction, and a [loss:loss].",
            speech="First the values flow forward, to a prediction, and to its loss.",
            name="short-forward",
        )
        second = ("other-score", "other-output") if story.run.trace.outputs > 1 else ()
        for part in (*forward, "score", "output", *second, "row-loss"):
            yield Beat(reveal={part}, seconds=0.8)
        yield Line(
            "Back: the chain rule gives each weight its [gradient:derivative].",
            speech="Then the chain rule runs backward, and tells how much each weight is to blame. That is "
            "backpropagation.",
            name="short-backward",
        )
        yield Beat(reveal={"derivatives"}, seconds=4)
        yield ALL_STEP
        yield Beat(reveal={"stepped"}, seconds=1.5)
