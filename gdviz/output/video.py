"""Frames to H.264 MP4."""

from collections.abc import Iterable
from pathlib import Path

import av
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from gdviz.arrays import Pixels
from gdviz.files import complete_file

X264_OPTIONS = {"preset": "veryfast", "qp": "21", "x264-params": "bframes=0:weightp=0:scenecut=0"}
"""A constant quantizer suits flat drawings, and spares x264 the look-ahead that takes a third of its time."""


def write_mp4(path: Path, frames: Iterable[tuple[Pixels, bool]], size: tuple[int, int], fps: int) -> None:
    """Encode RGBA frames, each with a flag that says whether it differs from the one before."""
    with (
        complete_file(path) as partial,
        # By name, because moving the index to the front reopens the file.
        av.open(f"file:{partial.name}", "w", format="mp4", options={"movflags": "+faststart"}) as container,
    ):
        stream = container.add_stream("libx264", rate=fps, options=X264_OPTIONS)
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        codec = stream.codec_context
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        # With frame threads x264 works in the background while the next frame is drawn.
        codec.thread_type = "FRAME"
        reformatter, converted = VideoReformatter(), None
        for index, (pixels, changed) in enumerate(frames):
            if changed or converted is None:
                converted = reformatter.reformat(
                    av.VideoFrame.from_numpy_buffer(pixels, format="rgba"),
                    format="yuv420p",
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range=ColorRange.MPEG,
                    interpolation="AREA",
                    threads=1,
                )
            converted.pts = index
            container.mux(stream.encode(converted))
        container.mux(stream.encode())
