from gdviz.kit import (
    Beat,
    DecisionMap,
    DescentScene,
    FittedCurve,
    Layout,
    Line,
    LogLossCurve,
    LossByStep,
    Prediction,
    ScoreCurve,
    Script,
    Slot,
    Story,
    cards,
    one_of,
    row,
)


class Logistic(DescentScene):
    """Two classes. A sigmoid turns a score into a probability, and the log-loss moves the boundary."""

    defaults = {"data": "two-classes", "model": "logistic"}
    needs_data = True
    models = ("logistic", "polynomial", "penalized")
    figure = "fit"
    heading = Line("Logistic regression", name="heading.logistic")
    predicts = True
    starts_askew = True

    def layout(self, story: Story) -> Layout:
        scores = Slot(ScoreCurve, 0)
        kind = {1: FittedCurve, 2: DecisionMap}.get(story.facts.features)
        first, every = (Slot(kind, 0), Slot(kind)) if kind else (scores, scores)
        shots = {
            "data": row(first),
            "scores": row(first, scores) if kind else row(scores),
            "costs": row(first, Slot(LogLossCurve, 0)),
            "losses": row(every, LossByStep, widths=(5, 4)),
            "end": row(every),
        }
        return Layout(shots, below=[cards.legend])

    def script(self, story: Story) -> Script:
        has_a_picture = story.framing.has_a_picture_of_the_fit
        yield Line(
            "Each row is in one of two classes. Can its inputs tell us which?",
            speech="Here each example belongs to one of two classes, which we call zero and one. "
            "Can we tell the class from the inputs?",
            name="two-classes",
        )
        yield Beat(reveal={"data", "held-out"} | (set() if has_a_picture else {"scores"}), seconds=1.5)
        yield Line(
            "Guess some [parameter:weights]. The weighted sum of a row's inputs is its score {z}.",
            speech="We start as in regression, with a guess at some weights. "
            "<scores?> The weighted sum of its inputs gives each row a score, which can be any number.",
            name="score",
            when=lambda facts: facts.run.trace.degree == 1,
            otherwise=Line(
                "A weighted sum of the inputs' powers, up to degree {degree}, gives each row a score {z}.",
                speech="So that the boundary can bend, we use the powers and products of the inputs, up to "
                "degree {degree}, with a guess at their weights. "
                "<scores?> Their weighted sum gives each row a score.",
                name="score-of-powers",
            ),
        )
        yield Beat(shot="scores" if has_a_picture else None)
        yield Beat(reveal={"scores"}, seconds=1.5)
        yield Beat(reveal={"example"})
        yield Line(
            "In logistic regression, a sigmoid bends {z} into the probability that {positive}.",
            speech="But we want a probability. "
            "<bent> So we bend that line through a sigmoid, which keeps it between zero and one. "
            "We read the result as the probability that {positive}. This is logistic regression.",
            name="sigmoid",
        )
        yield Beat(reveal={"bent"}, seconds=2.2, rest=1)
        if story.facts.features == 2:
            yield one_of(
                Line(
                    "Colour shows that probability everywhere. On the [parameter:boundary] it is ½.",
                    speech="Let's colour every place by that probability. <model> The boundary is where it "
                    "is one half. On each side, the model bets on a different class.",
                    name="field",
                    when=lambda facts: facts.first_scores.min() < 0 < facts.first_scores.max(),
                ),
                Line(
                    "Colour will show that probability. At the start it is ½ for every row.",
                    speech="We will colour every place by that probability. "
                    "At the start it is one half for every row, so the model has no opinion yet.",
                    name="field-even",
                    when=lambda facts: not facts.first_scores.any(),
                ),
                Line(
                    "Colour shows that probability everywhere.",
                    speech="Let's colour every place by that probability.",
                    name="field-plainly",
                ),
                topic="field",
            )
            yield Beat(reveal={"field"}, seconds=1.4)
        yield Beat(reveal={"model"}, rest=1)
        yield Line(
            "A row pays −ln {p}, where {p} is the probability given to its true class.",
            speech="How wrong is the model? For each row, take the probability that it gives to the true "
            "class. <costs> The row pays minus the logarithm of that probability.",
            name="log-loss",
        )
        yield Beat(shot="costs")
        yield Beat(reveal={"costs"}, seconds=1.6, rest=0.8)
        yield Line(
            "Sure and wrong costs dearly. A squared error would never charge over 1.",
            speech="Being sure and wrong costs a great deal, and so it pulls hard on the weights. "
            "A squared error would never charge more than one.",
            name="why-log-loss",
        )
        yield Beat(reveal={"squared"}, seconds=1.4, rest=0.8)
        yield Line(
            "Descend their mean, the [loss:log-loss], and the [parameter:boundary] moves into place.",
            speech="The mean of those costs is the log-loss, and we descend it like any other. "
            "<steps?> Watch the boundary move into place.",
            name="boundary-moves",
            when=lambda facts: (
                facts.classifies_better and facts.features == 2 and facts.ends_lower and not facts.compares
            ),
            otherwise=Line(
                "Their mean is the [loss:log-loss], for the descent to lower.",
                speech="The mean of those costs is the log-loss. Gradient descent treats it like any other.",
                name="descend-log-loss",
            ),
        )
        yield Beat(hide={"example"}, reveal={"score", "held-out-score", "accuracy"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.4)
        # The ground that flattens is not in this picture.
        yield Beat(story.falling if story.says(story.habit) == "shrinking" else story.habit, shot="losses")
        yield Beat(reveal={"history", "loss"}, seconds=0.6)
        yield Beat(to_step=story.steps, seconds=5)
        is_free = story.run.trace.degree > 2 and not (story.facts.is_penalized or story.compares)
        # There, getting nearer to the minimum would only overfit more.
        yield from (
            [Beat(story.last_numbers)]
            if is_free and story.facts.ending == "not-there"
            else story.conclusion()
        )
        if not story.compares:
            yield Beat(story.accuracy, shot="end")
            yield Beat(reveal={"equation"}, rest=1)
        if is_free and not story.run.trace.held_out:
            yield Beat(story.may_overfit, rest=0.5)
        yield from Prediction(story).beats(shot="end" if story.compares else None)
