"""Numbers, dates and amounts, read out."""

import re
from typing import Any

from num2words import num2words

_LONGEST_NUMBER = 15
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_FIGURE = rf"\d+(?:[.,]\d+|[{_SPACES}]\d{{3}}(?!\d))*"


def read_dates(text: str, table: dict[str, Any]) -> str:
    """With slashes, they are in the language's own order unless that makes no date."""
    is_english, months = table["num2words"] == "en", table["months"].split()

    def read(date: re.Match[str]) -> str:
        first, second, third = map(int, re.split("[-/]", date[0]))
        if first > 31:
            year, month, day = first, second, third
        elif second > 12 or (is_english and first <= 12):
            month, day, year = first, second, third
        else:
            day, month, year = first, second, third
        if not (1 <= month <= 12 and 1 <= day <= 31):
            return date[0]
        if is_english:
            day, year = num2words(day, to="ordinal"), num2words(year, to="year")
        return str(table["date"].format(day=day, month=months[month - 1], year=year))

    return re.sub(r"\b(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4})\b", read, text)


def name_units(text: str, table: dict[str, Any]) -> str:
    """A currency goes after its amount, and a unit gets its name. The figures are left to be read."""
    units, scales = table["units"], table["scales"]

    def any_of(names: list[str]) -> str:
        return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def read(amount: re.Match[str]) -> str:
        figure, scale = amount["figure"] or "", scales.get(amount["scale"], "")
        if amount["unit"] in currencies:  # No price has three decimals.
            figure = re.sub(r"^([1-9]\d{0,2})[.,](\d{3})$", r"\1\2", figure)
        return f"{figure} {scale} {units[amount['unit']][figure != '1' or bool(scale)]} "

    currencies = [name for name in units if re.search("[$€£¢]", name)]
    figure, scale = rf"(?P<figure>{_FIGURE})", rf"(?:\s?(?P<scale>{any_of(list(scales))})\b)?"
    text = re.sub(rf"(?P<unit>{any_of(currencies)})\s?{figure}{scale}", read, text)
    text = re.sub(rf"{figure}{scale}\s?(?P<unit>{any_of(list(units))})(?![\w=])", read, text)
    return re.sub(any_of(currencies), lambda sign: f" {units[sign[0]][1]} ", text)


def read_numbers(text: str, mark: str, table: dict[str, Any]) -> str:
    """A mark separates thousands if it is not the language's decimal mark, or if another mark follows it."""
    code, own, other = table["num2words"], re.escape(mark), re.escape("," if mark == "." else ".")

    def whole(digits: str) -> str:
        if len(digits) > _LONGEST_NUMBER or digits.startswith("0"):
            return " ".join(num2words(int(digit), lang=code) for digit in digits)
        return str(num2words(int(digits), lang=code))

    def read(number: re.Match[str]) -> str:
        digits, decimals = re.sub(r"\D", "", number["whole"]), (number["decimals"] or "").rstrip("0")
        if number["ordinal"] and len(digits) < 4:
            words = num2words(int(digits), lang=code, to="ordinal")
            return " " + re.sub(r"o\b", {"ª": "a", "r": ""}.get(number["ordinal"][-1], "o"), words) + " "
        words, following = whole(digits), " " + text[number.end() : number.end() + 20].lstrip()
        for after, pattern, replacement in table["agreement"]:
            if not after or (not decimals and re.match(after, following)):
                words = re.sub(pattern, replacement, words)
        if decimals:
            rest = decimals.lstrip("0")
            parts = (
                [*decimals.removesuffix(rest), rest]
                if len(rest) <= table["decimals-as-a-number"]
                else decimals
            )
            words = " ".join([words, table["decimal-mark"], *map(whole, parts)])
        return f" {words} "

    groups = rf"(?:[{other}{_SPACES}]\d{{3}})+|(?:{own}\d{{3}}){{2,}}|{own}\d{{3}}(?={other}\d)"
    ending = rf"(?:[.,](?P<decimals>\d+)|(?P<ordinal>{table['ordinal']})\b)?"
    return re.sub(rf"(?P<whole>[1-9]\d{{0,2}}(?:{groups})(?!\d)|\d+){ending}", read, text)
