"""Still figures."""

import lzma
import re
from contextlib import suppress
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
from gdviz.config.catalog import SCENE_NAMES
from gdviz.config.settings import FIGURES
from gdviz.export.figures.kinds import KINDS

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
    predicted, y = points(gdviz.plot("plane", **RUN), "data").T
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


def legend(figure):
    return [text.get_text() for row in figure.legends for text in row.get_texts()]


def test_the_candidates_are_in_the_picture_and_each_has_the_loss_of_its_printed_theta():
    figure = gdviz.plot("losses")
    (axes,) = figure.axes
    x, y = np.array(axes.collections[0].get_offsets()).T
    assert len(axes.lines) == 3
    for line in axes.lines:
        theta, loss = map(float, re.fullmatch(r"θ = (.*):  MSE = (.*)", line.get_label()).groups())
        assert np.mean((y - theta * x) ** 2) == pytest.approx(loss, rel=1e-3)
        assert_allclose(line.get_ydata(), theta * np.ravel(line.get_xdata()))
        assert axes.get_ylim()[0] < theta * x.min() < theta * x.max() < axes.get_ylim()[1]


def test_the_slope_has_two_points_with_their_tangents():
    (axes,) = gdviz.plot("slope").axes
    labels = [
        re.fullmatch(r"(\w): θ = (.*)\nderivative = (.*)", each.get_text().replace("−", "-"))
        for each in axes.texts
    ]
    tangents = [line.get_xydata() for line in axes.lines if line.get_label() == "tangent"]
    assert [label[1] for label in filter(None, labels)] == ["A", "B"]
    for label, ends in zip(filter(None, labels), tangents, strict=True):
        trace = gdviz.descend(start=float(label[2]), eta=0.01, steps=1)
        assert_allclose(ends.mean(axis=0), [trace.theta[0, 0], trace.loss[0]])
        assert_allclose([np.polyfit(*ends.T, 1)[0], float(label[3])], trace.gradient[0, 0], atol=0.01)


@pytest.fixture(scope="module")
def batches(tmp_path_factory):
    path = tmp_path_factory.mktemp("batches") / "rows.csv"
    path.write_bytes(
        lzma.decompress((Path(__file__).parents[1] / "samples/minibatch_r321.csv.xz").read_bytes())
    )
    return {"data": path, "intercept": "none", "batch_size": [32, 320], "eta": 0.001, "epochs": 5}


def test_jitter_is_drawn_close_up_at_its_true_width(batches):
    figure = gdviz.plot("batches", figure="path", **batches)
    assert legend(figure)[:2] == ["mini-batch of 32 (15,625 steps)", "mini-batch of 320 (1,565 steps)"]
    small, large = (line.get_xydata() for line in figure.axes[1].lines[:2])
    assert_allclose(small, gdviz.descend(**batches | {"batch_size": 32}).theta)
    widths = [
        np.ptp(path[len(path) // 2 :, 0]) / np.ptp(figure.axes[1].get_xlim()) for path in (small, large)
    ]
    assert 1 > widths[0] > 0.6 > 0.4 > widths[1] > 0.1
    alone = gdviz.plot("batches", **batches | {"batch_size": 32}, range="4.7,5.3,1.7,2.3")
    (axes,) = alone.axes
    assert (len(axes.lines[0].get_xdata()), legend(alone)[0]) == (15_626, "η = 0.001 · mini-batch of 32")
    assert (axes.get_xlim(), axes.get_ylim()) == ((4.7, 5.3), (1.7, 2.3))


def test_the_losses_of_two_batch_sizes_lie_well_apart(batches):
    (axes,) = gdviz.plot("batches", figure="loss", **batches).axes
    heights = [axes.transData.transform(line.get_xydata())[:, 1] for line in axes.lines]
    small, large = (np.median(each[len(each) // 2 :]) for each in heights)
    assert small - large > 0.1 * axes.bbox.height
    trace = gdviz.descend(**batches | {"batch_size": 320})
    on_batches, on_all = gdviz.plot("batches", figure="batch-loss", **batches).axes[1].lines
    assert_allclose(on_batches.get_ydata(), trace.batch_loss)
    assert_allclose(on_all.get_ydata(), trace.loss)


def test_the_help_lists_every_kind():
    assert tuple(KINDS) == FIGURES


@pytest.mark.exhaustive
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scene", SCENE_NAMES)
def test_every_scenes_figure_is_described_and_its_text_is_whole_and_readable(scene):
    figure = gdviz.plot(scene, lang="pt", output="a.svg")
    assert len(figure.description) > 60
    figure.draw_without_rendering()
    titles = [
        text for axes in figure.axes for text in (axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts)
    ]
    for text in filter(
        Text.get_text, [*titles, *(text for each in figure.legends for text in each.get_texts())]
    ):
        box = text.get_window_extent()
        assert figure.bbox.padded(1).count_contains(box.corners()) == 4, text
        assert text.get_fontsize() * figure.dpi / 72 >= 0.033 * figure.bbox.height


@pytest.mark.exhaustive
@pytest.mark.parametrize("scene", ["parabola", "bowl", "hiker", "logistic", "backprop"])
def test_any_kind_of_figure_is_drawn_or_refused_in_words(scene):
    drawn = []
    for kind in KINDS:
        with suppress(gdviz.GdvizError):
            drawn.append(gdviz.plot(scene, figure=kind, size="320x180"))
    assert len(drawn) >= 3


@pytest.mark.filterwarnings("error")
def test_a_square_figure_or_a_window_beside_the_run_leaves_its_charts_room(houses):
    square = gdviz.plot("bowl-and-fit", data=houses, eta=["slow", "good"], size="600x600")
    for figure in (square, gdviz.plot("race", size="600x600"), gdviz.plot("overshoot", range="-5,10")):
        assert all(axes.bbox.height > 0.3 * figure.bbox.height for axes in figure.axes)


def test_a_lone_l1_on_several_features_is_drawn_and_described():
    x = np.random.default_rng(0).normal(size=(40, 3))
    given = {"data": (x, x @ (3, 1, 0)), "l1": 2}
    assert "weights" in gdviz.plot("penalty", **given).description
    assert "x3" in gdviz.render("penalty", output="a.png", size="160x90", **given).trace.parameters
