"""What went wrong with a model, and why."""

from gdviz.facts.comparing import Facts
from gdviz.optim.guessing import best_fit_beats_guessing
from gdviz.storyboard.lines import Condition, Line, one_of


def failed(*failures: str) -> Condition:
    return lambda facts: facts.diagnosis.failure in failures


def is_raw(facts: Facts) -> bool:
    return facts.diagnosis.has_raw_features


def decay_may_do_good(facts: Facts) -> bool:
    """It does harm for certain only where it keeps a model from a known fit that beats guessing."""
    diagnosis = facts.diagnosis
    does_harm = best_fit_beats_guessing(facts.run.problem.loss) and not diagnosis.beats_guessing
    return diagnosis.failure == "decayed" and not does_harm


def gains_only_in_training(facts: Facts) -> bool:
    diagnosis = facts.diagnosis
    gains = diagnosis.failure == "no-better" and diagnosis.has_a_lower_log_loss
    is_checked = gains and bool(facts.run.trace.held_out)
    return is_checked and not (diagnosis.validates_at(-1) or diagnosis.gain_could_be_chance)


CAUSE = one_of(
    one_of(
        Line(
            "Why? The [penalty:penalty] alone makes the [loss:loss] too steep for {eta} = {eta_value}.",
            speech="What went wrong? A penalty makes the loss steeper, and this one alone is too steep for "
            "a learning rate of {eta_value}. The steps jump right over the bottom.",
            name="too-large-for-the-penalty",
            when=lambda facts: facts.diagnosis.penalty_is_too_steep,
        ),
        Line(
            "Why? The [data:features] are not scaled, and {eta} = {eta_value} is too large for their size.",
            speech="What went wrong? The features were not scaled, and their values are large. Then a small "
            "change in a weight is a large change in the prediction. So with a learning rate of {eta_value}, "
            "the steps jump right over the bottom.",
            name="too-large-for-raw-features",
            when=lambda facts: is_raw(facts) and facts.diagnosis.scale_makes_eta_too_large,
        ),
        Line(
            "Why? The target is not scaled, and {eta} = {eta_value} is too large for its size.",
            speech="What went wrong? The target was not scaled, and its values are large. Large errors make "
            "a large gradient. So with a learning rate of {eta_value}, the steps jump right over "
            "the bottom.",
            name="too-large-for-raw-target",
            when=lambda facts: facts.diagnosis.has_raw_target and facts.diagnosis.scale_makes_eta_too_large,
        ),
        Line(
            "Why? With {eta} = {eta_value} the steps are too long, and jump over the bottom.",
            speech="What went wrong? With a learning rate of {eta_value}, the steps are too long for this "
            "loss. They jump over the bottom, instead of settling in it.",
            name="steps-too-long",
        ),
        when=failed("diverged", "bounced"),
    ),
    Line(
        "Every [parameter:weight] starts at 0. Here the [gradient:gradient] is exactly zero too, so none "
        "moves.",
        speech="The model has learnt nothing. Every weight starts at zero, and on this data the gradient "
        "there is exactly zero too. A step is a multiple of the gradient, so no weight ever moves.",
        name="no-gradient-at-zero",
        when=lambda facts: facts.diagnosis.failure == "no-gradient" and not facts.run.trace.position[0].any(),
    ),
    Line(
        "It learnt nothing: at this start the [gradient:gradient] is exactly zero, so no weight moves.",
        speech="The model has learnt nothing. At this start the gradient is exactly zero. And a step is a "
        "multiple of the gradient, so no weight ever moves.",
        name="no-gradient",
        when=failed("no-gradient"),
    ),
    Line(
        "The [penalty:penalty] keeps the [parameter:weights] so small that its [loss:log-loss] is about that "
        "of guessing.",
        speech="With a strength of {strength}, the penalty keeps the weights near zero. The model gets more "
        "of its training set right than guessing does, but its probabilities say very little.",
        name="crushed-probabilities",
        when=lambda facts: (
            facts.diagnosis.failure == "crushed"
            and facts.diagnosis.gets_more_right
            and not facts.diagnosis.has_a_lower_log_loss
        ),
    ),
    Line(
        "The [penalty:penalty] keeps the [parameter:weights] so small that its accuracy is about that of "
        "guessing.",
        speech="With a strength of {strength}, the penalty keeps the weights too small. At a threshold of "
        "one half, the model is about as accurate as guessing.",
        name="crushed-classifier",
        when=lambda facts: (
            facts.diagnosis.failure == "crushed"
            and facts.run.trace.model == "logistic"
            and not facts.has_a_softmax
        ),
    ),
    Line(
        "The [penalty:penalty] has crushed the [parameter:weights]: the model hardly beats guessing, "
        "if at all.",
        speech="This model has learnt next to nothing. With a strength of {strength}, the penalty holds the "
        "weights near zero. So the model does little or no better than guessing.",
        name="crushed",
        when=failed("crushed"),
    ),
    Line(
        "Weight decay pulls every parameter toward zero, so the training [loss:loss] stays higher.",
        speech="This optimizer has weight decay: at every step it pulls each parameter toward zero. So the "
        "loss on the training set stays higher than it could be.",
        name="decay-holds-back",
        when=decay_may_do_good,
    ),
    Line(
        "Weight decay pulls every parameter toward zero, and keeps it from a good fit.",
        speech="This optimizer has weight decay: at every step it pulls each parameter toward zero. Here a "
        "good fit needs larger parameters than that pull allows.",
        name="decayed",
        when=failed("decayed"),
    ),
    Line(
        "These neurons began alike, so they get the same [gradient:gradient], and stay alike.",
        speech="Look at the marked neurons. They began with the same weights, so they get the same "
        "gradient, and take the same steps. However long we train, each is only a copy of another.",
        name="identical-units",
        when=failed("identical-units"),
    ),
    Line(
        "Dead neurons: {faulty} of {units}. They answer 0 for every {example}, and get no "
        "[gradient:gradient].",
        speech="Here is what went wrong. A crossed neuron is dead: it answers zero for every {example}. Its "
        "activation is flat there, so no gradient reaches its weights, and it has stopped learning.",
        name="dead-units",
        when=failed("dead-units"),
    ),
    Line(
        "Saturated neurons: {faulty} of {units}. Their activation is flat, and passes almost no "
        "[gradient:gradient].",
        speech="Here is what went wrong. A marked neuron is saturated: its sum is so far from zero that "
        "its activation is almost flat. So hardly any gradient gets through it, and it barely "
        "learns.",
        name="saturated-units",
        when=failed("saturated-units"),
    ),
    Line(
        "It has not converged, yet it already overfits: the [held-out:validation loss] was lower at step "
        "{best_step}.",
        speech="The descent has not converged. And yet the model already overfits: its validation loss was "
        "clearly lower at step {best_step}.",
        name="overfits-early",
        when=lambda facts: facts.diagnosis.failure == "overfits-early" and facts.diagnosis.overfits,
    ),
    Line(
        "It has not converged, yet it already overfits: it does far worse on the [held-out:validation set].",
        speech="The descent has not converged. And yet the model already overfits: it fits its training "
        "set well, but on the validation set it does no better than guessing.",
        name="memorizes-early",
        when=failed("overfits-early"),
    ),
    Line(
        "With {eta} = {eta_value} the steps are far too short. It is too soon to judge this model.",
        speech="But with a learning rate of {eta_value}, the steps are far shorter than they could be, and "
        "the descent has not converged. So it is too soon to say what this model can do.",
        name="steps-too-short",
        when=lambda facts: (
            facts.diagnosis.failure == "unfinished"
            and facts.diagnosis.crawls
            and not (facts.run.trace.hidden and is_raw(facts))  # Its loss can be far steeper a step away.
        ),
    ),
    Line(
        "The descent has not converged, so it is too soon to judge this model.",
        speech="But the descent has not converged: the loss could still go lower. So it is too soon "
        "to say what this model can do.",
        name="unfinished",
        when=failed("unfinished"),
    ),
    Line(
        "This model has no intercept. Its [loss:log-loss] beats guessing, but its accuracy hardly does.",
        speech="This model has no intercept, so its weighted sum has to be zero wherever the features are "
        "zero. Its log-loss is below that of guessing, but its accuracy is little or no better.",
        name="no-intercept-in-accuracy",
        when=lambda facts: facts.diagnosis.failure == "no-intercept" and facts.diagnosis.has_a_lower_log_loss,
    ),
    Line(
        "This model has no intercept, and does little or no better than guessing.",
        speech="This model has no intercept, so its weighted sum has to be zero wherever the features are "
        "zero. Like that, it does little or no better than guessing.",
        name="no-intercept",
        when=failed("no-intercept"),
    ),
    Line(
        "{accuracy} right, but guessing gets {guessing}: one class is rare, and the model finds "
        "{found} of its {rare} cases.",
        speech="Do not be impressed by an accuracy of {accuracy}. One class is so rare that always guessing "
        "the other gets {guessing}. In the training set, the rare class has a count of {rare}, and "
        "of those the model finds {found}.",
        name="rare-class",
        when=failed("rare-class"),
    ),
    Line(
        "Its probabilities beat guessing. But at a threshold of ½, its accuracy hardly does.",
        speech="The model has learnt something: it tends to give one class higher probabilities than the "
        "other. But a threshold of one half does not fall between them, so its accuracy is little or no "
        "better than that of guessing.",
        name="poor-threshold",
        when=failed("poor-threshold"),
    ),
    Line(
        "Its probabilities beat guessing. But it cannot tell the classes apart, so its accuracy hardly does.",
        speech="The model has learnt something: its log-loss is clearly below that of guessing. But as "
        "this model sees them, the classes overlap so much that its accuracy is little or no better.",
        name="classes-overlap",
        when=failed("classes-overlap"),
    ),
    Line(
        "Its [loss:log-loss] beats guessing on the training set, but not on the [held-out:validation set].",
        speech="On the training set, the model's log-loss is below that of guessing, though its accuracy is "
        "little or no better. And on the validation set, its log-loss does not beat guessing either.",
        name="better-only-in-training",
        when=gains_only_in_training,
    ),
    Line(
        "Its [loss:log-loss] beats guessing, but on this many examples that could be chance.",
        speech="The model's log-loss is below that of guessing. But on this many examples, such a "
        "model could gain that much by chance. And its accuracy is little or no better.",
        name="better-by-chance",
        when=lambda facts: facts.diagnosis.failure == "no-better" and facts.diagnosis.has_a_lower_log_loss,
    ),
    Line(
        "In training it gets more right than guessing, yet its [loss:log-loss] is little or no better.",
        speech="The model gets more of its training set right than guessing does. But its log-loss is "
        "little or no better than that of guessing, so its probabilities say very little.",
        name="no-better-in-loss",
        when=lambda facts: facts.diagnosis.failure == "no-better" and facts.diagnosis.gets_more_right,
    ),
    Line(
        "So far, the network does little or no better than guessing.",
        speech="So far, the network does little or no better than a guess that ignores the features.",
        name="no-better-so-far",
        when=lambda facts: facts.diagnosis.failure == "no-better" and facts.run.trace.hidden,
    ),
    Line(
        "The descent has levelled off, yet the model does little or no better than guessing.",
        speech="The descent has levelled off. And yet the model does little or no better than a guess that "
        "ignores the features.",
        name="no-better",
        when=failed("no-better"),
    ),
)
