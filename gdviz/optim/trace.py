"""The record of a run, and its two file formats."""

import csv
import io
import json
import re
import warnings
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.files import home_expanded, reading
from gdviz.optim.batching import Batching
from gdviz.optim.losses import loss_named
from gdviz.optim.network import Backward, Forward, Layers
from gdviz.optim.output import Output
from gdviz.outputs import Outputs

FORMAT_VERSION = 4
"""Earlier versions only lack fields, which have defaults."""

Outcome = Literal["converged", "max-steps", "diverged"]
Verdict = Literal["at-minimum", "on-its-way", "oscillating", "in-another-valley", "diverging"]

_BY_POINT = ("theta", "position", "loss", "metric")
_BY_STEP = ("gradient", "eta", "batch_loss", "rows_seen")
_SCORES = ("validation_loss", "accuracy", "validation_accuracy")


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Every step of one run. The arrays are read-only.

    n steps give n + 1 rows of `theta`, `position`, `loss` and `metric`, and n rows of `gradient`,
    `eta`, `batch_loss` and `rows_seen`. `theta` and `minimum` are in the data's own units;
    plain descent has `position[k + 1] = position[k] - eta[k] * gradient[k]`, in the problem as descended,
    but for a weight that L1 stops at zero. The last three arrays are None, or have n + 1 rows.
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
    warmup: int = 0
    model: str = "linear"
    degree: int = 1
    l1: float = 0.0
    l2: float = 0.0
    hidden: tuple[int, ...] = ()
    activation: str | None = None
    classes: tuple[str, ...] = ()
    """The values of y that count as 0, as 1, and so on."""
    outputs: int = 1
    output_activation: str | None = None
    """Of a network or a logistic model. Before format 4 it is not saved: with `accuracy`, a sigmoid."""
    held_out: tuple[int, ...] = ()
    """The indices, from 0, of rows that no step used. `rows` does not count them."""
    validation_loss: Array | None = None
    """On those rows, without any penalty."""
    accuracy: Array | None = None
    validation_accuracy: Array | None = None
    minimum_is_known: bool = True
    """False if `minimum` is only the lowest that was found. It is not saved."""

    def __post_init__(self) -> None:
        for name in self._arrays:
            array = np.array(getattr(self, name), dtype=float)
            array.flags.writeable = False
            if len(array) != len(self.eta) + (name not in _BY_STEP):
                raise ValueError(f"{name} does not have a row for each step")
            object.__setattr__(self, name, array)

    @property
    def _arrays(self) -> tuple[str, ...]:
        return (*_BY_POINT, *_BY_STEP, *self.scores)

    @property
    def scores(self) -> dict[str, Array]:
        """Those of `validation_loss`, `accuracy` and `validation_accuracy` that it has."""
        return {name: values for name in _SCORES if (values := getattr(self, name)) is not None}

    @property
    def bare_loss_name(self) -> str:
        """Without any penalty: "mse" of "mse+l2"."""
        return self.loss_name.partition("+")[0]

    @property
    def has_constant_eta(self) -> bool:
        return self.schedule == "constant" and self.warmup <= 1

    @property
    def steps(self) -> int:
        return len(self.eta)

    def rows_used(self, step: int) -> NDArray[np.int_]:
        """The indices, from 0, of the rows whose gradient moved `theta[step]`."""
        if not 0 <= step < self.steps:
            raise GdvizError(f"there is no step {step}. This trace's steps are 0 to {self.steps - 1}.")
        rows = self.rows or 0
        used = Batching(rows, self.batch_size or rows, self.order, self.seed).rows_used(step)
        return np.delete(np.arange(rows + len(self.held_out)), self.held_out)[used] if self.held_out else used

    def forward(self, step: int, x: ArrayLike) -> Forward:
        """A network's activations at `theta[step]`, for one row of features or several."""
        if self.activation is None:
            raise GdvizError(f"only a network has layers, and this trace's model is {self.model}.")
        if not -self.steps - 1 <= step <= self.steps:
            raise GdvizError(f"there is no step {step}. This trace's steps are 0 to {self.steps}.")
        features, rows = self._layers.sizes[0], np.asarray(x, float)
        if features > 1 and rows.shape[-1:] != (features,):
            raise GdvizError(f"a row of x needs a number for each of the {features} features.")
        return self._layers.forward(self.theta[step], rows.reshape(-1, features))

    def backward(self, step: int, x: ArrayLike, y: ArrayLike, *, huber_delta: float = 1.0) -> Backward:
        """Backpropagation of the loss on those rows, without any penalty. A class is given by its number."""
        forward, classifies = self.forward(step, x), self.accuracy is not None
        output = Output(
            self.output_activation or ("sigmoid" if classifies else "identity"), self.outputs, classifies
        )
        scores, given = forward.sums[-1] if self.outputs > 1 else forward.sums[-1][:, 0], np.asarray(y, float)
        shape = scores.shape[:1] if classifies else scores.shape
        if given.size != np.prod(shape) or (
            classifies and not np.isin(given, range(len(self.classes))).all()
        ):
            raise GdvizError(
                "y needs a number for each row of x: 0 or 1 for two classes, and so on. Several outputs need "
                "one each."
            )
        loss = loss_named(self.bare_loss_name, huber_delta, output)
        slopes = loss.slopes(output.targets(given.reshape(shape)), scores)
        return self._layers.backward(self.theta[step], forward, slopes)

    @property
    def _layers(self) -> Layers:
        later = Layers((*self.hidden, self.outputs), "").parameter_count
        features = (len(self.parameters) - later) // self.hidden[0] - 1
        return Layers((features, *self.hidden, self.outputs), self.activation or "")

    def __repr__(self) -> str:
        return f"<Trace: {self.steps} steps, {self.verdict}, theta={self.theta[-1].tolist()}>"

    def save(self, path: str | PathLike[str]) -> None:
        """Write `.npz`, which `load` reads, or `.csv`, a row a step, for a spreadsheet."""
        with Outputs((path := home_expanded(path)).parent) as outputs:
            self.stage(path, outputs)
        for note in outputs.notes:
            warnings.warn(note, stacklevel=2)

    def stage(self, path: Path, outputs: Outputs) -> None:
        """Save it together with other files."""
        if (suffix := path.suffix.lower()) not in (".npz", ".csv"):
            raise GdvizError(f"cannot save a trace as '{path.name}'. End the name in .npz or .csv.")
        outputs.stage(path).write_bytes(self._archive() if suffix == ".npz" else self._table())

    def _archive(self) -> bytes:
        arrays: dict[str, Any] = {name: getattr(self, name) for name in self._arrays}
        # Notes may name the user's folders, and traces get shared.
        kept = [each for each in fields(self) if each.name not in (*arrays, "notes", "minimum_is_known")]
        entries = {each.name: value for each in kept if (value := getattr(self, each.name)) != each.default}
        header = json.dumps({"format": "gdviz-trace", "version": FORMAT_VERSION, **entries})
        np.savez_compressed(content := io.BytesIO(), header=header, **arrays)
        return content.getvalue()

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Trace":
        """Read a trace that `save` wrote as `.npz`."""
        with reading(home_expanded(path)) as file:
            return cls._read(file, path)

    @classmethod
    def _read(cls, file: BinaryIO, path: str | PathLike[str]) -> "Trace":
        try:
            with np.load(file, allow_pickle=False) as archive:
                header = json.loads(str(archive["header"]))
                if header.pop("format") == "gdviz-training":
                    raise GdvizError(f"{path} was saved by a Recorder. Film it with the scene landscape.")
                if (version := header.pop("version")) > FORMAT_VERSION:
                    raise GdvizError(f"{path} has trace format {version}. Upgrade gdviz to open it.")
                entries = {k: tuple(v) if isinstance(v, list) else v for k, v in header.items()}
                names = (*_BY_POINT, *_BY_STEP, *(name for name in _SCORES if name in archive))
                return cls(**entries, **{name: archive[name] for name in names})  # type: ignore[arg-type]
        except GdvizError:
            raise
        except Exception as error:  # Damage makes zipfile, zlib and NumPy raise errors of a dozen kinds.
            raise GdvizError(f"{path} is damaged or is not a trace. Save it again as .npz.") from error

    def _table(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        # The prefixes also keep a spreadsheet from taking a name such as "=A1" for a formula.
        # Where it splits cells at semicolons or tabs, it could do so in the middle of a name.
        names = [re.sub(r"[;\t\r\n](?=\W)", "_", name) for name in self.parameters]
        thetas = [f"theta_{name}" for name in names]
        # With the slope held, it is the first parameter that descends.
        is_first = self.position.shape[1] == 1 and np.array_equal(self.position[:, 0], self.theta[:, 0])
        columns = slice(1) if is_first else slice(-self.position.shape[1], None)
        descended = names[columns]
        gradients = [f"gradient_{name}" for name in descended]
        # With scaled features the gradient moves these, and θ only follows.
        is_scaled = not np.allclose(self.position, self.theta[:, columns], rtol=1e-12, atol=0)
        scaled = [f"scaled_{name}" for name in descended if is_scaled]
        measures = ["loss", "metric", *self.scores]
        writer.writerow(["step", *thetas, *measures, *gradients, "eta", "batch_loss", "rows_seen", *scaled])
        points = np.column_stack([self.theta, self.loss, self.metric, *self.scores.values()])
        moves = np.column_stack([self.gradient, self.eta, self.batch_loss])
        for step, position in enumerate(self.position[:, : len(scaled)].tolist()):
            is_last = step == self.steps
            move = (
                [""] * (moves.shape[1] + 1) if is_last else [*moves[step].tolist(), int(self.rows_seen[step])]
            )
            writer.writerow([step, *points[step].tolist(), *move, *position])
        # Without a byte order mark, Excel misreads accents.
        return (table := text.getvalue()).encode("ascii" if table.isascii() else "utf-8-sig")
