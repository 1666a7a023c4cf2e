"""What is said while runs descend."""

import numpy as np

from gdviz.facts.comparing import Facts
from gdviz.storyboard.lines import Line, one_of

FALLING = Line(
    "Step after step, the [loss:loss] goes down.",
    speech="Watch the loss. Step after step, it goes down.",
    name="falling",
    topic="descent",
    when=lambda facts: facts.falls,
)

OWN_HABIT = one_of(
    Line(
        "A batch gives only a rough idea of the way down.",
        speech="A batch is only a part of the data, so it gives only a rough idea of the way down.",
        name="noisy",
        when=lambda facts: facts.run.is_noisy,
    ),
    Line(
        "The steps follow {loss_name}. {metric_name} is only watched, and can go its own way.",
        speech="What the steps follow is {loss_name}. "
        "Meanwhile, {metric_name} is only being watched, and can go its own way.",
        name="other-metric",
        when=lambda facts: facts.metric_goes_its_own_way,
    ),
    Line(
        "A steeper [loss:loss] makes a longer jump: each one lands higher.",
        speech="Up there the loss is steeper, so the next jump is longer still. Each one lands higher than "
        "the last.",
        name="climbing",
        when=lambda facts: facts.run.is_plain and facts.rises and facts.steps_grow(),
    ),
    Line(
        "Each step lands higher than the last.",
        speech="Something is wrong here: each step lands higher than the last.",
        name="rising",
        when=lambda facts: facts.rises,
    ),
    Line(
        "The [loss:loss] falls at first, but the sideways jumps keep growing.",
        speech="At first the loss falls. But look at the sideways jumps: they keep growing.",
        name="climbing-later",
        when=lambda facts: (
            facts.keeps_growing
            and facts.parameters > 1
            and facts.first_step_falls
            and facts.still_bounces
            and facts.steps_grow(last=3)
        ),
    ),
    Line(
        "{eta} starts small: the warm-up is set to last {warmup} steps.",
        speech="The learning rate starts small, and grows during a warm-up of {warmup} steps.",
        name="warming-up",
        when=lambda facts: facts.run.trace.warmup > 1 and facts.run.trace.eta[1] > facts.run.trace.eta[0],
    ),
    Line(
        "The schedule lowers {eta} as the run goes on.",
        speech="As the run goes on, the schedule lowers the learning rate.",
        name="scheduled",
        when=lambda facts: np.diff(facts.run.trace.eta).max() <= 0 < np.ptp(facts.run.trace.eta),
    ),
    Line(
        "Every step overshoots, yet lands lower: a zigzag inward.",
        speech="Every step overshoots, and yet it lands lower than the last. "
        "So the path converges in a zigzag.",
        name="zigzagging",
        when=lambda facts: (
            facts.falls and facts.overshoots.all() and facts.bounces and facts.run.objective.local_minima
        ),
    ),
    Line(
        "Each step lowers the [loss:loss], but gains little ground.",
        speech="Each step does lower the loss, but it gains very little ground.",
        name="creeping",
        when=lambda facts: (
            facts.falls
            and facts.run.objective.optima
            and not (facts.has_settled or facts.runs_off)
            and facts.creeps
            and facts.covered_in_loss < 0.8
        ),
    ),
    Line(
        "As the [loss:loss] flattens, the steps shrink by themselves.",
        speech="Then we do the same again, and again. Near the bottom the loss gets flatter, so the steps "
        "shrink by themselves, although the learning rate stays the same.",
        name="shrinking",
        when=lambda facts: (
            facts.run.is_plain
            and facts.run.trace.has_constant_eta
            and facts.falls
            and facts.steps_shrink
            and not facts.jumps
            # A network's steps also shrink on a plateau, far above any bottom.
            and not (facts.run.trace.hidden and facts.diagnosis.failure)
        ),
    ),
    FALLING,
    Line(
        "The steps jump from side to side.",
        speech="Watch how the steps jump from one side to the other.",
        name="bouncing",
        # Between the corners of its units, a network can zigzag finely all the way down.
        when=lambda facts: facts.bounces and (facts.jumps_visibly or not facts.run.trace.hidden),
    ),
    Line(
        "The [loss:loss] goes down, then stops improving.",
        speech="At first the loss goes down, but then it stops improving.",
        name="hopping-later",
        when=lambda facts: facts.stops_improving and facts.overshoots.any(),
    ),
    Line(
        "Watch the [loss:loss]: it will not fall at every step.",
        speech="Keep an eye on the loss. It will not fall at every step.",
        name="uneven",
        when=lambda facts: (facts.changes > 0).any(),
    ),
    Line(
        "The same rule is repeated, step after step.",
        speech="From here on, we repeat the same rule, step after step.",
        name="stepping",
        when=lambda facts: not facts.run.is_recorded,
    ),
    topic="descent",
    when=lambda facts: facts.count > 1 and not facts.run.starts_at_minimum,
)
"""What one run's steps have in common."""


def has_habit(facts: Facts, *names: str) -> bool:
    return bool((line := OWN_HABIT.true_of(facts)) and line.name in names)


COMPARING = one_of(
    Line(
        "Same problem, same rule, different settings. Which does best?",
        speech="Here are several runs on one problem. They follow the same rule, with different settings. "
        "<steps> Which do you think will do best?",
        name="comparing",
        when=lambda facts: facts.compares and facts.has_one_loss and not facts.rules_differ,
    ),
    Line(
        "Several runs on the same problem. Which does best?",
        speech="Here are several runs on the same problem. <steps> Let's see which does best.",
        name="comparing-plainly",
        when=lambda facts: facts.compares and facts.has_one_loss,
    ),
    Line(
        "The same model, with different ways to measure its misses.",
        speech="These runs fit the same model to the same data. But each measures its misses in its own way, "
        "so their values cannot be compared.",
        name="comparing-losses",
        when=lambda facts: facts.run.known_by == ("loss",) and facts.compares,
    ),
    Line(
        "The same data, with different models. Each has its own [loss:loss].",
        speech="These runs use the same data, but different models. So each one descends a loss of its own.",
        name="comparing-models",
        when=lambda facts: facts.compares,
    ),
    Line("Watch where the steps lead.", speech="Let's watch where the steps lead.", name="one-run"),
    topic="descent",
)

HABIT = one_of(
    Line(
        "The same start, different rules. Which gets down first?",
        speech="Now let them race, from the same start. <steps> Which rule will get down first?",
        name="racing",
        when=lambda facts: (
            facts.compares and facts.rules_differ and facts.has_one_loss and not facts.starts_differ
        ),
    ),
    one_of(COMPARING, when=lambda facts: facts.compares),
    OWN_HABIT,
    topic="descent",
)

FITTING = one_of(
    one_of(
        one_of(
            Line(
                "Each step lowers the [loss:loss] and tilts the [parameter:line] toward the [data:data].",
                speech="Here, each step lowers the loss. "
                "<steps> And as it does, the line tilts toward the data.",
                name="tilting-line",
                when=lambda facts: facts.features == 1 and facts.tilts_toward_the_best,
            ),
            Line(
                "Each step lowers the [loss:loss] and tilts the [parameter:plane] toward the [data:data].",
                speech="Here, each step lowers the loss. "
                "<steps> And as it does, the plane tilts toward the data.",
                name="tilting-plane",
                when=lambda facts: facts.tilts_toward_the_best,
            ),
            FALLING,
            when=lambda facts: has_habit(facts, "shrinking", "falling"),
        ),
        one_of(
            Line(
                "The steps overshoot, so the [parameter:line] swings back and forth.",
                speech="The steps overshoot, and so the line swings back and forth.",
                name="swinging-line",
                when=lambda facts: facts.features == 1,
            ),
            Line(
                "The steps overshoot, so the [parameter:plane] swings back and forth.",
                speech="The steps overshoot, and so the plane swings back and forth.",
                name="swinging-plane",
            ),
            when=lambda facts: has_habit(facts, "zigzagging", "bouncing") and facts.jumps,
        ),
        one_of(
            Line(
                "Every step throws the [parameter:line] further from the [data:data].",
                speech="Instead of helping, every step throws the line further from the data.",
                name="flailing-line",
                when=lambda facts: facts.features == 1,
            ),
            Line(
                "Every step throws the [parameter:plane] further from the [data:data].",
                speech="Instead of helping, every step throws the plane further from the data.",
                name="flailing-plane",
            ),
            when=lambda facts: has_habit(facts, "climbing"),
        ),
        when=lambda facts: facts.has_data and not facts.compares,
    ),
    HABIT,
    topic="descent",
)
"""The habit, worded as what the line or the plane does."""
