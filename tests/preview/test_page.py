"""The preview as a teacher uses it: the real command, and its page in Chromium."""

import json
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from conftest import decoded, heard, sounding
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import gdviz

FLATS = "Flats in town\nflat;area;floor;rent\n" + "".join(
    f"F{n};{30 + 7 * n},5;{n * n % 5};{500 + 90 * n + 40 * (n % 3)}\n" for n in range(9)
)
LESSON = """# My week 3
version = 1

[settings]
size = "320x180"  # small, for now
fps = 2

[[scenes]]
scene = "parabola"

# The pause
[[scenes]]
question = "Why?"
answer = "So."

[[scenes]]
scene = "overshoot"
"""


@contextmanager
def previewing(*arguments):
    command = [sys.executable, "-m", "gdviz", "preview", *arguments, "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.terminate()


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        screen = {"width": 1400, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.get(address)
        self.wait_for(lambda: self.find("h1").text.endswith(".toml"))

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def wait_for(self, condition, seconds=60):
        WebDriverWait(self.browser, seconds, 0.05).until(lambda _: condition())

    def field(self, row, kind="say"):
        return f"#row-{row} [data-kind={kind}]"

    def value(self, selector):
        return self.find(selector).get_property("value")

    def type(self, selector, text, end=Keys.ENTER):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, text, end)

    def press(self, row, selector):
        self.find(self.field(row)).click()
        self.find(f"#row-{row} {selector}").click()

    def picture(self):
        """Once it is that of the file as it stands, and of the timeline's place."""
        script = """const [done] = arguments, image = document.getElementById("frame");
            fetch("state").then((answer) => answer.json()).then(({ draft }) => {
                const wanted = `frames/${timeline.value}?revision=${draft.revision}`;
                if (image.dataset.shows !== wanted || !image.complete) return done("");
                const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
                canvas.getContext("2d").drawImage(image, 0, 0);
                done(canvas.toDataURL());
            });"""
        return WebDriverWait(self.browser, 60, 0.05).until(
            lambda _: self.browser.execute_async_script(script)
        )

    def make_the_video(self):
        self.find("#make-video").click()
        self.wait_for(lambda: self.find("#progress").is_displayed())
        self.wait_for(lambda: self.find("#made").is_displayed(), 240)
        return Path(self.find("#made a").text)


@pytest.fixture(autouse=True)
def leave_the_page(request):
    yield
    if "browser" in request.fixturenames:
        (browser := request.getfixturevalue("browser")).get("about:blank")
        browser.get_log("browser")


def saved(name):
    return tomllib.loads(Path(name).read_text("utf-8"))


@pytest.mark.slow
def test_from_a_spreadsheet_to_a_video_with_reworded_beats(browser, table, gdviz_command):
    data = table(FLATS, name="flats.csv")
    with previewing("plane", "--data", data, "--size", "320x180", "--fps", "2") as (address, _):
        page = Page(browser, address)
        first = page.picture()
        page.find("[aria-label='floor: Predict from it']").click()
        page.wait_for(lambda: saved("plane.toml")["settings"].get("x") == ["area"])
        page.type("[aria-label='rent: Unit']", "euros")
        page.type("[data-name=row-name]", "flat,flats")
        page.type("[data-kind=eta]", "0,3")
        page.wait_for(lambda: saved("plane.toml")["settings"].get("eta") == 0.3)
        page.type("[data-kind=eta]", "good")
        Select(page.find("[data-name=lang]")).select_by_value("pt")
        page.wait_for(lambda: page.find("#make-video").text == "Fazer o vídeo")
        assert page.picture() != first

        page.find(page.field("question")).click()
        before = page.picture()
        page.type(page.field("question"), "Quanto custa <b>morar</b> aqui?")
        page.wait_for(lambda: page.picture() != before)
        page.press("the-model", "[data-kind=skip]")
        page.wait_for(lambda: "is-hidden" in page.find("#row-the-model").get_attribute("class"))
        page.find("#timeline").send_keys(Keys.END)
        assert page.find("article:last-child").get_attribute("class").count("is-current")

        video = page.make_the_video()
        assert browser.execute_async_script("fetch('video').then((r) => arguments[0](r.status))") == 200
    assert saved("plane.toml")["settings"]["eta"] == "good"
    assert "# Any flag of `gdviz render`" in Path("plane.toml").read_text("utf-8")
    script = gdviz_command("script", video)[1]
    assert "Quanto custa <b>morar</b> aqui?" in script and "\nthe-model " not in script and "euros" in script
    assert (decoded(video) == decoded(gdviz.render("plane.toml", output="again.mp4").path)).all()


@pytest.mark.slow
def test_the_page_and_an_editor_share_the_file_and_a_mistake_shows_its_line(browser, table):
    path = Path(table(LESSON, name="week.toml"))
    with previewing("week.toml") as (address, _):
        page, convex = Page(browser, address), "#row-01-parabola-convex [data-kind=say]"
        page.type(convex, "Typed on the page.", end="")
        path.write_text(LESSON.replace("So.", "Because."))
        page.wait_for(lambda: page.value(page.field("question-1-answer")) == "Because.")
        page.find(convex).send_keys(Keys.ENTER)
        page.wait_for(lambda: "Typed on the page." in path.read_text())
        line = 'beats.convex.caption = "Typed on the page."\n'
        assert path.read_text().replace(line, "") == LESSON.replace("So.", "Because.")

        page.type(convex, "From the page.", end="")
        path.write_text(text := path.read_text().replace("Typed on the page.", "From the editor."))
        page.find(convex).send_keys(Keys.ENTER)
        page.wait_for(lambda: "nothing was saved" in page.find("#message").text)
        assert (path.read_text(), page.value(convex)) == (text, "From the page.")
        assert page.find("#unsaved").is_displayed() and not page.find("#make-video").is_enabled()
        page.find(convex).send_keys(Keys.ESCAPE)
        page.wait_for(lambda: page.value(convex) == "From the editor.")

        for broken, shown in (
            (text.replace('"Why?"', '"Why?'), 'Line 14:  question = "Why?'),
            (text + 'beats.rule = "{passos}"\n', 'Line 19:  beats.rule = "{passos}"'),
            (text + "eta = -1\n", "Line 19:  eta = -1"),
        ):
            path.write_text(broken)
            page.wait_for(lambda shown=shown: page.find("#error code").text == shown)
            assert not page.find("#make-video").is_enabled()
        page.type(".scene:nth-last-of-type(1) [data-kind=eta]", "0.23")
        page.wait_for(lambda: not page.find("#error").is_displayed())
        assert path.read_text() == text + "eta = 0.23\n"


@pytest.mark.slow
def test_it_asks_for_columns_and_words_typed_beside_a_broken_file_wait_for_it(browser, table):
    table(FLATS.replace("rent", "rent (€)"), name="flats.csv")
    settings = 'data = "flats.csv"\nhold = "slope"\nrow-name = "flat,flats"\nnarrate = true\n'
    path = Path(table(LESSON.replace("fps = 2\n", f"fps = 2\n{settings}"), name="week.toml"))
    with previewing("week.toml") as (address, _):
        page = Page(browser, address)
        assert page.find("#error").text.startswith("Below, tick") and "Line" not in page.find("#error").text
        assert page.find("[aria-label='rent (€): Unit']").get_attribute("placeholder") == "€"
        page.find("[aria-label='area: Predict from it']").click()
        page.wait_for(lambda: page.find("#with-speech").text.startswith("with speech, about"))

        path.write_text((text := path.read_text()).replace('"Why?"', '"Why?'))
        page.wait_for(lambda: page.find("#error").is_displayed())
        assert page.value("[data-name=row-name]") == "flat,flats"
        page.type(page.field("01-parabola-convex", "speech"), "Not to be lost.")
        page.wait_for(lambda: page.find("#unsaved").is_displayed())
        path.write_text(text)
        page.wait_for(lambda: page.find("#make-video").is_enabled())
        assert not any(page.find(each).is_displayed() for each in ("#error", "#message", "#unsaved"))
    assert saved("week.toml")["scenes"][0]["beats"] == {"convex": {"speech": "Not to be lost."}}


@pytest.mark.slow
def test_a_line_is_recorded_heard_and_said_in_the_video(browser, table):
    recipe = (
        'version = 1\nscene = "parabola"\n[settings]\nsize = "160x90"\nfps = 2\nbeats = "convex..convex"\n'
    )
    with previewing(table(recipe, name="one.toml")) as (address, _):
        page = Page(browser, address)
        for takes in (1, 2):
            page.press("convex", ".record")
            page.wait_for(lambda: page.find(".record").text == "Stop recording")
            time.sleep(1.5)  # Chromium's stand-in for a microphone beeps twice a second.
            page.find(".record").click()
            page.wait_for(lambda takes=takes: len(list(Path("one-voice").rglob("*.wav"))) == takes)
            page.wait_for(lambda: page.find("article small").text == "convex · recorded")
        page.find(".hear").click()
        page.wait_for(lambda: page.find("body").get_attribute("data-heard") == "convex")
        page.type(page.field("convex"), "Only the caption changes.")
        assert sounding(heard(page.make_the_video()))
        page.type(page.field("convex", "speech"), "Other words.")
        page.wait_for(lambda: "is not used" in page.find("article small").text)
        assert "before your last change" in page.find("#made").text
    assert saved("one.toml")["settings"]["recordings"] == "one-voice"


@pytest.mark.slow
def test_a_video_can_be_stopped_and_leaves_nothing(browser, table):
    with previewing("bowl") as (address, process):
        page = Page(browser, address)
        page.find("#make-video").click()
        page.wait_for(lambda: page.find("#progress").get_property("value") > 0)
        page.find("#stop").click()
        page.wait_for(lambda: page.find("#made span").text == "The video was stopped.")
        assert not psutil.Process(process.pid).children()
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["bowl.toml"]


def test_it_answers_only_its_own_page_and_runs_no_code_unasked(table):
    table("open('ran', 'w')\n", name="mine.py")
    table(LESSON + '[[scenes]]\nscene = "mine.py"\n', name="week.toml")
    with previewing("week.toml") as (address, process):
        _, host, own, *_ = urlsplit(address)

        def ask(path, method="GET", body=None, **headers):
            connection = HTTPConnection(host, timeout=60)
            connection.request(
                method, path, body and json.dumps(body), {"Content-Type": "application/json"} | headers
            )
            with connection.getresponse() as answer:
                result = answer.status, answer.read().decode()
            connection.close()
            return result

        listening = [
            each for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"
        ]
        assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
        assert "add --allow-code" in ask(f"{own}state")[1] and not Path("ran").exists()
        title = {"name": "title", "value": "Mine"}
        assert ask("/")[0] == ask("/wrong/state")[0] == ask("/state")[0] == 403
        assert ask(f"{own}state", Host="school.example")[0] == 403
        assert ask(f"{own}change", "POST", title, Origin="http://school.example")[0] == 403
        assert ask(f"{own}week.toml")[0] == ask(f"{own}../week.toml")[0] == ask(f"{own}video")[0] == 404
        for name, value in (("data", "marks.csv"), ("lang", "other.po"), ("recordings", ".."), ("x", [{}])):
            assert ask(f"{own}change", "POST", {"name": name, "value": value})[0] == 422
        assert ask(f"{own}lines/week", "PUT", "sound")[0] == 422
        assert "Mine" not in Path("week.toml").read_text()
        assert ask(f"{own}change", "POST", title, Origin=f"http://{host}")[0] == 200
    assert saved("week.toml")["title"] == "Mine"
