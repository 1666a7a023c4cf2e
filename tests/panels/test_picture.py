"""What the frames show."""

import re

import numpy as np
import pytest
from conftest import AWKWARD_TITLE, assert_tidy, panels_at, words
from numpy.testing import assert_allclose, assert_array_equal

import gdviz
from gdviz.config.catalog import SCENE_NAMES, scene_info
from gdviz.config.themes import THEMES
from gdviz.formulas.named import FUNCTION_NAMES
from gdviz.graphics.projection import View
from gdviz.graphics.text import wrapped
from gdviz.panels.fit.plane import PlaneEdgeOn
from gdviz.panels.loss.bowl import LossBowl
from gdviz.panels.loss.bowl_image import BowlImage
from gdviz.panels.loss.terrain import TerrainImage
from gdviz.phrases import plain

SMALL_DATA = {"batches": {"data": "plane"}}
CORE_SCENES = SCENE_NAMES[:5]


def panel_of(scene, kind, frame=-1):
    return next(panel for panel in panels_at(scene, frame) if isinstance(panel, kind))


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_a_frame_does_not_depend_on_the_frames_before_it(name, thumbnail):
    played, shuffled, fresh = (thumbnail(name, fps=2, **SMALL_DATA.get(name, {})) for _ in range(3))
    frames = [played.draw(frame)[0].copy() for frame in range(played.timeline.frame_count)]
    for frame in np.random.default_rng(0).permutation(len(frames))[:25]:
        assert_array_equal(shuffled.draw(frame)[0], frames[frame])
    assert_array_equal(fresh.draw(len(frames) // 2)[0], frames[len(frames) // 2])


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"lang": "pt", "eta": "slow", "size": "400x200", "title": AWKWARD_TITLE},
        {"lang": "es", "eta": "diverging", "size": "180x320"},
        {"lang": "pt", "eta": "oscillating", "size": "200x200", "metric": "rmse"},
        {"eta": 1e6, "steps": 100},
        {"eta": 1e-12},
        {"steps": 0},
        {"loss": "mae", "eta": "diverging", "symbol": "beta"},
        {"loss": "huber", "lang": "es", "symbol": "w"},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", CORE_SCENES)
def test_no_text_overlaps_or_leaves_the_frame(name, given, thumbnail):
    assert_tidy(thumbnail(name, **given))


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "given",
    [
        {},
        {"lang": "pt", "size": "180x320", "loss": "mae"},
        {"lang": "es", "size": "200x200", "eta": "diverging", "symbol": "beta"},
        {"lang": "pt", "size": "400x200", "loss": "rmse", "steps": 1, "title": AWKWARD_TITLE},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", SCENE_NAMES[5:13])
def test_the_longer_scenes_are_tidy_on_their_own_data_and_on_a_file(name, given, thumbnail, houses):
    fitting = {key: value for key, value in given.items() if key not in scene_info(name).ignores}
    assert_tidy(thumbnail(name, **fitting, **({"data": houses} if given else {})), frames=24)


@pytest.mark.parametrize(
    "given",
    [
        {"eta": ["slow", "good", "diverging"]},
        {"batch_size": ["full", 2], "schedule": ["constant", "cosine"], "lang": "es"},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", [*CORE_SCENES, "slope", "rates"])
def test_compared_runs_have_a_legend_and_differ_by_more_than_hue(name, given, thumbnail):
    scene = thumbnail(name, **given)
    assert_tidy(scene)
    runs = len(scene.scene.story.each)
    stepping = next(timed for timed in scene.scene.storyboard.beats if timed.beat.to_step)
    seen = " ".join(words(scene, scene.timeline.frames_before(stepping.start) if name == "rates" else -1))
    assert runs == np.prod([len(value) for value in given.values() if isinstance(value, list)])
    assert all(marker in seen for marker in "●■◆▲"[:runs])


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_keeping_what_did_not_change_gives_the_frames_of_a_full_repaint(name, thumbnail):
    quick, whole = (thumbnail(name, fps=1, **SMALL_DATA.get(name, {})) for _ in range(2))
    whole = whole.scene
    for frame in range(quick.timeline.frame_count):
        whole.picture.frame = frame
        whole.camera.reset().capture_mobjects([whole.picture])
        assert_allclose(quick.draw(frame)[0], whole.camera.pixel_array, atol=6, err_msg=f"frame {frame}")


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_the_symbol_changes_everywhere(name, thumbnail):
    scene = thumbnail(name, symbol="beta", fps=1, **SMALL_DATA.get(name, {}))
    seen = " ".join(word for frame in range(scene.timeline.frame_count) for word in words(scene, frame))
    assert ("beta" in seen) == (name not in ("softmax", "digits", "landscape"))  # They name no parameter.
    assert "theta" not in seen
    assert "θ" not in seen


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("name", "given"),
    [
        *(("race", {"function": name}) for name in FUNCTION_NAMES),
        *(
            (name, {"function": "x^2 + 10 sin(y)", "lang": "pt", "size": "180x320"})
            for name in ("bowl", "gradient", "hiker", "rates", "overshoot")
        ),
        *(
            (name, {"function": "double-well", "lang": "es", "start": 1.5})
            for name in ("parabola", "overshoot", "slope", "rates", "race")
        ),
        *(
            ("parabola", {"function": text})
            for text in ("2x**2", "abs(x)", "log(x)", "1/x", "x", "tan x", "1e9 (x - 1e6)^2")
        ),
        ("bowl", {"function": "rosenbrock", "start": "-1.5,2", "eta": 0.01, "steps": 100}),
        ("race", {"size": "200x200", "optimizer": "adam"}),
        ("bowl", {"function": "sin(x) y^2", "size": "200x200", "eta": "oscillating"}),
        ("bowl", {"function": "himmelblau", "size": "200x200", "lang": "es"}),
        ("overshoot", {"function": "sign(y)", "steps": 3, "range": "-1,1", "heights": "-2,3", "start": -0.5}),
        ("bowl", {"function": "sqrt(1 - x^2 - y^2) + x", "orbit": 40}),
        ("bowl", {"function": "beale", "range": "-4.5,4.5", "heights": "0,50"}),
        ("bowl-and-fit", {"optimizer": "adam", "size": "200x200", "lang": "pt"}),
        ("gradient", {"function": "+".join(["sin(xy)/(1+x^2)"] * 15), "optimizer": "adam"}),
    ],
    ids=lambda value: str(value)[:50],
)
def test_functions_and_rules_are_drawn_tidily(name, given, thumbnail):
    assert_tidy(thumbnail(name, **given), frames=7)


def test_the_rule_on_screen_is_the_one_in_use(thumbnail):
    def seen(name, **given):
        scene = thumbnail(name, **given)
        rule = next(timed for timed in scene.scene.storyboard.beats if timed.beat.to_step)
        return " ".join(words(scene, scene.timeline.frames_before(rule.start)))

    assert "v ← 0,5 v + " in seen("parabola", optimizer="momentum", momentum=0.5, lang="pt")
    assert "×" not in seen("parabola", optimizer="rmsprop")
    assert "m ← 0.8 m + 0.2 " in seen("bowl", optimizer="adam", betas="0.8,0.9")
    assert "←" not in seen("bowl", path=[[0, 0], [10, 30]])
    assert r"{x}^{2} + 10\,\mathrm{sin}({y})" in seen("bowl", function="x**2+10*SIN(y)")


def test_a_hill_hides_what_is_behind_it_and_nothing_else():
    across = np.linspace(-1, 1, 101)
    ridge = np.repeat(0.8 * np.exp(-((across / 0.2) ** 2))[:, None], 101, axis=1)
    points = np.array([[x, 0, 0.8 * np.exp(-((x / 0.2) ** 2))] for x in (-0.9, -0.5, -0.1, 0, 0.1, 0.5)])
    assert TerrainImage(ridge, View(0, 45)).hides(points).tolist() == [False, True, True, False, False, False]


def test_the_table_of_residuals_shows_the_published_sums(thumbnail):
    scene = thumbnail("losses", data="plane", start="2,0", fps=1)
    seen = {word for frame in range(scene.timeline.frame_count) for word in words(scene, frame)}
    assert {"355.66", "83.04"} <= seen
    assert "1.681" in " ".join(words(thumbnail("losses")))


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e-9), (1e12, 1e12), (1e-9, 1e12), (1e6, 1e-9)])
@pytest.mark.parametrize("name", CORE_SCENES)
def test_any_scale_and_long_names_are_framed(name, x_unit, y_unit, table, thumbnail):
    rows = "".join(f"{x * x_unit},{y * y_unit}\n" for x, y in [(1, 2), (2, 2.5), (3, 4.2), (5, 5)])
    path = table("Temperatura máxima do dia em São Paulo (°C),Consumo de cerveja $a_b$ (litros)\n" + rows)
    assert_tidy(thumbnail(name, data=path, lang="pt"), frames=4)


@pytest.mark.parametrize("rows", ["1,2\n2,4\n3,6\n", "1,5\n2,5\n3,5.000001\n", "-1,1\n0,-2\n1,1\n"])
@pytest.mark.parametrize("loss", ["mse", "mae"])
@pytest.mark.parametrize("name", ["parabola", "bowl-and-fit"])
def test_a_perfect_fit_and_no_trend_are_framed(name, loss, rows, table, thumbnail):
    assert_tidy(thumbnail(name, data=table(rows), loss=loss), frames=4)


@pytest.mark.parametrize("name", ["bowl", "plane"])
def test_labels_stay_apart_through_a_whole_orbit(name, thumbnail):
    assert_tidy(thumbnail(name, orbit=360), frames=60)


def test_a_start_at_the_minimum_is_framed(thumbnail):
    assert_tidy(thumbnail("parabola", start=1.9144285714285716))
    assert_tidy(thumbnail("bowl-and-fit", start=(28.970689584159576, 96.63501630892627)))


@pytest.mark.parametrize("name", ["bowl", "plane", "bowl-and-fit"])
def test_the_last_frame_shows_the_published_result(name, thumbnail):
    run = {"loss": "half-mse", "metric": "rmse", "start": "2,1", "eta": 0.1, "steps": 100, "stop_loss": 0.6}
    for given in ({}, {"lang": "pt", "duration": 1}):
        seen = " ".join(words(thumbnail(name, **given, **run))[1:]).replace(",", ".")
        assert all(number in seen for number in (" 100", "28.97", "96.63", "3.78"))


def test_every_frame_prints_one_recorded_step(thumbnail):
    scene = thumbnail("bowl")
    trace, checked = scene.scene.story.run.trace, set()
    for frame in range(scene.frame_count // 2, scene.frame_count):
        seen = "|".join(words(scene, frame)).replace("−", "-")
        if found := re.search(r"MSE = ([\d.]+)\|\\theta = \((.*), (.*)\)\|step (\d+)", seen):
            *printed, step = map(float, found.groups())
            assert_allclose(printed, [trace.loss[int(step)], *trace.theta[int(step)]], atol=0.005, rtol=5e-4)
            checked.add(step)
    assert len(checked) > 8


def test_the_users_text_stays_text(table, thumbnail):
    path = table("$x^2$ {eta},[loss:y]\n1,2\n2,3\n4,4\n")
    assert {AWKWARD_TITLE, "$x^2$ {eta}", "[loss:y]"} <= set(
        words(thumbnail("plane", data=path, title=AWKWARD_TITLE))
    )


@pytest.mark.parametrize("name", ["overshoot", "bowl"])
def test_a_run_that_escapes_is_marked(name, thumbnail):
    assert "off the chart" in words(thumbnail(name, eta=1.5))
    assert "off the chart" not in words(thumbnail(name, eta="oscillating"))


def test_how_the_data_was_treated_is_said_once_or_noted_for_the_teacher(table, thumbnail):
    x = np.random.default_rng(0).normal(size=(1000, 2)) * (1, 100)
    path = table("".join(f"{a},{b},{a + b / 50 + a * b / 500}\n" for a, b in x))
    frames = thumbnail("bowl-and-fit", data=path)
    assert {"centred", "standardizing"} <= frames.moves.keys()
    assert not re.search("standardized|centring|400 of", " ".join(words(frames)))
    notes = gdviz.render("bowl-and-fit", data=path, output="a.png", size="160x90").notes
    assert any("400 of" in note for note in notes)


@pytest.mark.parametrize("loss", ["mse", "mae", "huber"])
def test_the_bowl_and_the_path_lie_on_the_loss(loss, thumbnail):
    bowl = panel_of(thumbnail("bowl", loss=loss), LossBowl)
    objective, corners = bowl.run.objective, bowl.stage.run_views[0].trajectory.corners
    assert_allclose(corners[:, 2], objective.values(corners[:, :2]))
    shares = (bowl._rings * (0.5, 0.5, 1 / bowl.axes.height)) + (0.5, 0.5, 0)
    points = np.dstack(
        [s.low + shares[..., axis] * (s.high - s.low) for axis, s in enumerate(bowl.axes.scales)]
    )
    assert_allclose(points[..., 2], objective.values(points[..., :2]), atol=0.004 * bowl.stage.ceiling)


def test_a_circle_in_a_bowl_is_hidden_exactly_where_the_near_wall_blocks_the_view():
    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)

    def ring(radius):
        return np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.full(96, radius**2)])

    view = View(azimuth=10, elevation=20, zoom=1000)
    image = BowlImage(np.array([ring(radius) for radius in np.linspace(0.02, 1, 48)]), view)
    circle = ring(0.8)
    rays = circle[:, None] + np.linspace(0.001, 3, 3000)[:, None] * view.toward_camera
    squared = (rays[..., :2] ** 2).sum(axis=-1)
    blocked = ((rays[..., 2] < squared) & (rays[..., 2] < 1)).any(axis=1)
    assert 10 < blocked.sum() < 86
    assert (image.hides(circle) != blocked).sum() <= 1


def test_the_best_plane_is_a_line_when_seen_edge_on(thumbnail):
    scene = thumbnail("plane", steps=200)
    outline = next(
        mark
        for mark in panel_of(scene, PlaneEdgeOn, scene.moves["conclusion"].stop - 1).layers[1].marks
        if getattr(mark, "closed", False)
    )
    corners = outline.lines[0]
    long, thin = np.linalg.svd(corners - corners.mean(axis=0), compute_uv=False)
    assert long > 300
    assert thin < 0.01


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_has_enough_contrast(theme):
    def luminance(color):
        color = np.array(color)
        return np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4) @ (
            0.2126,
            0.7152,
            0.0722,
        )

    card = 0.55 * np.array(theme["background"]) + 0.45 * np.array(theme["grid"])
    for role in (
        "text",
        "muted",
        "parameter",
        "gradient",
        "eta",
        "data",
        "residual",
        "loss",
        *(f"run-{n}" for n in range(1, 6)),
    ):
        for bounds in (theme["background"], card):
            dark, light = sorted([luminance(theme[role]), luminance(bounds)])
            assert (light + 0.05) / (dark + 0.05) >= 4.5, role


@pytest.mark.parametrize("size", ["640x360", "360x640"])
def test_rates_shows_five_features_by_their_loss(size, thumbnail):
    x = np.random.default_rng(0).normal(size=(50, 5))
    frames = thumbnail("rates", data=(x, x @ np.arange(5) + np.sin(range(50))), size=size)
    assert len(frames.scene.story.run.trace.parameters) == 6
    assert [run.trace.verdict for run in frames.scene.story.study.runs][1::2] == ["at-minimum", "diverging"]
    assert_tidy(frames)


def test_evening_out_lines_breaks_no_word():
    lines = wrapped(plain("Pasos demasiado largos"), 100, 600)
    assert list(map(str, lines)) == ["Pasos", "demasiado", "largos"]
