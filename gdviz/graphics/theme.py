"""The canvas, and the sizes of text.

Lengths everywhere in the views are canvas units: the frame's shorter side is 1080 of them.
"""

from gdviz.config.themes import Color

SHORT_SIDE = 1080
MARGINS = 36, 24, 36, 20
"""Left, top, right and bottom."""
SMALL, NORMAL, LARGE, HEADLINE = 29, 34, 40, 46


def canvas_size(width: int, height: int) -> tuple[float, float]:
    unit = SHORT_SIDE / min(width, height)
    return width * unit, height * unit


def as_bytes(color: Color) -> tuple[int, int, int]:
    red, green, blue = (round(255 * part) for part in color)
    return red, green, blue
