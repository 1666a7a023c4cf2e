"""What the panels of a page share: the runs and the look."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.config.themes import Theme
from gdviz.graphics.bounds import Bounds, Heights, bounds_for
from gdviz.graphics.geometry import ramp
from gdviz.graphics.trajectory import Trajectory, interpolated, stays_in_picture
from gdviz.graphics.writer import Writer
from gdviz.narration.story import Story
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase
from gdviz.storyboard.state import FrameState, of_run

_MOST_MINIMA_MARKED = 9
_DASHES = ((), (16.0, 11.0), (2.0, 10.0), (22.0, 10.0, 2.0, 10.0), (8.0, 10.0), (30.0, 10.0))


class RunView:
    """One run as the panels see it: its look, its path in the picture, and its step in a frame."""

    def __init__(self, story: Story, bounds: Bounds) -> None:
        self.run, self.notation, self.index = story.run, story.notation, story.index
        self.role = self.notation.role
        self.dash = () if story.run.is_noisy or story.facts.jumps else _DASHES[story.index]
        self.shape = self.notation.index
        self._study, self._bounds = story.study, bounds

    @cached_property
    def stays(self) -> list[Trajectory]:
        """The parts of the run that lie in the picture. There are several if it leaves and comes back."""
        return stays_in_picture(self.run, self._bounds)

    @property
    def trajectory(self) -> Trajectory:
        """Its path until it first leaves the picture."""
        return self.stays[0]

    def stays_until(self, step: float) -> list[Trajectory]:
        return [stay for stay in self.stays if stay.first <= step]

    def stay_at(self, step: float) -> Trajectory:
        """The stay that it is on, or has last left."""
        return self.stays_until(step)[-1]

    def _step(self, frame_state: FrameState) -> float:
        own = frame_state.steps.get(self.index)
        return self._study.follow(self.run, frame_state.steps.get(None, 0.0)) if own is None else own

    def step(self, state: TrackedState) -> float:
        return state.ask(self._step)

    def whole_step(self, state: TrackedState) -> int:
        """The step whose numbers are printed."""
        return state.ask(lambda frame_state: int(self._step(frame_state)))

    def latest_step(self, state: TrackedState) -> int:
        """The index of the step that is under way or was just taken. Before any, that of the first."""
        return state.ask(lambda frame_state: max(math.ceil(self._step(frame_state) - 1e-9) - 1, 0))

    def worked_step(self, state: TrackedState) -> float:
        """Where the slope is drawn: beside a step's arithmetic, it stays at the start of that step."""
        step, latest = self.step(state), self.latest_step(state)
        start = max(latest - 1 + ramp(step - latest, 0, 0.25), 0)  # It glides there as the step sets off.
        return start if (worked := self.shown(state, "worked")) == 1 else step + worked * (start - step)

    def shown(self, state: TrackedState, part: str) -> float:
        return max(state.shown(part), state.shown(of_run(part, self.index)))

    def strength(self, state: TrackedState) -> float:
        """The opacity of a trail, which drops once the scene has moved on to another run."""
        return 1 - 0.68 * self.shown(state, "past")

    def last_dot(self, step: float) -> float:
        """The last step that gets a dot. Among several optimizers, dots for all would hide the lines."""
        return min(step, 14) if "optimizer" in self.run.known_by else step

    def position(self, state: TrackedState) -> Array:
        """The parameters, as they glide from one recorded step to the next."""
        return interpolated(self.run.trace.position, self.step(state))


@dataclass(frozen=True)
class Stage:
    """The runs that a page shows, their bounds and the theme. `only` narrows it to one run."""

    story: Story
    theme: Theme
    orbit: float = 0.0
    tour: Sequence[tuple[str, Array]] = ()
    """See `Layout.tour`."""
    peers: Sequence[Story] = ()
    """The stories of the other clips of a slider, which are framed alike."""
    heights: Heights = None
    shows_numbers: bool = True
    """Whether numbers stand beside the things that they measure."""
    writer: Writer = field(default_factory=Writer)
    chosen: Sequence[Phrase] = ()
    """The settings that the user chose for these runs."""
    only: int | None = None
    lowest_text: float = math.inf
    """Under this, a player's controls may cover a number."""

    def of_run(self, index: int | None) -> "Stage":
        return self if index is None else replace(self, only=index)

    def _stories(self, *wholes: Story) -> list[Story]:
        return [story for whole in wholes for story in whole.each if self.only in (None, story.index)]

    @cached_property
    def bounds(self) -> Bounds:
        return bounds_for([story.run for story in self._stories(self.story, *self.peers)], self.heights)

    @property
    def ceiling(self) -> float:
        """The highest loss in the picture."""
        return self.bounds.high

    @cached_property
    def minima(self) -> list[Array]:
        """The minima to mark, each as a position and its loss. The one that the runs head for is first."""
        run = min((run_view.run for run_view in self.framed), key=lambda run: run.trace.loss[-1])
        objective = run.objective
        floors = sorted(
            objective.optima or objective.local_minima,
            key=lambda floor: float(np.abs(floor - run.goal).max()),
        )
        return [np.append(floor, objective.value(floor)) for floor in floors[:_MOST_MINIMA_MARKED]]

    @property
    def minimum_name(self) -> str:
        return "label.minimum" if self.story.run.objective.optima else "label.local-minimum"

    @cached_property
    def run_views(self) -> list[RunView]:
        return [RunView(story, self.bounds) for story in self._stories(self.story)]

    @cached_property
    def framed(self) -> list[RunView]:
        """The runs that the picture must have room for, in the same order in every clip of a slider."""
        run_views = self.run_views + [RunView(story, self.bounds) for story in self._stories(*self.peers)]
        return (
            sorted(run_views, key=lambda run_view: run_view.run.trace.position[:2].tolist())
            if self.peers
            else run_views
        )

    @property
    def lead(self) -> RunView:
        """The run with the most steps."""
        return max(self.run_views, key=lambda run_view: run_view.run.trace.steps)

    @cached_property
    def home_stretch(self) -> Array | None:
        """The positions that a camera closes in on, with the minimum. None if there is no such ending."""
        if self.peers or (first := self.story.framing.home_stretch) is None:
            return None
        return np.vstack([self.story.run.goal, self.story.run.trace.position[first:]])

    def is_touring(self, state: TrackedState) -> bool:
        return any(state.shown(part) for part, _ in self.tour)

    def position(self, run_view: RunView, state: TrackedState) -> Array:
        """The parameters that the picture shows: the run's, unless the first run is away on the tour."""
        position = run_view.position(state)
        for part, stop in self.tour if run_view is self.run_views[0] else ():
            share = state.shown(part)
            position = stop if share == 1 else position + share * (stop - position)
        return position
