"""A film's sounds as one track: AAC in MP4 and QuickTime files, Opus in WebM."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from gdviz.export.film import Film
from gdviz.speech.sound import RATE, Samples, levelled, read_sound
from gdviz.storyboard.speech import Utterance

_CODECS = {
    "mp4": ("aac", 96_000, {"aac_coder": "fast"}),
    "mov": ("aac", 192_000, {"aac_coder": "fast"}),
    "webm": ("libopus", 64_000, {}),
}


def sounds_of(utterances: Iterable[Utterance]) -> list[tuple[float, Path]]:
    return [(each.start, each.file) for each in utterances if each.file]


class Soundtrack:
    """It is written as the video reaches it, so that only one sentence is in memory."""

    def __init__(self, container: OutputContainer, kind: str, film: Film, compression: int = 0) -> None:
        self._container, self._written, self._stream = container, 0, None
        self._blocks = _blocks(film.sounds, round(film.seconds * RATE))
        if film.sounds:
            codec, bit_rate, options = _CODECS[kind]
            stream = container.add_stream(codec, rate=RATE, options=options, layout="mono")
            assert isinstance(stream, av.AudioStream)
            stream.codec_context.bit_rate = round(bit_rate * 0.75**compression)
            stream.metadata["language"] = film.language
            self._stream = stream

    def write_until(self, seconds: Fraction | float) -> None:
        while (
            self._stream
            and self._written < seconds * RATE
            and (block := next(self._blocks, None)) is not None
        ):
            frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
            frame.sample_rate, frame.pts, frame.time_base = RATE, self._written, Fraction(1, RATE)
            self._container.mux(self._stream.encode(frame))
            self._written += len(block)

    def finish(self) -> None:
        self.write_until(float("inf"))
        if self._stream:
            self._container.mux(self._stream.encode(None))


def _blocks(sounds: Sequence[tuple[float, Path]], length: int) -> Iterator[Samples]:
    """Each sound is placed by the count of samples before it, so no error adds up."""
    starts = [min(max(round(start * RATE), 0), length) for start, _ in sounds]
    for start, end, path in zip(
        [0, *starts], [*starts, length], [None, *(path for _, path in sounds)], strict=True
    ):
        sound = levelled(read_sound(path)) if path else np.zeros(0, np.float32)
        for offset in range(0, end - start, RATE // 2):
            size = min(RATE // 2, end - start - offset)
            block = sound[offset : offset + size]
            yield np.pad(block, (0, size - len(block)))
