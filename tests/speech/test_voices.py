"""Speech from real models, which are downloaded the first time."""

import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from conftest import clips_of, cues_in_file, heard, sounding
from pyloudnorm import Meter

import gdviz
from gdviz import GdvizError
from gdviz.speech.sound import RATE, read_sound
from gdviz.speech.synthesis import synthesize
from gdviz.speech.voices import find_voice
from gdviz.storyboard.speech import Speech

RECIPE = """version = 1
scene = "parabola"
[beats]
question = { speech = "" }
guess = { speech = "" }
landscape = { speech = "" }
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
    voice = tomllib.loads(clip.recipe.read_text())["defaults"]["voice"]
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
    again = gdviz.render("clip.mp4", eta=0.05)
    assert "1 of 2 sentences had been spoken before." in again.notes
    assert len(list(tmp_path.glob("cache/speech/*.wav"))) == 3


@pytest.mark.slow
def test_kokoro_speaks_from_a_voice_file(tmp_path):
    """Any style makes some voice, so this needs none of the makers' own."""
    np.random.default_rng(0).normal(0, 0.05, (510, 1, 256)).astype(np.float32).tofile("mine.bin")
    voice = find_voice("mine.bin", "pt", print)
    (file,) = synthesize(["Menos vinte."], voice, "pt", 1, print, print).values()
    assert 0.3 < len(read_sound(file)) / RATE < 3


def test_the_folder_comes_first_and_the_voices_in_their_order(monkeypatch, offline, tmp_path):
    offline()
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setenv("GDVIZ_VOICES", str(tmp_path))
    with pytest.raises(
        GdvizError, match=r"pf_dora or pm_alex .* download https://.*/voices/pf_dora.bin .* GDVIZ_VOICES"
    ):
        find_voice(None, "pt", print)
    for name in ("pm_alex.bin", "model_quantized.onnx"):
        Path(name).touch()
    notes = []
    voice = find_voice(None, "pt", notes.append)
    assert notes == ["speaking with the voice pm_alex, as pf_dora could not be had."]
    with pytest.raises(GdvizError, match="cannot load the voice pm_alex"):
        synthesize(["Oi."], voice, "pt", 1, print, print)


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
    monkeypatch.setitem(sys.modules, "kokoro_onnx", None)
    with pytest.raises(GdvizError, match=r"pip install 'gdviz\[voice\]'"):
        find_voice(None, "en", print)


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
