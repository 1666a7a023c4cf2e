"""The live numbers under the picture. Each has a slot of fixed width, so that nothing jiggles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from gdviz.narration import equations
from gdviz.narration.notation import ETA
from gdviz.panels.stage import Lane, Stage
from gdviz.phrases import Phrase, formula, plain, tinted


@dataclass(frozen=True)
class Cell:
    """A value that may change with the step, under a heading."""

    heading: Phrase
    value: Callable[[int], Phrase]
    live: bool = True


@dataclass(frozen=True)
class Card:
    """Cells that stay together, the run whose step they follow, and the part that reveals them."""

    lane: Lane
    part: str
    cells: tuple[Cell, ...]
    heading: Phrase = ()
    large_headings: bool = False


Readout = Callable[[Stage], Iterator[Card]]


def _fixed(value: Phrase, heading: Phrase = ()) -> Cell:
    return Cell(heading, lambda _: value, live=False)


def _metric(lane: Lane, heading: Phrase, role: str) -> Cell:
    return Cell(heading, lambda k: plain(lane.notation.metric_gauge(lane.run.trace.metric[k]), role))


def _last_step(lane: Lane) -> Cell:
    last = lane.run.trace.steps
    return Cell((), lambda k: lane.notation.word("label.until", steps=plain(str(last))) * (k == last))


def step_count(stage: Stage) -> Iterator[Card]:
    """The step; with batches also the epoch, and the rows seen where the runs keep pace by those."""
    lane = stage.lead
    word, run = lane.notation.word, lane.run
    if stage.story.study.by_rows:
        seen = Cell(
            word("label.rows-seen"), lambda k: plain(str(int(run.trace.rows_seen[k - 1]) if k else 0))
        )
        yield Card(lane, "model", (seen,))
    else:
        yield Card(lane, "model", (Cell(word("label.step"), lambda k: plain(str(k))),))
    if run.is_noisy:
        epoch = Cell(
            word("label.epoch"), lambda k: plain(str(max(k - 1, 0) // run.batching.steps_an_epoch + 1))
        )
        yield Card(lane, "model", (epoch,))


def losses(stage: Stage) -> Iterator[Card]:
    """The loss and the metric; of several runs, a legend with each one's metric."""
    lane = stage.lanes[0]
    notation, trace = lane.notation, lane.run.trace
    name = notation.loss_name(trace.metric_name)
    if stage.story.compares:
        for each in stage.lanes:
            steps = each.run.trace.steps
            ends_early = steps < stage.lead.run.trace.steps and not stage.story.study.by_rows
            yield Card(
                each,
                "loss",
                (
                    _fixed((*name, *plain(" "))),
                    _metric(each, (), each.role),
                    *[_last_step(each)] * ends_early,
                ),
                each.notation.label,
            )
        return
    yield Card(
        lane,
        "loss",
        (Cell(notation.named_loss(), lambda k: plain(notation.loss_gauge(trace.loss[k]), "loss")),),
    )
    if trace.metric_name != trace.loss_name:
        yield Card(lane, "loss", (_metric(lane, name, "loss"),))


def equation(stage: Stage) -> Iterator[Card]:
    """The model, in the data's own units."""
    if stage.story.compares:
        return
    lane = stage.lanes[0]
    run, notation = lane.run, lane.notation
    if run.problem.is_function:
        yield from parameters(stage)
        return
    scaled = run.coordinates.standardized
    names = [None] * (run.coordinates.intercept != "none") + list(run.data.x_names)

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
    yield Card(lane, "model", (_fixed((*formula(r"\hat{y}"), *plain(" = "))), *cells), heading)


def parameters(stage: Stage) -> Iterator[Card]:
    """The parameters as descended, and the model too where that is in other terms."""
    if stage.story.compares:
        return
    lane = stage.lanes[0]
    run, notation = lane.run, lane.notation

    def cell(axis: int) -> Cell:
        gauge = notation.position_gauges[axis]
        return Cell(notation.theta(axis), lambda k: plain(gauge(run.trace.position[k, axis]), "parameter"))

    yield from (Card(lane, "model", (cell(axis),)) for axis in range(run.coordinates.dimensions))
    if run.coordinates.standardized or run.coordinates.intercept == "center":
        yield from equation(stage)


def gradient(stage: Stage) -> Iterator[Card]:
    lane = stage.lanes[0]
    notation = lane.notation
    for axis, slope in enumerate(lane.run.slope(0)):
        yield Card(
            lane,
            "components",
            (_fixed(plain(notation.slope_gauge(slope), "gradient"), notation.partial(axis)),),
        )


def _eta(lane: Lane) -> Cell:
    notation, trace = lane.notation, lane.run.trace
    if trace.schedule == "constant":
        return _fixed(notation.eta, ETA)
    return Cell(ETA, lambda k: plain(notation.eta_gauge(trace.eta[k]) if k < trace.steps else "…", "eta"))


def rule(stage: Stage) -> Iterator[Card]:
    """The update rule: with this step's numbers where there is one run of one parameter."""
    lane = stage.lead
    notation = lane.notation
    run = lane.run
    if run.is_recorded or "optimizer" in run.known_by:
        return
    if run.is_plain and run.coordinates.dimensions == 1 and not stage.story.compares:
        yield _worked(lane)
        return
    if len(stage.lanes) <= 3:
        name = notation.word("label.rule") if run.is_plain else notation.trait("optimizer")
        # Of a longer rule only the step itself gets a card. The rest goes into the footer's note.
        lines = equations.rule_lines(notation) or [name]
        for line in lines if len(lines) < 3 else lines[-1:]:
            yield Card(
                lane, "rule", (_fixed(line),), name if line is not name else notation.word("label.rule")
            )
    if not {"eta", "schedule"} & set(run.known_by):
        yield Card(lane, "rule", (_eta(lane),))


def worked_rules(stage: Stage) -> Iterator[Card]:
    """The update rule with its numbers, for each run."""
    for lane in stage.lanes:
        card = _worked(lane)
        name = _fixed((*(lane.notation.marker if not lane.run.letter else lane.notation.label), *plain("  ")))
        yield replace(card, cells=(name, *card.cells))


def _worked(lane: Lane) -> Card:
    run, trace, notation = lane.run, lane.run.trace, lane.notation

    def theta(offset: int) -> Callable[[int], Phrase]:
        gauge = notation.position_gauges[0]
        return lambda k: plain(
            gauge(trace.position[k + offset, 0]) if k + offset <= trace.steps else "…", lane.role
        )

    def slope(step: int) -> Phrase:
        if step == trace.steps and run.is_noisy:
            return plain("…", "gradient")
        value = trace.gradient[step] if step < trace.steps else run.slope(step)
        return plain(f"({notation.slope_gauge(value[0])})", "gradient")

    cells = (
        Cell(tinted(notation.word("label.new"), "parameter"), theta(1)),
        _fixed(plain(" = "), plain("=")),
        Cell(notation.theta(), theta(0)),
        _fixed(plain(" − "), plain("−")),
        _eta(lane),
        _fixed(plain(" × "), plain("×")),
        Cell(
            tinted(notation.word("label.batch-slope" if run.is_noisy else "label.slope"), "gradient"), slope
        ),
    )
    return Card(lane, "rule", cells, large_headings=True)


ALL = (step_count, equation, losses, rule)
