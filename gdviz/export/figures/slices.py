"""The figure of a training run: its path over a slice of its loss, beside its true loss."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from gdviz.errors import GdvizError
from gdviz.export.figures.sheet import Sheet


def path_over_a_slice(sheet: Sheet) -> None:
    """The slice's own heights along a lone path are drawn too, so that the gap shows."""
    story, theme, word = sheet.story, sheet.theme, sheet.story.notation.word
    if not story.run.problem.recording:
        raise GdvizError("the slice figure draws a training run. Use the scene landscape.")
    count = 1 + story.facts.has_one_loss
    if story.facts.has_one_loss:
        chart, plane = sheet.chart(0, 2), story.run.problem.recording.slice
        grid = np.linspace(plane.window[0], plane.window[1], len(plane.heights)).T
        shares = np.minimum(chart.bounds.share(plane.heights.T), 1)
        colors = LinearSegmentedColormap.from_list("", [theme["valley"], theme["rim"]])
        chart.axes.contourf(*grid, np.sqrt(np.maximum(shares, 0)), np.linspace(0, 1, 15), cmap=colors)
        for each in story.each:
            chart.run(each, each.run.trace.position, dots=False)
        chart.mark(np.array([each.run.trace.position[0] for each in story.each]), "start", "o", 7)
        chart.axes.grid(False)
        chart.name_axes(*map(story.notation.axis_name, (0, 1)))
        chart.title(chart.word("figure.slice"))
        sheet.apply_window(chart)
        sheet.notes = [word("figure.level-curves", name=story.notation.metric_name), word("note.two-scales")]
    chart = sheet.chart(count - 1, count)
    for each in story.each:
        chart.run(
            each, np.column_stack([np.arange(each.run.trace.steps + 1), each.run.trace.loss]), dots=False
        )
    if not story.compares:
        under = story.run.objective.values(story.run.trace.position)
        chart.axes.plot(under, ":", color=theme["text"], label=chart.word("label.on-the-slice"))
    losses = np.concatenate([each.run.trace.loss for each in story.each])
    if losses.min() > 0 and losses.max() > 20 * story.run.trace.loss[0]:
        chart.axes.set_yscale("log")
    chart.name_axes(word("label.step"), story.notation.metric_name)
    chart.title(chart.word("label.true-loss"))
