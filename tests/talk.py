"""A talk in a real browser, given as a lecturer would give it."""

import json
import re
import time

from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

from gdviz.lessons.talks import write_talk

SMALL = {"size": "320x180", "fps": 10}


def talk(target, output, **given):
    return write_talk(str(target), SMALL | given, output and str(output), print, lambda done, total: None)[0]


def slides_in(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text("utf-8"))[1])


class Viewer:
    def __init__(self, browser, page, slide="", *, on_a_phone=False):
        self.browser, self.slides = browser, slides_in(page)
        screen = {"width": 400, "height": 700} if on_a_phone else {"width": 1280, "height": 720}
        self.send("Emulation.setDeviceMetricsOverride", **screen, deviceScaleFactor=1, mobile=on_a_phone)
        browser.get("about:blank")
        browser.get(page.resolve().as_uri() + f"#{slide}" * bool(slide))
        self.wait_for("count.textContent")

    def send(self, command, **values):
        self.browser.execute_cdp_cmd(command, values)

    def ask(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def wait_for(self, expression):
        WebDriverWait(self.browser, 20, 0.02).until(lambda _: self.ask(expression), expression)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def number_of(self, name):
        return [slide["id"] for slide in self.slides].index(name) + 1

    def plays(self, name):
        self.wait_for(f"location.hash == '#{name}' && document.querySelector('video.shown')?.currentTime > 0")

    def rests_on(self, name):
        """In either window."""
        number, image = self.number_of(name), "document.querySelector('.present > .present img')"
        self.wait_for(
            f"count.textContent.startsWith('{number} /') && !document.querySelector('video.shown, .overview')"
        )
        self.wait_for(
            f"{image}.naturalWidth == 320 && {image}.src.endsWith('{self.slides[number - 1]['still']}')"
        )

    def touch(self, *moments, seconds=0.0):
        """Each moment is the place of a finger, or of two."""
        for index, moment in enumerate(moments):
            fingers = moment if isinstance(moment, list) else [moment]
            points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(fingers)]
            self.send(
                "Input.dispatchTouchEvent", type="touchMove" if index else "touchStart", touchPoints=points
            )
        time.sleep(seconds)
        self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def tap(self, selector):
        box = self.browser.execute_script("return arguments[0].getBoundingClientRect()", self.find(selector))
        self.touch((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))
