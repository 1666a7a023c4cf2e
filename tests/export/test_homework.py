"""Homework is solved here from the student's page alone, with none of gdviz's code."""

import base64
import csv
import html
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import AWKWARD_TITLE

FLATS = Path(__file__).parents[2] / "docs/flats.csv"
NUMBER = r"−?\d+(?:[.,]\d+)?"


def number(text):
    return float(text.replace("−", "-").replace(",", "."))


def paragraphs(page, style):
    return [html.unescape(each) for each in re.findall(rf"<p class={style}>(.*?)</p>", page)]


def values_in(text):
    return [number(each) for each in re.findall(rf"= ({NUMBER})", text)]


def as_python(text, parameters):
    """A printed formula, with `p` for the parameters, `x` for the features and `g` for the prediction."""
    text = re.sub(r"(?<=[\dxy²])(?=[xy](?![a-z]))", "*", text)
    for place, name in enumerate(parameters):
        text = re.sub(rf"(?<![a-z]){name}(?![a-z])", f"P[{place}]", text)
    text = re.sub(r"\|(.*)\|", r"abs(\1)", re.sub(r"(\d),(\d)", r"\1.\2", text))
    text = re.sub(r"Σ (.*)", r"* np.sum(\1)", text).removeprefix("* ")
    pairs = {
        "y ln ŷ": "y*ln(ŷ)",
        ") ln": ")*ln",
        "x₁": "x1",
        "x₂": "x2",
        "×": "*",
        "−": "-",
        "²": "**2",
        "ŷ": "g",
    }
    for old, new in pairs.items():
        text = text.replace(old, new)
    return text


def solved(page):
    """The derivatives are taken numerically, and the printed ones are checked against them."""
    (start,) = paragraphs(page, "start")
    names, (*theta, eta) = re.findall(r"(\S+) =", start)[:-1], values_in(start)
    larger = values_in(page.rpartition("<li>")[2])[0]
    formulas = dict(each.split(" = ") for each in paragraphs(page, "formula") if " = " in each)
    rows = [re.findall(r"<td>(.*?)</td>", row) for row in re.findall(r"<tr><td>.*", page)]
    columns = np.array([[number(cell) for cell in row] for row in rows]).T

    def worked(name, point):
        known = {"np": np, "P": point, "exp": np.exp, "ln": np.log, "sign": np.sign, "n": len(rows)}
        if rows:
            known |= {"y": columns[-1], "x": columns[-2], "x1": columns[-3], "x2": columns[-2]}
            for step in ("z", "ŷ"):
                if step in formulas:
                    known[step.replace("ŷ", "g")] = eval(as_python(formulas[step], names), known)
        return known["g"] if name == "ŷ" else eval(as_python(formulas[name], names), known)

    loss_name = next(name for name in formulas if name.startswith("L"))

    def loss(point):
        return worked(loss_name, point)

    def gradient(point):
        slopes = np.array([(loss(point + h) - loss(point - h)) / 2e-6 for h in 1e-6 * np.eye(len(point))])
        if rows:
            assert [worked(f"∂L/∂{name}", point) for name in names] == pytest.approx(slopes, rel=1e-3)
        return slopes

    first = np.array(theta)
    second, far = (first - rate * gradient(first) for rate in (eta, larger))
    answers = [loss(first), *gradient(first), *second, loss(second), *(second - eta * gradient(second))]
    return [*(worked("ŷ", first)[:1] if rows else []), *answers, *far, loss(far)], loss(far) > loss(first)


@pytest.fixture
def homework(gdviz_command):
    def write(*arguments, folder="set"):
        status, _, errors = gdviz_command("homework", *arguments, "-o", folder)
        assert status == 0, errors
        return [path.read_text("utf-8") for path in sorted(Path(folder, "students").glob("*.html"))]

    return write


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "arguments",
    [
        ("bowl", "--data", FLATS),
        ("bowl", "--data", FLATS, "--scale", "none", "--lang", "pt", "--symbol", "w", "--loss", "half-mse"),
        ("parabola", "--data", FLATS, "--hold", "intercept=200", "--loss", "mae"),
        ("plane", "--loss", "sse"),
        ("logistic", "--lang", "es"),
        ("race", "--function", "x^2 + 3*y^2 + x*y"),
    ],
)
def test_each_of_forty_keys_follows_from_the_students_page(arguments, homework):
    pages = homework(*arguments, "--variants", 40)
    keys = Path("set/teacher/key.html").read_text("utf-8").split("<section>")[1:]
    with Path("set/teacher/answers.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *table = csv.reader(file, delimiter=";" if "--lang" in arguments else ",")
    loss = next(place for place, name in enumerate(header) if name.endswith(" L"))
    assert len(pages) == len({row[loss] for row in table}) == 40
    assert 20 <= sum(row[-1] != "no" and row[-1] != "não" for row in table) < 40
    for page, key, (_, *cells, verdict) in zip(pages, keys, table, strict=True):
        answers, rises = solved(page)
        assert values_in(" ".join(paragraphs(key, "answer"))) == list(map(number, cells))
        assert list(map(number, cells)) == pytest.approx(answers, rel=0.01)
        assert (verdict in ("yes", "sim", "sí")) == rises
        on_the_page = set(re.findall(NUMBER, page.partition("<body>")[2]))
        assert not on_the_page & {cell.replace("-", "−") for cell in cells}
        assert "<script" not in page and "<!--" not in page


def test_the_keys_sums_follow_from_its_printed_numbers(homework):
    homework("bowl", "--data", FLATS, "--variants", 10)
    lines = paragraphs(Path("set/teacher/key.html").read_text("utf-8"), "formula")
    sums = [line.split(" = ")[1:] for line in lines if line.count(" = ") == 2]
    assert len(sums) == 140
    for working, result in sums:
        half_a_digit = 0.5 * 10.0 ** -len(result.partition(".")[2])
        assert abs(eval(as_python(working, [])) - number(result)) <= half_a_digit * (1 + 1e-6)


def test_a_seed_gives_one_set_and_more_variants_leave_the_first_as_they_were(homework):
    few, many = (homework("bowl", "--data", FLATS, "--variants", count) for count in (5, 12))
    assert many[:5] == few == homework("bowl", "--data", FLATS, "--variants", 5)
    assert not set(few) & set(homework("bowl", "--data", FLATS, "--variants", 5, "--seed", 7))


def test_the_teachers_words_stay_text_on_pages_and_in_the_spreadsheet(homework, table):
    data = table(FLATS.read_text().replace("area", "<img src=x>"))
    page = homework("bowl", "--data", data, "--title", AWKWARD_TITLE, "--variants", 2)[0]
    assert "<img" not in page and html.escape(AWKWARD_TITLE) in page
    assert Path("set/teacher/answers.csv").read_text("utf-8-sig").startswith("Variant,Q1 ŷ,Q2 L,Q3 ∂L/∂θ₀")


def test_a_page_prints_on_one_sheet_and_fits_a_phone(homework, browser):
    homework("logistic", "--lang", "pt", "--variants", 2)
    screen = {"width": 320, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    for name, sheets in (("students/variant-002.html", 1), ("teacher/key.html", 2)):
        browser.get(Path("set", name).resolve().as_uri())
        assert browser.execute_script("return document.documentElement.scrollWidth") == 320
        printed = browser.execute_cdp_cmd("Page.printToPDF", {"paperWidth": 8.27, "paperHeight": 11.69})
        assert base64.b64decode(printed["data"]).count(b"/Type /Page\n") == sheets


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("parabola --variants 40", "the table is too small: its 3 rows"),
        ("bowl --variants 501", "500"),
        ("bowl --variants few", "--variants cannot be 'few'"),
        ("bowl --optimizer adam", "Leave out --optimizer"),
        ("network", "covers linear models"),
        ("curve", "no powers of x"),
        ("softmax", "two classes"),
        ("regression", "is a lesson"),
    ],
)
def test_what_cannot_be_worked_by_hand_is_refused_and_nothing_is_written(arguments, words, gdviz_command):
    status, _, errors = gdviz_command("homework", *arguments.split())
    assert (status, words in errors) == (2, True), errors
    assert not list(Path().rglob("*.html"))
