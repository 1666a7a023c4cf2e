"""Still figures."""

from pathlib import Path

import matplotlib
import numpy as np
import pytest
from conftest import AWKWARD_TITLE, TINY
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose
from PIL import Image

import gdviz

RUN = {"eta": 0.1, "steps": 10}


def points(figure, label):
    return next(line for line in figure.axes[0].lines if line.get_label().startswith(label)).get_xydata()


def test_each_figure_draws_the_recorded_numbers():
    line, bowl = gdviz.descend(**RUN), gdviz.descend(data="plane", **RUN)
    assert_allclose(points(gdviz.plot("parabola", **RUN), "η"), np.column_stack([line.theta, line.loss]))
    assert_allclose(points(gdviz.plot("bowl", **RUN), "η"), bowl.theta)
    assert_allclose(points(gdviz.plot("bowl", figure="loss", **RUN), "η")[:, 1], bowl.loss)
    x, y = points(gdviz.plot("parabola", figure="fit", **RUN), "ŷ = 1.914").T
    assert_allclose(y, line.theta[-1, 0] * x)
    predicted, y = points(gdviz.plot("plane", **RUN), "η").T
    assert np.mean((y - predicted) ** 2) == pytest.approx(bowl.loss[-1])


def test_a_figure_has_the_theme_the_language_and_the_users_words(table):
    style = dict(matplotlib.rcParams)
    data = table("$x^2$ \\frac,_preço\n0.1,2\n0.2,3\n0.4,4\n")
    figure = gdviz.plot(
        "plane", data=data, lang="pt", theme="light", title=AWKWARD_TITLE, size="801x401", output="a.png"
    )
    assert isinstance(figure, Figure)
    assert figure._repr_png_().startswith(b"\x89PNG")
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    assert {AWKWARD_TITLE, "$x^2$ \\frac", "_preço", "0,2", "dados"} <= {text.get_text() for text in texts}
    assert not any(text.get_parse_math() for text in texts if "$" in text.get_text())
    assert (Image.open("a.png").size, Image.open("a.png").getpixel((0, 0))[:3]) == (
        (801, 401),
        (255, 255, 255),
    )
    assert dict(matplotlib.rcParams) == style


@pytest.mark.parametrize(("kind", "mark"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_the_command_draws_the_run_of_a_clip(kind, mark, gdviz_command):
    gdviz.render("overshoot", output="clip.mp4", eta=[0.1, 0.25], **TINY)
    assert gdviz_command("plot", "clip.mp4", "--figure", "loss", "-o", f"a.{kind}")[:2] == (0, f"a.{kind}\n")
    assert mark in Path(f"a.{kind}").read_bytes()[:400]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "given", [{"eta": 1e6, "steps": 100}, {"steps": 0}, {"batch_size": [1, "full"]}], ids=str
)
@pytest.mark.parametrize(
    ("scene", "kind"), [("bowl", "loss"), ("bowl", "path"), ("parabola", "fit"), ("parabola", "parabola")]
)
def test_an_extreme_run_still_makes_a_figure(scene, kind, given):
    axes = gdviz.plot(scene, figure=kind, output="a.png", size="320x180", **given).axes[0]
    assert np.isfinite([*axes.get_xlim(), *axes.get_ylim()]).all()
