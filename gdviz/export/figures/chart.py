"""One pair of axes of a figure, with the runs that it shows."""

import textwrap
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import AbstractPathEffect, withStroke
from matplotlib.ticker import Formatter, NullFormatter

from gdviz.arrays import Array
from gdviz.config.themes import Theme
from gdviz.graphics.bounds import Bounds, Heights, bounds_for
from gdviz.languages.numbers import brief, power_of_ten, tick_labels
from gdviz.narration.chosen import name_of
from gdviz.narration.notation import as_text
from gdviz.narration.story import Story
from gdviz.phrases import Phrase

MARKERS = "osD^v*"
DASHES = ("solid", "dashed", "dotted", "dashdot", "solid", "dashed")
_MOST_VECTOR_POINTS = 20_000


class Numbers(Formatter):
    """Ticks as the film writes them."""

    def __init__(self, mark: str, log: bool) -> None:
        self._mark, self._log = mark, log

    def __call__(self, x: float, pos: int | None = None) -> str:
        return brief(x, self._mark)

    def format_ticks(self, values: list[float]) -> list[str]:
        if not self._log and len(values):
            return tick_labels(list(values), self._mark)
        by_power = any(not 1e-4 <= x < 1e6 for x in values) and min(values) > 0
        return [power_of_ten(round(np.log10(x))) if by_power else self(x) for x in values]


class Chart:
    def __init__(self, axes: Axes, stories: list[Story], theme: Theme, heights: Heights) -> None:
        self.axes, self.stories, self.theme, self._heights = axes, stories, theme, heights
        self.story, self.notation = stories[0], stories[0].notation
        axes.set(facecolor=theme["background"], axisbelow=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(theme["axis"])
        axes.tick_params(which="both", color=theme["axis"], labelcolor=theme["muted"])
        axes.grid(color=theme["grid"])

    @cached_property
    def bounds(self) -> Bounds:
        return self.bounds_of(self.stories)

    def bounds_of(self, stories: list[Story]) -> Bounds:
        return bounds_for([story.run for story in stories], self._heights)

    def word(self, key: str, **values: Phrase) -> str:
        return as_text(self.notation.word(key, **values))

    def name_of(self, story: Story) -> str:
        """Among several, a run's name comes with the number by which it is judged."""
        run, notation, name = story.run, story.notation, name_of(story)
        if not story.compares or run.known_by in (("start",), ("loss",)):
            return name
        if story.facts.can_be_judged and not story.facts.has_one_loss:
            loss = self.word("label.held-out-is", value=notation.rough(story.facts.held_out_losses[-1]))
            return f"{name} ({loss})"
        if story.study.by_rows or (run.arrival and story.facts.has_one_loss):
            key, steps = (
                ("figure.steps", run.trace.steps)
                if story.study.by_rows
                else ("figure.there", run.arrival or 0)
            )
            return f"{name} ({self.word(key, steps=notation.count(steps))})"
        return name

    def name_axes(self, *names: Phrase) -> None:
        """Call it once their scales are set."""
        for letter, name in zip("xyz", names, strict=False):
            axis = getattr(self.axes, f"{letter}axis")
            lines = (textwrap.fill(line, 60 if letter == "x" else 30) for line in as_text(name).splitlines())
            axis.set_label_text("\n".join(lines), color=self.theme["text"])
            axis.set_major_formatter(Numbers(self.story.language.decimal_mark, axis.get_scale() != "linear"))
            axis.set_minor_formatter(NullFormatter())

    def title(self, text: str, role: str = "text") -> None:
        self.axes.set_title(
            text if len(text) < 30 else text.replace(" (", "\n("),
            color=self.theme[role],
            size="medium",
            pad=9,
        )

    def run(self, story: Story, points: Array, *, dots: bool = True, **style: Any) -> None:
        """A line through a run's points, in its colour. With `dots` each has its marker, and else none."""
        notation = story.notation
        usual: dict[str, Any] = {
            "color": self.theme[notation.role],
            "marker": MARKERS[notation.index] if dots else "",
            "markersize": 4.5,
            "linewidth": 1.8,
            "linestyle": "solid" if dots or story.run.is_noisy or story.facts.jumps else dashes(story),
            "label": self.name_of(story),
            "rasterized": len(points) > _MOST_VECTOR_POINTS,
        }
        self.axes.plot(*points.T, **usual | style)

    def mark(self, points: Array, word: str, marker: str, size: float = 9, **style: Any) -> None:
        usual: dict[str, Any] = {"color": self.theme["text"], "label": self.word(f"label.{word}"), "mew": 1.8}
        usual |= {"ms": size, "zorder": 3, "path_effects": self._halo(3.6), "in_layout": False}
        self.axes.plot(*np.atleast_2d(points).T, marker, **usual | style)

    def write(self, text: str, at: Array, side: Sequence[float], role: str = "text", **style: Any) -> None:
        """Beside a point. `side` is -1, 0 or 1 to the right, and the same upward."""
        across, up = (int(np.sign(each)) + 1 for each in side)
        self.axes.annotate(
            text,
            (at[0], at[1]),
            (7 * side[0], 7 * side[1]),
            textcoords="offset points",
            ha=("right", "center", "left")[across],
            va=("top", "center", "bottom")[up],
            color=self.theme[role],
            path_effects=self._halo(3),
            zorder=5,
            **style,
        ).set_in_layout(False)

    def _halo(self, width: float) -> list[AbstractPathEffect]:
        return [withStroke(linewidth=width, foreground=self.theme["background"])]

    def arrow(self, start: Array, end: Array, role: str, **style: Any) -> None:
        look = {"arrowstyle": "-|>", "color": self.theme[role], "lw": 2.2, "shrinkA": 0, "shrinkB": 0} | style
        self.axes.annotate("", (end[0], end[1]), (start[0], start[1]), arrowprops=look, zorder=4)


def dashes(story: Story) -> Any:
    return DASHES[story.index]
