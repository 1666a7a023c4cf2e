"""Fits to compare with the data before any descent: several rivals, one to score, and a sweep."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.optim.fitting import DataObjective
from gdviz.optim.losses import loss_named
from gdviz.optim.model import LinearModel

_ROWS_SHOWN = 5


@dataclass(frozen=True)
class Candidates:
    run: Run
    is_start_given: bool

    @property
    def _model(self) -> LinearModel:
        return self.run.problem.fit.model

    @cached_property
    def axis(self) -> int:
        """The slope that matters most to the best fit."""
        model = self._model
        effects = np.abs(model.least_squares) * model.design.std(axis=0)
        return model.dimensions - model.features + int(effects[-model.features :].argmax())

    @cached_property
    def sweep(self) -> tuple[Array, Array]:
        """Two positions on either side of the least-squares fit, which differ along `axis` alone."""
        model = self._model
        # Far enough to move the predictions by a good part of their spread, and the loss well off its floor.
        by_spread = 0.8 * abs(model.least_squares[self.axis]) * model.design[:, self.axis].std()
        swing = max(by_spread, np.sqrt(6 * model.least_mean_square), 0.2 * model.y.std())
        distance = swing / np.linalg.norm(model.root[:, self.axis]) or 1.0
        reach = distance * np.eye(model.dimensions)[self.axis]
        return model.least_squares - reach, model.least_squares + reach

    @cached_property
    def objectives(self) -> tuple[DataObjective, DataObjective]:
        """The absolute loss, and the squared one or whichever other is in use."""
        own, model = self.run.problem.fit, self._model
        other = DataObjective(model, loss_named("mse")) if own.name in ("mae", "sse", "half-sse") else own
        return DataObjective(model, loss_named("mae")), other

    def lowest(self, which: int) -> Array:
        """The point of the sweep's line at which one of the `objectives` is least."""
        model, position = self._model, self._model.least_squares.copy()
        position[self.axis] = 0
        along = LinearModel(model.design[:, [self.axis]], model.residuals(position))
        position[self.axis] = DataObjective(along, self.objectives[which].loss).minimum[0]
        return position

    @cached_property
    def rivals(self) -> Array:
        first, last = self.sweep
        rivals = first + np.outer([0.1, 0.75, 0.3, 0.92, 0.44, 0.6], last - first)
        if self._model.dimensions > 1:
            other = (self.axis + 1) % self._model.dimensions
            shift = self._model.y.std() / np.linalg.norm(self._model.root[:, other])
            rivals[:, other] += shift * np.array([0.5, -0.4, -0.3, 0.2, 0.35, -0.1])
        return np.asarray(rivals)

    @property
    def compared(self) -> list[Array]:
        """For a figure: a poor fit or the user's start, a better one from the other side, and the best."""
        best = self.run.objective.minimum
        first = (
            self.chosen if self.is_start_given else best + 0.8 * (self.sweep[0] - self._model.least_squares)
        )
        side = self.sweep[int(first[self.axis] < best[self.axis])]
        other = best + 0.4 * (side - self._model.least_squares)
        rounded = [np.array([float(f"{value:.3g}") for value in each]) for each in (first, other, best)]
        return [self.chosen, *rounded[1:]] if self.is_start_given else rounded

    def _cancels(self, position: Array) -> bool:
        residuals = self._model.residuals(position)
        size = np.abs(residuals).sum()
        return bool(abs(residuals.sum()) < 0.3 * size and size > 1e-6 * np.abs(self._model.y).sum())

    @cached_property
    def chosen(self) -> Array:
        """The one to score: the user's start, or else a poor fit whose residuals cancel."""
        model, start = self._model, self.run.trace.position[0]
        if self.is_start_given:
            return np.asarray(start)
        flat = np.eye(model.dimensions)[0] * model.y.mean() * (model.intercept == "learn")
        means, best = model.design.mean(axis=0), model.least_squares
        balanced = best + means * model.residuals(best).mean() / (means @ means or 1.0)
        if model.held == "slope":  # There they cancel exactly only on the best line.
            balanced = best + 0.15 * np.sqrt(model.least_mean_square)
        # Rounded, so that the table can be checked with the numbers on screen.
        options = [
            np.array([float(f"{value:.3g}") for value in position]) for position in (start, flat, balanced)
        ]
        spreads = (model.y.std() or 1.0) / np.linalg.norm(model.root, axis=0)
        rival = [
            round(value, 2 - math.floor(math.log10(spread)))
            for value, spread in zip(self.rivals[0], spreads, strict=True)
        ]
        return np.asarray(next(filter(self._cancels, options), np.array(rival)))

    @property
    def residuals_cancel(self) -> bool:
        return self._cancels(self.chosen)

    @cached_property
    def residuals(self) -> Array:
        return self._model.residuals(self.chosen)

    @cached_property
    def sample(self) -> NDArray[np.int_]:
        """A few rows, with residuals of both signs and several sizes; the extremes come first."""
        if (count := len(self.residuals)) <= _ROWS_SHOWN:
            return np.arange(count)
        # One from each quarter of the picture, so that their squares lie apart.
        quarters = np.array_split(np.argsort(self._model.x[:, 0], kind="stable"), 4)
        rows = []
        for quarter, share in zip((2, 0, 3, 1), (0.95, 0.05, 0.6, 0.3), strict=True):
            own = quarters[quarter][np.argsort(self.residuals[quarters[quarter]], kind="stable")]
            rows.append(own[round(share * (len(own) - 1))])
        return np.array(rows)
