"""Signs, formulas and numbers, turned into the words that a person says for them."""

import re
import unicodedata
from collections import deque
from functools import cache
from typing import Any

from num2words import num2words

from gdviz.narration.languages import Language, read_table
from gdviz.phrases import Phrase

_RAISED, _LOWERED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
_DIGITS = str.maketrans(_RAISED + _LOWERED, "−" + 2 * "0123456789")
_LONGEST_NUMBER = 15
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
_AS_TYPED = {"<=": "≤", ">=": "≥", "!=": "≠", "->": "→", "<-": "←", "Σ": "∑", "*": "×"}


@cache
def pronunciation(code: str) -> dict[str, Any]:
    return read_table(f"pronunciation/{code}")


def aloud(phrase: Phrase, language: Language) -> str:
    """It holds only words and punctuation."""
    table = pronunciation(language.code)
    text = "".join(
        f" {_formula(span.text, language.decimal_mark, table)} " if span.math else span.text
        for span in phrase
    )
    text = _signs(_numbers(_spelled_out(text, table), language.decimal_mark, table), table)
    # What no table names, such as a marker or a bracket, is at most a pause.
    text = re.sub(r"[()\[\]—–|]", ", ", text)
    text = re.sub(r"[^\w\s.,;:?!¿¡'’-]|_", " ", text)
    text = re.sub(r"\s+(?=[.,;:?!])|(?<=[¿¡])\s+", "", " ".join(text.split()))
    return re.sub(r",+(?=[.,;:?!])|(?<=[.;:?!¿¡]),+", "", text).strip(", ")


def _letter(name: str, table: dict[str, Any]) -> str:
    return str(table["letters"].get(name.lower(), name.upper() if len(name) == 1 else name))


def _formula(source: str, mark: str, table: dict[str, Any]) -> str:
    """Mathtext as plain text, in which signs and numbers are still to be read."""
    words = table["formulas"]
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
        if token == "^":
            return _power(atom(), table)
        if token in ("|", r"\|"):
            bars += 1
            return str(words["absolute"]) if bars % 2 else ","
        if token[:1].isdigit():
            return re.sub(r"\.|\{,}", mark, token)
        if name == token:
            return _letter(token, table) if token.isalpha() else {"-": "−", "_": ""}.get(token, token)
        if name in ("frac", "dfrac", "tfrac"):
            return f"{words['fraction'].format(atom(), atom())},"
        if shape := {"sqrt": "root", "hat": "hat", "bar": "bar", "overline": "bar"}.get(name):
            return str(words[shape].format(atom()))
        if name.endswith("}"):
            return name[name.index("{") + 1 : -1]
        if name in _SIGNS or not name.isalpha():
            return _SIGNS.get(name, "")
        return str(words.get(name) or _letter(name.removeprefix("var"), table))

    return group()


def _power(exponent: str, table: dict[str, Any]) -> str:
    return str(
        table["formulas"][{"2": "square", "3": "cube"}.get(exponent.strip(), "power")].format(exponent)
    )


def _spelled_out(text: str, table: dict[str, Any]) -> str:
    """Abbreviations, Greek letters, powers and money."""

    def greek(letter: re.Match[str]) -> str:
        # Unicode spells it LAMDA.
        name = unicodedata.name(letter[0], "").split(" ")[-1].lower().replace("lamda", "lambda")
        return f" {_letter(name, table)} "

    for typed, sign in _AS_TYPED.items():
        text = text.replace(typed, sign)
    for letter, base, accent in (("ŷ", "y", "hat"), ("ȳ", "y", "bar"), ("x̄", "x", "bar")):
        text = text.replace(letter, table["formulas"][accent].format(_letter(base, table)))
    text = re.sub(r"[^\W\d_]+", lambda word: str(table["words"].get(word[0], word[0])), text)
    text = re.sub(r"[Α-Ωα-ω]", greek, text)
    text = re.sub(
        rf"[{_RAISED}]+|\^[-−]?\d+",
        lambda power: f" {_power(power[0].lstrip('^').translate(_DIGITS), table)} ",
        text,
    )
    text = re.sub(rf"[{_LOWERED}]+", lambda index: f" {index[0].translate(_DIGITS)} ", text)
    money = "|".join(map(re.escape, table["money"]))
    text = re.sub(
        rf"({money})\s?(\d(?:[\d.,]*\d)?)?",
        lambda price: f" {price[2] or ''} {table['money'][price[1]]} ",
        text,
    )
    # A hyphen is a minus sign only in front of a number, and not within a range or a date.
    text = re.sub(r"(?<![\w)])[-–](?=\d)|(?<=\d )-(?= \d)", "−", text)
    return re.sub(r"(?<=\d)[-/](?=\d+[-/]\d)|(?<=\d)-(?=\d)", " ", text)


def _numbers(text: str, mark: str, table: dict[str, Any]) -> str:
    """The mark that is not the language's own parts thousands if it can, and else is a decimal mark too."""
    code, other = table["num2words"], re.escape("," if mark == "." else ".")

    def whole(digits: str) -> str:
        if len(digits) > _LONGEST_NUMBER or digits.startswith("0"):
            return " ".join(num2words(int(digit), lang=code) for digit in digits)
        return str(num2words(int(digits), lang=code))

    def read(number: re.Match[str]) -> str:
        digits, decimals = re.sub(r"\D", "", number["whole"]), (number["decimals"] or "").rstrip("0")
        if number["ordinal"] and len(digits) < 4:
            return f" {num2words(int(digits), lang=code, to='ordinal')} "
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

    thousands = rf"[1-9]\d{{0,2}}(?:[{other}\N{{NARROW NO-BREAK SPACE}}]\d{{3}})+(?!\d)"
    ending = rf"(?:[.,](?P<decimals>\d+)|(?P<ordinal>{table['ordinal']})\b)?"
    return re.sub(rf"(?P<whole>{thousands}|\d+){ending}", read, text)


def _signs(text: str, table: dict[str, Any]) -> str:
    signs = "|".join(map(re.escape, sorted(table["signs"], key=len, reverse=True)))
    return re.sub(signs, lambda sign: f" {table['signs'][sign[0]]} ", text)
