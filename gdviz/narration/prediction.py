"""The answer to a lesson's question: the fit read in words, a new case, and how far off it typically is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.facts.answer import Answer
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, plain
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Line, one_of

ANSWER = "answer"
"""The name of the page that `on_a_page` turns to."""
_MOST_FEATURES = 3

THE_FIT = Line(
    "Back to our data: this is the fit that the descent finds.",
    speech="And what does that give us? Let's go back to our data, and watch the descent find its fit.",
    name="the-fit",
)

NOT_A_CAUSE = one_of(
    Line(
        "But so weak a pattern could be chance. Nor would it show a cause.",
        speech="But the pattern is so weak that it could be chance. And even a strong one would not show "
        "that one thing causes the other.",
        name="could-be-chance",
        when=lambda facts: facts.diagnosis.gain_could_be_chance,
    ),
    Line(
        "That trend is in the training set, but [held-out:validation] does not confirm it. Nor does it show "
        "a cause.",
        speech="That trend is in the training set, but this validation set does not confirm it. Nor would "
        "it show that one thing causes the other.",
        name="not-confirmed",
        when=lambda facts: (
            facts.run.trace.held_out
            and not (facts.diagnosis.validation_confirms_its_trend or facts.diagnosis.validation_has_outliers)
        ),
    ),
    Line(
        "That is a pattern in the data. It does not show a cause.",
        speech="That is a pattern among {the_examples} in our data. It does not show that one thing causes "
        "the other.",
        name="not-a-cause",
    ),
)

MORE_FEATURES = Line(
    "With more features, each has its own slope, read with all else equal.",
    speech="With more features, we would have a multiple regression, with one slope for each. The descent "
    "is the same. But each slope then tells of its own feature with all the others held equal.",
    name="more-features",
)

INTERCEPT = Line(
    "The intercept, {intercept}, is the prediction at {x} = 0. That is outside our data.",
    speech="The intercept, about {intercept}, is what the line would predict with {features} at zero. That "
    "need not make any sense: we have no data there, and a model should not be trusted outside its "
    "data. Here the intercept only sets the height of the line.",
    name="intercept-outside",
    when=lambda facts: not facts.answer.is_within_the_data_at(0),
    numbers=lambda story: {
        "intercept": story.subject.amount(story.run.trace.theta[-1, 0], story.run.data.y_name)
    },
    otherwise=Line(
        "The intercept, {intercept}, is the prediction at {x} = 0.",
        speech="The intercept, about {intercept}, is what the line predicts with {features} at zero.",
        name="intercept-inside",
    ),
)


_BY_WHICH = one_of(
    Line(
        "The [held-out:validation loss] is lowest for {label}, so take that for a prediction.",
        speech="On the validation set, {run} has the lowest loss. So let's take that for a prediction.",
        name="predict-by-validation",
        when=lambda facts: (
            facts.classifies
            and facts.can_be_judged
            and not facts.has_one_loss
            and facts.has_the_lowest_validation_loss
        ),
    ),
    Line("For a prediction, take {label}.", speech="For a prediction, let's take {run}.", name="predict-by"),
)
_NOT_TO_BE_TRUSTED = Line(
    "We can still ask this model, but its answer is not to be trusted.",
    speech="We can still put our question to this model. But after what we have seen, its answer is not to "
    "be trusted.",
    name="predict-unsound",
)


def _is_sound(story: Story) -> bool:
    """A plain fit is judged by its typical miss alone."""
    return story.facts.is_a_plain_fit or story.facts.diagnosis.is_sound


@dataclass(frozen=True)
class Prediction:
    scene_story: Story

    @cached_property
    def story(self) -> Story:
        """Of the run that ends on the best fit: by the validation set, if there is one."""
        facts, each = self.scene_story.facts, self.scene_story.each
        if facts.losses_differ:
            return each[0]
        if facts.can_be_judged and not facts.classifies:  # A curve is the one that its scene has chosen.
            return each[facts.best_on_held_out_rows]
        return min(
            each,
            key=lambda story: (
                not _is_sound(story),
                *story.facts.held_out_losses[-1:],
                story.facts.training_loss(),
            ),
        )

    @property
    def answer(self) -> Answer:
        return self.story.facts.answer

    @property
    def asked(self) -> tuple[float, ...] | None:
        return self.answer.asked

    @property
    def is_given(self) -> bool:
        """Whether a case was asked for, or the fit is good enough to be used."""
        is_sayable = self.story.facts.features <= _MOST_FEATURES and not self.story.facts.losses_differ
        is_sayable = is_sayable and self.story.run.data.y.ndim == 1 and not self.story.facts.needs_validation
        return bool(self.asked or (is_sayable and self.answer.is_of_a_good_fit and _is_sound(self.story)))

    def beats(self, shot: str | None = None) -> Iterator[Beat]:
        """A regression leaves them to a later chapter of its lesson, unless a case was asked for."""
        facts = self.story.facts
        if not self.is_given or (self.story.knows("answer") and not (self.asked or facts.classifies)):
            return
        if readings := self.readings():
            yield replace(readings[0], shot=shot, hide={"residuals"})
            if facts.features == 1 and self.answer.drawn_step != self.answer.step(0):
                yield Beat(self._larger_step, id="larger-step", run=self._run, numbered=False)
            yield Beat(reveal={"rise"}, seconds=1.4, rest=0.5)
            yield from readings[1:]
            if facts.has_a_subject:
                yield Beat(NOT_A_CAUSE, id="not-a-cause", run=self._run, numbered=False)
                if facts.features == 1 and facts.run.coordinates.intercept != "none":
                    yield Beat(INTERCEPT, id="intercept", run=self._run, numbered=False)
                    yield Beat(hide={"rise"})
                if facts.features == 1 and self.story.taught:
                    yield Beat(MORE_FEATURES, id="more-features", numbered=False)
        yield from self.briefly(shot)
        if not facts.classifies:
            yield Beat(self.typical_miss, id="typical-miss", run=self._run, numbered=False)
            yield Beat(reveal={"band"}, seconds=1.2, rest=0.5)

    def briefly(self, shot: str | None = None) -> Iterator[Beat]:
        """Only the new case."""
        if self.is_given:
            own = (
                {f"past:{self.story.index}"} if self.story.compares else set()
            )  # A diagnosis may have dimmed it.
            if not _is_sound(self.story):
                yield Beat(_NOT_TO_BE_TRUSTED, id="predict-unsound", shot=shot, numbered=False)
            elif self.story.compares and self._is_not_yet_named:
                yield Beat(_BY_WHICH, id="predict-by", shot=shot, run=self.story.index, numbered=False)
                yield Beat(
                    reveal={
                        f"past:{each.index}" for each in self.story.each if each.index != self.story.index
                    },
                    hide=own,
                )
            yield Beat(self.line, id="predict", shot=shot, run=self._run, numbered=False)
            yield Beat(hide={"residuals", "rise", "other-threshold", *own}, seconds=0.4)
            yield Beat(reveal={"prediction"}, seconds=1.6, rest=0.5)

    @property
    def _is_not_yet_named(self) -> bool:
        """A scene names the curve that it chooses by validation."""
        facts = self.story.facts
        return (
            facts.classifies
            or facts.losses_differ
            or ("degree" in facts.run.known_by and not facts.can_be_judged)
        )

    @cached_property
    def story_alone(self) -> Story:
        """The same run, with none beside it."""
        return self.story.about(self.story.study.of(replace(self.story.run, known_by=(), style=None)))

    def on_a_page(self) -> Iterator[Beat]:
        """For a scene that does not draw the fit, if its data is about something: a last page that does."""
        if not self.scene_story.facts.has_a_subject:
            return
        story = self.story_alone
        if story.framing.picture_of_the_data and (beats := [*Prediction(story).beats()]):
            parts = {"data", "model", "field", "equation"}
            yield Beat(THE_FIT, id="the-fit", page=ANSWER, reveal=parts, numbered=False)
            yield Beat(to_step=story.steps, seconds=2.5)
            yield from beats

    @property
    def _run(self) -> int | None:
        return self.story.index or None

    def readings(self) -> list[Beat]:
        """A beat for each slope of a straight fit that has converged."""
        facts = self.story.facts
        is_straight = facts.run.trace.model == "linear" and facts.run.trace.degree == 1
        if not (is_straight and facts.features <= _MOST_FEATURES and self.answer.is_of_the_best_fit):
            return []
        return [
            Beat(self._reading(feature), id=f"reading-{feature + 1}", run=self._run, numbered=False, rest=0.5)
            for feature in range(facts.features)
        ]

    def _reading(self, feature: int) -> Line:
        answer, data = self.answer, self.story.run.data
        column, slope, step = data.x_names[feature], answer.slope(feature), answer.step(feature)
        is_alone, is_a_category = len(data.x_names) == 1, bool(data.meaning(column).value)

        def numbers(story: Story) -> dict[str, Phrase]:
            subject = story.subject
            return {
                "feature": subject.noun(column),
                "step": subject.amount(step, column, "data"),
                "rise": subject.amount(abs(slope) * step, data.y_name, "parameter"),
            }

        line = one_of(
            Line(
                "With {feature}, the model predicts {rise} more in {target}.",
                speech="With {feature}, and all else the same, the model predicts about {rise} more in "
                "{target}.",
                name="reading-category-more",
                when=is_a_category and slope >= 0,
            ),
            Line(
                "With {feature}, the model predicts {rise} less in {target}.",
                speech="With {feature}, and all else the same, the model predicts about {rise} less in "
                "{target}.",
                name="reading-category-less",
                when=is_a_category,
            ),
            Line(
                "+{step} in {feature} goes with +{rise} in {target}.",
                speech="What does the line say, in the table's own units? Read its slope. <rise> An "
                "increase of {step} in {feature} goes with about {rise} more in {target}.",
                name="reading-more",
                when=is_alone and slope >= 0,
            ),
            Line(
                "+{step} in {feature} goes with −{rise} in {target}.",
                speech="What does the line say, in the table's own units? Read its slope. <rise> An "
                "increase of {step} in {feature} goes with about {rise} less in {target}.",
                name="reading-less",
                when=is_alone,
            ),
            Line(
                "All else equal, +{step} in {feature} goes with +{rise} in {target}.",
                speech="With all else equal, an increase of {step} in {feature} goes with about {rise} more "
                "in {target}.",
                name="reading-one-more",
                when=slope >= 0,
            ),
            Line(
                "All else equal, +{step} in {feature} goes with −{rise} in {target}.",
                speech="With all else equal, an increase of {step} in {feature} goes with about {rise} less "
                "in {target}.",
                name="reading-one-less",
            ),
        )
        return replace(line, numbers=numbers)

    @property
    def _larger_step(self) -> Line:
        step, data = self.answer.drawn_step, self.story.run.data
        rise = step * self.answer.slope(0)
        line = one_of(
            Line(
                "So +{step} in {feature} goes with +{rise} in {target}.",
                speech="So an increase of {step} goes with about {rise} more.",
                name="larger-step-more",
                when=rise >= 0,
            ),
            Line(
                "So +{step} in {feature} goes with −{rise} in {target}.",
                speech="So an increase of {step} goes with about {rise} less.",
                name="larger-step-less",
            ),
        )
        return replace(
            line,
            numbers=lambda story: {
                "feature": story.subject.noun(data.x_names[0]),
                "step": story.subject.amount(step, data.x_names[0], "data"),
                "rise": story.subject.amount(abs(rise), data.y_name, "parameter"),
            },
        )

    @property
    def line(self) -> Line:
        classifies, is_inside = self.story.facts.classifies, self.answer.is_within_the_data_at(self.answer.x)
        line = one_of(
            Line(
                "With {case}, the likeliest class is {likeliest}, at {chance}.",
                speech="Let's ask for a prediction. Take {a_new_example}, with {case}. <prediction> The "
                "likeliest class is {likeliest}, with a probability of {chance}.",
                name="predict-likeliest",
                when=self.story.facts.has_a_softmax and is_inside,
            ),
            Line(
                "{case} is outside the data, so be wary: the likeliest class is {likeliest}, at {chance}.",
                speech="Take {a_new_example}, with {case}. That lies outside our data, so be wary. "
                "<prediction> The likeliest class is {likeliest}, with a probability of {chance}.",
                name="predict-likeliest-beyond",
                when=self.story.facts.has_a_softmax,
            ),
            Line(
                "With {case}, the model puts the probability that {positive} at {chance}.",
                speech="Let's ask for a prediction. Take {a_new_example}, with {case}. "
                "<prediction> The model puts the probability that {positive} at {chance}.",
                name="predict-class",
                when=classifies and is_inside,
            ),
            Line(
                "{case} is outside the data, so be wary: the probability that {positive} is {chance}.",
                speech="Take {a_new_example}, with {case}. That lies outside our data, so be wary. "
                "<prediction> The model puts the probability that {positive} at {chance}.",
                name="predict-class-beyond",
                when=classifies,
            ),
            Line(
                "{case} is in a gap in the data, so be wary: we predict {outcome}.",
                speech="Take {a_new_example}, with {case}. <prediction> For {target}, the model predicts "
                "about {predicted}. But this case lies in a gap in the data, where nothing holds the fit "
                "in place. So be wary.",
                name="predict-in-a-gap",
                when=is_inside and not self.answer.is_among_the_rows,
            ),
            Line(
                "With {case}, we predict {outcome}.",
                speech="Now we can answer our question. Take {a_new_example}, with {case}. "
                "<prediction> For {target}, the model predicts about {predicted}.",
                name="predict",
                when=is_inside,
            ),
            Line(
                "{case} is outside the data, so be wary: we predict {outcome}.",
                speech="Take {a_new_example}, with {case}. <prediction> For {target}, the model predicts "
                "about {predicted}. But this case lies outside the data, so be wary.",
                name="predict-beyond",
            ),
        )
        return replace(line, numbers=self.numbers)

    @property
    def typical_miss(self) -> Line:
        answer, is_validated = self.answer, self.answer.is_validated
        line = one_of(
            Line(
                "With {parameter_count} parameters for {rows} {examples}, its misses here say nothing of "
                "new cases.",
                speech="How far can we trust that? We cannot tell. The model has {parameter_count} "
                "parameters, and only {rows} {examples} to fit, so even a close fit would prove nothing.",
                name="no-miss-to-tell",
                when=answer.has_room_to_memorize and not self.story.facts.is_a_plain_fit,
            ),
            Line(
                "Near our data, half of its misses are under {miss}, and some far larger. Away from it, it "
                "may do worse.",
                speech="How far can we trust that? Near the data that we have, half of the model's misses "
                "are under about {miss}, and some are far larger. Away from the data, it may be off by more "
                "still.",
                name="typical-miss-median-elsewhere",
                when=answer.has_a_few_large_misses and not answer.is_among_the_rows,
            ),
            Line(
                "Near our data it is typically {miss} off. Away from the data, it may be far more.",
                speech="How far can we trust that? Near the data that we have, the model is typically "
                "off by about {miss}. But away from the data, it may be off by far more.",
                name="typical-miss-elsewhere",
                when=not answer.is_among_the_rows,
            ),
            Line(
                "So small a [held-out:validation set] cannot tell how far off it typically is.",
                speech="How far can we trust that? We cannot tell. The validation set is too small to "
                "measure a typical miss.",
                name="too-few-to-tell-a-miss",
                when=is_validated and answer.has_too_few_rows_to_judge,
            ),
            Line(
                "On the [held-out:validation set], half of its misses are under {miss}. But some are far "
                "larger.",
                speech="How far can we trust that? On the validation set, half of the model's misses are "
                "under about {miss}. But some are far larger: they raise the root of the mean squared error "
                "to about {root_miss}.",
                name="typical-miss-median-validation",
                when=answer.has_a_few_large_misses and is_validated,
            ),
            Line(
                "On the data that it was fitted to, half of its misses are under {miss}. But some are far "
                "larger.",
                speech="How far can we trust that? <band> On the data that it was fitted to, half of the "
                "model's misses are under about {miss}. For always guessing the mean, that figure is about "
                "{guess_miss}. But some misses are far larger: they raise the root of the mean squared "
                "error to about {root_miss}.",
                name="typical-miss-median",
                when=answer.has_a_few_large_misses,
            ),
            Line(
                "On this data, the model is almost exact.",
                speech="And how far off is it? On this data, hardly at all.",
                name="no-miss",
                when=answer.typical_miss < 1e-3 * answer.miss_of_guessing,
            ),
            Line(
                "But it is typically {miss} off: little or no better than guessing the mean.",
                speech="But do not trust that much. <band> The model is typically off by about {miss}. "
                "Always guessing the mean would be off by about {guess_miss}, so it gains little, or "
                "nothing.",
                name="typical-miss-large",
                when=answer.typical_miss > 0.95 * answer.miss_of_guessing,
            ),
            Line(
                "On the [held-out:validation set], it is typically {miss} off.",
                speech="How far can we trust that? On the validation set, the model is typically off by "
                "about {miss}. Always guessing the mean would be off by about {guess_miss}.",
                name="typical-miss-validation",
                when=is_validated,
            ),
            Line(
                "On the training set it is typically {miss} off. On new examples it may do worse.",
                speech="How far can we trust that? <band> On the training set, the model is typically off by "
                "about {miss}. On new examples it may do worse, and we have not set enough of them aside to "
                "measure that.",
                name="typical-miss-in-training",
                # A network can beat guessing on its own rows by fitting noise alone.
                when=bool(self.story.run.trace.held_out or self.story.run.trace.hidden),
            ),
            Line(
                "It is typically {miss} off. Guessing the mean would be {guess_miss} off.",
                speech="How far can we trust that? The square root of the mean squared error is a typical "
                "miss. <band> Here it is about {miss}, where always guessing the mean would be off "
                "by about {guess_miss}. But that is on {the_examples} that we fitted. For a fair "
                "test, we would need data that the model has never seen.",
                name="typical-miss",
            ),
        )
        return replace(line, numbers=self.numbers)

    def numbers(self, story: Story) -> dict[str, Phrase]:
        """For lines to quote, in the wording of `story`."""
        subject, answer, target = story.subject, self.answer, self.story.run.data.y_name
        example = {"a_new_example": subject.quotes["one_example"]} if answer.is_a_row else {}
        if story.facts.classifies:
            likeliest = story.notation.class_in_colour(answer.likeliest_class)
            return example | {
                "case": subject.case(answer.x),
                "chance": self._chance(story),
                "likeliest": likeliest,
            }
        predicted = subject.amount(subject.rounded(answer.y), target, self.story.notation.role, 12)
        return example | {
            "case": subject.case(answer.x),
            "predicted": predicted,
            "outcome": (*subject.name(target), *plain(" = "), *predicted),
            "miss": subject.amount(answer.typical_miss, target, "residual"),
            "root_miss": subject.amount(answer.root_mean_square_miss, target),
            "guess_miss": subject.amount(answer.miss_of_guessing, target),
        }

    @staticmethod
    def worst_miss(story: Story) -> dict[str, Phrase]:
        """For lines to quote: the validation {case} that a run misses most, {predicted} and {true}."""
        assert story.run.problem.held_out
        answer, subject, data = story.facts.answer, story.subject, story.run.problem.held_out.data
        x, y = data.x[row := answer.worst_validation_row], data.y[row]
        predicted = float(answer.predict(x))
        miss, spreads = abs(y - predicted), story.run.data.x.std(axis=0)
        return {
            "case": subject.case(np.array(list(map(subject.rounded, x, spreads / 10)))),
            "predicted": subject.amount(
                subject.rounded(predicted, miss), data.y_name, story.notation.role, 12
            ),
            "true": subject.amount(subject.rounded(y, miss), data.y_name, "held-out", 12),
        }

    @property
    def label(self) -> Phrase:
        """What stands beside the new case in a picture."""
        notation, y = self.story.notation, self.answer.y
        if not self.story.facts.classifies:
            return (*notation.prediction, *plain(" = "), *self.numbers(self.story)["predicted"])
        if self.story.facts.has_a_softmax:
            return (
                *notation.class_value(self.answer.likeliest_class),
                *plain(": "),
                *self._chance(self.story),
            )
        sign = " = " if 0.001 <= y <= 0.999 else " < " if y < 0.5 else " > "
        return (
            *notation.prediction,
            *plain(sign),
            *notation.number(float(np.clip(y, 0.001, 0.999)), digits=3),
        )

    def _chance(self, story: Story) -> Phrase:
        return story.notation.chance(self.answer.y)
