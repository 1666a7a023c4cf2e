"""Reading a sound file, and bringing it to one loudness."""

import wave
from io import BytesIO
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from gdviz.errors import GdvizError
from gdviz.media import open_media

Samples = NDArray[np.float32]
"""One channel, at `RATE`."""

RATE = 48_000
LOUDNESS, MOST_SECONDS = -16.0, 180
_CEILING = 10 ** (-2.5 / 20)
"""Encoding raises peaks by a decibel or so."""
_WINDOW = RATE // 100
_QUIET, _SILENT = 10 ** (-35 / 20), 1e-4
"""Thresholds of silence: a share of the loudest moment, and a share of full scale."""
_WINDOWS_KEPT = 6
"""These are kept before and after the sound, so that soft consonants are not cut off."""


def read_sound(path: Path) -> Samples:
    """Without the silence at its ends."""
    samples = _decoded(path)
    if not (loud := np.flatnonzero(_is_loud(samples))).size:
        raise GdvizError(f"{path.name} is silent. Record it again.")
    return samples[max(int(loud[0]) - _WINDOWS_KEPT, 0) * _WINDOW : (loud[-1] + 1 + _WINDOWS_KEPT) * _WINDOW]


def as_wav(samples: Samples, rate: int = RATE) -> bytes:
    """Scaled so that its peak is near the loudest that 16 bits hold."""
    with wave.open(content := BytesIO(), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes((samples * (30_000 / float(np.abs(samples).max()))).astype("<i2").tobytes())
    return content.getvalue()


def _decoded(path: Path) -> Samples:
    blocks, count, resampler = [np.zeros(0, np.float32)], 0, av.AudioResampler("flt", "mono", RATE)
    try:
        with path.open("rb") as file, open_media(file, "wav,mp3,mov,aac,flac,ogg,matroska") as container:
            for frame in container.decode(audio=0):
                blocks += (each.to_ndarray()[0] for each in resampler.resample(frame))
                if (count := count + frame.samples) > MOST_SECONDS * frame.sample_rate:
                    raise GdvizError(f"{path.name} is over the limit of {MOST_SECONDS} seconds. Shorten it.")
            blocks += (each.to_ndarray()[0] for each in resampler.resample(None))
    except (av.FFmpegError, IndexError, OSError, ValueError) as error:
        raise GdvizError(f"cannot read {path.name} as sound. Save it again, as WAV, MP3 or M4A.") from error
    return np.nan_to_num(np.concatenate(blocks), posinf=0, neginf=0)


def _is_loud(samples: Samples) -> NDArray[np.bool_]:
    """For each window of a hundredth of a second."""
    windows = np.pad(samples, (0, -len(samples) % _WINDOW)).reshape(-1, _WINDOW)
    levels = windows.std(axis=1)
    return np.asarray(levels > max(_QUIET * levels.max(initial=0), _SILENT))


def pauses(samples: Samples) -> list[float]:
    """The moments at which sound begins again after a fifth of a second or more."""
    loud = np.flatnonzero(_is_loud(samples))
    return [int(window) * _WINDOW / RATE for window in loud[1:][np.diff(loud) > 20]]


def levelled(samples: Samples) -> Samples:
    """At `LOUDNESS` in LUFS. Holding the peaks down costs some loudness, so that is done more than once."""
    from pyloudnorm import Meter  # It imports scipy.signal, which takes a second.

    meter = Meter(RATE)
    for _ in range(4):
        # The pause that follows it counts, as it does when the whole track is measured.
        measured = meter.integrated_loudness(np.pad(samples, RATE // 4))
        if not np.isfinite(measured) or abs(measured - LOUDNESS) < 0.1:
            break
        samples = _limited(samples * np.float32(10 ** ((LOUDNESS - measured) / 20)))
    return _limited(samples)


def _limited(samples: Samples) -> Samples:
    """The gain dips smoothly round each peak, and at the peak is low enough."""
    from scipy.ndimage import minimum_filter1d, uniform_filter1d

    needed = _CEILING / np.maximum(np.abs(samples), _CEILING)
    gain = uniform_filter1d(minimum_filter1d(needed, 2 * _WINDOW + 1), _WINDOW + 1)
    return np.asarray(samples * gain, np.float32)
