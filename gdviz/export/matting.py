"""A film with a transparent background, from the same film on black and on white.

Halos, fades and fields of colour are all painted with the background's colour. Whatever share of it shows in
a pixel is the difference between the two pictures, and that share is how transparent the pixel is.
"""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageChops

from gdviz.arrays import Pixels
from gdviz.export.film import Film, shows_what_cannot_be_told
from gdviz.rendering.frames import Frames

_LONGEST_STRETCH = 30
"""In frames. A stretch is held in memory, and these frames are hardly compressed."""


class _Matte:
    def __init__(self, frames: Frames) -> None:
        self._black, self._white = (frames.on_background((level,) * 3) for level in (0.0, 1.0))
        self._pixels: Pixels | None = None

    def draw(self, frame: int) -> tuple[Pixels, bool]:
        """The colours are not multiplied by the alpha, as editors expect of ProRes."""
        (black, changed), (white, has_white_changed) = self._black.draw(frame), self._white.draw(frame)
        if changed or has_white_changed or self._pixels is None:
            dark, light = Image.fromarray(black).split(), Image.fromarray(white).getchannel("G")
            alpha = ImageChops.invert(ImageChops.subtract(light, dark[1]))
            self._pixels = np.asarray(Image.merge("RGBa", (*dark[:3], alpha)).convert("RGBA"))
        return self._pixels, changed or has_white_changed


def transparent(film: Film, frames: Frames) -> Film:
    every = range(film.frame_count)
    stretches = [every[start : start + _LONGEST_STRETCH] for start in every[::_LONGEST_STRETCH]]
    return replace(film, draw=_Matte(frames).draw, stretches=stretches, shows=shows_what_cannot_be_told)
