"""Runs with many parameters as paths over a slice of their loss: a Recorder's, or gdviz's own."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from string import ascii_uppercase

import numpy as np

from gdviz.arrays import Array
from gdviz.config.derived import DerivedValues
from gdviz.config.parsers import Supplied
from gdviz.config.settings import MOST_RUNS, RunSettings, named_files
from gdviz.errors import GdvizError
from gdviz.experiments.problem import Problem
from gdviz.experiments.run import Run
from gdviz.experiments.study import Study
from gdviz.optim.batching import Batching
from gdviz.optim.loop import Retrace, Stopping
from gdviz.optim.model import Coordinates
from gdviz.optim.objective import Objective
from gdviz.optim.trace import Trace
from gdviz.training.recording import Recording
from gdviz.training.slicing import Slice, Steps, slice_through

_MOST_WORK = 60_000_000
"""The limit on rows × parameters, for a slice of one of gdviz's own models."""


class SliceSurface(Objective):
    """The loss between the points of a slice's grid. Nothing on it is a minimum of the whole loss."""

    name = "recorded"
    has_true_zero = True

    def __init__(self, plane: Slice) -> None:
        self.plane, self.domain, self.coordinates = plane, plane.window, Coordinates(2)
        self._heights = np.where(np.abs(plane.heights) < 1e100, plane.heights, np.nan)

    def values(self, positions: Array) -> Array:
        (low, high), last = self.plane.window, np.array(self._heights.shape) - 1
        cells = np.clip((positions - low) / (high - low), 0, 1) * last
        corners = np.minimum(cells.astype(int), last - 1)
        (i, j), (u, v) = np.moveaxis(corners, -1, 0), np.moveaxis(cells - corners, -1, 0)
        near, far = ((1 - v) * self._heights[i + k, j] + v * self._heights[i + k, j + 1] for k in (0, 1))
        return np.asarray((1 - u) * near + u * far)

    def gradient(self, position: Array) -> Array:
        nudges = np.diag(1e-3 * np.ptp(self.plane.window, axis=0))
        rises = self.values(position + nudges) - self.values(position - nudges)
        return np.asarray(np.nan_to_num(rises / (2 * nudges.diagonal())))

    @cached_property
    def minimum(self) -> Array:
        return np.zeros(2)

    @cached_property
    def local_minima(self) -> list[Array]:
        return []

    @cached_property
    def baseline(self) -> float:
        known = self._heights[np.isfinite(self._heights)]
        return float(np.ptp(known)) or 1.0 if known.size else 1.0


def study_of_recordings(settings: RunSettings) -> Study:
    """Of those that --path names."""
    if isinstance(settings.path, Supplied):
        recordings = settings.path.content
    else:
        recordings = [Recording.load(file) for file in named_files({"path": settings.path}).values()]
    if not (isinstance(recordings, list) and all(isinstance(each, Recording) for each in recordings)):
        raise GdvizError(
            "landscape films a gdviz.Recorder, or the file that it saved. Give path one of those."
        )
    if len(recordings) > MOST_RUNS:
        raise GdvizError(f"that makes {len(recordings)} runs, and the limit is {MOST_RUNS}. Compare fewer.")
    runs = _runs(recordings)
    if len(runs) > 1:
        names = [each.name[:24] or letter for each, letter in zip(recordings, ascii_uppercase, strict=False)]
        runs = [replace(run, letter=name, known_by=("path",)) for run, name in zip(runs, names, strict=True)]
    apart = (
        "the runs race by their losses alone. To share a slice, they have to be Recorders of one kind of "
        "model with one loss, given to gdviz.render while that model is at hand."
    )
    notes = (apart,) * (len({id(each.slice) for each in recordings}) > 1)
    return Study(settings, runs[0].problem, tuple(runs), notes)


def on_a_slice(study: Study) -> Study:
    """Its runs in the plane that holds most of their paths."""
    if study.problem.recording:
        return study
    objective, traces = study.problem.loss, [run.trace for run in study.runs]
    if not all(trace.steps for trace in traces):
        raise GdvizError("a path needs a step or more, and a run has none. Raise --steps, or lower --eta.")
    if objective.model.rows * objective.model.dimensions > _MOST_WORK:
        raise GdvizError(
            f"a slice of this model on {objective.model.rows} rows would take minutes. Give fewer rows, or "
            "lower --hidden."
        )
    zero = np.zeros(objective.model.dimensions)
    ends = [int(np.append(np.abs(each.position).max(axis=1) < 1e30, False).argmin()) for each in traces]
    paths = [Steps(zero, list(each.position[:end])) for each, end in zip(traces, ends, strict=True)]
    plane, places = slice_through(paths, objective.value)
    recordings = [
        Recording("", len(zero), trace.loss[: len(own)], own, plane)
        for trace, own in zip(traces, places, strict=True)
    ]
    runs = []
    for own, run in zip(_runs(recordings), study.runs, strict=True):
        trace = replace(own.trace, loss_name=run.trace.loss_name, metric_name=run.trace.loss_name)
        runs.append(replace(own, trace=trace, original=run, known_by=run.known_by))
    return replace(study, runs=tuple(runs), problem=runs[0].problem)


def _runs(recordings: Sequence[Recording]) -> list[Run]:
    surfaces = {id(each.slice): SliceSurface(each.slice) for each in recordings}
    return [_run(each, surfaces[id(each.slice)]) for each in recordings]


def _run(recording: Recording, surface: SliceSurface) -> Run:
    places, losses = recording.places, np.clip(recording.losses, -1e100, 1e100)
    problem = Problem(
        surface, surface, ("direction 1", "direction 2"), DerivedValues({}, {}), recording=recording
    )
    unknown = np.full(len(losses) - 1, np.nan)
    trace = Trace(
        theta=places,
        position=places,
        loss=losses,
        metric=losses,
        gradient=-np.diff(places, axis=0),
        eta=unknown,
        batch_loss=losses[:-1],
        rows_seen=np.zeros(len(unknown)),
        parameters=problem.variables,
        rows=None,
        batch_size=None,
        order="contiguous",
        seed=0,
        schedule="constant",
        loss_name=surface.name,
        metric_name=surface.name,
        minimum=None,
        eta_limit=None,
        outcome="diverged" if recording.turned_nan else "max-steps",
        verdict="diverging" if recording.turned_nan else "on-its-way",
        optimizer=Retrace.name,
    )
    return Run(problem, np.nan, Batching(0, 0), Stopping(), trace, Retrace(places))
