"""Cards and questions in a lesson, and what a build writes beside its video."""

import json
import re
from itertools import combinations
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import AWKWARD_TITLE, cues_in_file, decoded
from PIL import Image

from gdviz.export.companions import chapter_times
from gdviz.export.film import Chapter, Film
from gdviz.graphics.canvas import canvas_size, safe_area
from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import Bitmap, Label
from gdviz.lessons.asking import ask_for
from gdviz.lessons.card import marks_of

CARDS = r"""version = 1
[speech]
opening = "Hello."
[[scenes]]
card = "R$ 5 or R$ 6"
text = ["First.", "Second, after {steps} steps."]
formula = 'L = \frac{1}{n}\sum (y - \hat{y})^2'
image = "photo.png"
[[scenes]]
scene = "slope"
[[scenes]]
id = "sign"
math = true
question = 'Is $\theta^2$ positive?'
answer = "Mostly."
"""


@pytest.fixture
def cards(table):
    Image.new("RGB", (300, 200), "red").save("photo.png")
    return table(CARDS, name="cards.toml")


def test_cards_are_in_the_script_in_their_order(cards, gdviz_command):
    beats = json.loads(gdviz_command("script", cards, "--json")[1])["beats"]
    said = {beat["id"]: beat["speech"] for beat in beats if "slope" not in beat["id"]}
    assert list(said) == ["opening", "card-1", "01-title", "sign", "sign-answer"]
    assert (said["opening"], said["sign"], said["sign-answer"]) == (
        "Hello.",
        "Is theta squared positive?",
        "Mostly.",
    )
    assert "Second, after forty-three steps. L equals one over N" in said["card-1"]


def test_a_card_shows_its_image_and_a_question_waits_for_its_answer(cards, gdviz_command):
    build = ("build", cards, "--size", "320x180", "--fps", "5", "--duration", "1")
    assert gdviz_command(*build)[0] == 0
    frames, cues = decoded("renders/cards/cards.mp4"), cues_in_file("renders/cards/cards.vtt")
    assert cues[1][2].startswith("R$ 5 or R$ 6. First.")
    assert frames[round(5 * cues[1][0]) + 5, 80, 240] == pytest.approx([255, 0, 0], abs=6)
    (asked, answered, _), _ = cues[-2:]
    assert answered - asked > 4
    changed = np.flatnonzero(np.abs(frames[-1] - frames[round(5 * answered) - 2]).max(axis=(1, 2)) > 40)
    assert 85 < changed.min() < changed.max() < 115

    Image.new("RGB", (300, 200), "blue").save("photo.png")
    assert "kept 1 of 1" in gdviz_command(*build)[2]
    assert decoded("renders/cards/cards.mp4")[round(5 * cues[1][0]) + 5, 80, 240] == pytest.approx(
        [0, 0, 255], abs=6
    )


def assert_tidy(outline):
    canvas = Box(0, 0, *canvas_size(*outline.settings.pixels))
    for card in (card for cards in outline.cards for card in cards):
        marks = [mark for mark in marks_of(card, canvas) if isinstance(mark, Label | Bitmap)]
        assert all(safe_area(canvas).margin(mark.box) > -1 for mark in marks), card.id
        assert all(one.box.gap(other.box) > -1 for one, other in combinations(marks, 2)), card.id


@pytest.mark.parametrize("size", ["160x90", "90x160", "100x100"])
def test_cards_are_tidy_in_any_shape(size, cards):
    assert_tidy(ask_for(cards, {"size": size}, allow_code=False).outline(print))


@pytest.mark.parametrize(("name", "lang"), [("regression", "es"), ("intuition", "pt")])
def test_a_built_in_lesson_asks_two_questions_and_speaks_from_opening_to_summary(name, lang):
    outline = ask_for(name, {"size": "160x90", "lang": lang}, allow_code=False).outline(print)
    assert_tidy(outline)
    ids = list(outline.lines)
    assert (ids[0], ids[-1]) == ("opening", "summary")
    assert [each for each in ids if each.endswith("answer")] == ["question-1-answer", "question-2-answer"]
    assert all(outline.lines.values())
    assert [slide.id for slide in outline.slides] == ids


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('question = "Why?"', "a question needs an answer"),
        ('card = "A"\ntxet = "b"', "Did you mean 'text'"),
        ('image = "gone.png"', "cannot read"),
        ("formula = '\\frac{'", "cannot be set"),
        ('card = "A"\nid = "opening"', "two cards have the id 'opening'"),
        ('card = "A"\nid = "../a"', "an id should begin with a letter"),
        ('card = ""', "the card is empty"),
        (f"text = {['Words and words. ' * 23] * 6}", "does not fit the frame"),
        ('card = "A"\n[speech]\nopenning = "Hi."', "Did you mean 'opening'"),
    ],
)
def test_a_mistake_in_a_card_is_reported_before_anything_renders(entry, message, table, gdviz_command):
    table(f'version = 1\n[[scenes]]\nscene = "slope"\n[[scenes]]\n{entry}\n', name="l.toml")
    status, _, errors = gdviz_command("build", "l.toml")
    assert (status, message in errors, Path("renders").exists()) == (2, True, False)


@pytest.mark.slow
def test_a_build_writes_the_other_formats_a_bundle_and_a_package_for_youtube(table, gdviz_command):
    table("version = 1\n" + '[[scenes]]\nscene = "slope"\n' * 3, name="l.toml")
    flags = ["--size", "160x90", "--fps", "2", "--duration", "10", "--title", AWKWARD_TITLE]
    build = (
        "build",
        "l.toml",
        "--youtube",
        "--web",
        "--format",
        "gif",
        "--format",
        "webm",
        "--sheet",
        *flags,
    )
    status, output, _ = gdviz_command(*build)
    suffixes = "mp4 gif webm png phone.mp4 vtt thumbnail.png srt youtube.txt"
    suffixes += " poster.png poster.jpg phone.jpg description.txt snippet.html snippet.md"
    assert (status, output.split()[:15]) == (0, [f"renders/l/l.{suffix}" for suffix in suffixes.split()])
    video, other = decoded("renders/l/l.mp4"), decoded("renders/l/l.webm")
    assert np.abs(video - other).mean(axis=(1, 2, 3)).max() < 4
    assert decoded("renders/l/l.phone.mp4").shape == (len(video), 106, 90, 3)
    assert Image.open("renders/l/l.thumbnail.png").size == (1280, 720)

    description = Path("renders/l/l.youtube.txt").read_text("utf-8")
    times = [
        60 * int(minutes) + int(seconds)
        for minutes, seconds in re.findall(r"(?m)^(\d\d):(\d\d) ", description)
    ]
    with av.open("renders/l/l.mp4") as container:
        assert times == [int(chapter["start"] * chapter["time_base"]) for chapter in container.chapters()]
    assert not re.search("[<>]", description)
    assert Path("renders/l/l.srt").read_text("utf-8").startswith("1\n00:00:00,300 --> ")
    assert [cue[:2] for cue in cues_in_file("renders/l/l.srt")] == [
        cue[:2] for cue in cues_in_file("renders/l/l.vtt")
    ]

    Path("renders/l/l.youtube.txt").write_text("My own words.")
    assert "as l.youtube-kept.txt" in gdviz_command(*build, "--lang", "pt")[2]
    assert [path.read_text("utf-8") for path in Path("renders/l").glob("*-kept*")] == ["My own words."]


@pytest.mark.parametrize(
    ("edges", "times"),
    [([0, 4, 20, 25, 40, 50], [(0, "1"), (25, "3"), (40, "4")]), ([0, 20, 40], []), ([0, 20, 40, 49], [])],
)
def test_chapter_times_follow_youtubes_rules(edges, times):
    chapters = [
        Chapter(range(start, edges[number + 1]), str(number)) for number, start in enumerate(edges[:-1])
    ]
    assert chapter_times(Film((16, 16), 1, None, [range(edges[-1])], chapters=chapters)) == times


def test_a_size_that_cannot_be_met_leaves_the_earlier_video(table, gdviz_command):
    table('version = 1\n[[scenes]]\nscene = "slope"\n', name="l.toml")
    build, video = (
        ("build", "l.toml", "--size", "160x90", "--fps", "2", "--duration", "10"),
        Path("renders/l/l.mp4"),
    )
    assert gdviz_command(*build)[0] == 0
    limit = video.stat().st_size - 1000
    assert gdviz_command(*build, "--max-size", limit)[0] == 0
    smaller = video.read_bytes()
    assert len(smaller) <= limit
    assert gdviz_command(*build, "--max-size", "2KB")[0] == 2
    assert video.read_bytes() == smaller
