"""A figure of one or more charts, in a theme and a language."""

import io
import math
import textwrap
from contextlib import AbstractContextManager
from functools import cache

from matplotlib import font_manager, style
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
from gdviz.narration.chosen import name_of
from gdviz.narration.notation import as_text
from gdviz.narration.quotes import treatment
from gdviz.narration.story import Story

_SHORT_SIDE_INCHES = 4.1
_LETTERS_AN_INCH = 11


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
        dpi = min(width, height) / _SHORT_SIDE_INCHES
        # matplotlib rounds a size in pixels down.
        inches = ((width + 1e-6) / dpi, (height + 1e-6) / dpi)
        self.figure = DescribedFigure(inches, dpi, facecolor=self.theme["background"], layout="constrained")
        self.draws_rows = self.shows_theta = False
        self._titles: set[str] = set()

    def chart(
        self, place: int = 0, count: int = 1, stories: list[Story] | None = None, *, is_3d: bool = False
    ) -> Chart:
        """One of `count`, side by side or as the figure's shape allows. By default it has all the runs."""
        long = count if count < 4 else math.ceil(count / 2)
        shape = (math.ceil(count / long), long)
        is_wide = self.figure.get_figwidth() > 1.2 * self.figure.get_figheight()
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
            chart.title(name := name_of(chart.story), chart.notation.role)
            self._titles.add(name)
        return charts

    def apply_window(self, chart: Chart) -> None:
        for name, ends in zip(("xlim", "ylim"), () if self.window is None else self.window, strict=False):
            chart.axes.set(**{name: ends})

    def finish(self) -> None:
        figure, notation = self.figure, self.story.notation
        letters, title = int(figure.get_figwidth() * _LETTERS_AN_INCH), self._settings.title
        lines = textwrap.wrap(title, int(0.8 * letters) - (20 if self.theme.logo else 0))
        if lines:
            figure.suptitle("\n".join(lines), color=self.theme["text"])
        if (definition := equations.function_definition(notation)) and not figure.axes[0].get_title():
            # Its mathematics was written by gdviz, and a formula that parses has no $ of its own inside.
            words = "".join(
                f"${span.text}$" if span.math else span.text.replace("$", "") for span in definition
            )
            text = figure.axes[0].set_title(
                words, color=self.theme["text"], parse_math=True, math_fontfamily="stixsans", size=14
            )
            text.set_fontsize(min(14, 14 * 0.8 * figure.bbox.width / text.get_window_extent().width))
        self._add_legend(letters, as_text(treatment(notation, self.draws_rows, shows_theta=self.shows_theta)))
        self._set_fonts()
        if logo := logo_image(self.theme):
            self._add_logo(logo)
        figure.draw_without_rendering()  # Axes of one scale need a second round of layout.

    def _add_legend(self, letters: int, notes: str) -> None:
        """Under the charts, headed by any notes on the data."""
        entries = {
            label: handle
            for axes in self.figure.axes
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
            if label not in self._titles
        }
        if not (entries or notes):
            return
        widths = sorted((len(label) + 6 for label in entries), reverse=True)
        columns = max(count for count in range(len(widths) + 1) if sum(widths[:count]) <= letters)
        rows = math.ceil(len(entries) / max(columns, 1))
        legend = self.figure.legend(
            entries.values(),
            entries,
            loc="outside lower center",
            ncols=max(math.ceil(len(entries) / max(rows, 1)), 1),
            frameon=False,
            labelcolor=self.theme["text"],
            title=textwrap.fill(notes, letters),
            title_fontsize=11,
            handlelength=1.6,
            handletextpad=0.5,
            columnspacing=1.3,
            labelspacing=0.25,
            borderpad=0,
        )
        legend.get_title().set_color(self.theme["muted"])
        for line in legend.get_lines():
            line.set(linewidth=max(line.get_linewidth(), 1.8), alpha=1)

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
        if not self._settings.title:
            self.figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - up - margin / height))


@cache
def _family(file: str) -> str:
    if all(font.fname != file for font in font_manager.fontManager.ttflist):
        font_manager.fontManager.addfont(file)
    return font_manager.FontProperties(fname=file).get_name()
