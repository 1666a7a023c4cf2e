from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gdviz
from gdviz.config.names import LOSS_NAMES
from gdviz.data.dataset import BUILT_IN
from gdviz.optim.fitting import DataObjective
from gdviz.optim.losses import loss_named
from gdviz.optim.model import LinearModel

PLANE_RUN = {"data": "plane", "loss": "half-mse", "metric": "rmse", "start": (2, 1), "eta": 0.1}


def random_objective(loss, intercept="learn", standardized=False, seed=0, rows=30, features=3):
    random = np.random.default_rng(seed)
    x = random.normal(2, [1, 5, 0.3][:features], (rows, features))
    y = x @ random.normal(size=features) + random.standard_t(2, rows)
    return DataObjective(LinearModel(x, y, intercept, standardized), loss_named(loss))


def test_three_points_gives_the_published_steps():
    trace = gdviz.descend(data="three-points", start=-20, eta=0.1, steps=10)
    assert_allclose(trace.theta[[1, 2, 3, 10], 0], [0.453467, 1.817031, 1.907935, 1.914429], atol=5e-7)
    assert trace.loss[0] == pytest.approx(2242.96138, abs=5e-6)
    assert trace.gradient[0, 0] == pytest.approx(-204.534667, abs=5e-7)
    assert trace.eta_limit == pytest.approx(3 / 14)
    assert gdviz.descend(loss="mae").minimum == pytest.approx((1.681,))


@pytest.mark.parametrize(
    ("eta", "thetas"), [(0.2, [20.906933, -14.545742, 16.179910]), (0.25, [31.133667, -37.044556, 53.859741])]
)
def test_three_points_overshoots_as_published(eta, thetas):
    assert_allclose(gdviz.descend(start=-20, eta=eta, steps=3).theta[1:, 0], thetas, atol=5e-7)


def test_the_plane_has_the_published_losses():
    data = BUILT_IN["plane"]()
    assert LinearModel(data.x, data.y).residuals(np.array([2.0, 0])).sum() == pytest.approx(355.66, abs=0.005)
    trace = gdviz.descend(data="plane", start=(2, 0), steps=0, loss="mae", metric="rmse")
    assert (trace.loss[0], trace.metric[0]) == pytest.approx((83.04, 101.99), abs=0.005)


def test_the_plane_descends_as_published():
    trace = gdviz.descend(**PLANE_RUN, steps=100, stop_loss=0.6)
    assert (trace.steps, trace.outcome, trace.verdict) == (100, "max-steps", "at-minimum")
    assert_allclose([*trace.theta[-1], trace.metric[-1]], [28.97, 96.63, 3.78], atol=0.005)
    assert_allclose(trace.metric[:3], [101.0079, 90.5970, 81.2633], atol=5e-5)


@pytest.mark.parametrize("standardized", [False, True])
@pytest.mark.parametrize("intercept", ["learn", "center", "none"])
@pytest.mark.parametrize("loss", LOSS_NAMES)
def test_gradients_match_finite_differences_of_the_plain_formula(loss, intercept, standardized):
    objective = random_objective(loss, intercept, standardized)
    model = objective.model

    def plain(position):
        theta = model.theta(position)
        r = model.y - model.x @ theta[-3:] - (theta[0] if intercept != "none" else 0)
        huber = np.where(abs(r) <= 1, r**2 / 2, abs(r) - 0.5)
        means = {"mse": r**2, "half-mse": r**2 / 2, "mae": abs(r), "rmse": r**2, "huber": huber}
        means |= {"sse": len(r) * r**2, "half-sse": len(r) * r**2 / 2}
        return means[loss].mean() ** (0.5 if loss == "rmse" else 1)

    for position in np.random.default_rng(1).normal(size=(5, model.dimensions)):
        nudges = 1e-6 * np.eye(model.dimensions)
        slopes = [(plain(position + nudge) - plain(position - nudge)) / 2e-6 for nudge in nudges]
        assert objective.value(position) == pytest.approx(plain(position))
        assert objective.values(position[None])[0] == pytest.approx(plain(position))
        assert_allclose(objective.gradient(position), slopes, rtol=1e-5, atol=1e-6)
        from_rows = -objective.loss.derivative(model.residuals(position)) @ model.design
        assert_allclose(from_rows, slopes, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_the_least_absolute_fit_is_the_best_of_all_corners_even_with_ties(seed):
    random = np.random.default_rng(seed)
    model = LinearModel(random.integers(0, 4, (12, 2)) * 1.0, random.integers(0, 4, 12) * 1.0, "learn")
    objective = DataObjective(model, loss_named("mae"))
    corners = [list(rows) for rows in combinations(range(12), 3)]
    fits = [np.linalg.lstsq(model.design[rows], model.target[rows])[0] for rows in corners]
    assert objective.least == pytest.approx(objective.values(np.array(fits)).min())


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("loss", ["mse", "rmse", "huber"])
def test_the_gradient_vanishes_at_the_minimum(loss, seed):
    objective = random_objective(loss, seed=seed)
    assert_allclose(objective.gradient(objective.minimum), 0, atol=1e-8)


def test_the_loss_stays_exact_on_years(table):
    rows = "".join(f"{year},{3 * year + (-1) ** year * 1e-4}\n" for year in range(2000, 2020))
    trace = gdviz.descend(data=table(rows), start=(0, 3), eta=1e-9, steps=0)
    assert trace.loss[0] == pytest.approx(1e-8, rel=1e-5)


def test_badly_scaled_data_reaches_the_fit_with_no_flags(houses):
    trace = gdviz.descend(data=houses)
    assert trace.minimum == pytest.approx((-7000, 204))
    assert trace.theta[-1] == pytest.approx(trace.minimum, rel=1e-4)
    assert any("standardized" in note for note in trace.notes)
    for raw in ({"scale": "none"}, {"eta": 1e-7}, {"start": (0, 0)}):
        assert gdviz.descend(data=houses, steps=1, **raw).eta_limit == pytest.approx(2.963e-7, rel=1e-3)


def test_start_and_theta_are_in_the_datas_units(houses):
    assert gdviz.descend(data=houses, scale="standard", start=(5, 7)).theta[0] == pytest.approx((5, 7))
    centred = gdviz.descend(data=houses, intercept="center", start=100)
    assert centred.parameters == ("intercept", "area")
    assert centred.theta[0] == pytest.approx((350000 - 100 * 1750, 100))
    assert centred.minimum == pytest.approx((-7000, 204))


def test_each_stopping_rule_ends_the_run_at_the_first_step_that_meets_it():
    whole = gdviz.descend(**PLANE_RUN, steps=300)
    firsts = {
        "stop_loss": np.argmax(whole.metric <= 5),
        "stop_change": np.argmax(abs(np.diff(whole.loss)) < 5) + 1,
        "stop_gradient": np.argmax(np.linalg.norm(whole.gradient, axis=1) < 5),
    }
    for rule, step in firsts.items():
        trace = gdviz.descend(**PLANE_RUN, steps=300, **{rule: 5})
        assert (trace.steps, trace.outcome) == (step, "converged")


@pytest.mark.parametrize("data", ["three-points", "plane"])
@pytest.mark.parametrize(
    ("eta", "verdict"), [("slow", "on-its-way"), ("good", "at-minimum"), ("diverging", "diverging")]
)
def test_a_named_eta_does_what_it_says(data, eta, verdict):
    assert gdviz.descend(data=data, eta=eta).verdict == verdict


def test_an_oscillating_eta_crosses_the_minimum_at_every_step():
    trace = gdviz.descend(eta="oscillating", steps=8)
    sides = np.sign(trace.theta[:, 0] - trace.minimum[0])
    assert (sides[1:] == -sides[:-1]).all()
    assert trace.verdict == "oscillating"


@pytest.mark.parametrize("loss", ["mae", "rmse", "huber"])
def test_a_bounded_gradient_cannot_diverge(loss):
    trace = gdviz.descend(loss=loss, eta="diverging")
    assert (trace.eta_limit, trace.outcome, trace.verdict) == (None, "max-steps", "oscillating")


@pytest.mark.parametrize(("factor", "outcome"), [(0.999, "max-steps"), (1, "max-steps"), (1.001, "diverged")])
def test_divergence_begins_at_the_limit(factor, outcome):
    assert gdviz.descend(eta=factor * 3 / 14, steps=50).outcome == outcome


def test_recording_ends_before_an_overflow():
    trace = gdviz.descend(eta=1e6, steps=500)
    assert trace.outcome == "diverged"
    assert 10 < trace.steps < 500
    assert np.isfinite([*trace.loss, *trace.theta.flat, *trace.gradient.flat]).all()


def test_runs_leave_the_start_array_alone():
    start = np.array([2.0, 1.0])
    for eta in (0.01, 0.1, 2):
        assert_array_equal(gdviz.descend(data="plane", start=start, eta=eta).theta[0], [2, 1])
    assert_array_equal(start, [2, 1])
