import math
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import AWKWARD_TITLE, assert_tidy, labels, panels_at, trace_of
from numpy.testing import assert_allclose

import gdviz
from gdviz.graphics.marks import Stroke, Within
from gdviz.narration.notation import as_text
from gdviz.panels.boards.worked_pass import WorkedPass

RANDOM = np.random.default_rng(5)
HOURS, SLEEP, AGE = RANDOM.normal((20, 7, 2000), (6, 1, 9), (36, 3)).T
TABLE = {
    "horas de estudo": HOURS,
    "sono": SLEEP,
    "ano": AGE,
    "salário": 900 * (HOURS - 15) ** 2 + RANDOM.normal(0, 2e4, 36),
    "aprovado": np.where(HOURS + 4 * SLEEP + RANDOM.normal(0, 4, 36) > 48, "sim", "não"),
}
LOOKS = (
    {"lang": "pt", "size": "180x320"},
    {"lang": "es", "size": "200x200"},
    {"lang": "pt", "size": "400x200", "title": AWKWARD_TITLE},
)


def own(features, y):
    return {"data": TABLE, "x": list(TABLE)[:features], "y": y}


def said(frames):
    return " ".join(as_text(passage.phrase) for passage in frames.scene.storyboard.script.passages)


CASES = [
    *((name, {}) for name in ("curve", "penalty", "logistic", "network", "backprop") for _ in LOOKS),
    ("curve", own(1, "salário")),
    ("curve", own(1, "salário") | {"degree": [2, 5], "validation": 0}),
    ("penalty", own(1, "salário") | {"l1": 100}),
    ("penalty", own(3, "salário")),
    *(("logistic", own(count, "aprovado") | {"validation": 0.2}) for count in (1, 2, 3)),
    ("logistic", own(2, "aprovado") | {"degree": [1, 3], "l2": 0.01}),
    *(("network", own(count, y) | {"steps": 40}) for count in (1, 2) for y in ("salário", "aprovado")),
    ("network", own(3, "aprovado") | {"hidden": "12,3", "steps": 40}),
    ("backprop", own(2, "aprovado") | {"hidden": 3, "epochs": 1}),
    ("backprop", own(1, "salário") | {"epochs": 1}),
    ("bowl", own(1, "aprovado") | {"model": "logistic"}),
    ("bowl", {"l1": 80}),
    ("bowl", {"data": ([1, 2, 3, 4], [0, 0, 1, 1]), "model": "logistic"}),
    ("plane", {"l2": 0.5, "validation": 0.2}),
    ("rates", {"data": "xor", "model": "network"}),
    ("race", {"data": "wave", "degree": 4, "optimizer": ["gd", "adamw"]}),
]


@pytest.mark.exhaustive
@pytest.mark.parametrize("index", range(len(CASES)), ids=lambda index: f"{CASES[index][0]}-{index}")
def test_other_models_are_tidy_in_any_shape_and_on_a_teachers_table(index, thumbnail):
    name, given = CASES[index]
    assert_tidy(thumbnail(name, **given, **LOOKS[index % 3]), frames=16)


def by_hand(text):
    """What a calculator makes of a line as it is printed."""
    text = re.sub(
        "×10([⁻⁰¹²³⁴-⁹]+)",
        lambda power: "e" + power[1].translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")),
        text,
    )
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text).replace("½ ", "0.5*")
    text = text.translate(str.maketrans({"−": "-", "×": "*", "²": "**2", "σ": "sigmoid"}))
    functions = {"tanh": math.tanh, "ln": math.log, "max": max, "sigmoid": lambda z: 1 / (1 + math.exp(-z))}
    return eval(text, {"__builtins__": {}, **functions})


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"activation": "sigmoid", "positive": 0},
        {"activation": "relu", "hidden": 3},
        own(2, "salário"),
        {"data": "wave", "loss": "half-mse"},
    ],
    ids=lambda given: "-".join(given),
)
def test_every_line_of_backprop_can_be_checked_by_hand(given, thumbnail):
    frames = thumbnail("backprop", **given)
    worked, trace = WorkedPass.of(frames.scene.story), frames.study.runs[0].trace
    lines = [(as_text(step.numbers), as_text(step.result)) for step in worked.steps if step.numbers]
    for update in worked.updates:
        unit, value, slope = (
            as_text(worked.number(each)) for each in (update.unit_slope, update.input, update.gradient)
        )
        lines += [
            (f"({unit}) × ({value})", slope),
            (as_text(worked.step_of(update)), as_text(worked.new_value(update))),
        ]
    for working, result in lines:
        assert by_hand(working) == pytest.approx(
            by_hand(result), rel=0.015, abs=0.002 if given else 0.0005
        ), working
    assert_allclose([update.unit_slope * update.input for update in worked.updates], trace.gradient[0])
    seen = {
        as_text(mark.text.phrase)
        for move in frames.timeline.moves.values()
        for _, mark in labels(frames, move[-1])
    }
    assert all(any(result in text for text in seen) for _, result in lines)


def test_the_boundary_is_drawn_where_the_last_steps_score_is_zero(thumbnail):
    frames = thumbnail("logistic", degree=2)
    plot = panels_at(frames, -1)[1]
    strokes = [mark for each in plot.marks if isinstance(each, Within) for mark in each.marks]
    points = np.vstack(
        next(mark for mark in strokes if isinstance(mark, Stroke) and mark.role == "parameter").lines
    )
    origin, across, up = plot.axes.place(np.array([0.0, 1, 0]), np.array([0.0, 0, 1]))
    x1, x2 = ((points - origin) / (across + up - 2 * origin)).T
    assert_allclose(
        frames.study.runs[0].trace.theta[-1] @ [x1**0, x1, x2, x1**2, x1 * x2, x2**2], 0, atol=0.01
    )


def test_the_built_in_data_make_their_points(thumbnail):
    points = {
        "curve": "underfitting.* validation loss rises.* overfitting.* degree 3 does best",
        "penalty": "curve calms down.* too much.* just touches.* on a corner.* exactly zero",
        "logistic": "boundary moves.* converged",
        "network": "No line can.* accuracy is 100%",
    }
    for name, pattern in points.items():
        assert re.search(pattern, said(thumbnail(name)))


@pytest.mark.parametrize("name", ["logistic", "bowl"])
def test_a_clip_says_when_there_is_no_minimum_and_marks_none(name, thumbnail):
    frames = thumbnail(name, data=([1, 2, 3, 4], [0, 0, 1, 1]), model="logistic")
    assert "there is no minimum" in said(frames)
    assert "minimum" not in [str(mark.text) for _, mark in labels(frames)]


@pytest.mark.parametrize(
    ("name", "given", "admission"),
    [
        ("curve", {"eta": 0.5}, "blows up"),
        ("penalty", {"eta": 3}, "diverges"),
        ("curve", {"steps": 1}, "not finished"),
    ],
)
def test_runs_that_went_wrong_or_were_cut_short_get_no_verdict(name, given, admission, thumbnail):
    words = said(thumbnail(name, **given))
    assert admission in words
    assert not re.search("does best|favour|too much|underfits|calms down", words)


def test_the_frame_names_the_class_that_counts_as_one(thumbnail):
    frames = thumbnail("logistic", **own(2, "aprovado"), positive="NÃO")
    assert any(re.match(r"aprovado: +▲\snão +●\ssim", str(mark.text)) for _, mark in labels(frames))
    assert "the probability that aprovado = não" in said(frames)


@pytest.mark.parametrize(
    ("name", "figure", "legend"),
    [
        ("curve", None, "data|validation|degree 1|degree 3|degree 10"),
        ("curve", "loss", "degree 1|degree 3|degree 10|validation"),
        ("penalty", "weights", "λ = 0|λ = 0.0001|λ = 0.01|λ = 1"),
        ("logistic", None, "ŷ = ½|y = 0|y = 1"),
        ("network", None, "ŷ = ½|a neuron's line|y = 0|y = 1"),
        ("backprop", "loss", "η = 0.3 · stochastic"),
    ],
)
def test_each_scene_has_a_figure(name, figure, legend):
    drawn = gdviz.plot(name, figure=figure, output="figure.png")
    entries = "|".join(text.get_text() for row in drawn.legends for text in row.get_texts())
    assert re.sub(r" \(validation: [\d.]+\)", "", entries) == legend


def test_a_recipe_of_format_version_2_opens_and_a_linear_one_takes_another_model():
    samples = Path(__file__).parents[1] / "samples"
    trace = trace_of(samples / "recipe-v2.toml")
    assert (trace.model, trace.degree, trace.l2, len(trace.held_out)) == ("logistic", 2, 0.01, 16)
    assert (trace.eta[0], trace.steps, trace.loss[-1]) == (1.1, 1208, pytest.approx(0.29283, abs=1e-5))
    plain = gdviz.render("rates", size="160x90", output="plain.png").recipe
    assert trace_of(plain, data="xor", model="network", steps=1).loss_name == "log-loss"
