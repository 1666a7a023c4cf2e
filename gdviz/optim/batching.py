"""Which rows each step uses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdviz.arrays import Array

RANDOM_ORDERS = ("shuffle", "replace")


@dataclass(frozen=True)
class Batching:
    """An epoch is cut into batches of `size` rows, and the rows left over make a short last one."""

    rows: int
    size: int
    order: str = "shuffle"
    seed: int = 0

    @property
    def is_full(self) -> bool:
        return self.size >= self.rows

    @property
    def kind(self) -> str:
        """One of "full", "one" and "mini", as in the keys of captions and labels."""
        if self.is_full:
            return "full"
        return "one" if self.size == 1 else "mini"

    @property
    def steps_an_epoch(self) -> int:
        return 1 if self.is_full else -(-self.rows // self.size)

    def epoch(self, number: int) -> NDArray[np.int_]:
        """The rows of one epoch, in the order of their use."""
        rows = np.arange(self.rows)
        if self.is_full or self.order == "contiguous":
            return rows
        if self.order == "interleaved":
            whole = self.rows - self.rows % self.size
            return np.concatenate([rows[:whole].reshape(self.size, -1).T.ravel(), rows[whole:]])
        # NumPy keeps RandomState's streams fixed, so a saved trace's rows can always be recovered.
        random = np.random.RandomState([self.seed, number])
        return random.permutation(rows) if self.order == "shuffle" else random.choice(rows, self.rows)

    def rows_used(self, step: int) -> NDArray[np.int_]:
        number, batch = divmod(step, self.steps_an_epoch)
        return self.epoch(number)[batch * self.size : (batch + 1) * self.size]

    def rows_seen(self, steps: int) -> Array:
        """The running count of rows used, after each step."""
        epochs, batches = np.divmod(np.arange(1.0, steps + 1), self.steps_an_epoch)
        return np.asarray(epochs * self.rows + batches * self.size)
