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
        return objective.measured(measure, positions, model.inputs(x), model.targets(x, y))

    def row_losses(self, objective: ModelObjective, position: Array) -> Array:
        model, x = objective.model, self.data.x
        target, outputs = model.targets(x, self.data.y), model.outputs(position, model.inputs(x))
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
    ends = [int(place) for values in kept for place in (values[order].argmin(), values[order].argmax())]
    ends += np.unique(data.y[order], return_index=True)[1].tolist() if data.classes else []
    free = np.delete(order, ends)
    if (count := max(1, round(share * len(order)))) > len(order) - 2 or not len(free):
        raise GdvizError(
            f"--validation {share:g} leaves too few of the {len(order)} rows to learn from. Lower it."
        )
    held = np.sort(free[:count])
    return data.only(np.delete(np.arange(len(order)), held)), HeldOut(held, data.only(held))


def with_scores(trace: Trace, objective: ModelObjective, held_out: HeldOut | None) -> Trace:
    """The trace with its accuracy and its held-out loss at every step, where those apply."""
    model, scores = objective.model, dict[str, Array]()
    with np.errstate(all="ignore"):
        if model.classifies:
            scores["accuracy"] = objective.measured(
                model.output.accuracy, trace.position, model.design, model.target
            )
        if held_out:
            losses = held_out.measured(objective.loss.compare, objective, trace.position)
            scores["validation_loss"] = np.nan_to_num(losses, nan=np.finfo(float).max)
        if held_out and model.classifies:
            scores["validation_accuracy"] = held_out.measured(
                model.output.accuracy, objective, trace.position
            )
    return replace(trace, held_out=tuple(held_out.rows.tolist()) if held_out else (), **scores)  # type: ignore[arg-type]
