"""What to try, when a model has failed."""

from gdviz.facts.comparing import Facts
from gdviz.facts.rare_class import RareClass
from gdviz.narration.shared.causes import decay_may_do_good, failed, gains_only_in_training, is_raw
from gdviz.storyboard.lines import Line, one_of


def _is_slowed_by_tiny_features(facts: Facts) -> bool:
    diagnosis = facts.diagnosis
    is_stalled = diagnosis.failure == "no-better" and bool(facts.run.trace.hidden)
    return (diagnosis.failure in ("unfinished", "bounced") or is_stalled) and diagnosis.has_tiny_features


def _is_due_to_an_outlier(facts: Facts) -> bool:
    """It can keep a network busy for long, but does not slow a linear model down."""
    diagnosis, trace = facts.diagnosis, facts.run.trace
    is_held_up = diagnosis.failure == "unfinished" and trace.hidden and trace.steps >= 200
    is_squared = trace.bare_loss_name not in ("mae", "huber")
    return bool(is_held_up or diagnosis.failure == "no-better") and is_squared and diagnosis.has_an_outlier


def _has_lost_every_weight(facts: Facts) -> bool:
    """To a lasso, though without it the same model would find some trend."""
    diagnosis, is_a_lasso = facts.diagnosis, facts.run.trace.l1 and not facts.run.trace.hidden
    has_none = is_a_lasso and diagnosis.failure == "no-better" and not facts.last_weights.any()
    return bool(has_none and not diagnosis.gain_could_be_chance)


def _validated_better_before(facts: Facts) -> bool:
    """Since then it has come to fit its training rows closely, or to do worse than guessing on new ones."""
    diagnosis, losses, own = facts.diagnosis, facts.held_out_losses, facts.training_loss()
    if diagnosis.failure != "unfinished" or not 0 < facts.best_step < facts.run.trace.steps / 2:
        return False
    if own > 0.9 * facts.training_loss(facts.best_step):  # Then it is worse on both sets, or only jitters.
        return False
    fits_closely = own < min(0.05 * diagnosis.guessing_loss, losses[-1] / 4)
    fits_in_vain = (
        own < diagnosis.guessing_loss and _has_room_for_noise(facts) and not diagnosis.validates_at(-1)
    )
    return bool((fits_closely or fits_in_vain) and losses[-4:].min() > 1.25 * losses.min())


def _has_room_for_noise(facts: Facts) -> bool:
    """A network or a high degree, with a parameter to every four rows. A truth table has no noise."""
    trace, rows = facts.run.trace, facts.run.coordinates.rows
    return bool(trace.hidden or trace.degree > 2) and 8 < rows <= 4 * facts.parameters


_DEAD_OR_SATURATED = "dead-units", "saturated-units"

CURE = one_of(
    Line(
        "Try standardizing. But the model may be too simple, or the [data:features] may say too little.",
        speech="Unscaled numbers can stall a descent, so try standardizing them first. If that does not "
        "help, the model may be too simple for the pattern, or these features may say too little about "
        "the target.",
        name="cure-standardize-perhaps",
        when=lambda facts: (
            facts.diagnosis.ends_about_as_guessing
            and facts.diagnosis.may_be_due_to_scale
            and (is_raw(facts) or facts.diagnosis.has_raw_target)
            and not _is_due_to_an_outlier(facts)
        ),
    ),
    Line(
        "First standardize the [data:features] and the target, and choose {eta} for that scale.",
        speech="The first thing to do is to standardize both the features and the target, so that their "
        "values lie near zero. Then choose the learning rate for that scale.",
        name="cure-standardize-both",
        when=lambda facts: (
            is_raw(facts) and facts.diagnosis.has_raw_target and facts.diagnosis.may_be_due_to_scale
        ),
    ),
    Line(
        "Powers of the [data:features] grow large. Standardize those, and choose {eta} for that scale.",
        speech="Powers of the features can be far larger than the features themselves. So first standardize "
        "each power, to a spread of one. Then choose the learning rate for that scale.",
        name="cure-standardize-powers",
        when=lambda facts: facts.diagnosis.has_only_raw_powers and facts.diagnosis.may_be_due_to_scale,
    ),
    Line(
        "First standardize the [data:features], and choose {eta} for that scale.",
        speech="The first thing to do is to standardize the features, so that their values lie near zero, "
        "with a spread of one. Then choose the learning rate for that scale.",
        name="cure-standardize",
        when=lambda facts: (
            facts.diagnosis.may_be_due_to_scale if is_raw(facts) else _is_slowed_by_tiny_features(facts)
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
        when=failed("diverged", "bounced"),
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
        when=failed(*_DEAD_OR_SATURATED),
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
        when=failed("no-intercept"),
    ),
    Line(
        "So more steps are unlikely to help. Try a simpler model, a [penalty:penalty], or more examples.",
        speech="More steps could fit the training set more closely, but are unlikely to help on new "
        "examples. Try a simpler model, or a stronger penalty, or more examples.",
        name="cure-overfitting",
        when=failed("overfits-early"),
    ),
    Line(
        "Less decay would fit the training set closer. Only new examples can tell if that is better.",
        speech="With less decay, it could fit the training set more closely. But decay can also hold back "
        "overfitting, so compare the two on a validation set.",
        name="cure-compare-decay",
        when=decay_may_do_good,
    ),
    Line(
        "So try less weight decay, and judge the result on new examples.",
        speech="So try less weight decay, or none. Judge the result on new examples, because decay can also "
        "hold back overfitting.",
        name="cure-less-decay",
        when=failed("decayed"),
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
        when=lambda facts: facts.diagnosis.ends_about_as_guessing and facts.diagnosis.has_far_examples,
    ),
    Line(
        "It may have fitted noise. Try a simpler model, a [penalty:penalty], or more examples.",
        speech="Some of its gain, or all, may come from fitting noise. Try a simpler model, or a stronger "
        "penalty, or more examples.",
        name="cure-fitted-noise",
        when=gains_only_in_training,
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
        "More steps may only fit noise: it did better on the [held-out:validation set] at step {best_step}.",
        speech="More steps could fit the training set closer still. But on the validation set it did better "
        "at step {best_step}, so they may only fit noise.",
        name="cure-validated-better-before",
        when=_validated_better_before,
    ),
    Line(
        "Its [loss:loss] has been going up and down. Try a smaller {eta}, with more steps.",
        speech="The loss has been going up and down. So try a smaller learning rate, with more steps.",
        name="cure-calmer-steps",
        when=lambda facts: facts.diagnosis.failure == "unfinished" and facts.diagnosis.needs_calmer_steps,
    ),
    Line(
        "It needs more steps to converge. But with {parameter_count} parameters for {rows} {examples}, they "
        "may fit noise.",
        speech="It would take more steps to converge. But with {parameter_count} parameters for {rows} "
        "{examples}, a closer fit need not be a better one: it may be fitting noise. So judge any further "
        "steps on new examples.",
        name="cure-steps-with-room-for-noise",
        when=lambda facts: (
            facts.diagnosis.failure == "unfinished"
            and _has_room_for_noise(facts)
            and facts.run.trace.steps >= 200
            and facts.training_loss() < 0.7 * facts.diagnosis.guessing_loss
            and not facts.run.trace.held_out
        ),
    ),
    Line(
        "It needs more steps, or an {eta} that gets there sooner.",
        speech="Let it take more steps, or look for a learning rate that gets there sooner.",
        name="cure-more-steps",
        when=failed("unfinished"),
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
        "The network may be held back, or too small. Try a smaller {lambda}, or more neurons.",
        speech="Perhaps the penalty holds the network back too hard, or the network is too small, or stuck. "
        "Try a smaller {lambda}, more neurons, or another start. If none of that helps, these features may "
        "say too little about the target.",
        name="cure-penalized-network",
        when=lambda facts: (
            facts.run.trace.hidden
            and facts.is_penalized
            and facts.diagnosis.failure != "poor-threshold"
            and not facts.diagnosis.penalty_is_slight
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
        when=failed("poor-threshold"),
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
