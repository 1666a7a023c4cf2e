"""RGBA frames to BT.709 yuv420p, converting only the parts that changed."""

from collections import defaultdict

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from gdviz.arrays import Pixels

_BAND, _COLUMN = 120, 128


class Converter:
    """Each colour sample is the mean of its own four pixels, so a patch converts as it would in the whole."""

    def __init__(self, width: int, height: int) -> None:
        self._buffer = np.zeros((height * 3 // 2, width), np.uint8)
        self._planes = _planes(self._buffer)
        self._previous: Pixels | None = None
        # A reformatter is slow to set up for a new size.
        self._reformatters = defaultdict[tuple[int, ...], VideoReformatter](VideoReformatter)

    def update(self, pixels: Pixels) -> None:
        """Take the next frame, which the caller must then leave alone."""
        for top in range(0, len(pixels), _BAND):
            rows, left, right = slice(top, top + _BAND), 0, pixels.shape[1]
            if self._previous is not None:
                pairs = np.flatnonzero((_pairs(pixels[rows]) != _pairs(self._previous[rows])).any(axis=0))
                if not pairs.size:
                    continue
                left, right = 2 * pairs[0] // _COLUMN * _COLUMN, (2 * pairs[-1] // _COLUMN + 1) * _COLUMN
            self._convert(pixels[rows, left:right], top, left)
        self._previous = pixels

    @property
    def frame(self) -> av.VideoFrame:
        """A view of the converted frame, good until the next update."""
        return av.VideoFrame.from_numpy_buffer(self._buffer, format="yuv420p")

    def _convert(self, patch: Pixels, top: int, left: int) -> None:
        converted = self._reformatters[patch.shape].reformat(
            av.VideoFrame.from_numpy_buffer(patch, format="rgba"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation="AREA",
            threads=1,
        )
        for target, plane, shrink in zip(self._planes, converted.planes, (1, 2, 2), strict=True):
            values = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            target[top // shrink :, left // shrink :][: plane.height, : plane.width] = values


def _pairs(pixels: Pixels) -> np.ndarray:
    """Two pixels to a number, which compares eight times as fast as bytes do."""
    return pixels.reshape(len(pixels), -1).view(np.uint64)


def _planes(buffer: Pixels) -> list[Pixels]:
    height, width = len(buffer) * 2 // 3, buffer.shape[1]
    return [buffer[:height], *buffer[height:].reshape(2, height // 2, width // 2)]
