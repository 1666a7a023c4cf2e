"""Curves, penalties, classes and networks, against PyTorch's steps, SciPy's minima and finite differences."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from conftest import study_of, trace_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit, log_expit

import gdviz
from gdviz import GdvizError, Trace
from gdviz.config.names import ACTIVATION_NAMES, LOSS_NAMES
from gdviz.experiments.capacity import growing_penalty
from gdviz.optim.loop import record

SAMPLES = Path(__file__).parents[1] / "samples"
PATHS = json.loads((SAMPLES / "model_paths.json").read_text("utf-8"))
RANDOM = np.random.default_rng(0)
X = RANDOM.normal((60, 3), (15, 0.5), (50, 2))
AMOUNTS = X @ (0.3, 8) + RANDOM.normal(size=50)
CLASSES = (AMOUNTS + RANDOM.normal(0, 4, 50) > 42).astype(float)
SQUARES = np.column_stack([X, X[:, 0] ** 2, X.prod(axis=1), X[:, 1] ** 2])


@pytest.mark.parametrize("case", PATHS["networks"], ids=lambda case: case["activation"])
def test_a_networks_steps_are_pytorchs(case):
    given = {name: case[name] for name in ("hidden", "activation", "optimizer", "eta")}
    trace = gdviz.descend(data=case["rows"], model="network", start=case["theta"][0], steps=10, **given)
    assert trace.loss_name == case["loss_name"]
    assert_allclose(trace.theta, case["theta"], atol=1e-9)
    assert_allclose(trace.loss, case["loss"], atol=1e-9)


@pytest.mark.parametrize("case", PATHS["rosenbrock"], ids=lambda case: str(case["warmup"]))
def test_adamw_and_warm_up_are_pytorchs(case):
    given = {name: case[name] for name in ("optimizer", "eta", "weight_decay", "warmup")}
    trace = gdviz.descend(function="rosenbrock", start=case["theta"][0], steps=10, **given)
    assert_allclose(trace.theta, case["theta"], atol=1e-9)


@pytest.mark.exhaustive
@pytest.mark.parametrize("penalty", [{}, {"l2": 0.3}, {"l1": 0.2, "l2": 0.1}], ids=str)
@pytest.mark.parametrize(
    "given",
    [
        *({"loss": loss, "degree": 2} for loss in LOSS_NAMES),
        {"model": "logistic", "degree": 3},
        {"model": "logistic", "scale": "standard"},
        *({"model": "network", "hidden": "3,2", "activation": name} for name in ACTIVATION_NAMES),
        {"model": "network", "loss": "huber"},
        {"model": "network", "positive": 0},
    ],
    ids=str,
)
def test_every_gradient_is_the_slope_of_its_loss(given, penalty):
    y = CLASSES if given.get("model") == "logistic" or "positive" in given else AMOUNTS
    objective = study_of({"data": (X, y), "steps": 0, **given, **penalty}).problem.objective
    at = np.random.default_rng(1).normal(size=objective.coordinates.dimensions)
    nudges = 1e-6 * np.eye(len(at))
    slopes = (objective.values(at + nudges) - objective.values(at - nudges)) / 2e-6
    assert_allclose(objective.gradient(at), slopes, rtol=1e-5, atol=1e-6 * np.abs(slopes).max())
    loss, gradient = objective.on_batch(objective.model.design, objective.model.target, at)
    assert_allclose([loss, *gradient], [objective.value(at), *objective.gradient(at)], rtol=1e-7, atol=1e-9)


def scipys_minimum(terms, y, *, logistic=False, l1=0.0, l2=0.0, standardized=False):
    """Each weight is the difference of two that are not negative, which makes L1 smooth."""
    spread, count = terms.std(axis=0), terms.shape[1]
    columns, units = (terms - terms.mean(axis=0)) / spread, 1 if standardized else 1 / spread

    def loss(parts):
        weights = parts[1 : count + 1] - parts[count + 1 :]
        scores = parts[0] + columns @ weights
        misfit = -log_expit((2 * y - 1) * scores).mean() if logistic else np.mean((y - scores) ** 2)
        slopes = (expit(scores) - y if logistic else 2 * (scores - y)) / len(y)
        smooth, sizes = slopes @ columns + 2 * l2 * weights * units**2, np.resize(l1 * units, 2 * count)
        value = misfit + l2 * np.sum((weights * units) ** 2) + sizes @ parts[1:]
        return value, np.append(slopes.sum(), np.append(smooth, -smooth) + sizes)

    bounds, options = [(None, None)] + [(0, None)] * 2 * count, {"ftol": 0, "gtol": 1e-12, "maxiter": 9999}
    found = minimize(loss, np.zeros(2 * count + 1), jac=True, bounds=bounds, options=options)
    slopes = (found.x[1 : count + 1] - found.x[count + 1 :]) / spread
    return np.append(found.x[0] - slopes @ terms.mean(axis=0), slopes), found.fun


@pytest.mark.parametrize(
    ("given", "terms"),
    [
        ({"model": "logistic"}, X),
        ({"model": "logistic", "l1": 0.05}, X),
        ({"model": "logistic", "degree": 2, "l2": 0.01}, SQUARES),
        ({"degree": 2}, SQUARES),
        ({"degree": 2, "l2": 0.5}, SQUARES),
        ({"degree": 2, "l2": 0.5, "scale": "standard"}, SQUARES),
        ({"l1": 5, "l2": 0.1}, X),
        ({"l1": 7.5, "scale": "standard"}, X),
    ],
    ids=lambda each: str(each) if isinstance(each, dict) else "",
)
def test_with_no_other_flag_a_run_reaches_the_minimum_in_the_datas_units(given, terms):
    logistic, penalties = "model" in given, {name: given[name] for name in ("l1", "l2") if name in given}
    y = CLASSES if logistic else AMOUNTS
    best, least = scipys_minimum(terms, y, logistic=logistic, standardized="scale" in given, **penalties)
    trace = gdviz.descend(data=(X, y), **given)
    assert (trace.verdict, trace.loss[-1]) == ("at-minimum", pytest.approx(least, rel=1e-5))
    assert_allclose(trace.minimum, best, rtol=2e-4)
    assert_allclose(trace.theta[-1], best, rtol=5e-4)


@pytest.mark.parametrize("optimizer", ["gd", "momentum", "adam"])
@pytest.mark.parametrize(
    ("penalty", "best"),
    [
        ({"l2": 0.5}, (19.131356, 65.189738)),
        ({"l1": 20}, (19.233831, 86.826525)),
        ({"l1": 80}, (0, 57.640413)),
    ],
)
def test_penalties_give_scikit_learns_minima_and_exact_zeros(penalty, best, optimizer):
    trace = gdviz.descend(data="plane", optimizer=optimizer, **penalty)
    assert_allclose(trace.minimum, best, rtol=1e-7)
    assert_allclose(trace.theta[-1], best, rtol=1e-4)


def test_equal_columns_share_their_weight_under_l2_and_are_refused_without():
    twins = (X[:, [0, 0]], AMOUNTS)
    trace, alone = gdviz.descend(data=twins, l2=0.1), scipys_minimum(X[:, :1], AMOUNTS, l2=0.05)[0]
    assert_allclose([trace.minimum, trace.theta[-1]], [[alone[0], alone[1] / 2, alone[1] / 2]] * 2, rtol=1e-4)
    with pytest.raises(GdvizError, match="add --l2"):
        gdviz.descend(data=twins)


def test_logistic_regression_starts_at_zero_with_the_textbooks_numbers():
    trace = gdviz.descend(data=(X, CLASSES), model="logistic", eta=0.001, steps=1)
    assert trace.loss[0] == pytest.approx(np.log(2))
    assert_allclose(trace.gradient[0], (0.5 - CLASSES) @ np.column_stack([np.ones(50), X]) / 50)
    assert trace.accuracy[1] == np.mean((trace.theta[1, 0] + X @ trace.theta[1, 1:] >= 0) == CLASSES)


@pytest.mark.parametrize(("x", "y"), [([1, 2, 3, 4], [0, 0, 1, 1]), ([1, 2, 2, 3], [0, 0, 1, 1])])
def test_classes_that_can_be_parted_have_no_minimum(x, y):
    trace = gdviz.descend(data=(x, y), model="logistic")
    assert (trace.minimum, trace.verdict) == (None, "on-its-way")
    assert any("no minimum" in note for note in trace.notes)
    assert gdviz.descend(data=(x, y), model="logistic", l2=0.01).verdict == "at-minimum"


def test_far_rows_do_not_hide_that_a_high_degree_separates_all_rows():
    x = np.random.default_rng(1).lognormal(size=40)
    trace = gdviz.descend(data=(x, 1.0 * (x > 1)), model="logistic", degree=8, steps=1)
    assert any("the classes can be separated" in note for note in trace.notes)


@pytest.mark.parametrize("size", [1e3, 1e40])
def test_the_log_loss_does_not_overflow(size):
    rows = ([1, 2, 3, 4], [0, 0, 1, 1])
    trace = gdviz.descend(data=rows, model="logistic", start=(0, -size), eta=1, steps=2)
    assert (trace.steps, trace.loss[0]) == (2, pytest.approx(7 * size / 4))


def test_terms_go_by_rising_degree():
    names = gdviz.descend(data=(X, AMOUNTS), degree=2, steps=0).parameters
    assert names == ("intercept", "x1", "x2", "x1²", "x1·x2", "x2²")


def test_a_curve_through_years_is_numpys_and_a_number_for_eta_keeps_the_powers_raw():
    years, y = np.arange(1990.0, 2020), np.sin(np.arange(30) / 5)
    trace = gdviz.descend(data=(years, y), degree=3)
    assert_allclose(trace.theta[-1], np.polynomial.Polynomial.fit(years, y, 3).convert().coef, rtol=1e-4)
    raw = gdviz.descend(data=([1, 2, 3], [1, 4, 8]), degree=2, eta=0.01, steps=1)
    assert_allclose(raw.theta[1], 0.02 * np.array([13, 33, 89]) / 3)


def test_the_held_out_loss_of_the_curve_falls_and_then_rises():
    trace = trace_of("curve")
    held = trace.validation_loss
    assert (trace.verdict, held[0] > 5 * held.min(), held[-1] > 5 * held.min()) == ("at-minimum", True, True)


def test_held_out_rows_are_scored_and_never_used():
    trace = gdviz.descend(data=(X, AMOUNTS), validation="20%", seed=3, l2=0.1, batch_size=8, epochs=2)
    held = list(trace.held_out)
    used = np.concatenate([trace.rows_used(step) for step in range(trace.steps)])
    assert (len(held), trace.rows, sorted({*used, *held}), set(used) & set(held)) == (
        10,
        40,
        [*range(50)],
        set(),
    )
    misses = AMOUNTS[held] - trace.theta[:, :1] - trace.theta[:, 1:] @ X[held].T
    assert_allclose(trace.validation_loss, np.mean(misses**2, axis=1))
    assert_allclose(
        trace.minimum, scipys_minimum(np.delete(X, held, 0), np.delete(AMOUNTS, held), l2=0.1)[0], 1e-5
    )
    assert gdviz.descend(data=(X, AMOUNTS), validation=0.2, steps=0).held_out != trace.held_out


@pytest.mark.parametrize("y", [1e4 * AMOUNTS, CLASSES], ids=["amounts", "classes"])
def test_a_networks_trace_gives_any_steps_passes_in_the_datas_units(y):
    gdviz.descend(data=(X, y), model="network", hidden=(3, 2), steps=30).save("run.npz")
    trace = Trace.load("run.npz")
    first = trace.theta[7, :9].reshape(3, 3)
    assert_allclose(trace.forward(7, X).inputs[1], np.tanh(first[:, 0] + X @ first[:, 1:].T), atol=1e-12)
    again = gdviz.descend(
        data=(X, y), model="network", hidden=(3, 2), start=trace.theta[7], eta=1e-9, steps=1
    )
    assert (trace.minimum, again.loss[0]) == (None, pytest.approx(trace.loss[7]))
    assert_allclose(trace.backward(7, X, y).gradient, again.gradient[0])
    assert trace.loss[-1] < 0.8 * trace.loss[0]


def test_a_rare_category_is_never_held_out():
    rare = np.column_stack([X[:, 0], np.arange(50) == 7])
    assert not any(
        7 in gdviz.descend(data=(rare, AMOUNTS), validation=0.8, seed=seed, steps=0).held_out
        for seed in range(9)
    )


def test_a_model_with_no_opinion_is_right_on_the_rows_of_class_one():
    assert trace_of("logistic", data=[[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]).accuracy[-1] == 0.5


@pytest.mark.parametrize(
    ("given", "note"),
    [
        ({"data": (np.arange(2000.0, 2020), AMOUNTS[:20]), "degree": 6}, "Subtract a round number"),
        ({"data": (X, CLASSES), "model": "logistic", "optimizer": "adamw", "steps": 50}, "--scale standard"),
    ],
)
def test_a_result_that_could_mislead_gets_a_note(given, note):
    assert note in " ".join(gdviz.descend(**given).notes)


def test_the_sum_of_squares_is_over_the_rows_of_a_step():
    total, mean = (
        gdviz.descend(data="plane", loss=name, eta=0.001, batch_size=10, steps=1) for name in ("sse", "mse")
    )
    assert_allclose([total.loss[0], *total.gradient[0]], [100 * mean.loss[0], *10 * mean.gradient[0]])
    assert gdviz.descend(data="plane", loss="sse").theta[-1] == pytest.approx(mean.minimum, rel=1e-4)


def test_warm_up_multiplies_any_schedule_and_ones_own():
    given = {"eta": 0.1, "steps": 4, "warmup": 2}
    assert_allclose(gdviz.descend(schedule="step", **given).eta, [0.05, 0.05, 0.025, 0.0125])
    assert_allclose(
        gdviz.descend(schedule=lambda step: 1 / (1 + step), **given).eta, [0.05, 0.05, 0.1 / 3, 0.025]
    )
    with pytest.raises(GdvizError, match="gives -1 for step 2"):
        gdviz.descend(schedule=lambda step: 1 - step, **given)


def test_compared_models_each_report_their_parameters_and_minimum(gdviz_command):
    report = json.loads(gdviz_command("trace", "--data", "wave", "--degree", 1, "--degree", 3, "--json")[1])
    assert [len(run[name]) for run in report["runs"] for name in ("parameters", "minimum")] == [2, 2, 4, 4]
    assert report["minimum"] == report["runs"][0]["minimum"]
    assert json.loads(gdviz_command("trace", "network", "--steps", 1, "--json")[1])["minimum"] is None


def test_format_version_3_opens():
    kept = Trace.load(SAMPLES / "trace-v3.npz")
    again = gdviz.descend(
        data="xor", model="network", hidden=2, l2=0.01, validation=0.25, warmup=2, eta=0.5, steps=3
    )
    assert (kept.hidden, kept.l2, kept.warmup, kept.classes) == ((2,), 0.01, 2, ("0", "1"))
    assert_array_equal(kept.held_out, again.held_out)
    assert_allclose([kept.loss, *kept.scores.values()], [again.loss, *again.scores.values()])
    assert_allclose(kept.backward(3, [1, -1], 1).gradient, again.backward(3, [1, -1], 1).gradient)


@pytest.mark.parametrize(
    ("scene", "given", "message"),
    [
        (None, {"degree": 16}, "from 1 to 15"),
        (None, {"data": np.eye(12), "degree": 4}, "1364 terms, and the limit is 300"),
        (
            None,
            {"data": (np.eye(150), range(150)), "model": "network", "hidden": "64,64,64,64"},
            "limit is 20000",
        ),
        (None, {"model": "network", "hidden": "65"}, "each from 1 to 64"),
        (None, {"data": ([1, 2, 3], [1, 5, 2]), "degree": 3}, "--degree to 2 or less"),
        (None, {"data": (range(13), range(13)), "model": "logistic"}, "13 values .* 2 to 12 classes"),
        (
            None,
            {"data": (np.column_stack([X[:, 0], CLASSES]), AMOUNTS), "degree": 2},
            "'x2' has only two values",
        ),
        (None, {"l2": -1}, "Give 0, or"),
        (None, {"hidden": 3}, "Add --model network"),
        (None, {"validation": 0.9}, "leaves too few"),
        (None, {"loss": "log-loss"}, "Add --model logistic"),
        (None, {"function": "x^2", "l2": 1}, "no effect on the function"),
        (None, {"weight_decay": 0.1}, "--optimizer adamw"),
        ("logistic", {"metric": "accuracy"}, "Higher accuracy is better"),
        ("logistic", {"loss": "mse"}, "does not suit two classes"),
        ("logistic", {"positive": "2"}, "are '0' and '1'"),
        ("plane", {"degree": 2}, "Use curve"),
        ("bowl", {"data": "ring", "model": "logistic"}, "Choose one feature"),
        ("bowl", {"l2": [1, 2]}, "cannot compare values of --l2"),
        ("backprop", {"hidden": 4}, "up to 3 units"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cure(scene, given, message):
    with pytest.raises(GdvizError, match=message):
        trace_of(scene, **given)


def test_a_classifiers_growing_penalty_includes_the_one_that_is_best_on_held_out_rows():
    given = {"data": "two-classes", "model": "logistic", "degree": 2, "validation": 0.3}
    runs = growing_penalty(study_of(given), "l2").runs
    tried = [gdviz.descend(**given, l2=l2).validation_loss[-1] for l2 in (0.001, 0.01, 0.1, 1)]
    assert min(run.trace.validation_loss[-1] for run in runs) == pytest.approx(min(tried), rel=1e-4)


@pytest.mark.skipif("GDVIZ_PUBLIC_DATA" not in os.environ, reason="GDVIZ_PUBLIC_DATA names no folder")
def test_published_results_on_other_peoples_files():
    """The files are those of Andrew Ng's course, and two well-known tables. They may not be shipped."""

    def descend(name, **given):
        return gdviz.descend(data=Path(os.environ["GDVIZ_PUBLIC_DATA"], name), **given)

    first = descend("ex2data1.txt", model="logistic", eta=0.001, steps=1)
    assert_allclose([first.loss[0], *first.gradient[0]], [0.693147, -0.1, -12.0092, -11.2628], rtol=1e-5)
    exams = descend("ex2data1.txt", model="logistic")
    assert_allclose([*exams.theta[-1], exams.loss[-1]], [-25.1613, 0.206232, 0.201472, 0.203498], rtol=1e-4)
    assert (exams.accuracy[-1], expit(exams.theta[-1] @ (1, 45, 85))) == (
        0.89,
        pytest.approx(0.7763, abs=1e-4),
    )
    chips = descend("ex2data2.txt", model="logistic", degree=6, l2=0.00423728813559)
    found = [chips.loss[-1], *chips.theta[-1, :3], chips.accuracy[-1]]
    assert_allclose(found, [0.529003, 1.27274, 0.62527, 1.18109, 0.8305], rtol=1e-4)
    salaries = descend("Position_Salaries.csv", x="Level", degree=2)
    assert_allclose(salaries.minimum, [134312.382, -20262.813, 804.276], rtol=1e-6)
    assert_allclose(descend("insurance.csv", x="smoker", y="charges").minimum, [8434.268, 23615.964])
    assert len(descend("insurance.csv", x="region", y="charges").parameters) == 4


@pytest.mark.parametrize("eta", [0.05, 40.0])
def test_a_run_that_goes_on_from_a_shorter_trial_is_the_run_from_its_start(eta):
    def objective():
        return study_of({"data": "wave", "degree": 4, "l1": 0.01, "steps": 1}).lead.objective

    shared = objective()
    start = np.ones(shared.coordinates.dimensions)
    for steps in (3, 600, 1100, 512, 0, 1100):
        resumed, fresh = record(shared, start, eta, steps), record(objective(), start, eta, steps)
        assert (resumed.outcome, resumed.verdict) == (fresh.outcome, fresh.verdict)
        for name in ("position", "gradient", "loss"):
            assert_array_equal(getattr(resumed, name), getattr(fresh, name))
