"""The tables and paths that settings name, each read once however often it is asked for."""

from copy import copy
from dataclasses import fields
from functools import cache

from gdviz.arrays import Array
from gdviz.config.parsers import Supplied
from gdviz.config.settings import TABLE_SETTINGS, RunSettings
from gdviz.data.categories import has_two_values, with_classes
from gdviz.data.cells import Overrides, Table
from gdviz.data.columns import dataset_from
from gdviz.data.dataset import AS_IN_RELEASE_0_2, BUILT_IN, Columns, Dataset
from gdviz.data.values import ColumnReader
from gdviz.errors import GdvizError
from gdviz.experiments.recorded import read_path
from gdviz.files import exists, home_expanded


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
        data = self._dataset(_only(settings, "data", *TABLE_SETTINGS), self._columns)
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
    table = settings.data.content if isinstance(settings.data, Supplied) else _table(settings, remembered)
    reader = ColumnReader(table, settings.decimal, settings.date_order)
    return dataset_from(reader, Columns(settings.x, settings.y), remembered)


def _table(settings: RunSettings, remembered: Columns | None) -> Table:
    if not exists(file := home_expanded(str(settings.data))):
        raise GdvizError(f"there is no file '{file}'. Give --data a table, or one of {', '.join(BUILT_IN)}.")
    from gdviz.data.table import read_table  # Its libraries take a tenth of a second to import.

    overrides = Overrides(**{each.name: getattr(settings, each.name) for each in fields(Overrides)})
    return read_table(file, overrides, is_confirmed=remembered == AS_IN_RELEASE_0_2)
