"""The columns of a data frame as a file beside the recipe, so that the clip can be made again."""

import csv
import io
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np

from gdviz.config.parsers import Supplied
from gdviz.config.recipes import Recipe
from gdviz.config.settings import Settings
from gdviz.data.cells import Table
from gdviz.data.choosing import spelled
from gdviz.data.dataset import Columns, Dataset
from gdviz.data.numerals import StoredNumber
from gdviz.errors import GdvizError
from gdviz.experiments.inputs import Inputs
from gdviz.files import digest
from gdviz.outputs import Outputs


def with_its_table(
    recipe: Recipe, settings: Settings, path: Path, outputs: Outputs, notes: list[str]
) -> Recipe:
    """The recipe to write beside the clip. The one in the clip names no such file."""
    if not isinstance(settings.data, Supplied):
        return recipe
    if settings.is_bundled:
        notes.append(
            "did not save the data, as a bundle is published. To make it again, pass the data again."
        )
        return recipe
    table, data = settings.data.content, Inputs().dataset(settings)
    assert data.columns
    text = _as_csv(table, data.columns)
    reading: dict[str, Any] = {"separator": ",", "encoding": "utf-8", "header": 1 if table.names else "none"}
    reading |= {} if settings.decimal else {"decimal": "."}
    if not _reads_alike(text, replace(settings, **reading), data):
        notes.append("could not save this data as a table. To make the clip again, pass the data again.")
        return recipe
    (staged := outputs.stage(path)).write_bytes(text)
    notes.append(f"saved the columns in use as {path.name}, for the recipe. They are not in the clip.")
    chosen = {name: value for name, value in vars(data.columns).items() if name not in recipe.given}
    return replace(
        recipe,
        given=recipe.given | {"data": str(path)},
        defaults=(recipe.defaults or {}) | reading | chosen,
        derived={},
        digests={"data": str(digest(staged))},
    )


def _as_csv(table: Table, columns: Columns) -> bytes:
    """Where columns go by their numbers, zeros hold the places of those that are not in use."""
    names = [*columns.x, str(columns.y)]
    used = [index for index in range(len(table.columns)) if spelled(table, index) in names]
    kept = range(max(used) + 1) if any(map(str.isdecimal, names)) else used
    lines = csv.writer(text := io.StringIO())
    if table.names:
        lines.writerow(
            _cell(table.names[index]) if index in used else f"unused {index + 1}" for index in kept
        )
    cells = (
        map(_cell, table.columns[index]) if index in used else ["0"] * len(table.lines) for index in kept
    )
    lines.writerows(zip(*cells, strict=True))
    return text.getvalue().encode(errors="replace")


def _cell(value: object) -> str:
    """A space keeps a spreadsheet from taking text for a formula."""
    if not isinstance(value, str):
        return "" if np.isnan(number := cast(float, value)) else repr(float(number)).removesuffix(".0")
    return f" {value}" if value.startswith(tuple("=+-@")) and not isinstance(value, StoredNumber) else value


def _reads_alike(text: bytes, settings: Settings, data: Dataset) -> bool:
    with TemporaryDirectory() as folder, suppress(GdvizError):
        (file := Path(folder, "data.csv")).write_bytes(text)
        read = Inputs().remembering(data.columns).dataset(replace(settings, data=str(file)))
        are_named_alike = (read.x_names, read.y_name, read.classes) == (
            data.x_names,
            data.y_name,
            data.classes,
        )
        return are_named_alike and np.array_equal(read.x, data.x) and np.array_equal(read.y, data.y)
    return False
