"""Signs, in a table's names and values, against the rule that y is last and the other numbers are x."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gdviz.data.meaning import Column
from gdviz.data.summaries import summary_label
from gdviz.errors import listed


class Doubt(NamedTuple):
    """With the columns that are likelier to be meant."""

    reason: str
    x: list[Column]
    y: Column


def doubt_about_x(x: list[Column], y: Column) -> Doubt | None:
    if codes := [each for each in x if each.may_identify]:
        reason = f"{codes[0].label} could measure something, or only number the rows."
        return Doubt(reason, [each for each in x if each not in codes], y)
    stems = Counter(re.sub(r"\d", "", each.header) for each in x if summary_label(y.header))
    repeats = [
        each for each in (*x, y) if "repeat" in each.sorts or stems[re.sub(r"\d", "", each.header)] > 1
    ]
    if len(repeats) > 1 and (rest := [each for each in x if each.index < repeats[0].index]):
        return Doubt(
            f"{listed([each.label for each in repeats], 3)} seem to be one measurement, repeated.", rest, y
        )
    if len(x) > 1 and (copies := [each for each in x[1:] if _is_a_multiple(y, each)]):
        reason = f"{y.label} seems to be {copies[0].label} on another scale."
        return Doubt(reason, [each for each in x if each not in copies], y)
    return None


def doubt_about_y(columns: Sequence[Column], x: list[Column], y: Column) -> Doubt | None:
    if y.may_identify:
        return Doubt(f"{y.label} could measure something, or only number the rows.", x[:-1], x[-1])
    if _is_a_ratio(y, x[-2:]):
        return Doubt(f"{y.label} is worked out from {x[-2].label} and {x[-1].label}.", x[:-1], x[-1])
    if "target" in y.sorts or summary_label(y.header) or re.fullmatch(r"\w?", y.header) or y.can_be_classes:
        return None
    results = [each for each in x if "outcome" in each.sorts and each.value_count > 2]
    if results := results + [each for each in scores_and_times(columns, y.index) if each not in (*x, y)]:
        reason = f"{y.label} is the last plain number, but {results[-1].label} looks like a result."
        return Doubt(reason, [each for each in (*x, y) if each is not results[-1]], results[-1])
    if 1 < len(x) < 12 and _share_explained(y, x) < 0.4:
        for place in range(1, len(x)):
            if _share_explained(x[place], x[:place]) > 0.95:
                reason = (
                    f"{y.label} hardly follows the other columns, and {x[place].label} follows them closely."
                )
                return Doubt(reason, x[:place], x[place])
    return None


def _share_explained(y: Column, x: Sequence[Column]) -> float:
    """The adjusted R² of a linear fit to the first rows, or NaN if they are too few to tell."""
    rows = np.column_stack([each.first_values for each in (*x, y)])
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows) < len(x) + 4 or not np.ptp(rows[:, -1]):
        return np.nan
    rows = rows - rows.mean(axis=0)
    residuals = rows[:, -1] - rows[:, :-1] @ np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0]
    return float(1 - residuals.var(ddof=len(x) + 1) / rows[:, -1].var(ddof=1))


def _is_a_multiple(column: Column, other: Column) -> bool:
    """As a percentage is of a mark, up to its rounding."""
    own, others = column.first_values, other.first_values
    if not (known := np.isfinite(own + others)).sum() > 4 or not others[known].any():
        return False
    own, others = own[known], others[known]
    misfit = np.abs(own - others * (own @ others) / (others @ others)).max()
    return bool(misfit < 0.015 * np.ptp(own))


def _is_a_ratio(column: Column, others: Sequence[Column]) -> bool:
    """Whether it is one of two columns over the other or its square, in any unit, as R = U / I is."""
    if len(others) < 2 or len(column.cells) < 4 or not all(each.is_numeric for each in (column, *others)):
        return False
    first, second, own = (each.first_values[:-1] for each in (*others, column))
    with np.errstate(all="ignore"):
        ratios = (own * b**power / a for a, b in ((first, second), (second, first)) for power in (1, 2))
        return any(
            np.std(each) < min(0.01, 0.3 * own.std() / abs(own.mean())) * abs(each.mean()) for each in ratios
        )


def scores_and_times(columns: Sequence[Column], last_measure: int) -> list[Column]:
    """Scores such as 7 / 10, and times such as 6:18 that come last: they may be what is to be predicted."""
    reasons = ((each, each.table.passed_over.get(each.index)) for each in columns)
    return [
        each for each, why in reasons if why == "a score" or (why == "times" and each.index > last_measure)
    ]


def columns_of_working(measures: list[Column]) -> list[Column]:
    """A textbook's table goes on from x and y with xy and x², or with the same of x − x̄ and y − ȳ."""
    if not 3 < len(measures) < 12 or len(measures[0].cells) < 4:
        return []
    x, y, *later = (each.first_values[:-1] for each in measures)  # The last row may hold sums.
    forms = [x * y, x * x, y * y, x, y]
    for values in later:  # A deviation differs from its column by a constant.
        for place, given in enumerate((x, y), 3):
            forms[place] = values if np.ptp(values - given) < 0.01 * np.ptp(given) else forms[place]
    forms += [forms[3] * forms[4], forms[3] ** 2, forms[4] ** 2]
    is_worked = all(any(np.abs(each - form).max() < 0.01 * np.ptp(form) for form in forms) for each in later)
    return measures[2:] if is_worked else []
