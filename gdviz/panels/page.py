"""The panels that are built from a layout, and where each of them is in a frame."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from gdviz.graphics.geometry import Box
from gdviz.panels.footer import Footer
from gdviz.panels.layout import Layout, place
from gdviz.panels.panel import Placed
from gdviz.panels.stage import Stage
from gdviz.storyboard.state import FrameState

_MOST_OPENING_ZOOM = 1.5


class Page:
    def __init__(self, layout: Layout, stage: Stage, room: Box, bottom: float) -> None:
        """Notes may go under `room`, as far as `bottom`."""
        draws_rows = any(panel.draws_rows for panel in layout.panel_classes)
        footer, *others = (
            Footer(
                each,
                room,
                bottom,
                [card for readout in layout.below for card in readout(each)],
                draws_rows=draws_rows,
                footnotes=dict.fromkeys(panel.footnote for panel in layout.panel_classes if panel.footnote),
            )
            for each in (stage, *(replace(stage, story=peer) for peer in stage.peers))
        )
        self._middle = room._replace(bottom=min(each.box.top for each in (footer, *others)) - 6)
        built = cache(lambda slot, box: slot.panel(stage.of_run(slot.run), box))
        self._shots = {
            name: [*(built(slot, box) for slot, box in place(picture, self._middle)), footer]
            for name, picture in layout.shots.items()
        }
        self._first = next(iter(self._shots.values()))
        self._openers = [panel for panel in self._first if type(panel) in layout.opens_on]

    def placed(self, frame_state: FrameState) -> Iterator[Placed]:
        central = 1 - frame_state.parts.get("aside", 0.0)
        for panel in self._shots.get(frame_state.shot, self._first):
            box = self._opening(panel.box, central) if central and panel in self._openers else panel.box
            yield Placed(panel, box)

    def _opening(self, box: Box, central: float) -> Box:
        """The box of a panel in `opens_on`: large and centred when `central` is 1, and its own at 0."""
        group, middle = Box.around(panel.box for panel in self._openers), self._middle
        largest = min(middle.width / group.width, middle.height / group.height, _MOST_OPENING_ZOOM)
        centre = group.centre + central * np.subtract(middle.centre, group.centre)
        return Box(
            *((np.reshape(box, (2, 2)) - group.centre) * (1 + central * (largest - 1)) + centre).ravel()
        )
