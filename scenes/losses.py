from dataclasses import replace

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

    defaults = {"data": "three-points", "steps": 0, "scale": "none"}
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
    figure = "candidates"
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
            "Our [data:data]: {all_rows} {examples}. From {features}, we predict {target}.",
            speech="It takes four things for a machine to learn. The first is data: here, {all_rows} "
            "{examples}. For each one we know the {feature_count:feature|features}, {x}, which we "
            "predict from: {features}. And we know the target, {y}, which we want to predict: "
            "{target}. Learning from examples whose answers are known is called supervised learning. "
            "Looking for patterns with no answers given is unsupervised. When the answer is a "
            "number, as here, the task is regression. When it is a category, the task is "
            "classification.",
            name="part-data",
            teaches="subject",
            otherwise=Line(
                "Learning starts from [data:data]: our {all_rows} {examples}.",
                speech="It takes four things for a machine to learn. The first is the data, our {all_rows} "
                "{examples}.",
                name="part-data-again",
            ),
        )
        yield Beat(page="parts", reveal={"data"}, rest=0.4)
        yield one_of(
            Line(
                "The [parameter:model] is a line, {model}. This is linear regression.",
                speech="The second is a model. Ours is a straight line: the prediction, {y_hat}, is "
                "{weighted_sum}. It has two parameters that we can adjust: the intercept, {theta_0}, "
                "and the slope, {theta_1}. Fitting such a line is called linear regression.",
                name="part-model-line",
                when=lambda facts: facts.features == 1 and facts.run.coordinates.intercept != "none",
                teaches="model",
            ),
            Line(
                "The [parameter:model] of linear regression: {model}.",
                speech="The second is a model. In linear regression the prediction, {y_hat}, is "
                "{weighted_sum}. What we can adjust in it, we call its parameters.",
                name="part-model",
            ),
            topic="part-model",
        )
        yield Beat(reveal={"model"}, rest=0.4)
        yield Line(
            "A [loss:loss] function says in one number how wrong the model is.",
            speech="The third is a loss function, which says in one number how far the predictions are from "
            "the truth. Books have several names for it, such as cost function and objective "
            "function.",
            name="part-loss",
        )
        yield Beat(reveal={"loss"}, rest=0.4)
        yield Line(
            "An [gradient:optimizer] adjusts the parameters to make the [loss:loss] smaller.",
            speech="And the last is an optimizer, which keeps adjusting the parameters to make the loss "
            "smaller. Ours will be gradient descent.",
            name="part-optimizer",
        )
        yield Beat(reveal={"optimizer"}, rest=0.4)

        numbers = Residuals.numbers
        yield Line(
            "Each [data:point] is {one_example}.",
            speech="Here is the data. Each point is {one_example}, and the vertical axis shows {target}.",
            name="each-point",
        )
        yield Beat(id="each-point", page="table", reveal={"chosen", "wide"}, seconds=INSTANT, numbered=False)
        yield Beat(reveal={"data"}, rest=0.5)
        yield from replace(story, taught=story.taught | {"model"}).the_model()
        yield one_of(
            Line(
                "Each {theta} gives another [parameter:line]. Which one predicts {target} best?",
                speech="Each choice of {theta} gives a different line. Which one predicts {target} best? We "
                "need a way to score them.",
                name="rivals-line",
                numbers=numbers,
                when=lambda facts: facts.features == 1,
            ),
            Line(
                "Each {theta} gives another [parameter:plane]. Which one predicts {target} best?",
                speech="Each choice of {theta} gives a different plane. Which one predicts {target} best? "
                "We need a way to score them.",
                name="rivals-plane",
            ),
        )
        yield Beat(reveal={"candidates"}, seconds=1.8, rest=0.7)
        yield Line(
            "Take {theta} = {chosen}. A [residual:residual] is the true {y} minus the prediction {y_hat}.",
            speech="Let's score one of them, with {at_chosen}. <residuals> For each {example}, take the "
            "true value, minus the prediction. That difference is called the residual. <table> In "
            "the first case in this table, the true value is about {true}, and the prediction about "
            "{predicted}. So the residual is about {miss}.",
            name="score-one",
            numbers=numbers,
            teaches="residual",
            otherwise=Line(
                "Take {theta} = {chosen}, and list its [residual:residuals].",
                speech="Let's score one of them, with {at_chosen}. <residuals> Here are its residuals.",
                name="score-one-again",
            ),
        )
        yield Beat(hide={"candidates", "pivot"}, reveal={"model"})
        yield Beat(reveal={"residuals"})
        yield Beat(shot="table", reveal={"table", "signed"}, rest=2)
        yield Line(
            "A plain sum will not do: positive and negative [residual:residuals] cancel.",
            speech="Could we simply add them up? No: positive and negative residuals cancel, so a poor fit "
            "could still have a sum near zero.",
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
            "Drop the signs, and every [residual:residual] counts.",
            speech="One cure is to drop the signs, and take absolute values. Then every residual counts.",
            name="absolute-total",
            numbers=numbers,
        )
        yield Beat(reveal={"absolute"}, rest=1.5)
        yield Line(
            "Or square them: twice the miss costs four times as much.",
            speech="Another is to square them. That removes the signs too, and it punishes large misses: "
            "one that is twice as large costs four times as much. The price is that a single outlier "
            "can pull the whole fit its way.",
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
                "Our [loss:loss] is the {loss_name}. For this fit it is {mean_square}.",
                speech="As our loss we take the mean squared error, which is the usual choice. For this "
                "fit, it is about {rough_mean_square}. The smaller it is, the better the fit.",
                name="our-loss-mse",
                numbers=numbers,
                when=story.run.trace.loss_name == "mse",
            ),
            Line(
                "Our [loss:loss] will be {loss_name}. The smaller it is, the better the fit.",
                speech="As our loss we will take {loss_name}. The smaller it is, the better the fit.",
                name="our-loss",
            ),
            teaches="loss",
        )
        yield Beat(id="our-loss", numbered=False, rest=0.5)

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
            speech="Each loss has its own best fit, at its lowest point. We want the lowest point of ours. "
            "So how do we find it?",
            name="lowest-is-best",
        )
        yield Beat(reveal={"settled", "minimum"}, seconds=1.5, rest=1)

    def short(self, story: Story) -> Script:
        yield Beat(story.question, page="table", reveal={"chosen", "wide"}, seconds=INSTANT)
        yield Beat(reveal={"data"})
        yield Line(
            "Square each miss. Their mean scores the fit: the [loss:loss].",
            speech="To score a fit, take each miss, and square it. The mean of those squares is the loss.",
            name="short-residuals",
        )
        yield Beat(reveal={"model"})
        yield Beat(reveal={"residuals"})
        yield Beat(reveal={"squares"}, seconds=1.5)
        yield Line(
            "The best fit is the one with the lowest [loss:loss].",
            speech="Now move the fit, and watch that score change. The best fit is the one with the lowest "
            "loss.",
            name="short-lowest",
        )
        yield Beat(
            page="sweep", reveal={"first", "wide", "data", "model", "residuals", "loss-axes"}, seconds=INSTANT
        )
        yield Beat(reveal={"traced"}, seconds=4)
        yield Beat(reveal={"settled", "minimum"}, seconds=1.5)
