"""A lesson is about the table's own things, in the blackboard's terms, and answers its question."""

import json
import re

import numpy as np
import pytest
from conftest import clips_of, study_of, trace_of, words
from numpy.testing import assert_allclose

from gdviz.config.catalog import SCENE_NAMES

THREE_PEOPLE = "weight,height\n0.5,1.4\n2.3,1.9\n2.9,3.2\n"


@pytest.fixture
def script(gdviz_command):
    """Gives each beat by its id."""

    def read(*command):
        status, output, errors = gdviz_command("script", *command, "--json")
        assert status == 0, errors
        return {beat["id"]: beat for beat in json.loads(output)["beats"]}

    return read


def test_holding_the_slope_gives_statquests_numbers(table):
    given = {"hold": "slope=0.64", "loss": "sse", "start": 0, "eta": 0.1, "steps": 40}
    trace = trace_of("parabola", data=table(THREE_PEOPLE), **given)
    assert_allclose([trace.loss[0], trace.gradient[0, 0]], [3.1559, -5.704], atol=1e-4)
    assert_allclose(trace.theta[[1, 2, 3, -1], 0], [0.5704, 0.79856, 0.889824, 0.950667], atol=1e-5)
    assert set(trace.theta[:, 1]) == {0.64}


@pytest.mark.parametrize("held", ["intercept", "slope"])
def test_a_parameter_is_held_at_its_best_unless_a_value_is_given(held, table):
    trace = trace_of("parabola", data=table(THREE_PEOPLE), hold=held, steps=200)
    assert_allclose(trace.theta[-1], np.polyfit([0.5, 2.3, 2.9], [1.4, 1.9, 3.2], 1)[::-1], atol=1e-5)
    assert np.ptp(trace.theta[:, int(held == "slope")]) == 0


@pytest.mark.parametrize(
    ("hold", "is_read"), [("slope=0.64", True), ("slope=5", False), ("intercept=5", False)]
)
def test_a_slope_that_was_forced_is_not_read_as_the_datas(hold, is_read, table, script):
    beats = script("parabola", "--data", table(THREE_PEOPLE), "--hold", hold)
    assert ("reading-1" in beats, "not-a-cause" in beats) == (is_read, is_read)


def test_the_penguins_give_the_published_line_and_it_is_read_in_their_units(gdviz_command, script):
    _, output, notes = gdviz_command("trace", "bowl-and-fit", "--data", "penguins", "--json")
    found = json.loads(output)
    assert (found["rows"], "Kristen Gorman" in notes) == (342, True)
    assert_allclose(found["minimum"], [-5780.831, 49.68557], rtol=1e-6)
    reading = script("bowl-and-fit", "--data", "penguins")["reading-1"]["caption"]
    assert " ".join(reading.split()) == "+1 mm in flipper length goes with +49.7 g in body mass."


def test_one_class_can_stand_against_the_rest(table):
    rows = "".join(f"{size},{kind}\n" for size, kind in enumerate(["ant", "bee", "cat"] * 3))
    run = study_of({"data": table("size,kind\n" + rows), "y": "kind", "model": "logistic", "positive": "bee"})
    assert list(run.runs[0].data.y) == [0, 1, 0] * 3


@pytest.mark.exhaustive
@pytest.mark.parametrize(("lang", "things"), [("en", "penguin"), ("pt", "pingui"), ("es", "pingüino")])
def test_regression_keeps_its_subject_and_ends_on_the_answer(lang, things, script):
    beats = script("regression", "--lang", lang)
    chapters = {name[:2] for name, beat in beats.items() if things in beat["speech"]}
    assert {"01", "03", "06", "07"} <= chapters
    assert list(beats)[-3:] == ["07-bowl-and-fit-predict", "07-bowl-and-fit-typical-miss", "summary"]


def test_the_count_and_the_prediction_take_the_teachers_symbols(thumbnail):
    def written(**given):
        frames = thumbnail("losses", **given)
        return " ".join(word for moves in frames.moves.values() for word in words(frames, moves[-1]))

    assert r"\hat{y}" in written()
    renamed = written(count_symbol="m", prediction_symbol="h(x)")
    assert (r"\hat{y}" in renamed, "h(x)" in renamed, re.search(r"\bn\b", renamed)) == (False, True, None)


def test_examples_on_one_spot_are_counted_and_a_category_has_its_names_for_ticks(table, thumbnail):
    counts = {
        "male,3,0": 37,
        "male,3,1": 11,
        "female,1,1": 23,
        "female,1,0": 2,
        "male,1,0": 9,
        "female,2,1": 8,
    }
    rows = "".join(f"{row}\n" * count for row, count in counts.items())
    frames = thumbnail("logistic", data=table("sex,class,lived\n" + rows), x=["sex", "class"], y="lived")
    shown = {word.strip() for word in words(frames, frames.moves["two-classes"][-1])}
    assert {"male", "female", "37", "11", "23"} <= shown
    assert not {"0.5", "2.5"} & shown


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_a_short_has_a_script_of_its_own_that_is_spoken_within_a_minute(name, script):
    short = script(name, "--short")
    assert len(short) < len(script(name))
    assert sum(len(beat["speech"].split()) for beat in short.values()) <= 140


def test_a_sliders_clips_keep_time_when_only_some_reach_a_fit(houses):
    clips = clips_of("parabola", data=houses, hold="slope", eta=[0.2, 1.1], slider=True, size="64x36", fps=2)
    assert (len(clips), len({clip.frame_count for clip in clips})) == (2, 1)


def test_one_of_a_unit_is_singular_and_rows_keep_their_numbers_past_a_gap(table, script):
    rows = "".join(f"{n},{'' if n == 2 else 2 * n + n % 3}\n" for n in range(1, 6))
    data = table("light (hours),height (cm)\n" + rows)
    assert re.search(
        r"\b1\shour\b", script("parabola", "--data", data, "--hold", "slope")["reading-1"]["caption"]
    )
    (frames,) = clips_of("losses", data=data, size="640x360", fps=2)
    shown = words(frames, frames.moves["table-score-one"][-1])
    assert {"1", "3", "4", "5"} <= set(shown[shown.index("no.") :])
    assert [frames.study.problem.data.row_number(row) for row in range(4)] == [1, 3, 4, 5]
