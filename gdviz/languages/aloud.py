"""A phrase, turned into the words that a person says for it: signs, formulas, numbers, dates and amounts."""

import re
import unicodedata
from collections import deque
from contextlib import suppress
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from num2words import CONVERTER_CLASSES, num2words

from gdviz.languages.catalogue import english_words
from gdviz.languages.language import Language
from gdviz.phrases import Phrase

_RAISED, _LOWERED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
_DIGITS = str.maketrans(_RAISED + _LOWERED, "−" + 2 * "0123456789")
_AS_TYPED = {"<=": "≤", ">=": "≥", "!=": "≠", "->": "→", "Σ": "∑", "**": "^", "*": "×"}
_LETTER = r"[A-Za-zŷȳΑ-Ωα-ω]"
_VARIABLE = rf"(?<!{_LETTER})(?<![À-ÿ]){_LETTER}(?![A-Za-zÀ-ÿ])"
_SIGNS = {
    **dict.fromkeys(("cdot", "times", "ast"), "×"),
    **dict.fromkeys(("sum", "Sigma"), "∑"),
    **dict.fromkeys(("le", "leq"), "≤"),
    **dict.fromkeys(("ge", "geq"), "≥"),
    **dict.fromkeys(("ne", "neq"), "≠"),
    **dict.fromkeys(("leftarrow", "gets"), "←"),
    **dict.fromkeys(("rightarrow", "to"), "→"),
    **{"approx": "≈", "nabla": "∇", "partial": "∂", "infty": "∞", "pm": "±", "div": "÷", "%": "%"},
    **dict.fromkeys(("left", "right", "quad", "qquad", "dots", "ldots", "cdots", "mathbf", "mathcal"), ""),
}
_LONGEST_NUMBER = 15
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_FIGURE = rf"\d+(?:[.,]\d+|[{_SPACES}]\d{{3}}(?!\d))*"
_PT_FEMININE = " (linha|vez|época|descida|casa|pessoa|amostra|hora|semana|iteraç)"
_ES_FEMININE = " (fila|vez|veces|época|casa|persona|muestra|hora|semana|iteraci)"
_ES_MASCULINE = " (paso|punto|mill|real|kil|cent|milí|ejemplo|metro|año|día|dólar|euro|peso)"
_AGREEMENT = {
    "en": [("", ",", "")],
    "pt": [
        ("", ",", ""),
        (_PT_FEMININE, r"\bum\b(?!.* [mb]ilh)", "uma"),
        (_PT_FEMININE, r"\bdois\b(?!.* [mb]ilh)", "duas"),
        (_PT_FEMININE, r"entos\b(?!.* [mb]ilh)", "entas"),
        (" (linhas|passos|vezes|reais)", "(?<=ilh)(ão|ões)$", r"\1 de"),
    ],
    "es": [
        ("", "veintiuno(?= mil)", "veintiún"),
        ("", "uno(?= mil)", "un"),
        (_ES_FEMININE, "uno$", "una"),
        (_ES_FEMININE, r"ientos\b(?!.* mill)", "ientas"),
        (_ES_MASCULINE, "veintiuno$", "veintiún"),
        (_ES_MASCULINE, "uno$", "un"),
        (" (filas|pasos|veces|dólares)", "(?<=mill)(ón|ones)$", r"\1 de"),
    ],
}
"""Changes to num2words' words: the text that has to follow the number, a pattern, and its replacement."""


class Pronunciation(NamedTuple):
    """A language's entries on speech, parsed. english.toml explains them."""

    num2words: str
    decimal_mark: str
    decimals_as_a_number: int
    ordinal: str
    date: str
    months: list[str]
    letters: dict[str, str]
    words: dict[str, str]
    scales: dict[str, str]
    units: dict[str, list[str]]
    signs: dict[str, str]
    formulas: dict[str, str]


@lru_cache(maxsize=16)
def pronunciation(language: Language) -> Pronunciation:
    voice = language.section("voice")

    def items(text: str) -> list[str]:
        return [item.strip() for item in text.split(";")]

    def pairs(key: str) -> dict[str, str]:
        return {
            name.strip(): said.strip()
            for name, _, said in (item.partition("=") for item in items(voice[key]))
            if name and said
        }

    locales = (code for each in language.catalogues for code in (each.locale, each.locale.partition("_")[0]))
    names = [*ascii_lowercase, *items(english_words()["voice.greek"])]
    return Pronunciation(
        next(code for code in locales if code in CONVERTER_CLASSES),
        voice["decimal-mark"],
        int(voice["decimals-as-a-number"]) if voice["decimals-as-a-number"].isdecimal() else 0,
        "|".join(map(re.escape, voice["ordinals"].split())),
        voice["date"],
        items(voice["months"]),
        dict(zip(names, items(voice["alphabet"]) + items(voice["greek"]), strict=True))
        | {"ell": voice["ell"]},
        pairs("abbreviations"),
        pairs("scales"),
        {sign: [form.strip() for form in forms.split(",")] for sign, forms in pairs("units").items()},
        language.section("signs"),
        language.section("formulas"),
    )


def _fill(template: str, *values: str, **named: object) -> str:
    """As `str.format`, which would let a catalogue read a value's attributes."""
    known = {str(place): value for place, value in enumerate(values)} | named
    return re.sub(r"{(\w+)}", lambda name: str(known[name[1]]), template)


def aloud(phrase: Phrase, language: Language) -> str:
    """It holds only words and punctuation."""
    table, mark = pronunciation(language), language.decimal_mark
    text = "".join(
        f" {_read_formula(span.text, mark, table)} " if span.math else _with_true_signs(span.text, table)
        for span in phrase
    )
    text = _read_numbers(_with_names(_name_units(text, table), table), mark, table)
    signs = "|".join(map(re.escape, sorted(table.signs, key=len, reverse=True)))
    text = re.sub(signs, lambda sign: f" {table.signs[sign[0]]} ", text)
    # What no table names, such as a marker or a bracket, is at most a pause.
    text = re.sub(r"[()\[\]—–|]|(?<!\w)-(?!\w)", ", ", text)
    text = re.sub(r"[^\w\s.,;:?!¿¡'’-]|_|(?<!\w)-|-(?!\w)", " ", text)
    text = re.sub(r"\s+(?=[.,;:?!])|(?<=[¿¡])\s+", "", " ".join(text.split()))
    return re.sub(r",+(?=[.,;:?!])|(?<=[.;:?!¿¡]),+", "", text).strip(", ")


def _with_true_signs(text: str, table: Pronunciation) -> str:
    """A keyboard's hyphen may be a minus sign, a range or a hyphen, and its slash "over" or "per"."""
    words = table.formulas
    for typed, sign in _AS_TYPED.items():
        text = text.replace(typed, sign)
    text = re.sub(r"(?<![\w.)])\.(?=\d)", "0.", _read_dates(text, table))
    text = re.sub(r"(?<=\d)[eE]\+?([-−]?)0*(\d+)\b", r"×10^\1\2", text)
    text = re.sub(r" [-–] (?=[aeoAIO] [^\W\d_]{2})", " — ", text)  # That letter is a word.
    operand = rf"(?:[\d($€£]|R\$|US\$|{_VARIABLE})"
    text = re.sub(rf"(?<![\w)²³])[-–](?={operand})", "−", text)
    text = re.sub(rf"({_VARIABLE}|[)²³]) ?[-–] ?(?={operand})", r"\1 − ", text)
    text = re.sub(rf"(?<=\d) ?[-–] ?(?=\(|{_VARIABLE})|(?<=\d) - (?=\d)", " − ", text)
    text = re.sub(r"(?<=\d)[-–](?=\d)", " − " if re.search("[=+×^]", text) else f" {words['range']} ", text)
    text = re.sub(r"\|([^|\s][^|]*)\|", rf" {words['absolute']} \1,", text)
    return re.sub(r"/(?=[^\W\d_]{3})", f" {words['per']} ", text)


def _with_names(text: str, table: Pronunciation) -> str:
    """For abbreviations, Greek letters, powers and indices."""

    def greek(letter: re.Match[str]) -> str:
        # Unicode spells it LAMDA.
        name = unicodedata.name(letter[0], "").split(" ")[-1].lower().replace("lamda", "lambda")
        return f" {_letter_name(name, table)} "

    for letter, base, accent in (("ŷ", "y", "hat"), ("ȳ", "y", "bar"), ("x̄", "x", "bar")):
        text = text.replace(letter, f" {_fill(table.formulas[accent], _letter_name(base, table))} ")
    text = re.sub(r"[^\W\d_]+", lambda word: table.words.get(word[0], word[0]), text)
    text = re.sub(r"[Α-Ωα-ω]", greek, text)
    text = re.sub(
        rf"[{_RAISED}]+|\^(?:−?\d+)?",
        lambda power: f" {_power_name(power[0].lstrip('^').translate(_DIGITS), table)} ",
        text,
    )
    # The word joiner keeps an index apart from a number that follows it.
    return re.sub(rf"[{_LOWERED}]+", lambda index: f" {index[0].translate(_DIGITS)}\N{WORD JOINER}", text)


def _letter_name(name: str, table: Pronunciation) -> str:
    return table.letters.get(name.lower(), name.upper() if len(name) == 1 else name)


def _read_formula(source: str, mark: str, table: Pronunciation) -> str:
    """Mathtext as plain text, in which signs and numbers are still to be read."""
    words = table.formulas
    tokens = deque(
        re.findall(
            r"\\(?:mathrm|text|operatorname){[^{}]*}|\\[A-Za-z]+|\\.|\d+(?:(?:\.|\{,})\d+)?|\S", source
        )
    )
    bars = 0

    def group() -> str:
        said = []
        while tokens and tokens[0] != "}":
            is_function = bool(re.fullmatch(r"[fghA-Z]|\\(sin|cos|tan|log|ln|exp|sigma)", tokens[0]))
            said.append(atom())
            if is_function and tokens and tokens[0] == "(":
                tokens.popleft()
                said.append(words["of"])
        if tokens:
            tokens.popleft()
        return " ".join(said)

    def atom() -> str:
        nonlocal bars
        token = tokens.popleft() if tokens else ""
        name = token.removeprefix("\\")
        if token == "{":
            return group()
        if token == "^" and tokens and tokens[0] in ("T", r"\top"):
            tokens.popleft()
            return words["transpose"]
        if token == "^":
            return _power_name(atom(), table)
        if token in ("|", r"\|"):
            bars += 1
            return str(words["absolute" if token == "|" else "norm"]) if bars % 2 else ","
        if token in ("'", r"\prime"):
            return words["prime"]
        if token[:1].isdigit():
            return re.sub(r"\.|\{,}", mark, token)
        if name == token:
            return _letter_name(token, table) if token.isalpha() else {"-": "−", "_": ""}.get(token, token)
        if name in ("frac", "dfrac", "tfrac"):
            above, below = atom(), atom()
            is_long = re.search("[-+−=×/,]", re.sub(r"\d,\d", "", above + " " + below))
            return f"{_fill(words['long-fraction' if is_long else 'fraction'], above, below)},"
        if shape := {"sqrt": "root", "hat": "hat", "bar": "bar", "overline": "bar"}.get(name):
            return _fill(words[shape], atom())
        if name.endswith("}"):
            return name[name.index("{") + 1 : -1]
        if name in _SIGNS or not name.isalpha():
            return _SIGNS.get(name, "")
        return words.get(name) or _letter_name(name.removeprefix("var"), table)

    return group()


def _power_name(exponent: str, table: Pronunciation) -> str:
    words, exponent = table.formulas, exponent.strip()
    if exponent == words["prime"]:
        return exponent
    return _fill(words[{"2": "square", "3": "cube"}.get(exponent, "power")], exponent)


def _read_dates(text: str, table: Pronunciation) -> str:
    """With slashes, they are in the language's own order unless that makes no date."""
    is_english, months = table.num2words == "en", table.months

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
        return _fill(table.date, day=day, month=months[month - 1], year=year)

    return re.sub(r"\b(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4})\b", read, text)


def _name_units(text: str, table: Pronunciation) -> str:
    """A currency goes after its amount, and a unit gets its name. The figures are left to be read."""
    units, scales = table.units, table.scales

    def any_of(names: list[str]) -> str:
        return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"

    def read(amount: re.Match[str]) -> str:
        figure, scale = amount["figure"] or "", scales.get(amount["scale"], "")
        if amount["unit"] in currencies:  # No price has three decimals.
            figure = re.sub(r"^([1-9]\d{0,2})[.,](\d{3})$", r"\1\2", figure)
        return f"{figure} {scale} {units[amount['unit']][-(figure != '1' or bool(scale))]} "

    currencies = [name for name in units if re.search("[$€£¢]", name)]
    figure, scale = rf"(?P<figure>{_FIGURE})", rf"(?:\s?(?P<scale>{any_of(list(scales))})\b)?"
    text = re.sub(rf"(?P<unit>{any_of(currencies)})\s?{figure}{scale}", read, text)
    text = re.sub(rf"{figure}{scale}\s?(?P<unit>{any_of(list(units))})(?![\w=])", read, text)
    return re.sub(any_of(currencies), lambda sign: f" {units[sign[0]][-1]} ", text)


def _read_numbers(text: str, mark: str, table: Pronunciation) -> str:
    """A mark separates thousands if it is not the language's decimal mark, or if another mark follows it."""
    code, own, other = table.num2words, re.escape(mark), re.escape("," if mark == "." else ".")

    def whole(digits: str) -> str:
        if len(digits) > _LONGEST_NUMBER or digits.startswith("0"):
            return " ".join(num2words(int(digit), lang=code) for digit in digits)
        return str(num2words(int(digits), lang=code))

    def read(number: re.Match[str]) -> str:
        digits, decimals = re.sub(r"\D", "", number["whole"]), (number["decimals"] or "").rstrip("0")
        if number["ordinal"] and len(digits) < 4:
            with suppress(NotImplementedError):  # num2words lacks the ordinals of some languages.
                words = num2words(int(digits), lang=code, to="ordinal")
                return " " + re.sub(r"o\b", {"ª": "a", "r": ""}.get(number["ordinal"][-1], "o"), words) + " "
        words, following = whole(digits), " " + text[number.end() : number.end() + 20].lstrip()
        for after, pattern, replacement in _AGREEMENT.get(code[:2], ()):
            if not after or (not decimals and re.match(after, following)):
                words = re.sub(pattern, replacement, words)
        if decimals:
            rest = decimals.lstrip("0")
            parts = (
                [*decimals.removesuffix(rest), rest] if len(rest) <= table.decimals_as_a_number else decimals
            )
            words = " ".join([words, table.decimal_mark, *map(whole, parts)])
        return f" {words} "

    groups = rf"(?:[{other}{_SPACES}]\d{{3}})+|(?:{own}\d{{3}}){{2,}}|{own}\d{{3}}(?={other}\d)"
    ending = rf"(?:[.,](?P<decimals>\d+)|(?P<ordinal>{table.ordinal})\b)?"
    return re.sub(rf"(?P<whole>[1-9]\d{{0,2}}(?:{groups})(?!\d)|\d+){ending}", read, text)
