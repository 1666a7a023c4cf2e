"""The figures of a softmax: its regions, its confusion matrix, and its weights as images."""

import numpy as np

from gdviz.errors import GdvizError
from gdviz.export.figures.chart import DASHES, Chart
from gdviz.export.figures.models import draw_rows
from gdviz.export.figures.sheet import Sheet
from gdviz.graphics.scale import padded
from gdviz.graphics.tiles import tile_colors
from gdviz.narration.notation import as_text, class_look
from gdviz.narration.story import Story
from gdviz.panels.classes.weights import MOST_TILES, SIGNS
from gdviz.panels.models.rows import Rows


def fit(sheet: Sheet) -> None:
    if sheet.story.facts.features > 2:
        sheet.draws_rows = False
        return confusion(sheet)
    for chart in sheet.chart_for_each_run():
        (_regions if chart.story.facts.features == 2 else _curves)(chart)
        sheet.apply_window(chart)
    return None


def _regions(chart: Chart) -> None:
    run, rows = chart.story.run, Rows(chart.story.run)
    grid = np.meshgrid(*(np.linspace(*padded(column, 0.07), 300) for column in rows.x.T))
    scores = chart.story.facts.classes.scores(run.trace.position[-1], np.dstack(grid).reshape(-1, 2))
    for index, own in enumerate(scores.T):
        lead = (own - np.delete(scores, index, axis=1).max(axis=1)).reshape(grid[0].shape)
        if lead.max() > 0:
            chart.axes.contourf(
                *grid, lead, [0, np.inf], colors=[chart.theme[class_look(index)[0]]], alpha=0.2
            )
        if lead.min() < 0 < lead.max():
            chart.axes.contour(*grid, lead, [0], colors=[chart.theme["text"]], linewidths=1.2)
    draw_rows(chart, rows, rows.x)
    chart.axes.grid(False)
    chart.name_axes(*map(chart.notation.column, run.data.x_names))


def _curves(chart: Chart) -> None:
    """Each class's rows stand on a line of their own, under zero."""
    run, rows = chart.story.run, Rows(chart.story.run)
    x = np.linspace(*padded(rows.x, 0.03), 300)[:, None]
    draw_rows(chart, rows, np.column_stack([rows.x, -0.06 * (rows.y + 1)]))
    for index, own in enumerate(chart.story.facts.classes.probabilities(run.trace.position[-1], x).T):
        chart.axes.plot(x, own, color=chart.theme[class_look(index)[0]], lw=2.2, ls=DASHES[index % 4])
    chart.axes.set_yticks([0, 0.5, 1])
    chart.name_axes(chart.notation.column(run.data.x_names[0]), chart.notation.word("label.share"))


def _names(story: Story) -> list[str]:
    return [as_text(story.notation.class_value(index)) for index in range(story.facts.classes.count)]


def confusion(sheet: Sheet) -> None:
    story = sheet.story
    if not (story.has_data and story.facts.has_a_softmax):
        raise GdvizError("the confusion figure draws three classes or more. Use the scene softmax.")
    for chart in sheet.chart_for_each_run():
        matrix, theme, names = chart.story.facts.classes.confusion, chart.theme, _names(story)
        shares = np.where(matrix, 0.2 + 0.3 * np.sqrt(matrix / matrix.max()), 0) * (
            2 * np.eye(len(matrix)) - 1
        )
        chart.axes.imshow(tile_colors(shares.ravel(), theme, ("gradient", "residual")), aspect="auto")
        for (true, predicted), count in np.ndenumerate(matrix):
            if count:
                chart.axes.text(predicted, true, str(count), ha="center", va="center", color=theme["text"])
        chart.name_axes(*(story.notation.word(f"label.{key}-class") for key in ("predicted", "real")))
        is_long = sum(map(len, names)) > 6 * sheet.figure.get_figwidth()
        chart.axes.set_xticks(
            range(len(names)), names, rotation=30 * is_long, ha="right" if is_long else "center"
        )
        chart.axes.set_yticks(range(len(names)), names)
        chart.axes.grid(False)
    sheet.notes = [story.notation.word("label.held-out" if story.run.trace.held_out else "label.training")]


def weight_images(sheet: Sheet) -> None:
    story, images = sheet.story, sheet.story.facts.images
    weights = images.weights(story.run.trace.position[-1])[:MOST_TILES] / images.largest_weight(-1)
    for index, own in enumerate(weights):
        chart = sheet.chart(index, len(weights))
        chart.axes.imshow(tile_colors(own, sheet.theme, SIGNS))
        chart.axes.set(xticks=[], yticks=[])
        chart.axes.spines[:].set_visible(True)
        if not story.run.trace.hidden:
            chart.title(_names(story)[index])
    for role, sign in zip(SIGNS, ("positive", "negative"), strict=True):
        chart.axes.plot([], "s", ms=9, color=sheet.theme[role], label=chart.word(f"label.{sign}-weight"))
