"""One drawing of a film, into several files at once, each within a limit of size."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from gdviz.errors import GdvizError
from gdviz.export.film import Film, Format, Packet, Quality, excerpt
from gdviz.export.gif import Gif
from gdviz.export.reuse import encoded_stretches
from gdviz.export.video import Video
from gdviz.rendering.workers import Workers
from gdviz.reporting import Advance, ignore

ENCODINGS: dict[str, Callable[[Film, Quality], Format]] = {
    "mp4": partial(Video, "mp4"),
    "webm": partial(Video, "webm"),
    "mov": partial(Video, "mov"),
    "gif": Gif,
}
"""The formats of moving pictures, by suffix."""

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
    quality: Quality

    @property
    def kind(self) -> str:
        return self.path.suffix.lower()[1:]

    @property
    def size_in_bytes(self) -> int:
        return self.path.stat().st_size


def write_film(
    film: Film,
    paths: Sequence[Path],
    workers: Workers,
    limit: int | None = None,
    advance: Advance = ignore,
    *,
    is_beside_video: bool = False,
    is_compact: bool = False,
) -> list[str]:
    """Returns a note for each file that gave something up."""
    outputs = [
        _Output(path, _first_quality(film, path, is_beside_video or len(paths) > 1, is_compact))
        for path in paths
    ]
    encode = partial(_encode, film, workers, advance)
    encode(outputs)
    return [
        _shrink(film, output, limit, encode) for output in outputs if limit and output.size_in_bytes > limit
    ]


def write_mp4s(films: Mapping[Path, Film], workers: Workers, advance: Advance) -> None:
    """Workers go on to the next film without waiting for the one before."""
    formats = {path: [ENCODINGS["mp4"](film, Quality())] for path, film in films.items()}
    results = encoded_stretches([(film, formats[path]) for path, film in films.items()], workers, advance)
    for path, film in films.items():
        _write(formats[path], [path], islice(results, len(film.stretches)))


def write_excerpts(
    film: Film, parts: Mapping[Path, range], workers: Workers, advance: Advance
) -> Iterator[Path]:
    """An MP4 for each range of frames. Yields each as it is complete."""
    subject = replace(film, stretches=list(parts.values())), [Video("mp4", film, Quality())]
    results = encoded_stretches([subject], workers, advance)
    for (path, frames), (packets,) in zip(parts.items(), results, strict=True):
        from_zero = [packet._replace(position=packet.position - frames.start) for packet in packets]
        _write([Video("mp4", excerpt(film, frames), Quality())], [path], [[from_zero]])
        yield path


def _first_quality(film: Film, path: Path, is_beside_video: bool, is_compact: bool) -> Quality:
    if path.suffix.lower() != ".gif":
        return Quality(is_compact=is_compact)
    side, rate = _GIF_BESIDE_VIDEO if is_beside_video else (max(film.size), _FASTEST_GIF)
    return Quality(min(1.0, side / max(film.size)), math.ceil(film.fps / rate))


def _encode(film: Film, workers: Workers, advance: Advance, outputs: Sequence[_Output]) -> None:
    formats = [ENCODINGS[output.kind](film, output.quality) for output in outputs]
    results = encoded_stretches([(film, formats)], workers, advance)
    _write(formats, [output.path for output in outputs], results)


def _write(formats: Sequence[Format], paths: Sequence[Path], stretches: Iterable[list[list[Packet]]]) -> None:
    with ExitStack() as stack:
        writers = [
            stack.enter_context(each.writer(str(path))) for each, path in zip(formats, paths, strict=True)
        ]
        for stretch in stretches:
            for write, packets in zip(writers, stretch, strict=True):
                for packet in packets:
                    write(packet)


def _shrink(film: Film, output: _Output, limit: int, encode: Callable[[Sequence[_Output]], None]) -> str:
    first = output.quality
    qualities = dict.fromkeys(
        Quality(
            first.scale * scale,
            max(first.stride, math.ceil(film.fps / rate)),
            0 if output.kind == "gif" else compression,
            first.is_compact,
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
            encode([output])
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
