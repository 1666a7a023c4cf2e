"""How many steps a model can afford, and how far down it could still get."""

import numpy as np

from gdviz.arrays import Array
from gdviz.optim.fitting import ModelObjective
from gdviz.optim.guessing import beats_guessing, best_fit_beats_guessing
from gdviz.optim.model import LinearModel
from gdviz.optim.trace import Trace

LEAST_STEPS = 20
_MOST_WORK = 1_000_000_000
"""The rows × parameters × steps that a run may cost if nobody asked for its length: a few seconds."""
_MOST_HALVINGS = 40


def affordable_steps(objective: ModelObjective, wanted: int) -> int:
    work = objective.model.rows * (objective.model.dimensions + 20) if objective.reads_every_row else 1
    return int(np.clip(_MOST_WORK // work, LEAST_STEPS, max(wanted, LEAST_STEPS)))


def steepest_curvature(objective: ModelObjective, start: Array) -> float:
    """By the power method, on differences of the gradient. A penalty's corners are left out."""
    smooth = objective.bare.gradient
    penalty, direction, size = objective.penalty, np.cos(np.arange(len(start)) + 0.5), 1.0
    nudge = 1e-5 * max(np.abs([start, objective.minimum]).max(), 1e-3)
    for _ in range(20):
        direction /= np.linalg.norm(direction)
        curved = (smooth(start + nudge * direction) - smooth(start - nudge * direction)) / (2 * nudge)
        direction = curved + (penalty.root.T @ (penalty.root @ direction) if penalty and penalty.l2 else 0)
        if not 0 < (size := float(np.linalg.norm(direction))) < np.inf:
            break
    # A loss with corners has no curvature, and that of a sigmoid fades far out on its tails.
    from_the_slope = float(np.square(smooth(start)).sum()) / max(objective.value(start), 1e-300)
    return max(size if size < np.inf else 0.0, from_the_slope) or 1.0


def loss_within_reach(objective: ModelObjective, start: Array) -> float:
    """How low some steps downhill get, when each is as long as the ground allows."""
    position, loss, eta = start, objective.value(start), 0.0
    with np.errstate(all="ignore"):
        for _ in range(min(100, affordable_steps(objective, 10_000) // 10)):
            gradient = objective.gradient(position)
            if not 0 < (slope := float(gradient @ gradient)) < np.inf:
                break
            eta = 2 * eta or 0.1 * loss / slope
            for _ in range(_MOST_HALVINGS):
                landing = objective.landing(position, gradient, -eta * gradient)
                if (lower := objective.value(landing)) < loss + 0.3 * gradient @ (landing - position):
                    position, loss = landing, lower
                    break
                eta /= 2
            else:
                break
    return loss


def lowest_known_loss(objective: ModelObjective) -> float:
    """At its minimum, or else of a direct fit: least squares still finds one where raw powers stall steps."""
    if objective.optima:
        return objective.least
    if not isinstance(model := objective.model, LinearModel):
        return np.inf
    scores = 4 * model.target - 2 if model.classifies else model.target  # The sigmoid's tangent, inverted.
    sizes = np.maximum(np.abs(model.design).max(axis=0), 1e-300)
    return objective.value(np.linalg.lstsq(model.design / sizes, scores, rcond=1e-10)[0] / sizes)


def last_losses(trace: Trace) -> Array:
    """Its last tenth, and some four at least."""
    return trace.loss[-max(trace.steps // 10, min(4, trace.steps // 2), 1) :]


def rebound(losses: Array) -> float:
    """The most that they rise above an earlier low."""
    return float((losses - np.minimum.accumulate(losses)).max())


def falls_steadily(losses: Array) -> bool:
    """With no rebound that a chart would show."""
    return bool(losses[-1] < losses[0] and (losses <= 1.3 * np.minimum.accumulate(losses)).all())


def last_gain(trace: Trace) -> float:
    """About how far its loss fell in its last tenth."""
    earlier, later = np.array_split(trace.loss[-max(trace.steps // 5, 2) :], 2)
    return float(np.median(earlier) - np.median(later)) if trace.steps else 0.0


def tenths(trace: Trace) -> Array:
    """The median loss in each tenth of a run. Empty if the run is too short for that."""
    parts = np.array_split(trace.loss, 10) if trace.steps >= LEAST_STEPS else []
    return np.array([np.median(part) for part in parts])


def _still_falls(objective: ModelObjective, trace: Trace) -> bool:
    """At half its fastest rate or more, or ever faster, as it leaves a plateau. Creeping does not count."""
    if not len(gains := -np.diff(tenths(trace))):
        return False
    speeds_up = gains[-1] > max(min(1.3 * gains[-2], gains[-4]), 0.005 * objective.baseline)
    is_steady = (gains > 0).all() and (gains[-1] > 0.5 * gains.max() or speeds_up)
    return bool(is_steady) and not _only_creeps(objective, trace)


def _only_creeps(objective: ModelObjective, trace: Trace) -> bool:
    """With no minimum known: it gains next to nothing, and so would the longest steps that it could take."""
    if objective.optima or last_gain(trace) > 0.003 * objective.baseline:
        return False
    return bool(
        trace.loss[-1] - loss_within_reach(objective, trace.position[-1]) < 0.005 * objective.baseline
    )


def _was_cut_short(objective: ModelObjective, trace: Trace) -> bool:
    """Whether a steady descent has most of its loss still to lose, however small that is."""
    loss, heights = trace.loss[-1], tenths(trace)[-4:]
    falls_fast = len(heights) and (heights[1:] < 0.75 * heights[:-1]).all()  # Whatever its jitter.
    if (
        not objective.optima
        or objective.model.classifies
        or not (falls_fast or (np.diff(last_losses(trace)) < 0).all())
    ):
        return False
    return bool(loss - objective.least > max(loss / 2, 1e-6 * objective.baseline))


def has_separated_the_classes(objective: ModelObjective, trace: Trace) -> bool:
    """In its last steps a linear classifier gets every row right, and more could only make it surer."""
    model, scale = objective.model, objective.baseline
    last = slice(-1 if trace.loss[-1] <= 0.05 * scale else -4, None)
    if objective.solution.separation != "complete" or trace.loss[last].max() > 0.5 * scale:
        return False
    scores = (model.outputs(position, model.design) for position in trace.position[last])
    return bool(trace.steps) and all(model.output.accuracy(model.target, each) == 1 for each in scores)


def has_converged(objective: ModelObjective, trace: Trace, is_noisy: bool) -> bool:
    """Whether a run is near enough to its model's best fit to stand for that model."""
    if has_separated_the_classes(objective, trace):
        return True
    if not _stays_low(objective, trace, is_noisy) or _was_cut_short(objective, trace):
        return False
    # Its loss may have slowed on the wrong side of guessing, where the best fit is on the right one.
    return beats_guessing(objective, trace.position[-1]) or not best_fit_beats_guessing(objective)


def _stays_low(objective: ModelObjective, trace: Trace, is_noisy: bool) -> bool:
    """Whether its loss stays near the least. Where that is not known, near what is within reach."""
    late, scale = last_losses(trace), objective.baseline
    # Batches keep any run jittering, and a rule such as RMSProp keeps hopping, so their usual height counts.
    is_restless = is_noisy or trace.optimizer != "gd"
    height = max(np.median(late), late[-1]) if is_restless else late.max()
    if np.quantile(late, 0.9) > height + 0.5 * scale:
        return False
    has_been_lower = not is_noisy and np.median(late) > trace.loss.min() + 0.04 * scale
    if has_been_lower and (trace.steps < 200 or np.ptp(trace.loss[trace.steps // 2 :]) > 0.005 * scale):
        return False
    gap, slack = height - objective.least, (0.15 if is_noisy else 0.1) * scale
    if gap > 0.002 * scale and (height > trace.loss[0] + 0.01 * scale or _still_falls(objective, trace)):
        return False
    is_short_and_noisy = is_noisy and trace.steps < 1000
    # Classes that can barely be separated, or nearly, put the least loss out of reach, at huge weights.
    has_slowed = trace.steps >= 2000 and trace.loss[trace.steps // 2] - height <= 0.025 * scale
    has_slowed &= is_restless or bool(np.diff(late).max(initial=0) <= 0.005 * scale)
    if objective.optima:
        fall = trace.loss[0] - objective.least
        if is_short_and_noisy and max(0.35 * fall, 0.01 * scale) < gap < fall:
            return False  # The slack for batches is for a run that has come most of the way.
        # With little to learn, even the start is near the least loss. So what there was to gain counts too.
        jitter = rebound(trace.loss[trace.steps // 2 :])
        if is_short_and_noisy and gap > max(0.5 * (scale - objective.least), 0.015 * scale, 2 * jitter):
            return False
        most = 0.1 * scale if is_noisy else 0.1 * abs(scale - objective.least)
        looseness = 5 if is_noisy else 3 if is_restless else 1
        # Steps of one length hop about the corner of a loss that grows as the miss does.
        hops = 0.02 if objective.loss.name in ("mae", "rmse") else looseness * 0.002
        tolerance = min(looseness * 0.04 * objective.least, most) + hops * scale
        tolerance *= trace.steps >= LEAST_STEPS or not is_noisy
        if gap > tolerance and objective.model.classifies and has_slowed and gap <= 0.12 * scale:
            # A small η is slow too, but then longer steps would gain.
            return bool(
                height - loss_within_reach(objective, trace.position[-1]) <= max(tolerance, 0.01 * scale)
            )
        return bool(gap <= tolerance)
    if (floor := objective.solution.floor) is not None:
        return bool(trace.steps and height - floor <= (0.15 if is_noisy else 0.05) * scale)
    is_separable = objective.solution.separation == "complete"
    if objective.model.classifies and trace.steps and trace.loss[-1] <= 0.05 * scale:
        return True
    if (trace.steps < LEAST_STEPS and gap > 1e-3 * scale) or not trace.steps:
        return False
    share, least = (0.1, 0.02) if is_noisy else (0.1 if trace.steps >= 1000 else 0.04, 0.005)
    if last_gain(trace) > max(share * height, least * scale):
        return False
    # Jitter can hide the gain of the last tenth, but not that of the last third.
    earlier = tenths(trace)[-4] if is_short_and_noisy and trace.steps >= LEAST_STEPS else height
    if 0.1 * scale < height < earlier / 1.2:
        return False
    if (
        min(height - scale, max(3 * last_gain(trace), earlier - height))
        > (0.03 if is_noisy else 0.005) * scale
    ):
        return False  # It has yet to get down to guessing.
    direct = lowest_known_loss(objective)
    if height > direct + (slack if objective.model.classifies else share * (direct + slack)):
        return False
    if gap <= slack:
        return True
    return bool(
        (has_slowed or not is_separable)
        and height <= loss_within_reach(objective, trace.position[-1]) + slack
    )
