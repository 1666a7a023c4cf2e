import os
import re
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import av
import numpy as np
import pytest
from selenium import webdriver

from gdviz.api.clips import stage_request
from gdviz.api.targets import read_request
from gdviz.config.settings import Settings
from gdviz.experiments.experiment import run_experiment
from gdviz.graphics.marks import Label, Within

# Or a test that compares two renders would draw only one.
os.environ["GDVIZ_CACHE_MB"] = "0"
# The processes that run the tests start after this, and their idle BLAS threads would slow one another.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

TINY = {"size": "320x180", "fps": 5, "duration": 2}
AWKWARD_TITLE = r"Regressão, ¿año? 50% R$ 5 e R$ 6 #1 <b>_x \n"


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    """An exhaustive test runs its first case among the quick tests, and the others among the slow."""
    seen = set()
    for item in items:
        if item.get_closest_marker("exhaustive") and item.function in seen:
            item.add_marker("slow")
        seen.add(item.function)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except ImportError as error:
        if sys.platform == "win32" and error.name in ("_python_calamine", "bidi"):
            pytest.skip(f"{error.name} needs a DLL that Wine lacks")
        raise


def study_of(given):
    return run_experiment(read_request(None, given, Settings))[1]


def trace_of(target, **given):
    """The first run of a scene or a recipe."""
    return run_experiment(read_request(target, given, Settings))[1].runs[0].trace


def clips_of(target, **given):
    return stage_request(*run_experiment(read_request(target, given, Settings))).clips


def panels_at(frames, frame):
    """The header, the page's panels and the footer, with the marks of one frame."""
    state = frames.timeline.state_at(frame % frames.frame_count)
    return [placed.panel.seek(state) for placed in frames.scene.picture.placed(state)]


def decoded(path):
    with av.open(path) as container:
        return np.array(
            [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], dtype=float
        )


def names(folder="."):
    """Of the files in a folder, but for gdviz's list of those that it made."""
    return sorted(path.name for path in Path(folder).iterdir() if path.name != ".gdviz-files")


def contents(folder="."):
    """Everything in and below a folder, hidden or not."""
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def run_gdviz(*arguments, largest_file=None, **environment):
    """The real command, in a process of its own. Past `largest_file` a write fails, as on a full disk."""
    options = {}
    if largest_file:
        resource = pytest.importorskip("resource", reason="Windows cannot limit the size of a file")
        options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file,) * 2)
    return subprocess.run(
        [sys.executable, "-B", "-m", "gdviz", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | environment,
        timeout=600,
        **options,
    )


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def thumbnail():
    """Gives a scene's frames, small."""

    def build(name, **given):
        return clips_of(name, **{"size": "320x180", "fps": 5, **given})[0]

    return build


@pytest.fixture
def table(tmp_path):
    def write(text, encoding="utf-8", name="data.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return str(tmp_path / name)

    return write


@pytest.fixture
def houses(table):
    return table("area,price\n1000,200000\n1500,290000\n2000,410000\n2500,500000\n", name="houses.csv")


@pytest.fixture
def gdviz_command(monkeypatch, capsys):
    """Runs the command line in this process, and gives its status, output and errors."""
    from gdviz.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["gdviz", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        monkeypatch.setattr("gdviz.rendering.quick_start.defer_slow_imports", lambda: None)
        try:
            main()
            status = 0
        except SystemExit as stop:
            status = stop.code
        output, errors = capsys.readouterr()
        is_json = "--json" in arguments
        return status, output if is_json else output.replace(os.sep, "/"), errors

    return run


def example(name):
    """Saves one of the manual's examples as a file."""
    text = re.search(
        rf"```python\n(# {name}\n.*?)```",
        (Path(__file__).parents[1] / "docs/extending.md").read_text("utf-8"),
        re.DOTALL,
    )[1]
    Path(name).write_text(text, "utf-8")
    return Path(name)


def under_plain_manim(source, fps):
    """The frames that `manim render` makes of a file's one scene."""
    subprocess.run(
        [sys.executable, "-m", "manim", "render", "-r", "320,180", "--fps", str(fps), source], check=True
    )
    (video,) = Path("media/videos").glob("*/*/*.mp4")
    return decoded(video)


def labels(frames, frame=-1):
    marks = ((panel, mark) for panel in panels_at(frames, frame) for mark in panel.marks)
    return [(panel, mark) for panel, mark in marks if isinstance(mark, Label) and str(mark.text).strip()]


def untidiness(frames, frame):
    """What is wrong with a frame's text: too small, cut off, overlapping, or under a player's controls."""
    canvas, found = frames.scene.picture.canvas, labels(frames, frame)
    is_upright = canvas.height > 1.2 * canvas.width
    safe = canvas.inset(0, 0, 0.12 * canvas.width * is_upright, canvas.height * (0.2 if is_upright else 0.12))
    is_moving = frames.timeline.state_at(frame % frames.frame_count).leaving
    for panel, mark in found:
        if panel.box.margin(mark.box) <= -1 or canvas.margin(panel.box) < 0:
            yield f"'{mark.text}' is cut off"
        if mark.text.size < 0.033 * min(canvas.width, canvas.height):
            yield f"'{mark.text}' is too small"
        # An axis's ticks and name may lie there, but no number that is spoken of.
        is_spoken_of = panel.is_read or (mark.role != "muted" and re.search(r"[=≈:] *−?\d", str(mark.text)))
        if safe.margin(mark.box) <= -1 and is_spoken_of and not is_moving:
            yield f"'{mark.text}' is under the player's controls"
    # In a move one text may fade out as another comes.
    for (_, one), (_, other) in combinations(found, 2):
        if one.box.gap(other.box) <= -1 and min(one.opacity, other.opacity) >= 0.25:
            yield f"'{one.text}' overlaps '{other.text}'"


@pytest.fixture(scope="session")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("no browser test: chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    quiet = (
        "headless disable-gpu disable-background-networking disable-component-update disable-dev-shm-usage"
    )
    for name in [
        *quiet.split(),
        "autoplay-policy=no-user-gesture-required",
        "use-fake-device-for-media-stream",
        "use-fake-ui-for-media-stream",
        *["no-sandbox"] * (os.geteuid() == 0),
    ]:
        options.add_argument(f"--{name}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


def write_tone(path, seconds, pitch=440, level=0.2, rate=44_100, layout="mono"):
    """With silence at both ends, as a recording has."""
    codec = {".wav": "pcm_s16le", ".mp3": "libmp3lame", ".m4a": "aac"}[Path(path).suffix.lower()]
    tone = np.pad(level * np.sin(2 * np.pi * pitch * np.arange(int(seconds * rate)) / rate), rate // 2)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(tone[None].astype(np.float32), format="flt", layout="mono")
        frame.sample_rate = rate
        container.mux(stream.encode(frame) + stream.encode(None))


def heard(path):
    """A video's sound at 48 kHz, from the moment 0."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
    assert abs(frames[0].time) < 0.008
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def sounding(samples, gap=0.2):
    """The start and the end of each stretch of sound, in seconds."""
    loud = np.flatnonzero(np.abs(samples) > 0.01) / 48_000
    breaks = np.flatnonzero(np.diff(loud) > gap)
    return list(zip(loud[[0, *(breaks + 1)]], loud[[*breaks, -1]], strict=True))


def cues_in_file(path):
    found = re.findall(
        r"00:(\d\d):([\d.,]{6}) --> 00:(\d\d):([\d.,]{6}).*\n((?:.+\n)+)", Path(path).read_text("utf-8")
    )
    return [
        (
            60 * int(a) + float(b.replace(",", ".")),
            60 * int(c) + float(d.replace(",", ".")),
            " ".join(text.split()),
        )
        for a, b, c, d, text in found
    ]


def words(scene, frame=-1):
    return [str(mark.text) for _, mark in labels(scene, frame)]


def shapes(mark):
    if isinstance(mark, Within):  # Cairo cuts these off, and its coordinates reach a few million.
        return [shape / 100 for inner in mark.marks if inner.opacity > 0 for shape in shapes(inner)]
    single = [getattr(mark, name) for name in ("centres", "points") if hasattr(mark, name)]
    return [*single, *getattr(mark, "lines", ()), *getattr(mark, "outlines", ())]


def assert_tidy(scene, frames=9):
    """Also in the middle of some moves. No coordinate is wild, and no text is cut short."""
    timeline = scene.timeline
    moves = [timed for timed in scene.scene.storyboard.beats if timed.beat.moves_the_view or timed.beat.page]
    middles = [
        timeline.frames_before(timed.start + share * timed.seconds) for timed in moves for share in (0.2, 0.8)
    ]
    for frame in [
        *middles[::2][: frames // 2],
        *middles[1::2][-frames // 2 :],
        *np.linspace(0, timeline.frame_count - 1, frames).astype(int),
    ]:
        assert (frame, list(untidiness(scene, frame))) == (frame, [])
        assert not [word for word in words(scene, frame) if word.endswith("…") and 1 < len(word) < 40]
        for mark in (mark for panel in panels_at(scene, frame) for mark in panel.marks):
            assert all((np.abs(shape) < 1e4).all() for shape in shapes(mark))
    assert scene.draw(frame)[0][..., :3].std() > 5
