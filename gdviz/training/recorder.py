"""Recording the training of a model from any library, for the scene `landscape`."""

import math
import warnings
from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.files import home_expanded
from gdviz.outputs import Outputs
from gdviz.training.models import LiveModel
from gdviz.training.recording import Recording
from gdviz.training.slicing import Steps, slice_through

MOST_PARAMETERS, MOST_STEPS, MOST_VALUES = 5_000_000, 200_000, 100_000_000
"""The last limits parameters × steps, each of which takes four bytes."""
_LARGEST = 1e30


class Recorder:
    """It notes a model's parameters and its loss at each call of `record`.

    `model` is a PyTorch module, a scikit-learn estimator, or a function that returns the live arrays of
    parameters. `loss()` returns the loss at the model's present parameters. `name` labels the run in a race.
    """

    def __init__(self, model: Any, loss: Callable[[], Any], *, name: str = "") -> None:
        self._model, self.name = LiveModel(model, loss), " ".join(str(name).split())
        self._first: Array = np.empty(0)
        self._moves: list[Array] = []
        """From the first parameters. As differences they lose nothing that shows in single precision."""
        self._losses: list[float] = []
        self._turned_nan = False
        self._alone: Recording | None = None
        if not self._model.is_an_estimator:  # An estimator has no parameters before it is fitted.
            self._check_room(self._model.size)

    @property
    def losses(self) -> list[float]:
        """One for each step that was noted."""
        return list(self._losses)

    def record(self) -> None:
        """Note one step. Once a loss is not finite, the path has ended, and this does nothing."""
        if self._turned_nan:
            return
        self._check_room(size := self._model.size)
        if self._moves and size != len(self._first):
            raise GdvizError(
                f"the model had {len(self._first):,} parameters, and now has {size:,}. Make a new Recorder."
            )
        parameters, loss = self._model.parameters(), self._model.loss()
        self._alone = None
        if not (math.isfinite(loss) and np.abs(parameters).max() < _LARGEST):
            self._turned_nan = True
            return
        self._first = self._first if self._moves else parameters
        self._moves.append((parameters - self._first).astype(np.float32))
        self._losses.append(loss)

    def _check_room(self, size: int) -> None:
        if not 0 < size <= MOST_PARAMETERS:
            raise GdvizError(
                f"the model has {size:,} parameters, and a Recorder takes 1 to {MOST_PARAMETERS:,}. To "
                f"follow "
                "one layer, give it lambda: list(layer.parameters())."
            )
        if len(self._moves) >= (most := min(MOST_STEPS, MOST_VALUES // size)):
            raise GdvizError(
                f"with {size:,} parameters a Recorder holds {most:,} steps. Those can still be saved. For a "
                "longer run, call record() less often, such as once an epoch."
            )

    def save(self, path: str | PathLike[str]) -> None:
        """Write all that a film needs as `.npz`: the losses, the path and the slice, but no parameters."""
        if (path := home_expanded(path)).suffix.lower() != ".npz":
            raise GdvizError(f"cannot save a recording as '{path.name}'. End the name in .npz.")
        with Outputs(path.parent) as outputs:
            outputs.stage(path).write_bytes(self.recording().as_bytes())
        for note in outputs.notes:
            warnings.warn(note, stacklevel=2)

    def recording(self) -> Recording:
        self._alone = self._alone or _on_one_slice([self])[0]
        return self._alone

    def _has_the_loss_of(self, other: "Recorder") -> bool:
        """Whether its model, given the other's first and last parameters, has the other's losses."""
        if len(self._first) != len(other._first) or not other._moves:
            return False
        with self._model.trying_other_parameters() as loss_at:
            losses = [loss_at(other._first + other._moves[step]) for step in (0, -1)]
        theirs = np.array(other._losses)[[0, -1]]
        return bool(np.allclose(losses, theirs, rtol=0.05, atol=0.01 * np.ptp(theirs)))


def recordings_of(recorders: Sequence[Recorder]) -> list[Recording]:
    """They share a slice if they descend one loss, and the first one's model can stand for them all."""
    first, *others = recorders
    if others and all(map(first._has_the_loss_of, others)):
        return _on_one_slice(recorders)
    return [each.recording() for each in recorders]


def _on_one_slice(recorders: Sequence[Recorder]) -> list[Recording]:
    for each in recorders:
        if not each._losses and each._turned_nan:
            raise GdvizError(
                "the loss was not finite at the first record(), so there is no path. Check loss."
            )
        if len(each._losses) + each._turned_nan < 2:
            raise GdvizError("a path needs two steps or more. Call record() inside the training loop.")
    with recorders[0]._model.trying_other_parameters() as loss_at:
        plane, places = slice_through([Steps(each._first, each._moves) for each in recorders], loss_at)
    return [
        Recording(each.name, len(each._first), np.array(each._losses), own, plane, each._turned_nan)
        for each, own in zip(recorders, places, strict=True)
    ]
