"""A height to judge a curve by, drawn across its chart."""

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.labels import clearest, kept_within
from gdviz.graphics.marks import DASHED, Label, Stroke, label
from gdviz.graphics.text import typeset
from gdviz.phrases import Phrase


def level_marks(axes: Axes2D, height: float, name: Phrase, taken: Array) -> list[Stroke | Label]:
    """A dashed line, and its name where that covers the fewest of the points that are `taken`."""
    plot, text = axes.plot, typeset(name, SMALL)
    y = float(axes.place(0.0, height)[1])
    line = Stroke([np.array([(plot.left, y), (plot.right, y)])], "text", 3, 0.8, DASHED)
    places = [
        kept_within(label(text, (x, y + gap * side), (0, side), halo=True), plot)
        for gap in (16, 60)
        for x in (plot.left + 0.4 * plot.width, plot.left + 12 + text.width / 2)  # Curves end in names.
        for side, room in ((1, plot.bottom - y), (-1, y - plot.top))
        if room > min(70, plot.height / 3)
    ]
    return [line, clearest(places, taken)]
