from gdviz.kit import (
    Beat,
    DecisionMap,
    DescentScene,
    FittedCurve,
    Layout,
    Line,
    LossByStep,
    Script,
    Story,
    WeightSlopes,
    WeightSteps,
    WorkedNetwork,
    WorkedSteps,
    column,
    row,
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
    models = ("network",)
    ignores = ("path", "optimizer", "batch_size", "metric")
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
        shots |= {"slopes": row(WeightSlopes), "steps": row(WeightSteps)}
        fit = FittedCurve if story.framing.shape == "line" else DecisionMap
        training = (
            row(fit, LossByStep, widths=(5, 4)) if story.framing.has_a_picture_of_the_fit else row(LossByStep)
        )
        return {"row": Layout(shots), "training": Layout(training)}

    def script(self, story: Story) -> Script:
        unit, others = story.facts.backpropagation.chosen[0], story.facts.backpropagation.other_units
        numbers = WorkedSteps.numbers(story)

        def work(part: str) -> Beat:
            return Beat(reveal={part}, seconds=1.7, rest=0.6)

        yield Line(
            "How does a network find its [gradient:gradient]? Follow [data:one row].",
            speech="How does a network find its gradient? Let's take a tiny one, with its starting weights. "
            "<row> We will follow a single row through it.",
            name="one-row-through",
        )
        yield Beat(page="row", reveal={"units", "loss-axes"})
        yield Beat(reveal={"row"})
        yield Line(
            "Forward: a unit adds its bias and its weighted inputs.",
            speech="First we go forward. "
            "A unit multiplies each input by its weight, and adds them up, with its bias.",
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
                "Every hidden unit does the same.",
                speech="Every hidden unit does the same, with weights of its own.",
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
        yield Line(
            "The [loss:loss] compares it with {y}.",
            speech="The loss compares that prediction with the true value. "
            "For this row, it comes to {result}.",
            name="forward-loss",
            numbers=numbers["row-loss"],
        )
        yield work("row-loss")

        yield Line(
            "How does {weight} change the [loss:loss]? The chain rule has five factors.",
            speech="Now pick one weight. It reaches the loss only through this chain. "
            "So by the chain rule, its slope is a product of five factors, one for each link.",
            name="chain",
            numbers=numbers["chain"],
        )
        yield work("chain")
        yield Line(
            "Backward: first, how the [loss:loss] changes with {y_hat}.",
            speech="We work backward, from the end. "
            "The first factor is how the loss changes with the prediction.",
            name="back-output",
        )
        yield work("back-output")
        yield Line(
            "Times how {y_hat} changes with {z}.",
            speech="We multiply by how the prediction changes with the output's sum.",
            name="back-score",
        )
        yield work("back-score")
        yield Line(
            "Times the [parameter:weight] from this unit to the output.",
            speech="Then by the weight that carries this unit to the output.",
            name="back-activation",
        )
        yield work("back-activation")
        yield Line(
            "Times how the unit's activation changes with its sum.",
            speech="Then by how the unit's activation changes with its sum.",
            name="back-sum",
        )
        yield work(f"back-sum-{unit}")
        yield Line(
            "Times the [data:input] that {weight} multiplies. That is its [gradient:slope].",
            speech="And last, by the input that our weight multiplies. That gives its slope, {result}.",
            name="back-weight",
            numbers=numbers["back-weight"],
        )
        yield work("back-weight")
        yield Line(
            "Step against that [gradient:slope], times the learning rate {eta}.",
            speech="Now comes the usual step. "
            "We subtract the learning rate times the slope, and the weight becomes {result}.",
            name="weight-step",
            numbers=numbers["new-weight"],
        )
        yield work("new-weight")
        if others:
            yield Line(
                "Every unit reuses the first two factors.",
                speech="We need not start again for the rest. "
                "Every hidden unit reuses the first two factors.",
                name="back-others",
            )
        for other in others:
            yield work(f"back-sum-{other}")
        yield Line(
            "For any weight: the [gradient:slope] at its unit's sum, times its input (1 for a bias).",
            speech="And now every slope takes just one product. <table> It is the slope that we found at the "
            "unit's sum, times the input of the weight. For a bias, that input is one.",
            name="all-slopes",
        )
        yield Beat(shot="slopes")
        yield Beat(reveal={"table"}, rest=1.5)
        yield Line(
            "All step at once: new = old − {eta} × [gradient:slope].",
            speech="Then all the weights take their step at once, each against its own slope.",
            name="all-step",
        )
        yield Beat(shot="steps", rest=1.5)
        yield Line(
            "With the new weights, this row's [loss:loss] falls from {before} to {result}.",
            speech="Did it help? Send the same row through again, with the new weights. "
            "Its loss falls from {before} to {result}.",
            name="row-improves",
            numbers=numbers["outcome"],
            when=lambda facts: facts.first_batch_loss(1) < 0.99 * facts.first_batch_loss(0),
            otherwise=Line(
                "This row's [loss:loss] was {before}. With the new weights, it is {result}.",
                speech="Before the step, the loss on this row was {before}. "
                "With the new weights, it is {result}.",
                name="row-after",
            ),
        )
        yield Beat(rest=0.5)

        yield Line(
            "That is backpropagation. Training repeats it, row after row.",
            speech="That is backpropagation: one pass forward, and one pass back. "
            "<steps> To train the network, we repeat it, row after row.",
            name="repeat-rows",
        )
        scores = {"score", "held-out-score", "accuracy", "history", "loss"}
        yield Beat(page="training", reveal={"data", "held-out", "model", "field", *scores}, seconds=1.2)
        yield Beat(to_step=story.steps, seconds=4.5, rest=0.8)
