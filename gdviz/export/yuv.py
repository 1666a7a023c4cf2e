"""RGBA frames to BT.709 yuv420p, copying and converting only the parts that changed."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from gdviz.arrays import Pixels

Patch = tuple[int, int, Pixels]
"""Its top, its left and its pixels."""

_BAND, _COLUMN = 72, 128


class Patcher:
    def __init__(self) -> None:
        self._previous: Pixels | None = None

    def changes(self, pixels: Pixels) -> list[Patch]:
        """Copies of the parts that differ from the frame before."""
        if self._previous is None:
            self._previous = ~pixels
        patches, columns = [], np.arange(0, pixels.shape[1] // 2, _COLUMN // 2)
        for top in range(0, len(pixels), _BAND):
            band, before = pixels[top : top + _BAND], self._previous[top : top + _BAND]
            changed, left = np.logical_or.reduceat((_pairs(band) != _pairs(before)).any(axis=0), columns), 0
            for differs, run in groupby(changed.tolist()):
                right = left + _COLUMN * len(list(run))
                if differs:
                    before[:, left:right] = patch = band[:, left:right].copy()
                    patches.append((top, left, patch))
                left = right
        return patches


class Converter:
    """Each colour sample is the mean of its own four pixels, so a patch converts as it would in the whole."""

    def __init__(self, width: int, height: int) -> None:
        self._buffer = np.zeros((height * 3 // 2, width), np.uint8)
        self._planes = [self._buffer[:height], *self._buffer[height:].reshape(2, height // 2, width // 2)]
        # A reformatter is slow to set up for a new size.
        self._reformatters = defaultdict[tuple[int, ...], VideoReformatter](VideoReformatter)

    def update(self, patches: Iterable[Patch]) -> av.VideoFrame:
        """A view of the converted frame, good until the next update."""
        for top, left, patch in patches:
            converted = self._reformatters[patch.shape].reformat(
                av.VideoFrame.from_numpy_buffer(patch, format="rgba"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation="AREA",
                threads=1,
            )
            for target, plane, shrink in zip(self._planes, converted.planes, (1, 2, 2), strict=True):
                values = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[
                    :, : plane.width
                ]
                target[top // shrink :, left // shrink :][: plane.height, : plane.width] = values
        return av.VideoFrame.from_numpy_buffer(self._buffer, format="yuv420p")


def _pairs(pixels: Pixels) -> np.ndarray:
    """Two pixels to a number, which compares eight times as fast as bytes do."""
    return pixels.reshape(len(pixels), -1).view(np.uint64)
