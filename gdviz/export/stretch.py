"""Drawing one stretch of a film, and encoding it in several formats at once."""

import ctypes
import platform
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
from PIL import Image

from gdviz.arrays import Pixels
from gdviz.export.film import Film, Format, Packet
from gdviz.rendering.workers import Tick

_FRAMES_WAITING = 8


def encode_stretch(frames: range, subject: tuple[Film, Sequence[Format]], tick: Tick) -> list[list[Packet]]:
    """Frames are drawn on this thread, and each format is encoded on another."""
    film, formats = subject
    if platform.libc_ver()[0] == "glibc":  # It keeps what earlier encoders freed, some 100 MB in a long clip.
        ctypes.CDLL(None).malloc_trim(0)
    encoders, qualities = [each.encoder() for each in formats], [each.quality for each in formats]
    firsts = [
        frames.start - (each.quality.stride if each.builds_on_the_frame_before else 0) for each in formats
    ]
    with ExitStack() as stack:
        threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in formats]
        waiting, behind = deque[Future[None]](), set(range(len(formats)))
        for frame in range(max(0, min(firsts)), frames.stop):
            takers = [
                index
                for index, first in enumerate(firsts)
                if frame >= first and qualities[index].keeps(frame, film)
            ]
            if takers:
                pixels, changed = film.draw(frame)
                behind = set(range(len(formats))) if changed else behind
            for index in takers:
                news = _resized(pixels, qualities[index].size(film)) if index in behind else None
                waiting.append(
                    threads[index].submit(encoders[index].take(frame // qualities[index].stride, news))
                )
                behind.discard(index)
            while len(waiting) > _FRAMES_WAITING * len(formats):
                waiting.popleft().result()
            if frame in frames:
                tick()
        for job in waiting:
            job.result()
    return [
        [packet for packet in encoder.finish() if packet.position >= frames.start // quality.stride]
        for encoder, quality in zip(encoders, qualities, strict=True)
    ]


def _resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    if pixels.shape[1::-1] == size:
        return pixels
    opaque = Image.frombuffer("RGBX", (pixels.shape[1], len(pixels)), pixels.tobytes())
    return np.array(opaque.resize(size, Image.Resampling.HAMMING))
