"""A render draws only what has changed, and gives the frames that a clean one gives."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import decoded, write_tone
from talk import slides_in

from gdviz.api.clips import make_clip
from gdviz.cache import cache_of_frames
from gdviz.lessons.building import build_lesson
from gdviz.lessons.scripts import script_of
from gdviz.lessons.talks import write_talk

SMALL = {"size": "192x108", "fps": 3}
LESSON = 'version = 1\n[[scenes]]\nscene = "parabola"\n{}\n[[scenes]]\nscene = "bowl"\n{}\n'


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GDVIZ_CACHE_MB", "100")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


class Counter:
    frames = 0

    def __call__(self, done, total):
        self.frames += 1


def rendered(target, output="a.mp4", **given):
    """The clip's frames, and how many were drawn."""
    make_clip(target, SMALL | given, output, advance=(drawn := Counter()))
    return decoded(output), drawn.frames


def clean(monkeypatch, make, *arguments, **given):
    with monkeypatch.context() as patch:
        patch.setenv("GDVIZ_CACHE_MB", "0")
        return make(*arguments, **given)


@pytest.mark.exhaustive
@pytest.mark.parametrize("scene", ["parabola", "bowl", "overshoot", "logistic", "plane", "race"])
def test_after_any_edit_the_frames_are_those_of_a_clean_render(scene, monkeypatch, table):
    chance, entries = random.Random(scene), {}
    ids = [entry.id for entry in script_of(scene, {}, print, allow_code=False)[0].entries]

    def words():
        return " ".join(chance.choices(["down", "the loss", "{loss}", "a step"], k=chance.randint(1, 22)))

    edits = [
        lambda: {f"beats.{chance.choice(ids)}.say": f'"{words()}"'},
        lambda: {f"beats.{chance.choice(ids)}.longer": chance.uniform(0, 2)},
        lambda: {f"beats.{chance.choice(ids)}.skip": "true"},
        lambda: {"steps": chance.randint(8, 12)},
        lambda: chance.choice([{"title": '"Week 3"'}, {"lang": '"es"'}, {"symbol": '"w"'}]),
        lambda: {"hide-panels": '["numbers"]'},
    ]
    for edit in [dict, *chance.sample(edits, 5)]:
        entries |= edit()
        lines = "".join(f"{key} = {value}\n" for key, value in entries.items())
        recipe = table(f'version = 1\nscene = "{scene}"\n{lines}', name="r.toml")
        assert np.array_equal(rendered(recipe)[0], clean(monkeypatch, rendered, recipe, "b.mp4")[0]), lines


def test_a_changed_table_theme_or_language_file_is_drawn_again(table, houses, gdviz_command):
    theme = Path(table('version = 1\n[colors]\ntext = "#ffffff"\n', name="look.toml"))
    gdviz_command("new", "own", "--from", "pt")
    given = {"data": houses, "theme": "look.toml", "lang": "own.po", "duration": 2}
    assert [rendered("plane", **given)[1] for _ in range(2)] == [6, 0]
    for path, old, new in (
        (houses, "price", "cost"),
        (theme, "#ffffff", "#ffff00"),
        ("own.po", "passo", "etapa"),
    ):
        Path(path).write_text(Path(path).read_text("utf-8").replace(old, new), "utf-8")
        assert rendered("plane", **given)[1] == 6


@pytest.mark.slow
@pytest.mark.parametrize("scene", ["parabola", "bowl"])
def test_a_longer_caption_costs_its_own_beat_in_another_process_too(scene, table):
    recipe = f'version = 1\nscene = "{scene}"\nsize = "192x108"\nfps = 3\n'
    subprocess.run([sys.executable, "-m", "gdviz", "render", table(recipe, name="r.toml")], check=True)
    frames, drawn = rendered(table(recipe + f'beats.descent.say = "{"Down it goes. " * 6}"', name="r.toml"))
    assert 0 < drawn < len(frames) / 6


@pytest.mark.slow
def test_a_longer_recording_costs_its_own_beat(monkeypatch):
    for entry in script_of("parabola", {"recordings": "voice"}, print, allow_code=False)[0].entries:
        write_tone(f"voice/{entry.id}.wav", 2, pitch=300 + 20 * len(entry.speech) % 500)
    rendered("parabola", recordings="voice")
    write_tone("voice/guess.wav", 6.3)
    frames, drawn = rendered("parabola", recordings="voice")
    assert 0 < drawn < len(frames) / 5
    assert np.array_equal(frames, clean(monkeypatch, rendered, "parabola", "b.mp4", recordings="voice")[0])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["video", "slides"])
def test_a_lesson_and_its_slides_redo_one_beat(kind, monkeypatch, table):
    def made(name):
        drawn = Counter()
        if kind == "video":
            paths = build_lesson("l.toml", SMALL, name, print, drawn)[0][:1]
        else:
            page, folder = write_talk("l.toml", SMALL, f"{name}.html", print, drawn)[0]
            paths = [folder / f"{slide['id']}.{end}" for slide in slides_in(page) for end in ("mp4", "png")]
        return np.concatenate(list(map(decoded, paths))), drawn.frames

    table(LESSON.format("", ""), name="l.toml")
    _, first = made("one")
    table(LESSON.format("", 'beats.descent.say = "Down."'), name="l.toml")
    frames, drawn = made("one")
    assert 0 < drawn < first / 10
    assert np.array_equal(frames, clean(monkeypatch, made, "two")[0])


def test_a_damaged_entry_is_made_again():
    first, _ = rendered("parabola")
    one, two, three, four, *_ = entries = sorted(cache_of_frames().folder.iterdir())
    contents = [path.read_bytes() for path in entries]
    one.write_bytes(b"")
    two.write_bytes(contents[1][:100] + bytes([contents[1][100] ^ 1]) + contents[1][101:])
    three.write_bytes(contents[3])
    four.unlink()
    assert np.array_equal(rendered("parabola")[0], first)
    assert [path.read_bytes() for path in entries] == contents


def test_the_cache_is_bounded_private_and_may_be_missing(monkeypatch, tmp_path):
    monkeypatch.setenv("GDVIZ_CACHE_MB", "1")
    cache = cache_of_frames()
    for age in range(3):
        cache.write(age, bytes(450_000))
        os.utime(cache.path(age), (0, time.time() - 100 * age))
    first, _ = rendered("parabola", duration=2)
    assert [cache.read(age) is not None for age in range(3)] == [True, True, False]
    assert sys.platform == "win32" or cache.folder.stat().st_mode & 0o077 == 0
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a.mp4"))
    assert np.array_equal(rendered("parabola", "b.mp4", duration=2)[0], first)


@pytest.mark.slow
def test_it_survives_a_kill_and_two_renders_at_once(monkeypatch):
    def start(name):
        flags = f"render bowl --size 192x108 --fps 3 -o {name}/a.mp4"
        return subprocess.Popen([sys.executable, "-m", "gdviz", *flags.split()])

    with start("killed") as process:
        while process.poll() is None and not any(cache_of_frames().folder.glob("*.frames")):
            time.sleep(0.005)
        process.kill()
    with start("one") as one, start("two") as two:
        assert (one.wait(), two.wait()) == (0, 0)
    wanted, _ = clean(monkeypatch, rendered, "bowl")
    assert all(np.array_equal(decoded(f"{name}/a.mp4"), wanted) for name in ("one", "two"))
