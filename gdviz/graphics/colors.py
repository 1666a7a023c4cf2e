"""A theme's colours in the form that files and pages take."""

from gdviz.config.themes import Color


def as_bytes(color: Color) -> tuple[int, int, int]:
    red, green, blue = (round(255 * part) for part in color)
    return red, green, blue
