"""What a fitted model says: of a new case, of each feature, and how far off it typically is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from gdviz.arrays import Array
from gdviz.experiments.run import Run
from gdviz.facts.diagnosis import Diagnosis

_SHARE, _CHANCE = 0.72, 0.78
"""The new case lies a little above the middle of the data. A classifier is fairly sure of it, and no more."""
_SHARES_TRIED = (0.5, 0.62, 0.38, 0.75, 0.25)
_ROWS_TRIED = 2000
_MOST_LEVERAGE = 2


@dataclass(frozen=True)
class Answer:
    run: Run
    asked: tuple[float, ...] | None
    """The case that the teacher gave."""

    def predict(self, x: Array) -> Array:
        """With a softmax, the probability of the likeliest class."""
        values = self.run.problem.model.predict(self.run.trace.position[-1], x)
        return np.asarray(values.max(axis=-1)) if self.run.trace.outputs > 1 else values

    @property
    def likeliest_class(self) -> int:
        return int(self.run.problem.model.predict(self.run.trace.position[-1], self.x).argmax())

    @cached_property
    def x(self) -> Array:
        """The case that was asked for, or one in round numbers that could be a row of the table."""
        if self.asked:
            return np.array(self.asked)
        return next(case for case in self._cases() if not self.is_in_a_gap(case))

    def _cases(self) -> Iterator[Array]:
        """The roundest first. The last is a row itself, and so in no gap."""
        x = self.run.data.x
        if x.shape[1] <= 2 and _could_be_a_row(roundest := self._roundest, x):
            yield roundest
        if self.run.problem.model.classifies:
            yield self._fairly_sure(_rounded(x[:_ROWS_TRIED], x))
            yield self._fairly_sure(x[:_ROWS_TRIED])
            return
        order = np.argsort(x[:, 0] if x.shape[1] == 1 else self.run.data.y, kind="stable")
        place = _SHARE * (len(x) - 1)
        row, next_row = x[order[[int(place), int(place) + 1]]]
        # With one feature, what lies between two rows could exist too.
        yield _rounded(row + (x.shape[1] == 1) * (place % 1) * (next_row - row), x)
        yield row

    def is_in_a_gap(self, case: Array) -> bool:
        """Whether a model that bends has no row near it, or a polynomial has a leverage well over 1."""
        model = self.run.problem.model
        if self._can_bend and model.features == 1 and model.rows >= 12:
            offsets = (model.x[:, 0] - case[0]) / np.ptp(model.x)
            width = offsets[offsets >= 0].min(initial=1) - offsets[offsets <= 0].max(initial=-1)
            if width > 0.25 and np.abs(offsets).min() > 0.03:
                return True
        if model.degree == 1:
            return False
        sizes = np.maximum(np.abs(model.design).max(axis=0), 1e-300)
        shares = np.linalg.lstsq((model.design / sizes).T, model.inputs(case[None])[0] / sizes)[0]
        return bool(shares @ shares > _MOST_LEVERAGE)

    @property
    def _roundest(self) -> Array:
        """From the ranges alone. Users have recorded themselves saying it, so it must not change."""
        columns = self.run.data.x.T
        if not self.run.problem.model.classifies:
            return np.array([_round_and_new(column, _SHARE) for column in columns])
        values = ([_round_and_new(column, share) for share in _SHARES_TRIED] for column in columns)
        return self._fairly_sure(np.array(list(product(*values))))

    def _fairly_sure(self, cases: Array) -> Array:
        return np.asarray(cases[np.nan_to_num(np.abs(self.predict(cases) - _CHANCE), nan=1).argmin()])

    @property
    def y(self) -> float:
        return float(self.predict(self.x))

    def is_within_the_data_at(self, x: Array | float) -> bool:
        """Or beyond it by less than a hundredth of its range."""
        low, high = self.run.data.x.min(axis=0), self.run.data.x.max(axis=0)
        return bool((np.abs(x - (low + high) / 2) <= 0.51 * (high - low)).all())

    @cached_property
    def x_range(self) -> Array:
        """The lowest and the highest value of the first feature, in both sets."""
        held = self.run.problem.held_out
        x = np.append(self.run.data.x[:, 0], held.data.x[:, 0] if held else [])
        return np.array([x.min(), x.max()])

    @cached_property
    def is_among_the_rows(self) -> bool:
        return self.is_within_the_data_at(self.x) and not self.is_in_a_gap(self.x)

    @property
    def is_of_a_good_fit(self) -> bool:
        trace, objective = self.run.trace, self.run.objective
        if self.run.problem.model.classifies and not Diagnosis(self.run).has_a_lower_log_loss:
            return False  # Its probabilities say little, whatever its accuracy.
        if not objective.optima:  # Its diagnosis tells.
            return bool(trace.steps)
        return bool(trace.steps and trace.loss[-1] - objective.least <= 0.2 * objective.baseline)

    @property
    def is_of_the_best_fit(self) -> bool:
        """Near enough to it that its slopes can be read as the data's."""
        trace, objective = self.run.trace, self.run.objective
        is_near = trace.loss[-1] - objective.least <= 0.002 * objective.baseline
        if self.run.coordinates.held:  # At a value that may be far from the data's.
            free = np.polyfit(self.run.data.x[:, 0], self.run.data.y, 1)[0]
            is_near = is_near and math.isclose(self.slope(0), free, rel_tol=0.1)
        return bool(trace.steps and objective.optima and is_near and not (trace.l1 or trace.l2))

    def slope(self, feature: int) -> float:
        """Of a model of degree 1, in the data's units."""
        return float(self.run.trace.theta[-1, feature - len(self.run.data.x_names)])

    def visible_step(self, feature: int) -> float:
        """A power of ten that is a fair part of the feature's range."""
        column = self.run.data.x[:, feature]
        step = 10.0 ** math.floor(math.log10(np.ptp(column) / 2 or 1.0))
        return max(step, 1.0) if _is_whole(column) else step

    def step(self, feature: int) -> float:
        """One of the feature's units, unless the rise that goes with it is too small to say."""
        step = min(self.visible_step(feature), 1.0)
        while abs(step * self.slope(feature)) < 0.1 and step < self.visible_step(feature):
            step *= 10
        return step

    @property
    def drawn_step(self) -> float:
        """Along the first feature. A step that is too short to see is drawn ten or a hundred times over."""
        return self.step(0) if self.step(0) > 0.1 * np.ptp(self.run.data.x[:, 0]) else self.visible_step(0)

    @property
    def is_validated(self) -> bool:
        """Whether it has a validation set that is large enough to show a typical miss.

        For a model that can bend, a few rows tell more than its training rows do.
        """
        return len(self.run.trace.held_out) >= (1 if self._can_bend else 5)

    @property
    def _can_bend(self) -> bool:
        return self.run.trace.degree > 1 or bool(self.run.trace.hidden)

    @property
    def has_room_to_memorize(self) -> bool:
        """Whether it has about as many parameters as rows, so that a close fit shows nothing."""
        return not self.is_validated and self.run.coordinates.dimensions + 1 >= self.run.coordinates.rows

    @property
    def is_a_row(self) -> bool:
        """Whether its case is in the table already."""
        return bool((self.run.data.x == self.x).all(axis=1).any())

    @cached_property
    def _misses(self) -> tuple[Array, Array]:
        """The model's and those of guessing the mean, on the validation set if there is one.

        For a case away from the rows they stand for all of the data, so a luckier validation set will not do.
        """
        data = held.data if (held := self.run.problem.held_out) and self.is_validated else self.run.data
        if not self.is_among_the_rows:
            data = max(data, self.run.data, key=lambda each: np.median(np.abs(each.y - self.predict(each.x))))
        return data.y - self.predict(data.x), data.y - self.run.data.y.mean()

    @property
    def root_mean_square_miss(self) -> float:
        return float(np.sqrt(np.mean(self._misses[0] ** 2)))

    @property
    def has_too_few_rows_to_judge(self) -> bool:
        """Among so few, one large miss cannot be told from a typical one."""
        return len(self._misses[0]) <= 5

    @property
    def has_a_few_large_misses(self) -> bool:
        """They make the root mean square far from typical. For normal errors it is 1.5 medians."""
        is_skewed = bool(self.root_mean_square_miss > 2.2 * np.median(np.abs(self._misses[0])))
        is_exact = self.root_mean_square_miss < 1e-3 * self.run.data.y.std()
        return is_skewed and not (is_exact or self.has_too_few_rows_to_judge)

    def _typical(self, misses: Array) -> float:
        return float(np.median(np.abs(misses)) if self.has_a_few_large_misses else np.mean(misses**2) ** 0.5)

    @property
    def typical_miss(self) -> float:
        """The root of the mean squared error, or the median miss if a few are large."""
        return self._typical(self._misses[0])

    @property
    def miss_of_guessing(self) -> float:
        return self._typical(self._misses[1])

    @property
    def worst_validation_row(self) -> int:
        """The one that overfitting has harmed most, among those whose miss is a large one."""
        return int(self._harms.argmax())

    @property
    def has_a_harmed_row(self) -> bool:
        return bool(self._harms.max() > 0)

    @property
    def _harms(self) -> Array:
        """How much each validation row's miss has grown since their loss was lowest, if much of it is new."""
        trace, held = self.run.trace, self.run.problem.held_out
        assert held
        positions = trace.position[[int(trace.scores["validation_loss"].argmin()), -1]]
        earlier, last = (
            np.abs(held.data.y - self.run.problem.model.predict(each, held.data.x)) for each in positions
        )
        is_large = last >= max(np.quantile(last, 2 / 3), 1.5 * np.median(earlier))
        return np.where(is_large & (earlier < 0.6 * last), last - earlier, 0.0)


def _is_whole(column: Array) -> bool:
    return not (column % 1).any()


def _could_be_a_row(case: Array, x: Array) -> bool:
    """It is close to a real one, and is whole where the table's numbers are."""
    is_close = (np.abs(x - case) <= 0.2 * np.ptp(x, axis=0)).all(axis=1).any()
    is_within = ((x.min(axis=0) <= case) & (case <= x.max(axis=0))).all()
    is_a_fraction = any(value % 1 and _is_whole(column) for value, column in zip(case, x.T, strict=True))
    return bool(is_close and is_within and (len(x) <= 5 or not is_a_fraction))


def _round_and_new(column: Array, share: float) -> float:
    """That share of the way along the column's range. In a small table, not a value that it has."""
    if not (span := float(np.ptp(column))):
        return float(column[0])
    if np.isin(column, (0, 1)).all():
        return float(share >= 0.5)
    wanted, decimals = float(column.min()) + share * span, -math.floor(math.log10(span / 3))
    is_taken = len(column) < 30 and round(wanted, decimals) in column
    return round(wanted, decimals + is_taken)


def _rounded(rows: Array, x: Array) -> Array:
    """To about a twentieth of each feature's range, within that range. Whole numbers stay whole."""
    columns = []
    for values, column in zip(np.moveaxis(rows, -1, 0), x.T, strict=True):
        decimals = -math.floor(math.log10(np.ptp(column) / 5 or 1.0))
        decimals = min(decimals, 0) if _is_whole(column) and len(column) > 5 else decimals
        columns.append(np.clip(np.round(values, decimals), column.min(), column.max()))
    return np.asarray(np.stack(columns, axis=-1) + 0.0)
