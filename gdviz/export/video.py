"""Frames to H.264 MP4 and VP9 WebM."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from gdviz.arrays import Pixels
from gdviz.export.film import Cue, Film, Quality
from gdviz.export.yuv import Converter, Patch, Patcher
from gdviz.files import complete_file

Sink = Callable[[Pixels | None], Callable[[], None]]
"""Copies what it needs of the next frame (None is the same again), and returns the rest of the work."""

_MILLISECOND = Fraction(1, 1000)


def _open(name: str, kind: str) -> OutputContainer:
    """By name, because moving an MP4's index to the front reopens the file."""
    options = {"movflags": "+faststart"} if kind == "mp4" else {"fflags": "+bitexact"}
    return av.open(f"file:{name}", "w", format=kind, options=options)


def _codec(kind: str, compression: int, rate: Fraction, turns: bool) -> tuple[str, dict[str, str]]:
    if kind == "mp4":
        # A constant quantizer suits flat drawings, and spares x264 its look-ahead, a third of its time.
        # Only a turning view gains from a search for motion finer than a pixel.
        parameters = (
            f"bframes=0:weightp=0:scenecut=0:psy=0:me=dia:partitions=none:chroma-me=0:subme={turns:d}"
        )
        return "libx264", {"preset": "veryfast", "qp": str(21 + 5 * compression), "x264-params": parameters}
    quick = {"deadline": "realtime", "cpu-used": "8", "row-mt": "1", "lag-in-frames": "0"}
    return "libvpx-vp9", quick | {"crf": str(28 + 8 * compression), "b": "0", "g": str(round(8 * rate))}


@contextmanager
def video_sink(name: str, kind: str, film: Film, quality: Quality) -> Iterator[Sink]:
    with _open(name, kind) as container:
        container.metadata.update(film.tags)
        rate = Fraction(film.fps, quality.stride)
        codec_name, options = _codec(kind, quality.compression, rate, film.turns)
        stream = container.add_stream(codec_name, rate=rate, options=options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        (codec.width, codec.height), codec.pix_fmt = quality.size(film), "yuv420p"
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        codec.thread_type = "FRAME"
        converter, patcher, index = Converter(*quality.size(film)), Patcher(), 0
        subtitles = _Subtitles(container, kind, film.subtitles, film.language)

        def add(patches: list[Patch]) -> None:
            nonlocal index
            subtitles.write_until((index + 1) / rate)
            frame = converter.update(patches)
            frame.pts, index = index, index + 1
            container.mux(stream.encode(frame))

        yield lambda pixels: partial(add, [] if pixels is None else patcher.changes(pixels))
        container.mux(stream.encode())


class _Subtitles:
    """A track whose cues are written as the video reaches them."""

    def __init__(self, container: OutputContainer, kind: str, cues: Sequence[Cue], language: str) -> None:
        self._container, self._kind, self._cues = container, kind, deque(cues)
        if cues:
            self._track = container.add_mux_stream("mov_text" if kind == "mp4" else "webvtt")
            self._track.time_base, self._track.metadata["language"] = _MILLISECOND, language

    def write_until(self, seconds: Fraction) -> None:
        while self._cues and self._cues[0][0] <= seconds:
            start, end, text = self._cues.popleft()
            # MP4's timed text is plain, after its length; WebM's is WebVTT markup.
            plain, markup = text.encode(), escape(text, quote=False).encode()
            packet: av.Packet[Any] = av.Packet(
                len(plain).to_bytes(2) + plain if self._kind == "mp4" else markup
            )
            packet.stream, packet.time_base = self._track, _MILLISECOND
            packet.pts = packet.dts = round(1000 * start)
            packet.duration = round(1000 * end) - round(1000 * start)
            self._container.mux(packet)


def join_mp4(
    path: Path,
    parts: Sequence[Path],
    fps: int,
    title: str,
    chapters: Sequence[tuple[int, int, str]],
    cues: Sequence[Cue],
    language: str,
) -> None:
    """Join gdviz's own files without encoding them again. Chapters start and end at frame numbers.

    That works because they share one encoder's settings, and have no frames out of order.
    """
    tick = Fraction(1, fps)
    with complete_file(path) as file, _open(file.name, "mp4") as container:
        container.metadata["title"] = title
        container.set_chapters(
            [
                {"id": index, "start": start, "end": end, "time_base": tick, "metadata": {"title": name}}
                for index, (start, end, name) in enumerate(chapters)
            ]
        )
        with av.open(f"file:{parts[0]}") as first:
            stream = container.add_stream_from_template(first.streams.video[0])
        subtitles, frame = _Subtitles(container, "mp4", cues, language), 0
        for part in parts:
            with av.open(f"file:{part}") as source:
                for packet in source.demux(video=0):
                    if packet.size:
                        packet.pts = packet.dts = frame
                        packet.duration, packet.time_base, packet.stream = 1, tick, stream
                        container.mux(packet)
                        frame += 1
                        subtitles.write_until(frame * tick)
