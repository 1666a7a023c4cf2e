import re
from itertools import pairwise

import pytest
from conftest import TINY, study_of

import gdviz
from gdviz import GdvizError
from gdviz.config.catalog import SCENE_NAMES
from gdviz.narration.notation import as_text
from gdviz.phrases import plain
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.compiling import compile_storyboard, write_script
from gdviz.storyboard.pacing import stretches


def compiled(*beats, pages=("",)):
    study = study_of({"eta": 0.1, "steps": 10})
    script = write_script(
        beats,
        dict.fromkeys(pages, study),
        lambda beat, page: plain(beat.say),
        parts={"ball", "data"},
        is_built_in=lambda line: False,
    )
    return compile_storyboard(script, [script], fps=10, duration=None, heading=plain("Descent"))


def test_beats_get_ids_words_and_times_and_no_animation_is_called_for():
    storyboard = compiled(
        Beat(say="Olá, ../mundo!", reveal={"data"}),
        Beat(reveal={"data", "ball"}),
        Beat(id="steps", say="Two.", play=lambda on: 1 / 0),
        Beat(to_step=3, run=0),
        Beat(to_step=5),
        Beat(to_step=10),
    )
    ids = ["ola-mundo", "reveal-ball-data", "steps", "steps-run-0", "steps-2", "steps-3"]
    assert [beat.id for beat in storyboard.beats] == ids
    assert [as_text(beat.words) for beat in storyboard.beats] == ["Olá, ../mundo!", "", "Two.", "", "", ""]
    assert all(one.start + one.seconds <= other.start + 1e-9 for one, other in pairwise(storyboard.beats))
    assert storyboard.beats[2].start == storyboard.timeline.cues[1].start


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_a_scenes_ids_can_name_files_and_hold_in_any_language_and_duration(name, thumbnail):
    whole, short = (thumbnail(name, **given) for given in ({}, {"lang": "pt", "duration": 5}))
    ids = [beat.id for beat in whole.scene.storyboard.beats]
    assert ids == [beat.id for beat in short.scene.storyboard.beats]
    assert len(set(ids)) == len(ids)
    assert all(re.fullmatch("[a-z0-9-]{1,64}", each) for each in ids)
    assert whole.notes == ()


@pytest.mark.parametrize(
    ("beat", "message"),
    [
        (Beat(to_step=11), "goes to step 11, but the run has steps 0 to 10"),
        (Beat(to_step=-1), "goes to step -1"),
        (Beat(to_step=2.5), "whole number"),
        (Beat(run=1), "numbered 0 to 0"),
        (Beat(page="frist"), "Did you mean 'first'"),
        (Beat(id="../a b"), "as in 'a-b'"),
        (Beat(id="one"), "two beats have the id 'one'"),
    ],
)
def test_a_beat_that_cannot_be_played_is_an_error(beat, message):
    with pytest.raises(GdvizError, match=message):
        compiled(Beat(id="one", page="first"), beat, pages=["first"])


@pytest.mark.parametrize(
    ("beat", "nearest"),
    [
        (Beat(reveal={"bal"}), ["ball"]),
        (Beat(hide={"Data"}), ["data"]),
        (Beat(say="pronto", reveal={"ball:0"}), []),
    ],
)
def test_what_looks_misspelt_gets_a_note_with_the_nearest_name(beat, nearest):
    assert re.findall("Did you mean '(.*?)'", " ".join(compiled(beat).script.notes)) == nearest


def test_a_users_scene_gets_its_notes(table):
    text = """from gdviz.kit import *
class Mine(DescentScene):
    def layout(self, story): return Layout(LossParabola)
    def script(self, story): yield Beat(reveal={"landscpe", "contours"})
"""
    notes = gdviz.render(table(text, name="mine.py"), **TINY).notes
    assert [note.rpartition(". ")[2] for note in notes] == ["Did you mean 'landscape'?"]


def test_a_beat_can_go_back_to_an_earlier_step():
    timeline = compiled(Beat(to_step=10), Beat(to_step=4)).timeline
    steps = [timeline.state_at(frame).steps[None] for frame in range(timeline.frame_count)]
    back = steps[steps.index(max(steps)) :]
    assert back == sorted(back, reverse=True)
    assert (back[-1], len(set(back)) > 10) == (4, True)


@pytest.mark.parametrize("fps", [1, 30])
@pytest.mark.parametrize("count", [1, 2, 7, 300, 1021, 36_000])
def test_stretches_hold_each_frame_once_and_none_is_long(count, fps):
    found = stretches(count, fps, range(0, count, 37))
    assert [frame for stretch in found for frame in stretch] == list(range(count))
    assert all(0 < len(stretch) <= 12 * fps for stretch in found)
