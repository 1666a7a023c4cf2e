import re
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import av
import numpy as np
import pytest

from gdviz.api.clips import stage_request
from gdviz.api.targets import read_request
from gdviz.config.settings import Settings
from gdviz.experiments.experiment import run_experiment
from gdviz.graphics.marks import Label
from gdviz.panels.footer import Note

TINY = {"size": "320x180", "fps": 5, "duration": 2}
AWKWARD_TITLE = r"Regressão, ¿año? 50% R$ 5 e R$ 6 #1 <b>_x \n"


def study_of(given):
    return run_experiment(read_request(None, given, Settings))[1]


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
        monkeypatch.setattr("gdviz.rendering.quick_start.ask_for_it", lambda: None)
        try:
            main()
            status = 0
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run


def example(name):
    """Saves one of the manual's examples as a file."""
    text = re.search(
        rf"```python\n(# {name}\n.*?)```",
        (Path(__file__).parents[1] / "docs/extending.md").read_text(),
        re.DOTALL,
    )[1]
    Path(name).write_text(text)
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
    for panel, mark in found:
        if panel.box.margin(mark.box) <= -1 or canvas.margin(panel.box) < 0:
            yield f"'{mark.text}' is cut off"
        if mark.text.size < 0.033 * min(canvas.width, canvas.height):
            yield f"'{mark.text}' is too small"
        if safe.margin(mark.box) <= -1 and not isinstance(mark, Note):
            yield f"'{mark.text}' is under the player's controls"
    # In a move one text may fade out as another comes.
    for (_, one), (_, other) in combinations(found, 2):
        if one.box.gap(other.box) <= -1 and min(one.opacity, other.opacity) >= 0.25:
            yield f"'{one.text}' overlaps '{other.text}'"
