from gdviz.kit import (
    Beat,
    Degrees,
    DescentScene,
    FittedCurve,
    Layout,
    Line,
    LossByStep,
    Prediction,
    Script,
    Shots,
    Slot,
    Story,
    one_of,
    range_of_degrees,
    row,
)

UNSETTLED = Line(
    "With {eta} = {eta_value}, degree {degree} has not settled. Try a smaller {eta}.",
    speech="With a learning rate of {eta_value}, the descent of degree {degree} has not settled. "
    "A smaller rate would calm it.",
    name="fit-bounces",
    when=lambda facts: facts.diagnosis.progress == "bounced",
    otherwise=Line(
        "At step {steps}, degree {degree} has not finished: {bare_loss} = {training_loss}.",
        speech="At step {steps}, the descent of degree {degree} has not finished. "
        "So far, {bare_loss} is {training_loss}.",
        name="fit-unfinished",
    ),
)
AT_ITS_END = Line(
    "On the training set, degree {degree} ends with {bare_loss} = {training_loss}.",
    speech="With degree {degree}, {bare_loss} on the training set ends at {training_loss}.",
    name="fit-ends",
    when=lambda facts: facts.has_finished or facts.diagnosis.failure == "decayed",
    otherwise=Line(
        "With {eta} = {eta_value}, the [loss:loss] of degree {degree} blows up. It needs a smaller {eta}.",
        speech="With a learning rate of {eta_value}, the loss of degree {degree} blows up. "
        "It needs a smaller rate.",
        name="fit-diverges",
        when=lambda facts: facts.diagnosis.progress == "diverged",
        otherwise=UNSETTLED,
    ),
)
THROUGH_EVERY_ROW = Line(
    "With {parameter_count} parameters for {rows} {examples}, it passes through every one. That proves "
    "nothing.",
    speech="With {parameter_count} parameters for {rows} {examples}, the curve passes through every one. It "
    "could do that for almost any data, so that proves nothing.",
    name="through-every-row",
    when=lambda facts: facts.passes_through_every_row,
)

OVERFITS = Line(
    "The curve bends to suit its training set, and does worse on [held-out:new examples]: overfitting.",
    speech="Real data is a pattern, plus some noise, and a flexible curve cannot tell the two apart. This "
    "one has bent to suit its training set, and so it does worse on the examples that it never saw. That is "
    "called overfitting.",
    name="overfits",
    when=lambda facts: facts.overfits or facts.loses_to_a_lower_degree,
)
NO_SIGN_OF_OVERFITTING = Line(
    "A flexible curve can learn noise: overfitting. On this data there is no clear sign of it.",
    speech="A flexible curve can follow the noise in its training set, and then miss new examples. That is "
    "called overfitting. Here the validation set shows no clear sign of it. The fewer the examples "
    "to learn from, the greater the risk.",
    name="no-overfitting",
    when=lambda facts: facts.shows_no_overfitting,
)
EARLY_STOPPING = Line(
    "One cure is early stopping: keep the curve of step {best_step}.",
    speech="One cure is to stop where the validation loss was lowest, at step {best_step}. That "
    "is called early stopping.",
    name="early-stopping",
    when=lambda facts: facts.best_step and facts.diagnosis.validates_at(facts.best_step, 0.7),
)
STILL_UNDERFITS = Line(
    "But degree {degree} misses a clear pattern, even in the training set. Try a higher degree.",
    speech="But degree {degree} misses a clear pattern, even in the training set: {examples} that lie close "
    "together are missed in the same direction. So try a higher degree.",
    name="chosen-underfits",
    when=lambda facts: (
        facts.diagnosis.leaves_a_clear_pattern and facts.learns_an_intercept and not facts.is_penalized
    ),
)
TRY_DEGREE = Line(
    "Try a curve of degree {degree}.",
    speech="Let's try a curve of degree {degree}.",
    name="try-degree",
)


class Curve(DescentScene):
    """Powers of x bend the fit. Too few miss the shape; with too many, the loss on held-out rows rises."""

    defaults = {"data": "wave", "degree": "auto", "validation": 0.3}
    features = (1,)
    needs_data = True
    compares = ("degree",)
    models = ("linear", "polynomial", "penalized")
    ignores = ("path",)
    figure = "fit"
    predicts = True
    heading = Line("How much should a curve bend?", name="heading.curve")

    def comparisons(self, story: Story) -> Story:
        return range_of_degrees(story)

    def layout(self, story: Story) -> Layout:
        fits: Shots = {f"fit-{run.index}": Slot(FittedCurve, run.index) for run in story.each}
        watched = [
            row(Slot(FittedCurve, run.index), Slot(LossByStep, run.index), widths=(5, 4))
            for run in story.each
        ]
        losses: Shots = {f"losses-{index}": shot for index, shot in enumerate(watched)}
        return Layout(
            {**fits, **losses, "losses": watched[-1], "all": row(FittedCurve, Degrees, widths=(8, 7))}
        )

    def script(self, story: Story) -> Script:
        yield Beat(story.question, id="question-curve", reveal={"data"}, seconds=1.4)
        if holds_out := bool(story.run.trace.held_out):
            yield one_of(
                story.validation,
                Line(
                    "As before, [held-out:{held} of the {all_rows} {examples}] are the validation set.",
                    speech="As before, we set aside {held} of the {all_rows} {examples}, as a validation "
                    "set.",
                    name="hold-out-again",
                ),
                topic="hold-out",
            )
            yield Beat(reveal={"held-out", "loss-axes"}, seconds=1.2, rest=0.6)
        if story.says(story.penalty):
            yield Beat(story.penalty, id="with-a-penalty", numbered=False)
        for fit in story.each:
            is_last = fit is story.each[-1]
            yield one_of(
                Line(
                    "First, the simplest model: a [parameter:line], which has degree 1.",
                    speech="Let's begin with the simplest model, a straight line. "
                    "<steps?> Gradient descent moves it, step by step.",
                    name="try-line",
                    when=lambda facts: not facts.index and facts.run.trace.degree == 1,
                ),
                Line(
                    "Why stop there? Try degree {degree}, and watch the [held-out:validation set] too.",
                    speech="Why stop there? Let's try degree {degree}. <losses?> This time we also watch "
                    "the loss on the validation set.",
                    name="more-powers",
                    when=bool(fit.index) and is_last and holds_out,
                ),
                Line(
                    "Add powers of {x}, up to degree {degree}. The same descent can now bend a curve.",
                    speech="Let's give the model powers of {x} as extra features, up to degree {degree}. "
                    "Each has its own weight, and the model is called a polynomial. <steps?> Now the "
                    "very same descent can bend a curve.",
                    name="add-powers",
                    when=lambda facts: facts.run.trace.degree > facts.each[0].run.trace.degree == 1,
                ),
                TRY_DEGREE,
                topic="degree",
            )
            yield Beat(run=fit.index, shot=f"fit-{fit.index}" if fit.index else None)
            yield Beat(reveal={"equation", "score"}, seconds=0.6)
            yield Beat(run=fit.index, reveal={"model", "residuals"})
            if is_last and holds_out:
                yield from self.against_held_out_rows(fit)
                continue
            yield from self.descent(fit, fit.run.trace.steps)
            yield one_of(
                Line(
                    "One example makes over half of the squared error. Check that it is no mistake.",
                    speech="Look at the data before you blame the model. A single example makes more than "
                    "half of the squared error. If that one is a mistake, a higher degree will only chase "
                    "it.",
                    name="fit-has-an-outlier",
                    when=lambda facts: (
                        facts.has_finished and facts.diagnosis.has_an_outlier and not facts.index
                    ),
                ),
                Line(
                    "Degree {degree} is too stiff to follow the [data:data]: underfitting.",
                    speech="This is the best that degree {degree} can do. It is too stiff to follow the "
                    "pattern in {target}, even on the training set. That is called underfitting.",
                    name="underfits",
                    when=lambda facts: facts.underfits,
                ),
                THROUGH_EVERY_ROW,
                Line(
                    "Degree {degree} fits the training set more closely: {bare_loss} = {training_loss}.",
                    speech="Degree {degree} fits the training set more closely. There, {bare_loss} is down "
                    "to {training_loss}.",
                    name="fits-closer",
                    when=lambda facts: facts.fits_closer,
                ),
                AT_ITS_END,
                topic="fit",
            )
            yield Beat(run=fit.index, rest=1)
            swings = story.swings_in_the_gaps
            if fit.says(swings) and (is_last or not story.each[-1].says(swings)):
                yield Beat(swings, id=f"swings-run-{fit.index}", run=fit.index, numbered=False)
        if story.compares:
            best = story.each[story.facts.best_on_held_out_rows]
            yield one_of(
                Line(
                    "Degree {degree} has the lowest [held-out:validation loss]. But do not trust it in the "
                    "gaps of the data.",
                    speech="Let's judge the curves by the validation set. <table> There, degree {degree} has "
                    "the lowest loss. But it swings far out between the examples, so trust it only "
                    "near them.",
                    name="best-degree-that-swings",
                    when=lambda facts: facts.is_clearly_best and facts.swings_beyond_the_data,
                ),
                Line(
                    "No curve clearly beats degree {degree}. But do not trust it in the gaps of the data.",
                    speech="Let's judge the curves by the validation set. <table> There, no curve clearly "
                    "beats degree {degree}. But it swings far out between the examples, so trust it only "
                    "near them.",
                    name="tie-that-swings",
                    when=lambda facts: facts.can_be_judged and facts.swings_beyond_the_data,
                ),
                Line(
                    "Degree {degree} leads on the [held-out:validation set], but perhaps by luck. Try "
                    "another split.",
                    speech="Let's judge the curves by the validation set. <table> There, degree {degree} has "
                    "the lowest loss. But it does far worse on its own training set, so these examples may "
                    "just happen to suit it. Try another split before you choose.",
                    name="best-degree-by-luck",
                    when=lambda facts: facts.leads_by_luck,
                ),
                Line(
                    "Judge by the [held-out:validation set]: of these curves, degree {degree} does best.",
                    speech="What we want is generalization: doing well on new examples. So we choose by the "
                    "validation set. <table> Of these curves, the one of degree {degree} does best.",
                    name="best-degree",
                    when=lambda facts: facts.is_clearly_best and len(facts.run.trace.held_out) >= 5,
                ),
                Line(
                    "Here degree {degree} does best. But so small a [held-out:validation set] is a "
                    "weak check.",
                    speech="Let's judge the curves by the validation set. <table> Here degree {degree} does "
                    "best. But be wary: so few examples are only a weak check.",
                    name="best-degree-of-few",
                    when=lambda facts: facts.is_clearly_best,
                ),
                Line(
                    "[held-out:Validation] finds a tie. But simpler curves miss a clear pattern, so take "
                    "degree {degree}.",
                    speech="Let's judge the curves by the validation set. <table> There, degree {degree} "
                    "ties with a simpler curve. But that one misses a pattern that is clear in the training "
                    "set, so we take degree {degree}.",
                    name="tie-but-too-stiff",
                    when=lambda facts: facts.wins_by_its_training_loss,
                ),
                Line(
                    "Take degree {degree}: its lead could be chance, but the simplest curve hardly beats "
                    "guessing.",
                    speech="Let's judge the curves by the validation set. <table> There, degree {degree} "
                    "leads, though chance could explain that. But the simplest curve hardly beats guessing, "
                    "even on the training set. So we take degree {degree}.",
                    name="tie-but-no-better",
                    when=lambda facts: facts.wins_by_beating_guessing,
                ),
                Line(
                    "No curve clearly beats degree {degree}. But so small a [held-out:validation set] is a "
                    "weak check.",
                    speech="Let's judge the curves by the validation set. <table> There, no curve clearly "
                    "beats degree {degree}. But be wary: so few examples are only a weak check.",
                    name="degrees-tie-of-few",
                    when=lambda facts: facts.can_be_judged and len(facts.run.trace.held_out) < 7,
                ),
                Line(
                    "On the [held-out:validation set], no curve clearly beats degree {degree}. In a "
                    "tie, take the simpler.",
                    speech="What we want is generalization: doing well on new examples. So we choose by the "
                    "validation set. <table> There, no curve beats degree {degree} by more than "
                    "chance could explain. And in a tie, we take the simpler model.",
                    name="degrees-tie",
                    when=lambda facts: facts.can_be_judged,
                ),
                Line(
                    "Only examples that the descent has never seen can tell which curve is best.",
                    speech="Here are the curves together. Remember that only examples which the descent has "
                    "never seen can tell us which is best.",
                    name="only-new-rows",
                ),
                topic="best-degree",
            )
            yield Beat(run=best.index, shot="all")
            yield Beat(reveal={"table"}, seconds=1.5)
            beaten = [fit for fit in story.each if story.facts.can_be_judged and fit is not best]
            yield Beat(reveal={f"past:{fit.index}" for fit in beaten}, rest=2)

        chosen = story.each[story.facts.best_on_held_out_rows]
        unfinished = [fit for fit in story.each if not fit.facts.has_finished]
        if has_failed := unfinished or chosen.facts.diagnosis.failure:
            failed = (
                unfinished or [fit for fit in story.each if fit.facts.diagnosis.is_crushed] or [chosen]
            )[-1]
            yield from failed.diagnosis(losses=f"losses-{failed.index}")
        elif story.facts.none_is_of_use and not chosen.facts.wins_by_its_training_loss:
            yield from chosen.diagnosis(losses=f"losses-{chosen.index}")
        has_chosen = not has_failed and (story.facts.can_be_judged or not story.compares)
        has_chosen = has_chosen and not chosen.facts.leads_by_luck
        if has_chosen and chosen.says(STILL_UNDERFITS):
            has_chosen = False
            yield Beat(STILL_UNDERFITS, id="chosen-underfits", run=chosen.index, numbered=False)
        if (prediction := Prediction(story)).asked or (story.facts.has_a_subject and has_chosen):
            yield from prediction.beats(shot="all" if story.compares else None)

    def short(self, story: Story) -> Script:
        fit = story.each[-1]
        yield Beat(story.question, reveal={"data"}, seconds=1.2)
        yield Line(
            "Train a very flexible curve, and keep [held-out:some examples] from it.",
            speech="Let's train a very flexible curve, and keep some examples from it, as a check. Watch "
            "its error on both.",
            name="short-curve",
            when=lambda facts: facts.run.trace.held_out,
            otherwise=TRY_DEGREE,
        )
        yield Beat(run=fit.index, shot="losses", reveal={"model"})
        yield Beat(reveal={"held-out", "history", "loss"})
        yield Beat(run=fit.index, to_step=fit.run.trace.steps, seconds=8)
        yield one_of(OVERFITS, AT_ITS_END)
        yield Beat(run=fit.index, rest=1)

    def descent(self, fit: Story, end: int) -> Script:
        for step in fit.first_steps(min(2, end)):
            yield Beat(run=fit.index, to_step=step, seconds=0.8)
        yield Beat(run=fit.index, to_step=end, seconds=3.5)

    def against_held_out_rows(self, fit: Story) -> Script:
        run, steps = fit.index, fit.run.trace.steps
        watch_both = Line(
            "Compare the [loss:loss] on the training set with that on the [held-out:validation set].",
            speech="Let's compare the loss on the training set with the loss on the validation set.",
            name="watch-both",
            when=lambda facts: "sse" not in facts.run.trace.loss_name,
            otherwise=Line(
                "Watch the [loss:loss] on both sets. It is a sum, so a larger set would have more of it.",
                speech="Let's watch how the loss changes on the training set, and on the validation set. It "
                "is a sum over the examples, so its height also depends on how many each set has.",
                name="watch-both-sums",
            ),
        )
        yield Beat(shot="losses")
        yield Beat(reveal={"history", "loss", "held-out-score", "held-out-residuals"})
        yield Line(
            "At first the [loss:loss] falls on both sets.",
            speech="At first, all goes well. The loss falls on the training set, and on the validation set "
            "too.",
            name="both-fall",
            when=lambda facts: facts.both_losses_fall_at_first,
            otherwise=watch_both,
        )
        yield Beat(run=run)
        yield from self.descent(fit, (fit.facts.overfits and fit.facts.best_step) or steps)
        if fit.facts.overfits:
            yield Beat(reveal={"lowest-held-out"}, seconds=0.6)
            yield Line(
                "After step {best_step}, the training [loss:loss] still falls, but the "
                "[held-out:validation loss] rises.",
                speech="But look at what happens after step {best_step}. The training loss still falls, "
                "while the validation loss turns round, and rises.",
                name="held-out-rises",
                topic="held-out",
                when=lambda facts: facts.best_step and facts.training_loss_falls(facts.best_step),
                otherwise=Line(
                    "In the end the training [loss:loss] is lower than at step {best_step}, but the "
                    "[held-out:validation loss] is higher.",
                    speech="Compare step {best_step}, where the validation loss is lowest, with the end. "
                    "The training loss ends lower than it was there, but the validation loss ends clearly "
                    "higher.",
                    name="held-out-ends-higher",
                ),
            )
            yield Beat(run=run, to_step=steps, seconds=7)
            yield OVERFITS
            yield Beat(run=run, hide={"residuals", f"residuals:{run}"}, rest=1.5)
            yield Line(
                "With {case} it predicts {predicted}. The truth was [held-out:{true}].",
                speech="Look at a case where that has done harm. For {the_example} with {case}, it "
                "predicts about {predicted}. The true value was {true}.",
                name="worst-miss",
                numbers=Prediction.worst_miss,
                when=lambda facts: facts.answer.has_a_harmed_row,
            )
            yield Beat(id="worst-miss", run=run, numbered=False)
            yield Beat(reveal={"worst-miss"} if fit.facts.answer.has_a_harmed_row else set(), rest=1)
            if fit.says(EARLY_STOPPING):
                yield Beat(EARLY_STOPPING, id="early-stopping", run=run, numbered=False)
                of_the_end = {"worst-miss", "held-out-residuals", "score", "held-out-score"}
                yield Beat(reveal={"early-curve"}, hide=of_the_end, seconds=1.2, rest=1)
        else:
            yield one_of(THROUGH_EVERY_ROW, AT_ITS_END, topic="through-every-row")
            yield Beat(run=run)
            yield Line(
                "On this data, the [held-out:validation loss] ends about as low as it ever was.",
                speech="On this data, the validation loss ends at its lowest, or near it. So training for "
                "longer did little harm, if any.",
                name="held-out-holds",
                topic="held-out",
                when=lambda facts: facts.holds_up_on_validation,
                otherwise=Line(
                    "On the [held-out:validation set], it ends with {bare_loss} = {validation_loss}.",
                    speech="On the validation set, {bare_loss} ends at {validation_loss}.",
                    name="held-out-ends",
                    when=lambda facts: facts.held_out_losses[-1] < 1e100,
                    otherwise=Line(
                        "On the [held-out:validation set], the [loss:loss] blows up too.",
                        speech="On the validation set, the loss blows up too.",
                        name="held-out-blows-up",
                    ),
                ),
            )
            yield Beat(run=run, rest=1)
            if fit.says(verdict := one_of(OVERFITS, fit.swings_in_the_gaps, NO_SIGN_OF_OVERFITTING)):
                yield Beat(verdict, id="overfitting-or-not", run=run, numbered=False, rest=0.5)
