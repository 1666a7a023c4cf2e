"""Stochastic and mini-batch descent, and schedules."""

import lzma
from pathlib import Path

import numpy as np
import pytest
from conftest import study_of
from numpy.testing import assert_allclose, assert_array_equal

import gdviz
from gdviz.config.names import LOSS_NAMES, ORDERS
from gdviz.data.dataset import BUILT_IN
from gdviz.experiments.batches import batch_loss_variance
from gdviz.optim.hills import Hills
from gdviz.optim.losses import loss_named

PUBLISHED = {"intercept": "none", "start": (3, 1), "eta": 0.001, "epochs": 5}


@pytest.fixture(scope="module")
def r_study(tmp_path_factory):
    """Made by R 4.2 with set.seed(321): x1 and x2 uniform on (−10, 10), y = 5 x1 + 2 x2 + N(0, 10²)."""
    path = tmp_path_factory.mktemp("r") / "rows.csv"
    path.write_bytes(
        lzma.decompress((Path(__file__).parents[1] / "samples/minibatch_r321.csv.xz").read_bytes())
    )
    return study_of({"data": path, "batch_size": 32, "order": "interleaved", **PUBLISHED})


def test_the_published_mini_batch_runs(r_study):
    trace = r_study.runs[0].trace
    assert trace.steps == 15625
    assert_allclose(trace.theta[-1], [5.0418137, 1.9349076], atol=1e-7, rtol=0)
    contiguous = r_study.vary(order="contiguous").runs[0].trace
    assert_allclose(contiguous.theta[-1], [5.0180020, 2.0204253], atol=1e-7, rtol=0)
    learned = gdviz.descend(data=r_study.settings.data, steps=0)
    assert_allclose(learned.minimum, [0.0086342, 5.0052234, 1.9969684], atol=1e-7, rtol=0)


def test_ten_times_the_batch_gives_a_tenth_of_the_variance(r_study):
    runs = r_study.vary(order="contiguous", batch_size=(32, 320), epochs=0).runs
    assert [batch_loss_variance(run, np.array([5.0, 2])) for run in runs] == pytest.approx(
        [640.4, 63.2], abs=0.05
    )


@pytest.mark.parametrize(
    ("size", "theta", "last"),
    [(32, (5.0487322628, 2.0026642979), 32), (320, (4.9933195096, 1.9858994632), 160)],
)
def test_big_plane(size, theta, last):
    trace = gdviz.descend(data="big-plane", batch_size=size, order="contiguous", **PUBLISHED)
    assert_allclose(trace.theta[-1], theta, atol=1e-9, rtol=0)
    assert len(trace.rows_used(trace.steps - 1)) == trace.rows_seen[-1] - trace.rows_seen[-2] == last


@pytest.mark.parametrize("loss", LOSS_NAMES)
@pytest.mark.parametrize("order", ORDERS)
def test_a_saved_trace_recovers_the_rows_behind_each_number(order, loss):
    gdviz.descend(data="plane", batch_size=32, order=order, loss=loss, eta=0.05, epochs=2).save("run.npz")
    trace, data, formula = gdviz.Trace.load("run.npz"), BUILT_IN["plane"](), loss_named(loss)
    assert_array_equal(trace.rows_seen, [32, 64, 96, 100, 132, 164, 196, 200])
    for step, theta in enumerate(trace.theta[:-1]):
        rows = trace.rows_used(step)
        residuals = data.y - data.x @ theta
        assert trace.loss[step] == pytest.approx(formula.value(residuals))
        assert trace.batch_loss[step] == pytest.approx(formula.value(residuals[rows]))
        assert_allclose(trace.gradient[step], -formula.derivative(residuals[rows]) @ data.x[rows])
    epoch = np.concatenate([trace.rows_used(step) for step in range(4)])
    assert (len(set(epoch)) == 100) == (order != "replace")


def test_interleaved_batches_take_every_bth_row():
    trace = gdviz.descend(data="plane", batch_size=32, order="interleaved", epochs=1)
    assert trace.rows_used(1).tolist() == list(range(1, 96, 3))
    assert trace.rows_used(3).tolist() == [96, 97, 98, 99]


def test_the_seed_fixes_a_shuffle_that_changes_with_each_epoch():
    one, again, other = (
        gdviz.descend(data="plane", batch_size=10, seed=seed, epochs=2) for seed in (1, 1, 2)
    )
    assert_array_equal(one.theta, again.theta)
    assert one.theta[1, 0] != other.theta[1, 0]
    assert one.rows_used(0).tolist() != one.rows_used(10).tolist()


@pytest.mark.parametrize(
    ("schedule", "factor"),
    [("constant", 1), ("step", 0.25), ("exponential", 0.1**0.5), ("inverse-time", 1 / 5.5), ("cosine", 0.5)],
)
def test_a_schedule_sets_each_steps_eta(schedule, factor):
    trace = gdviz.descend(eta=0.02, schedule=schedule, steps=20)
    assert trace.eta[[0, 10]] == pytest.approx([0.02, 0.02 * factor])
    assert_allclose(np.diff(trace.theta, axis=0), -trace.eta[:, None] * trace.gradient)


def test_runs_of_different_batch_sizes_keep_pace_by_rows_seen():
    study = study_of({"data": "plane", "batch_size": ["full", 1, 32], "epochs": 2, "eta": 0.01})
    for rows, steps in {
        31: [0, 31, 0],
        32: [0, 32, 1],
        100: [1, 100, 4],
        140: [1, 140, 5],
        200: [2, 200, 8],
    }.items():
        assert [int(study.follow(run, rows)) for run in study.runs] == steps


def test_a_stopping_rule_that_fires_late_is_not_missed():
    whole = gdviz.descend(eta=1e-4, steps=2000)
    for step in (511, 512, 513):
        threshold = abs(whole.loss[step] - whole.loss[step - 1]) * (1 + 1e-9)
        assert gdviz.descend(eta=1e-4, steps=2000, stop_change=threshold).steps == step


def test_the_hills_have_a_true_gradient_and_two_valleys():
    hills, nudges = Hills(), 1e-6 * np.eye(2)
    for position in np.random.default_rng(0).uniform(-4, 4, (10, 2)):
        slopes = (hills.values(position + nudges) - hills.values(position - nudges)) / 2e-6
        assert_allclose(hills.gradient(position), slopes, atol=1e-7)
    ground = np.dstack(np.meshgrid(*[np.linspace(-4, 4, 200)] * 2))
    assert hills.least <= hills.values(ground).min()
    verdicts = [gdviz.descend(function="hills", start=start).verdict for start in hills.starts]
    assert verdicts == ["at-minimum", "in-another-valley"]
