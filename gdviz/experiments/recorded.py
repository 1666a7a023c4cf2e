"""A path that was recorded elsewhere: a table of parameters, a row a step, or a saved trace."""

import re

import numpy as np

from gdviz.arrays import Array
from gdviz.config.parsers import Supplied
from gdviz.config.settings import RunSettings, named_files
from gdviz.data.cells import Overrides, Table
from gdviz.data.choosing import value_columns
from gdviz.data.values import ColumnReader
from gdviz.errors import GdvizError
from gdviz.optim.trace import Trace

_NOT_A_PARAMETER = re.compile(
    r"(?i)(.*[_ ])?(steps?|iter(ation|a[cç][aã]o|aci[oó]n)?|it|i|k|t|time|epochs?|[eé]poca|pass?o|"
    r"loss|perda|p[eé]rdida|cost[eo]?|custo|mse|metric|lr|eta|rows_seen)|grad.*"
)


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
    theirs, ours = source.loss_name.partition("+")[0], settings.value("loss")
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
