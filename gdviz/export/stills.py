"""Frames to pictures: one moment, a contact sheet, or a poster."""

from collections.abc import Callable, Iterable
from io import BytesIO
from pathlib import Path

from PIL import Image

from gdviz.arrays import Pixels
from gdviz.config.settings import Settings
from gdviz.errors import GdvizError
from gdviz.export.film import Film

SHEET_COLUMNS, SHEET_ROWS = 3, 4
_GUTTER = 6
_POSTER_SIDE, _POSTER_BYTES = 1280, 119_000
_GREY = (128, 128, 128)


def still_frames(film: Film, settings: Settings, telling: Callable[[int], list[int]]) -> list[int]:
    """Those that the PNG shows. `telling` gives so many frames that tell the film's story."""
    if settings.sheet:
        return telling(SHEET_COLUMNS * SHEET_ROWS)
    if settings.at is None:
        return [film.frame_count - 1]
    if settings.at > film.seconds + 0.05:
        raise GdvizError(f"--at {settings.at:g} is past the end. The clip lasts {film.seconds:.1f} seconds.")
    return [min(round(settings.at * film.fps), film.frame_count - 1)]


def write_stills(path: Path, film: Film, frames: list[int], *, is_a_sheet: bool) -> None:
    if is_a_sheet:
        write_sheet(path, (film.draw(frame)[0] for frame in frames), film.size)
    else:
        write_png(path, film.draw(frames[0])[0])


def write_png(path: Path, pixels: Pixels) -> None:
    write_image(path, Image.fromarray(pixels))


def write_sheet(path: Path, frames: Iterable[Pixels], size: tuple[int, int]) -> None:
    """Frames at a third of their size, to be read like a page."""
    width, height = (side // SHEET_COLUMNS for side in size)
    across, down = width + _GUTTER, height + _GUTTER
    sheet = Image.new("RGB", (SHEET_COLUMNS * across + _GUTTER, SHEET_ROWS * down + _GUTTER), _GREY)
    for index, pixels in enumerate(frames):
        row, column = divmod(index, SHEET_COLUMNS)
        tile = Image.fromarray(pixels).convert("RGB").resize((width, height), Image.Resampling.LANCZOS)
        sheet.paste(tile, (_GUTTER + column * across, _GUTTER + row * down))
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
