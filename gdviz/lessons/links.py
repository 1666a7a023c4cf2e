"""What a lesson says between its scenes: its question, why a chapter follows, and what was learnt."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from gdviz.lessons.planning import Planned
from gdviz.lessons.reading import LESSON_NAMES, read_lesson
from gdviz.narration.prediction import Prediction
from gdviz.narration.quotes import caption_of, quotes_of
from gdviz.narration.speaking import said
from gdviz.narration.story import Story
from gdviz.phrases import Phrase
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Line, Numbers
from gdviz.storyboard.speech import Sentences

_LINES = (
    # A lesson's question.
    Line(
        "Can we predict [data:{target}]?",
        speech="Can we predict {target}? In this lesson a machine will learn to, by a method called "
        "gradient descent.",
        name="link.question",
    ),
    Line(
        "Can we predict [data:{target}]? And can a model fit too well?",
        speech="Can we predict {target}? You might trust the curve that fits our data most closely. In this "
        "lesson we see why that can go badly wrong, and what to do instead.",
        name="link.question-overfitting",
    ),
    Line(
        "Can we tell whether {positive}?",
        speech="Can we tell whether {positive}? A question of yes or no is called classification. In this "
        "lesson we start from a straight line, and build up to a neural network.",
        name="link.question-classification",
    ),
    Line(
        "How can a machine tell what an image shows?",
        speech="How can a machine tell what an image shows? In this lesson we build one that learns to, from "
        "nothing but examples.",
        name="link.question-digits",
    ),
    Line(
        "Here is {a_new_example}, with [data:{case}].",
        speech="We have data on {all_rows} {examples}. Now here is {a_new_example}, with {case}.",
        name="link.a-new-case",
    ),
    # Why a scene comes first, or follows another.
    Line("", speech="Let's begin with how to tell a good fit from a bad one.", name="link.first-losses"),
    Line(
        "We can score any fit. Which way is a better one?",
        speech="We can now give any fit a score. For a line and squared errors, a formula gives the best "
        "one directly: the normal equation. But it grows slow with very many features, and most "
        "models have no such formula. So we will learn a more general method.",
        name="link.losses-to-slope",
    ),
    Line(
        "We have a rule. What does it do to the fit?",
        speech="Now that we have a rule, let's see what it does to the fit itself.",
        name="link.slope-to-parabola",
    ),
    Line(
        "Would longer steps get there sooner?",
        speech="You may be wondering: wouldn't longer steps get us there sooner?",
        name="link.parabola-to-overshoot",
    ),
    Line(
        "So how long should a step be?",
        speech="So the length of a step matters. How should we choose it?",
        name="link.overshoot-to-rates",
    ),
    Line(
        "What about both parameters at once, and far more data?",
        speech="Two practical problems are left. A real model has more than one parameter, and real data "
        "can be huge.",
        name="link.rates-to-batches",
    ),
    Line(
        "We want the lowest [loss:loss], and cannot try every fit.",
        speech="We want the lowest loss, but we cannot try every possible fit. "
        "We need a better way to search.",
        name="link.losses-to-hiker",
    ),
    Line(
        "How does a computer feel the slope under its feet?",
        speech="A walker can feel the slope. But how does a computer do that?",
        name="link.hiker-to-gradient",
    ),
    Line(
        "What does going downhill do to the fit?",
        speech="Finally, let's put it all together, and see what going downhill does to the fit.",
        name="link.gradient-to-bowl-and-fit",
    ),
    Line("", speech="Let's begin by giving a model more and more freedom.", name="link.first-curve"),
    Line("", speech="Let's begin with the simplest classifier.", name="link.first-logistic"),
    Line(
        "Can we keep a flexible model, and still hold it back?",
        speech="A lower degree is one way to hold a model back. "
        "But can we keep all its powers, and still make it behave?",
        name="link.curve-to-penalty",
    ),
    Line(
        "What if no straight line can separate the classes?",
        speech="A weighted sum of the features can only draw a straight boundary. What if that is not "
        "enough?",
        name="link.logistic-to-network",
    ),
    Line(
        "Every weight needs its own [gradient:derivative]. Where do they all come from?",
        speech="For each of those steps, we had to know how every weight changes the loss: its derivative. "
        "Where do they all come from?",
        name="link.network-to-backprop",
    ),
    Line(
        "Now we can fit the whole line, and answer our question.",
        speech="We have all that we need. Let's fit the whole line, and answer the question with which we "
        "began.",
        name="link.batches-to-bowl-and-fit",
    ),
    # How a chapter's problem differs from the last.
    Line(
        "Here a made-up landscape stands in for the data.",
        speech="For a moment, a made-up landscape will stand in for our data.",
        name="link.a-landscape",
    ),
    Line("Back to our data.", speech="Let's go back to our data.", name="link.data-again"),
    Line(
        "This chapter uses other data, with {rows} {examples}.",
        speech="We now switch to other data, with {rows} {examples}.",
        name="link.other-data",
    ),
    Line(
        "The inputs are now in their own units, so {theta} and {eta} are on another scale.",
        speech="The inputs are now in their own units, so the parameters and the learning rate are on "
        "another scale.",
        name="link.raw",
    ),
    # What was learnt.
    Line(
        "Linear regression looks for the line with the lowest [loss:loss].",
        speech="Let's sum up. Linear regression looks for the line with the lowest loss, here {loss_name}.",
        name="link.learnt-regression-1",
    ),
    Line(
        "Each step goes against the [gradient:gradient]. A small {eta} is slow; a large one diverges.",
        speech="Gradient descent finds it by stepping against the gradient. Too small a learning rate is "
        "slow, and too large a one diverges.",
        name="link.learnt-regression-2",
    ),
    Line(
        "Small batches make steps cheap, but noisy.",
        speech="And with a lot of data, small batches make the steps cheap, at the price of some noise.",
        name="link.learnt-regression-3",
    ),
    Line(
        "The [loss:loss] says in one number how wrong a fit is.",
        speech="Let's sum up. The loss says, in one number, how wrong a fit is.",
        name="link.learnt-intuition-1",
    ),
    Line(
        "The [gradient:gradient] points uphill, so each step goes the other way.",
        speech="The gradient points uphill, so each step goes the other way.",
        name="link.learnt-intuition-2",
    ),
    Line(
        "Lower on the bowl means closer to the [data:data].",
        speech="And the lower we get on the bowl, the closer the model is to the data. "
        "That is gradient descent.",
        name="link.learnt-intuition-3",
    ),
    Line(
        "A flexible model can fit its training set, and fail on new examples.",
        speech="Let's sum up. A flexible model can fit its training set, and still fail on new examples.",
        name="link.learnt-overfitting-1",
    ),
    Line(
        "So choose it on a [held-out:validation set], and report it on a test set.",
        speech="So we choose among models on a validation set, and keep a test set for the final score.",
        name="link.learnt-overfitting-2",
    ),
    Line(
        "[penalty:Regularization] holds it back: ridge shrinks weights, and lasso can zero them.",
        speech="And regularization holds a model back. Ridge shrinks the weights, and lasso can set some of "
        "them to exactly zero.",
        name="link.learnt-overfitting-3",
    ),
    Line(
        "A sigmoid turns a score into a probability, which the [loss:log-loss] judges.",
        speech="Let's sum up. "
        "A sigmoid turns a score into a probability, and the log-loss says how wrong that is.",
        name="link.learnt-classification-1",
    ),
    Line(
        "The neurons of a hidden layer let the [parameter:boundary] bend.",
        speech="The neurons of a hidden layer each draw a line, and together they let the boundary bend.",
        name="link.learnt-classification-2",
    ),
    Line(
        "Backpropagation finds every [gradient:derivative] by the chain rule.",
        speech="And backpropagation finds the derivative for every weight, by the chain rule. The rest is "
        "the same gradient descent.",
        name="link.learnt-classification-3",
    ),
    Line(
        "An image is a list of numbers. Each class weighs them into a score.",
        speech="Let's sum up. An image is a list of numbers, and each class weighs them into a score.",
        name="link.learnt-digits-1",
    ),
    Line(
        "Softmax turns scores into probabilities, and gradient descent finds the [parameter:weights].",
        speech="Softmax turns the scores into probabilities. Gradient descent finds weights that give the "
        "true classes high ones.",
        name="link.learnt-digits-2",
    ),
    Line(
        "Judge a model on images that it never trained on, and look at its mistakes.",
        speech="And with a hidden layer or without, judge a model on images that it never trained on, and "
        "look at its mistakes.",
        name="link.learnt-digits-3",
    ),
    Line(
        "Our answer: {outcome}, typically {miss} off.",
        speech="And for {the_example} with {case}, we predict about {predicted}. On our data, a typical "
        "miss was about {miss}.",
        name="link.our-answer",
    ),
    Line(
        "Our answer: the probability that {positive} is {chance}.",
        speech="And for {the_example} with {case}, the probability that {positive} is {chance}.",
        name="link.our-answer-class",
    ),
    # The questions that a lesson file can name.
    Line(
        "The [gradient:derivative] is positive. Does the next step make {theta} larger or smaller?",
        speech="Here is a question for you. Suppose the derivative is positive. Will the next step make "
        "{theta} larger, or smaller?",
        name="question.positive-slope",
    ),
    Line(
        "Smaller: the step goes against the [gradient:derivative].",
        speech="Smaller, because the step goes against the derivative.",
        name="answer.positive-slope",
    ),
    Line(
        "The [loss:loss] grows at every step. What would you change first?",
        speech="Your turn. You are training a model, and the loss grows at every step. "
        "What would you change first?",
        name="question.growing-loss",
    ),
    Line(
        "Try a smaller {eta}: the steps are probably too long.",
        speech="Try a smaller learning rate. The steps are probably too long.",
        name="answer.growing-loss",
    ),
    Line(
        "The walker stops on level ground. Must that be the lowest point?",
        speech="Here is a question for you. The walker stops, because the ground is level. "
        "Must that be the lowest point?",
        name="question.level-ground",
    ),
    Line(
        "No: it may be only a local minimum.",
        speech="No. It may be only a local minimum, with a deeper valley somewhere else.",
        name="answer.level-ground",
    ),
    Line(
        "The [gradient:gradient] points north-east. Which way does the step go?",
        speech="Your turn. Suppose the gradient points to the north-east. Which way does the step go?",
        name="question.north-east",
    ),
    Line(
        "South-west: the [gradient:gradient] points uphill.",
        speech="To the south-west. The gradient points uphill, and we want to go down.",
        name="answer.north-east",
    ),
    Line(
        "A curve passes through every training example. Is it a good model?",
        speech="Here is a question for you. A curve passes exactly through every training example. Is it a "
        "good model?",
        name="question.zero-loss",
    ),
    Line(
        "We cannot tell yet: only a [held-out:validation set] can say.",
        speech="We cannot tell yet. It may have only memorized them, so we have to try it on other examples.",
        name="answer.zero-loss",
    ),
    Line(
        "What does the curve become if {lambda} is huge?",
        speech="Your turn. What happens to the curve if we make {lambda} huge?",
        name="question.huge-lambda",
    ),
    Line(
        "Flat: the weights vanish, and only the intercept is free.",
        speech="It goes flat. The weights all but vanish, and only the intercept pays no penalty.",
        name="answer.huge-lambda",
    ),
    Line(
        "An example's score is exactly 0. What probability does it get?",
        speech="Here is a question for you. An example has a score of exactly zero. What probability does "
        "the model give it?",
        name="question.on-the-boundary",
    ),
    Line(
        "½: it lies on the [parameter:boundary].",
        speech="One half. It lies right on the decision boundary.",
        name="answer.on-the-boundary",
    ),
    Line(
        "Without activations, could the neurons still bend the [parameter:boundary]?",
        speech="Your turn. Suppose that the neurons passed on their sums, with no activation function. "
        "Could they still bend the boundary?",
        name="question.no-activation",
    ),
    Line(
        "No: a weighted sum of weighted sums is one weighted sum.",
        speech="No. "
        "A weighted sum of weighted sums is just one more weighted sum, so the boundary would be straight.",
        name="answer.no-activation",
    ),
    Line(
        "Add 1 to every class's score. What happens to the probabilities?",
        speech="Here is a question for you. Suppose that we add one to the score of every class. What "
        "happens to the probabilities?",
        name="question.equal-shift",
    ),
    Line(
        "Nothing: every power grows by the same factor, and so does their sum.",
        speech="Nothing. Every power of e grows by the same factor, and so does their sum. Only the "
        "differences between the scores count.",
        name="answer.equal-shift",
    ),
    Line(
        "A pixel is 0 in every training image. Does the descent learn its [parameter:weights]?",
        speech="Your turn. Suppose that a pixel in the corner is zero in every training image. Can gradient "
        "descent learn its weights?",
        name="question.blank-pixel",
    ),
    Line(
        "No: they multiply 0, so they change no score, and no prediction.",
        speech="No. Those weights multiply zero, so they change no score. The data says nothing about them.",
        name="answer.blank-pixel",
    ),
)
LINES = {line.name: line for line in _LINES}


@dataclass(frozen=True)
class Links:
    """Some of those lines, by name. A name that has no line is passed over."""

    story: Story
    names: Sequence[str] = ()
    numbers: Numbers | Callable[[Story], Numbers] = field(default_factory=dict)

    @property
    def _lines(self) -> list[Line]:
        return [replace(LINES[name], numbers=self.numbers) for name in self.names if name in LINES]

    @property
    def shown(self) -> list[Phrase]:
        return [caption_of(Beat(line), self.story) for line in self._lines if line.caption]

    @property
    def line(self) -> Sentences:
        teller = self.story.spoken.each[self.story.index]
        return tuple(
            sentence
            for line in self._lines
            for sentence in said(teller, line, quotes_of(line, line.speech or "", teller))
        )


def _course(plans: Sequence[Planned]) -> str | None:
    """The built-in lesson whose scenes these are. A copy may be from before it had its last one."""
    scenes = [plan.chapter.file or plan.chapter.scene for plan in plans]
    return next((name for name, own in _courses().items() if scenes in (own, own[:6])), None)


@cache
def _courses() -> dict[str, list[str]]:
    return {name: [each.scene for each in read_lesson(name).chapters] for name in LESSON_NAMES}


def _prediction(plans: Sequence[Planned]) -> Prediction | None:
    """The last that the lesson makes on its first table."""
    own = (plan.prediction for plan in reversed(plans) if plan.problem == plans[0].problem)
    return next(filter(None, own), None)


def opening(plans: Sequence[Planned]) -> Links:
    """The lesson's question: about a new case, if the lesson is going to answer it."""
    story = plans[0].frames.scene.story
    if not ((course := _course(plans)) and story.has_data):
        return Links(story)
    own = f"link.question-{course}" if f"link.question-{course}" in LINES else "link.question"
    if prediction := _prediction(plans):
        return Links(story, ["link.a-new-case", own], prediction.numbers)
    return Links(story, [own])


def summary(plans: Sequence[Planned]) -> Links:
    story, course = plans[0].frames.scene.story, _course(plans)
    learnt = [f"link.learnt-{course}-{number}" for number in (1, 2, 3) if course]
    if learnt and (prediction := _prediction(plans)):
        answer = "link.our-answer-class" if story.facts.classifies else "link.our-answer"
        return Links(story, [*learnt, answer], prediction.numbers)
    return Links(story, learnt)


def lead_in(plans: Sequence[Planned], index: int) -> tuple[Links, Links]:
    """Why a chapter follows the last, and how its problem differs."""
    plan, story = plans[index], plans[index].frames.scene.story
    chapters = [each.chapter for each in plans[max(index - 1, 0) : index + 1]]
    link = f"link.{'' if index else 'first-'}{'-to-'.join(chapter.scene for chapter in chapters)}"
    is_own = plan.chapter.title or any(chapter.file for chapter in chapters)
    changes = [f"link.{key}" for key in _changes(plans[:index], plan)] if index else []
    return (
        Links(story, [] if is_own else [link]),
        Links(story, changes),
    )


def _changes(earlier: Sequence[Planned], plan: Planned) -> Iterator[str]:
    same = [other for other in earlier if other.problem == plan.problem]
    if earlier[-1].problem != plan.problem:
        has_data = plan.frames.scene.story.has_data
        yield "a-landscape" if not has_data else "data-again" if same else "other-data"
    if not same:
        return
    old, new = (each.frames.study.runs[0].coordinates for each in (same[-1], plan))
    if old.standardized and not new.standardized:
        yield "raw"
