"""The page's JavaScript, held to the Python traces."""

import re

import numpy as np
import pytest
from conftest import study_of, trace_of
from playground import Playground

from gdviz.config.names import LOSS_NAMES, RULE_NAMES, SCHEDULE_NAMES
from gdviz.facts.comparing import Facts
from gdviz.formulas.named import FUNCTION_NAMES
from gdviz.formulas.tree import FUNCTIONS
from gdviz.languages.numbers import brief

RATES = dict(zip(RULE_NAMES, [0.04, 0.02, 0.02, 3, 0.5, 2, 2], strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSS_NAMES)
def test_every_rule_on_every_loss(loss, browser):
    given = (
        {"model": "logistic", "data": "two-classes"}
        if loss == "log-loss"
        else {"data": "plane", "loss": loss}
    )
    page = Playground(browser, "race", steps=40, eta=0.01, optimizer="gd", **given)
    for rule, eta in RATES.items():
        eta = eta / 100 if loss == "sse" and rule in ("gd", "momentum", "nesterov") else eta
        page.open(f"{page.path.absolute().as_uri()}#optimizer={rule}&eta={eta}")
        (run,) = page.assert_its_command_repeats_it().runs
        assert (run.trace.optimizer, run.trace.loss_name, run.eta) == (rule, loss, eta)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("target", "given"),
    [
        *((name, {}) for name in ("parabola", "overshoot", "bowl", "plane", "bowl-and-fit", "slope")),
        *((name, {}) for name in ("gradient", "hiker", "rates", "scaling", "curve", "penalty", "logistic")),
        ("race", {"steps": 60}),
        *(("bowl", {"function": name, "steps": 50}) for name in FUNCTION_NAMES),
        *(("parabola", {"schedule": name, "warmup": 4, "steps": 20}) for name in SCHEDULE_NAMES),
        ("parabola", {"function": "double-well", "range": "-2,3", "eta": [0.01, 0.05], "steps": 30}),
        (
            "race",
            {"optimizer": ["nesterov", "adamw"], "momentum": 0.5, "betas": "0.7,0.9", "weight_decay": 0.2},
        ),
        ("race", {"optimizer": ["rmsprop", "adagrad"], "alpha": 0.8, "eps": 0.01, "steps": 30}),
        (
            "bowl",
            {
                "data": "three-points",
                "intercept": "learn",
                "scale": "standard",
                "loss": "huber",
                "huber_delta": 2,
            },
        ),
        ("bowl", {"data": "two-scales", "intercept": "center", "scale": "standard", "l2": 0.5}),
        ("curve", {"degree": 3, "scale": "none", "seed": 4, "steps": 50}),
        ("curve", {"degree": 8, "l2": 0.001, "loss": "half-mse"}),
        ("logistic", {"data": "ring", "degree": 6, "l2": 0.01, "validation": 0.2, "positive": "0"}),
        ("logistic", {"data": "xor", "degree": 2, "steps": 200}),
    ],
    ids=str,
)
def test_it_opens_on_the_clips_run_which_its_command_repeats(target, given, browser):
    page, first = Playground(browser, target, **given), trace_of(target, **given)
    study = page.assert_its_command_repeats_it()
    np.testing.assert_allclose(study.runs[0].trace.loss, first.loss, 1e-9, 1e-12 * abs(first.loss[0]))
    limit, minima = page.ask(
        "(({limit, minima}) => [limit, minima])(experimentOf(OPENING).problem.objective)"
    )
    assert (limit or 0) == pytest.approx(study.problem.objective.eta_limit or 0, rel=1e-9)
    if study.problem.data:
        assert [each["position"] for each in minima] == [
            pytest.approx(each, rel=1e-6, abs=1e-8) for each in study.problem.objective.optima
        ]
    assert page.path.stat().st_size < 200_000


def test_every_operation_of_a_formula(browser):
    names = [name for name in FUNCTIONS if name not in ("max", "min")]
    formula = " + ".join(f"{name}(x/3)" for name in names) + " + max(x, y) - min(x, pi y) + e^(-y) + y^x/2"
    page = Playground(browser, "bowl", function=formula, start="1.5,0.7", eta=0.01, steps=12, range="0.2,2.8")
    assert page.assert_its_command_repeats_it().runs[0].trace.steps == 12
    assert not re.search(r"\beval\(|Function\(|innerHTML", page.path.read_text("utf-8"))


def test_numbers_are_written_as_in_the_clip(browser):
    page, random = Playground(browser, "parabola", lang="pt"), np.random.default_rng(0)
    values = [0, 1e6, 1e-5, 1000, *(random.normal(size=200) * 10.0 ** random.integers(-9, 12, 200)).tolist()]
    assert page.ask("arguments[0].map((value) => brief(value))", values) == [
        brief(value, ",") for value in values
    ]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "function", ["ravine", "hills", "himmelblau", "saddle", "abs(x) + abs(y)", "x^2 - ln(x) + y^2"]
)
def test_the_sentence_is_true_of_the_python_trace(function, browser):
    page, random = Playground(browser, "bowl", function=function), np.random.default_rng(1)
    problem, kinds = study_of({"function": function}), set()
    low, high = problem.problem.objective.domain
    for _ in range(25):
        rule, eta = str(random.choice(RULE_NAMES)), float(f"{10 ** random.uniform(-2.5, 0.3):.2g}")
        start, steps = tuple(random.uniform(low, high).round(2).tolist()), int(random.choice([3, 20, 60]))
        address = f"optimizer={rule}&eta={eta}&start={start[0]},{start[1]}&steps={steps}"
        said = page.ask("sentenceOn(experimentOf(stateAt(arguments[0])), 0)", address)
        if not np.isfinite(problem.problem.objective.value(np.array(start))):
            assert "cannot be worked out" in said
            continue
        trace = problem.vary(optimizer=(rule,), eta=(eta,), start=(start,), steps=steps).runs[0].trace
        loss = trace.loss
        claims = {
            "the minimum": trace.verdict == "at-minimum",
            "very near": trace.verdict == "at-minimum",
            "local minimum": trace.verdict == "in-another-valley",
            "breaks off": trace.steps < steps,
            "bounces": np.ptp(loss) < 1e-6,
            "over its limit": eta > (trace.eta_limit or np.inf),
            "loss grows": loss[-1] > loss[0],
            "ends higher": loss[-1] > loss[0],
            "still falling": len(loss) > 1 and loss[-1] < loss[-2] and trace.verdict != "at-minimum",
            "overshooting": trace.verdict != "on-its-way",
            "raise it": (np.diff(loss[-11:]) > 0).any(),
            "all but stopped": len(loss) > 1 and loss[-1] == pytest.approx(loss[-2]),
        }
        made = [words for words in claims if words in said]
        assert made, said
        assert all(claims[words] for words in made), (address, said)
        kinds |= set(made)
    assert len(kinds) > 1 or function == "saddle"


ARRIVED = "at-minimum at-a-minimum began-at-minimum began-at-a-minimum"
BLOWING_UP = "diverges will-diverge blows-up blew-up"
UNSETTLED = "settling hopping bounded unsettled swinging"
GOING_DOWN = (
    "too-slow on-its-way narrow-valley not-there still-going runs-off runs-off-plainly levels-off stalls"
)
ENDINGS_OF_A_VERDICT = {
    **dict.fromkeys(("arrives", "zigzags-in", "stays", "near"), ARRIVED),
    **dict.fromkeys(("over-the-limit", "will-blow-up", "blows-up"), BLOWING_UP),
    "local-minimum": "other-valley",
    "no-steps": "no-steps began-at-minimum",
    "level": "level",
    "breaks": "undefined runs-off runs-off-plainly blows-up blew-up",
    "higher": f"ends-higher {BLOWING_UP} {UNSETTLED}",
    **dict.fromkeys(("overshoots", "bounces", "uneven"), f"{UNSETTLED} not-there ends"),
    **dict.fromkeys(("falling", "rests"), f"{GOING_DOWN} swinging hopping level ends"),
}
"""The page tells fewer endings apart. Here, each of its verdicts has those of a clip that it covers."""


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "given",
    [{"data": "plane"}, {"data": "plane", "loss": "mae"}, {"data": "two-scales", "scale": "none"}]
    + [{"function": name} for name in ("ravine", "hills", "himmelblau", "saddle")],
    ids=str,
)
def test_its_verdict_is_the_clips(given, browser):
    page, random, study = Playground(browser, "bowl", **given), np.random.default_rng(2), study_of(given)
    start, seen, differences = ",".join(map(str, study.runs[0].trace.theta[0])), set(), []
    for _ in range(40):
        rule, steps = str(random.choice(["gd", "gd", *RULE_NAMES])), int(random.choice([0, 3, 20, 60, 200]))
        eta = float(f"{study.runs[0].eta * 10 ** random.uniform(-1.5, 1.2):.2g}")
        address = f"optimizer={rule}&eta={eta}&start={start}&steps={steps}"
        kind = page.ask("verdictOf(experimentOf(stateAt(arguments[0])), 0).kind", address)
        ending = Facts.of(study.vary(optimizer=(rule,), eta=(eta,), steps=steps), None).ending
        seen.add(kind)
        # The page does not solve for the minimum of MAE, so there it speaks only of the last steps.
        allowed = ENDINGS_OF_A_VERDICT[kind].split() + ["at-minimum"] * (given.get("loss") == "mae")
        differences += [] if ending in allowed else [(address, kind, ending)]
    assert (differences, len(seen) > 2) == ([], True)
