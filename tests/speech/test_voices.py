"""Speech from real models, which are downloaded the first time."""

import os
import re
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from conftest import clips_of, cues_in_file, heard, run_gdviz, sounding
from pyloudnorm import Meter

import gdviz
from gdviz import GdvizError
from gdviz.cache import Cache
from gdviz.languages.language import language_named
from gdviz.speech.sound import RATE, read_sound
from gdviz.speech.synthesis import synthesize
from gdviz.speech.voices import Voice, find_voice
from gdviz.storyboard.speech import Speech

RECIPE = """version = 1
scene = "parabola"
[beats]
question = { speech = "" }
the-model = { speech = "" }
guess = { speech = "" }
landscape = { speech = "" }
convex = { speech = "" }
downhill = { speech = "Look at the slope." }
rule = { speech = "" }
descent = { speech = "" }
conclusion = { speech = "It took {steps} steps." }
[settings]
size = "160x90"
fps = 10
"""


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture
def offline(monkeypatch):
    def fail(*_, **__):
        raise ConnectionError

    return lambda: monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", fail)


def test_english_is_spoken_in_time_with_no_further_step_and_then_offline(table, offline, tmp_path):
    clip = gdviz.render(table(RECIPE, name="r.toml"), narrate=True, output="clip.mp4")
    voice = tomllib.loads(clip.recipe.read_text("utf-8"))["defaults"]["voice"]
    assert any(note.startswith(f"speaking with the voice {voice}") for note in clip.notes)
    sound, cues = heard(clip.path), cues_in_file("clip.vtt")
    assert [text for _, _, text in cues] == ["Look at the slope.", "It took 43 steps."]
    for (start, end), (shown, gone, _) in zip(sounding(sound, gap=1), cues, strict=True):
        assert shown <= start < shown + 0.3
        assert gone - 0.7 < end < gone
    assert len(sound) / RATE == pytest.approx(clip.seconds, abs=0.03)
    assert Meter(RATE).integrated_loudness(sound) == pytest.approx(-16, abs=1)
    assert np.abs(sound).max() < 0.95

    offline()
    again = gdviz.render("clip.mp4", steps=50)
    assert "1 of 2 sentences had been spoken before." in again.notes
    assert len(list(tmp_path.glob("cache/speech/*.wav"))) == 3


@pytest.mark.slow
def test_kokoro_speaks_from_a_voice_file(tmp_path):
    """Any style makes some voice, so this needs none of the makers' own."""
    np.random.default_rng(0).normal(0, 0.05, (510, 1, 256)).astype(np.float32).tofile("mine.bin")
    voice = find_voice("mine.bin", language_named("pt"), print)
    (file,) = synthesize(["Menos vinte."], voice, "pt", 1, print, print).values()
    assert 0.3 < len(read_sound(file)) / RATE < 3


def test_the_folder_comes_first_and_the_voices_in_their_order(monkeypatch, offline, tmp_path):
    offline()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("GDVIZ_VOICES", str(tmp_path))
    with pytest.raises(
        GdvizError, match=r"pf_dora or pm_alex .* download https://.*/voices/pf_dora.bin .* GDVIZ_VOICES"
    ):
        find_voice(None, language_named("pt"), print)
    for name in ("pm_alex.bin", "model_quantized.onnx"):
        Path(name).touch()
    notes = []
    voice = find_voice(None, language_named("pt"), notes.append)
    assert notes == ["speaking with the voice pm_alex, as pf_dora could not be had."]
    with pytest.raises(GdvizError, match="cannot load the voice pm_alex"):
        synthesize(["Oi."], voice, "pt", 1, print, print)


def test_voices_that_were_downloaded_from_different_revisions_are_all_found_offline(
    monkeypatch, offline, tmp_path
):
    offline()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    repository = Path("models--rhasspy--piper-voices")
    for revision, speaker in (("a" * 40, "john"), ("b" * 40, "amy")):
        (folder := repository / f"snapshots/{revision}/en/en_US/{speaker}/medium").mkdir(parents=True)
        for suffix in ("onnx", "onnx.json"):
            (folder / f"en_US-{speaker}-medium.{suffix}").touch()
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("b" * 40, "utf-8")
    for name in ("en_US-john-medium", "en_US-amy-medium"):
        assert find_voice(name, language_named("en"), print).model.name == f"{name}.onnx"


def test_a_download_asks_for_a_fixed_revision_first(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(
        "huggingface_hub.get_hf_file_metadata", lambda address, timeout: asked.append(address)
    )
    with pytest.raises(GdvizError):
        find_voice("af_heart", language_named("en"), print)
    assert re.search(r"/resolve/[0-9a-f]{40}/voices/af_heart.bin", asked[0])


def test_the_cache_of_speech_loses_what_was_used_longest_ago(monkeypatch, tmp_path):
    monkeypatch.setattr("gdviz.speech.synthesis.load_engine", lambda *_: lambda text: (np.ones(5000), 8000))
    monkeypatch.setattr("gdviz.speech.synthesis._CACHE", Cache("speech", ".wav", 35_000))
    voice, files = Voice("any", Path("any.onnx"), Path("any.json")), {}
    for text in "abcad":
        files |= synthesize([text], voice, "en", 1, print, print)
        for file in files.values():
            if file.exists():
                os.utime(file, (0, file.stat().st_mtime - 10))
    assert [text for text, file in files.items() if file.exists()] == ["a", "c", "d"]
    assert all(file.exists() for file in synthesize("uvwxyz", voice, "en", 1, print, print).values())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it names Linux's folders")
def test_the_command_narrates_on_several_workers_and_writes_only_its_own_cache(table, tmp_path):
    voice = find_voice("en_US-ljspeech-medium", language_named("en"), print)
    (home := tmp_path / "home").mkdir()
    folders = {
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home / ".cache"),
        "MPLCONFIGDIR": str(tmp_path / "mpl"),
    }
    flags = ("--voice", voice.model, "--workers", 3, "-o", "a.mp4")
    done = run_gdviz("render", table(RECIPE, name="r.toml"), *flags, **folders, ORT_DISABLE_TELEMETRY="")
    assert (done.returncode, len(sounding(heard("a.mp4"), gap=1))) == (0, 2)
    written = {path.parent for path in home.rglob("*") if path.is_file() and "fontconfig" not in path.parts}
    assert written == {home / ".cache/gdviz/speech"}


def test_kokoros_phonemes_are_numbered_as_its_model_has_them():
    from gdviz.speech.phonemes import TOKENS, phonemes_of

    assert [TOKENS[symbol] for symbol in "; aɑˈᵻ"] == [1, 16, 43, 69, 156, 177]
    assert phonemes_of("¿Qué año?", "es-419") == "kˈe ˈaɲo?"


def test_a_recipes_voice_stays_until_the_language_changes(table):
    table(
        'version = 1\nscene = "slope"\n[settings]\nlang = "pt"\nnarrate = true\n'
        '[defaults]\nvoice = "pm_alex"\n',
        name="r.toml",
    )
    assert clips_of("r.toml", eta=0.05)[0].settings.voice == "pm_alex"
    settings = clips_of("r.toml", lang="es")[0].settings
    assert (settings.voice, settings.narrate) == (None, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--voice maria", "Give a Kokoro voice such as af_heart"),
        ("--voice gone.onnx", "there is no file 'gone.onnx'"),
        ("--narrate -o a.gif", "no effect on a GIF"),
        ("--narrate --slider --eta 0.1 --eta 0.2", "is for one video"),
        ("--recordings nowhere", "there is no folder 'nowhere'"),
    ],
)
def test_what_cannot_be_spoken_gets_a_clear_error(flags, message, gdviz_command):
    status, _, errors = gdviz_command("render", "parabola", *flags.split())
    assert (status, message in errors) == (2, True)


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "phonemizer", None)
    with pytest.raises(GdvizError, match=r"pip install 'gdviz\[voice\]'"):
        find_voice(None, language_named("en"), print)


@pytest.mark.parametrize("seconds", [0.4, 6.0])
def test_a_thing_appears_as_it_is_named_and_a_result_is_left_in_silence(seconds):
    silent = clips_of("parabola", size="160x90")[0]
    speech = {
        name: Speech(line, (seconds,) * len(line), (Path(),) * len(line))
        for name, line in silent.lines.items()
    }
    frames = silent.with_speech(speech)
    sentences = [sentence for line in silent.lines.values() for sentence in line]
    starts = {sentence.cue: said.start for sentence, said in zip(sentences, frames.utterances, strict=True)}
    for part in ("misses", "traced", "slope", "rule", "worked"):
        before, after = (
            frames.timeline.state_at(30 * starts[part] + shift).parts.get(part, 0) for shift in (-3, 42)
        )
        assert (before, after > 0) == (0, True)
    *_, steps_end = (each.start + each.seconds for each in frames.scene.storyboard.beats if each.beat.to_step)
    assert steps_end + 0.35 < frames.utterances[-2].start
    assert frames.utterances[-1].end + 1.5 < frames.seconds
