from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    DecisionMap,
    DescentScene,
    FittedCurve,
    Layout,
    LogLossCurve,
    LossByStep,
    Prediction,
    ScoreCurve,
    Slot,
    Story,
    cards,
    row,
)


class Logistic(DescentScene):
    """Two classes. A sigmoid turns a score into a probability, and the log-loss moves the boundary."""

    defaults = {"data": "two-classes", "model": "logistic"}
    needs_data = True
    models = ("logistic", "polynomial", "penalized")
    heading = "logistic"
    predicts = True
    starts_askew = True

    def layout(self, story: Story) -> Layout:
        scores = Slot(ScoreCurve, 0)
        features = len(story.run.data.x_names)
        kind = {1: FittedCurve, 2: DecisionMap}.get(features)
        first, every = (Slot(kind, 0), Slot(kind)) if kind else (scores, scores)
        shots = {
            "data": row(first),
            "scores": row(first, scores) if kind else row(scores),
            "costs": row(first, Slot(LogLossCurve, 0)),
            "losses": row(every, LossByStep, widths=(5, 4)),
            "end": row(every),
        }
        return Layout(shots, below=[cards.legend])

    def script(self, story: Story) -> Iterator[Beat]:
        has_a_picture = story.has_a_picture_of_the_fit
        yield Beat(
            say="two-classes",
            reveal={"data", "held-out"} | (set() if has_a_picture else {"scores"}),
            seconds=1.5,
        )
        yield Beat(say="score", shot="scores" if has_a_picture else None)
        yield Beat(reveal={"scores"}, seconds=1.5)
        yield Beat(reveal={"example"})
        yield Beat(say="sigmoid", reveal={"bent"}, seconds=2.2, rest=1)
        if len(story.run.data.x_names) == 2:
            yield Beat(say="field", reveal={"field"}, seconds=1.4)
        yield Beat(reveal={"model"}, rest=1)
        yield Beat(say="log-loss", shot="costs")
        yield Beat(reveal={"costs"}, seconds=1.6, rest=0.8)
        yield Beat(say="why-log-loss", reveal={"squared"}, seconds=1.4, rest=0.8)
        yield Beat(say="boundary-moves", hide={"example"}, reveal={"score", "held-out-score", "accuracy"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.4)
        yield Beat(say="falling" if story.habit == "shrinking" else story.habit, shot="losses")
        yield Beat(reveal={"history", "loss"}, seconds=0.6)
        yield Beat(to_step=story.steps, seconds=5)
        is_free = story.run.trace.degree > 2 and not (
            story.run.trace.l1 or story.run.trace.l2 or story.compares
        )
        # There, getting nearer to the minimum would only overfit more.
        yield from [Beat(say="ends")] if is_free and story.verdict == "not-there" else story.conclusion()
        if not story.compares:
            yield Beat(say="accuracy-held-out", shot="end")
            yield Beat(reveal={"equation"}, rest=1)
        if is_free and not story.run.trace.held_out:
            yield Beat(say="may-overfit", rest=0.5)
        yield from Prediction(story).beats(shot="end" if story.compares else None)
