"""From a table to a dataset, with notes that account for every row and column."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.data.categories import MOST_CATEGORIES, coded_classes, coded_feature, count_of_words
from gdviz.data.cells import Table, lines_in_words
from gdviz.data.choosing import choose, has_columns, spelled, suggested_columns, unused_columns
from gdviz.data.dataset import Columns, Dataset, Meaning
from gdviz.data.meaning import Column, columns_of
from gdviz.data.names import name_and_unit
from gdviz.data.summaries import SUMMARY, summary_rows
from gdviz.data.values import ColumnReader
from gdviz.errors import GdvizError, listed

Item = TypeVar("Item")


def dataset_from(
    reader: ColumnReader, given: Columns, remembered: Columns | None = None, model: str = "linear"
) -> Dataset:
    table, columns = reader.table, columns_of(reader.table)
    if not len(table.lines):
        raise GdvizError(f"{table.source} has no complete row. A fit needs two or more.")
    x_columns, y_column = choose(columns, given, remembered, model)
    used = [columns[index] for index in (*x_columns, y_column)]
    if reader.holds_dates(y_column):
        raise GdvizError(f"{table.label(y_column)} holds dates, which can be x but not y. Give another --y.")
    values = np.column_stack([_values(column, reader) for column in used])
    numbers = np.where([bool(column.categories) for column in used], np.nan, values)
    is_summary, doubts = summary_rows(table, numbers, reader.answers)
    is_incomplete = np.isnan(values).any(axis=1) & ~is_summary
    # Textbooks work a network's step on a single row.
    if len(complete := values[~is_incomplete & ~is_summary]) < (1 if model == "network" else 2):
        found = "one complete row" if len(complete) else "no complete row"
        raise GdvizError(f"{table.source} has {found}. A fit needs two or more.")
    if is_incomplete.sum() >= max(3, len(complete)) and not (remembered or (given.x and given.y)):
        _ask_about_missing_values(used, values, int(is_incomplete.sum()))

    features, remarks = _features(used[:-1], complete)
    target, y, classes = used[-1], complete[:, -1], tuple[str, ...]()
    y_name = target.header or "y"
    if target.categories:
        y, classes = coded_classes(y, target.categories)
    if remembered and remembered.y and not has_columns(table, remembered):
        remarks.append("chose the columns anew, because the recipe's columns are gone")
    form = ", ".join([*table.form, *reader.form])
    notes = [
        f"x is {listed([column.label for column in used[:-1]], 12)}; y is {target.label}",
        f"read {len(complete)} rows of {table.source}{f' ({form})' if form else ''}",
        *reader.remarks,
        *remarks,
        *_rows_left_out(table, is_incomplete, is_summary),
        *doubts,
        *_columns_left_out(columns, [*x_columns, y_column]),
    ]
    return Dataset(
        np.column_stack([each.values for each in features]),
        y,
        tuple(each.name for each in features),
        y_name,
        notes=tuple(f"{note}." for note in notes),
        dates={
            each.name: reader.dates[index]
            for each in features
            if (index := each.column.index) in reader.dates
        },
        columns=Columns(tuple(spelled(table, index) for index in x_columns), spelled(table, y_column)),
        classes=classes,
        table_rows=np.flatnonzero(~is_incomplete[~is_summary]) if is_incomplete.any() else None,
        two_valued=_other_classes(columns, target) if model != "linear" or classes else (),
        meanings={name: _meaning(column, name) for name, _, column in (*features, (y_name, y, target))},
        suggestion=partial(
            suggested_columns, _suggestible(used, given), complete, y_is_given=given.y is not None
        ),
    )


def _values(column: Column, reader: ColumnReader) -> Array:
    if column.categories:
        return column.categories.codes
    if (
        not column.is_numeric
        and column.kind != "date"
        and (count := count_of_words(column.cells)) > MOST_CATEGORIES
    ):
        raise GdvizError(
            f"{column.label} has {count} different values, and the limit for a column of categories is "
            f"{MOST_CATEGORIES}. Group them in the table, or choose another column."
        )
    return reader.read(column.index)


def _meaning(column: Column, name: str) -> Meaning:
    """`name` is the column's, or for a category that of one of its values, as in smoker=yes."""
    plain = name_and_unit(column.header)[0] or name
    value = name.removeprefix(column.header or name.partition("=")[0]) if column.categories else ""
    return Meaning(
        column.kind,
        column.header or name.removesuffix(value),
        plain.removesuffix(value),
        column.unit,
        value.removeprefix("="),
        column.categories.names[0] if column.categories and len(column.categories.names) == 2 else "",
    )


def _suggestible(used: Sequence[Column], given: Columns) -> list[tuple[str, bool]]:
    """Each column as a flag takes it, and whether it is named like a target. None, if x was given."""
    return [] if given.x else [(spelled(each.table, each.index), "target" in each.sorts) for each in used]


def _other_classes(columns: Sequence[Column], target: Column) -> tuple[str, ...]:
    return tuple(
        spelled(each.table, each.index) for each in columns if each is not target and each.can_be_classes
    )


class _Feature(NamedTuple):
    name: str
    values: Array
    column: Column


def _features(used: Sequence[Column], complete: Array) -> tuple[list[_Feature], list[str]]:
    """With remarks on how categories were coded."""
    features, remarks = [], []
    for column, values in zip(used, complete.T, strict=False):
        name = column.header or ("x" if not column.table.names and len(used) == 1 else f"x{column.index + 1}")
        coded = {name: values}
        if column.categories:
            coded, remark = coded_feature(name, values, column.categories)
            remarks.append(remark)
        features += [_Feature(*each, column) for each in coded.items()]
    return features, remarks


def _rows_left_out(table: Table, is_incomplete: Mask, is_summary: Mask) -> Iterator[str]:
    missing, summaries = (
        [table.lines[row] for row in np.flatnonzero(each).tolist()] for each in (is_incomplete, is_summary)
    )
    if missing:
        rows = "1 row" if len(missing) == 1 else f"{len(missing)} rows"
        yield f"left out {rows} with a missing value ({lines_in_words(missing)})"
    for why, lines in _by_reason(sorted({**table.skipped, **dict.fromkeys(summaries, SUMMARY)}.items())):
        yield f"skipped {lines_in_words(lines)}, taken for {why}"


def _columns_left_out(columns: Sequence[Column], used: list[int]) -> Iterator[str]:
    for why, unused in _by_reason(unused_columns(columns, used)):
        yield f"ignored {listed([column.label for column in unused], 6)} ({why})"


def _by_reason(pairs: Iterable[tuple[Item, str]]) -> Iterator[tuple[str, list[Item]]]:
    groups = defaultdict[str, list[Item]](list)
    for item, reason in pairs:
        groups[reason].append(item)
    yield from groups.items()


def _ask_about_missing_values(used: Sequence[Column], values: Array, missing: int) -> None:
    if (table := used[0].table).is_from_a_file:
        emptiest = used[int(np.isnan(values).sum(axis=0).argmax())].label
        raise GdvizError(
            f"{missing} of the {len(values)} rows of {table.source} lack a value, mostly in {emptiest}. "
            "Name the columns with --x and --y, and gdviz uses the rows that are complete in those."
        )
