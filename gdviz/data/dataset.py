"""Named columns of numbers, built in or from a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array, Indices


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


class Meaning(NamedTuple):
    """What a feature or y is."""

    kind: str
    header: str
    name: str
    """In plain words, without its unit."""
    unit: str = ""
    value: str = ""
    """The category for which it is 1, if it is one of a column's zeros and ones."""
    other_value: str = ""
    """The category for which it is 0, if there is only one."""


@dataclass(frozen=True)
class Dataset:
    x: Array
    y: Array
    """A number for each row; or for a network of several outputs, a row of them."""
    x_names: tuple[str, ...]
    y_name: str
    start: tuple[float, ...] | None = None
    """A start that suits built-in data when it has no intercept."""
    notes: tuple[str, ...] = ()
    dates: Mapping[str, Elapsed] = field(default_factory=dict)
    """By the feature's name."""
    columns: Columns | None = None
    classes: tuple[str, ...] = ()
    """The values of y that have been coded as 0, as 1, and so on."""
    two_valued: tuple[str, ...] = ()
    """The names of the table's other columns that could be classes."""

    meanings: Mapping[str, Meaning] = field(default_factory=dict)
    """By the name of the feature, or of y."""
    row_name: tuple[str, str] | None = None
    """In the singular and the plural."""
    subject: str = ""
    """For built-in data, the table of english.toml that has its words."""
    usual_positive: str | None = None
    """For built-in data of several classes, the one that is told from the rest."""
    is_one_against_the_rest: bool = False
    """Whether class 0 stands for several of the table's classes."""
    y_scale: tuple[float, float] | None = None
    """The mean and the standard deviation that y had, if it has been standardized."""
    image_side: int = 0
    """If its rows are shown as square images, the pixels along a side."""
    suggestion: Callable[[int, bool], list[str]] | None = None
    """The flags for the best so many features, and for a y, which may have to stay. Workers get none."""

    table_rows: Indices | None = None
    """Each row's place in its table, from 0, if some rows have been left out."""

    def row_number(self, row: int) -> int:
        """From 1, as a student would count it in the table."""
        return int(row if self.table_rows is None else self.table_rows[row]) + 1

    def meaning(self, name: str) -> Meaning:
        return self.meanings.get(name) or Meaning("quantity", name, name)

    def with_more_targets(self, count: int) -> "Dataset":
        """Its last so many features become further columns of y, before its own."""
        features, names = len(self.x_names) - count, (*self.x_names[-count:], self.y_name)
        y = np.column_stack([self.x[:, features:], self.y])
        return replace(
            self,
            x=self.x[:, :features],
            y=y,
            x_names=self.x_names[:features],
            y_name=", ".join(names),
            columns=None,
            suggestion=None,
        )

    def with_y_standardized(self) -> "Dataset":
        mean, spread = float(self.y.mean()), float(self.y.std())
        meanings = {
            **self.meanings,
            self.y_name: self.meaning(self.y_name)._replace(kind="quantity", unit="z-score"),
        }
        return replace(self, y=(self.y - mean) / spread, y_scale=(mean, spread), meanings=meanings)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"suggestion": None}

    def only(self, rows: Indices) -> "Dataset":
        places = rows if self.table_rows is None else self.table_rows[rows]
        return replace(self, x=self.x[rows], y=self.y[rows], table_rows=places)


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


def _wave() -> Dataset:
    random = np.random.RandomState(278)
    x = (np.linspace(-1, 2, 24) + random.uniform(-0.04, 0.04, 24)).round(2)
    return Dataset(x[:, None], (3 + 2 * np.sin(1.5 * x) + random.normal(0, 0.45, 24)).round(2), ("x",), "y")


def _tide() -> Dataset:
    """The wave, as readings of the water in a harbour."""
    wave, units = _wave(), {"time": "h", "level": "m"}
    meanings = {name: Meaning("quantity", name, name, unit) for name, unit in units.items()}
    return Dataset((3 * wave.x).round(2), wave.y, ("time",), "level", meanings=meanings, subject="tide")


def _two_classes() -> Dataset:
    random, y = np.random.RandomState(3), np.resize([0.0, 1.0], 80)
    x = random.normal(0, (1.1, 0.85), (80, 2)) + np.outer(2 * y - 1, (0.85, 0.7))
    return Dataset(x.round(2), y, ("x1", "x2"), "y")


def _ring() -> Dataset:
    random, y = np.random.RandomState(1), np.resize([0.0, 1.0], 120)
    radii = np.where(y, 0.85 * np.sqrt(random.rand(120)), random.uniform(1.45, 2.1, 120))
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False) + random.normal(0, 0.08, 120)
    return Dataset((radii * [np.cos(angles), np.sin(angles)]).T.round(2), y, ("x1", "x2"), "y")


def _xor() -> Dataset:
    corners = np.resize([[1, 1], [-1, 1], [1, -1], [-1, -1]], (40, 2))
    x = corners * np.random.RandomState(2).uniform(0.6, 1.5, (40, 2))
    return Dataset(x.round(1), (corners.prod(axis=1) < 0).astype(float), ("x1", "x2"), "y")


def _digits() -> Dataset:
    """Images of 8 by 8 pixels, each from 0 to 16."""
    with files("gdviz.data").joinpath("digits.csv").open(encoding="utf-8") as file:
        names, table = file.readline().strip().split(",")[:-1], np.loadtxt(file, delimiter=",")
    credit = (
        "the digits (CC BY 4.0) are from Optical Recognition of Handwritten Digits, by E. Alpaydin and "
        "C. Kaynak, in the UCI Machine Learning Repository."
    )
    return Dataset(
        table[:, :-1],
        table[:, -1],
        tuple(names),
        "digit",
        notes=(credit,),
        classes=tuple("0123456789"),
        subject="digits",
    )


BUILT_IN = {
    "digits": _digits,
    "three-points": _three_points,
    "plane": _plane,
    "big-plane": _big_plane,
    "two-scales": _two_scales,
    "wave": _wave,
    "tide": _tide,
    "two-classes": _two_classes,
    "ring": _ring,
    "xor": _xor,
}
