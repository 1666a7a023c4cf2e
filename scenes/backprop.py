from collections.abc import Iterator

from gdviz.kit import (
    Backpropagation,
    Beat,
    DecisionMap,
    DescentScene,
    FittedCurve,
    Layout,
    LossByStep,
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
    heading = "backprop"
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
        fit = FittedCurve if story.shape == "line" else DecisionMap
        training = row(fit, LossByStep, widths=(5, 4)) if story.has_a_picture_of_the_fit else row(LossByStep)
        return {"row": Layout(shots), "training": Layout(training)}

    def script(self, story: Story) -> Iterator[Beat]:
        worked = Backpropagation(story)
        unit, others = worked.chosen[0], worked.other_units

        def work(part: str, say: str | None = None) -> Beat:
            return Beat(say=say, reveal={part}, quote=worked.quotes(part), seconds=1.7, rest=0.6)

        yield Beat(page="row", say="one-row-through", reveal={"units", "loss-axes"})
        yield Beat(reveal={"row"})
        yield Beat(say="forward-sum", shot="working")
        yield work(f"sum-{unit}")
        yield work(f"activation-{unit}", "forward-activation")
        for other in others:
            yield work(f"sum-{other}", "forward-others" if other == others[0] else None)
            yield work(f"activation-{other}")
        yield work("score", "forward-output")
        yield work("output")
        yield work("row-loss", "forward-loss")
        yield work("chain", "chain")
        for part in ("back-output", "back-score", "back-activation"):
            yield work(part, part)
        yield work(f"back-sum-{unit}", "back-sum")
        yield work("back-weight", "back-weight")
        yield work("new-weight", "weight-step")
        for other in others:
            yield work(f"back-sum-{other}", "back-others" if other == others[0] else None)
        yield Beat(say="all-slopes", shot="slopes")
        yield Beat(reveal={"table"}, rest=1.5)
        yield Beat(say="all-step", shot="steps", rest=1.5)
        yield Beat(say="row-improves", quote=worked.outcome, rest=0.5)

        shown = {
            "data",
            "held-out",
            "model",
            "field",
            "score",
            "held-out-score",
            "accuracy",
            "history",
            "loss",
        }
        yield Beat(page="training", say="repeat-rows", reveal=shown, seconds=1.2)
        yield Beat(to_step=story.steps, seconds=4.5, rest=0.8)
