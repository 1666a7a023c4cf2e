"""The beats on a model that failed, and the warnings on one that has learnt."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdviz.facts.comparing import Facts
from gdviz.facts.rare_class import RareClass
from gdviz.narration.shared.causes import CAUSE
from gdviz.narration.shared.cures import CURE
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Line, one_of

_PARTS_TO_REVEAL = {
    "identical-units": {"faulty-units"},
    "dead-units": {"faulty-units", "activation"},
    "saturated-units": {"faulty-units", "activation"},
}
_WHICH_RUN = Line("Look again at {label}.", speech="Let's look again at {run}.", name="failed-run")


def _another_threshold_finds_more(facts: Facts) -> bool:
    """In training, which is not worth showing if the validation set speaks against the model."""
    cure, rare = CURE.true_of(facts), RareClass(facts.run)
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

_UNDERFITS = Line(
    "So far it misses part of the pattern, even in the training set: underfitting.",
    speech="So far, the network misses part of the pattern, even in the training set: {examples} that lie "
    "close together are missed in the same direction. That is called underfitting.",
    name="network-underfits",
    when=lambda facts: facts.diagnosis.underfits,
)

_RARE_CASES = Line(
    "One class is rare, so look at that too: the model finds {found} of its {rare} training cases.",
    speech="One class is rare, so accuracy alone says little. In the training set, that class has a count "
    "of {rare}, and of those the model finds {found}.",
    name="rare-cases",
    when=lambda facts: facts.diagnosis.has_a_rare_class,
)

SWINGS_IN_THE_GAPS = Line(
    "Where there are no examples to hold it, the curve swings far from the [data:data].",
    speech="But look at the gaps between the examples. With nothing to hold it there, the curve swings far "
    "from all of the data. No score can show that, unless it has examples in those gaps.",
    name="swings-in-the-gaps",
    when=lambda facts: facts.has_finished and facts.swings_beyond_the_data,
)

VALIDATION_OUTLIERS = Line(
    "An outlier, or a few, make most of the [held-out:validation loss]. Check those before you judge.",
    speech="But one example in the validation set, or a few, lie far from their neighbours, and make most of "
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
        when=lambda facts: facts.diagnosis.validates_on_one_class and not facts.diagnosis.fails_on_validation,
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
        "fallen on the training set, and risen on new examples. That is overfitting. Stopping sooner "
        "can hold it back, and so can a strong enough penalty.",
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
        "from. That is a sign of overfitting, though an unlucky split can cause it too.",
        name="worse-on-validation",
        when=lambda facts: facts.diagnosis.is_far_worse_on_validation,
    ),
    Line(
        "But in [held-out:validation], its log-loss is worse than guessing. Do not trust its probabilities.",
        speech="But accuracy is not the whole story. On the validation set, the model's log-loss is worse "
        "than that of guessing. So we should not trust its probabilities.",
        name="poor-probabilities",
        when=lambda facts: facts.diagnosis.has_poor_probabilities,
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

    def cause_and_cure() -> Iterator[Beat]:
        if units and (failure.endswith("-units") or failure == "crushed"):
            yield said(CAUSE, "failure", units)
            yield Beat(reveal={"guessing", *_PARTS_TO_REVEAL.get(failure, ())}, seconds=1.2)
            yield said(CURE, "cure", losses if failure == "crushed" else None)
            return
        yield said(CAUSE, "failure", None if failure == "rare-class" else losses)
        names_a_step = failure in ("overfits-early", "rare-class") and diagnosis.overfits
        signs = {"missed": failure == "rare-class", "lowest-held-out": names_a_step}
        yield Beat(reveal={"guessing", *(part for part, holds in signs.items() if holds)}, seconds=1.2)
        yield said(CURE, "cure", losses if failure == "rare-class" and diagnosis.overfits else None)
        if losses and not others and _OTHER_THRESHOLD.true_of(facts):
            yield said(_OTHER_THRESHOLD, "other-threshold")
            yield Beat(reveal={"other-threshold"}, hide={"accuracy"}, seconds=2, rest=1)

    def warnings() -> Iterator[Beat]:
        if _RARE_CASES.true_of(facts):
            yield said(_RARE_CASES, "rare-cases")
        if _SOME_ARE_DEAD.true_of(facts):
            yield said(_SOME_ARE_DEAD, "dead-units", units)
            yield Beat(reveal={"faulty-units"}, seconds=1.2)
        if _UNDERFITS.true_of(facts):
            yield said(_UNDERFITS, "underfits")
        if _ON_NEW_EXAMPLES.true_of(facts):
            yield said(_ON_NEW_EXAMPLES, "on-new-examples", losses)
            yield Beat(reveal={"lowest-held-out"} if diagnosis.overfits else set())

    others = {f"past:{each.index}" for each in facts.each if each.index != facts.index}
    if others and (failure or diagnosis.overfits):
        yield said(_WHICH_RUN, "failed-run")
        yield Beat(reveal=others, hide={f"past:{facts.index}"}, seconds=0.4)
    yield from cause_and_cure() if failure else warnings()
