"""Frames to GIF: one fitted palette, no dithering, and delays that add up to the clip's length."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from typing import Any

import av
import numpy as np
from av.filter import Graph
from PIL import Image

from gdviz.arrays import Pixels
from gdviz.export.film import Film, Quality
from gdviz.export.video import Sink

_CENTISECOND = Fraction(1, 100)
_FRAMES_SAMPLED = 10


def _palette(film: Film) -> av.VideoFrame:
    """The film's own colours, then fitted ones, then a clear one for the pixels that do not change."""
    counts = Counter[Any]()
    for frame in np.unique(np.linspace(0, film.frame_count - 1, _FRAMES_SAMPLED + 1)[1:].astype(int)):
        skip = -(-max(film.size) // 1000)
        image = Image.fromarray(film.draw(int(frame))[0][::skip, ::skip, :3])
        counts.update({color: count for count, color in image.getcolors(image.width * image.height) or ()})
    # By their plain counts, the broad flat areas would leave no entries for the edges of text.
    weights = np.sqrt(list(counts.values())).astype(int)
    swatch = Image.fromarray(np.repeat(np.array(list(counts), np.uint8), weights, axis=0)[None])
    own = list(dict.fromkeys(film.colors))
    fitted = swatch.quantize(255 - len(own), Image.Quantize.MEDIANCUT).getpalette() or []
    entries = np.full((256, 4), 255, np.uint8)
    entries[:, :3] = np.resize([*np.ravel(own), *fitted], (256, 3))
    entries[-1] = (0, 255, 0, 0)
    palette = av.VideoFrame.from_ndarray(entries.reshape(16, 16, 4), format="rgba")
    palette.pts, palette.time_base = 0, _CENTISECOND
    return palette


@contextmanager
def gif_sink(name: str, film: Film, quality: Quality) -> Iterator[Sink]:
    width, height = quality.size(film)
    graph = Graph()
    pictures, palettes = (
        graph.add_buffer(width=across, height=down, format=av.VideoFormat("rgba"), time_base=_CENTISECOND)
        for across, down in ((width, height), (16, 16))
    )
    indexed, result = graph.add("paletteuse", "dither=none:diff_mode=rectangle"), graph.add("buffersink")
    pictures.link_to(indexed, 0, 0)
    palettes.link_to(indexed, 0, 1)
    indexed.link_to(result)
    graph.configure()
    palettes.push(_palette(film))
    palettes.push(None)

    with av.open(f"file:{name}", "w", format="gif") as container:
        stream = container.add_stream("gif", rate=100)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width, height, "pal8"
        held: list[av.Packet[av.VideoStream]] = []
        index = 0

        def release(frame: int) -> int:
            """Write the picture that was on show until this frame. A held one just gets a longer delay."""
            time = round(100 * min(frame, film.frame_count) / film.fps)
            for packet in held:
                packet.duration = time - (packet.pts or 0)
                container.mux(packet)
            return time

        def add(pixels: Pixels | None) -> None:
            nonlocal index
            if pixels is not None:
                picture = av.VideoFrame.from_numpy_buffer(pixels, format="rgba")
                picture.pts, picture.time_base = release(index), _CENTISECOND
                pictures.push(picture)
                picture = result.pull()  # type: ignore[assignment]
                held[:] = stream.encode(picture)
            index += quality.stride

        yield lambda pixels: partial(add, None if pixels is None else pixels.copy())
        release(index)
