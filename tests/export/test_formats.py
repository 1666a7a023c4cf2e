"""WebM, GIF, a limit of size, and captions as a track."""

from base64 import b64decode
from html import unescape

import av
import numpy as np
import pytest
from conftest import AWKWARD_TITLE, TINY, decoded
from PIL import Image, ImageSequence

import gdviz
from gdviz.config.themes import THEMES
from gdviz.graphics.colors import as_bytes


def gif_frames(path):
    with Image.open(path) as gif:
        return [
            (np.array(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)
        ]


def test_all_formats_come_from_one_drawing(monkeypatch, thumbnail):
    from gdviz.rendering.frames import Frames

    drawn, draw = [], Frames.draw
    monkeypatch.setattr(Frames, "draw", lambda scene, frame: drawn.append(frame) or draw(scene, frame))
    clip = gdviz.render("bowl", format=["mp4", "webm", "gif"], workers=1, **TINY | {"duration": 8})
    assert set(drawn) == set(range(40))
    assert len(drawn) <= 52  # Ten for the palette, and for the GIF one before each later stretch.
    last = thumbnail("bowl", duration=8).draw(39)[0][..., :3]
    for path in clip.paths:
        assert np.abs(decoded(path)[-1] - last).mean() < 3
    with av.open(clip.paths[1]) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.colorspace, container.duration) == ("vp9", 1, 8e6)


@pytest.mark.exhaustive
@pytest.mark.parametrize(("theme", "fps"), [("dark", None), ("light", 30), ("dark", 60)])
def test_a_gif_lasts_as_long_as_asked_and_keeps_the_themes_colours(theme, fps):
    frames = gif_frames(gdviz.render("parabola", output="a.gif", duration=10, theme=theme, fps=fps).path)
    assert sum(delay for _, delay in frames) == 10_000
    assert min(delay for _, delay in frames) >= 20
    last = frames[-1][0]
    assert last.shape == (450, 800, 3)
    for role in ("background", "text", "parameter", "data", "loss", "gradient"):
        assert (last == as_bytes(THEMES[theme][role])).all(axis=-1).any(), role


def test_a_gif_beside_a_video_is_blog_sized():
    frames = gif_frames(gdviz.render("parabola", format=["gif", "mp4"], size="1280x720", duration=1).path)
    assert (frames[0][0].shape, sum(delay for _, delay in frames)) == ((450, 800, 3), 1000)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["gif", "mp4", "webm"])
def test_a_limit_of_size_is_met_and_the_cost_is_told(kind):
    look = {"size": "400x200", "fps": 25, "duration": 1.2, "format": kind}
    whole = gdviz.render("bowl", **look).path.stat().st_size
    assert gdviz.render("bowl", max_size=whole + 100, **look).notes == ()
    clip = gdviz.render("bowl", max_size=f"{whole // 5000}kB", **look)
    assert clip.path.stat().st_size <= whole / 5
    assert "frames a second in place of 25" in clip.notes[0]
    assert ("in place of 400x200" in clip.notes[0]) == (decoded(clip.path).shape[2] < 400)
    with av.open(clip.path) as container:
        assert container.duration / 1e6 == pytest.approx(1.2, abs=0 if kind == "gif" else 0.2)


@pytest.mark.slow
def test_captions_can_be_a_track_in_place_of_pixels():
    look = {"size": "320x180", "fps": 2, "format": ["mp4", "webm"], "title": AWKWARD_TITLE}
    drawn, apart = (
        gdviz.render("overshoot", **look),
        gdviz.render("overshoot", output="b", caption_track=True, **look),
    )
    strip = np.s_[-1, 13:21]
    assert (
        decoded(apart.path)[strip].std(axis=(0, 1)).max()
        < 3
        < decoded(drawn.path)[strip].std(axis=(0, 1)).min()
    )
    track = unescape(apart.paths[-1].read_text(encoding="utf-8"))
    assert AWKWARD_TITLE not in track  # It is in the picture.
    for path, skip, read in zip(apart.paths, (2, 0), (str, unescape), strict=False):
        with av.open(path) as container:
            cues = [
                read(bytes(packet)[skip:].decode())
                for packet in container.demux(subtitles=0)
                if packet.size > 2
            ]
        assert len(cues) == track.count(" --> ")
        assert all(cue in track for cue in cues)


@pytest.mark.parametrize(("kind", "tag"), [("mp4", "<video controls"), ("gif", "<img"), ("png", "<img")])
def test_a_clip_shows_itself_in_a_notebook(kind, tag):
    clip = gdviz.render("parabola", format=kind, **TINY)
    shown = clip._repr_html_()
    assert shown.startswith(tag)
    assert b64decode(shown.split("base64,")[1].split('"')[0]) == clip.path.read_bytes()


@pytest.mark.slow
def test_a_compact_video_is_smaller_and_as_good_with_its_frames_in_order():
    look = {"size": "480x270", "fps": 10, "duration": 9, "orbit": 40, "format": ["mp4", "webm"]}
    quick, compact = gdviz.render("bowl", **look), gdviz.render("bowl", output="b", compact=True, **look)
    for usual, small in zip(quick.paths, compact.paths, strict=True):
        assert small.stat().st_size < 0.8 * usual.stat().st_size
        assert np.abs(decoded(usual) - decoded(small)).mean(axis=(1, 2, 3)).max() < 3
        with av.open(small) as container:
            assert [frame.time for frame in container.decode(video=0)] == pytest.approx(np.arange(90) / 10)
            assert container.duration == 9_000_000


@pytest.mark.slow
@pytest.mark.parametrize(("name", "theme"), [("bowl", "dark"), ("logistic", "light")])
def test_a_mov_is_transparent_and_over_the_themes_background_is_the_usual_picture(name, theme, thumbnail):
    look = {"size": "320x180", "fps": 5, "duration": 8, "theme": theme}
    clip, frames = gdviz.render(name, output="clip.mov", workers=2, **look), thumbnail(name, **look)
    with av.open(clip.path) as container:
        assert container.streams.video[0].profile == "4444"
        found = np.array([frame.to_ndarray(format="rgba") for frame in container.decode(video=0)], float)
    alpha, drawn = found[..., 3:] / 255, np.array([frames.draw(n)[0][..., :3].copy() for n in range(40)])
    assert (alpha[:, 0, 0] == 0).all() and 0.05 < alpha[-1].mean() < 0.6 and alpha[-1].max() > 0.99
    over = found[..., :3] * alpha + drawn[0, 0, 0] * (1 - alpha)
    assert np.abs(over - drawn).mean(axis=(1, 2, 3)).max() < 1
    assert gdviz.render(clip.path, output="again.mov").path.read_bytes() == clip.path.read_bytes()
