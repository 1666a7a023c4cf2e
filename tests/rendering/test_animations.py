"""Manim's animations in beats and in `construct`."""

from pathlib import Path

import numpy as np
import pytest
from conftest import decoded
from numpy.testing import assert_array_equal

import gdviz
from gdviz import GdvizError
from gdviz.config.themes import THEMES
from gdviz.export.publishing import cues_of
from gdviz.graphics.colors import as_bytes
from gdviz.kit import MathText

HEAD = """
import random
from manim import *
from gdviz.kit import *

BOX = Square(fill_opacity=1, color=PURE_RED)

class Mine(DescentScene):
    defaults = {"start": 0.5, "eta": 0.05, "steps": 4}

    def layout(self, story):
        return Layout(row(FittedLine, LossParabola))

    def script(self, story):
        yield Beat(say="First.", reveal={"data", "model", "loss-axes", "landscape", "ball"})
"""


@pytest.fixture
def scene_file(table):
    return lambda rest: table(HEAD + rest, name="mine.py")


def red(pixels):
    return int(((pixels[..., 0] > 200) & (pixels[..., 1] < 60)).sum())


def test_animated_frames_do_not_depend_on_the_frames_before_them(scene_file, thumbnail):
    source = scene_file("""
        dot = Dot(radius=0.3).add_updater(lambda dot, dt: dot.shift(random.random() * dt * RIGHT))
        yield Beat(play=lambda on: [dot, Succession(Create(BOX), BOX.animate.shift(UP), Circumscribe(BOX))])
        yield Beat(play=lambda on: BOX.animate.shift(np.random.rand() * LEFT))
        yield Beat(play=lambda on: always_redraw(lambda: Circle(0.5).move_to(on.parameters())), to_step=4)
        yield Beat(play=lambda on: TransformMatchingShapes(MathText("a + b"), MathText("b + a")))
""")
    in_order, shuffled = thumbnail(source), thumbnail(source)
    frames = [in_order.draw(frame)[0].copy() for frame in range(in_order.frame_count)]
    assert len({frame.tobytes() for frame in frames}) > 0.9 * len(frames)
    for frame in np.random.default_rng(0).permutation(len(frames))[:12]:
        assert_array_equal(shuffled.draw(frame)[0], frames[frame])


def test_construct_plays_before_and_after_the_beats_and_moves_their_captions(scene_file, thumbnail):
    alone = thumbnail(scene_file(""))
    source = scene_file("""
    def construct(self):
        self.play(Create(BOX), subcaption="A box.")
        self.wait(1)
        self.remove(BOX)
        super().construct()
        self.play(FadeOut(self.picture), FadeIn(BOX))
        self.wait(0.4)
""")
    frames, clip = thumbnail(source), gdviz.render(source, size="320x180", fps=5, caption_track=True)
    video = decoded(clip.path)
    assert len(video) == 10 + alone.frame_count + 7 == round(5 * clip.seconds)
    assert [red(video[frame]) > 1500 for frame in (0, 7, 12, -1)] == [False, True, False, True]
    for frame in range(alone.frame_count):
        assert_array_equal(frames.draw(10 + frame)[0], alone.draw(frame)[0])
    assert np.ptp(video[-1, :, :100]) < 25
    assert cues_of(frames) == [(0, 1, "A box."), (2, pytest.approx(2 + alone.seconds), "First.")]
    assert "00:00:02.000 --> " in Path("renders/mine.vtt").read_text("utf-8")


@pytest.mark.parametrize("duration", [None, 1.2])
def test_mobjects_stay_until_the_page_turns_however_short_the_clip(duration, table, thumbnail):
    text = HEAD.replace(
        "Layout(row(FittedLine, LossParabola))", '{"a": Layout(FittedLine), "b": Layout(LossParabola)}'
    )
    text = (
        text.replace("Beat(say", 'Beat(page="a", say')
        + """
        yield Beat(play=lambda on: FadeIn(BOX.move_to(on.data_point(1))))
        yield Beat(seconds=2)
        yield Beat(page="b", say="Then.", play=lambda on: Create(Dot(radius=0.3, color=PURE_RED)))
"""
    )
    frames = thumbnail(table(text, name="mine.py"), duration=duration)
    if duration is None:
        assert red(frames.draw(frames.timeline.frames_before(frames.timeline.pages[1].start) - 3)[0]) > 1900
    assert 100 < red(frames.draw(frames.frame_count - 1)[0]) < 160


def test_a_part_that_was_pointed_at_leaves_no_copy_behind(scene_file, thumbnail):
    script = "        yield Beat(seconds=1, play={})\n        yield Beat(to_step=4)\n"
    plain = thumbnail(scene_file(script.format("None")))
    pointed = thumbnail(scene_file(script.format('lambda on: Indicate(on["ball"], 3)')))
    same = [
        np.array_equal(plain.draw(frame)[0], pointed.draw(frame)[0]) for frame in range(plain.frame_count)
    ]
    assert 3 <= same.count(False) <= 6
    assert same[-1]


@pytest.mark.parametrize(
    ("name", "given", "place", "role"),
    [
        ("parabola", {}, lambda on: on.data_point(1), "data"),
        ("parabola", {"size": "540x960"}, lambda on: on.prediction(1), "parameter"),
        ("parabola", {"steps": 2}, lambda on: on.parameters(20), "loss"),
        ("bowl", {"steps": 2}, lambda on: on.parameters(), "parameter"),
        ("gradient", {"steps": 2}, lambda on: on["ball"].get_center(), "parameter"),
        ("plane", {"steps": 0, "data": "two-scales"}, lambda on: on.data_point(3), "data"),
    ],
)
def test_a_place_is_where_the_thing_is_painted(name, given, place, role, thumbnail):
    frames = thumbnail(name, **{"size": "960x540", **given})
    pixels = frames.draw(frames.frame_count - 1)[0]
    height, width = pixels.shape[:2]
    x, y = (
        place(frames.scene.picture.places)[:2] * (1, -1) * width * 9 / 128 + (width / 2, height / 2)
    ).astype(int)
    assert np.abs(pixels[y, x, :3].astype(int) - as_bytes(THEMES["dark"][role])).max() < 50


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("on['bal']", "Did you mean 'ball'"),
        ("on.data_point(3)", "numbered 0 to 2"),
        ("on.parameters(1, 2)", "descends 1"),
        ("on.of(LossBowl).parameters()", "LossBowl, which is not on its page"),
        ("on.of(LossParabola).data_point(0)", "no panel on its page draws"),
        (r"MathText(r'\nonsense')", "MathText cannot set"),
    ],
)
def test_pointing_at_what_is_not_there_is_an_error_that_leaves_no_file(place, message, scene_file):
    with pytest.raises(GdvizError, match=message):
        gdviz.render(scene_file(f"        yield Beat(play=lambda on: Dot({place}))"), size="160x90", fps=2)
    assert not Path("renders").exists()


def test_a_formula_has_a_submobject_for_each_symbol_and_its_holes_are_open():
    formula = MathText(r"\theta + 8")
    assert [len(symbol.get_subpaths()) for symbol in formula] == [3, 1, 3]
    assert formula[0].get_x() < formula[1].get_x() < formula[2].get_x()
