"""The canvas, and the sizes of text.

Lengths in panels and marks are canvas units: the frame's shorter side is 1080 of them.
"""

from gdviz.graphics.geometry import Box

SHORT_SIDE = 1080
MARGINS = 36, 24, 36, 20
"""Left, top, right and bottom."""
SMALL, NORMAL, LARGE, HEADLINE = 36, 40, 44, 52
"""The smallest is 3.3% of the shorter side, which can be read on a phone."""


def canvas_size(width: int, height: int) -> tuple[float, float]:
    unit = SHORT_SIDE / min(width, height)
    return width * unit, height * unit


def safe_area(canvas: Box) -> Box:
    """What a player's controls leave in view. An upright video has more of them, and some at its right."""
    left, top, right, _ = MARGINS
    if canvas.height > 1.2 * canvas.width:
        return canvas.inset(left, 0.04 * canvas.height, 0.12 * canvas.width, 0.2 * canvas.height)
    return canvas.inset(left, top, right, 0.12 * canvas.height)
