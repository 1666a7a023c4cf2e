"""Drawing each student's exercise: its rows, its start, and its two learning rates."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.experiments.run import Run
from gdviz.formulas.calculus import derivative
from gdviz.homework.arithmetic import (
    Loss,
    LossOfAFormula,
    LossOnRows,
    Numbers,
    Point,
    UnsuitableError,
    rounded,
)
from gdviz.optim.model import LinearModel

TOLERANCE = 0.01
"""A student who keeps more digits than the key gets each answer to within this share."""
_DIGITS, _EXACT = (4, 5, 6, 8), 20
_MOST_LISTED, _MOST_MISSES, _STARTS_TRIED, _ROWS_TRIED = 20_000, 150, 8, 6


@dataclass(frozen=True)
class Exercise:
    loss: Loss
    rows: Sequence[Numbers]
    """As printed: the features, any scaled features, and y. A formula has none."""
    digits: int
    eta: Decimal
    larger_eta: Decimal
    points: tuple[Point, Point, Point]
    """At the start, and after each of two steps."""
    overshot: Point
    """After one step from the start with the larger η."""

    @classmethod
    def worked(
        cls, loss: Loss, rows: Sequence[Numbers], start: Numbers, etas: Numbers, digits: int
    ) -> "Exercise":
        first = loss.at(start, digits)
        second, overshot = (loss.after_a_step(first, eta, digits) for eta in etas)
        return cls(
            loss,
            rows,
            digits,
            etas[0],
            etas[1],
            (first, second, loss.after_a_step(second, etas[0], digits)),
            overshot,
        )

    @property
    def answers(self) -> Numbers:
        """In the order of the questions."""
        first, second, third = self.points
        prediction = [row.prediction for row in first.rows[:1]]
        return (
            *prediction,
            first.loss,
            *first.gradient,
            *second.theta,
            second.loss,
            *third.theta,
            *self.overshot.theta,
            self.overshot.loss,
        )

    @property
    def overshoots(self) -> bool:
        return self.overshot.loss > self.points[0].loss

    @property
    def gives_an_answer_away(self) -> bool:
        """Whether one is a number on its page, or so short that it could be."""
        given = {
            abs(each)
            for each in (*self.points[0].theta, self.eta, self.larger_eta, *np.ravel(np.array(self.rows)))
        }
        return any(abs(each) in given or len(each.normalize().as_tuple().digits) < 3 for each in self.answers)


@dataclass(frozen=True, eq=False)
class Exercises:
    """They are drawn one after another, so asking for more leaves the earlier ones as they were."""

    run: Run
    seed: int
    keeps_the_start: bool
    eta: float | None
    """The teacher's, if they gave a number."""
    digits: int | None

    def first(self, count: int) -> list[Exercise]:
        if len(found := list(islice(self._all(), count))) == count:
            return found
        cure = f"Ask for --variants {len(found)}, or give" if found else "Give"
        if self.run.problem.data is None:
            raise GdvizError(
                f"this formula gives {len(found)} variants that can be worked by hand, and not {count}. "
                f"{cure} another --eta, --start or --range."
            )
        if (rows := len(self.run.data.y)) < 30:
            tuned = ", or leave out --eta and --start" * bool(self.eta or self.keeps_the_start)
            raise GdvizError(
                f"the table is too small: its {rows} rows give {len(found)} variant{'s' * (len(found) != 1)} "
                f"with different rows and answers, and not {count}. {cure} --data with more rows{tuned}."
            )
        raise GdvizError(
            f"this table gives {len(found)} variants that can be worked by hand, and not {count}: its rows "
            f"repeat, or its steps are too long or too short. {cure} another --eta, --start or --scale."
        )

    def _all(self) -> Iterator[Exercise]:
        random, seen, misses = np.random.RandomState(self.seed), set[Decimal](), 0
        data, should_rise = self.run.problem.data, True
        for loss, rows in self._losses(random):
            each = self._best_for(loss, rows, should_rise, seen, random)
            # On a few rows that a boundary separates, no step is too long. A large table has others.
            may_choose = data is not None and len(data.y) >= 30 and misses < _ROWS_TRIED
            if each and (each.overshoots or not (should_rise and may_choose)):
                seen |= {each.points[0].loss, each.points[0].gradient[-1]}
                misses, should_rise = 0, random.rand() < 0.7
                yield each
            elif (misses := misses + 1) > _MOST_MISSES:
                return

    def _best_for(
        self,
        loss: Loss,
        rows: list[Numbers],
        should_rise: bool,
        seen: set[Decimal],
        random: np.random.RandomState,
    ) -> Exercise | None:
        """Of several starts, one whose first answers are not among those `seen`."""

        def merit(each: Exercise) -> tuple[bool, bool]:
            return not each.gives_an_answer_away, each.overshoots == should_rise

        options: list[Exercise] = []
        for _ in range(1 if self.keeps_the_start and rows else _STARTS_TRIED):
            with suppress(ArithmeticError):
                first = (each := self._exercise(loss, rows, self._start(random), should_rise)).points[0]
                options += [each] * seen.isdisjoint(
                    (first.loss, first.gradient[-1]) if rows else (first.loss,)
                )
            if options and all(merit(options[-1])):
                break
        return max(options, key=merit, default=None)

    @property
    def _model(self) -> LinearModel:
        model = self.run.problem.model
        assert isinstance(model, LinearModel)
        return model

    @cached_property
    def scaling(self) -> list[tuple[Decimal, Decimal]]:
        """Each feature's mean and spread over the whole table, if it is standardized."""
        basis = self._model.basis
        pairs = zip(basis.shift, basis.spread, strict=True) if self._model.standardized else ()
        return [(_to_the_size_of(mean, spread), rounded(spread, 3)) for mean, spread in pairs]

    @cached_property
    def held(self) -> Decimal:
        return rounded(getattr(self._model, "value", 0.0), 4)

    def _losses(self, random: np.random.RandomState) -> Iterator[tuple[Loss, list[Numbers]]]:
        if formula := self.run.problem.formula:
            loss = LossOfAFormula(formula, [derivative(formula.tree, name) for name in formula.variables])
            while True:
                yield loss, []
        data, model = self.run.data, self._model
        for chosen in self._subsets(random):
            x = [tuple(map(_as_printed, row)) for row in data.x[chosen]]
            scaled = [
                tuple(
                    round((value - mean) / spread, 2) + 0
                    for value, (mean, spread) in zip(row, self.scaling, strict=False)
                )
                for row in x
            ]
            y, features = tuple(map(_as_printed, data.y[chosen])), scaled if self.scaling else x
            level = (Decimal(1),) * (model.intercept == "learn")
            inputs = [level + row * (model.held != "slope") for row in features]
            fixed = tuple(self.held * (row[0] if model.held == "slope" else 1) for row in features)
            rows = [(*own, *other, value) for own, other, value in zip(x, scaled, y, strict=True)]
            yield LossOnRows(self.run.trace.loss_name, inputs, fixed, y), rows

    def _subsets(self, random: np.random.RandomState) -> Iterator[list[int]]:
        """No two have the same rows. In each, y and every feature vary."""
        data = self.run.data
        table = np.column_stack([data.x, data.y])
        distinct = np.sort(np.unique(table, axis=0, return_index=True)[1])
        size, seen = 4 if len(distinct) >= 8 else 3, set[frozenset[int]]()
        if math.comb(len(distinct), size) <= _MOST_LISTED:
            options: Iterator[Array] = iter(
                random.permutation(np.reshape([*combinations(distinct, size)], (-1, size)))
            )
        else:  # The first two rows are of different classes, however rare one is.
            kinds = [distinct[data.y[distinct] == value] for value in (0, 1)] if data.classes else []
            pools = [*kinds, *[distinct] * size][:size]
            options = (
                random.permutation([pool[random.randint(len(pool))] for pool in pools])
                for _ in range(_MOST_LISTED)
            )
        for rows in (list(map(int, option)) for option in options):
            if len(key := frozenset(rows)) == size and key not in seen and np.ptp(table[rows], axis=0).all():
                seen.add(key)
                yield rows

    def _start(self, random: np.random.RandomState) -> Numbers:
        """Round numbers, some way off the best."""
        own, objective = self.run.trace.position[0], self.run.objective
        if objective.domain is not None:
            spans = np.ptp(objective.domain, axis=0)
            return tuple(map(_to_the_size_of, own + spans * random.uniform(-0.2, 0.2, len(own)), spans / 4))
        if self.keeps_the_start:
            return tuple(_to_the_size_of(each, np.abs(own).max() or 1, 6) for each in own)
        model, shares = self._model, random.uniform(0.2, 0.8, len(own))
        sizes = np.sqrt(np.mean(model.design**2, axis=0))
        if model.classifies:
            return tuple(_two_digits(each) for each in shares * random.choice([-1, 1], len(own)) / sizes)
        least = 0.3 * model.y.std() / sizes
        return tuple(
            map(
                _two_digits,
                shares * np.copysign(np.maximum(np.abs(objective.minimum), least), objective.minimum),
            )
        )

    def _exercise(self, loss: Loss, rows: list[Numbers], start: Numbers, should_rise: bool) -> Exercise:
        etas = self._etas(loss, start, should_rise)
        exact = Exercise.worked(loss, rows, start, etas, _EXACT).answers
        for digits in dict.fromkeys(max(each, self.digits or 0) for each in _DIGITS):
            exercise = Exercise.worked(loss, rows, start, etas, digits)
            pairs = zip(exercise.answers, exact, strict=True)
            if (
                all(math.isclose(own, true, rel_tol=TOLERANCE / 5) for own, true in pairs)
                and exercise.points[1].theta != start
            ):
                return exercise
        raise UnsuitableError

    def _etas(self, loss: Loss, start: Numbers, should_rise: bool) -> Numbers:
        """One that goes part of the way down, and a larger one, which goes too far if it should and can."""
        first = loss.at(start, _EXACT)
        slope = sum(float(each) ** 2 for each in first.gradient)
        height = abs(float(first.loss) - min(self.run.objective.least, 0.0)) or self.run.objective.baseline
        if not all(first.gradient):
            raise UnsuitableError
        lowest = math.floor(math.log10(height / slope)) - 3
        falls: dict[Decimal, float] = {}
        for eta in (
            Decimal(digit).scaleb(power) for power in range(lowest, lowest + 6) for digit in (1, 2, 5)
        ):
            with suppress(ArithmeticError):
                falls[eta] = float(first.loss - loss.after_a_step(first, eta, _EXACT).loss)
        # A good step gains most of what its slope promises.
        direct = [eta for eta, fall in falls.items() if 0.62 < fall / (float(eta) * slope) < 1.2]
        if not (direct or self.eta):
            raise UnsuitableError
        eta = (
            Decimal(repr(self.eta))
            if self.eta
            else [each for each in direct if falls[each] <= 0.7 * height or each == direct[0]][-1]
        )
        clear = [each for each, fall in falls.items() if each >= 2 * eta and abs(fall) > 0.05 * height]
        rising, falling = ([each for each in clear if (falls[each] < 0) == rises] for rises in (True, False))
        falling = [each for each in falling if each < min(rising, default=each + 1)]
        options = rising[:1] + falling[:1] if should_rise else falling[:1] + rising[:1]
        return eta, (options or [2 * eta])[0]


def _as_printed(value: float) -> Decimal:
    """A long decimal is cut to what a student will type."""
    number = Decimal(f"{value:.12g}")
    return number.normalize() + 0 if len(number.normalize().as_tuple().digits) <= 6 else rounded(number, 4)


def _two_digits(value: float) -> Decimal:
    return Decimal(f"{value:.2g}") + 0


def _to_the_size_of(value: float, size: float, digits: int = 3) -> Decimal:
    """With the decimals that give `size` so many digits."""
    return Decimal(repr(round(float(value), digits - 1 - math.floor(math.log10(size))) + 0.0)).normalize() + 0
