"""What an encoder is told of a clip, besides its pixels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from gdviz.arrays import Pixels

Cue = tuple[float, float, str]
"""Its start and its end in seconds, and its text."""


@dataclass(frozen=True)
class Film:
    size: tuple[int, int]
    fps: int
    frame_count: int
    draw: Callable[[int], tuple[Pixels, bool]]
    """A frame's RGBA pixels, and whether they differ from those of the call before."""
    tags: Mapping[str, str] = field(default_factory=dict)
    subtitles: Sequence[Cue] = ()
    language: str = "und"
    """Of the subtitles, as ISO 639-2."""
    colors: Sequence[tuple[int, int, int]] = ()
    """Those that a palette has to hold exactly."""
    turns: bool = False
    """Whether a view orbits."""


@dataclass(frozen=True)
class Quality:
    """How much of a film a file keeps."""

    scale: float = 1.0
    stride: int = 1
    """It keeps one frame in so many."""
    compression: int = 0
    """Each unit makes a video about a third smaller, by compressing it harder."""

    def size(self, film: Film) -> tuple[int, int]:
        width, height = (max(2, 2 * round(side * self.scale / 2)) for side in film.size)
        return width, height

    def keeps(self, frame: int, film: Film) -> bool:
        """The last of each group of frames stands for it, so the clip still ends on its result."""
        return (frame + 1) % self.stride == 0 or frame == film.frame_count - 1
