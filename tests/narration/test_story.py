"""Captions are true of the run that they are said of."""

import re

import numpy as np
import pytest
from conftest import study_of
from hypothesis import given, settings
from hypothesis import strategies as st

from gdviz.cli.printing import result_line
from gdviz.config.names import LOSS_NAMES
from gdviz.config.settings import Settings
from gdviz.languages.numbers import NumberFormat, brief, tick_labels
from gdviz.narration.story import Story


def story_of(given):
    return Story.of(study_of(given), Settings())


@pytest.mark.slow
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    data=st.sampled_from(["three-points", "plane"]),
    loss=st.sampled_from(["mse", "mse", *LOSS_NAMES]),
    eta=st.floats(-3, 1.5).map(lambda power: 10**power),
    start=st.lists(st.floats(-200, 200), min_size=2, max_size=2),
    steps=st.sampled_from([0, 1, 2, 7, 60, 400]),
)
def test_captions_hold_for_any_run(data, loss, eta, start, steps):
    story = story_of(
        {"data": data, "loss": loss, "eta": eta, "start": start[: 1 + (data == "plane")], "steps": steps},
    )
    run, trace = story.run, story.run.trace
    changes, rounding = np.diff(trace.loss), 1e-11 * trace.loss[0]
    verdict, habit = story.says(story.verdict), story.says(story.habit)
    if "minimum" in verdict:
        assert trace.loss[-1] <= 1.002 * run.objective.least
    if verdict in ("diverges", "will-diverge"):
        assert eta > trace.eta_limit
        assert verdict == "will-diverge" or changes[-1] > 0
    if verdict in ("settling", "too-slow"):
        assert eta < trace.eta_limit
    if habit in ("shrinking", "falling", "creeping", "zigzagging"):
        assert (changes <= rounding).all()
    if habit == "climbing":
        assert (changes > 0).all()
    if habit == "zigzagging":
        assert trace.gradient[0] @ trace.gradient[1] < 0
    if story.says(story.downhill) == "slope-negative":
        assert trace.theta[0, 0] < trace.minimum[0]


@pytest.mark.slow
@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 1000),
    scale=st.sampled_from([1e-6, 1, 1e9]),
    etas=st.lists(st.floats(-3, 1).map(lambda power: 10**power), min_size=1, max_size=3, unique=True),
    batch_size=st.sampled_from(["full", "full", 1, 5]),
    schedule=st.sampled_from(["constant", "constant", "cosine", "step"]),
    steps=st.sampled_from([1, 9, 80, 600]),
)
def test_only_a_run_at_the_minimum_is_said_to_be_there(
    tmp_path_factory, seed, scale, etas, batch_size, schedule, steps
):
    random = np.random.default_rng(seed)
    x = random.normal(random.normal(), 1, (12, 1 + seed % 2))
    y = scale * (x.sum(axis=1) + random.normal(2, 0.5, 12))
    path = tmp_path_factory.mktemp("data") / "rows.csv"
    np.savetxt(path, np.column_stack([x, y]), delimiter=",")
    best, (least,), *_ = np.linalg.lstsq(np.column_stack([np.ones(12), x]), y)
    story = story_of(
        {"data": path, "eta": etas, "batch_size": batch_size, "schedule": schedule, "steps": steps}
    )
    for beat in story.conclusion():
        if beat.say:
            trace, said = story.study.runs[beat.run or 0].trace, story.each[beat.run or 0].says(beat.say)
            if re.search("minimum|zigzags-in|settled-earlier|first-there", said):
                assert trace.loss[-1] <= 1.002 * least / 12
                assert np.abs(trace.theta[-1] - best).max() <= 0.02 * np.abs(best).max()
            if said in ("diverges", "blows-up", "brief-diverging"):
                assert trace.loss[-1] > trace.loss.min()
                assert trace.verdict == "diverging"
            if said == "lowest-loss":
                assert trace.loss[-1] == min(run.trace.loss[-1] for run in story.study.runs)


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        ({}, "at-minimum"),
        ({"eta": 1e6}, "diverges"),
        ({"eta": 1e-12}, "too-slow"),
        ({"start": 1.9144285714285716}, "began-at-minimum"),
        ({"function": "hills", "start": (-0.5, 2.3)}, "other-valley"),
        ({"data": "plane", "batch_size": 1, "eta": 0.1}, "jitters"),
        ({"data": "plane", "batch_size": 1, "eta": "diverging"}, "blows-up"),
        ({"steps": 0}, "no-steps"),
        ({"eta": 0.2, "steps": 5}, "settling"),
        ({"eta": 3 / 14}, "unsettled"),
        ({"stop_loss": 500}, "stopped-early"),
        ({"loss": "mae", "eta": "diverging"}, "bounded"),
        ({"loss": "mae"}, "hopping"),
        ({"data": "plane", "eta": 0.94, "steps": 2}, "will-diverge"),
    ],
)
def test_the_caption_and_the_terminal_have_one_verdict(given, verdict, gdviz_command):
    story = story_of(given)
    assert story.facts.ending == story.says(story.verdict) == verdict
    values = {name: ",".join(map(str, np.atleast_1d(value))) for name, value in given.items()}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]
    assert gdviz_command("trace", *flags)[1].strip() == result_line(story.run.trace, verdict, {})


def test_the_terminal_has_words_for_every_ending_and_each_has_its_line():
    story = story_of({})
    endings = [name for name, _ in story.facts._endings()]
    assert set(endings) <= {line.name for line in story.verdict.alternatives()}
    assert all(result_line(story.run.trace, ending, {}) for ending in endings)


def test_a_low_loss_in_a_narrow_valley_is_not_the_minimum(houses):
    assert story_of({"data": houses, "scale": "none"}).facts.ending == "narrow-valley"


def test_numbers_are_written_for_the_language():
    assert [brief(value, ",") for value in (0.1, -2242.96, 2.963e-7, 1e6)] == [
        "0,1",
        "−2\N{NARROW NO-BREAK SPACE}243",
        "2,963×10⁻⁷",
        "10⁶",
    ]
    loss = NumberFormat(5, 3, ".", drops_decimals=True)
    assert list(map(loss, (0.001234, 1.23456, 11.24964, 123.456))) == ["0.00123", "1.235", "11.25", "123.5"]
    assert [NumberFormat.around(3.78, 3, ".")(value) for value in (101.0079, -1e-9, 1e300)] == [
        "101.01",
        "0.00",
        "1.00×10³⁰⁰",
    ]
    assert tick_labels([1999.5, 2000.0, 2000.5], ".") == ["1999.5", "2000", "2000.5"]
