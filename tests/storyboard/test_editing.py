"""Changing a scene from a recipe or a lesson, by the ids that `gdviz script` lists."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY, clips_of, labels, panels_at

import gdviz
from gdviz import GdvizError
from gdviz.config.catalog import SCENE_NAMES
from gdviz.narration.notation import as_text


def recipe(text, scene="parabola"):
    Path("r.toml").write_text(f'version = 1\nscene = "{scene}"\n{text}\n', encoding="utf-8")
    return "r.toml"


def frames_of(text, scene="parabola", **given):
    return clips_of(recipe(text, scene), size="320x180", fps=5, **given)[0]


def captions(frames):
    return {passage.id: as_text(passage.phrase) for passage in frames.scene.storyboard.script.passages}


def test_ids_hold_whatever_the_run_does():
    runs = [{}, {"eta": 0.3}, {"start": 9, "lang": "es"}, {"optimizer": "adam"}, {"loss": "mae"}]
    ids = {"question", "guess", "landscape", "downhill", "rule", "descent", "conclusion"}
    assert all(ids <= captions(frames_of("", **given)).keys() for given in runs)


def test_a_beat_is_reworded_lengthened_and_skipped_and_the_rest_is_as_it_was():
    usual = frames_of("")
    longer = frames_of('[beats]\nguess = { longer = 3 }\nConclusion = "It took {steps} steps."')
    assert captions(longer) == captions(usual) | {"conclusion": "It took 43 steps."}
    assert longer.captions[2][1] - usual.captions[2][1] == pytest.approx(3, abs=0.2)
    shorter = frames_of("beats.landscape.skip = true")
    assert list(captions(shorter)) == [name for name in captions(usual) if name != "landscape"]
    assert shorter.seconds < usual.seconds - 2
    assert np.array_equal(shorter.draw(shorter.frame_count - 1)[0], usual.draw(usual.frame_count - 1)[0])


@pytest.mark.exhaustive
@pytest.mark.parametrize("scene", SCENE_NAMES)
def test_every_other_beat_of_any_scene_can_be_skipped(scene):
    given = {"data": "plane"} if scene == "batches" else {}
    ids = list(captions(frames_of("", scene, **given)))
    frames = frames_of("\n".join(f"beats.{name}.skip = true" for name in ids[::2]), scene, **given)
    # The remarks at the end of backprop go with their page, whose one counted beat is skipped.
    assert list(captions(frames)) in (ids[1::2], [name for name in ids[1::2] if name != "accuracy"])
    assert all(frames.draw(frame)[0].std() for frame in frames.telling_frames(3))


def test_a_page_goes_with_its_beats():
    ids = [name for name in captions(frames_of("", "rates")) if name.startswith("schedule")]
    frames = frames_of("\n".join(f"beats.{name}.skip = true" for name in ids), "rates")
    assert {passage.page for passage in frames.scene.storyboard.script.passages} == {"grid", "stopping"}


def test_a_hidden_panel_gives_its_room_to_the_others():
    frames = frames_of('hide-panels = ["fitted-line", "numbers", "Bowl"]')
    _, curve, footer = panels_at(frames, -1)
    assert (type(curve).__name__, curve.box.width > 1800, footer.marks) == ("LossParabola", True, [])
    assert not [text for _, text in labels(frames) if "step" in str(text.text) and text.halo]
    assert frames.notes == (
        "this clip has no panel 'Bowl' to hide. It has FittedLine, LossParabola, Working, numbers.",
    )


def test_a_formula_is_set_only_when_that_defers_slow_imports():
    text = r"beats.rule = 'R$ 5, or $\alpha^2$'"
    assert captions(frames_of(text))["rule"] == r"R$ 5, or $\alpha^2$"
    frames = frames_of("math = true\n" + r"beats.rule = 'R\$ 5, or $\frac{\alpha}{2}$ in {steps}'")
    (phrase,) = (each.phrase for each in frames.scene.storyboard.script.passages if each.id == "rule")
    assert ([span.math for span in phrase][:2], as_text(phrase)) == ([False, True], "R$ 5, or (α)/(2) in 43")


def test_the_manuals_recipe_renders_and_its_clip_remembers_the_changes():
    page = (Path(__file__).parents[2] / "docs/your-own-look.md").read_text(encoding="utf-8")
    Path("r.toml").write_text(re.findall(r"(?s)```toml\n(.*?)```", page)[-1], encoding="utf-8")
    clip = gdviz.render("r.toml", output="a.mp4", **TINY | {"duration": 6})
    assert clip.notes == ()
    assert captions(clips_of("a.mp4")[0]) == captions(clips_of("r.toml")[0])
    assert gdviz.render("a.mp4", output="b.mp4").path.read_bytes() == clip.path.read_bytes()


def test_a_lessons_ids_are_unique_and_change_its_scenes(gdviz_command):
    def beats():
        return {
            beat["id"]: beat["caption"]
            for beat in json.loads(gdviz_command("script", "l.toml", "--json")[1])["beats"]
        }

    scene = '[[scenes]]\nscene = "parabola"\n'
    Path("l.toml").write_text(f"version = 1\n{scene}{scene}", "utf-8")
    # With the opening and two titles. The second does not teach the model, or what convex means, again.
    assert len(beats()) == 3 + 2 * len(captions(frames_of(""))) - 2
    Path("l.toml").write_text(
        f'version = 1\n{scene}beats.rule = "One"\n{scene}beats.02-parabola-rule = "Two"\n', "utf-8"
    )
    assert [beats()[f"0{number}-parabola-rule"] for number in (1, 2)] == ["One", "Two"]
    assert re.search(
        r"(?s)conclusion +[\d.]+ s +Passo 43.*Panels: FittedLine",
        gdviz_command("script", "parabola", "--lang", "pt")[1],
    )


def test_an_id_that_the_clip_lacks_gets_a_note():
    assert "Did you mean 'conclusion'" in frames_of("beats.conclusao.skip = true").notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("beats.rule = { skp = true }", "Did you mean 'skip'"),
        ("beats.rule = { longer = -1 }", "from 0 to 120"),
        ("beats.rule = 3", "write it as"),
        ('beats.rule = "{nothing}"', "not a number of the run"),
        ("math = true\nbeats.rule = '$\\nosuch$'", "cannot be set"),
        ("math = true\nbeats.rule = '$" + "{" * 40 + "x" + "}" * 40 + "$'", "nested over 5 deep"),
        ('hide-panels = ["FittedLine", "LossParabola", "Working"]', "with no panel"),
        ("[settings]\nmath = true", r"above \[settings]"),
    ],
)
def test_a_bad_change_is_refused(text, message):
    with pytest.raises(GdvizError, match=message):
        frames_of(text)


OWN_WORDS = {
    name: f"My own sentence about the {name}, in full." for name in ("guess", "landscape", "rule", "descent")
}


@pytest.mark.parametrize(
    "edits",
    [
        "[beats]\n" + "".join(f'{name} = "{words}"\n' for name, words in OWN_WORDS.items()),
        f"captions = {json.dumps(list(OWN_WORDS.values()))}",
    ],
)
def test_an_authors_words_are_never_dropped(edits):
    Path("r.toml").write_text(f'version = 1\nscene = "parabola"\n{edits}', "utf-8")
    with pytest.raises(gdviz.GdvizError, match="your own words need a clip of") as error:
        gdviz.render("r.toml", duration=8)
    needed = float(re.search(r"--duration ([\d.]+)", str(error.value))[1])
    for given in ({"duration": needed}, {"duration": needed + 5}, {"short": True, "duration": needed + 5}):
        cues = clips_of("r.toml", **given)[0].captions
        shown = {as_text(phrase): end - start for start, end, phrase in cues}
        assert all(shown[words] > len(words) / 15 for words in OWN_WORDS.values())


def test_a_saved_clip_that_dropped_an_authors_words_opens_and_shows_them():
    shutil.copytree(Path(__file__).parents[1] / "samples/clip-0.3.0", "old")
    clip = gdviz.render("old/clip.mp4", output="a.mp4")
    assert any(note.startswith("lengthened the clip") for note in clip.notes)
    assert any("A guess of my own" in as_text(cue[2]) for cue in clips_of("a.mp4")[0].captions)


def test_a_list_of_captions_leaves_room_for_a_beat_that_is_named():
    Path("r.toml").write_text(
        'version = 1\nscene = "plane"\ncaptions = ["A.", "B."]\nbeats.predict = "Mine."'
    )
    assert [as_text(phrase) for *_, phrase in clips_of("r.toml")[0].captions] == ["A.", "B.", "Mine."]
