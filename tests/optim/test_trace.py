import csv
import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gdviz import GdvizError, Trace, descend

SAMPLES = Path(__file__).parents[1] / "samples"


def test_a_trace_has_a_row_a_step_and_is_read_only():
    trace = descend(data="plane", eta=0.1, steps=7)
    assert [len(trace.theta), len(trace.metric), len(trace.gradient), len(trace.batch_loss)] == [8, 8, 7, 7]
    assert_allclose(trace.theta[1:], trace.theta[:-1] - trace.eta[:, None] * trace.gradient)
    assert_array_equal(trace.rows_seen, 100 * np.arange(1, 8))
    with pytest.raises(ValueError, match="read-only"):
        trace.theta[0] = 0


@pytest.mark.parametrize("steps", [0, 5])
def test_a_saved_trace_loads_whole(steps, houses):
    trace = descend(data=houses, loss="mae", metric="rmse", steps=steps, optimizer="adam" if steps else "gd")
    trace.save("run.npz")
    loaded = Trace.load("run.npz")
    for field in fields(Trace):
        if field.name != "notes":
            assert_array_equal(getattr(loaded, field.name), getattr(trace, field.name))


def test_format_version_1_opens():
    trace = Trace.load(SAMPLES / "trace-v1.npz")
    assert (trace.steps, trace.parameters, trace.verdict) == (10, ("x",), "at-minimum")
    assert trace.theta[-1, 0] == pytest.approx(1.914429, abs=5e-7)


def test_format_version_2_opens():
    trace = Trace.load(SAMPLES / "trace-v2.npz")
    assert (trace.optimizer, trace.steps, trace.rows) == ("adam", 25, None)
    assert trace.theta[1] == pytest.approx([-1.45, 2.05])


def test_a_later_format_asks_for_an_upgrade():
    np.savez("later.npz", header=json.dumps({"format": "gdviz-trace", "version": 99}))
    with pytest.raises(GdvizError, match="Upgrade"):
        Trace.load("later.npz")


def test_other_files_are_refused_and_no_pickle_is_read():
    np.savez("pickle.npz", header=np.array([{"version": 1}], dtype=object))
    np.save("array.npy", np.zeros(3))
    Path("cut.npz").write_bytes((SAMPLES / "trace-v1.npz").read_bytes()[:900])
    Path("empty.npz").touch()
    for name in ("pickle.npz", "array.npy", "cut.npz", "empty.npz", "absent.npz"):
        with pytest.raises(GdvizError, match=name):
            Trace.load(name)


def test_the_csv_of_a_standardized_run_can_be_checked_by_hand(houses):
    descend(data=houses, scale="standard", eta=0.1, steps=2).save("run.csv")
    first, second, last = csv.DictReader(Path("run.csv").read_text("utf-8").splitlines())
    for name in ("intercept", "area"):
        for row, after in ((first, second), (second, last)):
            moved = float(row[f"scaled_{name}"]) - 0.1 * float(row[f"gradient_{name}"])
            assert float(after[f"scaled_{name}"]) == pytest.approx(moved)
    descend(data=houses, scale="none", steps=2).save("run.csv")
    assert "scaled_" not in Path("run.csv").read_text("utf-8")


def test_the_csv_has_every_digit_and_no_cell_that_is_a_formula(table):
    trace = descend(data=table("=A1+1,y\n1,2\n2,4.5\n3,5\n"), steps=3)
    trace.save("run.csv")
    rows = list(csv.DictReader(Path("run.csv").read_text("utf-8").splitlines()))
    assert [float(row["theta_=A1+1"]) for row in rows] == trace.theta[:, 1].tolist()
    assert [float(row["loss"]) for row in rows] == trace.loss.tolist()
    assert rows[-1]["eta"] == rows[-1]["rows_seen"] == ""
    assert all(name[0].isalpha() for name in rows[0])
    descend(data={"a;=1+1": [1, 2, 3], "y": [2, 4, 5]}, steps=1).save("run.csv")
    assert ";=" not in Path("run.csv").read_text("utf-8")


def test_any_changed_byte_gives_the_trace_or_one_error_that_names_the_file():
    content, refused = (SAMPLES / "trace-v1.npz").read_bytes(), 0
    for place in range(len(content) - 560, len(content)):  # The archive's directory.
        Path("a.npz").write_bytes(content[:place] + bytes([content[place] ^ 0x5B]) + content[place + 1 :])
        try:
            assert Trace.load("a.npz").steps == 10
        except GdvizError as error:
            refused += str(error).startswith("a.npz is damaged")
    assert refused > 100
