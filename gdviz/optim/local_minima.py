"""Finding the local minima of a function of one or two variables. These searches are never shown.

They do without `scipy.optimize`, which takes longer to import than all of `gdviz trace` takes to run.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from gdviz.arrays import Array

Field = Callable[[Array], Array]

_MOST_MINIMA = 16
_STEP_SHARES = 4.0 ** np.arange(-14, 1)


def grid_over(domain: Array, points: int) -> Array:
    """Evenly spread positions, indexed by each variable in turn."""
    return np.stack(np.meshgrid(*np.linspace(domain[0], domain[1], points).T, indexing="ij"), axis=-1)


def hessian_at(gradient: Field, position: Array, nudge: Array) -> Array:
    """The Hessian, from differences of the gradient."""
    with np.errstate(all="ignore"):
        rows = np.array([gradient(position + shift) - gradient(position - shift) for shift in np.diag(nudge)])
        rows /= 2 * nudge[:, None]
        return np.asarray((rows + rows.T) / 2)


def _neighbour_offsets(spans: Array) -> Array:
    return np.array(
        [direction * spans for direction in product((-1, 0, 1), repeat=len(spans)) if any(direction)]
    )


def minimum_from(
    values: Field, gradient: Field, position: Array, spans: Array, stride: float, rounds: int
) -> Array:
    """Where the way down from a point ends, by steps of at most `stride` spans.

    Each round takes the lowest of many trial steps, among them Newton's, so corners do not stop it.
    """
    height, directions = float(values(position)), _neighbour_offsets(spans)
    with np.errstate(all="ignore"):
        for _ in range(rounds):
            slope, hessian = gradient(position) * spans, hessian_at(gradient, position, 1e-6 * spans)
            moves = [directions * stride]
            if np.isfinite(hessian).all() and np.isfinite(slope).all() and hessian.any():
                sizes, axes = np.linalg.eigh(hessian * np.outer(spans, spans))
                newton = -axes @ (slope @ axes / np.maximum(np.abs(sizes), 1e-12 * np.abs(sizes).max()))
                moves.insert(0, np.outer([1, 0.5], newton * spans / max(1, np.abs(newton).max() / stride)))
            trials = position + np.multiply.outer(_STEP_SHARES[::-1], np.vstack(moves)).reshape(
                -1, len(spans)
            )
            heights = np.nan_to_num(values(trials), nan=np.inf, posinf=np.inf)
            if not heights.min() < height:
                # Newton's step places a smooth minimum more finely than heights can.
                return trials[0] if len(moves) > 1 and heights[0] <= height else position
            position, height = trials[heights.argmin()], float(heights.min())
    return position


def is_local_minimum(values: Field, position: Array, spans: Array, baseline: float) -> bool:
    """Whether the function is defined all round, is nowhere lower, and does not plunge as at a pole."""
    # The way down may be a narrow wedge, as from Peano's saddle.
    angles = np.linspace(0, 2 * np.pi, 360, endpoint=False)
    ring = (
        np.column_stack([np.cos(angles), np.sin(angles)]) * spans
        if len(spans) == 2
        else _neighbour_offsets(spans)
    )
    with np.errstate(all="ignore"):
        near, far = (values(position + share * ring) - values(position) for share in (1e-7, 1e-2))
    return bool((far >= -1e-13 * baseline).all() and far.max() > 0 and (np.abs(near) < 1e-2 * baseline).all())


def grid_minima(heights: Array) -> list[tuple[int, ...]]:
    """The lowest of a grid's inner points that are no higher than their neighbours."""
    inner = heights[(slice(1, -1),) * heights.ndim]
    shifts = product(range(3), repeat=heights.ndim)
    near = np.array([heights[tuple(slice(k, k + len(inner)) for k in shift)] for shift in shifts])
    found = np.argwhere((inner <= near).all(axis=0) & (inner < near).any(axis=0)) + 1
    central = np.abs(found - len(heights) // 2).sum(axis=1)
    order = np.lexsort((central, heights[tuple(found.T)]))
    return [tuple(index) for index in found[order[:_MOST_MINIMA]].tolist()]
