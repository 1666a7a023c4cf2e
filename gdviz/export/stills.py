"""Frames to PNG: one moment, or a contact sheet."""

from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from gdviz.arrays import Pixels
from gdviz.files import complete_file

SHEET_COLUMNS, SHEET_ROWS = 3, 4
_GUTTER = 6
_GREY = (128, 128, 128)


def write_png(path: Path, pixels: Pixels) -> None:
    _save(Image.fromarray(pixels).convert("RGB"), path)


def write_sheet(path: Path, frames: Iterable[Pixels], size: tuple[int, int]) -> None:
    """Frames at a third of their size, to be read like a page."""
    width, height = (side // SHEET_COLUMNS for side in size)
    across, down = width + _GUTTER, height + _GUTTER
    sheet = Image.new("RGB", (SHEET_COLUMNS * across + _GUTTER, SHEET_ROWS * down + _GUTTER), _GREY)
    for index, pixels in enumerate(frames):
        row, column = divmod(index, SHEET_COLUMNS)
        tile = Image.fromarray(pixels).convert("RGB").resize((width, height), Image.Resampling.LANCZOS)
        sheet.paste(tile, (_GUTTER + column * across, _GUTTER + row * down))
    _save(sheet, path)


def _save(image: Image.Image, path: Path) -> None:
    with complete_file(path) as file:
        image.save(file, "PNG")
