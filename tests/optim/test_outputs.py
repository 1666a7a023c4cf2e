"""Models with several outputs: published numbers, PyTorch's steps, and scikit-learn's minima."""

import json
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import clips_of, labels, trace_of
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression

import gdviz
from gdviz import GdvizError, Trace

SAMPLES = Path(__file__).parents[1] / "samples"
TORCH = json.loads((SAMPLES / "output_paths.json").read_text())
IRIS = load_iris()
PETALS = {"length": IRIS.data[:, 2], "width": IRIS.data[:, 3], "species": IRIS.target_names[IRIS.target]}
TEXTBOOKS = {
    "mazur": (
        "i1,i2,o1,o2\n0.05,0.10,0.01,0.99\n",
        "--y o1 --y o2 --activation sigmoid --output-activation sigmoid --loss half-sse --eta 0.5 "
        "--start 0.35,0.15,0.2,0.35,0.25,0.3,0.6,0.4,0.45,0.6,0.5,0.55",
    ),
    "hagan": (
        "p,t\n1,1.7071068\n",
        "--activation sigmoid --loss sse --eta 0.1 --start -0.48,-0.27,-0.13,-0.41,0.48,0.09,-0.17",
    ),
    "statquest": (
        "dose,effect\n0,0\n0.5,1\n1,0\n",
        "--activation softplus --output-activation identity --loss sse --eta 0.01 "
        "--start -1.43,3.34,0.57,-3.53,0,-1.22,-2.3",
    ),
}


@pytest.fixture
def textbook(table):
    def settings(name):
        text, flags = TEXTBOOKS[name]
        words, given = flags.split(), {"data": table(text), "model": "network", "hidden": 2}
        for flag, value in zip(words[::2], words[1::2], strict=True):
            key = flag[2:].replace("-", "_")
            given[key] = [given[key], value] if key in given else value
        return given

    return settings


def test_iris_gives_the_published_steps_and_minimum(gdviz_command):
    pd.DataFrame(PETALS).to_csv("iris.csv", index=False)
    command = ("trace", "--data=iris.csv", "--model=logistic", "--json")
    (run,) = json.loads(gdviz_command(*command, "--scale=none", "--eta=0.1", "--steps=100")[1])["runs"]
    assert run["loss"] == pytest.approx(0.656559, abs=1e-6)
    assert_allclose(run["theta"][:3], [1.253022, -0.326978, -0.569329], atol=1e-6)
    assert run["parameters"][:4] == [
        "setosa:intercept",
        "setosa:length",
        "setosa:width",
        "versicolor:intercept",
    ]

    (run,) = json.loads(gdviz_command(*command, "--l2=0.01")[1])["runs"]
    assert (run["loss"], run["accuracy"]) == pytest.approx((0.298747, 145 / 150), abs=1e-6)
    by_class = np.reshape(run["minimum"], (3, 3))
    powers = np.exp(by_class @ (1, 5, 2))
    assert_allclose(powers / powers.sum(), [0.001962, 0.306218, 0.691820], atol=1e-6)
    assert by_class[:, 0].sum() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "data", ["digits", str(files("gdviz.data") / "digits.csv")], ids=["built in", "file"]
)
def test_the_digits_give_the_published_loss_though_three_pixels_are_blank(data):
    trace = gdviz.descend(data=data, model="logistic", scale="none", eta=0.005, steps=200)
    assert (trace.loss[-1], trace.accuracy[-1]) == pytest.approx((0.171641, 1738 / 1797), abs=1e-6)


def test_mazurs_network_gives_his_numbers(textbook):
    trace = gdviz.descend(**textbook("mazur"), steps=1)
    assert trace.loss[0] == pytest.approx(0.298371109, abs=1e-9)
    assert_allclose(trace.theta[1, [1, 7]], [0.149780716, 0.358916480], atol=1e-9)


def test_hagans_network_gives_his_step(textbook):
    trace = gdviz.descend(**textbook("hagan"), steps=1)
    assert_allclose(trace.theta[1, -3:], [0.732165, 0.170900, -0.077156], atol=1e-6)


def test_statquests_network_gives_its_loss_and_derivative(textbook):
    trace = gdviz.descend(**textbook("statquest"), steps=1)
    assert (trace.loss[0], trace.gradient[0, 4]) == pytest.approx((20.4236, -15.6551), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "beat", "texts"),
    [
        ("mazur", "row-forward-loss", ["= 0.751", "= 0.773", "= 0.298"]),
        ("mazur", "row-back-activation", ["0.138 × 0.45 + (−0.0381) × 0.55", "0.0414"]),
        ("mazur", "row-improves", ["0.15 → 0.14978", "0.4 → 0.359", "= 0.280"]),
        ("hagan", "row-improves", ["→ 0.732", "→ 0.171", "→ −0.0772"]),
        ("statquest", "row-forward-activation", ["= 0.820"]),
    ],
)
def test_backprop_films_the_textbooks_networks(name, beat, texts, textbook):
    (frames,) = clips_of("backprop", **textbook(name), size="640x360", fps=5)
    shown = " | ".join(str(mark.text) for _, mark in labels(frames, frames.beats[beat][-1]))
    assert [text for text in texts if text not in shown] == [], shown


@pytest.mark.parametrize(
    "run", TORCH["runs"], ids=lambda run: "{model}-{optimizer}-{batch_size}".format(**run)
)
def test_gradients_and_paths_are_those_of_pytorch(run):
    output, _, is_a_network = run["model"].partition("-")
    columns = dict(zip("ab", np.transpose(TORCH["x"]), strict=True))
    if output == "softmax":
        given = {"data": columns | {"kind": TORCH["classes"]}, "y": "kind"}
    else:
        given = {
            "data": columns | dict(zip("uv", np.transpose(TORCH["amounts"]), strict=True)),
            "y": ["u", "v"],
        }
    if is_a_network:
        given |= {"hidden": 3, "activation": "softplus", "output_activation": output}
    trace = gdviz.descend(
        **given | ({"order": "contiguous"} if run["batch_size"] < 12 else {}),
        **{name: run[name] for name in ("optimizer", "batch_size", "l2")},
        model=is_a_network or "logistic",
        start=TORCH["starts"][run["model"]],
        eta=TORCH["eta"],
        steps=TORCH["steps"],
    )
    assert_allclose(trace.gradient[0], run["gradient"], atol=1e-8)
    assert_allclose(trace.theta[-1], run["theta"], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "strength", "options"), [("l2", 0.02, {"C": 1 / 6}), ("l1", 0.02, {"C": 1 / 3, "l1_ratio": 1})]
)
def test_a_penalized_softmax_ends_on_scikit_learns_weights(name, strength, options):
    x = (IRIS.data - IRIS.data.mean(axis=0)) / IRIS.data.std(axis=0)
    theirs = LogisticRegression(**options, solver="saga", tol=1e-9, max_iter=100_000, random_state=0).fit(
        x, IRIS.target
    )
    trace = gdviz.descend(x=x, y=IRIS.target, model="logistic", **{name: strength}, eta=1, steps=4000)
    assert_allclose(trace.theta[-1].reshape(3, 5)[:, 1:], theirs.coef_, atol=2e-3)


def test_one_class_against_the_rest_is_still_a_sigmoid():
    trace = gdviz.descend(data=PETALS, model="logistic", positive="virginica", steps=3)
    assert (trace.outputs, trace.classes[1], len(trace.parameters)) == (1, "virginica", 3)


def test_a_networks_y_of_numbers_is_a_quantity_unless_classes_are_asked_for():
    given = {"x": IRIS.data, "y": IRIS.target, "model": "network", "steps": 2}
    assert gdviz.descend(**given).accuracy is None
    assert gdviz.descend(**given, output_activation="softmax").outputs == 3
    assert trace_of("softmax", **given).outputs == 3


@pytest.mark.parametrize(
    ("scene", "given", "message"),
    [
        (
            "softmax",
            {"data": {"size": np.arange(26) % 7, "kind": list("abcdefghijklm" * 2)}, "y": "kind"},
            "13 values .* 2 to 12 classes",
        ),
        ("softmax", {"data": "two-classes"}, "three classes or more.* Use logistic"),
        ("network", {"data": PETALS}, "3 classes .* Use the scene softmax"),
        ("digits", {"data": PETALS}, "a square image has .* 2 features"),
        (None, {"data": PETALS, "y": ["length", "width"]}, "only a network has several outputs"),
        (None, {"data": "wave", "model": "network", "output_activation": "sigmoid"}, "between 0 and 1"),
    ],
)
def test_an_output_that_does_not_suit_is_refused_with_its_cure(scene, given, message):
    with pytest.raises(GdvizError, match=message):
        trace_of(scene, **given)


def test_format_version_4_opens_with_its_outputs():
    kept = Trace.load(SAMPLES / "trace-v4.npz")
    again = gdviz.descend(data="penguins", model="network", hidden=2, scale="standard", eta=0.5, steps=3)
    assert (kept.outputs, kept.output_activation, kept.classes) == (
        3,
        "softmax",
        ("Adelie", "Chinstrap", "Gentoo"),
    )
    assert_allclose(kept.theta, again.theta)
    assert_allclose(kept.backward(3, [45, 200], 2).gradient, again.backward(3, [45, 200], 2).gradient)
