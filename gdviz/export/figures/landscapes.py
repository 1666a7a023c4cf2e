"""Figures of the loss as a curve or as a map, with steps, tangents and gradients on it."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.experiments.run import Run
from gdviz.export.figures.chart import Chart
from gdviz.export.figures.sheet import Sheet
from gdviz.graphics.level_sets import LevelSets, profile
from gdviz.graphics.scale import padded
from gdviz.graphics.trajectory import stays_in_picture
from gdviz.narration.notation import as_text
from gdviz.narration.story import Story
from gdviz.optim.local_minima import grid_over
from gdviz.phrases import plain

_MOST_DOTS, _LEVELS, _NUMBERED_STEPS = 200, 10, 4
_MOST_IN_ONE_LINE = 50_000
BY_DIMENSIONS = {1: "parabola", 2: "path"}


def _check_dimensions(story: Story, count: int, kind: str) -> None:
    is_open = count == 1 and story.has_data and not story.framing.is_a_bowl
    if is_open or any(run.trace.degree > 1 for run in story.study.runs):
        raise GdvizError(f"the {kind} figure cannot draw the loss of these models. Use --figure loss or fit.")
    if (has := story.run.coordinates.dimensions) != count:
        other = BY_DIMENSIONS.get(has, "loss")
        needed = "one parameter" if count == 1 else "two parameters"
        raise GdvizError(
            f"the {kind} figure draws {needed}, and this run descends {has}. Use --figure {other}."
        )


def _share_a_landscape(story: Story) -> bool:
    return story.facts.has_one_loss and "scale" not in story.run.known_by


def _steps(sheet: Sheet, chart: Chart, columns: slice) -> None:
    """Every recorded step of each run, as far as the edge of the picture."""
    starts, escapes = [], []
    for each in chart.stories:
        run = each.run
        recorded = np.column_stack([run.trace.position, run.trace.loss])[:, columns]
        starts.append(recorded[0])
        for stay in stays_in_picture(run, chart.bounds):
            points = recorded[stay.first : stay.last_inside + 1]
            has_dots = len(points) <= _MOST_DOTS and "optimizer" not in run.known_by
            if len(points) > _MOST_IN_ONE_LINE and run.is_noisy:
                _cloud(chart, each, points)
            else:
                chart.run(each, points, dots=has_dots, **_line_style(run, points))
            if not (stay.escapes or run.is_noisy or each.facts.arrives) and run.trace.steps:
                chart.mark(
                    points[-1], "end", "s", 10, fillstyle="none", color=chart.theme[each.notation.role]
                )
            if stay.escapes:
                escapes.append(stay.points[-1, columns])
                chart.run(each, np.array([points[-1], escapes[-1]]), dots=False, label=None, linestyle="--")
    chart.mark(np.array(starts), "start", "o", 11, fillstyle="none")
    _minima(chart, columns)
    if escapes and sheet.window is None:
        chart.mark(np.array(escapes), "escaped", "^", clip_on=False)


def _line_style(run: Run, points: Array) -> dict[str, float]:
    """The further a run travels, the further back its line lies. Many steps in batches make it finer."""
    length = float(np.abs(np.diff(points, axis=0)).sum())
    width = float(np.clip(12 / len(points) ** 0.33, 0.2, 1.5)) if run.is_noisy else 1.5
    return {"zorder": 2.9 - float(np.log1p(min(length, 1e100))) / 300, "linewidth": width}


def _cloud(chart: Chart, story: Story, points: Array) -> None:
    """In faint pieces, which are darkest where the run spends most of its steps. One line would be a blot."""
    pieces = [points[first : first + 51] for first in range(0, len(points), 50)]
    color, alpha = chart.theme[story.notation.role], max(3000 / len(points), 0.01)
    chart.axes.add_collection(LineCollection(pieces, colors=[color], alpha=alpha, lw=0.35, rasterized=True))
    chart.run(story, points[:_MOST_DOTS], dots=False, linewidth=0.4, zorder=2.1)


def _minima(chart: Chart, columns: slice) -> None:
    objective = chart.story.run.objective
    if floors := objective.optima or objective.local_minima:
        marked = np.column_stack([floors, objective.values(np.array(floors))])[:, columns]
        chart.mark(marked, "minimum" if objective.optima else "local-minimum", "x")


# One parameter


def _curve(sheet: Sheet, chart: Chart) -> Array:
    bounds, objective, sheet.shows_theta = chart.bounds, chart.story.run.objective, True
    curve, low, high = profile(objective, bounds), bounds.low, bounds.high
    ends = padded(curve[:, 0], 0.09)
    if sheet.window is not None:
        ends = tuple(sheet.window[0])
        thetas = np.linspace(ends[0], ends[1], 300)
        curve = np.column_stack([thetas, objective.values(thetas[:, None])])
        low, high = curve[:, 1].min(), curve[:, 1].max()
    chart.axes.plot(*curve.T, color=chart.theme["loss"], linewidth=2.5)
    if bounds.knee is not None:
        chart.axes.set_yscale("asinh", linear_width=bounds.knee)
    chart.axes.set(xlim=ends, ylim=(low - 0.08 * (bounds.knee or high - low), high))
    chart.name_axes(chart.notation.axis_name(0), chart.notation.named_loss())
    sheet.apply_window(chart)
    return curve


def parabola(sheet: Sheet) -> None:
    """Runs that would hide each other's steps get a curve each, on one scale."""
    story = sheet.story
    _check_dimensions(story, 1, "parabola")
    is_apart = story.run.known_by != ("start",)
    charts = sheet.chart_for_each_run() if is_apart else [sheet.chart()]
    for chart in charts:
        if _share_a_landscape(story):
            chart.bounds = chart.bounds_of(story.each)
        curve = _curve(sheet, chart)
        _steps(sheet, chart, slice(None))
        if len(charts) <= 3 and len(chart.stories) == 1:
            _number_the_steps(chart, np.ptp(curve[:, 0]))
        if _share_a_landscape(story) and len(charts) != 5:  # Five leave a gap in the last row.
            chart.axes.label_outer()


def _number_the_steps(chart: Chart, width: float) -> None:
    """While they lie far enough apart."""
    trace, height = chart.story.run.trace, chart.bounds.high - chart.bounds.low
    points = np.column_stack([trace.position, trace.loss])[: _NUMBERED_STEPS + 1]
    for step, point in enumerate(points):
        gaps = np.abs((points[:step] - point) / (width, height)).max(axis=1)
        if (gaps < 0.06).any() or point[1] > chart.bounds.high:
            return
        # Inside the curve there is room, unless the steps jump across it.
        side = np.sign(chart.story.run.slope(step)[0]) * (1 if chart.story.facts.jumps else -1)
        name = str(step) if step else f"{chart.word('label.step')} 0"
        chart.write(name, point, (1.1 * side, -0.9 if chart.story.facts.jumps else 0.5), "muted")


def tangents(sheet: Sheet) -> None:
    """Each run's start, with its tangent and its first step."""
    _check_dimensions(sheet.story, 1, "tangents")
    if not _share_a_landscape(sheet.story):
        raise GdvizError("the tangents figure draws one loss. Use --figure parabola.")
    curve = _curve(sheet, chart := sheet.chart())
    width, height = np.ptp(curve[:, 0]), np.ptp(chart.axes.get_ylim())
    for each in chart.stories:
        run, notation = each.run, each.notation
        point, slope = np.append(run.trace.position[0], run.trace.loss[0]), run.slope(0)[0]
        reach = np.array([1, slope]) * 0.3 / np.hypot(1.6 / width, slope / height)
        tangent = np.array([point - reach, point + reach])
        chart.axes.plot(*tangent.T, color=chart.theme["gradient"], lw=2, label=chart.word("figure.tangent"))
        chart.run(each, point[None], markersize=9, linestyle="", label=None, zorder=4)
        inward = -1 if slope > 0 else 1
        value = plain(notation.slope_format(slope))
        where = as_text((*notation.theta(), *plain(" = "), *notation.rough_point(point[:1])))
        text = (
            f"{run.letter + ': ' if run.letter else ''}{where}\n{chart.word('label.slope-is', value=value)}"
        )
        chart.write(text, point, (1.6 * inward, 1.4), notation.role, multialignment="left")
        if run.trace.steps:
            chart.arrow(point, np.append(run.trace.position[1], point[1]), "eta")
            step = f"{chart.word('figure.first-step')} ({as_text(notation.trait('eta'))})"
            chart.axes.plot([], "-", marker=">", color=chart.theme["eta"], label=step)
    _minima(chart, slice(None))


# Two parameters


def _window_round(points: Array, chart: Chart, shape: float) -> Array:
    """Its corners. Both axes get one scale, unless the points would then be a thin streak."""
    middle, extents = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    extents = np.where(extents > 0, extents, extents.max() or np.abs(middle).max() or 1.0)
    curvatures = chart.story.run.objective.curvatures
    is_a_valley = curvatures is not None and np.max(curvatures) > 400 * np.min(curvatures)
    if not is_a_valley and (curvatures is not None or extents.max() < 6 * extents.min()):
        extents = np.array([shape, 1.0]) * max(extents[0] / shape, extents[1])
        chart.axes.set_aspect("equal")
    return np.array([middle - 0.6 * extents, middle + 0.6 * extents])


def _map(sheet: Sheet, chart: Chart, subject: Array, *, is_a_close_up: bool = False) -> Array:
    """Level curves, in the window that was asked for, or a function's own, or one round `subject`."""
    run, bounds, theme, axes = chart.story.run, chart.bounds, chart.theme, chart.axes
    if sheet.window is not None:
        window = np.resize(sheet.window, (2, 2)).T
    elif bounds.window is not None and not is_a_close_up:
        window = bounds.window
    else:
        window = _window_round(subject, chart, sheet.shape_of_a_chart)
    colors = LinearSegmentedColormap.from_list("", [theme["valley"], theme["rim"]])
    shades, edge = colors(np.linspace(0, 0.6, _LEVELS)), (*theme["mesh"], 0.35)
    if bounds.window is None:
        inside = np.clip(run.objective.minimum, *window)
        corners = grid_over(window, 2).reshape(-1, 2)
        ends = np.sqrt(
            np.maximum(run.objective.values(np.vstack([inside, corners])) - run.objective.least, 0)
        )
        levels = run.objective.least + np.linspace(ends.min(), 1.02 * ends.max(), _LEVELS + 1)[1:] ** 2
        rings = LevelSets(run.problem.loss, levels[-1]).curves(levels)[..., :2]
        for ring, shade in zip(rings[::-1], shades[::-1], strict=True):
            axes.fill(*ring.T, facecolor=shade, edgecolor=edge, linewidth=0.8)
    else:
        grid = grid_over(window, 240)
        heights = (*np.moveaxis(grid, -1, 0), np.clip(bounds.share(run.objective.values(grid)), 0, 1))
        levels = np.linspace(0, 1, _LEVELS + 1) ** (2 if run.objective.curvatures is not None else 1)
        axes.contourf(*heights, levels, colors=shades)
        axes.contour(*heights, levels[1:-1], colors=[edge], linewidths=0.8)
    axes.set(xlim=window[:, 0], ylim=window[:, 1])
    axes.grid(False)
    key = chart.word("figure.level-curves", name=chart.notation.loss_name(run.trace.loss_name))
    sheet.notes = [plain(key)]
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    chart.name_axes(chart.notation.axis_name(0), chart.notation.axis_name(1))
    sheet.shows_theta = "scale" not in run.known_by
    return np.asarray(window)


def path_on(sheet: Sheet, chart: Chart) -> None:
    _check_dimensions(sheet.story, 2, "path")
    ways = [
        each.run.trace.position[stay.first : stay.last_inside + 1]
        for each in chart.stories
        for stay in stays_in_picture(each.run, chart.bounds)
    ]
    goal, start = chart.story.run.goal, chart.story.run.trace.position[0]
    _map(sheet, chart, np.vstack([*ways, goal + 0.25 * (goal - start)]))
    _steps(sheet, chart, slice(2))


def path(sheet: Sheet) -> None:
    """Runs that end by jittering get a close-up too."""
    if not _share_a_landscape(sheet.story):
        for chart in sheet.chart_for_each_run():
            path_on(sheet, chart)
        return
    late = _jitter(sheet.story) if sheet.window is None else None
    path_on(sheet, whole := sheet.chart(0, 1 if late is None else 2))
    if late is None:
        return
    close = sheet.chart(1, 2)
    corner, other = _map(sheet, close, late, is_a_close_up=True)
    _steps(sheet, close, slice(2))
    close.title(close.word("figure.close-up"))
    whole.title(whole.word("figure.whole-path"))
    frame = Rectangle(corner, *(other - corner), fill=False, edgecolor=whole.theme["text"], zorder=4)
    whole.axes.add_patch(frame)


def _jitter(story: Story) -> Array | None:
    """The minimum and the later steps of the runs in batches, if those are too close to it to be seen."""
    if story.run.coordinates.dimensions != 2 or not story.framing.is_a_bowl:
        return None
    goal, runs = (
        story.run.goal,
        [each.run for each in story.each if each.run.is_noisy and not each.facts.diverges],
    )
    late = np.vstack([goal, *(run.trace.position[run.trace.steps // 3 :] for run in runs)])
    way = np.abs(story.run.trace.position[0] - goal).max()
    return late if 0 < np.ptp(late, axis=0).max() < 0.35 * way else None


def gradient(sheet: Sheet) -> None:
    """At the start: the two partial derivatives, the gradient that they make, and the way down."""
    _check_dimensions(sheet.story, 2, "gradient")
    chart = sheet.chart(stories=sheet.story.each[:1])
    run, notation = chart.story.run, chart.notation
    start, slope = run.trace.position[0], run.slope(0)
    if not slope.any():
        raise GdvizError("the gradient is zero at this start, so it has no direction. Give another --start.")
    arrow = slope * 0.45 * (np.linalg.norm(start - run.goal) or 1.0) / np.linalg.norm(slope)
    _map(sheet, chart, np.array([start + 1.35 * arrow, start - arrow, run.goal]), is_a_close_up=True)
    for axis, side in enumerate(np.diag(arrow)):
        chart.arrow(start, start + side, "gradient", lw=1.1, linestyle=":")
        away = np.sign(arrow) * ((1, -1), (-1, 1))[axis]
        name = as_text((*notation.partial(axis), *plain(f" = {notation.slope_format(slope[axis])}")))
        chart.write(
            name,
            start + side * (0.15, 0.8)[axis],
            tuple(away * (1, 1) if axis == 0 else (away[0], 0)),
            "gradient",
        )
    chart.arrow(start, start + arrow, "gradient", lw=2, linestyle="--")
    chart.arrow(start, start - arrow, "gradient", lw=3.2)
    value = notation.vector(list(map(notation.slope_format, slope)))
    uphill = as_text((*notation.gradient_name, *plain(" = "), *value))
    for dashes, label in (("--", uphill), ("-", chart.word("label.downhill"))):
        chart.axes.plot([], dashes, lw=2.4, color=chart.theme["gradient"], label=label)
    chart.mark(start, "start", "o", 7)
    if chart.axes.get_aspect() != 1:  # The arrows then do not look square to the level curves.
        chart.title(chart.word("note.two-scales"), "muted")
    _minima(chart, slice(2))
