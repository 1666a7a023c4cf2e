"""What the three kinds of slides are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import NamedTuple

from PIL import Image

from gdviz.cache import cache_of_frames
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
    passages, slides = {each.id: each for each in frames.scene.storyboard.script.passages}, []
    for name, move in frames.moves.items():
        passage, notes = passages.get(name), written(frames.lines.get(name, ()))
        if passage and passage.continues:
            notation, step = frames.scene.story.notation, max(beat.to_step or 0 for beat, _ in passage.beats)
            notes = f"{as_text(notation.word('label.step')).capitalize()} {as_text(notation.count(step))}."
        slides.append(Slide(prefix + name, move, as_text(passage.phrase) if passage else "", notes))
    return slides


@dataclass(frozen=True)
class Deck:
    film: Film
    slides: Sequence[Slide]
    title: str
    language: Language
    background: tuple[int, int, int]

    def image(self, frame: int) -> Image.Image:
        return Image.fromarray(self.film.draw(frame)[0]).convert("RGB")

    def png(self, frame: int) -> bytes:
        cache, shown = cache_of_frames(), self.film.shows(range(frame, frame + 1))
        if shown and (content := cache.read((shown, "png"))):
            return content
        self.image(frame).save(file := BytesIO(), "PNG")
        if shown:
            cache.offer((shown, "png"), file.getvalue())
        return file.getvalue()
