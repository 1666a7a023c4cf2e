"""What students do to a playground: they check a step, change a choice, slip, and start over."""

import re
from pathlib import Path

import numpy as np
import pytest
from playground import Playground
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

FLATS = "area,Preço (R$ mil)\n50,150\n60,200\n80,230\n110,340\n"


def numbers_in(text):
    return [float(each.replace("−", "-").replace(",", "")) for each in re.findall(r"−?\d[\d,]*\.?\d*", text)]


def test_the_working_of_a_step_has_all_that_a_student_needs_to_check_it(browser, table):
    page = Playground(browser, "bowl", data=table(FLATS), scale="standard", start="10,2", eta=0.1, steps=5)
    page.find("#scrubber").send_keys(Keys.HOME)
    page.find("#forward").send_keys(Keys.SPACE)
    assert page.text("#working summary") == "The working of step 1"
    x, y = np.array([[50, 60, 80, 110], [150, 200, 230, 340]])
    design = np.column_stack([np.ones(4), (x - x.mean()) / x.std()])
    start = np.array(page.traces[0]["positions"][0])
    residuals = y - design @ start
    gradient = -2 * design.T @ residuals / 4
    shown = numbers_in(page.find("#working div").text)
    for value in (x.mean(), x.std(), *residuals, np.mean(residuals**2), *gradient, *(start - 0.1 * gradient)):
        assert np.isclose(shown, value, rtol=1e-4).any(), value
    assert all(part in page.text("#working") for part in ("ŷ = θ₀ + θ₁", "(1/n) Σ (y − ŷ)²", "←", "∂L/∂θ₁"))


def test_a_drag_after_a_typed_eta_outlasts_the_next_tap(browser):
    page = Playground(browser, "parabola", width=400)
    page.find(".eta").send_keys(Keys.CONTROL, "a", Keys.NULL, "0.03")
    page.drag_by_finger("landscape", page.place_of("landscape", "parameter"), (60, 80))
    page.tap("#back")
    page.tap("#forward")
    (run,) = page.assert_its_command_repeats_it().runs
    assert (run.eta, -12 < run.trace.theta[0, 0] < 0) == (0.03, True)
    assert float(page.find("#starts input").get_property("value")) == pytest.approx(run.trace.theta[0, 0])
    WebDriverWait(browser, 10, 0.05).until(lambda _: browser.current_url == page.text("#link"))


@pytest.mark.parametrize(("field", "value"), [("#loss", "mae"), ("#loss", "sse"), (".rule", "adam")])
def test_another_loss_or_rule_gets_an_eta_that_works_and_a_word_of_it(field, value, browser):
    page = Playground(browser, "bowl", data="penguins")
    Select(page.find(field)).select_by_value(value)
    assert "η is now" in page.text("#message")
    (run,) = page.assert_its_command_repeats_it().runs
    assert run.trace.loss[-1] < 0.2 * run.trace.loss[0]


def test_a_row_added_in_the_box_keeps_the_run_and_can_be_undone(browser, table):
    page = Playground(browser, "bowl", data=table(FLATS), eta=0.0001, steps=7)
    page.paste(page.ask("tableAsText(experimentOf(OPENING).problem.fit)").strip() + "\n90\t260")
    assert page.text("#link").endswith("#edits=4:90,260")
    page.find("#undo").send_keys(Keys.ENTER)
    assert page.text("#link").endswith("#")
    page.paste("1 1\n2 5\n3 2")
    assert "That is another table" in page.text("#message")
    page.find("#undo").click()
    assert page.text("#link").endswith("#")


def test_a_stray_tap_on_the_fit_is_marked_and_can_be_undone(browser):
    page = Playground(browser, "parabola", width=400)
    assert not page.find("#changed").is_displayed()
    page.drag_by_finger("fit", np.array([-40, -60]), (0, 0))
    assert "edits=" in page.text("#link") and page.find("#changed").is_displayed()
    page.tap("#undo")
    assert page.text("#link").endswith("#") and not page.find("#changed").is_displayed()


def test_the_command_is_the_run_on_the_page_after_saving_editing_and_starting_over(browser, table):
    page = Playground(browser, "bowl", data=table(FLATS))
    first, own = page.command, page.save_the_data()
    assert "=Preço (R$ mil)" in " ".join(page.command)
    page.assert_its_command_repeats_it()
    page.find("#fit canvas").send_keys(Keys.PAGE_DOWN, Keys.ARROW_UP)
    assert own.name not in page.command
    page.save_the_data()
    page.assert_its_command_repeats_it()
    page.find("#reset").click()
    assert page.command == first


def test_the_limit_is_explained_and_a_fraction_is_read(browser):
    page = Playground(browser, "parabola")
    page.type(".eta", "3/14")
    assert "curvature of 9.333" in page.text("#why-limit") and "now −1." in page.text("#why-limit")


def test_a_page_in_a_hidden_tab_is_drawn_when_it_is_shown(browser):
    page = Playground(browser, "bowl")
    Path("post.html").write_text('<div hidden><iframe src="page.html" width=900 height=900></iframe></div>')
    page.open(Path("post.html").resolve().as_uri())
    browser.execute_script("document.querySelector('div').hidden = false")
    browser.switch_to.frame(0)
    WebDriverWait(browser, 10, 0.05).until(lambda _: page.find("#fit canvas").get_property("width") > 300)
    assert page.find("#fit canvas").size["height"] > 150 and len(page.picture("fit")) > 10_000
    browser.switch_to.default_content()


def test_every_field_is_whole_on_the_narrowest_phone(browser, houses):
    page = Playground(
        browser, "bowl", "eta=0.000123457&start=-123456.7,98765.43", 320, data=houses, lang="pt"
    )
    page.text("h1")
    cut = """return [...document.querySelectorAll("input, select, button")]
        .filter((each) => each.scrollWidth > each.clientWidth + 1 || each.getBoundingClientRect().right > 320)
        .map((each) => each.outerHTML)"""
    assert browser.execute_script(cut) == []
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 320
