"""The teacher's own voice. Tones stand for it, because their times can be measured exactly."""

import json
import shutil
import tomllib
from hashlib import sha256
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import cues_in_file, decoded, example, heard, run_gdviz, sounding, write_tone
from pyloudnorm import Meter

import gdviz
from gdviz import GdvizError
from gdviz.languages.number_words import numbers_among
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
                f"voz/{name}{suffix}",
                seconds(number),
                pitch=440 + number,
                level=level,
                # PyAV 19.2 fails to encode a stereo MP3.
                layout="stereo" if number % 2 and suffix != ".MP3" else "mono",
            )
        return ids

    return record


@pytest.mark.slow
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
    Path("voz/question.wav").rename("away.wav")
    write_tone("voz/pergunta.wav", 4)
    for _ in range(2):
        status, _, errors = gdviz_command(*render, "--eta", "0.05")
        assert status == 2
        assert "no line has the id of pergunta.wav" in errors
        assert "has no recording for question." in errors
        assert "since the recording of rule, conclusion was made" in errors
    Path("away.wav").rename("voz/Question.wav")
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
    script.write_text(script.read_text("utf-8").replace('recorded-for = "One."\n', ""), "utf-8")
    assert list(check_recordings(folder, {"a": "Two."}).files) == ["a"]


def test_recordings_that_are_swapped_or_renamed_play_under_their_own_words():
    script, folder = {"a": "One.", "b": "Two."}, Path("voz")
    check_recordings(folder, script)
    for name, seconds in (("a", 1), ("b", 2)):
        write_tone(f"voz/{name}.wav", seconds)
    check_recordings(folder, script)
    for old, new in ("ac", "ba", "cb"):
        Path(f"voz/{old}.wav").rename(f"voz/{new}.wav")
    assert check_recordings(folder, script).files == {"a": folder / "b.wav", "b": folder / "a.wav"}
    Path("voz/b.wav").rename("voz/first take.wav")
    found = check_recordings(folder, script)
    assert (found.files["a"].name, found.notes) == ("first take.wav", [])


def test_a_take_for_new_words_never_plays_under_the_old():
    folder, old, new = Path("voz"), {"a": "Eta is one."}, {"a": "Eta is two."}
    check_recordings(folder, old)
    write_tone("voz/a.wav", 1)
    first = Path("voz/a.wav").read_bytes()
    assert check_recordings(folder, new).outdated == ["a"]
    write_tone("voz/a.wav", 2)
    assert check_recordings(folder, old).outdated == ["a"]
    assert list(check_recordings(folder, new).files) == ["a"]
    Path("voz/a.wav").write_bytes(first)
    assert check_recordings(folder, new).outdated == ["a"]
    assert list(check_recordings(folder, old).files) == ["a"]


def test_adding_a_scene_to_a_lesson_needs_no_renaming(record, gdviz_command, table):
    table('version = 1\n[[scenes]]\nscene = "slope"\n', name="a.toml")
    ids = record("a.toml")
    assert "no recording" not in gdviz_command("script", "a.toml", "--recordings", "voz")[2]
    table('version = 1\n[[scenes]]\nscene = "losses"\n[[scenes]]\nscene = "slope"\n', name="a.toml")
    gdviz_command("script", "a.toml", "--recordings", "voz")
    lines = tomllib.loads(Path("voz/script.toml").read_text("utf-8"))["lines"]
    moved = {name: line["words"] for name, line in lines.items() if name.startswith("02-slope-")}
    files = check_recordings(Path("voz"), moved).files
    assert len(files) == len([name for name in ids if name.startswith("01-slope-")]) > 4
    assert all(path.stem == name.replace("02", "01", 1) for name, path in files.items())


@pytest.mark.slow
def test_an_edited_script_is_kept_and_its_words_are_the_subtitles(record, gdviz_command):
    command, script = ("parabola", "--recordings", "voz"), Path("voz/script.toml")
    gdviz_command("script", *command)
    words = tomllib.loads(script.read_text("utf-8"))["lines"]["rule"]["words"]
    edited = script.read_text("utf-8").replace(f'"{words}"', '"My own rule."  # Slowly!')
    script.write_text(edited, "utf-8", newline="")
    gdviz_command("script", *command)
    assert script.read_text("utf-8") == edited
    record("parabola")
    assert "is now under [rewordings]" in gdviz_command("script", *command, "--eta", 0.05)[2]
    assert "My own rule." in script.read_text("utf-8")
    assert gdviz_command("render", *command, "--size", "64x36", "--fps", 1)[0] == 0
    assert "My own rule." in [text for _, _, text in cues_in_file("renders/parabola.vtt")]


def test_lines_that_are_alike_keep_their_own_edits_and_an_edit_moves_with_its_comment():
    folder, script = Path("voz"), Path("voz/script.toml")
    check_recordings(folder, {"a": "Same.", "b": "Same.", "c": "Same.", "d": "Other."})
    text = script.read_text("utf-8")
    for name, old, new in (("b", "Same", "Fast"), ("c", "Same", "Slow"), ("d", "Other", "Mine")):
        text = text.replace(f'{name}]\nwords = "{old}."', f'{name}]\nwords = "{new}."  # {new}!')
    script.write_text(text, "utf-8")
    found = check_recordings(folder, {"a": "Same.", "b": "Same.", "c": "Same.", "d": "New.", "e": "Other."})
    assert found.reworded == {"b": "Fast.", "c": "Slow.", "e": "Mine."}
    assert '[lines.e]\nwords = "Mine."  # Mine!' in script.read_text("utf-8")


def test_a_recording_with_a_tag_in_latin_1_is_read():
    write_tone("a.wav", 1)
    content, name = Path("a.wav").read_bytes(), "Gravação".encode("latin-1") + bytes(2)
    tag = b"INFOINAM" + len(name).to_bytes(4, "little") + name
    body = content[8:36] + b"LIST" + len(tag).to_bytes(4, "little") + tag + content[36:]
    Path("a.wav").write_bytes(b"RIFF" + len(body).to_bytes(4, "little") + body)
    assert len(read_sound(Path("a.wav"))) / RATE == pytest.approx(1.1, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "render parabola -o a.mp4",
        "render ten_steps.py -o a.mp4",
        "slides slope -o a.html",
        "build a.toml -o .",
    ],
)
def test_the_command_finishes_with_recordings_on_several_workers(command, record, table):
    example("ten_steps.py")
    table('version = 1\n[[scenes]]\nscene = "slope"\n', name="a.toml")
    ids = record(command.split()[1])
    done = run_gdviz(*command.split(), "--recordings", "voz", "--size", "320x180", "--fps", 4, "--workers", 2)
    assert done.returncode == 0, done.stderr
    videos = list(Path().glob("a-files/*.mp4")) or ["a.mp4"]
    # A slide for a further step under one line is silent.
    spoken = [video for video in videos if av.open(video).streams.audio]
    assert sum(len(sounding(heard(video))) for video in spoken) == len(ids)


def test_a_script_of_format_version_2_opens():
    Path("voz").mkdir()
    shutil.copy(SAMPLES / "script-v2.toml", "voz/script.toml")
    Path("voz/any.wav").write_text("a take")
    found = check_recordings(Path("voz"), {"question": "Which line?", "rule": "Step down."})
    assert (found.files, found.reworded) == ({"question": Path("voz/any.wav")}, {"rule": "Walk downhill."})


def test_a_take_that_format_version_1_knew_keeps_its_words():
    Path("voz").mkdir()
    Path("voz/a.wav").write_text("a take")
    entry = f'words = "New."\nsha256 = "{sha256(b"a take").hexdigest()[:16]}"\nrecorded-for = "Old."\n'
    Path("voz/script.toml").write_text(f"version = 1\n[lines.a]\n{entry}", "utf-8")
    assert check_recordings(Path("voz"), {"a": "New."}).outdated == ["a"]
    assert list(check_recordings(Path("voz"), {"a": "Old."}).files) == ["a"]


def test_a_script_of_format_version_1_opens():
    Path("voz").mkdir()
    shutil.copy(SAMPLES / "script-v1.toml", "voz/script.toml")
    write_tone("voz/question.wav", 1)
    assert check_recordings(Path("voz"), {"question": "Other words."}).outdated == ["question"]


@pytest.fixture
def takes_of_0_3_0():
    """The words of each take, made from the script that release 0.3.0 saved for `plane`."""
    Path("voz").mkdir()
    shutil.copy(SAMPLES / "script-v1-plane.toml", "voz/script.toml")
    lines = tomllib.loads(Path("voz/script.toml").read_text("utf-8"))["lines"]
    for number, name in enumerate(lines):
        write_tone(f"voz/{name}.wav", 0.4, pitch=300 + number)
    return [line["words"] for line in lines.values()]


def test_a_reworded_line_plays_with_its_own_words_and_a_new_one_is_silent(takes_of_0_3_0, gdviz_command):
    for _ in range(2):  # The first time saves the script in today's format.
        status, _, notes = gdviz_command(
            "render", "plane", "--recordings", "voz", "--size", "64x36", "--fps", 1
        )
        assert status == 0
        assert "are silent unless you record them or add --narrate: the-model, reading-1" in notes
        assert len(sounding(heard("renders/plane.mp4"))) == len(takes_of_0_3_0)
        subtitles = " ".join(text for *_, text in cues_in_file("renders/plane.vtt"))
        assert "Which plane would fit these points best?" in subtitles
        assert "Can we predict" not in subtitles


def test_an_earlier_take_with_other_numbers_than_the_run_is_an_error(takes_of_0_3_0, gdviz_command):
    status, _, error = gdviz_command("render", "plane", "--recordings", "voz", "--predict", "0,-1", *SMALL)
    assert (status, "recording of predict" in error, Path("renders/plane.mp4").exists()) == (
        2,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("words", "code", "numbers"),
    [
        ("with one point for each, at minus two point five", "en", {"one", "minus two point five"}),
        ("the classes zero and one, in one hundred and six rows", "en", {"zero", "one", "one hundred six"}),
        ("zero e um, em vinte e uma linhas", "pt_BR", {"zero", "um", "vinte um"}),
    ],
)
def test_the_numbers_of_a_take_are_told_apart(words, code, numbers):
    assert numbers_among(words, code, "minus", "point") == numbers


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
    assert len(sounding(heard(gdviz.render("slope", duration=needed, **given).path))) == 11


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_gif_spares_the_recipe_with_sound_and_subtitles_follow_their_video(record, gdviz_command):
    record("slope")
    gdviz.render("slope", recordings="voz", size="64x36", fps=1, output="a.mp4")
    assert gdviz.render("a.toml", output="a.gif").recipe.name == "a.recipe.toml"
    assert 'recordings = "./voz"' in Path("a.toml").read_text("utf-8")
    silent = gdviz.render("a.toml", narrate=False, output="a.mp4")
    assert cues_in_file("a.vtt")[-1][1:] == (silent.seconds, "From each start, it leads to the minimum.")
