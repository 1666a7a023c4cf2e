from gdviz.kit import (
    Beat,
    ClassCurves,
    ClassScores,
    ConfusionMatrix,
    DecisionMap,
    DescentScene,
    Layout,
    Line,
    LossByStep,
    NetworkDiagram,
    Prediction,
    SampleRows,
    Script,
    Story,
    one_of,
    row,
)

MANY_CLASSES = Line(
    "From {features}, can we predict {target}? There are {class_count} classes.",
    speech="Here are {all_rows} {examples}, in {class_count} classes. Can we predict {target} from "
    "{features}?",
    name="many-classes",
    teaches="subject",
)
SCORES = one_of(
    Line(
        "The network ends in one score, {z}, for each class. Follow {one_example}.",
        speech="Our model is a neural network, with one output for each class. We start with a guess at its "
        "weights, and follow {one_example}. <class-scores> Each output gives it a score.",
        name="a-score-an-output",
        when=lambda facts: facts.run.trace.hidden,
    ),
    Line(
        "Each class has its own [parameter:weights], and so its own score, {z}. Follow {one_example}.",
        speech="We give each class its own weights and its own bias, and start with a guess at them. Let's "
        "follow {one_example}. <class-scores> For each class, a weighted sum gives it a score.",
        name="a-score-a-class",
        when=lambda facts: facts.learns_an_intercept and facts.first_scores.any(),
    ),
    Line(
        "Each class has its own [parameter:weights], and so its own score, {z}. Follow {one_example}.",
        speech="We give each class its own weights. Let's follow {one_example}. <class-scores> For each "
        "class, a weighted sum gives it a score.",
        name="a-score-a-class-plainly",
        when=lambda facts: facts.first_scores.any(),
    ),
    Line(
        "Each class has its own [parameter:weights] and score, {z}. At the start, all are 0.",
        speech="We give each class its own weights. Let's follow {one_example}. <class-scores> For each "
        "class, a weighted sum gives it a score. The weights start at zero, and so do the scores.",
        name="a-score-a-class-from-zero",
    ),
    topic="scores",
)
REGIONS = one_of(
    Line(
        "Each curve is one class's probability. At every point they add up to 100%.",
        speech="We can do that for any value of {features}. Each curve shows the probability of one class, "
        "and at every point they add up to one hundred percent.",
        name="class-curves",
        when=lambda facts: facts.features == 1,
    ),
    Line(
        "Colour each place by its likeliest class. With guessed weights, these regions are a guess too.",
        speech="We can do that for any place in the plane. Let's colour each by its likeliest class, more "
        "strongly where the model is surer. The lines between the regions are the decision boundaries. So "
        "far, they are only as good as our guess at the weights.",
        name="class-regions",
        when=lambda facts: facts.features == 2 and len(set(facts.first_scores.argmax(axis=1))) > 1,
    ),
    Line(
        "Each place will take the colour of its likeliest class.",
        speech="We can do that for any place in the plane. We will colour each by its likeliest class.",
        name="class-regions-to-come",
        when=lambda facts: facts.features == 2,
    ),
    topic="regions",
)
LOSSES = {"score", "held-out-score"}


class Softmax(DescentScene):
    """Three classes or more. Each gets a score, softmax makes those probabilities, and regions form."""

    defaults = {"data": "penguins", "model": "logistic", "output_activation": "softmax"}
    needs_data = True
    compares = False
    models = ("logistic", "network", "polynomial", "penalized", "classes")
    figure = "fit"
    heading = Line("Softmax: more than two classes", name="heading.softmax")
    predicts = True
    starts_askew = True

    def layout(self, story: Story) -> Layout:
        fit = {1: ClassCurves, 2: DecisionMap}.get(story.facts.features)
        width, height = self.settings.pixels
        has_room = story.facts.classes.count <= (12 if width > 1.5 * height else 5)
        shots = {
            "data": row(fit or SampleRows),
            "scores": row(fit, ClassScores) if fit and has_room else row(ClassScores),
            "losses": row(fit, LossByStep, widths=(5, 4)) if fit else row(LossByStep),
        }
        shots["confusion"] = row(ConfusionMatrix)
        if story.run.trace.hidden:
            shots["units"] = row(NetworkDiagram)
        return Layout(shots)

    def script(self, story: Story) -> Script:
        has_a_picture = story.framing.has_a_picture_of_the_fit
        yield MANY_CLASSES
        yield Beat(reveal={"data", "held-out", "units", "links", "table", "other-rows"}, seconds=1.5)
        if story.says(story.validation):
            yield Beat(story.validation, id="validation-set")
        yield SCORES
        yield Beat(reveal={"example"}, hide={"other-rows"}, seconds=1.2)
        yield Beat(shot="scores")
        yield Beat(reveal={"class-scores"}, seconds=1.4, rest=0.8)
        yield from story.softmax(ClassScores.numbers(story, 0))
        if has_a_picture:
            yield Beat(REGIONS, shot="data", hide={"example"})
            yield Beat(reveal={"field", "model"}, seconds=1.4, rest=0.8)
        if story.says(story.penalty):
            yield Beat(story.penalty, id="with-a-penalty")
        yield Line(
            "The mean of those losses is the [loss:log-loss], for the descent to lower.",
            speech="The mean of that loss over the whole training set is the log-loss, also called "
            "cross-entropy. Gradient descent works on it, by moving the weights of all the classes at once.",
            name="descend-cross-entropy",
        )
        yield Beat(shot="losses", hide={"example"}, reveal=LOSSES)
        yield Beat(reveal={"history", "loss"}, seconds=0.6)
        yield Beat(story.falling if story.says(story.habit) == "shrinking" else story.habit)
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.8)
        yield Beat(to_step=story.steps // 10, seconds=3)
        yield Beat(to_step=story.steps, seconds=3)
        yield from story.conclusion()
        if story.steps:
            yield Line(
                "Back to {the_example} that we followed: {true_class} now gets {chance}.",
                speech="And {the_example} that we followed? Its true class, {true_class}, now gets a "
                "probability of {chance}.",
                name="example-again",
                numbers=ClassScores.numbers(story, story.steps),
            )
            yield Beat(shot="scores", reveal={"example"}, hide=LOSSES, rest=1)
        yield Beat(story.accuracy, shot="data", hide={"example"}, reveal={"accuracy", "other-rows"})
        if not story.facts.diagnosis.failure:
            yield from story.confusion("confusion")
        is_flexible = bool(story.run.trace.hidden or story.run.trace.degree > 2)
        yield from story.diagnosis(
            "losses", "units" if story.run.trace.hidden else None, is_flexible=is_flexible
        )
        if story.facts.diagnosis.failure == "classes-overlap":
            yield from story.confusion("confusion")
        if has_a_picture or Prediction(story).asked:
            yield from Prediction(story).beats(shot="data")

    def short(self, story: Story) -> Script:
        yield MANY_CLASSES
        yield Beat(reveal={"data", "held-out", "table", "other-rows"}, seconds=1.5)
        yield Line(
            "Softmax gives each class a probability, and learns from its mistakes.",
            speech="Softmax gives each class a probability. Gradient descent keeps adjusting the weights, "
            "to make the true classes likelier.",
            name="short-softmax",
        )
        yield Beat(shot=None if story.framing.has_a_picture_of_the_fit else "losses")
        yield Beat(reveal={"field", "model", "accuracy", "history", "loss"}, seconds=1.4)
        yield Beat(to_step=story.steps, seconds=6)
        yield story.accuracy
        yield from story.diagnosis()
        yield from Prediction(story).briefly()
