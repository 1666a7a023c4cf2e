"""The plane that holds most of some paths, and the loss on that plane."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array

GRID = 41
"""The loss is worked out at so many points along each side."""
_MOST_STEPS_FOR_DIRECTIONS, _VALUES_AT_ONCE, _MARGIN = 400, 2_000_000, 0.22


@dataclass(frozen=True, eq=False)
class Slice:
    window: Array
    """Its low corner and its high one. The origin is where the first path ends."""
    heights: Array
    """The loss on an even grid over the window, by the first direction and then the second."""
    share: float
    """How much of the paths' squared distances from the origin lies within the plane."""


class Steps(NamedTuple):
    """The parameters at each step are `first` plus that step's move."""

    first: Array
    moves: Sequence[Array]


def slice_through(paths: Sequence[Steps], loss_at: Callable[[Array], float]) -> tuple[Slice, list[Array]]:
    """With each path's places in the plane. Its directions are the first two principal ones."""
    origin = paths[0].first + paths[0].moves[-1]
    paths = [Steps(first - origin, moves) for first, moves in paths]
    every = -(-sum(len(moves) for _, moves in paths) // _MOST_STEPS_FOR_DIRECTIONS)
    sample = [(first, move) for first, moves in paths for move in moves[::every]]
    directions = _principal_directions(sample, len(origin))
    places = [np.array([directions @ (first + move) for move in moves]) for first, moves in paths]
    # Training starts at the near left. It mostly ends coming toward the viewer, and so down the picture.
    signs = np.array([-places[0][0, 0], -places[0][0, 1]])
    signs = np.where(signs < 0, -1.0, 1.0)
    directions *= signs[:, None]
    places = [each * signs + 0.0 for each in places]
    points = np.vstack(places)
    spread = sum(float(np.square(first + move).sum()) for first, moves in paths for move in moves)
    spans = np.maximum(np.ptp(points, axis=0), 0.25 * np.ptp(points[:, 0]) or 1.0)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    window = middle + np.outer([-1, 1], (0.5 + _MARGIN) * spans)
    across, along = np.linspace(window[0], window[1], GRID).T
    with np.errstate(all="ignore"):
        heights = np.array([[loss_at(origin + np.array([a, b]) @ directions) for b in along] for a in across])
    return Slice(window, heights, min(float(np.square(points).sum()) / (spread or 1.0), 1.0)), places


def _principal_directions(steps: Sequence[tuple[Array, Array]], size: int) -> Array:
    """Two of unit length, at right angles. They come from the steps' dot products, which take little room."""
    products, width = np.zeros((len(steps), len(steps))), max(1, _VALUES_AT_ONCE // len(steps))
    for start in range(0, size, width):
        part = slice(start, start + width)
        block = np.array([first[part] + move[part] for first, move in steps])
        products += block @ block.T
    sizes, mixtures = np.linalg.eigh(products)
    directions = np.zeros((2, size))
    for rank, direction in enumerate(directions, 1):
        if rank <= len(sizes) and sizes[-rank] > 1e-12 * sizes[-1]:
            for share, (first, move) in zip(mixtures[:, -rank], steps, strict=True):
                direction += share * (first + move)
        elif size >= rank:  # A straight path lies in every plane through it.
            direction[np.abs(directions[0]).argmin()] = 1
        if rank == 2:
            direction -= (direction @ directions[0]) * directions[0]
        direction /= np.linalg.norm(direction) or 1.0
    return directions
