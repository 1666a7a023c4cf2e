"""Where a clip is cut into stretches, which are drawn and encoded apart."""

from collections.abc import Sequence
from itertools import pairwise

_STRETCHES_WANTED = 8
_SHORTEST_SECONDS, _LONGEST_SECONDS = 2.5, 8.0
"""Each stretch begins with a key frame, which takes about as many bytes as a second of video."""


def stretches(frame_count: int, fps: float, beat_starts: Sequence[int]) -> list[range]:
    """They depend on the storyboard alone, so a video is the same however many processes make it."""
    length = min(max(frame_count / _STRETCHES_WANTED, _SHORTEST_SECONDS * fps), _LONGEST_SECONDS * fps)
    count = max(1, round(frame_count / length))

    def cut_near(frame: int) -> int:
        nearest = min(beat_starts, key=lambda start: abs(start - frame), default=frame)
        return nearest if abs(nearest - frame) < length / 8 else frame

    cuts = [cut_near(frame_count * index // count) for index in range(1, count)]
    return [range(first, end) for first, end in pairwise([0, *cuts, frame_count])]
