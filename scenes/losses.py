from gdviz.kit import (
    AbsoluteSweep,
    Beat,
    DescentScene,
    FittedPlane,
    FourParts,
    Layout,
    Line,
    Residuals,
    Script,
    SquaredSweep,
    Story,
    TouringLine,
    column,
    one_of,
    row,
)

INSTANT = 0.01


class Losses(DescentScene):
    """Data, model, loss and optimizer; residuals, and why they are made absolute or squared."""

    defaults = {"data": "three-points", "steps": 0}
    features = (1, 2)
    needs_data = True
    compares = False
    ignores = (
        "path",
        "optimizer",
        "eta",
        "schedule",
        "steps",
        "epochs",
        "batch_size",
        "order",
        "seed",
        "metric",
        "stop_loss",
        "stop_change",
        "stop_gradient",
    )
    figure = "fit"
    heading = Line("What makes one fit better than another?", name="heading.losses")

    def layout(self, story: Story) -> dict[str, Layout]:
        candidates = story.facts.candidates
        fit = TouringLine if story.framing.shape == "line" else FittedPlane
        first, last = candidates.sweep
        return {
            "parts": Layout(FourParts),
            "table": Layout(
                {"fit": fit, "table": row(fit, Residuals, widths=(4, 5))},
                tour=[("chosen", candidates.chosen)],
            ),
            "sweep": Layout(
                row(fit, column(AbsoluteSweep, SquaredSweep)),
                tour=[("first", first), ("traced", last), ("settled", candidates.lowest(1))],
            ),
        }

    def script(self, story: Story) -> Script:
        yield Line(
            "How does a machine learn? It starts from [data:data].",
            speech="It takes four things for a machine to learn. "
            "The first is data: examples for which we know the answer.",
            name="part-data",
        )
        yield Beat(page="parts", reveal={"data"}, rest=0.4)
        yield Line(
            "A [parameter:model] predicts {y} from {x}, using parameters {theta}.",
            speech="The second is a model, which predicts {y} from {x}. "
            "It has parameters that we can adjust, and we call them {theta}.",
            name="part-model",
        )
        yield Beat(reveal={"model"}, rest=0.4)
        yield Line(
            "A [loss:loss] says in one number how wrong it is.",
            speech="The third is a loss, which says in one number how wrong the model is.",
            name="part-loss",
        )
        yield Beat(reveal={"loss"}, rest=0.4)
        yield Line(
            "An [gradient:optimizer] changes {theta} to make the [loss:loss] smaller.",
            speech="And the last is an optimizer, which keeps changing the parameters to make the loss "
            "smaller.",
            name="part-optimizer",
        )
        yield Beat(reveal={"optimizer"}, rest=0.4)

        numbers = Residuals.numbers(story)
        yield one_of(
            Line(
                "Each {theta} gives another [parameter:line], {model}. Which one is best?",
                speech="Here is our data. <candidates> Each choice of {theta} gives a different line. "
                "Which one is best?",
                name="rivals-line",
                numbers=numbers,
                when=lambda facts: facts.features == 1,
            ),
            Line(
                "Each {theta} gives another [parameter:plane]. Which one is best?",
                speech="Here is our data. <candidates> Each choice of {theta} gives a different plane. "
                "Which one is best?",
                name="rivals-plane",
            ),
        )
        yield Beat(page="table", reveal={"chosen", "wide"}, seconds=INSTANT)
        yield Beat(reveal={"data"})
        yield Beat(reveal={"candidates"}, seconds=1.8, rest=0.7)
        yield Line(
            "Take {theta} = {chosen}. A [residual:residual] is {y} minus the prediction {y_hat}.",
            speech="Let's score one of them, with {at_chosen}. <residuals> At each point, we take the true "
            "value minus the prediction. <table> That difference is called the residual.",
            name="score-one",
            numbers=numbers,
        )
        yield Beat(hide={"candidates"}, reveal={"model"})
        yield Beat(reveal={"residuals"})
        yield Beat(shot="table", reveal={"table", "signed"}, rest=2)
        yield Line(
            "With their signs the misses cancel: they add up to just {sum}.",
            speech="Could we simply add them up? "
            "No: the positive and negative misses cancel, and their sum is only {sum}.",
            name="sum-cancels",
            topic="sum",
            numbers=numbers,
            when=lambda facts: facts.candidates.residuals_cancel,
            otherwise=Line(
                "A plain sum will not do: misses above and below would cancel.",
                speech="Could we simply add them up? "
                "No, because misses above and below would cancel each other.",
                name="sum-could-cancel",
            ),
        )
        yield Beat(reveal={"sum"}, rest=1)
        yield Line(
            "Drop the signs, and every miss counts: they add up to {total}.",
            speech="One cure is to drop the signs. Then every miss counts, and they add up to {total}.",
            name="absolute-total",
            numbers=numbers,
        )
        yield Beat(reveal={"absolute"}, rest=1.5)
        yield Line(
            "Or square them: twice the miss costs four times as much.",
            speech="Another is to square them. Now a miss that is twice as large costs four times as much.",
            name="squared",
        )
        yield Beat(reveal={"squared", "squares"}, seconds=1.5, rest=1.5)
        yield Line(
            "Mean absolute error, {absolute_name}, and mean squared error, {squared_name}.",
            speech="Take the average of each column, and we have two ways to score a fit: the mean absolute "
            "error, and the mean squared error.",
            name="means",
            numbers=numbers,
        )
        yield Beat(reveal={"mean", "mean-square"}, seconds=1.8, rest=1.5)

        yield one_of(
            Line(
                "Now vary {swept}. Each [loss:loss] draws its own curve.",
                speech="Now let's vary {swept}. "
                "<traced> As the fit moves, each loss draws a curve of its own.",
                name="sweep",
                numbers=numbers,
                when=lambda facts: facts.parameters == 1,
            ),
            Line(
                "Vary {swept}, and hold the rest still. Each [loss:loss] draws a curve.",
                speech="Now let's vary {swept}, and hold everything else still. "
                "<traced> As the fit moves, each loss draws a curve of its own.",
                name="sweep-one",
            ),
        )
        yield Beat(
            page="sweep", reveal={"first", "wide", "data", "model", "residuals", "loss-axes"}, seconds=INSTANT
        )
        yield Beat(seconds=1.3)
        yield Beat(reveal={"traced"}, seconds=5)
        yield Line(
            "The best fit is where the [loss:loss] is lowest. How do we find it?",
            speech="The best fit is where the loss is lowest. So how do we find that point?",
            name="lowest-is-best",
        )
        yield Beat(reveal={"settled", "minimum"}, seconds=1.5, rest=1)
