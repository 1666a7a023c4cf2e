"""Recording another library's training, and filming it."""

import random
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY, clips_of, decoded, panels_at, run_gdviz, untidiness
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

import gdviz
from gdviz import GdvizError
from gdviz.narration.notation import as_text
from gdviz.training.recording import Recording

SAMPLES = Path(__file__).parents[1] / "samples"
SMALL = {"size": "320x180", "fps": 5}
X, Y = (each[:120] for each in load_digits(return_X_y=True))
X = X / 16
CURVATURES, ONES, COUNTS = np.geomspace(0.05, 1, 12), np.ones(3), np.ones(3, int)


def trained(eta=0.9, steps=30, name="", curvatures=CURVATURES):
    """A bowl of twelve parameters, with every step's parameters."""
    weights, path = np.linspace(1, 2, len(curvatures)), []
    recorder = gdviz.Recorder(lambda: [weights], loss=lambda: curvatures @ weights**2 / 2, name=name)
    for _ in range(steps + 1):
        recorder.record()
        path.append(weights.copy())
        weights -= eta * curvatures * weights
    return recorder, weights, np.array(path)


def script(path, **given):
    passages = clips_of("landscape", path=path, **SMALL | given)[0].scene.storyboard.script.passages
    return {passage.id: (passage.beat.say.name, as_text(passage.phrase)) for passage in passages}


def test_the_slice_is_the_plane_of_the_first_two_principal_directions_about_the_end():
    recorder, _, path = trained()
    recording = recorder.recording()
    _, sizes, directions = np.linalg.svd(path - path[-1], full_matrices=False)
    places = (path - path[-1]) @ directions[:2].T
    signs = np.sign((places * recording.places).sum(axis=0))
    assert_allclose(recording.places, places * signs, atol=1e-5)
    assert recording.slice.share == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum())
    for corner, height in zip(recording.slice.window, recording.slice.heights[[0, -1], [0, -1]], strict=True):
        assert height == pytest.approx(
            CURVATURES @ (path[-1] + corner * signs @ directions[:2]) ** 2 / 2, rel=1e-4
        )


def test_the_path_is_drawn_at_its_true_loss_and_the_gap_is_told():
    recorder, _, path = trained(eta=1.9)
    (frames,) = clips_of("landscape", path=recorder, **SMALL)
    panel = next(each for each in panels_at(frames, -1) if type(each).__name__ == "LossSlice")
    trajectory, true = panel.stage.run_views[0].trajectory, path**2 @ CURVATURES / 2
    assert_allclose([trajectory.at(step)[2] for step in range(31)], true)
    assert trajectory.at(0.5)[2] == pytest.approx(true[:2].mean())
    assert "slice" in script(recorder)["the-slice"][1]
    assert script(recorder)["gap"][0] == "the-gap"


@pytest.mark.slow
def test_a_saved_file_is_enough_and_holds_no_pickle():
    trained()[0].save("run.npz")
    with np.load("run.npz", allow_pickle=False) as arrays:
        assert {arrays[name].dtype.kind for name in arrays} == {"f", "U"}
    done = run_gdviz("render", "landscape", "--path=run.npz", "--size=320x180", "--fps=2", "-o", "a.mp4")
    assert done.returncode == 0, done.stderr
    assert "recorded 30 steps: the loss went from" in done.stdout
    assert np.ptp(decoded("a.mp4"), axis=0).max() > 100


def test_format_version_1_opens():
    kept, again = Recording.load(SAMPLES / "training-v1.npz"), trained(name="plain")[0].recording()
    assert (kept.name, kept.parameters, kept.turned_nan) == ("plain", 12, False)
    assert_allclose(kept.places, again.places, atol=1e-5)
    assert_allclose(kept.slice.heights, again.slice.heights, rtol=1e-4)


@pytest.mark.parametrize(
    ("given", "line"),
    [
        ({"eta": 0.9, "steps": 10}, "training-still-falling"),
        ({"eta": 1.0, "steps": 40, "curvatures": np.ones(12)}, "training-levelled-off"),
        ({"eta": 2.3}, "training-rose"),
        ({"eta": 1e-5}, "training-hardly-fell"),
        ({"eta": 0}, "training-never-moved"),
        ({"eta": 1e4}, "training-turned-nan"),
        ({"eta": np.nan}, "training-turned-nan"),
    ],
)
def test_the_film_tells_how_the_training_ended(given, line):
    with np.errstate(all="ignore"):
        recorder = trained(**given)[0]
    (frames,) = clips_of("landscape", path=recorder, **SMALL)
    assert script(recorder)["ending"][0] == line
    assert [fault for own in frames.beats.values() for fault in untidiness(frames, own[-1])] == []
    assert all(frames.lines.values())


def test_a_loss_that_turns_nan_ends_the_path():
    weights, losses = np.ones(3), iter([3.0, 2.0, 1.0, np.nan])
    recorder = gdviz.Recorder(lambda: weights, loss=lambda: next(losses, 0.5))
    for step in range(6):
        weights[step % 3] -= 0.2
        recorder.record()
    assert recorder.losses == [3, 2, 1]
    assert "After step 2 " in script(recorder)["ending"][1]


def test_recorders_race_on_one_slice_and_saved_ones_by_their_losses(gdviz_command):
    racers = [trained(eta, name=name)[0] for eta, name in ((0.3, "slow $x$"), (1.5, "quick"))]
    assert {"the-slice", "ending-1", "ending-2"} <= script(racers).keys()
    assert "slow $x$" in script(racers)["run-1"][1]
    assert "the-slice" not in script([racers[0], trained(curvatures=3 * CURVATURES, eta=0.1)[0]])

    Path("private").mkdir()
    for racer, name in zip(racers, "ab", strict=True):
        racer.save(f"private/{name}.npz")
    tiny = [f"--{name}={value}" for name, value in TINY.items()]
    status, _, notes = gdviz_command(
        "render", "landscape", "--path=private/a.npz", "--path=private/b.npz", *tiny, "-o", "race.mp4"
    )
    assert (status, "by their losses alone" in notes) == (0, True)
    assert b"private" not in Path("race.mp4").read_bytes()
    assert gdviz_command("render", "race.mp4", "-o", "again.mp4")[0] == 0
    assert_array_equal(decoded("again.mp4"), decoded("race.mp4"))


@pytest.mark.parametrize("fails_after", [None, 0, 50])
def test_the_model_and_the_random_state_are_left_as_they_were(fails_after):
    weights, calls = np.ones((2, 3), np.float32), []

    def loss():
        calls.append((np.random.rand(), random.random()))
        if fails_after is not None and len(calls) > 3 + fails_after:
            raise KeyboardInterrupt
        return (weights**2).sum()

    recorder, states = (
        gdviz.Recorder(lambda: {"w": weights}, loss),
        (np.random.get_state()[1:3], random.getstate()),
    )
    for step in range(3):
        weights[:, step] *= 0.3
        recorder.record()
    before = weights.copy()
    try:
        recorder.save("run.npz")
    except KeyboardInterrupt:
        assert not Path("run.npz").exists()
    assert_array_equal(weights, before)
    assert_array_equal(np.random.get_state()[1], states[0][0])
    assert (np.random.get_state()[2], random.getstate()) == (states[0][1], states[1])


@pytest.mark.parametrize(
    "make",
    [
        lambda: MLPClassifier([8], learning_rate_init=0.02, random_state=0),
        lambda: SGDClassifier("log_loss", random_state=0),
    ],
)
def test_a_scikit_learn_estimator_trains_as_it_would_have(make, monkeypatch):
    monkeypatch.setattr("gdviz.training.slicing.GRID", 5)
    model, alone = make(), make()
    recorder, losses = gdviz.Recorder(model, loss=lambda: log_loss(Y, model.predict_proba(X))), []
    with pytest.raises(GdvizError, match="after its first partial_fit"):
        recorder.record()
    for step in range(8):
        for each in (model, alone):
            each.partial_fit(X, Y, classes=range(10))
        recorder.record()
        losses.append(log_loss(Y, alone.predict_proba(X)))
        if step == 4:
            recorder.save("halfway.npz")
    assert recorder.losses == losses
    assert np.ptp(recorder.recording().slice.heights) > 0


@pytest.mark.slow
def test_a_pytorch_module_trains_as_it_would_have_and_keeps_its_modes():
    import torch
    from torch import nn

    x, y = torch.tensor(X, dtype=torch.float32), torch.tensor(Y)

    def train(records):
        torch.manual_seed(0)
        model = nn.Sequential(nn.Linear(64, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(), nn.Linear(8, 10))
        model[2].eval()
        optimizer = torch.optim.Adam(model.parameters(), 0.02)

        def measure():
            torch.rand(1)
            return nn.functional.cross_entropy(model(x), y)

        recorder = gdviz.Recorder(model, loss=measure)
        for step in range(20):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(model(x), y)
            if records:
                recorder.record()
            if records and step == 10:
                recorder.save("halfway.npz")  # Between the two passes.
            loss.backward()
            optimizer.step()
        return model, recorder, torch.get_rng_state()

    (model, recorder, state), (alone, _, its_state) = train(True), train(False)
    clip = gdviz.render("landscape", path=recorder, output="run.mp4", **TINY)
    assert all(map(torch.equal, model.state_dict().values(), alone.state_dict().values()))
    assert torch.equal(state, its_state)
    assert [each.training for each in model.modules()] == [True, True, True, False, True, True]
    assert_array_equal(clip.traces[0].loss, recorder.losses)
    assert len(decoded(clip.path)) == 10


def test_past_the_limit_it_refuses_at_once_and_what_it_has_can_be_saved(monkeypatch):
    with pytest.raises(GdvizError, match=r"6,000,000 parameters.* 5,000,000"):
        gdviz.Recorder(np.zeros(6_000_000).view, loss=float)
    monkeypatch.setattr("gdviz.training.recorder.MOST_VALUES", 12 * 31)
    recorder = trained()[0]
    with pytest.raises(GdvizError, match="holds 31 steps"):
        recorder.record()
    recorder.save("run.npz")
    assert len(Recording.load(Path("run.npz")).losses) == 31


def test_memory_is_four_bytes_a_value_and_a_few_copies_of_the_model(monkeypatch):
    monkeypatch.setattr("gdviz.training.slicing.GRID", 3)
    weights = np.random.RandomState(0).rand(size := 1_000_000)
    tracemalloc.start()
    recorder = gdviz.Recorder(lambda: weights, loss=lambda: weights @ weights)
    for _ in range(20):
        weights **= 1.1
        recorder.record()
    recorder.recording()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (4 * 20 + 100) * size  # At the limits that is 900 MB.


@pytest.mark.parametrize(
    ("model", "loss", "message"),
    [
        (ONES.copy, float, "not copies"),
        (lambda: [ONES, 0.5], float, "plain numbers"),
        (lambda: COUNTS, float, "arrays of floats"),
        (np.ones(3), float, "a function that returns the arrays"),
        (lambda: ONES, 0.5, "Put lambda"),
        (lambda: ONES, lambda: np.ones(3), "one number"),
        (lambda: ONES, float, "two steps or more"),
    ],
)
def test_a_mistake_in_its_use_is_named(model, loss, message):
    def use():
        (recorder := gdviz.Recorder(model, loss=loss)).record()
        recorder.save("run.npz")

    with pytest.raises(GdvizError, match=message):
        use()


def test_the_wrong_file_for_a_scene_is_named(gdviz_command):
    trained()[0].save("run.npz")
    gdviz.descend(steps=3).save("trace.npz")
    Path("cut.npz").write_bytes(Path("run.npz").read_bytes()[:900])
    with zipfile.ZipFile("huge.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("losses.npy", bytes(101_000_000))
    np.savez("pickled.npz", header=np.array([{}], object))
    for arguments, message in {
        "bowl --path=run.npz": "scene landscape",
        "bowl --path=trace.npz --path=trace.npz": "give one path",
        "landscape --path=trace.npz": "is a trace",
        "landscape --path=cut.npz": "cut.npz is damaged",
        "landscape --path=pickled.npz": "pickled.npz is damaged",
        "landscape --path=huge.npz": "over 100 MB",
        "landscape --path=run.npz --data=ring": "--data has no effect",
    }.items():
        status, _, error = gdviz_command("script", *arguments.split())
        assert (status, message in error) == (2, True), error


def test_gdvizs_own_runs_race_on_one_slice():
    given = {"data": "ring", "hidden": 4, "optimizer": ["gd", "adam"], "eta": 0.1, "steps": 40}
    (frames,) = clips_of("landscape", **given, **SMALL)
    for run, own in zip(frames.scene.story.study.runs, frames.study.runs, strict=True):
        assert_array_equal(run.trace.loss, own.trace.loss)
    assert "Adam" in " ".join(as_text(each.phrase) for each in frames.scene.storyboard.script.passages)
    assert all(frames.lines.values())
