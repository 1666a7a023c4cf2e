"""What is said of a table before any descent: its question, its model, and how gdviz has set it up."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from gdviz.facts.comparing import Facts
from gdviz.narration.framing import Framing
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Line, one_of

INTRODUCTION = "introduction"
"""The name of the page on which a scene that draws only the loss shows its table."""

PENALTY = Line(
    "Here the descent lowers the error plus a [penalty:penalty] on large weights.",
    speech="One more thing. Here the loss has a second part, a penalty that charges for large weights, to "
    "keep the model simple. The descent lowers the sum of the two, so that sum is higher than the "
    "error alone.",
    name="with-a-penalty",
    when=lambda facts: any(each.is_penalized for each in facts.each),
)

QUESTION = one_of(
    Line(
        "Can we predict {target} from {features}?",
        speech="Each point here is {one_example}, and we have {all_rows} of them. Can we predict {target} "
        "from {features}?",
        name="question",
        teaches="subject",
    ),
    Line(
        "Back to our data: {all_rows} {examples}.",
        speech="Here is our data again, with its {all_rows} {examples}. We want to predict {target} from "
        "{features}.",
        name="question-again",
    ),
    topic="question",
)

MODEL = one_of(
    Line(
        "Linear regression: the model is a [parameter:line], {model}.",
        speech="Our model is a line through the origin: {model}. Its slope, {theta}, is the parameter that "
        "we have to find. Fitting a line to data is called linear regression.",
        name="model-through-origin",
        when=lambda facts: facts.features == 1 and facts.run.coordinates.intercept == "none",
    ),
    Line(
        "Linear regression: the model is a [parameter:line], {model}.",
        speech="Our model is a straight line: the prediction, {y_hat}, is {weighted_sum}. It has two "
        "parameters: the intercept, {theta_0}, and the slope, {theta_1}. Fitting them to the data is "
        "called linear regression.",
        name="model-line",
        when=lambda facts: facts.features == 1,
    ),
    Line(
        "Linear regression: the model is a [parameter:plane], {model}.",
        speech="With two features, our model is a plane: the prediction, {y_hat}, is {weighted_sum}. The "
        "numbers that we can adjust are its parameters. Fitting them to the data is called linear "
        "regression.",
        name="model-plane",
        when=lambda facts: facts.features == 2,
    ),
    when=lambda facts: facts.has_data and facts.run.trace.model == "linear" and facts.run.trace.degree == 1,
    teaches="model",
)

HELD = one_of(
    Line(
        "For now, hold the slope at {held_value}. The intercept, {theta}, slides the [parameter:line].",
        speech="Let's start with one parameter. Suppose that we already know the slope, {held_value}, and "
        "hold it still. Then we only have to find the intercept, {theta}, which slides the line up "
        "and down.",
        name="held-slope",
        when=lambda facts: facts.run.coordinates.held == "slope",
    ),
    Line(
        "For now, hold the intercept at {held_value}. The slope, {theta}, turns the [parameter:line].",
        speech="Let's start with one parameter. Suppose that we already know the intercept, {held_value}, "
        "and hold it still. Then we only have to find the slope, {theta}, which turns the line.",
        name="held-intercept",
        when=lambda facts: facts.run.coordinates.held,
    ),
    teaches="holding",
)

CENTRED = Line(
    "Pin the fit to the mean of the data, and the intercept follows from {theta}.",
    speech="We can save ourselves a parameter, by making the fit pass through the mean of the data. Then "
    "the intercept follows from the rest, and only {theta} is left to find.",
    name="centred",
    when=lambda facts: facts.run.coordinates.intercept == "center",
    teaches="centring",
)

BOTH_FREE = Line(
    "Now set both parameters free: the intercept {theta_0}, and the slope {theta_1}.",
    speech="So far, we have looked for just one parameter. In real life nobody gives us the other. So now "
    "the descent has to find both: the intercept, {theta_0}, and the slope, {theta_1}.",
    name="both-free",
    when=lambda facts: facts.parameters == 2 and facts.features == 1 and facts.is_a_plain_fit,
    teaches="both-parameters",
)

VALIDATION = Line(
    "Set aside {held} of the {all_rows} {examples}: the [held-out:validation set]. The rest are for "
    "training.",
    speech="We set aside {held} of the {all_rows} {examples}, as a validation set. The model learns only "
    "from the others, the training set. So the validation set can show how it does on examples that "
    "it has never seen.",
    name="hold-out",
    when=lambda facts: facts.run.trace.held_out,
    teaches="validation",
)

_VALLEY = Line(
    "With two parameters, the [loss:loss] is a valley, {ratio} times as long as it is wide.",
    speech="With two parameters, the loss is a surface. On the raw values of {features}, it is a narrow "
    "valley, {ratio} times as long as it is wide. That often happens when features lie far from "
    "zero, or have very different ranges. Steps that are safe on its steep sides would only crawl "
    "along its floor.",
    name="raw-valley",
    numbers=lambda story: {"ratio": story.notation.rough(story.facts.aspect_ratios[0], digits=2)},
)

_STANDARDIZED = one_of(
    Line(
        "Standardize: subtract the mean, and divide by the standard deviation.",
        speech="Gradient descent works far better on a standard scale, so we standardize {features}. "
        "<standardized> We subtract the mean, and divide by the standard deviation. <closer> The "
        "parameters now belong to this scale. Afterwards we can turn the fit back into the table's "
        "units.",
        name="standardizing",
        when=lambda facts: facts.run.coordinates.intercept != "none",
    ),
    Line(
        "Rescale: divide each feature by its typical size.",
        speech="Gradient descent works better on a standard scale. <standardized> So we divide each feature "
        "by its typical size. <closer> The parameters now belong to this scale, and the fit will be "
        "the same.",
        name="rescaling",
    ),
    teaches="standardizing",
)

_ROUNDER = Line(
    "The valley opens into a rounder bowl. That is what feature scaling is for.",
    speech="And look: the valley opens into a bowl, where the way down leads far more directly to the "
    "bottom. Rescaling the features like this is called feature scaling.",
    name="rounder-bowl",
)

CONVEX = Line(
    "This [loss:loss] is convex: it has a single bottom, the global minimum.",
    speech="A loss of this shape is called convex. It has a single bottom, the global minimum, so there is "
    "no other valley to get stuck in.",
    name="convex",
    when=lambda facts: facts.is_a_plain_fit and facts.run.objective.curvatures is not None,
    teaches="convex",
)


def introduction(facts: Facts, framing: Framing, taught: Collection[str]) -> Iterator[Beat]:
    """Made-up data needs none, unless gdviz has set its model up in a way of its own."""
    if not (facts.has_data and framing.picture_of_the_data):
        return
    beats = list(the_model(facts, framing, taught, then=None, shows_theta=framing.has_a_landscape))
    if "subject" not in taught and (
        facts.has_a_subject or any(beat.say not in (None, MODEL) for beat in beats)
    ):
        beats.insert(0, Beat(QUESTION, id="the-table", seconds=1.2, numbered=False))
    elif "subject" not in taught:
        return
    if beats:
        yield replace(beats[0], page=INTRODUCTION, reveal={*beats[0].reveal, "data"})
        yield from beats[1:]


def the_model(
    facts: Facts, framing: Framing, taught: Collection[str], then: str | None, *, shows_theta: bool = True
) -> Iterator[Beat]:
    """The model, and whatever gdviz holds still, sets aside or rescales. It ends on the shot `then`."""
    rivals = {"candidates"} if facts.is_a_plain_fit else set[str]()
    was_held = not {"holding", "centring"}.isdisjoint(taught)
    lines = [
        (MODEL, "the-model", rivals),
        (HELD, "held-still", rivals),
        (CENTRED, "centred", {*rivals, "pivot"}),
        *([(BOTH_FREE, "both-free", rivals)] if was_held else []),
        (VALIDATION, "validation-set", {"held-out"}),
    ]
    for line, name, parts in lines:
        if line.true_of(facts, taught):
            yield Beat(line, id=name, reveal=parts, seconds=1.6, rest=0.5, numbered=False)
    if shows_theta:
        yield from standardizing(framing, taught, then)


def standardizing(framing: Framing, taught: Collection[str], then: str | None) -> Iterator[Beat]:
    """The narrow valley is shown only to a viewer who knows what a loss is."""
    if not (shots := framing.standardizing_shots) or "standardizing" in taught:
        return
    if shows_the_valley := "valley" in shots and "loss" in taught:
        yield Beat(_VALLEY, id="raw-valley", shot="valley", numbered=False)
        yield Beat(reveal={"valley"}, seconds=1.4, rest=0.5)
    yield Beat(_STANDARDIZED, id="standardizing", shot="ruler", reveal={"data"}, numbered=False)
    yield Beat(reveal={"standardized"}, seconds=2)
    yield Beat(reveal={"closer"}, seconds=1.5, rest=0.8)
    if shows_the_valley:
        yield Beat(_ROUNDER, id="rounder-bowl", shot="valley", numbered=False)
        yield Beat(reveal={"stretched"}, seconds=2.4, rest=0.5)
    if then:
        yield Beat(shot=then)
