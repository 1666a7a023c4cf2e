"""A phrase, turned into the words that a person says for it."""

import re
import unicodedata
from functools import cache
from typing import Any

from gdviz.narration.aloud_formulas import letter_name, power_name, read_formula
from gdviz.narration.aloud_numbers import name_units, read_dates, read_numbers
from gdviz.narration.languages import Language, read_table
from gdviz.phrases import Phrase

_RAISED, _LOWERED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
_DIGITS = str.maketrans(_RAISED + _LOWERED, "−" + 2 * "0123456789")
_AS_TYPED = {"<=": "≤", ">=": "≥", "!=": "≠", "->": "→", "Σ": "∑", "**": "^", "*": "×"}
_LETTER = r"[A-Za-zŷȳΑ-Ωα-ω]"
_VARIABLE = rf"(?<!{_LETTER})(?<![À-ÿ]){_LETTER}(?![A-Za-zÀ-ÿ])"


@cache
def pronunciation(code: str) -> dict[str, Any]:
    return read_table(f"pronunciation/{code}")


def aloud(phrase: Phrase, language: Language) -> str:
    """It holds only words and punctuation."""
    table, mark = pronunciation(language.code), language.decimal_mark
    text = "".join(
        f" {read_formula(span.text, mark, table)} " if span.math else _with_true_signs(span.text, table)
        for span in phrase
    )
    text = read_numbers(_with_names(name_units(text, table), table), mark, table)
    signs = "|".join(map(re.escape, sorted(table["signs"], key=len, reverse=True)))
    text = re.sub(signs, lambda sign: f" {table['signs'][sign[0]]} ", text)
    # What no table names, such as a marker or a bracket, is at most a pause.
    text = re.sub(r"[()\[\]—–|]|(?<!\w)-(?!\w)", ", ", text)
    text = re.sub(r"[^\w\s.,;:?!¿¡'’-]|_|(?<!\w)-|-(?!\w)", " ", text)
    text = re.sub(r"\s+(?=[.,;:?!])|(?<=[¿¡])\s+", "", " ".join(text.split()))
    return re.sub(r",+(?=[.,;:?!])|(?<=[.;:?!¿¡]),+", "", text).strip(", ")


def _with_true_signs(text: str, table: dict[str, Any]) -> str:
    """A keyboard's hyphen may be a minus sign, a range or a hyphen, and its slash "over" or "per"."""
    words = table["formulas"]
    for typed, sign in _AS_TYPED.items():
        text = text.replace(typed, sign)
    text = re.sub(r"(?<![\w.)])\.(?=\d)", "0.", read_dates(text, table))
    text = re.sub(r"(?<=\d)[eE]\+?([-−]?)0*(\d+)\b", r"×10^\1\2", text)
    text = re.sub(r" [-–] (?=[aeoAIO] [^\W\d_]{2})", " — ", text)  # That letter is a word.
    operand = rf"(?:[\d($€£]|R\$|US\$|{_VARIABLE})"
    text = re.sub(rf"(?<![\w)²³])[-–](?={operand})", "−", text)
    text = re.sub(rf"({_VARIABLE}|[)²³]) ?[-–] ?(?={operand})", r"\1 − ", text)
    text = re.sub(rf"(?<=\d) ?[-–] ?(?=\(|{_VARIABLE})|(?<=\d) - (?=\d)", " − ", text)
    text = re.sub(r"(?<=\d)[-–](?=\d)", " − " if re.search("[=+×^]", text) else f" {words['range']} ", text)
    text = re.sub(r"\|([^|\s][^|]*)\|", rf" {words['absolute']} \1,", text)
    return re.sub(r"/(?=[^\W\d_]{3})", f" {words['per']} ", text)


def _with_names(text: str, table: dict[str, Any]) -> str:
    """For abbreviations, Greek letters, powers and indices."""

    def greek(letter: re.Match[str]) -> str:
        # Unicode spells it LAMDA.
        name = unicodedata.name(letter[0], "").split(" ")[-1].lower().replace("lamda", "lambda")
        return f" {letter_name(name, table)} "

    for letter, base, accent in (("ŷ", "y", "hat"), ("ȳ", "y", "bar"), ("x̄", "x", "bar")):
        text = text.replace(letter, f" {table['formulas'][accent].format(letter_name(base, table))} ")
    text = re.sub(r"[^\W\d_]+", lambda word: str(table["words"].get(word[0], word[0])), text)
    text = re.sub(r"[Α-Ωα-ω]", greek, text)
    text = re.sub(
        rf"[{_RAISED}]+|\^(?:−?\d+)?",
        lambda power: f" {power_name(power[0].lstrip('^').translate(_DIGITS), table)} ",
        text,
    )
    # The word joiner keeps an index apart from a number that follows it.
    return re.sub(rf"[{_LOWERED}]+", lambda index: f" {index[0].translate(_DIGITS)}\N{WORD JOINER}", text)
