"""The kinds of figure. `models` has those of curves, classes and weights."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from gdviz.config.catalog import SceneInfo
from gdviz.errors import GdvizError
from gdviz.export.figures import models
from gdviz.export.figures.sheet import Sheet
from gdviz.graphics.level_sets import LevelSets, profile
from gdviz.graphics.scale import needs_logarithm, padded
from gdviz.graphics.trajectory import stays_in_picture
from gdviz.narration.notation import as_text
from gdviz.narration.story import Story
from gdviz.optim.local_minima import grid_over
from gdviz.panels.fit.rows import drawn_rows
from gdviz.phrases import plain

_MOST_DOTS, _MOST_POINTS, _LEVELS = 60, 4000, 10
_BY_DIMENSIONS = {1: "parabola", 2: "path"}


def usual_kind(story: Story, scene: SceneInfo) -> str:
    if scene.figure:
        return "weights" if scene.is_about("l2") and story.facts.features > 1 else scene.figure
    if not story.facts.has_one_loss or story.run.trace.degree > 1:
        return "loss"
    return _BY_DIMENSIONS.get(story.run.coordinates.dimensions, "loss")


def loss_by_step(sheet: Sheet) -> None:
    story, axes, word = sheet.story, sheet.axes, sheet.notation.word
    by_rows = story.study.by_rows
    for each in story.each:
        trace = each.run.trace
        along = np.append(0, trace.rows_seen) if by_rows else np.arange(trace.steps + 1)
        style = {"drawstyle": "steps-post"} if by_rows else {}
        sheet.run(
            each, np.column_stack([along, trace.metric]), dots=trace.steps <= _MOST_DOTS, named=True, **style
        )
    name = sheet.notation.metric_name
    series = [run.trace.metric for run in story.study.runs]
    for each in story.each if story.run.trace.metric_name == story.run.trace.loss_name else ():
        if len(losses := np.minimum(each.facts.held_out_losses, 1e300)):
            along = np.append(0, each.run.trace.rows_seen) if by_rows else np.arange(len(losses))
            color = sheet.theme[each.notation.role if story.compares else "held-out"]
            axes.plot(
                along,
                losses,
                "--",
                color=color,
                label=None if each.index else as_text(word("label.held-out")),
            )
            series.append(losses)
    lowest, highest = min(map(np.min, series)), max(map(np.max, series))
    if needs_logarithm(series):
        name = word("label.log-scale", name=name)
        # matplotlib's logarithmic axes overflow near the largest number.
        axes.set_ylim(max(lowest, 1e-9 * series[0][0], 1e-200) / 2, 2 * min(highest, 1e100))
        axes.set_yscale("log")
    elif lowest >= 0:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    across = word("label.rows-seen" if by_rows else "label.step")
    if story.run.trace.held_out and story.steps > 100:  # The held-out loss turns early.
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
        axes.set_xlim(left=0)
        across = word("label.log-scale", name=across)
    sheet.name_axes(across, name)


def _paths(sheet: Sheet, columns: slice) -> None:
    """Each run's recorded points, as far as the edge of the picture."""
    starts, ends, escapes = [], [], []
    sheet.shows_theta = True
    for each in sheet.story.each:
        recorded = np.column_stack([each.run.trace.position, each.run.trace.loss])[:, columns]
        starts.append(recorded[0])
        for stay in stays_in_picture(each.run, sheet.bounds):
            is_long = stay.last_inside - stay.first > _MOST_POINTS
            points = recorded[stay.steps] if is_long else recorded[stay.first : stay.last_inside + 1]
            order = 2 if stay.zigzags else 2.1
            sheet.run(each, points, dots=len(points) <= _MOST_DOTS, named=not stay.first, zorder=order)
            if stay.escapes:
                escapes.append(stay.points[-1, columns])
                sheet.run(each, np.array([points[-1], escapes[-1]]), named=False, marker="", linestyle="--")
            else:
                ends.append(points[-1])
    sheet.mark(np.array(starts), "start", "o", 12, fillstyle="none")
    if ends:
        sheet.mark(np.array(ends), "end", "s", 12, fillstyle="none")
    objective = sheet.story.run.objective
    if floors := objective.optima or objective.local_minima:
        marked = np.column_stack([floors, objective.values(np.array(floors))])[:, columns]
        sheet.mark(marked, "minimum" if objective.optima else "local-minimum", "x")
    if escapes:
        sheet.mark(np.array(escapes), "escaped", "^", clip_on=False)


def _check_dimensions(story: Story, count: int, kind: str) -> None:
    if (
        not story.facts.has_one_loss
        or story.run.trace.degree > 1
        or (count == 1 and story.has_data and not story.framing.is_a_bowl)
    ):
        raise GdvizError(f"the {kind} figure cannot draw the loss of these models. Use --figure loss or fit.")
    if (has := story.run.coordinates.dimensions) != count:
        other = _BY_DIMENSIONS.get(has, "loss")
        needed = "one parameter" if count == 1 else "two parameters"
        raise GdvizError(
            f"the {kind} figure draws {needed}, and this run descends {has}. Use --figure {other}."
        )


def parabola(sheet: Sheet) -> None:
    _check_dimensions(sheet.story, 1, "parabola")
    bounds = sheet.bounds
    curve = profile(sheet.story.run.objective, bounds)
    sheet.axes.plot(*curve.T, color=sheet.theme["loss"], linewidth=2.5)
    _paths(sheet, slice(None))
    if bounds.knee is not None:
        sheet.axes.set_yscale("asinh", linear_width=bounds.knee)
    margin = 0.06 * (bounds.knee or bounds.high - bounds.low)
    sheet.axes.set(xlim=padded(curve[:, 0], 0.04), ylim=(bounds.low - margin, bounds.high))
    sheet.name_axes(sheet.notation.axis_name(0), sheet.notation.named_loss())


def path(sheet: Sheet) -> None:
    _check_dimensions(sheet.story, 2, "path")
    run, bounds, theme, axes = sheet.story.run, sheet.bounds, sheet.theme, sheet.axes
    shades = LinearSegmentedColormap.from_list("", [theme["valley"], theme["rim"]])(
        np.linspace(0, 0.6, _LEVELS)
    )
    if bounds.window is None:
        sets = LevelSets(run.problem.loss, bounds.high)
        rings = sets.curves(sets.evenly_wide(_LEVELS))[..., :2]
        for ring, shade in zip(rings[::-1], shades[::-1], strict=True):
            axes.fill(*ring.T, facecolor=shade, edgecolor=(*theme["mesh"], 0.35), linewidth=0.8)
        if np.ptp(rings[-1], axis=0).max() < 2 * np.ptp(rings[-1], axis=0).min():
            axes.set_aspect("equal", "datalim")
    else:
        grid = grid_over(bounds.window, 240)
        heights = (*np.moveaxis(grid, -1, 0), np.clip(bounds.share(run.objective.values(grid)), 0, 1))
        levels = np.linspace(0, 1, _LEVELS + 1) ** (2 if run.objective.curvatures is not None else 1)
        axes.contourf(*heights, levels, colors=shades)
        axes.contour(*heights, levels[1:-1], colors=[(*theme["mesh"], 0.35)], linewidths=0.8)
        axes.grid(False)
    _paths(sheet, slice(2))
    sheet.name_axes(sheet.notation.axis_name(0), sheet.notation.axis_name(1))


def fit(sheet: Sheet) -> None:
    """A line, a curve or a boundary through the data; with more features, the predictions."""
    story = sheet.story
    if not story.has_data:
        raise GdvizError("a function has no data to fit. Use --figure loss, path or parabola.")
    model = story.run.problem.model
    is_straight = all(run.trace.degree == 1 and run.trace.model == "linear" for run in story.study.runs)
    if model.features == 1 and (story.run.trace.held_out or not is_straight):
        return models.curves(sheet)
    if model.classifies:
        return models.boundaries(sheet) if model.features == 2 else models.chances_by_class(sheet)
    return _line_or_predictions(sheet)


def _line_or_predictions(sheet: Sheet) -> None:
    story, notation, theme, axes = sheet.story, sheet.notation, sheet.theme, sheet.axes
    model, data = story.run.problem.model, story.run.data
    (x, y, _), sheet.draws_rows = drawn_rows(story.run.data), True
    size, target = float(np.clip(400 / len(y) ** 0.6, 12, 60)), notation.column(data.y_name)
    limits = padded(np.append(y, model.predict(story.run.goal, x)), 0.1)

    if model.features > 1:
        axes.plot(limits, limits, color=theme["axis"], label=f"y = {as_text(sheet.notation.prediction)}")
        for each in story.each:
            points = np.column_stack([models.predicted(each, x), y])
            color = theme[each.notation.role if story.compares else "data"]
            sheet.run(each, points, linestyle="", markersize=size**0.5, color=color)
        axes.set(xlim=limits, ylim=limits)
        sheet.name_axes(notation.word("label.predicted", name=target), target)
        return
    ends = np.array(padded(x, 0.06))[:, None]
    axes.scatter(
        x[:, 0],
        y,
        size,
        color=theme["data"],
        zorder=3 if len(y) < 30 else 1.5,
        label=as_text(notation.word("part.data")),
    )
    for each in story.each:
        trace, own = each.run.trace, each.notation
        line = np.column_stack([ends, models.predicted(each, ends)])
        if story.compares:
            sheet.run(each, line)
            continue
        feet = np.column_stack([x, models.predicted(each, x)])
        axes.add_collection(
            LineCollection(
                list(np.stack([np.column_stack([x, y]), feet], 1)),
                color=theme["residual"],
                linewidth=1.1,
                zorder=1.2,
            )
        )
        *level, slope = (
            number_format(value)
            for number_format, value in zip(own.theta_formats, trace.theta[-1], strict=True)
        )
        terms = " + ".join([*level, slope]).replace("+ −", "− ")
        equation = (*own.prediction, *plain(f" = {terms}·"), *own.column(data.x_names[0], short=True))
        sheet.run(each, line, marker="", linewidth=2.5, label=as_text(equation))
    axes.set(xlim=ends[:, 0], ylim=limits)
    sheet.name_axes(notation.column(data.x_names[0]), target)


KINDS = {"loss": loss_by_step, "path": path, "fit": fit, "parabola": parabola, "weights": models.weights}
