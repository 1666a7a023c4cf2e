"""The figures of curves, classes and weights."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.export.figures.chart import MARKERS, Chart, dashes
from gdviz.export.figures.sheet import Sheet
from gdviz.graphics.scale import padded
from gdviz.narration.notation import as_text, class_look
from gdviz.narration.story import Story
from gdviz.optim.network import Network
from gdviz.panels.models.rows import Rows
from gdviz.phrases import Phrase, plain

_MOST_NAMES, _MOST_UNITS = 16, 8


def predicted(story: Story, x: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.clip(
            np.nan_to_num(story.run.problem.model.predict(story.run.trace.position[-1], x)), -1e100, 1e100
        )


def _look(chart: Chart, index: int) -> tuple[str, str, str]:
    """A class's colour, marker and name."""
    notation, (role, marker) = chart.notation, class_look(index)
    name = notation.class_name if notation.run.trace.outputs == 1 else notation.class_value
    return role, MARKERS[marker], as_text(name(index))


def draw_rows(chart: Chart, rows: Rows, points: Array) -> None:
    """Scatter the rows. Classes get their own markers, and held-out rows are hollow or diamonds."""
    notation = chart.notation
    size, held = float(np.clip(400 / len(rows.y) ** 0.6, 14, 60)), as_text(notation.word("label.held-out"))
    groups = [
        (~rows.is_held, "data", "o", as_text(notation.word("part.data")), True),
        (rows.is_held, "held-out", "D", held, True),
    ]
    if notation.run.problem.model.classifies:
        groups = [
            (
                (rows.y == value) & (rows.is_held == is_held),
                role,
                marker,
                name + f", {held}" * is_held
                if not is_held or notation.run.trace.outputs == 1 or not value
                else "",
                not is_held,
            )
            for is_held in (False, True)
            for value in range(len(notation.run.data.classes))
            for role, marker, name in [_look(chart, value)]
        ]
    for own, role, marker, name, is_filled in (group for group in groups if group[0].any()):
        color = chart.theme[role]
        face = [color] if is_filled else "none"
        chart.axes.scatter(
            points[own, 0],
            points[own, 1],
            s=size,
            marker=marker,
            facecolors=face,
            edgecolors=[color],
            label=name,
            zorder=3,
        )


def _probability(chart: Chart) -> Phrase:
    """An axis's name, which says of which class it is the probability."""
    return (*chart.notation.word("label.probability"), *plain("\n"), *chart.notation.class_name(1))


def curves(chart: Chart) -> None:
    story, notation, rows = chart.story, chart.notation, Rows(chart.story.run)
    data, x = story.run.data, np.linspace(*padded(rows.x, 0.012), 400)[:, None]
    draw_rows(chart, rows, np.column_stack([rows.x, rows.y]))
    for each in story.each:
        chart.run(
            each,
            np.column_stack([x, predicted(each, x)]),
            dots=False,
            linewidth=2.2,
            linestyle=dashes(each),
        )
    classifies = story.run.problem.model.classifies
    chart.axes.set(xlim=padded(rows.x, 0.04), ylim=padded(rows.y, 0.08 if classifies else 0.22))
    chart.name_axes(
        notation.column(data.x_names[0]),
        _probability(chart) if classifies else notation.column(data.y_name),
    )


def boundaries(chart: Chart) -> None:
    story, theme, rows = chart.story, chart.theme, Rows(chart.story.run)
    grid = np.meshgrid(*(np.linspace(*padded(column, 0.07), 200) for column in rows.x.T))
    for each in story.each:
        chances, color = predicted(each, np.dstack(grid)), theme[each.notation.role]
        if not story.compares:
            tints = LinearSegmentedColormap.from_list(
                "", [theme["data"], theme["background"], theme["positive"]]
            )
            chart.axes.contourf(
                *grid, chances, np.linspace(0, 1, 22), cmap=tints, alpha=0.34, antialiased=True
            )
        if chances.min() < 0.5 < chances.max():
            chart.axes.contour(*grid, chances, [0.5], colors=[color], linewidths=2.2, linestyles=dashes(each))
        chart.axes.plot(
            [],
            color=color,
            linestyle=dashes(each),
            label=chart.name_of(each) if story.compares else f"{as_text(chart.notation.prediction)} = ½",
        )
    if len(story.run.trace.hidden) == 1 and story.run.trace.hidden[0] <= _MOST_UNITS and not story.compares:
        _unit_lines(chart, grid)
    draw_rows(chart, rows, rows.x)
    chart.axes.grid(False)
    if np.ptp(rows.x, axis=0).max() < 1.3 * np.ptp(rows.x, axis=0).min():  # A ring has to look round.
        chart.axes.set_aspect("equal")
    first, second = map(chart.notation.column, story.run.data.x_names)
    chart.name_axes(first, second)


def _unit_lines(chart: Chart, grid: Sequence[Array]) -> None:
    """Where the sum of each hidden unit is zero."""
    network, color = chart.story.run.problem.model, chart.theme["muted"]
    assert isinstance(network, Network)
    inputs = network.inputs(np.dstack(grid).reshape(-1, 2))
    for sums in network.layers.forward(chart.story.run.trace.position[-1], inputs).sums[0].T:
        if sums.min() < 0 < sums.max():
            chart.axes.contour(
                *grid, sums.reshape(grid[0].shape), [0], colors=[color], linewidths=1, linestyles=":"
            )
    chart.axes.plot([], ":", color=color, label=chart.word("figure.unit-line"))


def chances_by_class(chart: Chart) -> None:
    """For more features than can be drawn: how the probabilities of each class's rows are spread."""
    story, bins = chart.story, np.linspace(0, 1, 21)
    chances = predicted(story, story.run.data.x)
    for value, role in enumerate(("data", "positive")):
        name, own = as_text(chart.notation.class_name(value)), chances[story.run.data.y == value]
        chart.axes.hist(own, bins.tolist(), color=chart.theme[role], alpha=0.65, label=name)
    chart.name_axes(_probability(chart), chart.notation.word("label.rows"))


def weights(sheet: Sheet) -> None:
    story, notation, chart = sheet.story, sheet.story.notation, sheet.chart()
    if not story.has_data or story.run.trace.hidden or story.facts.has_a_softmax:
        raise GdvizError(
            "the weights figure draws a model of one weighted sum, or those of the scene digits. Use "
            "--figure loss."
        )
    ends = [each.facts.last_weights for each in story.each]
    width, longest = 0.8 / len(ends), max(story.each, key=lambda each: len(each.facts.last_weights))
    for each, values in zip(story.each, ends, strict=True):
        places = np.arange(len(values)) + width * (each.index + 0.5) - 0.4
        chart.axes.bar(
            places, values, width, color=sheet.theme[each.notation.role], label=chart.name_of(each)
        )
    sizes = [size for values in ends if (size := np.abs(values).max())]
    if sizes and max(sizes) > 25 * min(sizes):
        chart.axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(min(sizes))))
    count = len(longest.facts.last_weights)
    shown = range(0, count, -(-count // _MOST_NAMES))
    chart.name_axes(
        plain(""),
        notation.word(
            "label.standard-weights" if story.run.problem.has_standard_weights else "label.weights"
        ),
    )
    names = [as_text(longest.notation.term(index)) for index in shown]
    is_long = sum(map(len, names)) > 7 * sheet.figure.get_figwidth()
    chart.axes.set_xticks(shown, names, rotation=30 * is_long, ha="right" if is_long else "center")
    sheet.apply_window(chart)
