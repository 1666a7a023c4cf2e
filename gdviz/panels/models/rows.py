"""The rows of a table as dots: by class, and apart if they are held out."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.experiments.run import Run
from gdviz.facts.classes import Classes
from gdviz.facts.rare_class import RareClass
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import circle
from gdviz.graphics.labels import points_covered, without_overlaps
from gdviz.graphics.marks import Mark, Stroke, dots_of, label
from gdviz.graphics.text import typeset
from gdviz.narration.notation import DIAMOND, class_look
from gdviz.narration.quotes import MOST_ROWS_DRAWN
from gdviz.optim.guessing import has_a_rare_class
from gdviz.panels.fit.rows import dot_radius, drawn_rows, radii
from gdviz.panels.models.threshold import threshold
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain

_TURNS = 6
_MOST_COUNTED = 24


class Rows:
    """The rows that are drawn, the training rows first. The part "held-out" sets the others apart."""

    def __init__(self, run: Run) -> None:
        parts, self._classifies = [drawn_rows(run.data)], run.problem.model.classifies
        if has_many_classes := self._classifies and run.trace.outputs > 1:
            example = run.data.only(np.array([Classes(run).example]))
            parts.insert(0, drawn_rows(example))  # It may not be in the sample.
        self.training = sum(len(part.y) for part in parts)
        if held := run.problem.held_out:
            count = max(1, round(len(held.rows) * min(1.0, MOST_ROWS_DRAWN / len(run.data.y))))
            parts.append(drawn_rows(held.data, min(count, MOST_ROWS_DRAWN)))
        self.x, self.y, self._counts = map(np.concatenate, zip(*parts, strict=True))
        self.is_held = np.arange(len(self.y)) >= self.training
        self._radii = radii(self._counts, 1.15 * dot_radius(len(self.y)))
        self.example = 0
        """A row to follow from panel to panel. Of two classes, one that is clearly wrong at the start."""
        self._shifts = np.zeros((len(self.y), 2))
        if self._classifies and not has_many_classes:
            predictions = run.problem.model.predict(run.trace.position[0], self.x)
            misses = np.abs(self.y - predictions)[: self.training]
            self.example = int(np.abs(misses - 0.87).argmin())
        if self._classifies:
            spots, classes = np.unique(self.x, axis=0, return_inverse=True)[1].ravel(), self.y.astype(int)
            is_there = np.zeros((len(self.y), len(run.data.classes)), bool)
            is_there[spots, classes] = True
            places = is_there.cumsum(axis=1) - (is_there.sum(axis=1, keepdims=True) + 1) / 2
            self._shifts[:, 0] = 2.2 * self._radii * places[spots, classes]
        self._order = self.x[:, 0].argsort().argsort()
        self._turns, self._rare = self._order % _TURNS, RareClass(run)
        if has_a_rare_class(run.problem.model):
            self._turns[self.y == self._rare.value] = _TURNS
        self._turns[self.example] = _TURNS + 1

    def side_by_side(self, places: Array) -> Array:
        """For a picture in which several classes can be on one spot."""
        return places + self._shifts

    def dots(
        self, places: Array, state: TrackedState, part: str = "data", opacity: float = 1.0
    ) -> Iterator[Mark]:
        there, apart = self._order < state.shown(part) * len(self.y), state.shown("held-out")
        held, sizes = there & self.is_held, self._radii
        if not self._classifies:
            yield from dots_of(places[there & ~held], sizes[there & ~held], "data", 1.0, 1.5)
            yield from dots_of(places[held], sizes[held], "data", 1 - apart, 1.5)
            yield from dots_of(places[held], 1.05 * sizes[held], "held-out", apart, 1.5, DIAMOND)
            return
        # The classes are drawn in turns, so that none buries another. A rare one, and the example, come last.
        for turn, value in product(range(_TURNS + 2), np.unique(self.y).astype(int).tolist()):
            role, shape = class_look(value)
            own = there & (self.y == value) & (self._turns == turn)
            yield from dots_of(places[own], sizes[own], role, opacity, 1.8, shape)
            yield from dots_of(places[own & held], 0.5 * sizes[own & held], "background", apart, 0, shape)

    def counts(self, places: Array, state: TrackedState) -> Iterator[Mark]:
        """Beside a few spots with many rows, how many each class has there. None if some have no room."""
        if (
            len(self.y) > _MOST_COUNTED
            or self._counts.max() < 3
            or self.is_held.any()
            or (self.y.max() > 1 and self._classifies)
        ):
            return
        sides = np.where(self.y, 1, -1) if self._classifies else np.ones(len(self.y))
        tags = [
            label(
                typeset(plain(str(count)), SMALL),
                at + (side * (1.25 * size + 8), 0),
                (side, 0),
                opacity=state.shown("data"),
                halo=True,
            )
            for at, count, size, side in zip(places, self._counts, self._radii, sides, strict=True)
        ]
        reach = -self._radii.min()
        covers_a_dot = any(points_covered(tag.box.inset(reach, 0, reach, 0), places) for tag in tags)
        if not covers_a_dot and len(without_overlaps(tags)) == len(tags):
            yield from tags

    def ring(self, places: Array, state: TrackedState, opacity: float = 1.0) -> Iterator[Mark]:
        """A ring round the example row."""
        if shown := state.shown("example"):
            at, radius = places[self.example], max(22.0, 1.5 * self._radii[self.example])
            yield Stroke([circle(at, radius + 30 * (1 - shown))], "text", 4, shown * opacity, closed=True)

    def missed(self, state: TrackedState) -> Mask:
        """Once that part is shown: the training rows of a rare class that the model gets wrong in the end."""
        rare = self._rare
        if not (state.shown("missed") and has_a_rare_class(rare.run.problem.model)):
            return np.zeros(len(self.y), bool)
        return np.asarray(
            (self.y == rare.value) & ~self.is_held & ~rare.picks(self.x, threshold(rare.run, state))
        )

    def rings_round_the_missed(self, places: Array, state: TrackedState) -> Iterator[Mark]:
        if (missed := self.missed(state)).any():
            shown = state.shown("missed")
            rings = list(map(circle, places[missed], 1.5 * self._radii[missed] + 8 + 30 * (1 - shown)))
            yield Stroke(rings, "text", 3, shown, closed=True)
