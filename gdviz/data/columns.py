"""From a table to a dataset, with a note that accounts for every row and column."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from gdviz.arrays import Array
from gdviz.data.categories import Categories, categories_in, coded_classes, coded_feature
from gdviz.data.cells import Table, lines_in_words
from gdviz.data.choosing import as_remembered, choose, has_columns, unused_columns
from gdviz.data.dataset import Columns, Dataset
from gdviz.data.summaries import SUMMARY, summary_rows
from gdviz.data.values import ColumnReader
from gdviz.errors import GdvizError, listed

Item = TypeVar("Item")


def dataset_from(reader: ColumnReader, given: Columns, remembered: Columns | None = None) -> Dataset:
    table = reader.table
    x_columns, y_column = choose(table, given, remembered)
    used = [*x_columns, y_column]
    if reader.holds_dates(y_column):
        raise GdvizError(f"{table.label(y_column)} holds dates, which can be x but not y. Give another --y.")
    coded = {column: words for column in used if (words := categories_in(table, column))}
    values = np.column_stack(
        [coded[column].codes if column in coded else reader.read(column) for column in used]
    )
    is_summary, doubts = summary_rows(table, np.where([column in coded for column in used], np.nan, values))
    is_incomplete = np.isnan(values).any(axis=1) & ~is_summary
    if len(complete := values[~is_incomplete & ~is_summary]) < 2:
        found = "one complete row" if len(complete) else "no complete row"
        raise GdvizError(f"{table.source} has {found}. A fit needs two or more.")
    missing = [table.lines[index] for index in np.flatnonzero(is_incomplete).tolist()]
    if len(missing) >= max(3, len(complete)) and not (remembered or (given.x and given.y)):
        _ask_about_missing_values(table, used, values, len(missing))

    said = [f"x is {', '.join(map(table.label, x_columns))}", f"y is {table.label(y_column)}"]
    if remembered and remembered.y and not has_columns(table, remembered):
        said.append("chose them anew, because the recipe's columns are gone")
    features, remarks = _features(table, x_columns, complete, coded)
    y, y_name, classes = complete[:, -1], table.name(y_column) or "y", tuple[str, ...]()
    if y_column in coded:
        y, classes = coded_classes(y_name, y, coded[y_column])
    said += [*reader.remarks, *remarks]
    if missing:
        rows = "1 row" if len(missing) == 1 else f"{len(missing)} rows"
        said.append(f"left out {rows} with a missing value ({lines_in_words(missing)})")
    skipped = {
        **table.skipped,
        **{table.lines[index]: SUMMARY for index in np.flatnonzero(is_summary).tolist()},
    }
    said += [
        f"skipped {lines_in_words(lines)}, taken for {why}"
        for why, lines in _by_reason(sorted(skipped.items()))
    ]
    said += doubts
    for why, columns in _by_reason(unused_columns(table, used)):
        said.append(f"ignored {listed([table.label(column) for column in columns], 12)} ({why})")
    form = ", ".join([*table.form, *reader.form])
    note = f"read {len(complete)} rows of {table.source}{f' ({form})' if form else ''}: {'; '.join(said)}."

    return Dataset(
        np.column_stack([each.values for each in features]),
        y,
        tuple(each.name for each in features),
        y_name,
        notes=(note,),
        dates={each.name: reader.dates[each.column] for each in features if each.column in reader.dates},
        columns=as_remembered(table, x_columns, y_column),
        classes=classes,
        two_valued=_two_valued(table, y_column),
    )


class _Feature(NamedTuple):
    name: str
    values: Array
    column: int


def _features(
    table: Table, x_columns: list[int], complete: Array, coded: dict[int, Categories]
) -> tuple[list[_Feature], list[str]]:
    """With remarks on how categories were coded."""
    features, remarks = [], []
    for column, values in zip(x_columns, complete.T, strict=False):
        name = table.name(column) or ("x" if not table.names and len(x_columns) == 1 else f"x{column + 1}")
        columns = {name: values}
        if column in coded:
            columns, remark = coded_feature(name, values, coded[column])
            remarks.append(remark)
        features += [_Feature(*each, column) for each in columns.items()]
    return features, remarks


def _two_valued(table: Table, y_column: int) -> tuple[str, ...]:
    """Judged by the first rows, because it is only for a hint."""
    return tuple(
        table.name(column) or str(column + 1)
        for column, cells in enumerate(table.columns)
        if column != y_column and len({str(cell).lower() for cell in cells[:200]} - {"", "nan"}) == 2
    )


def _by_reason(pairs: Iterable[tuple[Item, str]]) -> Iterator[tuple[str, list[Item]]]:
    groups = defaultdict[str, list[Item]](list)
    for item, reason in pairs:
        groups[reason].append(item)
    yield from groups.items()


def _ask_about_missing_values(table: Table, used: list[int], values: Array, missing: int) -> None:
    if table.is_from_a_file:
        emptiest = table.label(used[int(np.isnan(values).sum(axis=0).argmax())])
        raise GdvizError(
            f"{missing} of the {len(values)} rows of {table.source} lack a value, mostly in {emptiest}. "
            "Name the columns with --x and --y, and gdviz uses the rows that are complete in those."
        )
