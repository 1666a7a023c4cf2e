"""What is said of a model that failed: what went wrong, why, and the cure."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.facts.comparing import Facts
from gdviz.facts.rare_class import RareClass
from gdviz.optim.guessing import best_fit_beats_guessing
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Condition, Line, one_of


def _failed(*failures: str) -> Condition:
    return lambda facts: facts.diagnosis.failure in failures


def _is_raw(facts: Facts) -> bool:
    return facts.diagnosis.has_raw_features


def _is_slowed_by_tiny_features(facts: Facts) -> bool:
    diagnosis = facts.diagnosis
    is_stalled = diagnosis.failure == "no-better" and bool(facts.run.trace.hidden)
    return (diagnosis.failure == "unfinished" or is_stalled) and diagnosis.has_tiny_features


def _decay_may_do_good(facts: Facts) -> bool:
    """It does harm for certain only where it keeps a model from a known fit that beats guessing."""
    diagnosis = facts.diagnosis
    does_harm = best_fit_beats_guessing(facts.run.problem.loss) and not diagnosis.beats_guessing
    return diagnosis.failure == "decayed" and not does_harm


def _is_due_to_an_outlier(facts: Facts) -> bool:
    """It can keep a network busy for long, but does not slow a linear model down."""
    diagnosis, trace = facts.diagnosis, facts.run.trace
    is_held_up = diagnosis.failure == "unfinished" and trace.hidden and trace.steps >= 200
    return bool(is_held_up or diagnosis.failure == "no-better") and diagnosis.has_an_outlier


def _has_lost_every_weight(facts: Facts) -> bool:
    """To a lasso, though without it the same model would find some trend."""
    diagnosis, is_a_lasso = facts.diagnosis, facts.run.trace.l1 and not facts.run.trace.hidden
    has_none = is_a_lasso and diagnosis.failure == "no-better" and not facts.last_weights.any()
    return bool(has_none and not diagnosis.gain_could_be_chance)


def _gains_only_in_training(facts: Facts) -> bool:
    diagnosis = facts.diagnosis
    gains = diagnosis.failure == "no-better" and diagnosis.has_a_lower_log_loss
    is_checked = gains and bool(facts.run.trace.held_out)
    return is_checked and not (diagnosis.validates_at(-1) or diagnosis.gain_could_be_chance)


_DEAD_OR_SATURATED = "dead-units", "saturated-units"
_PARTS_TO_REVEAL = {
    "identical-units": {"faulty-units"},
    "dead-units": {"faulty-units", "activation"},
    "saturated-units": {"faulty-units", "activation"},
}
_WHICH_RUN = Line("Look again at {label}.", speech="Let's look again at {run}.", name="failed-run")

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
            when=lambda facts: _is_raw(facts) and facts.diagnosis.scale_makes_eta_too_large,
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
        when=_failed("diverged", "bounced"),
    ),
    Line(
        "It learnt nothing: at this start the [gradient:gradient] is exactly zero, so no weight moves.",
        speech="The model has learnt nothing. At this start the gradient is exactly zero. And a step is a "
        "multiple of the gradient, so no weight ever moves.",
        name="no-gradient",
        when=_failed("no-gradient"),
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
        when=_failed("crushed"),
    ),
    Line(
        "Weight decay pulls every parameter toward zero, so the training [loss:loss] stays higher.",
        speech="This optimizer has weight decay: at every step it pulls each parameter toward zero. So the "
        "loss on the training set stays higher than it could be.",
        name="decay-holds-back",
        when=_decay_may_do_good,
    ),
    Line(
        "Weight decay pulls every parameter toward zero, and keeps it from a good fit.",
        speech="This optimizer has weight decay: at every step it pulls each parameter toward zero. Here a "
        "good fit needs larger parameters than that pull allows.",
        name="decayed",
        when=_failed("decayed"),
    ),
    Line(
        "These neurons began alike, so they get the same [gradient:gradient], and stay alike.",
        speech="Look at the marked neurons. They began with the same weights, so they get the same "
        "gradient, and take the same steps. However long we train, each is only a copy of another.",
        name="identical-units",
        when=_failed("identical-units"),
    ),
    Line(
        "Dead neurons: {faulty} of {units}. They answer 0 for every {example}, and get no "
        "[gradient:gradient].",
        speech="Here is what went wrong. A crossed neuron is dead: it answers zero for every {example}. Its "
        "activation is flat there, so no gradient reaches its weights, and it has stopped learning.",
        name="dead-units",
        when=_failed("dead-units"),
    ),
    Line(
        "Saturated neurons: {faulty} of {units}. Their activation is flat, and passes almost no "
        "[gradient:gradient].",
        speech="Here is what went wrong. A marked neuron is saturated: its sum is so far from zero that "
        "its activation is almost flat. So hardly any gradient gets through it, and it barely "
        "learns.",
        name="saturated-units",
        when=_failed("saturated-units"),
    ),
    Line(
        "It has not converged, yet it already overfits: the [held-out:validation loss] was lower at step "
        "{best_step}.",
        speech="The descent has not converged. And yet the model already overfits: its validation loss was "
        "clearly lower at step {best_step}.",
        name="overfits-early",
        when=_failed("overfits-early"),
    ),
    Line(
        "With {eta} = {eta_value} the steps are far too short. It is too soon to judge this model.",
        speech="But with a learning rate of {eta_value}, the steps are far shorter than they could be, and "
        "the descent has not converged. So it is too soon to say what this model can do.",
        name="steps-too-short",
        when=lambda facts: (
            facts.diagnosis.failure == "unfinished"
            and facts.diagnosis.crawls
            and not (facts.run.trace.hidden and _is_raw(facts))  # Its loss can be far steeper a step away.
        ),
    ),
    Line(
        "The descent has not converged, so it is too soon to judge this model.",
        speech="But the descent has not converged: the loss could still go lower. So it is too soon "
        "to say what this model can do.",
        name="unfinished",
        when=_failed("unfinished"),
    ),
    Line(
        "This model has no intercept, and does little or no better than guessing.",
        speech="This model has no intercept, so its weighted sum has to be zero wherever the features are "
        "zero. Like that, it does little or no better than guessing.",
        name="no-intercept",
        when=_failed("no-intercept"),
    ),
    Line(
        "{accuracy} right, but guessing gets {guessing}: one class is rare, and the model finds "
        "{found} of its {rare} cases.",
        speech="Do not be impressed by an accuracy of {accuracy}. One class is so rare that always guessing "
        "the other gets {guessing}. In the training set, the rare class has a count of {rare}, and "
        "of those the model finds {found}.",
        name="rare-class",
        when=_failed("rare-class"),
    ),
    Line(
        "Its probabilities beat guessing. But at a threshold of ½, its accuracy hardly does.",
        speech="The model has learnt something: it tends to give one class higher probabilities than the "
        "other. But a threshold of one half does not fall between them, so its accuracy is little or no "
        "better than that of guessing.",
        name="poor-threshold",
        when=_failed("poor-threshold"),
    ),
    Line(
        "Its probabilities beat guessing. But it cannot tell the classes apart, so its accuracy hardly does.",
        speech="The model has learnt something: its log-loss is clearly below that of guessing. But as "
        "this model sees them, the classes overlap so much that its accuracy is little or no better.",
        name="classes-overlap",
        when=_failed("classes-overlap"),
    ),
    Line(
        "Its [loss:log-loss] beats guessing on the training set, but not on the [held-out:validation set].",
        speech="On the training set, the model's log-loss is below that of guessing, though its accuracy is "
        "little or no better. And on the validation set, its log-loss does not beat guessing either.",
        name="better-only-in-training",
        when=_gains_only_in_training,
    ),
    Line(
        "Its [loss:log-loss] beats guessing, but on this many examples that could be chance.",
        speech="The model's log-loss is below that of guessing. But on this many examples, such a "
        "model could gain that much by chance. And its accuracy is little or no better.",
        name="better-by-chance",
        when=lambda facts: facts.diagnosis.failure == "no-better" and facts.diagnosis.has_a_lower_log_loss,
    ),
    Line(
        "It gets more right than guessing does, yet its [loss:log-loss] is little or no better.",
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
        when=_failed("no-better"),
    ),
)

_CURE = one_of(
    Line(
        "Try standardizing. But the model may be too simple, or the [data:features] may say too little.",
        speech="Unscaled numbers can stall a descent, so try standardizing them first. If that does not "
        "help, the model may be too simple for the pattern, or these features may say too little about "
        "the target.",
        name="cure-standardize-perhaps",
        when=lambda facts: (
            facts.diagnosis.failure == "no-better"
            and facts.diagnosis.may_be_due_to_scale
            and (_is_raw(facts) or facts.diagnosis.has_raw_target)
            and not _is_due_to_an_outlier(facts)
        ),
    ),
    Line(
        "First standardize the [data:features] and the target, and choose {eta} for that scale.",
        speech="The first thing to do is to standardize both the features and the target, so that their "
        "values lie near zero. Then choose the learning rate for that scale.",
        name="cure-standardize-both",
        when=lambda facts: (
            _is_raw(facts) and facts.diagnosis.has_raw_target and facts.diagnosis.may_be_due_to_scale
        ),
    ),
    Line(
        "First standardize the [data:features], and choose {eta} for that scale.",
        speech="The first thing to do is to standardize the features, so that their values lie near zero, "
        "with a spread of one. Then choose the learning rate for that scale.",
        name="cure-standardize",
        when=lambda facts: (
            facts.diagnosis.may_be_due_to_scale if _is_raw(facts) else _is_slowed_by_tiny_features(facts)
        ),
    ),
    Line(
        "First standardize the target, and choose {eta} for that scale.",
        speech="The first thing to do is to standardize the target, so that its values lie near zero. Then "
        "choose the learning rate for that scale.",
        name="cure-standardize-target",
        when=lambda facts: (
            facts.diagnosis.has_raw_target
            and facts.diagnosis.may_be_due_to_scale
            and not _is_due_to_an_outlier(facts)
        ),
    ),
    Line(
        "The cure: start from small random [parameter:weights], different for each neuron.",
        speech="The trouble lies in the start. That is why a network starts from small random weights, "
        "different for each neuron.",
        name="cure-random-start",
        when=lambda facts: facts.diagnosis.is_due_to_the_start,
    ),
    Line(
        "The cure is a smaller {eta}. Until then, it is too soon to judge the model.",
        speech="The cure is a smaller learning rate. Until the descent converges, we cannot judge the model "
        "by it.",
        name="cure-smaller-eta",
        when=_failed("diverged", "bounced"),
    ),
    Line(
        "The steps drove them there. Try a smaller {eta}, or another start.",
        speech="They did not begin that way: the steps drove them there. So try a smaller learning rate, or "
        "another start.",
        name="cure-gentler-steps",
        when=lambda facts: facts.diagnosis.failure in _DEAD_OR_SATURATED and facts.diagnosis.took_long_steps,
    ),
    Line(
        "From this start, even short steps lead there. Try another start, or more neurons.",
        speech="They did not begin that way. But from this start, even short steps lead there. So try "
        "another start, or more neurons.",
        name="cure-another-start",
        when=_failed(*_DEAD_OR_SATURATED),
    ),
    Line(
        "If there is a pattern to learn, try a far smaller {lambda}, or another start.",
        speech="That is just as well, if the data is only noise. But if there is a pattern, the weights "
        "shrank before they could learn it. To find out, try a far smaller {lambda}, or another start, and "
        "judge the result on new examples.",
        name="cure-smaller-lambda-perhaps",
        when=lambda facts: facts.diagnosis.failure == "crushed" and facts.run.trace.hidden,
    ),
    Line(
        "Under this [penalty:penalty], all get about the same probability. Try a smaller {lambda} first.",
        speech="Under this penalty, the model gives every {example} about the same probability. So try a "
        "smaller {lambda} first, to see whether the features can tell the rare cases apart.",
        name="cure-penalty-hides-the-rare",
        when=lambda facts: (
            facts.diagnosis.failure == "rare-class"
            and facts.is_penalized
            and facts.diagnosis.scores_all_rows_alike
        ),
    ),
    Line(
        "If there is a pattern to learn, a smaller {lambda} may find it. Judge that on new examples.",
        speech="That is just as well, if the data is only noise. But if there is a pattern, a smaller "
        "{lambda} may let the model find it. Judge that on new examples, because a weak penalty can let "
        "it overfit.",
        name="cure-smaller-lambda",
        when=lambda facts: facts.diagnosis.failure == "crushed" or _has_lost_every_weight(facts),
    ),
    Line(
        "An intercept may help. If it does not, this model cannot make much of these [data:features].",
        speech="So try it with an intercept. If that does not help either, then this model cannot make much "
        "of these features.",
        name="cure-intercept",
        when=_failed("no-intercept"),
    ),
    Line(
        "So more steps are unlikely to help. Try a simpler model, a [penalty:penalty], or more examples.",
        speech="More steps could fit the training set more closely, but are unlikely to help on new "
        "examples. Try a simpler model, or a stronger penalty, or more examples.",
        name="cure-overfitting",
        when=_failed("overfits-early"),
    ),
    Line(
        "Less decay would fit the training set closer. Only new examples can tell if that is better.",
        speech="With less decay, it could fit the training set more closely. But decay can also hold back "
        "overfitting, so compare the two on a validation set.",
        name="cure-compare-decay",
        when=_decay_may_do_good,
    ),
    Line(
        "The cure is less weight decay, or none.",
        speech="The cure is to use less weight decay, or none.",
        name="cure-less-decay",
        when=_failed("decayed"),
    ),
    Line(
        "One example, an outlier, makes over half of the squared error. Check that one first.",
        speech="But look at the data: a single example, an outlier, makes more than half of the squared "
        "error, and can hide a pattern in the rest. Check it for a mistake, or use a loss that minds "
        "it less, such as the mean absolute error.",
        name="cure-outlier",
        when=_is_due_to_an_outlier,
    ),
    Line(
        "An outlier, or a few, may have dragged the fit. Check those first.",
        speech="But look at the data: one example, or a few, lie far from all the others. Such outliers can "
        "drag a whole fit away, so check them for mistakes before you blame the model.",
        name="cure-far-example",
        when=lambda facts: (
            facts.diagnosis.failure in ("no-better", "poor-threshold", "classes-overlap")
            and facts.diagnosis.has_far_examples
        ),
    ),
    Line(
        "It may have fitted noise. Try a simpler model, a [penalty:penalty], or more examples.",
        speech="Some of its gain, or all, may come from fitting noise. Try a simpler model, or a stronger "
        "penalty, or more examples.",
        name="cure-fitted-noise",
        when=_gains_only_in_training,
    ),
    Line(
        "More steps may not be enough: the [penalty:penalty] keeps its weights small. Try a smaller "
        "{lambda}.",
        speech="But more steps alone may not help, because the penalty keeps the weights so small. So try a "
        "far smaller {lambda} first.",
        name="cure-steps-and-lambda",
        when=lambda facts: facts.diagnosis.failure == "unfinished" and facts.diagnosis.would_be_crushed,
    ),
    Line(
        "It needs more steps. Even then, weight decay may keep it from a close fit, so try less decay too.",
        speech="It needs more steps. But even then, this optimizer's weight decay may keep it from a close "
        "fit of the training set. So try less decay, too.",
        name="cure-steps-and-decay",
        when=lambda facts: facts.diagnosis.failure == "unfinished" and facts.diagnosis.decay_is_too_strong,
    ),
    Line(
        "The stopping rule ended it too soon. Make that rule stricter, or leave it out.",
        speech="The stopping rule has ended the run too soon. So make that rule stricter, or leave it out.",
        name="cure-stricter-rule",
        when=lambda facts: facts.diagnosis.failure == "unfinished" and facts.meets_a_stopping_rule,
    ),
    Line(
        "Its steps jump from side to side, and gain little. Try a smaller {eta}.",
        speech="Each step jumps right over the bottom, and the next jumps back, so they gain little. Try a "
        "smaller learning rate.",
        name="cure-shorter-leaps",
        when=lambda facts: facts.diagnosis.failure == "unfinished" and facts.diagnosis.zigzag_ratio,
    ),
    Line(
        "Its [loss:loss] has been going up and down. Give it more steps, perhaps with a smaller {eta}.",
        speech="The loss has been going up and down. So give it more steps, perhaps with a smaller learning "
        "rate.",
        name="cure-calmer-steps",
        when=lambda facts: facts.diagnosis.failure == "unfinished" and facts.diagnosis.needs_calmer_steps,
    ),
    Line(
        "More steps could lower it, but may only fit noise. So far there is no clear sign of a pattern.",
        speech="More steps could lower the loss. But so far there is no clear sign of a pattern, so they "
        "may only fit noise. Judge any gain on new examples.",
        name="cure-steps-may-fit-noise",
        when=lambda facts: (
            facts.diagnosis.failure == "unfinished"
            and facts.run.trace.steps >= 2000
            and facts.diagnosis.has_gained_only_by_chance
        ),
    ),
    Line(
        "It needs more steps, or an {eta} that gets there sooner.",
        speech="Let it take more steps, or look for a learning rate that gets there sooner.",
        name="cure-more-steps",
        when=_failed("unfinished"),
    ),
    Line(
        "It also overfits: the [held-out:validation loss] was lower at step {best_step}. Try a simpler "
        "model.",
        speech="The model also overfits: its validation loss was clearly lower at step {best_step}. So try a "
        "simpler model, or a stronger penalty, or more of the rare cases.",
        name="cure-rare-and-overfitted",
        when=lambda facts: facts.diagnosis.failure == "rare-class" and facts.diagnosis.overfits,
    ),
    Line(
        "So count the rare cases that it finds. Moving the threshold finds more, with more false alarms.",
        speech="With a rare class, judge a model by how many of those cases it finds. Moving the threshold "
        "away from one half can find more of them, at the price of false alarms.",
        name="cure-threshold",
        when=lambda facts: (
            facts.diagnosis.failure == "rare-class"
            and (not facts.is_penalized or RareClass(facts.run).beats_picking_at_random)
        ),
    ),
    Line(
        "So use its probabilities. To classify better, it needs more telling features, or a richer model.",
        speech="So use its probabilities, and not only the class that it picks. To pick classes better, it "
        "would need more telling features, or a richer model.",
        name="cure-use-probabilities",
        when=lambda facts: (
            facts.diagnosis.failure == "classes-overlap"
            and not (facts.run.trace.hidden or facts.is_penalized)
        ),
    ),
    Line(
        "The [penalty:penalty] may hold the network back too hard. Try a smaller {lambda} first.",
        speech="Perhaps the penalty holds the network back too hard, so try a smaller {lambda} first. If "
        "that does not help, these features may say too little about the target.",
        name="cure-penalized-network",
        when=lambda facts: (
            facts.run.trace.hidden and facts.is_penalized and facts.diagnosis.failure != "poor-threshold"
        ),
    ),
    Line(
        "The [penalty:penalty] may keep it too unsure. Try a smaller {lambda}, or another threshold.",
        speech="The penalty may keep the model too unsure. So try a smaller {lambda}, or another threshold.",
        name="cure-lambda-or-threshold",
        when=lambda facts: facts.diagnosis.failure in ("poor-threshold", "rare-class") and facts.is_penalized,
    ),
    Line(
        "Another threshold would get more of the training set right. Check it on new examples.",
        speech="With another threshold, the same model would get more of its training set right. Check that "
        "choice on new examples.",
        name="cure-another-threshold",
        when=_failed("poor-threshold"),
    ),
    Line(
        "The [data:features] may say too little, or the network may be too small, or stuck.",
        speech="Perhaps these features say too little about the target. Or the network is too small, or "
        "stuck on a plateau. Try other features, more neurons, more steps, or another start.",
        name="cure-network",
        when=lambda facts: facts.run.trace.hidden,
    ),
    Line(
        "The [data:features] may say too little, or the model may be too simple, or held back too hard.",
        speech="Perhaps these features say too little about the target. Or the model is too simple for "
        "their pattern, or its penalty holds it back too hard.",
        name="cure-weaker-penalty",
        when=lambda facts: facts.is_penalized,
    ),
    Line(
        "The [data:features] may say too little, or this model may not follow their pattern.",
        speech="Perhaps these features say too little about the target. Or the pattern has a shape that this "
        "model cannot follow.",
        name="cure-other-model",
    ),
)


def _another_threshold_finds_more(facts: Facts) -> bool:
    """In training, which is not worth showing if the validation set speaks against the model."""
    cure, rare = _CURE.true_of(facts), RareClass(facts.run)
    if facts.run.trace.held_out and not facts.diagnosis.validates_at(-1):
        return False
    return bool(cure and cure.name == "cure-threshold" and rare.found(rare.threshold) > rare.found())


_OTHER_THRESHOLD = one_of(
    Line(
        "At a threshold of {threshold}, it finds {then_found} of its {rare} training cases. False alarms: "
        "{alarms}.",
        speech="Let's move the threshold to {threshold}. <other-threshold?> Of the rare cases in the "
        "training set, the model now finds {then_found}. But its count of false alarms is {alarms}. "
        "Choose a threshold by what each kind of mistake costs, and check it on new examples.",
        name="other-threshold",
        when=lambda facts: (
            RareClass(facts.run).beats_picking_at_random and not facts.diagnosis.may_have_learnt_noise
        ),
    ),
    Line(
        "At a threshold of {threshold}, it finds {then_found} of the {rare}, perhaps by luck. False alarms: "
        "{alarms}.",
        speech="Let's move the threshold to {threshold}. <other-threshold?> Of the rare cases in the "
        "training set, the model now finds {then_found}. But its count of false alarms is {alarms}. And "
        "on so few cases, such a model could do that well by luck.",
        name="other-threshold-by-chance",
    ),
    when=_another_threshold_finds_more,
)

_SOME_ARE_DEAD = Line(
    "Dead neurons: {faulty} of {units}. They answer 0 for every {example}, so only the rest can learn.",
    speech="Notice that a crossed neuron is dead: it answers zero for every {example}, so no gradient "
    "reaches its weights. The network has had to do without it.",
    name="some-units-dead",
    when=lambda facts: facts.diagnosis.units.dead.any() and not facts.is_penalized,
)

_RARE_CASES = Line(
    "One class is rare, so look at that too: the model finds {found} of its {rare} training cases.",
    speech="One class is rare, so accuracy alone says little. In the training set, that class has a count "
    "of {rare}, and of those the model finds {found}.",
    name="rare-cases",
    when=lambda facts: facts.diagnosis.has_a_rare_class,
)

VALIDATION_OUTLIERS = Line(
    "An outlier, or a few, make most of the [held-out:validation loss]. Check those before you judge.",
    speech="But one example in the validation set, or a few, lie far from all the others, and make most of "
    "its loss. Check those outliers for mistakes, before you judge by that loss.",
    name="validation-outliers",
    when=lambda facts: facts.diagnosis.validation_has_outliers,
)

_ON_NEW_EXAMPLES = one_of(
    Line(
        "But the [held-out:validation set] holds only one class, so it cannot judge this model.",
        speech="But the validation set happens to hold only one class. No model could beat guessing there, "
        "so it cannot tell us whether this one works. Set more examples aside, or other ones.",
        name="one-class-held-out",
        when=lambda facts: facts.diagnosis.validates_on_one_class,
    ),
    Line(
        "But with {parameter_count} parameters for {rows} {examples}, that gain on guessing could be chance.",
        speech="But with {parameter_count} parameters for {rows} {examples}, a model can gain that much on "
        "guessing just by fitting noise. So this alone is no clear sign of a pattern.",
        name="gain-by-chance",
        when=lambda facts: facts.diagnosis.may_have_learnt_noise,
    ),
    Line(
        "The [held-out:validation loss] was clearly lower at step {best_step}. Since then, the model "
        "has overfitted.",
        speech="But the validation loss was clearly lower at step {best_step}. Since then the loss has "
        "fallen on the training set, and risen on new examples. That is overfitting. A penalty, or "
        "stopping sooner, can hold it back.",
        name="has-overfitted",
        when=lambda facts: facts.diagnosis.overfits,
    ),
    VALIDATION_OUTLIERS,
    Line(
        "But on the [held-out:validation set] it does no better than guessing.",
        speech="But on the validation set, the model does no better than guessing. So we have no sign that "
        "it works on new examples.",
        name="fails-on-validation",
        when=lambda facts: facts.diagnosis.fails_on_validation,
    ),
    Line(
        "It does far worse on the [held-out:validation set] than in training: a sign of overfitting.",
        speech="But on the validation set, the model does far worse than on the examples that it learnt "
        "from. That is a sign of overfitting.",
        name="worse-on-validation",
        when=lambda facts: facts.diagnosis.is_far_worse_on_validation,
    ),
)


def beats(facts: Facts, losses: str | None, units: str | None) -> Iterator[Beat]:
    """`losses` is a shot with `LossByStep`, and `units` one with `NetworkDiagram`."""
    diagnosis, run = facts.diagnosis, facts.index if facts.compares else None
    failure = diagnosis.failure
    faulty, rare = diagnosis.faulty_units, RareClass(facts.run)
    numbers: dict[str, float] = {"faulty": int(np.sum(faulty)), "units": len(faulty)}
    if diagnosis.has_a_rare_class:
        numbers |= {
            "rare": rare.count,
            "found": rare.found(),
            "threshold": rare.threshold,
            "then_found": rare.found(rare.threshold),
            "alarms": rare.false_alarms(rare.threshold),
        }

    def said(line: Line, name: str, shot: str | None = None) -> Beat:
        return Beat(replace(line, numbers=numbers), id=name, run=run, shot=shot, numbered=False, rest=0.6)

    if failure:
        others = {f"past:{each.index}" for each in facts.each if each.index != facts.index}
        if others:
            yield said(_WHICH_RUN, "failed-run")
            yield Beat(reveal=others, seconds=0.4)
        if units and (failure.endswith("-units") or failure == "crushed"):
            yield said(CAUSE, "failure", units)
            yield Beat(reveal=_PARTS_TO_REVEAL.get(failure, set()), seconds=1.2)
            yield replace(said(_CURE, "cure", losses if failure == "crushed" else None), reveal={"guessing"})
        else:
            yield said(CAUSE, "failure", None if failure == "rare-class" else losses)
            yield Beat(
                reveal={"guessing", "missed"} if failure == "rare-class" else {"guessing"}, seconds=1.2
            )
            yield said(_CURE, "cure", losses if failure == "rare-class" and diagnosis.overfits else None)
            if losses and not others and _OTHER_THRESHOLD.true_of(facts):
                yield said(_OTHER_THRESHOLD, "other-threshold")
                yield Beat(reveal={"other-threshold"}, hide={"accuracy"}, seconds=2, rest=1)
        if others:
            yield Beat(hide=others, seconds=0.4)
        return
    if _RARE_CASES.true_of(facts):
        yield said(_RARE_CASES, "rare-cases")
    if _SOME_ARE_DEAD.true_of(facts):
        yield said(_SOME_ARE_DEAD, "dead-units", units)
        yield Beat(reveal={"faulty-units"}, seconds=1.2)
    if _ON_NEW_EXAMPLES.true_of(facts):
        yield said(_ON_NEW_EXAMPLES, "on-new-examples", losses)
        yield Beat(reveal={"lowest-held-out"} if diagnosis.overfits else set())
