from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    DecisionMap,
    DescentScene,
    FittedCurve,
    Layout,
    LossByStep,
    NetworkDiagram,
    Prediction,
    Story,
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
    heading = "network"
    predicts = True
    starts_askew = True

    def comparisons(self, story: Story) -> dict[str, Story | None]:
        return {"network": story, "line": straight_boundary(story)}

    def layout(self, story: Story) -> dict[str, Layout]:
        fit = FittedCurve if story.shape == "line" else DecisionMap
        shots = {
            "units": row(fit, NetworkDiagram, widths=(5, 4)),
            "losses": row(fit, LossByStep, widths=(5, 4)),
        }
        if not story.has_a_picture_of_the_fit:
            shots = {"units": row(NetworkDiagram), "losses": row(NetworkDiagram, LossByStep)}
        return {"line": Layout(DecisionMap), "network": Layout(shots)}

    def script(self, story: Story) -> Iterator[Beat]:
        has_lines = "line" in self.layouts
        if has_lines:
            line = self.story_of("line")
            yield Beat(page="line", say="try-boundary", reveal=DATA, seconds=1.5)
            yield Beat(reveal={"model", "field", *SCORES})
            yield Beat(to_step=line.steps, seconds=3)
            yield Beat(say="no-line", rest=0.6)
        yield Beat(page="network", say="hidden-units", reveal=DATA, seconds=INSTANT if has_lines else 1.2)
        yield Beat(seconds=1.1)
        yield Beat(reveal={"units"}, seconds=1.4)
        yield Beat(say="unit", reveal={"links"}, seconds=1.8)
        yield Beat(reveal={"activation"}, seconds=1.2)
        if has_lines:
            yield Beat(say="one-unit", reveal={"one-unit"}, seconds=1.2, rest=0.8)
            yield Beat(say="unit-lines", hide={"one-unit"}, reveal={"unit-lines"}, seconds=2.4, rest=0.6)
        yield Beat(say="combine", hide={"activation"}, reveal={"field", "model", *SCORES}, seconds=1.4)
        yield Beat(
            say="weights-learn" if story.steps else None,
            shot=None if story.has_a_picture_of_the_fit else "losses",
        )
        yield Beat(reveal={"history", "loss"}, seconds=0.4)
        yield Beat(to_step=story.steps // 8, seconds=6)
        yield Beat(
            say="reshaping" if has_lines and story.steps else story.habit, to_step=story.steps, seconds=6
        )
        yield Beat(say=story.verdict, shot="losses", rest=0.6)
        if story.run.problem.model.classifies:
            yield Beat(say="accuracy-held-out", hide={"unit-lines"}, rest=1)
        if story.steps and not story.run.trace.held_out:
            yield Beat(say="may-overfit")
        if (prediction := Prediction(story)).asked:
            yield from prediction.beats()
