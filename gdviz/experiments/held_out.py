"""Rows that no step uses, and how a run does on them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gdviz.arrays import Array, Indices
from gdviz.data.dataset import Dataset
from gdviz.errors import GdvizError
from gdviz.optim.fitting import ModelObjective
from gdviz.optim.trace import Trace


@dataclass(frozen=True, eq=False)
class HeldOut:
    rows: Indices
    data: Dataset

    def measured(
        self, measure: Callable[[Array, Array], Array], objective: ModelObjective, positions: Array
    ) -> Array:
        """A loss or an accuracy on these rows, at each position."""
        model = objective.model
        x, y = self.data.x, self.data.y
        return objective.measured(measure, positions, model.inputs(x), y - model.fixed_part(x))

    def row_losses(self, objective: ModelObjective, position: Array) -> Array:
        model, x = objective.model, self.data.x
        target, outputs = self.data.y - model.fixed_part(x), model.outputs(position, model.inputs(x))
        with np.errstate(all="ignore"):
            return np.nan_to_num(objective.loss.compare(target[:, None], outputs[:, None]), nan=np.inf)


def split(data: Dataset, share: float | None, seed: int) -> tuple[Dataset, HeldOut | None]:
    """The training rows and the held-out rows.

    Training keeps a row of each class and category, and a lone feature's ends, so that no curve extrapolates.
    """
    if not share:
        return data, None
    order = np.random.RandomState(seed).permutation(len(data.y))
    is_lone = data.x.shape[1] == 1 and not data.classes
    kept = [x for x in data.x.T if is_lone or ((x == x.min()) | (x == x.max())).all()]
    ends = [values[order] for values in ([*kept, data.y] if data.classes else kept)]
    free = np.delete(order, [int(place) for values in ends for place in (values.argmin(), values.argmax())])
    if (count := max(1, round(share * len(order)))) > len(order) - 2 or not len(free):
        raise GdvizError(
            f"--validation {share:g} leaves too few of the {len(order)} rows to learn from. Lower it."
        )
    held = np.sort(free[:count])
    return data.only(np.delete(np.arange(len(order)), held)), HeldOut(held, data.only(held))


def accuracy(target: Array, scores: Array) -> Array:
    """The share of rows that are right. A probability of ½, to six digits, counts as class 1."""
    return np.asarray(((scores >= -1e-6) == (target == 1)).mean(axis=-1))


def with_scores(trace: Trace, objective: ModelObjective, held_out: HeldOut | None) -> Trace:
    """The trace with its accuracy and its held-out loss at every step, where those apply."""
    model, scores = objective.model, dict[str, Array]()
    with np.errstate(all="ignore"):
        if model.classifies:
            scores["accuracy"] = objective.measured(accuracy, trace.position, model.design, model.target)
        if held_out:
            losses = held_out.measured(objective.loss.compare, objective, trace.position)
            scores["validation_loss"] = np.nan_to_num(losses, nan=np.finfo(float).max)
        if held_out and model.classifies:
            scores["validation_accuracy"] = held_out.measured(accuracy, objective, trace.position)
    return replace(trace, held_out=tuple(held_out.rows.tolist()) if held_out else (), **scores)  # type: ignore[arg-type]
