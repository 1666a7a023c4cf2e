"""A scene's whole picture: the header, and its pages of panels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from gdviz.config.settings import Settings
from gdviz.graphics.canvas import safe_area
from gdviz.graphics.geometry import Box
from gdviz.panels.cards import chosen_settings
from gdviz.panels.footer import Footer
from gdviz.panels.header import Header
from gdviz.panels.layout import Arrangement, Layout, Slot, place
from gdviz.panels.panel import Panel, Placed
from gdviz.panels.stage import Stage
from gdviz.panels.transition import Transition
from gdviz.phrases import Phrase
from gdviz.storyboard.state import FrameState

_MOST_OPENING_ZOOM = 1.5


class Page:
    def __init__(self, layout: Layout, stage: Stage, room: Box, bottom: float) -> None:
        """Text stays within `room`. A picture may reach down to `bottom`, unless cards stand under it."""
        stage = replace(stage, lowest_text=room.bottom)
        footer, *others = (
            Footer(
                each, room, [card for readout in (*layout.below, chosen_settings) for card in readout(each)]
            )
            for each in (stage, *(replace(stage, story=peer) for peer in stage.peers))
        )
        strip = Box.around(each.box for each in (footer, *others))
        if footer.is_above:
            self._middle = room._replace(top=strip.bottom, bottom=bottom)
        else:
            self._middle = room._replace(bottom=strip.top - 6)

        @cache
        def built(slot: Slot, box: Box) -> Panel:
            if slot.panel.is_read and box.bottom > room.bottom:
                box = box._replace(bottom=room.bottom)
            return slot.panel(stage.of_run(slot.run), box)

        def lowest(picture: Arrangement) -> float:
            """Text under a picture would be left too little room."""
            placed = place(picture, self._middle)
            is_squeezed = any(slot.panel.is_read and box.top > self._middle.top for slot, box in placed)
            return min(room.bottom, self._middle.bottom) if is_squeezed else self._middle.bottom

        self._shots = {
            name: [
                *(
                    built(slot, box)
                    for slot, box in place(picture, self._middle._replace(bottom=lowest(picture)))
                ),
                footer,
            ]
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


class Picture:
    def __init__(
        self,
        canvas: Box,
        pages: Mapping[str, tuple[Layout, Stage]],
        whole: Stage,
        settings: Settings,
        captions: Mapping[Phrase, Phrase],
    ) -> None:
        """`whole` is the stage of the scene's own runs. The header leaves room for any of `captions`."""
        room = safe_area(canvas)
        self._header = Header(whole, room, settings.title, captions, settings.caption_track)
        room = room._replace(top=self._header.box.bottom + 6)
        bottom = canvas.bottom - (0.1 * canvas.height if canvas.height > 1.2 * canvas.width else 18)
        self._pages = {name: Page(layout, stage, room, bottom) for name, (layout, stage) in pages.items()}
        whole_box = canvas._replace(top=room.top - 4, right=room.right + 20)
        self._transition = Transition(
            whole, whole_box, room._replace(bottom=bottom).inset(-2, -2, -2, -1), self._on_page
        )
        self.caption_line = self._header.players_line if settings.caption_track else None
        """The line on which a player should begin a caption; None if captions are drawn."""
        self.from_the_script = (
            self._header.box,
            self._header.size,
            [stage.chosen for _, stage in pages.values()],
        )
        """All that its panels take from the script, besides each frame's state."""

    def placed(self, frame_state: FrameState) -> list[Placed]:
        header = Placed(self._header, self._header.box)
        if frame_state.leaving or frame_state.travel:
            return [header, Placed(self._transition, self._transition.box)]
        return [header, *self._on_page(frame_state)]

    def _on_page(self, frame_state: FrameState) -> list[Placed]:
        return list(self._pages[frame_state.page].placed(frame_state))


def known_parts(layouts: Iterable[Layout]) -> set[str]:
    """The parts that a beat may name: those of all gdviz's panels too, as a script may serve several."""
    kinds = [kind for kind in _descendants(Panel) if kind.__module__.startswith("gdviz.")]
    parts = {"aside"}
    for layout in layouts:
        kinds += layout.panel_classes
        parts |= {part for part, _ in layout.tour}
    return parts.union(*((*kind.parts, *kind.optional_parts) for kind in kinds))


def _descendants(kind: type[Panel]) -> Iterator[type[Panel]]:
    for child in kind.__subclasses__():
        yield from (child, *_descendants(child))
