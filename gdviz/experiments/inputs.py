"""The tables and paths that settings name, each read once however often it is asked for."""

import re
from copy import copy
from dataclasses import fields, replace
from functools import cache

from gdviz.arrays import Array
from gdviz.config.parsers import Supplied
from gdviz.config.settings import KEPT_BY_RECIPES, TABLE_SETTINGS, RunSettings
from gdviz.data.categories import has_two_values, with_classes
from gdviz.data.cells import Overrides
from gdviz.data.columns import dataset_from
from gdviz.data.dataset import AS_IN_RELEASE_0_2, BUILT_IN, Columns, Dataset
from gdviz.data.names import text_for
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
    overrides = Overrides(**{each.name: getattr(settings, each.name) for each in fields(Overrides)})
    if isinstance(settings.data, Supplied):
        table = settings.data.content
    elif exists(file := home_expanded(settings.data)):
        from gdviz.data.table import read_table  # Its libraries take a tenth of a second to import.

        table = read_table(file, overrides, is_confirmed=remembered == AS_IN_RELEASE_0_2)
    else:
        raise GdvizError(f"there is no file '{file}'. Give --data a table, or one of {', '.join(BUILT_IN)}.")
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
