"""Frames to H.264 MP4, VP9 WebM, and ProRes 4444 with its transparency."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from html import escape
from itertools import count
from pathlib import Path
from typing import Any, cast

import av
from av.codec.context import Flags
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from gdviz.arrays import Pixels
from gdviz.export.film import Cue, Encoder, Film, Packet, Quality
from gdviz.export.soundtrack import Soundtrack
from gdviz.export.yuv import Converter, Patch, Patcher

_MILLISECOND = Fraction(1, 1000)
_REORDERING = 2
"""With its pyramid of B-frames, x264 stores a frame at most this many places later than it is shown."""


def _open(name: str, kind: str) -> OutputContainer:
    """By name, because moving an MP4's index to the front reopens the file."""
    options = {"movflags": "+faststart"} if kind != "webm" else {"fflags": "+bitexact"}
    return av.open(f"file:{name}", "w", format=kind, options=options)


def _codec(kind: str, quality: Quality, rate: Fraction, turns: bool) -> tuple[str, dict[str, str]]:
    compression = quality.compression
    if kind == "mov":
        return "prores_aw", {"profile": "4"}
    if kind == "mp4" and quality.is_compact:
        # Stitchable keeps the header the same for every stretch, whatever it shows.
        # Without cpu-independent, the look-ahead on AVX-512 processors gives other bytes on each run.
        parameters = f"stitchable=1:cpu-independent=1:scenecut=0:keyint={round(10 * rate)}:rc-lookahead=30"
        # With more than four reference frames, 1080p is of level 5.0, and phones need only play up to 4.2.
        parameters += ":ref=4"
        crf = str(25 + 5 * compression)
        return "libx264", {"preset": "medium", "tune": "animation", "crf": crf, "x264-params": parameters}
    if kind == "mp4":
        # A constant quantizer suits flat drawings, and spares x264 its look-ahead, a third of its time.
        # Only a turning view gains from a search for motion finer than a pixel.
        parameters = (
            f"bframes=0:weightp=0:scenecut=0:psy=0:me=dia:partitions=none:chroma-me=0:subme={turns:d}"
        )
        return "libx264", {"preset": "veryfast", "qp": str(21 + 5 * compression), "x264-params": parameters}
    quick = {"deadline": "realtime", "row-mt": "1", "lag-in-frames": "0"}
    # VP9's "good" deadline would save a fifth more, in seven times as long.
    speed, factor = (6, 37 + 6 * compression) if quality.is_compact else (8, 28 + 8 * compression)
    return "libvpx-vp9", quick | {
        "cpu-used": str(speed),
        "crf": str(factor),
        "b": "0",
        "g": str(round(8 * rate)),
    }


class Video:
    builds_on_the_frame_before = False

    def __init__(self, kind: str, film: Film, quality: Quality) -> None:
        self._kind, self._film, self.quality = kind, film, quality
        self._rate = Fraction(film.fps, quality.stride)
        self._codec_name, self._options = _codec(kind, quality, self._rate, film.turns)
        # Which frames a stride keeps depends on where a stretch begins.
        is_cached = quality.stride == 1
        self.settings: object = (self._codec_name, self._options, quality, film.fps) if is_cached else None

    def _configure(self, codec: av.VideoCodecContext) -> None:
        codec.width, codec.height = self.quality.size(self._film)
        codec.pix_fmt = "yuva444p10le" if self._kind == "mov" else "yuv420p"
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        codec.time_base, codec.framerate, codec.options = 1 / self._rate, self._rate, dict(self._options)
        # Workers use the other cores, and x264's output would depend on its number of threads.
        codec.thread_count = 1

    def encoder(self) -> Encoder:
        codec = av.CodecContext.create(self._codec_name, "w")
        assert isinstance(codec, av.VideoCodecContext)
        self._configure(codec)
        codec.flags |= Flags.global_header
        return _WholeFrames(codec) if self._kind == "mov" else _Encoder(codec)

    @contextmanager
    def writer(self, name: str) -> Iterator[Callable[[Packet], None]]:
        with _open(name, self._kind) as container:
            # This encoder gets no frames. It gives the file the header that all the stretches share.
            stream = container.add_stream(self._codec_name, rate=self._rate)
            assert isinstance(stream, av.VideoStream)
            self._configure(stream.codec_context)
            with _beside_the_picture(container, self._kind, self._film, self.quality.compression) as catch_up:
                is_reordered = self._kind == "mp4" and self.quality.is_compact
                decoded = count(-_REORDERING)

                def write(packet: Packet) -> None:
                    catch_up((packet.position + 1) / self._rate)
                    mux(
                        stream,
                        packet,
                        packet.position,
                        1,
                        1 / self._rate,
                        next(decoded) if is_reordered else None,
                    )

                yield write


@contextmanager
def _beside_the_picture(
    container: OutputContainer, kind: str, film: Film, compression: int = 0
) -> Iterator[Callable[[Fraction], None]]:
    """Tags, chapters, sound and subtitles. It gives a function that writes them as far as a moment."""
    container.metadata.update(film.tags)
    tick = Fraction(1, film.fps)
    container.set_chapters(
        [
            {
                "id": number,
                "start": frames.start,
                "end": frames.stop,
                "time_base": tick,
                "metadata": {"title": title},
            }
            for number, (frames, title) in enumerate(film.chapters, 1)
        ]
    )
    sound = Soundtrack(container, kind, film, compression)
    subtitles = _Subtitles(container, kind, film.subtitles, film.language)

    def catch_up(seconds: Fraction) -> None:
        sound.write_until(seconds)
        subtitles.write_until(seconds)

    yield catch_up
    sound.finish()


class _Encoder:
    def __init__(self, codec: av.VideoCodecContext) -> None:
        self._codec, self._patcher, self._converter = codec, Patcher(), Converter(codec.width, codec.height)
        self._packets: list[av.Packet[Any]] = []

    def take(self, position: int, pixels: Pixels | None) -> Callable[[], None]:
        return partial(self._encode, position, [] if pixels is None else self._patcher.changes(pixels))

    def _encode(self, position: int, patches: list[Patch]) -> None:
        frame = self._converter.update(patches)
        frame.pts = position
        self._packets += self._codec.encode(frame)

    def finish(self) -> list[Packet]:
        self._packets += self._codec.encode(None)
        return [Packet(each.pts or 0, bytes(each), each.is_keyframe) for each in self._packets]


class _WholeFrames:
    """ProRes encodes each frame by itself, so one that has not changed is only repeated."""

    def __init__(self, codec: av.VideoCodecContext) -> None:
        self._codec, self._reformatter, self._packets = codec, VideoReformatter(), list[Packet]()

    def take(self, position: int, pixels: Pixels | None) -> Callable[[], None]:
        return partial(self._encode, position, None if pixels is None else pixels.copy())

    def _encode(self, position: int, pixels: Pixels | None) -> None:
        if pixels is None:
            self._packets.append(self._packets[-1]._replace(position=position))
            return
        frame = self._reformatter.reformat(
            av.VideoFrame.from_numpy_buffer(pixels, format="rgba"),
            format=self._codec.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        frame.color_primaries, frame.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        (packet,) = self._codec.encode(frame)
        self._packets.append(Packet(position, bytes(packet), True))

    def finish(self) -> list[Packet]:
        return self._packets


def mux(
    stream: av.VideoStream,
    packet: Packet,
    start: int,
    duration: int,
    tick: Fraction,
    decoded: int | None = None,
) -> None:
    """The times are in ticks. A frame is `decoded` at its start, unless frames are stored out of order."""
    own: av.Packet[Any] = av.Packet(packet.data)
    own.stream, own.time_base, own.is_keyframe = stream, tick, packet.is_keyframe
    own.pts, own.dts, own.duration = start, start if decoded is None else decoded, duration
    cast(OutputContainer, stream.container).mux(own)


def _timed_text(container: OutputContainer) -> Any:
    """This encoder gets no cues. Only it writes the whole sample entry that 3GPP TS 26.245 requires."""
    track: Any = container.add_stream("mov_text")
    track.codec_context.subtitle_header, track.codec_context.time_base = b"[Script Info]\n", _MILLISECOND
    return track


class _Subtitles:
    """A track whose cues are written as the video reaches them."""

    def __init__(self, container: OutputContainer, kind: str, cues: Sequence[Cue], language: str) -> None:
        self._container, self._kind, self._cues = container, kind, deque(cues)
        if cues:
            self._track = _timed_text(container) if kind != "webm" else container.add_mux_stream("webvtt")
            self._track.time_base, self._track.metadata["language"] = _MILLISECOND, language

    def write_until(self, seconds: Fraction) -> None:
        while self._cues and self._cues[0][0] <= seconds:
            start, end, text = self._cues.popleft()
            # MP4's timed text is plain, after its length; WebM's is WebVTT markup.
            plain, markup = text.encode(), escape(text, quote=False).encode()
            packet: av.Packet[Any] = av.Packet(
                len(plain).to_bytes(2) + plain if self._kind != "webm" else markup
            )
            packet.stream, packet.time_base = self._track, _MILLISECOND
            packet.pts = packet.dts = round(1000 * start)
            packet.duration = round(1000 * end) - round(1000 * start)
            self._container.mux(packet)


def join_mp4(path: Path, parts: Sequence[Path], film: Film) -> None:
    """Join the pictures of gdviz's own files, which make up the film, without encoding them again.

    That works because they share one encoder's settings, and have no frames out of order.
    """
    tick, frame = Fraction(1, film.fps), 0
    with _open(str(path), "mp4") as container:
        with av.open(f"file:{parts[0]}") as first:
            stream = container.add_stream_from_template(first.streams.video[0])
        with _beside_the_picture(container, "mp4", film) as catch_up:
            for part in parts:
                with av.open(f"file:{part}") as source:
                    for packet in (packet for packet in source.demux(video=0) if packet.size):
                        packet.pts = packet.dts = frame
                        packet.duration, packet.time_base, packet.stream = 1, tick, stream
                        container.mux(packet)
                        frame += 1
                        catch_up(frame * tick)
