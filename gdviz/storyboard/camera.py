"""Each panel's camera, and how a beat moves it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from gdviz.errors import GdvizError, suggest

_ZOOMS = {"start": -1.0, "all": 0.0, "end": 1.0}


class Pose(NamedTuple):
    turn: float = 0.0
    rise: float = 0.0
    zoom: float = 0.0
    """At −1 it is close on the first steps, at 0 it takes in the run, and at 1 it is close on the last."""


@dataclass(frozen=True)
class CameraMove:
    """Where the camera goes during a beat. What is not given stays as it is."""

    turn: float | None = None
    """Degrees round a three-dimensional view, from where the panel puts its camera."""
    rise: float | None = None
    """From 0, at the side of a loss surface, to 1, straight above it."""
    show: str | None = None
    """How much of the run: its "start", "all" of it, or its "end"."""
    panel: type | None = None
    """The kind of panel whose camera moves. By default all do."""

    def __post_init__(self) -> None:
        if self.show is not None and self.show not in _ZOOMS:
            raise GdvizError(f"a camera cannot show '{self.show}'. {suggest(self.show, _ZOOMS)}")
        if self.rise is not None and not 0 <= self.rise <= 1:
            raise GdvizError(f"a camera cannot rise to {self.rise}. Use 0 for the side, up to 1 for above.")


def pose_after(moves: Iterable[tuple[CameraMove, float]], panel: object) -> Pose:
    """Each move comes with the share of it that has been made."""
    pose = Pose()
    for move, share in moves:
        if move.panel is None or isinstance(panel, move.panel):
            goals = move.turn, move.rise, _ZOOMS.get(move.show or "")
            pose = Pose(
                *(
                    now if goal is None else (1 - share) * now + share * goal
                    for now, goal in zip(pose, goals, strict=True)
                )
            )
    return pose
