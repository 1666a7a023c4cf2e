"""Rows of a table as the square images that they are, and a model's answers to some."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.facts.classes import in_turns
from gdviz.facts.images import Images
from gdviz.graphics.canvas import NORMAL, SMALL
from gdviz.graphics.geometry import Box, ramp
from gdviz.graphics.marks import Mark, Stroke, label
from gdviz.graphics.text import Text, fitted, typeset
from gdviz.graphics.tiles import dark_and_bright, grey_colors, tile, tile_boxes
from gdviz.panels.classes.base import SoftmaxPanel
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, plain, tinted

LINE = 50
"""The height of a line of words under an image."""


class ImagePanel(SoftmaxPanel):
    """The base of panels for a scene that `reads` images."""

    defaults = {"data": "digits", "model": "logistic", "scale": "standard", "validation": 0.2, "steps": 200}
    reads = "images"

    @property
    def images(self) -> Images:
        if not self.run.data.image_side:
            raise GdvizError(f'{type(self).__name__} draws images. Give its scene reads = "images".')
        return self.stage.story.facts.images

    def image(self, pixels: Array, box: Box, opacity: float) -> Iterator[Mark]:
        return tile(grey_colors(self.images.brightness(pixels), self.stage.theme), box, opacity)

    def under(self, box: Box, text: Text, opacity: float, line: int = 0) -> Mark:
        return label(text, (box.centre[0], box.bottom + 12 + line * LINE), (0, 1), opacity=opacity)


class ImageGallery(ImagePanel):
    """Some images of each class, with their labels. Its part "held-out" frames those for validation."""

    parts = ("data", "held-out")

    def arrange_contents(self) -> None:
        data, held, count = self.run.data, self.run.problem.held_out, self.classes.count
        wanted = count * max(2, (20 if self.box.width < 1300 else 30) // count)
        self._training = wanted - (
            max(1, round(wanted * len(held.rows) / (len(held.rows) + len(data.y)))) if held else 0
        )
        parts = [data.only(in_turns(data.y)[: self._training])]
        self._training = len(parts[0].y)
        if held:  # They take up the classes' turns where the others leave off.
            turns = np.roll(in_turns(held.data.y), -(self._training % count))
            parts.append(held.data.only(turns[: wanted - self._training]))
        self._x, self._y = np.vstack([part.x for part in parts]), np.concatenate([part.y for part in parts])
        self._boxes = tile_boxes(len(self._y), self.box, LINE)
        names = map(self.notation.class_in_colour, range(count))
        self._names = [fitted(name, NORMAL, 1.1 * self._boxes[0].width, SMALL) for name in names]

    def action(self, state: TrackedState) -> Iterator[Mark]:
        for place, (pixels, true, box) in enumerate(zip(self._x, self._y, self._boxes, strict=True)):
            shown = ramp(state.shown("data") * (len(self._y) + 5) - place, 0, 5)
            yield from self.image(pixels, box, shown)
            yield self.under(box, self._names[int(true)], shown)
        frames = [box.corners for box in self._boxes[self._training :]]
        yield Stroke(frames, "held-out", 7, state.shown("held-out"), closed=True)


class OneImage(ImagePanel):
    """The example that is followed. Its part "pixels" writes the pixels' numbers on it, if they fit."""

    parts = ("image",)
    optional_parts = ("pixels",)
    subject = "image"
    least_size = (260, 260)

    def arrange_contents(self) -> None:
        side, room = self.run.data.image_side, self.box.inset(4, 4, 4, 4)
        pixels = self.run.data.x[self.classes.example].reshape(side, side)
        self._texts = {
            value: typeset(self.notation.rough(value, digits=3), SMALL) for value in np.unique(pixels)
        }
        cell = max(text.width for text in self._texts.values()) + 14
        length = min(room.width, room.height)
        self._whole = self._written = Box(
            *np.subtract(room.centre, length / 2), *np.add(room.centre, length / 2)
        )
        self._first, self._part = np.zeros(2, int), pixels
        if length / side < cell and max(room.width, room.height) > 1200:
            # A close-up of the busiest part stands beside the whole.
            self._whole, self._written = tile_boxes(2, room, 0, largest=length)
            count = max(2, int(self._written.width / cell))
            windows = np.lib.stride_tricks.sliding_window_view(pixels, (count, count))
            self._first = np.array(np.unravel_index(windows.std(axis=(2, 3)).argmax(), windows.shape[:2]))
            self._part = windows[tuple(self._first)]
        self._has_room = self._written.width / len(self._part) >= cell

    def area(self, state: TrackedState) -> Box:
        return self._whole

    def action(self, state: TrackedState) -> Iterator[Mark]:
        box, whole, part = self._written, self._whole, self._part
        yield from self.image(self.run.data.x[self.classes.example], whole, state.shown("image"))
        if not (written := state.shown("pixels") * self._has_room):
            return
        if box != whole:
            size = whole.width / self.run.data.image_side
            corner = whole[:2] + size * self._first[::-1]
            frame = Box(*corner, *(corner + size * len(part)))
            yield from self.image(part.ravel(), box, ramp(written, 0, 0.2))
            yield Stroke([frame.corners, box.corners], "data", 4, ramp(written, 0, 0.2), closed=True)
        for (row, column), value in np.ndenumerate(part):
            at = box[:2] + box.width / len(part) * np.array([column + 0.5, row + 0.5])
            role = dark_and_bright(self.stage.theme)[int(self.images.brightness(value) <= 0.5)]
            yield label(
                self._texts[value], at, role=role, opacity=ramp(written * (len(part) + 1) - row, 0, 2)
            )


class RightAnswers(ImagePanel):
    """Images that the last model gets right, from the validation set if there is one."""

    parts = ("right",)
    are_right = True

    def _words(self, row: int) -> list[Phrase]:
        notation, answers = self.notation, self.classes.answers[row]
        answer = (*notation.class_value(int(answers.argmax())), *plain(" ("))
        percent = plain(f"{min(round(100 * answers.max()), 99)}%)")
        lines = [tinted((*answer, *percent), "gradient" if self.are_right else "residual")]
        true = notation.class_value(int(self.classes.judged.y[row]))
        return lines if self.are_right else [*lines, notation.word("label.really", name=true)]

    def arrange_contents(self) -> None:
        self._rows = self.classes.rows(are_right=self.are_right)[: 10 if self.box.width > 1300 else 6]
        if not len(self._rows):
            self._boxes, self._texts = [], []
            return
        room = self.box._replace(bottom=min(self.box.bottom, self.stage.lowest_text))
        self._texts = [[fitted(line, NORMAL, 340, SMALL) for line in self._words(row)] for row in self._rows]
        widest = max(text.width for texts in self._texts for text in texts)
        self._boxes = tile_boxes(
            len(self._rows), room, LINE * len(self._texts[0]) + 8, least_pitch=widest + 24
        )

    def action(self, state: TrackedState) -> Iterator[Mark]:
        for place, (row, box, texts) in enumerate(zip(self._rows, self._boxes, self._texts, strict=True)):
            reached = state.shown(self.parts[0]) * (len(self._rows) + 3) - place
            yield from self.image(self.classes.judged.x[row], box, ramp(reached, 0, 1.5))
            yield from (self.under(box, text, ramp(reached, 2, 3.5), line) for line, text in enumerate(texts))


class WrongAnswers(RightAnswers):
    """Images that it gets wrong, each with its answer and the true class."""

    parts = ("wrong",)
    are_right = False
