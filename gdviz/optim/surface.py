"""A function of one or two variables, which is descended in place of a loss."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.local_minima import Field, grid_minima, grid_over, hessian_at, is_local_minimum, minimum_from
from gdviz.optim.model import Coordinates
from gdviz.optim.objective import Objective

_GRID_POINTS = {1: 801, 2: 81}
_FIRST_HALF_WIDTH = 5.0


class Surface(Objective):
    """Its local minima lie in its domain. One is lowest if a coarse look further out finds none lower."""

    name = "function"
    domain: Array

    def __init__(
        self,
        values: Field,
        gradient: Field,
        domain: Array,
        goes_below: Callable[[float], bool | None] | None = None,
    ) -> None:
        """`goes_below` tells whether it is lower than a value anywhere. A well-known function needs none."""
        self._goes_below = goes_below
        self._values, self._gradient, self.domain = values, gradient, domain
        self.coordinates, self.spans = Coordinates(domain.shape[1]), domain[1] - domain[0]

    def over(self, domain: Array) -> "Surface":
        return Surface(self._values, self._gradient, domain, self._goes_below)

    def values(self, positions: Array) -> Array:
        heights = self._values(positions)
        return np.where(np.abs(heights) < 1e300, heights, np.nan)

    def gradient(self, position: Array) -> Array:
        return self._gradient(position)

    @cached_property
    def _survey(self) -> tuple[Array, Array]:
        grid = grid_over(self.domain, _GRID_POINTS[len(self.spans)])
        return grid, self.values(grid)

    @cached_property
    def defined(self) -> Array:
        """The surveyed positions at which it has a value of a size that can be drawn."""
        grid, heights = self._survey
        return np.asarray(grid[np.abs(heights) < 1e100])

    @cached_property
    def baseline(self) -> float:
        low, middle, high = np.nanquantile(self._survey[1], (0.01, 0.5, 0.99))
        return float(middle - low or high - low or 1.0)

    def _minimum_from(self, position: Array, stride: float, rounds: int = 80) -> Array | None:
        minimum = minimum_from(self.values, self.gradient, position, self.spans, stride, rounds)
        if not is_local_minimum(self.values, minimum, self.spans, self.baseline):
            return None
        # Rounding left in the search would print as 0.9999999999 or 3e-17.
        tidy = np.round(minimum, 9 - int(np.log10(self.spans.min()))) + 0.0
        return tidy if self.value(tidy) <= self.value(minimum) + 1e-15 * self.baseline else minimum

    @cached_property
    def local_minima(self) -> list[Array]:
        grid, heights = self._survey
        found: list[Array] = []
        for minimum in (self._minimum_from(grid[index], 0.05) for index in grid_minima(heights)):
            if (
                minimum is not None
                and self.leaves(minimum[None]) is None
                and all(self._apart(minimum, other) for other in found)
            ):
                found.append(minimum)
        return sorted(found, key=self.value)

    def _apart(self, first: Array, second: Array) -> bool:
        return bool((np.abs(first - second) > 0.01 * self.spans).any())

    @cached_property
    def minimum(self) -> Array:
        """The lowest local minimum; or the lowest point of the domain, if that is lower or there is none."""
        grid, heights = self._survey
        if (
            self.local_minima
            and self.value(self.local_minima[0]) <= np.nanmin(heights) + 1e-9 * self.baseline
        ):
            return self.local_minima[0]
        return np.asarray(grid[np.unravel_index(np.nanargmin(heights), heights.shape)])

    @property
    def reference_loss(self) -> float:
        return self.least

    @cached_property
    def _least_further_out(self) -> float:
        middle, points = self.domain.mean(axis=0), _GRID_POINTS[len(self.spans)] // 2
        grids = (grid_over(middle + growth * (self.domain - middle), points) for growth in (3, 30, 1000))
        # A search that ends at a pole finds no minimum, but shows how low the function goes.
        survey, heights = self._survey
        ends = [
            minimum_from(self.values, self.gradient, survey[index], self.spans, 0.05, 80)[None]
            for index in grid_minima(heights)
            if all(self._apart(survey[index], minimum) for minimum in self.local_minima)
        ]
        return min(float(np.nanmin(self.values(grid), initial=np.inf)) for grid in (*grids, *ends))

    @cached_property
    def _has_lower_ground(self) -> bool | None:
        """Whether it goes lower anywhere than its lowest valley here. None if that is not known."""
        if self._goes_below is None or not self.local_minima:
            return False
        return self._goes_below(self.value(self.local_minima[0]) - 1e-3 * self.baseline)

    @property
    def knows_its_lowest(self) -> bool:
        return self._has_lower_ground is not None

    def is_lowest(self, minimum: Array) -> bool:
        return (
            super().is_lowest(minimum)
            and self.value(minimum) <= self._least_further_out + 1e-9 * self.baseline
            and not self._has_lower_ground
        )

    def local_minimum_near(self, position: Array) -> Array | None:
        """A run may also end outside the domain, or anywhere along a level trough."""
        foot = self._foot_of_trough(position) if self._is_level(position, 1e-2) else None
        if foot is not None and self._is_no_asymptote(foot):
            return foot
        known = super().local_minimum_near(position)
        if known is not None and not self._apart(known, position) and not self._is_level(position, 1e-7):
            return known
        if not self._is_level(position, 1e-2):
            return known
        found = self._minimum_from(position, 0.01, rounds=8)
        return found if found is not None and self._is_no_asymptote(found) else known

    def _foot_of_trough(self, position: Array) -> Array | None:
        """The point of a level trough straight below. A search for the lowest would wander along it."""
        for _ in range(8):
            hessian = hessian_at(self.gradient, position, 1e-6 * self.spans)
            if len(hessian) < 2 or not np.isfinite(hessian).all():
                return None
            eigenvalues, axes = np.linalg.eigh(hessian)
            if not abs(eigenvalues[0]) < 0.02 * eigenvalues[1]:
                return None
            position = position - axes[:, 1] * (self.gradient(position) @ axes[:, 1]) / eigenvalues[1]
        is_foot = self._is_level(position, 1e-9) and abs(eigenvalues[0]) < 1e-6 * eigenvalues[1]
        return (
            position
            if is_foot and is_local_minimum(self.values, position, self.spans, self.baseline)
            else None
        )

    def _is_no_asymptote(self, minimum: Array) -> bool:
        """Along an asymptote, rounding makes a false minimum that rises on one side only."""
        if self.leaves(minimum[None]) is None:
            return True
        # The long shift is no round multiple of the place, at which a periodic function would be level.
        shifts, height = np.diag(np.maximum(np.abs(minimum), self.spans)), self.value(minimum)
        with np.errstate(all="ignore"):
            near, far = (
                self.values(minimum + share * np.array([shifts, -shifts])) - height for share in (0.01, 1.07)
            )
        is_level = np.abs(far) <= 1e-9 * self.baseline
        return not (near < 0).any() and not (is_level[0] != is_level[1]).any() and not is_level.all()

    def _is_level(self, position: Array, share: float) -> bool:
        return bool((np.abs(self.gradient(position)) < share * self.baseline / self.spans).all())

    @cached_property
    def curvatures(self) -> Array | None:
        places = (
            self.domain[0]
            + self.spans
            * np.array([[0.5, 0.5], [0.13, 0.71], [0.82, 0.24], [9.1, -7.3]])[:, : len(self.spans)]
        )
        hessians = np.array([hessian_at(self.gradient, place, self.spans / 16) for place in places])
        if not np.isfinite(hessians).all() or np.ptp(hessians, axis=0).max() > 1e-7 * np.abs(hessians).max():
            return None
        eigenvalues = np.array([float(f"{size:.12g}") for size in np.linalg.eigvalsh(hessians[0])[::-1]])
        return eigenvalues if eigenvalues[-1] > 1e-9 * eigenvalues[0] and self.local_minima else None

    def with_automatic_domain(self, starts: Array) -> "Surface":
        """The same function, over a domain that holds the starts and the lowest and nearest minima."""
        reach = max(_FIRST_HALF_WIDTH, 1.3 * np.abs(starts).max(initial=0))
        wide = self.over(np.outer([-reach, reach], np.ones(len(self.spans))))
        for _ in range(4):
            wide = wide if len(wide.defined) else wide.over(10 * wide.domain)
        if not len(wide.defined):
            return wide
        minima = (
            wide.local_minima[:4]
            if len(wide.optima) < 5
            else sorted(wide.optima, key=lambda minimum: np.abs(minimum).sum())[:4]
        )
        if (
            not minima
            and (far := wide._minimum_from(wide.minimum, 1000.0)) is not None
            and np.abs(far).max() < 1e6
            and wide._is_no_asymptote(far)
            # In a valley that bends away for ever, a second search goes further.
            and np.allclose(
                minimum_from(self.values, self.gradient, far, wide.spans, 1000.0, 80), far, 1e-3, 1e-3
            )
        ):
            minima = [far]
        centres = np.array(minima or [np.zeros(len(self.spans))])
        middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
        half = 0.9 * float(np.ptp(centres, axis=0).max())
        half = max(half, 1.35 * np.abs(starts - middle).max(initial=0))
        half = (
            half if half > 1e-6 * max(np.abs(middle).max(), 1e-90) else max(3.0, 0.5 * np.abs(middle).max())
        )
        close = self.over(np.array([middle - half, middle + half]))
        known = np.vstack([(close if len(close.defined) > 1 else wide).defined, starts, *minima])
        domain = np.array([known.min(axis=0), known.max(axis=0)])
        return self.over(domain) if (domain[0] < domain[1]).all() else close

    def automatic_start(self) -> Array:
        """The highest of a few round points well inside the domain, off its lines of symmetry."""
        shares = np.array([[0.13, 0.78], [0.86, 0.7], [0.22, 0.14], [0.76, 0.2], [0.4, 0.6]])[
            :, : len(self.spans)
        ]
        spread = self.defined[np.linspace(0, len(self.defined) - 1, 11)[1:-1].astype(int)]
        digits = 1 - int(np.floor(np.log10(self.spans.min() / 3)))
        inner = 0.5 + (shares - 0.5) * np.array([[[0.5]], [[0.2]]])
        usual, *closer = (np.round(self.domain[0] + each * self.spans, digits) for each in (shares, *inner))
        for options in (usual, *closer, spread):
            usable = [
                option
                for option in options
                if abs(self.value(option)) < 1e100 and 0 < np.abs(self.gradient(option)).max() < np.inf
            ]
            # On ground that is all but flat, the first step would need an enormous η.
            sloping = [option for option in usable if not self._is_level(option, 0.03)]
            if sloping or (usable and options is spread):
                return np.asarray(max(sloping or usable, key=self.value))
        return np.asarray(spread[0])
