"""The live numbers under the picture. Each has a slot of fixed width, so that nothing jiggles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from gdviz.narration import equations
from gdviz.panels.stage import RunView, Stage
from gdviz.phrases import Phrase, plain, tinted

WITH_THE_STEPS = ""
"""In place of a card's part."""


@dataclass(frozen=True)
class Cell:
    """A value that may change with the step, under a heading."""

    heading: Phrase
    value: Callable[[int], Phrase]
    live: bool = True


@dataclass(frozen=True)
class Card:
    """Cells that stay together, the run whose step they follow, and the part that reveals them."""

    run_view: RunView
    part: str
    cells: tuple[Cell, ...]
    heading: Phrase = ()
    large_headings: bool = False
    dims_with_its_trail: bool = False


Readout = Callable[[Stage], Iterator[Card]]


def _fixed(value: Phrase, heading: Phrase = ()) -> Cell:
    return Cell(heading, lambda _: value, live=False)


def _metric(run_view: RunView, heading: Phrase, role: str) -> Cell:
    return Cell(heading, lambda k: plain(run_view.notation.metric_format(run_view.run.trace.metric[k]), role))


def step_count(stage: Stage) -> Iterator[Card]:
    """The step; with batches also the epoch, and the rows seen where the runs keep pace by those."""
    run_view = stage.lead
    word, count, run = run_view.notation.word, run_view.notation.count, run_view.run
    if stage.story.study.by_rows:
        seen = Cell(word("label.rows-seen"), lambda k: count(int(run.trace.rows_seen[k - 1]) if k else 0))
        yield Card(run_view, "model", (seen,))
    else:
        yield Card(run_view, "model", (Cell(word("label.step"), count),))
    if run.is_noisy and not stage.story.compares:
        epoch = Cell(word("label.epoch"), lambda k: count(max(k - 1, 0) // run.batching.steps_an_epoch + 1))
        yield Card(run_view, "model", (epoch,))


def legend(stage: Stage) -> Iterator[Card]:
    """If there are several runs, a line with the step and their names."""
    if not stage.story.compares:
        return
    for card in step_count(stage):
        (cell,) = card.cells
        yield replace(
            card, cells=(_fixed((*tinted(cell.heading, "muted"), *plain(" "))), Cell((), cell.value))
        )
    yield from names(stage)


def chosen_settings(stage: Stage) -> Iterator[Card]:
    """They appear with the rule, or else with the first step."""
    for words in stage.chosen if stage.shows_numbers else ():
        yield Card(stage.lead, WITH_THE_STEPS, (_fixed(words),))


def names(stage: Stage) -> Iterator[Card]:
    """A line with each run's marker and name."""
    for each in stage.run_views if stage.story.compares else ():
        yield Card(each, "loss", (_fixed(each.notation.label),), dims_with_its_trail=True)


def metrics(stage: Stage) -> Iterator[Card]:
    """A line with each run's metric, for runs that move one after another."""
    name = stage.lead.notation.metric_name
    for each in stage.run_views:
        first = (*name, *plain(":   ", "loss")) if each is stage.run_views[0] else ()
        label = _fixed((*first, *each.notation.label, *plain(":  ", each.role)))
        yield Card(each, "loss", (label, _metric(each, (), "text")))


def _eta(run_view: RunView) -> Cell:
    notation, trace = run_view.notation, run_view.run.trace
    if trace.has_constant_eta:
        return _fixed(notation.eta, notation.rate)
    return Cell(
        notation.rate, lambda k: plain(notation.eta_format(trace.eta[k]) if k < trace.steps else "…", "eta")
    )


def rule(stage: Stage) -> Iterator[Card]:
    """The update rule: with this step's numbers where there is one run of one parameter."""
    run_view = stage.lead
    notation = run_view.notation
    run = run_view.run
    if run.is_recorded or "optimizer" in run.known_by:
        return
    if run.is_plain and run.coordinates.dimensions == 1 and not stage.story.compares:
        yield _worked(run_view)
        return
    if len(stage.run_views) <= 3:
        name = notation.word("label.rule") if run.is_plain else notation.trait("optimizer")
        # Of a longer rule only the step itself gets a card. The rest goes into the footer's note.
        lines = equations.rule_lines(notation) or [name]
        for line in lines if len(lines) < 3 else lines[-1:]:
            yield Card(
                run_view, "rule", (_fixed(line),), name if line is not name else notation.word("label.rule")
            )
    if not {"eta", "schedule"} & set(run.known_by):
        yield Card(run_view, "rule", (_eta(run_view),))


def worked_rules(stage: Stage) -> Iterator[Card]:
    """The update rule with its numbers, for each run."""
    for run_view in stage.run_views:
        card = _worked(run_view)
        name = run_view.notation.label if run_view.run.letter else run_view.notation.marker
        yield replace(card, cells=(_fixed((*name, *plain("  "))), *card.cells))


def _worked(run_view: RunView) -> Card:
    """The update of one parameter, with the numbers of the current step."""
    run, trace, notation = run_view.run, run_view.run.trace, run_view.notation

    def theta(offset: int) -> Callable[[int], Phrase]:
        number_format = notation.position_formats[0]
        return lambda k: plain(
            number_format(trace.position[k + offset, 0]) if k + offset <= trace.steps else "…", run_view.role
        )

    def slope(step: int) -> Phrase:
        if step == trace.steps and run.is_noisy:
            return plain("…", "gradient")
        value = trace.gradient[step] if step < trace.steps else run.slope(step)
        return plain(f"({notation.slope_format(value[0])})", "gradient")

    cells = (
        Cell(notation.new_theta, theta(1)),
        _fixed(plain(" = "), plain("=")),
        Cell(notation.at_step(notation.theta()), theta(0)),
        _fixed(plain(" − "), plain("−")),
        _eta(run_view),
        _fixed(plain(" × "), plain("×")),
        Cell(
            tinted(notation.word("label.batch-slope" if run.is_noisy else "label.slope"), "gradient"), slope
        ),
    )
    return Card(run_view, "rule", cells, large_headings=True)
