from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    Layout,
    Line,
    LossByStep,
    LossSlice,
    Numbers,
    Script,
    Story,
    cards,
    on_a_slice,
    one_of,
    row,
)


def numbers(story: Story) -> Numbers:
    training, notation = story.facts.training, story.notation
    gap, share = training.widest_gap, training.recording.slice.share
    return {
        "count": training.recording.parameters,
        "share": min(round(100 * share), 99),
        "first_value": notation.rough(training.losses[0], "loss"),
        "last_value": notation.rough(training.losses[-1], "loss"),
        "lowest_value": notation.rough(training.losses.min(), "loss"),
        "lowest_step": int(training.losses.argmin()),
        "gap_step": gap.step,
        "true_value": notation.rough(gap.true, "loss"),
        "slice_value": notation.rough(gap.on_the_slice),
    }


ENDING = one_of(
    Line(
        "After step {steps} the [loss:loss] is no longer a finite number, so the path ends there.",
        speech="And here the path ends. After step {steps}, the loss is no longer a finite number. Often "
        "that means that the learning rate is too large, so try a smaller one. Or look for a division by "
        "zero, or the logarithm of zero.",
        name="training-turned-nan",
        numbers=numbers,
        when=lambda facts: facts.training.ending == "turned-nan",
    ),
    Line(
        "The [parameter:parameters] never moved, so the model learnt nothing.",
        speech="The parameters never moved, so the model learnt nothing. Check that the loop really takes "
        "its steps.",
        name="training-never-moved",
        when=lambda facts: facts.training.ending == "never-moved",
    ),
    Line(
        "The [loss:loss] went up, from {first_value} to {last_value}. Suspect steps that are too long.",
        speech="This training failed. The loss went up, from {first_value} to {last_value}. The usual cause "
        "is a learning rate that is too large.",
        name="training-rose",
        when=lambda facts: facts.training.ending == "rose",
    ),
    Line(
        "The [loss:loss] hardly changed: from {first_value} to {last_value}.",
        speech="The loss has hardly changed: it went from {first_value} to {last_value}. Either the model "
        "had little left to learn, or its steps were too few or too short, or it is stuck.",
        name="training-hardly-fell",
        when=lambda facts: facts.training.ending == "hardly-fell",
    ),
    Line(
        "The [loss:loss] was down to {lowest_value} at step {lowest_step}, but ends at {last_value}.",
        speech="The loss was down to {lowest_value} at step {lowest_step}, but it ends at {last_value}. A "
        "smaller learning rate, at least toward the end, may keep it down.",
        name="training-rebounded",
        when=lambda facts: facts.training.ending == "rebounded",
    ),
    Line(
        "The [loss:loss] went from {first_value} to {last_value}, and still jumps about.",
        speech="The loss went from {first_value} to {last_value}, but it still jumps about. A smaller "
        "learning rate may calm it.",
        name="training-restless",
        when=lambda facts: facts.training.ending == "restless",
    ),
    Line(
        "By step {steps} the [loss:loss] has fallen from {first_value} to {last_value}, and is still "
        "falling.",
        speech="By step {steps}, the loss has fallen from {first_value} to {last_value}, and it is still "
        "falling.",
        name="training-still-falling",
        when=lambda facts: facts.training.ending == "still-falling",
    ),
    Line(
        "By step {steps} the [loss:loss] has fallen from {first_value} to {last_value}, and levelled off.",
        speech="By step {steps}, the loss has fallen from {first_value} to {last_value}, and it has levelled "
        "off.",
        name="training-levelled-off",
    ),
    topic="ending",
)
ONE_OF_THE_RUNS = Line("Look at {label}.", speech="Let's look at {run}.", name="training-of-one")
FEW_PARAMETERS = Line(
    "Here is the [loss:loss] of a model, as its training met it.",
    speech="Let's look at the loss of a model, as its training met it.",
    name="few-parameters",
)
THE_PLANE = one_of(
    Line(
        "Its parameters never leave one plane, so that is where we look.",
        speech="But here the parameters never leave one flat plane. So we can draw that plane, by two "
        "directions in it.",
        name="path-in-a-plane",
        numbers=numbers,
        when=lambda facts: facts.training.recording.slice.share > 1 - 1e-6 or not facts.training.moves,
    ),
    Line(
        "So pick the two directions in which training moved most. They hold {share}% of the movement.",
        speech="So we pick the two directions in which the parameters moved most during training. Each is a "
        "mixture of all the parameters. Together they make a plane. <footprint> Here is the path of training "
        "in that plane. Measured by squared distances, it holds about {share} percent of the movement.",
        name="two-directions",
    ),
    topic="plane",
)
THE_SLICE = Line(
    "This is the [loss:loss] on that plane: only a slice of the whole landscape.",
    speech="Now we work out the loss at each point of that plane, and draw it as a height. <landscape> "
    "Remember that this is only a slice of the whole landscape. In all the other directions, it may look "
    "quite different.",
    name="the-slice",
)
THE_GAP = one_of(
    Line(
        "The path is not on the slice: at step {gap_step} its [loss:loss] is {true_value}, not "
        "{slice_value}.",
        speech="Notice that the path does not lie on the surface. The dotted line shows where it would be. "
        "<gap> At step {gap_step}, the true loss is {true_value}, where the slice has {slice_value}. That "
        "is because the parameters also move in directions that the slice leaves out.",
        name="the-gap",
        numbers=numbers,
        when=lambda facts: facts.training.has_a_gap,
    ),
    Line(
        "Here the path stays close to the slice, so the slice is a fair picture of its way.",
        speech="Here the path stays close to the surface all along. So this slice is a fair picture of the "
        "ground that it crossed.",
        name="no-gap",
    ),
    topic="gap",
)
NUMBERS = {"loss-value", "step-count"}


class Landscape(DescentScene):
    """A real model's training: its path at its true loss, over the slice that holds most of that path."""

    defaults = {
        "data": "digits",
        "model": "network",
        "hidden": 32,
        "optimizer": "adam",
        "eta": 0.01,
        "steps": 150,
    }
    needs_data = True
    reads = "training"
    compares = ("optimizer", "eta", "batch_size", "schedule", "start")
    models = ("linear", "logistic", "network", "polynomial", "penalized", "classes", "outputs")
    ignores = ("metric", "validation", "slider")
    figure = "slice"
    heading = Line("A real training run", name="heading.landscape")

    def comparisons(self, story: Story) -> Story:
        return on_a_slice(story)

    def layout(self, story: Story) -> Layout:
        if not story.facts.has_one_loss:
            return Layout({"both": row(LossByStep)}, below=[cards.names])
        return Layout(
            {"slice": row(LossSlice), "both": row(LossSlice, LossByStep, widths=(5, 3))}, below=[cards.names]
        )

    def script(self, story: Story) -> Script:
        if not story.facts.has_one_loss:
            yield from self.race_of_losses(story)
            return
        yield Line(
            "This model has {count} [parameter:parameters]. Its [loss:loss] has an axis for each.",
            speech="What does training look like for a real model? This one has {count} parameters. The "
            "landscape of its loss has a direction for each of them, and we can draw only two.",
            name="many-parameters",
            numbers=numbers,
            when=lambda facts: facts.training.recording.parameters > 2,
            otherwise=FEW_PARAMETERS,
            topic="parameters",
        )
        yield Beat(reveal={"loss-axes"}, seconds=1.5)
        if story.facts.training.recording.parameters > 2:
            yield THE_PLANE
            yield Beat(reveal={"footprint"}, seconds=2.5, rest=0.8)
            yield THE_SLICE
        yield Beat(reveal={"landscape"}, seconds=2.2, rest=0.6)
        yield from self.replay(story)
        if story.facts.training.moves and story.facts.training.recording.parameters > 2:
            yield Beat(THE_GAP, shot="slice", hide=NUMBERS)
            yield Beat(reveal={"shadow"}, camera=CameraMove(turn=-10), seconds=2)
            yield Beat(reveal={"gap"} if story.facts.training.has_a_gap else set(), rest=2)

    def short(self, story: Story) -> Script:
        if not story.facts.has_one_loss:
            yield from self.race_of_losses(story)
            return
        yield Line(
            "What does training look like? Here is a slice of the [loss:loss] of {count} parameters.",
            speech="What does training look like? The loss of this model depends on {count} parameters. We "
            "can draw only two directions, so this is a slice.",
            name="short-slice",
            numbers=numbers,
            when=lambda facts: facts.training.recording.parameters > 2,
            otherwise=FEW_PARAMETERS,
            topic="parameters",
        )
        yield Beat(reveal={"loss-axes", "landscape"}, seconds=2.2, rest=0.6)
        yield from self.replay(story)

    def race_of_losses(self, story: Story) -> Script:
        yield Line(
            "Each curve is one training run: its [loss:loss] at each step.",
            speech="Let's compare some training runs. Each curve shows the loss of one, step by step.",
            name="race-of-losses",
        )
        yield Beat(reveal={"history", "loss"}, seconds=1.2)
        yield Beat(to_step=story.steps, seconds=7)
        yield from self.endings(story)

    def replay(self, story: Story) -> Script:
        yield Line(
            "Here is the training, step by step. Its height is the true [loss:loss].",
            speech="Now let's replay the training. We draw each step at the height of its true loss. The "
            "chart shows that same loss, step by step.",
            name="true-heights",
        )
        yield Beat(shot="both")
        yield Beat(reveal={"ball", "history", "loss", *NUMBERS}, seconds=0.8)
        yield Beat(to_step=-(-story.steps // 6), seconds=5)
        yield Beat(to_step=story.steps, seconds=5)
        yield from self.endings(story)

    def endings(self, story: Story) -> Script:
        for each in story.each:
            others = {f"past:{other.index}" for other in story.each if other is not each}
            if others:
                yield Beat(ONE_OF_THE_RUNS, id=f"run-{each.index + 1}", run=each.index)
                yield Beat(reveal=others, hide={f"past:{each.index}"}, seconds=0.5)
            yield Beat(
                ENDING, id=f"ending-{each.index + 1}" if others else "ending", run=each.index, rest=0.6
            )
        if story.compares:
            yield Beat(hide=others, seconds=0.5)
