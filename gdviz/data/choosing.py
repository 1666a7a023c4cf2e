"""Choosing x and y among a table's columns, by what the columns are."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from gdviz.arrays import Array
from gdviz.data.categories import MOST_CLASSES
from gdviz.data.cells import Table, folded
from gdviz.data.dataset import AS_IN_RELEASE_0_2, Columns
from gdviz.data.doubts import Doubt, columns_of_working, doubt_about_x, doubt_about_y, scores_and_times
from gdviz.data.meaning import Column
from gdviz.data.names import name_and_unit
from gdviz.data.numerals import UnsavedFormula, decimal_marks, is_missing
from gdviz.errors import GdvizError, listed, question

MOST_FEATURES, MOST_PIXELS = 200, 1024
_INDEX_NAME = re.compile(
    r"|#|id|idx|index|indice|rows?|rownames?|row\.names|linha|fila|obs|no\.|unnamed: \d+"
)
_MOST_ROWS = 5000


def choose(
    columns: Sequence[Column], given: Columns, remembered: Columns | None, model: str
) -> tuple[list[int], int]:
    """The x columns and the y column. Those not given come from the recipe, if the table still has them."""
    table = columns[0].table
    x_columns = [find_column(table, wanted, "--x") for wanted in given.x]
    y_column = None if given.y is None else find_column(table, given.y, "--y")
    if earlier := _earlier_columns(table, remembered):
        free = [column for column in earlier if column not in x_columns]
        if y_column is None and free and (remembered == AS_IN_RELEASE_0_2 or free[-1] == earlier[-1]):
            y_column = free[-1]
        features = free if remembered == AS_IN_RELEASE_0_2 else earlier[:-1]
        x_columns = x_columns or [column for column in features if column != y_column]
    offered = _offered(columns, [*x_columns, y_column], model)
    if guesses_y := y_column is None:
        y_column = _target([column for column in offered if column.index not in x_columns], columns, model)
    if not x_columns:
        x_columns = _features([column for column in offered if column.index != y_column])
        times = [index for index, why in table.passed_over.items() if why == "times" and index != y_column]
        x_columns = x_columns or times[:1]
        if x_columns and y_column is not None and table.is_from_a_file:
            x, y = [columns[index] for index in x_columns], columns[y_column]
            if doubt := doubt_about_x(x, y) or (guesses_y and doubt_about_y(columns, x, y)):
                raise _question(doubt, x, y, guesses_y=guesses_y)
    if y_column is None or not x_columns:
        raise _too_few(columns, y_column)
    if len({*x_columns, y_column}) <= len(x_columns):
        raise GdvizError("a column is named twice by --x and --y. Use each column once.")
    if len(x_columns) > (most := MOST_PIXELS if model == "images" else MOST_FEATURES):
        raise GdvizError(f"{table.source} has over {most} features, the limit. Choose some with --x.")
    return x_columns, y_column


def _earlier_columns(table: Table, remembered: Columns | None) -> list[int]:
    """With y last."""
    if remembered == AS_IN_RELEASE_0_2:
        return _as_in_release_0_2(table)
    if remembered and has_columns(table, remembered):
        return [find_column(table, wanted, "--x") for wanted in (*remembered.x, remembered.y or "")]
    return []


def _offered(columns: Sequence[Column], named: Sequence[int | None], model: str) -> list[Column]:
    """Those that may be chosen unasked. A secondary one is among them if the others make no fit."""
    shown = [each for each in columns if each.index in named or each.index not in each.table.passed_over]
    primary = [
        each for each in shown if each.index in named or not (_is_a_measure(each) and each.why_secondary)
    ]
    working = columns_of_working([each for each in primary if _is_a_measure(each)])
    primary = [each for each in primary if each.index in named or each not in working]
    usable = [each for each in primary if each.index in named or _is_a_measure(each) or each.kind == "date"]
    has_classes = model != "linear" and any(each not in usable and each.can_be_classes for each in primary)
    return primary if len(usable) + has_classes > 1 else shown


def _is_a_measure(column: Column) -> bool:
    return column.is_numeric and column.kind in ("quantity", "whole number")


def _target(offered: Sequence[Column], columns: Sequence[Column], model: str) -> int | None:
    """The last measure; or for a classifier the last column that can be classes."""
    measures = list(filter(_is_a_measure, offered))
    if model == "softmax" and (kinds := [each for each in offered if 2 < each.value_count <= MOST_CLASSES]):
        ends = (offered[0], offered[-1])
        return max(
            reversed(kinds),
            key=lambda each: (bool(each.sorts & {"kind", "target"}), each.kind == "category", each in ends),
        ).index
    if model != "linear":
        usable = [
            each
            for each in offered
            if each.kind not in ("date", "identifier")
            and not each.holds_remarks
            and (each.is_numeric or each.value_count > 1)
        ]
        # A last column that is named like a result is meant, even if it cannot be read as classes.
        last = [each for each in offered[-1:] if model == "logistic" and "target" in each.sorts]
        if last and not (last[0].is_numeric or last[0].categories or last[0].holds_remarks):
            return last[0].index
        has_a_rival = any("target" in each.sorts and each.can_be_classes for each in usable[:-1])
        names_a_kind = usable and _names_a_kind(usable[-1], usable, model)
        if usable and (usable[-1].can_be_classes or names_a_kind) and not has_a_rival:
            return usable[-1].index
        if usable and (model == "logistic" or usable[-1].can_be_classes):
            return _class_before_the_last(usable)
    if len(measures) < 2:  # A score or a time will do, if there is nothing else to predict.
        measures += scores_and_times(columns, measures[-1].index if measures else -1)
    return measures[-1].index if measures else None


def _names_a_kind(last: Column, usable: Sequence[Column], model: str) -> bool:
    """Whether the last column is meant as three classes or more. For a network, numbers are a quantity."""
    if not 2 < last.value_count <= MOST_CLASSES or not (last.categories or model != "network"):
        return False
    return bool(last.sorts & {"kind", "target"}) or not any(each.can_be_classes for each in usable)


def _question(doubt: Doubt, x: list[Column], y: Column, *, guesses_y: bool) -> GdvizError:
    def answer(x: Sequence[Column], y: Column) -> dict[str, list[str]]:
        flags = [word for each in x for word in ("--x", spelled(y.table, each.index))]
        reading = f"to predict {y.label} from {listed([each.label for each in x], 4)}"
        return {reading: [*flags, *(("--y", spelled(y.table, y.index)) if guesses_y else ())]} if x else {}

    answers = answer(doubt.x, doubt.y) | answer(x, y)
    return question(f"{y.table.source}: {doubt.reason}", answers, suggests_the_first=bool(doubt.x))


def _class_before_the_last(usable: Sequence[Column]) -> int:
    """The last usable column is returned if none can be classes, so that the error is about that one."""
    classes, last = [column for column in usable if column.can_be_classes], usable[-1]
    if not classes:
        return last.index
    likeliest = max(reversed(classes), key=lambda column: "target" in column.sorts)
    is_plain = "target" in likeliest.sorts or (likeliest is usable[0] and last.kind != "category")
    if len(classes) == 1 and is_plain:
        return likeliest.index
    why = "" if last.can_be_classes else f" The last, {last.label}, has over two values."
    others = [column for column in reversed(classes) if column is not likeliest][:3]
    raise question(
        f"{last.table.source}: which column has the classes?{why}",
        {
            f"to predict {each.label}": ("--y", spelled(each.table, each.index))
            for each in (likeliest, *others)
        },
        suggests_the_first=True,
    )


def _features(offered: Sequence[Column]) -> list[int]:
    """The measures and years. With none, a date, or else a column that counts the rows."""
    features = [each for each in offered if _is_a_measure(each) or each.is_a_year]
    dates = [each for each in offered if each.kind == "date"]
    counters = [each for each in offered if each.is_numeric and each.what_it_identifies == "counts the rows"]
    # An index that pandas or R wrote is no variable, and neither is an id.
    counters = [
        each
        for each in counters
        if not each.sorts & {"identifier", "code", "index"} and (each.header or not each.table.names)
    ]
    return [column.index for column in features or [*dates, *counters][:1]]


def _too_few(columns: Sequence[Column], y_column: int | None) -> GdvizError:
    table = columns[0].table
    words = [each for each in columns if each.kind == "category" and each.index != y_column]
    if y_column is not None and words:
        flags = [word for each in words[:2] for word in ("--x", spelled(table, each.index))]
        answers = {f"to predict {table.label(y_column)}": flags}
        if words[-1].can_be_classes and words[-1].index > y_column:
            answers = {f"to predict {words[-1].label}": ["--y", spelled(table, words[-1].index)], **answers}
        return question(
            f"{table.source}: a column of words is used only if it is named.",
            answers,
            suggests_the_first=True,
        )
    found = ", ".join(column.label for column in columns if _is_a_measure(column)) or "none"
    others = [
        f"{each.label} is an identifier. "
        for each in columns
        if each.is_numeric and each.what_it_identifies == "an identifier"
    ]
    others += [
        f"'{cell}' in {each.label} is not a number. "
        for each in columns
        if each.kind != "date" and not each.is_numeric and len(each.cells)
        if re.search(r"\d", cell := str(each.cells[0])[:30])
    ]
    return GdvizError(
        f"{table.source} needs two columns of numbers besides an index (found: {found}). "
        f"{''.join(others[:2])}Check its values, or give --separator, --x and --y. "
        "A column of words is used only if --x or --y names it."
    )


def has_columns(table: Table, columns: Columns) -> bool:
    return columns.y is not None and all(len(_matches(table, each)) == 1 for each in (*columns.x, columns.y))


def spelled(table: Table, column: int) -> str:
    """As --x and --y take it."""
    name = table.name(column)
    return name if name and _matches(table, name) == [column] else str(column + 1)


def value_columns(table: Table) -> list[int]:
    """The numeric columns that are not named as an index."""
    return [
        column
        for column in table.numeric
        if not (table.names and _INDEX_NAME.fullmatch(folded(table.name(column))))
    ]


def unused_columns(columns: Sequence[Column], used: list[int]) -> Iterator[tuple[Column, str]]:
    """Each unused column that is not empty, with the reason."""
    reasons = {"date": "dates", "category": "words", "identifier": "names or codes"}
    for column in columns:
        if column.index in used or not (
            column.header or isinstance(column.cells, np.ndarray) or any(column.cells)
        ):
            continue
        if reason := column.table.passed_over.get(column.index):
            yield column, reason
        elif not (column.is_numeric or any(column.cells)):
            yield column, "empty"
        elif column.is_numeric and column.kind == "identifier":
            yield column, column.what_it_identifies
        else:
            yield (
                column,
                reasons.get(column.kind)
                or column.why_secondary
                or ("not chosen" if column.header or not column.table.names else "no name"),
            )


def _as_in_release_0_2(table: Table) -> list[int]:
    """The columns that release 0.2.0 took for features, so that its recipes make the same clips.

    It took counters and months too, and did not read a dash, `$ -`, a unit or an unsaved formula.
    """

    def was_numeric(column: int) -> bool:
        filled = [cell for cell in table.columns[column][:200] if not is_missing(cell)]
        unread = sum(not decimal_marks(cell) or not re.search(r"^[^–—‐‑]*\d", cell) for cell in filled)
        return 2 * unread <= len(filled) and not any(isinstance(cell, UnsavedFormula) for cell in filled[:1])

    return [
        column for column in value_columns(table) if column not in table.with_suffixes and was_numeric(column)
    ]


def _matches(table: Table, wanted: str) -> list[int]:
    """By its header; or else loosely, by its plain name, or by its number."""
    names = table.names or []
    for forms in (names, map(folded, names), (folded(name_and_unit(name)[0]).lstrip("# ") for name in names)):
        target = wanted if forms is names else folded(wanted)
        if matches := [index for index, name in enumerate(forms) if name == target]:
            return matches
    is_number = re.fullmatch(r"\d{1,9}", wanted.strip()) and 1 <= int(wanted) <= len(table.columns)
    return [int(wanted) - 1] if is_number else []


def find_column(table: Table, wanted: str, flag: str) -> int:
    if len(matches := _matches(table, wanted)) > 1:
        raise GdvizError(
            f"{table.source} has several columns named '{wanted}'. Give {flag} a column's number."
        )
    if not matches:
        named = (
            f"one of {listed([repr(name) for name in table.names if name], 40)}, or " if table.names else ""
        )
        raise GdvizError(
            f"{table.source} has no column '{wanted}'. Give {flag} {named}a number from 1 to "
            f"{len(table.columns)}."
        )
    return matches[0]


def suggested_columns(
    names: Sequence[tuple[str, bool]], values: Array, count: int, keeps_y: bool, *, y_is_given: bool
) -> list[str]:
    """The flags for `count` features that predict y best. `names` has y last, and marks likely targets."""
    if not names:
        return []
    values, target = values[:: 1 + len(values) // _MOST_ROWS], len(names) - 1
    is_varied = [len(np.unique(column)) > min(5, len(column) // 2) for column in values.T]
    if not (y_is_given or keeps_y):
        # A table that does not end in its target mostly begins with it.
        named = [index for index, (_, is_named) in enumerate(names) if is_named and is_varied[index]]
        target = (
            named[-1] if named and names[-1][1] else named[0] if named else target if is_varied[-1] else 0
        )

    def misfit(features: list[int]) -> float:
        design = np.column_stack([np.ones(len(values)), values[:, features]])
        fitted = design @ np.linalg.lstsq(design, values[:, target])[0]
        return float(np.sum((values[:, target] - fitted) ** 2))

    chosen: list[int] = []
    for _ in range(count):
        others = [index for index in range(len(names)) if index not in (*chosen, target)]
        chosen.append(min(others, key=lambda index: misfit([*chosen, index])))
    flags = [word for index in sorted(chosen) for word in ("--x", names[index][0])]
    return flags if y_is_given else [*flags, "--y", names[target][0]]
