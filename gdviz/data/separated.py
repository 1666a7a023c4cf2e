"""A text file as rows of cells."""

import csv
import io
import re
from pathlib import Path

import clevercsv

from gdviz.data.cells import MOST_MEGABYTES, MOST_ROWS, Overrides, Row
from gdviz.errors import GdvizError
from gdviz.files import read_text

_LINES_SAMPLED = 200


def read_separated(path: Path, overrides: Overrides) -> tuple[str, list[Row]]:
    """The separator, and the rows that are not empty."""
    text = read_text(path, MOST_MEGABYTES, overrides.encoding)
    if max(text.count("\n"), text.count("\r")) > MOST_ROWS + 1:
        raise GdvizError(f"{path.name} has over {MOST_ROWS} rows, the limit. Take a sample of them.")
    if "\0" in text:
        raise GdvizError(f"{path.name} does not look like text. Save it as CSV, or name its --encoding.")
    lines, separator = io.StringIO(text, newline=None).readlines(), overrides.separator
    if lines and (declared := re.match(r'(?i)"?sep=([^"\n])', lines[0])):
        separator, lines[0] = separator or declared[1], "\n"
    separator = separator or _sniffed(lines)
    if separator == " ":
        return separator, _aligned(path.name, lines)
    return separator, _split(path.name, lines, separator)


def _split(source: str, lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = (Row(reader.line_num, tuple(map(str.strip, cells))) for cells in reader)
        return [row for row in rows if any(row.cells)]
    except csv.Error as error:
        raise GdvizError(f"{source}, line {reader.line_num}: {error}. Look for an unclosed quote.") from error


def _aligned(source: str, lines: list[str]) -> list[Row]:
    """Runs of spaces part the cells. In a header, one space may also part the words of a name."""
    lines = [line.strip().removeprefix("# ").replace("\t", "  ") + "\n" for line in lines]
    rows = [row for row in _split(source, lines, " ") if not re.fullmatch(r"[-=]{3,}", "".join(row.cells))]
    width = len(rows[len(rows) // 2 :][-2:][0].cells) if rows else 0
    for index, row in enumerate(rows[:_LINES_SAMPLED]):
        wider = re.split(r" {2,}", lines[row.line - 1].strip())
        if len(row.cells) > len(wider) > 1 and len(wider) in (width, width - 1) and len(row.cells) != width:
            rows[index] = Row(row.line, wider)
    return rows


def _sniffed(lines: list[str]) -> str:
    # The last lines, because a title at the top is not part of the table.
    filled = [line[:2000] for line in lines[-_LINES_SAMPLED:] if re.search(r"\d", line)]
    sample = filled[len(filled) // 4 :][-40:]
    candidates = _candidates(sample)
    dialect = clevercsv.Sniffer().sniff("".join(sample), delimiters=candidates) if sample else None
    return str(dialect.delimiter if dialect and dialect.delimiter else candidates[0])


def _candidates(sample: list[str]) -> list[str]:
    """The marks that may be the separator. Where another one is on most lines, commas are decimal."""
    unquoted = [re.sub(r'"[^"]*"', "", line).strip("\n") for line in sample]
    if common := [mark for mark in ";\t|" if 2 * sum(mark in line for line in unquoted) > len(sample)]:
        return common
    spaced_numbers = sum(
        bool(re.fullmatch(r"\s*(?:[-+\d.,eE]*\d\s+)+[-+\d.,eE]*\d\s*", line)) for line in unquoted
    )
    return [" "] if 2 * spaced_numbers > len(sample) else [",", " "]
