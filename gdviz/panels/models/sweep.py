"""A picture that glides from the end of one run to the end of the next."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gdviz.arrays import Array
from gdviz.config.settings import MOST_RUNS
from gdviz.narration import equations
from gdviz.panels.models.readings import score_lines
from gdviz.panels.stage import RunView, Stage
from gdviz.panels.tags import Line
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import tinted

SWEEP_PARTS = tuple(f"to-run-{index}" for index in range(1, MOST_RUNS))


class Sweep(NamedTuple):
    """The two runs that the picture is between, and how far it has come from the earlier."""

    earlier: int
    later: int
    share: float

    @classmethod
    def at(cls, stage: Stage, state: TrackedState) -> "Sweep":
        last = len(stage.run_views) - 1
        reached = sum(map(state.shown, SWEEP_PARTS[:last]))
        return cls(int(reached), min(int(reached) + 1, last), reached % 1)

    @property
    def nearest(self) -> int:
        return self.later if self.share > 0.5 else self.earlier

    @property
    def number_opacity(self) -> float:
        """Numbers describe one run or the other, so they fade out on the way."""
        return max(0.0, 1 - 5 * min(self.share, 1 - self.share))

    def blend(self, stage: Stage, state: TrackedState, of: Callable[[RunView, Array], Array]) -> Array:
        """Interpolate what `of` gives for the two runs: at its end, or for the first run at its step."""

        def values(index: int) -> Array:
            view = stage.run_views[index]
            return of(view, view.run.trace.position[-1] if index else view.position(state))

        earlier, later = values(self.earlier), values(self.later)
        return earlier + self.share * (later - earlier)


def swept_penalty(stage: Stage) -> str:
    """Which one the runs differ in: "l1" or "l2"."""
    run = stage.run_views[0].run
    return next((name for name in run.known_by if name in ("l1", "l2")), "l1" if run.trace.l1 else "l2")


def sweep_lines(stage: Stage, *, with_losses: bool = True) -> list[Line]:
    """Readings, by the run: the losses at the run's end, the loss with its penalty, and λ."""
    notations = [view.notation for view in stage.run_views]
    name = swept_penalty(stage)
    lines: list[Line] = [
        ("penalty", lambda _: equations.penalty_terms(notations[0], name)),
        ("penalty", lambda run: tinted(notations[run].trait(name), "penalty")),
    ]
    if with_losses and stage.shows_numbers:
        scores = [[line for line in score_lines(each) if line[0] != "accuracy"] for each in notations]
        lines[:0] = [
            ("end-score", partial(lambda row, run: scores[run][row][1](-1), row))
            for row in range(len(scores[0]))
        ]
    return lines
