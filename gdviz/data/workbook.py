"""A workbook as rows of cells. A formula gives the value that was saved, and is never worked out."""

import struct
import zlib
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gdviz.data.cells import Grid, Row
from gdviz.data.numerals import StoredNumber, decimal_marks
from gdviz.data.workbook_details import SheetDetails, check_size, details_of
from gdviz.errors import GdvizError

_DAMAGE = (BadZipFile, CalamineError, EOFError, LookupError, OSError, ParseError, RuntimeError, ValueError)


def read_workbook(path: Path, wanted: str | None) -> Grid:
    """The worksheet that is asked for, or the first visible one that holds a table."""
    try:
        check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            for name in names if wanted is None else [_named(path, book.sheet_names, wanted)]:
                has_merges = path.suffix.lower() != ".ods"  # calamine cannot read those of .ods.
                sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
                merged = sheet.merged_cell_ranges if has_merges else []
                rows, left = _rows(sheet, merged, details := details_of(path, name))
                if wanted or len(names) == 1 or sum(map(_could_be_data, rows[:200])) > 1:
                    among = f" of {len(names)}" if len(names) > 1 else ""
                    return Grid(
                        path.name,
                        rows,
                        f"worksheet '{name}'{among}",
                        percent={
                            column - left: {row + 1 for row in shown}
                            for column, shown in details.percent.items()
                        },
                        hidden_lines={line + 1 for line in details.hidden_rows},
                        hidden_columns={column - left for column in details.hidden_columns},
                    )
    except (*_DAMAGE, struct.error, zlib.error) as error:
        raise GdvizError(
            f"cannot read {path.name} as a workbook: {error}. Save it again as .xlsx, with no password."
        ) from error
    raise GdvizError(
        f"no worksheet of {path.name} has two rows of numbers, with a column for x and one for y."
    )


def _could_be_data(row: Row) -> bool:
    """It has two numbers, or a number and what may be a date or a class."""
    with_digits = [cell for cell in row.cells if cell[-1:].isdigit() or decimal_marks(cell)]
    is_classed = len(with_digits) == 1 and row.cells[-1] not in ("", *with_digits)
    return (len(with_digits) > 1 or is_classed) and any(map(decimal_marks, with_digits))


def _rows(
    sheet: CalamineSheet, merged: list[tuple[tuple[int, int], tuple[int, int]]], details: SheetDetails
) -> tuple[list[Row], int]:
    """Also gives the first column that holds anything, from which their cells count."""
    top, left = sheet.start or (0, 0)
    rows = {top + index: list(map(_text, cells)) for index, cells in enumerate(sheet.to_python())}
    width = max(map(len, rows.values()), default=0)
    if unread := details.unread:
        shift = max(0, left - min(column for _, column in unread))
        left -= shift
        width = max(width + shift, max(column for _, column in unread) + 1 - left)
        rows = {line: ([""] * shift + cells + [""] * width)[:width] for line, cells in rows.items()}
        for (line, column), text in unread.items():
            rows.setdefault(line, [""] * width)[column - left] = text
    # A range counts once in each of its rows. One that spans columns is a title, or heads a group.
    for (first_line, first), (last_line, _) in [*merged, *details.merged]:
        if first_line in rows and 0 <= first - left < width:
            for line in (line for line in range(first_line, last_line + 1) if any(rows.get(line, ()))):
                rows[line][first - left] = rows[first_line][first - left]
    filled = [Row(line + 1, tuple(rows[line])) for line in sorted(rows) if any(rows[line])]
    return filled, left


def _named(path: Path, names: list[str], wanted: str) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    by_name = {name.strip().casefold(): name for name in names}
    if found := (by_number | by_name).get(wanted.strip().casefold()):
        return found
    raise GdvizError(
        f"{path.name} has no worksheet '{wanted}'. Give --worksheet one of {', '.join(map(repr, names))}."
    )


def _text(cell: Any) -> str:
    return StoredNumber(str(cell).removesuffix(".0")) if type(cell) in (int, float) else str(cell).strip()
