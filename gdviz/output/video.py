"""Frames to H.264 MP4."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from gdviz.arrays import Pixels
from gdviz.files import complete_file
from gdviz.output.yuv import Converter

_FRAMES_WAITING = 6
X264_OPTIONS = {"preset": "veryfast", "qp": "21", "x264-params": "bframes=0:weightp=0:scenecut=0"}
"""A constant quantizer suits flat drawings, and spares x264 the look-ahead that takes a third of its time."""


@contextmanager
def _mp4(path: Path) -> Iterator[OutputContainer]:
    with (
        complete_file(path) as partial,
        # By name, because moving the index to the front reopens the file.
        av.open(f"file:{partial.name}", "w", format="mp4", options={"movflags": "+faststart"}) as container,
    ):
        yield container


def write_mp4(path: Path, frames: Iterable[tuple[Pixels, bool]], size: tuple[int, int], fps: int) -> None:
    """Encode RGBA frames on another thread. Each has a flag: whether it differs from the one before."""
    with _mp4(path) as container:
        stream = container.add_stream("libx264", rate=fps, options=X264_OPTIONS)
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        codec = stream.codec_context
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        codec.thread_type = "FRAME"
        converter = Converter(*size)

        def encode(index: int, pixels: Pixels | None) -> None:
            if pixels is not None:
                converter.update(pixels)
            frame = converter.frame
            frame.pts = index
            container.mux(stream.encode(frame))

        with ThreadPoolExecutor(1) as worker:
            waiting = deque[Future[None]]()
            for index, (pixels, changed) in enumerate(frames):
                waiting.append(worker.submit(encode, index, pixels.copy() if changed or not index else None))
                if len(waiting) > _FRAMES_WAITING:
                    waiting.popleft().result()
            for job in waiting:
                job.result()
        container.mux(stream.encode())


def join_mp4(
    path: Path, parts: Sequence[Path], fps: int, title: str, chapters: Sequence[tuple[int, int, str]]
) -> None:
    """Join files from `write_mp4` without encoding them again. Chapters start and end at frame numbers.

    That works because they share one encoder's settings, and have no frames out of order.
    """
    tick = Fraction(1, fps)
    with _mp4(path) as container:
        container.metadata["title"] = title
        container.set_chapters(
            [
                {"id": index, "start": start, "end": end, "time_base": tick, "metadata": {"title": name}}
                for index, (start, end, name) in enumerate(chapters)
            ]
        )
        stream, frame = None, 0
        for part in parts:
            with av.open(f"file:{part}") as source:
                stream = stream or container.add_stream_from_template(source.streams.video[0])
                for packet in source.demux(video=0):
                    if packet.size:
                        packet.pts = packet.dts = frame
                        packet.duration, packet.time_base, packet.stream = 1, tick, stream
                        container.mux(packet)
                        frame += 1
