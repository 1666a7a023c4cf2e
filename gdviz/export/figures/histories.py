"""Figures of the loss, step by step."""

import numpy as np
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.export.figures.chart import Chart
from gdviz.export.figures.sheet import Sheet
from gdviz.graphics.scale import needs_logarithm
from gdviz.languages.numbers import brief
from gdviz.narration.story import Story
from gdviz.phrases import plain

_MOST_DOTS = 60


def loss_by_step(sheet: Sheet) -> None:
    for chart in sheet.chart_for_each_run() if sheet.story.facts.losses_differ else [sheet.chart()]:
        _losses(chart)
        sheet.apply_window(chart)


def _along(story: Story) -> Array:
    trace = story.run.trace
    return np.append(0.0, trace.rows_seen) if story.study.by_rows else np.arange(trace.steps + 1.0)


def _losses(chart: Chart) -> None:
    story, axes, word = chart.story, chart.axes, chart.notation.word
    series = [each.run.trace.metric for each in chart.stories]
    for each, values in zip(chart.stories, series, strict=True):
        style = {"drawstyle": "steps-post"} if story.study.by_rows else {}
        style |= {"linestyle": "solid"} if story.run.trace.held_out else {}
        points, is_few = np.column_stack([_along(each), values]), len(values) <= _MOST_DOTS + 1
        chart.run(each, points, dots=is_few, **style, **{} if is_few else _thin_if_noisy(each))
    for each in chart.stories if story.run.trace.metric_name == story.run.trace.loss_name else ():
        if len(losses := np.minimum(each.facts.held_out_losses, 1e300)):
            color = chart.theme[each.notation.role if len(chart.stories) > 1 else "held-out"]
            key = color if len(chart.stories) == 1 else chart.theme["muted"]
            axes.plot(_along(each), losses, "--", color=color)
            axes.plot([], "--", color=key, label=chart.word("label.held-out"))
            series.append(losses)
    across = word("label.rows-seen" if story.study.by_rows else "label.step")
    axes.xaxis.set_major_locator(
        MaxNLocator(4 if story.steps > 9999 else "auto", integer=True, steps=[1, 2, 5, 10])
    )
    if story.run.trace.held_out and story.steps > 100:  # The held-out loss turns early.
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
        axes.set_xlim(left=0)
        across = word("label.log-scale", name=across)
    name, lowest, highest = chart.notation.metric_name, min(map(np.min, series)), max(map(np.max, series))
    if _jitters_at_the_bottom(chart):
        chart.name_axes(across)
        _scale_above_the_minimum(chart, series)
        return
    if needs_logarithm(series):
        name = word("label.log-scale", name=name)
        # matplotlib's logarithmic axes overflow near the largest number.
        axes.set_ylim(max(lowest, 1e-9 * series[0][0], 1e-200) / 2, 2 * min(highest, 1e100))
        axes.set_yscale("log")
    elif lowest >= 0:
        axes.set_ylim(bottom=0)
    chart.name_axes(across, name)


def _thin_if_noisy(story: Story) -> dict[str, float]:
    """Calmer runs lie over those that jitter more."""
    batching = story.run.batching
    return {"linewidth": 0.7, "zorder": 2 + 0.5 * batching.size / batching.rows} if story.run.is_noisy else {}


def _jitters_at_the_bottom(chart: Chart) -> bool:
    """Then an ordinary axis would show an L, and nothing of the jitter."""
    run, facts = chart.story.run, chart.story.facts
    if not run.objective.optima or run.trace.held_out or facts.has_another_metric or not facts.has_one_loss:
        return False
    gaps = [each.run.trace.loss - run.objective.least for each in chart.stories if each.run.is_noisy]
    return facts.none_diverges and any(0 < np.median(gap[len(gap) // 2 :]) < gap[0] / 50 for gap in gaps)


def _scale_above_the_minimum(chart: Chart, series: list[Array]) -> None:
    """The logarithm of how far the loss is above its least value."""
    least, axes, mark = chart.story.run.objective.least, chart.axes, chart.story.language.decimal_mark
    top = max(values.max() for values in series) - least
    floor = max(min(np.quantile(values - least, 0.02) for values in series), 1e-9 * top)
    low, high = np.floor(np.log10(floor)), np.log10(2 * top)
    axes.set_ylim(least + 10**low, least + 10**high)
    axes.set_yscale(
        "function",
        functions=(lambda y: np.log10(np.maximum(y - least, 10 ** (low - 1))), lambda y: least + 10**y),
    )
    powers = np.arange(low, high, 1 + (high - low) // 7)
    axes.yaxis.set_major_locator(FixedLocator((least + 10**powers).tolist()))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"+{brief(y - least, mark, 1)}"))
    notation = chart.notation
    name = chart.word("figure.above", name=notation.metric_name, least=plain(notation.loss_format(least)))
    axes.set_ylabel(name, color=chart.theme["text"])


def batch_losses(sheet: Sheet) -> None:
    """The loss that each step saw on its batch, beside that of all rows."""
    if not sheet.story.facts.any_is_noisy:
        raise GdvizError("the batch-loss figure needs batches. Add --batch-size, as in --batch-size 32.")
    charts = sheet.chart_for_each_run()
    for chart in charts:
        story, trace = chart.story, chart.story.run.trace
        along, size = _along(story), chart.notation.count(story.run.batching.size)
        is_alone, word = len(charts) == 1, chart.notation.word
        on_batches = chart.word("figure.on-a-batch-of" if is_alone else "figure.on-a-batch", size=size)
        points = np.column_stack([along[:-1], trace.batch_loss])
        chart.run(story, points, dots=False, label=on_batches, linewidth=0.6, color=chart.theme["gradient"])
        on_all = chart.word("figure.on-all-rows")
        chart.run(
            story,
            np.column_stack([along, trace.loss]),
            dots=False,
            label=on_all,
            linestyle="solid",
            color=chart.theme["loss"],
        )
        chart.axes.xaxis.set_major_locator(
            MaxNLocator(4 if story.steps > 9999 else "auto", integer=True, steps=[1, 2, 5, 10])
        )
        across = word("label.rows-seen" if story.study.by_rows else "label.step")
        chart.name_axes(across, chart.notation.loss_name(trace.loss_name))
    for chart in charts:
        # The jitter is the subject, so the first fall may begin above the chart.
        peers = [chart] if sheet.story.facts.losses_differ else charts
        traces = [each.story.run.trace for each in peers]
        late = max(trace.batch_loss[trace.steps // 2 :].max(initial=0) for trace in traces)
        first = max(trace.loss[0] for trace in traces)
        chart.axes.set_ylim(0, min(1.05 * max(late, min(first, 2 * late)), 1e100) or 1)
        sheet.apply_window(chart)
