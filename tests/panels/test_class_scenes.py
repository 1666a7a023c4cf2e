"""The scenes `softmax` and `digits`: what they say and show is what the model does."""

import json
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from conftest import clips_of, labels, panels_at, untidiness
from numpy.testing import assert_allclose

from gdviz.graphics.marks import Bitmap
from gdviz.narration.notation import as_text

SMALL = {"size": "320x180", "fps": 5}
DIGITS = pd.read_csv(files("gdviz.data") / "digits.csv")


def said(frames):
    return {
        passage.id: (passage.beat.say.name, as_text(passage.phrase))
        for passage in frames.scene.storyboard.script.passages
    }


def texts_at(frames, beat, panel):
    found = labels(frames, frames.beats[beat][-1])
    return [str(mark.text) for owner, mark in found if type(owner).__name__ == panel]


def number(text):
    return float(text.lstrip("<>").rstrip("%").replace("−", "-").replace(",", ""))


def blobs(count, features=2, rows=15, spread=0.35):
    random, angles = np.random.RandomState(count), 2 * np.pi * np.arange(count) / count
    centres = count / 2 * np.resize([np.cos(angles), np.sin(angles)], (features, count)).T
    x = np.repeat(centres, rows, axis=0) + random.normal(0, spread, (count * rows, features))
    names = np.repeat([f"variety {letter}" for letter in "ABCDEFGHIJKL"[:count]], rows)
    return {f"size {index + 1}": column.round(2) for index, column in enumerate(x.T)} | {"kind": names}


@pytest.fixture(scope="module")
def digits():
    return clips_of("digits", **SMALL)[0]


def test_softmaxs_table_can_be_checked_with_a_calculator():
    (frames,) = clips_of("softmax", **SMALL)
    for beat in ("price", "example-again"):
        cells = [text for text in texts_at(frames, beat, "ClassScores") if text[-1] in "0123456789%"]
        scores, powers, shares = np.reshape(list(map(number, cells[:9])), (3, 3)).T
        assert_allclose(powers, np.exp(scores), rtol=0.01, atol=0.006)
        assert_allclose(shares, 100 * np.exp(scores) / np.exp(scores).sum(), atol=0.3)
        assert number(cells[9]) == pytest.approx(powers.sum(), abs=0.02)


def test_the_confusion_matrix_counts_the_models_answers_on_the_validation_set():
    (frames,) = clips_of("softmax", data=(table := blobs(4, spread=0.9, rows=40)), validation=0.4, **SMALL)
    trace = frames.study.runs[0].trace
    rows = pd.DataFrame(table).iloc[list(trace.held_out)]
    answers = (
        np.column_stack([np.ones(len(rows)), rows.iloc[:, :2]]) @ trace.theta[-1].reshape(4, 3).T
    ).argmax(1)
    expected = np.zeros((4, 4), int)
    np.add.at(expected, (np.searchsorted(trace.classes, rows["kind"]), answers), 1)
    assert [
        int(text) for text in texts_at(frames, "diagonal", "ConfusionMatrix") if text.isdigit()
    ] == expected.ravel().tolist()
    assert f"{expected.trace()} of {len(rows)}" in said(frames)["diagonal"][1]


@pytest.mark.parametrize(
    ("scene", "given", "cause"),
    [
        ("softmax", {"eta": 5, "scale": "none", "steps": 60}, "steps-too-long"),
        ("softmax", {"eta": 0.001, "scale": "standard", "steps": 30}, "steps-too-short"),
        ("softmax", {"l2": 100, "scale": "standard"}, "crushed"),
        (
            "softmax",
            {"model": "network", "hidden": 2, "start": [0] * 15, "eta": 0.5, "scale": "standard"},
            "identical-units",
        ),
        ("digits", {"data": DIGITS[:300], "eta": 0.001, "steps": 25}, "steps-too-short"),
    ],
)
def test_a_failure_is_told_and_nothing_is_concluded(scene, given, cause):
    script = said(clips_of(scene, **given, **SMALL)[0])
    assert script["failure"][0] == cause
    assert not {"predict", "templates"} & script.keys()


@pytest.mark.exhaustive
@pytest.mark.parametrize("size", ["640x360", "360x640", "400x400"])
@pytest.mark.parametrize(
    ("scene", "given"),
    [
        ("softmax", {"data": blobs(12), "lang": "pt"}),
        ("softmax", {"data": blobs(5, features=1), "lang": "es", "validation": 0.3}),
        ("softmax", {"data": blobs(4, features=5), "model": "network"}),
        (
            "digits",
            {
                "data": DIGITS[:400].assign(digit=lambda table: "número " + table["digit"].astype(str)),
                "lang": "es",
            },
        ),
    ],
    ids=["twelve", "one feature", "five features", "named images"],
)
def test_every_resting_frame_is_tidy(scene, given, size):
    (frames,) = clips_of(scene, **given, size=size, fps=5)
    assert [
        (name, fault) for name, own in frames.beats.items() for fault in untidiness(frames, own[-1])
    ] == []


def test_both_models_read_over_95_percent_of_the_images_that_they_never_saw(digits):
    for page in ("linear", "network"):
        trace = digits.scene.story_of(page).run.trace
        assert trace.validation_accuracy[-1] >= 0.95
        assert set(trace.rows_used(0)).isdisjoint(trace.held_out)


def test_the_weights_sharpen_from_blank_into_the_digits(digits):
    def tiles(frame):
        panel = next(each for each in panels_at(digits, frame) if type(each).__name__ == "WeightImages")
        pixels = np.array([mark.pixels for mark in panel.marks if isinstance(mark, Bitmap)], float)
        return (pixels[..., 0] - pixels[..., 2]).reshape(10, 64)  # Amber is positive, and cyan negative.

    frames = digits.beats["sharpening"]
    contrasts = [
        tiles(frame).std() for frame in (digits.beats["descent"][-1], frames[len(frames) // 3], frames[-1])
    ]
    assert 0 == contrasts[0] < contrasts[1] < contrasts[2]
    traits = (DIGITS.groupby("digit").mean() - DIGITS.drop(columns="digit").mean()).to_numpy()
    assert np.corrcoef(tiles(frames[-1]), traits)[:10, 10:].argmax(axis=1).tolist() == list(range(10))


def test_the_wrong_answers_are_wrong_and_from_the_validation_set(digits):
    story = digits.scene.story_of("answers")
    trace, unseen = story.run.trace, DIGITS.iloc[list(story.run.trace.held_out)].to_numpy()
    answers = trace.forward(-1, unseen[:, :64]).sums[-1].argmax(axis=1)
    mistakes = {(answer, true) for answer, true in zip(answers, unseen[:, 64], strict=True) if answer != true}
    texts = texts_at(digits, "wrong", "WrongAnswers")
    shown = {(int(answer[0]), int(true[-1])) for answer, true in zip(texts[::2], texts[1::2], strict=True)}
    assert len(shown) >= 5
    assert shown <= mistakes


@pytest.mark.slow
@pytest.mark.parametrize("form", ["label first", "numbered rows", "no header", "two classes"])
def test_digits_takes_any_table_of_square_images(form):
    table = DIGITS[:150] if form != "two classes" else DIGITS[DIGITS["digit"] < 2][:150]
    saved = table[["digit", *table.columns[:-1]]] if form == "label first" else table
    saved.to_csv("own.csv", index=form == "numbered rows", header=form != "no header")
    data = clips_of("digits", data="own.csv", validation=0, **SMALL)[0].study.problem.data
    assert (data.x == table.to_numpy()[:, :64]).all()
    assert (data.y == table["digit"]).all()


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "pt", "es"])
def test_the_lesson_goes_from_pixels_to_unseen_digits_with_its_credit(lang, gdviz_command):
    status, output, notes = gdviz_command("script", "digits", "--lang", lang, "--json")
    ids = [beat["id"] for beat in json.loads(output)["beats"]]
    wanted = [
        "01-digits-pixels",
        "01-digits-softmax",
        "02-digits-sharpening",
        "03-digits-confusion",
        "03-digits-wrong",
    ]
    assert (status, [each for each in ids if each in wanted]) == (0, wanted)
    assert "Alpaydin" in notes
