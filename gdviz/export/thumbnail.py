"""A thumbnail: the title large, beside the descent with no small print."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from gdviz.config.themes import Theme
from gdviz.graphics.fonts import using_font_of
from gdviz.graphics.geometry import Box
from gdviz.graphics.images import painted
from gdviz.graphics.logo import logo_in
from gdviz.graphics.marks import Label, Mark, Pen, Stroke, Within, label
from gdviz.graphics.text import typeset, wrapped
from gdviz.narration.story import Story
from gdviz.panels.charts.history import LossByStep
from gdviz.panels.loss.choosing import landscape_of
from gdviz.panels.stage import Stage
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import plain
from gdviz.storyboard.state import FrameState

SIZE = 1280, 720
_TITLE, _PICTURE = Box(70, 110, 1030, 970), Box(1090, 110, 1870, 970)
_DRAWN = Box(0, 0, 720, 720)
"""The panel is laid out small and enlarged, so that its lines still show at the size of a stamp."""


@dataclass(frozen=True)
class _Enlarged:
    marks: list[Mark]
    area: Box

    def paint(self, pen: Pen, theme: Theme) -> None:
        scale = min(_PICTURE.width / self.area.width, _PICTURE.height / self.area.height)
        pen.save()
        pen.translate(*_PICTURE.centre)
        pen.scale(scale, scale)
        pen.translate(*np.negative(self.area.centre))
        for mark in self.marks:
            mark.paint(pen, theme)
        pen.restore()


def thumbnail(title: str, story: Story, theme: Theme) -> Image.Image:
    with using_font_of(theme):
        is_one_loss = len({run.problem for run in story.study.runs}) == 1
        kind = landscape_of(story) if is_one_loss and story.run.coordinates.dimensions <= 2 else LossByStep
        panel = kind(Stage(story, theme, shows_numbers=False), _DRAWN)
        state = FrameState({None: story.steps}, parts=dict.fromkeys((*kind.parts, "loss"), 1.0))
        picture = _Enlarged(list(_unlabelled(panel.seek(state).marks)), panel.area(TrackedState(state)))
        logo = filter(None, [logo_in(_PICTURE._replace(top=30), theme)])
        return painted([picture, *_title(title), *logo], SIZE, theme)


def _unlabelled(marks: Iterable[Mark]) -> Iterator[Mark]:
    for mark in marks:
        if not isinstance(mark, Label):
            yield replace(mark, marks=list(_unlabelled(mark.marks))) if isinstance(mark, Within) else mark


def _title(title: str) -> Iterator[Mark]:
    """As large as fits with no word broken. Painting it several times, a little apart, makes it bold."""
    for size in range(210, 40, -6):
        lines = wrapped(plain(title), size, _TITLE.width)
        is_whole = all(typeset(plain(word), size).width <= _TITLE.width for word in title.split())
        if (is_whole or size < 80) and 1.15 * size * len(lines) + 70 <= _TITLE.height:
            break
    top = _TITLE.centre[1] - (1.15 * size * len(lines) + 70) / 2
    for row, line in enumerate(lines):
        for angle in np.linspace(0, 2 * np.pi, 8, endpoint=False):
            shift = 0.02 * size * np.array([np.cos(angle), np.sin(angle)])
            yield label(line, shift + (_TITLE.left, top + 1.15 * size * (row + 0.5)), (1, 0))
    under = top + 1.15 * size * len(lines) + 55
    yield Stroke([np.array([(_TITLE.left + 20, under), (_TITLE.left + 360, under)])], "parameter", 22)
