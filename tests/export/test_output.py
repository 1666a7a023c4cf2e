"""Real files, decoded."""

import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import TINY, decoded, run_gdviz, under_plain_manim
from PIL import Image

import gdviz
from gdviz.config.catalog import SCENE_NAMES

SCENES = Path(__file__).parents[2] / "scenes"


def frames_that_differ(video, drawn):
    """By the worst square of four pixels a side, because most of a frame is background at any time."""
    errors = np.abs((video - drawn) @ (0.2126, 0.7152, 0.0722))
    return int((errors.reshape(len(errors), 45, 4, 80, 4).mean(axis=(2, 4)).max(axis=(1, 2)) > 16).sum())


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_the_video_holds_the_frames_that_were_drawn_each_at_its_time(name, thumbnail):
    look = {"size": "320x180", "fps": 3, "duration": 8}
    clip, frames = gdviz.render(name, **look), thumbnail(name, **look)
    assert clip.path == Path("renders", f"{name}.mp4")
    video, drawn = (
        decoded(clip.path),
        np.array([frames.draw(frame)[0][..., :3].copy() for frame in range(24)]),
    )
    assert frames_that_differ(video, drawn) == 0
    # The same comparison fails a video that is one frame late, or two seconds.
    assert frames_that_differ(video[:-1], drawn[1:]) > 5
    assert frames_that_differ(video[:-6], drawn[6:]) > 9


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
    from gdviz.rendering.workers import Workers

    blue = np.full((64, 64, 4), (0x58, 0xC4, 0xDD, 255), np.uint8)
    write_film(Film((64, 64), 5, lambda frame: (blue, True), [range(1)]), [Path("blue.mp4")], Workers())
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


@pytest.mark.slow
def test_rendering_ignores_a_broken_manim_cfg_and_leaves_the_caller_alone(tmp_path):
    Path("manim.cfg").write_text("not [a config")
    program = """if True:
        import logging, os, random, numpy, gdviz
        def state():
            root = logging.getLogger()
            generators = random.getstate(), numpy.random.get_state()[1].tolist()
            return root.level, root.handlers[:], os.getcwd(), generators
        before = state()
        gdviz.render("parabola", output="aula d'água {1}/a; b.mp4", size="160x90", duration=1)
        assert state() == before
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert {path.name for path in tmp_path.rglob("*")} == {
        "manim.cfg",
        ".gdviz-files",
        "aula d'água {1}",
        "a; b.mp4",
        "a; b.toml",
    }


def test_rendering_leaves_manims_config_alone():
    from manim import config

    before = dict(config)
    gdviz.render("bowl", format=["mp4", "png"], **TINY)
    assert repr(dict(config)) == repr(before)


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["mp4", "webm", "gif", "png"])
def test_a_full_disk_leaves_the_earlier_file(kind, tmp_path):
    Path(f"clip.{kind}").write_text("earlier")
    done = run_gdviz("render", "bowl", "--draft", "--duration", 3, "-o", f"clip.{kind}", largest_file=40_000)
    message = f"error: cannot write clip.{kind}: File too large. Free some space, or use another disk.\n"
    assert (done.returncode, done.stderr) == (1, message)
    assert [(path.name, path.read_text("utf-8")) for path in tmp_path.iterdir()] == [
        (f"clip.{kind}", "earlier")
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_plain_manim_renders_the_same_clip(name, thumbnail):
    source = SCENES / f"{name.replace('-', '_')}.py"
    frames, scene = under_plain_manim(source, 1), thumbnail(name, fps=1)
    assert len(frames) == scene.timeline.frame_count
    for frame in (len(frames) // 2, len(frames) - 1):
        assert np.abs(frames[frame] - scene.draw(frame)[0][..., :3]).mean() < 5


@pytest.mark.exhaustive
@pytest.mark.parametrize("given", [{"compact": True}, {"compact": True, "fps": 60}, {}], ids=str)
def test_a_full_size_mp4_is_of_a_level_that_every_phone_plays(given):
    with av.open(gdviz.render("parabola", duration=0.2, **given).path) as video:
        assert video.streams.video[0].codec_context.level <= 42
