"""Which run of a comparison did best. None does in a tie, or if the best of them went wrong."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gdviz.narration.story import Story


def winner(stories: Sequence["Story"], *, by_loss: bool) -> tuple[str, int] | None:
    """The caption, and the run that it speaks of."""
    if len(stories) < 2:
        return None
    runs = [story.run for story in stories]
    paces = [run.batching.size if stories[0].study.by_rows else 1 for run in runs]
    stops = [run.trace.steps if run.trace.outcome == "converged" else None for run in runs]
    if any(step is not None for step in stops):
        return _soonest("first-to-stop", stops, paces)
    # The step from which a run that jitters stays near the minimum is a matter of luck.
    by_loss = by_loss or any(story.evidence.jitters for story in stories)
    if not by_loss and any(run.arrival is not None for run in runs):
        first = min(
            run.arrival * pace for run, pace in zip(runs, paces, strict=True) if run.arrival is not None
        )
        # A run that was given fewer steps might still have won.
        unfinished = (
            run.trace.steps * pace
            for run, pace in zip(runs, paces, strict=True)
            if run.trace.verdict == "on-its-way"
        )
        return (
            _soonest("first-there", [run.arrival for run in runs], paces)
            if first <= min(unfinished, default=first)
            else None
        )
    if any(story.evidence.runs_off and not story.evidence.levels_off for story in stories):
        exits = [
            run.objective.leaves(run.trace.position) if story.evidence.runs_off else None
            for story, run in zip(stories, runs, strict=True)
        ]
        return _soonest("first-out", exits, paces)
    best, second = (stories[index] for index in np.argsort([run.trace.loss[-1] for run in runs])[:2])
    low, high = best.run.trace.loss[-1], second.run.trace.loss[-1]
    # Runs that have settled at one height differ only by what is left of their rounding.
    are_level = all(each.evidence.has_settled for each in (best, second)) and not by_loss
    least_gap = (1e-3 if are_level else 1e-7) * best.run.objective.baseline
    is_tie = high - low < least_gap or best.notation.loss_format(low) == best.notation.loss_format(high)
    went_well = best.evidence.ends_lower and best.run.trace.verdict != "diverging"
    return ("lowest-loss", best.index) if went_well and not is_tie else None


def _soonest(caption: str, steps: Sequence[int | None], paces: Sequence[int]) -> tuple[str, int] | None:
    times = [np.inf if step is None else step * pace for step, pace in zip(steps, paces, strict=True)]
    best, second = np.argsort(times)[:2]
    return (caption, int(best)) if 0 < times[best] < times[second] else None
