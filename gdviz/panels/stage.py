"""What the panels of a page share: the runs, each in its own lane, and the look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.bounds import Ground, Heights, ground_for
from gdviz.graphics.theme import Theme
from gdviz.graphics.trajectory import Route
from gdviz.narration.story import Story
from gdviz.panels.tracked_state import Now
from gdviz.storyboard.timeline import Moment, of_run

_MOST_MINIMA_MARKED = 9
_DASHES = ((), (16.0, 11.0), (2.0, 10.0), (22.0, 10.0, 2.0, 10.0), (8.0, 10.0), (30.0, 10.0))


class Lane:
    """One run as the panels follow it."""

    def __init__(self, story: Story, ground: Ground) -> None:
        self.run, self.notation, self.index = story.run, story.notation, story.index
        self.role, self.dash = (
            self.notation.role,
            () if story.run.is_noisy or story.jumps else _DASHES[story.index],
        )
        self.shape = self.notation.index
        self._study, self._ground = story.study, ground

    @cached_property
    def route(self) -> Route:
        return Route(self.run, self._ground)

    def _step(self, moment: Moment) -> float:
        own = moment.steps.get(self.index)
        return self._study.follow(self.run, moment.steps.get(None, 0.0)) if own is None else own

    def step(self, now: Now) -> float:
        return now.ask(self._step)

    def whole_step(self, now: Now) -> int:
        """The step whose numbers are printed."""
        return now.ask(lambda moment: int(self._step(moment)))

    def shown(self, now: Now, part: str) -> float:
        return max(now.shown(part), now.shown(of_run(part, self.index)))

    def strength(self, now: Now) -> float:
        """The opacity of a trail, which drops once the scene has moved on to another run."""
        return 1 - 0.68 * self.shown(now, "past")

    def last_print(self, step: float) -> float:
        """Where rules swing about, only the first steps get a dot each, or the dots would hide the lines."""
        return min(step, 14) if "optimizer" in self.run.known_by else step

    def position(self, now: Now) -> Array:
        """The parameters, as they glide from one recorded step to the next."""
        step = self.step(now)
        ends = self.run.trace.position[int(step) : int(step) + 2]
        return np.asarray(ends[0] + step % 1 * (ends[-1] - ends[0]))


@dataclass(frozen=True)
class Stage:
    story: Story
    theme: Theme
    orbit: float = 0.0
    tour: Sequence[tuple[str, Array]] = ()
    peers: Sequence[Story] = ()
    """The stories of the other clips of a slider, which are framed alike."""
    heights: Heights = None
    only: int | None = None

    def of_run(self, index: int | None) -> "Stage":
        return self if index is None else replace(self, only=index)

    def _stories(self, *wholes: Story) -> list[Story]:
        return [story for whole in wholes for story in whole.each if self.only in (None, story.index)]

    @cached_property
    def ground(self) -> Ground:
        return ground_for([story.run for story in self._stories(self.story, *self.peers)], self.heights)

    @property
    def ceiling(self) -> float:
        """The highest loss in the picture."""
        return self.ground.high

    @cached_property
    def minima(self) -> list[Array]:
        """Those to mark, each as a position and its loss; first the one that the runs make for."""
        run = min((lane.run for lane in self.framed), key=lambda run: run.trace.loss[-1])
        objective = run.objective
        floors = sorted(
            objective.lowest or objective.valleys, key=lambda floor: float(np.abs(floor - run.goal).max())
        )
        return [np.append(floor, objective.value(floor)) for floor in floors[:_MOST_MINIMA_MARKED]]

    @property
    def minimum_name(self) -> str:
        return "label.minimum" if self.story.run.objective.lowest else "label.local-minimum"

    @cached_property
    def lanes(self) -> list[Lane]:
        return [Lane(story, self.ground) for story in self._stories(self.story)]

    @cached_property
    def framed(self) -> list[Lane]:
        """The runs that the picture has to have room for, in one order whichever of them it shows."""
        lanes = self.lanes + [Lane(story, self.ground) for story in self._stories(*self.peers)]
        return sorted(lanes, key=lambda lane: lane.run.trace.position[:2].tolist()) if self.peers else lanes

    @property
    def lead(self) -> Lane:
        return max(self.lanes, key=lambda lane: lane.run.trace.steps)

    def is_touring(self, now: Now) -> bool:
        return any(now.shown(part) for part, _ in self.tour)

    def position(self, lane: Lane, now: Now) -> Array:
        """The parameters that the picture shows: the run's, unless the first lane is away on the tour."""
        position = lane.position(now)
        for part, stop in self.tour if lane is self.lanes[0] else ():
            share = now.shown(part)
            position = stop if share == 1 else position + share * (stop - position)
        return position
