"""Exact minima of the losses that least squares does not solve.

SciPy's `linprog` finds the same least absolute error, but takes four to ten times as long, and importing
`scipy.optimize` takes longer than all of `gdviz trace`.
"""

import numpy as np

from gdviz.arrays import Array

_MOST_ROUNDS = 2000


def least_absolute(design: Array, target: Array, guess: Array) -> Array:
    """Minimize mean |r| by walking the edges of its polyhedron, as the simplex method does.

    A minimum fits as many rows exactly as there are parameters. Each round frees one of those
    rows and moves along that edge to its lowest point, a weighted median, where another row joins.
    """
    rows, dimensions = design.shape
    residuals = target - design @ guess
    if not residuals.any():
        return guess
    # Ties make corners at which no edge descends. A tiny jitter breaks them; it only picks the rows.
    jittered = residuals + 1e-9 * np.abs(residuals).mean() * np.random.default_rng(0).standard_normal(rows)
    basis = np.linalg.qr(design)[0]
    exact = _independent_rows(basis)
    for _ in range(_MOST_ROUNDS):
        edges = basis @ np.linalg.inv(basis[exact])
        left = jittered - edges @ jittered[exact]
        left[exact] = 0
        pull = np.abs(np.sign(left) @ edges)
        freed = int(pull.argmax())
        if pull[freed] <= 1 + 1e-9:
            break
        rate = edges[:, freed]
        moving = np.flatnonzero(np.abs(rate) > 1e-12)
        order = moving[np.argsort(left[moving] / rate[moving])]
        weight = np.cumsum(np.abs(rate[order]))
        exact[freed] = int(order[np.searchsorted(weight, weight[-1] / 2)])
    return np.asarray(np.linalg.solve(design[exact], target[exact]).reshape(dimensions), dtype=float)


def _independent_rows(basis: Array) -> list[int]:
    chosen = []
    for _ in range(basis.shape[1]):
        lengths = np.linalg.norm(basis, axis=1)
        chosen.append(int(lengths.argmax()))
        direction = basis[chosen[-1]] / lengths.max()
        basis = basis - np.outer(basis @ direction, direction)
    return chosen


def least_huber(design: Array, target: Array, delta: float, guess: Array) -> Array:
    """Minimize the Huber loss by Newton steps, each with a line search on the slope's sign."""
    basis, triangle = np.linalg.qr(design)
    position = triangle @ least_absolute(design, target, guess)
    for _ in range(_MOST_ROUNDS):
        residuals = target - basis @ position
        downhill = np.clip(residuals, -delta, delta) @ basis
        inner = basis[np.abs(residuals) <= delta]
        move = np.linalg.solve(inner.T @ inner + 1e-12 * np.eye(len(position)), downhill)
        change = basis @ move
        short, long = 0.0, 2.0
        for _ in range(60):
            middle = (short + long) / 2
            still_falling = np.clip(residuals - middle * change, -delta, delta) @ change > 0
            short, long = (middle, long) if still_falling else (short, middle)
        position = position + short * move
        if short * np.linalg.norm(move) <= 1e-13 * np.linalg.norm(position):
            break
    return np.asarray(np.linalg.solve(triangle, position), dtype=float)
