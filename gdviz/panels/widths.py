"""How much room a changing number needs, so that the text round it can stand still."""

from collections.abc import Iterable

import numpy as np

from gdviz.graphics.text import typeset
from gdviz.graphics.trajectory import thinned
from gdviz.optim.trace import Trace
from gdviz.phrases import Phrase, Span

_ZEROS = str.maketrans("123456789¹²³⁴⁵⁶⁷⁸⁹", "0" * 9 + "⁰" * 9)


def steps_to_measure(trace: Trace) -> list[int]:
    """A sample of the steps, which includes those at which each printed number is widest."""
    series = np.column_stack([trace.theta, trace.position, trace.loss, trace.metric, *trace.scores.values()])
    if trace.hidden or trace.degree > 3:  # Such a model has too many parameters to print.
        series = series[:, 2 * trace.position.shape[1] :]
    extremes = [*series.argmin(axis=0), *series.argmax(axis=0), *np.abs(series).argmin(axis=0)]
    return sorted({*thinned(trace.steps), *map(int, extremes)})


def widest(phrases: Iterable[Phrase]) -> float:
    """The width of the widest phrase, at a text size of 1."""
    # All digits are equally wide, so phrases that differ only in digits are measured once.
    shapes = {
        tuple((span.text if span.math else span.text.translate(_ZEROS), span.math) for span in phrase)
        for phrase in phrases
    }
    return max(typeset(tuple(Span(text, math=math) for text, math in shape), 1).width for shape in shapes)
