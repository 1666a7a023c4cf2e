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

TWO_CLASSES = Line(
    "From {features}, can we tell whether {positive}?",
    speech="Here are {all_rows} {examples}, in two classes. For the triangles, {positive}, and we call that "
    "class one. The rest are class zero. Can we tell the class from {features}?",
    name="two-classes",
    teaches="subject",
)
ONLY_NEW_EXAMPLES = Line(
    "That is on the training set. Only new examples can tell which model is best.",
    speech="But all of that is on the training set, which favours the most flexible model. Only "
    "new examples can tell which of them is best.",
    name="only-new-examples-choose",
    when=lambda facts: facts.needs_validation,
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
        if story.compares and story.failed:  # Alone on the chart, it has its validation loss beside it.
            index = story.failed.index
            shots["failed"] = row(Slot(kind or ScoreCurve, index), Slot(LossByStep, index), widths=(5, 4))
        return Layout(shots, below=[cards.legend])

    def script(self, story: Story) -> Script:
        has_a_picture = story.framing.has_a_picture_of_the_fit
        yield one_of(TWO_CLASSES, story.question, topic="two-classes")
        yield Beat(reveal={"data"} | (set() if has_a_picture else {"scores"}), seconds=1.5)
        yield from story.held_out_rows()
        yield one_of(
            Line(
                "A weighted sum of the features' powers, up to degree {degree}, is a score, {z}.",
                speech="So that the boundary can bend, we use the powers and products of the features, up "
                "to degree {degree}, with a guess at their weights. <scores?> Their weighted sum "
                "gives each example a score.",
                name="score-of-powers",
                when=lambda facts: facts.run.trace.degree > 1,
            ),
            Line(
                "The weighted sum of the features is a score, {z}. All [parameter:weights] start at 0.",
                speech="Each feature gets a weight, and the weighted sum gives each {example} a score, which "
                "can be any number. <scores?> We start with every parameter at zero, so for now all "
                "the scores are zero.",
                name="score-from-zero",
                when=lambda facts: not facts.run.trace.position[0].any(),
            ),
            Line(
                "Guess some [parameter:weights]. The weighted sum of the features is a score, {z}.",
                speech="We start with a guess at some weights, one for each feature, and a bias that is "
                "added to them. <scores?> The weighted sum gives each {example} a score, which can be any "
                "number.",
                name="score",
                when=lambda facts: facts.learns_an_intercept,
            ),
            Line(
                "Guess some [parameter:weights]. The weighted sum of the features is a score, {z}.",
                speech="We start with a guess at some weights, one for each feature. <scores?> The weighted "
                "sum gives each {example} a score, which can be any number.",
                name="score-without-a-bias",
            ),
            topic="score",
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
        yield Line(
            "In the ring, {the_example} has a score of {score}, and so a probability of {chance}.",
            speech="Take {the_example} in the ring. Its score is about {score}, and the sigmoid turns that "
            "into a probability of about {chance}. A large score gives nearly one, and a very "
            "negative score nearly zero.",
            name="one-probability",
            numbers=ScoreCurve.numbers,
        )
        yield Beat(id="one-probability", numbered=False, rest=0.5)
        if story.facts.features == 2:
            yield one_of(
                Line(
                    "Colour shows that probability. On the [parameter:decision boundary] it is ½.",
                    speech="Let's colour every place by that probability. <model> The line where it is one "
                    "half is called the decision boundary. On each side, the model bets on a "
                    "different class.",
                    name="field",
                    when=lambda facts: facts.first_scores.min() < 0 < facts.first_scores.max(),
                ),
                Line(
                    "Colour will show that probability. At the start it is ½ everywhere.",
                    speech="We will colour every place by that probability. At the start it is one half "
                    "everywhere, so the model has no opinion yet.",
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
            "Each {example} pays −ln {p}, where {p} is the probability given to its true class.",
            speech="How wrong is the model? For each {example}, take the probability that the model gives "
            "to its true class. <costs> The price is minus the logarithm of that probability.",
            name="log-loss",
        )
        yield Beat(shot="costs")
        yield Beat(reveal={"costs"}, seconds=1.6, rest=0.8)
        yield Line(
            "{p} = {high} costs {small}, {p} = {even} costs {middling}, and {p} = {low} costs {large}.",
            speech="Give the true class a probability of {high}, and you pay only {small}. Give it {even}, "
            "and you pay {middling}. Give it just {low}, and you pay {large}.",
            name="three-prices",
            numbers={"high": 0.9, "small": 0.11, "even": 0.5, "middling": 0.69, "low": 0.1, "large": 2.3},
        )
        yield Beat(
            id="three-prices", reveal={"prices"}, hide={"example"}, seconds=2.4, rest=1, numbered=False
        )
        yield Line(
            "A confident mistake costs a lot. A squared error would never charge over 1.",
            speech="So a confident mistake costs a lot, and it pulls hard on the weights. That is why we do "
            "not use a squared error here: it would never charge more than one.",
            name="why-log-loss",
        )
        yield Beat(reveal={"squared"}, hide={"prices"}, seconds=1.4, rest=0.8)
        yield Line(
            "The mean price is the [loss:log-loss]. As it starts to fall, the [parameter:boundary] moves.",
            speech="The mean of those prices is the log-loss, also called cross-entropy. Gradient descent "
            "lowers it, by moving the weights step by step. <steps?> Watch the boundary move into place.",
            name="boundary-moves",
            when=lambda facts: (
                facts.classifies_better
                and facts.features == 2
                and facts.stays_under_its_start
                and not facts.compares
            ),
            otherwise=Line(
                "The mean price is the [loss:log-loss], for the descent to lower. Watch it start.",
                speech="The mean of those prices is the log-loss, also called cross-entropy. The job of "
                "gradient descent is to lower it, by moving the weights.",
                name="descend-log-loss",
            ),
        )
        yield Beat(hide={"example"}, reveal={"score", "held-out-score"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.4)
        if story.says(story.penalty):
            yield Beat(
                story.penalty,
                id="with-a-penalty",
                reveal={"penalty"},
                hide={"costs", "squared"},
                numbered=False,
            )
        # The ground that flattens is not in this picture.
        yield Beat(story.falling if story.says(story.habit) == "shrinking" else story.habit, shot="losses")
        yield Beat(reveal={"history", "loss"}, seconds=0.6)
        yield Beat(to_step=story.steps, seconds=5)
        yield from story.conclusion(reveal={"accuracy"} if story.compares else set())
        if story.compares:
            for each in story.each:
                yield Beat(
                    story.accuracy_of_one, id=f"accuracy-run-{each.index}", run=each.index, numbered=False
                )
            if story.says(ONLY_NEW_EXAMPLES):
                yield Beat(ONLY_NEW_EXAMPLES, id="only-new-examples", numbered=False)
        else:
            crowding = {"score", "held-out-score"} if story.run.trace.held_out else set()
            yield Beat(story.accuracy, shot="end", reveal={"accuracy"}, hide=crowding)
            yield Beat(reveal={"equation"}, rest=1)
        is_flexible = story.run.trace.degree > 2 and not (story.facts.is_penalized or story.compares)
        yield from story.diagnosis(losses="failed" if story.compares else "losses", is_flexible=is_flexible)
        yield from Prediction(story).beats(shot="end")

    def short(self, story: Story) -> Script:
        yield TWO_CLASSES
        yield Beat(reveal={"data", "held-out", "scores"}, seconds=1.5)
        yield Line(
            "Logistic regression gives a probability, and learns from its mistakes.",
            speech="Logistic regression gives each one a probability. Gradient descent keeps adjusting it, "
            "to make the true classes likelier.",
            name="short-logistic",
        )
        yield Beat(reveal={"bent", "field", "model", "accuracy"}, seconds=1.4)
        yield Beat(to_step=story.steps, seconds=6)
        yield Beat(story.accuracy, run=0)
        yield from story.each[0].diagnosis()
        yield from Prediction(story).briefly()
