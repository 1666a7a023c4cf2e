"""Frames to pictures: one moment, a contact sheet, or a poster."""

import math
from collections.abc import Callable, Mapping, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gdviz.arrays import Pixels
from gdviz.config.settings import Settings
from gdviz.errors import GdvizError
from gdviz.export.film import Film
from gdviz.graphics.fonts import USUAL_FONT
from gdviz.storyboard.ids import known_id

_COLUMNS, _FEWEST_TILES, _MOST_TILES, _GUTTER = 3, 12, 48, 6
_POSTER_SIDE, _POSTER_BYTES = 1280, 119_000
_GREY = (96, 96, 96)

Beats = Mapping[str, range]
"""By its id, the frames of each beat, as far as one at rest."""


def still_frames(
    film: Film, settings: Settings, beats: Beats, telling: Callable[[int], list[int]] = lambda count: []
) -> list[int]:
    """Those that the PNG shows. `telling` gives frames to fill the sheet of a clip with few beats."""
    last = film.frame_count - 1
    if settings.sheet:
        frames = sorted({*[each[-1] for each in beats.values()][:-1], last})
        others = telling(_FEWEST_TILES)
        while others and len(frames) < _FEWEST_TILES:
            others.sort(key=lambda other: min(abs(other - frame) for frame in frames))
            frames = sorted([*frames, others.pop()])
        places = np.linspace(0, len(frames) - 1, min(len(frames), _MOST_TILES))
        return [frames[round(place)] for place in places]
    if settings.at is None:
        return [last]
    if isinstance(settings.at, str):
        return [beats[known_id(settings.at, beats, "--at")][-1]]
    if settings.at > film.seconds + 0.05:
        raise GdvizError(f"--at {settings.at:g} is past the end. The clip lasts {film.seconds:.1f} seconds.")
    return [min(round(settings.at * film.fps), last)]


def write_stills(path: Path, film: Film, frames: Sequence[int], beats: Beats, *, is_a_sheet: bool) -> None:
    if is_a_sheet:
        _write_sheet(path, film, frames, sheet_labels(frames, beats, film.fps))
    else:
        write_png(path, film.draw(frames[0])[0])


def sheet_labels(frames: Sequence[int], beats: Beats, fps: int) -> list[str]:
    """Each frame's beat, and its time in the clip."""

    def beat_at(frame: int) -> str:
        return next((name for name in reversed(list(beats)) if beats[name].start <= frame), "")

    return [f"{beat_at(frame)}   {frame / fps:.1f} s" for frame in frames]


def write_png(path: Path, pixels: Pixels) -> None:
    write_image(path, Image.fromarray(pixels))


def _write_sheet(path: Path, film: Film, frames: Sequence[int], labels: Sequence[str]) -> None:
    """Frames at a third of their size, each over its label, to be read like a page."""
    width, height = (side // _COLUMNS for side in film.size)
    font = ImageFont.truetype(USUAL_FONT, size := max(10, width // 26))
    across, down = width + _GUTTER, height + round(1.3 * size) + _GUTTER
    rows = math.ceil(len(frames) / _COLUMNS)
    sheet = Image.new("RGB", (_COLUMNS * across + _GUTTER, rows * down + _GUTTER), _GREY)
    for index, (frame, label) in enumerate(zip(frames, labels, strict=True)):
        tile = Image.new("RGB", (width, down - _GUTTER), _GREY)
        picture = Image.fromarray(film.draw(frame)[0]).convert("RGB")
        tile.paste(picture.resize((width, height), Image.Resampling.LANCZOS))
        ImageDraw.Draw(tile).text((2, height), label, "white", font)
        sheet.paste(tile, (_GUTTER + index % _COLUMNS * across, _GUTTER + index // _COLUMNS * down))
    write_image(path, sheet)


def write_poster(path: Path, pixels: Pixels) -> None:
    """A JPEG that a page can afford to load before it is asked to play."""
    image = Image.fromarray(pixels).convert("RGB")
    image.thumbnail((_POSTER_SIDE, _POSTER_SIDE), Image.Resampling.LANCZOS)
    for quality in range(90, 0, -10):
        image.save(content := BytesIO(), "JPEG", quality=quality, subsampling="4:4:4", optimize=True)
        if content.tell() <= _POSTER_BYTES:
            break
    path.write_bytes(content.getvalue())


def write_image(path: Path, image: Image.Image) -> None:
    image.convert("RGB").save(path, "PNG")
