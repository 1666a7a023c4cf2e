"""A text file as rows of cells."""

import csv
import io
import re
from pathlib import Path

import clevercsv

from gdviz.data.cells import MOST_MEGABYTES, MOST_ROWS, Grid, Overrides, Row
from gdviz.data.numerals import decimal_marks, has_number, is_missing
from gdviz.errors import GdvizError
from gdviz.files import read_text

_LINES_SAMPLED = 200
_RULE = re.compile(r"(?=.*(?:--|===))[-=+:|\s]*")
"""A line under a header, or round a table."""


def read_separated(path: Path, overrides: Overrides) -> Grid:
    text = read_text(path, MOST_MEGABYTES, overrides.encoding, overrides.code_page).replace(
        "\N{ZERO WIDTH SPACE}", ""
    )
    if max(text.count("\n"), text.count("\r")) > MOST_ROWS + 1:
        raise GdvizError(f"{path.name} has over {MOST_ROWS} rows, the limit. Take a sample of them.")
    if "\0" in text:
        raise GdvizError(f"{path.name} does not look like text. Save it as CSV, or name its --encoding.")
    lines, separator = io.StringIO(text, newline=None).readlines(), overrides.separator
    if lines and (declared := re.match(r'(?i)"?sep=([^"\n])', lines[0])):
        separator, lines[0] = separator or declared[1], "\n"
    if "--" in text or "===" in text:
        lines = ["\n" if _RULE.fullmatch(line) else line for line in lines]
    separator = separator or _guess_separator(lines)
    if separator == "|":
        lines = [_between_bars(line) for line in lines]
    rows = _split_at_spaces(path.name, lines) if separator == " " else _split(path.name, lines, separator)
    if separator == "\t":
        rows = _with_spaces_for_tabs(rows)
    form = "separated by " + {"\t": "tabs", " ": "spaces"}.get(separator, f"'{separator}'")
    if separator in " \t" and (joined := _join_wrapped_records(rows)):
        rows, form = joined[0], f"{form}, each record wrapped over {joined[1]} lines"
    quoted = bool(rows) and all(lines[row.line - 1].startswith('"') for row in rows[-_LINES_SAMPLED:])
    return Grid(path.name, rows, form, separator, quoted)


def _between_bars(line: str) -> str:
    """A row of a Markdown table has a bar at each end too."""
    bare = line.strip()
    return bare[1:-1].replace("**", "") + "\n" if bare[:1] == bare[-1:] == "|" else line


def _split(source: str, lines: list[str], separator: str) -> list[Row]:
    reader, rows, before = csv.reader(lines, delimiter=separator, skipinitialspace=True), [], 0
    try:
        for cells in reader:
            if reader.line_num > before + 1 and _has_unclosed_quote(cells, separator):
                raise csv.Error(f"a quoted field runs on to line {reader.line_num}")
            if any(stripped := tuple(map(str.strip, cells))):
                rows.append(Row(reader.line_num, stripped))
            before = reader.line_num
    except csv.Error as error:
        raise GdvizError(f"{source}, line {before + 1}: {error}. Look for an unclosed quote.") from error
    return rows


def _has_unclosed_quote(cells: list[str], separator: str) -> bool:
    inner = (line.split(separator) for cell in cells if "\n" in cell for line in cell.split("\n"))
    return any(sum(bool(decimal_marks(field.strip())) for field in fields) > 1 for fields in inner)


def _split_at_spaces(source: str, lines: list[str]) -> list[Row]:
    """Runs of spaces separate the cells. In a header, a single space may be inside a name."""
    lines = [line.strip().removeprefix("# ").replace("\t", "  ") + "\n" for line in lines]
    rows = _split(source, lines, " ")

    def between_gaps(row: Row) -> list[str]:
        return re.split(r" {2,}", lines[row.line - 1].strip())

    sample = rows[:_LINES_SAMPLED]
    aligned = [cells for cells in map(between_gaps, sample) if len(cells) > 1]
    is_grouped = any(" " in cell and decimal_marks(cell) for cells in aligned for cell in cells)
    is_a_table = len(set(map(len, aligned))) == 1 and 2 * len(aligned) > len(sample)
    if is_grouped and is_a_table and not has_number(aligned[0]):  # The space of 21 016 marks thousands.
        return [Row(row.line, between_gaps(row)) for row in rows]
    width = len(rows[len(rows) // 2 :][-2:][0].cells) if rows else 0
    for index, row in enumerate(sample):
        wider = between_gaps(row)
        if len(row.cells) > len(wider) > 1 and len(wider) in (width, width - 1) and len(row.cells) != width:
            rows[index] = Row(row.line, wider)
    return rows


def _with_spaces_for_tabs(rows: list[Row]) -> list[Row]:
    """A row that is short of fields may have been typed with spaces for some of its tabs."""
    width = max((len(row.cells) for row in rows[-_LINES_SAMPLED:]), default=0)

    def mended(row: Row) -> Row:
        parts = tuple(part for cell in row.cells for part in re.split(r" {2,}", cell))
        if len(row.cells) >= width:  # A header in which a tab too many makes up for a tab too few.
            parts = tuple(filter(None, parts))
            return Row(row.line, parts) if len(parts) == width and not has_number(parts) else row
        numbers = tuple(
            part for cell in row.cells for part in (cell.split() if _are_numbers(cell) else [cell])
        )
        return Row(row.line, next((cells for cells in (parts, numbers) if len(cells) == width), row.cells))

    return [mended(row) if len(row.cells) < width or index < 20 else row for index, row in enumerate(rows)]


def _are_numbers(field: str) -> bool:
    """Whether it is several numbers with spaces between, and not one such as 1 200."""
    parts = field.split()
    are_values = all(decimal_marks(part) or is_missing(part) for part in parts)
    return len(parts) > 1 and are_values and not decimal_marks(field.strip())


def _join_wrapped_records(rows: list[Row]) -> tuple[list[Row], int] | None:
    """The records and their count of lines, if the lines' lengths repeat in a pattern to the end."""
    last = [len(row.cells) for row in rows[-12:]]
    for period in (2, 3, 4):
        pattern, first = last[-period:], len(rows)
        if len(set(pattern)) < 2 or pattern[-1] != min(pattern):
            continue
        while first >= period and [len(row.cells) for row in rows[first - period : first]] == pattern:
            first -= period
        follows_numbers = first and all(map(decimal_marks, rows[first - 1].cells))
        if (
            len(rows) - first >= 3 * period
            and not follows_numbers
            and all(has_number(row.cells) for row in rows[-period:])
        ):
            records = (rows[start : start + period] for start in range(first, len(rows), period))
            joined = [Row(lines[0].line, [cell for row in lines for cell in row.cells]) for lines in records]
            return rows[:first] + joined, period
    return None


def _guess_separator(lines: list[str]) -> str:
    # The last lines, because a title at the top is not part of the table.
    filled = [line[:2000] for line in lines[-_LINES_SAMPLED:] if re.search(r"\d", line)]
    filled = filled or [line[:2000] for line in lines[-_LINES_SAMPLED:] if line.strip()]
    sample = filled[len(filled) // 4 :][-40:]
    candidates = _candidates(sample)
    # Under names with commas between them, the space in 699 074 is no separator.
    commas = {line.count(",") for line in sample}
    if " " in candidates and any(
        {line.count(",")} == commas != {0} and re.search(r"[^\d\s],[^\d\s]", line) for line in lines[:20]
    ):
        return ","
    dialect = clevercsv.Sniffer().sniff("".join(sample), delimiters=candidates) if sample else None
    return str(dialect.delimiter if dialect and dialect.delimiter else candidates[0])


def _candidates(sample: list[str]) -> list[str]:
    """The marks that may be the separator. Where another one is on most lines, commas are decimal."""
    unquoted = [re.sub(r'"[^"]*"', "", line).strip("\n") for line in sample]
    if common := [mark for mark in ";\t|" if 2 * sum(mark in line for line in unquoted) > len(sample)]:
        mixes = sum(any(map(_are_numbers, line.split("\t"))) for line in unquoted)
        return [" "] if common == ["\t"] and 2 * mixes > len(sample) else common
    spaced_numbers = sum(
        bool(re.fullmatch(r"\s*(?:[-+\d.,eE]*\d\s+)+[-+\d.,eE]*\d\s*", line)) for line in unquoted
    )
    if 2 * spaced_numbers > len(sample):
        return [" "]
    # Spaces within a date or a name are no separator, unless there are numbers between them.
    may_be_spaced = sum(sum(bool(decimal_marks(part)) for part in line.split()) > 0 for line in unquoted)
    return [",", " "] if 2 * may_be_spaced > len(sample) else [","]
