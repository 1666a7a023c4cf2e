"""A figure of one pair of axes, in a theme and a language."""

import io
import textwrap
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import Formatter, NullFormatter
from PIL import Image

from gdviz.arrays import Array
from gdviz.config.settings import Settings
from gdviz.config.themes import theme_named
from gdviz.graphics.bounds import bounds_for
from gdviz.graphics.fonts import FALLBACK_FONT, font_of, font_with
from gdviz.graphics.logo import logo_image
from gdviz.languages.numbers import brief, power_of_ten, tick_labels
from gdviz.narration import equations
from gdviz.narration.notation import as_text
from gdviz.narration.quotes import treatment
from gdviz.narration.story import Story
from gdviz.phrases import Phrase

_SHORT_SIDE_INCHES = 4.5
_MARKERS = "osD^v*"
_DASHES = ("solid", "dashed", "dotted", "dashdot", "solid", "dashed")
_LETTERS_AN_INCH = 10


def own_style() -> AbstractContextManager[None]:
    """gdviz's style in place of the caller's. Markup is off, because any text may hold the user's words."""
    own = {"text.parse_math": False, "font.size": 11.5, "svg.hashsalt": "gdviz", "pdf.fonttype": 42}
    own |= {"figure.constrained_layout.w_pad": 0.12, "figure.constrained_layout.h_pad": 0.08}
    return style.context(["default", own])


class _InlineFigure(Figure):
    def _repr_png_(self) -> bytes:
        """Jupyter shows a plain Figure only after pyplot has been used."""
        self.savefig(image := io.BytesIO(), format="png", dpi=130)
        return image.getvalue()


class _Numbers(Formatter):
    def __init__(self, mark: str, log: bool) -> None:
        self._mark, self._log = mark, log

    def __call__(self, x: float, pos: int | None = None) -> str:
        return brief(x, self._mark)

    def format_ticks(self, values: list[float]) -> list[str]:
        if not self._log and len(values):
            return tick_labels(list(values), self._mark)
        by_power = any(not 1e-4 <= x < 1e6 for x in values) and min(values) > 0
        return [power_of_ten(round(np.log10(x))) if by_power else self(x) for x in values]


class Sheet:
    """The matplotlib figure that a kind of figure draws on. `finish` adds its titles and legend."""

    def __init__(self, story: Story, settings: Settings) -> None:
        self.story = story
        self.notation = story.notation
        self.theme = theme_named(settings.theme)
        self._title = settings.title
        width, height = settings.size or (1600, 900)
        dpi = min(width, height) / _SHORT_SIDE_INCHES
        # matplotlib rounds a size in pixels down.
        inches = ((width + 1e-6) / dpi, (height + 1e-6) / dpi)
        self.figure = _InlineFigure(inches, dpi, facecolor=self.theme["background"], layout="constrained")
        self.axes = self.figure.add_subplot(facecolor=self.theme["background"], axisbelow=True)
        self.axes.spines[["top", "right"]].set_visible(False)
        self.axes.spines[:].set_color(self.theme["axis"])
        self.axes.tick_params(which="both", color=self.theme["axis"], labelcolor=self.theme["muted"])
        self.axes.grid(color=self.theme["grid"])
        self.categories: dict[int, str] = {}
        """Names for places along the x axis, in place of numbers."""
        self.draws_rows = self.shows_theta = False
        self.bounds = bounds_for(story.study.runs, settings.heights)

    def name_axes(self, across: Phrase, up: Phrase) -> None:
        self.axes.set_xlabel(as_text(across), color=self.theme["text"])
        self.axes.set_ylabel(as_text(up), color=self.theme["text"])

    def run(
        self, story: Story, points: Array, *, dots: bool = True, named: bool = True, **style: Any
    ) -> None:
        """A line through a run's points, in its colour and with its marker."""
        notation = story.notation
        self.axes.plot(
            *points.T,
            **{
                "color": self.theme[notation.role],
                "marker": _MARKERS[notation.index],
                "markersize": 5,
                # A few markers tell the runs apart, and each is a recorded step, the last among them.
                "markevery": None
                if dots
                else np.unique(np.geomspace(1, len(points), 9).round().astype(int) - 1).tolist(),
                "linewidth": 1.8 if dots else 1.3,
                "label": self.name_of(story) if named else None,
                **style,
            },
        )

    def dashes(self, story: Story) -> Any:
        return _DASHES[story.index]

    def name_of(self, story: Story) -> str:
        run, notation = story.run, story.notation
        if story.compares:
            return as_text(notation.label)[2:]  # The legend draws the marker that the label begins with.
        if run.is_recorded:
            return as_text(notation.trait("optimizer"))
        traits = ["eta"] if run.is_plain else ["optimizer", "eta"]
        return " · ".join(as_text(notation.trait(name)) for name in traits)

    def mark(self, points: Array, word: str, marker: str, size: float = 9, **style: Any) -> None:
        label, color = as_text(self.notation.word(f"label.{word}")), self.theme["text"]
        self.axes.plot(
            *np.atleast_2d(points).T, marker, color=color, label=label, ms=size, mew=1.8, zorder=3, **style
        )

    def finish(self) -> None:
        figure, axes, letters = self.figure, self.axes, int(self.figure.get_figwidth() * _LETTERS_AN_INCH)
        axis: Axis
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(_Numbers(self.story.language.decimal_mark, axis.get_scale() != "linear"))
            axis.set_minor_formatter(NullFormatter())
        if self.categories:
            is_long = sum(map(len, self.categories.values())) > 0.7 * letters
            axes.set_xticks(list(self.categories), self.categories.values(), rotation=30 * is_long)
        if self._title:
            figure.suptitle(
                textwrap.fill(self._title, int(0.85 * letters) - (20 if self.theme.logo else 0)),
                color=self.theme["text"],
            )
        if notes := as_text(treatment(self.notation, self.draws_rows, shows_theta=self.shows_theta)):
            axes.set_title(textwrap.fill(notes, letters), color=self.theme["muted"], size=9.5)
        if definition := equations.function_definition(self.notation):
            # Its mathematics was written by gdviz, and a formula that parses has no $ of its own inside.
            words = "".join(
                f"${span.text}$" if span.math else span.text.replace("$", "") for span in definition
            )
            title = axes.set_title(
                words, color=self.theme["text"], parse_math=True, math_fontfamily="cm", size=13
            )
            title.set_fontsize(min(13, 13 * 0.8 * figure.bbox.width / title.get_window_extent().width))
        labels = axes.get_legend_handles_labels()[1]
        columns = max(1, letters // (max(map(len, labels)) + 6))
        figure.legend(loc="outside lower center", ncols=columns, frameon=False, labelcolor=self.theme["text"])
        self._set_fonts()
        if logo := logo_image(self.theme):
            self._add_logo(logo)

    def _set_fonts(self) -> None:
        """Ticks that matplotlib makes later copy the font of the first."""
        preferred = font_of(self.theme)
        for text in self.figure.findobj(Text):
            needed = (font_with(letter, preferred) for letter in text.get_text() if letter.isprintable())
            files = dict.fromkeys(filter(None, [preferred, FALLBACK_FONT, *needed]))
            text.set_fontfamily(list(map(_family, files)))

    def _add_logo(self, logo: Image.Image) -> None:
        """Beside the title, or on a strip of its own."""
        width, height = self.figure.get_size_inches()
        scale, margin = min(0.92 / logo.width, 0.32 / logo.height), 0.08
        across, up = scale * logo.width / width, scale * logo.height / height
        corner = self.figure.add_axes((1 - across - margin / width, 1 - up - margin / height, across, up))
        corner.imshow(logo)
        corner.set_axis_off()
        if not self._title:
            self.figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - up - margin / height))


@cache
def _family(file: str) -> str:
    if all(font.fname != file for font in font_manager.fontManager.ttflist):
        font_manager.fontManager.addfont(file)
    return font_manager.FontProperties(fname=file).get_name()
