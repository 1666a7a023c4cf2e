from gdviz.kit import (
    Beat,
    ContourMap,
    DescentScene,
    EtaByStep,
    Layout,
    Line,
    LossByStep,
    LossParabola,
    Prediction,
    Results,
    Script,
    Slot,
    Story,
    cards,
    column,
    constant_against_schedule,
    grid,
    one_of,
    range_of_etas,
    row,
    stopping_rules,
)

LANDSCAPE = {"loss-axes", "landscape", "contours", "minimum", "history", "ball", "model", "loss"}


def shows_both_extremes(story: Story) -> bool:
    """The smallest rate is slow, the largest diverges, and one between them arrives."""
    runs = sorted(story.facts.each, key=lambda each: each.run.eta)
    is_of_eta = story.run.known_by == ("eta",)
    return is_of_eta and runs[0].is_on_its_way and runs[-1].diverges and any(run.arrives for run in runs)


class Rates(DescentScene):
    """Several learning rates side by side, a schedule, and the stopping rules."""

    defaults = {"data": "three-points"}
    parameters = (1, 2)
    ignores = ("path",)
    shows_more_by_loss = True
    models = ("linear", "logistic", "network", "polynomial", "penalized", "losses", "classes", "outputs")
    figure = "loss"
    varies = "eta"
    heading = Line("Choosing the learning rate", name="heading.rates")

    def comparisons(self, story: Story) -> dict[str, Story]:
        etas = range_of_etas(story)
        return {"grid": etas, "schedule": constant_against_schedule(etas), "stopping": stopping_rules(etas)}

    def layout(self, story: Story) -> dict[str, Layout]:
        curves, legend = [Slot(LossByStep, run.index) for run in story.each], [cards.legend]
        if not story.framing.has_a_landscape:
            etas = {"all": grid(curves) if story.facts.losses_differ else row(LossByStep)}
            schedules = row(EtaByStep, LossByStep)
        else:
            landscape = ContourMap if story.framing.landscape == "bowl" else LossParabola
            etas = {"all": grid([Slot(landscape, curve.run) for curve in curves])}
            etas |= {
                f"run-{curve.run}": row(Slot(landscape, curve.run), curve, widths=(3, 2)) for curve in curves
            }
            schedules = row(landscape, column(EtaByStep, LossByStep), widths=(3, 2))
        return {
            "grid": Layout(etas, below=legend if len(etas) == 1 else []),
            "schedule": Layout(schedules, below=legend),
            "stopping": Layout({"curve": LossByStep, "table": row(LossByStep, Results)}),
        }

    def script(self, story: Story) -> Script:
        yield from story.introduction()
        yield from self.side_by_side(story)
        yield from self.with_a_schedule()
        yield from self.stopping()
        yield from Prediction(story).on_a_page()

    def short(self, story: Story) -> Script:
        yield one_of(
            Line(
                "How long should a step be? One descent, several learning rates.",
                speech="How long should a step of gradient descent be? Here is the same descent, with "
                "several learning rates.",
                name="short-rates",
                when=story.run.known_by == ("eta",),
            ),
            story.comparing,
        )
        yield Beat(page="grid", reveal=LANDSCAPE, seconds=1.3)
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.2)
        yield Beat(to_step=story.steps, seconds=3)
        if shows_both_extremes(story):
            yield Line(
                "Too small crawls. Too large diverges.",
                speech="With too small a rate, it crawls. With too large a rate, it diverges. The good ones "
                "lie between.",
                name="short-extremes",
            )
            yield Beat(seconds=2)
        yield from story.ranking() if story.compares else story.conclusion()

    def side_by_side(self, story: Story) -> Script:
        is_of_eta = story.run.known_by == ("eta",)
        yield one_of(
            Line(
                "{eta} is a hyperparameter: we choose it. Which rate does best?",
                speech="The descent does not learn the learning rate. We have to choose it, and such a "
                "setting is called a hyperparameter. So let's try several, on our task of predicting "
                "{target}. <steps> Which do you think will do best?",
                name="hyperparameter-on-data",
                when=is_of_eta and story.facts.has_a_subject,
            ),
            Line(
                "{eta} is a hyperparameter: we choose it. Which of these does best?",
                speech="The descent does not learn the learning rate. We have to choose it, and such a "
                "setting is called a hyperparameter. So let's try several. <steps> Which do you "
                "think will do best?",
                name="hyperparameter",
                when=is_of_eta,
            ),
            story.comparing,
            topic="descent",
        )
        yield Beat(page="grid", reveal=LANDSCAPE, seconds=1.3)
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.2)
        yield Beat(to_step=story.steps)
        for run in story.each:
            shot = f"run-{run.index}" if f"run-{run.index}" in self.layouts["grid"].shots else None
            yield Beat(story.in_brief, run=run.index, shot=shot, seconds=1, rest=0.6)
            yield Beat(reveal={"loss-value", "step-count"} if shot else set(), seconds=0.8)
            yield Beat(seconds=1.4)
        if shows_both_extremes(story):
            yield Line(
                "Too small is slow, and too large diverges. Try several, and watch the [loss:loss].",
                speech="So a rate that is too small is slow, and one that is too large diverges. The good "
                "ones lie between. In practice we rarely know the limit, so we try several rates, "
                "and watch how the loss falls.",
                name="choosing-eta",
            )
            yield Beat(id="choosing-eta", shot="all", hide={"loss-value", "step-count"}, numbered=False)

    def with_a_schedule(self) -> Script:
        scheduled = self.story_of("schedule")
        yield Line(
            "Must {eta} stay the same? Start again with a large one, {eta_value}.",
            speech="Does the learning rate have to stay the same? "
            "Let's start again with a large one, {eta_value}.",
            name="schedule",
        )
        yield Beat(page="schedule", reveal=LANDSCAPE, seconds=1.3)
        yield Line(
            "One run keeps {eta} constant. A schedule shrinks it step by step.",
            speech="One run keeps it constant. In the other, a schedule makes it smaller as the steps go by.",
            name="schedule-shrinks",
            when=lambda facts: len(facts.each) == 2,
            otherwise=Line(
                "One run keeps {eta} constant. In the others, a schedule shrinks it.",
                speech="One run keeps it constant. "
                "In the others, a schedule makes it smaller as the steps go by.",
                name="schedules-shrink",
            ),
        )
        yield Beat(to_step=scheduled.steps, seconds=6)
        yield from scheduled.ranking()
        if (winner := scheduled.facts.winner()) and not scheduled.each[winner[1]].run.trace.has_constant_eta:
            is_exponential = scheduled.each[winner[1]].run.trace.schedule == "exponential"
            yield one_of(
                Line(
                    "Exponential decay shrinks {eta} by a fixed fraction. It can rescue too large a rate.",
                    speech="Exponential decay multiplies the learning rate by a fixed fraction at every "
                    "step. So it begins with long steps and ends with careful ones, which can rescue "
                    "a rate that was too large.",
                    name="exponential-decay",
                    when=is_exponential,
                ),
                Line(
                    "A schedule can rescue too large a rate.",
                    speech="A schedule begins with long steps and ends with careful ones, which can rescue "
                    "a rate that was too large.",
                    name="why-a-schedule",
                ),
            )
            yield Beat(id="why-a-schedule", numbered=False)

    def stopping(self) -> Script:
        rules = sorted(self.story_of("stopping").each, key=lambda rule: rule.run.trace.steps)
        yield Line(
            "When should a descent stop? Compare three rules, at {eta} = {eta_value}.",
            speech="One question remains: when should a descent stop? "
            "Let's compare three rules, with a learning rate of {eta_value}.",
            name="when-to-stop",
        )
        yield Beat(page="stopping", reveal={"history", "loss", "table"})
        yield Beat(to_step=rules[0].run.trace.steps // 2, seconds=3)
        for rule in rules:
            yield one_of(
                Line(
                    "{label} is not met in {steps} steps.",
                    speech="One of the rules asks for this: {setting}. "
                    "<table> At step {steps}, that has still not happened.",
                    name="never-stops",
                    numbers={
                        "threshold": getattr(rule.run.stopping, rule.run.known_by[0].removeprefix("stop_"))
                    },
                    when=lambda facts: not facts.meets_a_stopping_rule,
                ),
                Line(
                    "Stop when {metric_name} is down to {threshold}: step {steps}.",
                    speech="We can stop when {metric_name} is small enough, say {threshold}. <table> That "
                    "happens at step {steps}.",
                    name="stop-loss",
                    when=lambda facts: facts.run.known_by[0] == "stop_loss",
                ),
                Line(
                    "Stop when the [loss:loss] changes by less than {threshold}: step {steps}.",
                    speech="We can stop when the loss hardly changes any more, say by less than {threshold} "
                    "in a step. <table> That happens at step {steps}.",
                    name="stop-change",
                    when=lambda facts: facts.run.known_by[0] == "stop_change",
                ),
                Line(
                    "Stop when the [gradient:derivative] is within {threshold} of zero: step {steps}.",
                    speech="We can stop when the derivative is close to zero, say within {threshold}. "
                    "<table> That happens at step {steps}.",
                    name="stop-derivative",
                    when=lambda facts: facts.parameters == 1,
                ),
                Line(
                    "Stop when the [gradient:gradient] is shorter than {threshold}: step {steps}.",
                    speech="We can stop when the gradient is close to zero, say shorter than {threshold}. "
                    "<table> That happens at step {steps}.",
                    name="stop-gradient",
                ),
                topic="stop",
            )
            yield Beat(run=rule.index)
            yield Beat(to_step=rule.run.trace.steps, seconds=2)
            yield Beat(shot="table", reveal={f"result-{rule.index}"}, rest=1)
        yield Line(
            "A stopping rule trades precision for fewer steps.",
            speech="So a stopping rule is a trade. A loose threshold saves steps, and a strict one gets "
            "closer to the minimum.",
            name="stopping-trade",
            when=lambda facts: any(each.meets_a_stopping_rule for each in facts.each),
            otherwise=Line(
                "Where each run ended.", speech="This table shows where each run ended.", name="batch-results"
            ),
        )
        yield Beat(rest=1)
