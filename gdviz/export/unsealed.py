"""Files without a seal that still hold nobody's work: those cut short, and those of release 0.2.0."""

from collections.abc import Iterator
from pathlib import Path

import av

from gdviz.export.seal import mapped

_HEAD = 4_000_000


def _boxes(content: memoryview) -> Iterator[tuple[bytes, int]]:
    """An MP4's outermost boxes, each with where it ends. Sizes under 8 have other meanings, and stop it."""
    end = 0
    while end + 8 <= len(content) and (size := int.from_bytes(content[end : end + 4])) >= 8:
        kind, end = bytes(content[end + 4 : end + 8]), end + size
        yield kind, end


def is_cut_short(path: Path) -> bool:
    if not path.stat().st_size:
        return True
    with mapped(path) as content:
        boxes = list(_boxes(content))
        return bool(boxes) and boxes[0][0] == b"ftyp" and boxes[-1][1] > len(content)


def is_from_release_0_2(path: Path) -> bool:
    """That release sealed nothing, so this goes by marks of its writer that editing seldom leaves."""
    if (kind := path.suffix.lower()[1:]) not in ("mp4", "webm"):
        return False
    try:
        with path.open("rb") as file, av.open(file, "r", format=kind) as video:
            tags = {key.lower(): value for key, value in video.metadata.items()}
            is_lesson = "comment" not in tags and bool(video.chapters())
            if video.streams.audio or not (is_lesson or '\ngdviz = "0.2.0"' in tags.get("comment", "")):
                return False
    except (av.FFmpegError, OSError, UnicodeError):
        return False
    if kind == "webm":
        return tags.get("encoder") == "Lavf"
    with mapped(path) as content:
        order, head = [kind for kind, _ in _boxes(content)], bytes(content[:_HEAD])
    return order[:2] == [b"ftyp", b"moov"] and b" bframes=0 " in head and b" rc=cqp " in head
