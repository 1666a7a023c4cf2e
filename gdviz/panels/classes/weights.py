"""A model's weights as images, with a weight in the place of the pixel that it multiplies."""

from collections.abc import Iterator

import numpy as np

from gdviz.graphics.canvas import LARGE, NORMAL, SMALL
from gdviz.graphics.geometry import ramp
from gdviz.graphics.marks import Mark, Stroke, label
from gdviz.graphics.text import fitted, typeset
from gdviz.graphics.tiles import outline, tile, tile_boxes, tile_colors
from gdviz.narration.notation import Notation
from gdviz.panels.classes.images import LINE, ImagePanel
from gdviz.panels.classes.scores import ClassScores
from gdviz.panels.models.readings import Readings, score_lines
from gdviz.panels.tracked_state import TrackedState
from gdviz.panels.widths import steps_to_measure
from gdviz.phrases import Phrase, formula, plain, tinted

SIGNS = ("parameter", "penalty")
"""The colours of positive and of negative weights."""
MOST_TILES = 16


def sign_key(notation: Notation) -> Phrase:
    positive, negative = (notation.word(f"label.{sign}-weight") for sign in ("positive", "negative"))
    return (
        *tinted((*plain("■ "), *positive), SIGNS[0]),
        *plain("   "),
        *tinted((*plain("■ "), *negative), SIGNS[1]),
    )


class WeighedImage(ImagePanel):
    """The example's image, times the weights of its class, is an image of products. Their sum is a score."""

    parts = ("image", "template", "products")
    optional_parts = ("trained",)
    models = ("logistic", "penalized", "classes")
    is_read = True

    def arrange_contents(self) -> None:
        notation, room = self.notation, self.box.inset(40, 70, 40, 80)
        name = notation.class_in_colour(self.classes.class_of_the_example)
        words = [
            notation.word("label.pixels"),
            notation.word("label.weights-for", name=name),
            notation.word("label.products"),
        ]
        self._boxes = tile_boxes(3, room, LINE + 20, largest=460, least_pitch=min(room.width / 3, 560))
        self._names = [
            fitted(each, NORMAL, max(room.width / 3, self._boxes[0].width) - 10, SMALL) for each in words
        ]
        self._key = fitted(sign_key(notation), SMALL, room.width, SMALL)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        classes, theme, (first, second, third) = self.classes, self.stage.theme, self._boxes
        shown = list(map(state.shown, self.parts))
        step, true, pixels = (
            self.whole_step(state),
            classes.class_of_the_example,
            self.run.data.x[classes.example],
        )
        weights = self.images.weights(self.run.trace.position[step])[true]
        products = weights * pixels
        yield from self.image(pixels, first, shown[0])
        yield from tile(
            tile_colors(weights / self.images.largest_weight(step), theme, SIGNS), second, shown[1]
        )
        yield from tile(
            tile_colors(products / (np.abs(products).max() or 1), theme, SIGNS), third, ramp(shown[2], 0, 0.5)
        )
        yield from map(self.under, self._boxes, self._names, shown)
        for sign, before, after, opacity in (("×", first, second, shown[1]), ("=", second, third, shown[2])):
            is_beside = after.left > before.left
            at = (
                (before.right + after.left) / 2 if is_beside else max(after.left - 40, self.box.left + 20),
                after.centre[1],
            )
            yield label(typeset(plain(sign), LARGE), at, opacity=opacity)
        yield label(self._key, (self.box.centre[0], first.top - 44), opacity=shown[1])
        score = ClassScores.numbers(self.stage.story, step)["score_as_shown"]
        key = "label.sum-and-bias" if self.run.coordinates.intercept == "learn" else "label.sum"
        words = (*self.notation.word(key), *plain(":  "), *formula("z"), *plain(" = "), *score)
        at = (self.box.centre[0], third.bottom + LINE + 66)
        yield label(fitted(words, LARGE, self.box.width, SMALL), at, opacity=ramp(shown[2], 0.6, 1))


class WeightImages(ImagePanel):
    """An image for each class, or for each of a network's first hidden units. All share one scale.

    Its part "outlines" draws the shape of each class's mean image over that class's weights.
    """

    parts = ("templates", "accuracy")
    optional_parts = ("trained", "outlines", "first-template", "faulty-units")
    least_size = (600, 400)
    subject = "weights"

    def arrange_contents(self) -> None:
        notation, trace = self.notation, self.run.trace
        lines = [("templates", lambda _: sign_key(notation))]
        scores = score_lines(notation, self.box) if self.stage.shows_numbers else []
        self._readings = Readings(
            self.box,
            [*lines, *scores[-1:]],
            steps_to_measure(trace),
            widest_plot=4,
        )
        count = min(trace.hidden[0], MOST_TILES) if trace.hidden else self.classes.count
        self._boxes = tile_boxes(count, self._readings.rest.inset(0, 10, 0, 0), 0 if trace.hidden else LINE)
        names = [] if trace.hidden else map(notation.class_in_colour, range(count))
        self._names = [fitted(name, NORMAL, 1.1 * self._boxes[0].width, SMALL) for name in names]
        self._largest = self.images.largest_weight(self.classes.lowest_step)
        shapes = zip(() if trace.hidden else self.images.means, self._boxes, strict=False)
        self._outlines = [line for mean, box in shapes for line in outline(mean, box)]

    def action(self, state: TrackedState) -> Iterator[Mark]:
        shown, weights = state.shown("templates"), self.images.weights(self.position(state))
        for own, box in zip(weights / self._largest, self._boxes, strict=False):
            yield from tile(tile_colors(own, self.stage.theme, SIGNS), box, shown)
        yield from (self.under(box, name, shown) for box, name in zip(self._boxes, self._names, strict=False))
        yield Stroke(self._outlines, "text", 4, state.shown("outlines"))
        yield Stroke([self._boxes[0].corners], "text", 8, state.shown("first-template"), closed=True)
        if marked := state.shown("faulty-units"):
            faulty = self.stage.story.facts.diagnosis.faulty_units
            boxes = [box for box, is_faulty in zip(self._boxes, faulty, strict=False) if is_faulty]
            yield Stroke(
                [box.corners[ends] for box in boxes for ends in ([0, 2], [1, 3])], "residual", 6, marked
            )
        yield from self._readings.labels(state, self.whole_step(state), state.number_opacity)
