"""What is said of how a run ended, and of which run did best."""

from gdviz.narration.shared.steps import has_habit
from gdviz.storyboard.lines import Condition, Line, one_of


def _ended(*endings: str) -> Condition:
    return lambda facts: facts.ending in endings


NEAR_MINIMUM = one_of(
    Line(
        "Step {steps}: very near the minimum. {metric_name} = {last_metric}.",
        speech="At step {steps}, we are very near the minimum, and {metric_name} is {last_metric}.",
        name="near-minimum",
        when=lambda facts: facts.knows_the_lowest,
    ),
    Line(
        "Step {steps}: very near a minimum. {metric_name} = {last_metric}.",
        speech="After {steps} steps we are very near a minimum. "
        "From here, we cannot tell whether there is lower ground.",
        name="near-a-minimum",
    ),
    topic="conclusion",
    when=lambda facts: facts.arrives,
)

LAST_NUMBERS = Line(
    "The run ends at step {steps}, with {metric_name} = {last_metric}.",
    speech="The run ends at step {steps}, where {metric_name} is {last_metric}.",
    name="ends",
    topic="conclusion",
)

VERDICT = one_of(
    Line(
        "The start was already at the minimum. {metric_name} = {last_metric}.",
        speech="We were at the minimum from the very start. There, {metric_name} is {last_metric}.",
        name="began-at-minimum",
        when=_ended("began-at-minimum"),
    ),
    Line(
        "The start was already at a minimum. {metric_name} = {last_metric}.",
        speech="We started at a minimum, so there was nowhere to go.",
        name="began-at-a-minimum",
        when=_ended("began-at-a-minimum"),
    ),
    one_of(
        Line(
            "Step {steps}: very near the minimum of {loss_name}. There, {metric_name} = {last_metric}.",
            speech="At step {steps}, we are very near the minimum of the loss. "
            "There, {metric_name} is {last_metric}.",
            name="minimum-of-the-loss",
            when=lambda facts: facts.has_another_metric,
        ),
        Line(
            "Step {steps}: at one of its equally low minima. {metric_name} = {last_metric}.",
            speech="By step {steps}, we have reached one of several equally low minima. "
            "There, {metric_name} is {last_metric}.",
            name="at-a-minimum",
            when=lambda facts: facts.knows_the_lowest and not facts.has_one_minimum,
        ),
        Line(
            "By step {settled} it had converged to the minimum. It ends with {metric_name} = {last_metric}.",
            speech="From step {settled} on, we hardly move any more: the descent has converged to the "
            "minimum. At the end, {metric_name} is {last_metric}.",
            name="settled-earlier",
            when=lambda facts: facts.knows_the_lowest and facts.settled_long_ago,
        ),
        Line(
            "Step {steps}: the descent has converged to the minimum. {metric_name} = {last_metric}.",
            speech="After {steps} steps we hardly move any more. We say that gradient descent has "
            "converged. At this minimum, {metric_name} is {last_metric}.",
            name="at-minimum",
            when=lambda facts: facts.knows_the_lowest and facts.reads_as_the_minimum,
            teaches="convergence",
        ),
        Line(
            "Step {steps}: converged. {metric_name} = {last_metric}.",
            speech="After {steps} steps, the descent has converged, and {metric_name} is {last_metric}.",
            name="at-minimum-again",
            when=lambda facts: facts.knows_the_lowest and facts.reads_as_the_minimum,
        ),
        NEAR_MINIMUM,
        when=_ended("at-minimum", "at-a-minimum"),
    ),
    Line(
        "Step {steps}: the [loss:loss] is close to its lowest. {metric_name} = {last_metric}.",
        speech="At step {steps}, the loss is close to the lowest that this model can have, and "
        "{metric_name} is {last_metric}.",
        name="near-its-lowest",
        when=lambda facts: facts.ending == "converged" and facts.ends_near_the_least,
    ),
    Line(
        "Step {steps}: the schedule has made the steps short. {metric_name} = {last_metric}.",
        speech="By step {steps} the schedule has lowered the learning rate so far that the steps are short, "
        "and {metric_name} is {last_metric}. A longer run might still lower it.",
        name="slowed-by-the-schedule",
        when=lambda facts: (
            facts.ending in ("converged", "falling-slowly")
            and facts.eta_has_faded
            and facts.diagnosis.failure != "dead-units"
        ),
    ),
    Line(
        "Step {steps}: the [loss:loss] jitters, but on the whole still falls. {metric_name} = {last_metric}.",
        speech="At step {steps}, {metric_name} is {last_metric}. Each batch shakes the loss, but on the "
        "whole it is still falling.",
        name="jitters-and-falls",
        when=lambda facts: facts.ending == "falling-slowly" and facts.run.is_noisy and not facts.falls,
    ),
    Line(
        "Step {steps}: the [loss:loss] is small now, and still falls. {metric_name} = {last_metric}.",
        speech="At step {steps} the loss is small, and still falling, and {metric_name} is {last_metric}.",
        name="small-and-falling",
        when=lambda facts: facts.ending == "falling-slowly" and facts.is_small_and_shrinks_fast,
    ),
    Line(
        "Step {steps}: the [loss:loss] still falls, but only slowly. {metric_name} = {last_metric}.",
        speech="At step {steps} the loss is still falling, but only slowly, and {metric_name} is "
        "{last_metric}.",
        name="falling-slowly",
        when=_ended("falling-slowly"),
    ),
    Line(
        "Step {steps}: it gains little now, at {metric_name} = {last_metric}. A network may gain more later.",
        speech="By step {steps} the descent is gaining very little, and {metric_name} is {last_metric}. But "
        "a network can rest on a plateau for a long time, so more steps might still lower it. Or this may be "
        "all that a network of this size can do.",
        name="may-be-a-plateau",
        when=lambda facts: facts.ending == "converged" and facts.diagnosis.may_be_on_a_plateau,
    ),
    Line(
        "Step {steps}: it gains little now, at {metric_name} = {last_metric}. But that is still above the "
        "minimum.",
        speech="By step {steps} the descent is gaining very little, and {metric_name} is {last_metric}. But "
        "it is not at the minimum, and the model there may answer some cases differently.",
        name="creeps-above-the-minimum",
        when=lambda facts: (
            facts.ending == "converged"
            and facts.classifies
            and facts.run.objective.optima
            and not facts.run.is_noisy
        ),
    ),
    Line(
        "Step {steps}: the descent has levelled off. {metric_name} = {last_metric}.",
        speech="By step {steps} the descent has levelled off, and {metric_name} is {last_metric}.",
        name="levelled-off",
        when=_ended("converged"),
    ),
    Line(
        "No step was taken, so {metric_name} stays at {last_metric}.",
        speech="We took no steps, so {metric_name} is still {last_metric}.",
        name="no-steps",
        when=_ended("no-steps"),
    ),
    Line(
        "The classes can be separated, so there is no minimum: the [loss:loss] can always go lower.",
        speech="In the training set, the classes can be separated perfectly, and so the loss has no minimum. "
        "With larger weights, it can always go a little lower.",
        name="no-minimum",
        when=_ended("no-minimum"),
    ),
    Line(
        "Step {steps}: {metric_name} = {last_metric}. It has no minimum: some examples can be told apart "
        "perfectly.",
        speech="By step {steps}, {metric_name} is down to {last_metric}. It has no minimum to reach, because "
        "some of these examples can be told from another class perfectly, and the model can always grow "
        "surer of them.",
        name="no-minimum-of-many",
        when=lambda facts: facts.ending == "no-minimum-partly" and facts.has_a_softmax,
    ),
    Line(
        "Some examples can be separated from the other class, so there is no minimum.",
        speech="Some of these examples can be separated perfectly from the other class. The model can "
        "always grow surer of them, and so the loss has no minimum.",
        name="no-minimum-partly",
        when=_ended("no-minimum-partly"),
    ),
    Line(
        "Step {steps}: close to {best}, where the batches keep it jittering.",
        speech="At step {steps}, we are close, but the batches keep the path jittering. "
        "The best fit is at {at_best}.",
        name="jitters",
        when=_ended("jitters"),
    ),
    Line(
        "Step {steps}: at the bottom of a valley, but there is lower ground.",
        speech="At step {steps}, we are at the bottom of a valley. But there is lower ground elsewhere.",
        name="other-valley",
        when=_ended("other-valley"),
    ),
    Line(
        "Step {steps}: the ground levels off, with little left to gain.",
        speech="By step {steps}, the ground is levelling off, and there is little left to gain.",
        name="levels-off",
        when=_ended("levels-off"),
    ),
    Line(
        "It runs off downhill, with no bottom in sight.",
        speech="The path runs off downhill, with no bottom in sight.",
        name="runs-off",
        when=_ended("runs-off"),
    ),
    Line(
        "It leaves the picture downhill, and has {metric_name} = {last_metric} at step {steps}.",
        speech="The path leaves the picture, going downhill. "
        "At step {steps}, {metric_name} is {last_metric}.",
        name="runs-off-plainly",
        when=_ended("runs-off-plainly"),
    ),
    Line(
        "After step {steps}, the next lands where the [loss:loss] has no finite value or slope.",
        speech="We have to stop at step {steps}. "
        "The next one lands where the loss has no finite value or slope.",
        name="undefined",
        when=_ended("undefined"),
    ),
    Line(
        "Step {steps}: the [loss:loss] blows up along this path.",
        speech="By step {steps}, the loss has blown up along this path.",
        name="path-blows-up",
        when=_ended("path-blows-up"),
    ),
    Line(
        "{eta} = {eta_value} is too large: above {limit}, the descent diverges.",
        speech="A learning rate of {eta_value} is above the limit of {limit}. "
        "It is too large, and we say that the descent diverges.",
        name="diverges",
        when=_ended("diverges"),
    ),
    Line(
        "With {eta} = {eta_value} the [loss:loss] blows up: the descent diverges.",
        speech="With a learning rate of {eta_value}, the loss blows up. We say that the descent diverges.",
        name="blows-up",
        when=_ended("blows-up"),
    ),
    Line(
        "With {eta} = {eta_value} the [loss:loss] blew up. It ends far above its start.",
        speech="With a learning rate of {eta_value}, the loss blew up. It ends far above where it began.",
        name="blew-up",
        when=_ended("blew-up"),
    ),
    Line(
        "Step {steps}: stuck on level ground, with no [gradient:slope] to follow.",
        speech="At step {steps}, we are stuck on level ground, with no slope to follow.",
        name="level",
        when=_ended("level"),
    ),
    Line(
        "Step {steps}: stalling on a flat shelf, with lower ground beyond.",
        speech="At step {steps}, we are stalling on a flat shelf, although there is lower ground beyond it.",
        name="stalls",
        when=_ended("stalls"),
    ),
    Line(
        "Step {steps}: the batches still throw it about.",
        speech="At step {steps}, the batches are still throwing us about.",
        name="wanders",
        when=_ended("wanders"),
    ),
    Line(
        "{eta} = {eta_value} is too large: above {limit}, the [loss:loss] grows in the end.",
        speech="A learning rate of {eta_value} is too large. Above {limit}, the loss grows in the end.",
        name="will-diverge",
        when=_ended("will-diverge"),
    ),
    Line(
        "Step {steps}: a stopping rule ends the run before it gets there.",
        speech="At step {steps}, a stopping rule ends the run, before it gets there.",
        name="stopped-early",
        when=_ended("stopped-early"),
    ),
    Line(
        "Step {steps}: a stopping rule ends the run. {metric_name} = {last_metric}.",
        speech="At step {steps}, a stopping rule ends the run. By then, {metric_name} is {last_metric}.",
        name="stopped",
        when=_ended("stopped"),
    ),
    Line(
        "Step {steps}: still zigzagging, but closing in.",
        speech="At step {steps}, the path is still zigzagging, but it is closing in.",
        name="settling",
        when=_ended("settling"),
    ),
    Line(
        "Step {steps}: close, but still making small hops around {best}.",
        speech="At step {steps}, we are close, but still making small hops. The best point is at {at_best}.",
        name="hopping",
        when=_ended("hopping"),
    ),
    Line(
        "With this {eta} the steps keep bouncing, and do not settle.",
        speech="With this learning rate, the steps keep bouncing, and do not settle.",
        name="keeps-bouncing",
        when=lambda facts: facts.ending == "bounded" and facts.classifies,
    ),
    Line(
        "{loss_name} cannot blow up, but with this {eta} the steps keep bouncing.",
        speech="This loss cannot blow up. But with this learning rate, the steps keep bouncing.",
        name="bounded",
        when=_ended("bounded"),
    ),
    Line(
        "Step {steps}: still jumping from side to side.",
        speech="At step {steps}, we are still jumping from side to side.",
        name="unsettled",
        when=_ended("unsettled"),
    ),
    Line(
        "Step {steps}: the [loss:loss] has not settled.",
        speech="By step {steps}, the loss has not settled.",
        name="restless",
        when=_ended("restless"),
    ),
    Line(
        "Step {steps}: still swinging to and fro.",
        speech="At step {steps}, the path is still swinging to and fro.",
        name="swinging",
        when=_ended("swinging"),
    ),
    Line(
        "Step {steps}: not there yet. A larger {eta} would get there sooner.",
        speech="At step {steps}, we are not there yet. A larger learning rate would get us there sooner.",
        name="too-slow",
        when=_ended("too-slow"),
    ),
    Line(
        "Step {steps}: slow going in a narrow valley. The best {theta} is {best}.",
        speech="At step {steps}, we are still inching along a narrow valley. The best fit is at {at_best}.",
        name="narrow-valley",
        when=_ended("narrow-valley"),
    ),
    Line(
        "Step {steps}: not there yet. The descent needs more steps.",
        speech="At step {steps}, we are not there yet. The descent needs more steps.",
        name="on-its-way",
        when=_ended("on-its-way"),
    ),
    Line(
        "Step {steps}: still going down, with no bottom in sight.",
        speech="At step {steps}, we are still going down, with no bottom in sight.",
        name="still-going",
        when=_ended("still-going"),
    ),
    Line(
        "Step {steps}: the [loss:loss] ends higher than it began.",
        speech="At step {steps}, the loss is higher than when we began.",
        name="ends-higher",
        when=_ended("ends-higher"),
    ),
    Line(
        "Step {steps}: not there yet. {metric_name} = {last_metric}.",
        speech="At step {steps}, we are not there yet, and {metric_name} is {last_metric}.",
        name="not-there",
        when=_ended("not-there"),
    ),
    Line(
        "Step {steps}: {metric_name} = {last_metric}. The [loss:loss] has been lower, and has risen again.",
        speech="The run ends at step {steps}, where {metric_name} is {last_metric}. That is not its best: "
        "the loss has been lower, and has risen again.",
        name="has-been-lower",
        when=lambda facts: facts.has_been_far_lower,
    ),
    Line(
        "Step {steps}: the steps now jump to and fro, at {metric_name} = {last_metric}. A smaller {eta} may "
        "go lower.",
        speech="By step {steps} the descent is jumping from side to side, and {metric_name} is "
        "{last_metric}. With a smaller learning rate, and more steps, it may get lower.",
        name="jumps-to-and-fro",
        when=lambda facts: facts.ending == "ends" and facts.jumps_to_and_fro,
    ),
    LAST_NUMBERS,
    topic="conclusion",
)

IN_BRIEF = one_of(
    Line(
        "{label}: there is no minimum to reach. {metric_name} = {last_metric}.",
        speech="For {run}, there is no minimum to reach. At its end, {metric_name} is {last_metric}.",
        name="brief-no-minimum",
        when=_ended("no-minimum", "no-minimum-partly"),
    ),
    Line(
        "{label}: levels off, with {metric_name} = {last_metric}.",
        speech="{run} levels off. At its end, {metric_name} is {last_metric}.",
        name="brief-converged",
        when=lambda facts: facts.ending == "converged" and not facts.still_falls,
    ),
    Line(
        "{label}: {metric_name} = {last_metric}, and falling slowly.",
        speech="For {run}, {metric_name} is down to {last_metric}, and still falling slowly.",
        name="brief-falling-slowly",
        when=_ended("converged", "falling-slowly"),
    ),
    Line(
        "{label}: gets close, and jitters there.",
        speech="{run} gets close, and then it jitters there.",
        name="brief-jitter",
        when=lambda facts: facts.jitters_close and not facts.meets_a_stopping_rule,
    ),
    one_of(
        Line(
            "{label}: very near one of the minima from step {arrival} on.",
            speech="{run} is very near one of the minima from step {arrival} on.",
            name="brief-at-a-minimum",
            when=lambda facts: not facts.has_one_minimum,
        ),
        Line(
            "{label}: zigzags, and is very near from step {arrival} on.",
            speech="{run} zigzags, but from step {arrival} on, it is very near.",
            name="brief-zigzags-in",
            when=lambda facts: has_habit(facts, "zigzagging"),
        ),
        Line(
            "{label}: very near the minimum from step {arrival} on.",
            speech="{run} is very near the minimum from step {arrival} on.",
            name="brief-at-minimum",
            when=lambda facts: facts.knows_the_lowest,
        ),
        Line(
            "{label}: very near a minimum from step {arrival} on.",
            speech="With {label}, we are very near a minimum from step {arrival} on.",
            name="brief-near-a-minimum",
        ),
        when=lambda facts: facts.arrives,
    ),
    Line(
        "{label}: stops in a valley that is not the lowest.",
        speech="{run} stops in a valley, but not in the lowest one.",
        name="brief-in-another-valley",
        when=lambda facts: facts.ends_in_another_valley and facts.has_a_lower_valley,
    ),
    Line(
        "{label}: stops in a valley, but there is lower ground.",
        speech="{run} stops in a valley, although there is lower ground.",
        name="brief-local-minimum",
        when=lambda facts: facts.ends_in_another_valley,
    ),
    Line(
        "{label}: goes down to where the ground levels off.",
        speech="{run} goes down to where the ground levels off.",
        name="brief-levels-off",
        when=lambda facts: facts.has_little_left_to_gain,
    ),
    Line(
        "{label}: runs off downhill.",
        speech="{run} goes off downhill.",
        name="brief-runs-off",
        when=lambda facts: facts.runs_off,
    ),
    Line(
        "{label}: lands where the [loss:loss] has no finite value or slope.",
        speech="{run} lands where the loss has no finite value or slope.",
        name="brief-undefined",
        when=lambda facts: facts.is_undefined_next,
    ),
    Line(
        "{label}: the [loss:loss] grows. It diverges.",
        speech="{run} diverges: its loss grows.",
        name="brief-diverging",
        when=lambda facts: facts.keeps_growing,
    ),
    Line(
        "{label}: the [loss:loss] blew up.",
        speech="{run} sees its loss blow up.",
        name="brief-blew-up",
        when=lambda facts: facts.has_exploded or facts.ending == "blew-up",
    ),
    Line(
        "{label}: stuck on level ground.",
        speech="{run} is stuck on level ground.",
        name="brief-level",
        when=lambda facts: facts.is_on_level_ground,
    ),
    Line(
        "{label}: stalls on a flat shelf.",
        speech="{run} stalls on a flat shelf.",
        name="brief-stalls",
        when=lambda facts: facts.stalls,
    ),
    Line(
        "{label}: meets the stopping rule at step {steps}.",
        speech="{run} meets the stopping rule at step {steps}.",
        name="brief-stopped",
        when=lambda facts: facts.meets_a_stopping_rule,
    ),
    Line(
        "{label}: still thrown about by its batches.",
        speech="{run} is still being thrown about by its batches.",
        name="brief-wanders",
        when=lambda facts: facts.wanders,
    ),
    Line(
        "{label}: close, but still making small hops.",
        speech="{run} gets close, but it is still making small hops.",
        name="brief-hopping",
        when=lambda facts: facts.hops_close,
    ),
    Line(
        "{label}: still jumping back and forth.",
        speech="{run} is still jumping back and forth.",
        name="brief-oscillating",
        when=lambda facts: facts.is_unsettled,
    ),
    Line(
        "{label}: still swinging to and fro.",
        speech="{run} is still swinging to and fro.",
        name="brief-swinging",
        when=lambda facts: facts.swings,
    ),
    Line(
        "{label}: within 1% of the least [loss:loss], though {theta} has not settled.",
        speech="{run} gets within 1% of the lowest loss, although its parameters have not settled.",
        name="brief-low",
        when=lambda facts: (
            facts.run.objective.has_true_zero and facts.run.trace.loss[-1] < 1.01 * facts.run.objective.least
        ),
    ),
    Line(
        "{label}: not there yet at step {steps}.",
        speech="At step {steps}, {run} has still not reached the minimum.",
        name="brief-on-its-way",
        when=lambda facts: facts.is_on_its_way,
    ),
    Line(
        "{label}: {metric_name} = {last_metric} at step {steps}.",
        speech="{run} ends at step {steps}, where {metric_name} is {last_metric}.",
        name="brief-ends",
    ),
    topic="result",
)
"""The verdict on one run of several, with its label."""

WINNER = {
    "first-to-stop": one_of(
        Line(
            "Meets the stopping rule on the fewest examples read: {label}.",
            speech="{run} reads the fewest examples before it meets the stopping rule.",
            name="first-to-stop-by-rows",
            when=lambda facts: facts.moves_by_rows,
        ),
        Line(
            "First to meet the stopping rule: {label}, at step {steps}.",
            speech="{run} is the first to meet the stopping rule, at step {steps}.",
            name="first-to-stop",
        ),
        topic="winner",
        when=lambda facts: facts.wins("first-to-stop"),
    ),
    "first-there": one_of(
        Line(
            "Near the minimum on the fewest examples read: {label}.",
            speech="{run} reads the fewest examples before it gets near the minimum.",
            name="first-there-by-rows",
            when=lambda facts: facts.moves_by_rows,
        ),
        Line(
            "First to settle near the minimum: {label}, at step {arrival}.",
            speech="{run} is the first to settle near the minimum, at step {arrival}.",
            name="first-there",
            when=lambda facts: facts.knows_the_lowest,
        ),
        Line(
            "First to settle near a minimum: {label}, at step {arrival}.",
            speech="The first to settle near a minimum is {label}, at step {arrival}.",
            name="first-near-a-minimum",
        ),
        topic="winner",
        when=lambda facts: facts.wins("first-there"),
    ),
    "first-out": Line(
        "First to run off downhill: {label}.",
        speech="{run} is the first to go off downhill.",
        name="first-out",
        topic="winner",
        when=lambda facts: facts.wins("first-out"),
    ),
    "lowest-loss": Line(
        "In this run, the lowest final [loss:loss] goes to {label}.",
        speech="This time, {run} ends with the lowest loss.",
        name="lowest-loss",
        topic="winner",
        when=lambda facts: facts.wins("lowest-loss"),
    ),
}
"""By the reason that `Facts.winner` gives."""

ACCURACY = one_of(
    Line(
        "Accuracy: {accuracy}, against {guessing} for guessing. But its probabilities are all alike.",
        speech="The model gets {accuracy} of its training set right, where always guessing gets {guessing}. "
        "But that says little: it gives every {example} almost the same probabilities, so each answer is "
        "decided by a hair.",
        name="accuracy-by-a-hair",
        when=lambda facts: facts.diagnosis.gets_more_right_by_a_hair,
    ),
    one_of(
        Line(
            "Accuracy: {accuracy} in training, {validation_accuracy} in [held-out:validation], where a fixed "
            "guess gets {validation_guessing} at best.",
            speech="The model answers with the likeliest class, and the share that it gets right is its "
            "accuracy. That is {accuracy} on the training set, and {validation_accuracy} on the validation "
            "set, which it never trained on. There, always guessing the same class would get "
            "{validation_guessing} at best.",
            name="accuracy-of-many-held-out",
            when=lambda facts: facts.run.trace.held_out,
        ),
        Line(
            "Its accuracy is {accuracy}. Always guessing the commonest class gets {guessing}.",
            speech="The model answers with the likeliest class. It is right about {accuracy} of "
            "{the_examples} that it trained on, and that share is its accuracy. Always guessing the "
            "commonest class would get {guessing}.",
            name="accuracy-of-many",
        ),
        when=lambda facts: facts.has_a_softmax,
    ),
    Line(
        "Accuracy: {accuracy} in training, {validation_accuracy} in [held-out:validation]. Guessing "
        "gets {guessing} and {validation_guessing}.",
        speech="Accuracy is the share of {the_examples} that the model gets right. It is {accuracy} on the "
        "training set, and {validation_accuracy} on the validation set. Always guessing the commoner "
        "class of each set would get {guessing} and {validation_guessing}.",
        name="accuracy-held-out",
        when=lambda facts: facts.run.trace.held_out,
    ),
    Line(
        "Its accuracy is {accuracy}. Always guessing the commoner class gets {guessing}.",
        speech="To choose a class, we use a threshold of one half. Then the model is right about {accuracy} "
        "of {the_examples} that it trained on. That share is its accuracy. To judge it, compare it "
        "with always guessing the commoner class, which gets {guessing} right.",
        name="accuracy",
        teaches="accuracy",
    ),
    Line(
        "Its accuracy is {accuracy}, against {guessing} for always guessing.",
        speech="On {the_examples} that it trained on, its accuracy is {accuracy}, against {guessing} for "
        "always guessing the commoner class.",
        name="accuracy-again",
    ),
    topic="accuracy",
    when=lambda facts: facts.classifies,
)

MAY_OVERFIT = Line(
    "That is on the training set. Only new examples can show if it has overfitted.",
    speech="But we measured that on the very examples that it learnt from. A flexible model can memorize "
    "those, which is called overfitting. Only new examples could tell.",
    name="may-overfit",
    when=lambda facts: not (facts.run.trace.held_out or facts.diagnosis.failure),
)

ACCURACY_OF_ONE = one_of(
    Line(
        "{label}: accuracy {accuracy} in training, {validation_accuracy} in [held-out:validation], where "
        "guessing gets {validation_guessing}.",
        speech="{run} has an accuracy of {accuracy} on the training set, and {validation_accuracy} on the "
        "validation set. There, always guessing the commoner class gets {validation_guessing}.",
        name="accuracy-of-one-held-out",
        when=lambda facts: facts.run.trace.held_out,
    ),
    Line(
        "{label}: accuracy {accuracy} in training, against {guessing} for guessing.",
        speech="On the training set, {run} has an accuracy of {accuracy}, against {guessing} for always "
        "guessing the commoner class.",
        name="accuracy-of-one",
    ),
    when=lambda facts: facts.classifies,
)
"""Of one run among several."""
