"""One image on its way through a network: its pixels, the neurons' answers, and the probabilities."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.graphics.canvas import SMALL
from gdviz.graphics.geometry import Box, circle, ramp
from gdviz.graphics.marks import Dots, Fill, Mark, Stroke, label
from gdviz.graphics.text import fitted, typeset
from gdviz.graphics.tiles import dark_and_bright
from gdviz.optim.network import Network
from gdviz.panels.classes.images import ImagePanel
from gdviz.panels.classes.weights import MOST_TILES
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain


class ImageNetwork(ImagePanel):
    """A network as training leaves it. Its part "answers" lights each neuron by its activation."""

    parts = ("units", "links", "answers")
    models = ("network", "penalized", "classes")
    defaults = ImagePanel.defaults | {"model": "network", "hidden": 16}
    least_size = (800, 620)

    def arrange_contents(self) -> None:
        model, notation, classes = self.run.problem.model, self.notation, self.classes
        assert isinstance(model, Network)
        position, room = self.run.trace.position[classes.lowest_step], self.box.inset(4, 60, 4, 4)
        room = room._replace(bottom=min(room.bottom, self.stage.lowest_text, room.top + 1100))
        side = min(0.24 * room.width, room.height)
        self._image = Box(room.left, room.centre[1] - side / 2, room.left + side, room.centre[1] + side / 2)
        inputs = model.layers.forward(position, model.design[[classes.example]]).inputs[1:]
        self._lights = [np.interp(each[0, :MOST_TILES], (each.min(), each.max()), (0, 1)) for each in inputs]
        self._chances = classes.probabilities_of_the_example(position)
        places = room.left + room.width * np.linspace(0.24, 0.7, len(inputs) + 2)[1:]
        self._columns = [
            np.column_stack(
                [np.full(len(each), x), np.linspace(room.top, room.bottom, 2 * len(each) + 1)[1::2]]
            )
            for x, each in zip(places, [*self._lights, self._chances], strict=True)
        ]
        self._radius = min(24.0, 0.43 * room.height / max(map(len, self._columns)))
        names = map(notation.class_in_colour, range(classes.count))
        self._names = [fitted(name, SMALL, 0.14 * room.width, SMALL) for name in names]
        self._bars = places[-1] + self._radius + 32 + max(name.width for name in self._names), room.right
        hidden = "label.hidden-layer" if max(self.run.trace.hidden) <= MOST_TILES else "label.part-of-a-layer"
        headings = {
            "label.pixels": self._image.centre[0],
            hidden: places[:-1].mean(),
            "label.share": np.mean(self._bars),
        }
        self._headings = [
            (typeset(notation.word(key), SMALL), min(x, room.right - 130)) for key, x in headings.items()
        ]

    def _links(self, sources: Array, targets: Array, share: float) -> Stroke:
        lines = [
            np.array([source, source + share * (target - source)]) for source in sources for target in targets
        ]
        return Stroke(lines, "axis", 1.6, 0.55 * (share > 0))

    def action(self, state: TrackedState) -> Iterator[Mark]:
        shown, linked, answered = map(state.shown, self.parts)
        image, count, (dark, bright) = self._image, len(self._columns), dark_and_bright(self.stage.theme)
        # The links come from under the image, from all over it.
        edge = image[:2] + image.width * np.array(
            [(across, down) for across in (0.3, 0.9) for down in np.linspace(0.05, 0.95, 7)]
        )
        for depth, (sources, targets) in enumerate(zip([edge, *self._columns], self._columns, strict=False)):
            yield self._links(sources, targets, ramp(linked * count - depth, 0, 1))
        yield from self.image(self.run.data.x[self.classes.example], image, shown)
        for centres, lights in zip(self._columns, [*self._lights, self._chances], strict=True):
            lit = ramp(answered, 0.5, 1) if centres is self._columns[-1] else ramp(answered, 0, 0.5)
            yield Dots(centres, dark, self._radius, shown)
            yield from (
                Dots(at, bright, self._radius, lit * light) for at, light in zip(centres, lights, strict=True)
            )
            yield Stroke([circle(at, self._radius) for at in centres], "muted", 3, shown, closed=True)
        left, right = self._bars
        for (x, y), name, chance in zip(self._columns[-1], self._names, self._chances, strict=True):
            yield label(name, (x + self._radius + 14, y), (1, 0), opacity=shown)
            bar = Box(
                left, y - 16, left + max(2, (right - left - 110) * chance * ramp(answered, 0.5, 1)), y + 16
            )
            yield Fill([bar.corners], "data", ramp(answered, 0.5, 0.6))
            if chance >= 0.05:
                percent = typeset(plain(f"{min(round(100 * chance), 99)}%"), SMALL)
                yield label(percent, (bar.right + 12, y), (1, 0), opacity=ramp(answered, 0.9, 1))
        yield from (
            label(text, (x, self.box.top + 24), role="muted", opacity=shown) for text, x in self._headings
        )
