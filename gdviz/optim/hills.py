"""A landscape with two valleys, which is descended in place of a loss."""

from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.surface import Surface

_DOMAIN = np.array([[-4.0, -4.0], [4.0, 4.0]])
_LEVEL, _BASIN = 2.2, 0.02
_CENTRES = np.array([[2.0, -0.7], [-2.2, -0.9], [-0.1, 2.7], [-0.4, -2.2], [3.6, 3.2]])
_HEIGHTS = np.array([-2.0, -1.25, 2.6, 0.7, 1.3])
_WIDTHS = np.array([[2.0, 4.6], [2.4, 2.4], [4.2, 4.2], [1.6, 1.6], [2.4, 2.4]])


def _bumps(positions: Array) -> tuple[Array, Array]:
    offsets = positions[..., None, :] - _CENTRES
    return _HEIGHTS * np.exp(-(offsets**2 / _WIDTHS).sum(axis=-1)), offsets


def _heights(positions: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(_LEVEL + _BASIN * (positions**2).sum(axis=-1) + _bumps(positions)[0].sum(axis=-1))


def _gradient(position: Array) -> Array:
    bumps, offsets = _bumps(position)
    return np.asarray(2 * _BASIN * position - 2 * bumps @ (offsets / _WIDTHS))


class Hills(Surface):
    """A shallow basin, plus two Gaussian dips and three Gaussian hills. Its heights are above sea level."""

    name, reference_loss = "height", 0.0
    starts = ((0.2, 2.3), (-0.5, 2.3))
    """One above each valley, the deeper first."""

    def __init__(self, domain: Array = _DOMAIN) -> None:
        super().__init__(_heights, _gradient, domain)

    @staticmethod
    def formula() -> str:
        bumps = (
            f"{height:+g} exp(-(x{-x:+g})^2/{across:g}-(y{-y:+g})^2/{along:g})"
            for height, (x, y), (across, along) in zip(_HEIGHTS, _CENTRES, _WIDTHS, strict=True)
        )
        return " ".join([f"{_LEVEL} + {_BASIN} (x^2 + y^2)", *bumps])

    def over(self, domain: Array) -> Surface:
        return Hills(domain)

    @cached_property
    def baseline(self) -> float:
        return float(np.ptp(_HEIGHTS))

    @cached_property
    def named_etas(self) -> dict[str, float]:
        """From the curvature of the deepest valley; only the outer basin's can make a run diverge."""
        curvature = 2 * _BASIN - 2 * float(_HEIGHTS[0] / _WIDTHS[0, 0])
        factors = {"slow": 0.04, "good": 0.7, "oscillating": 2.9}
        return {name: factor / curvature for name, factor in factors.items()} | {"diverging": 1.15 / _BASIN}
