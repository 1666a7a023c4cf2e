"""The teacher's own voice. Tones stand for it, because their times can be measured exactly."""

import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import cues_in_file, decoded, heard, sounding, write_tone
from pyloudnorm import Meter

import gdviz
from gdviz import GdvizError
from gdviz.speech.recordings import check_recordings
from gdviz.speech.sound import RATE, levelled, read_sound

SMALL = ("--size", "160x90", "--fps", "10")
SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def record(gdviz_command):
    def record(*command, seconds=lambda number: 1 + number % 3):
        status, output, _ = gdviz_command("script", *command, "--json", "--recordings", "voz")
        assert status == 0
        ids = [beat["id"] for beat in json.loads(output)["beats"]]
        for number, name in enumerate(ids):
            suffix, level = (".wav", ".MP3", ".m4a")[number % 3], (0.01, 0.9)[number % 2]
            write_tone(
                f"voz/{name}{suffix}", seconds(number), level=level, layout=("mono", "stereo")[number % 2]
            )
        return ids

    return record


def test_the_picture_is_timed_to_recordings_in_any_format(record, gdviz_command):
    ids = record("parabola", seconds=lambda number: 9 if number == 1 else 2)
    status, output, _ = gdviz_command(
        "render", "parabola", "--recordings", "voz", "--format", "mp4", "--format", "webm", *SMALL
    )
    assert (status, output.split()[2]) == (0, "renders/parabola.vtt")
    for kind, codec in (("mp4", "aac"), ("webm", "opus")):
        with av.open(path := f"renders/parabola.{kind}") as container:
            assert container.streams.audio[0].codec_context.codec.canonical_name == codec
        sound, pictures = heard(path), decoded(path)
        spans = sounding(sound)
        assert [round(end - start) for start, end in spans] == [2, 9, *[2] * (len(ids) - 2)]
        assert len(sound) / RATE == pytest.approx(len(pictures) / 10, abs=0.05)
        assert Meter(RATE).integrated_loudness(sound) == pytest.approx(-16, abs=0.6)
        assert np.abs(sound).max() < 0.95
        # Each line begins just after its caption has taken the place of the last.
        captions = pictures[:, :8].max(axis=(1, 2, 3))
        for start, end in spans[1:]:
            assert (
                captions[round(10 * start) - 4 : round(10 * start)].min()
                < 0.5 * captions[round(10 * end) - 3]
            )
        starts = [start for start, _, _ in cues_in_file("renders/parabola.vtt")]
        assert all(min(abs(start - cue) for cue in starts) < 0.1 for start, _ in spans)


@pytest.mark.slow
def test_a_ten_minute_lesson_ends_in_step(record, gdviz_command, table):
    scenes = '[[scenes]]\nscene = "parabola"\nbeats.rule.longer = 110\n'
    scenes += '[[scenes]]\nquestion = "Why?"\nanswer = "So."\nlonger = 50\n'
    table(f'version = 1\n[settings]\nsize = "48x32"\nfps = 1\n{scenes * 3}', name="long.toml")
    ids = record("long.toml", seconds=lambda number: 1.37)
    assert len(set(ids)) == len(ids)
    assert gdviz_command("build", "long.toml", "--recordings", "voz")[0] == 0
    with av.open("renders/long/long.mp4") as container:
        seconds, chapter = container.streams.video[0].frames, container.chapters()[-1]
    sound = heard("renders/long/long.mp4")
    spans, alone = sounding(sound), heard("renders/long/03-parabola.mp4")
    assert (len(spans), seconds > 600) == (len(ids), True)
    assert len(sound) / RATE == pytest.approx(seconds, abs=0.03)
    whole, clip = (decoded(f"renders/long/{name}.mp4").astype(np.uint8) for name in ("long", "03-parabola"))
    after = round(chapter["start"] * chapter["time_base"])
    first = next(at for at in range(after, len(whole)) if np.array_equal(whole[at : at + len(clip)], clip))
    assert spans[-3][0] == pytest.approx(first + sounding(alone)[-1][0], abs=0.005)
    assert cues_in_file("renders/long/long.vtt")[-1][0] == pytest.approx(spans[-1][0], abs=0.1)


def test_a_missing_or_outdated_recording_is_reported(record, gdviz_command):
    record("parabola")
    render = ("render", "parabola", "--recordings", "voz", "--at", "1", *SMALL)
    assert gdviz_command(*render)[0] == 0
    Path("voz/question.wav").rename("voz/pergunta.wav")
    for _ in range(2):
        status, _, errors = gdviz_command(*render, "--eta", "0.05")
        assert status == 2
        assert "no line has the id of pergunta.wav" in errors
        assert "has no recording for question." in errors
        assert "since the recording of rule, conclusion was made" in errors
    Path("voz/pergunta.wav").rename("voz/Question.wav")
    assert gdviz_command(*render)[0] == 0
    assert gdviz_command(*render, "--eta", "0.05")[0] == 2
    for name in ("rule", "conclusion"):
        write_tone(next(Path("voz").glob(f"{name}.*")), 2.5)
    assert gdviz_command(*render, "--eta", "0.05")[0] == 0


def test_a_recording_is_held_to_the_script_that_was_saved_before_it():
    check_recordings(folder := Path("voz"), {"a": "One."})
    write_tone("voz/a.wav", 1)
    assert check_recordings(folder, {"a": "Two."}).outdated == ["a"]
    script = folder / "script.toml"
    script.write_text(script.read_text().replace('recorded-for = "One."\n', ""))
    assert list(check_recordings(folder, {"a": "Two."}).files) == ["a"]


def test_a_script_of_format_version_1_opens():
    Path("voz").mkdir()
    shutil.copy(SAMPLES / "script-v1.toml", "voz/script.toml")
    write_tone("voz/question.wav", 1)
    assert check_recordings(Path("voz"), {"question": "Other words."}).outdated == ["question"]


@pytest.mark.slow
def test_the_recipe_keeps_the_recordings_and_a_build_notices_a_new_one(record, gdviz_command, table):
    table(
        'version = 1\n[settings]\nrecordings = "voz"\n' + '[[scenes]]\nscene = "slope"\n' * 2, name="two.toml"
    )
    record("two.toml")
    assert gdviz_command("build", "two.toml", "--size", "64x36", "--fps", "2")[0] == 0
    write_tone(next(Path("voz").glob("02-slope-conclusion.*")), 8)
    assert "kept 1 of 2" in gdviz_command("build", "two.toml", "--size", "64x36", "--fps", "2")[2]
    again = gdviz.render("renders/two/02-slope.mp4", output="again.mp4")
    assert np.diff(sounding(heard(again.path))[-1]) == pytest.approx(8, abs=0.1)
    with av.open(gdviz.render("again.mp4", narrate=False).path) as silent:
        assert not silent.streams.audio


def test_a_duration_too_short_gives_the_length_that_is_enough(record):
    record("slope")
    given = {"recordings": "voz", "size": "64x36", "fps": 2}
    with pytest.raises(GdvizError, match=r"--duration 10 is too short .* needs [\d.]+ seconds") as error:
        gdviz.render("slope", duration=10, **given)
    needed = float(str(error.value).split("needs ")[1].split()[0])
    assert len(sounding(heard(gdviz.render("slope", duration=needed, **given).path))) == 8


def test_a_short_keeps_whole_lines_within_its_minute(record):
    record("parabola", seconds=lambda number: 12)
    clip = gdviz.render("parabola", recordings="voz", short=True, size="36x64", fps=2)
    assert clip.seconds <= 59
    assert {round(end - start) for start, end in sounding(heard(clip.path))} == {12}
    assert "for which a short has no time" in clip.notes[-1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Path("voz/a.wav").write_text("#EXTM3U\n#EXTINF:1,\nb.wav\n"), "cannot read a.wav as sound"),
        (lambda: Path("voz/a.wav").touch(), "cannot read a.wav as sound"),
        (lambda: write_tone("voz/a.wav", 1, level=0), "a.wav is silent"),
        (lambda: write_tone("voz/a.wav", 181, rate=8000), "over the limit of 180 seconds"),
        (lambda: [write_tone(f"voz/a.{kind}", 1) for kind in ("wav", "mp3")], "holds both a.mp3 and a.wav"),
        (lambda: Path("voz/script.toml").write_text("mine = 1"), "is not a script that gdviz saved"),
    ],
)
def test_a_bad_recording_gets_a_clear_error(make, message):
    Path("voz").mkdir()
    make()
    with pytest.raises(GdvizError, match=message):
        read_sound(check_recordings(Path("voz"), {"a": "Words."}).files["a"])


def test_a_click_in_a_quiet_recording_is_not_clipped():
    quiet = (0.01 * np.sin(np.arange(3 * RATE) / 20)).astype(np.float32)
    quiet[RATE] = 1
    louder = levelled(quiet)
    assert np.abs(louder).max() < 0.76
    assert Meter(RATE).integrated_loudness(louder) == pytest.approx(-16, abs=0.6)


def test_a_gif_spares_the_recipe_with_sound_and_subtitles_follow_their_video(record, gdviz_command):
    record("slope")
    gdviz.render("slope", recordings="voz", size="64x36", fps=1, output="a.mp4")
    assert gdviz.render("a.toml", output="a.gif").recipe.name == "a.recipe.toml"
    assert 'recordings = "./voz"' in Path("a.toml").read_text()
    silent = gdviz.render("a.toml", narrate=False, output="a.mp4")
    assert cues_in_file("a.vtt")[-1][1:] == (silent.seconds, "From each start, it leads to the minimum.")
