"""Drawing only those stretches of a film that no earlier render has left in the cache."""

import struct
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress, count
from typing import NamedTuple

from gdviz.cache import Cache, cache_of_frames
from gdviz.export.film import Film, Format, Packet
from gdviz.export.stretch import encode_stretch
from gdviz.rendering.workers import Task, Tick, Workers
from gdviz.reporting import Advance

_HEADER = struct.Struct("<II?")
"""Of a packet in the cache: its place in its stretch, its length, and whether it is a key frame."""


class _Stretch(NamedTuple):
    frames: range
    subject: tuple[Film, Sequence[Format]]
    keys: list[object]
    """For each format. It is empty if the stretch cannot be cached."""

    @property
    def task(self) -> Task:
        return Task(partial(encode_stretch, self.frames), self.subject)

    def from_cache(self, cache: Cache) -> list[list[Packet]] | None:
        found = [cache.read(key) for key in self.keys]
        if not found or None in found:
            return None
        return [list(_unpacked(content or b"", self.frames.start)) for content in found]


def encoded_stretches(
    subjects: Sequence[tuple[Film, Sequence[Format]]], workers: Workers, advance: Advance
) -> Iterator[list[list[Packet]]]:
    """For each stretch of each film in turn, its packets in each of that film's formats."""
    cache, stretches = cache_of_frames(), list[_Stretch]()
    for subject in subjects:
        film, formats = subject
        is_cached = cache.most_bytes and all(each.settings for each in formats)
        for frames in film.stretches:
            shown = film.shows(frames) if is_cached else None
            stretches.append(_Stretch(frames, subject, [(shown, each.settings) for each in formats if shown]))
    is_new = [not each.keys or not all(cache.path(key).is_file() for key in each.keys) for each in stretches]
    new = list(compress(stretches, is_new))
    tick = _ticker(advance, sum(len(each.frames) for each in new))
    drawn = workers.run([each.task for each in new], tick)
    for stretch, was_missing in zip(stretches, is_new, strict=True):
        if was_missing or (packets := stretch.from_cache(cache)) is None:
            # An entry may prove damaged, or have been trimmed away since.
            packets = (
                next(drawn) if was_missing else encode_stretch(stretch.frames, stretch.subject, lambda: None)
            )
            for key, own in zip(stretch.keys, packets, strict=False):
                cache.offer(key, _packed(own, stretch.frames.start))
        if stretch is stretches[-1] and cache.most_bytes:  # A caller need not ask for more.
            cache.trim()
        yield packets


def _ticker(advance: Advance, total: int) -> Tick:
    done = count(1)
    return lambda: advance(min(next(done), total), total)


def _packed(packets: Sequence[Packet], start: int) -> bytes:
    return b"".join(
        _HEADER.pack(position - start, len(data), is_keyframe) + data
        for position, data, is_keyframe in packets
    )


def _unpacked(content: bytes, start: int) -> Iterator[Packet]:
    end = 0
    while end < len(content):
        position, length, is_keyframe = _HEADER.unpack_from(content, end)
        end += _HEADER.size + length
        yield Packet(start + position, content[end - length : end], is_keyframe)
