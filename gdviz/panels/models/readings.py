"""Names and numbers that stand beside a plot, or above it where the panel is not wide."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate

from gdviz.facts.diagnosis import Diagnosis
from gdviz.graphics.axes2d import Axes2D
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import Label
from gdviz.graphics.scale import Scale
from gdviz.graphics.text import typeset, wrapped
from gdviz.narration.notation import HOLLOW_MARKERS, Notation, class_look
from gdviz.optim.guessing import has_a_rare_class
from gdviz.panels.tags import Line, held_out_loss
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import widest
from gdviz.phrases import Phrase, joined, plain, tinted

_GAP, _LEADING = 36, 1.36
_NARROWEST = 1.25
"""The least ratio of width to height that a plot may be left with by readings beside it."""


class Readings:
    """Lines of text for a plot. `rest` is what they leave of the box for the plot itself.

    Each line is a function of a case, which is a step or the index of a run. Above a plot, the lines begin
    after the name of its `y_axis`.
    """

    def __init__(
        self,
        box: Box,
        lines: Sequence[Line],
        cases: Sequence[int],
        *,
        y_axis: Scale | None = None,
        widest_plot: float = 2.2,
        may_stand_beside: bool = False,
    ) -> None:
        self._lines, self._cases, self._wrapped = lines, cases, lru_cache(maxsize=32)(wrapped)
        self._widths = [widest(map(text, cases)) + 0.05 for _, text in lines]
        self._places: list[tuple[float, float, float]] = []
        if not (may_stand_beside and lines and self._beside(box, widest_plot)):
            spare = max(0.0, box.width - max(widest_plot * box.height, 1300)) / 2
            self._above(box.inset(spare, 0, spare, 0), y_axis)

    def _beside(self, box: Box, widest_plot: float) -> bool:
        side = min(NORMAL * max(self._widths), 0.4 * box.width)
        heights = [
            NORMAL * _LEADING * (self._count(text, self._cases, NORMAL, side) + 0.2)
            for _, text in self._lines
        ]
        plot = min(box.width - side - _GAP, widest_plot * box.height)
        if plot < _NARROWEST * box.height or sum(heights) > box.height - 60:
            return False
        left, top = box.centre[0] - (plot + _GAP + side) / 2, box.top + 60
        self._size, self.rest = NORMAL, box._replace(left=left, right=left + plot)
        self._places = [
            (self.rest.right + _GAP, top + above, side) for above in accumulate(heights[:-1], initial=0)
        ]
        return True

    def _above(self, box: Box, y_axis: Scale | None) -> None:
        indent = box.width
        if y_axis:
            name, gutter = typeset(y_axis.name, NORMAL).width, Axes2D(box, y_axis, y_axis).gutter
            indent = max(name, gutter + name / 2) + 30 + _GAP
        shares_a_row = (
            bool(self._lines) and indent + SMALL * max(self._widths) <= box.width and indent < 0.4 * box.width
        )
        room = box.inset(indent if shares_a_row else 2, 4, 2, 0)
        fits = NORMAL * sum(self._widths) + _GAP * (len(self._lines) - 1) <= room.width
        self._size = size = NORMAL if fits else SMALL
        left, top, rows = room.left, room.top, 0
        for (_, text), unit in zip(self._lines, self._widths, strict=True):
            width = min(size * unit, room.width)
            if left + width > room.right + 1e-6 and rows:
                left, top, rows = room.left, top + rows * size * _LEADING, 0
            self._places.append((left, top, width))
            left, rows = left + width + _GAP, max(rows, self._count(text, self._cases, size, width))
        self.rest = box._replace(top=top - 4 + (rows - shares_a_row) * size * _LEADING)

    @staticmethod
    def _count(text: Callable[[int], Phrase], cases: Sequence[int], size: float, width: float) -> int:
        if size * widest(map(text, cases)) <= width:
            return 1
        return max(len(wrapped(phrase, size, width)) for phrase in set(map(text, cases)))

    def labels(self, state: TrackedState, case: int, opacity: float = 1.0) -> Iterator[Label]:
        """`opacity` is that of the lines that differ from case to case."""
        for (part, text), (left, top, width) in zip(self._lines, self._places, strict=True):
            if shown := state.shown(part):
                shown *= 1.0 if text(case) == text(0) == text(-1) else opacity
                for row, line in enumerate(self._wrapped(text(case), self._size, width)):
                    yield Label(line, left, top + self._size * (1.02 + row * _LEADING), opacity=shown)


def class_key(notation: Notation) -> list[Line]:
    """Which marker is which class."""
    data = notation.run.data
    if not notation.run.problem.model.classifies:
        return []
    key = (*notation.column(data.y_name, with_unit=False), *plain(":  "))
    key += joined(map(notation.class_key, _classes_in_order(notation)), "   ")
    return [("data", lambda _: key)]


def marker_key(notation: Notation) -> list[Line]:
    """The same, what a ring means where a class is rare, and that the markers of held-out rows are hollow."""
    key = class_key(notation)
    if has_a_rare_class(notation.run.problem.model):
        ring = (*plain("○ "), *notation.word("label.missed"))
        key.append(("missed", lambda _: ring))
    if not (key and notation.run.trace.held_out):
        return key
    order = _classes_in_order(notation)
    markers = (plain(f"{HOLLOW_MARKERS[marker]} ", role) for role, marker in map(class_look, order[:3]))
    hollow = (*joined(markers, ""), *tinted(notation.word("label.held-out"), "held-out"))
    return [*key, ("held-out", lambda _: hollow)]


def _classes_in_order(notation: Notation) -> list[int]:
    return [1, 0] if notation.run.trace.outputs == 1 else list(range(len(notation.run.data.classes)))


def training_loss(notation: Notation, step: int) -> Phrase:
    """The loss without any penalty, so that it can be compared with that of the held-out rows."""
    trace = notation.run.trace
    if trace.metric_name != trace.loss_name and not trace.held_out:
        return (
            *notation.metric_name,
            *plain(f" = {notation.metric_format(trace.metric[step])}"),
        )
    value = notation.loss_format(Diagnosis(notation.run).training_loss(step))
    bare = trace.bare_loss_name
    name = notation.metric_name if bare == trace.metric_name else notation.loss_name(bare)
    return (*name, *plain(f" = {value}"))


def accuracy(notation: Notation, step: int, *, on_validation: bool = False) -> Phrase:
    scores = notation.run.trace.scores
    diagnosis = Diagnosis(notation.run)

    def beside_guessing(key: str, share: float, guessing: float) -> Phrase:
        guess = notation.word("label.guessing-gets", value=notation.percent(guessing))
        return (*notation.word(key, value=notation.percent(share)), *plain(" "), *tinted(guess, "muted"))

    if not on_validation:
        return beside_guessing("label.accuracy", scores["accuracy"][step], diagnosis.guessing_accuracy)
    share = scores["validation_accuracy"][step]
    return beside_guessing("label.held-out-is", share, diagnosis.validation_guessing_accuracy)


def score_lines(notation: Notation, box: Box | None = None) -> list[Line]:
    """The loss, any validation loss and any accuracy, by step. Of four, a narrow box has the accuracies."""
    trace = notation.run.trace
    lines: list[Line] = [("score", partial(training_loss, notation))]
    if trace.held_out:
        lines.append(("held-out-score", partial(held_out_loss, notation)))
    if trace.accuracy is None:
        return lines
    sets = (False, True) if trace.held_out else (False,)
    accuracies: list[Line] = [("accuracy", partial(accuracy, notation, on_validation=each)) for each in sets]
    return [*(lines if box is None or box.width > 1300 or not trace.held_out else ()), *accuracies]
