"""The tables and paths that settings name, each read once however often it is asked for."""

from dataclasses import fields
from functools import cache

from gdviz.arrays import Array
from gdviz.config.parsers import Supplied
from gdviz.config.settings import OF_THE_TABLE, RunSettings
from gdviz.data.cells import Overrides
from gdviz.data.columns import dataset_from
from gdviz.data.dataset import BUILT_IN, Dataset
from gdviz.errors import GdvizError
from gdviz.experiments.recorded import read_path
from gdviz.files import home_expanded


class Inputs:
    def __init__(self) -> None:
        self._dataset, self._path = cache(read_dataset), cache(read_path)

    def dataset(self, settings: RunSettings) -> Dataset:
        return self._dataset(_only(settings, "data", *OF_THE_TABLE))

    def path(self, settings: RunSettings) -> tuple[Array | None, list[str]]:
        """The parameters that were recorded elsewhere, if any, and notes."""
        return self._path(_only(settings, "path", "function", "loss"))


def _only(settings: RunSettings, *names: str) -> RunSettings:
    return RunSettings(**{name: getattr(settings, name) for name in names})


def read_dataset(settings: RunSettings) -> Dataset:
    if isinstance(settings.data, Supplied):
        return dataset_from(settings.data.content, settings.x, settings.y, settings.decimal)
    if settings.data in BUILT_IN:
        return BUILT_IN[settings.data]()
    if not (file := home_expanded(settings.data)).exists():
        raise GdvizError(f"there is no file '{file}'. Give --data a table, or one of {', '.join(BUILT_IN)}.")
    from gdviz.data.table import read_table  # Its libraries take a tenth of a second to import.

    overrides = Overrides(**{each.name: getattr(settings, each.name) for each in fields(Overrides)})
    return dataset_from(read_table(file, overrides), settings.x, settings.y, settings.decimal)
