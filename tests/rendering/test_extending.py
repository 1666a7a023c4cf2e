"""The user's own scenes, and our panels in theirs."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY, decoded
from numpy.testing import assert_array_equal

import gdviz
from gdviz import GdvizError

ROOT = Path(__file__).parents[2]


def example(name):
    text = re.search(rf"```python\n(# {name}\n.*?)```", (ROOT / "docs/extending.md").read_text(), re.DOTALL)[
        1
    ]
    Path(name).write_text(text)
    return Path(name)


@pytest.mark.parametrize(("scene", "name"), [("bowl", "mine"), ("race", "2ª aula"), ("slope", "layout")])
def test_a_copied_scene_renders_as_the_original_does(scene, name, gdviz_command):
    assert gdviz_command("new", name, "--from", scene)[:2] == (0, f"{name}.py\n")
    own = gdviz.render(f"{name}.py", lang="pt", **TINY)
    assert own.path == Path("renders", f"{name}.mp4")
    assert_array_equal(decoded(own.path), decoded(gdviz.render(scene, lang="pt", **TINY).path))


def test_a_scene_copied_from_an_earlier_release_still_renders():
    assert gdviz.render(ROOT / "tests/samples/scene-v1.py", **TINY).trace.verdict == "at-minimum"


def test_the_manuals_scene_says_its_own_words_and_its_recipe_runs_no_code():
    clip = gdviz.render(source := example("ten_steps.py"), size="160x90", fps=2, web=True)
    assert "We start at −20.000." in Path("renders/ten_steps.vtt").read_text()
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
def test_a_file_without_a_sound_scene_is_refused(text, message, table):
    with pytest.raises(GdvizError, match=message):
        gdviz.render(table(text, name="mine.py"))


def test_a_panel_fades_moves_and_descends_in_plain_manim_and_is_never_stale():
    def frames():
        subprocess.run(
            [sys.executable, "-m", "manim", "render", "-r", "320,180", "--fps", "3", source], check=True
        )
        return decoded(next(Path("media").rglob("WithManim.mp4")))

    source = example("with_manim.py")
    first = frames()
    columns = (first[:, :, :240, 2] > 60).sum(axis=1)
    middle = columns @ np.arange(240) / np.maximum(columns.sum(axis=1), 1)
    assert columns[0].sum() == 0 < columns[2].sum()
    assert middle[3] - middle[-1] == pytest.approx(45, abs=4)
    assert np.abs(first[-1] - first[6]).max() > 100
    assert first[-1, 65:115, 245:300].max() > 150  # Manim's own square.
    source.write_text(source.read_text().replace("eta=0.1", "eta=0.8"))
    assert np.abs(frames()[-1] - first[-1]).max() > 100
