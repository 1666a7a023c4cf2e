"""The user's own scenes, and our panels in theirs."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY, clips_of, decoded, example, panels_at, under_plain_manim
from numpy.testing import assert_array_equal

import gdviz
from gdviz import GdvizError
from gdviz.narration.notation import as_text

ROOT = Path(__file__).parents[2]
ONE_LINE = """from gdviz.kit import *
class Mine(DescentScene):
    def layout(self, story): return Layout(LossParabola)
    def script(self, story): yield {}
"""


@pytest.mark.parametrize(("scene", "name"), [("bowl", "mine"), ("race", "2ª aula"), ("slope", "layout")])
def test_a_copied_scene_renders_as_the_original_does(scene, name, gdviz_command):
    assert gdviz_command("new", name, "--from", scene)[:2] == (0, f"{name}.py\n")
    own = gdviz.render(f"{name}.py", lang="pt", **TINY)
    assert own.path == Path("renders", f"{name}.mp4")
    assert_array_equal(decoded(own.path), decoded(gdviz.render(scene, lang="pt", **TINY).path))


def test_the_manuals_scene_says_its_own_words_and_its_recipe_runs_no_code():
    clip = gdviz.render(source := example("ten_steps.py"), size="160x90", fps=2, web=True)
    assert "We start at −20." in Path("renders/ten_steps.vtt").read_text("utf-8")
    source.write_text("open('ran', 'w')")
    for target in (clip.recipe, clip.path):
        with pytest.raises(GdvizError, match="never runs code"):
            gdviz.render(target)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = (", "line 1"),
        ("x = 1", "has 0 scenes"),
        ("import gdviz\nclass A(gdviz.DescentScene): defaults = {'etta': 1}", "Did you mean 'eta'"),
    ],
)
def test_a_file_without_a_valid_scene_is_refused(text, message, table):
    with pytest.raises(GdvizError, match=message):
        gdviz.render(table(text, name="mine.py"))


@pytest.mark.slow
def test_a_panel_fades_moves_and_descends_in_plain_manim_and_is_never_stale():
    source = example("with_manim.py")
    first = under_plain_manim(source, 3)
    columns = (first[:, :, :240, 2] > 60).sum(axis=1)
    middle = columns @ np.arange(240) / np.maximum(columns.sum(axis=1), 1)
    assert columns[0].sum() == 0 < columns[2].sum()
    assert middle[3] - middle[-1] == pytest.approx(45, abs=4)
    assert np.abs(first[-1] - first[6]).max() > 100
    assert first[-1, 65:115, 245:300].max() > 150  # Manim's own square.
    source.write_text(source.read_text("utf-8").replace("eta=0.1", "eta=0.8"), "utf-8")
    assert np.abs(under_plain_manim(source, 3)[-1] - first[-1]).max() > 100


@pytest.mark.slow
@pytest.mark.parametrize("name", ["residual.py", "strides.py"])
def test_the_manuals_scenes_look_the_same_under_gdviz_and_under_manim(name, gdviz_command):
    source = example(name)
    assert gdviz_command("render", source, "--size", "320x180", "--fps", "3", "-o", "a.mp4")[::2] == (0, "")
    ours, manims = decoded("a.mp4"), under_plain_manim(source, 3)
    assert ours.shape == manims.shape
    errors = np.abs(ours - manims).mean(axis=-1).reshape(len(ours), 30, 6, 40, 8).mean(axis=(2, 4))
    assert errors.max() < 20
    assert np.abs(ours[-1] - ours[len(ours) // 2]).max() > 100


def test_the_manuals_brace_and_formula_stand_beside_the_residual_and_then_go(thumbnail):
    source = example("residual.py")
    frames = thumbnail(source, size="640x360")
    source.write_text(
        source.read_text("utf-8").replace("[FadeIn(self.brace), Write(formula)]", "None"), "utf-8"
    )
    bare = thumbnail(source, size="640x360")
    frame = 9 + frames.timeline.frames_before(frames.scene.storyboard.beats[3].start)
    rows, columns = np.nonzero((frames.draw(frame)[0] != bare.draw(frame)[0]).any(axis=-1))
    frames.scene.picture.frame = frame - 10
    on = frames.scene.picture.places
    (x, top), (_, bottom) = (
        point[:2] * (45, -45) + (320, 180) for point in (on.data_point(1), on.prediction(1))
    )
    assert (rows.min(), rows.max()) == pytest.approx((top, bottom), abs=2)
    assert columns.max() == pytest.approx(x - 9, abs=3)
    assert columns.min() < x - 60
    assert_array_equal(frames.draw(frames.frame_count - 1)[0], bare.draw(frames.frame_count - 1)[0])


def test_the_manuals_panel_draws_each_steps_length(thumbnail):
    frames = thumbnail(example("strides.py"))
    panel = panels_at(frames, -1)[2]
    heights = np.array([np.ptp(mark.lines[0][:, 1]) for mark in panel.layers[1].marks[::2]])
    assert heights[1:] / heights[:-1] == pytest.approx([1 - 0.03 * 28 / 3] * 9)


@pytest.mark.slow
def test_a_users_scene_meets_the_real_libraries_of_manim_in_every_process(table):
    scene = (
        (ROOT / "scenes/bowl.py").read_text("utf-8")
        + """
import manim, networkx
from scipy.spatial.transform import Rotation

assert issubclass(networkx.DiGraph, manim.mobject.graph.nx.Graph)
assert manim.utils.space_ops.Rotation is Rotation
"""
    )
    table(scene, name="mine.py")
    table('version = 1\n[[scenes]]\nscene = "parabola"\n[[scenes]]\nscene = "mine.py"', name="both.toml")
    for command in ("render mine.py", "build both.toml --allow-code --workers 2"):
        arguments = [sys.executable, "-m", "gdviz", *command.split(), "--size", "160x90", "--fps", "2"]
        assert subprocess.run(arguments, capture_output=True, text=True, check=True).stderr == ""


def captions(scene, **given):
    passages = clips_of(scene, size="160x90", **given)[0].scene.storyboard.script.passages
    return {passage.id: as_text(passage.phrase) for passage in passages}


def test_a_sentence_of_a_copied_scene_is_edited_in_place_and_stays_in_any_language(gdviz_command):
    gdviz_command("new", "mine", "--from", "bowl")
    text = Path("mine.py").read_text("utf-8")
    Path("mine.py").write_text(
        text.replace("Close in, to see the last steps.", "De [0, 1] a {loss}."), "utf-8"
    )
    assert captions("mine.py", lang="pt") == captions("bowl", lang="pt") | {"close-in": "De [0, 1] a 14,29."}
    assert "still gdviz's speech" in clips_of("mine.py", size="160x90")[0].notes[0]
    with pytest.raises(GdvizError, match="your own words need"):
        gdviz.render("mine.py", size="160x90", duration=0.5)


def test_a_line_is_said_only_of_a_run_of_which_it_is_true_and_a_string_is_never_a_name(table):
    text = """from gdviz.kit import *
class Mine(DescentScene):
    defaults = {"eta": ["good", "diverging"]}
    def layout(self, story): return Layout(LossParabola)
    def script(self, story):
        yield Beat("diamond")
        for run in (0, 1):
            yield Line("There.", when=lambda facts: facts.arrives, otherwise="Lost.")
            yield Beat(run=run)
            yield Beat(Line("Up.", when=lambda facts: facts.rises), run=run)
        yield Line("No beat follows.")
"""
    said = captions(table(text, name="mine.py"), lang="es")
    assert list(said.values()) == ["diamond", "There.", "Lost.", "Up.", "No beat follows."]
    with pytest.raises(GdvizError, match=r"quotes {step}.*Did you mean 'steps'"):
        captions(table(text.replace("Lost.", "{step}"), name="mine.py"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('Line("{loss:.2f}", when=False)', "has '{loss:.2f}'"),
        ('Line("[red:these]")', r"has '\[red:'"),
        ('Line("\\theta")', "backslash"),
        ('Line("Up.", when="diverges")', "Give a function"),
    ],
)
def test_a_slip_in_a_line_is_named(line, message, table):
    with pytest.raises(GdvizError, match=message):
        captions(table(ONE_LINE.format(line), name="mine.py"))


def test_a_line_quotes_plain_numbers_and_words(table):
    line = 'Line("{a}, {b}, {c}", numbers={"a": 1200, "b": 0.5, "c": "[data:x]"})'
    assert list(captions(table(ONE_LINE.format(line), name="mine.py")).values()) == ["1,200, 0.5, [data:x]"]
