"""The tables and paths that settings name, each read once however often it is asked for."""

import re
from copy import copy
from dataclasses import fields, replace
from functools import cache

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.names import DATA_NAMES
from gdviz.config.parsers import Supplied
from gdviz.config.settings import KEPT_BY_RECIPES, TABLE_SETTINGS, RunSettings, named_files
from gdviz.data.categories import has_two_values, with_classes
from gdviz.data.cells import Overrides, Table
from gdviz.data.choosing import value_columns
from gdviz.data.columns import dataset_from
from gdviz.data.dataset import AS_IN_RELEASE_0_2, BUILT_IN, Columns, Dataset
from gdviz.data.images import as_images, image_columns
from gdviz.data.names import text_for
from gdviz.data.values import ColumnReader
from gdviz.errors import GdvizError, listed
from gdviz.files import exists, home_expanded
from gdviz.optim.output import TWO_CLASSES, Output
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

    def dataset(self, settings: RunSettings, scene: SceneInfo | None = None) -> Dataset:
        """With y as the number of each row's class, if it is to be classified or holds words."""
        names = ("data", "model", "output_activation", *TABLE_SETTINGS, *KEPT_BY_RECIPES)
        are_images = scene is not None and scene.reads == "images"
        data = self._dataset(_only(settings, *names), self._columns, are_images)
        data = _with_the_users_words(as_images(data) if are_images else data, settings)
        if not (data.classes or settings.positive is not None or _asks_for_classes(settings, data)):
            return data
        if data.y.ndim > 1:
            raise GdvizError("several columns of y have to be numbers, and are no classes. Give --y once.")
        draws_many = settings.model != "linear" and (scene is None or "classes" in scene.models)
        usual = None if draws_many else data.usual_positive
        return with_classes(data, usual if settings.positive is None else settings.positive)

    def path(self, settings: RunSettings) -> tuple[Array | None, list[str]]:
        """The parameters that were recorded elsewhere, if any, and notes."""
        return self._path(_only(settings, "path", "function", "loss", "model"))


def _asks_for_classes(settings: RunSettings, data: Dataset) -> bool:
    """For a network, a y of two numbers is classes unless its last layer or its loss says otherwise."""
    if settings.model != "network" or settings.output_activation == "softmax":
        return settings.model != "linear"
    if settings.output_activation == "identity" or data.y.ndim > 1 or not has_two_values(data):
        return False
    return {*settings.loss} <= {"log-loss"} or {*np.unique(data.y)} == {0, 1}


def output_of(settings: RunSettings, data: Dataset) -> Output:
    activation = settings.output_activation if settings.model != "linear" else None
    if not data.classes or settings.model == "linear" or activation == "identity":
        return Output(activation or "identity", data.y.shape[1] if data.y.ndim > 1 else 1)
    if activation == "softmax" or len(data.classes) > 2:
        return Output(activation or "softmax", len(data.classes), classifies=True)
    return TWO_CLASSES


def _only(settings: RunSettings, *names: str) -> RunSettings:
    return RunSettings(**{name: getattr(settings, name) for name in names})


def read_dataset(
    settings: RunSettings, remembered: Columns | None = None, are_images: bool = False
) -> Dataset:
    if isinstance(settings.y, tuple):
        return _with_several_targets(settings, settings.y)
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
    model = (
        "softmax"
        if settings.output_activation == "softmax" and settings.model != "linear"
        else settings.model
    )
    given = Columns(settings.x, settings.y)
    given, model = (image_columns(table, given), "images") if are_images else (given, model)
    return dataset_from(ColumnReader(table, overrides), given, remembered, model)


def _with_several_targets(settings: RunSettings, targets: tuple[str, ...]) -> Dataset:
    """All but the last are read as further features, so that a row counts only if it has them all."""
    *others, last = targets
    features = settings.x
    if not features:
        each = [read_dataset(replace(settings, y=name)).columns or Columns() for name in targets]
        features = tuple(name for name in each[-1].x if all(name != columns.y for columns in each))
    data = read_dataset(replace(settings, x=(*features, *others), y=last))
    if not features or data.classes or any(data.meaning(name).value for name in data.x_names[-len(others) :]):
        raise GdvizError("several columns of y have to be numbers, with a feature besides. Give --x and --y.")
    data = data.with_more_targets(len(others))
    return replace(data, notes=(f"x is {listed(data.x_names, 12)}; y is {data.y_name}.", *data.notes[1:]))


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
    if isinstance(settings.path, tuple) or isinstance(getattr(settings.path, "content", None), list):
        raise GdvizError(
            "only landscape films a Recorder, or several paths. Use that scene, or give one path."
        )
    if isinstance(settings.path, Supplied):
        source = settings.path.content
    elif (file := named_files({"path": settings.path})["path"]).suffix.lower() == ".npz":
        source = Trace.load(file)
    else:
        from gdviz.data.table import read_table

        source = read_table(file, Overrides())
    if not isinstance(source, Trace):
        return _from_table(source)
    theirs, ours = source.bare_loss_name, settings.value("loss")[0]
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
