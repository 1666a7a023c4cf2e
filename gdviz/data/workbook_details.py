"""What calamine does not tell of a worksheet: size, errors, unsaved formulas, percentages, hidden cells."""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from gdviz.data.cells import MOST_MEGABYTES
from gdviz.data.numerals import UnsavedFormula
from gdviz.errors import GdvizError

Cell = tuple[int, int]
"""Its row and its column, from 0."""

_MOST_CELLS, _MOST_LINES, _ROWS_FOR_FORMATS = 50_000_000, 2**20, 200
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{2,3})\d+"[^>/]*>')
_ERROR_OR_FORMULA = re.compile(rb'\bt="e"|<(?:\w+:)?f[ >/]')
_HIDDEN_ROW, _HIDDEN_COLUMN = (
    re.compile(rb'<(?:\w+:)?%s [^>]*\bhidden="(?:1|true)"[^>]*>' % tag) for tag in (b"row", b"col")
)
_BUILT_IN_PERCENT_FORMATS = ("9", "10")


@dataclass
class SheetDetails:
    unread: dict[Cell, str] = field(default_factory=dict)
    """Errors and formulas with no saved value, which calamine gives as empty cells."""
    percent: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    """By column, the rows whose number is shown as a percentage."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)
    """Only of .ods, for which calamine gives none."""


def details_of(path: Path, sheet: str) -> SheetDetails:
    return {".xls": _of_xls, ".ods": _of_ods}.get(path.suffix.lower(), _of_xlsx)(path, sheet)


def check_size(path: Path) -> None:
    """The reader makes room for every cell up to the farthest, and would take the process down with it."""
    if path.suffix.lower() == ".xls":  # The format ends at 256 columns and 65,536 rows.
        return
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > 2 * MOST_MEGABYTES * 10**6:
            raise GdvizError(
                f"{path.name} unpacks to over the limit of {2 * MOST_MEGABYTES} MB. Save the sheet as CSV."
            )
        for part in (name for name in archive.namelist() if "worksheets/" in name and name.endswith(".xml")):
            content = archive.read(part)
            if far := max(_FILLED_CELL.findall(content), key=lambda name: (len(name), name), default=b""):
                height = max(map(int, re.findall(rb'\br="[A-Z]+(\d{1,9})"[^>/]*>', content)), default=0)
                _check_reach(path, _column(far.decode()) + 1, height, f"{far.decode()}{height}")
    width = height = 0
    for _, (row, column), (rows, columns), _ in _ods_cells(path) if path.suffix.lower() == ".ods" else ():
        width, height = max(width, column + columns), max(height, row + rows)
        _check_reach(path, width, height, f"column {width} and row {height}")


def _check_reach(path: Path, width: int, height: int, corner: str) -> None:
    if width * height > _MOST_CELLS:
        raise GdvizError(
            f"{path.name} reaches {corner}, past the limit of {_MOST_CELLS} cells. "
            "Delete the stray cells far from the table."
        )


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _scales_by_100(number_format: str) -> bool:
    """A percent sign in quotes, or after a backslash, is only shown."""
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format)


def _attributes(element: Element) -> dict[str, str]:
    """Without their namespaces. Of two with one name the later counts, which is LibreOffice's own."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _of_xlsx(path: Path, sheet: str) -> SheetDetails:
    with ZipFile(path) as archive:
        parts = {name.lower(): name for name in archive.namelist()}
        book, links, styles = (
            fromstring(archive.read(parts[name]) if name in parts else "<none/>")
            for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml")
        )
        link = {each.get("name"): _attributes(each)["id"] for each in book.iterfind(".//{*}sheet")}[sheet]
        target = {each.get("Id"): each.get("Target", "") for each in links}[link]
        content = archive.read(parts[posixpath.normpath(posixpath.join("/xl", target))[1:].lower()])
    formats = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind(".//{*}numFmt")}
    percent_styles = {
        str(index)
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in _BUILT_IN_PERCENT_FORMATS
        or _scales_by_100(formats.get(style.get("numFmtId"), ""))
    }
    # A program that cannot calculate saves no value or 0, and asks the next one to calculate.
    asks_to_calculate = any(
        each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr")
    )
    details, line, zeros, has_results = SheetDetails(), -1, dict[Cell, str](), False
    reads_to_the_end = bool(_ERROR_OR_FORMULA.search(content) or _HIDDEN_ROW.search(content))
    for tag in _HIDDEN_COLUMN.findall(content):
        ends = dict(re.findall(rb'\b(min|max)="(\d{1,5})"', tag))
        details.hidden_columns.update(range(int(ends[b"min"]) - 1, int(ends[b"max"])))
    rows = (element for _, element in iterparse(io.BytesIO(content)) if element.tag.endswith("}row"))
    for count, row in enumerate(rows):
        if count > _ROWS_FOR_FORMATS and not reads_to_the_end:
            break
        line, column = int(row.get("r", line + 2)) - 1, -1
        if row.get("hidden") in ("1", "true"):
            details.hidden_rows.add(line)
        for cell in row:
            column = _column(letters) if (letters := cell.get("r", "").rstrip("0123456789")) else column + 1
            value, has_formula = cell.findtext("{*}v"), cell.find("{*}f") is not None
            if cell.get("t") == "e":
                details.unread[line, column] = value or "#ERROR"
            elif has_formula and not value and cell.get("t") != "str":
                details.unread[line, column] = UnsavedFormula()
            elif has_formula and value == "0":
                zeros[line, column] = UnsavedFormula()
            has_results |= has_formula and value not in (None, "", "0")
            if value and cell.get("t", "n") == "n" and cell.get("s") in percent_styles:
                details.percent[column].add(line)
        row.clear()
    details.unread |= zeros if asks_to_calculate and not has_results else {}
    return details


def _of_xls(path: Path, sheet: str) -> SheetDetails:
    import xlrd

    details = SheetDetails()
    try:
        book = xlrd.open_workbook(path, formatting_info=True, logfile=io.StringIO(), ragged_rows=True)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError(error) from error
    found = book.sheet_by_name(sheet)
    details.hidden_rows = {line for line, about in found.rowinfo_map.items() if about.hidden}
    details.hidden_columns = {column for column, about in found.colinfo_map.items() if about.hidden}
    for line, cells in enumerate(found.get_rows()):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                details.unread[line, column] = xlrd.error_text_from_code[cell.value]
            elif cell.ctype == xlrd.XL_CELL_NUMBER and line < _ROWS_FOR_FORMATS:
                number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                if number_format and _scales_by_100(number_format.format_str or ""):
                    details.percent[column].add(line)
    return details


def _ods_cells(path: Path) -> Iterator[tuple[str, Cell, Cell, Element]]:
    """Each filled cell: its sheet, its place, the rows and columns that repeat it, and itself."""
    with ZipFile(path) as archive, archive.open("content.xml") as content:
        sheet, line = "", 0
        for event, element in iterparse(content, ("start", "end")):
            if event == "start" and element.tag.endswith("}table"):
                sheet, line = _attributes(element).get("name", ""), 0
            elif event == "end" and element.tag.endswith("}table-row"):
                rows, column = int(_attributes(element).get("number-rows-repeated", 1)), 0
                for cell in element:
                    about = _attributes(cell)
                    columns = int(about.get("number-columns-repeated", 1))
                    if "value-type" in about or "formula" in about:
                        yield sheet, (line, column), (rows, columns), cell
                    column += columns
                line += rows
                element.clear()


def _hidden_in_ods(path: Path, sheet: str) -> dict[str, set[int]]:
    """Those of each "row" and "column"."""
    hidden: dict[str, set[int]] = {"row": set(), "column": set()}
    with ZipFile(path) as archive, archive.open("content.xml") as content:
        name, counts = "", dict.fromkeys(hidden, 0)
        for event, element in iterparse(content, ("start", "end")):
            way, about = element.tag.rpartition("}table-")[2], _attributes(element)
            if event == "start" and element.tag.endswith("}table"):
                name, counts = about.get("name", ""), dict.fromkeys(hidden, 0)
            elif event == "end" and way in hidden:
                first, counts[way] = counts[way], counts[way] + int(about.get(f"number-{way}s-repeated", 1))
                if name == sheet and about.get("visibility") in ("collapse", "filter"):
                    hidden[way].update(range(first, min(counts[way], _MOST_LINES)))
                element.clear()
    return hidden


def _of_ods(path: Path, sheet: str) -> SheetDetails:
    hidden = _hidden_in_ods(path, sheet)
    details = SheetDetails(hidden_rows=hidden["row"], hidden_columns=hidden["column"])
    for name, (line, column), (rows, columns), cell in _ods_cells(path):
        about, text = _attributes(cell), "".join(cell.itertext())
        kind, spanned = about.get("value-type"), range(column, column + columns)
        if name != sheet:
            continue
        if kind == "percentage":
            for other in spanned:
                details.percent[other].update(range(line, line + rows))
        elif kind == "error" or (kind is None and cell.find("{*}p") is None):
            places = ((each, other) for each in range(line, line + rows) for other in spanned)
            details.unread |= dict.fromkeys(places, text if kind else UnsavedFormula())
        down, across = (int(about.get(f"number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
        if down or across:
            details.merged.append(((line, column), (line + down, column + across)))
    return details
