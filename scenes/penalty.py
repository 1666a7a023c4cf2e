from gdviz.kit import (
    Beat,
    DescentScene,
    Layout,
    Line,
    LossByStep,
    PenaltyMap,
    Script,
    Shots,
    Slot,
    Story,
    Strengths,
    SweptCurve,
    SweptMap,
    ValidationSplit,
    WeightBars,
    growing_penalty,
    one_of,
    row,
    two_weights,
)

INSTANT = 0.01
FIT = {"data", "held-out", "model", "field"}
MAP = {"loss-axes", "contours", "minimum"}

# Lines that are said on more than one page.
DIVERGES = Line(
    "One or more of these descents diverges, so the weights mislead. Lower {eta}.",
    speech="At least one of these descents diverges, so we cannot trust the weights. "
    "The learning rate is too large.",
    name="weights-diverge",
)
WHERE_THEY_END = Line(
    "Each {lambda} has a descent of its own. This is where they end.",
    speech="There is a separate descent for each value of {lambda}, and we are looking at where they end.",
    name="other-lambdas",
    when=lambda facts: facts.none_diverges,
    otherwise=DIVERGES,
)
RAISE_LAMBDA = Line(
    "Now raise {lambda}.",
    speech="Now watch where the descent ends, as we raise {lambda}.",
    name="raise-lambda",
    when=lambda facts: not any(each.diagnosis.failure in ("bounced", "diverged") for each in facts.each),
    otherwise=Line(
        "Now raise {lambda}. But {eta} is too large for some of these descents, so their weights mislead.",
        speech="Now we raise {lambda}. But the learning rate is too large for at least one of these "
        "descents, so we cannot trust its weights, even if they are zero.",
        name="raise-lambda-unsettled",
    ),
)
TWO_WEIGHTS = Line(
    "How does a penalty work? Take a model with two weights, and a map of its error.",
    speech="To see how a penalty works, let's take a model with two weights. "
    "These are the level curves of its error. The cross marks the best fit with no penalty.",
    name="two-weights",
)
TWO_PULLS = Line(
    "The [loss:error] pulls downhill, and the [penalty:penalty] toward zero.",
    speech="There are two pulls on the weights. The error pulls downhill, and the penalty pulls toward zero.",
    name="two-pulls",
)
TWO_WEIGHTS_FALL_SHORT = Line(
    "In this two-weight example, the descent with {lambda} = {strength} has not converged.",
    speech="In this example with only two weights, the descent with {lambda} at {strength} has not "
    "converged. So it does not end where the two pulls balance.",
    name="two-weights-fall-short",
)


class Penalty(DescentScene):
    """A penalty shrinks the weights and calms a wild curve. Its circle, or L1's diamond, meets the loss."""

    defaults = {"data": "wave", "degree": "auto", "validation": 0.3, "scale": "standard"}
    needs_data = True
    compares = ("l1", "l2")
    models = ("linear", "logistic", "polynomial", "penalized")
    ignores = ("path", "start", "slider")
    figure = "fit"
    heading = Line("A penalty on large weights", name="heading.penalty")

    def comparisons(self, story: Story) -> dict[str, Story | None]:
        return {
            "l2": growing_penalty(story, "l2"),
            "l1": growing_penalty(story, "l1"),
            "circle": two_weights(story, "l2"),
            "diamond": two_weights(story, "l1"),
        }

    def layout(self, story: Story) -> dict[str, Layout]:
        fit = SweptCurve if story.framing.shape == "line" else SweptMap
        is_drawn = story.framing.has_a_picture_of_the_fit
        both = row(fit, WeightBars, widths=(6, 5)) if is_drawn else row(WeightBars)
        scores = row(fit if is_drawn else WeightBars, Strengths, widths=(8, 7))
        split = {} if is_drawn or not story.run.trace.held_out else {"split": row(Slot(ValidationSplit, 0))}
        shots: dict[str, Shots] = {
            "l2": {"fit": fit if is_drawn else both, "weights": both, "scores": scores, **split},
            "circle": {"map": PenaltyMap},
            "diamond": {"map": PenaltyMap},
            "l1": {"weights": both, "scores": scores, **split},
        }

        def with_losses(page: str) -> Layout:
            beside = PenaltyMap if "map" in shots[page] else WeightBars
            failed = self.failed_run(self.story_of(page), page)
            losses = {"losses": row(beside, Slot(LossByStep, failed.index))} if failed else {}
            return Layout({**shots[page], **losses})

        return {page: with_losses(page) for page in shots}

    def script(self, story: Story) -> Script:
        pages = {"l2": self.shrinking, "circle": self.circle, "diamond": self.diamond, "l1": self.zeros}
        has_failed = False
        for page in (page for page in pages if page in self.layouts):
            yield from pages[page](own := self.story_of(page))
            if not has_failed and (failed := self.failed_run(own, page)):
                if page in ("circle", "diamond"):
                    yield TWO_WEIGHTS_FALL_SHORT
                    yield Beat(id=f"{page}-unconverged", run=failed.index, numbered=False, seconds=INSTANT)
                    yield self.sweep_to(own, failed.index)
                    if failed.facts.diagnosis.failure == "unfinished":
                        continue
                has_failed = True
                yield Beat(reveal={"history", "loss"}, to_step=own.steps, seconds=INSTANT)
                for beat in failed.diagnosis(losses=None if failed.facts.has_finished else "losses"):
                    yield beat
                    if beat.id == "failed-run":
                        yield self.sweep_to(own, failed.index)

    def failed_run(self, story: Story, page: str) -> Story | None:
        """One that has not converged, a lone strength that crushes, or the best if even that has failed."""
        if unfinished := [run for run in story.each if not run.facts.has_finished]:
            return unfinished[-1]
        if page not in ("l1", "l2"):
            return None
        given = {*story.study.settings.l1, *story.study.settings.l2} - {0}
        last = story.each[-1].facts
        if len(given) == 1 and last.diagnosis.is_crushed and (last.beaten_by or not last.can_be_judged):
            return story.each[-1]
        all_fail = all(run.facts.diagnosis.failure for run in story.each)
        return story.each[0] if all_fail and page == next(iter(self.page_stories)) else None

    def short(self, story: Story) -> Script:
        page = next(page for page in ("l2", "l1") if page in self.layouts)
        own = self.story_of(page)
        yield Line(
            "How do we keep a flexible model from overfitting?",
            speech="A flexible model can learn the noise in its data. How do we hold it back?",
            name="short-penalty-question",
        )
        yield Beat(page=page, reveal=FIT | {"weights"})
        yield Beat(to_step=own.steps, seconds=3)
        yield Line(
            "Regularization: make large [parameter:weights] cost something.",
            speech="Make large weights cost something, and add that to the loss. This is regularization. "
            "Watch as we raise the price.",
            name="short-penalty",
        )
        yield Beat(shot="weights" if page == "l2" else None, reveal={"penalty"})
        yield from self.sweep(own, 1.2)
        yield one_of(
            Line(
                "The higher the price, the smaller the [parameter:weights].",
                speech="The higher the price, the smaller the largest weights, and the less room to follow "
                "noise.",
                name="short-shrinks",
                when=lambda facts: facts.weights_shrink,
            ),
            WHERE_THEY_END,
        )
        yield Beat(rest=0.5)

    def sweep(self, story: Story, seconds: float = 1.5) -> Script:
        for run in story.each[1:]:
            yield Beat(reveal={f"to-run-{run.index}"}, seconds=seconds)
            yield Beat(seconds=0.7)

    def sweep_to(self, story: Story, index: int, shot: str | None = None) -> Beat:
        """Takes a swept picture to one run, from any other."""
        parts = [f"to-run-{run.index}" for run in story.each[1:]]
        return Beat(reveal=set(parts[:index]), hide={"closer", *parts[index:]}, shot=shot, seconds=1.2)

    def back_to_a_diverged_run(self, story: Story) -> Script:
        if diverged := [run.index for run in story.each if run.facts.diverges]:
            yield self.sweep_to(story, diverged[-1])

    def shrinking(self, story: Story) -> Script:
        is_drawn = story.framing.has_a_picture_of_the_fit
        yield one_of(
            Line(
                "First, fit the data with {lambda} = {strength}.",
                speech="Let's first fit the data with a penalty whose strength is {strength}.",
                name="first-penalty",
                when=lambda facts: facts.is_penalized,
            ),
            Line(
                "First, add no penalty. Only the optimizer's weight decay holds the model back.",
                speech="Let's first predict {target} from {features}, and add no penalty to the loss. Only "
                "the optimizer's own weight decay pulls the weights toward zero.",
                name="only-decay",
                when=lambda facts: facts.has_weight_decay,
            ),
            Line(
                "With nothing to hold it back, a curve of degree {degree} can swing wildly.",
                speech="Here is a curve of degree {degree}, which predicts {target} from {features}. "
                "Nothing holds it back, so it can swing wherever the training set pulls it.",
                name="free-curve",
                when=lambda facts: facts.is_a_curve and facts.calms_down and not facts.needs_no_penalty,
            ),
            Line(
                "First, a [parameter:boundary] of degree {degree}, with nothing to hold it back.",
                speech="Here is a classifier of degree {degree}, which tells from {features} whether "
                "{positive}. Nothing holds its boundary back, so it can bend wherever the training "
                "set pulls it.",
                name="free-boundary",
                when=lambda facts: facts.classifies and facts.features == 2 and facts.run.trace.degree > 1,
            ),
            Line(
                "First, predict {target} with no penalty.",
                speech="Let's first predict {target} from {features} in the usual way, with no penalty.",
                name="no-penalty",
            ),
            topic="free-curve",
        )
        yield Beat(page="l2", reveal=FIT - {"held-out"} if is_drawn else {"data", "weights"})
        yield Beat(run=0, to_step=story.run.trace.steps, seconds=3)
        yield from story.held_out_rows(None if is_drawn else "split")
        yield one_of(
            Line(
                "These are its [parameter:weights] so far. They are still far from those of the best fit.",
                speech="Now look at the weights, one bar for each. <weights?> These are only the weights "
                "so far: they are still a long way from those of the best fit.",
                name="weights-so-far",
                when=lambda facts: facts.none_diverges and facts.weights_have_far_to_go,
            ),
            Line(
                "These are its [parameter:weights]. The largest has a size of {largest}.",
                speech="Now look at the weights, one bar for each. <weights?> The largest has a size of "
                "{largest}. The larger a weight, the more sharply the prediction can change.",
                name="weight-sizes",
                numbers={"largest": story.notation.number(story.facts.largest_weight, "parameter", 3)},
                when=lambda facts: facts.none_diverges,
            ),
            DIVERGES,
            topic="weight-sizes",
        )
        yield Beat(shot="weights" if is_drawn else "fit")
        yield Beat(reveal={"weights", "end-score", "table"})
        if story.facts.none_diverges:
            yield Beat(reveal={"largest"}, seconds=0.4)
        yield Line(
            "Regularization: add {lambda} times the squared weights to the [loss:loss]. This is L2, "
            "or ridge.",
            speech="A penalty puts a price on large weights. We add up their squares, multiply by a "
            "strength, {lambda}, and add that to the loss. This is called regularization, and this "
            "kind is L2, or ridge.",
            name="add-l2",
        )
        yield Beat(reveal={"penalty"}, hide={"largest"})
        if story.compares:
            yield one_of(
                Line(
                    "As {lambda} grows, the [parameter:weights] shrink and the curve calms down.",
                    speech="Let's descend again for each {lambda}, and see where it ends. "
                    "<to-run-1> As {lambda} grows, the weights shrink, and the curve calms down.",
                    name="curve-calms",
                    when=lambda facts: facts.is_a_curve and facts.calms_down,
                ),
                Line(
                    "As {lambda} grows, the [parameter:weights] shrink and the [parameter:boundary] "
                    "calms down.",
                    speech="Let's descend again for each {lambda}, and see where it ends. <to-run-1> As "
                    "{lambda} grows, the weights shrink, and the boundary calms down.",
                    name="boundary-calms",
                    when=lambda facts: facts.calms_down,
                ),
                Line(
                    "As {lambda} grows, the largest [parameter:weights] shrink.",
                    speech="Let's descend again for each {lambda}, and see where it ends. "
                    "<to-run-1> As {lambda} grows, the largest weights shrink.",
                    name="weights-shrink",
                    when=lambda facts: facts.weights_shrink,
                ),
                WHERE_THEY_END,
                topic="curve-calms",
            )
            yield Beat()
            yield from self.sweep(story)
            yield from self.back_to_a_diverged_run(story)
        if story.compares and story.run.trace.held_out:
            yield from self.choosing(story)

    def choosing(self, story: Story, *, numbered: bool = True) -> Script:
        best, is_a_fair_check = story.facts.best_on_held_out_rows, len(story.run.trace.held_out) >= 5
        shot = "scores" if story.facts.can_be_judged else None
        if story.each[-1].facts.is_penalized_too_much:
            yield Line(
                "But {lambda} = {strength} is too much: a weaker penalty does better on both sets.",
                speech="But a strength of {strength} is too much: a weaker penalty does better, "
                "even on the validation set.",
                name="too-much",
                when=lambda facts: facts.is_penalized_too_much,
            )
            yield Beat(run=len(story.each) - 1, numbered=numbered, shot=shot)
        yield one_of(
            Line(
                "The [held-out:validation set] holds only one class, so it cannot choose {lambda}.",
                speech="We would choose the strength by the validation set. But that happens to hold "
                "only one class, so the comparison would not be fair. Set more examples aside.",
                name="one-class-to-choose-by",
                when=lambda facts: facts.diagnosis.validates_on_one_class,
            ),
            story.validation_outliers,
            Line(
                "Even the best of these, {lambda} = {strength}, hardly beats guessing, if at all.",
                speech="We choose the strength by the validation set. But even the best of these, "
                "{strength}, does little or no better than guessing. So none of them will do.",
                name="no-lambda-will-do",
                when=lambda facts: facts.none_is_of_use,
            ),
            Line(
                "The [held-out:validation loss] is lowest at {lambda} = {strength}. But that model hardly "
                "beats guessing.",
                speech="We choose the strength by the validation set. Its loss is lowest at {strength}. But "
                "that model does little or no better than guessing.",
                name="best-lambda-is-no-use",
                when=lambda facts: facts.can_be_judged and facts.is_of_no_use,
            ),
            Line(
                "[held-out:Validation] finds a tie. But with no penalty the curve swings far out, so take "
                "{lambda} = {strength}.",
                speech="On the validation set, a strength of {strength} ties with no penalty. But with none, "
                "the curve swings far out between the examples, where no score can see it. So we take the "
                "penalty.",
                name="tie-but-swings",
                when=lambda facts: facts.wins_by_not_swinging,
            ),
            Line(
                "In [held-out:validation], none clearly beats {lambda} = 0. "
                "As far as we can tell, it needs no penalty.",
                speech="We choose the strength by the validation set. There, none of these values beats "
                "having no penalty, by more than chance could explain. So as far as we can "
                "tell, this fit needs none.",
                name="needs-no-penalty",
                when=lambda facts: facts.is_fine_without_a_penalty,
            ),
            Line(
                "The [held-out:validation loss] is lowest with no penalty. Another {lambda} might help.",
                speech="We choose the strength by the validation set. Its loss is lowest with no penalty, so "
                "none of the values that we tried helps there. Other values might.",
                name="lowest-with-no-penalty",
                when=lambda facts: (
                    facts.needs_no_penalty
                    and all(
                        facts.each[0].held_out_losses[-1] < each.held_out_losses[-1] / 1.1
                        for each in facts.each[1:]
                    )
                ),
            ),
            Line(
                "On the [held-out:validation set], no {lambda} here clearly beats 0. Another might.",
                speech="We choose the strength by the validation set. There, no value that we tried "
                "beats having no penalty, by more than chance could explain. Other values might, or a "
                "larger validation set might tell them apart.",
                name="no-clear-help",
                when=lambda facts: facts.needs_no_penalty,
            ),
            Line(
                "Of these, the [held-out:validation set] favours {lambda} = {strength}.",
                speech="The strength is a hyperparameter: we choose it, by the validation set. Of these "
                "values, that favours {strength}.",
                name="best-lambda",
                when=lambda facts: facts.is_clearly_best and is_a_fair_check,
            ),
            Line(
                "The [penalty:penalty] helps: on the [held-out:validation set], {lambda} = "
                "{strength} clearly beats none.",
                speech="The strength is a hyperparameter: we choose it, by the validation set. There a "
                "strength of {strength} does clearly better than no penalty, although it ties "
                "with another of these values.",
                name="penalty-helps",
                when=lambda facts: (
                    facts.index in facts.each[0].beaten_by and facts.penalty_helps and is_a_fair_check
                ),
            ),
            Line(
                "Here {lambda} = {strength} does best. But so small a [held-out:validation set] is a weak "
                "check.",
                speech="We choose the strength by the validation set. Its loss is lowest at {strength}. But "
                "be wary: so few examples are only a weak check.",
                name="best-lambda-of-few",
                when=lambda facts: facts.can_be_judged and not is_a_fair_check,
            ),
            Line(
                "The [held-out:validation loss] is lowest at {lambda} = {strength}, but its lead "
                "could be chance.",
                speech="We choose the strength by the validation set. Its loss is lowest at {strength}. "
                "But on these examples, that lead could be chance.",
                name="lambdas-tie",
                when=lambda facts: facts.can_be_judged,
            ),
            Line(
                "We cannot choose {lambda} yet: one of these descents could still go lower.",
                speech="We would choose the strength by the validation set. But at least one of these "
                "descents could still go lower, by enough to make that comparison unfair.",
                name="too-close-to-choose",
                when=lambda facts: facts.all_have_finished,
            ),
            Line(
                "We cannot choose {lambda} yet: not all of these descents have converged.",
                speech="We would choose the strength by the validation set. But not all of these "
                "descents have converged, so that comparison would not be fair.",
                name="too-soon-to-choose",
            ),
            topic="best-lambda",
        )
        yield Beat(run=best, numbered=numbered, seconds=INSTANT)
        yield self.sweep_to(story, best, shot)
        if story.facts.can_be_judged and story.each[best].says(story.swings_in_the_gaps):
            yield Beat(story.swings_in_the_gaps, id="swings", run=best, numbered=False)
        yield Line(
            "Choosing by validation flatters its score. An honest one needs a test set, used once.",
            speech="Whatever we choose by the validation set will look a little too good on it. So a "
            "real project keeps a third part of its data, the test set. That is used only once, "
            "at the very end, for an honest score.",
            name="test-set",
            teaches="test-set",
            when=lambda facts: facts.can_be_judged,
        )
        yield Beat(id="test-set", numbered=False)

    def circle(self, story: Story) -> Script:
        yield Beat(TWO_WEIGHTS, page="circle", reveal=MAP, seconds=1.3)
        yield Line(
            "The [penalty:penalty] is the same all round a circle, and least at zero.",
            speech="The penalty has level curves too. "
            "They are circles round zero, and the smaller the circle, the less we pay.",
            name="circle",
        )
        yield Beat(reveal={"shape", "penalty"}, seconds=1.4)
        yield Line(
            "[loss:Error] and [penalty:penalty] balance where a level curve just touches a circle.",
            speech="The error pulls downhill, and the penalty pulls toward zero. "
            "<touching> The descent settles where they balance, and a level curve just touches a circle.",
            name="touches",
            when=lambda facts: facts.arrives and facts.largest_weight,
            otherwise=TWO_PULLS,
        )
        yield Beat(reveal={"ball", "pulls"}, seconds=0.4)
        yield Beat(run=0, to_step=story.run.trace.steps, seconds=2.6)
        yield Beat(reveal={"touching"})
        if story.compares:
            yield Line(
                "A larger {lambda} gives a smaller circle, but neither weight ends at zero.",
                speech="With a larger {lambda}, we end on a smaller circle. "
                "But notice that neither weight ends at exactly zero.",
                name="circle-shrinks",
                when=lambda facts: (
                    facts.circle_shrinks and not any(each.seems_on_an_axis for each in facts.each)
                ),
                otherwise=WHERE_THEY_END,
            )
            yield Beat(hide={"pulls"})
            yield from self.sweep(story, 1.3)
            yield from self.back_to_a_diverged_run(story)

    def diamond(self, story: Story) -> Script:
        diamond = Line(
            "The L1 [penalty:penalty], or lasso, adds up absolute values. Its shape is a diamond.",
            speech="The L1 penalty, or lasso, adds up the absolute values of the weights. <shape> Its "
            "level curves are diamonds, with their corners on the axes.",
            name="diamond",
        )
        if "circle" in self.layouts:
            yield Beat(diamond, page="diamond", reveal=MAP, seconds=INSTANT)
            yield Beat(seconds=1.1)
        else:
            yield Beat(TWO_WEIGHTS, page="diamond", reveal=MAP, seconds=1.3)
            yield Beat(diamond)
        yield Beat(reveal={"shape", "penalty"}, seconds=1.4)
        yield Beat(reveal={"ball"}, seconds=0.4)
        yield Beat(run=0, to_step=story.run.trace.steps, seconds=1.6)
        yield Beat(reveal={"touching"}, seconds=0.6)
        if story.compares:
            yield RAISE_LAMBDA
            yield Beat()
            yield from self.sweep(story, 1.2)
        last = story.each[-1]
        on_a_corner = last.facts.arrives and last.facts.zeros == 1
        yield Line(
            "With {lambda} = {strength} it ends on a corner, where one weight is exactly zero.",
            speech="With {lambda} at {strength}, it ends on a corner of the diamond. And at a corner, one "
            "of the weights is exactly zero.",
            name="corner-zero",
            when=on_a_corner,
            otherwise=TWO_PULLS,
        )
        yield Beat(run=last.index, seconds=INSTANT)
        yield Beat(reveal={"closer" if on_a_corner else "pulls"}, seconds=1.8, rest=0.8)

    def zeros(self, story: Story) -> Script:
        yield one_of(
            Line(
                "Now the whole model: its weights as bars, with L1 and a growing {lambda}.",
                speech="Now take the whole model, with all its weights as bars, and the L1 penalty. "
                "<to-run-1?> Watch them as {lambda} grows.",
                name="all-weights",
                when="diamond" in self.layouts and story.compares,
            ),
            Line(
                "The L1 [penalty:penalty], or lasso, adds {lambda} times the weights' absolute values to "
                "the [loss:loss].",
                speech="The L1 penalty, or lasso, puts a price on the weights. We add up their absolute "
                "values, multiply by a strength, {lambda}, and add that to the loss. Here are the weights, "
                "one bar for each.",
                name="add-l1",
            ),
            topic="all-weights",
        )
        chooses = "l2" not in self.layouts and story.compares and story.run.trace.held_out
        introduces = chooses and story.says(story.validation)
        later = {"held-out", "end-score"} if introduces else set()
        shown = FIT | {"weights", "penalty", "end-score", "table"}
        yield Beat(page="l1", reveal=shown - later, seconds=INSTANT)
        yield Beat(to_step=story.steps, seconds=INSTANT)
        yield Beat(reveal={"zeros"}, seconds=1.4)
        if introduces:
            yield from story.held_out_rows(None if story.framing.has_a_picture_of_the_fit else "split")
            yield Beat(RAISE_LAMBDA, id="l1-raise-lambda", shot="weights", reveal=later, numbered=False)
        yield from self.sweep(story, 1.3)
        last, count = story.each[-1], story.notation.count
        ending = one_of(
            Line(
                "With {lambda} = {strength}, L1 sets {zeros} of the {weights} weights to exactly zero.",
                speech="With {lambda} at {strength}, L1 sets {zeros} of the {weights} weights to exactly "
                "zero. So it chooses which inputs to leave out.",
                name="zeros",
                numbers={"zeros": count(last.facts.zeros), "weights": count(len(last.facts.last_weights))},
                when=lambda facts: 0 < facts.zeros < len(facts.last_weights) and facts.has_its_final_zeros,
            ),
            Line(
                "With {lambda} = {strength}, L1 sets every weight to zero. The model ignores its "
                "[data:features].",
                speech="With {lambda} at {strength}, L1 sets every weight to exactly zero. The model now "
                "ignores its features, and gives one answer for everything.",
                name="all-zeros",
                when=lambda facts: facts.zeros and facts.has_its_final_zeros,
            ),
            Line(
                "With {lambda} = {strength}, after {steps} steps, L1 has {zeros} of the {weights} "
                "weights at exactly zero.",
                speech="With {lambda} at {strength}, and after {steps} steps, L1 has {zeros} of the "
                "{weights} weights at exactly zero. So it can leave inputs out. But this count is not "
                "final: further steps may change it.",
                name="zeros-so-far",
                when=lambda facts: facts.zeros and facts.has_finished,
            ),
            Line(
                "With {lambda} = {strength}, no weight is exactly zero.",
                speech="With {lambda} at {strength}, no weight has ended at exactly zero.",
                name="no-zeros",
                when=lambda facts: facts.has_its_final_zeros,
            ),
            Line(
                "With {lambda} = {strength}, no weight is at zero yet. But this descent has not converged.",
                speech="With {lambda} at {strength}, no weight is at exactly zero yet. But this descent has "
                "not converged, so it is too soon to say which weights L1 will keep.",
                name="no-zeros-yet",
                when=lambda facts: facts.none_diverges and not (facts.zeros or facts.has_finished),
            ),
            WHERE_THEY_END,
            topic="zeros",
        )
        yield Beat(ending, run=last.index, rest=1)
        if last.says(ending) == DIVERGES.name:
            yield from self.back_to_a_diverged_run(story)
        elif chooses:
            yield from self.choosing(story, numbered=False)
