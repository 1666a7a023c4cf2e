"""Dates as people write them in tables, and a column of them as the time since its first."""

import re
from calendar import monthrange
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array
from gdviz.data.cells import folded
from gdviz.data.dataset import Elapsed
from gdviz.data.numerals import is_missing

_MONTH_NAMES = (
    "january janeiro enero|february fevereiro febrero|march marco marzo|april abril|may maio mayo|"
    "june junho junio|july julho julio|august agosto|september sept setembro septiembre|"
    "october outubro octubre|november novembro noviembre|december dezembro diciembre"
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES.split("|"), 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_YEAR, _NAMED, _GAP = r"(?P<year>[12]\d{3}|\d\d)", r"(?P<named>[a-z]{3,10})\.?", r"(?: de |, |[-/ ])"
_TIME = r"(?:[t, ]+(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?(?: ?(z|utc|[-+]\d\d:?\d\d))?)?"
_FORMS = [
    re.compile(form + _TIME)
    for form in (
        r"(?P<year>[12]\d{3})(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<gap>[-/.])(?P<second>\d\d?)(?P=gap){_YEAR}",
        r"(?P<year>[12]\d{3})[-/m](?P<month>\d\d?)",
        r"(?P<month>\d\d?)[-/.](?P<year>(?:19|20)\d\d)",
        rf"(?:(?P<day>\d\d?){_GAP})?{_NAMED}{_GAP}{_YEAR}",
        rf"{_NAMED} (?P<day>\d\d?),? {_YEAR}",
        r"(?P<year>[12]\d{3})[- ]?[qt](?P<quarter>[1-4])",
        r"[qt](?P<quarter>[1-4])[-/ ](?P<year>[12]\d{3})",
        r"(?P<year>(?:19|20)\d\d)\.?(?P<month>\d\d)(?P<day>\d\d)?",
    )
]
_SERIAL = re.compile(r"[34][0-9]{4}")
"""How a spreadsheet shows a day from 1982 to 2036 when the cell has lost its format."""
_NAME_OF_DATES = re.compile(r"\b(date|data|fecha|datum|day|dia|month|mes|monat|period[oe]?|yyyymm(dd)?)\b")
_EXCELS_FIRST_YEAR = 1930
_SECONDS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


class _Readings(NamedTuple):
    """They differ for a date such as 01/02/2024, and one may not exist."""

    day_first: datetime | None
    month_first: datetime | None


def _match(cell: str) -> re.Match[str] | None:
    text = cell.lower() if cell.isascii() else folded(cell)
    return next(filter(None, (form.fullmatch(text) for form in _FORMS)), None) if len(text) < 40 else None


def _readings(cell: str, first_year: int = _EXCELS_FIRST_YEAR) -> _Readings:
    """A year of two digits is taken to lie in the century from `first_year`."""
    if _SERIAL.fullmatch(cell):
        day = datetime(1899, 12, 30) + timedelta(int(cell))
        return _Readings(day, day)
    if (match := _match(cell)) is None:
        return _Readings(None, None)
    parts, (hour, minute, second, half, zone) = match.groupdict(), match.groups()[-5:]
    year = int(parts["year"])
    if year < 100:
        year = first_year + (year - first_year) % 100
    hours = int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour or 0)

    def moment(day: int, month: int) -> datetime | None:
        with suppress(ValueError):
            seconds, fraction = divmod(float(second or 0), 1)
            local = datetime(year, month, day, hours, int(minute or 0), int(seconds), int(1e6 * fraction))
            offset = datetime.strptime(zone, "%z").utcoffset() if zone and zone[0] in "+-" else None
            return local - offset if offset and hour else local
        return None

    if "first" in parts:
        first, other = int(parts["first"]), int(parts["second"])
        # Nobody who puts the month first writes a date with points.
        return _Readings(moment(first, other), None if parts["gap"] == "." else moment(other, first))
    if "quarter" in parts:
        month = 3 * int(parts["quarter"]) - 2
    else:
        month = _MONTHS.get(parts["named"], 0) if "named" in parts else int(parts["month"])
    only = moment(int(parts.get("day") or 1), month)
    return _Readings(only, only)


def is_date(cell: str) -> bool:
    return any(_readings(cell)) or _is_school_year(cell) or _lacks_its_year(cell)


def _is_school_year(cell: str) -> bool:
    years = re.fullmatch(r"((?:19|20)\d\d)[-/](?:19|20)?(\d\d)", cell)
    return bool(years and (int(years[1]) + 1) % 100 == int(years[2]))


def _lacks_its_year(cell: str) -> bool:
    parts = re.fullmatch(r"\d\d?(?: de |[-/ ])([a-z]+)\.?|([a-z]+)\.? \d\d?", folded(cell[:30]))
    return bool(parts and (parts[1] or parts[2]) in _MONTHS)


def _is_day_and_month(cell: str) -> bool:
    return bool(re.fullmatch(r"(0[1-9]|[12]\d|3[01])\.(0[1-9]|1[012])", cell))


def mostly_dates(cells: Sequence[str], name: str, *, is_numeric: bool) -> bool:
    """Numbers are dates only if all of them can be, and those such as 202311 only under a date's name."""
    filled = [cell for cell in cells if not is_missing(cell)]
    if is_numeric:
        filled = [cell for cell in filled if cell[0].isdigit() or cell[-1].isdigit()]
        is_named = bool(_NAME_OF_DATES.search(folded(name).replace("_", " ")))
        if is_named and all(map(_is_day_and_month, filled)):
            return True
        if not all(map(is_date, filled)):
            return False
        if any(cell[:4].isdigit() for cell in filled):
            return is_named
    return bool(filled) and 2 * sum(map(is_date, filled)) >= len(filled)


class DateError(ValueError):
    """Its arguments are the index of the cell, and what is wrong with it."""


def time_elapsed(cells: Sequence[str], order: str | None) -> tuple[Array, Elapsed]:
    """With NaN where a date is missing. `order` is "dmy" or "mdy", or None if the column has to settle it."""
    readings = {cell: _readings(cell) for cell in dict.fromkeys(cells) if not is_missing(cell)}
    if (first_year := _first_year(readings.values())) != _EXCELS_FIRST_YEAR:
        readings = {cell: _readings(cell, first_year) for cell in readings}
    if all(map(_is_school_year, readings)):
        readings = {cell: _Readings(first := datetime(int(cell[:4]), 1, 1), first) for cell in readings}
    _check_for_years(cells, readings)
    # These index `_Readings`, and an order is dropped once a cell rules it out.
    possible = {"dmy": [0], "mdy": [1], None: [0, 1]}[order]
    for cell, found in readings.items():
        if not any(found):
            raise DateError(
                cells.index(cell), "is not a date. Correct it, or empty the cell to leave the row out"
            )
        if not (possible := [way for way in possible if found[way]]):
            source = "--date-order" if order else "other rows"
            raise DateError(cells.index(cell), f"does not have its day and month in the order of {source}")
    doubtful = (cell for cell, found in readings.items() if found[0] != found[1])
    if len(possible) > 1 and (cell := next(doubtful, "")):
        raise DateError(
            cells.index(cell), "could have the day first or the month. Give --date-order dmy or mdy"
        )
    moments = {cell: moment for cell, found in readings.items() if (moment := found[possible[0]])}
    times, elapsed = _since_the_first(list(moments.values()))
    by_cell = dict(zip(moments, times, strict=True))
    return np.array([by_cell.get(cell, np.nan) for cell in cells]), elapsed


def _first_year(readings: Iterable[_Readings]) -> int:
    """For years of two digits: Excel's, unless a later one keeps the dates in order, or close together."""
    years = [moment.year for each in readings if (moment := each[0] or each[1])]
    if not years or max(years) - min(years) < 50:
        return _EXCELS_FIRST_YEAR
    starts = sorted({year for year in years if _EXCELS_FIRST_YEAR <= year < _EXCELS_FIRST_YEAR + 100})

    def disorder_and_span(start: int) -> tuple[bool, int]:
        moved = np.array([year + 100 * (year < start) for year in years])
        is_in_order = (np.diff(moved) >= 0).all() or (np.diff(moved) <= 0).all()
        span = int(np.ptp(moved))
        return not (is_in_order and len(years) > 3), span if span < 50 else 100 + (start != starts[0])

    best = min(starts, key=disorder_and_span, default=_EXCELS_FIRST_YEAR)
    return _EXCELS_FIRST_YEAR if starts[:1] == [best] else best


def _check_for_years(cells: Sequence[str], readings: dict[str, _Readings]) -> None:
    """March 15 is of the year 2015 only if the column then goes month by month, or quarter by quarter."""
    doubtful = [
        cell
        for cell in readings
        if _lacks_its_year(cell.replace("-", " ").replace("/", " ")) or _is_day_and_month(cell)
    ]
    moments = sorted(filter(None, (readings[cell][0] for cell in doubtful)))
    gaps = [(later - earlier).days for earlier, later in pairwise(moments)]
    if doubtful and (len(moments) < len(doubtful) or (gaps and np.median(gaps) > 100)):
        raise DateError(
            cells.index(doubtful[0]), "seems to have no year. Write each date with its year in full"
        )


def _since_the_first(moments: list[datetime]) -> tuple[list[float], Elapsed]:
    """Monthly and yearly dates are counted by the calendar, so that they are evenly spaced."""
    first = min(moments)
    span, at_one_time = (max(moments) - first).total_seconds(), len({each.time() for each in moments}) == 1
    same_day = len({each.day for each in moments}) == 1
    if at_one_time and (
        same_day or all(each.day == monthrange(each.year, each.month)[1] for each in moments)
    ):
        months = [12.0 * (each.year - first.year) + each.month - first.month for each in moments]
        if all(month % 12 == 0 for month in months):
            return [month / 12 for month in months], Elapsed("years", str(first.year))
        return months, Elapsed("months", first.isoformat()[:7])
    unit = (
        "days" if at_one_time else next((unit for unit in _SECONDS if span >= 3 * _SECONDS[unit]), "seconds")
    )
    since = first.isoformat(" ").removesuffix(":00").removesuffix(" 00:00")
    return [(each - first).total_seconds() / _SECONDS[unit] for each in moments], Elapsed(unit, since)
