"""Kokoro and Piper: from a sentence in words to its sound. Several threads may use one engine."""

import json
import os
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gdviz.errors import GdvizError
from gdviz.speech.sound import Samples
from gdviz.speech.voices import Voice

Engine = Callable[[str], tuple[Samples, int]]
"""It gives the samples and their rate."""

_KOKORO_RATE, _MOST_PHONEMES = 24_000, 400


def load_engine(voice: Voice, language: str) -> Engine:
    # ONNX Runtime writes a device id and its first event as it is imported, before any call can stop it.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        return _kokoro(voice, language) if voice.is_kokoro else _piper(voice)
    except Exception as error:  # ONNX Runtime's errors have no class in common.
        raise GdvizError(
            f"cannot load the voice {voice.name} from {voice.model} and {voice.details.name}. "
            "Download those files again."
        ) from error


def _session(model: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Sentences side by side use the cores better than one sentence shared among them.
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])


def _kokoro(voice: Voice, language: str) -> Engine:
    from gdviz.speech.phonemes import TOKENS, phonemes_of

    styles = np.fromfile(voice.details, np.float32).reshape(-1, 1, 256)
    if len(styles) <= _MOST_PHONEMES:
        raise ValueError("It holds a style for each length of sentence, and is cut short.")
    session = _session(voice.model)

    def speak(text: str) -> tuple[Samples, int]:
        pieces = [np.zeros(0, np.float32)]
        for phonemes in textwrap.wrap(phonemes_of(text, language), _MOST_PHONEMES):
            tokens = [TOKENS[phoneme] for phoneme in phonemes]
            inputs = {
                "input_ids": np.array([[0, *tokens, 0]], np.int64),
                "style": styles[len(tokens)],
                "speed": np.ones(1, np.float32),
            }
            pieces.append(session.run(None, inputs)[0].ravel())
        return np.concatenate(pieces), _KOKORO_RATE

    return speak


def _piper(voice: Voice) -> Engine:
    from piper import PiperConfig, PiperVoice

    config = PiperConfig.from_dict(json.loads(voice.details.read_bytes()))
    piper = PiperVoice(_session(voice.model), config)

    def speak(text: str) -> tuple[Samples, int]:
        pieces = [chunk.audio_float_array for chunk in piper.synthesize(text)]
        return np.concatenate([np.zeros(0, np.float32), *pieces]), config.sample_rate

    return speak
