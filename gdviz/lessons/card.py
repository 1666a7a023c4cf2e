"""One card of a lesson, and how it is laid out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.graphics.canvas import LARGE, SMALL, safe_area
from gdviz.graphics.geometry import Box
from gdviz.graphics.images import bitmap_in, read_image
from gdviz.graphics.marks import Dots, Mark, Stroke, label
from gdviz.graphics.text import Text, wrapped
from gdviz.phrases import Phrase, joined, with_a_stop
from gdviz.storyboard.speech import Sentences

_GAP, _PROGRESS, _LARGEST_IMAGE = 26, 190, (3840, 3840)


@dataclass(frozen=True)
class Card:
    id: str
    line: Sentences
    title: Phrase
    sentences: Sequence[Phrase] = ()
    over: Phrase = ()
    """Small words above the title."""
    progress: tuple[int, int] | None = None
    """The chapter that is reached, and of how many. The opening is 0."""
    formula: Phrase = ()
    image: Path | None = None
    question: Phrase = ()
    answer: Phrase = ()
    shows_answer: bool = False
    pause: float = 0.0
    """Seconds that it stays after its words."""
    where: str = ""
    """How messages refer to it."""

    @property
    def words(self) -> Phrase:
        """The words that are new on this card."""
        phrases = (
            [self.answer] if self.shows_answer else [self.title, *self.sentences, self.formula, self.question]
        )
        shown = list(filter(None, phrases))
        return joined([*map(with_a_stop, shown[:-1]), *shown[-1:]], " ")


def marks_of(card: Card, canvas: Box) -> Iterator[Mark]:
    """An image stands beside the text in a wide frame, and else under it."""
    room = safe_area(canvas).inset(45, 0, 45, 0)
    has_body = bool(card.sentences or card.formula or card.question)
    is_beside = card.image and has_body and canvas.width > 1.2 * canvas.height
    column = room._replace(right=room.centre[0] - 30) if is_beside else room
    under = _PROGRESS + 40 if card.progress else 0.4 * room.height if card.image and not is_beside else 0
    blocks = _fitted(card, column._replace(bottom=column.bottom - under))
    height = _height(blocks) + (_PROGRESS if card.progress else 0)
    top = room.top + 20 if card.image and not is_beside else room.centre[1] - height / 2
    for lines, role in blocks:
        for line in lines:
            if role:
                yield label(line, (column.centre[0], top + _line_height(line) / 2), role=role)
            top += _line_height(line)
        top += _GAP
    if card.progress:
        yield from _progress(*card.progress, room.centre[0], top + _PROGRESS)
    if card.image:
        image = read_image(card.image, _LARGEST_IMAGE, f"{card.where}: cannot read {card.image}")
        yield bitmap_in(
            room._replace(left=column.right + 60, top=room.top + 80) if is_beside else room._replace(top=top),
            image,
        )


def _line_height(line: Text) -> float:
    return max(1.25 * line.size, line.ascent + line.descent + 0.2 * line.size)


def _height(blocks: list[tuple[list[Text], str]]) -> float:
    return sum(_GAP + sum(map(_line_height, lines)) for lines, _ in blocks)


def _fitted(card: Card, room: Box) -> list[tuple[list[Text], str]]:
    """Each block's lines and role. An answer that is not yet shown has its room, and no role."""
    is_short = len("".join(span.text for span in card.title)) < 60 and not card.image
    for scale in (1.0, 0.85, 0.7, 0.6, 0.5):
        parts = [
            (card.over, LARGE, "muted"),
            (card.title, scale * (84 if is_short else 60), "text"),
            *((words, scale * 48, "text") for words in card.sentences),
            (card.formula, scale * 72, "text"),
            (card.question, scale * 64, "text"),
            (card.answer, scale * 56, "parameter" if card.shows_answer else ""),
        ]
        blocks = [
            (wrapped(words, max(SMALL, size), room.width), role) for words, size, role in parts if words
        ]
        if _height(blocks) <= room.height and all(
            line.width <= room.width for lines, _ in blocks for line in lines
        ):
            return blocks
    if card.where:
        raise GdvizError(
            f"{card.where}: its text does not fit the frame. Shorten it, or make two cards of it."
        )
    return blocks


def _progress(chapter: int, chapters: int, x: float, bottom: float) -> Iterator[Mark]:
    """A ball for each chapter descends a parabola."""

    def on_curve(across: Array) -> Array:
        return np.column_stack([x + 260 * across, bottom - 160 * across**2])

    yield Stroke([on_curve(np.linspace(-1, 1, 60))], "loss", 5)
    stops = on_curve(np.linspace(-0.93, 0, chapters) if chapters > 1 else np.zeros(1))
    yield Dots(stops, "axis", 8, edge=3)
    yield Dots(stops[:chapter], "parameter", 8, edge=3)
    yield Dots(stops[max(chapter - 1, 0) : chapter], "parameter", 15, edge=3)
