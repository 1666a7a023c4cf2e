"""Settings for which release 0.2.0 said or showed something false."""

import re

import numpy as np
import pytest
from conftest import clips_of, panels_at, study_of

import gdviz
from gdviz.graphics.marks import Label, Stroke, Within
from gdviz.narration.notation import as_text
from gdviz.narration.quotes import treatment

YEARS = "year,temp\n" + "".join(f"{2000 + k},{14 + 0.02 * k + 0.05 * (-1) ** k:.2f}\n" for k in range(24))
HOUSES = "area,price\n" + "".join(f"{70 + 3 * k},{2000 * (70 + 3 * k) + 9000 * (k % 7)}\n" for k in range(60))


def frames_of(scene, **given):
    return clips_of(scene, size="640x360", fps=2, **given)[0]


def said(frames):
    return " | ".join(as_text(passage.phrase) for passage in frames.scene.storyboard.script.passages)


def texts_at(frames, frame):
    marks = (mark for panel in panels_at(frames, frame) for layer in panel.layers for mark in layer.marks)
    return [as_text(mark.text.phrase) for mark in marks if isinstance(mark, Label)]


@pytest.mark.parametrize(
    ("scene", "given", "wanted", "unwanted"),
    [
        ("parabola", {"eta": 0.5, "schedule": "cosine", "steps": 20}, "blew up", "needs more"),
        ("overshoot", {"function": "sin(x)"}, "lands higher than it began", "does not overshoot"),
        ("bowl", {"function": "(x-y)^2"}, "one of its equally low minima", "not there"),
        ("bowl", {"function": "(x^2+y^2-1)^2"}, "one of its equally low minima", "not there"),
        ("parabola", {"function": "x^3 + x^4/4", "start": 1, "eta": 0.02}, "flat shelf", "needs more"),
        ("parabola", {"function": "-exp(-x^2)"}, "the loss goes down", "shrink"),
        ("parabola", {"function": "x e^(-x^2)", "start": 1, "eta": 0.5}, "Step", "little left to gain"),
        ("overshoot", {"function": "x^2-y^2", "eta": 1.1}, "gradient", "overshoots the bottom"),
        ("parabola", {"function": "tanh(x)"}, "levels off", "no bottom"),
        ("parabola", {"function": "x^3", "start": -1, "eta": 0.1}, "no bottom", "levels off"),
        ("parabola", {"function": "cos(x)", "start": 0}, "derivative is zero", "hardly any way down"),
        ("hiker", {"function": "x^3-3x+y^2"}, "there is lower ground", "not the lowest"),
        ("slope", {"function": "x+1/x", "eta": 0.1}, "stops in a valley", "lowest final"),
        ("race", {"function": "x^2+y^2", "steps": 10}, "not there yet", "back and forth"),
        ("race", {"function": "x^2-ln(x)", "eta": 1}, "no finite value", "lowest final"),
        ("race", {"function": "exp(x^2)", "eta": 0.5}, "no finite value", "back and forth"),
        ("rates", {"schedule": ["cosine", "step", "constant"]}, "In the others", "A schedule shrinks"),
        ("rates", {"optimizer": ["gd", "adam"]}, "Several runs", "same rule"),
        ("hiker", {"function": "rosenbrock"}, "not there yet", "swinging"),
        ("overshoot", {"eta": 0.3, "schedule": "step", "steps": 4}, "not there yet", "still jumping"),
        ("parabola", {"optimizer": "momentum", "eta": 0.02}, "not fall at every step", "stops improving"),
        ("parabola", {"metric": "mae"}, "minimum of MSE. There, MAE", "settled"),
        ("race", {"stop_loss": 0.01}, "First to meet the stopping rule", "not there yet"),
        ("rates", {"batch_size": 1}, "jitters there", "from step 1590"),
        ("plane", {"batch_size": 10, "schedule": "cosine"}, "Step", "jittering"),
        ("bowl", {"function": "beale"}, "steps shrink", "little ground"),
        ("rates", {"function": "rosenbrock"}, "Where each run ended", "trades"),
        ("rates", {"function": "abs(x-1)+x^2/10"}, "back and forth", "blew up"),
        ("parabola", {"function": "x^4", "start": 1}, "x = 1,", "×10⁰"),
        ("parabola", {"function": "exp(x)", "start": 10, "eta": 1e-5, "steps": 100}, "ends at", "levels off"),
        (
            "parabola",
            {"function": "x^2", "start": 1, "eta": 0.5, "optimizer": "momentum", "steps": 1},
            "near",
            "settled",
        ),
        (
            "parabola",
            {"function": "x^2", "start": 3, "eta": 0.9, "schedule": "cosine", "steps": 3},
            "not there",
            "still",
        ),
        (
            "plane",
            {"loss": "mae", "start": (-3000, 5000), "eta": 150, "steps": 400},
            "keep bouncing",
            "small hops",
        ),
        ("bowl", {"function": "x+10y^2", "start": (1, 1), "eta": 0.095, "steps": 15}, "goes down", "inward"),
        ("overshoot", {"function": "x^2+10y^2", "start": (2, 0), "eta": 0.4}, "Most starts", "sets a limit"),
        ("parabola", {"function": "max(3x,-x)", "start": 1, "eta": 0.25, "steps": 20}, "still", "settled"),
        ("race", {"function": "exp(-x)+y^2", "start": (0, 1)}, "downhill", "minim"),
        ("hiker", {"function": "exp(-x)+y^2", "start": (0, 1)}, "at step 40", "shelf"),
        ("bowl", {"function": "|x|+0.5x+(y-1)^2", "start": (0, 0.9), "eta": 0.1}, "a corner", "the way down"),
        ("parabola", {"function": "x^2+0.01x^3", "start": 1}, "there is lower ground", "settled"),
        ("overshoot", {"eta": 0.24, "schedule": "cosine", "steps": 20}, "A constant η", "sets a limit"),
        ("rates", {"loss": "mae"}, "small hops", "0.2: not there"),
        ("parabola", {"function": "x^3-3x", "start": -2}, "It is positive", "hardly any"),
        ("bowl", {"function": "sqrt(x^2+y^2)", "start": (3, 4), "eta": 0.1, "steps": 60}, "hops", "settled"),
        (
            "parabola",
            {"function": "1-exp(-x^2)", "start": 0.7, "eta": 5, "optimizer": "momentum", "steps": 10},
            "higher",
            "stuck",
        ),
        ("plane", {"data": ([-2, -1, 0, 1, 2], [4, 1, 0, 1, 4])}, "the loss goes down", "tilts"),
        ("parabola", {"function": "max(0,x)", "start": 2, "eta": 0.7}, "minim", "levels off"),
        ("overshoot", {"optimizer": "momentum", "eta": 0.4, "steps": 5}, "ends far above", "diverges"),
        ("overshoot", {"optimizer": "momentum", "eta": 0.6}, "diverges", "ends far above"),
        ("overshoot", {"function": "ln(1+x^2)", "start": 0.01, "eta": 1.2}, "ends higher", "diverges"),
        ("scaling", {"loss": "mae"}, "level curves", "times as long"),
        ("parabola", {"function": "x^2+ln(|x-3|)", "start": -2, "range": (-3, 4)}, "lower ground", "settled"),
        ("bowl", {"function": "-cos(x)cos(y)exp(-(x-pi)^2-(y-pi)^2)", "start": (0, 0)}, "12", "stuck"),
        ("bowl", {"optimizer": "rmsprop"}, "very near", "settled"),
        ("bowl", {"function": "(x*y-1)^2+x^2", "start": (1, 1), "eta": 0.05, "steps": 12}, "0.41", "stuck"),
        ("parabola", {"function": "-|x|", "start": 0}, "slopes cancel", "level ground"),
        ("bowl", {"function": "(y-x^2)(y-3x^2)", "start": (0, 1), "eta": 0.1}, "ste", "bottom of a valley"),
        (
            "bowl",
            {"function": "himmelblau", "start": (-1, -1), "stop_gradient": 0.1},
            "ends the run.",
            "before",
        ),
        (
            "scaling",
            {"data": ([1, 1, 2, 2, 5, 5], [1, 20, 3, 23, 2, 27]), "loss": "huber"},
            "very near",
            "same fit in",
        ),
        (
            "plane",
            {"data": (list(range(12)), [50000 + 1000 * k + 0.1 * (-1) ** k for k in range(12)])},
            "MSE = 0.01",
            "near the minimum",
        ),
        ("parabola", {"function": "x^2", "path": [[2], [1.5], *[[1]] * 30]}, "not there", "Step after step"),
        ("parabola", {"function": "x^1.5", "start": 2, "eta": 0.05, "steps": 25}, "25", "no bottom"),
        ("overshoot", {"function": "min(x^2,100)", "start": 1, "eta": 1.1}, "ends higher", "diverges"),
        (
            "bowl",
            {"function": "x^2+100y^2", "start": (0, 2), "eta": 0.001, "optimizer": "adagrad", "steps": 151},
            "not there",
            "narrow",
        ),
        ("parabola", {"function": "tan(x)^2", "start": 1.4, "eta": 0.1}, "equally low minima", "stuck"),
        ("parabola", {"optimizer": "adam", "betas": (0, 0), "steps": 5}, "follow the rule", "averages"),
        (
            "parabola",
            {"function": "x^2", "start": 3, "eta": 0.7, "optimizer": "nesterov", "steps": 11},
            "ends higher",
            "still",
        ),
        ("parabola", {"steps": 500}, "By step 35", "Step 500"),
    ],
)
def test_the_caption_fits_the_run(scene, given, wanted, unwanted):
    frames = frames_of(scene, **given)
    assert wanted in said(frames)
    assert unwanted not in said(frames)
    assert frames.draw(frames.frame_count - 1)[0].std() > 0


@pytest.mark.parametrize(
    ("scene", "given"), [("scaling", {}), ("bowl", {"scale": "none", "optimizer": "momentum"})]
)
def test_a_named_eta_descends_a_very_narrow_valley(scene, given, table):
    for run in frames_of(scene, data=table(YEARS), **given).scene.story.study.runs:
        assert run.trace.loss[-1] < 1e-3 * run.trace.loss[0]


def test_the_frame_says_when_no_eta_lives_up_to_its_name():
    story = frames_of("overshoot", function="sin(x)").scene.story
    assert as_text(treatment(story.notation, False)) == "no η was found that blows up"


def test_nothing_wins_when_every_run_diverges(table):
    frames = frames_of("batches", data=table(HOUSES), eta=0.001)
    assert {run.trace.verdict for run in frames.scene.story.study.runs} == {"diverging"}
    assert "lowest" not in said(frames)


def test_compared_runs_are_distinct_and_keep_their_colours():
    etas = [
        run.eta for run in frames_of("rates", function="x^3-3x+y^2", schedule="step").scene.story.study.runs
    ]
    assert len(set(etas)) == len(etas) > 1
    scene = frames_of("rates", schedule=["cosine", "step", "constant"]).scene
    first, second = (
        {each.run.trace.schedule: each.notation.role for each in scene.story_of(page).each}
        for page in ("grid", "schedule")
    )
    assert first == second


def test_each_clip_of_a_slider_settles_at_its_own_step():
    clips = clips_of("parabola", eta=[0.02, 0.1, 0.2], slider=True, size="320x180")
    assert [said(clip).split(" | ")[-1][:8] for clip in clips] == ["Step 60:", "Step 5: ", "Step 88:"]


def test_at_the_minimum_the_digits_are_those_of_the_exact_fit(table):
    frames = frames_of("plane", data=table("x,y\n1,30100\n2,41000\n3,49700\n4,61200\n"))
    story = frames.scene.story
    shown = [
        show(value)
        for show, value in zip(story.notation.theta_formats, story.run.trace.theta[-1], strict=True)
    ]
    assert (shown, story.says(story.verdict)) == (["20,000", "10,200"], "at-minimum")


def test_a_small_loss_does_not_read_as_zero(table):
    assert "very near the minimum. MSE = 1.3×10⁻⁹." in said(
        frames_of("plane", data=table("x,y\n1,3\n2,5\n"), eta=0.05, steps=1000)
    )


def test_divergence_on_large_numbers_offers_to_standardize(table):
    assert "--scale standard" in gdviz.descend(data=table(HOUSES), eta=0.1).notes[-1]
    assert "--scale" not in gdviz.descend(eta=0.3).notes[-1]


def test_a_path_that_returns_past_a_pole_is_drawn_and_its_curve_keeps_its_extremes():
    given = {"function": "1/x", "start": -1, "eta": 0.003, "steps": 2000, "range": (-2, 2)}
    _, curve, history, _ = panels_at(frames := frames_of("overshoot", **given), -1)
    trace, middle = frames.scene.story.run.trace, curve.axes.place(0.0, 0.0)[0]
    (drawn,) = (mark.marks for mark in curve.layers[1].marks if isinstance(mark, Within))
    paths = [mark.lines[0] for mark in drawn if isinstance(mark, Stroke)]
    assert any(len(line) > 20 and line[:, 0].min() > middle for line in paths)
    (line,) = (mark.marks[0].lines[0] for mark in history.layers[1].marks if isinstance(mark, Within))
    extremes = history.axes.place(np.zeros(2), np.array([trace.loss.max(), trace.loss.min()]))[:, 1]
    assert [line[:, 1].min(), line[:, 1].max()] == pytest.approx(extremes)


@pytest.mark.parametrize("function", ["1/(1+x^2)", "exp(-x^2)", "1/(1+x^2+y^2)", "arctan(x)"])
def test_a_start_is_where_the_function_has_shape(function):
    run = study_of({"function": function}).runs[0]
    assert np.abs(run.trace.position[0]).max() < 3
    assert run.eta < 100


def test_the_loss_of_the_scored_line_is_on_screen():
    frames = frames_of("losses", lang="pt")
    rest = frames.moves["our-loss"].stop - 1
    (caption,) = (as_text(words) for start, end, words in frames.captions if start <= rest / 2 < end)
    assert caption.split()[-1].rstrip(".") in " ".join(texts_at(frames, rest)).replace(caption, "").split()


def test_a_figure_marks_the_last_step(table):
    given = {"data": table(YEARS), "eta": 0.01, "steps": 150, "scale": "standard"}
    lines, trace = gdviz.plot("bowl", **given).axes[0].lines, gdviz.descend(**given)
    (end,) = (line for line in lines if line.get_label() == "last step")
    assert end.get_xydata().tolist() == [trace.position[-1].tolist()]


def test_the_line_that_is_scored_is_the_one_that_is_quoted():
    x, y = np.arange(1.0, 6), 2000 + np.array([1, 3, 2, 6, 5])
    text = said(frames_of("losses", data=(x, y), scale="none")).replace("−", "-")
    text = re.sub(r",(?=\d)", "", text)
    level, slope, loss = map(float, re.search(r"= \((.*); (.*)\)\. A res.* it is ([\d.]+)\.", text).groups())
    assert np.mean((y - level - slope * x) ** 2) == pytest.approx(loss, rel=5e-3)
