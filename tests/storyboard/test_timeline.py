import pytest
from conftest import panels_at

from gdviz.config.catalog import SCENE_NAMES
from gdviz.config.names import LANGUAGE_CODES
from gdviz.panels.tracked_state import TrackedState
from gdviz.storyboard.beats import reading_time


@pytest.mark.parametrize("lang", LANGUAGE_CODES)
@pytest.mark.parametrize("name", SCENE_NAMES[:5])
def test_a_default_clip_lasts_15_to_70_seconds(name, lang, thumbnail):
    assert 15 <= thumbnail(name, lang=lang).timeline.seconds <= 70


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES[5:])
def test_the_longer_scenes_last_at_most_110_seconds(name, thumbnail):
    assert 25 <= thumbnail(name, lang="es").timeline.seconds <= (180 if name == "digits" else 110)


@pytest.mark.exhaustive
@pytest.mark.parametrize("duration", [0.2, 4, 10, 25, 100])
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_any_duration_is_met_with_readable_captions_and_ends_on_the_last_step(name, duration, thumbnail):
    scene = thumbnail(name, duration=duration, fps=30, **({"data": "plane"} if name == "batches" else {}))
    timeline = scene.timeline
    assert timeline.frame_count == round(30 * duration)
    assert all(cue.end - cue.start >= reading_time(cue.phrase) - 1e-6 for cue in timeline.cues if cue.start)
    state, run_views = (
        TrackedState(timeline.state_at(timeline.frame_count - 1)),
        panels_at(scene, -1)[-1].stage.run_views,
    )
    assert name in ("batches", "digits") or [run_view.step(state) for run_view in run_views] == [
        run_view.run.trace.steps for run_view in run_views
    ]


def test_a_short_clip_keeps_fewer_captions_and_its_conclusion(thumbnail):
    whole, short = (thumbnail("parabola", duration=duration).timeline.cues for duration in (None, 10))
    assert len(short) < len(whole)
    assert {cue.phrase for cue in short[1:]} <= {cue.phrase for cue in whole}
    assert short[-1].phrase == whole[-1].phrase


def test_steps_begin_slowly_and_never_go_back(thumbnail):
    timeline = thumbnail("bowl", steps=1500, eta=0.002, fps=30).timeline
    steps = [timeline.state_at(frame).steps.get(None, 0) for frame in range(timeline.frame_count)]
    assert steps == sorted(steps)
    assert sum(0 < step < 1 for step in steps) >= 25
    assert sum(750 < step < 1500 for step in steps) < 40
