"""The runs that a scene adds to a lone one, so that there is something to compare."""

from dataclasses import replace
from string import ascii_uppercase
from typing import Any

import numpy as np

from gdviz.config.settings import COMPARABLE
from gdviz.narration.story import Story
from gdviz.optim.hills import Hills

NO_STOPPING = {"stop_loss": None, "stop_change": None, "stop_gradient": None}


def first_of_each(story: Story) -> dict[str, Any]:
    """Changes that leave one run of a comparison."""
    settings = story.study.settings
    return {name: getattr(settings, name)[:1] for name in COMPARABLE}


def from_both_sides(story: Story) -> Story:
    """A second start across the minimum. Runs that differ by their start are lettered from the left."""
    study, run = story.study, story.run
    if not story.compares:
        start = run.trace.position[0]
        best = run.objective.local_minimum_near(run.trace.position[-1] if run.arrival else start)
        if best is None:
            return story
        away = (run.problem.usual_start() if story.starts_at_minimum else start) - best
        other = best - 0.7 * away
        if not np.isfinite([run.objective.value(other), *run.objective.gradient(other)]).all():
            return story
        thetas = [float(run.coordinates.theta(position)[-1]) for position in (start, other)]
        rounded = float(f"{thetas[1]:.2g}")
        thetas[1] = rounded if abs(rounded - thetas[1]) < 0.05 * abs(thetas[1] - thetas[0]) else thetas[1]
        study = study.vary(
            start=tuple((theta,) for theta in thetas), eta=(run.eta,), steps=run.trace.steps, epochs=None
        )
    if study.runs[0].known_by != ("start",):
        return story
    runs = sorted(study.runs, key=lambda run: run.trace.position[0, 0])
    return story.about(
        study.of(*(replace(run, letter=letter) for run, letter in zip(runs, ascii_uppercase, strict=False)))
    )


def range_of_etas(story: Story) -> Story:
    if story.compares:
        return story
    etas = dict.fromkeys(["slow", *story.study.settings.eta, "oscillating", "diverging"])
    study = story.study.vary(
        eta=("slow", "good", "oscillating", "diverging") if len(etas) < 4 else tuple(etas)
    )
    return story.about(study.of(*sorted(study.runs, key=lambda run: run.eta)))


def three_strides(story: Story) -> Story:
    """Too short, too long, the run itself, and in the hills the same again from above the other valley."""
    if story.compares:
        return story
    own = story.study.settings.eta[0]
    study = story.study.vary(eta=("slow", "oscillating", "good" if own in ("slow", "oscillating") else own))
    runs, hills = list(study.runs), story.run.objective
    if (
        isinstance(hills, Hills)
        and runs[-1].trace.verdict in ("at-minimum", "in-another-valley")
        and len(hills.local_minima) == 2
        and hills.leaves(np.array(hills.starts)) is None
    ):
        ends_low = (
            np.linalg.norm(np.array(hills.local_minima) - runs[-1].trace.position[-1], axis=1).argmin() == 0
        )
        other = study.vary(
            eta=(runs[-1].eta,), start=(hills.starts[int(ends_low)],), steps=runs[-1].trace.steps, epochs=None
        )
        runs.append(replace(other.runs[0], known_by=("start",)))
    return story.about(study.of(*runs))


def three_batch_sizes(story: Story) -> Story:
    if story.compares:
        return story
    own = story.study.settings.batch_size[0]
    middle = own if 1 < story.run.batching.size < story.run.batching.rows else "mini"
    return story.about(
        story.study.vary(batch_size=("full", 1, middle) if story.run.batching.rows > 2 else ("full", 1))
    )


def against_plain_descent(story: Story) -> Story:
    if story.compares or story.run.is_plain:
        return story
    return story.about(story.study.vary(optimizer=("gd", *story.study.settings.optimizer)))


def raw_and_standardized(story: Story) -> Story:
    """Each ends where it has settled, unless its length was given."""
    runs = []
    for study in (story.study, story.study.standardized()):
        (run,), settings = study.runs, study.settings
        if (
            run.arrival
            and settings.steps is None
            and settings.epochs is None
            and run.trace.schedule == "constant"
        ):
            run = replace(
                study.vary(eta=(run.eta,), steps=run.arrival).runs[0], eta_as_given=run.eta_as_given
            )
        runs.append(replace(run, known_by=("scale", "eta")))
    return story.about(story.study.of(*runs))
