"""The bundle and the slider: their text, and then in a real browser."""

import re
import threading
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from conftest import AWKWARD_TITLE, TINY, clips_of, panels_at
from markdown_it import MarkdownIt
from PIL import Image
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

import gdviz

HOSTILE_TITLE = AWKWARD_TITLE + ' </script>"{{ x }} {% y %} [a](b) *c* --> &amp;'
ETAS = [0.02, 0.1, 0.2, 0.25]
RELEASED, RESTORED = threading.Event(), threading.Event()
REQUESTS = []


def test_the_bundle_keeps_the_users_text_as_text_and_the_users_post_alone():
    Path("index.md").write_text("my post")
    clip = gdviz.render("parabola", output="index.mp4", web=True, title=HOSTILE_TITLE, lang="pt", **TINY)
    texts = {path.name[6:]: path.read_text("utf-8", "replace") for path in clip.paths}
    assert list(texts) == [
        "mp4",
        "phone.mp4",
        "vtt",
        "poster.png",
        "poster.jpg",
        "phone.jpg",
        "description.txt",
        "snippet.html",
        "snippet.md",
    ]
    assert Path("index.md").read_text("utf-8") == "my post"
    assert HOSTILE_TITLE in unescape(texts["vtt"])
    assert texts["description.txt"].startswith(HOSTILE_TITLE)
    assert "θ vai de −20 a 1,914" in texts["description.txt"]
    # The captions are in the picture, so no player may draw them again.
    assert re.findall(r'(?:type|kind)="([^"]*)"', texts["snippet.html"]) == [
        *("video/mp4", "descriptions"),
        *("video/mp4", "descriptions"),
    ]
    for name in ("snippet.html", "snippet.md"):
        assert not re.search(r"{[{%]|<script|<b>|//", texts[name])
    picture, caption = (token.children for token in MarkdownIt().parse(texts["snippet.md"]) if token.children)
    assert [token.type for token in picture] == ["link_open", "image", "link_close"]
    ((kind, words),) = [(token.type, token.content) for token in caption]
    assert (kind, words.startswith(HOSTILE_TITLE), words.endswith("η = 0,027.")) == ("text", True, True)


def test_a_base_url_goes_before_every_address():
    clip = gdviz.render(
        "parabola", output="aula (1).mp4", web=True, base_url="https://example.org/é a", **TINY
    )
    addresses = re.findall(r'(?:src|poster|href)="([^"]*)"', clip.paths[-2].read_text("utf-8"))
    addresses += re.findall(r"]\(([^)]*)\)", clip.paths[-1].read_text("utf-8"))
    assert len(addresses) == 10
    assert all(address.startswith("https://example.org/%C3%A9%20a/aula%20%281%29.") for address in addresses)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("parabola", {"eta": ETAS}),
        ("overshoot", {"eta": ETAS, "duration": 9}),
        ("bowl-and-fit", {"eta": ["slow", "good", "diverging"]}),
        ("bowl", {"start": ["2,1", "80,150"], "lang": "es"}),
    ],
)
def test_a_sliders_clips_are_framed_and_timed_alike(name, given):
    scenes = clips_of(name, slider=True, size="320x180", fps=2, **given)

    def frame(scene):
        frames = range(int(0.7 * scene.frame_count), scene.frame_count)
        panels = panels_at(scene, next(at for at in frames if not scene.timeline.state_at(at).leaving))
        axes = [getattr(panel, "axes", None) for panel in panels[1:-1]]
        scales = [getattr(each, "scales", None) or (each.x, each.y) for each in axes if each]
        views = [getattr(panel, "middle_view", None) for panel in panels]
        times = np.round([(cue.start, cue.end) for cue in scene.timeline.cues], 6).tolist()
        return scales, views, [panel.box for panel in panels[:-1]], times

    assert frame(scenes[0])[0]
    assert all(frame(scene) == frame(scenes[0]) for scene in scenes[1:])


class Files(SimpleHTTPRequestHandler):
    """Serves ranges as real hosts do; under /plain/ it does not, like `python -m http.server`.

    Under /missing/ the third clip is gone, and under /slow/ it waits.
    """

    def do_GET(self):
        REQUESTS.append(self.path)
        if "-3." in self.path and self.path.startswith("/missing/") and not RESTORED.is_set():
            return self.send_error(404)
        if re.fullmatch(r"/slow/.*-3\..*(mp4|webm)", self.path):
            RELEASED.wait(60)
        self.path = re.sub("^/(missing|slow)", "", self.path)
        if self.path.startswith("/plain/") or "Range" not in self.headers:
            self.path = self.path.removeprefix("/plain")
            return super().do_GET()
        content = Path(self.translate_path(self.path)).read_bytes()
        first = int(re.search(r"\d+", self.headers["Range"])[0])
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", len(content) - first)
        self.end_headers()
        return self.wfile.write(content[first:])

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    look = {"size": "320x180", "fps": 5, "duration": 12, "title": HOSTILE_TITLE, "caption_track": True}
    gdviz.render(
        "overshoot",
        output=folder / "aula d'água.mp4",
        eta=ETAS[::-1],
        slider=True,
        format=["mp4", "webm"],
        **look,
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Page:
    def __init__(self, browser, address, width):
        self.browser = browser
        self.resize(width)
        browser.get(address)

    def ask(self, expression):
        video = "const video = document.querySelector('video.shown') || "
        video += "[...document.querySelectorAll('video')].find((each) => each.parentNode.clientHeight);"
        return self.browser.execute_script(f"{video} return {expression}")

    def wait(self, expression):
        return WebDriverWait(self.browser, 40, 0.05).until(lambda _: self.ask(expression), expression)

    def go_to(self, seconds):
        self.ask(
            f"Object.assign(document.getElementById('time'), {{ value: {seconds} }}).dispatchEvent(new "
            f"Event('input'))"
        )
        self.wait(f"!video.poster && video.currentTime == {seconds} && video.readyState > 1")

    def resize(self, width, height=700):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def assert_fits_and_keeps_to_itself(self):
        assert self.ask("document.documentElement.scrollWidth <= innerWidth")
        width, height, natural = self.ask(
            "[video.clientWidth, video.clientHeight, video.videoWidth / video.videoHeight]"
        )
        assert natural == (16 / 9 if self.ask("innerWidth") > 600 else 180 / 212)
        assert -1 <= height - width / natural <= 25
        assert self.ask("performance.getEntriesByType('resource').every(r => r.name.includes(location.host))")


@pytest.mark.parametrize(("kind", "width"), [("4.mp4", 1000), ("webm", 1000), ("phone.mp4", 374)])
def test_the_snippet_plays_seeks_and_shows_captions(kind, width, browser, site):
    page = Page(browser, f"{site[1]}/" + quote("aula d'água-4.snippet.html"), width)
    if kind == "webm":
        page.ask("video.querySelectorAll('[type$=mp4]').forEach((each) => each.remove()), video.load()")
    page.ask("video.play()")
    page.wait(f"video.currentTime > 0.3 && video.currentSrc.endsWith('{kind}')")
    assert page.wait("video.textTracks[0].cues?.[0]?.text").startswith("How large")
    assert page.ask("[...video.textTracks[0].cues].every((cue) => cue.snapToLines && cue.line >= 1)")
    if width < 600:  # The smallest text is a thirtieth of the shorter side.
        assert page.ask("video.clientWidth") / 30 >= 11
        assert page.ask("video.clientHeight - 0.88 * video.clientWidth * 212 / 180") >= 71
    page.ask("video.pause(), video.currentTime = 11")
    page.wait("!video.seeking && video.currentTime == 11 && video.textTracks[0].mode == 'showing'")
    page.wait("video.textTracks[0].activeCues[0]?.text.includes('0.25 is too large')")
    caption = page.ask("document.querySelector('figcaption').textContent")
    assert (
        caption == f"{HOSTILE_TITLE}. A ball steps across the loss, with the arithmetic of a step. η = 0.25."
    )
    assert page.ask("document.scripts.length") == 0
    page.assert_fits_and_keeps_to_itself()


@pytest.mark.parametrize(("place", "width"), [("host", 1000), ("plain host", 1000), ("folder", 360)])
def test_the_slider_switches_clips_at_the_same_moment(place, width, browser, site):
    root = {"host": site[1], "plain host": f"{site[1]}/plain", "folder": site[0].as_uri()}[place]
    page = Page(browser, f"{root}/" + quote("aula d'água.slider.html"), width)
    page.go_to(11)
    slider = browser.find_element("id", "slider")
    for key, index in ((Keys.ARROW_RIGHT, 1), (Keys.END, 3)):
        slider.send_keys(key)
        page.wait(f"video == document.querySelectorAll('video')[{index}]")
        assert page.ask("[video.currentTime, video.paused]") == [11, True]
        assert slider.get_attribute("aria-valuetext") == str(ETAS[index])
    page.wait("video.textTracks[0].activeCues[0]?.text.includes('0.25 is too large')")

    page.ask("video.currentTime = 2")
    browser.find_element("tag name", "button").send_keys(Keys.SPACE)
    slider.send_keys(Keys.HOME)
    page.wait("video == document.querySelector('video') && !video.paused && video.currentTime >= 2")
    assert page.ask("[...document.querySelectorAll('video')].filter(each => !each.paused).length") == 1
    assert (browser.title, page.ask("document.querySelector('h1').textContent")) == (HOSTILE_TITLE,) * 2
    page.assert_fits_and_keeps_to_itself()


def open_slider(browser, root, width=1000):
    page = Page(browser, f"{root}/" + quote("aula d'água.slider.html"), width)
    page.go_to(0)
    return page, browser.find_element("id", "slider")


def test_after_a_rewind_another_value_starts_from_the_beginning_and_never_steps_back(browser, site):
    page, slider = open_slider(browser, site[1])
    browser.find_element("id", "time").send_keys(Keys.END, Keys.HOME)
    slider.send_keys(Keys.END)
    page.wait("video == document.querySelectorAll('video')[3]")
    assert page.ask("[video.currentTime, video.poster, video.readyState > 1]") == [0, "", True]
    browser.find_element("id", "play").click()
    page.wait("video.currentTime > 0.5")
    slider.send_keys(Keys.ARROW_LEFT)
    page.wait("video == document.querySelectorAll('video')[2] && video.played.length")
    left_at = page.ask("document.querySelectorAll('video')[3].currentTime")
    assert page.ask("video.played.start(0)") == pytest.approx(left_at, abs=0.1)
    browser.find_element("id", "captions").click()
    assert page.ask("video.textTracks[0].mode") == "disabled"


@pytest.mark.parametrize(("place", "words"), [("missing", "could not be loaded"), ("slow", "Loading")])
def test_a_clip_that_is_missing_or_slow_is_not_stood_in_for_by_another(place, words, browser, site):
    page, slider = open_slider(browser, f"{site[1]}/{place}")
    browser.find_element("id", "time").send_keys(Keys.END)
    slider.send_keys(Keys.END, Keys.ARROW_LEFT)
    page.wait(f"document.elementFromPoint(500, 200).textContent.includes('{words}')")
    if place == "slow":
        RELEASED.set()
    else:
        slider.send_keys(Keys.ARROW_LEFT)
    page.wait("document.elementFromPoint(500, 200) == video && video.currentTime > 11")


@pytest.mark.parametrize("width", [320, 900])
def test_a_frame_fits_the_slider_or_the_playground_and_each_value_reads_whole(
    width, browser, site, gdviz_command
):
    folder, etas = site[0] / str(width), [f"--eta=0.00{n}25" for n in range(1, 10)]
    gdviz_command(
        "render", "slope", "--slider", *etas, "--size=32x56", "--fps=1", "--duration=1", "-o", folder / "a"
    )
    gdviz_command("play", "bowl", "-o", folder / "b.html")
    frames = (
        f'<iframe src="{name}.html" style="width:100%;height:42rem;border:0"></iframe>'
        for name in ("a.slider", "b")
    )
    (folder / "post.html").write_text("<!doctype html>" + "".join(frames), "utf-8")
    page = Page(browser, f"{site[1]}/{width}/post.html", width)
    page.wait(
        "[frames[0], frames[1]].every(({ innerHeight, innerWidth, document: { body } }) =>"
        "Math.abs(body.scrollHeight - innerHeight) <= 1 && body.scrollWidth <= innerWidth)"
    )
    stops = "[...frames[0].document.querySelectorAll('#stops span')]"
    assert (
        page.ask(f"{stops}.map((stop) => stop.scrollWidth <= stop.clientWidth && stop.clientHeight < 35)")
        == [True] * 9
    )


def post(site, name, body, style=""):
    page = f'<!doctype html><meta name="viewport" content="width=device-width"><style>{style}</style>{body}'
    (site[0] / f"{name}.html").write_text(page, "utf-8")
    return f"{site[1]}/{name}.html"


def snippet(site, number=1):
    return (site[0] / f"aula d'água-{number}.snippet.html").read_text("utf-8")


@pytest.mark.parametrize("keeps_style_tags", [True, False])
@pytest.mark.parametrize("width", [360, 1000])
def test_the_snippet_shows_in_any_layout(width, keeps_style_tags, browser, site):
    own = snippet(site) if keeps_style_tags else re.sub("<style>.*</style>", "", snippet(site))
    layouts = [
        f'<div style="display:flex;justify-content:center">{own}</div>',
        f'<div style="display:flex;flex-direction:column;align-items:center"><div>{own}</div></div>',
        f'<div style="display:grid;place-items:center">{own}</div>',
        f'<div class="inline"><div style="display:inline-block">{own}</div></div>',
    ]
    address = post(
        site, f"layouts-{keeps_style_tags}", "".join(layouts), ".inline figure { display: inline-block }"
    )
    page = Page(browser, address, width)
    shown = "[...document.querySelectorAll('video')].filter((each) => each.parentNode.clientHeight)"
    sizes = page.ask(f"{shown}.map((each) => [each.clientWidth, each.clientHeight])")
    assert len(sizes) == 4
    assert all(180 <= across <= width and 0.55 * across < up for across, up in sizes), sizes
    assert page.ask("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("width", [360, 760])
def test_an_untouched_post_fetches_only_posters_and_does_not_jump(width, browser, site):
    name = quote("aula d'água")
    frame = f'<iframe src="{name}.slider.html" style="width:100%;height:42rem;border:0"></iframe>'
    REQUESTS.clear()
    page = Page(browser, post(site, "untouched", "".join(snippet(site, n) for n in (1, 2, 3)) + frame), width)
    for key in (Keys.HOME, Keys.ARROW_RIGHT, Keys.END):
        browser.switch_to.frame(0)
        browser.find_element("id", "slider").send_keys(key)
        page.wait("video.poster && document.documentElement.scrollHeight <= innerHeight")
        browser.switch_to.default_content()
        assert page.ask("document.querySelector('iframe').offsetHeight") == 672
    assert {Path(path).suffix for path in REQUESTS} - {".html", ".vtt", ".ico"} == {".jpg"}


def test_turning_a_phone_changes_the_clip_and_its_poster(browser, site):
    page = Page(browser, post(site, "turned", snippet(site)), 800)
    assert page.ask("video.poster.endsWith('poster.jpg') && video.clientWidth > video.clientHeight")
    page.resize(360)
    page.wait("video.poster.endsWith('phone.jpg') && video.clientWidth < video.clientHeight")
    page.ask("video.focus(), video.play()")
    page.wait("video.currentTime > 0 && video.currentSrc.endsWith('phone.mp4')")
    page.resize(800)  # The player that is in use stays.
    assert page.ask("[video.paused, video.currentSrc.endsWith('phone.mp4')]") == [False, True]

    page, _ = open_slider(browser, site[1], 800)
    page.go_to(5)
    page.resize(360)
    page.wait("video.videoWidth < video.videoHeight && video.currentTime == 5 && video.readyState > 1")
    page.assert_fits_and_keeps_to_itself()


def test_a_clip_that_failed_once_is_tried_again(browser, site):
    page, slider = open_slider(browser, f"{site[1]}/missing")
    slider.send_keys(Keys.END, Keys.ARROW_LEFT)
    page.wait("document.elementFromPoint(500, 200).textContent.includes('could not be loaded')")
    RESTORED.set()
    try:
        browser.find_element("id", "play").click()
        page.wait("video == document.querySelectorAll('video')[2] && video.currentTime > 0.3")
    finally:
        RESTORED.clear()


@pytest.mark.parametrize("width", [360, 620, 1100])
def test_a_players_captions_cover_neither_the_title_nor_the_picture(width, browser, site):
    page = Page(browser, post(site, "captions", snippet(site, 4)), width)
    page.ask("video.controls = false, video.play()")
    page.wait("video.currentTime > 0")

    def picture(mode):
        page.ask(f"video.pause(), video.currentTime = 11.5, video.textTracks[0].mode = '{mode}'")
        page.wait(
            "!video.seeking && (video.textTracks[0].mode == 'hidden' || "
            "video.textTracks[0].activeCues.length)"
        )
        return np.array(Image.open(BytesIO(browser.get_screenshot_as_png())).convert("L"), float)

    with_captions, bare = picture("showing"), picture("hidden")
    covered = np.abs(with_captions - bare) > 8
    assert covered.sum() > 500
    assert bare[covered].max() < 70  # The background is dark.


def test_the_light_poster_stays_small_and_is_replaced_like_the_rest():
    for _ in range(2):
        clip = gdviz.render("bowl", web=True, size="1080x1920", fps=1, duration=1)
    assert [path.name for path in clip.paths if "poster" in path.name or "phone" in path.name] == [
        "bowl.poster.png",
        "bowl.poster.jpg",
    ]
    assert clip.paths[4].stat().st_size <= 120_000
    assert np.array(Image.open(clip.paths[3])).shape == (1280, 720, 3)


def test_the_description_of_a_standardized_run_gives_the_model_in_the_datas_units(houses):
    gdviz.render("plane", data=houses, web=True, output="a/", size="160x90", fps=1, duration=1)
    text = Path("a/plane.description.txt").read_text("utf-8")
    assert "parameters for standardized inputs" in text
    assert "own units, the last model is ŷ = −7,000 + 204.00·area" in text
