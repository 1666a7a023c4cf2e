"""The tables and paths that settings name, each read once however often it is asked for."""

import re
from copy import copy
from dataclasses import fields, replace
from functools import cache

import numpy as np

from gdviz.arrays import Array
from gdviz.config.names import DATA_NAMES
from gdviz.config.parsers import Supplied
from gdviz.config.settings import KEPT_BY_RECIPES, TABLE_SETTINGS, RunSettings, named_files
from gdviz.data.categories import has_two_values, with_classes
from gdviz.data.cells import Overrides, Table
from gdviz.data.choosing import value_columns
from gdviz.data.columns import dataset_from
from gdviz.data.dataset import AS_IN_RELEASE_0_2, BUILT_IN, Columns, Dataset
from gdviz.data.names import text_for
from gdviz.data.values import ColumnReader
from gdviz.errors import GdvizError
from gdviz.files import exists, home_expanded
from gdviz.optim.trace import Trace

_NOT_A_PARAMETER = re.compile(
    r"(?i)(.*[_ ])?(steps?|iter(ation|a[cç][aã]o|aci[oó]n)?|it|i|k|t|time|epochs?|[eé]poca|pass?o|"
    r"loss|perda|p[eé]rdida|cost[eo]?|custo|mse|metric|lr|eta|rows_seen)|grad.*"
)


class Inputs:
    def __init__(self) -> None:
        self._dataset, self._path = cache(read_dataset), cache(read_path)
        self._columns: Columns | None = None

    def remembering(self, columns: Columns | None) -> "Inputs":
        """The same inputs, for a recipe that remembers its table's columns."""
        other = copy(self)
        other._columns = columns
        return other

    def dataset(self, settings: RunSettings) -> Dataset:
        """With y as 0 and 1, if it is to be classified or holds words."""
        data = self._dataset(
            _only(settings, "data", "model", *TABLE_SETTINGS, *KEPT_BY_RECIPES), self._columns
        )
        data = _with_the_users_words(data, settings)
        is_coded = classifies(settings, data) or data.classes or settings.positive is not None
        return with_classes(data, settings.positive) if is_coded else data

    def path(self, settings: RunSettings) -> tuple[Array | None, list[str]]:
        """The parameters that were recorded elsewhere, if any, and notes."""
        return self._path(_only(settings, "path", "function", "loss", "model"))


def classifies(settings: RunSettings, data: Dataset) -> bool:
    return settings.model == "logistic" or (settings.model == "network" and has_two_values(data))


def _only(settings: RunSettings, *names: str) -> RunSettings:
    return RunSettings(**{name: getattr(settings, name) for name in names})


def read_dataset(settings: RunSettings, remembered: Columns | None = None) -> Dataset:
    if isinstance(settings.data, str) and settings.data in BUILT_IN:
        return BUILT_IN[settings.data]()
    if settings.data == "penguins":
        from gdviz.data.penguins import penguins

        return penguins(Columns(settings.x, settings.y), settings.model)
    overrides = Overrides(**{each.name: getattr(settings, each.name) for each in fields(Overrides)})
    if isinstance(settings.data, Supplied):
        table = settings.data.content
    elif exists(file := home_expanded(settings.data)):
        from gdviz.data.table import read_table  # Its libraries take a tenth of a second to import.

        table = read_table(file, overrides, is_confirmed=remembered == AS_IN_RELEASE_0_2)
    else:
        raise GdvizError(
            f"there is no file '{file}'. Give --data a table, or one of {', '.join(DATA_NAMES)}."
        )
    return dataset_from(
        ColumnReader(table, overrides), Columns(settings.x, settings.y), remembered, settings.model
    )


def _with_the_users_words(data: Dataset, settings: RunSettings) -> Dataset:
    """With the units and the name of a row that were given."""
    meanings = {name: data.meaning(name) for name in (*data.x_names, data.y_name)}
    for name, meaning in meanings.items():
        meanings[name] = meaning._replace(
            unit=text_for(settings.unit, meaning.header, meaning.name) or meaning.unit
        )
    if not settings.row_name:
        return replace(data, meanings=meanings)
    one, many = settings.row_name.split(",")
    notes = tuple(re.sub(r"^(read \d+ )rows", lambda start: start[1] + many, note) for note in data.notes)
    return replace(data, meanings=meanings, row_name=(one, many), notes=notes)


def read_path(settings: RunSettings) -> tuple[Array | None, list[str]]:
    """Its parameters in the data's own units, and notes."""
    if settings.path is None:
        return None, []
    if isinstance(settings.path, Supplied):
        source = settings.path.content
    elif (file := named_files({"path": settings.path})["path"]).suffix.lower() == ".npz":
        source = Trace.load(file)
    else:
        from gdviz.data.table import read_table

        source = read_table(file, Overrides())
    if not isinstance(source, Trace):
        return _from_table(source)
    theirs, ours = source.loss_name.partition("+")[0], settings.value("loss")[0]
    other_loss = source.rows is not None and settings.function is None and theirs not in (ours, "log-loss")
    note = f"the trace descended {theirs}, and is shown over {ours}. --loss changes that."
    if source.rows is not None and settings.function is None and source.model != settings.model:
        raise GdvizError(f"the trace is of a {source.model} model. Add --model {source.model}.")
    if source.theta.ndim != 2 or not np.isfinite(source.theta).all():
        raise GdvizError("the trace's parameters are damaged. Save it again as .npz.")
    return source.theta, [note] if other_loss else []


def _from_table(table: Table) -> tuple[Array, list[str]]:
    names, columns = table.names or [""] * len(table.columns), value_columns(table)
    exported = [column for column in columns if names[column].startswith("theta_")]
    columns = exported or [column for column in columns if not _NOT_A_PARAMETER.fullmatch(names[column])]
    if not columns or not len(table.lines):
        raise GdvizError(
            f"{table.source} has no column of parameters. A path has one for each, and a row a step."
        )
    reader = ColumnReader(table, any_size=True)
    thetas = np.column_stack([reader.read(column) for column in columns])
    # A run that blew up ends in NaN, but a gap in the middle would join steps that were not neighbours.
    whole = np.asarray(np.isfinite(thetas).all(axis=1))
    count = int(whole.sum())
    if not count or not whole[:count].all():
        raise GdvizError(
            f"{table.source}, line {table.lines[int(whole.argmin())]}: a parameter is missing. Fill it in."
        )
    said = [f"the parameters are {', '.join(map(table.label, columns))}", *reader.remarks]
    if count < len(whole):
        said.append(f"left out the last {len(whole) - count} rows, which are not finite")
    said += [f"skipped line {line}, taken for {reason}" for line, reason in list(table.skipped.items())[:5]]
    return thetas[:count], [f"read a path of {count - 1} steps from {table.source}: {'; '.join(said)}."]
