"""What is said of a softmax: how it makes probabilities, and of its confusion matrix."""

from collections.abc import Iterator
from dataclasses import replace

from gdviz.facts.comparing import Facts
from gdviz.narration.notation import Notation
from gdviz.phrases import Phrase
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Line, Numbers, one_of

_POWERS = Line(
    "We want probabilities. First raise e ≈ {e} to each score, which makes it positive.",
    speech="A score can be any number, even a negative one, and we want probabilities. That takes two "
    "steps. <powers> First, take the number e, which is about two point seven, and raise it to the power of "
    "each score. Now all are positive, and the highest score is still the highest.",
    name="softmax-powers",
    numbers={"e": 2.718},
)
_SHARES = Line(
    "Then divide each by their sum, as in {power} / {total} = {chance}. That is softmax.",
    speech="Second, divide each by their sum. <shares> For the class {true_class}, that is {power} divided "
    "by {total}. The results add up to one hundred percent, so we can read them as the probabilities of the "
    "classes. Together, these two steps are called softmax.",
    name="softmax-shares",
)
_PRICE = Line(
    "Its true class, {true_class}, gets {p} = {chance}. The [loss:loss] for that is −ln {p} = {price}.",
    speech="How wrong is that? <true-class> The true class is {true_class}, and it got a probability of "
    "{chance}. The loss is minus the natural logarithm of that, about {price}. It would be zero at one "
    "hundred percent, and it grows without limit as the probability falls.",
    name="softmax-price",
)

_CONFUSION = one_of(
    Line(
        "The confusion matrix sorts the [held-out:validation set] by true class and by answer.",
        speech="Which classes does it mix up? <confusion> This table counts {the_examples} of the "
        "validation set. Each row is a true class, and each column is the model's answer. It is called the "
        "confusion matrix.",
        name="confusion-held-out",
        when=lambda facts: facts.run.trace.held_out,
    ),
    Line(
        "The confusion matrix sorts the training set by true class and by answer.",
        speech="Which classes does it mix up? <confusion> This table counts {the_examples} of the training "
        "set. Each row is a true class, and each column is the model's answer. It is called the confusion "
        "matrix.",
        name="confusion",
    ),
)
_DIAGONAL = one_of(
    Line(
        "The diagonal holds the right answers: {right} of {judged}.",
        speech="On the diagonal, the answer is the true class. That makes {right} right, out of {judged}. "
        "Everything else is a mistake.",
        name="diagonal",
        when=lambda facts: facts.classes.wrong,
    ),
    Line(
        "All {judged} lie on the diagonal, where the answer is right.",
        speech="On the diagonal, the answer is the true class. All {judged} lie there: it makes no mistake.",
        name="all-on-the-diagonal",
    ),
)
_NEVER_PREDICTED = Line(
    "An empty column: the model never answers {missed}. Accuracy alone would hide that.",
    speech="But look at the column of {missed}. It is empty: the model never gives that answer. Accuracy "
    "alone would not have told us.",
    name="never-predicted",
)
_MISTAKE = one_of(
    Line(
        "Its commonest mistake: {true} taken for {predicted}, in {times} cases.",
        speech="Its commonest mistake is to take {true} for {predicted}. That happens in {times} cases.",
        name="commonest-mistake",
        when=lambda facts: [each.times > 1 for each in facts.classes.commonest_mistakes] == [True],
    ),
    Line(
        "The rest are mistakes. This cell counts how often {true} is taken for {predicted}.",
        speech="This cell, for example, counts how often the true class is {true}, and the model answers "
        "{predicted}.",
        name="a-mistake",
        when=lambda facts: facts.classes.wrong,
    ),
)


def softmax(numbers: Numbers) -> Iterator[Beat]:
    """For a shot with `ClassScores`, whose `numbers` these are."""
    yield Beat(_POWERS, id="powers")
    yield Beat(reveal={"powers"}, seconds=1.2, rest=0.8)
    yield Beat(replace(_SHARES, numbers=numbers), id="softmax")
    yield Beat(reveal={"shares"}, seconds=1.8, rest=1.2)
    yield Beat(replace(_PRICE, numbers=numbers), id="price")
    yield Beat(reveal={"true-class"}, rest=1)


def confusion(facts: Facts, notation: Notation, shot: str | None, page: str | None) -> Iterator[Beat]:
    classes = facts.classes
    numbers: dict[str, Phrase | int] = {"right": classes.right, "judged": classes.right + classes.wrong}
    for true, predicted, times in classes.commonest_mistakes[:1]:
        numbers |= {
            "true": notation.class_in_colour(true),
            "predicted": notation.class_in_colour(predicted),
            "times": times,
        }
    for missed in classes.never_predicted[:1]:
        numbers["missed"] = notation.class_in_colour(missed)
    yield Beat(_CONFUSION, id="confusion", shot=shot, page=page)
    yield Beat(reveal={"confusion"}, seconds=2, rest=0.8)
    yield Beat(replace(_DIAGONAL, numbers=numbers), id="diagonal", reveal={"diagonal"}, rest=0.6)
    if classes.wrong:
        yield Beat(
            replace(_MISTAKE, numbers=numbers),
            id="mistake",
            reveal={"commonest-mistake"},
            hide={"diagonal"},
            rest=1,
        )
    if classes.never_predicted:
        yield Beat(
            replace(_NEVER_PREDICTED, numbers=numbers),
            id="never-predicted",
            reveal={"empty-columns"},
            hide={"commonest-mistake"},
            rest=1,
        )
