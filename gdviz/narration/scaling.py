"""What may truly be said of one descent on raw features, and the same on standardized ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gdviz.narration.story import Story
from gdviz.phrases import Phrase
from gdviz.storyboard.beats import Beat

_NARROW = 2.0
"""The ratio of a level curve's length to its width from which it is called a valley."""


@dataclass(frozen=True)
class Scaled:
    story: Story

    def _aspect_ratio(self, run: int) -> float:
        return float(np.sqrt(self.story.study.runs[run].problem.fit.model.condition))

    def ratio(self, run: int) -> dict[str, Phrase]:
        return {"ratio": self.story.notation.number(self._aspect_ratio(run), digits=2)}

    @property
    def sizes(self) -> str:
        sizes = np.linalg.norm(self.story.run.problem.fit.model.design, axis=0)
        return "sizes-differ" if sizes.max() > 3 * sizes.min() else "sizes-alike"

    @property
    def method(self) -> str:
        return "standardize" if self.story.run.coordinates.intercept == "learn" else "rescale"

    @property
    def raw_shape(self) -> str:
        if self.story.run.objective.reads_every_row:  # The ratios are those of a squared loss.
            return "shape-raw"
        return "valley-narrow" if self._aspect_ratio(0) > _NARROW else "valley-round"

    @property
    def standardized_shape(self) -> str:
        if self.story.run.objective.reads_every_row:
            return "shape-standardized"
        if self._aspect_ratio(1) <= _NARROW:
            return "bowl-round"
        x = self.story.run.data.x
        are_correlated = np.ptp(x, axis=0).all() and abs(np.corrcoef(x.T).flat[1 % x.shape[1]]) > 0.5
        return "bowl-narrow" if x.shape[1] > 1 and are_correlated else "bowl-narrow-plainly"

    @property
    def hindrance(self) -> str | None:
        raw = self.story.run
        held_back = (
            raw.trace.eta_limit is not None and raw.trace.eta_limit / 3 < raw.eta < raw.trace.eta_limit
        )
        is_round = (
            self._aspect_ratio(1) < self._aspect_ratio(0) / 2 and raw.eta < self.story.study.runs[1].eta
        )
        return "steep-side" if held_back and is_round and self._aspect_ratio(0) > 2 * _NARROW else None

    def conclusion(self) -> Iterator[Beat]:
        raw, standardized = self.story.study.runs
        # MAE and Huber can have a flat bottom, on which two runs stop at different fits.
        fits = [run.problem.fit.model.residuals(run.trace.position[-1]) for run in (raw, standardized)]
        are_alike = np.abs(fits[0] - fits[1]).max() < 0.02 * np.abs(raw.data.y).max()
        if raw.arrival and raw.arrival > 1 and standardized.arrival and are_alike:
            yield Beat(say="same-fit", run=1, quote={"other": self.story.notation.count(raw.arrival)}, rest=1)
        elif standardized.arrival and raw.trace.verdict == "on-its-way":
            yield Beat(
                say="raw-lags", run=1, quote={"other": self.story.notation.count(raw.trace.steps)}, rest=1
            )
        else:
            yield from self.story.conclusion()
