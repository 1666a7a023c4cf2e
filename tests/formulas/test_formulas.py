"""Formulas, named functions and Python callables."""

import math
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from conftest import study_of, trace_of
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gdviz
from gdviz import GdvizError
from gdviz.config.settings import Settings
from gdviz.formulas.bounds import goes_below
from gdviz.formulas.calculus import derivative
from gdviz.formulas.parser import parse
from gdviz.formulas.tree import FUNCTIONS, evaluator
from gdviz.formulas.typesetting import terms
from gdviz.narration.story import Story

X, Y = 0.7, 1.3


def at(text, *point, slope_for=None):
    formula = parse(text)
    tree = formula.tree if slope_for is None else derivative(formula.tree, formula.variables[slope_for])
    return evaluator([tree], formula.variables)(np.array(point or (X, Y)))[0]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^2 + 10 sin(y)", X**2 + 10 * math.sin(Y)),
        ("2x**2", 2 * X**2),
        ("abs(x)", X),
        ("f(x, y) = 3xy − |x − y|", 3 * X * Y - abs(X - Y)),
        ("z = x² + y⁻¹", X**2 + 1 / Y),
        ("-x^2", -(X**2)),
        ("2^-x^2", 2 ** -(X**2)),
        ("x^2y", X**2 * Y),
        ("(x+1)(y-1)x", (X + 1) * (Y - 1) * X),
        ("sen 2x cos y", math.sin(2 * X) * math.cos(Y)),
        ("xsinx + sin^2(y)", X * math.sin(X) + math.sin(Y) ** 2),
        ("√x·π + e^y", X**0.5 * math.pi + math.exp(Y)),
        ("1e-2x + 2e^x", 0.01 * X + 2 * math.exp(X)),
        ("np.log(X) + log10(x)", math.log(X) + math.log10(X)),
        ("w_2 - 2 w1", Y - 2 * X),
        ("θ₁ / theta0", Y / X),
        ("b - a/2*b", Y - X / 2 * Y),
        ("max(0, 1 - x) + ||x| - 2|", 0.3 + 1.3),
        (r"$x^{2} \cdot \sin(y)$", X**2 * math.sin(Y)),
    ],
)
def test_a_formula_means_what_people_mean(text, value):
    assert at(text) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3", "no variable"),
        ("9**9**9", "no variable"),
        ("x + 9**9**9", "no finite values"),
        ("x.real", "has no meaning"),
        ('open("f", "w")', "not a function"),
        ("__import__('os')", "has no meaning"),
        ("x + y + z", "3 variables"),
        ("sinn(x)", "Did you mean 'sin"),
        ("cot(x)", "not a function"),
        ("price^2", "one letter"),
        ("0,5x", "with a point"),
        ("1/2x", "two ways"),
        ("(x + 1", "closing"),
        ("x 2", "an operator"),
        ("sin^-1(x)", "arcsin"),
        ("x - x", "level"),
        ("", "needs a number"),
        ("x" + "+x" * 200, "at most 300 characters"),
        ("(" * 21 + "x" + ")" * 21, "at most 20 deep"),
        ("-" * 250 + "x", "at most 20 deep"),
    ],
)
def test_a_bad_formula_is_refused_and_nothing_is_run(text, message):
    with pytest.raises(GdvizError, match=message):
        gdviz.descend(function=text)
    assert list(Path().iterdir()) == []


def test_a_start_where_the_function_is_undefined_is_refused():
    with pytest.raises(GdvizError, match="not defined at -1"):
        gdviz.descend(function="log(x)", start=-1)


FORMULAS = st.recursive(
    st.sampled_from(["x", "y", "x", "2", "0.5", "pi"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/^"), inner),
        st.builds("{}({})".format, st.sampled_from([*FUNCTIONS][:-2] + ["-"]), inner),
        st.builds("{}({}, {})".format, st.sampled_from(["max", "min"]), inner, inner),
    ),
    max_leaves=6,
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(FORMULAS)
def test_derivatives_match_differences(text):
    text, nudge = f"{text} + x y", 1e-6
    for axis, way in enumerate(np.eye(2) * nudge):
        before, here, after = (float(at(text, *((X, Y) + side * way))) for side in (-1, 0, 1))
        exact = at(text, slope_for=axis)
        if abs(here) < 1e4 and abs(before + after - 2 * here) < 1e-9 and np.isfinite(exact):
            assert exact == pytest.approx((after - before) / (2 * nudge), rel=1e-4, abs=1e-4)


@pytest.mark.slow
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from([*"xxyy129.+-*/^(())||, e_²$\\{}", "sin", "sqrt", "max", "pi", "1e308"]), max_size=12
    )
    | FORMULAS.map(list)
)
def test_any_text_is_parsed_and_typeset_or_refused(pieces):
    from gdviz.graphics.glyphs import formula

    try:
        parsed = parse("".join(pieces))
    except ValueError as error:
        assert str(error).endswith((".", "?"))
    else:
        for tree in (parsed.tree, derivative(parsed.tree, parsed.variables[0])):
            assert all(formula(term).advance > 0 for _, term in terms(tree, ",") or ())


@pytest.mark.parametrize(
    ("function", "minimum"),
    [
        ("rosenbrock", (1, 1)),
        ("Himmelblau", (3, 2)),
        ("beale", (3, 0.5)),
        ("ravine", (0, 0)),
        ("saddle", None),
        ("(x - 300)^2", (300,)),
        ("abs(x - 1) + abs(y)", (1, 0)),
        ("x^3 - 3x", None),
        ("-1/x^2", None),
    ],
)
def test_the_minimum_is_found_where_there_is_one(function, minimum):
    assert gdviz.descend(function=function).minimum == (minimum and pytest.approx(minimum, abs=1e-6))


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        ({"function": "x^2 + 10 sin(y)"}, "at-a-minimum"),
        ({"function": "(x - y)^2", "start": (2, -0.37)}, "at-a-minimum"),
        ({"function": "double well", "start": 1.5}, "other-valley"),
        ({"function": "x^3 - 3x", "start": 2}, "other-valley"),
        ({"function": "saddle"}, "runs-off"),
        ({"function": "saddle", "eta": 0.3, "steps": 5000}, "runs-off"),
        ({"function": "saddle", "start": (1, 0)}, "level"),
        ({"function": "log(x)", "start": 1, "eta": 0.3}, "undefined"),
        ({"function": "2x^2", "eta": 0.51}, "diverges"),
        ({"function": "x^4", "eta": "diverging"}, "blows-up"),
        ({"function": "rosenbrock"}, "not-there"),
    ],
)
def test_the_conclusion_fits_the_function(given, verdict):
    story = Story.of(study_of(given), Settings())
    assert story.says(story.verdict) == verdict


@pytest.mark.slow
def test_rosenbrock_overflows_and_the_clip_says_so(gdviz_command):
    flags = "--function rosenbrock --start -1.5,2 --eta 0.01 --steps 100 --size 160x90 --duration 3 --web"
    status, output, notes = gdviz_command("render", "bowl", *flags.split())
    assert (status, notes) == (0, "")
    assert "diverging after 6 steps" in output
    assert "the descent diverges" in Path("renders/bowl.description.txt").read_text("utf-8")


@pytest.mark.parametrize(
    "given",
    [
        {"function": lambda x, y: x**2 + 10 * math.sin(y)},
        {"function": lambda p: p[0] ** 2 + 10 * np.sin(p[1])},
        {
            "function": lambda x, y: x**2 + 10 * math.sin(y),
            "gradient": lambda x, y: (2 * x, 10 * math.cos(y)),
        },
    ],
)
def test_a_callable_descends_as_its_formula_does(given):
    run = {"start": (2, 0.5), "eta": 0.05, "steps": 30}
    trace = gdviz.descend(**given, **run)
    assert_allclose(trace.theta, gdviz.descend(function="x^2 + 10 sin(y)", **run).theta, atol=1e-8)
    assert ("central differences" in "".join(trace.notes)) == ("gradient" not in given)


def test_a_callable_may_be_undefined_in_places_and_a_wrong_gradient_is_noticed():
    trace = gdviz.descend(function=lambda x: x - math.log(x), gradient=lambda x: 1 + 1 / x, steps=0)
    assert "but the function's slope is" in trace.notes[0]
    assert gdviz.descend(function=lambda x: x - math.log(x)).theta[-1, 0] == pytest.approx(1, abs=1e-3)
    with pytest.raises(GdvizError, match="has to take one or two numbers"):
        gdviz.descend(function=lambda a, b, c: a)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("e^x y", "exp(x)*y"),
        ("e^-x sin(x)", "exp(-x)*sin(x)"),
        ("x^2y", "(x^2)*y"),
        ("x1+x2", "x+y"),
        ("x[0]^2+3x[1]^2", "x^2+3y^2"),
        ("theta(1)^2+sin(2)theta(2)", "x^2+y*sin(2)"),
        (r"\frac{x^2}{2}", "x^2/2"),
        (r"\frac{1}{2}x^2 \times \dfrac{3}{1+y}", "1.5*x^2/(1+y)"),
    ],
)
def test_a_formula_is_read_as_it_was_meant(typed, meant):
    start = (0.7, 1.3)[: len(parse(meant).variables)]
    found, wanted = (gdviz.descend(function=text, start=start, eta=0.01, steps=3) for text in (typed, meant))
    assert found.loss == pytest.approx(wanted.loss)


def test_a_root_with_an_index_is_not_taken_for_a_product():
    with pytest.raises(ValueError, match="as a power"):
        parse(r"\sqrt[3]{x}")


def test_a_note_says_which_variable_got_which_value():
    trace = gdviz.descend(function="w^2 + (b-1)^2", start=(1, 2))
    assert trace.notes == ("--start takes the variables in alphabetical order: b = 1 and w = 2.",)


@pytest.mark.parametrize(
    ("typed", "readings"),
    [
        ("2^3x + x^2", ["2^(3*x) + x^2", "8x + x^2"]),
        ("f(x) = e^2x - x", ["exp(2*x) - x", "x*e^2 - x"]),
        ("x^2 + e^-xy", ["x^2 + exp(-x*y)", "x^2 + y*exp(-x)"]),
        ("x^2 - sqrt 2x", ["x^2 - sqrt(2*x)", "x^2 - sqrt(2)*x"]),
        ("x^2 - x^1/2", ["x^2 - sqrt(x)", "x^2 - 0.5x"]),
        ("x2 + 3y2", ["x^2 + 3y^2", "x + 3y"]),
    ],
)
def test_a_formula_that_can_be_read_two_ways_is_asked_about_with_both_to_paste(typed, readings):
    with pytest.raises(GdvizError, match="two ways") as error:
        gdviz.descend(function=typed)
    offered = [shlex.split(line)[1] for line in str(error.value).splitlines()[1:]]
    for answer, meant in zip(offered, readings, strict=True):
        start = (0.7, 1.3)[: len(parse(meant).variables)]
        found, wanted = (
            gdviz.descend(function=text, start=start, eta=0.01, steps=2) for text in (answer, meant)
        )
        assert found.loss == pytest.approx(wanted.loss)


def test_a_heading_sets_the_order_of_the_start_but_a_saved_recipe_keeps_its_run():
    formula = "f(w, b) = (w-1)^2 + 10 b^2"
    trace = gdviz.descend(function=formula, start=(5, 0), steps=0)
    assert (trace.parameters, trace.loss[0]) == (("w", "b"), 16)
    for text, loss in ((formula, 251), ("e^2x + y^2", math.exp(10))):
        Path("a.toml").write_text(
            f'version = 2\ngdviz = "0.3.0"\nscene = "bowl"\nfunction = "{text}"\n'
            "start = [5, 0]\nsteps = 0\n[defaults]"
        )
        again = gdviz.render("a.toml", size="64x36", fps=1, duration=1, output="b.mp4")
        assert [again.trace.loss[0], trace_of(again.recipe).loss[0]] == pytest.approx([loss] * 2)


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        ("x^2 - 0.0001x^3", "at a local minimum"),
        ("x^2+ln(abs(x-4))", "at a local minimum"),
        ("x^2 - 2000 exp(-50(x-40)^2)", "at a local minimum"),
        ("x^2 + y^2 - 1e-9 x y^2", "at a local minimum"),
        ("x^2 - x + x", "at the minimum"),
        ("x^2 + x y + y^2 + x", "at the minimum"),
        ("x^2 + 10 sin(y)", "at a minimum"),
        ("cosh(x) - x", "at the minimum"),
        ("(x - 1)^2 + sqrt(1 + x^2)", "at the minimum"),
        ("x^2 - ln(x)", "at the minimum"),
        ("x^2 + sin(x)/x", "at a minimum"),
    ],
)
def test_a_minimum_is_the_minimum_only_when_that_is_known(function, verdict, gdviz_command):
    start = "1,-1" if "y" in function else "0.5"
    result = gdviz_command("trace", "--function", function, "--start", start, "--eta", 0.02, "--steps", 900)[
        1
    ]
    assert result.startswith(verdict)
    ending = gdviz_command(
        "script", "overshoot", "--function", function, "--start", start, "--eta", 0.02, "--steps", 900
    )[1]
    assert bool(re.search(r"(?m)^conclusion .*the minimum", ending)) == (verdict == "at the minimum")


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.recursive(
        st.sampled_from(["x", "y", "2", "0.5", "(x-3)"]),
        lambda inner: (
            st.builds("({}{}{})".format, inner, st.sampled_from("+-*/^"), inner)
            | st.builds("{}({})".format, st.sampled_from(sorted(FUNCTIONS.keys() - {"max", "min"})), inner)
        ),
        max_leaves=5,
    )
)
def test_the_bounds_of_a_formula_never_rule_out_a_value_that_it_takes(text):
    formula, points = parse(f"{text} + 0x + 0y"), np.random.default_rng(0).normal(0, 3, (2, 200))
    with np.errstate(all="ignore"):
        values = evaluator([formula.tree], formula.variables)(list(points))[0]
    if np.isfinite(values).any():
        least = values[np.isfinite(values)].min()
        assert goes_below(formula, least + 1e-6 * (1 + abs(least))) is not False
