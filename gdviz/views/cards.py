"""The live numbers under the picture. Each has a slot of fixed width, so that nothing jiggles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gdviz.locales import Phrase, tinted
from gdviz.notation import ETA, Notation, formula, plain


@dataclass(frozen=True)
class Cell:
    """A value that may change with the step, under a heading."""

    heading: Phrase
    value: Callable[[int], Phrase]
    live: bool = True


@dataclass(frozen=True)
class Card:
    """Cells that stay together, and the part that reveals them."""

    part: str
    cells: tuple[Cell, ...]
    heading: Phrase = ()
    large_headings: bool = False


Readout = Callable[[Notation], Iterator[Card]]


def _fixed(value: Phrase, heading: Phrase = ()) -> Cell:
    return Cell(heading, lambda _: value, live=False)


def step_count(notation: Notation) -> Iterator[Card]:
    yield Card("model", (Cell(notation.word("label.step"), lambda step: plain(str(step))),))


def losses(notation: Notation) -> Iterator[Card]:
    trace = notation.run.trace
    loss = Cell(notation.named_loss(), lambda k: plain(notation.loss_gauge(trace.loss[k]), "loss"))
    yield Card("loss", (loss,))
    if trace.metric_name != trace.loss_name:
        name = notation.loss_name(trace.metric_name)
        yield Card("loss", (Cell(name, lambda k: plain(notation.metric_gauge(trace.metric[k]), "loss")),))


def equation(notation: Notation) -> Iterator[Card]:
    """The model, in the data's own units."""
    run = notation.run
    scaled = run.model.standardized
    names = [None] * (run.model.intercept != "none") + list(run.data.x_names)

    def term(index: int, name: str | None) -> Iterator[Cell]:
        values, gauge = run.trace.theta[:, index], notation.theta_gauges[index]
        heading = () if scaled else notation.coefficient(index)
        if index:
            yield Cell((), lambda k: plain(" − " if gauge(values[k]).startswith("−") else " + "))
        yield Cell(heading, lambda k: plain(gauge(abs(values[k]) if index else values[k]), "parameter"))
        if name is not None:
            yield _fixed((*plain("·"), *notation.column(name, short=True)))

    cells = [cell for index, name in enumerate(names) for cell in term(index, name)]
    heading = notation.word("label.own-units") if scaled else ()
    yield Card("model", (_fixed((*formula(r"\hat{y}"), *plain(" = "))), *cells), heading)


def parameters(notation: Notation) -> Iterator[Card]:
    """The parameters as descended, and the model too where that is in other terms."""
    run = notation.run

    def cell(axis: int) -> Cell:
        gauge = notation.position_gauges[axis]
        return Cell(notation.theta(axis), lambda k: plain(gauge(run.trace.position[k, axis]), "parameter"))

    yield from (Card("model", (cell(axis),)) for axis in range(run.model.dimensions))
    if run.model.standardized or run.model.intercept == "center":
        yield from equation(notation)


def rule(notation: Notation) -> Iterator[Card]:
    """The update rule: with this step's numbers where there is one parameter."""
    trace = notation.run.trace
    if notation.run.model.dimensions > 1:
        yield Card("rule", (_fixed(notation.rule(), notation.word("label.rule")),))
        yield Card("rule", (_fixed(notation.eta, (*ETA,)),))
        return

    def theta(offset: int) -> Callable[[int], Phrase]:
        gauge = notation.position_gauges[0]
        return lambda k: plain(
            gauge(trace.position[k + offset, 0]) if k + offset <= trace.steps else "…", "parameter"
        )

    def slope(step: int) -> Phrase:
        text = notation.slope_gauge(notation.run.gradient(step)[0])
        return plain(f"({text})", "gradient")

    cells = (
        Cell(tinted(notation.word("label.new"), "parameter"), theta(1)),
        _fixed(plain(" = "), plain("=")),
        Cell(notation.theta(), theta(0)),
        _fixed(plain(" − "), plain("−")),
        _fixed(notation.eta, ETA),
        _fixed(plain(" × "), plain("×")),
        Cell(tinted(notation.word("label.slope"), "gradient"), slope),
    )
    yield Card("rule", cells, large_headings=True)


ALL = (step_count, equation, losses, rule)
