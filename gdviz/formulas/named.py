"""Well-known functions, each with the part of it that is worth seeing and a start."""

from typing import NamedTuple


class Named(NamedTuple):
    formula: str
    range: tuple[float, ...]
    start: tuple[float, ...]


NAMED = {
    "rosenbrock": [Named("(1 - x)^2 + 100 (y - x^2)^2", (-2, 2, -1, 3), (-1.5, 2))],
    "himmelblau": [Named("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", (-5, 5, -5, 5), (0.6, 4.3))],
    "beale": [
        Named("(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2", (-0.5, 4, -2, 2), (1, 1.4))
    ],
    "saddle": [Named("x^2 - y^2", (-2, 2, -2, 2), (-1.7, 0.01))],
    "ravine": [Named("x^2/50 + y^2", (-7, 3, -2.5, 2.5), (-6, 1.6))],
    "double-well": [
        Named("(x^2 - 1)^2 + 0.3x + y^2", (-1.8, 1.8, -1.8, 1.8), (1.6, 1.3)),
        Named("(x^2 - 1)^2 + 0.3x", (-1.8, 1.8), (1.6,)),
    ],
}
"""Of several forms, the first is used that fits the scene and the start."""

FUNCTION_NAMES = (*NAMED, "hills")
