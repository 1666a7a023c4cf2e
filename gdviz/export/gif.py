"""Frames to GIF: one fitted palette, no dithering, and delays that add up to the clip's length."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.filter import Graph
from PIL import Image

from gdviz.arrays import Pixels
from gdviz.export.film import Film, Packet, Quality
from gdviz.export.video import mux

_CENTISECOND = Fraction(1, 100)
_FRAMES_SAMPLED = 10


def _palette(film: Film) -> Pixels:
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
    return entries.reshape(16, 16, 4)


class Gif:
    """Each packet holds only what differs from the frame before, and a frame that is held has none."""

    builds_on_the_frame_before = True
    settings: object = None

    def __init__(self, film: Film, quality: Quality) -> None:
        self._film, self.quality, self._palette = film, quality, _palette(film)

    def _configure(self, codec: av.VideoCodecContext) -> None:
        (codec.width, codec.height), codec.pix_fmt = self.quality.size(self._film), "pal8"
        codec.time_base = _CENTISECOND

    def encoder(self) -> "_Encoder":
        codec = av.CodecContext.create("gif", "w")
        self._configure(codec)
        return _Encoder(codec, self._palette)

    @contextmanager
    def writer(self, name: str) -> Iterator[Callable[[Packet], None]]:
        film, stride = self._film, self.quality.stride
        with av.open(f"file:{name}", "w", format="gif") as container:
            stream = container.add_stream("gif", rate=100)
            self._configure(stream.codec_context)
            on_show: list[Packet] = []

            def write_until(frame: int) -> None:
                for packet in on_show:
                    start, end = (round(100 * each / film.fps) for each in (packet.position * stride, frame))
                    mux(stream, packet, start, end - start, _CENTISECOND)

            def write(packet: Packet) -> None:
                write_until(packet.position * stride)
                on_show[:] = [packet]

            yield write
            write_until(film.frame_count)
        if comment := film.tags.get("comment"):
            _add_comment(Path(name), comment)


def _add_comment(path: Path, comment: str) -> None:
    """FFmpeg writes none. It goes before the first frame, where readers look for it."""
    content = path.read_bytes()
    start = 13 + (3 << (content[10] & 7) + 1 if content[10] & 0x80 else 0)  # The header and the palette.
    if content[start : start + 2] == b"\x21\xff":  # The block that makes it loop has to come first.
        start += 19
    text = comment.encode()
    blocks = (text[first : first + 255] for first in range(0, len(text), 255))
    extension = b"\x21\xfe" + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"
    path.write_bytes(content[:start] + extension + content[start:])


class _Encoder:
    def __init__(self, codec: av.VideoCodecContext, palette: Pixels) -> None:
        self._codec, self._graph, self._packets = codec, Graph(), list[Packet]()
        self._pictures, palettes = (
            self._graph.add_buffer(
                width=width, height=height, format=av.VideoFormat("rgba"), time_base=_CENTISECOND
            )
            for width, height in ((codec.width, codec.height), (16, 16))
        )
        indexed = self._graph.add("paletteuse", "dither=none:diff_mode=rectangle")
        self._result = self._graph.add("buffersink")
        self._pictures.link_to(indexed, 0, 0)
        palettes.link_to(indexed, 0, 1)
        indexed.link_to(self._result)
        self._graph.configure()
        palettes.push(_frame(palette, 0))
        palettes.push(None)

    def take(self, position: int, pixels: Pixels | None) -> Callable[[], None]:
        return (lambda: None) if pixels is None else partial(self._encode, position, pixels.copy())

    def _encode(self, position: int, pixels: Pixels) -> None:
        self._pictures.push(_frame(pixels, position))
        indexed = self._result.pull()
        assert isinstance(indexed, av.VideoFrame)
        self._packets += [
            Packet(position, bytes(each), each.is_keyframe) for each in self._codec.encode(indexed)
        ]

    def finish(self) -> list[Packet]:
        return self._packets


def _frame(pixels: Pixels, position: int) -> av.VideoFrame:
    frame = av.VideoFrame.from_numpy_buffer(pixels, format="rgba")
    frame.pts, frame.time_base = position, _CENTISECOND
    return frame
