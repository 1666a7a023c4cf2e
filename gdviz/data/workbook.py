"""An Excel workbook as rows of cells. A formula gives the value that Excel saved, and is never worked out."""

import re
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gdviz.data.cells import MOST_MEGABYTES, Row
from gdviz.data.numerals import Stored, decimal_marks
from gdviz.errors import GdvizError

_MOST_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{2,3})\d+"[^>/]*>')


def read_workbook(path: Path, wanted: str | None) -> tuple[str, list[Row]]:
    """A worksheet's name and rows: the one that is asked for, or the first on show that holds a table."""
    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            for name in names if wanted is None else [_named(path, book.sheet_names, wanted)]:
                sheet = book.get_sheet_by_name(name)
                first = sheet.start[0] + 1 if sheet.start else 1
                found = (
                    Row(line, tuple(map(_text, cells))) for line, cells in enumerate(sheet.to_python(), first)
                )
                rows = [row for row in found if any(row.cells)]
                if wanted or sum(sum(map(bool, map(decimal_marks, row.cells))) > 1 for row in rows[:200]) > 1:
                    return name, rows
    except (BadZipFile, CalamineError, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
        raise GdvizError(
            f"cannot read {path.name} as a workbook: {error}. Save it again as .xlsx, with no password."
        ) from error
    raise GdvizError(
        f"no worksheet of {path.name} has two rows of numbers, with a column for x and one for y."
    )


def _check_size(path: Path) -> None:
    """The reader makes room for every cell up to the farthest, and would take the process down with it."""
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > 2 * MOST_MEGABYTES * 10**6:
            raise GdvizError(
                f"{path.name} unpacks to over the limit of {2 * MOST_MEGABYTES} MB. Save the sheet as CSV."
            )
        for part in (name for name in archive.namelist() if "worksheets/" in name and name.endswith(".xml")):
            content = archive.read(part)
            if far := max(
                _FILLED_CELL.findall(content), key=lambda letters: (len(letters), letters), default=b""
            ):
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(far)))
                height = max(map(int, re.findall(rb'\br="[A-Z]+(\d{1,9})"[^>/]*>', content)), default=0)
                if width * height > _MOST_CELLS:
                    raise GdvizError(
                        f"{path.name} reaches {far.decode()}{height}, past the limit of {_MOST_CELLS} cells. "
                        "Delete the stray cells far from the table."
                    )


def _named(path: Path, names: list[str], wanted: str) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if found := (by_number | {name.strip().casefold(): name for name in names}).get(
        wanted.strip().casefold()
    ):
        return found
    raise GdvizError(
        f"{path.name} has no worksheet '{wanted}'. Give --worksheet one of {', '.join(map(repr, names))}."
    )


def _text(cell: object) -> str:
    return Stored(str(cell).removesuffix(".0")) if type(cell) in (int, float) else str(cell).strip()
