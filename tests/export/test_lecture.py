"""A lecture's flow, in Chromium: by keyboard and by touch, in the class's window and the speaker's."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import write_tone
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from talk import Viewer, slides_in, talk

LESSON = """version = 1
title = "Week 3"
[[scenes]]
scene = "slope"
[[scenes]]
question = "Why does the step shrink as the loss nears its minimum?"
answer = "The slope does."
[[scenes]]
scene = "parabola"
"""
FIRST, QUESTION, MIDDLE, LEFT = "01-slope-which-way", "question-1", (200, 200), (20, 200)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lecture")
    (folder / "week.toml").write_text(LESSON)
    return talk(folder / "week.toml", folder / "week.html", fps=5)[0]


@pytest.fixture(scope="module")
def late(page):
    return slides_in(page)[18]["id"]


@contextmanager
def notes_window(viewer):
    """It gives a function that turns to the speaker's window, or back."""
    browser, main = viewer.browser, viewer.browser.current_window_handle
    viewer.press("s")
    WebDriverWait(browser, 20, 0.02).until(lambda _: len(browser.window_handles) > 1)
    (notes,) = set(browser.window_handles) - {main}
    try:
        yield lambda to_the_notes: browser.switch_to.window(notes if to_the_notes else main)
    finally:
        browser.switch_to.window(notes)
        browser.close()
        browser.switch_to.window(main)


@pytest.mark.slow
def test_keys_a_clicker_and_a_finger_play_a_beat_and_wait(page, browser):
    viewer = Viewer(browser, page, "2", on_a_phone=True)
    viewer.rests_on("01-title")
    for forward, back in (
        (lambda: viewer.press(Keys.PAGE_DOWN), lambda: viewer.press(Keys.PAGE_UP)),
        (lambda: viewer.touch((300, 200), MIDDLE, (100, 200)), lambda: viewer.touch(LEFT, MIDDLE)),
        (lambda: viewer.touch(MIDDLE), lambda: viewer.touch(LEFT)),
    ):
        forward()
        viewer.plays(FIRST)
        back()
        viewer.rests_on("01-title")
    viewer.press(Keys.ARROW_RIGHT)
    viewer.rests_on(FIRST)
    assert viewer.ask("document.documentElement.scrollWidth") == 400
    assert viewer.ask("document.querySelector('nav').getBoundingClientRect().left") >= 0


def test_a_number_or_the_overview_jumps_and_one_key_returns(page, browser, late):
    viewer = Viewer(browser, page, late)
    viewer.press("3", Keys.ENTER)
    viewer.rests_on(FIRST)
    browser.refresh()
    viewer.wait_for("count.textContent")
    viewer.press("u")
    viewer.rests_on(late)
    viewer.press("o")
    viewer.wait_for("document.querySelector('.overview')")
    viewer.press(Keys.ARROW_LEFT, Keys.ENTER)
    viewer.wait_for("location.hash.startsWith('#01-') || location.hash == '#opening'")
    viewer.press("999", Keys.ENTER, "u")
    viewer.rests_on(late)
    viewer.press("f")
    viewer.wait_for("document.fullscreenElement")
    viewer.press("f")
    viewer.wait_for("!document.fullscreenElement")


def test_a_finger_jumps_to_a_chapter_or_a_slide_and_returns(page, browser, late):
    viewer = Viewer(browser, page, late, on_a_phone=True)
    Select(viewer.find("#chapters")).select_by_index(0)
    viewer.wait_for("count.textContent.split(' ')[0] < 3")
    viewer.tap("#return")
    viewer.rests_on(late)
    viewer.tap("#overview")
    viewer.wait_for("document.querySelector('.overview')")
    viewer.tap(".present > section:has(+ .present)")
    viewer.rests_on(viewer.slides[17]["id"])


@pytest.mark.slow
def test_each_step_of_the_rule_has_a_click_and_notes_of_its_own(page, browser, thumbnail):
    frames = thumbnail("parabola", waits_at_steps=True)
    names = ["rule", "rule-part-2", "rule-part-3"]
    assert [frames.timeline.state_at(frames.moves[name][-1]).steps[None] for name in names] == [1, 2, 3]
    viewer = Viewer(browser, page, "02-parabola-rule")
    viewer.press("n")
    for step in (2, 3):
        viewer.press(" ")
        viewer.rests_on(f"02-parabola-rule-part-{step}")
        assert viewer.find("#notes").text == f"Step {step}."


def test_a_press_finishes_a_beat_a_key_pauses_it_and_a_held_key_is_one_press(page, browser):
    viewer = Viewer(browser, page, "01-title")
    viewer.press(" ")
    viewer.plays(FIRST)
    viewer.press("p")
    viewer.wait_for("document.querySelector('video.shown').paused && !paused.hidden")
    viewer.press(" ")
    viewer.rests_on(FIRST)

    viewer = Viewer(browser, page, QUESTION)
    for count in range(12):
        key = {"key": "ArrowRight", "windowsVirtualKeyCode": 39, "autoRepeat": count > 0}
        viewer.send("Input.dispatchKeyEvent", type="keyDown", **key)
    viewer.rests_on(f"{QUESTION}-answer")


def test_only_a_tap_or_a_sideways_swipe_reveals_an_answer_and_a_card_is_readable_upright(page, browser):
    viewer = Viewer(browser, page, QUESTION, on_a_phone=True)
    viewer.touch((200, 300), (205, 200), (210, 100))
    viewer.touch(MIDDLE, seconds=0.7)
    viewer.touch(*([(200 - gap, 200), (200 + gap, 200)] for gap in (20, 50, 90, 130)))
    viewer.rests_on(QUESTION)
    viewer = Viewer(browser, page, QUESTION, on_a_phone=True)
    assert viewer.find("#words").text.startswith("Why does the step shrink")
    assert viewer.ask("parseFloat(getComputedStyle(words).fontSize)") >= 16
    viewer.touch(MIDDLE)
    viewer.rests_on(f"{QUESTION}-answer")


def test_the_notes_window_steers_shows_what_comes_and_outlives_a_reload_of_either(page, browser, late):
    viewer = Viewer(browser, page, QUESTION)
    with notes_window(viewer) as turn:
        turn(True)
        viewer.wait_for("window.notes?.textContent.includes('Why does')")
        viewer.rests_on(QUESTION)
        assert "The slope does." in viewer.find("#next").text
        assert viewer.find("#chapter-name").text and re.match(r"0:\d\d", viewer.find("#time").text)
        viewer.press("b")
        viewer.wait_for("!document.getElementById('blank-sign').hidden")
        viewer.press("b", "19", Keys.ENTER)
        viewer.rests_on(late)
        browser.refresh()
        viewer.rests_on(late)
        viewer.press("u")
        viewer.rests_on(QUESTION)
        turn(False)
        viewer.rests_on(QUESTION)
        browser.refresh()
        viewer.rests_on(QUESTION)
        viewer.press("3", Keys.ENTER)
        turn(True)
        viewer.rests_on(FIRST)
        viewer.press("o")
        viewer.wait_for("document.querySelector('.overview')")
        viewer.press(Keys.ARROW_UP, Keys.ENTER)
        turn(False)
        viewer.rests_on("01-title")


def test_a_page_without_its_folder_says_so(page, browser):
    viewer = Viewer(browser, Path(shutil.copy(page, "alone.html")))
    viewer.wait_for("!missing.hidden")
    assert viewer.find("#missing").text.endswith("week-files")
    browser.get_log("browser")


def test_a_single_file_plays_with_nothing_beside_it(browser, gdviz_command):
    flags = "slides slope --single-file --size 320x180 --fps 3 -o one/talk.html"
    assert gdviz_command(*flags.split())[0] == 0
    assert [each.name for each in Path("one").iterdir() if each.name[0] != "."] == ["talk.html"]
    viewer = Viewer(browser, Path("one/talk.html"), "1")
    viewer.press(" ")
    viewer.plays(viewer.slides[1]["id"])
    viewer.press(" ")
    viewer.rests_on(viewer.slides[1]["id"])


@pytest.mark.slow
def test_the_first_gesture_plays_a_narrated_talks_first_slide(browser):
    Path("voice").mkdir()
    for slide in slides_in(talk("slope", None, fps=1)[0]):
        write_tone(f"voice/{slide['id']}.wav", 2)
    page = talk("slope", None, fps=2, recordings="voice")[0]
    # The tests' browser plays sound unasked. This is the rule that others keep.
    rule = """const play = HTMLMediaElement.prototype.play;
        HTMLMediaElement.prototype.play = function () {
            const refusal = new DOMException("", "NotAllowedError");
            return window.wasPressed ? play.call(this) : Promise.reject(refusal);
        };
        addEventListener("keydown", () => { window.wasPressed = true }, true);"""
    script = browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": rule})
    viewer = Viewer(browser, page)
    viewer.send("Page.removeScriptToEvaluateOnNewDocument", **script)
    viewer.rests_on("which-way")
    viewer.press(" ")
    viewer.plays("which-way")
    assert viewer.ask("document.querySelector('video.shown').muted") is False
