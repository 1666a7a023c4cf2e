from gdviz.kit import (
    Beat,
    Degrees,
    DescentScene,
    FittedCurve,
    Layout,
    Line,
    LossByStep,
    Script,
    Shots,
    Slot,
    Story,
    one_of,
    range_of_degrees,
    row,
)

AT_ITS_END = Line(
    "On the training rows, degree {degree} ends with {bare_loss} = {training_loss}.",
    speech="With degree {degree}, {bare_loss} on the training rows ends at {training_loss}.",
    name="fit-ends",
    when=lambda facts: facts.has_finished,
    otherwise=Line(
        "With {eta} = {eta_value}, degree {degree} diverges. It needs a smaller {eta}.",
        speech="With a learning rate of {eta_value}, the descent of degree {degree} diverges. "
        "It needs a smaller rate.",
        name="fit-diverges",
        when=lambda facts: facts.diverges,
        otherwise=Line(
            "At step {steps}, degree {degree} has not finished: {bare_loss} = {training_loss}.",
            speech="At step {steps}, the descent of degree {degree} has not finished. "
            "So far, {bare_loss} is {training_loss}.",
            name="fit-unfinished",
        ),
    ),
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
    heading = Line("How much should a curve bend?", name="heading.curve")

    def comparisons(self, story: Story) -> Story:
        return range_of_degrees(story)

    def layout(self, story: Story) -> Layout:
        shots: Shots = {f"fit-{run.index}": Slot(FittedCurve, run.index) for run in story.each}
        last = len(story.each) - 1
        watched = row(Slot(FittedCurve, last), Slot(LossByStep, last), widths=(5, 4))
        return Layout({**shots, "losses": watched, "all": row(FittedCurve, Degrees, widths=(8, 7))})

    def script(self, story: Story) -> Script:
        yield Line(
            "Which curve fits [data:these points] best?",
            speech="Here is our data, with one point for each example. "
            "Which curve would fit these points best?",
            name="question-curve",
        )
        yield Beat(reveal={"data"}, seconds=1.4)
        if holds_out := bool(story.run.trace.held_out):
            yield Line(
                "Hold out [held-out:{held} of the {all_rows} rows], to check the fit. "
                "The descent never sees them.",
                speech="Before we start, we hold out {held} of the {all_rows} rows. The descent learns from "
                "the others, the training rows. With the held-out rows, we will check the result.",
                name="hold-out",
            )
            yield Beat(reveal={"held-out", "loss-axes"}, seconds=1.2, rest=0.6)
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
                    "Why stop there? Try degree {degree}, and watch the [held-out:held-out rows] too.",
                    speech="Why stop there? Let's try degree {degree}. "
                    "<losses?> This time we also watch the loss on the held-out rows.",
                    name="more-powers",
                    when=bool(fit.index) and is_last and holds_out,
                ),
                Line(
                    "Add powers of {x}, up to degree {degree}. The same descent can now bend a curve.",
                    speech="Let's give the model powers of {x} as extra inputs, up to degree {degree}. "
                    "Each has its own weight. <steps?> And now the very same descent can bend a curve.",
                    name="add-powers",
                    when=lambda facts: facts.run.trace.degree > facts.each[0].run.trace.degree == 1,
                ),
                Line(
                    "Try a curve of degree {degree}.",
                    speech="Let's try a curve of degree {degree}.",
                    name="try-degree",
                ),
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
                    "Degree {degree} is too stiff to follow the [data:data]: it underfits.",
                    speech="This is the best that degree {degree} can do. "
                    "It is too stiff to follow the data, and we say that it underfits.",
                    name="underfits",
                    when=lambda facts: facts.underfits,
                ),
                Line(
                    "Degree {degree} fits the training rows more closely: {bare_loss} = {training_loss}.",
                    speech="Degree {degree} fits the training rows more closely. "
                    "There, {bare_loss} is down to {training_loss}.",
                    name="fits-closer",
                    when=lambda facts: facts.fits_closer,
                ),
                AT_ITS_END,
                topic="fit",
            )
            yield Beat(run=fit.index, rest=1)
        if story.compares:
            best = story.each[story.facts.best_on_held_out_rows]
            yield one_of(
                Line(
                    "Judge by the [held-out:held-out rows]: of these curves, degree {degree} does best.",
                    speech="So we judge a model by rows that it has never seen. "
                    "<table> Of these curves, the one of degree {degree} does best.",
                    name="best-degree",
                    when=lambda facts: facts.is_clearly_best and len(facts.run.trace.held_out) >= 5,
                ),
                Line(
                    "Here degree {degree} does best. But so few [held-out:held-out rows] are a weak check.",
                    speech="Let's judge the curves by the rows that they have never seen. "
                    "<table> Here degree {degree} does best. But be wary: so few rows are only a weak check.",
                    name="best-degree-of-few",
                    when=lambda facts: facts.is_clearly_best,
                ),
                Line(
                    "Only rows that the descent has never seen can tell which curve is best.",
                    speech="Here are the curves together. "
                    "Remember that only rows which the descent has never seen can tell us which is best.",
                    name="only-new-rows",
                ),
                topic="best-degree",
            )
            yield Beat(run=best.index, shot="all")
            yield Beat(reveal={"table"}, seconds=1.5)
            beaten = [fit for fit in story.each if best.facts.is_clearly_best and fit is not best]
            yield Beat(reveal={f"past:{fit.index}" for fit in beaten}, rest=2)

    def descent(self, fit: Story, end: int) -> Script:
        for step in fit.first_steps(min(2, end)):
            yield Beat(run=fit.index, to_step=step, seconds=0.8)
        yield Beat(run=fit.index, to_step=end, seconds=3.5)

    def against_held_out_rows(self, fit: Story) -> Script:
        run, steps = fit.index, fit.run.trace.steps
        watch_both = Line(
            "Compare the [loss:loss] on the training rows with that on the [held-out:held-out rows].",
            speech="Let's compare the loss on the training rows with the loss on the held-out rows.",
            name="watch-both",
        )
        yield Beat(shot="losses")
        yield Beat(reveal={"history", "loss", "held-out-score", "held-out-residuals"})
        yield Line(
            "At first the [loss:loss] falls on both kinds of row.",
            speech="At first, all goes well. "
            "The loss falls on the training rows, and on the held-out rows too.",
            name="both-fall",
            when=lambda facts: facts.both_losses_fall_at_first,
            otherwise=watch_both,
        )
        yield Beat(run=run)
        yield from self.descent(fit, fit.facts.best_step if fit.facts.overfits else steps)
        if fit.facts.overfits:
            yield Beat(reveal={"lowest-held-out"}, seconds=0.6)
            yield Line(
                "After step {best_step}, the training [loss:loss] still falls, but the [held-out:held-out "
                "loss] rises.",
                speech="But look at what happens after step {best_step}. "
                "The training loss still falls, while the held-out loss turns round, and rises.",
                name="held-out-rises",
                topic="held-out",
                when=lambda facts: facts.overfits,
            )
            yield Beat(run=run, to_step=steps, seconds=7)
            yield Line(
                "The curve chases its [data:training rows], and misses [held-out:the others]: it overfits.",
                speech="The curve has bent to chase its training rows, and it misses the rows that it never "
                "saw. That is called overfitting.",
                name="overfits",
                when=lambda facts: facts.overfits,
            )
            yield Beat(run=run, hide={"residuals", f"residuals:{run}"}, rest=1.5)
        else:
            yield Line(
                "With {parameter_count} parameters for {rows} rows, it passes through every one. "
                "That proves nothing.",
                speech="With {parameter_count} parameters for {rows} training rows, the curve passes through "
                "every one. It could do that for almost any data, so that proves nothing.",
                name="through-every-row",
                when=lambda facts: facts.passes_through_every_row,
                otherwise=AT_ITS_END,
            )
            yield Beat(run=run)
            yield Line(
                "On this data, the [held-out:held-out loss] ends about as low as it ever was.",
                speech="On this data, the held-out loss ends at its lowest, or near it. "
                "So training for longer did little harm, if any.",
                name="held-out-holds",
                topic="held-out",
                when=lambda facts: facts.best_step and not facts.held_out_loss_rises,
                otherwise=watch_both,
            )
            yield Beat(run=run, rest=1)
