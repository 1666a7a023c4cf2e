"""What is said of where a run starts, and of the rule by which it steps."""

from gdviz.facts.comparing import Facts
from gdviz.optim.rules import RULES
from gdviz.storyboard.lines import Line, one_of

START = one_of(
    Line(
        "Several starts, all in search of the lowest point.",
        speech="We start from several places, and each run looks for the lowest point.",
        name="starts",
        when=lambda facts: facts.starts_differ,
    ),
    Line(
        "We start at {theta} = {start}, and look for the lowest point.",
        speech="We start here, at {at_start}. <minimum> Our goal is the lowest point.",
        name="start",
        when=lambda facts: facts.run.objective.optima,
    ),
    Line(
        "We start at {theta} = {start}, and head downhill.",
        speech="We start here, at {at_start}. From there we head downhill.",
        name="start-plainly",
        when=lambda facts: facts.compares or not facts.run.starts_at_minimum,
    ),
    Line("We start at {theta} = {start}.", speech="We start here, at {at_start}.", name="start-only"),
    topic="start",
)

GUESS = one_of(
    Line(
        "Each run starts from a first guess.",
        speech="Each run begins with a first guess. <residuals?> The residuals show how far it misses.",
        name="guess-plainly",
        when=lambda facts: facts.compares,
    ),
    Line(
        "Start with [parameter:a guess]. Each [residual:residual] is a true value minus its prediction.",
        speech="Let's start with a guess. <residuals> For each {example}, take the true value of {target}, "
        "minus the prediction. That miss is called the residual.",
        name="guess",
        teaches="residual",
    ),
    Line(
        "Start with [parameter:a guess], and look at its [residual:residuals].",
        speech="We start with a guess. <residuals> Its residuals show how far off it is, for each {example}.",
        name="guess-again",
    ),
    topic="guess",
)

DOWNHILL = one_of(
    one_of(
        Line(
            "From here there is hardly any way down.",
            speech="From here, there is hardly any way down.",
            name="no-way-down",
            when=lambda facts: facts.slope_at_start == "no-way-down",
        ),
        Line(
            "Here the [gradient:derivative] is zero: nothing shows the way down.",
            speech="Here the ground is level. Its derivative is zero, so nothing shows us the way down.",
            name="no-slope",
            when=lambda facts: facts.slope_at_start == "zero",
        ),
        Line(
            "The [gradient:derivative] is how steep the [loss:loss] is. It is negative: downhill is "
            "to the right.",
            speech="Which way is down from here? <slope> The steepness of the curve at this point is called "
            "its derivative. Here it is negative, so downhill is to the right.",
            name="slope-negative",
            when=lambda facts: facts.slope_at_start == "negative",
            teaches="derivative",
        ),
        Line(
            "The [gradient:derivative] is negative, so we move to the right.",
            speech="Here the derivative is negative, so we have to move to the right.",
            name="slope-negative-again",
            when=lambda facts: facts.slope_at_start == "negative",
        ),
        Line(
            "The [gradient:derivative] is how steep the [loss:loss] is. It is positive: downhill is "
            "to the left.",
            speech="Which way is down from here? <slope> The steepness of the curve at this point is called "
            "its derivative. Here it is positive, so downhill is to the left.",
            name="slope-positive",
            when=lambda facts: facts.slope_at_start == "positive",
            teaches="derivative",
        ),
        Line(
            "The [gradient:derivative] is positive, so we move to the left.",
            speech="Here the derivative is positive, so we have to move to the left.",
            name="slope-positive-again",
            when=lambda facts: facts.slope_at_start == "positive",
        ),
        Line(
            "Here the ground has a corner, and its [gradient:slopes] cancel out.",
            speech="Here the ground has a corner, and the slopes on its sides cancel out.",
            name="slopes-cancel",
        ),
        when=lambda facts: not facts.starts_differ and (facts.parameters == 1 or facts.run.starts_at_minimum),
    ),
    Line(
        "At each start, the [gradient:derivative] says which way is down.",
        speech="At each start, the steepness of the curve, its derivative, tells us which way is down.",
        name="slopes",
        when=lambda facts: facts.parameters == 1,
    ),
    Line(
        "The [gradient:gradient] points straight uphill, so we go the other way.",
        speech="Which way is down? The gradient is an arrow that points the steepest way uphill. So we go "
        "the other way.",
        name="arrow",
        when=lambda facts: facts.gradient_shows_the_way,
        teaches="gradient",
    ),
    Line(
        "As before, downhill is against the [gradient:gradient].",
        speech="Remember that the gradient points uphill, so we go the other way.",
        name="arrow-again",
        when=lambda facts: facts.gradient_shows_the_way,
    ),
    Line(
        "Here the ground has a corner, and against the [gradient:gradient] is not downhill.",
        speech="Here the ground has a corner, so going against the gradient does not take us downhill.",
        name="corner",
    ),
    topic="downhill",
)


def _follows(facts: Facts, *names: str) -> bool:
    """A user's own rule may have the name of a built-in one."""
    rule = facts.run.rule
    return rule.name in names and (facts.run.is_recorded or type(rule) in RULES.values())


IDEA = one_of(
    Line(
        "Plain descent steps straight against the [gradient:gradient].",
        speech="Plain gradient descent has the simplest rule. "
        "<rule> Each step goes straight against the gradient.",
        name="idea-gd",
        when=lambda facts: _follows(facts, "gd"),
    ),
    Line(
        "Momentum keeps part of its last step, like a heavy ball.",
        speech="Momentum behaves like a heavy ball. <rule> Each step keeps a part of the step before it.",
        name="idea-momentum",
        when=lambda facts: _follows(facts, "momentum") and vars(facts.run.rule)["momentum"],
    ),
    Line(
        "Nesterov is momentum that looks one step ahead.",
        speech="Nesterov's method is a kind of momentum. "
        "<rule> The difference is that it looks one step ahead.",
        name="idea-nesterov",
        when=lambda facts: _follows(facts, "nesterov") and vars(facts.run.rule)["momentum"],
    ),
    Line(
        "AdaGrad shortens the step where the slopes have been steep.",
        speech="AdaGrad remembers the slopes that it has met. "
        "<rule> Where they have been steep, it shortens the step.",
        name="idea-adagrad",
        when=lambda facts: _follows(facts, "adagrad"),
    ),
    Line(
        "RMSProp divides each [gradient:slope] by its recent size.",
        speech="RMSProp treats each parameter separately. <rule> It divides each slope by its recent size.",
        name="idea-rmsprop",
        when=lambda facts: _follows(facts, "rmsprop"),
    ),
    Line(
        "AdamW is Adam that also shrinks {theta} a little at every step.",
        speech="AdamW adds weight decay to Adam. "
        "<rule> At every step, it also shrinks the parameters a little toward zero.",
        name="idea-adamw",
        when=lambda facts: _follows(facts, "adamw") and facts.has_weight_decay,
    ),
    Line(
        "Adam averages the [gradient:slopes], and divides by their recent size.",
        speech="Adam combines two ideas. "
        "<rule> It averages the recent slopes, and then divides by their recent size.",
        name="idea-adam",
        when=lambda facts: _follows(facts, "adam", "adamw") and vars(facts.run.rule)["betas"][0],
    ),
    Line(
        "These steps were recorded elsewhere. We retrace them.",
        speech="These steps were recorded elsewhere, and we are going to retrace them.",
        name="idea-recorded",
        when=lambda facts: facts.run.is_recorded,
    ),
    Line(
        "The steps follow the rule {rule_name}.",
        speech="These steps follow a rule called {rule_name}.",
        name="idea-own",
    ),
    topic="rule",
)

RULE = one_of(
    Line(
        "Each rule makes its own step from the [gradient:gradient].",
        speech="Every rule starts from the gradient, but each makes its own step out of it.",
        name="rules-differ",
        when=lambda facts: facts.rules_differ,
    ),
    one_of(IDEA, when=lambda facts: not facts.run.is_plain),
    Line(
        "A step estimates the [gradient:gradient] from a batch of examples; {eta} sets how far.",
        speech="Each step estimates the gradient from just one batch of examples. The learning rate, {eta}, "
        "sets how far it goes.",
        name="rule-batches",
        when=lambda facts: facts.any_is_noisy,
    ),
    one_of(
        Line(
            "The update rule: subtract the learning rate {eta} times the [gradient:derivative].",
            speech="Now we take a step. <rule> We multiply the derivative by a number that we choose, the "
            "learning rate, {eta}, and subtract that from {theta}. <worked?> The derivative is "
            "{slope}, and times {eta_value}, that makes {stride}. So we go from {at_start}, to "
            "{at_next}. <steps> This update rule is all there is to gradient descent.",
            name="rule-worked",
            when=lambda facts: facts.parameters == 1 and facts.first_step_can_be_worked,
        ),
        Line(
            "The update rule: subtract the learning rate {eta} times the [gradient:derivative].",
            speech="Now we take a step. <rule> We multiply the derivative by the learning rate, {eta}, and "
            "subtract that from {theta}. <worked?> With our numbers, the first step lands at "
            "{at_next}. <steps> Every step follows this same update rule.",
            name="rule-slope",
            when=lambda facts: facts.parameters == 1,
        ),
        Line(
            "Each step subtracts the learning rate {eta} times the [gradient:gradient].",
            speech="Now we take a step. <rule> We multiply the gradient by a number that we choose, the "
            "learning rate, {eta}, and subtract that from the parameters. <worked?> With our "
            "numbers, we land at {at_next}. <steps> Repeating this update rule is gradient descent.",
            name="rule-gradient",
        ),
        teaches="rule",
    ),
    Line(
        "The same update rule. Each pass through it is one iteration.",
        speech="We apply the same update rule as before. <worked?> It takes us to {at_next}. <steps> Then "
        "we find the new derivative, and step again. Each such step is one iteration.",
        name="rule-again",
        when=lambda facts: facts.parameters == 1,
    ),
    Line(
        "The same update rule moves all the parameters at once.",
        speech="We apply the same update rule as before, to all the parameters at once: we subtract {eta} "
        "times the gradient.",
        name="rule-gradient-again",
    ),
    topic="rule",
    when=lambda facts: facts.study.lead.trace.steps,
)

STEP_BY_STEP = Line(
    "Gradient descent: take a small step downhill, and repeat.",
    speech="Gradient descent feels which way is down, takes a small step, and repeats. The steeper the "
    "ground, the longer the step.",
    name="step-by-step",
    when=lambda facts: facts.all_are_plain and facts.study.lead.trace.steps,
    otherwise=RULE,
)
"""The whole method in one line, for a Short."""
