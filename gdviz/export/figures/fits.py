"""Figures of a model with its data."""

from itertools import product
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.export.figures import classes, models
from gdviz.export.figures.chart import DASHES, MARKERS, Chart, dashes
from gdviz.export.figures.landscapes import path_on
from gdviz.export.figures.sheet import Sheet
from gdviz.graphics.scale import padded
from gdviz.narration import equations
from gdviz.narration.notation import as_text
from gdviz.narration.story import Story
from gdviz.panels.fit.rows import drawn_rows
from gdviz.phrases import joined, plain


def _check_for_data(sheet: Sheet) -> None:
    if not sheet.story.has_data:
        raise GdvizError("a function has no data to fit. Use --figure loss, path or parabola.")
    sheet.draws_rows = True


def fit(sheet: Sheet) -> None:
    """A line, a plane, a curve or a boundary through the data; with more features, the predictions."""
    _check_for_data(sheet)
    story, model = sheet.story, sheet.story.run.problem.model
    if story.facts.has_a_softmax:
        return classes.fit(sheet)
    if story.run.trace.outputs > 1:
        raise GdvizError("the fit figure draws one output. Use --figure loss.")
    is_straight = all(run.trace.degree == 1 and run.trace.model == "linear" for run in story.study.runs)
    has_a_plane = is_straight and model.features == 2 and not story.compares
    chart = sheet.chart(int(has_a_plane), 1 + has_a_plane)
    if model.features == 1 and (story.run.trace.held_out or not is_straight):
        models.curves(chart)
    elif model.classifies:
        (models.boundaries if model.features == 2 else models.chances_by_class)(chart)
    else:
        (_lines if model.features == 1 else _predictions)(chart)
    sheet.apply_window(chart)
    if has_a_plane:
        _planes(sheet.chart(0, 2, is_3d=True))


def path_and_fit(sheet: Sheet) -> None:
    _check_for_data(sheet)
    story = sheet.story
    if not (story.facts.is_a_plain_fit and story.facts.has_one_loss):
        raise GdvizError("the path-and-fit figure draws one loss of a line or a plane. Use --figure fit.")
    path_on(sheet, sheet.chart(0, 2))
    if story.facts.features == 2:
        _planes(sheet.chart(1, 2, is_3d=True))
    else:
        _lines(sheet.chart(1, 2), is_named=not story.compares)


def _dot_size(y: Array) -> float:
    return float(np.clip(400 / len(y) ** 0.6, 12, 60))


def _data(chart: Chart, heights: Array) -> Array:
    """The rows of one feature, on axes that also hold some heights. It gives the ends of the x axis."""
    data, notation = chart.story.run.data, chart.notation
    x, y, _ = drawn_rows(data)
    order, name = 3 if len(y) < 30 else 1.5, chart.word("part.data")
    chart.axes.scatter(x[:, 0], y, _dot_size(y), color=chart.theme["data"], zorder=order, label=name)
    # A line without an intercept turns about the origin, which is shown if it is near.
    origin = [0.0] * bool(chart.story.run.coordinates.intercept == "none" and np.abs(x).min() <= np.ptp(x))
    ends = padded(np.append(x, origin), 0.05)
    chart.axes.set(xlim=ends, ylim=padded(np.concatenate([y, heights, origin]), 0.1))
    if not (x % 1).any():
        chart.axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    chart.name_axes(notation.column(data.x_names[0]), notation.column(data.y_name))
    return np.array(ends)[:, None]


def _residuals(chart: Chart, position: Array) -> None:
    x, y, _ = drawn_rows(chart.story.run.data)
    feet = chart.story.run.problem.model.predict(position, x)
    lines = np.stack([np.column_stack([x, y]), np.column_stack([x, feet])], 1)
    color, width = chart.theme["residual"], 1.2 if len(y) < 60 else 0.5
    chart.axes.add_collection(LineCollection(list(lines), color=color, linewidth=width, zorder=1.2))


def _equation(story: Story) -> str:
    return as_text(joined(equations.fitted_terms(story.notation, story.run.trace.steps), " "))


def _lines(chart: Chart, *, is_named: bool = True) -> None:
    run = chart.story.run
    x = drawn_rows(run.data).x
    # A run that has blown up is left off the chart, and one that is merely far off is not.
    near = [each for each in chart.stories if not each.facts.diverges]
    heights = [run.problem.model.predict(run.goal, x), *(models.predicted(each, x) for each in near)]
    ends = _data(chart, np.concatenate(heights))
    for each in chart.stories:
        line = np.column_stack([ends, models.predicted(each, ends)])
        name = f"{as_text(each.notation.label)[2:]}: " if each.compares else ""
        step = (
            ""
            if each.facts.arrives
            else f" ({chart.word('label.step')} {as_text(each.notation.count(each.run.trace.steps))})"
        )
        label = name + _equation(each) + step if is_named else None
        chart.run(each, line, dots=False, linewidth=2.5, linestyle=dashes(each), label=label)
    if len(chart.stories) == 1:
        _residuals(chart, run.trace.position[-1])


def _predictions(chart: Chart) -> None:
    run, notation = chart.story.run, chart.notation
    (x, y, _), target = drawn_rows(run.data), notation.column(run.data.y_name)
    limits = padded(np.append(y, run.problem.model.predict(run.goal, x)), 0.1)
    chart.axes.plot(limits, limits, color=chart.theme["axis"], label=f"y = {as_text(notation.prediction)}")
    for each in chart.stories:
        color = chart.theme[each.notation.role if each.compares else "data"]
        points = np.column_stack([models.predicted(each, x), y])
        label = chart.name_of(each) if each.compares else chart.word("part.data")
        chart.run(each, points, linestyle="", markersize=_dot_size(y) ** 0.5, color=color, label=label)
    chart.axes.set(xlim=limits, ylim=limits)
    chart.name_axes(notation.word("label.predicted", name=target), target)


def _planes(chart: Chart) -> None:
    data, theme, axes = chart.story.run.data, chart.theme, chart.axes
    x, y, _ = drawn_rows(data)
    corners = np.array(list(product(*(padded(column, 0.04) for column in x.T))))[[0, 1, 3, 2, 0]]
    for each in chart.stories:
        heights, color = models.predicted(each, corners), theme[each.notation.role]
        label = None if each.compares else _equation(each)
        axes.plot(*corners.T, heights, color=color, label=label, axlim_clip=True)
        grid = (values[[0, 1, 3, 2]].reshape(2, 2) for values in (*corners.T, heights))
        axes.plot_surface(*grid, color=color, alpha=0.2, shade=False, axlim_clip=True)  # type: ignore[attr-defined]
    is_above = y >= models.predicted(chart.story, x)
    for own, alpha in ((~is_above, 0.4), (is_above, 1.0)):  # Those under the plane are seen through it.
        axes.plot(
            *x[own].T, y[own], "o", ms=0.7 * _dot_size(y) ** 0.5, mew=0, color=theme["data"], alpha=alpha
        )
    best = chart.story.run.problem.model.predict(chart.story.run.goal, corners)
    axes.set(zlim=padded(np.append(y, best), 0.04))
    for letter in "xyz":
        axis = getattr(axes, f"{letter}axis")
        axis.set_pane_color((*theme["grid"], 0.35))
        axis.line.set_color(theme["axis"])
        axis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axis.set_tick_params(pad=0, labelsize=11)
        axis.labelpad = -2
    axes.grid(False)
    axes.view_init(16, -62)  # type: ignore[attr-defined]
    axes.set_box_aspect((1, 1, 0.95), zoom=0.86)  # type: ignore[arg-type, call-arg]
    chart.name_axes(*map(chart.notation.column, (*data.x_names, data.y_name)))


def candidates(sheet: Sheet) -> None:
    """Several lines, each named by its parameters and its loss."""
    _check_for_data(sheet)
    story = sheet.story
    if not all(each.facts.is_a_plain_fit for each in story.each):
        raise GdvizError("the candidates figure draws straight fits with no penalty. Use --figure fit.")
    if story.facts.losses_differ:
        fits = [(each, each.run.objective.minimum) for each in story.each]
    elif story.compares:
        fits = [(each, each.run.trace.position[0]) for each in story.each]
    else:
        fits = [(story, position) for position in story.facts.candidates.compared]
    chart, (x, y, _) = sheet.chart(), drawn_rows(story.run.data)
    heights = [each.run.problem.model.predict(position, x) for each, position in fits]
    if is_a_line := story.facts.features == 1:
        ends = _data(chart, np.concatenate(heights))
    else:
        limits, target = (
            padded(np.concatenate([y, *heights]), 0.05),
            chart.notation.column(story.run.data.y_name),
        )
        chart.axes.plot(
            limits, limits, color=chart.theme["axis"], label=f"y = {as_text(chart.notation.prediction)}"
        )
        chart.name_axes(chart.notation.word("label.predicted", name=target), target)
    for index, (each, position) in enumerate(fits):
        notation, model = each.notation, each.run.problem.model
        theta = notation.vector(
            [notation.number(value)[0].text for value in model.descended(model.theta(position))]
        )
        loss = notation.number(each.run.objective.value(position))
        name = notation.symbol_or_name(each.run.trace.loss_name)
        label = as_text(
            (*notation.theta(), *plain(" = "), *theta, *plain(":  "), *name, *plain(" = "), *loss)
        )
        style: dict[str, Any] = {
            "color": chart.theme[f"run-{index}" if index else "parameter"],
            "label": label,
        }
        if is_a_line:
            chart.axes.plot(ends, model.predict(position, ends), lw=2.3, ls=DASHES[index], **style)
        else:
            chart.axes.plot(heights[index], y, MARKERS[index], ms=0.8 * _dot_size(y) ** 0.5, **style)
    if is_a_line and len(y) <= 30 and not story.facts.losses_differ:
        _residuals(chart, fits[0][1])
        chart.axes.collections[-1].set_label(chart.word("figure.residuals"))
    sheet.apply_window(chart)
