"""One drawing of a film, into several files at once, each within a limit of size."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from gdviz.arrays import Pixels
from gdviz.errors import GdvizError
from gdviz.export.film import Film, Quality
from gdviz.export.gif import gif_sink
from gdviz.export.video import video_sink
from gdviz.files import complete_file

Advance = Callable[[int, int], None]

_FRAMES_WAITING = 8
_GIF_BESIDE_VIDEO = 800, 25
"""The longest side and the highest rate of a GIF that shares a video's frames."""
_FASTEST_GIF = 50
"""Browsers slow a delay under two hundredths of a second down to ten."""
_SMALLER_QUALITIES = (
    (1.0, 120, 1),
    (1.0, 15, 1),
    (1.0, 10, 2),
    (0.8, 10, 2),
    (0.64, 10, 2),
    (0.64, 6.25, 3),
    (0.5, 6.25, 3),
    (0.5, 5, 4),
    (0.4, 5, 4),
    (0.32, 3, 4),
)
"""Scale, highest frame rate and compression. Frames are given up before size, which keeps text legible."""


@dataclass(frozen=True)
class _Output:
    path: Path
    partial: str
    quality: Quality

    @property
    def kind(self) -> str:
        return self.path.suffix.lower()[1:]

    @property
    def size_in_bytes(self) -> int:
        return Path(self.partial).stat().st_size


def write_film(
    film: Film, paths: Sequence[Path], limit: int | None = None, advance: Advance = lambda done, total: None
) -> list[str]:
    """No file appears unless all do. Returns a note for each that gave something up."""
    with ExitStack() as stack:
        outputs = [
            _Output(
                path, stack.enter_context(complete_file(path)).name, _first_quality(film, path, len(paths))
            )
            for path in paths
        ]
        _encode(film, outputs, advance)
        return [
            _shrink(film, output, limit, advance)
            for output in outputs
            if limit and output.size_in_bytes > limit
        ]


def _first_quality(film: Film, path: Path, files: int) -> Quality:
    if path.suffix.lower() != ".gif":
        return Quality()
    side, rate = _GIF_BESIDE_VIDEO if files > 1 else (max(film.size), _FASTEST_GIF)
    return Quality(min(1.0, side / max(film.size)), math.ceil(film.fps / rate))


def _encode(film: Film, outputs: Sequence[_Output], advance: Advance) -> None:
    """Frames are drawn on this thread, and each file is encoded on another."""
    with ExitStack() as stack:
        sinks = [
            stack.enter_context(
                gif_sink(output.partial, film, output.quality)
                if output.kind == "gif"
                else video_sink(output.partial, output.kind, film, output.quality)
            )
            for output in outputs
        ]
        workers = [stack.enter_context(ThreadPoolExecutor(1)) for _ in outputs]
        waiting, behind = deque[Future[None]](), set(range(len(outputs)))
        for frame in range(film.frame_count):
            if takers := [index for index, output in enumerate(outputs) if output.quality.keeps(frame, film)]:
                pixels, changed = film.draw(frame)
                behind = set(range(len(outputs))) if changed else behind
            for index in takers:
                news = _resized(pixels, outputs[index].quality.size(film)) if index in behind else None
                waiting.append(workers[index].submit(sinks[index](news)))
                behind.discard(index)
            while len(waiting) > _FRAMES_WAITING * len(outputs):
                waiting.popleft().result()
            advance(frame + 1, film.frame_count)
        for job in waiting:
            job.result()


def _resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    if pixels.shape[1::-1] == size:
        return pixels
    opaque = Image.frombuffer("RGBX", (pixels.shape[1], len(pixels)), pixels.tobytes())
    return np.array(opaque.resize(size, Image.Resampling.HAMMING))


def _shrink(film: Film, output: _Output, limit: int, advance: Advance) -> str:
    first = output.quality
    qualities = dict.fromkeys(
        Quality(
            first.scale * scale,
            max(first.stride, math.ceil(film.fps / rate)),
            0 if output.kind == "gif" else compression,
        )
        for scale, rate, compression in _SMALLER_QUALITIES
    )
    *_, last = qualities
    for quality in qualities:
        # The estimate errs low, so that it skips only what cannot fit.
        estimate = (quality.scale / output.quality.scale) ** 1.6 * (
            output.quality.stride / quality.stride
        ) ** 0.85
        estimate *= 0.62 ** (quality.compression - output.quality.compression)
        if quality != output.quality and (output.size_in_bytes * estimate <= limit or quality == last):
            output = replace(output, quality=quality)
            _encode(film, [output], advance)
            if output.size_in_bytes <= limit:
                return f"{output.path.name} fits in {_bytes(limit)} with {_losses(film, first, quality)}."
    raise GdvizError(
        f"{output.path.name} still takes {_bytes(output.size_in_bytes)} with {_losses(film, first, last)}. "
        "Raise --max-size, or lower --duration or --orbit."
    )


def _losses(film: Film, first: Quality, quality: Quality) -> str:
    losses = ["harder compression"] if quality.compression else []
    if quality.stride != first.stride:
        losses.append(
            f"{film.fps / quality.stride:.3g} frames a second in place of {film.fps / first.stride:.3g}"
        )
    if quality.scale != first.scale:
        losses.append("{}x{} pixels in place of {}x{}".format(*quality.size(film), *first.size(film)))
    return ", and ".join(losses)


def _bytes(count: int) -> str:
    return f"{count / 1e6:.3g} MB" if count >= 999_500 else f"{count / 1e3:.3g} kB"
