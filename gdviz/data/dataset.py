"""Named columns of numbers, built in or from a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array


@dataclass(frozen=True)
class Columns:
    """A table's columns by name or by number from 1, as --x and --y take them."""

    x: tuple[str, ...] = ()
    y: str | None = None


AS_IN_RELEASE_0_2 = Columns()
"""What a recipe remembers if it was saved before recipes held their columns."""


class Elapsed(NamedTuple):
    """How dates were turned into numbers."""

    unit: str
    since: str


@dataclass(frozen=True)
class Dataset:
    x: Array
    y: Array
    x_names: tuple[str, ...]
    y_name: str
    start: tuple[float, ...] | None = None
    """A start that suits built-in data when it has no intercept."""
    notes: tuple[str, ...] = ()
    dates: Mapping[str, Elapsed] = field(default_factory=dict)
    """By the feature's name."""
    columns: Columns | None = None


def _three_points() -> Dataset:
    return Dataset(np.array([[1.0], [2.0], [3.0]]), np.array([0.519, 5.577, 5.043]), ("x",), "y", (-20,))


def _plane() -> Dataset:
    """From scikit-learn: make_regression(100, 2, n_informative=2, random_state=0, noise=4)."""
    with files("gdviz.data").joinpath("plane.csv").open(encoding="utf-8") as file:
        table = np.loadtxt(file, delimiter=",", skiprows=1)
    return Dataset(table[:, :2], table[:, 2], ("x1", "x2"), "y", (2, 1))


def _big_plane() -> Dataset:
    random = np.random.RandomState(15)
    x = np.column_stack([random.uniform(-10, 10, 100_000) for _ in range(2)])
    return Dataset(x, x @ (5, 2) + random.normal(0, 10, 100_000), ("x1", "x2"), "y", (3, 1))


def _two_scales() -> Dataset:
    random = np.random.RandomState(7)
    x = random.normal(size=(200, 2))
    x = (x - x.mean(axis=0)) * (1, 8)
    return Dataset(x, x @ (6, 0.5) + random.normal(0, 1, 200), ("x1", "x2"), "y", (0, 2))


BUILT_IN = {
    "three-points": _three_points,
    "plane": _plane,
    "big-plane": _big_plane,
    "two-scales": _two_scales,
}
