"""A playground in a real browser, used as a reader would use it."""

import shlex
from pathlib import Path

import numpy as np
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from gdviz.api.targets import read_request
from gdviz.cli import commands
from gdviz.config.settings import Settings
from gdviz.experiments.experiment import run_experiment
from gdviz.export.pages import script_of
from gdviz.playground.page import write_playground

MODULES = script_of("playground/sharing.js")
"""All the page's code that draws nothing. It reads the data of whichever page is open."""


class Playground:
    def __init__(self, browser, target, address="", width=1280, **given):
        self.browser, self.notes = browser, []
        self.path = write_playground(target, given, "page.html", self.notes.append)
        screen = {"width": width, "height": 2400, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(Path.cwd())}
        )
        browser.get_log("browser")
        self.open(f"{self.path.absolute().as_uri()}#{address}")

    def open(self, link):
        self.browser.get("about:blank")
        self.browser.get(link)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        """Once the page has been drawn again, without an error."""
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        assert self.browser.get_log("browser") == []
        return self.find(selector).get_property("textContent").replace("\N{NO-BREAK SPACE}", " ")

    def ask(self, expression, *values):
        return self.browser.execute_script(f"{MODULES}\nreturn {expression}", *values)

    def type(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.TAB)

    def paste(self, text):
        self.browser.execute_script("arguments[0].open = true", self.find("#data"))
        self.text("#columns")
        self.browser.execute_script("arguments[0].value = arguments[1]", self.find("#columns"), text)
        self.find("#use-columns").click()

    def place_of(self, view, color):
        """Of the leftmost solid patch of a colour, from the centre of the view's canvas."""
        self.text("h1")
        script = """const [canvas, role] = arguments, { width, height } = canvas;
            const color = getComputedStyle(canvas).getPropertyValue("--" + role).slice(1);
            const image = canvas.getContext("2d").getImageData(0, 0, width, height);
            const pixels = new DataView(image.data.buffer);
            const has = (x, y) => pixels.getUint32(4 * (y * width + x)) === parseInt(color + "ff", 16);
            for (let x = 1; x < width - 1; x++) for (let y = 1; y < height - 1; y++)
                if ([-1, 0, 1].every((i) => has(x + i, y) && has(x, y + i)))
                    return [x - width / 2, y - height / 2];"""
        return np.array(self.browser.execute_script(script, self.find(f"#{view} canvas"), color))

    def drag(self, view, place, shift=(0, 0)):
        """With no shift, it is a click."""
        actions = ActionChains(self.browser, duration=0)
        actions.move_to_element_with_offset(self.find(f"#{view} canvas"), *map(int, place)).click_and_hold()
        actions.move_by_offset(*shift).release().perform()

    def drag_by_finger(self, view, place, shift):
        box = self.browser.execute_script(
            "return arguments[0].getBoundingClientRect()", self.find(f"#{view} canvas")
        )
        first = place + (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        for kind, share in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1), ("touchEnd", None)):
            points = [] if share is None else [dict(zip("xy", first + share * np.array(shift), strict=True))]
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def tap(self, selector):
        box = self.browser.execute_script("return arguments[0].getBoundingClientRect()", self.find(selector))
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.text("h1")

    def picture(self, view):
        self.text("h1")
        return self.browser.execute_script("return arguments[0].toDataURL()", self.find(f"#{view} canvas"))

    def save_the_data(self):
        self.find("#save").click()
        path = Path(self.command[self.command.index("--data") + 1])
        WebDriverWait(self.browser, 20, 0.02).until(lambda _: path.exists())
        return path

    @property
    def command(self):
        """Without the word gdviz."""
        return shlex.split(self.text("#command"))[1:]

    @property
    def traces(self):
        return self.ask("experimentOf(stateAt(arguments[0])).traces", self.text("#link").partition("#")[2])

    def assert_follows(self, runs):
        for page, run in zip(self.traces, runs, strict=True):
            trace = run.trace
            assert len(page["losses"]) == len(trace.loss)
            sizes = np.abs(trace.position).max(axis=1, keepdims=True) + np.abs(trace.position[0]).max()
            assert (np.abs(page["positions"] - trace.position) <= 1e-9 * sizes).all()
            np.testing.assert_allclose(page["losses"], trace.loss, 1e-9, 1e-12 * abs(trace.loss[0]))

    def assert_its_command_repeats_it(self):
        options = commands.render.make_context("render", self.command[1:]).params
        study = run_experiment(read_request(options["target"], commands._given(options), Settings))[1]
        self.assert_follows(study.runs)
        return study
