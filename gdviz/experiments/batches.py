"""Further runs about batches: a few stochastic steps, and the jitter at two batch sizes."""

from dataclasses import replace

import numpy as np

from gdviz.arrays import Array
from gdviz.config.settings import MOST_RUNS
from gdviz.experiments.comparisons import NO_STOPPING, first_of_each
from gdviz.experiments.run import Run
from gdviz.experiments.study import Study

JITTER_STEPS = 600


def _plain_runs(study: Study, sizes: tuple[int, ...], steps: int) -> Study:
    changes = {
        "eta": (study.runs[0].eta,),
        "batch_size": sizes,
        "schedule": ("constant",),
        "warmup": None,
        "steps": steps,
        "epochs": None,
    }
    return study.vary(**first_of_each(study) | NO_STOPPING | changes)


def one_row_at_a_time(study: Study) -> Study:
    found = _plain_runs(study, (1,), 12)
    return found.of(replace(found.runs[0], style=_style_of(study, 1, 0)))


def _style_of(study: Study, size: int, otherwise: int) -> int:
    """A batch size keeps its colour from page to page."""
    return next((index for index, run in enumerate(study.runs) if run.batching.size == size), otherwise)


def jitter(study: Study) -> Study | None:
    """Two batch sizes, ten times apart if the data allows. None unless both settle into a jitter."""
    run, rows = study.runs[0], study.runs[0].batching.rows
    minis = [each.batching.size for each in study.runs if 1 < each.batching.size < rows]
    small = min(minis, default=32)
    small = small if 10 * small <= rows // 2 else max(1, rows // 20)
    large = min(10 * small, rows // 2)
    if large < 2 * small:
        return None
    curvatures = run.objective.curvatures
    settling = 500 if curvatures is None else int(np.clip(8 / (run.eta * curvatures[-1]), 30, 10_000))
    found = _plain_runs(study, (small, large), 2 * settling + JITTER_STEPS)
    settled = all(each.trace.verdict in ("oscillating", "at-minimum") for each in found.runs)
    if not settled or not 0 < jitter_variance(found.runs[1]) < jitter_variance(found.runs[0]):
        return None
    first = _style_of(study, small, len(study.runs) % MOST_RUNS)
    second = _style_of(study, large, max(first + 1, len(study.runs)) % MOST_RUNS)
    styles = (first, second if second != first else (first + 1) % MOST_RUNS)
    return found.of(*(replace(each, style=style) for each, style in zip(found.runs, styles, strict=True)))


def batch_loss_variance(run: Run, position: Array | None = None) -> float:
    """The population variance of the loss over one epoch's full batches, at the minimum unless told."""
    fit, batching = run.problem.fit, run.batching
    residuals = fit.model.residuals(fit.minimum if position is None else position)[batching.epoch(0)]
    whole = residuals[: batching.rows - batching.rows % batching.size]
    return float(fit.loss.value(whole.reshape(-1, batching.size)).var())


def jitter_variance(run: Run) -> float:
    """The parameters' variances over the second half of the run, summed."""
    return float(run.trace.position[run.trace.steps // 2 :].var(axis=0).sum())
