"""What the three kinds of slides are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image

from gdviz.export.film import Film
from gdviz.languages.language import Language
from gdviz.narration.notation import as_text
from gdviz.rendering.frames import Frames
from gdviz.storyboard.speech import written


class Slide(NamedTuple):
    id: str
    frames: range
    """It plays these frames of the film, and waits on the last."""
    caption: str
    notes: str

    def later(self, frames: int) -> "Slide":
        return self._replace(frames=range(self.frames.start + frames, self.frames.stop + frames))


def slides_of(frames: Frames, prefix: str = "") -> list[Slide]:
    captions = {passage.id: as_text(passage.phrase) for passage in frames.scene.storyboard.script.passages}
    return [
        Slide(prefix + name, move, captions.get(name, ""), written(frames.lines.get(name, ())))
        for name, move in frames.moves.items()
    ]


@dataclass(frozen=True)
class Deck:
    film: Film
    slides: Sequence[Slide]
    title: str
    language: Language
    background: tuple[int, int, int]

    def image(self, frame: int) -> Image.Image:
        return Image.fromarray(self.film.draw(frame)[0]).convert("RGB")
