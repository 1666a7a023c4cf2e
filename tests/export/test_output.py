"""Real files, decoded."""

import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import TINY, decoded
from PIL import Image

import gdviz
from gdviz.config.catalog import SCENE_NAMES

SCENES = Path(__file__).parents[2] / "scenes"


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_the_video_holds_the_frames_that_were_drawn(name, thumbnail):
    clip = gdviz.render(name, **TINY)
    assert clip.path == Path("renders", f"{name}.mp4")
    scene = thumbnail(name, **TINY)
    drawn = np.array([scene.draw(frame)[0][..., :3].copy() for frame in range(10)])
    luma_error = (decoded(clip.path) - drawn) @ (0.2126, 0.7152, 0.0722)
    assert np.sqrt((luma_error**2).mean(axis=(1, 2))).max() < 4


def test_the_video_is_ready_for_the_web():
    path = gdviz.render("parabola", **TINY).path
    with av.open(path) as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, stream.average_rate, container.duration) == (
            "h264",
            "yuv420p",
            5,
            2e6,
        )
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (1, 1, 1, 1)
    content = path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_colours_survive_the_encoder():
    from gdviz.export.encoding import write_film
    from gdviz.export.film import Film

    blue = np.full((64, 64, 4), (0x58, 0xC4, 0xDD, 255), np.uint8)
    write_film(Film((64, 64), 5, 1, lambda frame: (blue, True)), [Path("blue.mp4")])
    with av.open("blue.mp4") as container:
        planes = next(container.decode(video=0)).to_ndarray()
    # BT.709, limited range. BT.601 would give 159, 152, 79.
    assert np.abs(planes[[32, 72, 88], 32] - np.array([166, 150, 80])).max() <= 1


@pytest.mark.parametrize("size", [(322, 250), (640, 360)])
def test_converting_what_changed_equals_converting_the_whole_frame(size, thumbnail):
    from gdviz.export.yuv import Converter, Patcher

    scene, running, patcher = thumbnail("bowl-and-fit", size=size, fps=1), Converter(*size), Patcher()
    for frame in range(scene.timeline.frame_count):
        pixels = scene.draw(frame)[0].copy()
        converted = running.update(patcher.changes(pixels))
        whole = av.VideoFrame.from_ndarray(pixels, format="rgba").reformat(
            format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG", interpolation="AREA"
        )
        assert np.abs(converted.to_ndarray().astype(int) - whole.to_ndarray()).max() <= 1


def test_stills():
    end, middle, sheet = (
        Image.open(gdviz.render("bowl", output=f"{index}.png", theme="light", size="320x180", **extra).path)
        for index, extra in enumerate([{}, {"at": 0.5}, {"sheet": True}])
    )
    assert end.size == middle.size == (320, 180)
    assert end.getpixel((0, 0)) == (255, 255, 255)
    assert end.tobytes() != middle.tobytes()
    assert (
        len({sheet.crop((6 + 112 * column, 6, 112 * (column + 1), 66)).tobytes() for column in range(3)}) == 3
    )


def test_an_odd_size_is_made_even_with_a_note():
    clip = gdviz.render("parabola", **{**TINY, "size": "201x101"})
    assert decoded(clip.path).shape[1:3] == (102, 202)
    assert "202x102" in clip.notes[0]


def test_a_second_render_to_one_name_equals_a_clean_one():
    for eta, name in ((0.1, "a.mp4"), (0.2, "a.mp4"), (0.2, "b.mp4")):
        gdviz.render("parabola", eta=eta, output=name, **TINY)
    assert Path("a.mp4").read_bytes() == Path("b.mp4").read_bytes()


def test_rendering_ignores_a_broken_manim_cfg_and_leaves_the_caller_alone(tmp_path):
    Path("manim.cfg").write_text("not [a config")
    program = """if True:
        import logging, os, random, numpy, gdviz
        def state():
            root = logging.getLogger()
            generators = random.getstate(), numpy.random.get_state()[1].tolist()
            return root.level, root.handlers[:], os.getcwd(), generators
        before = state()
        gdviz.render("parabola", output="aula d'água {1}/a: b.mp4", size="160x90", duration=1)
        assert state() == before
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert {path.name for path in tmp_path.rglob("*")} == {
        "manim.cfg",
        "aula d'água {1}",
        "a: b.mp4",
        "a: b.toml",
    }


def test_rendering_leaves_manims_config_alone():
    from manim import config

    before = dict(config)
    gdviz.render("bowl", format=["mp4", "png"], **TINY)
    assert repr(dict(config)) == repr(before)


def test_two_renders_at_once_in_one_folder_each_equal_a_clean_one():
    flags = ["--size", "320x180", "--fps", "10", "--duration", "2", "--format", "mp4", "--format", "gif"]
    command = [sys.executable, "-m", "gdviz", "render", "bowl", *flags]
    processes = [
        subprocess.Popen([*command, "--eta", eta, "-o", f"both/{eta}.mp4"]) for eta in ("0.1", "0.2")
    ]
    assert [process.wait() for process in processes] == [0, 0]
    for eta in (0.1, 0.2):
        clean = gdviz.render(
            "bowl", output=f"{eta}.mp4", eta=eta, size="320x180", fps=10, duration=2, format=["mp4", "gif"]
        )
        assert all(Path("both", path).read_bytes() == path.read_bytes() for path in clean.paths)


@pytest.mark.parametrize("kind", ["mp4", "webm", "gif", "png"])
def test_a_full_disk_leaves_the_earlier_file(kind, tmp_path):
    Path(f"clip.{kind}").write_text("earlier")
    done = subprocess.run(
        [
            sys.executable,
            "-B",
            "-m",
            "gdviz",
            "render",
            "bowl",
            "--draft",
            "--duration",
            "3",
            "-o",
            f"clip.{kind}",
        ],
        capture_output=True,
        text=True,
        check=False,
        # Past this size a write fails, as it does on a full disk.
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
    )
    assert (done.returncode, done.stderr) == (1, "error: File too large; nothing was left half written.\n")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(f"clip.{kind}", "earlier")]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_render_leaves_the_earlier_file(stop, tmp_path):
    Path("clip.mp4").write_text("earlier")
    command = [
        sys.executable,
        "-m",
        "gdviz",
        "render",
        "bowl",
        "--duration",
        "600",
        "-o",
        "clip.mp4",
        "--web",
    ]
    # A shell ignores Ctrl-C in its background jobs, and their children inherit that.
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not any(path.stat().st_size for path in tmp_path.glob(".*.part")) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 1
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("clip.mp4", "earlier")]


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_plain_manim_renders_the_same_clip(name, tmp_path, thumbnail):
    source = SCENES / f"{name.replace('-', '_')}.py"
    subprocess.run(
        [sys.executable, "-m", "manim", "render", "-r", "320,180", "--fps", "1", source], check=True
    )
    (video,) = (path for path in tmp_path.rglob("*.mp4") if "partial" not in str(path.relative_to(tmp_path)))
    frames, scene = decoded(video), thumbnail(name, fps=1)
    assert len(frames) == scene.timeline.frame_count
    for frame in (len(frames) // 2, len(frames) - 1):
        assert np.abs(frames[frame] - scene.draw(frame)[0][..., :3]).mean() < 5


def test_what_the_command_defers_of_manim_still_works(table):
    scene = (
        (SCENES / "bowl.py").read_text()
        + """
import sys, manim
assert not {"networkx", "scipy", "bs4"} & set(sys.modules)
assert manim.rotate_vector(manim.RIGHT, manim.PI / 2).round(9).tolist() == [0, 1, 0]
assert len(manim.Graph([1, 2], [(1, 2)], layout="circular").edges) == 1
assert len(manim.Code(code_string="x = 1", language="python").code_lines) == 1
"""
    )
    subprocess.run([sys.executable, "-m", "gdviz", "trace", table(scene, name="mine.py")], check=True)
