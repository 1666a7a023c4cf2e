"""Optimizers, and paths that were recorded elsewhere."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY
from numpy.testing import assert_allclose

import gdviz
from gdviz import GdvizError
from gdviz.optim.rules import RULES

TORCH = json.loads((Path(__file__).parents[1] / "samples/optimizer_paths.json").read_text("utf-8"))["runs"]


@pytest.mark.parametrize("run", TORCH, ids=lambda run: run["optimizer"])
def test_each_rule_takes_pytorchs_steps(run):
    trace = gdviz.descend(
        function="rosenbrock", start=(-1.5, 2), optimizer=run["optimizer"], eta=run["eta"], steps=25
    )
    assert_allclose(trace.theta, run["theta"], rtol=0, atol=1e-9)
    assert trace.optimizer == run["optimizer"]


@pytest.mark.parametrize(
    ("given", "second"),
    [
        ({"optimizer": "momentum", "momentum": 0.5}, 0.8 - 0.1 * (1 + 1.6)),
        ({"optimizer": "adagrad", "eps": 2}, 0.95 - 0.19 / ((4 + 1.9**2) ** 0.5 + 2)),
        ({"optimizer": "rmsprop", "alpha": 0, "eps": 1e-30}, 0.8),
        ({"optimizer": "adam", "betas": "0,0", "eps": 1e-30}, 0.8),
    ],
)
def test_a_rules_settings_take_effect(given, second):
    assert gdviz.descend(function="x^2", start=1, eta=0.1, steps=2, **given).theta[2, 0] == pytest.approx(
        second
    )


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize(
    "given", [{"data": "plane"}, {"function": "himmelblau"}, {"data": "plane", "batch_size": 16}], ids=str
)
def test_each_rule_gets_an_eta_that_brings_it_down(name, given):
    # The usual decay holds a weight of 97 well short of the minimum.
    trace = gdviz.descend(optimizer=name, **given, weight_decay=1e-4 if name == "adamw" else None)
    assert trace.loss[-1] < 0.003 * trace.loss[0]
    assert (trace.eta_limit is None) == (name != "gd" or "function" in given)


def test_a_path_is_read_however_it_was_saved(table):
    own = gdviz.descend(data="plane", optimizer="adam", eta=5, steps=20)
    own.save("run.npz")
    own.save("run.csv")
    logged = "epoch;w1;w2;train_loss\n" + "".join(
        f"{k};{a!r};{b!r};0\n".replace(".", ",") for k, (a, b) in enumerate(own.theta.tolist())
    )
    for path in (own, own.theta, "run.npz", "run.csv", table(logged + "21;nan;inf;nan\n")):
        trace = gdviz.descend(data="plane", path=path)
        assert_allclose(trace.theta, own.theta)
        assert_allclose(trace.loss, own.loss)
        assert (trace.optimizer, np.isnan(trace.eta).all()) == ("recorded", True)


def test_a_path_is_in_the_datas_own_units_and_is_animated(houses):
    own = gdviz.descend(data=houses)
    own.save("run.npz")
    clip = gdviz.render("bowl-and-fit", data=houses, path="run.npz", web=True, **TINY)
    assert_allclose(clip.trace.loss, own.loss)
    assert gdviz.render(clip.recipe, output="renders/again.mp4").path.read_bytes() == clip.path.read_bytes()
    assert gdviz.render("bowl", function="rosenbrock", path=TORCH[5]["theta"], **TINY).trace.steps == 25


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"path": [[0, 0], [np.nan, 1], [2, 2]]}, "line 2: a parameter is missing"),
        ({"path": [[0, 0], [1, 1]], "eta": 0.1}, "no effect on a recorded path"),
        ({"path": {"loss": [2, 1]}}, "no column of parameters"),
    ],
)
def test_a_bad_path_is_refused(given, message):
    with pytest.raises(GdvizError, match=message):
        gdviz.descend(data="plane", **given)


def test_a_recipe_asks_for_the_objects_that_it_could_not_hold():
    rows = np.array([[1, 2], [2, 4.125], [3, 5]])
    clip = gdviz.render("plane", data=rows, **TINY)
    assert "4.125" not in clip.recipe.read_text("utf-8")
    with pytest.raises(GdvizError, match="Pass data="):
        gdviz.render(Path(shutil.copy(clip.path, "alone.mp4")))
    assert (
        gdviz.render(clip.recipe, data=rows, output="renders/b.mp4").path.read_bytes()
        == clip.path.read_bytes()
    )
