"""What one frame shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gdviz.phrases import Phrase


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
    fade: float = 0.0
    """Rises to 1 as one page gives way to the next."""


def of_run(part: str, run: int | None) -> str:
    """The name under which a part is revealed for one run alone."""
    return part if run is None else f"{part}:{run}"
