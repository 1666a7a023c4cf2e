"""Cameras, shots, things that travel, formulas that are written, predictions and shorts."""

import re

import numpy as np
import pytest
from conftest import decoded, labels, panels_at, untidiness
from numpy.testing import assert_allclose

import gdviz
from gdviz import GdvizError
from gdviz.config.catalog import SCENE_NAMES
from gdviz.graphics.canvas import LARGE
from gdviz.graphics.marks import Fill, Shape, Stroke, Within
from gdviz.narration.notation import as_text
from gdviz.panels.fit.predicting import points_of
from gdviz.panels.tracked_state import TrackedState


def small(thumbnail, name, **given):
    return thumbnail(name, **given, **({"data": "plane"} if name == "batches" else {}))


def beat_that(frames, test):
    return next(timed for timed in frames.scene.storyboard.beats if test(timed.beat))


def frame_in(frames, timed, share):
    return frames.timeline.frame_at(timed.start + share * timed.seconds)


def marks_at(frames, frame):
    marks = [mark for panel in panels_at(frames, frame) for mark in panel.marks]
    return [inner for mark in marks for inner in (mark.marks if isinstance(mark, Within) else [mark])]


def said(frames):
    return [as_text(passage.phrase) for passage in frames.scene.storyboard.script.passages]


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_nothing_jumps_and_no_text_collides_through_a_move(name, thumbnail):
    """A jump would come where a beat begins or ends, or where one way of drawing hands over to another."""
    frames = small(thumbnail, name, size="192x108")
    timeline, beats = frames.timeline, frames.scene.storyboard.beats
    moves = [timed for timed in beats if timed.beat.moves_the_view]
    times = {timed.start for timed in beats[1:]} | {page.start + 1.1 for page in timeline.pages[1:]}
    times |= {timed.start + share * timed.seconds for timed in moves for share in (0.46, 0.5, 1)}
    for time in sorted(times):
        first, last = (timeline.frame_at(time + shift) for shift in (-1e-4, 1e-4))
        before, after = (frames.draw(frame)[0][..., :3].astype(int) for frame in (first, last))
        # Digits may change: at most four lines of them, where two steps are worked side by side.
        assert (time, (np.abs(after - before).max(axis=2) > 24).mean() < 0.016) == (time, True)
    for frame in (frame_in(frames, timed, share) for timed in moves for share in (0.1, 0.3, 0.7, 0.9)):
        assert (frame, list(untidiness(frames, frame))) == (frame, [])


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_a_scene_is_short_and_never_fades_to_an_empty_frame(name, thumbnail):
    frames = small(thumbnail, name, size="192x108")
    assert 20 <= frames.seconds <= (70 if name in SCENE_NAMES[:5] else 180 if name == "digits" else 110)
    for page in frames.timeline.pages[1:]:
        for time in page.start + np.array([0, 0.3, 0.55]):
            assert np.ptp(frames.draw(frames.timeline.frame_at(time))[0][20:, :, 2]) > 30


def test_the_gradient_lies_on_the_floor_and_points_against_the_recorded_one(thumbnail):
    frames = thumbnail("bowl")
    frame = frame_in(frames, beat_that(frames, lambda beat: "downhill" in beat.reveal), 1)
    bowl, state = panels_at(frames, frame)[1], TrackedState(frames.timeline.state_at(frame))
    shaft = next(m for m in bowl.marks if isinstance(m, Stroke) and m.role == "gradient").lines[0]
    trace = bowl.run.trace
    on_the_floor = bowl.axes.world(np.column_stack([trace.position[:2], trace.loss[:2]])) * (1, 1, 0)
    start, landing = bowl.view(state).project(on_the_floor)
    assert_allclose(shaft[0], start)
    assert_allclose(*(way / np.hypot(*way) for way in (shaft[1] - shaft[0], landing - start)), atol=1e-6)


@pytest.mark.parametrize(("unit", "is_noted"), [(1, False), (200, True)])
def test_from_above_the_axes_have_one_scale_or_the_frame_says_so(unit, is_noted, thumbnail):
    x = np.random.default_rng(0).normal(size=(30, 2)) * (1, unit)
    frames = thumbnail("bowl", data=(x, x @ (2, 1 / unit) + np.sin(range(30))), scale="none")
    end = frames.moves["conclusion"][-1]
    bowl, state = panels_at(frames, end)[1], TrackedState(frames.timeline.state_at(end))
    origin, *ends = (bowl.place_of_position(np.array(at), state) for at in ((0, 0), (1, 0), (0, 1)))
    (right, _), (_, down) = np.subtract(ends, origin)
    assert right > 0 > down
    assert (right != pytest.approx(-down, rel=0.06)) == is_noted
    assert any("scales differ" in str(mark.text) for _, mark in labels(frames, end)) == is_noted


def test_the_camera_closes_in_on_a_quiet_end_and_draws_back_from_an_escape(thumbnail):
    def widths(name):
        frames = thumbnail(name, eta=0.24 if name == "overshoot" else "good")
        steps = beat_that(frames, lambda beat: beat.to_step)
        for frame in (frame_in(frames, steps, 0), frames.frame_count - 1):
            curve = next(panel for panel in panels_at(frames, frame) if panel.subject == "loss")
            scale = curve.axes_at(TrackedState(frames.timeline.state_at(frame))).x
            yield scale.high - scale.low

    (wide, close), (near, far) = widths("parabola"), widths("overshoot")
    assert (wide > 4 * close, far > 1.3 * near) == (True, True)


def test_the_squared_residuals_travel_to_the_ball(thumbnail):
    frames = thumbnail("parabola")
    travel = beat_that(frames, lambda beat: beat.travel)
    *_, lines = (m for m in marks_at(frames, frame_in(frames, travel, 0.86)) if isinstance(m, Stroke))
    curve = panels_at(frames, frame_in(frames, travel, 1))[2]
    ball = curve.axes.place(curve.run.trace.position[0, 0], curve.run.trace.loss[0])
    assert lines.role == "residual"
    assert_allclose([line.mean(axis=0) for line in lines.lines], [ball] * 3, atol=1)


def test_manim_turns_the_rules_symbols_into_numbers_that_add_up(thumbnail):
    frames = thumbnail("parabola", eta=0.02, start=-3)
    worked = beat_that(frames, lambda beat: "worked" in beat.reveal)
    assert sum(isinstance(mark, Shape) for mark in marks_at(frames, frame_in(frames, worked, 0.4))) > 15
    seen = " ".join(str(mark.text) for _, mark in labels(frames, frame_in(frames, worked, 1)))
    numbers = re.search(r"= (\S+) − (\S+) × \((\S+)\) = (\S+)", seen).groups()
    theta, eta, slope, new = (float(number.replace("−", "-")) for number in numbers)
    assert (theta, eta, new) == (-3, 0.02, pytest.approx(theta - eta * slope, abs=1e-3))


def test_the_squares_are_squares_and_the_losss_is_their_mean(thumbnail):
    frames = thumbnail("losses")
    marks = marks_at(frames, frame_in(frames, beat_that(frames, lambda beat: "mean" in beat.reveal), 1))
    *sides, mean = (np.ptp(mark.outlines[0], axis=0) for mark in marks if isinstance(mark, Fill))
    assert_allclose(*np.transpose([*sides, mean]))
    assert (len(sides), mean.prod()) == (3, pytest.approx(np.prod(sides, axis=1).mean()))


def test_overshoot_adds_a_zigzag_only_when_no_eta_is_given(thumbnail):
    verdicts = [run.trace.verdict for run in thumbnail("overshoot").scene.story_of("zigzag").study.runs]
    assert verdicts == ["diverging", "at-minimum"]
    assert list(thumbnail("overshoot", eta=0.3).scene.layouts) == [""]


@pytest.mark.parametrize(("new", "warns"), [(1800, False), (4000, True), (None, False)])
def test_a_prediction_is_that_of_the_last_step(new, warns, houses, thumbnail):
    frames = thumbnail("plane", data=houses, predict=new)
    caption = said(frames)[-2].replace(",", "")
    x, y = map(float, re.search(r"rea = (\d+).*price = (\d+)", caption).groups())
    assert y == round(frames.study.runs[0].trace.theta[-1] @ (1, x), -3)
    assert (x == new if new else x not in (1000, 1500, 2000, 2500), "outside the data" in caption) == (
        True,
        warns,
    )
    assert rf"\hat{{y}} = {y:,.0f}" in [str(mark.text) for _, mark in labels(frames)]


def test_a_run_that_diverges_predicts_only_when_it_is_told_to(thumbnail):
    assert "we predict y =" not in " ".join(said(thumbnail("plane", eta="diverging")))
    *_, prediction, warning = said(thumbnail("bowl-and-fit", eta="diverging", predict="1,1"))
    assert ("we predict y =" in prediction, "no better than guessing" in warning) == (True, True)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("plane", {"predict": 1}, "a number for each feature"),
        ("plane", {"predict": "1e9,0"}, "too far from the data"),
        ("bowl", {"predict": "1,1"}, "no effect on bowl"),
        ("bowl", {"short": True, "size": "320x180"}, "vertical"),
        ("bowl", {"short": True, "size": "90x160", "duration": 70}, "59 seconds"),
    ],
)
def test_what_cannot_be_filmed_is_refused(name, given, message, thumbnail):
    with pytest.raises(GdvizError, match=message):
        thumbnail(name, **given)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_a_short_is_under_a_minute_and_opens_on_the_action(name, thumbnail):
    frames = small(thumbnail, name, short=True, size="108x192")
    first, later = (frames.draw(frame)[0][30:, :, :3].astype(int) for frame in (0, 10))
    assert frames.seconds < 60
    assert (np.ptp(first[..., 0]) > 100, np.abs(later - first).max() > 60) == (True, True)
    assert [fault for frame in frames.telling_frames(6) for fault in untidiness(frames, frame)] == []


def test_a_short_is_upright_also_when_it_is_made_from_a_wide_clip():
    wide = gdviz.render("parabola", size="160x90", fps=1, duration=2)
    wide.recipe.write_text(
        wide.recipe.read_text("utf-8").replace('size = "160x90"', "").replace("size = [160, 90]", ""), "utf-8"
    )
    assert decoded(gdviz.render(wide.recipe, short=True, output="short.mp4").path).shape[1:3] == (1920, 1080)


@pytest.mark.parametrize(("name", "beat", "step"), [("overshoot", "first-step", 1), ("parabola", "rule", 3)])
def test_at_rest_the_working_is_that_of_the_step_just_taken(name, beat, step, thumbnail):
    frames = thumbnail(name, fps=30)
    shown = [str(mark.text) for _, mark in labels(frames, frames.moves[beat][-1])]
    assert f"step {step}" in shown
    assert f"{frames.study.runs[0].trace.position[step, 0]:.3f}".replace("-", "−") in shown


@pytest.mark.parametrize("given", [{}, {"data": "hours.csv"}])
def test_a_predicted_value_is_not_crossed_by_the_fit(given, thumbnail, table):
    table("hours,failed\n1,1\n2.5,1\n3,1\n4,0\n4.5,1\n5.5,1\n6,0\n7.5,0\n9,0\n10.5,0\n", name="hours.csv")
    ((panel, value),) = (
        (panel, mark)
        for panel, mark in labels(thumbnail("logistic", **given))
        if mark.halo and "= 0." in str(mark.text) and mark.text.size == LARGE
    )
    (inside,) = (mark for mark in panel.marks if isinstance(mark, Within))
    assert not value.box.holds(points_of(inside.marks)).any()
