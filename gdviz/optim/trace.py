"""The record of a run, and its two file formats."""

import csv
import io
import json
import re
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile
from zlib import error as CompressionError

import numpy as np
from numpy.typing import NDArray

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.files import complete_file
from gdviz.optim.batching import Batching

FORMAT_VERSION = 2
"""Version 1 has no optimizer. Plain descent is still saved in it, so that earlier releases read the file."""

Outcome = Literal["converged", "max-steps", "diverged"]
Verdict = Literal["at-minimum", "on-its-way", "oscillating", "in-another-valley", "diverging"]

_BY_POINT = ("theta", "position", "loss", "metric")
_BY_STEP = ("gradient", "eta", "batch_loss", "rows_seen")


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Every step of one run. The arrays are read-only.

    n steps give n + 1 rows of `theta`, `position`, `loss` and `metric`, and n rows of `gradient`,
    `eta`, `batch_loss` and `rows_seen`. `theta` and `minimum` are in the data's own units;
    plain descent has `position[k + 1] = position[k] - eta[k] * gradient[k]`, in the problem as descended.
    """

    theta: Array
    position: Array
    loss: Array
    metric: Array
    gradient: Array
    eta: Array
    batch_loss: Array
    rows_seen: Array
    parameters: tuple[str, ...]
    rows: int | None
    batch_size: int | None
    order: str
    seed: int
    schedule: str
    loss_name: str
    metric_name: str
    minimum: tuple[float, ...] | None
    eta_limit: float | None
    outcome: Outcome
    verdict: Verdict
    notes: tuple[str, ...] = ()
    optimizer: str = "gd"

    def __post_init__(self) -> None:
        for name in _BY_POINT + _BY_STEP:
            array = np.array(getattr(self, name), dtype=float)
            array.flags.writeable = False
            if len(array) != len(self.eta) + (name in _BY_POINT):
                raise ValueError(f"{name} does not have a row for each step")
            object.__setattr__(self, name, array)

    @property
    def steps(self) -> int:
        return len(self.eta)

    def rows_used(self, step: int) -> NDArray[np.int_]:
        """The indices, from 0, of the rows whose gradient moved `theta[step]`."""
        if not 0 <= step < self.steps:
            raise GdvizError(f"there is no step {step}. This trace's steps are 0 to {self.steps - 1}.")
        rows = self.rows or 0
        return Batching(rows, self.batch_size or rows, self.order, self.seed).rows_used(step)

    def __repr__(self) -> str:
        return f"<Trace: {self.steps} steps, {self.verdict}, theta={self.theta[-1].tolist()}>"

    def save(self, path: str | PathLike[str]) -> None:
        """Write `.npz`, which `load` reads, or `.csv`, a row a step, for a spreadsheet."""
        path = Path(path)
        suffix = path.suffix.lower()
        if suffix not in (".npz", ".csv"):
            raise GdvizError(f"cannot save a trace as '{path.name}'. End the name in .npz or .csv.")
        with complete_file(path) as file:
            if suffix == ".csv":
                # Without a byte order mark, Excel misreads accents.
                table = self._table()
                file.write(table.encode("ascii" if table.isascii() else "utf-8-sig"))
                return
            entries: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
            arrays = {name: entries.pop(name) for name in _BY_POINT + _BY_STEP}
            # Notes may name the user's folders, and traces get shared.
            del entries["notes"]
            if self.optimizer == "gd":
                del entries["optimizer"]
            version = FORMAT_VERSION if "optimizer" in entries else 1
            header = json.dumps({"format": "gdviz-trace", "version": version, **entries})
            np.savez_compressed(file, header=header, **arrays)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Trace":
        """Read a trace that `save` wrote as `.npz`."""
        try:
            with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as archive:
                header = json.loads(str(archive["header"]))
                del header["format"]
                if (version := header.pop("version")) > FORMAT_VERSION:
                    raise GdvizError(f"{path} has trace format {version}. Upgrade gdviz to open it.")
                entries = {k: tuple(v) if isinstance(v, list) else v for k, v in header.items()}
                return cls(**entries, **{name: archive[name] for name in _BY_POINT + _BY_STEP})  # type: ignore[arg-type]
        except OSError as error:
            raise GdvizError(f"cannot read {path}: {error.strerror}.") from error
        except (BadZipFile, CompressionError, EOFError, KeyError, TypeError, ValueError) as error:
            raise GdvizError(f"{path} is damaged or is not a trace. Save it again as .npz.") from error

    def _table(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text)
        # The prefixes also keep a spreadsheet from taking a name such as "=A1" for a formula.
        # Where it splits cells at semicolons or tabs, it could do so in the middle of a name.
        names = [re.sub(r"[;\t\r\n](?=\W)", "_", name) for name in self.parameters]
        thetas = [f"theta_{name}" for name in names]
        gradients = [f"gradient_{name}" for name in names[-self.position.shape[1] :]]
        writer.writerow(["step", *thetas, "loss", "metric", *gradients, "eta", "batch_loss", "rows_seen"])
        points = np.column_stack([self.theta, self.loss, self.metric])
        moves = np.column_stack([self.gradient, self.eta, self.batch_loss])
        for step in range(self.steps):
            writer.writerow([step, *points[step].tolist(), *moves[step].tolist(), int(self.rows_seen[step])])
        writer.writerow([self.steps, *points[-1].tolist(), *[""] * (moves.shape[1] + 1)])
        return text.getvalue()
