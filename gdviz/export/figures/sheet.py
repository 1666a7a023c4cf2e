"""A figure of one or more charts, in a theme and a language."""

import io
import math
import re
import textwrap
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from gdviz.arrays import Array
from gdviz.config.settings import Settings
from gdviz.config.themes import theme_named
from gdviz.export.figures.chart import Chart
from gdviz.export.notebook import picture_bundle
from gdviz.graphics.fonts import FALLBACK_FONT, font_of, font_with
from gdviz.graphics.logo import logo_image
from gdviz.narration import equations
from gdviz.narration.chosen import chosen_settings
from gdviz.narration.notation import as_text
from gdviz.narration.quotes import treatment
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, plain

_SIDE_INCHES = 5.4
"""Of a square figure. Other shapes have the same area."""
_LETTERS_AN_INCH, _ROW_INCHES = 12, 0.25
_PLAIN_LEGEND: dict[str, Any] = {
    "frameon": False,
    "borderpad": 0,
    "borderaxespad": 0,
    "handlelength": 1.6,
    "handletextpad": 0.5,
    "columnspacing": 1.3,
}


def own_style() -> AbstractContextManager[None]:
    """gdviz's style in place of the caller's. Markup is off, because any text may hold the user's words."""
    own = {"text.parse_math": False, "font.size": 13, "svg.hashsalt": "gdviz", "pdf.fonttype": 42}
    own |= {"figure.constrained_layout.w_pad": 0.1, "figure.constrained_layout.h_pad": 0.06}
    return style.context(["default", own | {"agg.path.chunksize": 10_000}])


class DescribedFigure(Figure):
    """It shows itself in a notebook, where a plain Figure does so only after pyplot has been used."""

    description = ""

    def _repr_png_(self) -> bytes:
        with own_style():
            self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()

    def _repr_mimebundle_(self, **_: object) -> object:
        return picture_bundle(self._repr_png_(), self.description)


class Sheet:
    """What a kind of figure draws on. `finish` adds the titles and the legend."""

    def __init__(self, story: Story, settings: Settings, window: Array | None) -> None:
        """`window` has a low and a high end for the horizontal axis, and perhaps for the vertical."""
        self.story, self.window, self._settings = story, window, settings
        self.theme = theme_named(settings.theme)
        width, height = settings.size or (1600, 900)
        dpi = math.sqrt(width * height) / _SIDE_INCHES
        # matplotlib rounds a size in pixels down.
        inches = ((width + 1e-6) / dpi, (height + 1e-6) / dpi)
        self.figure = DescribedFigure(inches, dpi, facecolor=self.theme["background"], layout="constrained")
        self.draws_rows = self.shows_theta = False
        self.stacks_below = 0.9
        """The width, over the height, under which charts stand one above another."""
        self.notes: list[Phrase] = []
        self._titles: set[str] = set()

    def chart(
        self, place: int = 0, count: int = 1, stories: list[Story] | None = None, *, is_3d: bool = False
    ) -> Chart:
        """One of `count`, side by side or as the figure's shape allows. By default it has all the runs."""
        long = count if count < 4 else math.ceil(count / 2)
        shape = (math.ceil(count / long), long)
        is_wide = self.figure.get_figwidth() > self.stacks_below * self.figure.get_figheight()
        if not self.figure.axes:
            self._grid = self.figure.add_gridspec(*(shape if is_wide else shape[::-1]))
        options = {"projection": "3d", "computed_zorder": False} if is_3d else {}
        axes = self.figure.add_subplot(self._grid[place], **options)
        return Chart(axes, stories or self.story.each, self.theme, self._settings.heights)

    @property
    def shape_of_a_chart(self) -> float:
        """Roughly its width over its height, once its labels and the legend have their room."""
        rows, columns = self._grid.get_geometry()
        width, height = self.figure.get_size_inches()
        return float(max(width / columns - 0.9, 1) / max((height - 0.6) / rows - 0.8, 1))

    def chart_for_each_run(self) -> list[Chart]:
        """Each is headed by its run's name, which the legend then leaves out."""
        each = self.story.each
        charts = [self.chart(story.index, len(each), [story]) for story in each]
        for chart in charts if len(each) > 1 else ():
            chart.title(name := chart.name_of(chart.story), chart.notation.role)
            self._titles.add(name)
        return charts

    @property
    def texts(self) -> list[str]:
        """Its titles, its labels and the entries of its legend that hold numbers."""
        labels = (text for axes in self.figure.axes for text in (axes.title, *axes.texts))
        entries = (text for legend in self.figure.legends for text in legend.get_texts())
        return [text.get_text() for text in (*labels, *entries) if re.search(r"\d", text.get_text())]

    def apply_window(self, chart: Chart) -> None:
        for name, ends in zip(("xlim", "ylim"), () if self.window is None else self.window, strict=False):
            chart.axes.set(**{name: ends})

    def finish(self) -> None:
        figure, notation = self.figure, self.story.notation
        letters, title = int(figure.get_figwidth() * _LETTERS_AN_INCH), self._settings.title
        lines = textwrap.wrap(title, int(0.73 * letters) - (20 if self.theme.logo else 0))
        if lines:
            figure.suptitle("\n".join(lines), color=self.theme["text"])
        if (definition := equations.function_definition(notation)) and not figure.axes[0].get_title():
            # Its mathematics was written by gdviz, and a formula that parses has no $ of its own inside.
            words = "".join(
                f"${span.text}$" if span.math else span.text.replace("$", "") for span in definition
            )
            text = figure.axes[0].set_title(
                words, color=self.theme["text"], parse_math=True, math_fontfamily="stixsans", size=14, pad=12
            )
            text.set_fontsize(min(14, 14 * 0.8 * figure.bbox.width / text.get_window_extent().width))
        notes = [
            *self._shared_settings(),
            *self.notes,
            treatment(notation, self.draws_rows, shows_theta=self.shows_theta),
        ]
        bottom = self._add_legend(letters, "  ·  ".join(filter(None, map(as_text, notes))))
        self._set_fonts()
        top = self._add_logo(logo) if (logo := logo_image(self.theme)) else 1.0
        figure.set_layout_engine("constrained", rect=(0, bottom, 1, max(top - bottom, 0.3)))
        figure.draw_without_rendering()  # Axes of one scale need a second round of layout.

    def _shared_settings(self) -> Iterator[Phrase]:
        """What its runs have in common, and their names leave out."""
        story, run = self.story, self.story.run
        names = ["eta"] * (story.compares and run.known_by == ("batch_size",)) + ["degree"] * (
            run.trace.degree > 1
        )
        yield from chosen_settings(story, [*names, "l1", "l2"]).values()
        yield from (plain(name.upper()) for name in ("l1", "l2") if run.known_by == (name,))
        if (
            self.shows_theta
            and story.facts.has_one_loss
            and story.facts.has_a_limit
            and not story.facts.none_diverges
        ):
            yield story.notation.word("figure.limit", limit=story.notation.limit)

    def _add_legend(self, letters: int, notes: str) -> float:
        """Under the charts and any notes, in rows that fill like text. It returns the height taken."""
        figure, rows = self.figure, list[dict[str, Artist]]()
        entries = [
            (label, handle)
            for axes in figure.axes
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
            if label not in self._titles
        ]
        for label, handle in dict(entries).items():
            if not rows or sum(len(each) + 6 for each in (*rows[-1], label)) > letters:
                rows.append({})
            rows[-1][label] = handle
        pitch, margin = _ROW_INCHES / figure.get_figheight(), 0.05 / figure.get_figheight()
        for number, row in enumerate(rows, 1):
            legend = figure.legend(
                row.values(),
                row,
                loc="lower center",
                bbox_to_anchor=(0.5, margin + pitch * (len(rows) - number)),
                ncols=len(row),
                labelcolor=self.theme["text"],
                **_PLAIN_LEGEND,
            )
            for line in legend.get_lines():
                line.set_linewidth(max(line.get_linewidth(), 1.8))
        lines, top = textwrap.wrap(notes, int(1.2 * letters)), margin + pitch * len(rows)
        figure.text(0.5, top, "\n".join(lines), color=self.theme["muted"], size=11, ha="center", va="bottom")
        return top + 0.78 * pitch * len(lines)

    def _set_fonts(self) -> None:
        """Ticks that matplotlib makes later copy the font of the first."""
        preferred = font_of(self.theme)
        for text in self.figure.findobj(Text):
            needed = (font_with(letter, preferred) for letter in text.get_text() if letter.isprintable())
            files = dict.fromkeys(filter(None, [preferred, FALLBACK_FONT, *needed]))
            text.set_fontfamily(list(map(_family, files)))

    def _add_logo(self, logo: Image.Image) -> float:
        """Beside the title, or on a strip of its own. It returns the height that is left."""
        width, height = self.figure.get_size_inches()
        scale, margin = min(0.92 / logo.width, 0.32 / logo.height), 0.08
        across, up = scale * logo.width / width, scale * logo.height / height
        corner = self.figure.add_axes((1 - across - margin / width, 1 - up - margin / height, across, up))
        corner.imshow(logo)
        corner.set_axis_off()
        return 1.0 if self._settings.title else float(1 - up - margin / height)


@cache
def _family(file: str) -> str:
    if all(font.fname != file for font in font_manager.fontManager.ttflist):
        font_manager.fontManager.addfont(file)
    return font_manager.FontProperties(fname=file).get_name()
