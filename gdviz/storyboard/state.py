"""What one frame shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gdviz.phrases import Phrase
from gdviz.storyboard.camera import CameraMove


@dataclass(frozen=True)
class FrameState:
    """Everything that a panel may know of one frame."""

    steps: Mapping[int | None, float] = field(default_factory=dict)
    """The shared clock under None, and each run that moves alone. Fractional while a step is under way."""
    progress: float = 0.0
    """From 0 to 1 over the clip; it turns the camera."""
    caption: Phrase = ()
    caption_opacity: float = 0.0
    parts: Mapping[str, float] = field(default_factory=dict)
    """How far each named part has been drawn in, from 0 to 1."""
    flight: float = 0.0
    """Rises to 1 in the middle of a slow step, when the picture is between two sets of numbers."""
    page: str = ""
    shot: str = ""
    """Which of the page's arrangements of panels. Empty for its first."""
    camera: tuple[tuple[CameraMove, float], ...] = ()
    """The camera's moves on this page so far, each with the share of it that has been made."""
    travel: tuple[str, str, float] | None = None
    """A part that is on its way to become a part of another panel, and how far it has come."""
    leaving: "FrameState | None" = None
    """The shot or page that is giving way to this one."""
    arrival: float = 1.0
    """How far this one has taken over from `leaving`."""


def of_run(part: str, run: int | None) -> str:
    """The name under which a part is revealed for one run alone."""
    return part if run is None else f"{part}:{run}"
