"""A scene's whole picture: the header, and its pages of panels."""

from collections.abc import Iterable, Iterator, Mapping

from gdviz.config.settings import Settings
from gdviz.graphics.canvas import safe_area
from gdviz.graphics.geometry import Box
from gdviz.panels.header import Header
from gdviz.panels.layout import Layout
from gdviz.panels.page import Page
from gdviz.panels.panel import Panel, Placed
from gdviz.panels.stage import Stage
from gdviz.panels.transition import Transition
from gdviz.phrases import Phrase
from gdviz.storyboard.state import FrameState


class Picture:
    def __init__(
        self,
        canvas: Box,
        pages: Mapping[str, tuple[Layout, Stage]],
        whole: Stage,
        settings: Settings,
        captions: Iterable[Phrase],
    ) -> None:
        """`whole` is the stage of the scene's own runs. The header leaves room for any of `captions`."""
        room = safe_area(canvas)
        self._header = Header(whole, room, settings.title, captions, settings.caption_track)
        room = room._replace(top=self._header.box.bottom + 6)
        bottom = canvas.bottom - 16
        self._pages = {name: Page(layout, stage, room, bottom) for name, (layout, stage) in pages.items()}
        whole_box = canvas._replace(top=room.top - 4, right=room.right + 20)
        self._transition = Transition(whole, whole_box, room.inset(-2, -2, -2, -1), self._on_page)
        self.caption_top = self._header.caption_top / canvas.height if settings.caption_track else None
        """Where the room for a caption track begins, as a share of the height; None if captions are drawn."""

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
