"""An orthographic view of a scene that stands on the floor [−1, 1]², with z upward."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array


@dataclass(frozen=True)
class View:
    azimuth: float
    """Degrees from the x axis to the camera, anticlockwise as seen from above."""
    elevation: float
    zoom: float = 1.0
    origin: tuple[float, float] = (0.0, 0.0)
    stretch: float = 1.0
    """How much larger the zoom is upward than across."""

    @cached_property
    def toward_camera(self) -> Array:
        azimuth, elevation = math.radians(self.azimuth), math.radians(self.elevation)
        flat = math.cos(elevation)
        return np.array([flat * math.cos(azimuth), flat * math.sin(azimuth), math.sin(elevation)])

    @cached_property
    def _matrix(self) -> Array:
        azimuth, elevation = math.radians(self.azimuth), math.radians(self.elevation)
        across, along, tilt = math.sin(azimuth), math.cos(azimuth), math.sin(elevation)
        rows = [[-across, along * tilt], [along, across * tilt], [0, -math.cos(elevation)]]
        return np.multiply(rows, (self.zoom, self.zoom * self.stretch))

    def turned(self, degrees: float) -> "View":
        return replace(self, azimuth=self.azimuth + degrees)

    def toward(self, other: "View", share: float, pivot: Array) -> "View":
        """On the way to another view, with `pivot` going straight from its place in one to that in the other.

        It turns early and zooms late, so that the scene stays in the frame for most of the way.
        """
        turn, late = (other.azimuth - self.azimuth + 180) % 360 - 180, share**3
        view = View(
            self.azimuth + share * turn,
            self.elevation + share * (other.elevation - self.elevation),
            self.zoom * (other.zoom / self.zoom) ** late,
            stretch=self.stretch * (other.stretch / self.stretch) ** late,
        )
        x, y = (1 - late) * self.project(pivot) + late * other.project(pivot) - view.project(pivot)
        return replace(view, origin=(float(x), float(y)))

    def project(self, points: Array) -> Array:
        flat = points.reshape(-1, 3).dot(self._matrix)
        flat += self.origin
        return np.asarray(flat.reshape(*points.shape[:-1], 2))


def orbit_views(middle: View, orbit: float) -> list[View]:
    """Enough views to stand for a whole orbit. They span at least 16°, to leave room for a beat's turn."""
    span = min(max(abs(orbit), 16), 360)
    turns = np.linspace(-span / 2, span / 2, int(np.ceil(span / 15)) + 1)
    return [middle.turned(turn) for turn in turns.tolist()]
