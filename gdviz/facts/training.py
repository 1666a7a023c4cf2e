"""What can be told of a training run from its losses alone, and how far its slice can be trusted."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.training.recording import Recording


class Gap(NamedTuple):
    step: int
    true: float
    on_the_slice: float


@dataclass(frozen=True, eq=False)
class Training:
    run: Run

    @property
    def recording(self) -> Recording:
        assert self.run.problem.recording
        return self.run.problem.recording

    @property
    def losses(self) -> Array:
        return self.run.trace.loss

    @property
    def moves(self) -> bool:
        return bool(np.ptp(self.recording.places, axis=0).any())

    @cached_property
    def widest_gap(self) -> Gap:
        """Where the slice is furthest from the true loss, for the size of that loss."""
        under = self.run.objective.values(self.recording.places)
        gaps = np.abs(under - self.losses) / (np.abs(self.losses) + 0.3 * np.abs(self.losses[0]) + 1e-300)
        step = int(np.nan_to_num(gaps).argmax())
        return Gap(step, float(self.losses[step]), float(np.nan_to_num(under[step], nan=self.losses[step])))

    @property
    def has_a_gap(self) -> bool:
        """One that is more than the error of the slice's grid."""
        _, true, on_the_slice = self.widest_gap
        is_flat = self.recording.slice.share > 1 - 1e-6
        return not is_flat and abs(true - on_the_slice) > 0.02 * max(abs(true), abs(on_the_slice))

    @cached_property
    def ending(self) -> str:
        losses, first = self.losses, float(self.losses[0])
        late, earlier = (np.array_split(losses, min(len(losses), 8)) * 2)[:-3:-1]
        fall, slack = first - float(losses.min()), 0.02 * abs(first)
        endings = {
            "turned-nan": self.recording.turned_nan,
            "never-moved": not self.moves,
            "rose": losses[-1] > first + slack,
            "hardly-fell": fall <= slack or (first - losses[-1] <= slack and np.ptp(late) <= slack),
            "rebounded": losses[-1] > losses.min() + 0.25 * fall,
            "restless": len(late) > 2 and np.diff(late).max() > 0.1 * fall,
            "still-falling": np.median(earlier) - np.median(late) > min(0.02 * fall, 0.05 * abs(losses[-1])),
        }
        return next((name for name, holds in endings.items() if holds), "levelled-off")
