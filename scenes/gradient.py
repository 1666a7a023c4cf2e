from gdviz.kit import (
    Beat,
    CameraMove,
    ContourMap,
    CutBowl,
    CutTerrain,
    Derivation,
    DescentScene,
    FirstCut,
    GradientMap,
    Layout,
    Line,
    Prediction,
    Pseudocode,
    Script,
    SecondCut,
    Story,
    column,
    one_of,
    row,
)

TWO_PARAMETERS = Line(
    "With two parameters the [loss:loss] is a surface. Which way is steepest?",
    speech="With two parameters, the loss is a surface. <ball> From this point we could go in any "
    "direction. Which one is steepest?",
    name="two-parameters",
)


class Gradient(DescentScene):
    """Two slopes make the gradient; then its formula, and the loop as pseudocode."""

    defaults = {"data": "plane", "start": (-45, 35)}
    parameters = (2,)
    compares = False
    ignores = ("path", "batch_size", "order", "seed")
    figure = "gradient"
    heading = Line("The gradient: one derivative for each parameter", name="heading.gradient")

    def layout(self, story: Story) -> dict[str, Layout]:
        cut = CutBowl if story.has_data else CutTerrain
        return {
            "cuts": Layout(
                {
                    "alone": cut,
                    "first": row(cut, FirstCut, widths=(5, 4)),
                    "both": row(cut, column(FirstCut, SecondCut), widths=(5, 4)),
                }
            ),
            "arrow": Layout(GradientMap),
            "formula": Layout(Derivation),
            "loop": Layout(row(Pseudocode, ContourMap)),
        }

    def script(self, story: Story) -> Script:
        yield from story.introduction()
        yield TWO_PARAMETERS
        yield Beat(page="cuts", reveal={"loss-axes", "landscape"}, seconds=1.4)
        yield Beat(reveal={"contours", "ball"})
        yield Line(
            "Hold {second} still and vary {first}: that cuts out a curve.",
            speech="Let's hold {second} still, and vary only {first}. "
            "<cut-0> That cuts a curve out of the surface.",
            name="cut-first",
        )
        yield Beat(reveal={"slice-0"}, seconds=1.4)
        yield Beat(shot="first")
        yield Beat(travel=("slice-0", "cut-0"), reveal={"cut-0"}, seconds=1.4)
        yield Line(
            "The steepness of that curve is called a [gradient:partial derivative].",
            speech="Nudge {first} a little, and see how much the loss changes. That steepness is called the "
            "partial derivative with respect to {first}.",
            name="partial-first",
        )
        yield Beat(reveal={"partial-0"}, rest=1)
        yield Line(
            "Cut along {second}, and there is a second partial derivative.",
            speech="Now we cut the other way, and vary only {second}. "
            "<partial-1> That gives us the other partial derivative.",
            name="cut-second",
        )
        yield Beat(shot="both")
        yield Beat(reveal={"slice-1"}, seconds=1.2)
        yield Beat(travel=("slice-1", "cut-1"), reveal={"cut-1"}, seconds=1.4)
        yield Beat(reveal={"partial-1"}, rest=1.5)
        yield Line(
            "From above, each level curve joins points of equal [loss:loss].",
            speech="Seen from above, the surface is a map. "
            "Each level curve joins points that have the same loss.",
            name="from-above",
        )
        yield Beat(shot="alone", reveal={"minimum"})
        yield Beat(camera=CameraMove(rise=1), seconds=2.4)

        yield Line(
            "Draw each partial derivative as an arrow along its own axis.",
            speech="Let's put our two partial derivatives on this map. <components> We draw each one as an "
            "arrow along its own axis.",
            name="components",
            when=lambda facts: not facts.run.starts_at_minimum,
            otherwise=story.downhill,
        )
        yield Beat(page="arrow", reveal={"loss-axes", "contours", "minimum", "ball"})
        if story.run.starts_at_minimum:
            yield Beat(reveal={"uphill"}, seconds=1.3)
        else:
            yield Beat(reveal={"components"}, seconds=1.3)
            yield Line(
                "Together they make the [gradient:gradient], {nabla}. It points uphill.",
                speech="Add the two arrows, and you get the gradient. It points the steepest way uphill.",
                name="uphill",
                teaches="gradient",
                otherwise=Line(
                    "As before, downhill is against the [gradient:gradient].",
                    speech="Remember that the gradient points uphill, so we go the other way.",
                    name="arrow-again",
                ),
            )
            yield Beat(reveal={"uphill"}, seconds=1.3)
            yield Line(
                "Turn it round, and it points downhill.",
                speech="But we want to go down. So we turn it round, and now it points downhill.",
                name="turn-round",
                when=lambda facts: facts.gradient_shows_the_way,
                otherwise=Line(
                    "Here the ground has a corner, and against the [gradient:gradient] is not downhill.",
                    speech="Here the ground has a corner, so going against the gradient does not take us "
                    "downhill.",
                    name="corner",
                ),
            )
            yield Beat(reveal={"turned"}, seconds=1.8, rest=1)

        yield one_of(
            Line(
                "To compute it, start from the model and its [loss:loss].",
                speech="How do we compute it? We start from the model. "
                "<line-loss> From that, we write down the loss.",
                name="formula-loss",
                when=story.has_data,
            ),
            Line(
                "The [gradient:gradient] lists the two partial derivatives.",
                speech="As a formula, the gradient is just the list of the two partial derivatives.",
                name="formula-function",
            ),
        )
        yield Beat(page="formula", reveal={"line-model"})
        yield Beat(reveal={"line-loss"}, seconds=1.4, rest=1.5)
        yield one_of(
            Line(
                "Each is −2 times the mean of [residual:residual] × [data:feature].",
                speech="Nudge a weight, and each prediction moves by its feature times the nudge. Its "
                "residual moves as much the other way, and the derivative of a square is twice the "
                "thing that is squared. So each partial derivative is minus two times the mean of "
                "residual times feature.",
                name="formula-of-mse",
                when=story.run.trace.loss_name == "mse",
            ),
            Line(
                "Each {example} pulls through its [residual:residual] and its [data:features].",
                speech="Then we differentiate. Each {example} contributes, through its residual and its "
                "features.",
                name="formula-partial",
                when=story.has_data,
            ),
            Line(
                "For each, vary one variable and hold the other still.",
                speech="To find each one, we vary one variable, and hold the other still.",
                name="formula-each",
            ),
            topic="formula-partial" if story.has_data else "",
        )
        yield Beat(reveal={"line-partial"}, seconds=2, rest=3)
        yield one_of(
            Line(
                "For our {rows} {examples} that gives {partial_1} and {partial_2}, as we saw.",
                speech="For our {rows} {examples}, that gives about {partial_1} for {first}, and about "
                "{partial_2} for {second}. Those are the steepnesses of our two cuts.",
                name="formula-gradient",
                numbers={
                    f"partial_{axis + 1}": story.notation.rough(value, "gradient", 3)
                    for axis, value in enumerate(story.run.slope(0))
                },
                when=story.has_data,
            ),
            Line(
                "At our point, these are the two slopes that we saw.",
                speech="Put in our point, and out come the two slopes that we saw.",
                name="formula-here",
            ),
        )
        yield Beat(reveal={"line-gradient"}, rest=1.5)

        yield Line(
            "The whole method: find the [gradient:gradient], step against it, repeat.",
            speech="And here is the whole method. <downhill> Find the gradient. "
            "<steps> Take a step against it, and repeat.",
            name="loop",
            teaches="rule",
            when=lambda facts: facts.all_are_plain,
            otherwise=Line(
                "The same method: find the [gradient:gradient], step against it, repeat.",
                speech="The method is the same as before. <downhill> Find the gradient. <steps> Take a step "
                "against it, and repeat.",
                name="loop-again",
                when=lambda facts: facts.all_are_plain,
                otherwise=story.rule,
            ),
        )
        numbers = {"position", "loss-value", "step-count"}
        yield Beat(page="loop", reveal={"code", "loss-axes", "contours", "minimum", "ball", *numbers})
        yield Beat(reveal={"downhill"}, seconds=2)
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.6)
        yield Beat(story.habit, to_step=story.steps, hide={"downhill"} if story.framing.any_jumps else set())
        yield from story.conclusion()
        yield from Prediction(story).on_a_page()

    def short(self, story: Story) -> Script:
        yield TWO_PARAMETERS
        yield Beat(page="cuts", reveal={"loss-axes", "landscape"}, seconds=1.4)
        yield Beat(reveal={"contours", "ball"})
        yield Line(
            "Measure the steepness along each parameter.",
            speech="Cut the surface along each parameter, and measure how steep each cut is.",
            name="short-cuts",
        )
        yield Beat(reveal={"slice-0"}, seconds=1.4)
        yield Beat(reveal={"slice-1"}, seconds=1.4)
        yield Beat(story.downhill, page="arrow", reveal={"loss-axes", "contours", "minimum", "ball"})
        yield Beat(reveal={"components"}, seconds=1.3)
        yield Beat(reveal={"uphill"}, seconds=1.3)
        yield Beat(reveal={"turned"}, seconds=1.8)
