"""A clip that is made again with one setting changed differs in that setting alone."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY, clips_of, trace_of

import gdviz
from gdviz import GdvizError
from gdviz.api.clips import stage_request
from gdviz.api.targets import read_request
from gdviz.config.catalog import SCENE_NAMES
from gdviz.config.recipes.writing import recipe_text
from gdviz.config.settings import Settings
from gdviz.experiments.experiment import run_experiment

CHANGES = {
    # Each with what gdviz may work out again, or the setting itself decides.
    "eta": (lambda trace: 0.7 * trace.eta[0], {"eta"}),
    "steps": (lambda trace: trace.steps + 3, {"steps"}),
    "start": (lambda trace: tuple(1.01 * trace.theta[1, -trace.position.shape[1] :]), {"start"}),
    "schedule": (lambda trace: "cosine", set()),
    "warmup": (lambda trace: 1, set()),
    "metric": (lambda trace: "mae", set()),
    "lang": (lambda trace: "pt", set()),
    "loss": (lambda trace: "half-mse", {"eta", "steps"}),
    "l2": (lambda trace: 0.01, {"eta", "steps"}),
    "optimizer": (lambda trace: "momentum", {"eta", "steps"}),
}


@pytest.fixture
def tables(table):
    """Features of a teacher's sizes, which gdviz scales."""
    generator = np.random.default_rng(0)
    area, age = generator.uniform(30, 140, 24), generator.uniform(1950, 2020, 24)
    rent = 300 + 9 * area + generator.normal(0, 90, 24)
    sold = area + generator.normal(0, 30, 24) > 85
    columns = {"one": (area, rent), "two": (area, age, rent), "classes": (area, age, sold)}
    columns["kinds"] = area, age, np.digitize(area + generator.normal(0, 20, 24), (65, 100))

    def text(columns):
        header = ",".join([*"ab"[: len(columns) - 1], "y"])
        return header + "".join(
            "\n" + ",".join(f"{value:.5g}" for value in row) for row in np.transpose(columns)
        )

    return {name: table(text(each), name=f"{name}.csv") for name, each in columns.items()}


def made(target, given, recipe):
    """The run that was asked for. Its recipe is saved, and nothing is drawn."""
    request, study = run_experiment(read_request(target, {"size": "160x90", **given}, Settings))
    Path(recipe).write_text(recipe_text(stage_request(request, study).recipe, Path()), "utf-8")
    return study.runs[0]


def facts(run):
    model, trace = run.coordinates, run.trace
    basis = getattr(model, "basis", None)
    return {
        "coordinates": (model.intercept, model.standardized, type(basis), getattr(model, "unit", 1)),
        "parameters": trace.parameters,
        "start": pytest.approx(trace.theta[0], rel=1e-6, abs=1e-9),
        "eta": run.eta,
        "steps": trace.steps,
    }


@pytest.mark.exhaustive
@pytest.mark.parametrize("scene", ["bowl", *(name for name in SCENE_NAMES if name not in ("bowl", "losses"))])
def test_a_chain_of_changes_alters_only_what_each_change_names(scene, tables):
    generator, checked = random.Random(scene), 0
    files = ["classes"] if scene in ("logistic", "network", "backprop") else ["one", "two"]
    files = ["kinds"] if scene == "softmax" else files
    for source in [*({"data": tables[name]} for name in files), {}]:
        try:
            run = made(
                scene, source | ({"data": "plane"} if (scene, source) == ("batches", {}) else {}), "a.toml"
            )
        except GdvizError:  # The scene cannot draw so many features.
            continue
        for name in generator.sample(sorted(CHANGES), 5) + ["eta"]:
            value, free = CHANGES[name]
            try:
                other = made("a.toml", {name: value(run.trace)}, "b.toml")
            except GdvizError:  # The setting does not fit the scene.
                continue
            if "diverged" in (run.trace.outcome, other.trace.outcome):
                free = free | {"steps"}  # Recording ends where a value overflows.
            before, after = facts(run), facts(other) | {"start": other.trace.theta[0]}
            assert [each for each in before if each not in free and before[each] != after[each]] == [], (
                source,
                name,
            )
            if name in ("eta", "steps", "start"):
                assert other.trace.minimum == pytest.approx(run.trace.minimum)
            run, checked = other, checked + 1
            Path("b.toml").replace("a.toml")
    assert checked >= 6


def test_a_slightly_smaller_eta_gives_slightly_shorter_steps(tables, gdviz_command):
    first = gdviz.render("bowl", data=tables["one"], output="f.mp4", **TINY).trace
    Path("f.toml").unlink()
    again = gdviz.render("f.mp4", eta=0.8 * first.eta[0]).trace
    assert again.theta[1] == pytest.approx(0.8 * first.theta[1])
    assert again.steps == first.steps
    assert trace_of("f.mp4", eta=0.1, scale="none").verdict == "diverging"
    assert "Raise --steps" in gdviz_command("trace", "f.mp4", "--eta", 0.001)[2]


@pytest.mark.parametrize(
    "given", [{"l2": 0.5}, {"l1": 0.5}, {"l2": 0.5, "scale": "standard", "degree": 3}], ids=str
)
def test_keeping_the_scaling_does_not_change_what_a_penalty_counts(given, tables):
    run = made("rates", {"data": tables["one"], **given}, "a.toml")
    again = trace_of("a.toml", eta=0.9 * run.eta)
    assert again.theta[1] == pytest.approx(0.9 * run.trace.theta[1])
    assert again.minimum == pytest.approx(
        trace_of("rates", data=tables["one"], eta=1e-9, steps=1, **given).minimum
    )


def test_the_scaling_outlasts_new_rows_and_an_eta_that_gdviz_chose_does_not(tables):
    first = made("bowl", {"data": tables["two"], "x": "a"}, "chosen.toml")
    made("chosen.toml", {"eta": 0.1}, "given.toml")
    path = Path(tables["two"])
    path.write_text(path.read_text("utf-8") + "\n150,2000,1700\n", "utf-8")
    assert trace_of("given.toml", data=str(path)).verdict != "diverging"
    other = made("chosen.toml", {"data": str(path), "x": ("a", "b")}, "b.toml")
    assert (other.eta != first.eta, other.trace.verdict) == (True, "at-minimum")


def test_another_y_keeps_x_and_another_scale_keeps_the_start(table):
    data = table("a,b,c\n1,5,2\n2,3,5\n3,8,6\n4,1,9\n")
    made("plane", {"data": data}, "a.toml")
    assert trace_of("a.toml", y="b").parameters == ("intercept", "a")
    for scene in ("gradient", "logistic"):
        start = made(scene, {}, "a.toml").trace.theta[0]
        assert trace_of("a.toml", scale="standard").theta[0] == pytest.approx(start)


def test_a_table_from_python_keeps_its_scaling_when_it_is_passed_again():
    data = {"area": [1000, 1500, 2000, 2500], "price": [200, 290, 410, 500]}
    first = gdviz.render("bowl", data=data, **TINY)
    assert trace_of(first.recipe, data=data, eta=0.9 * first.trace.eta[0]).verdict != "diverging"


@pytest.mark.parametrize(
    ("scene", "change"),
    [
        ("rates", {"start": 5}),
        ("scaling", {"warmup": 3}),
        ("hiker", {"start": (1, 2)}),
        ("overshoot", {"eta": 0.24}),
    ],
)
def test_the_runs_that_a_scene_adds_keep_their_length_too(scene, change):
    def lengths(frames):
        return [run.trace.steps for run in frames.scene.story.study.runs]

    made(scene, {}, "a.toml")
    assert lengths(clips_of("a.toml", **change)[0]) == lengths(clips_of("a.toml")[0])


@pytest.mark.parametrize(
    "command",
    ["bowl --data one.csv", "parabola --data one.csv", "curve --data one.csv", "network --data classes.csv"],
)
def test_the_note_on_a_choice_of_coordinates_gives_the_flags_for_another_eta(command, tables, gdviz_command):
    notes = gdviz_command("trace", *command.split(), "-o", "a.npz")[2]
    flags = " ".join(re.findall(r"give --eta with (--\w+ \w+)\.", notes)).split()
    first = gdviz.Trace.load("a.npz")
    assert gdviz_command("trace", *command.split(), *flags, "--eta", first.eta[0], "-o", "b.npz")[0] == 0
    assert flags
    assert gdviz.Trace.load("b.npz").theta[1] == pytest.approx(first.theta[1])
